import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats

from oljax.core import samplers
from oljax.core.streams import Role, Stream, Words, seed_words
from tests.known import LEVEL, assert_law, assert_mean_and_sd, assert_uniform

DRAWS = 100_000


def keys_of(seed=0, shift=0, role=Role.ENVIRONMENT, t=0):
    games = np.arange(0, 2 * DRAWS, 2) + shift
    return jax.vmap(Words.key)(Stream(seed_words(seed), games).words(role, t))


def draw(sampler, *arguments, **stream):
    return np.asarray(jax.jit(jax.vmap(lambda key: sampler(key, *arguments)))(keys_of(**stream)))


@pytest.fixture(scope="module")
def words():
    """Games x 64 arms."""
    return draw(samplers.bits, np.arange(64))


@pytest.mark.parametrize("shift", [0, 8, 16, 24])
def test_every_byte_is_uniform(words, shift):
    assert_uniform((words >> shift) & 255, 256)


@pytest.mark.parametrize("shift", [0, 28])
def test_every_pair_of_arms_is_independent(words, shift):
    digits = ((words.T >> shift) & 15).astype(np.uint8, order="C")
    counts = [np.bincount(16 * a + b, minlength=256) for a, b in itertools.combinations(digits, 2)]
    assert stats.chisquare(counts, axis=1).pvalue.min() > LEVEL / len(counts)


@pytest.mark.parametrize("mean", [0.05, 0.5, 0.9])
def test_sums_over_arms_are_binomial(words, mean):
    law = stats.binom(64, mean)
    low, high = int(law.ppf(1e-3)), int(law.isf(1e-3))
    sums = (words < samplers.thresholds(mean)).sum(axis=1)
    assert_law(sums.clip(low, high) - low, np.diff([0, *law.cdf(np.arange(low, high)), 1]))


@pytest.mark.parametrize(
    "other", [{"t": 1}, {"shift": 1}, {"role": Role.LEARNER}, {"seed": 1}, {"seed": 2**32}], ids=str
)
def test_rounds_games_roles_and_seeds_are_independent(words, other):
    assert_uniform(16 * (words[:, 0] >> 28) + (first_word(keys_of(**other)) >> 28), 256)


@pytest.fixture(scope="module")
def sequences():
    """Games x rounds, of one arm."""
    keys = Stream(seed_words(0), np.arange(64)[:, None]).words(Role.ENVIRONMENT, np.arange(2**15)[None])
    return np.asarray(jax.vmap(lambda row: first_word(jax.vmap(Words.key)(row)))(keys))


@pytest.mark.parametrize("shift", [0, 28])
def test_one_games_rounds_are_independent_at_every_lag(sequences, shift):
    """Game by game, since a pattern that differs between games would average out."""
    digits = (sequences[:8] >> shift) & 15
    blocks = [game.reshape(-1, 2, lag) for game in digits for lag in 2 ** np.arange(15)]
    counts = [np.bincount((16 * block[:, 0] + block[:, 1]).ravel(), minlength=256) for block in blocks]
    assert stats.chisquare(counts, axis=1).pvalue.min() > LEVEL / len(counts)


def test_two_games_and_two_rounds_are_independent_together(sequences):
    digits = sequences >> 30
    assert_uniform(64 * digits[::2, ::2] + 16 * digits[::2, 1::2] + 4 * digits[1::2, ::2] + digits[1::2, 1::2], 256)


def test_long_sums_over_rounds_have_their_full_variance(sequences):
    scores = (2 * (sequences >> 31).reshape(-1, 2**11).sum(1, dtype=int) - 2**11) / 2**5.5
    assert_mean_and_sd(scores, 0, 1)


@jax.jit
@jax.vmap
def first_word(key):
    return samplers.bits(key, 0)


@pytest.mark.parametrize("size", [3, 1000])
def test_integers_are_uniform(size):
    assert_uniform(draw(samplers.integer, size), size)


@pytest.mark.parametrize("ways", [2, 3, 10, 1000])
def test_argmax_draws_uniformly_among_ties(ways):
    values = np.float32([-1, *[2] * ways, -np.inf, 1.9999])
    assert_law(draw(samplers.argmax, values), values == 2)


@pytest.mark.parametrize("value", [np.inf, -np.inf])
def test_argmax_ties_infinities(value):
    assert_uniform(draw(samplers.argmax, np.full(3, value, np.float32)), 3)


@pytest.mark.parametrize("size", [3, 1000])
def test_argmax_of_a_nan_is_minus_one(size):
    values = np.where(np.eye(size), np.nan, 1).astype(np.float32)
    assert (jax.jit(jax.vmap(samplers.argmax))(keys_of()[:size], values) == -1).all()


def test_categorical_follows_its_distribution():
    probabilities = np.float32([0, 0.2, 0, 0.001, 0.499, 0.3, 0])
    assert_law(draw(samplers.categorical, probabilities), probabilities)


@pytest.mark.parametrize(("word", "index"), [(0, 1), (2**32 - 1, 3)])
def test_categorical_skips_zero_entries_on_extreme_draws(monkeypatch, word, index):
    monkeypatch.setattr(samplers, "bits", lambda key, place: jnp.uint32(word))
    assert samplers.categorical.__wrapped__(None, jnp.array([0, 0.3, 0, 0.7, 0])) == index


def test_thresholds_keep_what_float32_would_round_away():
    assert samplers.thresholds([0, 1e-9, 0.5, 1 - 1e-9, 1]).tolist() == [0, 4, 2**31, 2**32 - 5, 2**32 - 1]
    assert jax.jit(samplers.thresholds)(jnp.array([0, 1e-9, 0.5, 1])).tolist() == [0, 4, 2**31, 2**32 - 1]


@pytest.mark.parametrize(("probability", "heads"), [(0, 0), (1e-9, 4), (1 - 1e-9, 15), (1, 20)])
def test_bernoulli_on_the_ten_smallest_and_ten_largest_words(monkeypatch, probability, heads):
    monkeypatch.setattr(samplers, "bits", lambda key, place: np.arange(-10, 10).astype(np.uint32))
    assert samplers.bernoulli(None, samplers.thresholds(probability)).sum() == heads
