"""What the convex learners share."""

from abc import abstractmethod
from typing import Any, NamedTuple, Self

import jax.numpy as jnp
from jax import Array

from oljax.convex.domains import Domain
from oljax.convex.game import ConvexFacts
from oljax.convex.points import flat
from oljax.core import checks
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.protocol import Learner
from oljax.core.spec import Spec


class ConvexState(NamedTuple):
    """`x` is the next point as a flat vector, and `memory` is the rule's own."""

    x: Array
    memory: Any
    domain: Domain

    @property
    def point(self) -> Any:
        return self.domain.shaped(self.x)


class ConvexLearner(Learner):
    """A learner that starts at the domain's `start`. A subclass defines `begin` and `step`, on flat vectors."""

    @property
    def needs(self) -> tuple[str, ...]:
        return ("gradient",)

    @abstractmethod
    def begin(self, spec: Spec) -> Any:
        """The memory before the first round."""

    @abstractmethod
    def step(self, state: ConvexState, t: Array, gradient: Array) -> tuple[Array, Any]:
        """The next point and the next memory."""

    def prepare(self, spec: Spec) -> Self:
        checks.instance("the spec's domain", spec.domain, Domain, "ol.convex.Ball(3)")
        self.begin(spec)  # refuses a game for which there is no tuning
        return self

    def init(self, spec: Spec, key: Array) -> ConvexState:
        return ConvexState(jnp.asarray(flat(spec.domain.start), float), self.begin(spec), spec.domain)

    def act(self, state: ConvexState, t: Array, context: Any, noise: Array) -> Any:
        return state.point

    def update(self, state: ConvexState, t: Array, context: Any, play: Play, observation: Observation) -> ConvexState:
        return ConvexState(*self.step(state, t, jnp.asarray(flat(observation.gradient), float)), state.domain)

    def failures(self, state: ConvexState) -> dict[str, Array]:
        message = "its point is no longer finite, as a gradient was not or the steps diverged; lower the rate"
        return {f"{message}, or bound the domain": ~jnp.isfinite(state.x).all()}

    def diameter(self, spec: Spec, argument: str = "eta") -> Any:
        if not spec.domain.bounded:
            raise ValueError(
                f"{type(self).__name__}'s default tuning needs a bounded domain; pass {argument}=, or give the "
                "environment a Ball, a Box or a Simplex"
            )
        return spec.domain.diameter

    def gradient_bound(self, spec: Spec, argument: str = "eta") -> Any:
        if (bound := stated_bound(spec)) is None:
            raise ValueError(
                f"{type(self).__name__}'s default tuning needs a limit on the gradients; pass {argument}=, or give "
                "the environment gradient_bound=, or use AdaGrad, which needs none"
            )
        return bound


def stated_bound(spec: Spec) -> Any:
    return getattr(spec, "gradient_bound", None)


def convex_facts(spec: Spec, *, needs_bound: bool = True) -> ConvexFacts | None:
    """The facts, if the losses are convex, the competitor is near and the gradients are bounded: else no theorem."""
    facts = spec.facts
    if not isinstance(facts, ConvexFacts) or not facts.convex or facts.distance is None:
        return None
    return None if needs_bound and stated_bound(spec) is None else facts


def positive(name: str, value: Any) -> Any:
    if callable(value):
        raise TypeError(f"{name} must be a number; for a schedule, use Optax(optax.sgd, learning_rate=schedule)")
    return None if value is None else checks.real(name, value, 0, strict=True)
