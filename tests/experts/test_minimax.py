from fractions import Fraction

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.stats import binom

import oljax as ol
from oljax.classes import cube
from oljax.experts import Cover, Hedge, MinimaxAdversary, RecordedLosses
from oljax.experts.learners.cover import chance_to_end_ahead
from oljax.theory import BudgetExceeded, minimax_regret
from oljax.theory.budget import Work
from oljax.theory.minimax import solve_from_the_start
from tests import known
from tests.reference import dimensions, optimal
from tests.transcripts import transcript

VALUES = {(row["N"], row["T"]): Fraction(row["exact"]) for row in known.values("minimax_regret")}


class FirstLeader(ol.Learner):
    def init(self, spec, key):
        return jnp.zeros(spec.size)

    def act(self, state, t, context, noise):
        return state.argmin()

    def update(self, state, t, context, play, observation):
        return state + observation.losses


def test_the_known_values():
    for (experts, rounds), value in VALUES.items():
        assert minimax_regret(experts=experts, rounds=rounds) == value
    assert solve_from_the_start(2, 50, Work("the value", 10**8)) == VALUES[2, 50]


@pytest.mark.parametrize(("experts", "rounds"), [(1, 3), (5, 3), (6, 2), (10, 1)])
def test_other_games_agree_with_linear_programming(experts, rounds):
    assert minimax_regret(experts=experts, rounds=rounds) == pytest.approx(dimensions.minimax_regret(experts, rounds))


def test_cover_equals_the_reference():
    losses = np.random.default_rng(0).random((60, 2)) < 0.5
    game = transcript(Cover(), RecordedLosses(losses))
    np.testing.assert_allclose(game.probabilities, optimal.cover(losses), atol=1e-7)


@pytest.mark.parametrize(("float64", "tolerance"), [(False, 3e-7), (True, 3e-11)])
def test_covers_weights_agree_with_scipy_at_every_length(float64, tolerance):
    steps = np.array([0, 1, 2, 7, 1022, 1023, 1024, 1025, 5000, 10**6 + 1, 2**30])[:, None]
    lags = np.hstack([np.sqrt(steps) * np.linspace(0, 9, 300), steps + np.arange(3), steps * 0 + 2**29]).astype(int)
    exact = (binom.cdf((steps - lags - 1) // 2, steps, 0.5) + binom.cdf((steps - lags) // 2, steps, 0.5)) / 2
    with jax.enable_x64(float64):
        found = jax.jit(chance_to_end_ahead)(steps.astype(np.int32), lags.astype(np.int32))
    np.testing.assert_allclose(found, exact, atol=tolerance, rtol=0)


def test_covers_worst_case_over_every_sequence_is_the_value():
    result = ol.simulate(Cover(), RecordedLosses(cube(12).table.reshape(-1, 6, 2)))
    assert result.final().max().item() == VALUES[2, 6] == pytest.approx(result.summary()["bound"].item())


def test_cover_and_the_adversary_meet_at_the_value_in_a_long_game():
    result = ol.simulate(Cover(), MinimaxAdversary(), rounds=3000, games=20, precision="float64")
    np.testing.assert_allclose(result.final(), float(minimax_regret(experts=2, rounds=3000)), rtol=1e-9)


def test_cover_refuses_other_games():
    with pytest.raises(ValueError, match="two experts"):
        transcript(Cover(), RecordedLosses([[0, 1, 1]]))
    with pytest.raises(ol.GameError, match="0 or 1"):
        transcript(Cover(), RecordedLosses([[0.5, 1], [0, 1]]))


@pytest.mark.parametrize(("experts", "precision"), [(2, "float32"), (4, "float64")])
def test_the_adversary_forces_the_value(experts, precision):
    learners, value = [Hedge(), FirstLeader()], float(VALUES[experts, 8])
    result = ol.simulate(learners, MinimaxAdversary(experts), rounds=8, games=4000, precision=precision)
    *distributions, actions = result.final().values
    assert np.min(distributions) >= value - 1e-5
    assert actions.mean() >= value - 4 * actions.std() / np.sqrt(actions.size)


def test_the_adversary_plays_one_expert_and_stops_at_a_game_too_large():
    assert transcript(Hedge(), MinimaxAdversary(1), rounds=3).scores["regret"][-1] == 0
    with pytest.raises(BudgetExceeded):
        ol.simulate(Hedge(), MinimaxAdversary(5, budget=10**6), rounds=1000, games=1)
