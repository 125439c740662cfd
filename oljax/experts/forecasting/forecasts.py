"""A table of forecasts as an experts game."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.core import checks
from oljax.core.metrics import Metric
from oljax.core.protocol import Environment, Learner
from oljax.core.spec import Facts, Spec
from oljax.experts.environments.sleeping import leave_out_sleepers
from oljax.experts.environments.switching_regret import check_switches, switching_metrics
from oljax.experts.forecasting.aggregating_algorithm import AggregatingAlgorithm
from oljax.experts.forecasting.best_mix import ConvexRegret, best_mix
from oljax.experts.forecasting.outcome import Scored
from oljax.experts.forecasting.scoring import Scoring
from oljax.experts.forecasting.tables import Advice, Labels, Rows, read_rows
from oljax.experts.learners.retuning import Retuning

if TYPE_CHECKING:
    import xarray as xr


class Forecasts(Environment):
    """Experts forecast, the learner predicts their weighted mean, and then the outcome is shown.

    Any experts learner plays here. One that gives only an action predicts that expert's forecast. A row's forecast
    depends on no later row and on no outcome from its own on: default tunings follow the rows so far.
    `ol.aggregate` plays it once, and gives the combined forecasts.

    Args:
        forecasts: rounds x experts, as an array or a DataFrame; rounds x experts x classes for probabilities of
            classes. A missing forecast (NaN) is a sleeping expert.
        outcomes: one for each row. A row whose outcome is missing (NaN) is no round of the game.
        loss: "square", "absolute", "percentage", "pinball", "log", "brier", or a JAX function of (forecast, outcome).
        gradient_trick: show the learner the loss linearised at its own forecast, so that it competes with the best
            convex mix and not only the best expert.
        quantile: that of the pinball loss; 0.5 by default.
        switches: offer `switching_regret`, against the best sequence of experts with at most so many switches.
        scale: the size of loss that default tunings allow for; by default the largest so far.
        names: the experts' names; by default a DataFrame's columns.

    >>> demand = ol.experts.Forecasts([[900, 1100]] * 20, [1000] * 20)
    >>> ol.simulate(ol.experts.Hedge(), demand, games=1).final("regret").item()
    -200000.0
    """

    rows: Rows = eqx.field(repr=False)
    places: Any = eqx.field(repr=False)  # the row of each round
    scoring: Scoring
    gradient_trick: bool = eqx.field(static=True)
    switches: int | None = eqx.field(static=True)
    scale: float | None
    low: float = eqx.field(repr=False)
    high: float = eqx.field(repr=False)
    missing: bool = eqx.field(static=True, repr=False)
    bounded: bool = eqx.field(static=True, repr=False)
    names: tuple[str, ...] | None = eqx.field(static=True, repr=False)
    labels: Labels = eqx.field(static=True, repr=False)

    def __init__(
        self,
        forecasts: Any,
        outcomes: Any,
        loss: str | Callable[..., Any] = "square",
        *,
        gradient_trick: bool = False,
        quantile: float | None = None,
        switches: int | None = None,
        scale: float | None = None,
        names: Iterable[Any] | None = None,
    ) -> None:
        self.scoring, self.labels = Scoring(loss, quantile), Labels(forecasts)
        self.gradient_trick, self.switches = checks.flag("gradient_trick", gradient_trick), check_switches(switches)
        self.rows = read_rows(forecasts, outcomes, self.scoring)
        self.places, rows = np.flatnonzero(self.rows.known), self.rows.first()
        if not len(self.places):
            raise ValueError("every outcome is missing, so there is nothing to learn from; give at least one")
        self.names = checks.names(self.labels.columns if names is None else names, rows.losses.shape[1], "experts")
        self.missing = not rows.advice.awake.all()
        # Learners' bounds carry over when the loss is convex and they are shown the very losses that are scored.
        self.bounded = not (gradient_trick or callable(loss) or self.missing)
        self.scale = None if scale is None else checks.real("scale", scale, 0, strict=True)
        # The whole table's range is for those bounds alone: `adapt` hides it from the learner's play.
        self.low, high = min(float(rows.losses.min()), 0.0), max(float(rows.losses.max()), 0.0)
        self.high = high if high > self.low else 1.0

    @property
    def rounds(self) -> int:
        return len(self.places)

    def best_mix(self) -> "xr.DataArray":
        """The fixed weights whose mean forecast has the least total loss."""
        import xarray as xr

        return xr.DataArray(best_mix(self.rows.first(), self.scoring), {"expert": self.experts}, ["expert"], "weights")

    @property
    def experts(self) -> list[Any]:
        """The experts' labels: a DataFrame's columns as they are, unless they were renamed."""
        columns = self.labels.columns
        if columns is not None and columns.nlevels == 1 and self.names == tuple(map(str, columns)):
            return list(columns)
        return list(self.names or range(self.rows.losses.shape[1]))

    def spec(self, rounds: int) -> Spec:
        shape, facts = self.rows.advice.forecasts.shape[1:], Facts(switches=self.switches)
        spec = Spec(shape[0], rounds, self.low, self.high, names=self.names, sleeping=self.missing, facts=facts)
        return spec if self.bounded else spec.unbounded()

    def metrics(self, spec: Spec) -> list[Metric]:
        convex = [] if self.missing else [ConvexRegret((self.rows, self.scoring))]
        return [*super().metrics(spec), *convex, *switching_metrics(spec)]

    def adapt(self, learner: Learner, spec: Spec) -> Learner:
        if not isinstance(learner, AggregatingAlgorithm):
            return Retuning(leave_out_sleepers(learner, spec), self.scale)
        if self.gradient_trick:
            raise ValueError("AggregatingAlgorithm needs the losses themselves; pass gradient_trick=False")
        return learner.tuned(self.scoring.loss, self.rows)

    def show(self, state: Array | None, t: Array, noise: Array) -> Advice:
        return self._row(state, t).advice

    def respond(self, state: Array | None, t: Array, context: Advice, forecast: None, noise: Array) -> Scored:
        return Scored(self._row(state, t), self.scoring, self.gradient_trick)

    def _row(self, place: Array | None, t: Array) -> Rows:
        """`aggregate` goes through the rows with no outcome too, and so gives the row's place as the state."""
        place = jnp.asarray(self.places)[t] if place is None else place
        return jax.tree.map(lambda leaf: jnp.asarray(leaf)[place], self.rows)
