"""The doubling trick."""

import dataclasses
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.core.bounds import Bound
from oljax.core.checks import MAX_COUNT
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.spec import Spec
from oljax.core.states import as_state, like
from oljax.experts.learners.wrapper import Wrapper

_SUBADDITIVE = ("regret", "realized_regret", "pseudo_regret")


class DoublingState(NamedTuple):
    inner: Any
    start: Array  # the rounds before this epoch, which lasts start + 1
    spec: Spec
    key: Array


class Doubling(Wrapper):
    """Restart any learner in rounds 1, 2, 4, ..., telling it each epoch's length as its horizon.

    Late feedback from an earlier epoch is dropped.

    Guarantee: the sum over the epochs of the learner's bound on regret. For `Hedge()` and losses in [0, 1] that is at
    most 3.42 sqrt(T ln N / 2) (Cesa-Bianchi and Lugosi 2006, Section 2.3).

    >>> learner = ol.experts.Doubling(ol.experts.FollowTheLeader())
    >>> ol.simulate(learner, ol.experts.RecordedLosses([[1, 0]] * 15), games=1).final().item()
    2.0
    """

    def init(self, spec: Spec, key: Array) -> DoublingState:
        start = jnp.zeros((), jnp.int32)
        return DoublingState(self._epoch(start, spec, key), start, as_state(spec), key)

    def act(self, state: DoublingState, t: Array, context: Any, noise: Any) -> Any:
        return self.learner.act(state.inner, t - state.start, context, noise)

    def update(self, state: DoublingState, t: Array, context: Any, play: Play, observation: Observation) -> Any:
        played = t - state.start
        updated = self.learner.update(state.inner, jnp.maximum(played, 0), context, play, observation)
        ends = played >= state.start
        start = jnp.where(ends, 2 * state.start + 1, state.start)

        def choose(old: Array, new: Array, fresh: Array) -> Array:
            return jnp.where(ends, fresh, jnp.where(played < 0, old, new))

        fresh = self._epoch(start, state.spec, state.key)
        inner = jax.tree.map(choose, state.inner, like(state.inner, updated, self.learner), fresh)
        return state._replace(inner=inner, start=start)

    def _epoch(self, start: Array, spec: Spec, key: Array) -> Any:
        length = jnp.minimum(start, MAX_COUNT - 1) + 1
        return as_state(self.learner.init(spec.replace(horizon=length), jax.random.fold_in(key, start)))

    def diagnostics(self, state: DoublingState, t: Array, context: Any) -> dict[str, Array]:
        return {"epoch_start": state.start + 1, **super().diagnostics(state, t - state.start, context)}

    def bound(self, spec: Spec) -> list[Bound]:
        lengths = [2**epoch for epoch in range(int(spec.horizon).bit_length())]
        epochs = [self.learner.bound(spec.replace(horizon=length)) for length in lengths]
        # A limit that reads other scores would need them epoch by epoch.
        return [
            _summed(bounds, lengths)
            for bounds in zip(*epochs, strict=False)
            if all(bound.metric == bounds[0].metric in _SUBADDITIVE and not bound.uses for bound in bounds)
        ]


def _summed(bounds: tuple[Bound, ...], lengths: list[int]) -> Bound:
    def limit(t: Any) -> Any:
        return sum(
            np.where(t >= length, bound.limit(np.clip(t - length + 1, 1, length)), 0)
            for bound, length in zip(bounds, lengths, strict=True)
        )

    conditions: dict[str, bool] = {}
    for bound in bounds:
        conditions |= {name: holds and conditions.get(name, True) for name, holds in bound.conditions.items()}
    formula = f"sum over epochs of {bounds[-1].formula}"
    delta = min(sum(bound.delta for bound in bounds), 1)  # any epoch may be the one that fails
    return dataclasses.replace(bounds[-1], limit=limit, formula=formula, conditions=conditions, delta=delta)
