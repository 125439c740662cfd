"""Where randomness comes from: a key for each seed, game, role and round, and nothing else."""

from enum import IntEnum
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from oljax.core.samplers import mix

# The default generator lowers to a loop on CPU, which is several times slower and blocks fusion.
GENERATOR = "philox4x32"


class Role(IntEnum):
    """The numbers are part of what a seed means: add roles at the end."""

    ENVIRONMENT_START = 0
    LEARNER_START = 1
    FEEDBACK_START = 2
    CONTEXT = 3
    ENVIRONMENT = 4
    LEARNER = 5
    ACTION = 6
    SECOND_PLAY = 7
    FEEDBACK = 8


def seed_words(seed: int) -> np.ndarray:
    """A 64-bit seed as two words: for a seed below 2^32, those of `jax.random.key(seed)`."""
    return np.array([seed >> 32, seed & 0xFFFFFFFF], np.uint32)


def key_words(key: Array) -> Array:
    """A key of any generator as two words."""
    data = jax.random.key_data(key)
    if data.ndim != 1:
        raise ValueError(f"key must be one key, not a batch of shape {data.shape[:-1]}; map over a batch with jax.vmap")
    return jnp.stack([jnp.bitwise_xor.reduce(data[0::2]), jnp.bitwise_xor.reduce(data[1::2])])


class Words(eqx.Module):
    """A key held as two arrays, since XLA cannot vectorise over a key's interleaved words."""

    first: Array
    second: Array

    def key(self) -> Array:
        return jax.random.wrap_key_data(jnp.stack([self.first, self.second]), impl=GENERATOR)


class Stream(eqx.Module):
    """All the randomness of one game: 128 bits of Philox for each role, which key a hash of the round.

    Make it outside the loop over rounds. A call of Philox in each round would cost as much as the rest of UCB1.
    """

    game: Array
    _roles: tuple[tuple[Array, ...], ...]

    def __init__(self, seed: Array, game: Array) -> None:
        index, zero = jnp.asarray(game).astype(jnp.uint32), np.uint32(0)
        self.game = game
        self._roles = tuple(philox(seed, index, zero, np.uint32(role), zero) for role in Role)

    def words(self, role: Role, t: Any = 0) -> Words:
        a, b, c, d = self._roles[role]
        return Words(mix(a, b, t), mix(c, d, t))

    def key(self, role: Role, t: Any = 0) -> Array:
        return self.words(role, t).key()


@jax.jit
def philox(key: Array, x0: Array, x1: Array, x2: Array, x3: Array) -> tuple[Array, Array, Array, Array]:
    """Philox 4x32-10 (Salmon, Moraes, Dror and Shaw 2011).

    Through `jax.random.fold_in` it would take two calls, for game and role, and give interleaved words.
    """
    first, second = np.uint32(0xD2511F53), np.uint32(0xCD9E8D57)
    k0, k1 = key
    for _ in range(10):
        x0, x1, x2, x3 = lax.mulhi(second, x2) ^ x1 ^ k0, second * x2, lax.mulhi(first, x0) ^ x3 ^ k1, first * x0
        k0, k1 = k0 + np.uint32(0x9E3779B9), k1 + np.uint32(0xBB67AE85)
    return x0, x1, x2, x3
