"""An aggregation row by row, for a spreadsheet: short numbers, and text that stays text."""

import io
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from oljax.core.files import replacing
from oljax.experts.forecasting.tables import Rows
from oljax.results import exports
from oljax.results.saving import Destination, destination

if TYPE_CHECKING:
    from oljax.aggregation.aggregation import Aggregation

_EXCEL_ROWS = 2**20


def as_frame(combined: "Aggregation", rows: Rows, float64: bool) -> pd.DataFrame:
    """The forecasters and the outcome as they were given, and then what was worked out."""
    names, weights = combined.weights["expert"].to_index(), combined.weights.values
    # A loss has fewer good digits than a forecast, as it comes from a difference; one that is all rounding is 0.
    digits, noise = (10, 1e-14) if float64 else (6, 1e-7)
    sizes = np.where(rows.scored(), weights * abs(rows.losses), 0).sum(axis=1)
    loss, regret = (
        _rounded(np.where(abs(score.values) <= noise * size, 0, score.values), digits)
        for score, size in ((combined.loss, sizes), (combined.regret, sizes.cumsum()))
    )
    results = {
        "outcome": combined.outcome.values,
        "forecast": _rounded(combined.forecast.values, 14),
        "loss": loss,
        "regret": regret,
        **{f"weight of {name}": column for name, column in zip(names, weights.round(digits).T, strict=True)},
    }
    given = np.where(rows.advice.awake.T > 0, rows.advice.forecasts.T, np.nan).T.swapaxes(0, 1)
    titles = [f"{name} (forecaster)" if name in results else name for name in map(str, names)]
    columns: dict[str, np.ndarray] = {}
    for title, values in [*zip(titles, given, strict=True), *results.items()]:
        columns |= {title: values} if values.ndim == 1 else {f"{title}[{k}]": each for k, each in enumerate(values.T)}
    return pd.DataFrame(columns)


def _rounded(values: np.ndarray, digits: int) -> np.ndarray:
    return np.reshape([float(f"{value:.{digits}g}") for value in values.ravel().tolist()], values.shape)


def row_names(index: pd.Index) -> list[str]:
    """As text, in which a date has no time of day unless it needs one."""
    return [" ".join(map(str, row)) for row in _labels(index, dates_as_text=True).itertuples(index=False)]


def _labels(index: pd.Index, *, dates_as_text: bool) -> pd.DataFrame:
    # Excel has no time zones and no periods.
    as_text = isinstance(index, pd.PeriodIndex) or (isinstance(index, pd.DatetimeIndex) and (dates_as_text or index.tz))
    frame = (index.astype(str) if as_text else index).to_frame(index=False)
    unnamed = ["row"] if index.nlevels == 1 else [f"row {level + 1}" for level in range(index.nlevels)]
    return frame.set_axis([name or other for name, other in zip(index.names, unnamed, strict=True)], axis=1)


def _with_labels(frame: pd.DataFrame, *, dates_as_text: bool) -> pd.DataFrame:
    labels = _labels(frame.index, dates_as_text=dates_as_text)
    labels = labels.rename(columns=lambda name: f"{name} (row)" if name in frame else name)
    return pd.concat([labels, frame.reset_index(drop=True)], axis=1)


def as_csv(frame: pd.DataFrame) -> bytes:
    text = exports.as_csv(_with_labels(frame, dates_as_text=True))
    # Excel reads a CSV file as UTF-8 only if it has a BOM.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def as_excel(**frames: pd.DataFrame) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    def cell(sheet: Any, value: Any) -> Any:
        if pd.isna(value) is True:
            return None
        if isinstance(value, pd.Timestamp):
            return value.date() if value == value.normalize() else value
        if isinstance(value, int | float):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", str(value)))
        text.data_type = "s"  # or what starts with = is a formula
        return text

    if max(map(len, frames.values())) >= _EXCEL_ROWS:
        raise ValueError(f"an Excel sheet holds {_EXCEL_ROWS - 1:,} rows under its header; write CSV instead")
    book, file = Workbook(write_only=True), io.BytesIO()
    for title, frame in frames.items():
        sheet, table = book.create_sheet(title), _with_labels(frame, dates_as_text=False)
        sheet.column_dimensions["A"].width = 20  # or a date shows as ###
        for row in (table.columns, *table.itertuples(index=False)):
            sheet.append([cell(sheet, value) for value in row])
    book.save(file)
    return file.getvalue()


def write(path: Destination, overwrite: bool, make: Callable[[], bytes]) -> None:
    """Whole or not at all. An earlier export is not replaced unasked, since people go on working in these files."""
    with replacing(destination(path, overwrite, "empty", lambda _: False)) as temporary:
        temporary.write_bytes(make())
