"""Rewards that depend on features."""

import math
from abc import abstractmethod
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.bandits.environments.base import BanditGame
from oljax.bandits.environments.scores import BestArmShare
from oljax.contextual.game import ContextualFacts, ContextualSpec, dot
from oljax.core import checks, samplers
from oljax.core.metrics import Metric, PseudoRegret
from oljax.core.outcomes import Outcome
from oljax.core.spec import Spec
from oljax.experts.environments.laws import Bernoulli, Gaussian, Law, unbounded_spec
from oljax.experts.environments.stochastic import Draws, tabulate


class ContextualRewards(BanditGame):
    """Scored by pseudo-regret against each round's best arm."""

    def metrics(self, spec: Spec) -> list[Metric]:
        return [PseudoRegret(), *super().metrics(spec), BestArmShare()]


class _Generalised(ContextualRewards):
    """Independent draws from a law whose mean is a function of <theta, x>."""

    law: Law
    theta: Any
    features: Any
    arms: int = eqx.field(static=True)

    def __init__(self, law: Law, theta: Any, arms: Any) -> None:
        self.law, self.theta = law, _finite("theta", theta, ("feature",), ("arm", "feature"))
        given = arms is not None and not (np.isscalar(arms) or getattr(arms, "ndim", None) == 0)
        self.features = _finite("arms", arms, ("arm", "feature"), ("round", "arm", "feature")) if given else None
        if arms is None and self.theta.ndim == 1:
            raise TypeError("say how many arms there are, or give their features: pass arms=")
        if given:
            self.arms = self.features.shape[-2]
        else:
            self.arms = len(self.theta) if arms is None else checks.count("arms", arms)
        if self.theta.ndim == 2 and len(self.theta) != self.arms:
            raise ValueError(f"theta has {len(self.theta)} rows for {self.arms} arms; give one vector, or one for each")
        if given and self.features.shape[-1] != self.theta.shape[-1]:
            raise ValueError(f"arms have {self.features.shape[-1]} features, but theta has {self.theta.shape[-1]}")

    @abstractmethod
    def link(self, scores: Array) -> Array: ...

    @property
    def rounds(self) -> int | None:
        return len(self.features) if self.features is not None and self.features.ndim == 3 else None

    @property
    def shape(self) -> tuple[int, ...]:
        """Of a context."""
        one_vector = self.features is None and self.theta.ndim == 2
        return (self.theta.shape[-1],) if one_vector else (self.arms, self.theta.shape[-1])

    def draw_context(self, key: Array) -> Array | None:
        if self.features is not None:
            return None
        return samplers.normal(key, jnp.arange(math.prod(self.shape)).reshape(self.shape)) * self.shape[-1] ** -0.5

    def show(self, state: None, t: Array, noise: Array) -> Array:
        if self.features is None:
            return noise
        return jnp.asarray(self.features) if self.rounds is None else jnp.asarray(self.features)[t]

    def respond(self, state: None, t: Array, context: Array, forecast: None, noise: Array) -> Outcome:
        return Draws(self.law, tabulate(self.law, True, self.link(dot(context, self.theta))), noise, True)


class LinearRewards(_Generalised):
    """An arm with features x pays <theta, x> plus normal noise.

    Rewards have no range. Default tunings take it to reach three standard deviations past the means.

    Args:
        theta: one vector that the arms share, or arms x dim with a row for each.
        arms: how many, and then features are drawn from N(0, I / dim) in each round: for each arm, or once for all if
            each has its own theta. Or their features, as arms x dim or rounds x arms x dim.
        noise: its standard deviation.

    >>> arms = ol.contextual.LinearRewards([1.0, 0.25], arms=[[1, 0], [0, 1]], noise=0)
    >>> ol.simulate(ol.contextual.LinUCB(), arms, rounds=50, games=100).final().max().item()
    0.75
    """

    law: Gaussian

    def __init__(self, theta: Any, arms: Any = None, noise: float = 0.1) -> None:
        super().__init__(Gaussian(checks.real("noise", noise, 0)), theta, arms)

    def link(self, scores: Array) -> Array:
        return scores

    def spec(self, rounds: int) -> Spec:
        noise, norm, facts = self.law.std, _largest_norm(self.theta), ContextualFacts()
        if self.features is None:
            most = 3 * norm / self.shape[-1] ** 0.5
            least = -most
        else:
            means = (self.features * self.theta[(None,) * (self.features.ndim - self.theta.ndim)]).sum(-1)
            least, most = means.min(), means.max()
            facts = ContextualFacts(
                gaps=most - means if self.rounds is None else None,
                feature_norm=_largest_norm(self.features) if self.theta.ndim == 1 else None,
            )
        plain = unbounded_spec(self.arms, rounds, 1 - most - 3 * noise, 1 - least + 3 * noise)
        return ContextualSpec(**vars(plain)).replace(context=self.shape, facts=facts, noise=noise, theta_norm=norm)


class LogisticRewards(_Generalised):
    """An arm with features x pays 1 with probability 1 / (1 + exp(-<theta, x>)), and otherwise 0.

    `theta` and `arms` are as in `LinearRewards`.

    >>> ol.contextual.LogisticRewards([2.0, -1.0], arms=5).spec(100).context
    (5, 2)
    """

    def __init__(self, theta: Any, arms: Any = None) -> None:
        super().__init__(Bernoulli(), theta, arms)

    def link(self, scores: Array) -> Array:
        return jax.nn.sigmoid(scores)

    def spec(self, rounds: int) -> Spec:
        return Spec(self.arms, rounds, binary=True, context=self.shape)


def _finite(name: str, value: Any, *layouts: tuple[str, ...]) -> Any:
    values = checks.array(name, value, *layouts).astype(float)
    checks.cells(name, values, abs(values) < math.inf, layouts[-1], "each must be a finite number")
    return values


def _largest_norm(vectors: Any) -> Any:
    return (vectors**2).sum(-1).max() ** 0.5
