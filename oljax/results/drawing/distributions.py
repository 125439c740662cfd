"""How a final score is spread over the games."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from oljax.results.drawing import style
from oljax.results.drawing.legends import Entry, note
from oljax.results.drawing.limits import SHARED, bound_keys
from oljax.results.drawing.selection import Chosen
from oljax.results.tables import counted

KINDS = ("box", "histogram", "cdf", "tail")
_BINS, _STEPS = 60, 500
_OUTLYING = 1.5  # times the range of most games
_MEAN: dict[str, Any] = {
    "marker": "D",
    "markersize": 3,
    "mew": 0.7,
    "color": "black",
    "mfc": "white",
    "linestyle": "none",
}
_EXTREMES: dict[str, Any] = {"marker": ".", "markersize": 4, "linestyle": "none"}
_BOUND: dict[str, Any] = {"marker": "<", "markersize": 4, "color": SHARED, "linestyle": "none"}


def height(kind: str, chosen: Sequence[Chosen]) -> float | None:
    return 6 + 1.7 * max(len(chosen), 2) if kind == "box" else None


def draw_distribution(
    ax: Axes, metric: str, final: np.ndarray, chosen: Sequence[Chosen], kind: str, bounds: Any
) -> list[Entry]:
    samples = [np.sort(final[each.cell]) for each in chosen]
    low, high = min(sample[0] for sample in samples), max(sample[-1] for sample in samples)
    logarithmic = ax.get_xscale() == "log"
    if logarithmic and low <= 0:
        raise ValueError(f"the final {metric} falls to {low:g}, which a log axis cannot show; use a linear one")
    style.label_axes(ax, f"final {style.words(metric)}", "")
    style.number_ticks(ax.xaxis, whole=final.dtype.kind == "i")
    # The scale is set by most games, not by the worst one.
    bulk, floor = max(max(sample[int(0.95 * (len(sample) - 1))], sample.mean()) for sample in samples), min(low, 0)
    everything = logarithmic or bounds == "all"
    if kind == "box" and not everything and floor < bulk and high > bulk + _OUTLYING * (bulk - floor):
        high = bulk + (bulk - floor) / 2
    near = np.inf if everything else max(bulk + (bulk - floor) / 2, high + (high - floor) / 8)
    entries: list[Entry] = []
    if kind == "box":
        entries = _boxes(ax, samples, chosen, high)
    else:
        bins = _bins(low, high, samples, logarithmic) if kind == "histogram" else None
        for place, (sample, each) in enumerate(zip(samples, chosen, strict=True)):
            x, y = _steps(sample, kind, bins)
            marks = {"markersize": 3.5, "markevery": (0.05 + 0.3 * place / len(chosen), 0.3)}
            pen = {**each.pen, **marks} if len(chosen) > 3 else {**each.pen, "marker": None}
            entries.append(Entry(ax.plot(x, y, linewidth=1.3, label=each.name, **pen)[0], each.name, is_name=True))
        side = {"histogram": "", "cdf": " at or below", "tail": " at or above"}[kind]
        ax.set_ylabel(f"share of {counted(final.shape[1], 'game')}{side}")
        style.number_ticks(ax.yaxis)
        if ax.get_yscale() == "log":
            ax.set_ylim(0.5 / final.shape[1], 1.5)
    return entries + (_bounds(ax, chosen, near, kind) if bounds else [])


def _boxes(ax: Axes, samples: Sequence[np.ndarray], chosen: Sequence[Chosen], edge: float) -> list[Entry]:
    """A worst game past `edge` is drawn there, as an arrow with its score."""
    if ax.get_yscale() == "log":
        raise ValueError("a box plot has names on its y axis; use log='x'")
    spread = any(sample[0] < sample[-1] for sample in samples)
    for place, (sample, each) in enumerate(zip(samples, chosen, strict=True)):
        colour = each.pen["color"]
        if spread:
            low, first, median, third, high = np.quantile(sample, [0.05, 0.25, 0.5, 0.75, 0.95])
            ax.hlines(place, low, high, color=colour, linewidth=1.2)
            ax.barh(place, third - first, 0.6, first, color=colour, alpha=0.45, linewidth=0)
            ax.vlines(median, place - 0.3, place + 0.3, color=colour, linewidth=1.5)
            extremes = [score for score in sample[[0, -1]] if score <= edge]
            ax.plot(extremes, [place] * len(extremes), color=colour, **_EXTREMES)
            if sample[-1] > edge:
                ax.plot(edge, place, color=colour, marker=r"$\rightarrow$", markersize=7, mew=0.3)
                score, size = style.brief(sample[-1]), 0.75 * style.text_size(ax)
                ax.annotate(score, (edge, place), (4, 3), textcoords="offset points", ha="right", fontsize=size)
        ax.plot(sample.mean(), place, zorder=3, **(_MEAN if spread else {**each.pen, "linestyle": "none"}))
    letters = int(0.75 * ax.bbox.width * 72 / ax.figure.dpi / style.text_size(ax))
    ax.set_yticks(range(len(chosen)), [style.wrapped(each.name, max(letters, 22)) for each in chosen], **style.PLAIN)
    ax.set_ylim(len(chosen) - 0.4, -0.6)
    ax.use_sticky_edges = False
    games = counted(len(samples[0]), "game")
    if not spread:
        ax.grid(axis="y", color="0.9")
        return [note(games)]
    return [
        Entry(Patch(color="grey", alpha=0.45, linewidth=0), "quartiles, median"),
        Entry(Line2D([], [], color="grey"), f"5% to 95% of {games}"),
        Entry(Line2D([], [], color="grey", **_EXTREMES), "best, worst"),
        Entry(Line2D([], [], **_MEAN), "mean"),
    ]


def _bins(low: float, high: float, samples: Sequence[np.ndarray], logarithmic: bool) -> np.ndarray:
    count = int(np.clip(2 * len(samples[0]) ** (1 / 3), 5, _BINS))
    if logarithmic:
        return np.geomspace(low / 1.01, high * 1.01, count + 1)
    # Scores often lie on a lattice. Bins that hold unequal numbers of its points would show a false comb.
    gaps = np.concatenate([np.diff(sample) for sample in samples])
    gaps = gaps[gaps > 1e-5 * (high - low)]
    step = gaps.min() if len(gaps) else (high - low) / count or 1
    width = step * max(1, np.ceil((high - low) / count / step))
    return low - step / 2 + width * np.arange((high - low + step / 2) // width + 2)


def _steps(ordered: np.ndarray, kind: str, bins: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The corners of a staircase. A large sample is thinned, but least in its tails."""
    size = len(ordered)
    if bins is not None:
        x, levels = bins, np.r_[0, np.diff(np.searchsorted(ordered, bins)) / size, 0]
    else:
        ends = np.geomspace(1, size, _STEPS).round().astype(int)
        x = np.unique(ordered[np.r_[ends - 1, size - ends, np.linspace(0, size - 1, _STEPS).round().astype(int)]])
        below = np.searchsorted(ordered, x, "right" if kind == "cdf" else "left") / size
        levels = np.r_[0, below] if kind == "cdf" else np.r_[1 - below, 0]
    return np.repeat(x, 2), np.repeat(levels, 2)[1:-1]


def _bounds(ax: Axes, chosen: Sequence[Chosen], near: float, kind: str) -> list[Entry]:
    drawn, hidden = [], []
    for place, each in enumerate(chosen):
        if (guarantee := each.rows[each.cell].guarantee) is None:
            continue
        if guarantee.final > near:
            hidden.append(each.name)
        elif kind == "box":
            drawn.append((ax.plot(guarantee.final, place, **_BOUND)[0], guarantee))
        else:
            drawn.append((ax.axvline(guarantee.final, color=each.pen["color"], **style.BOUND), guarantee))
    return bound_keys(drawn, hidden)
