"""Means drawn anew for each game, so that the mean over games is the Bayesian regret."""

import math
from abc import abstractmethod
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.core import checks, samplers
from oljax.core.gamma import beta, gamma
from oljax.core.spec import Spec
from oljax.experts.environments.laws import Law
from oljax.experts.environments.means import Means, Table, Tabulate


class Prior(Means):
    """Means that stay fixed through a game. A subclass defines `sample`.

    Args:
        arms: how many.
        low, high: the range that means mostly lie in, which default tunings go by.
    """

    def __init__(self, arms: int, low: Any, high: Any) -> None:
        ones = np.ones(checks.count("arms", arms))
        self.values = checks.arrays(low, high).stack([low * ones, high * ones])

    @property
    def support(self) -> tuple[float, float] | None:
        """The range that means always lie in, if it is wider."""
        return None

    @property
    def places(self) -> Array:
        return jnp.arange(self.values.shape[-1])

    @abstractmethod
    def sample(self, key: Array, spec: Spec) -> Array:
        """One game's means."""

    def check(self, law: Law) -> None:
        if self.support is not None and (self.support[0] < law.support[0] or self.support[1] > law.support[1]):
            raise ValueError(
                f"{type(self).__name__} draws means in {self.support}, but {type(law).__name__} means lie in "
                f"{law.support}; use UniformPrior or BetaPrior"
            )

    def init(self, spec: Spec, key: Array, tabulate: Tabulate) -> Table:
        return tabulate(self.sample(key, spec))

    def now(self, state: Table, t: Array, table: Table, tabulate: Tabulate) -> Table:
        return state


class UniformPrior(Prior):
    """Each arm's mean is uniform between `low` and `high`. Pass it as the `means` of a stochastic environment.

    >>> arms = ol.bandits.BernoulliRewards(ol.bandits.UniformPrior(2))
    >>> round(ol.simulate(ol.bandits.UCB1(), arms, rounds=2, games=10_000).final().mean().item(), 1)
    0.3
    """

    def __init__(self, arms: int, low: float = 0.0, high: float = 1.0) -> None:
        super().__init__(arms, *checks.interval("(low, high)", (low, high)))

    def sample(self, key: Array, spec: Spec) -> Array:
        low, high = self.values
        return jnp.minimum(low + (high - low) * samplers.uniform(key, self.places), high)


class BetaPrior(Prior):
    """Each arm's mean is drawn from Beta(a, b)."""

    a: float
    b: float

    def __init__(self, arms: int, a: float = 1.0, b: float = 1.0) -> None:
        super().__init__(arms, 0.0, 1.0)
        self.a, self.b = checks.real("a", a, 0, strict=True), checks.real("b", b, 0, strict=True)

    def sample(self, key: Array, spec: Spec) -> Array:
        return beta(key, self.a, self.b, self.places)


class GaussianPrior(Prior):
    """Each arm's mean is normal, for `GaussianRewards`."""

    mean: float
    std: float

    support = (-math.inf, math.inf)

    def __init__(self, arms: int, mean: float = 0.0, std: float = 1.0) -> None:
        self.mean, self.std = checks.real("mean", mean), checks.real("std", std, 0)
        super().__init__(arms, self.mean - 3 * self.std, self.mean + 3 * self.std)

    def sample(self, key: Array, spec: Spec) -> Array:
        return self.mean + self.std * samplers.normal(key, self.places)


class GammaPrior(Prior):
    """Each arm's mean is drawn from a Gamma law, for `PoissonRewards` or `ExponentialRewards`."""

    shape: float
    scale: float

    support = (0, math.inf)

    def __init__(self, arms: int, shape: float = 1.0, scale: float = 1.0) -> None:
        self.shape = checks.real("shape", shape, 0, strict=True)
        self.scale = checks.real("scale", scale, 0, strict=True)
        super().__init__(arms, 0.0, self.scale * (self.shape + 3 * self.shape**0.5))

    def sample(self, key: Array, spec: Spec) -> Array:
        return self.scale * gamma(key, self.shape, self.places)


class OneBetterArm(Prior):
    """Means of 1/2, but for one arm, drawn uniformly, which is better by `gap`."""

    gap: Any

    def __init__(self, arms: int, gap: float | None) -> None:
        super().__init__(arms, 0.5, 1.0)
        self.gap = None if gap is None else checks.real("gap", gap, 0, 0.5)

    def sample(self, key: Array, spec: Spec) -> Array:
        gap = jnp.minimum(1, (spec.size / spec.horizon) ** 0.5) / 4 if self.gap is None else self.gap
        return 0.5 + jnp.where(self.places == samplers.integer(key, spec.size), gap, 0)
