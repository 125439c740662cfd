"""Learners that explore by chance, and give their distribution."""

from typing import Any

import jax.numpy as jnp
from jax import Array

from oljax.bandits.stochastic.base import ArmLearner, positive
from oljax.bandits.stochastic.tallies import Arms
from oljax.core import checks, samplers


class Uniform(ArmLearner):
    """Pull every arm with the same probability, whatever has happened.

    Guarantee: none. The expected pseudo-regret is exactly T times the mean gap.

    >>> arms = ol.bandits.BernoulliRewards([1.0, 0.0])
    >>> ol.simulate(ol.bandits.Uniform(), arms, rounds=10, games=1, metrics="regret").final().item()
    5.0
    """

    def act(self, state: Arms, t: Array, context: Any, noise: Array) -> Array:
        return _normalised(state.seeing(context).available)

    def shown_index(self, arms: Arms, t: Array) -> Array:
        return arms.masked(jnp.zeros(len(arms.pulls)))


class EpsilonGreedy(ArmLearner):
    """With probability epsilon pull a uniform arm, and otherwise the best mean. Untried arms count as best.

    Args:
        epsilon: a constant share of exploration; 0.1 unless `gap` is given.
        gap: a lower bound on the gaps. The share is then min(1, c K / (gap^2 (t + 1))) for K arms and rewards in
            [0, 1]; other rewards' gap is divided by their range.
        c: goes with `gap`; 5 by default.

    Guarantee: a constant share costs at least epsilon T mean(gap). The falling one has pseudo-regret of order
    c K ln T / gap^2 for c > 5 (Auer, Cesa-Bianchi and Fischer 2002, Theorem 3).

    >>> arms = ol.bandits.BernoulliRewards([1.0, 0.0])
    >>> played = ol.play(ol.bandits.EpsilonGreedy(0.5), arms, rounds=20, key=jax.random.key(0), record=True)
    >>> played.transcript.probabilities[-1].tolist()
    [0.75, 0.25]
    """

    epsilon: float | None
    gap: float | None
    c: float | None

    def __init__(self, epsilon: float | None = None, *, gap: float | None = None, c: float | None = None) -> None:
        if gap is None and c is not None:
            raise ValueError("c sets how a falling epsilon falls; give gap= with it")
        if gap is not None and epsilon is not None:
            raise ValueError("give epsilon for a constant share of exploration or gap for a falling one, not both")
        self.epsilon = checks.real("epsilon", 0.1 if epsilon is None else epsilon, 0, 1) if gap is None else None
        self.gap, self.c = positive("gap", gap), None if gap is None else positive("c", 5 if c is None else c)

    def act(self, state: Arms, t: Array, context: Any, noise: Array) -> Array:
        arms, epsilon = state.seeing(context), self._share(state, jnp.asarray(t, float))
        best = samplers.leaders(arms.ranked(arms.means))
        return epsilon * _normalised(arms.available) + (1 - epsilon) * _normalised(best)

    def _share(self, arms: Arms, t: Array) -> Any:
        if self.gap is None or self.c is None:
            return self.epsilon
        return jnp.minimum(1, self.c * len(arms.pulls) * (arms.span / self.gap) ** 2 / (t + 1))


class Softmax(ArmLearner):
    """Pull each arm once; then pull each with probability proportional to exp(mean / temperature).

    Args:
        temperature: in units of reward; by default a tenth of their range.

    Guarantee: none. At a constant temperature, regret grows linearly.

    >>> arms = ol.bandits.BernoulliRewards([1.0, 0.0])
    >>> played = ol.play(ol.bandits.Softmax(1 / np.log(3)), arms, rounds=20, key=jax.random.key(0), record=True)
    >>> round(float(played.transcript.probabilities[-1, 0]), 4)
    0.75
    """

    temperature: float | None

    def __init__(self, temperature: float | None = None) -> None:
        self.temperature = positive("temperature", temperature)

    def act(self, state: Arms, t: Array, context: Any, noise: Array) -> Array:
        # Untried arms' means are filled in, since a NaN would pass through `ranked` into derivatives.
        means = state.seeing(context).ranked(state.sums / jnp.maximum(state.counts, 1))
        rate = 10 if self.temperature is None else state.span / self.temperature
        lead = means - means.max()
        behind = jnp.isfinite(lead) & (lead < 0)
        weights = jnp.where(behind, jnp.exp(rate * jnp.where(behind, lead, -1)), samplers.leaders(means))
        return _normalised(weights)


def _normalised(weights: Array) -> Array:
    weights = weights.astype(float)
    return weights / weights.sum()
