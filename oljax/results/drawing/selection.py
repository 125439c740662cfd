"""Which of a result's cells a figure shows, and under what name and pen."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from oljax.core import checks
from oljax.results.arguments import one_or_more, place_in_sweep
from oljax.results.base import ResultBase
from oljax.results.drawing import style
from oljax.results.tables import Row, label

Settings = tuple[tuple[str, Any], ...]


class Chosen(NamedTuple):
    """One learner at one value of each sweep that is not on an axis, with its rows by cell."""

    name: str
    pen: dict[str, Any]
    rows: dict[int, Row]
    family: str | None  # the learner's own colour, of which the pen has a shade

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
    names = everyone
    if learners is not None:
        names = [checks.choice("learner", name, everyone) for name in one_or_more("learners", learners)]
    allowed = {}
    for name, asked in at.items():
        if name not in sweeps:
            raise TypeError(f"{name!r} is neither an option of this figure nor a sweep; the sweeps are {sweeps}")
        values = result.coords[name]
        allowed[name] = {values[place_in_sweep(name, value, values)] for value in one_or_more(name, asked)}
    groups: dict[str, dict[Settings, dict[int, Row]]] = {name: {} for name in everyone}
    for cell, row in result._distinct_rows(metric).items():
        (_, learner), *settings = (item for item in row.labels.items() if item[0] not in along)
        rows = groups[learner].setdefault(tuple(settings), {})
        if all(row.labels[name] in allowed[name] for name in allowed if name in row.labels):
            rows[cell] = row
    places, chosen = {name: place for place, name in enumerate(everyone)}, []
    for name in dict.fromkeys(names):
        drawn = [settings for settings, rows in groups[name].items() if rows]
        place = places[name] if len(everyone) > 1 else None
        pens = _pens(place, drawn, list(groups[name]))
        family = None if place is None else style.pen(place)["color"]
        chosen += [Chosen(name_of(name, each), pens[each], groups[name][each], family) for each in drawn]
    return chosen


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


def _pens(learner: int | None, drawn: list[Settings], played: list[Settings]) -> dict[Settings, dict[str, Any]]:
    """A learner keeps its colour whoever else is drawn. A result's only learner, None, may use the whole palette."""
    if len(drawn) == 1:
        return {drawn[0]: style.pen(learner or 0)}
    # A few settings keep their pens too, whichever of them are drawn.
    lines = played if len(played) <= len(style.COLOURS) else drawn
    if learner is not None:
        return {settings: style.shaded_pen(learner, place, len(lines)) for place, settings in enumerate(lines)}
    varied = [values for values in zip(*lines, strict=True) if len(set(values)) > 1]
    if len(lines) > len(style.COLOURS) and len(varied) == 1 and not isinstance(varied[0][0][1], str):
        return dict(zip(lines, style.graded_pens([value for _, value in varied[0]]), strict=True))
    return {settings: style.pen(place) for place, settings in enumerate(lines)}
