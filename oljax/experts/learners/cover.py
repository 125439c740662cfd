"""Cover's minimax learner for two experts."""

import functools
from typing import Any, NamedTuple, Self

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.stats import norm

from oljax.core.bounds import Bound
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.protocol import Learner
from oljax.core.spec import Spec
from oljax.experts.learners.base import regret_bound

_TABULATED, _REACH = 1024, 128  # flips, and heads on either side of half: eight standard deviations


class CoverState(NamedTuple):
    lag: Array  # the first expert's loss less the second's
    horizon: Array
    saw_fraction: Array


class Cover(Learner):
    """Give each of two experts the probability that it would end ahead if the remaining losses were fair coins.

    With r rounds after this one and the first expert d behind, it gets P(S > d) + P(S = d) / 2, where S is a sum of r
    fair signs. Losses must be 0 or 1.

    Guarantee: on every sequence, regret <= T C(T - 1, floor((T - 1) / 2)) / 2^T, about sqrt(T / (2 pi)), which no
    learner betters (Cover 1965).

    >>> ol.simulate(ol.experts.Cover(), ol.experts.MinimaxAdversary(), rounds=3, games=1).final().item()
    0.75
    """

    def prepare(self, spec: Spec) -> Self:
        if spec.size != 2:
            raise ValueError(f"Cover plays with two experts, not {spec.size}; use Hedge for more")
        return self

    def init(self, spec: Spec, key: Array) -> CoverState:
        return CoverState(jnp.int32(0), jnp.asarray(spec.horizon, jnp.int32), jnp.bool(False))

    def act(self, state: CoverState, t: Array, context: Any, noise: Array) -> Array:
        behind = chance_to_end_ahead(jnp.maximum(state.horizon - t - 1, 0), abs(state.lag))
        return jnp.where((jnp.arange(2) == 0) == (state.lag > 0), behind, 1 - behind)

    def update(self, state: CoverState, t: Array, context: Any, play: Play, observation: Observation) -> CoverState:
        losses = observation.losses
        lag = state.lag + (losses[0] - losses[1]).astype(jnp.int32)
        return CoverState(lag, state.horizon, ((losses != 0) & (losses != 1)).any())

    def failures(self, state: CoverState) -> dict[str, Array]:
        return {"it needs losses of 0 or 1; use Hedge for others": state.saw_fraction}

    def diagnostics(self, state: CoverState, t: Array, context: Any) -> dict[str, Array]:
        return {"lag": state.lag}

    def bound(self, spec: Spec) -> list[Bound]:
        from scipy.stats import binom

        value = spec.horizon / 2 * binom.pmf((spec.horizon - 1) // 2, spec.horizon - 1, 0.5)
        formula = "T C(T - 1, floor((T - 1) / 2)) / 2^T"
        return [regret_bound(spec, lambda t: value, formula, "Cover 1965")]


def chance_to_end_ahead(steps: Array, lag: Array) -> Array:
    """P(S > lag) + P(S = lag) / 2 for a sum S of `steps` fair signs, and a lag of at least 0."""
    return (_walk_at_most(steps, -lag - 1) + _walk_at_most(steps, -lag)) / 2


def _walk_at_most(steps: Array, level: Array) -> Array:
    """P(S <= level) for a sum S of `steps` fair signs, and a level of at most 0.

    Past the table, the Edgeworth series is right to 2e-11; `betainc` loses three digits there in float32.
    """
    heads = (level + steps) >> 1
    table = jnp.asarray(_binomial_table(), float)
    tabulated = table[jnp.minimum(steps, _TABULATED - 1), jnp.clip(heads - (steps >> 1) + _REACH, 0, _REACH + 1)]
    flips = jnp.maximum(steps, 1).astype(float)
    z = jnp.clip((heads - (steps - heads) + 1).astype(float) / jnp.sqrt(flips), -40, 40)
    first, second = (z**3 - z) / 12, -(5 * z**7 - 53 * z**5 + 33 * z**3 + 171 * z) / 1440
    series = jnp.maximum(norm.cdf(z) + norm.pdf(z) * (first + second / flips) / flips, 0)
    return jnp.where(steps < _TABULATED, tabulated, series)


@functools.cache
def _binomial_table() -> np.ndarray:
    """Over (flips, heads - flips // 2 + _REACH): the probability of at most that many heads."""
    from scipy.special import bdtr

    flips = np.arange(_TABULATED)[:, None]
    heads = flips // 2 + np.arange(-_REACH, 2)
    return np.where(heads < 0, 0, bdtr(np.clip(heads, 0, flips), flips, 0.5))
