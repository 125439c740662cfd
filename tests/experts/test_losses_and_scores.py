import jax
import numpy as np
import pytest

import oljax as ol
from oljax.bandits import BernoulliRewards
from oljax.experts import BernoulliLosses, Hedge, RecordedLosses
from tests.known import assert_law
from tests.transcripts import transcripts

MEANS = np.array([0.3, 0.0, 0.8, 1.0, 0.5])


@pytest.mark.parametrize(("coins", "loss_means"), [(BernoulliLosses, MEANS), (BernoulliRewards, 1 - MEANS)])
def test_coins_are_independent_with_their_means(coins, loss_means):
    games = transcripts(Hedge(), coins(MEANS), 20_000, rounds=2, feedback=ol.feedback.Full(), metrics="pseudo_regret")
    patterns = (np.arange(32)[:, None] >> np.arange(5)) & 1
    assert_law(games.losses @ 2 ** np.arange(5), np.where(patterns, loss_means, 1 - loss_means).prod(axis=1))
    assert_law(games.losses[:, :, 4] @ [1, 2], [0.25] * 4)
    np.testing.assert_array_equal(games.loss, np.take_along_axis(games.losses, games.action[..., None], 2)[..., 0])
    gaps = loss_means - loss_means.min()
    np.testing.assert_allclose(games.scores["pseudo_regret"], gaps[games.action].cumsum(axis=1), atol=1e-6)


@pytest.mark.parametrize("binary", [False, True])
def test_every_score_equals_numpy(binary):
    losses = np.random.default_rng(1).random((64, 4), np.float32)
    losses = losses < 0.5 if binary else losses
    names = [
        "loss",
        "expected_loss",
        "best_loss",
        "regret",
        "realized_regret",
        "leader_changes",
        "regret_by_competitor",
    ]
    played = ol.play(Hedge(), RecordedLosses(losses), key=jax.random.key(0), metrics=names, record=True)
    game, losses = played.transcript, losses.astype(np.float64)
    totals = np.cumsum([np.zeros(4), *losses], axis=0)
    leaders, best = totals == totals.min(axis=1, keepdims=True), totals[1:].min(axis=1)
    paid = losses[np.arange(64), game.action].cumsum()
    expected = (np.asarray(game.probabilities) * losses).sum(axis=1).cumsum()
    curves = {
        "loss": paid,
        "expected_loss": expected,
        "best_loss": best,
        "regret": expected - best,
        "realized_regret": paid - best,
        "leader_changes": (leaders[:-1] & ~leaders[1:]).any(axis=1).cumsum(),
    }
    for name, curve in curves.items():
        np.testing.assert_allclose(game.scores[name], curve, atol=1e-5, err_msg=name)
    np.testing.assert_allclose(played.scores["regret_by_competitor"], expected[-1] - totals[-1], atol=1e-5)
