"""Exp3.P."""

import math
from typing import Any, NamedTuple

from jax import Array

from oljax.bandits.adversarial.base import (
    AdversarialLearner,
    chances,
    explore,
    high_probability_bound,
    on_pulled_arm,
    optional_share,
)
from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.estimates import importance_weighted
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.spec import Spec
from oljax.experts.learners.base import log_size
from oljax.experts.learners.estimating import Estimates


class _Tuning(NamedTuple):
    gamma: Any
    beta: Any


class Exp3P(AdversarialLearner):
    """Play p = (1 - gamma) softmax(eta G) + gamma / K, where every arm's G sums (its reward if pulled + beta) / p.

    Args:
        eta: the learning rate. By default 0.95 sqrt(ln K / (K T)), divided by the width of the range.
        gamma: the share of uniform play, above 0. By default min(1, 1.05 sqrt(K ln K / T)).
        beta: the optimism. By default sqrt(ln(K / delta) / (K T)), times the width of the range.
        delta: the share of games in which the bound may fail; 0.05 by default.

    Guarantee: for losses in [0, 1], adaptive ones included, and the default tuning, with probability 1 - delta the
    realized regret is at most 5.15 sqrt(K T ln(K / delta)) (Bubeck and Cesa-Bianchi 2012, Theorem 3.2).

    >>> result = ol.simulate(ol.bandits.Exp3P(), ol.bandits.BernoulliRewards([0.9, 0.1]), rounds=1000, games=100)
    >>> bool(result.final().max() < 150)
    True
    """

    gamma: float | None
    beta: float | None
    delta: float | None

    def __init__(
        self,
        eta: float | None = None,
        gamma: float | None = None,
        beta: float | None = None,
        *,
        delta: float | None = None,
    ) -> None:
        super().__init__(eta)
        self.gamma = optional_share("gamma", gamma, above_zero=True)
        self.beta = None if beta is None else checks.real("beta", beta, 0)
        self.delta = None if delta is None else checks.real("delta", delta, 0, 1, strict=True)

    def default_rate(self, spec: Spec) -> Any:
        return 0.95 * (log_size(spec) / spec.size / spec.horizon) ** 0.5

    def tuning(self, spec: Spec) -> _Tuning:
        xp = checks.arrays(self, spec)
        gamma = xp.minimum(1, 1.05 * (spec.size * log_size(spec) / spec.horizon) ** 0.5)
        beta = spec.span * (xp.log(spec.size / self._delta()) / spec.size / spec.horizon) ** 0.5
        return _Tuning(gamma if self.gamma is None else self.gamma, beta if self.beta is None else self.beta)

    def distribution(self, state: Estimates, t: Array, gaps: Array) -> Array:
        return explore(super().distribution(state, t, gaps), state.tuning.gamma)

    def estimate(self, state: Estimates, t: Array, play: Play, observation: Observation) -> Array:
        reward = state.low + state.span - observation.loss
        return -on_pulled_arm(play, reward) - importance_weighted(True, state.tuning.beta, chances(play))

    def bound(self, spec: Spec) -> list[Bound]:
        if not (self.eta is self.gamma is self.beta is None):
            return []
        delta = self._delta()
        limit = 5.15 * math.sqrt(spec.size * spec.horizon * math.log(spec.size / delta))
        source = "Bubeck and Cesa-Bianchi 2012"
        return high_probability_bound(spec, limit, "5.15 sqrt(K T ln(K / delta))", source, delta, {})

    def _delta(self) -> Any:
        return 0.05 if self.delta is None else self.delta
