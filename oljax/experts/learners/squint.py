"""Squint."""

import functools
import math
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from numpy.polynomial import chebyshev, legendre

from oljax.core.bounds import Bound
from oljax.core.elementary import exp
from oljax.core.spec import Spec
from oljax.experts.learners.base import scaled_bound
from oljax.experts.learners.regrets import SecondOrder
from oljax.experts.learners.weights import relative_weights


class Squint(SecondOrder):
    """Play in proportion to the integral of exp(eta R - eta^2 V) over eta in [0, 1/2]: the improper prior on rates.

    R and V sum the regrets to an expert and their squares, in units of the range of losses.

    Args:
        prior: positive weights that multiply the experts' probabilities.

    Guarantee: on every sequence of losses in [0, 1], the regret to each expert is at most
    sqrt(2 V) (1 + sqrt(2 ln(N (1/2 + ln(T + 1))))) + 5 ln(1 + N (1 + 2 ln(T + 1))), where V <= T (Koolen and van Erven
    2015, Theorem 4).

    >>> losses = ol.experts.RecordedLosses([[1, 0]] * 100)
    >>> bool(ol.simulate(ol.experts.Squint(), losses, games=1).final() < 5)
    True
    """

    def weights(self, first: Array, second: Array) -> Array:
        exponent, factor = lax.optimization_barrier(evidence(first, second))
        return factor * relative_weights(exponent, self.log_prior)

    def bound(self, spec: Spec) -> list[Bound]:
        start = self.complexity(spec)

        def limit(t: Any) -> Any:
            level = start + np.log(0.5 + np.log1p(t))
            return np.sqrt(2.0 * t) * (1 + np.sqrt(2 * level)) + 5 * np.logaddexp(0, level + math.log(2))

        formula = f"sqrt(2 T) (1 + sqrt(2 A)) + 5 ln(1 + 2 e^A), A = {self.complexity_formula()} + ln(1/2 + ln(T + 1))"
        return [scaled_bound(spec, limit, formula, "Koolen and van Erven 2015")]


def evidence(regret: Array, variance: Array) -> tuple[Array, Array]:
    """Squint's integral as `factor * exp(exponent)`, where the exponent is the integrand's largest."""
    # The closed form cancels where the integrand is nearly flat, and there a few Gauss nodes are exact.
    flat = (abs(regret) < 0.5) & (variance < 0.25)
    nodes, widths = legendre.leggauss(6 if regret.dtype == jnp.float64 else 3)
    near_regret, near_variance = jnp.where(flat, regret, 0), jnp.where(flat, variance, 0)
    quadrature = sum(
        width * exp(eta * (near_regret - eta * near_variance))
        for eta, width in zip(((nodes + 1) / 4).tolist(), (widths / 4).tolist(), strict=True)
    )

    # A Gaussian's mass between `left` and `right`, from its tails beyond each.
    scale = lax.rsqrt(jnp.where(flat, 1, jnp.maximum(variance, 1e-20))) / 2
    left, right = -regret * scale, (variance - regret) * scale
    falls, rises = left >= 0, right <= 0
    at_half = regret / 2 - variance / 4
    exponent = jnp.where(falls, 0, jnp.where(rises, at_half, left**2))
    left_tail = exp(-exponent) * _scaled_erfc(abs(left))
    right_tail = exp(jnp.where(falls, at_half, jnp.where(rises, 0, -(right**2)))) * _scaled_erfc(abs(right))
    mass = jnp.where(falls | rises, abs(left_tail - right_tail), 2 - left_tail - right_tail)
    return jnp.where(flat, 0, exponent), jnp.where(flat, quadrature, math.sqrt(math.pi) * scale * mass)


def _scaled_erfc(x: Array) -> Array:
    """exp(x^2) erfc(x) for x >= 0, to the last digit or so."""
    position, total = 1 - 6 / (x + 3), jnp.zeros_like(x)
    for coefficient in _erfc_polynomial(24 if x.dtype == jnp.float64 else 10):
        total = total * position + coefficient
    return total / (1 + 2 * x)


@functools.cache
def _erfc_polynomial(degree: int) -> list[float]:
    """(1 + 2x) exp(x^2) erfc(x) in powers of (x - 3) / (x + 3), highest first (Shepherd and Laframboise 1981)."""
    from scipy.special import erfcx

    def smooth(position: Any) -> Any:
        x = 6 / (1 - position) - 3
        return (1 + 2 * x) * erfcx(x)

    return chebyshev.cheb2poly(chebyshev.chebinterpolate(smooth, degree))[::-1].tolist()
