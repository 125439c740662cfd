"""Reading the choices that a result's methods are given."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from oljax.core import checks
from oljax.results import tables


def place_in_sweep(name: str, value: Any, values: Sequence[Any]) -> int:
    """Where a value lies in a sweep. A number may have been rounded, to float32 or by a print."""
    if isinstance(values[0], str):
        return list(values).index(checks.choice(name, value, values))
    if np.ndim(value) == 0 and np.asarray(value).dtype.kind in "biuf":
        if value in values:
            return list(values).index(value)
        place = int(np.abs(np.asarray(values, float) - float(value)).argmin())
        if isinstance(values[place], float) and np.isclose(values[place], float(value), rtol=1e-6, atol=0):
            return place
    raise ValueError(f"{name} must be one of {', '.join(map(tables.label, values))}, not {value!r}")


def one_or_more(name: str, value: Any) -> list[Any]:
    is_many = isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", None) != 0
    if not (values := list(value) if is_many else [value]):
        raise ValueError(f"{name} is empty; give at least one")
    return values
