"""Indices built on the Kullback-Leibler divergence."""

import equinox as eqx
import jax.numpy as jnp
from jax import Array

from oljax.bandits.stochastic.base import positive, scaled_std
from oljax.bandits.stochastic.divergence import kl, kl_upper
from oljax.bandits.stochastic.index_policy import IndexRule
from oljax.bandits.stochastic.tallies import Arms
from oljax.core import checks
from oljax.core.spec import Spec


class KLUCB(IndexRule):
    """The index is the largest mean q with pulls kl(mean, q) <= ln t + c ln ln t.

    Args:
        family: "bernoulli", which suits any bounded rewards, or "gaussian", for which the index is
            mean + std sqrt(2 (ln t + c ln ln t) / pulls).
        c: 0 is usual, and the proof takes 3. Its term counts from t = 3.
        std: of Gaussian rewards. By default that of Gaussian rewards, or else half the range.

    Guarantee: on arms of its family, expected pseudo-regret / ln T tends to sum(gap / kl(mean, best mean)), the
    Lai-Robbins limit (Garivier and Cappe 2011).

    >>> ol.simulate(ol.bandits.KLUCB(), ol.bandits.BernoulliRewards([1.0, 0.0]), rounds=5, games=1).final().item()
    1.0
    """

    family: str = eqx.field(static=True)
    c: float
    std: float | None

    def __init__(self, family: str = "bernoulli", *, c: float = 0.0, std: float | None = None) -> None:
        self.family = checks.choice("family", family, ("bernoulli", "gaussian"))
        self.c = checks.real("c", c, 0)
        self.std = positive("std", std)
        if std is not None and family != "gaussian":
            raise ValueError("std is for Gaussian rewards: write KLUCB('gaussian', std=...)")

    @property
    def needs_range(self) -> bool:
        return self.family == "bernoulli"

    def own(self, spec: Spec, key: Array) -> Array | None:
        return scaled_std(self.std, spec) if self.family == "gaussian" else None

    def index(self, arms: Arms, t: Array) -> Array:
        budget = (jnp.log(t) + self.c * jnp.log(jnp.maximum(jnp.log(t), 1))) / arms.counts
        if self.family == "gaussian":
            return arms.means + arms.own * jnp.sqrt(2 * budget)
        return kl_upper(arms.means, budget)


class IMED(IndexRule):
    """Pull the smallest pulls kl(mean, best mean) + ln pulls, for bounded rewards. Its `index` is minus that.

    Guarantee: on Bernoulli arms, expected pseudo-regret / ln T tends to the Lai-Robbins limit (Honda and Takemura
    2015).

    >>> ol.simulate(ol.bandits.IMED(), ol.bandits.BernoulliRewards([1.0, 0.0]), rounds=5, games=1).final().item()
    1.0
    """

    needs_range = True
    index_is_a_reward = False

    def index(self, arms: Arms, t: Array) -> Array:
        best = jnp.where(arms.available & (arms.pulls > 0), arms.means, 0).max()
        return -(arms.counts * kl(arms.means, best) + jnp.log(arms.counts))
