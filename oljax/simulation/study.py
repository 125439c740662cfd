"""From the arguments of `simulate` to the grid of games that they describe."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from oljax.core import checks, sweeps
from oljax.core.pairing import Arena, Pairing
from oljax.core.parts import Part, describe
from oljax.core.protocol import Learner
from oljax.results.base import RESERVED_NAMES
from oljax.results.tables import label

MAX_CELLS = 100_000


@dataclass(frozen=True)
class Entry:
    """One pairing, and the cells of the grid that it fills: several, if it ignores a sweep."""

    name: str
    environment_name: str
    learner: str
    ignored_sweeps: tuple[str, ...]
    parts: tuple[Any, ...]  # the learner, environment and feedback as they were given
    pairing: Pairing
    cells: list[int]


@dataclass(frozen=True)
class Study:
    coords: Mapping[str, Sequence[Any]]
    entries: list[Entry]

    @property
    def cells(self) -> int:
        return math.prod(map(len, self.coords.values()))


def lay_out(learners: Any, environment: Any, feedback: Any, rounds: Any) -> Study:
    named = name_learners(learners)
    arguments = [("learner", list(named.values())), ("environment", environment), ("feedback", feedback)]
    arguments.append(("rounds", rounds))
    dimensions = name_dimensions([found for name, value in arguments for found in sweeps.find(value, name)])
    grid = [range(len(sweep.values)) for sweep in dimensions]
    cells = len(named) * math.prod(map(len, grid))
    if cells > MAX_CELLS:
        raise ValueError(f"learners x sweep values make {cells:,} runs, past the limit of {MAX_CELLS:,}; sweep fewer")
    coords = {"learner": list(named), **{name: sweep_labels(sweep, name) for sweep, name in dimensions.items()}}

    built: dict[Any, Any] = {}

    def build(value: Any, chosen: Mapping[sweeps.Sweep, int]) -> Any:
        """Each part is built once, so that a large table is shared between the learners that meet it."""
        key = (id(value), *(chosen[sweep] for sweep, _ in sweeps.find(value, "")))
        if key not in built:
            built[key] = sweeps.resolve(value, chosen)
        return built[key]

    def title(name: str, parts: Any, chosen: Mapping[sweeps.Sweep, int]) -> str:
        used = {dimensions[sweep]: chosen[sweep] for sweep, _ in sweeps.find(parts, "")}
        return ", ".join([name, *(f"{axis}={label(coords[axis][index])}" for axis, index in used.items())])

    entries: dict[Any, Entry] = {}
    arenas: dict[Any, Arena] = {}
    for cell, (name, *indices) in enumerate(itertools.product(named, *grid)):
        parts, chosen = (named[name], environment, feedback, rounds), dict(zip(dimensions, indices, strict=True))
        used = {dimensions[sweep]: chosen[sweep] for sweep, _ in sweeps.find(parts, "")}
        key = (name, *used.items())
        if key not in entries:
            values = [build(part, chosen) for part in parts]
            ignored = tuple(axis for axis in dimensions.values() if axis not in used)
            titles = title(name, parts, chosen), title("the environment", parts[1:], chosen)
            if (shared := tuple(map(id, values[1:]))) not in arenas:
                arenas[shared] = Arena(*values[1:])
            entries[key] = Entry(*titles, name, ignored, tuple(values[:3]), arenas[shared].pair(values[0]), [])
        entries[key].cells.append(cell)
    return Study(coords, list(entries.values()))


def name_learners(learners: Any) -> dict[str, Any]:
    if isinstance(learners, Mapping):
        names = checks.names(learners, len(learners), "learners") or ()
        learners = list(learners.values())
    else:
        learners = list(learners) if isinstance(learners, Iterable) and not isinstance(learners, str) else [learners]
        names = tuple(_distinct_names(learners))
    if not learners:
        raise ValueError("learners is empty; give at least one")
    return dict(zip(names, learners, strict=True))


def _distinct_names(values: Sequence[Any], *, brief: bool = True) -> list[str]:
    """The class's name where that is enough; then its settings too; then a number."""

    def kind(value: Any) -> str:
        return value.function.__name__ if isinstance(value, sweeps.Swept) else type(value).__name__

    def in_full(value: Any) -> str:
        if isinstance(value, Part):
            return describe(value)
        return getattr(value, "__name__", None) or " ".join(str(value).split())

    kinds = Counter(map(kind, values))
    names = [kind(value) if brief and kinds[kind(value)] == 1 else in_full(value) for value in values]
    total, seen = Counter(names), Counter[str]()
    for index, name in enumerate(names):
        seen[name] += 1
        names[index] = f"{name} #{seen[name]}" if total[name] > 1 else name
    return names


def name_dimensions(found: Sequence[tuple[sweeps.Sweep, str]]) -> dict[sweeps.Sweep, str]:
    dimensions: dict[sweeps.Sweep, str] = {}
    for sweep, name in found:
        if sweep in dimensions:
            continue
        if name == "learner" and any(isinstance(value, Learner) for value in sweep.values):
            raise ValueError("to compare learners, pass them as a list and not as a sweep")
        if name in RESERVED_NAMES:
            raise ValueError(f"results already use the name {name!r}; give the sweep another with ol.sweep(..., name=)")
        if name in dimensions.values():
            raise ValueError(
                f"two sweeps are named {name!r}; use one sweep object in both places for one dimension, "
                "or ol.sweep(..., name=) for two"
            )
        dimensions[sweep] = name
    return dimensions


def sweep_labels(sweep: sweeps.Sweep, name: str) -> list[Any]:
    if sweep.labels is not None:
        return list(checks.names(sweep.labels, len(sweep.labels), f"the values of {name}") or ())
    if not all(isinstance(value, int | float) or getattr(value, "ndim", None) == 0 for value in sweep.values):
        return _distinct_names(sweep.values, brief=False)
    numbers = np.asarray(sweep.values)
    if numbers.dtype == np.float32:
        numbers = numbers.astype(str).astype(float)  # so that 0.1 is labelled 0.1, and not 0.10000000149
    repeated = [number for number, times in Counter(numbers.tolist()).items() if times > 1]
    if repeated:
        raise ValueError(f"the sweep of {name} has {repeated[0]!r} more than once; give each value once")
    return list(numbers.tolist())
