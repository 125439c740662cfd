"""Learners that pull arms in turn, and drop the worse ones for good."""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from oljax.bandits.stochastic.base import gap_bound, keep_key, kept_key, positive
from oljax.bandits.stochastic.index_policy import IndexRule
from oljax.bandits.stochastic.tallies import Arms
from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.spec import Spec

_MOST_PULLS = 2**31 - 128  # the largest int32 that float32 holds


class _Trial(NamedTuple):
    pulls: Array
    means: Array
    tie_key: Array


class ExploreThenCommit(IndexRule):
    """Pull the arms in turn, m times each; then keep for good to the best mean of those pulls.

    Args:
        pulls: m. By default (T / K)^(2/3), rounded up, for K arms and T rounds.
        gap: if the gap is known, m is max(1, ln(T gap^2) / gap^2), rounded up, with the gap divided by the range.

    Guarantee: with rewards in [0, 1] and m K <= T, expected pseudo-regret <= m sum(gap) + (T - m K)
    sum(gap exp(-m gap^2)) (Lattimore and Szepesvari 2020, Theorem 6.1).

    >>> learner = ol.bandits.ExploreThenCommit(pulls=3)
    >>> ol.simulate(learner, ol.bandits.BernoulliRewards([1.0, 0.0]), rounds=50, games=1).final().item()
    3.0
    """

    pulls: int | None
    gap: float | None

    def __init__(self, pulls: int | None = None, *, gap: float | None = None) -> None:
        if pulls is not None and gap is not None:
            raise ValueError("give pulls, or the gap from which they are worked out, not both")
        self.pulls = pulls if pulls is None or checks.is_traced(pulls) else checks.count("pulls", pulls)
        self.gap = positive("gap", gap)

    def trial_pulls(self, spec: Spec) -> Any:
        if self.pulls is not None:
            return self.pulls
        xp = checks.arrays(self.gap, spec.horizon, spec.span)
        if self.gap is None:
            pulls = (spec.horizon / spec.size) ** (2 / 3)
        else:
            square = (self.gap / spec.span) ** 2
            pulls = xp.log(spec.horizon * square) / square
        # Rounding must not lift a whole number, such as 1000^(2/3), to the next.
        return xp.clip(xp.ceil(pulls * (1 - 1e-6)), 1, _MOST_PULLS)

    def own(self, spec: Spec, key: Array) -> _Trial:
        return _Trial(jnp.asarray(self.trial_pulls(spec)).astype(jnp.int32), jnp.zeros(spec.size), keep_key(key))

    def index(self, arms: Arms, t: Array) -> Array:
        due = (arms.pulls < arms.own.pulls) & (_lead(arms.pulls, arms.available) == 0)
        return jnp.where(due, jnp.inf, arms.own.means)

    def act(self, state: Arms, t: Array, context: Any, noise: Array) -> Array:
        exploring = (state.seeing(context).available & (state.pulls < state.own.pulls)).any()
        # One key for the whole game breaks a tie between the best means the same way in every round.
        words = lax.optimization_barrier(jnp.where(exploring, keep_key(noise), state.own.tie_key))
        return super().act(state, t, context, kept_key(words))

    def update(self, state: Arms, t: Array, context: Any, play: Play, observation: Observation) -> Arms:
        arms, trial = super().update(state, t, context, play, observation), state.own
        on_trial = (arms.pulls > 0) & (arms.pulls <= trial.pulls)
        return arms._replace(own=trial._replace(means=jnp.where(on_trial, arms.means, trial.means)))

    def bound(self, spec: Spec) -> list[Bound]:
        m = float(self.trial_pulls(spec))
        return gap_bound(
            spec,
            lambda t, gaps: m * gaps.sum() + np.maximum(t - m * spec.size, 0) * (gaps * np.exp(-m * gaps**2)).sum(),
            "m sum(gap) + (T - m K) sum(gap exp(-m gap^2))",
            "Lattimore and Szepesvari 2020",
        )


class _Race(NamedTuple):
    level: Array
    active: Array


class SuccessiveElimination(IndexRule):
    """Pull the active arms in turn, and drop one when its interval lies wholly below another's.

    An interval is mean +- sqrt(L / (2 pulls)) with L = ln(2 K T / delta), for K arms and T rounds. When arms sleep,
    each round compares only those that are awake, and none is dropped for good.

    Args:
        delta: bounds the chance that any interval ever misses its mean; 1 / T by default.

    Guarantee: with rewards in [0, 1], expected pseudo-regret <= sum(gap + 8 ln(2 K T / delta) / gap) +
    delta T max(gap) (after Even-Dar, Mannor and Mansour 2006).

    The constants come from Hoeffding's inequality: all intervals hold but for a chance delta, and then an arm is
    dropped once four radii are less than its gap.

    >>> learner = ol.bandits.SuccessiveElimination(delta=0.1)
    >>> ol.simulate(learner, ol.bandits.BernoulliRewards([1.0, 0.0]), rounds=1000, games=1).final().item() < 25
    True
    """

    delta: float | None

    index_is_a_reward = False

    def __init__(self, delta: float | None = None) -> None:
        self.delta = None if delta is None else checks.real("delta", delta, 0, 1, strict=True)

    def _risk(self, spec: Spec) -> Any:
        return 1 / spec.horizon if self.delta is None else self.delta

    def _level(self, spec: Spec) -> Any:
        log = checks.arrays(self.delta, spec.horizon).log
        return log(2.0 * spec.size * spec.horizon) - log(self._risk(spec))

    def own(self, spec: Spec, key: Array) -> _Race:
        return _Race(jnp.asarray(self._level(spec), float), jnp.ones(spec.size, bool))

    def index(self, arms: Arms, t: Array) -> Array:
        active = arms.own.active if arms.awake is None else _survivors(arms, arms.awake)
        return jnp.where(active, -_lead(arms.pulls, active).astype(float), -jnp.inf)

    def update(self, state: Arms, t: Array, context: Any, play: Play, observation: Observation) -> Arms:
        arms = super().update(state, t, context, play, observation)
        return arms._replace(own=arms.own._replace(active=_survivors(arms, arms.own.active)))

    def bound(self, spec: Spec) -> list[Bound]:
        level, risk = self._level(spec), self._risk(spec)
        return gap_bound(
            spec,
            lambda t, gaps: (gaps + 8 * level / gaps).sum() + risk * t * gaps.max(initial=0),
            "sum(gap + 8 ln(2 K T / delta) / gap) + delta T max(gap)",
            "Hoeffding's inequality",
        )


def _lead(pulls: Array, among: Array) -> Array:
    """How many more pulls each arm has than the least pulled of some."""
    return pulls - jnp.where(among, pulls, checks.MAX_COUNT).min()


def _survivors(arms: Arms, among: Array) -> Array:
    radius = jnp.sqrt(arms.own.level / (2 * arms.counts))
    floor = jnp.where(among & (arms.pulls > 0), arms.means - radius, -jnp.inf).max()
    return among & ~(arms.means + radius < floor)
