"""Which of the first rows of a file are titles, which names the columns, and where the data starts."""

from collections import Counter
from typing import NamedTuple

from oljax.data.errors import DataError
from oljax.data.spelling import is_value

HEAD_ROWS = 200


class Layout(NamedTuple):
    """`start` rows come before the data. `names` is None without a header."""

    names: list[str] | None
    start: int


def head_length(header: bool | int | None) -> int:
    return HEAD_ROWS + (header or 0)


def find_layout(name: str, head: list[list[str]], header: bool | int | None) -> Layout:
    filled = [place for place, row in enumerate(head) if any(row)]
    if not filled:
        raise DataError(f"{name} is empty")
    if not isinstance(header, bool | None):
        if header - 1 not in filled:
            raise DataError(f"{name}, row {header}: the header is empty", [("header", filled[0] + 1, "or a later row")])
        return Layout(head[header - 1], header)
    width = max(Counter(_count(head[place]) for place in filled).items(), key=lambda pair: pair[::-1])[0]
    first = next((place for place in filled if not _is_title(head, place, width)), filled[0])
    row, titled = head[first], first != filled[0]
    if header is False:
        # A short row is a title, and not a faulty row of data, only if it is one text above a column of values.
        plain = all(_count(head[place]) == 1 for place in filled if place < first) and is_value(row[0])
        return Layout(None, first if plain else filled[0])
    doubt = next((f"column {number} holds {cell!r}" for number, cell in enumerate(row, 1) if is_value(cell)), None)
    if doubt is None or (header and not titled):
        return Layout(row, first + 1)
    doubt += f", and row {filled[0] + 1} is too short to name every column" * titled
    raise names_or_data(name, first + 1, doubt, first + 1 if titled else True)


def names_or_data(name: str, row: int, doubt: str, header: bool | int = True) -> DataError:
    fixes = [("header", header, "if it names the columns"), ("header", False, "if it is data")]
    return DataError(f"{name}, row {row}: this row could be names or data, since {doubt}", fixes)


def _count(row: list[str]) -> int:
    return sum(map(bool, row))


def _is_title(head: list[list[str]], place: int, width: int) -> bool:
    """A title, a comment, or a detail of the export such as `Created,2024-05-01`."""
    row = head[place]
    cells = [cell for cell in row if cell]
    margin = min(next(column for column, cell in enumerate(other) if cell) for other in head if any(other))
    if is_value(cells[0]) or len(cells) >= width:
        return False
    if not row[margin]:  # Names of groups of columns, unless only the corner above an index is blank.
        return len(cells) < width - 1
    before_gap = any(not any(later) for later in head[place + 1 : place + 10])
    return len(cells) == 1 or cells[0].startswith("#") or (len(cells) == 2 and (width > 3 or before_gap))
