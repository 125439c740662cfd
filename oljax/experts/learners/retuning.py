"""Any learner, in a game whose range and length it may not know beforehand."""

import dataclasses
from typing import Any, NamedTuple, Self

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.protocol import Learner
from oljax.core.spec import Spec
from oljax.core.states import as_state
from oljax.experts.learners.regrets import Sums
from oljax.experts.learners.wrapper import Wrapper

_LONG = 2**20  # so that a setting which is only cut to the length of the game is no tuning


def narrowest() -> float:
    """The width of the range until a loss is seen: near the least whose square a tuning can divide by."""
    return 4 * float(jnp.finfo(jnp.result_type(float)).tiny) ** 0.5


class RetuningState(NamedTuple):
    inner: Any
    fresh: Any  # what the learner's `init` gives for `spec`, but for its `Sums`
    spec: Spec
    key: Array


class Retuning(Wrapper):
    """Tune a learner in each round as for a game that ends there, with the range of the losses that it has been shown.

    A learner's tuning is each array that its `init` put in the state and its `update` has left wholly alone. The losses
    reach it as they are, so a rate that the user gave keeps its meaning. With `scale`, the range stays that wide.
    """

    scale: float | None

    heeds_awake = True

    def __init__(self, learner: Learner, scale: float | None = None) -> None:
        super().__init__(learner)
        self.scale = scale

    def inner_spec(self, spec: Spec) -> Spec:
        spec = spec.replace(low=0.0, high=narrowest() if self.scale is None else self.scale, typical=None)
        return spec if self.scale is None else spec.unbounded()

    def prepare(self, spec: Spec) -> Self:
        """A tuning made here could not follow the game: it would know the length, and not the range."""
        inner = self.inner_spec(spec)
        narrower = inner.replace(high=inner.high / 2) if self.scale is None else inner
        others = inner.replace(horizon=_LONG), narrower.replace(horizon=2 * _LONG)
        prepared = [self.learner.prepare(other) for other in others]
        if not checks.is_traced(prepared) and not eqx.tree_equal(*prepared):
            raise ValueError(
                f"{type(self.learner).__name__} tunes itself in `prepare` by the number of rounds or the range of "
                "losses, which are not known beforehand here; give that setting yourself, or work it out in `init`"
            )
        return eqx.tree_at(lambda wrapper: wrapper.learner, self, prepared[0])

    def init(self, spec: Spec, key: Array) -> RetuningState:
        spec = as_state(self.inner_spec(spec).replace(horizon=1))
        fresh = as_state(self.learner.init(spec, key))
        return RetuningState(fresh, _without_sums(fresh), spec, key)

    def act(self, state: RetuningState, t: Array, context: Any, noise: Any) -> Any:
        return self.learner.act(state.inner, t, context, noise)

    def update(self, state: RetuningState, t: Array, context: Any, play: Play, observation: Observation) -> Any:
        spec = state.spec.replace(horizon=state.spec.horizon + 1)
        for name in ("losses", "seen_losses", "loss"):
            if self.scale is None and name in observation.shown:
                losses = jnp.asarray(observation.shown[name], float)
                spec = spec.replace(low=jnp.minimum(spec.low, losses.min()), high=jnp.maximum(spec.high, losses.max()))
        # Before the learner's own update, so that this round's losses lie in its range.
        fresh = as_state(self.learner.init(spec, state.key))
        inner = jax.tree.map(_retuned, state.inner, state.fresh, fresh, is_leaf=_is_sums)
        inner = self.learner.update(inner, t, context, play, observation)
        return RetuningState(inner, _without_sums(fresh), spec, state.key)

    def bound(self, spec: Spec) -> list[Bound]:
        """The learner's own, if it has no tuning to change. Unlike its play, they may speak of the whole game."""
        other = spec.replace(horizon=2 * spec.horizon + 1, low=0.0, high=3 * spec.span, typical=None)
        states = (self.learner.init(each, jax.random.key(0)) for each in (spec, other))
        fixed = {"its tuning does not change from round to round": bool(eqx.tree_equal(*states))}
        bounds = self.learner.bound(spec)
        return [dataclasses.replace(bound, conditions={**bound.conditions, **fixed}) for bound in bounds]


def _is_sums(node: Any) -> bool:
    return isinstance(node, Sums)


def _without_sums(state: Any) -> Any:
    return jax.tree.map(lambda node: None if _is_sums(node) else node, state, is_leaf=_is_sums)


def _retuned(current: Any, before: Any, after: Any) -> Any:
    if _is_sums(current):
        return current.in_units_of(after.span)
    return jnp.where((current == before).all(), after, current)
