"""A result's figures. Matplotlib is imported when the first is drawn."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from oljax.core import checks
from oljax.results.replays import Replays
from oljax.results.tables import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Band = Literal["confidence", "quantiles"] | None
Bounds = bool | Literal["all", "proven"]
Learners = str | Iterable[str] | None
Log = Literal["x", "y", "xy"] | None
Rename = Mapping[str, str] | None


class Figures(Replays):
    r"""Each figure is drawn on `ax`, or on a new figure that is `inches` wide; 3.3 fits one column of a paper.

    Other keywords choose the values of sweeps, as in `eta=0.5` or, where several can be drawn, `eta=[0.5, 1]`.
    `rename` replaces words in the labels and the legend, as in `rename={"eta": r"$\eta$"}`.
    """

    def plot(
        self,
        metric: str | None = None,
        *,
        learners: Learners = None,
        band: Band = "confidence",
        bounds: Bounds = True,
        legend: bool = True,
        rename: Rename = None,
        log: Log = None,
        ax: "Axes | None" = None,
        inches: float | None = None,
        **at: Any,
    ) -> "Axes":
        """Draw mean curves, each with its 95% confidence band or the 5% to 95% band of games, and its bound.

        A bound far above the curves needs `bounds="all"` or a log y axis; more than seven bounds need `bounds="all"`.
        A metric with no curve is shown by its final values; if it is the default, and another of the run's metrics has
        a curve, by that curve. `bounds="proven"` leaves out asymptotic lines.
        """
        from oljax.results.drawing import curves, distributions, legends, lines, panels, selection, style

        lines.check_options(band, bounds)
        name, notes = self._metric(metric), []
        if self.scores[name].curves is None:
            notes = [f"{style.words(name)} is known only after the last round"]
            others = [each for each in self.metrics if self.scores[each].curves and not self.scores[each].axes]
            if metric is not None or not others:
                log = "x" if log is not None and "y" in checks.choice("log", log, style.LOG_AXES) else None
            else:
                name = others[0]
        chosen, scores = selection.choose(self, name, learners, at), self.scores[name]
        height = None if scores.curves else distributions.height("box", chosen)
        with panels.panel(ax, inches, log, legend, rename, height=height) as (ax, entries):
            if scores.curves:
                entries += curves.draw_curves(ax, self, name, chosen, band, bounds)
            else:
                entries += distributions.draw_distribution(ax, name, scores.final, chosen, "box", bounds)
            entries += map(legends.note, notes)
        return ax

    def plot_distribution(
        self,
        metric: str | None = None,
        *,
        kind: Literal["box", "histogram", "cdf", "tail"] = "box",
        learners: Learners = None,
        bounds: Bounds = True,
        legend: bool = True,
        rename: Rename = None,
        log: Log = None,
        ax: "Axes | None" = None,
        inches: float | None = None,
        **at: Any,
    ) -> "Axes":
        """Draw how the final score is spread over all games. `kind="tail"` with `log="y"` shows rare bad games."""
        from oljax.results.drawing import distributions, lines, panels, selection

        lines.check_options(None, bounds)
        checks.choice("kind", kind, distributions.KINDS)
        chosen = selection.choose(self, metric := self._metric(metric), learners, at)
        with panels.panel(ax, inches, log, legend, rename, height=distributions.height(kind, chosen)) as (ax, entries):
            entries += distributions.draw_distribution(ax, metric, self.scores[metric].final, chosen, kind, bounds)
        return ax

    def plot_sweep(
        self,
        x: str | None = None,
        *,
        metric: str | None = None,
        learners: Learners = None,
        band: Band = "confidence",
        bounds: Bounds = True,
        legend: bool = True,
        rename: Rename = None,
        log: Log | Literal["auto"] = "auto",
        ax: "Axes | None" = None,
        inches: float | None = None,
        **at: Any,
    ) -> "Axes":
        """Draw the mean final score against the sweep `x`, by default the first. A learner that ignores it is level."""
        from oljax.results.drawing import lines, panels, selection, sweeps

        lines.check_options(band, bounds)
        metric, (x,) = self._metric(metric), selection.axis_sweeps(self, [x], at)
        chosen = selection.choose(self, metric, learners, at, [x])
        if log == "auto":
            log = "x" if sweeps.is_geometric(sweeps.values_of(self, chosen, x)) else None
        with panels.panel(ax, inches, log, legend, rename) as (ax, entries):
            entries += sweeps.draw_sweep(ax, self, metric, chosen, x, band, bounds)
        return ax

    def plot_heatmap(
        self,
        x: str | None = None,
        y: str | None = None,
        *,
        metric: str | None = None,
        learner: str | None = None,
        log: bool = False,
        legend: bool = True,
        rename: Rename = None,
        ax: "Axes | None" = None,
        inches: float | None = None,
        **at: Any,
    ) -> "Axes":
        """Draw one learner's mean final score over two sweeps. `log` is for the colours."""
        from oljax.results.drawing import panels, selection, sweeps

        metric, (x, y) = self._metric(metric), selection.axis_sweeps(self, [x, y], at)
        everyone = selection.choose(self, metric, learner, at, [x, y])
        chosen = [each for each in everyone if {x, y} <= each.rows[each.cell].labels.keys()]
        if not chosen:
            raise ValueError(f"none of the chosen learners depends on both {x} and {y}; use plot_sweep")
        if len(chosen) > 1:
            options = "; ".join(each.name for each in chosen)
            raise ValueError(f"a heat map shows one of: {options}. Choose with learner= and each other sweep's name")
        with panels.panel(ax, inches, None, legend, rename) as (ax, entries):
            entries += sweeps.draw_heatmap(ax, self, metric, chosen[0], x, y, checks.flag("log", log), rename or {})
        return ax

    def plot_pulls(
        self,
        learner: str | None = None,
        *,
        metric: str = "pulls",
        log: Literal["x"] | None = None,
        ax: "Axes | None" = None,
        inches: float | None = None,
        **at: Any,
    ) -> "Axes":
        """Draw each arm's share of the pulls so far, over all games. The run needs `metrics=[..., "pulls"]`."""
        from oljax.results.drawing import shares, style

        cell, metric = self._cell(learner, at), self._metric(metric)
        pulls, axes = self._curves(metric).mean[cell], self.scores[metric].axes
        if len(axes) != 1 or (pulls < 0).any():
            raise ValueError(f"{metric} is not a count for each arm; use result.plot({metric!r})")
        ((axis, arms),), played = axes.items(), np.nan_to_num(pulls).sum(1) > 0
        names = [arm if isinstance(arm, str) else f"{axis} {arm}" for arm in arms]
        about = [f"{self._player(learner, at)}, {'mean of ' * (self.games > 1)}{counted(self.games, 'game')}"]
        with style.canvas(ax, inches, log, logs=["x"]) as ax:
            parts = pulls[played] / pulls[played].sum(1, keepdims=True)
            shares.draw_shares(
                ax, self.checkpoints[played], parts, names, f"share of {style.words(metric)} so far", about
            )
        return ax

    def plot_weights(
        self,
        learner: str | None = None,
        *,
        game: int | Literal["worst"] = 0,
        log: Literal["x"] | None = None,
        ax: "Axes | None" = None,
        inches: float | None = None,
        **at: Any,
    ) -> "Axes":
        """Draw one game's distributions or portfolios; for a learner that has none, each action's share so far."""
        from oljax.results.drawing import shares, style

        with style.canvas(ax, inches, log, logs=["x"]) as ax:
            replay = self.replay(learner, game=game, **at)
            shares.draw_weights(ax, replay, [f"{self._player(learner, at)}, game {replay.attrs['game']}"])
        return ax

    def plot_replay(
        self,
        learner: str | None = None,
        *,
        game: int | Literal["worst"] = 0,
        metric: str | None = None,
        inches: float | None = None,
        **at: Any,
    ) -> "dict[str, Axes]":
        """Draw one game's points, actions, weights, losses, diagnostics and score. Returns the panels by name."""
        from oljax.results.drawing import replays

        replay = self.replay(learner, game=game, metric=metric, **at)
        return replays.draw_replay(replay, self._player(learner, at), inches)

    def _player(self, learner: str | None, at: dict[str, Any]) -> str:
        from oljax.results.drawing import selection

        name = self.coords["learner"][0] if learner is None else learner
        return selection.name_of(name, [item for item in at.items() if item[0] not in self.ignored_sweeps[name]])
