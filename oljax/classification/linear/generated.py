"""Random feature vectors, labelled by a random target."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import equinox as eqx
import jax.numpy as jnp
from jax import Array

from oljax.classification.linear.base import LinearFacts, TargetLabel, feature_spec
from oljax.classification.scores import mistake_metrics
from oljax.core import checks, samplers
from oljax.core.metrics import Metric, regret_metrics
from oljax.core.protocol import Environment
from oljax.core.spec import Spec


class _Targeted(Environment):
    """Its state is the game's target. Mistakes are the headline, and regret is against the target."""

    dim: int = eqx.field(static=True)
    flip: float
    flip_threshold: Any = eqx.field(repr=False)

    def __init__(self, dim: int, flip: float) -> None:
        self.dim, self.flip = checks.count("dim", dim), checks.real("flip", flip, 0, 1)
        self.flip_threshold = samplers.thresholds(self.flip)

    @property
    def noisy(self) -> bool:
        return checks.is_traced(self.flip) or self.flip > 0

    @abstractmethod
    def truth(self, target: Array, features: Array) -> Array: ...

    def metrics(self, spec: Spec) -> Sequence[Metric]:
        return [*mistake_metrics(), *regret_metrics(("target",))]

    def draw(self, key: Array) -> Array:
        return samplers.bernoulli(key, self.flip_threshold)

    def respond(self, state: Array, t: Array, context: Array, forecast: None, noise: Array) -> TargetLabel:
        truth = self.truth(state, context)
        return TargetLabel(truth != noise, truth)


class Separable(_Targeted):
    """Unit vectors, labelled by their side of a hyperplane through 0 that is uniformly random in each game.

    A uniform direction at distance s from the hyperplane is turned away from it, to margin + (1 - margin) s.

    Args:
        dim: the number of features.
        margin: above 0 and at most 1.
        flip: the probability that a label is flipped.

    >>> data = ol.classification.Separable(5, margin=1.0)
    >>> int(ol.simulate(ol.classification.Perceptron(), data, rounds=300, games=8).final().max())
    1
    """

    margin: float

    def __init__(self, dim: int, margin: float, flip: float = 0.0) -> None:
        super().__init__(dim, flip)
        self.margin = checks.real("margin", checks.real("margin", margin, 0, strict=True), 0, 1)

    def spec(self, rounds: int) -> Spec:
        return feature_spec(self.dim, rounds, LinearFacts(radius=1.0, margin=self.margin, noisy=self.noisy))

    def init(self, spec: Spec, key: Array, game: Array) -> Array:
        return self.draw_context(key)

    def draw_context(self, key: Array) -> Array:
        normal = samplers.normal(key, jnp.arange(self.dim))
        return normal / jnp.linalg.norm(normal)

    def show(self, state: Array, t: Array, noise: Array) -> Array:
        along = (state * noise).sum()
        distance = self.margin + (1 - self.margin) * abs(along)
        # The rest shrinks by sqrt((1 - distance^2) / (1 - along^2)), with the common factor 1 - |along| taken out.
        shrink = jnp.sqrt((1 - self.margin) * (1 + distance) / (1 + abs(along)))
        return jnp.where(along >= 0, distance, -distance) * state + shrink * (noise - along * state)

    def truth(self, target: Array, features: Array) -> Array:
        return (target * features).sum() >= 0


class Disjunction(_Targeted):
    """Independent 0/1 features, labelled +1 if any of a few is on. Each game draws which few.

    Args:
        dim: the number of features.
        literals: how many of them matter.
        density: the probability that a feature is on. By default the one that makes half of the labels +1.
        flip: the probability that a label is flipped.

    >>> data = ol.classification.Disjunction(4, literals=1, density=1.0)
    >>> played = ol.play(ol.classification.Winnow(), data, rounds=2, key=jax.random.key(0), record=True)
    >>> played.transcript.label.tolist()
    [1, 1]
    """

    literals: int
    density: float
    density_threshold: Any = eqx.field(repr=False)

    def __init__(self, dim: int, literals: int, density: float | None = None, flip: float = 0.0) -> None:
        super().__init__(dim, flip)
        self.literals = literals if checks.is_traced(literals) else checks.count("literals", literals, 1, self.dim)
        self.density = 1 - 0.5 ** (1 / self.literals) if density is None else checks.real("density", density, 0, 1)
        self.density_threshold = samplers.thresholds(self.density)

    def spec(self, rounds: int) -> Spec:
        facts = LinearFacts(radius=self.dim**0.5, literals=self.literals, noisy=self.noisy)
        return feature_spec(self.dim, rounds, facts)

    def init(self, spec: Spec, key: Array, game: Array) -> Array:
        return jnp.argsort(samplers.bits(key, jnp.arange(self.dim))) < self.literals

    def draw_context(self, key: Array) -> Array:
        return samplers.bernoulli(key, self.density_threshold, jnp.arange(self.dim))

    def show(self, state: Array, t: Array, noise: Array) -> Array:
        return noise.astype(float)

    def truth(self, target: Array, features: Array) -> Array:
        return (target & (features > 0)).any()
