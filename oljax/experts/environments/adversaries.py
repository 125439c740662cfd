"""Losses made to hurt."""

from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array, lax

from oljax.core import checks, samplers
from oljax.core.outcomes import Losses
from oljax.core.protocol import Environment
from oljax.core.spec import Spec

_MOST_BY_COMPARING = 32


class AlternatingLosses(Environment):
    """The losses (1/2, 0), (0, 1), (1, 0), (0, 1), ..., on which the leader always loses next.

    >>> ol.simulate(ol.experts.FollowTheLeader(), ol.experts.AlternatingLosses(), rounds=101, games=1).final().item()
    50.25
    """

    def spec(self, rounds: int) -> Spec:
        return Spec(2, rounds)

    def respond(self, state: None, t: Array, context: None, forecast: None, noise: Array) -> Losses:
        return Losses(jnp.where(t == 0, 0.5, 1.0) * (jnp.arange(2) == t % 2))


class GreedyAdversary(Environment):
    """Give a loss of 1 to the experts on which the learner puts the most weight, and 0 to the rest.

    Ties are drawn uniformly. A learner that gives only an action is judged by an independent second play.

    Args:
        experts: how many there are.
        heaviest: how many lose in each round; by default half of them, rounded down, and at least one.

    >>> adversary = ol.experts.GreedyAdversary(2)
    >>> ol.simulate(ol.experts.FollowTheLeader(), adversary, rounds=100, games=1).final().item()
    25.0
    """

    experts: int = eqx.field(static=True)
    heaviest: int

    adaptive = True

    def __init__(self, experts: int = 2, heaviest: int | None = None) -> None:
        self.experts = checks.count("experts", experts)
        self.heaviest = checks.count(
            "heaviest", max(self.experts // 2, 1) if heaviest is None else heaviest, 1, self.experts
        )

    def spec(self, rounds: int) -> Spec:
        return Spec(self.experts, rounds, binary=True)

    def respond(self, state: None, t: Array, context: None, forecast: Array, noise: Array) -> Losses:
        ticket = samplers.bits(noise, jnp.arange(self.experts))
        if self.experts <= _MOST_BY_COMPARING:
            other, own = forecast[:, None], forecast[None, :]
            ahead = (other > own) | ((other == own) & (ticket[:, None] > ticket[None, :]))
            return Losses(ahead.sum(axis=0, dtype=jnp.int32) < self.heaviest)
        # The bits of floats that are not negative have the order of their values.
        weights = abs(lax.stop_gradient(forecast).astype(float))
        keys = lax.optimization_barrier(weights.view(f"uint{8 * weights.dtype.itemsize}"))
        level = _ranked(keys, self.heaviest)
        left = self.heaviest - (keys > level).sum(dtype=jnp.int32)
        ticket = lax.optimization_barrier(jnp.where(keys == level, ticket, 0))
        lost = (keys > level) | ((keys == level) & (ticket >= _ranked(ticket, left)))
        return Losses(lax.optimization_barrier(lost))


@jax.jit  # or stepping by hand would compile the loop at every call
def _ranked(keys: Array, rank: Any) -> Array:
    """The `rank`-th largest of unsigned integers, by bisection. A sort would not vectorise over games."""

    def halve(ends: tuple[Array, Array]) -> tuple[Array, Array]:
        low, high = ends
        upper = keys >= high - (high - low) // 2
        count = upper.sum(dtype=jnp.int32)
        # An end moves on to the nearest key, which makes short work of ties.
        rises = count >= rank
        nearest = jnp.where(upper == rises, jnp.where(rises, ~keys, keys), 0).max()
        return jnp.where(rises, ~nearest, low), jnp.where(count == rank, ~nearest, jnp.where(rises, high, nearest))

    return lax.while_loop(lambda ends: ends[0] < ends[1], halve, (keys.min(), keys.max()))[0]
