"""What learners that wrap another learner share."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import equinox as eqx
from jax import Array

from oljax.core import checks
from oljax.core.protocol import Learner
from oljax.core.spec import Spec


class Wrapper(Learner):
    """A learner built on another, which needs and draws what that one does. Its state has the other's as `inner`."""

    learner: Learner

    def __init__(self, learner: Learner) -> None:
        self.learner = checks.instance("learner", learner, Learner, "ol.experts.Hedge()")

    @property
    def needs(self) -> tuple[str, ...]:
        return self.learner.needs

    def inner_spec(self, spec: Spec) -> Spec:
        """The game as the wrapped learner sees it."""
        return spec

    def prepare(self, spec: Spec) -> Self:
        return eqx.tree_at(lambda wrapper: wrapper.learner, self, self.learner.prepare(self.inner_spec(spec)))

    def draw(self, key: Array) -> Any:
        return self.learner.draw(key)

    def failures(self, state: Any) -> Mapping[str, Array]:
        return self.learner.failures(state.inner)

    def diagnostics(self, state: Any, t: Array, context: Any) -> dict[str, Array]:
        return dict(self.learner.diagnostics(state.inner, t, context))

    def diagnostic_axes(self) -> Mapping[str, Mapping[str, Sequence[Any]]]:
        return self.learner.diagnostic_axes()
