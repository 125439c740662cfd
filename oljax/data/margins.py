"""Rows at the top and the bottom of a sheet's table that are not data."""

import re
from collections.abc import Collection

import numpy as np

from oljax.data.layout import HEAD_ROWS, names_or_data
from oljax.data.numeric import parse
from oljax.data.spelling import DECORATED, MISSING, is_number, is_value, key, tidy
from oljax.data.table import Table

_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average|avg)\b[ :]*(\(.*\)|of .*)?", re.IGNORECASE)


def refuse_doubtful_header(table: Table, mentioned: Collection[str], words: Collection[str]) -> None:
    """Raise unless something shows that a first row of text holds names: a row of categories looks just the same.

    A name shows itself by standing above values, or by being `mentioned` in an option. `words` count as values.
    """
    if table.header_row is None:
        return

    def is_data(text: str) -> bool:
        return is_value(text) or text.casefold() in words or bool(DECORATED.fullmatch(text))

    head, shown, recurring = table.cells.head(HEAD_ROWS), 0, []
    head = head[(head != table.names).any(axis=1)]  # A repeated header has an error of its own.
    for column, name in enumerate(table.names):
        if not name or name.casefold() in (*MISSING, *words):
            continue
        if table.is_numeric(column):
            shown += int(table[column].notna().any())
            continue
        texts = list(map(tidy, head.iloc[:, column]))
        filled = [text for text in texts if text.casefold() in words or text.casefold() not in MISSING]
        if name in texts:
            recurring.append(name)
        elif key(name) in map(key, mentioned) or (
            not is_data(name) and 2 * sum(map(is_data, filled)) >= len(filled) > 0
        ):
            shown += 1
    if shown < max(1, len(recurring)):
        doubt = f"{recurring[0]!r} is also a value of its column" if recurring else "it looks like the rows below it"
        raise names_or_data(table.name, table.header_row, doubt)


def refuse_units(table: Table) -> None:
    """Raise if the first row has only words, above columns of numbers."""
    columns = range(len(table.names))
    if len(table) < 3 or table.row_numbers is None or any(is_value(table.text(0, column)) for column in columns):
        return
    numeric = [column for column in columns if is_number(table.text(1, column)) and is_number(table.text(2, column))]
    if len(numeric) >= 2:
        fix = ("header", int(table.row_numbers[0]), "if it holds the columns' names")
        raise table.error(0, None, "this row has no numbers; if it holds units, remove it", fix)


def refuse_totals(table: Table) -> None:
    """Raise if the last row sums up the others, by its caption or by its numbers."""
    last, columns = len(table) - 1, range(len(table.names))
    if last < 2 or table.row_numbers is None:
        return
    fixes = ("rows", last, "to leave it out"), ("rows", last + 1, "if it is data")
    for column in columns:
        text = table.text(last, column)
        if _SUMMARY.fullmatch(text) and (table[column] == table[column].iat[last]).sum() == 1:
            raise table.error(last, column, f"{text!r} looks like a row of totals", *fixes)
    sums = 0
    for column in columns:
        if is_number(table.text(last, column)):
            values = parse(table, column)[0]
            if not np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-3):
                return
            sums += int(np.count_nonzero(np.nan_to_num(values[:-1])) > 2)
    if sums >= 2:
        raise table.error(last, None, "each number is the sum of those above it, like a row of totals", *fixes)
