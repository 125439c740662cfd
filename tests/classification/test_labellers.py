import itertools

import numpy as np
import pytest

import oljax as ol
from oljax.classes import HypothesisClass, thresholds
from oljax.classification import Contrarian, NoisyLabels, RandomizedWeightedMajority, Realizable, RecordedLabels
from tests.by_hand import by_hand
from tests.known import assert_law, assert_mean, assert_uniform
from tests.transcripts import transcripts

GAMES = 20_000
H = thresholds(4)
LEARNER = RandomizedWeightedMajority(H)


def test_the_target_is_uniform_over_distinct_rows():
    repeated = HypothesisClass(H.table[[0, 0, 0, 1, 2, 3, 4, 4]])
    labels = by_hand(LEARNER, Realizable(repeated, points=range(4)), GAMES).label
    targets = (labels < 0).sum(axis=1)
    np.testing.assert_array_equal(labels > 0, H.table[targets])
    assert_uniform(targets, 5)


def test_points_are_uniform_and_flips_have_their_rate_independently():
    games = by_hand(LEARNER, NoisyLabels(H, 0.2, target=2), GAMES, rounds=2)
    flipped = (games.label > 0) != (games.context >= 2)
    one_round = np.repeat([0.8, 0.2], 4) / 4
    assert_law((4 * flipped + games.context) @ [8, 1], np.outer(one_round, one_round).ravel())


def test_a_shuffle_is_a_uniform_permutation_of_the_examples():
    labels = np.array([1, -1, -1, 1])
    games = by_hand(LEARNER, RecordedLabels(H, range(4), labels, shuffle=True), GAMES)
    orders = {order: index for index, order in enumerate(itertools.permutations(range(4)))}
    assert_uniform([orders[tuple(order)] for order in games.context.tolist()], 24)
    np.testing.assert_array_equal(games.label, labels[games.context])


def test_a_record_is_shown_in_order():
    game = by_hand(LEARNER, RecordedLabels(H, [3, 0, 3, 1], [1, 0, 0, 1]))
    assert (game.context.tolist(), game.label.tolist()) == ([3, 0, 3, 1], [1, -1, -1, 1])
    np.testing.assert_array_equal(game.losses, [[1, 0], [0, 1], [0, 1], [1, 0]])
    np.testing.assert_array_equal(game.loss, game.losses[range(4), game.action])


def test_the_contrarian_opposes_the_likelier_prediction_and_not_the_draw():
    games = transcripts(LEARNER, Contrarian(H), 2000, rounds=20)
    positive = games.probabilities[..., 1]
    clear = abs(positive - 0.5) > 1e-5
    np.testing.assert_array_equal((games.label < 0)[clear], (positive > 0.5)[clear])
    assert_mean(games.loss - games.probabilities.max(axis=-1), 0)


def test_the_contrarian_answers_a_tie_with_minus_one():
    constants = HypothesisClass([[-1], [+1]])
    game = by_hand(RandomizedWeightedMajority(constants), Contrarian(constants), rounds=4)
    assert game.label.tolist() == [-1, 1, -1, 1]


def test_realizable_shortcuts_equal_the_full_scores():
    metrics = ["regret", "realized_regret", "mistakes"]
    short, full = (
        ol.simulate(LEARNER, environment, rounds=20, games=64, metrics=metrics)
        for environment in (Realizable(H), NoisyLabels(H, 0.0))
    )
    for metric in metrics:
        assert short.final(metric).values == pytest.approx(full.final(metric).values, abs=1e-5)
