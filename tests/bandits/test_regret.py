"""The stochastic learners' regret, against exact values and theorems."""

import math

import numpy as np
import pytest

import oljax as ol
from oljax import bandits
from tests import known
from tests.by_hand import by_hand

POLICIES = {
    "ucb1": bandits.UCB1(),
    "thompson": bandits.Thompson(),
    "moss": bandits.MOSS(),
    "kl_ucb": bandits.KLUCB(),
    "greedy": bandits.Greedy(),
}
ARMS = bandits.BernoulliRewards([0.9, 0.4, 0.9, 0.65])
GAPS = np.array([0.5, 0.25])


@pytest.mark.parametrize("exact", known.values("two_armed_bernoulli"), ids="{0[policy]}-{0[means]}-{0[T]}".format)
def test_the_exact_mean_and_sd_are_met(exact):
    arms = bandits.BernoulliRewards(exact["means"])
    result = ol.simulate(POLICIES[exact["policy"]], arms, rounds=exact["T"], games=200_000, checkpoints=1)
    known.assert_mean_and_sd(result.final("pseudo_regret"), exact["mean"], exact["sd"])


@pytest.mark.parametrize(
    ("learner", "limit"),
    [
        (bandits.MOSS(), 39 / 2 * math.sqrt(4 * 8000) + 0.75),
        (bandits.ExploreThenCommit(40), 40 * 0.75 + (8000 - 160) * (GAPS * np.exp(-40 * GAPS**2)).sum()),
        (bandits.SuccessiveElimination(), 0.75 + 8 * math.log(8 * 8000**2) * 6 + 0.5),
    ],
    ids=["MOSS", "ExploreThenCommit", "SuccessiveElimination"],
)
def test_the_bound_has_the_theorems_value_and_holds(learner, limit):
    row = ol.simulate(learner, ARMS, rounds=8000, games=128).summary().iloc[0]
    assert row["bound"] == pytest.approx(limit)
    assert 0 < row["ci_high"] < row["bound"]


def test_a_bound_is_stated_only_where_its_conditions_hold():
    spec = ARMS.spec(100)
    for learner, game in [
        (bandits.MOSS(anytime=True), spec),
        (bandits.MOSS(std=0.1), spec),
        (bandits.UCB1(), spec.unbounded()),
        (bandits.UCB1(), spec.replace(sleeping=True)),
    ]:
        assert [bound.applies for bound in learner.bound(game)] == [False]


def test_the_bound_of_moss_has_the_std_that_it_plays_with():
    spec = ARMS.spec(100).replace(low=-1.0, noise=0.1)
    for std, played in [(None, 0.1), (0.3, 0.3)]:
        (bound,) = bandits.MOSS(std=std).bound(spec)
        assert bound.applies
        assert bound.limit(100) == pytest.approx(39 * played * math.sqrt(4 * 100) + GAPS.sum())
    assert not bandits.MOSS(std=0.05).bound(spec)[0].applies


def test_thompsons_bayesian_regret_lies_between_the_optimum_and_its_bound():
    result = ol.simulate(
        bandits.Thompson(), bandits.BernoulliRewards(bandits.UniformPrior(2)), rounds=100, games=4096
    ).final()
    assert 1.748246 < result.mean() < math.sqrt(2 * 100 * math.log(2) / 2)


@pytest.mark.parametrize(
    ("learner", "most"), [(bandits.UCB1(), 500), (bandits.KLUCB("gaussian"), 40), (bandits.GaussianThompson(), 40)]
)
def test_defaults_follow_the_scale_and_place_of_unbounded_rewards(learner, most):
    small, large = (
        (by_hand(learner, bandits.GaussianRewards([shift, shift + scale], scale), 128, rounds=3000).action == 0).sum(1)
        for shift, scale in [(0, 1), (-5000, 1000)]
    )
    assert large.mean() == pytest.approx(small.mean(), rel=0.02)
    assert small.mean() < most


def test_forgetting_follows_a_change_that_greedy_misses():
    arms = bandits.BernoulliRewards(bandits.Switching([[1.0, 0.0], [0.2, 0.9]], at=[2000]))
    window, discount, greedy = (
        (by_hand(learner, arms, 64, rounds=4000).action != np.repeat([0, 1], 2000)).sum()
        for learner in (bandits.SlidingWindowUCB(), bandits.DiscountedUCB(), bandits.Greedy())
    )
    assert max(window, discount) < greedy / 3


def test_settings_can_be_swept_and_run_in_float64():
    learners = {
        "index": bandits.IndexPolicy(lambda arms, t, c: arms.means - c * arms.pulls, c=ol.sweep([0, 2])),
        "commit": bandits.ExploreThenCommit(ol.sweep([1, 10])),
    }
    regret = ol.simulate(learners, bandits.BernoulliRewards([1, 0]), rounds=20, games=2, precision="float64").final()
    assert regret.sel(learner="index").mean(["game", "pulls"]).values.tolist() == [1, 10]
    assert regret.sel(learner="commit").mean(["game", "c"]).values.tolist() == [1, 10]
