"""Two learners in a zero-sum matrix game."""

from typing import Any, Self

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from oljax.core import checks
from oljax.core.feedback import Full
from oljax.core.metrics import Metric
from oljax.core.outcomes import Losses, Play, Turn
from oljax.core.protocol import Environment, Learner
from oljax.core.spec import Spec
from oljax.core.totals import Total

_LARGEST_AS_A_SUM = 100


class _Reply(Losses):
    play: Play


class DualityGap(Metric):
    """What the two players together would gain by best responses to each other's average strategy."""

    payoffs: Any
    name: str = eqx.field(static=True, kw_only=True, default="duality_gap")

    def init(self, spec: Spec) -> tuple[Total, Total]:
        rows, columns = self.payoffs.shape
        return Total.zeros(rows), Total.zeros(columns)

    def update(self, state: tuple[Total, Total], turn: Turn) -> tuple[Total, Total]:
        rows, columns = self.payoffs.shape
        return state[0].add(turn.play.shares(rows)), state[1].add(turn.outcome.play.shares(columns))

    def read(self, state: tuple[Total, Total]) -> Array:
        row, column = (total.value() / jnp.maximum(total.value().sum(), 0.5) for total in state)
        return jnp.maximum(_against(self.payoffs, column).max() - _against(self.payoffs.T, row).min(), 0)


def _against(matrix: Any, strategy: Array) -> Array:
    """Each row's mean under a strategy over the columns, kept from rounding out of the matrix's range."""
    # A small product fuses with its neighbours as a sum. A large one is faster as a product of matrices over games.
    means = matrix @ strategy.astype(float) if matrix.size > _LARGEST_AS_A_SUM else (matrix * strategy[None, :]).sum(1)
    return jnp.clip(means, matrix.min(), matrix.max())


class Opponent(Environment):
    """Play the rows of a zero-sum game against `learner`, which plays the columns.

    Row i against column j wins `payoffs[i, j]` from the opponent, so its loss is minus that. Both move at once, and
    each then sees its losses against the other's distribution, or its action if it gives none. The headline,
    `duality_gap`, is that of the two average strategies; it equals the sum of the two regrets over the rounds played.

    >>> game = ol.experts.Opponent(ol.experts.Hedge(), [[2, -1], [-1, 1]])
    >>> bool(ol.simulate(ol.experts.Hedge(), game, rounds=10_000, games=1).final().item() < 0.04)
    True
    """

    learner: Learner
    payoffs: Any
    low: float = eqx.field(repr=False)
    high: float = eqx.field(repr=False)

    def __init__(self, learner: Learner, payoffs: Any) -> None:
        self.learner = checks.instance("the opponent", learner, Learner, "ol.experts.Hedge()")
        if not set(learner.needs) <= {"loss", "losses"}:
            raise ValueError(f"the opponent can see only losses, but {type(learner).__name__} needs {learner.needs}")
        self.payoffs = checks.array("payoffs", payoffs, ("row", "column")).astype(float)
        checks.cells("payoffs", self.payoffs, abs(self.payoffs) < jnp.inf, ("row", "column"), "each must be finite")
        self.low, high = self.payoffs.min(), self.payoffs.max()
        self.high = high + (high == self.low) * (1 + abs(high))

    def spec(self, rounds: int) -> Spec:
        return Spec(len(self.payoffs), rounds, -self.high, -self.low)

    def metrics(self, spec: Spec) -> list[Metric]:
        return [DualityGap(self.payoffs), *super().metrics(spec)]

    def prepare(self, spec: Spec) -> Self:
        return type(self)(self.learner.prepare(self._own_spec(spec)), self.payoffs)

    def init(self, spec: Spec, key: Array, game: Array) -> Any:
        return self.learner.init(self._own_spec(spec), key)

    def draw(self, key: Array) -> tuple[Any, Array]:
        own, action = jax.random.split(key)
        return self.learner.draw(own), action

    def respond(self, state: Any, t: Array, context: Any, forecast: None, noise: tuple[Any, Array]) -> _Reply:
        play = Play.of(self.learner.act(state, t, None, noise[0])).drawn(noise[1])
        return _Reply(-_against(self.payoffs, play.shares(self.payoffs.shape[1])), play)

    def update(self, state: Any, t: Array, context: Any, play: Play, outcome: _Reply) -> Any:
        losses = Losses(_against(self.payoffs.T, play.shares(len(self.payoffs))))
        record = Full().record(Turn(t, None, outcome.play, losses), self.learner.needs)
        return self.learner.update(state, t, None, record.play, record.observation)

    def _own_spec(self, spec: Spec) -> Spec:
        return Spec(self.payoffs.shape[1], spec.horizon, self.low, self.high)
