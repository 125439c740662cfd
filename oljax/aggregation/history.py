"""Which rows have been learned from, so that none is learned twice or out of order."""

import numpy as np
import pandas as pd

from oljax.experts.forecasting.tables import is_dated


def extended(learned: pd.Index | None, index: pd.Index | None, known: np.ndarray) -> pd.Index | None:
    """The labels of the rows with outcomes, once a new table's are added."""
    # Unnamed whole numbers are only places in their own table.
    if index is None or (index.name is None and pd.api.types.is_integer_dtype(index)):
        return learned
    new = index.to_flat_index()[known]
    if learned is None:
        return new
    if new.empty:
        return learned
    advice = "give update only the rows that come next (as arrays, if their labels may repeat), or aggregate them all"
    # Where labels repeat already, as with several rows a day, one more is no sign of a mistake.
    if learned.is_unique and (again := new.isin(learned)).any():
        raise ValueError(f"the row {new[again][0]} has been learned from already; {advice}")
    if is_dated(learned) and is_dated(new) and new.min() < learned.max():
        raise ValueError(f"the row {new.min()} comes before {learned.max()}, which has been learned from; {advice}")
    return learned.append(new)
