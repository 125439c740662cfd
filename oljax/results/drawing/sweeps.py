"""A final score against one swept parameter, or two."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.patches import Rectangle

from oljax.results.base import ResultBase
from oljax.results.drawing import lines, style, wording
from oljax.results.drawing.legends import Entry, note
from oljax.results.drawing.limits import Limit
from oljax.results.drawing.selection import Chosen
from oljax.results.scores import Guarantee
from oljax.results.tables import counted, label

_SLANT: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}


def values_of(result: ResultBase, chosen: Sequence[Chosen], sweep: str) -> list[Any]:
    """The values that are drawn: numbers in order, and names as they were given."""
    used = {row.labels[sweep] for each in chosen for row in each.rows.values() if sweep in row.labels}
    if not used:
        raise ValueError(f"none of the chosen learners depends on {sweep}; choose another learner or sweep")
    values = [value for value in result.coords[sweep] if value in used]
    return values if isinstance(values[0], str) else sorted(values)


def is_geometric(values: Sequence[Any]) -> bool:
    """Whether the values are spread more evenly on a log axis."""
    if len(values) < 3 or isinstance(values[0], str) or values[0] <= 0 or values[-1] < 10 * values[0]:
        return False
    linear, logarithmic = np.diff(values), np.diff(np.log(values))
    return bool(logarithmic.max() / logarithmic.sum() < linear.max() / linear.sum())


def draw_sweep(
    ax: Axes, result: ResultBase, metric: str, chosen: Sequence[Chosen], sweep: str, band: str | None, bounds: Any
) -> list[Entry]:
    values = values_of(result, chosen, sweep)
    named = isinstance(values[0], str | bool)
    if ax.get_xscale() == "log" and (named or values[0] <= 0):
        raise ValueError(f"a log axis cannot show {sweep}={values[0]!r}; use a linear one")
    final, references = result.scores[metric].final, result._references_by_cell(metric)
    series = [_series(final, references, each, sweep, values, band) for each in chosen]
    style.label_axes(ax, sweep, lines.mean_name(f"final {metric}", result.games))
    if named:
        _name_ticks(ax, ax.xaxis, values)
        ax.set_xlim(-0.5, len(values) - 0.5)
    else:
        style.number_ticks(ax.xaxis, whole=all(isinstance(value, int) for value in values))
    x = np.array(range(len(values)) if named else values, float)
    text = lines.band_name(band, result.games, result.games)
    return lines.draw_lines(ax, x, series, band=text, games=result.games, bounds=bounds, points=True, joined=not named)


def _series(
    final: np.ndarray,
    references: Mapping[int, list[Guarantee]],
    chosen: Chosen,
    sweep: str,
    values: Sequence[Any],
    band: str | None,
) -> lines.Series:
    by_value = {row.labels.get(sweep): cell for cell, row in chosen.rows.items()}
    cells = [by_value.get(value, chosen.cell) for value in values]
    columns, edges = [chosen.rows[cell].columns() for cell in cells], None
    if band == "confidence" and final.shape[1] > 1:
        edges = np.array([[each[end] for each in columns] for end in ("ci_low", "ci_high")])
    elif band == "quantiles":
        edges = np.array([np.quantile(final[cell], lines.QUANTILES) for cell in cells]).T
    limits: dict[tuple[str, str], Limit] = {}
    for place, cell in enumerate(cells):
        for bound in filter(None, [chosen.rows[cell].guarantee, *references.get(cell, ())]):
            key = (bound.kind, bound.source * (bound.kind == "asymptotic"))
            if key not in limits:
                limits[key] = Limit(np.full(len(cells), np.nan), bound)
            limits[key].values[place] = bound.final
    return lines.Series(chosen, np.array([each["mean"] for each in columns]), edges, list(limits.values()))


def draw_heatmap(
    ax: Axes, result: ResultBase, metric: str, chosen: Chosen, x: str, y: str, log: bool, rename: Mapping[str, str]
) -> list[Entry]:
    columns, rows = values_of(result, [chosen], x), values_of(result, [chosen], y)
    means, errors = np.full((2, len(rows), len(columns)), np.nan)
    across, up = ({value: place for place, value in enumerate(values)} for values in (columns, rows))
    for row in chosen.rows.values():
        place = up[row.labels[y]], across[row.labels[x]]
        means[place], errors[place] = row.moments.mean, row.moments.stderr
    if log and means.min() <= 0:
        raise ValueError(f"the mean {metric} falls to {means.min():g}, which a log scale cannot show; use log=False")
    edges = (np.arange(len(values) + 1) - 0.5 for values in (columns, rows))
    # Edges in the cells' own colour leave no seams in a PDF.
    mesh = ax.pcolormesh(*edges, means, cmap="viridis", norm="log" if log else None, edgecolors="face", linewidth=0.2)
    bar = ax.figure.colorbar(mesh, ax=ax)
    bar.set_label(lines.mean_name(f"final {metric}", result.games), **style.PLAIN)
    style.set_text_size(bar.ax, style.text_size(ax))
    style.number_ticks(bar.ax.yaxis)
    wording.reword(bar.ax, rename)
    style.label_axes(ax, x, y)
    ax.set_title("", fontsize=style.text_size(ax)).set(**wording.worded(chosen.name, rename))
    _name_ticks(ax, ax.xaxis, columns)
    _name_ticks(ax, ax.yaxis, rows)
    points = 0.8 * style.text_size(ax)
    texts = {place: style.brief(mean) for place, mean in np.ndenumerate(means)}
    width, height = np.array(ax.bbox.size) * 72 / ax.figure.dpi / points
    if width / len(columns) > 0.7 * max(map(len, texts.values())) and height / len(rows) > 1.8:
        for (i, j), text in texts.items():
            colour = "black" if np.asarray(mesh.norm(means[i, j])) > 0.5 else "white"
            ax.text(j, i, text, ha="center", va="center", fontsize=points, color=colour)
    i, j = divmod(int(means.argmin()), len(columns))
    best = ax.add_patch(Rectangle((j - 0.5, i - 0.5), 1, 1, fill=False, edgecolor=style.COLOURS[4], linewidth=1.8))
    best.set(clip_on=False, zorder=3)
    error = f", standard errors \N{LESS-THAN OR EQUAL TO} {errors.max():.2g}" if result.games > 1 else ""
    return [Entry(best, "lowest"), note(counted(result.games, "game") + error)]


def _name_ticks(ax: Axes, axis: Axis, values: Sequence[Any]) -> None:
    """Labels are slanted if need be. Numbers that still do not fit are thinned, but names never."""
    texts = [f"{value:.3g}" if isinstance(value, float) else label(value) for value in values]
    texts = texts if len(set(texts)) == len(texts) else [label(value) for value in values]
    across = axis is ax.xaxis
    room = (ax.bbox.width if across else ax.bbox.height) * 72 / ax.figure.dpi / style.text_size(ax)
    crowding = len(texts) * (0.6 * max(map(len, texts)) + 0.3) / room
    step = 1 if isinstance(values[0], str) else int(np.ceil(1.8 * len(texts) / room))
    slant = _SLANT if across and crowding > step else {}
    axis.set_ticks(range(0, len(texts), step), texts[::step], **style.PLAIN, **slant)
