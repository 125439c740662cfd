"""What linear classifiers and their environments share."""

from abc import abstractmethod
from typing import Any, Self

import equinox as eqx
import jax.numpy as jnp
from jax import Array

from oljax.classification.base import Sign
from oljax.core.bounds import Bound
from oljax.core.outcomes import Play
from oljax.core.protocol import Learner
from oljax.core.spec import Facts, Spec


class LinearFacts(Facts):
    """What bounds may know about the target, whose mistakes are the metric "best_loss".

    Attributes:
        radius: no vector of features is longer.
        margin: the target is a hyperplane through 0, and no vector is nearer to it.
        literals: the features are 0 or 1, and the target is a disjunction of this many.
        noisy: whether the target can be wrong.
    """

    radius: Any = None
    margin: Any = None
    literals: Any = None
    noisy: bool = eqx.field(static=True, default=False)


def feature_spec(dim: int, rounds: int, facts: LinearFacts) -> Spec:
    shown = ("loss", "losses", "label")
    return Spec(2, rounds, binary=True, names=("-1", "+1"), context=(dim,), observables=shown, facts=facts)


class TargetLabel(Sign):
    """A label whose only competitor is the target, which says `truth`."""

    truth: Any = None

    def competitor_losses(self, play: Play) -> Array:
        return (self.truth != self.positive)[None]


class LinearClassifier(Learner):
    """Predicts +1 when its `score` is 0 or more. `update` never reads the play, so a wrapper may overrule it."""

    needs = ("label",)

    @abstractmethod
    def score(self, state: Any, features: Array) -> Array: ...

    def prepare(self, spec: Spec) -> Self:
        if not (isinstance(spec.context, tuple) and len(spec.context) == 1 and isinstance(spec.context[0], int)):
            raise ValueError(
                f"{type(self).__name__} needs a vector of features each round, not contexts of shape {spec.context}; "
                "use an environment such as Separable or Examples"
            )
        return self

    def act(self, state: Any, t: Array, context: Array, noise: Array) -> Array:
        return (self.score(state, jnp.asarray(context, float)) >= 0).astype(jnp.int32)


def margin_bound(spec: Spec, limit: Any, formula: str, noisy_formula: str | None, source: str) -> list[Bound]:
    """A limit on mistakes, as `limit(R, margin, flips, hinge)`; `hinge` is the most that a flip costs the target."""
    facts = spec.facts
    if not isinstance(facts, LinearFacts) or facts.margin is None or (facts.noisy and noisy_formula is None):
        return []
    radius, margin = facts.radius, facts.margin

    def at(t: Any, flips: Any = 0) -> Any:
        return limit(radius, margin, flips, 1 + radius / margin)

    if facts.noisy:
        return [Bound("mistakes", at, str(noisy_formula), source, uses=("best_loss",))]
    return [Bound("mistakes", at, formula, source)]
