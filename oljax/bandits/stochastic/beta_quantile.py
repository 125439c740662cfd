"""Upper quantiles of Beta laws, at a cost that does not grow with their shapes.

Continued fractions take about sqrt(a + b) terms. But in the stretch u of `divergence`, with p = a / (a + b), the
density is a constant times exp(-(a + b) kl(p, q)) / q: one smooth, log-concave bump whatever the shapes. So a fixed
Gauss-Legendre rule gives its tail, and Halley's method on the tail's logarithm gives the quantile.
"""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from oljax.bandits.stochastic.divergence import stretch_above, stretched
from oljax.core.elementary import exp

# For each of Halley's steps: the nodes of the rule, and how far the log-density falls over its interval.
_STEPS = {"float32": ((4, 5.0), (4, 5.0), (14, 15.0)), "float64": ((4, 5.0), (4, 5.0), (14, 15.0), (64, 36.0))}


@jax.jit
def beta_upper_quantile(a: Array, b: Array, tail: Array) -> Array:
    """The q that Beta(a, b) exceeds with probability `tail`, for shapes of at least 1 and a tail of at most 1/2."""
    size = a + b
    p, rest = a / size, b / size
    log_constant = jnp.log(a * rest / (2 * math.pi)) / 2 + _stirling(size) - _stirling(a) - _stirling(b)
    target = jnp.log(tail) - log_constant

    def halley(stretch: Array, nodes: int, fall: float) -> Array:
        rise, divergence = stretched(p, rest, stretch)
        length = stretch_above(p, rest, divergence + fall / size) - stretch
        places, weights = (jnp.asarray(each, a.dtype) for each in np.polynomial.legendre.leggauss(nodes))

        def add_node(node: Any, total: Array) -> Array:
            far_rise, far = stretched(p, rest, stretch + length * (places[node] + 1) / 2)
            return total + weights[node] * exp(size * (divergence - far)) / (p + far_rise)

        q = p + rise
        area = lax.fori_loop(0, nodes, add_node, jnp.zeros_like(q)) * length / 2
        excess = jnp.log(area) - size * divergence - target
        mills = area * q  # the tail over the density
        bend = 1 - mills * (size * rise + rest - rise) / q
        return stretch + excess * mills / jnp.maximum(1 + excess * bend / 2, 0.5)

    # The normal tail's half squared quantile, roughly.
    stretch = stretch_above(p, rest, -jnp.log(4 * tail * (1 - tail)) * 0.7 / size)
    for nodes, fall in _STEPS[a.dtype.name]:
        stretch = halley(stretch, nodes, fall)
    return jnp.minimum(p - rest * jnp.expm1(-stretch), 1)


def _stirling(x: Array) -> Array:
    """What Stirling's formula leaves of ln Gamma(x). Its series is for large x, so small ones are moved up."""
    shift = 12 if x.dtype == jnp.float64 else 3
    far = jnp.where(x < shift, x + shift, x)
    r = 1 / far**2
    series = (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r * (1 / 1680 - r / 1188)))) / far
    near = jnp.minimum(x, shift)
    product = math.prod((near + step) / far for step in range(shift))
    moved = (near + 0.5) * jnp.log(far / near) + jnp.log(near / far / product) - shift
    return series + jnp.where(x < shift, moved, 0)
