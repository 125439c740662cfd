"""EpsilonGreedy and SquareCB, and their models."""

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import oljax as ol
from oljax.contextual import CustomModel, EpsilonGreedy, LinearRewards, MulticlassRewards, Network, SquareCB
from tests.by_hand import by_hand
from tests.reference import contextual as reference
from tests.transcripts import transcript

THETA = np.array([0.6, -0.8, 0.3])
ARMS = LinearRewards(THETA, 4, noise=0.2)
SGD = ol.convex.Optax(optax.sgd, learning_rate=0.2)
ECHO = CustomModel(lambda unused, features: features, 0.0)


def sgd_predictions(played):
    x, weights, predictions = np.pad(played.context.astype(float), [(0, 0), (0, 0), (0, 1)], constant_values=1), 0, []
    for features, arm, loss in zip(x, played.action, played.loss, strict=True):
        predictions.append((features * weights).sum(1))
        weights -= 0.2 * (predictions[-1][arm] - (1 - loss)) * features[arm]
    return np.array(predictions)


def pseudo_regrets(learner, arms, games, rounds):
    played = by_hand(learner, arms, games, rounds=rounds)
    means = played.context @ arms.theta
    return (means.max(-1) - np.take_along_axis(means, played.action[..., None], -1)[..., 0]).sum(1)


def distribution(learner, predictions):
    state = learner.init(ol.Spec(len(predictions), 10, context=(len(predictions),)), jax.random.key(0))
    return np.asarray(learner.act(state, 0, jnp.array(predictions, float), None))


@pytest.mark.parametrize("gamma", [30, None])
def test_squarecb_follows_its_rule(gamma):
    played = by_hand(SquareCB(optimiser=SGD, gamma=gamma), ARMS, rounds=64)
    span = 6 * (np.linalg.norm(THETA) / 3**0.5 + 0.2)
    gammas = gamma or 10 * np.sqrt(4 * np.arange(1, 65))[:, None] / span
    expected = reference.squarecb(gammas * sgd_predictions(played), 1, True)
    np.testing.assert_allclose(played.probabilities, expected, atol=1e-5)


def test_epsilon_greedy_follows_its_rule():
    played = by_hand(EpsilonGreedy(optimiser=SGD), ARMS, rounds=64)
    predicted, epsilon = sgd_predictions(played), np.minimum(1, (4 / np.arange(1, 65)) ** (1 / 3))[:, None]
    best = predicted == predicted.max(1, keepdims=True)
    expected = epsilon / 4 + (1 - epsilon) * best / best.sum(1, keepdims=True)
    np.testing.assert_allclose(played.probabilities, expected, atol=1e-6)


@given(
    st.lists(st.sampled_from([-1e30, -7.0, 0.0, 1e-9, 0.25, 1.0, 1e6, 1e30]), min_size=7, max_size=7),
    st.sampled_from([0, 1e-9, 0.5, 1e4, 1e30]),
)
def test_squarecb_is_a_distribution_whatever_is_predicted(predictions, gamma):
    shares = distribution(SquareCB(ECHO, SGD, gamma=gamma), predictions)
    assert (shares >= 0).all()
    np.testing.assert_allclose(shares, reference.squarecb([predictions], gamma, True)[0], atol=1e-6)


def test_full_exploration_is_exactly_uniform_and_ties_share():
    assert set(distribution(EpsilonGreedy(ECHO, SGD, epsilon=1), [0, 3, 1])) == {np.float32(1 / 3)}
    assert distribution(EpsilonGreedy(ECHO, SGD, epsilon=0), [3, 1, 3]).tolist() == [0.5, 0, 0.5]


def test_with_the_true_model_regret_is_as_the_theorems_say():
    truth, frozen = CustomModel(lambda theta, x: x @ theta, THETA), ol.convex.Optax(optax.sgd, learning_rate=0.0)
    learners = [SquareCB(truth, frozen, gamma=100), EpsilonGreedy(truth, frozen, epsilon=0.1)]
    square, greedy = (pseudo_regrets(learner, ARMS, 256, 200) for learner in learners)
    assert 0 < square.mean() < 2 * 4 * 200 / 100
    mean_gap = 1.029375 * np.linalg.norm(THETA) / 3**0.5  # the mean of the largest of four normals
    assert abs(greedy.mean() - 0.1 * 200 * mean_gap) < 4 * stats.sem(greedy)


def test_the_defaults_learn_at_any_scale_of_rewards():
    small, large = (
        pseudo_regrets(SquareCB(), LinearRewards(scale * THETA, 4, 0.2 * scale), 64, 1000) / scale
        for scale in (0.01, 1000)
    )
    assert small.mean() < 0.1 * 1000 * 0.62
    np.testing.assert_allclose(small.mean(), large.mean(), rtol=0.02)


def test_networks_learn_what_a_linear_model_cannot():
    x = np.random.default_rng(0).choice([-1.0, 1.0], (1000, 2))
    perceptron = CustomModel(lambda network, x: network(x), lambda key: eqx.nn.MLP(2, 2, 16, 1, key=key))
    adam = ol.convex.Optax(optax.adam, learning_rate=0.02)
    linear, *networks = (
        by_hand(learner, MulticlassRewards(x, x[:, 0] == x[:, 1]), 8).loss.sum(1).mean()
        for learner in (SquareCB(), SquareCB(Network(16)), EpsilonGreedy(perceptron, adam))
    )
    assert linear > 240
    assert max(networks) < 150


def test_rates_can_be_swept_in_float64():
    learner = SquareCB(Network([3, 3]), ol.convex.Optax(optax.sgd, learning_rate=ol.sweep([0.0, 0.1])))
    frozen, trained = ol.simulate(learner, ARMS, rounds=300, games=64, precision="float64").final().values[0]
    assert trained.mean() < 0.7 * frozen.mean()


def test_faults_are_named():
    with pytest.raises(ol.GameError, match="lower the optimiser's rate"):
        transcript(SquareCB(optimiser=ol.convex.Optax(optax.sgd, learning_rate=1e4), gamma=30), ARMS, rounds=64)
    with pytest.raises(ValueError, match="each of 4 arms"):
        transcript(SquareCB(ECHO), ARMS, rounds=5)
    with pytest.raises(ValueError, match="needs a game with features"):
        transcript(SquareCB(), ol.bandits.BernoulliRewards([0.1, 0.2]), rounds=5)
    with pytest.raises(TypeError, match=r"ol\.convex\.Optax"):
        SquareCB(optimiser=optax.adam(0.1))
    with pytest.raises(TypeError, match="hidden must be a whole number"):
        Network([2, [3]])
