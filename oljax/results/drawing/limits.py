"""Bounds and asymptotic lines over the curves, and what the legend says of them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from oljax.results.drawing import style, wording
from oljax.results.drawing.legends import Entry, note
from oljax.results.drawing.selection import Chosen
from oljax.results.scores import Guarantee

SHARED = "0.35"
_ASYMPTOTE: dict[str, Any] = {"linestyle": (0, (6, 2, 1, 2)), "linewidth": 1.1}
_FAR, _NEAR = 5, 2  # times the height of the curves: for a few, and for many or a sweep
_FEW_CURVES, _NAMES_LISTED, _SHORT_FORMULA = 4, 2, 32


class Limit(NamedTuple):
    values: np.ndarray
    guarantee: Guarantee


def draw_limits(
    ax: Axes, x: np.ndarray, owned: Sequence[tuple[Chosen, list[Limit]]], bounds: Any, *, points: bool, joined: bool
) -> list[Entry]:
    """Each once, in its learner's colour or, if several learners share it, in grey. None may squash the curves."""
    bottom, top, everything = min(ax.dataLim.ymin, 0), ax.dataLim.ymax, bounds == "all"
    reach = _FAR if len(owned) <= _FEW_CURVES and not points else _NEAR
    ceiling = np.inf if everything or ax.get_yscale() == "log" or top <= bottom else bottom + reach * (top - bottom)
    proven: dict[Any, list[tuple[Chosen, Limit]]] = {}
    asymptotic: dict[Any, list[tuple[Chosen, Limit]]] = {}
    for chosen, limit in ((chosen, limit) for chosen, limits in owned for limit in limits):
        if np.isfinite(limit.values).any():
            found = asymptotic if limit.guarantee.kind == "asymptotic" else proven
            found.setdefault((limit.guarantee.kind, limit.values.tobytes()), []).append((chosen, limit))

    def draw(values: np.ndarray, colour: Any, line: dict[str, Any], marker: str) -> Line2D:
        if np.nanmax(values) > ceiling:
            ax.set_ylim(bottom - 0.03 * (ceiling - bottom), ceiling)
        if not joined or np.isfinite(values).sum() == 1:
            line = {"linestyle": "none", "marker": marker, "markersize": 9}
        ax.plot(x, style.showable(ax, values), color=colour, zorder=3.5, **line)
        return Line2D([], [], color=colour, **line)

    # With more bounds than colours, nobody could tell whose is whose, and they would bury the curves.
    if len(proven) > len(style.COLOURS) and not everything:
        keys = [note(f"{len(proven)} proven bounds, not drawn")]
    else:
        drawn, hidden = [], []
        for sharing in proven.values():
            values = sharing[0][1].values
            # A bound that falls along a sweep matters where it is low, so only its high part leaves the axes.
            if (np.nanmin if points else np.nanmax)(values) > ceiling:
                hidden += [each.name for each, _ in sharing]
                continue
            handle = draw(values, _colour([each for each, _ in sharing]), style.BOUND, "_")
            drawn += [(handle, limit.guarantee) for _, limit in sharing]
        keys = bound_keys(drawn, hidden)
    sources = {}
    for sharing in () if bounds == "proven" else asymptotic.values():
        values, line = sharing[0][1]
        colour = SHARED if len(asymptotic) == 1 else _colour([each for each, _ in sharing])
        sources[f"asymptotic only: {line.source or line.formula}"] = _grey(draw(values, colour, _ASYMPTOTE, "1"))
    keys += [Entry(handle, text) for text, handle in sources.items()]
    return sorted(keys, key=lambda entry: entry.handle is None)


def bound_keys(drawn: Sequence[tuple[Line2D, Guarantee]], hidden: Sequence[str]) -> list[Entry]:
    """A key for each formula written to be typeset, and one for the rest. `hidden` names those left out."""
    groups: dict[str, list[tuple[Line2D, Guarantee]]] = {}
    typeset = set(filter(wording.is_math, {guarantee.formula for _, guarantee in drawn}))
    for handle, guarantee in drawn:
        groups.setdefault(guarantee.formula if guarantee.formula in typeset else "", []).append((handle, guarantee))
    keys = []
    for formula, group in groups.items():
        handles, guarantees = zip(*group, strict=True)
        if len({each.formula for each in guarantees}) == 1 and len(guarantees[0].formula) <= _SHORT_FORMULA:
            formula = guarantees[0].formula
        # Where there are several keys, colour tells them apart.
        own = len(groups) > 1 and len({each.get_color() for each in handles}) == 1
        keys.append(Entry(handles[0] if own else _grey(handles[0]), _promise(guarantees), formula))
    if names := list(dict.fromkeys(hidden)):
        few = f"bound{'s' * (len(names) > 1)} of {' and '.join(names)}"
        keys.append(note(f"{few if len(names) <= _NAMES_LISTED else f'{len(names):,} bounds'} too high to draw"))
    return keys


def _colour(owners: Sequence[Chosen]) -> Any:
    if len(owners) == 1:
        return owners[0].pen["color"]
    family, *others = {each.family for each in owners}
    return SHARED if others or family is None else family


def _grey(handle: Line2D) -> Line2D:
    grey = Line2D([], [])
    grey.update_from(handle)
    grey.set_color(SHARED)
    return grey


def _promise(guarantees: Iterable[Guarantee]) -> str:
    """What all of them promise."""
    kinds = {"in expectation" if g.varies_by_game and g.kind == "every game" else g.kind for g in guarantees}
    if "with probability" in kinds:
        return "proven bound" + (", some" if len(kinds) > 1 else ",") + " with high probability"
    if "every game" in kinds:
        return "proven bound" + ", some only on the mean" * (len(kinds) > 1)
    return "proven bound on the mean"
