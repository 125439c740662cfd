"""The textbook classes, and ways to combine classes. Points and hypotheses count from 0."""

import itertools
import math

import numpy as np

from oljax.classes import naming
from oljax.classes.base import Hypotheses, check_class, check_same_points, check_table_size
from oljax.classes.closed_forms import EVEN_SPLITS, ONE_AT_A_TIME
from oljax.classes.naming import Texts
from oljax.classes.table import HypothesisClass
from oljax.core import checks
from oljax.core.sweeps import sweepable


class Subspaces(HypothesisClass):
    """Its version spaces are affine subspaces over the field of two elements: a point halves one or leaves it whole."""

    closed_form = EVEN_SPLITS


class Singletons(HypothesisClass):
    closed_form = ONE_AT_A_TIME


@sweepable
def intervals(n: int) -> Hypotheses:
    """On n points: the empty set, then each interval a <= x <= b, in the order of (a, b).

    >>> ol.classes.intervals(2).table.astype(int).tolist()
    [[0, 0], [1, 0], [1, 1], [0, 1]]
    """
    n = checks.count("n", n)
    check_table_size(1 + n * (n + 1) // 2, n)
    (first, last), x = np.triu_indices(n), np.arange(n)
    return HypothesisClass(np.vstack([np.zeros(n, bool), (first[:, None] <= x) & (x <= last[:, None])]))


@sweepable
def singletons(n: int, empty: bool = False) -> Hypotheses:
    """On n points: each single point, after the empty set if `empty`.

    >>> ol.classes.singletons(2, empty=True).table.astype(int).tolist()
    [[0, 0], [1, 0], [0, 1]]
    """
    n, extra = checks.count("n", n), int(checks.flag("empty", empty))
    check_table_size(n + extra, n)
    return Singletons(np.eye(n + extra, n, -extra, dtype=bool))


@sweepable
def sparse(n: int, k: int, exactly: bool = False) -> Hypotheses:
    """On n points: every set of at most k (or `exactly` k), by size and then in lexicographic order.

    >>> len(ol.classes.sparse(5, 2)), len(ol.classes.sparse(5, 2, exactly=True))
    (16, 10)
    """
    n = checks.count("n", n, 1, 2**20)
    k = checks.count("k", k, 0, n)
    sizes = [k] if checks.flag("exactly", exactly) else range(k + 1)
    for rows in itertools.accumulate(math.comb(n, min(size, n - size, 64)) for size in sizes):
        check_table_size(rows, n)
    table = np.zeros((rows, n), bool)
    for row, chosen in enumerate(each for size in sizes for each in itertools.combinations(range(n), size)):
        table[row, list(chosen)] = True
    return HypothesisClass(table)


@sweepable
def cube(n: int) -> Hypotheses:
    """Every labelling of n points: hypothesis a labels x by bit x of a.

    >>> len(ol.classes.cube(3))
    8
    """
    rows = np.arange(2 ** checks.count("n", n, 1, 24), dtype="<u4")
    return Subspaces(np.unpackbits(rows.view(np.uint8).reshape(-1, 4), axis=1, count=int(n), bitorder="little") > 0)


@sweepable
def conjunctions(d: int) -> Hypotheses:
    """Monotone conjunctions of d variables: hypothesis a says +1 at x if x has every bit of a.

    >>> ol.classes.conjunctions(1).table.astype(int).tolist()
    [[1, 1], [0, 1]]
    """
    words = _words(d)
    return HypothesisClass(words[:, None] & words == words[:, None])


@sweepable
def parities(d: int) -> Hypotheses:
    """Parities of d variables: hypothesis a says +1 at x if they share an odd number of bits.

    >>> ol.classes.parities(1).table.astype(int).tolist()
    [[0, 0], [0, 1]]
    """
    words = _words(d)
    return Subspaces(np.bitwise_count(words[:, None] & words) % 2 == 1)


def _words(d: int) -> np.ndarray:
    return np.arange(2 ** checks.count("d", d, 1, 15), dtype=np.uint16)


@sweepable
def random(size: int, points: int, density: float = 0.5, seed: int = 0) -> Hypotheses:
    """`size` rows over `points` points, each label +1 independently with probability `density`. Rows may repeat.

    >>> ol.classes.random(100, 20).table.shape
    (100, 20)
    """
    size, points = checks.count("size", size), checks.count("points", points)
    check_table_size(size, points)
    density = checks.real("density", density, 0, 1)
    generator, table = np.random.default_rng(checks.count("seed", seed, 0, 2**64 - 1)), np.empty((size, points), bool)
    for rows in np.array_split(table, 1 + table.size // 2**22):
        rows[:] = generator.random(rows.shape) < density
    return HypothesisClass(table)


@sweepable
def product(first: Hypotheses, second: Hypotheses) -> Hypotheses:
    """Every pair of hypotheses, on the first class's points followed by the second's. Littlestone dimensions add.

    >>> ol.classes.product(ol.classes.thresholds(3), ol.classes.cube(2)).table.shape
    (16, 5)
    """
    first, second = check_class(first), check_class(second)
    check_table_size(first.size * second.size, first.finite_points() + second.finite_points())
    table = np.hstack([first.table.repeat(second.size, 0), np.tile(second.table, (first.size, 1))])
    pairs = first.names and second.names and naming.from_values(itertools.product(first.names, second.names))
    points = _joined(first.point_names, first.points, second.point_names, second.points, "x")
    return HypothesisClass(table, pairs, points)


@sweepable
def union(first: Hypotheses, second: Hypotheses) -> Hypotheses:
    """The first class's hypotheses followed by the second's, on the same points. One that is in both counts once.

    >>> len(ol.classes.union(ol.classes.thresholds(3), ol.classes.singletons(3)).distinct())
    6
    """
    first, second = check_class(first), check_class(second)
    if first.finite_points() != second.finite_points():
        raise ValueError(f"a union needs one domain, but the classes have {first.points} and {second.points} points")
    check_table_size(first.size + second.size, first.finite_points())
    check_same_points(first.point_names, second.point_names, "the two classes")
    names = _joined(first.names, first.size, second.names, second.size, "h")
    return HypothesisClass(np.vstack([first.table, second.table]), names, first.point_names or second.point_names)


def _joined(one: Texts | None, count: int, other: Texts | None, more: int, letter: str) -> Texts | None:
    """The names of both, if either has any."""
    if one is None and other is None:
        return None
    names = (one or (None,) * count) + (other or (None,) * more)
    return naming.from_values(f"{letter}{place}" if name is None else name for place, name in enumerate(names))
