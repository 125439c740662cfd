"""The shape of a tile: how many games it holds, and how they lie in memory.

Width changes rounding, and rounding changes games. So it follows only from the learner, the environment, the kind of
device and the number of games; never from the workers, the free memory or the scores asked for.
"""

import functools
import math
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.extend.core import subjaxprs

from oljax.core import streams
from oljax.core.game import Game
from oljax.core.parts import Structure
from oljax.engine.batching import trace_games
from oljax.engine.batching_rules import SHORT_AXIS

NARROW = 8  # up to this width, launching kernels costs more than running them
_NARROWEST_GAMES_LAST = 64  # XLA unrolls a shorter axis and does not vectorise it
_LONGEST_FLAT_SUM = 2**18  # bytes; a longer sum of floats needs the accuracy of a tree
_TINY_BUFFER = 512  # bytes; XLA runs a loop that touches nothing larger with a quarter of the overhead
_LOOKUPS = ("gather", "dynamic_slice", "dynamic_update_slice", "scatter", "scatter-add")


class Footprint(NamedTuple):
    """One game's needs, in bytes, from tracing a round."""

    state: int
    noise: int
    largest_temporary: int
    indexes_long_arrays: bool
    calls_host: bool
    scores: dict[str, jax.ShapeDtypeStruct]

    @property
    def working_set(self) -> int:
        return self.state + 2 * self.largest_temporary


class Tiling(NamedTuple):
    width: int
    block: int  # rounds whose noise is drawn at once
    games_last: bool
    flat_sums: bool  # reduce in one vectorised pass, and not as a tree
    tiny: bool = False  # so small that XLA may compile the whole loop as one kernel


class _Budget(NamedTuple):
    tile_bytes: int
    noise_bytes: int
    widest: int


_CPU = _Budget(tile_bytes=2**20, noise_bytes=2**20, widest=2**13)  # within a core's second-level cache


def _budget(device: Any) -> _Budget:
    if device.platform == "cpu":
        return _CPU
    # Rounded to the card's size, so that the share which JAX reserves makes no difference.
    memory = 2 * _power_of_two_below((device.memory_stats() or {}).get("bytes_limit", 2**33))
    return _Budget(tile_bytes=memory // 256, noise_bytes=memory // 256, widest=2**18)


def choose(footprint: Footprint, games: int, device: Any) -> Tiling:
    budget, platform = _budget(device), device.platform
    widest = min(budget.widest, _power_of_two_below(budget.tile_bytes / footprint.working_set))
    # With few games, trade some width for enough tiles to share between cores.
    shared = max(min(widest // 4, 512), _power_of_two_below(games / 8)) if platform == "cpu" else widest
    width = min(widest, shared or 1, _power_of_two_below(2 * games - 1))
    if platform == "cpu" and NARROW < width < _NARROWEST_GAMES_LAST:
        # Too narrow to vectorise over games. Padding is nearly free while launching kernels is most of the cost.
        pads = games > 2 * NARROW and footprint.working_set <= _TINY_BUFFER
        width = _NARROWEST_GAMES_LAST if pads else NARROW
    block = min(256, _power_of_two_below(budget.noise_bytes / (footprint.noise * width)))
    tiny = platform == "cpu" and width * footprint.largest_temporary <= _TINY_BUFFER and width <= NARROW
    if tiny:
        block = min(block, _TINY_BUFFER // (4 * width))
    games_last = platform == "cpu" and width >= _NARROWEST_GAMES_LAST and not footprint.indexes_long_arrays
    return Tiling(width, block, games_last, not games_last and footprint.largest_temporary <= _LONGEST_FLAT_SUM, tiny)


def _power_of_two_below(number: float) -> int:
    return 2 ** max(0, math.floor(math.log2(number)))


def measure(structure: Structure, numbers: list[Array]) -> Footprint:
    """Trace one round, which also brings out any fault in the parts' shapes before anything is compiled."""
    shapes = tuple(jax.ShapeDtypeStruct(number.shape, number.dtype) for number in numbers)
    return _measure(structure, shapes, jax.config.jax_enable_x64)  # type: ignore[attr-defined]


@functools.lru_cache(maxsize=256)
def _measure(structure: Structure, numbers: tuple[jax.ShapeDtypeStruct, ...], _float64: bool) -> Footprint:
    def start(numbers: Any, index: Array) -> Any:
        game: Game = structure.fill(numbers)
        stream = streams.Stream(jnp.zeros(2, jnp.uint32), index)
        state = game.init(stream)
        return state, game.draw(stream, index), game.read(state)

    def step(numbers: Any, t: Array, state: Any, noise: Any) -> Any:
        return structure.fill(numbers).step(state, t, noise)[0]

    index = jax.ShapeDtypeStruct((), jnp.int32)
    state, noise, scores = jax.eval_shape(start, numbers, index)
    closed = jax.make_jaxpr(step)(numbers, index, state, noise)
    temporaries, lookups, rings = [0], [0], [0]

    def visit(eqn: Any, batched: list[bool]) -> None:
        if eqn.primitive.name == "dynamic_update_slice" and not any(batched[2:]):
            rings.append(_bytes(eqn.invars[0].aval))  # written in place, at one spot for all games
            return
        temporaries.extend(_bytes(var.aval) for var in eqn.outvars)
        if eqn.primitive.name in _LOOKUPS and any(batched[1:]):
            lookups.append(eqn.invars[0].aval.size if batched[0] else eqn.outvars[0].aval.size)

    trace_games(closed, [False] * (len(numbers) + 1) + [True] * len(jax.tree.leaves((state, noise))), visit)
    # A round touches little of a ring, so it need not fit the cache: it counts only enough to limit memory.
    hot = _bytes(state) - min(sum(rings), _bytes(state.feedback)) * 127 // 128
    return Footprint(hot, _bytes(noise), max(temporaries), max(lookups) > SHORT_AXIS, _calls_host(closed.jaxpr), scores)


def _calls_host(jaxpr: Any) -> bool:
    return any(eqn.primitive.name.endswith("callback") for eqn in jaxpr.eqns) or any(map(_calls_host, subjaxprs(jaxpr)))


def _bytes(tree: Any) -> int:
    return sum(leaf.size * leaf.dtype.itemsize for leaf in jax.tree.leaves(tree))
