from fractions import Fraction

import jax
import numpy as np
import pytest

import oljax as ol
from oljax import classes
from oljax.classification import SOA, Consistent, Halving, MistakeTree, RandomizedSOA, RandomMistakeTree, Splitter
from tests import known
from tests.by_hand import by_hand
from tests.known_classes import irregular_table, known_classes
from tests.reference import dimensions as reference


def is_realizable(table, points, labels):
    return (table[:, points] == (labels > 0)).all(1).any()


@pytest.mark.parametrize("section", ["thresholds", "singletons", "parities", "intervals", "halving_worse_than_ldim"])
def test_soa_errs_exactly_ldim_times_against_the_mistake_tree(section):
    H, row = known_classes(section)[-1]
    game = by_hand(SOA(H), MistakeTree(H), rounds=12)
    assert game.loss.sum() == row["ldim"]
    assert is_realizable(H.table, game.context, game.label)


@pytest.mark.parametrize("learner", [Consistent, Halving])
def test_the_mistake_tree_forces_ldim_on_other_learners(learner):
    table = irregular_table(3, size=20)
    game = by_hand(learner(classes.cube(6)), MistakeTree(classes.HypothesisClass([*table, *table])), rounds=12)
    assert game.loss.sum() >= reference.littlestone(table)
    assert is_realizable(table, game.context, game.label)


@pytest.mark.parametrize(
    ("learner", "section"), [(Consistent, "irregular"), (RandomizedSOA, "thresholds"), (Halving, "singletons")]
)
def test_the_random_mistake_tree_forces_the_randomized_dimension(learner, section):
    H, row = known_classes(section)[-1]
    mistakes = by_hand(learner(H), RandomMistakeTree(H), 20_000, rounds=12).loss.sum(1)
    known.assert_mean(mistakes, float(Fraction(row["rldim"])))


def test_randomized_soa_pays_the_same_on_every_path_of_the_random_tree():
    H, row = known_classes("irregular")[0]
    games = by_hand(RandomizedSOA(H), RandomMistakeTree(H), 50, rounds=12)
    paid = abs(games.probabilities[..., 1] - (games.label > 0)).sum(1)
    np.testing.assert_allclose(paid, float(Fraction(row["rldim"])), rtol=1e-6)


def test_the_splitter_shows_the_most_even_point_and_opposes_the_learner():
    H = classes.random(4096, 64)
    game, rows = by_hand(Halving(H), Splitter(H), rounds=16), H.table
    for point, action, label in zip(game.context, game.action, game.label > 0, strict=True):
        assert point == abs(2 * rows.sum(0) - len(rows)).argmin()
        assert (action != label) == (len(rows) > 1)
        rows = rows[rows[:, point] == label]
    assert len(rows) == 1


def test_a_million_thresholds_need_no_table():
    H = classes.thresholds(10**6)
    assert by_hand(SOA(H), MistakeTree(H), rounds=25).loss.sum() == 19


@pytest.mark.parametrize("player", [SOA, MistakeTree, RandomMistakeTree, Splitter])
def test_an_infinite_domain_is_refused(player):
    with pytest.raises(ValueError, match=r"H\.on\(points\)"):
        player(classes.stumps(2))


def test_a_game_that_asks_the_host_can_be_differentiated():
    H = classes.intervals(4)

    def loss(beta):
        learner = ol.classification.RandomizedWeightedMajority(H, beta)
        played = ol.play(learner, RandomMistakeTree(H), rounds=6, key=jax.random.key(0), metrics=["expected_loss"])
        return played.scores["expected_loss"]

    assert float(jax.grad(loss)(0.5)) == pytest.approx(float(loss(0.51) - loss(0.49)) / 0.02, rel=1e-2)
