"""The VC and threshold dimensions."""

from collections.abc import Iterator, Sequence

import numpy as np

from oljax.theory.bitsets import States
from oljax.theory.budget import Memo, Search, Work, recurse
from oljax.theory.counting import must_shatter

_GREEDY_POINTS = 64


def most_shattered(columns: np.ndarray) -> int:
    """An upper bound on the VC dimension, which is tight for intervals and for small sets.

    Some row gives all of a shattered set one label, and some row gives it alternating labels.
    """

    def most(cells: np.ndarray) -> tuple[int, int]:
        runs = cells[0] + (cells[1:] > cells[:-1]).sum(0, dtype=np.int32)
        return cells.sum(0, dtype=np.int32).max(), 2 * runs.max()

    blocks = np.array_split(columns, min(1 + columns.size // 2**24, columns.shape[1]), axis=1)  # to spare memory
    return int(np.max([most(block) + most(~block) for block in blocks], axis=0).min())


def greedy_shattered_set(columns: np.ndarray, work: Work) -> int:
    """A lower bound on the VC dimension: take each point that keeps the set shattered, the most even first."""
    rows = columns.shape[1]
    size, patterns = 0, np.zeros(rows, np.int32)
    for point in np.argsort(abs(2 * np.count_nonzero(columns, axis=1) - rows))[:_GREEDY_POINTS]:
        work.spend(20 + rows // 40)
        if np.count_nonzero(np.bincount(longer := 2 * patterns + columns[point])) == 2 << size:
            size, patterns = size + 1, longer
            work.lower = size
    return size


def largest_shattered_set(states: States, work: Work) -> int:
    """Search between the bounds that `work` holds."""
    columns = states.splits(states.start, states.columns, work)
    work.upper = min(work.upper, len(columns))
    while must_shatter(states.size, len(columns), work.lower + 1):
        work.lower += 1
    steps = 2 + states.size // 1024

    def extends(cells: list[int], candidates: Sequence[int], more: int) -> bool:
        """Whether `more` of the candidates cut every cell in all possible ways."""
        least, useful = 1 << (more - 1), candidates
        for cell in sorted(cells, key=int.bit_count):
            work.spend(5 + steps * len(useful))
            most = cell.bit_count() - least
            useful = [column for column in useful if least <= (cell & column).bit_count() <= most]
            if len(useful) < more:
                return False
        for place, column in enumerate(useful[: len(useful) - more + 1]):
            if more == 1:
                return True
            work.spend(2 * steps * len(cells))
            halves = [half for cell in cells for half in (cell & column, cell & ~column)]
            if extends(halves, useful[place + 1 :], more - 1):
                return True
        return False

    while work.lower < work.upper and extends([states.start], columns, work.lower + 1):
        work.lower += 1
    return int(work.lower)


def greedy_staircase(columns: np.ndarray, work: Work) -> int:
    """A lower bound on the threshold dimension: take the row with most ones, then its point with most zeros."""
    rows, points = np.arange(columns.shape[1]), np.ones(len(columns), bool)
    ones, zeros = columns.sum(0, dtype=np.int32), len(rows) - np.count_nonzero(columns, axis=1)
    height = 0
    while len(rows) and ones.any():
        work.lower = height = height + 1
        work.spend(100 + (len(rows) + len(points)) // 20)
        left = points & columns[:, rows[ones.argmax()]]
        point = np.where(left, zeros, -1).argmax()
        left[point], stays = False, ~columns[point, rows]
        dropped, rows = rows[~stays], rows[stays]
        zeros -= len(dropped) - np.count_nonzero(columns[:, dropped], axis=1)
        ones = ones[stays] - columns[np.ix_(points & ~left, rows)].sum(0, dtype=np.int32)
        points = left
    return height


def longest_staircase(rows: Sequence[int], columns: Sequence[int], work: Work) -> int:
    """The most pairs with h_i(x_j) = 1 exactly when i <= j. A pair leaves the rows 0 at x, and the points 1 in h."""
    steps = 4 + max(len(rows), len(columns)) // 512
    searched_at = Memo(len(rows) + len(columns))

    def members(bits: int) -> Iterator[int]:
        while bits:
            yield (place := bits.bit_length() - 1)
            bits ^= 1 << place

    def climb(live_rows: int, live_points: int, height: int) -> Search:
        work.lower = max(work.lower, height)
        work.spend(20 + steps * (live_rows.bit_count() + live_points.bit_count()))
        if searched_at.get((live_rows, live_points), -1) >= height:
            return
        searched_at.keep((live_rows, live_points), height)
        by_row = sorted(((rows[h] & live_points).bit_count(), h) for h in members(live_rows))[::-1]
        by_point = sorted(((live_rows & ~columns[x]).bit_count() + 1, x) for x in members(live_points))[::-1]
        # A staircase of k steps has a row with at least j ones, and a point with j - 1 zeros, for each j up to k.
        room = min(_steps_allowed(by_row), _steps_allowed(by_point))
        work.upper = work.upper if height else room
        for points_left, h in by_row:
            for rows_left, x in by_point:
                if height + min(room, points_left, rows_left) <= work.lower:
                    break
                work.spend(steps // 2)
                if rows[h] >> x & 1:
                    yield climb(live_rows & ~columns[x], live_points & rows[h] & ~(1 << x), height + 1)

    recurse(climb((1 << len(rows)) - 1, (1 << len(columns)) - 1, 0))
    return int(work.lower)


def _steps_allowed(descending: list[tuple[int, int]]) -> int:
    steps = 0
    for count, _ in reversed(descending):
        steps += count > steps
    return steps
