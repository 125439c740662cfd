"""Any classifier, when labels are seen only by tasting."""

import dataclasses
import math
from typing import Any, NamedTuple, Self

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from oljax.classification.base import Classifier
from oljax.classification.tasting.base import blind_actions, taste_more, tasting_action
from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.protocol import Learner
from oljax.core.spec import Spec
from oljax.core.states import like
from oljax.experts.learners.wrapper import Wrapper


class TastingState(NamedTuple):
    inner: Any
    labels: Array  # how many it has seen, which is the wrapped learner's clock
    action: Array
    probability: Array


class Tasting(Wrapper):
    """With probability q make the prediction that reveals the label, and otherwise follow a classifier.

    The classifier is updated on the labels that are seen, and knows of no other round.

    Args:
        learner: a classifier that needs every label, such as `Halving(H)` or `Perceptron()`.
        probability: q. By default min(1, sqrt(M / T)), and 0 if both predictions reveal the label. M is the learner's
            bound on mistakes. If it knows none beforehand, M is log2 |H| or the number of features.

    Guarantee: if the learner makes at most M mistakes on every part of the sequence, the expected mistakes are at most
    M / q + q T, which is 2 sqrt(M T) by default (after Helmbold, Littlestone and Long 2000). For low regret on noisy
    labels use `Exp4AT`.

    >>> learner, data = ol.classification.Tasting(ol.classification.Perceptron()), ol.classification.Separable(5, 0.25)
    >>> result = ol.simulate(learner, data, rounds=1000, games=100, feedback=ol.feedback.AppleTasting())
    >>> bool(result.final("mistakes").mean() < 100)
    True
    """

    probability: float | None
    mistakes: float | None = eqx.field(repr=False)

    def __init__(self, learner: Learner, probability: float | None = None) -> None:
        super().__init__(checks.instance("learner", learner, Learner, "ol.classification.Perceptron()"))
        if not set(learner.needs) <= {"label", "losses"}:
            name = type(learner).__name__
            raise ValueError(f"Tasting takes a classifier that needs every label, but {name} needs {learner.needs}")
        self.probability = None if probability is None else checks.real("probability", probability, 0, 1)
        self.mistakes = None

    @property
    def needs(self) -> tuple[str, ...]:
        return ("seen_label",)

    def inner_spec(self, spec: Spec) -> Spec:
        return spec.replace(sight=None)

    def prepare(self, spec: Spec) -> Self:
        blind_actions(spec)
        prepared = super().prepare(spec)
        limits = [float(bound.limit(spec.horizon)) for bound in prepared._inner_bounds(spec) if not bound.uses]
        return eqx.tree_at(lambda it: it.mistakes, prepared, min(limits, default=None), is_leaf=lambda x: x is None)

    def share(self, spec: Spec) -> Any:
        """The value of q in this game."""
        if self.probability is not None:
            return self.probability
        if not blind_actions(spec):
            return 0.0
        mistakes = self._size(spec) if self.mistakes is None else self.mistakes
        return checks.arrays(self, spec).minimum(1, (mistakes / spec.horizon) ** 0.5)

    def init(self, spec: Spec, key: Array) -> TastingState:
        inner = self.learner.init(self.inner_spec(spec), key)
        return TastingState(inner, jnp.int32(0), jnp.int32(tasting_action(spec)), jnp.asarray(self.share(spec), float))

    def act(self, state: TastingState, t: Array, context: Any, noise: Any) -> Play:
        proposed = Play.of(self.learner.act(state.inner, state.labels, context, noise))
        return Play(None, taste_more(proposed.shares(2), state.action, state.probability), proposed)

    def update(self, state: TastingState, t: Array, context: Any, play: Play, observation: Observation) -> TastingState:
        label = jnp.asarray(observation.seen_label)
        seen, proposed = label != 0, play if play.memo is None else play.memo
        if proposed.action is None:
            proposed = Play(play.action, proposed.probabilities, proposed.memo)
        shown = {"label": jnp.where(seen, label, 1), "losses": (jnp.array([-1, 1]) != label).astype(float)}
        told = Observation(**{name: shown[name] for name in self.learner.needs})
        inner = jax.tree.map(jnp.asarray, state.inner)
        updated = like(inner, self.learner.update(inner, state.labels, context, proposed, told), self.learner)
        inner = jax.tree.map(lambda new, old: jnp.where(seen, new, old), updated, inner)
        return state._replace(inner=inner, labels=state.labels + seen.astype(jnp.int32))

    def diagnostics(self, state: TastingState, t: Array, context: Any) -> dict[str, Array]:
        return super().diagnostics(state, state.labels, context)

    def bound(self, spec: Spec) -> list[Bound]:
        if spec.sight is None:
            return []
        share = float(self.share(spec))
        # The least chance that a mistake of the wrapped learner is seen, and so counts towards its own bound.
        chance = spec.sight.rate * (share if blind_actions(spec) else 1)

        def slowed(bound: Bound) -> Bound:
            def limit(t: Any, *scores: Any) -> Any:
                return bound.limit(t, *scores) / chance + share * t

            formula = f"({bound.formula}) / P(a mistake is seen) + q T"
            source = "after Helmbold, Littlestone and Long 2000"
            return dataclasses.replace(bound, limit=limit, formula=formula, source=source, kind="in expectation")

        return [slowed(bound) for bound in self._inner_bounds(spec) if chance > 0]

    def _inner_bounds(self, spec: Spec) -> list[Bound]:
        if checks.is_traced(self.learner):
            return []
        bounds = self.learner.bound(self.inner_spec(spec))
        kinds = ("every game", "in expectation")
        return [bound for bound in bounds if bound.metric == "mistakes" and bound.kind in kinds and bound.applies]

    def _size(self, spec: Spec) -> float:
        if isinstance(self.learner, Classifier):
            return math.log2(self.learner.H.size)
        shape = spec.context or ()
        return math.prod(shape) if all(isinstance(length, int) for length in shape) else 1
