"""The experts environments, against their laws and plain NumPy."""

import itertools

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats

import oljax as ol
from oljax import experts
from oljax.core.pairing import pair
from tests.reference import experts as reference
from tests.transcripts import transcript

MEANS = np.array([0.3, 0.5, 0.6])
ROWS = np.array([[0.0, 1, 1], [1, 0, 1], [1, 1, 0]])
HEDGE = experts.Hedge(eta=0.5)


@pytest.mark.parametrize(
    ("environment", "law"),
    [
        (experts.GaussianLosses(MEANS, std=[1, 20, 0.1]), stats.norm(MEANS, [1, 20, 0.1])),
        (experts.UniformLosses(MEANS), stats.uniform([0, 0, 0.2], [0.6, 1, 0.8])),
        (experts.UniformLosses(MEANS, width=0.2), stats.uniform(MEANS - 0.1, 0.2)),
    ],
)
def test_losses_are_independent_draws_from_their_law(environment, law):
    played = transcript(HEDGE, environment, rounds=6400, metrics="pseudo_regret")
    levels = law.cdf(played.losses)
    assert min(stats.kstest(column, "uniform").pvalue for column in levels.T) > 1e-3
    correlations = np.corrcoef(np.hstack([levels[1:], levels[:-1]]).T) - np.eye(6)
    assert abs(correlations).max() < 4 / np.sqrt(6400)
    np.testing.assert_allclose(played.loss, played.losses[np.arange(6400), played.action], atol=1e-5)
    np.testing.assert_allclose(played.scores["pseudo_regret"], (MEANS - 0.3)[played.action].cumsum(), rtol=1e-5)


@pytest.mark.parametrize(
    ("means", "expected"),
    [
        (experts.Switching(ROWS), ROWS[[0, 0, 1, 1, 2, 2, 2]]),
        (experts.Switching(ROWS, every=2), ROWS[[0, 0, 1, 1, 2, 2, 0]]),
        (experts.Switching(ROWS, at=[1, 5]), ROWS[[0, 1, 1, 1, 1, 2, 2]]),
        (experts.Drifting(ROWS), np.array([np.interp(range(7), [0, 3, 6], column) for column in ROWS.T]).T),
        (
            experts.Drifting(ROWS, every=2),
            np.array([np.interp(range(7), [0, 2, 4], column, period=6) for column in ROWS.T]).T,
        ),
    ],
)
def test_means_move_as_stated(means, expected):
    environment = experts.GaussianLosses(means, std=0)
    played = transcript(HEDGE, environment, rounds=7, metrics="pseudo_regret")
    np.testing.assert_allclose(played.losses, expected, atol=1e-6)
    gaps = expected[range(7), played.action] - expected.min(axis=1)
    np.testing.assert_allclose(played.scores["pseudo_regret"], gaps.cumsum(), atol=1e-5)
    facts = environment.spec(7).facts
    assert facts.gaps is None
    if isinstance(means, experts.Switching):
        assert facts.switches == np.diff(expected, axis=0).any(axis=1).sum()


def test_rewards_move_too():
    played = transcript(ol.bandits.UCB1(), ol.bandits.BernoulliRewards(experts.Switching(ROWS)), rounds=6)
    np.testing.assert_array_equal(played.losses, 1 - ROWS.repeat(2, axis=0))


def test_gaussian_losses_scale_the_default_rate_and_show_no_bound():
    small, large = (experts.GaussianLosses(MEANS * size, std=size) for size in (1.0, 1e6))
    weights = [transcript(experts.Hedge(), each, rounds=64).probabilities for each in (small, large)]
    np.testing.assert_allclose(*weights, atol=1e-4)
    assert weights[0][-1].argmax() == 0
    for learner in (experts.Hedge(), experts.FollowTheLeader(), experts.AdaHedge(), experts.MLPoly()):
        assert not pair(learner, large, None, 200).bounds()
        assert pair(learner, experts.UniformLosses(MEANS), None, 200).bounds()


def test_the_alternating_sequence_is_the_first_leader_experiment():
    losses = transcript(HEDGE, experts.AlternatingLosses(), rounds=64).losses
    np.testing.assert_array_equal(losses, reference.leader_experiment(1)[:64])


