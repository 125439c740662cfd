"""Running sums that stay right over billions of rounds."""

from typing import Any

import equinox as eqx
import jax.numpy as jnp
from jax import Array, lax

from oljax.core.checks import is_traced


class Total(eqx.Module):
    """A running sum: an exact count, or a pair of floats whose second holds what rounding took from the first.

    A plain float32 sum stops growing at 2^24 times its terms.

    >>> total = ol.Total.zeros().add(2.0**24).add(1.0).add(1.0)
    >>> int(total.value())
    16777218
    """

    high: Array
    low: Array | None

    @staticmethod
    def zeros(shape: int | tuple[int, ...] = (), *, binary: bool = False) -> "Total":
        """Start a sum. With `binary`, every term must be 0 or 1, and the sum is a faster integer count."""
        return Total(jnp.zeros(shape, jnp.int32), None) if binary else Total(jnp.zeros(shape), jnp.zeros(shape))

    def add(self, term: Any) -> "Total":
        # By way of floats, as learners are shown them, so that the engine sees that their counts equal the scores'.
        term = jnp.asarray(term).astype(float).astype(self.high.dtype)
        if self.low is None:
            return Total(self.high + _plain(term), None)
        term = _plain(term)
        rounded = _plain(self.high + term)
        taken = rounded - self.high
        error = _plain((self.high - (rounded - taken)) + (term - taken) + self.low)  # Knuth's TwoSum
        high = _plain(rounded + error)
        return Total(high, _plain(error - (high - rounded)))

    def add_rounded(self, term: Any) -> "Total":
        """A cheaper `add` to a sum of floats, by Kahan's method, which may lose the term's own last bit.

        It suits terms that are rounded already. Sums that must tie exactly, whatever their order, need `add`.
        """
        if self.low is None:
            return self.add(term)
        term = lax.optimization_barrier(_plain(jnp.asarray(term).astype(self.high.dtype) + self.low))
        high = _plain(self.high + term)
        return Total(high, _plain(term - (high - self.high)))

    def value(self) -> Array:
        """The sum, rounded once: integers for a count, else floats."""
        return self.high

    def gaps(self) -> Array:
        """How far each sum lies above the smallest, as floats. Small gaps between large sums stay accurate."""
        gaps = (self.high - self.high.min()).astype(float)
        if self.low is None:
            return gaps
        gaps += self.low
        return gaps - gaps.min()

    def minus(self, other: "Total") -> Array:
        """The difference of two sums, accurate even when it is far smaller than they are."""
        (high, low), (other_high, other_low) = self._floats(), other._floats()
        return (high - other_high) + (low - other_low)

    def _floats(self) -> tuple[Array, Array]:
        if self.low is not None:
            return self.high, self.low
        # Each part has at most 24 significant bits, and a count that float32 holds is not split.
        low = jnp.where(self.high < 2**24, 0, self.high & 0xFF)
        return (self.high - low).astype(float), low.astype(float)


def _plain(x: Array) -> Array:
    """x times a 1 that the compiler cannot see.

    On a CPU, XLA 0.10 compiles a kernel of nothing but additions into code that is five times slower. The product also
    keeps a term's own multiplication from fusing with the sum in one kernel and not in another.
    """
    return x * lax.optimization_barrier(jnp.ones((), x.dtype)) if is_traced(x) else x
