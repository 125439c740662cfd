"""A score against the round."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from oljax.results.base import ResultBase
from oljax.results.drawing import lines, style
from oljax.results.drawing.legends import Entry
from oljax.results.drawing.limits import Limit
from oljax.results.drawing.selection import Chosen
from oljax.results.scores import Guarantee
from oljax.results.statistics import interval


def draw_curves(
    ax: Axes, result: ResultBase, metric: str, chosen: Sequence[Chosen], band: str | None, bounds: Any
) -> list[Entry]:
    mean, stderr, kept = result._curves(metric)
    series, references = [], result._references_by_cell(metric)
    for each in chosen:
        cell, edges = each.cell, None
        if band == "confidence" and result.games > 1:
            edges = interval(mean[cell], stderr[cell], result.games)
        elif band == "quantiles":
            edges = tuple(np.quantile(kept[cell], lines.QUANTILES, axis=-1))
        guarantees = filter(None, [each.rows[cell].guarantee, *references.get(cell, ())])
        series.append(lines.Series(each, mean[cell], edges, [_limit(bound, mean[cell]) for bound in guarantees]))
    style.label_axes(ax, "round", lines.mean_name(metric, result.games))
    style.number_ticks(ax.xaxis, whole=True)
    named = lines.band_name(band, result.games, kept.shape[-1])
    return lines.draw_lines(ax, result.checkpoints, series, band=named, games=result.games, bounds=bounds)


def _limit(guarantee: Guarantee, mean: np.ndarray) -> Limit:
    """A bound that depends on a score with no curve is known only at its game's last round."""
    values = guarantee.curve.astype(float)
    if np.isnan(values).all():
        values[np.isfinite(mean).sum() - 1] = guarantee.final
    return Limit(values, guarantee)
