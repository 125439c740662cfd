"""Estimates and their uncertainty."""

from bisect import bisect_left
from functools import lru_cache
from typing import Any

import numpy as np

RISK = 0.05
"""The chance that an interval misses."""
_ENDS = RISK / 2, 1 - RISK / 2


def interval(mean: Any, stderr: Any, size: int, family: int = 1) -> tuple[Any, Any]:
    """Student's 95% confidence interval, widened so that `family` of them hold together (Bonferroni)."""
    from scipy.special import stdtrit

    half_width = stdtrit(size - 1, 1 - RISK / (2 * family)) * stderr
    return mean - half_width, mean + half_width


def p_value(mean: float, stderr: float, size: int, family: int = 1) -> float:
    """Two-sided, for a true mean of 0. It is below 0.05 exactly when `interval` leaves out 0."""
    from scipy.special import stdtr

    if stderr == 0:
        return float(mean == 0)
    return float(np.minimum(1, 2 * family * stdtr(size - 1, -abs(mean) / stderr)))


def quantile(ordered: np.ndarray, level: float) -> tuple[float, float, float]:
    """A quantile of a sorted sample, and the two order statistics that enclose the true one under any law.

    An end is infinite when the sample is too small to bound the quantile on that side.
    """
    size = len(ordered)
    # Ranks count from 1. Rounding keeps 0.07 * 100 from becoming rank 8.
    rank = max(1, int(np.ceil(round(level * size, 6))))
    low, high = _enclosing_ranks(size, float(level))
    return (
        float(ordered[rank - 1]),
        float(ordered[low - 1]) if low > 0 else -np.inf,
        float(ordered[high]) if high < size else np.inf,
    )


@lru_cache
def _enclosing_ranks(size: int, level: float) -> list[int]:
    """The 2.5% and 97.5% quantiles of the number of draws below the true quantile."""
    from scipy.special import bdtr

    return [bisect_left(range(size), share, key=lambda count: bdtr(count, size, level)) for share in _ENDS]


def proportion(count: int, size: int) -> tuple[float, float, float]:
    """A share and its Clopper-Pearson interval, which holds even for an event that was never seen."""
    from scipy.special import betaincinv

    low = betaincinv(count, size - count + 1, RISK / 2) if count else 0.0
    high = betaincinv(count + 1, size - count, 1 - RISK / 2) if count < size else 1.0
    return count / size, float(low), float(high)
