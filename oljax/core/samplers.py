"""Draws that cost a few integer operations each.

The two words of each of the engine's keys are themselves random bits. `bits` spreads them over
any number of places with a mixing hash, which lets an environment draw one arm without drawing the others.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from oljax.core import elementary
from oljax.core.checks import is_traced

_LARGEST = np.uint32(2**32 - 1)
_STRIDE, _FIRST, _SECOND = np.uint32(0x9E3779B9), np.uint32(0x21F0AAAD), np.uint32(0x735A2D97)


def bits(key: Array, place: Any) -> Array:
    """A uniform 32-bit word for each integer in `place`. One key gives different words at different places.

    >>> key = jax.random.key(0)
    >>> bool(ol.random.bits(key, jnp.arange(5))[3] == ol.random.bits(key, 3))
    True
    """
    words = jax.random.key_data(key)
    return mix(words[0], words[-1], jnp.asarray(place))


@jax.jit
def mix(first: Array, second: Array, place: Any) -> Array:
    """A hash of `place`, keyed by two random words."""
    word = second + jnp.asarray(place).astype(jnp.uint32) * _STRIDE
    word = (word ^ (word >> 16)) * _FIRST
    word = ((word ^ (word >> 15)) + first) * _SECOND
    return word ^ (word >> 15)


def _place_of(key: Array, word: Array) -> Array:
    """The inverse of `bits`."""

    def inverse(odd: np.uint32) -> np.uint32:
        return np.uint32(pow(int(odd), -1, 2**32))

    words = jax.random.key_data(key)
    word = (word ^ (word >> 15) ^ (word >> 30)) * inverse(_SECOND) - words[0]
    word = (word ^ (word >> 15) ^ (word >> 30)) * inverse(_FIRST)
    return (((word ^ (word >> 16)) - words[-1]) * inverse(_STRIDE)).astype(jnp.int32)


def integer(key: Array, size: Any, place: Any = 0) -> Array:
    """An integer from 0 to `size` - 1, each with probability within 2^-32 of 1 / `size`."""
    return lax.mulhi(bits(key, place), jnp.asarray(size).astype(jnp.uint32)).astype(jnp.int32)


def uniform(key: Array, place: Any = 0) -> Array:
    """A float strictly between 0 and 1 for each integer in `place`: the middle of one of 2^23 equal cells."""
    return ((bits(key, place) >> 9).astype(jnp.int32).astype(float) + 0.5) * 2.0**-23


def normal(key: Array, place: Any = 0) -> Array:
    """A standard normal draw for each integer in `place`, to the resolution of `uniform`."""
    return elementary.normal_quantile(uniform(key, place))


def thresholds(probabilities: Any) -> Any:
    """Probabilities as 32-bit thresholds for `bernoulli`, worked out in float64 unless they are traced."""
    if is_traced(probabilities):
        return jnp.where(probabilities < 1, (probabilities * 2.0**32).astype(jnp.uint32), _LARGEST)
    return np.asarray(np.minimum(np.asarray(probabilities, np.float64) * 2.0**32, 2.0**32 - 1), np.uint32)


def bernoulli(key: Array, threshold: Any, place: Any = 0) -> Array:
    """True with the threshold's probability, to within 2^-32. Probabilities 0 and 1 are exact."""
    return jnp.minimum(bits(key, place), _LARGEST - np.uint32(1)) < threshold


def leaders(values: Array) -> Array:
    """Which values are the largest. Floats that differ only in their last bit are tied."""
    level = values.max()
    if jnp.issubdtype(values.dtype, jnp.floating):
        # The compiler may fuse a multiply and an add for one arm and not for its twin, which changes the last bit.
        level *= 1 - jnp.sign(level) * jnp.finfo(values.dtype).eps
    return values >= level


@jax.jit  # for stepping by hand, where each operation costs ten microseconds
def argmax(key: Array, values: Array) -> Array:
    """The index of the largest value, drawn uniformly among ties.

    Floats that differ only in their last bit are tied. A NaN gives -1, which no game accepts.

    >>> int(ol.random.argmax(jax.random.key(0), jnp.array([0.1, 0.7, 0.3])))
    1
    """
    values = lax.optimization_barrier(lax.stop_gradient(jnp.asarray(values)))
    # Each tied place holds a different ticket, and the highest ticket can be turned back into its place.
    ticket = jnp.where(leaders(values), bits(key, jnp.arange(len(values))), 0).max()
    # `leaders` cannot tell: on large arrays, XLA's CPU maximum passes over a NaN.
    return jnp.where(jnp.isnan(values).any(), -1, _place_of(key, ticket))


@jax.jit
def categorical(key: Array, probabilities: Array) -> Array:
    """An index drawn from a distribution, to a resolution of 2^-24. An entry of 0 is never drawn."""

    def locate(weights: Array, level_of: Any) -> tuple[Array, Array]:
        """Where the running sum reaches a level above 0, and how much of the level is left there."""
        if len(weights) > 16:
            # First the row and then the place in it: written-out sums fuse, and a cumsum does not.
            rows = jnp.pad(weights, (0, -len(weights) % 16)).reshape(-1, 16)
            row, left = lax.optimization_barrier(locate(rows.sum(1), level_of))
            place, left = locate(jnp.where(jnp.arange(len(rows))[:, None] == row, rows, 0).sum(0), lambda _: left)
            return 16 * row + place, left
        parts, sums = [weights[place] for place in range(len(weights))], [jnp.zeros((), weights.dtype)]
        for part in parts:
            sums.append(sums[-1] + part)
        level = level_of(sums[-1])
        index, left = jnp.zeros((), jnp.int32), level
        for entry, part in enumerate(parts):
            reached = (sums[entry] < level) & (part > 0)
            index, left = jnp.where(reached, entry, index), jnp.where(reached, level - sums[entry], left)
        return index, left

    # The level is never 0, which would pick the first entry however small it is.
    weights = lax.optimization_barrier(lax.stop_gradient(jnp.asarray(probabilities)))
    share = ((bits(key, 0) >> 8) + 1).astype(weights.dtype) * 2.0**-24
    return locate(weights, lambda total: share * total)[0]
