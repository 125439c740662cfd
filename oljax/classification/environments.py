"""Environments that label the points of a class."""

from collections.abc import Sequence
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from oljax.classes.base import Hypotheses, check_class
from oljax.classification.base import Label, Labeller, likelier_is_positive
from oljax.core import checks, samplers
from oljax.core.metrics import ExpectedLoss, Loss, Metric
from oljax.core.spec import Spec


class ShowsPoints(Labeller):
    """Shows the given contexts in order, or else those that the class draws."""

    points: Any

    def __init__(self, H: Hypotheses, points: Any = None) -> None:
        self.H = check_class(H)
        self.points = None if points is None else H.check_points(points)

    @property
    def rounds(self) -> int | None:
        return None if self.points is None else len(jax.tree.leaves(self.points)[0])

    def spec(self, rounds: int) -> Spec:
        spec = super().spec(rounds)
        return spec if self.points is None else spec.replace(context=checks.shapes(self.points, skip=1))

    def draw_context(self, key: Array) -> Any:
        return self.H.draw(key) if self.points is None else None

    def show(self, state: Any, t: Array, noise: Any) -> Any:
        return noise if self.points is None else jax.tree.map(lambda leaf: jnp.asarray(leaf)[t], self.points)


class _HasTarget(ShowsPoints):
    """Its state is the hypothesis that labels the points: the given one, or else a uniform one for each game."""

    target: Any

    def __init__(self, H: Hypotheses, target: int | str | None = None, points: Any = None) -> None:
        super().__init__(H, points)
        self.target = None if target is None else H.check_hypothesis("target", target)

    def init(self, spec: Spec, key: Array, game: Array) -> Array:
        return samplers.integer(key, self.H.distinct().size) if self.target is None else jnp.int32(self.target)

    def true_label(self, state: Array, context: Any) -> Array:
        return (self.H.distinct() if self.target is None else self.H).label(state, context)


class Realizable(_HasTarget):
    """A target hypothesis labels every point.

    Args:
        H: the class.
        target: the target's name or row; by default a uniform hypothesis for each game.
        points: the points to show, in order, by name or position; by default a uniform point in each round.

    >>> H = ol.classes.thresholds(3)
    >>> environment = ol.classification.Realizable(H, target=2, points=[0, 1, 2])
    >>> played = ol.play(ol.classification.Halving(H), environment, key=jax.random.key(0), record=True)
    >>> played.transcript.label.tolist()
    [-1, -1, 1]
    """

    def metrics(self, spec: Spec) -> Sequence[Metric]:
        return realizable_metrics(super().metrics(spec))

    def respond(self, state: Array, t: Array, context: Any, forecast: None, noise: Array) -> Label:
        return Label(self.true_label(state, context), context, self.H)


class NoisyLabels(_HasTarget):
    """As `Realizable`, but each label is flipped, independently, with probability `flip`.

    >>> H = ol.classes.thresholds(3)
    >>> liar = ol.classification.NoisyLabels(H, flip=1.0, target=2, points=[0, 1, 2])
    >>> played = ol.play(ol.classification.WeightedMajority(H), liar, key=jax.random.key(0), record=True)
    >>> played.transcript.label.tolist()
    [1, 1, -1]
    """

    flip: float
    threshold: Any = eqx.field(repr=False)

    def __init__(self, H: Hypotheses, flip: float, target: int | str | None = None, points: Any = None) -> None:
        super().__init__(H, target, points)
        self.flip = checks.real("flip", flip, 0, 1)
        self.threshold = samplers.thresholds(self.flip)

    def draw(self, key: Array) -> Array:
        return samplers.bernoulli(key, self.threshold)

    def respond(self, state: Array, t: Array, context: Any, forecast: None, noise: Array) -> Label:
        return Label(self.true_label(state, context) != noise, context, self.H)


class Contrarian(ShowsPoints):
    """Cover's adversary: give the label opposite to the likelier prediction, and -1 when they are equally likely.

    A deterministic learner errs in every round. If `H` holds both constants, its regret is at least T / 2 (Cover 1965).

    Args:
        H: the class that regret is measured against.
        points: the points to show, in order; by default a uniform point in each round.

    >>> H = ol.classes.thresholds(7)
    >>> learner = ol.classification.WeightedMajority(H)
    >>> ol.simulate(learner, ol.classification.Contrarian(H), rounds=40, games=1).final("mistakes").item()
    40
    """

    adaptive = True

    def respond(self, state: None, t: Array, context: Any, forecast: Array, noise: Array) -> Label:
        return Label(~likelier_is_positive(forecast), context, self.H)


def realizable_metrics(offered: Sequence[Metric]) -> list[Metric]:
    """Mistakes come first. The best hypothesis makes none, so regret needs no totals over the class."""
    cheaper = {"regret": ExpectedLoss(name="regret"), "realized_regret": Loss(name="realized_regret")}
    return sorted(
        (cheaper.get(metric.name, metric) for metric in offered), key=lambda metric: metric.name != "mistakes"
    )
