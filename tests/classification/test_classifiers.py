import itertools
import math

import numpy as np
import pytest

import oljax as ol
from oljax.classes import HypothesisClass, thresholds
from oljax.classification import (
    Consistent,
    Contrarian,
    Halving,
    NoisyLabels,
    RandomizedWeightedMajority,
    Realizable,
    RecordedLabels,
    WeightedMajority,
)
from oljax.core.pairing import pair
from tests.by_hand import by_hand
from tests.reference import classification as reference
from tests.transcripts import transcript

CONSTANTS = HypothesisClass([[-1], [+1]])
CUBE = np.array(list(itertools.product([False, True], repeat=7)))


def random_class(size, seed):
    """A table of distinct rows, and a class in which its last row is repeated enough to sway every vote."""
    table = np.random.default_rng(seed).permutation(CUBE)[:size]
    return table, HypothesisClass(np.concatenate([table, table[[-1] * 40]]))


@pytest.mark.parametrize("size", [1, 31, 32, 33, 65])
@pytest.mark.parametrize(("learner", "rule"), [(Consistent, reference.consistent), (Halving, reference.halving)])
def test_version_space_learners_equal_the_reference(learner, rule, size):
    for seed in range(20):
        table, H = random_class(size, seed)
        game = by_hand(learner(H), Realizable(H, target=size - 1 - seed % size), seed=seed, rounds=20)
        np.testing.assert_array_equal(game.action, rule(table, game.context, game.label > 0))


@pytest.mark.parametrize("size", [2, 32, 33])
def test_weighted_majorities_equal_the_reference(size):
    for seed, beta in itertools.product(range(5), (0.5, 0.75)):
        table, H = random_class(size, seed)
        game = by_hand(WeightedMajority(H, beta), NoisyLabels(H, 0.3), seed=seed, rounds=40)
        sequence = (table, game.context, game.label > 0)
        np.testing.assert_array_equal(game.action, reference.weighted_majority(*sequence, beta))
        game = by_hand(RandomizedWeightedMajority(H), NoisyLabels(H, 0.3), seed=seed, rounds=40)
        shares = reference.randomized_weighted_majority(*sequence, math.exp(-math.sqrt(8 * math.log(size) / 40)))
        np.testing.assert_allclose(game.probabilities[:, 1], shares, rtol=1e-4)


def test_regret_is_against_the_best_row_so_far():
    table, H = random_class(33, seed=0)
    game = transcript(RandomizedWeightedMajority(H), NoisyLabels(H, 0.3), rounds=40)
    own = abs(game.probabilities[:, 1] - (game.label > 0)).cumsum()
    best = reference.best_mistakes(table, game.context, game.label > 0)
    np.testing.assert_allclose(game.scores["regret"], own - best, atol=1e-4)


def test_mistake_bounds_hold_and_are_reached():
    H = thresholds(7)
    orders = Realizable(H, points=ol.sweep([list(range(7)), [3, 1, 0, 2, 5, 4, 6]]))
    result = ol.simulate([Consistent(H), Halving(H)], orders, games=256)
    assert result.final("mistakes").max(["points", "game"]).values.tolist() == [7, 3]
    assert result.summary()["bound"].tolist() == [7, 7, 3, 3]
    assert "mistakes <= floor(log2 |H|)" in repr(result)


def test_halving_keeps_its_bound_which_counts_repeated_rows_once():
    _, H = random_class(33, seed=0)
    (bound,) = pair(Halving(H), Realizable(H), None, 30).bounds()
    assert bound.limit(30) == 5 >= by_hand(Halving(H), Realizable(H), 5000, rounds=30).loss.sum(1).max()


def test_halving_stops_at_labels_that_no_hypothesis_fits():
    with pytest.raises(ol.GameError, match="no hypothesis fits"):
        transcript(Halving(CONSTANTS), RecordedLabels(CONSTANTS, [0, 0], [1, -1]))


def test_weighted_majorities_keep_their_bounds_on_every_noisy_game():
    H = thresholds(15)
    learners, metrics = [WeightedMajority(H), RandomizedWeightedMajority(H)], ["regret", "mistakes", "best_loss"]
    result = ol.simulate(learners, NoisyLabels(H, 0.1), rounds=200, games=999, metrics=metrics)
    best = result.final("best_loss")
    mistake_limits = (4 + best.values[0]) / math.log2(4 / 3)
    regret_limit = math.sqrt(200 * math.log(16) / 2)
    assert (result.final("mistakes").values[0] <= mistake_limits).all()
    assert result.final("regret")[1].max() <= regret_limit
    np.testing.assert_allclose(result.summary("mistakes")["bound"], [mistake_limits.mean(), np.nan])
    np.testing.assert_allclose(result.summary("regret")["bound"], [np.nan, regret_limit])


def test_the_contrarian_forces_half_the_rounds_only_on_a_deterministic_learner():
    learners = [WeightedMajority(CONSTANTS), RandomizedWeightedMajority(CONSTANTS)]
    deterministic, randomized = ol.simulate(learners, Contrarian(CONSTANTS), rounds=1000, games=1).final("regret")
    # Labels alternate: each pair of rounds costs 1/2, then the logistic function of eta, against 1.
    assert deterministic == 500
    assert randomized.item() == pytest.approx(250 * math.tanh(math.sqrt(8 * math.log(2) / 1000) / 2), rel=1e-4)
    assert randomized <= math.sqrt(1000 * math.log(2) / 2)


def test_no_bound_is_shown_against_a_larger_class():
    H = HypothesisClass([[-1]])
    for learner in (WeightedMajority(H), RandomizedWeightedMajority(H)):
        assert pair(learner, Contrarian(H), None, 9).bounds()
        assert not pair(learner, Contrarian(CONSTANTS), None, 9).bounds()
