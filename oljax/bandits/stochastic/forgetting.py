"""UCB for means that change: old rewards are forgotten."""

import math
from typing import Any, NamedTuple, Self

import equinox as eqx
import jax.numpy as jnp
from jax import Array, lax

from oljax.bandits.stochastic.index_policy import IndexRule
from oljax.bandits.stochastic.tallies import Arms
from oljax.core import checks
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.spec import Spec
from oljax.core.totals import Total


class _Pull(NamedTuple):
    t: Array
    arm: Array
    reward: Array


class SlidingWindowUCB(IndexRule):
    """The index mean + sqrt(xi ln min(t, window) / pulls), counting only the last `window` rounds.

    Under delayed feedback a round leaves when the one a window later is heard of, and is never counted after that.

    Args:
        window: by default 2 sqrt(T ln T / changes), rounded up. It sets the size of the state, so each value compiles.
        xi: the weight of exploration; the proof needs more than 1/2.
        changes: how often the means are expected to change, for the default window.

    Guarantee: pseudo-regret of order sqrt(changes T ln T) against each round's best arm (Garivier and Moulines 2011).

    >>> learner = ol.bandits.SlidingWindowUCB(window=10)
    >>> played = ol.play(learner, ol.bandits.BernoulliRewards([0.9, 0.1]), rounds=50, key=jax.random.key(0))
    >>> int(learner.diagnostics(played.state, 50, None)["pulls"].sum())
    10
    """

    window: int | None = eqx.field(static=True)
    xi: float
    changes: int | None = eqx.field(static=True)

    def __init__(self, window: int | None = None, *, xi: float = 0.6, changes: int | None = None) -> None:
        self.window = None if window is None else checks.count("window", window)
        self.xi = checks.real("xi", xi, 0)
        self.changes = _changes(changes, "window", window)

    def prepare(self, spec: Spec) -> Self:
        usual = 2 * math.sqrt(spec.horizon * math.log(spec.horizon) / (self.changes or 1))
        return type(self)(min(self.window or max(math.ceil(usual), 1), spec.horizon), xi=self.xi)

    def own(self, spec: Spec, key: Array) -> _Pull:
        window = self.window or self.prepare(spec).window
        return _Pull(jnp.full(window, -1, jnp.int32), jnp.full(window, -1, jnp.int32), jnp.zeros(window))

    def index(self, arms: Arms, t: Array) -> Array:
        return arms.means + jnp.sqrt(self.xi * jnp.log(jnp.minimum(t, len(arms.own.t))) / arms.counts)

    def update(self, state: Arms, t: Array, context: Any, play: Play, observation: Observation) -> Arms:
        slot = t % len(state.own.t)
        old = _Pull(*lax.optimization_barrier([column[slot] for column in state.own]))
        heard = (t, play.action, self.reward(state, observation.loss))
        new = _Pull(*(jnp.where(t >= old.t, x, kept).astype(kept.dtype) for x, kept in zip(heard, old, strict=True)))
        leaving, arms = state.one_hot(old.arm), state.add(new.arm, new.reward)
        return arms._replace(
            pulls=arms.pulls - leaving.astype(jnp.int32),
            rewards=arms.rewards.add(jnp.where(leaving, -old.reward, 0)),
            own=_Pull(*(column.at[slot].set(x) for column, x in zip(state.own, new, strict=True))),
        )


class _Discounts(NamedTuple):
    log_gamma: Array
    latest: Array
    pulls: Total


class DiscountedUCB(IndexRule):
    """The index mean + 2 sqrt(xi ln(all pulls) / pulls), where every arm's pulls and rewards shrink by gamma a round.

    Under delayed feedback a reward is discounted from its own round to the latest that has been heard of.

    Args:
        gamma: by default 1 - sqrt(changes / T) / 4.
        xi: the weight of exploration; the proof needs more than 1/2.
        changes: how often the means are expected to change, for the default gamma.

    Guarantee: pseudo-regret of order sqrt(changes T) ln T against each round's best arm (Garivier and Moulines 2011).

    >>> learner = ol.bandits.DiscountedUCB(gamma=0.5)
    >>> played = ol.play(learner, ol.bandits.BernoulliRewards([0.9, 0.1]), rounds=50, key=jax.random.key(0))
    >>> round(float(learner.diagnostics(played.state, 50, None)["pulls"].sum()), 4)
    2.0
    """

    gamma: float | None
    xi: float
    changes: int | None
    # Taken before gamma is rounded: float32 has few numbers just below 1.
    log_gamma: Any = eqx.field(repr=False)

    def __init__(self, gamma: float | None = None, *, xi: float = 0.6, changes: int | None = None) -> None:
        self.gamma = None if gamma is None else checks.real("gamma", gamma, 0, 1)
        if not checks.is_traced(gamma) and gamma == 0:
            raise ValueError("gamma must be above 0, or nothing would be remembered")
        self.log_gamma = None if gamma is None else checks.arrays(gamma).log(self.gamma)
        self.xi = checks.real("xi", xi, 0)
        self.changes = _changes(changes, "gamma", gamma)

    def own(self, spec: Spec, key: Array) -> _Discounts:
        share = jnp.minimum((1 if self.changes is None else self.changes) / spec.horizon, 1)
        log_gamma = jnp.log1p(-jnp.sqrt(share) / 4) if self.log_gamma is None else self.log_gamma
        return _Discounts(jnp.asarray(log_gamma, float), jnp.int32(0), Total.zeros(spec.size))

    def init(self, spec: Spec, key: Array) -> Arms:
        return super().init(spec.replace(binary=False), key)._replace(pulls=jnp.zeros(spec.size))

    def index(self, arms: Arms, t: Array) -> Array:
        level = self.xi * jnp.log(jnp.maximum(arms.pulls.sum(), 1))
        return arms.means + 2 * jnp.sqrt(level) * lax.rsqrt(arms.pulls)

    def update(self, state: Arms, t: Array, context: Any, play: Play, observation: Observation) -> Arms:
        log_gamma, before, pulls = state.own
        latest = jnp.maximum(before, t).astype(before.dtype)
        change = jnp.expm1(log_gamma * (latest - before))
        weight = jnp.where(state.one_hot(play.action), jnp.exp(log_gamma * (latest - t)), 0)
        pulls = pulls.add(change * pulls.value() + weight)
        rewards = state.rewards.add(change * state.sums + weight * self.reward(state, observation.loss))
        return state._replace(pulls=pulls.value(), rewards=rewards, own=_Discounts(log_gamma, latest, pulls))


def _changes(changes: Any, name: str, setting: Any) -> int | None:
    if changes is not None and setting is not None:
        raise ValueError(f"give {name}, or the number of changes from which it is worked out, not both")
    return None if changes is None else checks.count("changes", changes)
