"""Exp4.AT."""

import math
from typing import Any, NamedTuple

import jax.numpy as jnp
from jax import Array

from oljax.classes.base import Hypotheses
from oljax.classification.tasting.base import Taster, taste_more, tasting_action
from oljax.classification.voting import vote
from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.estimates import importance_weighted
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.spec import Spec
from oljax.core.totals import Total
from oljax.experts.learners.estimating import oblivious
from oljax.experts.learners.weights import exponential_weights


class _Errors(NamedTuple):
    totals: Total
    eta: Array
    action: Array


class Exp4AT(Taster):
    """Taste with probability p = eta + (1 - eta) v, where v is the share of weight on the hypotheses that would.

    After tasting, the weight of each hypothesis that was wrong is multiplied by exp(-eta / p).

    Args:
        H: the class.
        eta: in (0, 1). By default min(1/2, sqrt(ln |H| / (2 T))).

    Guarantee: on any labels that do not depend on the play, with eta <= 1/2, the expected regret is at most
    ln |H| / eta + 2 eta T, which is below 3 sqrt(T ln |H|) by default (Raman, Subedi, Raman and Tewari 2024).

    >>> H, feedback = ol.classes.thresholds(15), ol.feedback.AppleTasting()
    >>> learner, labels = ol.classification.Exp4AT(H), ol.classification.NoisyLabels(H, flip=0.1)
    >>> bool(ol.simulate(learner, labels, rounds=1000, games=100, feedback=feedback).final("regret").mean() < 158)
    True
    """

    eta: float | None

    def __init__(self, H: Hypotheses, eta: float | None = None) -> None:
        super().__init__(H)
        self.eta = None if eta is None else checks.real("eta", eta, 0, 1, strict=True)

    def rate(self, spec: Spec) -> Any:
        if self.eta is not None:
            return self.eta
        return checks.arrays(spec).minimum(0.5, (math.log(max(self.H.size, 2)) / 2 / spec.horizon) ** 0.5)

    def init(self, spec: Spec, key: Array) -> _Errors:
        return _Errors(Total.zeros(self.H.size), jnp.asarray(self.rate(spec), float), jnp.int32(tasting_action(spec)))

    def act(self, state: _Errors, t: Array, context: Any, noise: Any) -> Array:
        shares = vote(exponential_weights(state.totals.gaps(), state.eta), self.H.advice(context))
        return taste_more(shares, state.action, state.eta)

    def update(self, state: _Errors, t: Array, context: Any, play: Play, observation: Observation) -> _Errors:
        caught = self.caught(state.action, context, play, observation)
        return state._replace(totals=state.totals.add(importance_weighted(caught, 1, play.shares(2)[state.action])))

    def bound(self, spec: Spec) -> list[Bound]:
        eta = float(self.rate(spec))
        return [
            Bound(
                "regret",
                lambda t: math.log(self.H.size) / eta + 2 * eta * t,
                "ln |H| / eta + 2 eta T",
                "Raman, Subedi, Raman and Tewari 2024",
                "in expectation",
                {"eta <= 1/2": eta <= 0.5, **oblivious(spec), **self.conditions(spec)},
            )
        ]
