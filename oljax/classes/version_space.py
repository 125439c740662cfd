"""The hypotheses that agree with every label so far."""

from typing import Any

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.classes import bits


class VersionSpace(eqx.Module):
    """A boolean mask over a class, packed into words, and the number of its members."""

    members: Array
    size: Array

    @staticmethod
    def full(size: int) -> "VersionSpace":
        return VersionSpace(bits.below(size, size), jnp.asarray(size, jnp.int32))

    def count(self, positives: Array) -> Array:
        """How many members are in the packed set `positives`."""
        return bits.count(self.members & positives)

    def parts(self, positives: Array) -> Array:
        """The members that say +1 and the members that say -1, stacked."""
        return jnp.stack([self.members & positives, self.members & ~positives])

    def restrict(self, positives: Array, label: Any, votes: Array | None = None) -> "VersionSpace":
        """Keep the members that agree with a label, given the hypotheses that say +1 and, if known, their `count`."""
        positive, votes = label > 0, self.count(positives) if votes is None else votes
        flip = jnp.where(positive, np.uint32(0), np.uint32(2**32 - 1))
        return VersionSpace(self.members & (positives ^ flip), jnp.where(positive, votes, self.size - votes))

    def mask(self, size: int) -> Array:
        """The members as booleans, for a class of this size."""
        return bits.unpack(self.members, size)
