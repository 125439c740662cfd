"""ML-Prod."""

import math
from typing import Any, NamedTuple, Self

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.elementary import log1p
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.spec import Spec
from oljax.core.totals import Total
from oljax.experts.learners import base
from oljax.experts.learners.regrets import SecondOrder, capped_rates, unit_regrets
from oljax.experts.learners.weights import normalise, relative_weights

_SOURCE = "Gaillard, Stoltz and van Erven 2014"


class ProdState(NamedTuple):
    logs: Total
    eta: Array  # times the width of the range
    span: Array


class MLProd(SecondOrder):
    """Play in proportion to eta w, and multiply each expert's weight w by 1 + eta r, for the regret r to it.

    Args:
        eta: one rate, or one for each expert, of at most 1/2 over the width of the range of losses. By default
            min(1/2, sqrt(ln N / T)) over that width.
        adaptive: whether each expert has the rate min(1/2, sqrt(ln N / (1 + V))), for the sum V of r^2 in units of the
            range, with w raised to the power (new rate / old rate) after each round. This is Adapt-ML-Prod.
        prior: positive weights for w to start from.

    Guarantee: on every sequence of losses in [0, 1], the regret to each expert is at most ln N / eta + eta V, where
    V <= T. If adaptive, with no prior, it is at most C sqrt((1 + V) / ln N) + 2 C for
    C = 3 ln N + ln(1 + N (1 + ln(T + 1)) / 2e) (Gaillard, Stoltz and van Erven 2014, Theorem 1 and Corollary 4).

    >>> losses = ol.experts.RecordedLosses([[1, 0]] * 100)
    >>> bool(ol.simulate(ol.experts.MLProd(adaptive=True), losses, games=1).final() < 2)
    True
    """

    eta: Any
    adaptive: bool = eqx.field(static=True)

    def __init__(self, eta: Any = None, *, adaptive: bool = False, prior: Any = None) -> None:
        super().__init__(prior)
        self.adaptive = checks.flag("adaptive", adaptive)
        if adaptive and eta is not None:
            raise ValueError("adaptive=True chooses its own rates; leave out eta")
        several = isinstance(eta, list | tuple) or np.ndim(eta) > 0
        self.eta = base.positive_vector("eta", eta) if several else base.optional_rate(eta)

    def prepare(self, spec: Spec) -> Self:
        base.check_length("eta", self.eta, spec)
        super().prepare(spec)
        if self.eta is not None and not checks.is_traced((self.eta, spec)) and np.max(self.eta) > 0.5 / spec.span:
            raise ValueError(
                f"MLProd needs eta of at most 1/2 over the width of the range of losses, here {0.5 / spec.span:g}, "
                f"not {np.max(self.eta):g}; lower it or leave it out"
            )
        return self

    def rate(self, spec: Spec) -> Any:
        if self.eta is not None:
            return self.eta
        return checks.arrays(spec).minimum(0.5, (base.log_size(spec) / spec.horizon) ** 0.5) / spec.span

    def init(self, spec: Spec, key: Array) -> Any:
        if self.adaptive:
            return super().init(spec, key)
        eta = jnp.asarray(self.rate(spec) * spec.span, float)
        return ProdState(Total.zeros(spec.size), eta, jnp.asarray(spec.span, float))

    def weights(self, first: Array, second: Array) -> Array:
        """ln(w) / eta, which a change of rate leaves as it is, is the first sum plus its value at the start."""
        log_prior = -math.log(len(first)) if self.log_prior is None else self.log_prior
        eta = capped_rates(1 + second)
        return eta * relative_weights(eta * (first + log_prior / capped_rates(jnp.ones_like(second))))

    def term(self, regrets: Array, second: Array) -> Array:
        eta = capped_rates(1 + second)
        return log1p(eta * regrets) / eta

    def act(self, state: Any, t: Array, context: Any, noise: Array) -> Array:
        if self.adaptive:
            return super().act(state, t, context, noise)
        return normalise(state.eta * relative_weights(state.logs.value(), self.log_prior))

    def update(self, state: Any, t: Array, context: Any, play: Play, observation: Observation) -> Any:
        if self.adaptive:
            return super().update(state, t, context, play, observation)
        return state._replace(
            logs=state.logs.add_rounded(log1p(state.eta * unit_regrets(play, observation, state.span)))
        )

    def failures(self, state: Any) -> dict[str, Array]:
        failed = dict(super().failures(state))
        if self.eta is not None:  # `prepare` cannot refuse a range that grows in play
            failed["its eta is above 1/2 over the range of the losses; lower it or leave it out"] = (
                state.eta > 0.5 + 1e-6
            ).any()
        return failed

    def diagnostics(self, state: Any, t: Array, context: Any) -> dict[str, Array]:
        if not self.adaptive:
            return {"eta": state.eta / state.span, "log_weights": state.logs.value()}
        return {"eta": capped_rates(1 + state.second.value()) / state.span, **super().diagnostics(state, t, context)}

    def bound(self, spec: Spec) -> list[Bound]:
        log = base.log_size(spec)
        if not self.adaptive:
            start = self.complexity(spec) if self.log_prior is None else -np.asarray(self.log_prior, float)
            return [base.rate_bound(spec, start, self.rate(spec), 1, self.complexity_formula(), _SOURCE)]

        def limit(t: Any) -> Any:
            factor = 3 * log + np.log1p(spec.size / (2 * math.e) * (1 + np.log1p(t)))
            return factor * (np.sqrt((1.0 + t) / log) + 2)

        formula = "(3 ln N + ln(1 + N (1 + ln(T + 1)) / 2e)) (sqrt((1 + T) / ln N) + 2)"
        return [base.scaled_bound(spec, limit, formula, _SOURCE, {"the prior is uniform": self.log_prior is None})]
