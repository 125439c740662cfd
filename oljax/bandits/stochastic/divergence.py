"""The divergence kl(p, q) between coins, and its inverse.

Both work with q - p, so they stay accurate when q is close to p, as it is after many pulls. The inverse solves for the
stretch u = ln((1 - p) / (1 - q)), in which kl is convex, has no pole, and is nearly linear far from p.
"""

import jax
import jax.numpy as jnp
from jax import Array, lax

from oljax.core.elementary import expm1, log1p


def kl(p: Array, q: Array) -> Array:
    """With 0 ln 0 = 0."""
    return -_weighted_log(p, q - p) - _weighted_log(1 - p, p - q)


@jax.jit
def kl_upper(p: Array, budget: Array) -> Array:
    """The largest q with kl(p, q) <= budget."""
    rest = 1 - p

    def halley(stretch: Array) -> tuple[Array, Array]:
        """q - p at this stretch, and the step towards the root."""
        rise, divergence = stretched(p, rest, stretch)
        excess = divergence - budget
        return rise, excess * (p + rise) / (rise - excess * p * (rest - rise) / (2 * rise))

    # The first guess is within a third, and each step cubes the error.
    stretch = lax.optimization_barrier(stretch_above(p, rest, budget))
    for _ in range(2 if p.dtype == jnp.float64 else 1):
        stretch = lax.optimization_barrier(stretch - halley(stretch)[1])
    rise, step = halley(stretch)
    upper = p + (rise - (rest - rise) * expm1(jnp.minimum(step, 1)))
    return jnp.where((rest <= 0) | (budget <= 0), p, jnp.minimum(upper, 1))


def stretched(p: Array, rest: Array, stretch: Array) -> tuple[Array, Array]:
    """q - p and kl(p, q) at this stretch. `rest` is 1 - p."""
    rise = lax.optimization_barrier(-rest * expm1(-stretch))  # two short kernels are faster than one long one
    return rise, rest * stretch - _weighted_log(p, rise)


def stretch_above(p: Array, rest: Array, budget: Array) -> Array:
    """A stretch at which kl is a little above the budget."""
    return (budget + jnp.sqrt(2 * p * rest * budget)) / rest


def _weighted_log(weight: Array, change: Array) -> Array:
    """weight ln((weight + change) / weight), which is 0 at weight 0. The floor keeps the ratio finite."""
    ratio = change / jnp.maximum(weight, 1e-30)
    return jnp.where(weight == 0, 0, weight * log1p(jnp.maximum(ratio, -1)))
