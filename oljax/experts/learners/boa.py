"""Bernstein online aggregation."""

from typing import Any

import jax.numpy as jnp
from jax import Array

from oljax.core.bounds import Bound
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.spec import Spec
from oljax.core.totals import Total
from oljax.experts.learners.base import optional_rate, rate_bound
from oljax.experts.learners.regrets import SecondOrder, capped_rates
from oljax.experts.learners.weights import exponential_weights, relative_weights, round_regrets


class BOA(SecondOrder):
    """Play in proportion to exp(eta R - eta^2 V), where R and V sum the regrets r to an expert and their squares.

    Args:
        eta: a fixed rate. By default each expert tunes its own, min(1/2, sqrt(ln N / V)) in units of the range of
            losses, and has the weight eta exp(eta S), where S sums r - eta r^2 at each round's rate.
        prior: positive weights that multiply the experts' probabilities.

    Guarantee: with a fixed eta <= 1/2, on every sequence of losses in [0, 1], the regret to each expert is at most
    ln N / eta + eta V, where V <= T. Self-tuned, it is of order sqrt(V ln N) up to a factor of ln ln T, and results
    show no bound (Wintenberger 2017).

    >>> bool(ol.simulate(ol.experts.BOA(), ol.experts.RecordedLosses([[1, 0]] * 100), games=1).final() < 2)
    True
    """

    eta: float | None

    def __init__(self, eta: float | None = None, *, prior: Any = None) -> None:
        super().__init__(prior)
        self.eta = optional_rate(eta)

    def weights(self, first: Array, second: Array) -> Array:
        eta = capped_rates(second)
        return eta * relative_weights(eta * first, self.log_prior)

    def term(self, regrets: Array, second: Array) -> Array:
        return regrets - capped_rates(second) * regrets**2

    def init(self, spec: Spec, key: Array) -> Any:
        return super().init(spec, key) if self.eta is None else Total.zeros(spec.size)

    def act(self, state: Any, t: Array, context: Any, noise: Array) -> Array:
        if self.eta is None:
            return super().act(state, t, context, noise)
        return exponential_weights(state.gaps(), self.eta, self.log_prior)

    def update(self, state: Any, t: Array, context: Any, play: Play, observation: Observation) -> Any:
        if self.eta is None:
            return super().update(state, t, context, play, observation)
        regrets = round_regrets(play.probabilities, observation.losses)
        return state.add_rounded((self.eta * regrets - 1) * regrets)

    def diagnostics(self, state: Any, t: Array, context: Any) -> dict[str, Array]:
        if self.eta is not None:
            return {"eta": jnp.asarray(self.eta), "penalized_regrets": -state.value()}
        return {"eta": capped_rates(state.second.value()) / state.span, **super().diagnostics(state, t, context)}

    def bound(self, spec: Spec) -> list[Bound]:
        if self.eta is None:
            return []
        small = {"eta is at most 1/2 over the width of the range": self.eta * spec.span <= 0.5}
        start, name = self.complexity(spec), self.complexity_formula()
        return [rate_bound(spec, start, self.eta, 1, name, "Wintenberger 2017", small)]
