"""Features, rewards and scores."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import special, stats

import oljax as ol
from oljax.contextual import LinearRewards, LinUCB, LogisticRewards, MulticlassRewards
from tests.bandits.pulling import Pull
from tests.by_hand import by_hand
from tests.transcripts import transcript, transcripts

THETA = np.array([0.6, -0.8, 0.3])


class Oracle(Pull):
    def act(self, state, t, context, noise):
        return jnp.argmax(context @ THETA)


def test_features_and_noise_are_independent_normals():
    played = transcript(Pull([0, 3]), LinearRewards(THETA, 4, noise=0.2), rounds=19_200)
    means = played.context @ THETA
    white = np.hstack([played.context.reshape(-1, 12) * 3**0.5, (1 - played.losses - means) / 0.2])
    assert stats.kstest(white.ravel(), "norm").pvalue > 1e-3
    assert abs(np.corrcoef(np.hstack([white[1:], white[:-1]]).T) - np.eye(32)).max() < 4.5 / len(white) ** 0.5
    gaps = means.max(1) - means[np.arange(len(means)), played.action]
    np.testing.assert_allclose(played.scores["pseudo_regret"], gaps.cumsum(), rtol=1e-5)


def test_logistic_rewards_fire_at_their_rates():
    features = np.random.default_rng(0).normal(size=(4, 3))
    played = by_hand(Pull([0]), LogisticRewards(3 * THETA, features), rounds=19_200)
    for paid, mean in zip((1 - played.losses).sum(0), special.expit(3 * features @ THETA), strict=True):
        assert stats.binomtest(int(paid), 19_200, mean).pvalue > 1e-3


@pytest.mark.parametrize("shape", [(3,), (64, 4, 3)])
def test_each_arm_can_have_its_own_parameters(shape):
    theta, features = (np.random.default_rng(0).normal(size=size) for size in ((4, 3), shape))
    played = by_hand(Pull([0]), LinearRewards(theta, features if len(shape) > 1 else None, noise=0), rounds=64)
    expected = np.einsum("tad,ad->ta", features, theta) if len(shape) > 1 else played.context @ theta.T
    np.testing.assert_allclose(1 - played.losses, expected, atol=1e-5)


@pytest.mark.parametrize("kind", [LinearRewards, LogisticRewards])
def test_the_best_arm_costs_exactly_nothing(kind):
    result = ol.simulate(Oracle([0]), kind(THETA, 4), rounds=64, games=64, metrics=["pseudo_regret", "best_arm_share"])
    assert not result.final("pseudo_regret").any()
    assert (result.final("best_arm_share") == 1).all()
    assert ol.play(Oracle([0]), kind(THETA, 4), rounds=64, key=jax.random.key(0)).scores["pseudo_regret"] == 0


def test_shuffled_rows_keep_their_labels_and_come_in_every_order():
    data = MulticlassRewards([[0], [1], [2]], ["pear", "fig", "pear"], shuffle=True)
    assert data.spec(3).names == ("fig", "pear")
    played = transcripts(Pull([1]), data, 1200)
    rows = played.context[..., 0]
    np.testing.assert_array_equal(played.loss, rows == 1)
    assert (played.scores["pseudo_regret"][:, -1] == 1).all()
    orders, counts = np.unique(rows, axis=0, return_counts=True)
    assert np.sort(orders).tolist() == [[0, 1, 2]] * 6
    assert stats.chisquare(counts).pvalue > 1e-3


def test_without_a_theorem_the_default_width_is_one():
    default, one = (by_hand(LinUCB(width), LogisticRewards(THETA, 4), rounds=64).action for width in (None, 1))
    np.testing.assert_array_equal(default, one)


def test_linucb_beats_every_constant_arm_on_a_data_set():
    generator = np.random.default_rng(0)
    labels = np.sort(generator.integers(3, size=600))
    data = MulticlassRewards(np.eye(3)[labels] + generator.normal(0, 0.2, (600, 3)), 10 * labels - 5, shuffle=True)
    result = ol.simulate(LinUCB(), data, games=8, metrics=["mistakes", "best_loss"])
    assert (result.final("best_loss") == 600 - np.bincount(labels).max()).all()
    assert (result.final("mistakes") < result.final("best_loss") / 4).all()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: LinearRewards(THETA), "pass arms="),
        (lambda: LinearRewards(THETA, np.eye(2)), "2 features, but theta has 3"),
        (lambda: LinearRewards(np.eye(2), 3), "2 rows for 3 arms"),
        (lambda: LinearRewards([1, np.nan], 3), "nan at feature 1"),
        (lambda: LinearRewards(THETA, 3, noise=-1), "noise"),
        (lambda: MulticlassRewards(np.eye(2), [0, 1, 1]), "2 rows of features but 3 labels"),
        (lambda: MulticlassRewards(np.eye(2), [0, 0.5]), "whole number"),
        (lambda: MulticlassRewards(np.eye(2), ["a", None]), "None at row 1"),
        (lambda: MulticlassRewards(np.eye(2), np.eye(2)), "one class for each row"),
    ],
)
def test_bad_input_is_refused(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()
