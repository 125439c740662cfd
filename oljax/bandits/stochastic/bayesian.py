"""Learners that keep a posterior over each arm's mean."""

from typing import Any

import jax.numpy as jnp
from jax import Array

from oljax.bandits.stochastic.base import ArmLearner, keep_key, kept_key, positive, scaled_std
from oljax.bandits.stochastic.beta_quantile import beta_upper_quantile
from oljax.bandits.stochastic.index_policy import IndexRule
from oljax.bandits.stochastic.tallies import Arms
from oljax.core import checks, gamma, samplers
from oljax.core.spec import Spec


class Thompson(ArmLearner):
    """Draw from Beta(alpha + successes, beta + failures) for each arm, and pull the largest. No pull is forced.

    A reward x between 0 and 1 counts as a success with probability x. The `index` in its diagnostics is the
    posterior's mean.

    Args:
        alpha, beta: the prior. Each is 1 by default, which is uniform.

    Guarantee: on Bernoulli arms, expected pseudo-regret / ln T tends to the Lai-Robbins limit (Kaufmann, Korda and
    Munos 2012). With K means drawn from its prior, it is at most sqrt(K T ln K / 2) (Russo and Van Roy 2016).

    >>> result = ol.simulate(ol.bandits.Thompson(), ol.bandits.BernoulliRewards([0.9, 0.1]), rounds=1000, games=100)
    >>> bool(result.final().mean() < 5)
    True
    """

    alpha: float | None
    beta: float | None

    needs_range = True

    def __init__(self, alpha: float | None = None, beta: float | None = None) -> None:
        self.alpha, self.beta = positive("alpha", alpha), positive("beta", beta)

    def own(self, spec: Spec, key: Array) -> Array | None:
        return None if spec.binary else keep_key(key)

    def posterior(self, arms: Arms) -> tuple[Array, Array]:
        alpha, beta = (1 if each is None else each for each in (self.alpha, self.beta))
        return alpha + arms.sums, beta + arms.shortfalls

    def act(self, state: Arms, t: Array, context: Any, noise: Array) -> Array:
        if self.alpha is None and self.beta is None:
            # The odds rank arms as the Beta draws do, and shapes of at least 1 need no logarithms.
            shapes = jnp.concatenate(self.posterior(state))
            wins, losses = gamma.gamma_from_one(noise, shapes, jnp.arange(len(shapes))).reshape(2, -1)
            drawn = wins / losses
        else:
            drawn = gamma.beta_log_odds(noise, *self.posterior(state))
        return samplers.argmax(noise, state.seeing(context).masked(drawn))

    def reward(self, state: Arms, loss: Any) -> Array:
        reward = super().reward(state, loss)
        if state.own is None:
            return reward
        success = samplers.bernoulli(kept_key(state.own), samplers.thresholds(reward), state.pulls.sum())
        return jnp.where(jnp.isnan(reward), reward, success)

    def shown_index(self, arms: Arms, t: Array) -> Array:
        a, b = self.posterior(arms)
        return arms.masked(arms.unscaled(a / (a + b)))


class GaussianThompson(ArmLearner):
    """Pull each arm once; then draw from N(mean, std^2 / pulls) for each arm, and pull the largest.

    Args:
        std: of the rewards. By default that of Gaussian rewards, or else half the range.

    Guarantee: on Gaussian arms with this std, expected pseudo-regret / ln T tends to sum(2 std^2 / gap), the
    Lai-Robbins limit (Lattimore and Szepesvari 2020, Theorem 36.3).

    >>> arms = ol.bandits.GaussianRewards([0.0, 5.0], std=0.1)
    >>> ol.simulate(ol.bandits.GaussianThompson(std=0.1), arms, rounds=50, games=1).final().item()
    5.0
    """

    std: float | None

    def __init__(self, std: float | None = None) -> None:
        self.std = positive("std", std)

    def own(self, spec: Spec, key: Array) -> Array:
        return scaled_std(self.std, spec)

    def act(self, state: Arms, t: Array, context: Any, noise: Array) -> Array:
        size = len(state.pulls)
        normals = samplers.normal(noise, size + jnp.arange(size))  # `argmax` reads the places below
        drawn = (state.sums + state.own * normals * jnp.sqrt(state.counts)) / state.counts
        return samplers.argmax(noise, state.seeing(context).ranked(drawn))


class BayesUCB(IndexRule):
    """The index is the quantile of Beta(1 + rewards, 1 + pulls - rewards) at 1 - 1 / ((t + 1) (ln T)^c).

    A reward x between 0 and 1 counts as x of a success. The quantile is exact to rounding at any number of pulls.

    Args:
        c: 0 is usual and needs no horizon; the proof takes at least 5.

    Guarantee: on Bernoulli arms, expected pseudo-regret / ln T tends to the Lai-Robbins limit (Kaufmann, Cappe and
    Garivier 2012).

    >>> ol.simulate(ol.bandits.BayesUCB(), ol.bandits.BernoulliRewards([1.0, 0.0]), rounds=5, games=1).final().item()
    1.0
    """

    c: float

    needs_range = True

    def __init__(self, c: float = 0.0) -> None:
        self.c = checks.real("c", c, 0, 20)  # beyond, the tail can underflow

    def own(self, spec: Spec, key: Array) -> Array:
        return jnp.maximum(jnp.log(jnp.asarray(spec.horizon, float)), 1) ** -self.c

    def index(self, arms: Arms, t: Array) -> Array:
        return beta_upper_quantile(1 + arms.sums, 1 + arms.shortfalls, jnp.minimum(arms.own / (t + 1), 0.5))
