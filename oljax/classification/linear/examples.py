"""Labelled feature vectors from a record."""

from collections.abc import Sequence
from typing import Any

from jax import Array

from oljax.classification.linear.base import LinearFacts, TargetLabel, feature_spec
from oljax.classification.recorded import ShowsRecord
from oljax.classification.scores import mistake_metrics
from oljax.core import checks
from oljax.core.metrics import ExpectedLoss, Loss, Metric
from oljax.core.spec import Spec


class Examples(ShowsRecord):
    """Show recorded feature vectors with their labels, and count mistakes.

    Args:
        features: of shape (rounds, dim).
        labels: -1/+1, 0/1 or booleans.
        shuffle: give each game its own uniformly random order.
        intercept: add a last feature that is always 1.
        separator: weights that put every example strictly on its label's side. Their margin gives the bounds.

    >>> examples = ol.classification.Examples([[1, 0], [0, 1], [1, 0]], [False, True, False])
    >>> ol.simulate(ol.classification.Perceptron(), examples, games=1).final().item()
    1
    """

    margin: float | None

    def __init__(
        self, features: Any, labels: Any, shuffle: bool = False, *, intercept: bool = False, separator: Any = None
    ) -> None:
        features = checks.array("features", features, ("round", "feature")).astype(float)
        labels = checks.labels("labels", labels, ("round",))
        if checks.flag("intercept", intercept):
            features = checks.arrays(features).pad(features, ((0, 0), (0, 1)), constant_values=1)
        super().__init__("rows of features", features, labels, shuffle)
        self.margin = None if separator is None else _margin(features, labels, separator)

    def spec(self, rounds: int) -> Spec:
        facts = LinearFacts(radius=None if self.margin is None else self.record.extent().norm, margin=self.margin)
        return feature_spec(self.context_shape[0], rounds, facts)

    def metrics(self, spec: Spec) -> Sequence[Metric]:
        return [*mistake_metrics(), Loss(), ExpectedLoss()]

    def respond(self, state: Any, t: Array, context: Array, forecast: None, noise: Array) -> TargetLabel:
        return TargetLabel(self.recorded_label(state, t, noise))


def _margin(features: Any, labels: Any, separator: Any) -> Any:
    weights = checks.array("separator", separator, ("feature",)).astype(float)
    if len(weights) != features.shape[1]:
        raise ValueError(f"separator has {len(weights)} entries for {features.shape[1]} features, with any intercept")
    sides = (2 * labels - 1) * (features @ weights)
    checks.cells("y <separator, x>", sides, sides > 0, ("round",), "each must be above 0, or leave out separator")
    return sides.min() / (weights @ weights) ** 0.5
