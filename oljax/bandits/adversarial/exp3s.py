"""Exp3.S."""

import dataclasses
import math
from typing import Any, NamedTuple

import jax.numpy as jnp
from jax import Array, lax

from oljax.bandits.adversarial.base import AdversarialLearner, explore, on_pulled_arm, optional_share
from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.elementary import exp, log1p
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.spec import Spec
from oljax.core.totals import Total
from oljax.experts.learners.estimating import Estimates, expected_regret


class _Tuning(NamedTuple):
    gamma: Any
    alpha: Any


class Exp3S(AdversarialLearner):
    """Play p = (1 - gamma) w / W + gamma / K, then set w to w exp(gamma g / K) + e alpha W / K, where W sums w.

    The gain g is reward / p for the arm pulled and 0 for the others, with rewards scaled to [0, 1]. The last term lets
    an arm that was written off come back. With alpha = 0 this is the original Exp3, on gains.

    Args:
        gamma: the share of uniform play, above 0. By default min(1, sqrt(K (S ln(K T) + e) / ((e - 1) T))).
        alpha: the share of weight handed round. By default 1 / T.
        switches: how often the best arm may change, S - 1, which sets the default gamma; 1 by default.

    Guarantee: for losses in [0, 1] that do not depend on the play, the expected regret to any sequence of arms in S
    pieces is at most K (S ln(K / alpha) + e alpha T) / gamma + (e - 1) gamma T (Auer, Cesa-Bianchi, Freund and
    Schapire 2002, Theorem 8.1).

    >>> losses = ol.experts.RecordedLosses([[1, 0]] * 1000 + [[0, 1]] * 1000)
    >>> bool(ol.simulate(ol.bandits.Exp3S(), losses, games=10, feedback=ol.feedback.Bandit()).final().max() < -500)
    True
    """

    gamma: float | None
    alpha: float | None
    switches: float | None

    def __init__(
        self, gamma: float | None = None, alpha: float | None = None, *, switches: float | None = None
    ) -> None:
        super().__init__()
        if gamma is not None and switches is not None:
            raise ValueError("give gamma or switches, not both: switches only sets gamma")
        self.gamma = optional_share("gamma", gamma, above_zero=True)
        self.alpha = optional_share("alpha", alpha)
        self.switches = None if switches is None else checks.real("switches", switches, 0)

    def tuning(self, spec: Spec) -> _Tuning:
        xp, pieces = checks.arrays(self, spec), 1 + (1 if self.switches is None else self.switches)
        cost = spec.size * (pieces * (math.log(spec.size) + xp.log(1.0 * spec.horizon)) + math.e)
        gamma = xp.minimum(1, (cost / (math.e - 1) / spec.horizon) ** 0.5) if self.gamma is None else self.gamma
        return _Tuning(gamma, 1 / spec.horizon if self.alpha is None else self.alpha)

    def default_rate(self, spec: Spec) -> Any:
        return self.tuning(spec).gamma / spec.size

    def distribution(self, state: Estimates, t: Array, gaps: Array) -> Array:
        return explore(super().distribution(state, t, gaps), state.tuning.gamma)

    def estimate(self, state: Estimates, t: Array, play: Play, observation: Observation) -> Array:
        return -on_pulled_arm(play, state.low + state.span - observation.loss)

    def add(self, state: Estimates, losses: Array) -> Total:
        """Weights are exp(-eta totals), so adding a gift to each takes ln(1 + gift / weight) / eta from its total."""
        gaps = state.totals.gaps()
        gift = math.e * state.tuning.alpha * exp(-state.eta * gaps).mean()
        log_ratio = jnp.log(gift) + state.eta * (gaps + losses)
        relief = jnp.maximum(log_ratio, 0) + log1p(lax.optimization_barrier(exp(-abs(log_ratio))))
        return state.totals.add_rounded(losses - relief / state.eta)

    def bound(self, spec: Spec) -> list[Bound]:
        gamma, alpha = map(float, self.tuning(spec))
        if alpha == 0:
            return []

        def in_pieces(pieces: int) -> list[Bound]:
            def limit(t: Any) -> Any:
                cost = spec.size * (pieces * math.log(spec.size / alpha) + math.e * alpha * t)
                return spec.span * (cost / gamma + (math.e - 1) * gamma * t)

            formula = f"K ({pieces} ln(K / alpha) + e alpha T) / gamma + (e - 1) gamma T"
            formula = formula if spec.span == 1 else f"({formula}) x range"
            return expected_regret(spec, limit, formula, "Auer, Cesa-Bianchi, Freund and Schapire 2002")

        if spec.facts.switches is None:
            return in_pieces(1)
        return [*in_pieces(1), dataclasses.replace(in_pieces(spec.facts.switches + 1)[-1], metric="switching_regret")]
