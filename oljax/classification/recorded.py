"""Labelled examples from a record."""

from typing import Any

import jax
from jax import Array

from oljax.classes.base import Hypotheses, check_class
from oljax.classification.base import Label, Labeller
from oljax.convex.environments.sources import Recorded
from oljax.core import checks
from oljax.core.outcomes import Play
from oljax.core.protocol import Environment
from oljax.core.spec import Spec


class ShowsRecord(Environment):
    """Shows each recorded context once. A subclass defines `spec`, and `respond` from the round's `recorded_label`."""

    record: Recorded

    def __init__(self, name: str, contexts: Any, labels: Any, shuffle: bool) -> None:
        if (rows := len(jax.tree.leaves(contexts)[0])) != len(labels):
            raise ValueError(f"there are {rows:,} {name} but {len(labels):,} labels; give one for each")
        self.record = Recorded((contexts, labels), shuffle=shuffle, name="the record")

    @property
    def rounds(self) -> int | None:
        return self.record.rounds

    @property
    def context_shape(self) -> Any:
        return checks.shapes(self.record.rows[0], skip=1)

    def init(self, spec: Spec, key: Array, game: Array) -> Any:
        return self.record.init(key)

    def show(self, state: Any, t: Array, noise: Array) -> Any:
        return self.record.row(state, t, None, noise)[0]

    def recorded_label(self, state: Any, t: Array, noise: Array) -> Array:
        return self.record.row(state, t, None, noise)[1]

    def update(self, state: Any, t: Array, context: Any, play: Play, outcome: Any) -> Any:
        return self.record.after(state, t)


class RecordedLabels(ShowsRecord, Labeller):
    """Show recorded points with their recorded labels.

    Args:
        H: the class that regret is measured against.
        points: each example's point, by name or position, or its context for a class given by a function.
        labels: each example's label: -1/+1, 0/1 or a boolean.
        shuffle: give each game its own uniformly random order.

    >>> H = ol.classes.thresholds(4)
    >>> record = ol.classification.RecordedLabels(H, points=[3, 0, 1], labels=[+1, -1, +1])
    >>> ol.simulate(ol.classification.Halving(H), record, games=1).final("mistakes").item()
    1
    """

    def __init__(self, H: Hypotheses, points: Any, labels: Any, shuffle: bool = False) -> None:
        self.H = check_class(H)
        super().__init__("points", H.check_points(points), checks.labels("labels", labels, ("position",)), shuffle)

    def spec(self, rounds: int) -> Spec:
        return self.H.spec(rounds).replace(context=self.context_shape)

    def respond(self, state: Any, t: Array, context: Any, forecast: None, noise: Array) -> Label:
        return Label(self.recorded_label(state, t, noise), context, self.H)
