"""Each stochastic learner, round by round, against its float64 version."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats

import oljax as ol
from oljax import bandits
from tests import known
from tests.by_hand import by_hand, keys
from tests.reference import stochastic_bandits as reference
from tests.transcripts import transcript

ROUNDS, ARMS = 192, 4
EVERY_ROUND = np.arange(ROUNDS)
COINS = bandits.BernoulliRewards([0.0, 0.55, 0.7, 0.9])
TABLE = np.random.default_rng(0).random((ROUNDS, ARMS)) ** np.array([[1, 2, 0.5, 3]])
WIDE = bandits.RecordedRewards(10 * TABLE - 4, reward_range=(-4, 6))


def played(learner, environment):
    """The transcript, its rewards in [0, 1], and the map from the game's units to those."""
    game = by_hand(learner, environment, rounds=ROUNDS)
    unit = (lambda reward: (reward + 4) / 10) if environment is WIDE else (lambda reward: reward)
    return game, unit(1 - np.float64(game.loss)), unit


def case(learner, indices, *environments, **settings):
    name = type(learner).__name__
    indices = functools.partial(indices, **settings)
    return [pytest.param(learner, indices, each, id=f"{name}-{type(each).__name__}") for each in environments]


INDICES = [
    *case(bandits.Greedy(), reference.greedy_indices, WIDE),
    *case(bandits.UCBV(0.7), reference.ucb_v_indices, COINS, WIDE, zeta=0.7),
    *case(bandits.UCBTuned(), reference.ucb_tuned_indices, WIDE),
    *case(bandits.MOSS(), reference.moss_indices, COINS, horizon=ROUNDS),
    *case(bandits.MOSS(anytime=True, std=3), reference.moss_indices, WIDE, sigma=0.3),
    *case(bandits.KLUCB(), reference.kl_ucb_indices, COINS),
    *case(bandits.KLUCB(c=3), reference.kl_ucb_indices, WIDE, c=3),
    *case(bandits.KLUCB("gaussian", std=2, c=1), reference.gaussian_kl_ucb_indices, WIDE, sigma=0.2, c=1),
    *case(bandits.IMED(), lambda *history: -reference.imed_indices(*history), COINS, WIDE),
    *case(bandits.BayesUCB(), reference.bayes_ucb_indices, COINS),
    *case(bandits.BayesUCB(c=5), reference.bayes_ucb_indices, WIDE, horizon=ROUNDS, c=5),
    *case(bandits.SlidingWindowUCB(), reference.sliding_window_ucb_indices, COINS, window=64),
    *case(bandits.SlidingWindowUCB(changes=450), reference.sliding_window_ucb_indices, WIDE, window=3),
    *case(bandits.SlidingWindowUCB(3, xi=2), reference.sliding_window_ucb_indices, WIDE, window=3, xi=2),
    *case(bandits.DiscountedUCB(changes=12), reference.discounted_ucb_indices, COINS, gamma=15 / 16),
    *case(bandits.DiscountedUCB(0.8, xi=0.01), reference.discounted_ucb_indices, WIDE, gamma=0.8, xi=0.01),
]


@pytest.mark.parametrize(("learner", "indices", "environment"), INDICES)
def test_every_arms_index_is_fresh_in_every_round_and_the_largest_is_pulled(learner, indices, environment):
    game, rewards, unit = played(learner, environment)
    expected, shown = indices(game.action, rewards, ARMS), game.diagnostics["index"]
    np.testing.assert_allclose(unit(shown) if learner.index_is_a_reward else shown, expected, rtol=1e-5, atol=2e-6)
    np.testing.assert_allclose(expected[EVERY_ROUND, game.action], expected.max(axis=1), rtol=2e-6)


@pytest.mark.parametrize(
    ("learner", "rule", "setting"),
    [
        (bandits.EpsilonGreedy(), reference.epsilon_greedy, 0.1),
        (bandits.EpsilonGreedy(gap=5, c=2), reference.epsilon_greedy, reference.decaying_epsilon(ROUNDS, ARMS, 2, 0.5)),
        (bandits.Softmax(), reference.softmax, 0.1),
        (bandits.Softmax(3), reference.softmax, 0.3),
    ],
    ids=["constant", "falling", "default", "temperature"],
)
def test_distributions_are_the_references(learner, rule, setting):
    game, rewards, _ = played(learner, WIDE)
    np.testing.assert_allclose(game.probabilities, rule(game.action, rewards, ARMS, setting), rtol=2e-5)


