"""A labelled data set as a bandit."""

from typing import Any

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.classification.recorded import ShowsRecord
from oljax.contextual.environments import ContextualRewards
from oljax.core import checks
from oljax.core.metrics import Loss, Metric
from oljax.core.outcomes import Losses, Outcome
from oljax.core.spec import Spec


class MulticlassRewards(ShowsRecord, ContextualRewards):
    """Show one row of features each round. There is an arm for each class, and only the row's own class pays 1.

    The best arm never errs, so `pseudo_regret` equals `mistakes`. `best_loss` is that of the best constant arm.

    Args:
        features: rows x dim.
        labels: one for each row, as whole numbers, booleans or text. The arms are the distinct ones, in sorted order.
        shuffle: give each game its own uniformly random order.

    >>> data = ol.contextual.MulticlassRewards([[1, 0], [0, 1]] * 20, ["cat", "dog"] * 20, shuffle=True)
    >>> ol.simulate(ol.contextual.LinUCB(width=0.1), data, games=100).final().max().item()
    2.0
    """

    names: tuple[str, ...] = eqx.field(static=True, repr=False)

    def __init__(self, features: Any, labels: Any, shuffle: bool = False) -> None:
        features = checks.array("features", features, ("row", "feature")).astype(float)
        self.names, arms = _classes(labels)
        super().__init__("rows of features", features, arms, shuffle)

    def spec(self, rounds: int) -> Spec:
        return Spec(len(self.names), rounds, binary=True, names=self.names, context=self.context_shape)

    def metrics(self, spec: Spec) -> list[Metric]:
        return [*super().metrics(spec), Loss(name="mistakes")]

    def respond(self, state: Any, t: Array, context: Array, forecast: None, noise: Array) -> Outcome:
        return _Certain(jnp.arange(len(self.names)) != self.recorded_label(state, t, noise))


class _Certain(Losses):
    def means(self) -> Array:
        return self.losses().astype(float)


def _classes(labels: Any) -> tuple[tuple[str, ...], np.ndarray]:
    """The classes' names, and each row's place among them."""
    checks.unswept("labels", labels)
    values = np.asarray(labels, dtype=object)
    if values.ndim != 1:
        raise ValueError(f"labels must hold one class for each row, not shape {values.shape}")
    is_text = np.array([isinstance(label, str) for label in values])
    if is_text.any():
        checks.cells("labels", values, is_text, ("row",), "the others are text, so drop the row or name its class")
    else:
        values = checks.array("labels", labels, ("row",)).astype(float)
        whole = np.isfinite(values) & (values == values.round())
        checks.cells("labels", values, whole, ("row",), "each must be a whole number or text")
        values = values.astype(np.int64)
    classes, places = np.unique(values, return_inverse=True)
    return tuple(map(str, classes)), places.astype(np.int32)
