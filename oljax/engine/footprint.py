"""What one game needs, found by tracing a round."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from oljax.core import streams
from oljax.core.game import Game
from oljax.core.parts import Structure
from oljax.engine.batching import primitives, trace_games
from oljax.engine.batching_rules import SHORT_AXIS
from oljax.engine.repeats import first_twins

_LOOKUPS = ("gather", "dynamic_slice", "dynamic_update_slice", "scatter", "scatter-add")
# On a CPU these wait, on a thread of XLA's pool, for work that they hand to the same pool.
_POOLED = frozenset(
    """cholesky cholesky_update eig eigh geqp3 geqrf hessenberg householder_product lu ormqr qr schur svd
    triangular_solve tridiagonal tridiagonal_solve ffi_call io_callback pure_callback debug_callback""".split()  # noqa: SIM905
)


class Footprint(NamedTuple):
    """One game's needs, in bytes, from tracing a round."""

    state: int
    queued: int  # the part of the state that is a queue of late feedback
    noise: int
    largest_temporary: int
    indexes_long_arrays: bool
    calls_host: bool
    waits_on_pool: bool
    scores: dict[str, jax.ShapeDtypeStruct]

    @property
    def working_set(self) -> int:
        """A round touches little of a queue, so that need not fit the cache: it counts only enough to limit memory."""
        return self.state - self.queued + self.queued // 128 + 2 * self.largest_temporary

    @property
    def memory(self) -> int:
        return self.state + self.noise + 2 * self.largest_temporary


def measure(structure: Structure, numbers: list[Array]) -> Footprint:
    """Trace one round, which also brings out any fault in the parts' shapes before anything is compiled."""
    shapes = tuple(jax.ShapeDtypeStruct(number.shape, number.dtype) for number in numbers)
    return _measure(structure, shapes, jax.config.jax_enable_x64)  # type: ignore[attr-defined]


def twin_leaves(structure: Structure, numbers: list[Array]) -> tuple[int, ...]:
    """For each leaf of the state, the first that always equals it. Not cached: a part may read a global that moved."""
    outside, closed, (state, _, _) = _trace(structure, numbers)
    return first_twins(outside.jaxpr, closed.jaxpr, len(jax.tree.leaves(state)), len(numbers) + 1)


def _trace(structure: Structure, numbers: Sequence[Any]) -> tuple[Any, Any, Any]:
    """The start of a game and one round; and the shapes of the state, the noise and the scores."""

    def start(numbers: Any, index: Array) -> Any:
        game: Game = structure.fill(numbers)
        stream = streams.Stream(jnp.zeros(2, jnp.uint32), index)
        state = game.init(stream)
        return state, game.draw(stream, index), game.read(state)

    def step(numbers: Any, t: Array, state: Any, noise: Any) -> Any:
        return structure.fill(numbers).step(state, t, noise)[0]

    index = jax.ShapeDtypeStruct((), jnp.int32)
    outside, (state, noise, scores) = jax.make_jaxpr(start, return_shape=True)(numbers, index)
    return outside, jax.make_jaxpr(step)(numbers, index, state, noise), (state, noise, scores)


@functools.lru_cache(maxsize=256)
def _measure(structure: Structure, numbers: tuple[jax.ShapeDtypeStruct, ...], _float64: bool) -> Footprint:
    outside, closed, (state, noise, scores) = _trace(structure, numbers)
    temporaries, lookups, rings = [0], [0], [0]

    def visit(eqn: Any, batched: list[bool]) -> None:
        if eqn.primitive.name == "dynamic_update_slice" and not any(batched[2:]):
            rings.append(_bytes(eqn.invars[0].aval))  # written in place, at one spot for all games
            return
        temporaries.extend(_bytes(var.aval) for var in eqn.outvars)
        if eqn.primitive.name in _LOOKUPS and any(batched[1:]):
            lookups.append(eqn.invars[0].aval.size if batched[0] else eqn.outvars[0].aval.size)

    trace_games(closed, [False] * (len(numbers) + 1) + [True] * len(jax.tree.leaves((state, noise))), visit)
    in_round = set(primitives(closed.jaxpr))
    return Footprint(
        state=_bytes(state),
        queued=min(sum(rings), _bytes(state.feedback)),
        noise=_bytes(noise),
        largest_temporary=max(temporaries),
        indexes_long_arrays=max(lookups) > SHORT_AXIS,
        calls_host=any(name.endswith("callback") for name in in_round),
        waits_on_pool=not _POOLED.isdisjoint([*in_round, *primitives(outside.jaxpr)]),
        scores=scores,
    )


def _bytes(tree: Any) -> int:
    return sum(leaf.size * leaf.dtype.itemsize for leaf in jax.tree.leaves(tree))
