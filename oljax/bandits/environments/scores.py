"""The scores of bandit games."""

from collections.abc import Mapping, Sequence
from typing import Any

import equinox as eqx
import jax.numpy as jnp
from jax import Array

from oljax.core.metrics import Metric
from oljax.core.outcomes import Turn
from oljax.core.spec import Spec
from oljax.core.totals import Total

_MOST_CURVES = 64  # each arm's curves take up to 4 MB for each learner


class Pulls(Metric):
    """How often each arm was pulled, in any game with finitely many actions. Past 64 arms it has no curve.

    >>> arms = ol.bandits.BernoulliRewards([1.0, 0.0], names=["sure", "hopeless"])
    >>> ol.simulate(ol.bandits.UCB1(), arms, rounds=5, games=1, metrics="pulls").final().sel(arm="sure").item()
    4
    """

    arms: Sequence[Any] = eqx.field(static=True, default=())
    name: str = eqx.field(static=True, kw_only=True, default="pulls")

    reads_every_loss = False

    @property
    def final_only(self) -> bool:  # type: ignore[override]
        return len(self.arms) > _MOST_CURVES

    @property
    def axes(self) -> Mapping[str, Sequence[Any]]:
        return {"arm": self.arms}

    def prepare(self, spec: Spec) -> Metric:
        return Pulls(spec.names or range(spec.size), name=self.name)

    def init(self, spec: Spec) -> Total:
        return Total.zeros(spec.size, binary=True)

    def update(self, state: Total, turn: Turn) -> Total:
        return state.add(jnp.arange(len(state.high)) == turn.play.action)


class BestArmShare(Metric):
    """The share of the rounds so far in which the arm pulled had that round's best mean.

    >>> arms = ol.bandits.BernoulliRewards([1.0, 0.0])
    >>> ol.simulate(ol.bandits.UCB1(), arms, rounds=4, games=1, metrics="best_arm_share").final().item()
    0.75
    """

    name: str = eqx.field(static=True, kw_only=True, default="best_arm_share")

    reads_every_loss = False

    def init(self, spec: Spec) -> tuple[Array, Array]:
        return jnp.zeros((), jnp.int32), jnp.zeros((), jnp.int32)

    def update(self, state: tuple[Array, Array], turn: Turn) -> tuple[Array, Array]:
        best, rounds = state
        return best + (turn.outcome.gap(turn.play.action) == 0), rounds + 1

    def read(self, state: tuple[Array, Array]) -> Array:
        best, rounds = state
        return best.astype(float) / jnp.maximum(rounds, 1).astype(float)
