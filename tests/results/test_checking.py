"""`check_bounds`: planted bugs, each kind of verdict, and conjectures."""

import dataclasses
import math

import numpy as np
import pytest
from scipy.stats import binom

import oljax as ol
from oljax import classification, experts
from oljax.results.claims import Claim
from tests.examples import MEANS

pytestmark = pytest.mark.usefixtures("_quick_to_compile")

LOSSES = experts.BernoulliLosses(MEANS)


class MinorityHalving(classification.Halving):
    def act(self, state, t, context, noise):
        return ~super().act(state, t, context, noise)


class WrongSignHedge(experts.Hedge):
    def update(self, state, t, context, play, observation):
        return super().update(state, t, context, play, ol.Observation(losses=1 - observation.losses))


class Boastful(experts.FollowTheLeader):
    def bound(self, spec):
        return [
            *super().bound(spec),
            ol.Bound("regret", lambda t: 0.01 * np.log(t), "a line", kind="asymptotic"),
            ol.Bound("regret", lambda t: math.log(-t), "nonsense", conditions={"pigs fly": False, "T > 0": True}),
            ol.Bound("mistakes", lambda t: 0, "elsewhere"),
        ]


class WithLine(experts.BernoulliLosses):
    def reference_lines(self, spec):
        return [ol.Bound("regret", lambda t: 0.02 * np.log(t), "a floor", kind="asymptotic")]


@pytest.fixture(scope="module")
def hedges():
    learners = {"right": experts.Hedge(), "wrong": WrongSignHedge()}
    return ol.simulate(learners, LOSSES, rounds=200, games=64, metrics=["regret", "best_loss", "loss"])


def test_halving_that_votes_with_the_minority_is_caught():
    H = ol.classes.thresholds(7)
    result = ol.simulate(
        [classification.Halving(H), MinorityHalving(H)], classification.Realizable(H), rounds=20, games=64
    )
    checked, mistakes = result.check_bounds(), result.final().sel(learner="MinorityHalving")
    assert checked.verdict.to_dict() == {"Halving": "holds", "MinorityHalving": "violated"}
    assert checked.games_above.tolist() == [0, (mistakes > 3).sum()]
    assert checked.tightest_game["MinorityHalving"] == mistakes.values.argmax()


def test_hedge_with_the_wrong_sign_is_caught(hedges):
    checked = hedges.check_bounds()
    assert checked.verdict.to_dict() == {"right": "holds", "wrong": "violated"}
    assert checked.limit["right"] == pytest.approx(math.sqrt(200 * math.log(3) / 2))


def test_only_guarantees_are_printed_and_the_rest_are_explained():
    result = ol.simulate(Boastful(), WithLine(MEANS), rounds=200, games=64)
    checked = result.check_bounds().set_index("formula")
    assert checked.verdict.tolist() == ["holds", "asymptotic", "does not apply", "does not apply"]
    assert checked.failed_conditions.tolist() == ["", "", "pigs fly", "the environment offers mistakes"]
    assert [each.formula for each in result.guarantees] == ["leader_changes"]
    assert [each.formula for each in result.references] == ["a line", "a floor"]
    np.testing.assert_allclose(result.references[1].curve, 0.02 * np.log(result.checkpoints))
    assert "a line" not in repr(result)
    assert result.summary().bound.item() == result.final("leader_changes").mean()
    slack = (result.final("leader_changes") - result.final()).values[0]
    assert slack[checked.tightest_game.iloc[0]] == slack.min()


def test_a_limit_for_each_game_outlives_a_score_that_only_one_learner_computed():
    result = ol.simulate([experts.FollowTheLeader(), experts.Hedge()], LOSSES, rounds=200, games=64)
    assert "leader_changes" not in result.scores
    row = result.check_bounds(learner="FollowTheLeader").iloc[0]
    assert row.verdict == "holds"
    assert row.tightest_limit.is_integer()
    assert row.tightest_limit != row.limit


def test_delay_and_missing_scores_are_named():
    late = ol.feedback.Delayed(ol.feedback.Full(), 2)
    result = ol.simulate(experts.FollowTheLeader(), LOSSES, rounds=20, games=2, feedback=late)
    assert result.check_bounds().failed_conditions.item() == "feedback is not delayed"
    result = ol.simulate(experts.FollowTheLeader(), LOSSES, rounds=20, games=2, metrics="regret")
    assert result.check_bounds()[["verdict", "reason"]].values.tolist() == [
        ["not checked", "add leader_changes to simulate(..., metrics=[...])"]
    ]
    assert dataclasses.replace(result, claims=[]).check_bounds().verdict.empty


def test_a_conjecture_gets_the_game_that_refutes_it(hedges):
    regret, best = (hedges.final(name).sel(learner="right").values for name in ("regret", "best_loss"))
    guess = ol.Bound("regret", lambda t, best: 0.6 * np.sqrt(best), "0.6 sqrt L", uses=("best_loss",))
    row = hedges.check_bounds(guess, learner="right").iloc[0]
    excess = regret - 0.6 * np.sqrt(best)
    assert (row.verdict, row.tightest_game, row.games_above) == ("violated", excess.argmax(), (excess > 0.002).sum())
    assert hedges.check_bounds([lambda t: t, 0], learner="right").verdict.tolist() == ["holds", "violated"]


def test_rounding_is_allowed_in_sums_and_not_in_counts(hedges):
    regret, loss = (hedges.final(name).sel(learner="right").values for name in ("regret", "loss"))

    def verdict(metric, limits):
        return hedges.check_bounds(ol.Bound(metric, lambda t: limits, ""), learner="right").verdict.item()

    assert verdict("regret", regret - 0.9e-5 * loss) == verdict("loss", loss) == "holds"
    assert verdict("regret", regret - 1.1e-5 * loss) == verdict("loss", loss - 1e-4) == "violated"


def judged(kind, scores, delta=0.0):
    bound = ol.Bound("x", lambda t: 0, "0", kind=kind, delta=delta)
    return Claim.of(bound, (0,), 1, {"x": scores}).judge(np.asarray(scores, float), 0)["verdict"]


def test_a_mean_may_be_four_standard_errors_above_its_limit():
    noise = np.tile([-1.0, 1.0], 5000)  # with a standard error of 0.01
    assert [judged("in expectation", noise + shift) for shift in (-1, 0.039, 0.041)] == ["holds", "holds", "violated"]
    for few in ([5.0], [5.0, 5.0], [5.0, 5.1]):
        assert judged("in expectation", few) == "inconclusive"
    assert judged("in expectation", [5.0] * 100) == "violated"


def test_a_share_delta_of_games_may_be_above_a_limit():
    most = int(binom.isf(3.167e-5, 1000, 0.05))
    verdicts = [judged("with probability", np.arange(1000) < above, 0.05) for above in (0, most, most + 1)]
    assert verdicts == ["holds", "holds", "violated"]


@pytest.mark.parametrize(
    ("conjecture", "error", "message"),
    [
        (lambda: "right", TypeError, "pass learner="),
        (lambda: math.nan, ValueError, "must be one number"),
        (lambda: lambda t: np.ones(3), ValueError, "one for each game"),
        (lambda: ol.Bound("expected_loss", abs, ""), ValueError, "Only those were computed"),
        (lambda: ol.Bound("regret", abs, "", kind="always"), ValueError, "kind must be one of"),
        (lambda: ol.Bound("regret", 3, ""), TypeError, "lambda t: 3"),
    ],
)
def test_bad_conjectures(hedges, conjecture, error, message):
    with pytest.raises(error, match=message):
        hedges.check_bounds(conjecture())
