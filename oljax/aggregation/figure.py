"""An aggregation's forecast, regret and weights, on one time axis."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.axes import Axes

from oljax.results.drawing import shares, style

if TYPE_CHECKING:
    from oljax.aggregation.aggregation import Aggregation


def draw(combined: "Aggregation", index: pd.Index, inches: float | None) -> dict[str, Axes]:
    top, middle, bottom = axes = style.panels(3, inches, 52)
    times, dated = _times(index)
    # Each row reaches halfway to its neighbours.
    padded = np.pad(times, 1, "reflect", reflect_type="odd") if len(times) > 1 else times + np.arange(-1, 2)
    edges, known = (padded[:-1] + padded[1:]) / 2, combined.loss.notnull().values

    forecast = combined.forecast.values
    if forecast.ndim == 1:
        top.plot(times, combined.outcome, ".-" if len(times) <= 100 else "-", color="0.6", lw=1, label="outcome")
    for place, values in enumerate(forecast.reshape(len(times), -1).T):
        colour, label = style.pen(place)["color"], "combined forecast" if forecast.ndim == 1 else f"class {place}"
        top.plot(times, values, color=colour, lw=1, label=label)
        top.plot(times[~known], values[~known], "o", color=colour, markersize=3, markerfacecolor="white")
    middle.plot(times[known], combined.regret.values[known], color=style.COLOURS[1])

    starts = shares.block_starts(bottom, len(times))
    means = np.add.reduceat(combined.weights.values, starts) / np.diff(starts, append=len(times))[:, None]
    steps = np.repeat(edges[np.append(starts, len(times))], 2)[1:-1]
    shares.draw_shares(bottom, steps, np.repeat(means, 2, axis=0), list(combined.weights["expert"].values), "weight")

    if not known.all():
        opens, closes = edges[np.flatnonzero(np.diff(~known, prepend=False, append=False))].reshape(-1, 2).T
        spans = list(zip(opens, closes - opens, strict=True))
        for ax in axes:
            tint = ("white", 0.45) if ax is bottom else ("0.5", 0.2)
            ax.broken_barh(spans, (0, 1), transform=ax.get_xaxis_transform(), label="no outcome", color=tint, lw=0)
    top.legend(frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, fontsize=style.text_size(top))
    for ax, name in ((top, "forecast"), (middle, "regret")):
        style.label_axes(ax, "", name)
        style.number_ticks(ax.yaxis)
    if dated:
        bottom.xaxis.set_major_locator(locator := dates.AutoDateLocator())
        bottom.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    labelled = dated or pd.api.types.is_numeric_dtype(index)
    style.label_axes(bottom, str(index.name or "") if labelled else "row", "weight")
    return {"forecast": top, "regret": middle, "weights": bottom}


def _times(index: pd.Index) -> tuple[np.ndarray, bool]:
    """Where each row is drawn, and whether that is a date. Labels that do not rise are replaced by a count."""
    index = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
    if isinstance(index, pd.DatetimeIndex) and index.is_monotonic_increasing:
        return dates.date2num(index.tz_localize(None)), True
    if pd.api.types.is_numeric_dtype(index) and index.is_monotonic_increasing:
        return index.to_numpy(float), False
    return np.arange(1.0, len(index) + 1), False
