"""From games to evidence: paired differences, quantiles, tail probabilities and rates of growth."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from oljax.core import checks
from oljax.core.summaries import Moments
from oljax.results import statistics
from oljax.results.arguments import one_or_more
from oljax.results.base import ResultBase
from oljax.results.growth import GROWTH_COLUMNS, Path, fit

if TYPE_CHECKING:
    import pandas as pd

_ROUNDING = {"float32": 1e-6, "float64": 1e-12}  # relative; scores that are closer than this count as equal


class Comparisons(ResultBase):
    def compare(self, a: str | None = None, b: str | None = None, *, metric: str | None = None) -> "pd.DataFrame":
        """The mean of a's final score less b's in the same game, and the shares of games that a won, tied and lost.

        The lower score wins. Without `b`, `a` meets every other learner; without either, every pair meets. The 95%
        intervals and the p-values are corrected for the number of pairs (Bonferroni), at each sweep value.

        >>> learners = {"hedge": ol.experts.Hedge(), "leader": ol.experts.FollowTheLeader()}
        >>> result = ol.simulate(learners, ol.experts.BernoulliLosses([0.4, 0.6]), rounds=200, games=100)
        >>> bool(result.compare("leader", "hedge")["ci_high"].item() < 0)
        True
        """
        metric, pairs = self._metric(metric), self._pairs(a, b)
        samples, rows = {each.labels: each for each in self._samples(metric)}, {}
        places, noises = dict.fromkeys(labels[1:] for labels in samples), self._noises(metric)
        for (first, second), place in itertools.product(pairs, places):
            own, other = samples[first, *place], samples[second, *place]
            differences = own.values - other.values
            slack = self._slack(own.values, metric, max(noises[own.cell], noises[other.cell]))
            moments = Moments.of(differences)
            estimate = float(moments.mean), float(moments.stderr), self.games, len(pairs)
            won, lost = np.count_nonzero(differences < -slack), np.count_nonzero(differences > slack)
            rows[first, second, *place] = (
                *estimate[:2],
                *statistics.interval(*estimate),
                statistics.p_value(*estimate),
                *(count / self.games for count in (won, self.games - won - lost, lost)),
            )
        columns = ("difference", "stderr", "ci_low", "ci_high", "p_value", "won", "tied", "lost")
        return self._frame(metric, ["learner", "against", *self._dimensions(metric)[1:]], rows, columns)

    def quantiles(
        self, levels: float | Iterable[float] = (0.05, 0.5, 0.95), *, metric: str | None = None
    ) -> "pd.DataFrame":
        """The least final score that a share `level` of the games do not exceed, with a 95% interval for any law.

        An end of the interval is infinite when there are too few games to bound that quantile.
        """
        metric, rows = self._metric(metric), {}
        shares = [checks.real("a level", level, 0, 1, strict=True) for level in one_or_more("levels", levels)]
        for labels, _, _, sample in self._samples(metric):
            ordered = np.sort(sample)
            rows.update({(*labels, level): statistics.quantile(ordered, level) for level in shares})
        return self._frame(metric, [*self._dimensions(metric), "level"], rows, ("quantile", "ci_low", "ci_high"))

    def tail_probability(self, above: float | Iterable[float], *, metric: str | None = None) -> "pd.DataFrame":
        """The share of games whose final score exceeds `above`, with its exact (Clopper-Pearson) 95% interval."""
        metric, rows = self._metric(metric), {}
        thresholds = [checks.real("above", threshold) for threshold in one_or_more("above", above)]
        noises = self._noises(metric)
        for (labels, cell, _, sample), threshold in itertools.product(self._samples(metric), thresholds):
            count = np.count_nonzero(sample > threshold + self._slack(threshold, metric, noises[cell]))
            rows[*labels, threshold] = statistics.proportion(int(count), self.games)
        return self._frame(metric, [*self._dimensions(metric), "above"], rows, ("probability", "ci_low", "ci_high"))

    def growth(
        self,
        metric: str | None = None,
        *,
        since: int | None = None,
        over: Literal["checkpoints", "horizons"] | None = None,
    ) -> "pd.DataFrame":
        """The slope of the mean on log-log axes, its 95% interval, and whether it looks like log T, sqrt T or T.

        Args:
            since: the first round to use. By default a tenth of the game, or the shortest horizon.
            over: the checkpoints of each curve, or the final scores of a sweep of `rounds` (the default, if there is
                one), in which learners are tuned anew for each horizon.
        """
        metric, sweep = self._metric(metric), self._horizon_sweep()
        since = None if since is None else checks.count("since", since)
        default = "checkpoints" if sweep is None else "horizons"
        if checks.choice("over", default if over is None else over, ("checkpoints", "horizons")) == "checkpoints":
            sweep, paths = None, self._paths_over_checkpoints(metric)
        elif sweep is None:
            raise ValueError("over='horizons' needs a run with several horizons: simulate(..., rounds=ol.sweep([...]))")
        else:
            paths = self._paths_over_horizons(metric, sweep)
        rows = {}
        for labels, whole in paths:
            first = since or (1 if sweep else math.ceil(whole.rounds[-1] / 10))
            if len((path := whole.since(first)).rounds) < 2:
                raise ValueError(
                    f"growth needs at least two {'horizons' if sweep else 'checkpoints'} from round {first:,} on, but "
                    f"{labels[0]} has {len(path.rounds)}; lower since=, or simulate with more of them"
                )
            rows[labels] = tuple(fit(path).values())
        return self._frame(metric, [name for name in self._dimensions(metric) if name != sweep], rows, GROWTH_COLUMNS)

    def _pairs(self, a: str | None, b: str | None) -> list[tuple[str, str]]:
        names = self.coords["learner"]
        firsts, seconds = (names if name is None else [checks.choice("learner", name, names)] for name in (a, b))
        if a is not None and b is not None:
            return [(a, b)]
        if len(names) < 2:
            raise ValueError(f"there is only {names[0]} to compare; pass several learners to one call of simulate")
        if a is None and b is None:
            return list(itertools.combinations(names, 2))
        return [(first, second) for first in firsts for second in seconds if first != second]

    def _slack(self, score: Any, metric: str, noise: float) -> Any:
        if self.scores[metric].final.dtype.kind != "f":
            return 0
        return _ROUNDING[self.precision] * abs(score) + noise

    def _horizons(self) -> list[int]:
        """Each cell's number of rounds."""
        return [origin.rounds for origin in self._origins_by_cell()]

    def _horizon_sweep(self) -> str | None:
        """The sweep that set the number of rounds, whatever it was named."""
        horizons = np.reshape(self._horizons(), [len(labels) for labels in self.coords.values()])
        for axis, name in enumerate(self.coords):
            lines = np.moveaxis(horizons, axis, -1).reshape(-1, horizons.shape[axis])
            if (lines == lines[0]).all() and 1 < len(lines[0]) == len(set(lines[0])):
                return name
        return None

    def _paths_over_checkpoints(self, metric: str) -> Iterator[tuple[tuple[Any, ...], Path]]:
        curves, horizons = self._curves(metric), self._horizons()
        for labels, cell, index, _ in self._samples(metric):
            played = self.checkpoints[self.checkpoints <= horizons[cell]]
            mean = curves.mean[cell, : len(played)].reshape(len(played), -1)[:, index]
            kept = curves.kept[cell, : len(played)].reshape(len(played), -1, curves.kept.shape[-1])[:, index]
            yield labels, Path(played, mean, kept, self.games)

    def _paths_over_horizons(self, metric: str, sweep: str) -> Iterator[tuple[tuple[Any, ...], Path]]:
        axis, horizons = list(self.coords).index(sweep), self._horizons()
        finals: dict[tuple[Any, ...], dict[int, np.ndarray]] = {}
        for labels, cell, _, sample in self._samples(metric):
            finals.setdefault(labels[:axis] + labels[axis + 1 :], {})[horizons[cell]] = sample
        for labels, by_horizon in finals.items():
            rounds = sorted(by_horizon)
            stacked = np.stack([by_horizon[horizon] for horizon in rounds])
            yield labels, Path(np.array(rounds), stacked.mean(-1), stacked, self.games)

    def _frame(
        self, metric: str, names: Sequence[str], rows: Mapping[tuple[Any, ...], Any], columns: Sequence[str]
    ) -> "pd.DataFrame":
        import pandas as pd

        index = pd.MultiIndex.from_tuples(rows, names=names)
        frame = pd.DataFrame(rows.values(), index if len(names) > 1 else index.get_level_values(0), columns)
        frame.insert(0, "metric", metric)
        if self.games == 1:
            frame[["ci_low", "ci_high"]] = math.nan
            frame["note"] = "One game gives no interval."
        return frame
