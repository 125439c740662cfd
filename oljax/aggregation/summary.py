"""How the combined forecast did beside each forecaster."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from oljax.aggregation.playing import Position
from oljax.aggregation.sheets import row_names
from oljax.experts.forecasting.scoring import OF_ERRORS, OF_PROBABILITIES, Scoring
from oljax.experts.forecasting.tables import Rows, losses_of
from oljax.results.tables import Table, counted, short

if TYPE_CHECKING:
    from oljax.aggregation.aggregation import Aggregation

_ROWS_PRINTED = 20


def summarise(combined: "Aggregation", rows: Rows, scoring: Scoring) -> pd.DataFrame:
    awake, own = rows.advice.awake, combined.loss.values[:, None]
    shares = awake / awake.sum(axis=1, keepdims=True)
    average, operand = (
        np.einsum("te,te...->t...", shares, each)[:, None] for each in (rows.advice.forecasts, rows.operands)
    )
    counts = np.column_stack([rows.scored(), rows.known, rows.known])
    losses = np.hstack([rows.losses, losses_of(scoring, operand, rows.outcomes), own])

    def total(values: np.ndarray) -> np.ndarray:
        return np.where(counts, values, 0).sum(axis=0)

    sizes = np.where(counts.any(axis=0), counts.sum(axis=0), np.nan)
    columns = {"rows": counts.sum(axis=0), "mean_loss": total(losses) / sizes}
    if scoring.loss not in OF_PROBABILITIES and average.ndim == 2 and rows.outcomes.ndim == 1:
        errors = np.column_stack([rows.advice.forecasts, average, combined.forecast.values]) - rows.outcomes[:, None]
        # A mix that is exactly right would otherwise show its rounding.
        wrong = abs(errors) > 1e-15 * abs(rows.outcomes[:, None])
        columns["rmse"] = np.sqrt(total(wrong * errors**2) / sizes)
        if scoring.loss in OF_ERRORS:
            columns["mean_loss"] = total(wrong * losses) / sizes
    for name, values in {"regret": total(own - losses)[:-2], "weight": combined.weights.values[-1]}.items():
        columns[name] = np.append(values, [np.nan, np.nan])
    names = [*combined.weights["expert"].to_index(), "(plain average)", "(combined)"]
    return pd.DataFrame(columns, pd.Index(names, name="forecaster"))


def tabulate(
    summary: pd.DataFrame, forecast: Any, known: np.ndarray, index: pd.Index, position: Position
) -> tuple[str, list[Table]]:
    """The heading and the tables that are printed."""
    loss = position.source.scoring.loss
    columns: dict[str, tuple[str, Any]] = {
        "rows": ("rows", "{:,.0f}".format),
        "rmse": ("RMSE", _number),
        "mean_loss": (
            "mean loss" if callable(loss) else f"mean {loss} loss",
            (lambda share: f"{_number(100 * share)}%") if loss == "percentage" else _number,
        ),
        "regret": ("regret to it", _number),
        "weight": ("weight in last row", "{:.3f}".format),
    }
    columns = {name: each for name, each in columns.items() if name in summary}
    cells = [
        [str(forecaster), *("" if math.isnan(row[name]) else show(row[name]) for name, (_, show) in columns.items())]
        for forecaster, row in summary.iterrows()
    ]
    scope = f" over all {position.rounds:,} rows so far" * int(position.rounds > known.sum())
    meaning = "the combined forecast's total loss less the best forecaster's"
    note = f"Regret{scope}: {_number(position.regrets.max())} ({meaning})"
    found = [Table(["forecaster", *(title for title, _ in columns.values())], cells, [note])]
    if len(places := np.flatnonzero(~known)):
        last = np.flatnonzero(known).max(initial=-1)
        # If not all fit, those just after the last outcome matter most.
        shown = np.sort(places[np.argsort(places < last, kind="stable")[:_ROWS_PRINTED]])
        texts = [", ".join(map(short, np.ravel(each))) for each in forecast.values[shown]]
        more = [f"... and {len(places) - len(shown):,} more"] * (len(places) > len(shown))
        ahead = [list(row) for row in zip(row_names(index[shown]), texts, strict=True)]
        found.append(Table(["no outcome", "combined forecast"], ahead, more))
    return f"{position.name} on {counted(int(known.sum()), 'row')} with outcomes", found


def _number(value: float) -> str:
    return f"{value:.5g}" if abs(value) >= 1e12 else short(value)
