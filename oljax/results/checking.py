"""Checking bounds, proven or conjectured, against a result's games."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.results.base import ResultBase
from oljax.results.claims import ROUNDING, Claim
from oljax.results.origins import Origin

if TYPE_CHECKING:
    import pandas as pd

Conjecture = Bound | float | Callable[[Any], Any]

_COLUMNS = (
    *("metric", "formula", "source", "kind", "delta", "applies", "failed_conditions", "limit", "mean", "games_above"),
    *("tightest_game", "tightest_score", "tightest_limit", "reason", "verdict"),
)
_SUMS_OF_LOSSES = ("expected_loss", "loss", "mistakes")


class BoundChecks(ResultBase):
    def check_bounds(
        self, conjecture: Conjecture | Sequence[Conjecture] | None = None, *, learner: str | None = None
    ) -> "pd.DataFrame":
        """Judge each learner's guarantees by the games' final scores: a row for each bound and sweep value.

        The `verdict` is "holds", "violated", "inconclusive", "asymptotic", "does not apply" or "not checked", and
        `reason` says why. `tightest_game` is the game furthest above its limit, or else nearest to it.

        Args:
            conjecture: what to judge in place of the guarantees: an `ol.Bound`, a limit on the headline in every
                game (a number, or a function of the number of rounds), or a list of these.
            learner: the only learner to judge.

        >>> H = ol.classes.thresholds(7)
        >>> result = ol.simulate(ol.classification.Halving(H), ol.classification.MistakeTree(H), rounds=4, games=2)
        >>> result.check_bounds().verdict.item()
        'holds'
        >>> result.check_bounds(2).reason.item()
        'game 0 has mistakes = 3, above 2'
        """
        import pandas as pd

        labels = list(itertools.product(*self.coords.values()))
        if learner is not None:
            checks.choice("learner", learner, self.coords["learner"])
        origins = {origin.cells: origin for origin in self.origins if learner in (None, labels[origin.cells[0]][0])}
        claims = self.claims if conjecture is None else self._conjectured(conjecture, list(origins.values()))
        rows = []
        for claim in (claim for claim in claims if claim.cells in origins):
            scores = self._finals(origins[claim.cells]).get(claim.metric)
            columns = claim.judge(scores, self._allowance(claim.metric, origins[claim.cells]))
            rows += [(cell, columns) for cell in claim.cells]
        rows.sort(key=lambda row: row[0])
        index = pd.DataFrame([labels[cell] for cell, _ in rows], columns=list(self.coords)).set_index([*self.coords])
        frame = pd.DataFrame([columns for _, columns in rows], index=index.index, columns=_COLUMNS)
        return frame.astype({"games_above": "Int64", "tightest_game": "Int64", "applies": bool})

    def _finals(self, origin: Origin) -> dict[str, np.ndarray]:
        return {name: scores.final[origin.cells[0]] for name, scores in self.scores.items()}

    def _allowance(self, metric: str, origin: Origin) -> Any:
        """How far rounding may take each game's score past its limit."""
        finals = self._finals(origin)
        if metric not in finals or finals[metric].ndim > 1:
            return 0
        size = np.abs(finals[metric])
        if size.dtype.kind != "f":
            return 1e-9 * size  # A count is exact, so only its limit is rounded.
        low, high = origin.loss_range
        # Losses of both signs cancel in their sum, and their rounding errors do not.
        sums = [finals[name] for name in (metric, *_SUMS_OF_LOSSES) if name in _SUMS_OF_LOSSES and name in finals]
        if sums and low >= 0:
            return ROUNDING * np.maximum(size, sums[0])
        most = origin.rounds * max(abs(low), abs(high))
        return ROUNDING * np.maximum(size, most if math.isfinite(most) else 0)

    def _conjectured(self, conjectures: Any, origins: Sequence[Origin]) -> Iterator[Claim]:
        for conjecture in conjectures if isinstance(conjectures, list | tuple) else [conjectures]:
            bound = _as_bound(conjecture, self.metrics[0])
            for name in bound.metrics:
                self._metric(name)
            if self.scores[bound.metric].axes:
                raise ValueError(f"{bound.metric} has several values for each game; bound a metric that has one")
            for origin in origins:
                claim = Claim.of(bound, origin.cells, origin.rounds, self._finals(origin))
                if claim.limit.size not in (1, self.games) or (bound.applies and np.isnan(claim.limit).any()):
                    raise ValueError(
                        f"the limit {bound.formula!r} must be one number or one for each game, not {claim.limit}"
                    )
                yield claim


def _as_bound(conjecture: Any, metric: str) -> Bound:
    if isinstance(conjecture, Bound):
        return conjecture
    if callable(conjecture):
        return Bound(metric, conjecture, "conjecture")
    if isinstance(conjecture, Real) and not isinstance(conjecture, bool):
        return Bound(metric, lambda t: conjecture, f"{float(conjecture):g}")
    advice = "; to choose a learner, pass learner=" * isinstance(conjecture, str)
    raise TypeError(f"a conjecture is an ol.Bound, a number or a function of the rounds, not {conjecture!r}{advice}")
