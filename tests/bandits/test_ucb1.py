import math

import numpy as np
import pytest
from scipy import stats

import oljax as ol
from oljax.bandits import UCB1, BernoulliRewards
from oljax.core.pairing import pair
from oljax.experts import RecordedLosses
from tests import known
from tests.by_hand import by_hand
from tests.reference.stochastic_bandits import ucb1_indices

GAMES = 200_000
UNIFORM = np.random.default_rng(0).random((320, 4)) ** [1, 2, 1, 3]


def regrets(means, rounds, seed=0):
    result = ol.simulate(UCB1(), BernoulliRewards(means), rounds=rounds, games=GAMES, seed=seed, checkpoints=1)
    return result.final("pseudo_regret").values.ravel()


@pytest.mark.parametrize(
    ("environment", "high", "span"),
    [
        (BernoulliRewards([0.5, 0.45, 0.7, 0.1]), 1, 1),
        (RecordedLosses(UNIFORM), 1, 1),
        (RecordedLosses(10 * UNIFORM - 4, loss_range=(-4, 6)), 6, 10),
    ],
    ids=["binary", "real", "wide"],
)
def test_every_pull_has_the_largest_reference_index(environment, high, span):
    for seed in range(5):
        game = by_hand(UCB1(), environment, seed=seed, rounds=320, feedback=ol.feedback.Bandit())
        indices = ucb1_indices(game.action, (high - game.loss) / span, 4)
        np.testing.assert_allclose(indices[np.arange(320), game.action], indices.max(axis=1), rtol=1e-6)


@pytest.mark.parametrize("rounds", [3, 10, 60])
def test_reversing_the_arms_keeps_the_law_of_the_regret(rounds):
    pulls = np.rint([regrets([0.6, 0.4], rounds, seed=1) / 0.2, regrets([0.4, 0.6], rounds, seed=2) / 0.2]).astype(int)
    counts = np.array([np.bincount(each, minlength=rounds) for each in pulls])
    assert stats.chi2_contingency(counts[:, counts.sum(axis=0) >= 20]).pvalue > known.LEVEL


def test_the_first_pulls_take_every_order_equally_often():
    actions = by_hand(UCB1(), BernoulliRewards([0.9, 0.5, 0.1]), 20_000, rounds=3).action
    known.assert_law(actions @ [9, 3, 1], [len(set(order)) == 3 for order in np.ndindex(3, 3, 3)])


def test_the_bound_has_the_theorems_value_and_holds():
    result = ol.simulate(UCB1(), BernoulliRewards([0.9, 0.4, 0.9, 0.65]), rounds=2000, games=256)
    row = result.summary().iloc[0]
    assert row["bound"] == pytest.approx(8 * math.log(2000) * (2 + 4) + (1 + math.pi**2 / 3) * 0.75)
    assert row["bound_kind"] == "in expectation"
    assert 0 < row["ci_high"] < row["bound"]


def test_no_bound_is_shown_on_recorded_losses():
    assert not pair(UCB1(), RecordedLosses(UNIFORM), None, None).bounds()