def test_a_users_index_sees_rewards_in_the_games_own_units():
    def index(arms, t, c):
        return arms.means + jnp.sqrt(arms.variances) + c * t / arms.horizon / arms.pulls

    arms = bandits.GaussianRewards([1000, 1001, 999, 1000], std=2)
    game = transcript(bandits.IndexPolicy(index, c=50), arms, rounds=ROUNDS)
    seen = [1 - np.float64(game.loss[:-1][game.action[:-1] == arm]) for arm in range(ARMS)]
    expected = [x.mean() + x.std() + 50 * (ROUNDS - 1) / ROUNDS / len(x) for x in seen]
    np.testing.assert_allclose(game.diagnostics["index"][-1], expected, rtol=1e-6)
    np.testing.assert_allclose(game.diagnostics["means"][-1], [x.mean() for x in seen], rtol=1e-6)
    assert game.diagnostics["pulls"][-1].tolist() == list(map(len, seen))


@pytest.mark.parametrize(("settings", "pulls"), [({}, 14), ({"pulls": 5}, 5), ({"gap": 5}, 16)])
def test_explore_then_commit_takes_turns_and_keeps_to_the_best_mean(settings, pulls):
    game, rewards, _ = played(bandits.ExploreThenCommit(**settings), WIDE)
    assert (np.sort(game.action[: pulls * ARMS].reshape(pulls, ARMS)) == np.arange(ARMS)[None]).all()
    best = reference.greedy_indices(game.action, rewards, ARMS)[pulls * ARMS].argmax()
    assert (game.action[pulls * ARMS :] == best).all()


def test_successive_elimination_drops_an_arm_exactly_when_its_interval_falls_below_another():
    game = by_hand(bandits.SuccessiveElimination(0.5), COINS, rounds=1024)
    pulls, sums, active = np.zeros(ARMS), np.zeros(ARMS), np.ones(ARMS, bool)
    for arm, loss in zip(game.action, game.loss, strict=True):
        assert active[arm]
        assert pulls[arm] == pulls[active].min()
        pulls[arm] += 1
        sums[arm] += 1 - loss
        if pulls.all():
            radius = np.sqrt(np.log(2 * ARMS * 1024 / 0.5) / (2 * pulls))
            active &= sums / pulls + radius >= (sums / pulls - radius)[active].max()
    assert 1 <= active.sum() <= 2


@pytest.mark.parametrize(
    ("learner", "posterior"),
    [
        (bandits.Thompson(), lambda wins, losses: stats.beta(1 + wins, 1 + losses)),
        (bandits.Thompson(0.5, 0.25), lambda wins, losses: stats.beta(0.5 + wins, 0.25 + losses)),
        (bandits.GaussianThompson(0.7), lambda w, x: stats.norm(w / (w + x), 0.7 / np.sqrt(w + x))),
    ],
    ids=["uniform", "prior", "gaussian"],
)
def test_thompson_pulls_each_arm_with_its_posterior_chance_of_being_best(learner, posterior):
    counts, key = [(0, 1), (3, 4), (12, 9)], jax.random.key(0)
    state = learner.init(ol.Spec(3, 100, binary=True), key)
    for arm, (wins, losses) in enumerate(counts):
        for loss in [0.0] * wins + [1.0] * losses:
            state = learner.update(state, 0, None, ol.Play(arm), ol.Observation(loss=loss))
    pulls = jax.jit(jax.vmap(lambda noise: learner.act(state, 29, None, noise)))(keys(200_000))
    laws, levels = [posterior(*each) for each in counts], (np.arange(20_000) + 0.5) / 20_000
    chances = [np.prod([x.cdf(law.ppf(levels)) for x in laws if x is not law], axis=0).mean() for law in laws]
    known.assert_law(pulls, chances)


@pytest.mark.parametrize(
    "make", [bandits.MOSS, bandits.GaussianThompson, lambda **std: bandits.KLUCB("gaussian", **std)]
)
def test_the_default_std_is_that_of_gaussian_rewards(make):
    arms = bandits.GaussianRewards([0, 99, 100], std=2)
    default, stated, wide = (by_hand(make(**std), arms, rounds=ROUNDS).action for std in ({}, {"std": 2}, {"std": 18}))
    np.testing.assert_array_equal(default, stated)
    assert (default != wide).any()
