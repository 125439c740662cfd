"""The most mistakes that a given learner can be forced to make: a longest path through its states."""

import math
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

import jax
import numpy as np

from oljax.classes.base import Hypotheses, check_class
from oljax.classes.version_space import VersionSpace
from oljax.core import checks
from oljax.core.host import host_errors
from oljax.core.protocol import Learner
from oljax.core.spec import Facts
from oljax.theory.budget import DEFAULT_BUDGET, Work, working
from oljax.theory.transitions import Machine, Node

_ROUNDING = 1e-12


@dataclass(frozen=True)
class WorstCase:
    """`mistakes` (expected, for a randomized learner), and a shortest `sequence` of (point, label) forcing them.

    Points are given by name if they have names.
    """

    mistakes: float
    sequence: tuple[tuple[int | str, int], ...]

    @property
    def points(self) -> list[int | str]:
        return [point for point, _ in self.sequence]

    @property
    def labels(self) -> list[int]:
        return [label for _, label in self.sequence]


class _Graph(NamedTuple):
    """Arrays over (node, 2 * point + label). An edge that no hypothesis allows gains minus infinity."""

    targets: np.ndarray
    gains: np.ndarray


def worst_case(
    learner: Learner,
    H: Hypotheses,
    rounds: int | None = None,
    *,
    budget: int = DEFAULT_BUDGET,
    progress: bool | None = None,
) -> WorstCase:
    """The learner's most mistakes over all sequences that are realizable by `H`, computed in float64.

    The learner's predictions, or its distribution, must follow from its state. `rounds` is needed unless that state is
    only a version space.

    >>> H = ol.classes.thresholds(3)
    >>> ol.theory.worst_case(ol.classification.Consistent(H), H)
    WorstCase(mistakes=3, sequence=((0, -1), (1, -1), (2, -1)))
    """
    checks.instance("learner", learner, Learner, "ol.classification.Halving(H)")
    H, name = check_class(H).distinct(), type(learner).__name__
    rounds = None if rounds is None else checks.count("rounds", rounds)
    # With no horizon, a short one stands in: a learner that sizes its state by it is refused below.
    spec = H.spec(rounds or 2).replace(points=H.finite_points(), facts=Facts())
    if unknown := set(learner.needs) - set(spec.observables):
        raise ValueError(f"{name} needs to see {unknown.pop()!r}, which a game of classification does not have")
    with jax.enable_x64(True), host_errors(), working(f"the worst case of {name}", budget, progress) as work:
        machine = Machine(learner.prepare(spec), H, spec)
        if rounds is None and (machine.reads_time or not isinstance(machine.start.learner, VersionSpace)):
            raise ValueError(f"{name} depends on more than a version space, so its worst case needs rounds=")
        work.upper = rounds or math.inf
        mistakes, path = _longest_path(_explore(machine, H.finite_points(), rounds, name, work), rounds, name, work)
    points = H.point_names or range(H.points)
    sequence = tuple((points[edge // 2], 2 * (edge % 2) - 1) for edge in path)
    return WorstCase(mistakes if machine.randomized else round(mistakes), sequence)


def _explore(machine: Machine, points: int, rounds: int | None, name: str, work: Work) -> _Graph:
    """Visit every node within reach once, breadth first. A node is held as the bytes of its arrays."""
    leaves, tree = jax.tree.flatten(machine.start)
    layout = np.dtype([(f"leaf{i}", leaf.dtype, leaf.shape) for i, leaf in enumerate(leaves)])

    def pack(nodes: Node, count: int) -> np.ndarray:
        packed = np.empty(count, layout)
        for field, leaf in zip(layout.names or (), jax.tree.leaves(nodes), strict=True):
            packed[field] = np.reshape(leaf, packed[field].shape)
        return packed.view(f"V{layout.itemsize}")

    batch = max(1, min(256, 2**22 // (points * layout.itemsize)))
    steps_a_batch = 3000 + batch * points * (1 + layout.itemsize // 100)  # padding is computed too
    frontier = pack(machine.start, 1).tolist()
    numbers, so_far, targets, gains = {frontier[0]: 0}, [0.0], [], []
    t = expanded = 0
    while frontier and t != rounds:
        layer, frontier = frontier, []
        numbers = {} if machine.reads_time else numbers
        for first in range(0, len(layer), batch):
            chunk = layer[first : first + batch]
            work.spend(steps_a_batch + len(chunk) * 2 * points * (5 + layout.itemsize // 4))
            nodes = np.frombuffer(b"".join(chunk + chunk[:1] * (batch - len(chunk))), layout)
            edges = machine.expand(t, jax.tree.unflatten(tree, [nodes[field].copy() for field in layout.names or ()]))
            edges = jax.tree.map(itemgetter(slice(len(chunk))), edges)
            allowed = edges.targets.space.size.ravel() > 0
            for reason, failed in {"its play is not valid": np.isnan(edges.mistakes), **edges.failures}.items():
                if failed.ravel()[allowed].any():
                    raise ValueError(f"{name} fails in round {t + 1} of a sequence that H allows: {reason}")
            gain, target = np.where(allowed, edges.mistakes.ravel(), -np.inf), np.zeros(len(allowed), np.int32)
            for edge, node in zip(
                np.flatnonzero(allowed), pack(edges.targets, len(gain))[allowed].tolist(), strict=True
            ):
                target[edge] = number = numbers.setdefault(node, len(so_far))
                if number == len(so_far):
                    frontier.append(node)
                    so_far.append(so_far[expanded + edge // (2 * points)] + gain[edge])
                    work.lower = max(work.lower, so_far[-1])
            targets.append(target)
            gains.append(gain)
            expanded += len(chunk)
        t += 1
    # Nodes first met in the last round have no edges: they all stand for one end node.
    graph = _Graph(*(np.concatenate(arrays).reshape(expanded, -1) for arrays in (targets, gains)))
    return graph._replace(targets=np.minimum(graph.targets, expanded))


def _longest_path(graph: _Graph, rounds: int | None, name: str, work: Work) -> tuple[float, list[int]]:
    """Value iteration: after k passes, each node holds the most that k rounds from it can gain."""
    nodes = len(graph.targets)
    endless = ValueError(f"{name} can be forced to err without end; pass rounds= for a game of finite length")
    if rounds is None and (graph.gains[graph.targets == np.arange(nodes)[:, None]] > _ROUNDING).any():
        raise endless
    values: Any = np.zeros(nodes + 1)
    choices: list[np.ndarray] = []
    length = 0
    while len(choices) != rounds:
        work.spend(100 + nodes // 2 + graph.gains.size // 20)
        totals = graph.gains + values[graph.targets]
        better = np.append(totals.max(1), 0)
        if (better <= values + _ROUNDING).all():
            break
        choices.append(totals.argmax(1).astype(np.int32))
        length = len(choices) if better[0] > values[0] + _ROUNDING else length
        values = better
        work.lower = max(work.lower, values[0])
        if rounds is None and len(choices) > nodes:
            raise endless
    node, path = 0, []
    for choice in reversed(choices[:length]):
        path.append(int(choice[node]))
        node = graph.targets[node, path[-1]]
    return float(values[0]), path
