"""Vovk's aggregating algorithm."""

from typing import Any, NamedTuple, Self

import equinox as eqx
import jax.numpy as jnp
from jax import Array
from jax.nn import logsumexp

from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.spec import Spec
from oljax.core.totals import Total
from oljax.experts.environments.sleeping import charge_sleepers
from oljax.experts.forecasting.outcome import Correction, mix
from oljax.experts.forecasting.tables import Advice, Rows
from oljax.experts.learners.base import PriorLearner
from oljax.experts.learners.retuning import narrowest


class MixtureState(NamedTuple):
    losses: Total
    largest_loss: Array


class AggregatingAlgorithm(PriorLearner):
    """Weigh experts by prior x exp(-eta L), and give a forecast that loses no more than their mixture on any outcome.

    It plays in `Forecasts`, whose loss sets the rate. For the log loss eta = 1 and the forecast is the weighted mean,
    which is Bayes' rule. For the square loss on [a, b], eta = 2 / (b - a)^2; the Brier loss of one probability is
    that on [0, 1], and of several classes has eta = 1. A sleeping expert keeps its share of the weight.

    Args:
        prior: a positive weight for each expert; uniform by default.
        outcome_range: (a, b) for the square loss. By default it is centred on each row's forecasts, holds them all,
            and reaches as far to each side as the largest error so far.

    Guarantee: on every sequence, the regret to expert i is at most ln(1 / prior_i) / eta, however long the game; the
    square loss needs an `outcome_range` for this (Vovk 1990; Vovk and Zhdanov 2009 for the Brier loss).

    >>> rain = ol.experts.Forecasts([[0.9, 0.2]] * 50, [1] * 50, loss="log")
    >>> round(ol.simulate(ol.experts.AggregatingAlgorithm(), rain, games=1).final().item(), 3)
    0.693
    """

    outcome_range: tuple[float, float] | None
    loss: str | None = eqx.field(repr=False)

    def __init__(self, prior: Any = None, outcome_range: tuple[float, float] | None = None) -> None:
        super().__init__(prior)
        self.outcome_range = None if outcome_range is None else checks.interval("outcome_range", outcome_range)
        self.loss = None

    def tuned(self, loss: Any, rows: Rows) -> Self:
        """For this loss."""
        checks.choice("the loss of AggregatingAlgorithm", loss, ("square", "log", "brier"), " Others are not mixable.")
        binary = loss == "brier" and rows.advice.forecasts.ndim == 2
        settings = ("square", (0.0, 1.0)) if binary else (loss, self.outcome_range)
        tuned = eqx.tree_at(lambda each: (each.loss, each.outcome_range), self, settings, is_leaf=lambda x: x is None)
        tuned.check_outcomes(rows)
        return tuned

    def check_outcomes(self, rows: Rows) -> None:
        if self.loss == "square" and self.outcome_range is not None:
            inside = (rows.outcomes >= self.outcome_range[0]) & (rows.outcomes <= self.outcome_range[1])
            checks.cells("outcomes", rows.outcomes, inside | ~rows.known, ("row",), "widen outcome_range")

    def prepare(self, spec: Spec) -> Self:
        if self.loss is None:
            raise ValueError("AggregatingAlgorithm combines forecasts, so it plays only in ol.experts.Forecasts")
        return super().prepare(spec)

    def init(self, spec: Spec, key: Array) -> MixtureState:
        return MixtureState(Total.zeros(spec.size), jnp.asarray(narrowest() ** 2, float))

    def act(self, state: MixtureState, t: Array, context: Advice, noise: Array) -> Play:
        logs, forecasts = self._log_weights(state, context), context.forecasts
        weights = jnp.exp(logs)
        if self.loss == "log":
            return Play(None, weights)
        if self.loss == "square":
            return Play(None, weights, Correction(_square_shift(logs, forecasts, *self._range(state, context))))
        return Play(None, weights, Correction(_brier_forecast(logs, forecasts) - mix(weights, forecasts)))

    def update(self, state: MixtureState, t: Array, context: Advice, play: Play, observation: Observation) -> Any:
        eta, losses = self._rate(state, context), observation.losses - observation.losses.min()
        mixture = -logsumexp(self._log_weights(state, context) - eta * losses) / eta
        totals = state.losses.add(charge_sleepers(context.awake, losses, mixture))
        return MixtureState(totals, jnp.maximum(state.largest_loss, observation.losses.max()))

    def diagnostics(self, state: MixtureState, t: Array, context: Any) -> dict[str, Array]:
        return {"eta": jnp.asarray(self._rate(state, context)), "log_weights": self._log_weights(state, context)}

    def bound(self, spec: Spec) -> list[Bound]:
        limit = self.complexity(spec)
        if self.loss == "square":
            if self.outcome_range is None:
                return []
            limit *= (self.outcome_range[1] - self.outcome_range[0]) ** 2 / 2
        return [Bound("regret", lambda t: limit + 0.0 * t, f"{self.complexity_formula()} / eta", "Vovk 1990")]

    def _range(self, state: MixtureState, context: Advice) -> tuple[Any, Any]:
        """The middle and the width of the range that the square loss takes this round's outcome to lie in."""
        low, high = self.outcome_range or (context.forecasts.min(), context.forecasts.max())
        width = high - low if self.outcome_range else jnp.maximum(high - low, 2 * jnp.sqrt(state.largest_loss))
        return (low + high) / 2, width

    def _rate(self, state: MixtureState, context: Advice) -> Any:
        return 2 / self._range(state, context)[1] ** 2 if self.loss == "square" else 1.0

    def _log_weights(self, state: MixtureState, context: Advice) -> Array:
        logs = -self._rate(state, context) * state.losses.gaps() + (0.0 if self.log_prior is None else self.log_prior)
        logs = jnp.where(context.awake > 0, logs, -jnp.inf)
        logs -= logs.max()
        return logs - logsumexp(logs)


def _square_shift(logs: Array, forecasts: Array, middle: Any, width: Any) -> Array:
    """The forecast that is equally far below the mixture's loss at both ends, less the weighted mean."""
    scaled = (forecasts - middle) / width
    at_low, at_high = (logsumexp(logs - 2 * (scaled - end) ** 2) for end in (-0.5, 0.5))
    forecast = jnp.clip((at_high - at_low) / 4, scaled.min(), scaled.max())
    return width * (forecast - mix(jnp.exp(logs), scaled))


def _brier_forecast(logs: Array, forecasts: Array) -> Array:
    """The distribution nearest to minus half the mixture's loss on each class."""
    losses = (forecasts**2).sum(axis=1, keepdims=True) - 2 * forecasts + 1
    point = logsumexp(logs[:, None] - losses, axis=0) / 2
    level = ((jnp.cumsum(jnp.sort(point, descending=True)) - 1) / jnp.arange(1, len(point) + 1)).max()
    return jnp.maximum(point - level, 0)
