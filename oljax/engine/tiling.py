"""The shape of a tile: how many games it holds, and how they lie in memory.

Width changes rounding, and rounding changes games. So it follows only from the learner, the environment, the kind of
device and the number of games; never from the workers, the free memory or the scores asked for.
"""

import math
import os
from typing import Any, NamedTuple

from oljax.engine.footprint import Footprint

NARROW = 8  # up to this width, launching kernels costs more than running them
_NARROWEST_GAMES_LAST = 64  # XLA unrolls a shorter axis and does not vectorise it
_WIDEST_ON_CPU, _WIDEST_ON_GPU, _LONGEST_BLOCK = 2**13, 2**18, 256
_CACHE = 2**20  # bytes; a core's second-level cache
_LONGEST_FLAT_SUM = 2**18  # bytes; a longer sum of floats needs the accuracy of a tree
_TINY_BUFFER = 512  # bytes; XLA runs a loop that touches nothing larger with a quarter of the overhead


class Tiling(NamedTuple):
    width: int
    block: int  # rounds whose noise is drawn at once
    games_last: bool
    flat_sums: bool  # reduce in one vectorised pass, and not as a tree
    tiny: bool = False  # so small that XLA may compile the whole loop as one kernel


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def choose(footprint: Footprint, games: int, device: Any) -> Tiling:
    needed = _power_of_two_below(2 * games - 1)
    if device.platform != "cpu":
        # Rounded to the card's size, so that the share which JAX reserves makes no difference.
        room = _power_of_two_below((device.memory_stats() or {}).get("bytes_limit", 2**33)) // 128
        width = min(needed, _WIDEST_ON_GPU, _power_of_two_below(room / footprint.working_set))
        return Tiling(width, _block(footprint, width, room), False, False)

    widest = min(_WIDEST_ON_CPU, _power_of_two_below(_CACHE / footprint.working_set))
    # With few games, trade some width for enough tiles to share between cores.
    shared = max(min(widest // 4, 512), _NARROWEST_GAMES_LAST, _power_of_two_below(games / 8))
    width = min(needed, widest, shared)
    if NARROW < width < _NARROWEST_GAMES_LAST:
        # Too narrow to vectorise over games. Padding is nearly free while launching kernels is most of the cost.
        width = _NARROWEST_GAMES_LAST if games > 2 * NARROW and footprint.working_set <= _TINY_BUFFER else NARROW
    tiny = width <= NARROW and width * footprint.largest_temporary <= _TINY_BUFFER
    block = min(_block(footprint, width, _CACHE), _TINY_BUFFER // (4 * width) if tiny else _LONGEST_BLOCK)
    games_last = width >= _NARROWEST_GAMES_LAST and not footprint.indexes_long_arrays
    return Tiling(width, block, games_last, not games_last and footprint.largest_temporary <= _LONGEST_FLAT_SUM, tiny)


def _block(footprint: Footprint, width: int, room: int) -> int:
    return min(_LONGEST_BLOCK, _power_of_two_below(room / (footprint.noise * width)))


def _power_of_two_below(number: float) -> int:
    return 2 ** max(0, math.floor(math.log2(number)))
