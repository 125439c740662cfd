"""Mistakes that people make, and the words that must tell them what to change."""

import jax
import numpy as np
import pandas as pd
import pytest

import oljax as ol
from oljax.bandits import BernoulliRewards
from oljax.classes import HypothesisClass, thresholds
from oljax.classification import Halving, NoisyLabels, Realizable, RecordedLabels, WeightedMajority
from oljax.experts import BernoulliLosses, Hedge, RecordedLosses

H = thresholds(4)
COINS = BernoulliLosses([0.4, 0.6])
DAYS = pd.date_range("2020-01-01", periods=2)


def run(learners=None, environment=COINS, **options):
    return ol.simulate(Hedge() if learners is None else learners, environment, **{"rounds": 5, "games": 2, **options})


def frame(column):
    return pd.DataFrame({"good": [0.0, 1.0], "odd": column})


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ([[0, 1], [np.nan, 0]], "nan at row 1, column 0"),
        ([[0, 1.5], [1, 0]], r"1.5 at row 0, column 1.*loss_range=\(0, 1\)"),
        ([[[0, 1]], [[0, -np.inf]]], "-inf at game 1, row 0, column 1"),
        ([[0, None]], "nan at row 0, column 1"),
        (frame([0, np.nan]), "nan at row 1, column 1"),
        (frame(pd.array([0, None], dtype="Int64")), "nan at row 1, column 1"),
        (frame(["a", "b"]), "only numbers.*'a'.*column 'odd'"),
        (frame(DAYS), "only numbers.*column 'odd'"),
        (np.zeros((2, 2), "datetime64[ns]"), "only numbers"),
        (np.zeros((2, 2), "timedelta64[ns]"), "only numbers"),
        ([[0, "1"]], r"'1' at \[0, 1\]"),
        ([[0, 1j]], "only numbers"),
        (np.ma.masked_equal([[0, 0], [0, 1]], 1), "nan at row 1, column 1"),
        ([[0, 1], [0]], "rows of equal length"),
        (pd.Series([0.0, 1.0]), r"shape \(rounds, experts\)"),
        ({"a": [0, 1]}, "DataFrame, not a dict"),
        ("losses.csv", "only numbers.*losses.csv"),
        ([], "empty"),
    ],
)
def test_bad_tables(table, words):
    with pytest.raises((ValueError, TypeError), match=words):
        RecordedLosses(table)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: BernoulliRewards([0.5, 1.2]), "1.2 at arm 1.*between 0 and 1"),
        (lambda: BernoulliRewards(0.5), r"shape \(arms\)"),
        (lambda: BernoulliRewards({0.5, 0.2}), "not a set"),
        (lambda: BernoulliRewards([0.5, 0.2], names="ab"), "names must be a list"),
        (lambda: BernoulliRewards([0.5, 0.2], names=["a", "a"]), "'a' is repeated"),
        (lambda: HypothesisClass([]), "empty"),
        (lambda: HypothesisClass([[-1, 0, 1]]), "0 at row 0, column 1"),
        (lambda: thresholds(0), "at least 1"),
        (lambda: thresholds(True), "whole number"),
        (lambda: Hedge(eta=True), "eta must be a number"),
        (lambda: Hedge(eta="0.1"), "eta must be a number"),
        (lambda: Hedge(eta=-1), r"eta.*\(0, inf\)"),
        (lambda: Hedge(eta=[0.1, 0.2]), "ol.sweep"),
        (lambda: WeightedMajority(H, beta=1), r"beta.*\(0, 1\)"),
        (lambda: NoisyLabels(H, flip=np.nan), "flip must be a finite number"),
        (lambda: Halving([[0, 1]]), r"HypothesisClass\(table\)"),
        (lambda: Realizable(H, target=5), "target must be at most 4"),
        (lambda: RecordedLabels(H, [0, 4], [1, 1]), "4 at position 1.*0 to 3"),
        (lambda: RecordedLabels(H, [0, 1], [1]), "2 points but 1 labels"),
        (lambda: RecordedLabels(H, [0, 1], pd.Series(["yes", "no"])), "only numbers.*'yes'"),
        (lambda: RecordedLabels(H, [0, 1], np.ma.array([True, False], mask=[0, 1])), "nan at position 1"),
        (lambda: run(games=0), "games must be at least 1"),
        (lambda: run(games=True), "games must be a whole number"),
        (lambda: run(games=None), "pass games="),
        (lambda: run(games=2e9, metrics=["regret", "regret_by_competitor"], environment=wide()), "GB.*fewer games"),
        (lambda: run(rounds=2.5), "rounds must be a whole number"),
        (lambda: run(rounds=2**31), "at most 2,147,483,647"),
        (lambda: run(environment=RecordedLosses([[0, 1]])), "only 1 are recorded; lower rounds"),
        (lambda: run(environment=RecordedLosses(np.zeros((1, 5, 2)))), "only 1 are recorded; lower games"),
        (lambda: run(seed=-1), "seed must be at least 0"),
        (lambda: run(workers=0), "workers must be at least 1"),
        (lambda: run(progress="no"), "True or False"),
        (lambda: run(precision="double"), "'float32', 'float64'"),
        (lambda: run(checkpoints=[6]), "checkpoint must be at most 5"),
        (lambda: run(checkpoints="all"), "checkpoints must be a whole number, not 'all'"),
        (lambda: run(metrics="regrets"), "Did you mean 'regret'"),
        (lambda: run(metrics=3), "Metric"),
        (lambda: run(metrics=[]), "metrics is empty"),
        (lambda: run([]), "learners is empty"),
        (lambda: run(Hedge), r"call it, as in Hedge\("),
        (lambda: run("Hedge"), r"ol.experts.Hedge\(\), not str"),
        (lambda: run(COINS, Hedge()), "environment must be.*not Hedge"),
        (lambda: run(feedback=ol.feedback.Full), r"call it, as in Full\("),
        (lambda: run(environment=BernoulliRewards([0.4, 0.6])), r"Hedge needs.*feedback=ol.feedback.Full\(\)"),
        (lambda: run(Halving(H)), "environment of its own setting"),
        (lambda: run(Halving(H), Realizable(thresholds(5))), "4 points, but the environment's has 5"),
        (lambda: ol.play(Hedge(), COINS, rounds=5, key=0), r"jax.random.key\(0\)"),
        (lambda: ol.play(Hedge(), COINS, key=jax.random.key(0)), "pass rounds="),
    ],
)
def test_bad_arguments(mistake, words):
    with pytest.raises((ValueError, TypeError), match=words):
        mistake()


def wide():
    """Too large at two billion games for any machine."""
    return BernoulliLosses([0.5] * 1000)


def test_halving_on_labels_that_no_hypothesis_fits():
    with pytest.raises(ol.GameError, match=r"Halving failed in game 0, round 2.*WeightedMajority"):
        ol.simulate(Halving(H), RecordedLabels(H, [1, 1, 2], [1, -1, 1]), games=1)


@pytest.mark.parametrize(
    "make",
    [
        lambda: (mean for mean in [0.25, 1]),
        lambda: pd.Series([0.25, 1], index=[7, 3]),
        lambda: pd.Series([0.25, True], dtype=object),
        lambda: np.ma.array([0.25, 1], mask=False),
        lambda: jax.numpy.array([0.25, 1], "bfloat16"),
    ],
)
def test_unusual_but_sound_input_is_accepted(make):
    assert BernoulliLosses(make()).means.tolist() == [0.25, 1]


def test_a_table_is_copied():
    table = np.zeros((2, 2))
    environment = RecordedLosses(table)
    table[0, 0] = np.nan
    assert not environment.losses.any()