def test_the_greedy_adversary_loads_the_heaviest_and_draws_among_ties():
    played = transcript(experts.FollowTheLeader(), experts.GreedyAdversary(5), rounds=6400)
    assert (played.losses.sum(axis=1) == 2).all()
    np.testing.assert_allclose(
        (played.probabilities * played.losses).sum(axis=1), np.sort(played.probabilities)[:, -2:].sum(axis=1)
    )
    tied = played.losses[::5]
    assert abs(tied.mean(axis=0) - 0.4).max() < 4 * np.sqrt(0.24 / len(tied))


@pytest.mark.parametrize("kind", [float, int])
def test_the_greedy_adversary_ranks_many_experts_as_a_sort_does(kind):
    rng, keys = np.random.default_rng(0), jax.random.split(jax.random.key(0), 120)
    levels = rng.integers(0, np.repeat([1, 2, 5, 100], 30)[:, None], (120, 40))
    forecasts, counts = (0.5**levels * (levels < 90) if kind is float else levels % 2), np.arange(120) % 40 + 1

    def respond(forecast, count, key):
        adversary = eqx.tree_at(lambda it: it.heaviest, experts.GreedyAdversary(40), count)
        return adversary.respond(None, 0, None, forecast, key).losses(), ol.random.bits(key, jnp.arange(40))

    losses, tickets = jax.jit(jax.vmap(respond))(forecasts, counts, keys)
    ranks = np.lexsort((tickets, forecasts)).argsort(axis=1)
    np.testing.assert_array_equal(losses, ranks >= 40 - counts[:, None])


def test_a_users_function_gets_the_round_a_fresh_key_and_the_distribution():
    def losses(key, t):
        return jnp.array([t, jax.random.uniform(key), 0])

    played = transcript(HEDGE, experts.CustomLosses(losses, 3, (0, 9)), rounds=7)
    assert played.losses[:, 0].tolist() == list(range(7))
    assert len(set(played.losses[:, 1])) == 7
    played = transcript(HEDGE, experts.CustomAdversary(lambda p, key, t: p * (jnp.arange(3) == t % 3), 3), rounds=7)
    np.testing.assert_allclose(played.losses, played.probabilities * np.eye(3)[np.arange(7) % 3], atol=1e-6)
    with pytest.raises(ol.GameError, match="outside the range"):
        transcript(HEDGE, experts.CustomLosses(losses, 3), rounds=7)


def test_self_play_equals_two_hedges_in_numpy():
    payoffs = np.array([[2.0, -1], [-1, 1], [0.5, -2]])
    played = transcript(HEDGE, experts.Opponent(experts.Hedge(eta=0.2), payoffs), rounds=40)
    rows, columns = np.zeros((40, 3)), np.zeros((40, 2))
    for t in range(40):
        rows[t] = reference.hedge(-columns[: t + 1] @ payoffs.T, 0.5)[t]
        columns[t] = reference.hedge(rows[: t + 1] @ payoffs, 0.2)[t]
    gaps = (columns.cumsum(0) @ payoffs.T).max(axis=1) - (rows.cumsum(0) @ payoffs).min(axis=1)
    np.testing.assert_allclose(played.probabilities, rows, atol=1e-5)
    np.testing.assert_allclose(played.scores["duality_gap"], gaps / np.arange(1, 41), atol=1e-5)


def test_players_that_give_only_actions_draw_independently_and_approach_the_equilibrium():
    learner = experts.PerturbedLeader()
    result = ol.simulate(
        learner, experts.Opponent(learner, np.eye(2)), rounds=2000, games=64, metrics=["duality_gap", "loss"]
    )
    assert result.final("duality_gap").mean() < 2 * 2 * np.sqrt(np.log(2) / 2000)
    assert abs(result.final("loss").mean() / 2000 + 0.5) < 4 * 0.5 / np.sqrt(2000 * 64)


