"""Feedback that arrives late."""

from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from oljax.core import checks, samplers
from oljax.core.feedback import Feedback, Record, Records
from oljax.core.outcomes import Turn
from oljax.core.sight import Sight
from oljax.core.spec import Spec

_DELAY_PLACE = -1  # of the key's bits, away from the places that the wrapped rule reads


class _Queue(NamedTuple):
    inner: Any
    ring: Record  # round t lies at t modulo the length
    # With random delays: the round in which each record is due, and how many older ones are due with it.
    due: Array | None = None
    ranks: Array | None = None


class Delayed(Feedback):
    """Show what another rule shows, but later. Records that arrive together come oldest first.

    Args:
        feedback: a rule that shows each round at once.
        delay: a number of rounds, where 0 changes nothing. Or the probabilities of the delays 0, 1, 2, ..., from which
            each round's is drawn independently.

    >>> losses, late = ol.experts.RecordedLosses([[1, 0]] * 10), ol.feedback.Delayed(ol.feedback.Full(), 3)
    >>> ol.simulate(ol.experts.FollowTheLeader(), losses, feedback=late, games=1).final().item()
    2.0
    """

    feedback: Feedback
    delay: int = eqx.field(static=True)
    thresholds: Any = eqx.field(repr=False)  # of a delay of at most 0, 1, ...; None if it is fixed

    def __init__(self, feedback: Feedback, delay: Any) -> None:
        self.feedback = checks.instance("feedback", feedback, Feedback, "ol.feedback.Bandit()")
        if feedback.longest_delay > 0:
            raise ValueError(f"{type(feedback).__name__} is already late; give one Delayed the whole delay")
        if np.ndim(delay) == 0:
            self.delay, self.thresholds = checks.count("delay", delay, 0), None
            return
        chances = checks.probabilities("delay, as the probabilities of 0, 1, 2, ... rounds,", delay, "delay")
        if not checks.is_traced(chances) and abs(chances.sum() - 1) > 1e-6:
            raise ValueError(f"the probabilities of the delays 0, 1, 2, ... must sum to 1, not {chances.sum():g}")
        through = chances.cumsum()
        self.delay, self.thresholds = len(chances) - 1, samplers.thresholds(through / through[-1])

    @property
    def longest_delay(self) -> int:
        return self.delay

    def gives(self, spec: Spec) -> tuple[str, ...]:
        return self.feedback.gives(spec)

    def sight(self, spec: Spec) -> Sight | None:
        return self.feedback.sight(spec)

    def init(self, spec: Spec, key: Array, blank: Record) -> _Queue:
        ring = jax.tree.map(lambda leaf: jnp.broadcast_to(leaf, (self.delay + 1, *leaf.shape)), blank)
        never = None if self.thresholds is None else jnp.full(self.delay + 1, -1, jnp.int32)
        return _Queue(self.feedback.init(spec, key, blank), ring, never, never)

    def record(self, turn: Turn, needs: tuple[str, ...]) -> Record:
        return self.feedback.record(turn, needs)

    def deliver(self, state: _Queue, turn: Turn, needs: tuple[str, ...], noise: Array) -> tuple[_Queue, Records]:
        inner, record = self.feedback.deliver(state.inner, turn, needs, self.feedback.draw(noise))
        if isinstance(record, Records):
            raise TypeError(f"Delayed needs a rule that delivers one Record a round, unlike {type(self.feedback)}")
        length = self.delay + 1
        slot = turn.t % length
        # Written before it is read, the ring is updated in place, so a fixed delay's length costs no work.
        ring = jax.tree.map(lambda rows, row: lax.dynamic_update_index_in_dim(rows, row, slot, 0), state.ring, record)
        if state.due is None or state.ranks is None:
            oldest = jax.tree.map(lambda rows: lax.dynamic_slice_in_dim(rows, (slot + 1) % length, 1), ring)
            return _Queue(inner, ring), Records(oldest, jnp.asarray(turn.t >= self.delay, jnp.int32))
        arrival = turn.t + (~samplers.bernoulli(noise, self.thresholds, _DELAY_PLACE)).sum(dtype=jnp.int32)
        ranks = lax.dynamic_update_index_in_dim(state.ranks, (state.due == arrival).sum(dtype=jnp.int32), slot, 0)
        due = lax.dynamic_update_index_in_dim(state.due, arrival.astype(jnp.int32), slot, 0)
        now = due == turn.t
        return _Queue(inner, ring, due, ranks), Records(ring, now.sum(), jnp.where(now, ranks, -1))
