"""Fixed Share."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.elementary import exp, log1p
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.spec import Spec
from oljax.core.totals import Total
from oljax.experts.learners.base import TunedLearner, log_size, regret_bound
from oljax.experts.learners.weights import exponential_weights


class ShareState(NamedTuple):
    penalties: Total  # -ln(weight / prior), up to a constant
    eta: Array
    odds: Array  # alpha / (1 - alpha)


class FixedShare(TunedLearner):
    """Take a Hedge step to the distribution v, then play alpha prior + (1 - alpha) v, so that no expert is written off.

    Args:
        eta: the learning rate. By default sqrt(8 B / T) at m = alpha (T - 1), divided by the width of the range.
        alpha: the share, in [0, 1]. By default `switches` / (T - 1), and at most 1/2.
        switches: how many switches to tune `alpha` for; 1 by default.
        prior: positive weights, uniform by default.

    Guarantee: for losses in [0, 1], the regret to any sequence of experts with m switches is at most
    B / eta + eta T / 8, where B = (m + 1) ln N + m ln(1 / alpha) + (T - 1 - m) ln(1 / (1 - alpha)) (Herbster and
    Warmuth 1998). The regret to the best expert is the case m = 0.

    >>> losses = ol.experts.RecordedLosses([[1, 0]] * 500 + [[0, 1]] * 500)
    >>> bool(ol.simulate(ol.experts.FixedShare(), losses, games=1).final("regret") < -400)
    True
    """

    alpha: float | None
    switches: float | None

    def __init__(
        self, eta: float | None = None, alpha: float | None = None, *, switches: float | None = None, prior: Any = None
    ) -> None:
        super().__init__(eta, prior=prior)
        if alpha is not None and switches is not None:
            raise ValueError("give alpha or switches, not both: switches only sets alpha")
        self.alpha = None if alpha is None else checks.real("alpha", alpha, 0, 1)
        self.switches = None if switches is None else checks.real("switches", switches, 0)

    def share(self, spec: Spec) -> Any:
        """The value of alpha in this game."""
        if self.alpha is not None:
            return self.alpha
        xp = checks.arrays(self, spec)
        return xp.minimum((1 if self.switches is None else self.switches) / xp.maximum(spec.horizon - 1, 1), 0.5)

    def default_rate(self, spec: Spec) -> Any:
        xp, alpha = checks.arrays(self, spec), self.share(spec)
        entropy = -sum(part * xp.log(xp.maximum(part, 1e-30)) for part in (alpha, 1 - alpha))
        return (8 * (log_size(spec) + (spec.horizon - 1) * (alpha * log_size(spec) + entropy)) / spec.horizon) ** 0.5

    def init(self, spec: Spec, key: Array) -> ShareState:
        alpha = jnp.asarray(self.share(spec), float)
        odds = alpha / jnp.maximum(1 - alpha, jnp.finfo(alpha.dtype).eps)
        return ShareState(Total.zeros(spec.size), jnp.asarray(self.rate(spec), float), odds)

    def act(self, state: ShareState, t: Array, context: Any, noise: Array) -> Array:
        penalties = state.penalties.value()
        return exponential_weights(penalties - penalties.min(), 1, self.log_prior)

    def update(self, state: ShareState, t: Array, context: Any, play: Play, observation: Observation) -> ShareState:
        losses = jnp.asarray(observation.losses, float)
        stepped = state.penalties.add(state.eta * (losses - losses.min()))
        least = stepped.value().min()
        weights = lax.optimization_barrier(exp(least - stepped.value()))
        given = state.odds * (weights.mean() if self.log_prior is None else (jnp.exp(self.log_prior) * weights).sum())
        # The new penalty is -ln(weights + given), worked out from the larger of the two so that neither is lost.
        larger = jnp.maximum(jnp.maximum(weights, given), jnp.finfo(weights.dtype).tiny)
        relief = lax.optimization_barrier(log1p(jnp.minimum(weights, given) / larger))
        floor = -jnp.log(jnp.where(given > 0, given, 1))
        kept, lifted = stepped.add(-least - relief), Total(floor - relief, jnp.zeros_like(relief))
        return state._replace(penalties=jax.tree.map(lambda a, b: jnp.where(given > weights, a, b), lifted, kept))

    def diagnostics(self, state: ShareState, t: Array, context: Any) -> dict[str, Array]:
        return {"eta": state.eta, "alpha": state.odds / (1 + state.odds)}

    def bound(self, spec: Spec) -> list[Bound]:
        eta, alpha, start = float(self.rate(spec)), float(self.share(spec)), self.complexity(spec)
        switches, start_formula = spec.facts.switches or 0, self.complexity_formula()
        tail = " / eta + eta T" + " range^2" * int(spec.span != 1) + " / 8"

        def limit(t: Any, m: int = 0) -> Any:
            jumps = -m * np.log(alpha) if m else 0.0
            return ((m + 1) * start + jumps - (t - 1) * np.log1p(-alpha)) / eta + eta * spec.span**2 * t / 8

        source, conditions = "Herbster and Warmuth 1998", {"alpha is below 1": alpha < 1}
        switching = f"((m + 1) {start_formula} - m ln alpha - (T - 1) ln(1 - alpha)){tail}"
        possible = {**conditions, "alpha is above 0": alpha > 0, "switches are stated": spec.facts.switches is not None}
        return [
            regret_bound(spec, limit, f"({start_formula} - (T - 1) ln(1 - alpha)){tail}", source, conditions),
            regret_bound(spec, lambda t: limit(t, switches), switching, source, possible, metric="switching_regret"),
        ]
