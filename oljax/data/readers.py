"""The four kinds of table, each read into what its environment or class takes."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, TypedDict, Unpack

import numpy as np
import pandas as pd

from oljax.data.categories import features, labels
from oljax.data.index import dated_index, row_index
from oljax.data.margins import refuse_doubtful_header, refuse_totals, refuse_units
from oljax.data.numeric import matrix, numbers
from oljax.data.roles import Roles, assign_roles
from oljax.data.sources import read_table
from oljax.data.spelling import TRUTHS, tidy
from oljax.data.table import Table, listed

Column = str | int
Columns = Column | Sequence[Column] | None
_SIGNS = {**TRUTHS, "yes": 1.0, "no": 0.0, "+": 1.0, "-": -1.0}


class Options(TypedDict, total=False):
    """What every reader takes. None is the same as leaving an option out."""

    columns: Columns
    drop: Columns
    index: Columns
    rows: int | None
    header: bool | int | None
    sheet: str | int | None
    sep: str | None
    decimal: str | None
    encoding: str | None


class ForecastTable(NamedTuple):
    forecasts: pd.DataFrame
    outcomes: pd.Series


class ExampleTable(NamedTuple):
    features: pd.DataFrame
    labels: pd.Series


class HypothesisTable(NamedTuple):
    table: pd.DataFrame
    names: tuple[str, ...] | None


def losses(source: Any, **options: Unpack[Options]) -> pd.DataFrame:
    """A row for each round and a column for each expert or arm, for `ol.experts.RecordedLosses`.

    Args:
        source: the path of a CSV, TSV, .xlsx, .parquet or .npy file, a DataFrame or an array.
        columns: the columns to use, by name or by position from 0; by default all but those of dates and ids.
        drop: columns to leave out.
        index: the column that names the rows, or False if every column is data.
        rows: use only so many rows of data.
        header: True, False, or the row of names as a spreadsheet numbers it.
        sheet: an Excel sheet's name, or its position from 0.
        sep: the character between fields.
        decimal: "." or ",".
        encoding: that of a text file; UTF-8 by default.

    >>> table = ol.data.losses({"round": [1, 2, 3], "ann": [0, 1, 0], "bob": [1, 1, 0]})
    >>> ol.experts.RecordedLosses(table).names
    ('ann', 'bob')
    """
    table, _, roles = _open(source, options)
    values = _numbers(table, roles)
    # Whole 0s and 1s tell the environment that the losses are binary, which some guarantees need.
    values = values.astype(np.int8) if all(((each == 0) | (each == 1)).all() for each in values.T) else values
    return pd.DataFrame(values, row_index(table, roles.naming), table.names_of(roles.data), copy=False)


def forecasts(
    source: Any, outcome: Column, *, date_format: str | None = None, **options: Unpack[Options]
) -> ForecastTable:
    """Forecasts and their outcomes, for `ol.aggregate(*...)` or `ol.experts.Forecasts(*...)`.

    A missing forecast or outcome is NaN. Rows that have neither, such as dates to come, are left out.

    Args:
        outcome: the column of what happened.
        date_format: the dates' strptime format, where they can be read in two ways.
        options: as for `losses`.

    >>> table = {"day": ["2024-05-01", "2024-05-02"], "low": [8, 9], "high": [12, 14], "actual": [10, 13]}
    >>> ol.experts.Forecasts(*ol.data.forecasts(table, outcome="actual")).experts
    ['low', 'high']
    """
    table, (target,), roles = _open(source, options, outcome=outcome)
    values = _numbers(table, roles, missing=True)
    absent = np.isnan(values)
    if absent.all(axis=0).any():
        column = roles.data[absent.all(axis=0).argmax()]
        raise table.error(None, column, "it has no forecasts", ("drop", table.handle(column), "to leave it out"))
    outcomes, index = numbers(table, target, missing=True), dated_index(table, roles.naming, date_format)
    known, bare = ~np.isnan(outcomes), absent.all(axis=1)
    if not known.any():
        raise table.error(None, target, "it has no outcomes to learn from")
    if (bare & known).any():
        raise table.error(int((bare & known).argmax()), None, "every forecast is missing; remove the row")
    frame = pd.DataFrame(values, index, table.names_of(roles.data), copy=False)
    series = pd.Series(outcomes, index, name=table.names[target], copy=True)
    return ForecastTable(frame[~bare], series[~bare]) if bare.any() else ForecastTable(frame, series)


def examples(
    source: Any, label: Column, *, positive: Any = None, categories: Columns = None, **options: Unpack[Options]
) -> ExampleTable:
    """Features and labels, for `ol.classification.Examples(*...)` or `ol.contextual.MulticlassRewards(*...)`.

    A column of text becomes a feature `column=value` for each of its values.

    Args:
        label: the column of labels.
        positive: the one of two labels that becomes +1, or a list of those among many; the rest become -1.
            Without it the labels stay as they are.
        categories: columns to take as categories exactly as they are written, even if they hold numbers.
        options: as for `losses`.

    >>> table = {"size": [2.5, 4.0], "cap": ["red", "brown"], "kind": ["toxic", "edible"]}
    >>> features, labels = ol.data.examples(table, label="kind", positive="toxic")
    >>> list(features), labels.tolist()
    (['size', 'cap=brown', 'cap=red'], [1, -1])
    """
    table, (target,), roles = _open(source, options, categories, label=label)
    stated = table.find_all("categories", categories)
    names, values = features(table, roles.data, stated)
    index = row_index(table, roles.naming)
    return ExampleTable(
        pd.DataFrame(matrix(values), index, names, copy=False),
        pd.Series(labels(table, target, positive, target in stated), index, name=table.names[target]),
    )


def hypotheses(source: Any, **options: Unpack[Options]) -> HypothesisTable:
    """A row for each hypothesis and a column for each point, for `ol.classes.HypothesisClass(*...)`.

    Cells are 0/1, -1/+1, +/-, yes/no or true/false. A first column of text names the hypotheses. The options are
    those of `losses`.

    >>> H = ol.classes.HypothesisClass(*ol.data.hypotheses({"name": ["never", "late"], "x": [0, 0], "y": [0, 1]}))
    >>> H.names, H.points
    (('never', 'late'), 2)
    """
    table, _, roles = _open(source, options, words=_SIGNS)
    values = _numbers(table, roles, words=_SIGNS)
    # A 0 among -1s, or a dash among 0s, is more likely a missing value than a label.
    negative = -1 if (values == -1).sum() > (values == 0).sum() else 0
    if len(faults := np.argwhere((values != 1) & (values != negative))):
        row, column = faults[0][0], roles.data[faults[0][1]]
        cause = f"{table.text(row, column)!r} is not a label; they must be all 0 and 1, or all -1 and +1"
        raise table.error(row, column, cause)
    index = row_index(table, roles.naming)
    names = None if isinstance(index, pd.RangeIndex) and not roles.naming else tuple(map(tidy, index))
    if names and (faulty := pd.Index(names).duplicated() | (pd.Index(names) == "")).any():
        row = int(faulty.argmax())
        raise table.error(row, None, f"each hypothesis needs a name of its own, but this one has {names[row]!r}")
    return HypothesisTable(pd.DataFrame(values > 0, index, table.names_of(roles.data)), names)


def _open(
    source: Any, options: Options, categories: Columns = None, words: Collection[str] = (), **target: Column
) -> tuple[Table, list[int], Roles]:
    if unknown := [option for option in options if option not in Options.__annotations__]:
        raise TypeError(f"there is no option {unknown[0]!r}; the options are {', '.join(Options.__annotations__)}")
    reading: dict[str, Any] = dict(options)
    columns, drop, index = (reading.pop(option, None) for option in ("columns", "drop", "index"))
    table = read_table(source, **reading)
    if options.get("header") is None:
        given = (each for option in (columns, drop, index, categories, *target.values()) for each in listed(option))
        refuse_doubtful_header(table, [each for each in given if isinstance(each, str)], words)
    refuse_units(table)
    if options.get("rows") is None:
        refuse_totals(table)
    targets = [table.find(option, column) for option, column in target.items()]
    stated = table.find_all("categories", categories) if "label" in target else None
    return table, targets, assign_roles(table, targets, columns, drop, index, stated)


def _numbers(table: Table, roles: Roles, **rules: Any) -> np.ndarray:
    def read(column: int) -> np.ndarray:
        return numbers(table, column, ("drop", table.handle(column), "to leave the column out"), **rules)

    return matrix([read(column) for column in roles.data])
