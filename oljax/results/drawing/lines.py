"""Means with their bands, against rounds or a swept parameter."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from oljax.core import checks
from oljax.results.drawing import style
from oljax.results.drawing.legends import Entry, note
from oljax.results.drawing.limits import Limit, draw_limits
from oljax.results.drawing.selection import Chosen
from oljax.results.tables import counted

BANDS, QUANTILES = ("confidence", "quantiles"), (0.05, 0.95)
_LAYER, _ALL_LAYERS = 2.4, 7.0  # the points by which a line is wider than the one on top of it, and than the topmost


class Series(NamedTuple):
    """Arrays over the horizontal axis, NaN where there is no value."""

    chosen: Chosen
    mean: np.ndarray
    edges: Any  # the band's low and high, or None
    limits: list[Limit]


def check_options(band: str | None, bounds: Any) -> None:
    if band is not None:
        checks.choice("band", band, BANDS)
    if not isinstance(bounds, bool | np.bool_):
        checks.choice("bounds", bounds, ["all", "proven"], " Or give True or False.")


def band_name(band: str | None, games: int, kept: int) -> str:
    if band == "confidence":
        return f"95% confidence, {counted(games, 'game')}"
    return "5% to 95% of " + (f"the first {kept:,} of {games:,} games" if kept < games else counted(games, "game"))


def mean_name(metric: str, games: int) -> str:
    return "mean " * (games > 1) + style.words(metric)


def draw_lines(
    ax: Axes,
    x: np.ndarray,
    series: Sequence[Series],
    *,
    band: str,
    games: int,
    bounds: Any,
    points: bool = False,
    joined: bool = True,
) -> list[Entry]:
    """`points` marks every value; otherwise a few markers, staggered, tell the lines apart."""
    logarithmic = ax.get_yscale() == "log"
    means = np.array([each.mean for each in series])
    seen = style.require_positive(means, ax.get_ylabel()) if logarithmic else means
    names: list[Entry] = []
    keys: list[Entry] = []
    opacity, ragged = 0.2 if len(series) <= 6 else 0.12, np.isnan(means[:, -1]).any()
    widths = _extra_widths(means) if joined else np.zeros(len(series))
    for place, (chosen, mean, edges, _) in enumerate(series):
        pen = {**chosen.pen, "markersize": 3.5 + widths[place], "linewidth": 1.3 + widths[place]}
        known = np.isfinite(mean)
        lone = known.sum() == 1 or not joined
        at = x if joined else x + 0.5 * ((place + 0.5) / len(series) - 0.5)
        if not joined:
            pen["linestyle"] = "none"
        elif points and len(chosen.rows) < len(x):
            pen["marker"] = None  # a learner that ignores the sweep was not played at each value
        elif not (points or lone):
            # In a sweep of horizons, the marker is where this game ends.
            pen["markevery"] = [known.sum() - 1] if ragged else (0.05 + 0.25 * place / len(series), 0.25)
            pen["marker"] = pen["marker"] if len(series) > 1 else None
        pen["zorder"] = 3 - known.mean() / 10  # a shorter game's end lies on top of the longer ones
        (line,) = ax.plot(at, style.showable(ax, mean), label=chosen.name, **pen)
        names.append(Entry(line, chosen.name, is_name=True))
        if edges is None or np.allclose(edges[0], edges[1], rtol=1e-6, atol=0, equal_nan=True):
            continue  # the legend must not name a band that has no width
        if lone:
            ax.vlines(at, *edges, color=pen["color"], alpha=0.3, linewidth=6)
        else:
            ax.fill_between(x, *edges, color=pen["color"], alpha=opacity, linewidth=0)
        keys = keys or [Entry(Patch(color="grey", alpha=0.3, linewidth=0), band)]
    if not keys and games > 1:
        keys.append(note(counted(games, "game")))
    counts = bool((np.nan_to_num(means) % 1 == 0).all())
    if counts and not (points or logarithmic):
        ax.update_datalim([(x[0], 0)])
    if bounds:
        keys += draw_limits(
            ax, x, [(each.chosen, each.limits) for each in series], bounds, points=points, joined=joined
        )
    if logarithmic:
        # A band or a bound that starts near zero must not stretch the axis over many empty decades.
        ax.set_ylim(bottom=max(ax.get_ylim()[0], np.nanmin(seen) / 3), auto=None)
        if (means <= 0).any():
            keys.append(note("values \N{LESS-THAN OR EQUAL TO} 0 not drawn"))
    style.number_ticks(ax.yaxis, whole=counts)
    return [*names, *keys]


def _extra_widths(means: np.ndarray) -> np.ndarray:
    """A line that later ones would hide for half its length is drawn wider, so that it shows around them."""
    if len(means) > len(style.COLOURS):
        return np.zeros(len(means))
    same = np.isclose(means[:, None], means, rtol=1e-6, atol=0).mean(-1) >= 0.5
    # A shorter game lies on a longer one by design, and is marked where it ends.
    lengths = np.isfinite(means).sum(1)
    layers = np.triu(same & (lengths[:, None] == lengths), 1).sum(1)
    return layers * min(_LAYER, _ALL_LAYERS / max(1, layers.max()))
