"""Reading and checking tables of forecasts, on the host and in float64."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import equinox as eqx
import jax
import numpy as np

from oljax.core import checks
from oljax.core.outcomes import Awake
from oljax.experts.forecasting.scoring import OF_ERRORS, OF_PROBABILITIES, Scoring, over_table

AXES = ("row", "column", "index")


class Advice(Awake):
    """The context of a round: the forecasts, in which those of sleeping experts are placeholders."""

    forecasts: Any


class Labels:
    """A table's index and columns. All labels are equal, so that they never cause a compilation."""

    def __init__(self, table: Any) -> None:
        self.columns = getattr(table, "columns", None)
        self.index = None if self.columns is None else table.index

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Labels)

    def __hash__(self) -> int:
        return 0


class Rows(eqx.Module):
    """Every array has a leading axis of rows. Where the outcome is not `known`, it and the losses are placeholders."""

    advice: Advice
    known: Any
    outcomes: Any
    operands: Any
    losses: Any

    def scored(self) -> np.ndarray:
        """Which experts gave a forecast in a row whose outcome is known."""
        return (self.advice.awake > 0) & self.known[:, None]

    def first(self, rounds: int | None = None) -> "Rows":
        """So many of the rows whose outcome is known; by default all of them."""
        places = np.flatnonzero(self.known)[:rounds]
        return jax.tree.map(lambda leaf: leaf[places], self)


@contextmanager
def in_float64() -> Iterator[None]:
    with jax.enable_x64(True), jax.ensure_compile_time_eval():
        yield


def _read_advice(forecasts: Any, scoring: Scoring) -> Advice:
    if checks.is_traced((forecasts, scoring)):
        raise TypeError("Forecasts reads its data on the host, so they cannot be traced; build it outside jit or grad")
    layouts = [("round", "expert"), ("round", "expert", "outcome")]
    table = checks.array("forecasts", forecasts, *layouts[: 1 if scoring.loss in OF_ERRORS else 2]).astype(float)
    axes, missing = AXES[: table.ndim], np.isnan(table)
    checks.cells("forecasts", table, ~np.isinf(table), axes, "each must be finite, or NaN if it is missing")
    awake = ~missing.reshape(*table.shape[:2], -1).any(axis=2)
    if not awake.any(axis=1).all():
        raise ValueError(f"every forecast is missing at row {awake.any(axis=1).argmin()} (counting from 0); drop it")
    if scoring.loss in OF_PROBABILITIES:
        valid = missing | ((table >= 0) & (table <= 1))
        checks.cells("forecasts", table, valid, axes, f"the {scoring.loss} loss takes probabilities, from 0 to 1")
        if table.ndim == 3:
            sums = table.sum(axis=2)
            checks.cells("the sum of forecasts", sums, ~awake | (abs(sums - 1) < 1e-4), axes[:2], "each must be 1")
    # A copy of a forecast that is present leaves every range and every loss valid.
    present = table[np.arange(len(table)), awake.argmax(axis=1)]
    return Advice(
        awake.astype(float), np.where(awake.reshape(*awake.shape, *[1] * (table.ndim - 2)), table, present[:, None])
    )


def read_rows(forecasts: Any, outcomes: Any, scoring: Scoring) -> Rows:
    advice, index = _read_advice(forecasts, scoring), Labels(forecasts).index
    known, values = _read_outcomes(outcomes, advice.forecasts, scoring)
    if len(values) != len(advice.awake):
        raise ValueError(f"forecasts has {len(advice.awake):,} rows, but outcomes has {len(values):,}")
    if index is not None and hasattr(outcomes, "iloc") and not index.equals(outcomes.index):
        raise ValueError("forecasts and outcomes have different indexes; align them, or pass outcomes.to_numpy()")
    if index is not None and is_dated(index):
        _check_order(index[known])
    operands = scoring.operand(advice.forecasts, values)
    rows = Rows(advice, known, values, operands, losses_of(scoring, operands, values))
    wanted = "each must be finite" + (", so clip probabilities away from 0 and 1" if scoring.loss == "log" else "")
    checks.cells(
        "the loss", rows.losses, (abs(rows.losses) < np.finfo(np.float32).max) | ~rows.scored(), AXES[:2], wanted
    )
    return rows


def is_dated(index: Any) -> bool:
    return getattr(index, "inferred_type", None) in ("datetime64", "datetime", "date", "period")


def _check_order(dates: Any) -> None:
    if (backwards := dates[1:] < dates[:-1]).any():
        raise ValueError(
            f"the row {dates[1:][backwards][0]} comes after a later one, but rows are played in order; "
            "sort them, oldest first, or drop the index"
        )


def losses_of(scoring: Scoring, operands: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """For each round and expert."""
    with in_float64():
        return np.asarray(over_table(scoring, operands, outcomes))


def _read_outcomes(outcomes: Any, forecasts: np.ndarray, scoring: Scoring) -> tuple[np.ndarray, np.ndarray]:
    """Which are known, and their values."""
    if checks.is_traced(outcomes):
        raise TypeError("outcomes cannot be traced; build Forecasts outside jit or grad")
    layouts = [("row",), ("row", "column")]
    values = checks.array("outcomes", outcomes, *layouts[: 2 if callable(scoring.loss) else 1]).astype(float)
    known = ~np.isnan(values).reshape(len(values), -1).any(axis=1)
    values[~known] = 1  # which every named loss takes
    if scoring.loss in OF_PROBABILITIES:
        if forecasts.ndim == 3:
            return known, checks.indices("outcomes", values, forecasts.shape[2], "row")
        return known, checks.labels("outcomes", values, ("row",)).astype(float)
    checks.cells("outcomes", values, np.isfinite(values), AXES[: values.ndim], "each must be finite, or NaN if unknown")
    if scoring.loss == "percentage":
        checks.cells("outcomes", values, values != 0, ("row",), "the percentage loss divides by it, so use another")
    return known, values
