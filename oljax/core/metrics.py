"""The scores of a game."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import equinox as eqx
import jax.numpy as jnp
from jax import Array

from oljax.core.outcomes import Turn
from oljax.core.spec import Spec
from oljax.core.totals import Total


class Metric(eqx.Module):
    """A score with a `name`: `init` starts it, `update` takes in each finished round, and `read` gives its value."""

    name: eqx.AbstractVar[str]

    final_only: ClassVar[bool] = False
    """Whether the score is kept only after the last round, with no curve."""

    reads_every_loss: ClassVar[bool] = True
    """Whether the losses of actions not taken enter the score, so that their range must be checked."""

    @property
    def axes(self) -> Mapping[str, Sequence[Any]]:
        """The name and the labels of each axis of the value."""
        return {}

    def prepare(self, spec: Spec) -> "Metric":
        """Do work on the host before compiling, only if this score is asked for."""
        return self

    @abstractmethod
    def init(self, spec: Spec) -> Any: ...

    @abstractmethod
    def update(self, state: Any, turn: Turn) -> Any: ...

    def read(self, state: Any) -> Array:
        """The score so far. By default the state is a `Total`."""
        return state.value()


class Loss(Metric):
    """The sum of the losses of the actions taken."""

    name: str = eqx.field(static=True, kw_only=True, default="loss")
    reads_every_loss = False

    def init(self, spec: Spec) -> Total:
        return Total.zeros(binary=spec.binary)

    def update(self, state: Total, turn: Turn) -> Total:
        return state.add(turn.outcome.paid(turn.play))


class ExpectedLoss(Metric):
    """The sum of each round's loss averaged over the learner's distribution."""

    name: str = eqx.field(static=True, kw_only=True, default="expected_loss")

    def init(self, spec: Spec) -> Total:
        return Total.zeros()

    def update(self, state: Total, turn: Turn) -> Total:
        return state.add(turn.outcome.expected(turn.play))


class PseudoRegret(Metric):
    """The sum of the gaps between the mean of the action taken and the best mean."""

    name: str = eqx.field(static=True, kw_only=True, default="pseudo_regret")
    reads_every_loss = False

    def init(self, spec: Spec) -> Total:
        return Total.zeros()

    def update(self, state: Total, turn: Turn) -> Total:
        return state.add_rounded(turn.outcome.gap(turn.play.action))


class BestLoss(Metric):
    """The total loss of the best competitor so far."""

    competitors: Sequence[Any] = eqx.field(static=True)
    name: str = eqx.field(static=True, kw_only=True, default="best_loss")

    def init(self, spec: Spec) -> Total:
        return Total.zeros(len(self.competitors), binary=spec.binary)

    def update(self, state: Total, turn: Turn) -> Total:
        return state.add(turn.outcome.competitor_losses(turn.play))

    def read(self, state: Total) -> Array:
        return state.value().min()


class Regret(Metric):
    """The learner's loss, as `own` measures it, less that of the best competitor so far."""

    own: Metric
    best: BestLoss
    name: str = eqx.field(static=True, kw_only=True)

    def init(self, spec: Spec) -> tuple[Total, Total]:
        return self.own.init(spec), self.best.init(spec)

    def update(self, state: tuple[Total, Total], turn: Turn) -> tuple[Total, Total]:
        return self.own.update(state[0], turn), self.best.update(state[1], turn)

    def read(self, state: tuple[Total, Total]) -> Array:
        return jnp.max(state[0].minus(state[1]))


class RegretByCompetitor(Regret):
    """The regret against each competitor."""

    final_only = True

    @property
    def axes(self) -> Mapping[str, Sequence[Any]]:
        return {"competitor": self.best.competitors}

    def read(self, state: tuple[Total, Total]) -> Array:
        return state[0].minus(state[1])


class LeaderChanges(Metric):
    """The number of rounds in which a competitor that had the least total loss stops having it."""

    best: BestLoss
    name: str = eqx.field(static=True, kw_only=True, default="leader_changes")

    def init(self, spec: Spec) -> tuple[Total, Total]:
        return Total.zeros(binary=True), self.best.init(spec)

    def update(self, state: tuple[Total, Total], turn: Turn) -> tuple[Total, Total]:
        changes, before = state
        after = self.best.update(before, turn)
        return changes.add(((before.gaps() == 0) & (after.gaps() > 0)).any()), after

    def read(self, state: tuple[Total, Total]) -> Array:
        return state[0].value()


def regret_metrics(competitors: Sequence[Any]) -> tuple[Metric, ...]:
    """The scores of any game against these competitors, regret first."""
    best = BestLoss(range(len(competitors)))  # without their names, which would be compiled in
    return (
        Regret(ExpectedLoss(), best, name="regret"),
        Regret(Loss(), best, name="realized_regret"),
        RegretByCompetitor(ExpectedLoss(), BestLoss(competitors), name="regret_by_competitor"),
        Loss(),
        ExpectedLoss(),
        best,
        LeaderChanges(best),
    )
