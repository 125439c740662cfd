"""A class given by its table of labels."""

from collections.abc import Iterable, Mapping
from typing import Any

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.classes import bits, naming
from oljax.classes.base import Hypotheses, check_table_size
from oljax.core import checks
from oljax.core.parts import Names


class HypothesisClass(Hypotheses):
    """The class whose hypothesis h gives point x the label `table[h][x]`: -1/+1, 0/1 or a boolean.

    Rows keep their numbers, but a repeated row counts once in learners, bounds and uniform draws.

    Args:
        table: a list of rows, an array, a DataFrame, or a dict of rows by name, each a list or a dict by point.
        names: the hypotheses' names; by default the DataFrame's index or the dict's keys.
        point_names: the points' names; by default the DataFrame's columns or the rows' keys.

    >>> H = ol.classes.HypothesisClass([[0, 0], [0, 1], [0, 1]], names=["never", "second", "copy"])
    >>> len(H), H.points, len(H.distinct())
    (3, 2, 2)
    """

    size: int = eqx.field(static=True)
    points: int = eqx.field(static=True)
    columns: Any = eqx.field(repr=False)
    row_names: Names = eqx.field(repr=False)
    column_names: Names = eqx.field(repr=False)
    first_copies: Any = eqx.field(repr=False)
    without_repeats: "HypothesisClass | None" = eqx.field(repr=False)

    def __init__(
        self, table: Any, names: Iterable[Any] | None = None, point_names: Iterable[Any] | None = None
    ) -> None:
        if checks.is_traced(table):
            raise TypeError("a class's table must be concrete: build the class outside jit and vmap")
        if len(shape := getattr(table, "shape", ())) == 2:
            check_table_size(*shape)
        table, index, header = _unlabelled(table)
        rows = checks.labels("the class's table", table, ("row", "column"))
        self.size, self.points = rows.shape
        self.columns = bits.pack_columns(rows)
        self.row_names = Names(checks.names(names, self.size, "hypotheses") or naming.from_axis(index))
        self.column_names = Names(checks.names(point_names, self.points, "points") or naming.from_axis(header))
        self.first_copies = _first_copies(bits.pack(rows))
        self.without_repeats = None
        if self.first_copies is not None:
            kept = self.names and [self.names[row] for row in self.first_copies]
            self.without_repeats = HypothesisClass(rows[self.first_copies], kept, self.point_names)

    @property
    def names(self) -> tuple[str, ...] | None:
        return self.row_names.texts

    @property
    def point_names(self) -> tuple[str, ...] | None:
        return self.column_names.texts

    @property
    def table(self) -> np.ndarray:
        octets = np.asarray(self.columns).view(np.uint8)
        return np.unpackbits(octets, axis=1, count=self.size, bitorder="little").view(bool).T

    def predict(self, context: Any) -> Array:
        return jnp.asarray(self.columns)[context]

    def label(self, hypothesis: Any, context: Any) -> Array:
        return bits.bit(jnp.asarray(self.columns)[context, hypothesis >> 5], hypothesis)

    def distinct(self) -> Hypotheses:
        return self if self.without_repeats is None else self.without_repeats

    def distinct_rows(self) -> Any:
        return range(self.size) if self.first_copies is None else self.first_copies


def _unlabelled(table: Any) -> tuple[Any, Any, Any]:
    """The rows, and the labels of each axis if it has any."""
    if hasattr(table, "columns"):
        return table, getattr(table, "index", None), table.columns
    if not isinstance(table, Mapping):
        return table, None, None
    if any(map(callable, table.values())):
        raise TypeError("a class's table holds labels; for functions, use ol.classes.tabulate(functions, points)")
    keyed = {name: dict(row) for name, row in table.items() if hasattr(row, "keys")}
    points = list(dict.fromkeys(point for row in keyed.values() for point in row))
    for name, row in keyed.items():
        if missing := [point for point in points if point not in row]:
            raise ValueError(f"the hypothesis {name!r} has no label for the point {missing[0]!r}")
    rows = [[keyed[name][point] for point in points] if name in keyed else row for name, row in table.items()]
    return rows, list(table), points or None


def _first_copies(packed: np.ndarray) -> np.ndarray | None:
    """The rows that repeat no earlier one, or None if that is all of them."""
    # Sorting hashes is twenty times faster than sorting rows, and rows with different hashes differ.
    weights = np.random.default_rng(0).integers(2**63, size=packed.shape[1], dtype=np.uint64)
    if np.diff(np.sort(packed @ weights)).all():
        return None
    firsts = np.unique(packed.view(f"V{4 * packed.shape[1]}").ravel(), return_index=True)[1]
    return np.sort(firsts) if len(firsts) < len(packed) else None
