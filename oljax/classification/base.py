"""What the learners and the environments over a hypothesis class share."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import equinox as eqx
import jax.numpy as jnp
from jax import Array, lax

from oljax.classes import naming
from oljax.classes.base import Hypotheses, check_class, check_same_points
from oljax.classes.table import HypothesisClass
from oljax.classes.version_space import VersionSpace
from oljax.classification.scores import mistake_metrics
from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.feedback import Observation
from oljax.core.metrics import Metric, regret_metrics
from oljax.core.outcomes import Outcome, Play
from oljax.core.parts import UNNAMED, Names
from oljax.core.protocol import Environment, Learner
from oljax.core.spec import Spec

_MOST_LISTED = 32  # hypotheses, in a transcript


class Classifier(Learner):
    """A learner over a class `H`, with repeated hypotheses kept once. It is shown each label, as -1 or +1."""

    needs = ("label",)

    H: Hypotheses

    def __init__(self, H: Hypotheses) -> None:
        self.H = check_class(H).distinct()

    def prepare(self, spec: Spec) -> Self:
        name, shape = type(self).__name__, self.H.context_shape()
        if self.H.points not in (None, spec.points):
            raise ValueError(
                f"{name}'s class has {self.H.points} points, but the environment's has "
                f"{spec.points or 'no finite domain'}; give both classes the same domain"
            )
        check_same_points(self.H.point_names, spec.point_names.texts, f"{name}'s class and the environment's")
        if shape not in (None, spec.context):
            raise ValueError(f"{name}'s class takes contexts of shape {shape}, not the environment's {spec.context}")
        return self

    def covers_competitors(self, spec: Spec) -> dict[str, bool]:
        """The condition of a bound on regret."""
        return {"the learner's class holds every competitor": self.H.contains(spec.facts.competitors)}


class VersionSpaceLearner(Classifier):
    """A learner whose state is the version space. A subclass defines `act`.

    A game in which the version space empties raises `GameError`, so every finished game was realizable.
    """

    listed: Names = eqx.field(default=UNNAMED, kw_only=True, repr=False)

    def __init__(self, H: Hypotheses) -> None:
        super().__init__(H)
        # From the class as it was given, in which a hypothesis after a repeated one has another number.
        rows = H.distinct_rows() if self.H.size <= _MOST_LISTED and not checks.is_traced(H.distinct_rows()) else ()
        self.listed = Names(tuple(naming.shown(H.names, int(row), "h") for row in rows) or None)

    def init(self, spec: Spec, key: Array) -> VersionSpace:
        return VersionSpace.full(self.H.size)

    def update(self, state: VersionSpace, t: Array, context: Any, play: Play, observation: Observation) -> VersionSpace:
        # A long column is cheaper to look up again than to copy, and the barrier keeps XLA from sharing the lookup.
        long = isinstance(self.H, HypothesisClass) and self.H.size > 256
        again = lax.optimization_barrier(context) if long else context
        return state.restrict(self.H.predict(again), observation.label, state.count(self.H.predict(context)))

    def diagnostics(self, state: VersionSpace, t: Array, context: Any) -> dict[str, Array]:
        sizes = {"version_space_size": state.size, "votes_for_positive": state.count(self.H.predict(context))}
        return {**sizes, "version_space": state.mask(self.H.size)} if self.H.size <= _MOST_LISTED else sizes

    def diagnostic_axes(self) -> Mapping[str, Mapping[str, Sequence[Any]]]:
        return {"version_space": {"hypothesis": self.listed.texts}} if self.listed.texts else {}

    def failures(self, state: VersionSpace) -> dict[str, Array]:
        advice = "enlarge the class, or use a learner that allows errors, such as WeightedMajority"
        return {f"the version space is empty, as no hypothesis fits the labels so far; {advice}": state.size == 0}


class Sign(Outcome):
    """The outcome of a round of classification: whether the context's label is +1."""

    positive: Array

    @property
    def label(self) -> Array:
        return jnp.where(self.positive, jnp.int32(1), jnp.int32(-1))

    def losses(self) -> Array:
        return (jnp.arange(2) == 1) != self.positive

    def loss(self, action: Any) -> Array:
        return (action == 1) != self.positive


class Label(Sign):
    """Whether the `context` has the label +1, with the hypotheses of `H` as the competitors."""

    context: Any
    H: Hypotheses

    def competitor_losses(self, play: Play) -> Array:
        return self.H.advice(self.context) != self.positive


class Labeller(Environment):
    """An environment that labels contexts, with regret measured against a class `H`. `respond` returns a `Label`."""

    H: Hypotheses

    def spec(self, rounds: int) -> Spec:
        return self.H.spec(rounds)

    def metrics(self, spec: Spec) -> Sequence[Metric]:
        return [*regret_metrics(self.H.names or range(self.H.size)), *mistake_metrics()]


def likelier_is_positive(shares: Array) -> Array:
    """Whether +1 has at least the share of -1. Equal weights summed in another order must still tie."""
    shares = shares.astype(float)
    return shares[1] >= shares[0] * (1 - 8 * jnp.finfo(shares.dtype).eps)


def coin(positive: Array) -> Array:
    """The distribution that predicts +1 with this probability."""
    return jnp.stack([1 - positive, positive])


def expected_mistakes(limit: float, formula: str, source: str = "") -> list[Bound]:
    """A limit on the sum of the probabilities of a mistake, which the count of mistakes obeys on average."""
    return [
        Bound("mistakes", lambda t: limit, formula, source, "in expectation"),
        Bound("expected_loss", lambda t: limit, formula, source),
    ]
