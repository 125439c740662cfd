"""Regression models, which predict every arm's reward from the context."""

import itertools
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.contextual.game import dot, feature_shape
from oljax.core import checks
from oljax.core.parts import Part
from oljax.core.spec import Spec


class Model(Part):
    """A model defines `init` and `predict`."""

    @abstractmethod
    def init(self, spec: Spec, key: Array) -> Any:
        """The parameters before the first round: a pytree of float arrays."""

    @abstractmethod
    def predict(self, parameters: Any, features: Array) -> Array:
        """A reward for each arm."""

    def default_rate(self, spec: Spec) -> Any:
        """About how far a parameter should move in its first step."""
        return 0.15 * spec.span


class Network(Model):
    """A fully connected ReLU network, whose hidden layers are drawn anew for each game. It first predicts 0.

    If each arm has its own features, one network scores them all; otherwise it has an output for each arm.

    Args:
        hidden: the width of the hidden layer, or a list with that of each.
    """

    hidden: tuple[int, ...] = eqx.field(static=True)

    def __init__(self, hidden: int | Sequence[int] = 32) -> None:
        self.hidden = tuple(checks.count("hidden", width) for width in (hidden if np.iterable(hidden) else [hidden]))

    def init(self, spec: Spec, key: Array) -> list[dict[str, Array]]:
        shape = feature_shape(self, spec)
        sizes = (shape[-1], *self.hidden, spec.size if len(shape) == 1 else 1)
        layers = []
        for depth, (inputs, outputs) in enumerate(itertools.pairwise(sizes)):
            std = (2 / inputs) ** 0.5 if depth < len(self.hidden) else 0
            weights = jax.random.normal(jax.random.fold_in(key, depth), (outputs, inputs), jnp.float32)
            layers.append({"weights": std * weights.astype(float), "bias": jnp.zeros(outputs)})
        return layers

    def predict(self, parameters: Any, features: Array) -> Array:
        for depth, layer in enumerate(parameters):
            sums = dot((jax.nn.relu(features) if depth else features)[..., None, :], layer["weights"])
            features = sums + jnp.broadcast_to(layer["bias"], sums.shape)
        return features.reshape(-1)

    def default_rate(self, spec: Spec) -> Any:
        return 0.15 * spec.span ** (1 / (1 + len(self.hidden)))


class Linear(Network):
    """<weights, features> + bias, from 0. Arms share the weights if each has its own features."""

    def __init__(self) -> None:
        super().__init__(())


class CustomModel(Model):
    """Your own model.

    Args:
        function: `function(parameters, features)` gives a reward for each arm.
        start: the first parameters, as any pytree (an Equinox module is one), or a function of a key that draws them
            for each game. Its floats are trained, and the rest is left as it is.

    >>> model = ol.contextual.CustomModel(lambda w, x: jax.nn.sigmoid(x @ w), np.zeros(2))
    >>> arms = ol.contextual.LogisticRewards([3.0, -3.0], arms=5)
    >>> bool(ol.simulate(ol.contextual.SquareCB(model), arms, rounds=200, games=100).final().mean() < 20)
    True
    """

    function: Callable[[Any, Array], Array] = eqx.field(static=True)
    start: Any

    def __init__(self, function: Callable[[Any, Array], Array], start: Any) -> None:
        if not callable(function):
            raise TypeError(f"function must be a function of (parameters, features), not {type(function).__name__}")
        self.function, self.start = function, start

    def _drawn(self, key: Array) -> Any:
        return self.start(key) if callable(self.start) and not isinstance(self.start, eqx.Module) else self.start

    def init(self, spec: Spec, key: Array) -> Any:
        trained = eqx.filter(self._drawn(key), lambda leaf: isinstance(leaf, float) or eqx.is_inexact_array(leaf))
        if not jax.tree.leaves(trained):
            raise ValueError("start holds no floats to train; write 0.0 in place of 0")
        return jax.tree.map(lambda leaf: jnp.asarray(leaf, float), trained)

    def predict(self, parameters: Any, features: Array) -> Array:
        return self.function(eqx.combine(parameters, self._drawn(jax.random.key(0))), features)
