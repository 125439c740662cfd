"""`aggregate`, and what it returns."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr

from oljax.aggregation import history, sheets, summary
from oljax.aggregation.playing import Position
from oljax.core import checks
from oljax.core.protocol import Learner
from oljax.experts import AggregatingAlgorithm, Forecasts, MLPoly
from oljax.experts.forecasting.tables import Labels, Rows, read_rows
from oljax.results import tables
from oljax.results.saving import Destination

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclasses.dataclass(frozen=True, repr=False)
class Aggregation:
    """What `aggregate` returns. Each array has a `round` axis, labelled by the table's index or else counted from 1.

    Attributes:
        forecast: the combined forecast, made before each outcome was known.
        weights: over (round, expert).
        outcome: what happened; NaN where that is not known, as are `loss` and `regret`.
        loss: that of each combined forecast.
        regret: against the best expert, over all rounds so far, those of earlier tables included.
        index: the rows' labels in tables, files and the figure.
    """

    forecast: xr.DataArray
    weights: xr.DataArray
    outcome: xr.DataArray
    loss: xr.DataArray
    regret: xr.DataArray
    index: pd.Index
    _rows: Rows
    _position: Position
    _learned: pd.Index | None

    def __repr__(self) -> str:
        return tables.as_text(*self._tabulate())

    def _repr_html_(self) -> str:
        return tables.as_html(*self._tabulate())

    def _tabulate(self) -> tuple[str, list[tables.Table]]:
        return summary.tabulate(self.summary(), self.forecast, self._rows.known, self.index, self._position)

    def summary(self) -> pd.DataFrame:
        """A row for each forecaster, for their plain average and for the combined forecast.

        Each is judged on the `rows` where it gave a forecast and the outcome is known: by its `mean_loss`, its `rmse`
        in the table's own unit, and the combined forecast's `regret` to it. `weight` is that in the last row.
        """
        return summary.summarise(self, self._rows, self._position.source.scoring)

    def to_dataframe(self) -> pd.DataFrame:
        """The table with each row's combined forecast, loss, regret and weights, rounded to their reliable digits."""
        return sheets.as_frame(self, self._rows, self._position.float64).set_axis(self.index)

    def to_csv(self, path: Destination, *, overwrite: bool = False) -> None:
        """Write `to_dataframe()`. Text that looks like a formula gets a leading `'`."""
        sheets.write(path, overwrite, lambda: sheets.as_csv(self.to_dataframe()))

    def to_excel(self, path: Destination, *, overwrite: bool = False) -> None:
        """Write `to_dataframe()` and `summary()` as the two sheets of an .xlsx file."""
        sheets.write(path, overwrite, lambda: sheets.as_excel(forecasts=self.to_dataframe(), summary=self.summary()))

    def plot(self, *, inches: float | None = 9) -> "dict[str, Axes]":
        """Draw the forecast, the regret and the weights on one time axis. Returns the panels by name."""
        from oljax.aggregation.figure import draw

        return draw(self, self.index, inches)

    def predict(self, forecasts: Any) -> xr.DataArray:
        """Combine new rows, each as if it came next. Nothing is learned."""
        forecasts = self._aligned(forecasts)
        return self.update(forecasts, np.full((len(forecasts), *self.outcome.shape[1:]), np.nan)).forecast

    def update(self, forecasts: Any, outcomes: Any) -> "Aggregation":
        """Go on through new rows, predicting each and then learning from it.

        The result covers the new rows, though `regret` runs on from the earlier ones. A row whose date or label has
        been learned from already is refused.
        """
        source, forecasts = self._position.source, self._aligned(forecasts)
        rows = read_rows(forecasts, np.atleast_1d(outcomes) if np.isscalar(outcomes) else outcomes, source.scoring)
        given, wanted = (each.advice.forecasts.shape[1:] for each in (rows, source.rows))
        if given != wanted:
            raise ValueError(f"each new row of forecasts must have shape {wanted}, not {given}")
        return _go_on(self._position, rows, Labels(forecasts), self._learned)

    def _aligned(self, forecasts: Any) -> Any:
        """One row becomes a table, and named columns are put in the order of the first table's."""
        source = self._position.source
        if hasattr(forecasts, "to_frame"):
            forecasts = forecasts.to_frame().T
        if not hasattr(forecasts, "columns"):
            return [forecasts] if np.ndim(forecasts) == source.rows.advice.forecasts.ndim - 1 else forecasts
        if source.labels.columns is None:
            return forecasts
        if absent := [column for column in source.labels.columns if column not in forecasts.columns]:
            raise ValueError(f"the new forecasts have no column {absent[0]!r}; add it, with NaN if it is missing")
        if added := [column for column in forecasts.columns if column not in source.labels.columns]:
            raise ValueError(f"the column {added[0]!r} is new; drop it, or aggregate the whole table again with it")
        return forecasts[source.labels.columns]


