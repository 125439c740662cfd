"""Shattered trees: the certificate that a class's Littlestone dimension is at least their depth."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from oljax.classes import naming
from oljax.classes.base import Hypotheses, check_class
from oljax.core import checks
from oljax.theory.budget import DEFAULT_BUDGET, Work, working
from oljax.theory.littlestone import Littlestone
from oljax.theory.solvers import littlestone_range, solvers_within

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LEVELS_PRINTED, _LEVELS_DRAWN = 6, 5


@dataclass(frozen=True)
class ShatteredTree:
    """A complete tree of points, in which a hypothesis labels each path.

    The root is node 1. From node i, the label -1 leads to node 2i and the label +1 to node 2i + 1.

    Attributes:
        points: the point at each inner node, from node 1 on; `tree[i]` is that of node i.
        hypotheses: for each leaf, from left to right, a row of the class that labels the path to it.
        names, point_names: those of the class, by which the tree is printed and drawn.
    """

    points: tuple[int, ...]
    hypotheses: tuple[int, ...]
    names: tuple[str, ...] | None = field(default=None, compare=False)
    point_names: tuple[str, ...] | None = field(default=None, compare=False)

    @property
    def depth(self) -> int:
        return len(self.points).bit_length()

    def __getitem__(self, node: int) -> int:
        if not 1 <= node <= len(self.points):
            raise IndexError(f"inner nodes are numbered from 1 to {len(self.points)}, not {node}")
        return self.points[node - 1]

    def __iter__(self) -> Iterator[int]:
        return iter(self.points)

    def verify(self, H: Hypotheses) -> bool:
        """Whether each leaf's hypothesis gives the labels on its path. It reads only the class's table."""
        table, points, rows = check_class(H).table, np.array(self.points, int), np.array(self.hypotheses, int)
        complete = len(rows) == len(points) + 1 == 2**self.depth
        if not (complete and np.isin(points, range(table.shape[1])).all() and np.isin(rows, range(len(table))).all()):
            return False
        nodes = np.ones_like(rows)
        for _ in range(self.depth):
            nodes = 2 * nodes + table[rows, points[nodes - 1]]
        return bool((nodes == len(rows) + np.arange(len(rows))).all())

    def __repr__(self) -> str:
        def lines(node: int, indent: str) -> Iterator[str]:
            if node <= len(self.points) and node.bit_length() <= _LEVELS_PRINTED:
                for child, branch, bar in ((2 * node, "|-- -1: ", "|       "), (2 * node + 1, "`-- +1: ", " " * 8)):
                    yield indent + branch + self._text(child)
                    yield from lines(child, indent + bar)

        cut = f" (the top {_LEVELS_PRINTED} levels)" if self.depth > _LEVELS_PRINTED else ""
        return "\n".join([f"a shattered tree of depth {self.depth}{cut}", self._text(1), *lines(1, "")])

    def plot(self, ax: "Axes | None" = None, *, inches: float | None = None) -> "Axes":
        """Draw the tree, or its top five levels, with the label -1 to the left. `inches` is a new figure's width."""
        from oljax.theory.tree_figure import draw_tree

        levels = min(self.depth, _LEVELS_DRAWN)
        title = f"A shattered tree of depth {self.depth}" + f", top {levels} levels" * (levels < self.depth)
        names = {node: self._text(node) for node in range(1, 2 ** (levels + 1))}
        return draw_tree(names, len(self.points), title, ax, inches)

    def _text(self, node: int) -> str:
        if node <= len(self.points):
            return naming.shown(self.point_names, self[node], "x")
        return naming.shown(self.names, self.hypotheses[node - len(self.points) - 1], "h")


def shattered_tree(
    H: Hypotheses, depth: int | None = None, *, budget: int = DEFAULT_BUDGET, progress: bool | None = None
) -> ShatteredTree:
    """A shattered tree of the given depth; by default of the greatest, the Littlestone dimension.

    >>> ol.theory.shattered_tree(ol.classes.thresholds(3))
    a shattered tree of depth 2
    x1
    |-- -1: x2
    |       |-- -1: h3
    |       `-- +1: h2
    `-- +1: x0
            |-- -1: h1
            `-- +1: h0
    """
    depth = None if depth is None else checks.count("depth", depth, 0)
    with working("the deepest shattered tree", budget, progress) as work:
        work.lower, work.upper = littlestone_range(H)
        solver = solvers_within(work, H).littlestone
        start = solver.states.start
        if depth is None:
            depth = solver.dimension(start, work)
        elif not solver.at_least(start, depth, work):
            raise ValueError(f"this class shatters no tree of depth {depth}; leave depth out for the deepest")
        work.quantity, work.lower = f"a shattered tree of depth {depth}", max(work.lower, depth)
        work.proved = f"one exists, but its {2**depth - 1:,} points take longer to list"
        nodes = [0] * 2 ** (depth + 1)
        _grow(nodes, 1, solver, start, np.asarray(H.distinct_rows()), work)
    return ShatteredTree(tuple(nodes[1 : 2**depth]), tuple(nodes[2**depth :]), H.names, H.point_names)


def _grow(nodes: list[int], node: int, solver: Littlestone, space: int, rows: np.ndarray, work: Work) -> None:
    """Fill in the points below a node, and the leaves' hypotheses. `rows` numbers the solver's rows in the class."""
    depth = len(nodes).bit_length() - 1 - node.bit_length()
    if depth == 0:
        nodes[node] = int(rows[(space & -space).bit_length() - 1])
        return
    if solver.states.is_sparse(space):
        states, members = solver.states.narrowed(space, work)
        solver, space, rows = Littlestone(states), states.start, rows[members]
    point = solver.root(space, depth, work)
    assert point is not None
    nodes[node], positive = point, solver.states.columns[point]
    _grow(nodes, 2 * node, solver, space & ~positive, rows, work)
    _grow(nodes, 2 * node + 1, solver, space & positive, rows, work)
