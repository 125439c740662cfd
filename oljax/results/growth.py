"""How fast a mean grows with the number of rounds."""

import math
from typing import Any, NamedTuple

import numpy as np

from oljax.core.summaries import Moments
from oljax.results.statistics import interval

GROWTH_COLUMNS = ("exponent", "stderr", "ci_low", "ci_high", "looks_like", "first_round", "last_round", "note")

# a + b (T^p - 1) / p is log T at p = 0, sqrt T at 1/2 and T at 1. Each name takes the powers within 1/8 of its own.
_EDGES = np.array([-3, -1, 1, 3, 5, 7, 9]) / 8
_SHAPES = (
    *("bounded", "between bounded and log T", "log T", "between log T and sqrt T"),
    *("sqrt T", "between sqrt T and T", "T", "faster than T"),
)
_FLAT = 0.02  # a slope on log-log axes that log T stays above at any length of game


class Path(NamedTuple):
    """The mean of `games` games at some rounds, and over (round, game) the values of all of them or of the first."""

    rounds: np.ndarray
    mean: np.ndarray
    sample: np.ndarray
    games: int

    def since(self, first: float) -> "Path":
        used = self.rounds >= first
        return Path(self.rounds[used], self.mean[used], self.sample[used], self.games)

    def stderr(self, weights: np.ndarray) -> Any:
        """Of weights @ mean. Summing within each game first allows for any correlation between its rounds."""
        moments = Moments.of(weights @ self.sample)
        return moments.stderr * math.sqrt(moments.size / self.games)

    def limits(self, weights: np.ndarray) -> tuple[Any, Any]:
        """The interval of weights @ mean; with one game, the value itself."""
        value = weights @ self.mean
        return interval(value, self.stderr(weights), self.sample.shape[-1]) if self.games > 1 else (value, value)


def fit(path: Path) -> dict[str, Any]:
    """The least-squares slope of log(mean) against log(round), with its interval by the delta method."""
    exponent, stderr, note = math.nan, math.nan, ""
    if (path.mean > 0).all():
        logs = np.log(path.rounds) - np.log(path.rounds).mean()
        weights = logs / (logs @ logs)
        exponent = float(weights @ np.log(path.mean / path.mean[0]))
        spread = Moments.of(path.sample).stderr * math.sqrt(path.sample.shape[-1] / path.games)
        # Near 0 the logarithm is far from straight, and the delta method fails.
        if (interval(path.mean, spread, path.games)[0] <= 0).any():
            note = "The mean is too near 0 for an interval; play more games."
        else:
            stderr = float(path.stderr(weights / path.mean))
    else:
        note = "The mean is not positive throughout, so it has no exponent."
    limits = interval(exponent, stderr, path.sample.shape[-1])
    ends = int(path.rounds[0]), int(path.rounds[-1])
    return dict(zip(GROWTH_COLUMNS, (exponent, stderr, *limits, _shape(path), *ends, note), strict=True))


def _shape(path: Path) -> str:
    """Judged from the rise over the second half against that over the first, on which an added constant has no effect.

    The exponent cannot tell: 20 log T - 100 has the slope of sqrt T around T = 1,000.
    """
    logs = np.log(path.rounds)
    places = [0, int(abs(logs - (logs[0] + logs[-1]) / 2).argmin()), len(logs) - 1]
    first, middle, last = np.eye(3)
    three = Path(path.rounds[places], path.mean[places], path.sample[places], path.games)
    if three.limits(last - first)[1] <= _FLAT * (logs[-1] - logs[0]) * abs(path.mean[-1]):
        return "bounded"
    if len(set(places)) < 3 or three.limits(middle - first)[0] <= 0:
        return "unclear"
    powers = three.rounds[None, :] ** _EDGES[:, None]
    ratios = (powers @ (last - middle)) / (powers @ (middle - first))
    low, high = three.limits((last - middle) - ratios[:, None] * (middle - first))
    fitting = _SHAPES[(low > 0).sum() : (high >= 0).sum() + 1]
    named = [shape for shape in fitting if not shape.startswith("between")] or fitting
    return " or ".join(named) if 0 < len(named) <= 2 else "unclear"
