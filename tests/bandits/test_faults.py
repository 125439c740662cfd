"""Kinds of fault that bandit libraries have shipped, each tried on every stochastic learner that could have it."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import oljax as ol
from oljax import bandits
from oljax.core.outcomes import Awake
from tests import known
from tests.by_hand import by_hand, keys
from tests.examples.bandits import LEARNERS
from tests.transcripts import transcripts

KEY = jax.random.key(0)
SPEC = ol.Spec(3, 1000)
ON_A_RANGE = [learner for learner in LEARNERS if learner.needs_range]
ARMS = bandits.BernoulliRewards([0.2, 0.9, 0.5])


def each(learners):
    return pytest.mark.parametrize("learner", learners, ids=lambda learner: type(learner).__name__)


def fed(learner, pulls, spec=SPEC):
    """The state after these (round, arm, reward), stepped by hand."""
    state = learner.init(spec, KEY)
    for t, arm, reward in pulls:
        state = learner.update(state, t, None, ol.Play(arm), ol.Observation(loss=1 - reward))
    return state


def shown(learner, state, name):
    return np.asarray(learner.diagnostics(state, 10, None)[name])


def test_every_stochastic_learner_leaves_out_sleepers_itself():
    assert all(learner.heeds_awake for learner in LEARNERS)


@each(LEARNERS)
def test_no_sleeper_is_pulled_and_ties_are_uniform_even_when_feedback_is_late(learner):
    @jax.jit
    @functools.partial(jax.vmap, in_axes=(0, None, None, None))
    def pull(key, heard, rewards, awake):
        # The first arms' rewards were heard long ago. Only in one round do they all have the same discount.
        def hear(arm, state):
            t = 0 if isinstance(learner, bandits.DiscountedUCB) else arm
            return learner.update(state, t, None, ol.Play(arm), ol.Observation(loss=1 - rewards[arm]))

        state = jax.lax.fori_loop(0, heard, hear, learner.init(SPEC, key[0]))
        play = ol.Play.of(learner.act(state, 50, Awake(awake), key[1]))
        return play.shares(3), play.drawn(key[2]).action

    noise, masks = keys(6000, 3), np.float32([[1, 1, 1], [0, 1, 1], [1, 0, 1], [1, 0, 0], [0, 0, 1]])
    for heard, reward in [(0, 0.0), (3, 0.0), (3, 0.3), (3, 1.0)]:
        for awake in masks[:3]:
            known.assert_law(pull(noise, heard, np.float32([reward] * 3), awake)[1], awake)
    for awake in masks[2:]:  # the best arm sleeps
        shares = np.asarray(pull(noise, 3, np.float32([0, 1, 0]), awake)[0])
        assert not shares[:, awake == 0].any()
        np.testing.assert_allclose(shares.sum(axis=1), 1, rtol=1e-6)


@each([bandits.Greedy(), bandits.ExploreThenCommit(2)])
def test_pulls_made_before_any_feedback_are_independent_and_uniform(learner):
    late = ol.feedback.Delayed(ol.feedback.Bandit(), 4)
    known.assert_uniform(transcripts(learner, ARMS, 4000, rounds=3, feedback=late).action @ [9, 3, 1], 27)


def test_a_commitment_among_tied_arms_is_uniform_and_kept():
    actions = by_hand(bandits.ExploreThenCommit(2), bandits.BernoulliRewards([0.5] * 3), 4000, rounds=12).action
    assert (actions[:, 6:] == actions[:, 6:7]).all()
    known.assert_uniform(actions[:, 6], 3)


@each([bandits.SuccessiveElimination(), bandits.IndexPolicy(lambda arms, t: jnp.log(arms.means))])
def test_a_hopeless_arm_is_pulled_when_it_alone_is_awake(learner):
    game = by_hand(learner, bandits.SleepingArms(bandits.BernoulliRewards([0, 1, 0])), rounds=1024)
    assert game.context.awake[np.arange(1024), game.action].all()
    assert (game.action == 1)[-300:][game.context.awake[-300:, 1] > 0].all()


@each([bandits.Uniform(), bandits.EpsilonGreedy(1), bandits.EpsilonGreedy(gap=0.01)])
def test_full_exploration_is_exactly_uniform(learner):
    assert (np.asarray(learner.act(fed(learner, [(0, 0, 1.0), (1, 1, 0.2)]), 2, None, KEY)) == np.float32(1 / 3)).all()


@each([bandits.EpsilonGreedy(0), bandits.Softmax(1e-30), bandits.Softmax(1e-40)])
def test_no_exploration_leaves_exactly_nothing_on_worse_arms(learner):
    state = fed(learner, [(0, 0, 0.9), (1, 1, 0.2), (2, 2, 0.9)])
    assert learner.act(state, 3, None, KEY).tolist() == [0.5, 0, 0.5]


def test_late_rewards_are_discounted_from_their_own_round():
    learner, pulls = bandits.DiscountedUCB(0.5), [(1, 0, 1.0), (5, 1, 0.5), (2, 0, 0.0), (4, 2, 1.0)]
    state = fed(learner, pulls)
    np.testing.assert_allclose(shown(learner, state, "pulls"), [1 / 16 + 1 / 8, 1, 1 / 2], rtol=1e-6)
    np.testing.assert_allclose(shown(learner, state, "means"), [1 / 3, 0.5, 1], rtol=1e-6)


def test_a_discount_too_close_to_1_for_float32_still_forgets():
    learner = bandits.DiscountedUCB(1 - 1e-8)
    state = fed(learner, [(0, 0, 1.0), (10**8, 1, 1.0)])
    np.testing.assert_allclose(shown(learner, state, "pulls"), [np.exp(-1), 1, 0], rtol=1e-5)


def test_a_reward_older_than_the_window_does_not_displace_a_newer_one():
    learner = bandits.SlidingWindowUCB(2)
    state = fed(learner, [(0, 0, 1.0), (3, 1, 0.25), (2, 1, 0.75), (1, 2, 1.0)])
    assert shown(learner, state, "pulls").tolist() == [0, 2, 0]
    assert shown(learner, state, "means")[1] == 0.5


def test_the_windows_state_does_not_grow_with_the_horizon():
    def shapes(horizon):
        spec = ol.Spec(3, horizon)
        return jax.tree.map(np.shape, bandits.SlidingWindowUCB(50).prepare(spec).init(spec, KEY))

    assert shapes(100) == shapes(10**9)


def test_thompson_counts_a_reward_of_three_tenths_as_a_coin_with_that_chance():
    rewards = bandits.RecordedRewards(np.full((12, 1), 0.3))
    states = jax.vmap(lambda game: ol.play(bandits.Thompson(), rewards, key=KEY, game=game).state)(np.arange(20_000))
    assert (states.sums == states.sums.round()).all()
    known.assert_mean_and_sd(states.sums, 12 * 0.3, (12 * 0.3 * 0.7) ** 0.5)


@each(ON_A_RANGE)
@pytest.mark.parametrize("reward", [1.7, -0.2])
def test_a_reward_outside_the_range_is_an_error(learner, reward):
    with pytest.raises(ValueError, match=f"given the reward {reward} .* from 0 to 1"):
        fed(learner, [(0, 0, reward)])
    assert any(learner.failures(jax.jit(lambda x: fed(learner, [(0, 0, x)]))(reward)).values())


def test_a_fraction_is_not_cut_to_0_in_a_game_of_coins():
    with pytest.raises(ValueError, match="rewards of 0 or 1"):
        fed(bandits.UCB1(), [(0, 0, 0.3)], SPEC.replace(binary=True))


@each(ON_A_RANGE)
def test_unbounded_rewards_are_refused_by_rules_that_need_a_range(learner):
    with pytest.raises(ValueError, match="needs rewards in a known range"):
        ol.simulate(learner, bandits.PoissonRewards([1, 2]), rounds=5, games=1)


def test_always_pulling_the_best_arm_costs_exactly_nothing():
    class Best(bandits.Uniform):
        def act(self, state, t, context, noise):
            return 1

    arms = bandits.BernoulliRewards([0.1, 0.7 + 1e-9, 0.7])
    assert not ol.simulate(Best(), arms, rounds=100_000, games=2).final("pseudo_regret").any()


def test_failures_are_counted_exactly_beyond_the_reach_of_float32():
    state = bandits.Thompson().init(SPEC.replace(binary=True), KEY)
    pulls = jnp.full(3, 2**30 + 7)
    state = state._replace(pulls=pulls, rewards=ol.Total(pulls - jnp.arange(3), None))
    assert bandits.Thompson().posterior(state)[1].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: bandits.IndexPolicy(3), "must be a function"),
        (lambda: bandits.IndexPolicy(lambda means, pulls, t: means), r"must take \(arms, t\)"),
        (lambda: ol.play(bandits.IndexPolicy(lambda arms, t: t), ARMS, rounds=2, key=KEY), "one index for each"),
        (lambda: bandits.EpsilonGreedy(1.5), "epsilon must be"),
        (lambda: bandits.EpsilonGreedy(0.1, gap=0.1), "not both"),
        (lambda: bandits.EpsilonGreedy(c=5), "give gap="),
        (lambda: bandits.Softmax(0), "temperature must be"),
        (lambda: bandits.ExploreThenCommit(2.5), "whole number"),
        (lambda: bandits.ExploreThenCommit(2, gap=0.1), "not both"),
        (lambda: bandits.SuccessiveElimination(1), "delta must be"),
        (lambda: bandits.KLUCB("gausian"), "Did you mean 'gaussian'"),
        (lambda: bandits.KLUCB(std=1), "for Gaussian rewards"),
        (lambda: bandits.Thompson(0), "alpha must be"),
        (lambda: bandits.SlidingWindowUCB(0), "window must be"),
        (lambda: bandits.DiscountedUCB(0), "gamma must be"),
        (lambda: bandits.DiscountedUCB(0.9, changes=2), "not both"),
    ],
)
def test_bad_settings_are_named(build, message):
    with pytest.raises((TypeError, ValueError), match=message):
        build()