def aggregate(
    forecasts: Any,
    outcomes: Any,
    learner: Learner | None = None,
    *,
    loss: str | Callable[..., Any] = "square",
    quantile: float | None = None,
    gradient_trick: bool | None = None,
    scale: float | None = None,
    names: Iterable[Any] | None = None,
    seed: int = 0,
    precision: str = "float64",
) -> Aggregation:
    """Combine forecasts with weights learned row by row, exactly as `oljax aggregate` does.

    Args:
        forecasts: rounds x experts, oldest first. An expert gets no weight where its forecast is missing (NaN).
        outcomes: one for each round. A row whose outcome is missing is forecast, and nothing is learned from it.
        learner: any of `ol.experts`; `MLPoly()` by default.
        gradient_trick: compete with the best mix, and not only the best expert. On by default, except for
            `AggregatingAlgorithm`.
        seed: for a learner that draws.
        loss, quantile, scale, names: as for `ol.experts.Forecasts`.

    >>> combined = ol.aggregate([[10, 14], [11, 15], [12, 16]], [10, 11, None], names=["good", "high"])
    >>> combined.forecast.values.tolist(), combined.weights.sel(expert="good").values.tolist()
    ([12.0, 11.0, 12.0], [0.5, 1.0, 1.0])
    """
    if isinstance(forecasts, Learner) or isinstance(outcomes, Learner):
        raise TypeError("aggregate takes (forecasts, outcomes, learner), in that order")
    float64 = checks.choice("precision", precision, ("float32", "float64")) == "float64"
    learner = MLPoly() if learner is None else learner
    learner = checks.instance("learner", learner, Learner, "ol.experts.BOA()")
    trick = not isinstance(learner, AggregatingAlgorithm) if gradient_trick is None else gradient_trick
    settings = {"loss": loss, "quantile": quantile, "gradient_trick": trick, "scale": scale}
    for name, value in settings.items():
        checks.unswept(name, value)
    source = Forecasts(forecasts, outcomes, names=names, **settings)  # type: ignore[arg-type]
    return _go_on(Position.start(learner, source, seed, float64), source.rows, source.labels, None)


def _go_on(position: Position, rows: Rows, labels: Labels, learned: pd.Index | None) -> Aggregation:
    learned = history.extended(learned, labels.index, rows.known)
    after, played = position.play(rows)
    index = labels.index
    if index is None or (isinstance(index, pd.RangeIndex) and index.name is None and index.start == 0):
        index = pd.RangeIndex(position.rows + 1, after.rows + 1, name="round")
    rounds = {"round": ("round", (index if labels.index is None else labels.index).to_flat_index().rename("round"))}

    def labelled(name: str, values: np.ndarray, axis: str = "class") -> xr.DataArray:
        return xr.DataArray(values, rounds, ("round", axis)[: values.ndim], name)

    return Aggregation(
        forecast=labelled("forecast", played.forecast),
        weights=labelled("weights", played.weights, "expert").assign_coords(expert=position.source.experts),
        outcome=labelled("outcome", np.where(rows.known, rows.outcomes.T, np.nan).T),
        loss=labelled("loss", played.loss),
        regret=labelled("regret", played.regret),
        index=index,
        _rows=rows,
        _position=after,
        _learned=learned,
    )
