"""Exact Gamma and Beta draws for whole arrays, by rejection (Marsaglia and Tsang 2000)."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from oljax.core import checks, elementary
from oljax.core.samplers import normal, uniform

# Each entry owns 64 of its key's places: two for each attempt, and the last for the shrinking of small shapes.
# An attempt fails at most 1 time in 20, so they never run out.
_WORDS = 64
_ROWS = 10


def gamma(key: Array, shape: Any, place: Any = None) -> Array:
    """Independent Gamma draws with scale 1, one for each entry of `shape`.

    `place` numbers the draws, from 0 to 2^25, and by default in order. So one of them can be made without the others.

    >>> key, shapes = jax.random.key(0), jnp.array([0.5, 2.0, 1e6])
    >>> bool(jnp.isclose(ol.random.gamma(key, shapes)[1], ol.random.gamma(key, 2.0, place=1)))
    True
    """
    (shape,), place = _broadcast(place, shape=shape)
    value, log_factor = _factors(key, shape, place)
    return value * jnp.exp(log_factor)


def beta(key: Array, a: Any, b: Any, place: Any = None) -> Array:
    """Independent Beta(a, b) draws, one for each entry of `a` and `b`. `place` is as in `gamma`.

    >>> round(float(ol.random.beta(jax.random.key(0), 3e6, 1e6)), 2)
    0.75
    """
    odds, log_factor = _odds(key, a, b, place)
    return 1 / (1 + jnp.exp(-log_factor) / odds)


def beta_log_odds(key: Array, a: Any, b: Any) -> Array:
    """ln(x / (1 - x)) for the draws x of `beta`. It tells apart draws that would round to 0 or to 1."""
    odds, log_factor = _odds(key, a, b, None)
    return jnp.log(odds) + log_factor


@jax.jit  # or stepping by hand would compile the loop at every call
def gamma_from_one(key: Array, shape: Array, place: Array) -> Array:
    """`gamma` for shapes of at least 1.

    Few proposals are rejected, but in a batch some always are. So the entries are laid out in short columns, and each
    pass of the loop retries only one rejected entry of each column.
    """
    rows = max(1, min(shape.size, _ROWS))
    row_bits = (1 << jnp.arange(rows, dtype=jnp.int32))[:, None]

    def columns(entries: Array) -> Array:
        spare = -entries.size % rows
        padded = jnp.concatenate([entries.ravel(), jnp.ones(spare, entries.dtype)]) if spare else entries
        return padded.reshape(rows, padded.size // rows)

    shapes, places = lax.optimization_barrier(columns(shape)), columns(place)

    def retry(carry: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        rejected, attempt, values = carry
        lowest = rejected & -rejected
        chosen = row_bits == lowest[None]
        its_shape, its_place = (jnp.where(chosen, each, 0).max(0) for each in (shapes, places))
        value = lax.optimization_barrier(_attempt(key, its_shape, its_place, attempt))
        again = value < 0
        values = jnp.where(chosen, value[None], values)
        return jnp.where(again, rejected, rejected - lowest), jnp.where(again, attempt + 1, 1), values

    values = lax.optimization_barrier(_attempt(key, shapes, places, 0))
    rejected = jnp.where(values < 0, row_bits, 0).sum(0, dtype=jnp.int32)
    *_, values = lax.while_loop(lambda carry: carry[0].any(), retry, (rejected, jnp.ones_like(rejected), values))
    return values.ravel()[: shape.size].reshape(shape.shape)


def _odds(key: Array, a: Any, b: Any, place: Any) -> tuple[Array, Array]:
    """The ratio of a Gamma(a) to a Gamma(b), as a number and the logarithm of a factor."""
    (a, b), place = _broadcast(place, a=a, b=b)
    (x, y), (log_x, log_y) = _factors(key, jnp.stack([a, b]), jnp.stack([2 * place, 2 * place + 1]))
    return x / y, log_x - log_y


def _broadcast(place: Any, **shapes: Any) -> tuple[list[Array], Array]:
    for name, shape in shapes.items():
        if not checks.is_traced(shape) and not (np.isfinite(shape) & (np.asarray(shape) > 0)).all():
            raise ValueError(f"{name} must hold finite numbers above 0, not {shape}")
    size = jnp.broadcast_shapes(*map(np.shape, shapes.values()), () if place is None else np.shape(place))
    place = jnp.arange(math.prod(size)).reshape(size) if place is None else jnp.asarray(place)
    arrays = [jnp.broadcast_to(lax.stop_gradient(jnp.asarray(shape, float)), size) for shape in shapes.values()]
    return arrays, jnp.broadcast_to(place.astype(jnp.uint32), size)


def _factors(key: Array, shape: Array, place: Array) -> tuple[Array, Array]:
    """Below 1, Gamma(a) is Gamma(a + 1) U^(1 / a). That factor can underflow, so it is kept as a logarithm."""
    small = shape < 1
    log_factor = jnp.where(small, elementary.log(uniform(key, place * _WORDS + _WORDS - 1)) / shape, 0)
    return gamma_from_one(key, jnp.where(small, shape + 1, shape), place), jnp.where(shape > 0, log_factor, jnp.nan)


def _attempt(key: Array, shape: Array, place: Array, attempt: Any) -> Array:
    """A proposal d (1 + y)^3 with y normal, or -1 if it is rejected."""
    first = place * _WORDS + 2 * jnp.asarray(attempt).astype(place.dtype)
    d = shape - 1 / 3
    # Two short kernels run faster than one long chain of dependent steps.
    y = lax.optimization_barrier(normal(key, first) * lax.rsqrt(9 * d))
    log_uniform = elementary.log(uniform(key, first + 1))
    rejected = (y <= -1) | (log_uniform > 3 * d * _log_remainder(y))
    # Shape 1 is common and would be rejected most often, but it is the exponential law.
    return jnp.where(shape == 1, -log_uniform, jnp.where(rejected, -1, d * (1 + y) ** 3))


def _log_remainder(y: Array) -> Array:
    """ln(1 + y) less three terms of its series. For large shapes y is tiny, and subtracting would leave only noise."""
    terms = 16 if y.dtype == jnp.float64 else 7
    series = jnp.zeros_like(y)
    for power in range(3 + terms, 3, -1):
        series = 1 / power - y * series
    return jnp.where(abs(y) < 1 / 8, -(y**4) * series, elementary.log(1 + y) - y * (1 - y * (1 / 2 - y / 3)))
