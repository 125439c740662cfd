"""Sleeping and Doubling."""

import functools
import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import oljax as ol
from oljax import experts as ex
from oljax.core.outcomes import Awake
from tests.experts.stepping import distributions
from tests.reference import experts_catalogue as reference
from tests.transcripts import transcript

RANDOM = np.random.default_rng(0)
LOSSES = RANDOM.random((60, 5))
AWAKE = np.where(np.arange(60)[:, None] % 5 == np.arange(5), 1, RANDOM.choice([0, 0, 0.3, 1], (60, 5)))


@pytest.mark.parametrize(
    ("learner", "rule"),
    [
        (ex.Hedge(), functools.partial(reference.tuned_hedge, horizon=60)),
        (ex.MLPoly(), reference.ml_poly),
        (ex.Doubling(ex.BOA()), lambda losses: reference.doubling(losses, lambda x, _: reference.self_tuning_boa(x))),
    ],
)
def test_sleeping_equals_the_reference_and_never_reads_a_sleepers_loss(learner, rule):
    found = distributions(ex.Sleeping(learner), np.where(AWAKE > 0, LOSSES, np.nan), awake=AWAKE)
    np.testing.assert_allclose(found, reference.sleeping(LOSSES, AWAKE, rule), atol=2e-5)


def test_sleeping_changes_nothing_where_no_expert_sleeps():
    np.testing.assert_array_equal(distributions(ex.Sleeping(ex.MLPoly()), LOSSES), distributions(ex.MLPoly(), LOSSES))


def test_sleeping_keeps_only_the_bounds_that_carry_over():
    spec = ol.Spec(5, 60, sleeping=True)
    (bound,) = ex.Sleeping(ex.Hedge()).bound(spec)
    assert bound.limit(60) == pytest.approx(math.sqrt(60 * math.log(5) / 2))
    assert not ex.Sleeping(ex.PerturbedLeader()).bound(spec)
    assert not ex.Sleeping(ol.bandits.UCB1()).bound(spec)


def test_an_action_that_is_asleep_is_replaced_and_the_learner_hears_of_the_stand_in():
    class Heedless(ol.bandits.UCB1):
        def act(self, state, t, context, noise):
            return 0

    learner, key, context = ex.Sleeping(Heedless()), jax.random.key(0), Awake(jnp.array([0.0, 1.0, 1.0]))
    state = learner.init(ol.Spec(3, 10, sleeping=True), key)
    play = learner.act(state, 0, context, key).drawn(key)
    np.testing.assert_array_equal(play.probabilities, [0, 0.5, 0.5])
    pulls = learner.update(state, 0, context, play, ol.Observation(loss=0.0)).inner.pulls
    np.testing.assert_array_equal(pulls, np.arange(3) == play.action)


def test_doubling_restarts_a_bandit_learner():
    game = transcript(ex.Doubling(ol.bandits.UCB1()), ol.bandits.BernoulliRewards([0.0, 1.0, 0.0]), rounds=64)
    for start in (3, 7, 15, 31):
        assert sorted(game.action[start : start + 3]) == [0, 1, 2]
        assert game.action[start + 3] == 1


def test_doubling_drops_feedback_from_an_earlier_epoch():
    learner, observation = ex.Doubling(ex.FollowTheLeader()), ol.Observation(losses=jnp.array([1.0, 0.0]))
    state = learner.init(ol.Spec(2, 10), jax.random.key(0))
    for t in (0, 2, 1):
        state = learner.update(state, t, None, ol.Play(0), observation)
    assert learner.act(state, 3, None, None).tolist() == [0.5, 0.5]


def test_doublings_bound_sums_the_epochs():
    (bound,) = ex.Doubling(ex.Hedge()).bound(ol.Spec(5, 1000))
    rounds = np.arange(1, 1001)
    assert bound.limit(7) == pytest.approx(sum(math.sqrt(length * math.log(5) / 2) for length in (1, 2, 4)))
    assert (bound.limit(rounds) <= 3.42 * np.sqrt(rounds * math.log(5) / 2)).all()
    assert not ex.Doubling(ex.FollowTheLeader()).bound(ol.Spec(5, 1000))


def test_doubling_fails_with_the_chance_that_any_epoch_does():
    bounds = ex.Doubling(ol.bandits.Exp3P(delta=0.01)).bound(ol.Spec(5, 1000))
    assert [bound.delta for bound in bounds if bound.kind == "with probability"] == pytest.approx([10 * 0.01])


def test_a_wrapped_learners_settings_can_be_swept():
    learner = ex.Doubling(ex.FixedShare(ol.sweep([0.5, 2.0]), ol.sweep([0.0, 0.1])))
    found = ol.simulate(learner, ex.RecordedLosses(LOSSES), games=1).final("regret").sel(eta=2.0, alpha=0.1)
    played = reference.doubling(LOSSES, lambda losses, _: reference.fixed_share(losses, 2.0, 0.1))
    assert found.item() == pytest.approx((played * LOSSES).sum() - LOSSES.sum(axis=0).min(), abs=1e-4)
