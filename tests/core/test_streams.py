import jax
import numpy as np
import pytest

from oljax.core.streams import Role, Stream, key_words, philox, seed_words
from tests.known import assert_uniform

# Key, counter and output, from Random123's kat_vectors.
KNOWN_ANSWERS = [
    ([0, 0], [0, 0, 0, 0], [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]),
    ([0xFFFFFFFF] * 2, [0xFFFFFFFF] * 4, [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]),
    (
        [0xA4093822, 0x299F31D0],
        [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344],
        [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1],
    ),
]


@pytest.mark.parametrize(("key", "counter", "output"), KNOWN_ANSWERS)
def test_philox_gives_the_known_answers(key, counter, output):
    assert list(map(int, philox(np.uint32(key), *np.uint32(counter)))) == output


def test_every_seed_game_role_and_round_has_its_own_key():
    games, times = np.indices((8, 8))
    words = [Stream(seed_words(seed), games).words(role, times) for seed in (0, 1, 2**32) for role in Role]
    keys = np.array([np.stack([each.first, each.second], axis=-1) for each in words]).reshape(-1, 2)
    assert len(np.unique(keys, axis=0)) == 3 * len(Role) * 64


def test_float64_keeps_the_keys():
    def key():
        return jax.random.key_data(Stream(seed_words(5), 3).key(Role.ACTION, 2**31 - 2)).tolist()

    narrow = key()
    with jax.enable_x64(True):
        assert key() == narrow


@pytest.mark.parametrize("seed", [0, 7, 2**32 - 1])
def test_a_seed_means_the_same_as_its_jax_key(seed):
    np.testing.assert_array_equal(key_words(jax.random.key(seed)), seed_words(seed))


def test_a_batch_of_keys_is_refused():
    with pytest.raises(ValueError, match="one key"):
        key_words(jax.random.split(jax.random.key(0)))


def test_the_two_words_of_a_key_are_independent():
    words = Stream(seed_words(0), np.arange(256)[:, None]).words(Role.LEARNER, np.arange(256)[None])
    assert_uniform(16 * (words.first >> 28) + (words.second >> 28), 256)
