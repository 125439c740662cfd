"""Exp4, and its score against the experts."""

import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats

import oljax as ol
from oljax.contextual import Advised, Exp4, LinearRewards, LinUCB
from tests.by_hand import by_hand
from tests.reference import contextual as reference
from tests.transcripts import transcript

COINS = ol.bandits.BernoulliRewards([0.2, 0.8, 0.5])
ADVICE = np.random.default_rng(0).dirichlet(np.full(3, 0.3), (64, 5))


@pytest.mark.parametrize("eta", [None, 0.7])
def test_exp4_follows_its_rule_and_is_scored_against_the_experts(eta):
    played = transcript(Exp4(eta), Advised(COINS, ADVICE))
    expected = reference.exp4(ADVICE, played.action, played.loss, eta or np.sqrt(2 * np.log(5) / (3 * 64)))
    np.testing.assert_allclose(played.probabilities, expected, atol=1e-5)
    experts = np.einsum("tna,ta->tn", ADVICE, played.losses).cumsum(0)
    regret = (expected * played.losses).sum(1).cumsum() - experts.min(1)
    np.testing.assert_allclose(played.scores["regret"], regret, atol=1e-4)


def test_the_default_rate_follows_the_range():
    rewards = np.random.default_rng(1).random((64, 3))
    plain, scaled = (
        by_hand(Exp4(), Advised(ol.bandits.RecordedRewards(size * rewards, reward_range=(0, size)), ADVICE))
        for size in (1, 100)
    )
    np.testing.assert_allclose(plain.probabilities, scaled.probabilities, atol=1e-5)


def test_mean_regret_is_under_the_bound_which_adversaries_do_not_get():
    game, rounds = Advised(COINS, np.vstack([np.eye(3), ADVICE[0]])), 4000
    (bound,) = Exp4().bound(game.spec(rounds))
    assert bound.applies
    assert bound.limit(rounds) == pytest.approx(np.sqrt(2 * 3 * rounds * np.log(8)))
    played = by_hand(Exp4(), game, 64, rounds=rounds)
    regret = played.loss.sum(1) - (played.losses.sum(1) @ game.experts.T).min(1)
    assert regret.mean() + 4 * stats.sem(regret) < bound.limit(rounds)
    assert not Exp4().bound(Advised(ol.experts.GreedyAdversary(3), np.eye(3)).spec(10))[0].applies


def test_a_huge_rate_does_not_overflow():
    game = Advised(ol.bandits.BernoulliRewards([1, 0]), np.eye(2))
    played = by_hand(Exp4(1e4), game, 8, rounds=100_000)
    assert played.loss.sum(1).max() == 1
    assert (played.probabilities[:, -1, 0] > 0).all()


def test_other_learners_play_the_same_game_and_meet_the_experts():
    arms = LinearRewards([0.6, -0.8], 3)
    alone = transcript(LinUCB(1.0), arms, rounds=64)
    advised = transcript(LinUCB(1.0), Advised(arms, lambda features: features.argmax(0)), rounds=64)
    np.testing.assert_array_equal(alone.action, advised.action)
    experts = np.take_along_axis(alone.losses, alone.context.argmax(1), 1).sum(0)
    assert advised.scores["regret"][-1] == pytest.approx(alone.loss.sum() - experts.min(), abs=1e-4)


def test_bad_advice_is_refused():
    with pytest.raises(ValueError, match="Advised"):
        transcript(Exp4(), COINS, rounds=5)
    with pytest.raises(ValueError, match=r"expert 1.*sum to 1"):
        Advised(COINS, [[1, 0, 0], [0.5, 0.4, 0]])
    with pytest.raises(ValueError, match=r"\(experts, 3\)"):
        Advised(COINS, np.eye(2))
    for learner in (Exp4(), ol.bandits.UCB1()):
        with pytest.raises(ol.GameError):
            transcript(learner, Advised(COINS, lambda context: jnp.array([0, 3])), rounds=5)
