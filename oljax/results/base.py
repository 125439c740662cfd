"""A run's numbers, and the plain ways to read them."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from oljax.core import checks
from oljax.core.summaries import Moments
from oljax.core.transcripts import Transcript
from oljax.results import tables
from oljax.results.arguments import place_in_sweep
from oljax.results.claims import Claim
from oljax.results.origins import Origin
from oljax.results.scores import Curves, Guarantee, Scores
from oljax.results.statistics import interval

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

RESERVED_NAMES = ("learner", "game", "round", "competitor", "score", *tables.COLUMNS)
"""Names of dimensions and columns, which a sweep cannot take."""


class Sample(NamedTuple):
    """Every game's final score in one cell, at one `entry` of the metric's own axes, flattened."""

    labels: tuple[Any, ...]
    cell: int
    entry: int
    values: np.ndarray


@dataclass(frozen=True, repr=False, eq=False)
class ResultBase:
    """The scores of every learner in every game. In each method, `metric=None` means the headline.

    Attributes:
        coords: the learners' names, then each sweep's values.
        ignored_sweeps: for each learner, the sweeps that its games do not depend on.
        checkpoints: the numbers of rounds after which curves were read.
        metrics: the metrics that a print shows, the headline first.
        guarantees: the learners' bounds that hold here.
        references: asymptotic lines, such as Lai and Robbins's, which promise nothing at any horizon.
        claims: every bound that the learners state, for `check_bounds`, even if its conditions fail.
        versions: those of oljax and JAX that played the games.
        origins: how each learner was played at each sweep value that it depends on.
    """

    coords: Mapping[str, Sequence[Any]]
    ignored_sweeps: Mapping[str, tuple[str, ...]]
    checkpoints: np.ndarray
    metrics: tuple[str, ...]
    scores: Mapping[str, Scores]
    guarantees: Sequence[Guarantee]
    references: Sequence[Guarantee]
    claims: Sequence[Claim]
    environment: str
    feedback: str
    games: int
    seed: int
    precision: str
    versions: Mapping[str, str]
    origins: Sequence[Origin]
    replayer: Callable[[Any, Origin, int], Transcript]

    @property
    def tile_widths(self) -> tuple[int, ...]:
        """The number of games played together, for each learner and sweep value."""
        return tuple(origin.tiling["width"] for origin in self._origins_by_cell())

    @property
    def rounds(self) -> int:
        return int(self.checkpoints[-1])

    def final(self, metric: str | None = None) -> "xr.DataArray":
        """Each game's score after the last round, over (learner, swept parameters, game)."""
        metric = self._metric(metric)
        scores = self.scores[metric]
        return self._labelled(metric, scores.final, {"game": range(self.games), **scores.axes})

    def curve(self, metric: str | None = None) -> "xr.Dataset":
        """The `mean`, `stderr`, `ci_low` and `ci_high` (95%) over all games, at each checkpoint."""
        import xarray as xr

        metric = self._metric(metric)
        mean, stderr, _ = self._curves(metric)
        low, high = interval(mean, stderr, self.games)
        axes = {"round": self.checkpoints, **self.scores[metric].axes}
        columns = {"mean": mean, "stderr": stderr, "ci_low": low, "ci_high": high}
        arrays = {name: self._labelled(metric, values, axes) for name, values in columns.items()}
        return xr.Dataset(arrays, attrs={"metric": metric, "games": self.games})

    def game_curves(self, metric: str | None = None) -> "xr.DataArray":
        """The curves of the first 10,000 games, over (learner, swept parameters, round, game)."""
        metric = self._metric(metric)
        kept = self._curves(metric).kept
        axes = {"round": self.checkpoints, **self.scores[metric].axes, "game": range(kept.shape[-1])}
        return self._labelled(metric, kept, axes)

    def summary(self, metric: str | None = None) -> "pd.DataFrame":
        """A row for each learner and sweep value: the mean and its interval, the worst game, and the bound."""
        import pandas as pd

        metric = self._metric(metric)
        frame = pd.DataFrame([{**row.labels, **row.columns()} for row in self._rows(metric)])
        return frame.set_index(self._dimensions(metric))

    def __repr__(self) -> str:
        return tables.as_text(self._heading(), self._tables())

    def _repr_html_(self) -> str:
        return tables.as_html(self._heading(), self._tables())

    def _heading(self) -> str:
        up_to = "up to " * any(origin.rounds < self.rounds for origin in self.origins)
        size = f"{tables.counted(self.games, 'game')} of {up_to}{tables.counted(self.rounds, 'round')}"
        return f"{size} against {self.environment}, {self.feedback} feedback, seed {self.seed}"

    def _tables(self) -> list[tables.Table]:
        return [
            tables.elsewhere(name)
            if self.scores[name].axes
            else tables.tabulate(name, list(self.coords), list(self._distinct_rows(name).values()), self.games)
            for name in self.metrics
        ]

    def _metric(self, metric: str | None) -> str:
        if metric is None:
            return self.metrics[0]
        advice = " Only those were computed; ask for others with simulate(..., metrics=[...])."
        return checks.choice("metric", metric, self.scores, advice)

    def _cell(self, learner: str | None, at: Mapping[str, Any]) -> int:
        """The cell of one learner at the given value of each sweep that it depends on."""
        names, *_ = self.coords.values()
        learner = checks.choice("learner", names[0] if learner is None and len(names) == 1 else learner, names)
        sweeps, cell = list(self.coords)[1:], list(names).index(learner)
        for name in at.keys() - {*sweeps}:
            raise TypeError(f"this result has no sweep named {name!r}; its sweeps are {sweeps}")
        for name in sweeps:
            values = self.coords[name]
            if name not in at and len(values) > 1 and name not in self.ignored_sweeps[learner]:
                raise TypeError(f"{learner} was played at each {name}; choose one, as in {name}={values[0]!r}")
            cell = cell * len(values) + (place_in_sweep(name, at[name], values) if name in at else 0)
        return cell

    def _curves(self, metric: str) -> Curves:
        curves = self.scores[metric].curves
        if curves is None:
            raise ValueError(f"{metric} is kept only after the last round; use result.final({metric!r})")
        return curves

    def _labelled(self, metric: str, values: np.ndarray, axes: Mapping[str, Any]) -> "xr.DataArray":
        import xarray as xr

        coords = {
            name: np.arange(len(labels)) if isinstance(labels, range) else np.asarray(labels)
            for name, labels in {**self.coords, **axes}.items()
        }
        # A copy, so that arithmetic in place cannot change the result.
        shaped = values.reshape([len(labels) for labels in coords.values()]).copy()
        return xr.DataArray(shaped, coords=coords, dims=list(coords), name=metric)

    def _distinct_rows(self, metric: str) -> dict[int, tables.Row]:
        """Rows by cell, for display: a learner appears once for a sweep that it ignores, and without its label."""
        rows = {}
        for cell, row in enumerate(self._rows(metric)):
            ignored = self.ignored_sweeps[row.labels["learner"]]
            if all(row.labels[name] == self.coords[name][0] for name in ignored):
                rows[cell] = row._replace(labels={name: at for name, at in row.labels.items() if name not in ignored})
        return rows

    def _rows(self, metric: str) -> list[tables.Row]:
        tightest: dict[int, Guarantee] = {}
        for guarantee in sorted(self.guarantees, key=lambda each: each.final):
            if guarantee.metric == metric:
                tightest.setdefault(guarantee.cell, guarantee)
        rows, noises = [], self._noises(metric)
        for labels, cell, _, sample in self._samples(metric):
            named, worst = dict(zip(self._dimensions(metric), labels, strict=True)), int(sample.argmax())
            numbers = Moments.of(sample), sample[worst].item(), worst
            rows.append(tables.Row(named, metric, *numbers, tightest.get(cell), noises[cell]))
        return rows

    def _noises(self, metric: str) -> list[float]:
        """For each cell. A regret is a difference of sums, so where it should be 0 their rounding is left over."""
        unit = float(np.finfo(self.precision).eps)
        sizes = [unit * float(max(map(abs, each.loss_range))) * each.rounds**0.5 for each in self._origins_by_cell()]
        return [size if metric.endswith("regret") and size < 0.5 else 0.0 for size in sizes]

    def _references_by_cell(self, metric: str) -> dict[int, list[Guarantee]]:
        found: dict[int, list[Guarantee]] = {}
        for line in self.references:
            if line.metric == metric:
                found.setdefault(line.cell, []).append(line)
        return found

    def _origins_by_cell(self) -> list[Origin]:
        origins = {cell: origin for origin in self.origins for cell in origin.cells}
        return [origins[cell] for cell in sorted(origins)]

    def _dimensions(self, metric: str) -> list[str]:
        return [*self.coords, *self.scores[metric].axes]

    def _samples(self, metric: str) -> Iterator[Sample]:
        scores = self.scores[metric]
        for cell, settings in enumerate(itertools.product(*self.coords.values())):
            finals = scores.final[cell].reshape(self.games, -1)
            for entry, place in enumerate(itertools.product(*scores.axes.values())):
                yield Sample((*settings, *place), cell, entry, finals[:, entry])
