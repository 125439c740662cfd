"""NormalHedge and AdaNormalHedge, whose potentials are exponential in the squared regret."""

import math
from typing import Any

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from oljax.core.bounds import Bound
from oljax.core.elementary import exp, expm1
from oljax.core.spec import Spec
from oljax.experts.learners.base import scaled_bound
from oljax.experts.learners.regrets import FirstOrder, SecondOrder
from oljax.experts.learners.weights import relative_weights


class NormalHedge(FirstOrder):
    """Play in proportion to R exp(R^2 / 2c), where R is the positive part of the regret to an expert.

    The scale c makes the mean of the exponentials e. It needs no rate, no horizon and no range of losses.

    Guarantee: the regret to the best fraction f of the experts is of order sqrt(T (1 + ln(1 / f))), plus a term in
    ln^2 N (Chaudhuri, Freund and Hsu 2009, Theorem 1). Results show no bound.

    >>> ol.simulate(ol.experts.NormalHedge(), ol.experts.RecordedLosses([[1, 0]] * 10), games=1).final().item()
    0.5
    """

    @eqx.filter_jit  # or stepping by hand would compile the loop at every call
    def weights(self, regrets: Array) -> Array:
        positive = jnp.maximum(regrets, 0)
        shares = positive / jnp.maximum(positive.max(), jnp.finfo(positive.dtype).tiny)
        squares = shares**2

        def newton(_: Array, top: Array) -> Array:
            terms = lax.optimization_barrier(exp(top * squares))
            slope = (terms * squares).sum() / terms.sum()
            return top - (jnp.log(terms.mean()) - 1) / jnp.where(slope > 0, slope, jnp.inf)

        # The largest exponent, `top`, is the root of a convex function, which Newton's method nears from above.
        steps = (7 if shares.dtype == jnp.float64 else 5) + int(math.log10(len(shares))) // 2
        top = lax.fori_loop(0, steps, newton, jnp.asarray(1 + math.log(len(shares)), shares.dtype))
        return lax.optimization_barrier(shares * exp(top * squares))


class AdaNormalHedge(SecondOrder):
    """Play in proportion to F(R + 1, C + 1) - F(R - 1, C + 1), where F(R, C) = exp(max(R, 0)^2 / 3C).

    R and C sum the regrets to an expert and their absolute values, in units of the range of losses.

    Args:
        prior: positive weights that multiply the experts' probabilities.

    Guarantee: on every sequence of losses in [0, 1], the regret to each expert is at most
    sqrt(3 C (ln N + ln(5/2 + (3/2) ln(1 + T)) + ln(1 + ln N))), where C <= T (Luo and Schapire 2015, Theorem 1).

    >>> losses = ol.experts.RecordedLosses([[1, 0]] * 100)
    >>> bool(ol.simulate(ol.experts.AdaNormalHedge(), losses, games=1).final() < 1)
    True
    """

    power = 1

    def weights(self, first: Array, second: Array) -> Array:
        scale = 1 / (3 * (second + 1))
        upper = jnp.maximum(first + 1, 0) ** 2 * scale
        drop = jnp.where(first > 1, 4 * first * scale, upper)
        # An expert with no weight must not set the scale of the others.
        return relative_weights(jnp.where(first > -1, upper, -1e30), self.log_prior) * -expm1(-drop)

    def bound(self, spec: Spec) -> list[Bound]:
        start = self.complexity(spec) + math.log1p(math.log(spec.size))

        def limit(t: Any) -> Any:
            return np.sqrt(3.0 * t * (start + np.log(2.5 + 1.5 * np.log1p(t))))

        formula = f"sqrt(3 T ({self.complexity_formula()} + ln(5/2 + (3/2) ln(1 + T)) + ln(1 + ln N)))"
        return [scaled_bound(spec, limit, formula, "Luo and Schapire 2015")]
