"""A legend under its axes, where it can cover nothing, in as many columns as fit."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from oljax.results.drawing import style, wording

_MOST_COLUMNS = 5
_LETTER, _HANDLE = 0.56, 3.4  # widths, in font sizes
_NOTE: dict[str, Any] = {"style": "italic", "color": "0.35"}  # so that it is not read as the end of the entry above
_SPACING: dict[str, Any] = {
    "frameon": False,
    "borderpad": 0.1,
    "borderaxespad": 0.1,
    "columnspacing": 1,
    "handletextpad": 0.5,
    "labelspacing": 0.35,
}


class Entry(NamedTuple):
    """A name says whose a line is. Other entries explain a mark, or have no handle, and are wrapped to spare names."""

    handle: Any
    text: str
    formula: str = ""  # follows the text, and is typeset if it is between dollar signs
    is_name: bool = False


def note(text: str) -> Entry:
    return Entry(None, text)


def add_legend(ax: Axes, entries: Sequence[Entry], rename: Mapping[str, str] | None = None) -> None:
    if not entries:
        return
    figure: Any = ax.figure
    inch = figure.dpi
    alone = len({each.get_position().x0 for each in figure.axes}) == 1
    labels = ax.xaxis.get_tightbbox()
    drop = (max(0, ax.bbox.y0 - labels.y0) if labels else 0) / inch + 0.04
    under = ax.transAxes + ScaledTranslation(0, -drop, figure.dpi_scale_trans)
    anchor = blended_transform_factory(figure.transSubfigure if alone else ax.transAxes, under)
    place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": anchor}
    room = figure.bbox.width / inch - 0.2 if alone else ax.bbox.width / inch
    legend = fitted(ax.legend, entries, room, style.text_size(ax), rename or {}, **place)
    _make_room(ax, legend.get_window_extent().height / inch, drop)


def fitted(
    make: Callable[..., Legend],
    entries: Sequence[Entry],
    inches: float,
    text_size: float,
    rename: Mapping[str, str],
    **place: Any,
) -> Legend:
    """The lowest legend that is at most `inches` wide."""
    points = max(0.85 * text_size, min(7.0, text_size))

    def build(entries: Sequence[Entry], columns: int) -> Legend:
        letters = max(8, int((inches * 72 / points / columns - _HANDLE) / _LETTER))
        handles = [Line2D([], [], linestyle="none") if each.handle is None else each.handle for each in entries]
        # Labels are set afterwards: a legend drops those that start with an underscore.
        legend = make(handles, [" "] * len(entries), ncols=columns, fontsize=points, **_SPACING, **place)
        for text, entry in zip(legend.get_texts(), entries, strict=True):
            width = max(letters, 24) if not entry.is_name else letters if columns == 1 else len(entry.text)
            text.set(
                **wording.worded(entry.text, rename, width, entry.formula), **(_NOTE if entry.handle is None else {})
            )
        return legend

    def height(columns: int) -> float:
        # In a long legend, the widest entries in every column tell whether it fits, and more columns are lower.
        widest = sorted(entries, key=lambda each: len(each.text) * each.is_name)[-columns:]
        legend = build(widest if long else entries, columns)
        width, height = np.array(legend.get_window_extent().size) / legend.figure.dpi
        legend.remove()
        return float("inf") if width > inches and columns > 1 else 1 / columns if long else round(height, 1)

    long = len(entries) > 4 * _MOST_COLUMNS
    return build(entries, min(range(1, min(_MOST_COLUMNS, len(entries)) + 1), key=height))


def _make_room(ax: Axes, height: float, drop: float) -> None:
    figure: Any = ax.figure
    if style.is_own(ax) and not ax.get_gid():
        ax.set_gid("with-legend")  # drawing on the same axes again replaces the legend
        figure.set_figheight(figure.get_figheight() + height)
    elif figure.figure.get_layout_engine() is None and (place := ax.get_subplotspec()):
        # Nothing else will keep the legend on the page and off the axes below.
        cell, box = place.get_position(figure), ax.get_position()
        lift = min((height + max(0, drop - 0.4)) * figure.dpi / figure.bbox.height, 0.6 * cell.height)
        ax.set_position((box.x0, cell.y0 + lift, box.width, cell.height - lift))
        ax.set_in_layout(True)
