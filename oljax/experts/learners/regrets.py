"""The bases of learners that weigh each expert by their own regret to it."""

import math
from abc import abstractmethod
from typing import Any, ClassVar

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array, lax

from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.protocol import Learner
from oljax.core.spec import Spec
from oljax.core.totals import Total
from oljax.experts.learners.base import PriorLearner
from oljax.experts.learners.weights import proportional, round_regrets


class FirstOrder(Learner):
    """Keeps R, the sums of the regrets r = <p, l> - l. Its `weights` must not depend on their scale."""

    @abstractmethod
    def weights(self, regrets: Array) -> Array:
        """What to play in proportion to; uniform play if all are 0."""

    def init(self, spec: Spec, key: Array) -> Total:
        return Total.zeros(spec.size)

    def act(self, state: Total, t: Array, context: Any, noise: Array) -> Array:
        return proportional(self.weights(state.value()))

    def update(self, state: Total, t: Array, context: Any, play: Play, observation: Observation) -> Total:
        return state.add_rounded(round_regrets(play.probabilities, observation.losses))

    def diagnostics(self, state: Total, t: Array, context: Any) -> dict[str, Array]:
        return {"regrets": state.value()}


class Sums(eqx.Module):
    """For each expert, in units of the range of losses: a sum such as R, and one such as V, the sum of r^2."""

    first: Total
    second: Total
    span: Array
    power: int = eqx.field(static=True)

    def in_units_of(self, span: Array) -> "Sums":
        ratio = self.span / span
        first = jax.tree.map(lambda part: part * ratio, self.first)
        return Sums(first, jax.tree.map(lambda part: part * ratio**self.power, self.second), span, self.power)


class SecondOrder(PriorLearner):
    """Keeps two sums for each expert, of terms that depend on the regret r = <p, l> - l."""

    power: ClassVar[int] = 2
    """That of |r| in the second sum."""

    @abstractmethod
    def weights(self, first: Array, second: Array) -> Array:
        """What to play in proportion to; uniform play if all are 0."""

    def term(self, regrets: Array, second: Array) -> Array:
        """What one round adds to the first sum."""
        return regrets

    def init(self, spec: Spec, key: Array) -> Any:
        return Sums(Total.zeros(spec.size), Total.zeros(spec.size), jnp.asarray(spec.span, float), self.power)

    def act(self, state: Any, t: Array, context: Any, noise: Array) -> Array:
        return proportional(self.weights(state.first.value(), state.second.value()))

    def update(self, state: Any, t: Array, context: Any, play: Play, observation: Observation) -> Any:
        regrets = unit_regrets(play, observation, state.span)
        first = state.first.add_rounded(self.term(regrets, state.second.value()))
        return Sums(first, state.second.add_rounded(abs(regrets) ** self.power), state.span, self.power)

    def diagnostics(self, state: Any, t: Array, context: Any) -> dict[str, Array]:
        """The sums, in units of the range of losses."""
        return {"first_order_sums": state.first.value(), "second_order_sums": state.second.value()}


def unit_regrets(play: Play, observation: Observation, span: Array) -> Array:
    """One round's regrets over the width of the range. A round that overruns the range is shrunk to fit [-1, 1]."""
    losses = jnp.asarray(observation.losses, float)
    return round_regrets(play.probabilities, losses) * (1 / jnp.maximum(span, losses.max() - losses.min()))


def capped_rates(variances: Array) -> Array:
    """min(1/2, sqrt(ln N / variance)) for each expert."""
    log = math.log(max(len(variances), 2))
    return math.sqrt(log) * lax.rsqrt(jnp.maximum(variances, 4 * log))