def test_sleeping_experts_get_no_weight_and_count_only_when_awake():
    rng = np.random.default_rng(0)
    losses, awake = rng.random((40, 3)), rng.choice([0, 0.5, 1], (40, 3))
    awake[:, 0] += awake.sum(axis=1) == 0
    fed, weights = np.zeros((40, 3)), np.zeros((40, 3))
    for t in range(40):
        weights[t] = awake[t] * reference.hedge(fed[: t + 1], 0.5)[t]
        weights[t] /= weights[t].sum()
        fed[t] = awake[t] * losses[t] + (1 - awake[t]) * (weights[t] @ losses[t])
    regrets = (awake * ((weights * losses).sum(axis=1, keepdims=True) - losses)).cumsum(axis=0)
    played = transcript(HEDGE, experts.SleepingExperts(experts.RecordedLosses(losses), awake))
    np.testing.assert_allclose(played.probabilities, weights, atol=1e-5)
    np.testing.assert_allclose(played.scores["regret"], regrets.max(axis=1), atol=1e-4)


def test_experts_wake_at_random_and_one_always_does():
    chances = np.array([0, 0.2, 0.6])
    environment = experts.SleepingExperts(experts.BernoulliLosses(MEANS), chances)
    played = transcript(HEDGE, environment, rounds=6400, metrics="pseudo_regret")
    awake, expected = played.context.awake, chances + (1 - chances).prod() * chances / chances.sum()
    assert (abs(awake.mean(axis=0) - expected) <= 4 * np.sqrt(expected * (1 - expected) / 6400)).all()
    assert awake[range(6400), played.action].all()
    gaps = MEANS[played.action] - np.where(awake, MEANS, 1).min(axis=1)
    np.testing.assert_allclose(played.scores["pseudo_regret"][-1], gaps.sum(), rtol=1e-4)


@pytest.mark.parametrize("switches", [0, 2, 10**9])
def test_switching_regret_equals_a_search_of_all_sequences(switches):
    losses = np.random.default_rng(1).random((7, 3))
    played = transcript(HEDGE, experts.RecordedLosses(losses, switches=switches), metrics="switching_regret")
    paths = np.array(list(itertools.product(range(3), repeat=7)))
    best = losses[range(7), paths[(np.diff(paths) != 0).sum(axis=1) <= switches]].cumsum(axis=1).min(axis=0)
    own = (reference.hedge(losses, 0.5) * losses).sum(axis=1).cumsum()
    np.testing.assert_allclose(played.scores["switching_regret"], own - best, atol=1e-5)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: experts.BernoulliLosses(experts.Drifting([[0, 1], [2, 0]])), "row 1, expert 0"),
        (lambda: experts.UniformLosses(MEANS, width=0.8), "lower width"),
        (lambda: experts.GaussianLosses(MEANS, std=[1, 2]), "2 entries for 3"),
        (lambda: experts.GaussianLosses([0, np.nan]), "finite"),
        (lambda: experts.Switching(ROWS, at=[5, 2]), "below the next"),
        (lambda: experts.Switching(ROWS, at=[5]), "one fewer"),
        (lambda: experts.GreedyAdversary(3, heaviest=4), "at most 3"),
        (lambda: experts.CustomLosses(lambda t: t, 3), r"\(key, t\)"),
        (lambda: experts.Opponent(HEDGE, [[0, np.inf]]), "finite"),
        (lambda: experts.SleepingExperts(experts.AlternatingLosses(), [[1, 0], [0, 0]]), "row 1.*at least one"),
        (lambda: experts.SleepingExperts(experts.AlternatingLosses(), MEANS), "3 columns for 2"),
        (
            lambda: transcript(HEDGE, experts.RecordedLosses(ROWS, switches=1), metrics=experts.SwitchingRegret(2)),
            "another name",
        ),
    ],
)
def test_bad_arguments_are_named(build, message):
    with pytest.raises((ValueError, TypeError), match=message):
        build()


def test_a_large_matrix_game_has_the_losses_of_the_opponents_distribution():
    payoffs = np.random.default_rng(0).random((12, 10))
    played = transcript(HEDGE, experts.Opponent(HEDGE, payoffs), rounds=7)
    before = np.vstack([np.zeros(10), (played.probabilities @ payoffs).cumsum(axis=0)[:-1]])
    weights = np.exp(-0.5 * before)
    np.testing.assert_allclose(played.losses, -(weights / weights.sum(axis=1)[:, None]) @ payoffs.T, rtol=1e-5)
