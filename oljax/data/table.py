"""Named columns of cells, which know their place in the source."""

import difflib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from oljax.data.errors import DataError, Fix
from oljax.data.spelling import decimal_mark, key, tidy


@dataclass
class Table:
    """Columns are referred to by position. A column that has no name in its header has the name ""."""

    name: str
    cells: pd.DataFrame
    names: list[str]
    stated_decimal: str | None = None
    # The rows of data and of names as a spreadsheet numbers them; None where the source is no sheet.
    row_numbers: np.ndarray | None = None
    header_row: int | None = None
    # An array has no column that names its rows.
    may_have_index: bool = True
    _distinct: dict[int, tuple[np.ndarray, list[Any]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.cells.empty:
            raise DataError(f"{self.name} has no rows of data")

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, column: int) -> pd.Series:
        return self.cells.iloc[:, column]

    def is_numeric(self, column: int) -> bool:
        return self[column].dtype.kind in "biuf"

    def distinct(self, column: int) -> tuple[np.ndarray, list[Any]]:
        """Each row's place among the column's distinct cells, and those cells with their text tidied."""
        if column not in self._distinct:
            cells = self[column]
            try:
                codes, values = pd.factorize(cells)
            except TypeError:  # cells that are lists or the like
                codes, values = pd.factorize(cells.map(str))
            values = [tidy(value) if isinstance(value, str) else value for value in values.tolist()]
            self._distinct[column] = np.where(codes < 0, len(values), codes), values + [""] * int((codes < 0).any())
        return self._distinct[column]

    def text(self, row: int, column: int) -> str:
        cell = self.cells.iat[row, column]
        return "" if pd.isna(cell) is True else tidy(cell)

    @cached_property
    def decimal(self) -> str | None:
        return self.stated_decimal or decimal_mark(self._texts())

    def _texts(self) -> Iterator[str]:
        for column in range(len(self.names)):
            if not self.is_numeric(column):
                yield from (value for value in self.distinct(column)[1] if isinstance(value, str))

    def handle(self, column: int) -> str | int:
        """What an option should call the column."""
        name = self.names[column]
        return name if name and self.names.count(name) == 1 else column

    def error(self, row: int | None, column: int | None, cause: str, *fixes: Fix) -> DataError:
        place = [self.name]
        if row is not None:
            place.append(f"row {row} (counting from 0)" if self.row_numbers is None else f"row {self.row_numbers[row]}")
        if column is not None:
            place.append(f"column {self.names[column]!r}" if self.names[column] else f"column {column + 1}")
        return DataError(f"{', '.join(place)}: {cause}", list(fixes))

    def find(self, option: str, wanted: Any) -> int:
        """A column by its name, in any case, or by its position from 0."""
        if isinstance(wanted, bool) or not isinstance(wanted, str | Integral):
            raise TypeError(f"{option} must give a column's name or position, not {wanted!r}")
        text, count = tidy(wanted), len(self.names)
        found = [place for place, name in enumerate(self.names) if name == text]
        found = found or [place for place, name in enumerate(self.names) if key(name) == key(text)]
        if text.removeprefix("-").isdecimal() and -count <= int(text) < count:
            position = int(text) % count
            if isinstance(wanted, Integral) and found and found != [position]:
                fixes = (option, text, "for the name"), (option, position - count, "for the position")
                raise self.error(None, None, f"{wanted} is the name of one column and the position of another", *fixes)
            found = found or [position]
        if len(found) > 1:
            raise self.error(None, found[0], "several columns have this name", (option, found[0], "for the first"))
        if not found:
            shown = ", ".join(map(repr, self.names[:30])) + ", ..." * (count > 30)
            close = difflib.get_close_matches(text, self.names, n=1)
            cause = f"there is no column {wanted!r}; the columns are {shown}"
            raise self.error(None, None, cause, *((option, name, "if that was meant") for name in close))
        return found[0]

    def find_all(self, option: str, wanted: Any) -> list[int]:
        return [self.find(option, each) for each in listed(wanted)]

    def names_of(self, columns: list[int]) -> list[str]:
        """The names of columns that are used, each of which needs its own."""
        times = Counter(self.names[column] for column in columns)
        for column in columns:
            if not self.names[column] or times[self.names[column]] > 1:
                cause = "several columns have this name" if self.names[column] else "it has values but no name"
                raise self.error(None, column, f"{cause}; mend the header", ("drop", column, "to leave it out"))
        return [self.names[column] for column in columns]


def listed(value: Any) -> list[Any]:
    return [] if value is None else list(value) if pd.api.types.is_list_like(value) else [value]


def table_of_sheet(
    name: str, cells: pd.DataFrame, names: list[str] | None, start: int, decimal: str | None, rows: int | None
) -> Table:
    """The cells below the first `start` rows, less empty rows and the columns with neither name nor values."""
    blank = np.array([_is_blank(cells[column]) for column in cells]).T
    kept = np.flatnonzero(~blank.all(axis=1))[:rows]
    if len(kept) < len(cells):
        cells, blank = cells.iloc[kept], blank[kept]
    padded = (names or []) + [""] * cells.shape[1]
    columns = [column for column in range(cells.shape[1]) if padded[column] or not blank[:, column].all()]
    used = [padded[column] if names else str(place) for place, column in enumerate(columns)]
    cells = cells.iloc[:, columns].reset_index(drop=True)
    return Table(name, cells, used, decimal, kept + start + 1, start if names else None)


def _is_blank(cells: pd.Series) -> np.ndarray:
    if cells.dtype.kind in "biufM":
        return cells.isna().to_numpy()
    return (cells.isna() | (cells.astype(str).str.strip() == "")).to_numpy(bool)
