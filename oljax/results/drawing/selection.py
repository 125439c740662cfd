"""Which of a result's cells a figure shows, and under what name and pen."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from oljax.core import checks
from oljax.results.arguments import one_or_more, place_in_sweep
from oljax.results.base import ResultBase
from oljax.results.drawing import style
from oljax.results.tables import Row, label


class Chosen(NamedTuple):
    """One learner at one value of each sweep that is not on an axis, with its rows by cell."""

    name: str
    pen: dict[str, Any]
    rows: dict[int, Row]

    @property
    def cell(self) -> int:
        return next(iter(self.rows))


def choose(
    result: ResultBase, metric: str, learners: Any, at: Mapping[str, Any], along: Sequence[str] = ()
) -> list[Chosen]:
    """In the order in which the learners were asked for. Cells that differ only `along` an axis go together."""
    if result.scores[metric].axes:
        raise ValueError(f"{metric} has several values for each game; take them from result.final({metric!r})")
    everyone, sweeps = list(result.coords["learner"]), list(result.coords)[1:]
    names = everyone if learners is None else one_or_more("learners", learners)
    names = list(dict.fromkeys(checks.choice("learner", name, everyone) for name in names))
    allowed = {}
    for name, asked in at.items():
        if name not in sweeps:
            raise TypeError(f"{name!r} is neither an option of this figure nor a sweep; the sweeps are {sweeps}")
        values = result.coords[name]
        allowed[name] = [values[place_in_sweep(name, value, values)] for value in one_or_more(name, asked)]
    groups: dict[tuple[Any, ...], dict[int, Row]] = {}
    for cell, row in result._distinct_rows(metric).items():
        if row.labels["learner"] in names and all(row.labels[n] in allowed[n] for n in allowed if n in row.labels):
            groups.setdefault(tuple(item for item in row.labels.items() if item[0] not in along), {})[cell] = row
    keys = sorted(groups, key=lambda key: names.index(key[0][1]))
    pens = _pens(keys, everyone)
    return [Chosen(name_of(key[0][1], key[1:]), pen, groups[key]) for key, pen in zip(keys, pens, strict=True)]


def axis_sweeps(result: ResultBase, asked: Sequence[str | None], at: Mapping[str, Any]) -> list[str]:
    """The sweep on each axis. One that is not named is the next that `at` does not fix to one value."""
    sweeps = list(result.coords)[1:]
    if len(sweeps) < len(asked):
        raise ValueError(f"this figure needs {len(asked)} swept parameters, but the run has {sweeps}; see ol.sweep")
    named = [checks.choice("a swept parameter", name, sweeps) for name in asked if name is not None]
    if len(set(named)) < len(named):
        raise ValueError(f"{named[0]} is on both axes; choose two of {sweeps}")
    free = [name for name in sweeps if name not in named]
    free.sort(key=lambda name: name in at and len(one_or_more(name, at[name])) == 1)
    return [free.pop(0) if name is None else name for name in asked]


def name_of(learner: str, settings: Iterable[tuple[str, Any]]) -> str:
    return ", ".join([learner, *(f"{name}={label(value)}" for name, value in settings)])


def _pens(keys: Sequence[tuple[Any, ...]], everyone: list[str]) -> list[dict[str, Any]]:
    learners = [key[0][1] for key in keys]
    if len(set(learners)) == len(keys):
        # A learner keeps its pen from figure to figure, whoever else is drawn.
        return [style.pen(everyone.index(learner)) for learner in learners]
    one_sweep = len(set(learners)) == 1 and len(keys[0]) == 2 and not isinstance(keys[0][1][1], str)
    if one_sweep and len(keys) > len(style.COLOURS):
        return style.graded_pens([key[1][1] for key in keys])
    return [style.pen(place) for place in range(len(keys))]
