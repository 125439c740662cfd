"""LinUCB and LinearThompson, against float64 regressions solved afresh."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats

import oljax as ol
from oljax.contextual import ContextualSpec, LinearRewards, LinearThompson, LinUCB
from tests import known
from tests.by_hand import by_hand, keys
from tests.reference import contextual as reference
from tests.transcripts import transcript

THETA = np.array([0.6, -0.8, 0.3])
FRESH = LinearRewards(THETA, 4, noise=0.2)
PER_ARM = LinearRewards(np.random.default_rng(0).normal(size=(4, 3)), noise=0.2)


def stepped(learner, spec, contexts, actions, losses):
    def step(state, inputs):
        context, action, loss = inputs
        return learner.update(state, 0, context, ol.Play(action), ol.Observation(loss=loss)), None

    return jax.lax.scan(step, learner.init(spec, None), (contexts, actions, losses))[0]


@pytest.mark.parametrize(
    ("arms", "width", "per_arm"),
    [
        (FRESH, 0.7, None),
        (FRESH, None, None),
        (FRESH, 0.7, True),
        (PER_ARM, None, None),
        (LinearRewards(np.full(20, 0.2), 4), 0.7, None),
    ],
)
def test_linucb_follows_its_rule(arms, width, per_arm):
    learner = LinUCB(width, 0.5, per_arm=per_arm, delta=0.1)
    played = by_hand(learner, arms, rounds=64)
    width = width or reference.oful_width(0.2, np.linalg.norm(arms.theta, axis=-1).max(), 0.1, 0.5)
    history = played.context, played.action, 1 - played.loss
    if per_arm or arms is PER_ARM:
        expected = reference.per_arm_linucb_indices(*history, 4, width, 0.5)
    else:
        expected = reference.linucb_indices(*history, width, 0.5)
    np.testing.assert_allclose(played.diagnostics["index"], expected, atol=1e-5)
    np.testing.assert_allclose(expected[np.arange(64), played.action], expected.max(1), atol=1e-5)


@pytest.mark.parametrize("per_arm", [False, True])
def test_thompson_draws_from_the_posterior(per_arm):
    learner, draws = LinearThompson(0.7, 0.5, per_arm=per_arm), 50_000
    generator = np.random.default_rng(0)
    contexts, actions = generator.normal(1, 1, (12, 2, 3)), np.arange(12) % 2
    rewards, seen = generator.normal(size=12), contexts[np.arange(12), actions]
    state = stepped(learner, ol.Spec(2, 12, context=(2, 3)), contexts, actions, 1 - rewards)
    noise, x = keys(draws), generator.normal(size=(2, 3))
    drawn, pulled = jax.jit(jax.vmap(lambda key: (learner.sample(state, key), learner.act(state, 0, x, key))))(noise)

    white, margin, variance = [], 0, 0
    groups = [(actions == 0, -x[0]), (actions == 1, x[1])] if per_arm else [(actions >= 0, x[1] - x[0])]
    for (own, direction), thetas in zip(groups, np.reshape(drawn, (draws, -1, 3)).swapaxes(0, 1), strict=True):
        gram = 0.5 * np.eye(3) + seen[own].T @ seen[own]
        mean = np.linalg.solve(gram, seen[own].T @ rewards[own])
        white.append((np.asarray(thetas) - mean) @ np.linalg.cholesky(gram) / 0.7)
        margin, variance = margin + mean @ direction, variance + 0.49 * direction @ np.linalg.solve(gram, direction)
    white = np.hstack(white)
    assert abs(white.mean(0)).max() < 4 / draws**0.5
    assert abs(np.cov(white.T) - np.eye(white.shape[1])).max() < 4 * (2 / draws) ** 0.5
    assert stats.binomtest(int(pulled.sum()), draws, stats.norm.cdf(margin / variance**0.5)).pvalue > 1e-3


@pytest.mark.parametrize(("noise", "scale"), [(0.1, 2 * (0.75 / 3) ** 0.5), (3.0, 3.0)])
def test_thompsons_default_scale_is_the_noise_or_the_size_of_a_parameter(noise, scale):
    spec, key = ContextualSpec(2, 10, context=(2, 3), noise=noise, theta_norm=2.0), jax.random.key(0)
    default, stated = (LinearThompson(each, 0.75) for each in (None, scale))
    state = default.init(spec, key)
    np.testing.assert_allclose(default.sample(state, key), stated.sample(state, key), rtol=1e-6)


@pytest.mark.parametrize(("learner", "spread"), [(LinUCB(1.0), 1e-3), (LinearThompson(ridge=1e-3), 1e-4)])
def test_nearly_collinear_rounds_leave_the_fit_positive_definite_and_accurate(learner, spread):
    rounds, dim, generator = 100_000, 64, np.random.default_rng(0)
    x = (generator.normal(size=dim) + spread * generator.normal(size=(rounds, dim))).astype(np.float32)
    losses = (1 - x @ generator.normal(size=dim) / 8 + generator.normal(0, 0.1, rounds)).astype(np.float32)
    state = stepped(learner, ol.Spec(1, rounds, context=(1, dim)), x[:, None], np.zeros(rounds, int), losses)
    assert state.theta.dtype == jnp.float32

    x, root = x.astype(float), np.asarray(state.fit.root.value(), float)
    gram = learner.ridge * np.eye(dim) + x.T @ x
    # In every direction, the variance is within 0.5% of the true one, and the error is a sliver of the noise's.
    np.testing.assert_allclose(np.linalg.eigvalsh(root @ gram @ root.T), 1, atol=5e-3)
    error = np.asarray(state.theta) - np.linalg.solve(gram, x.T @ (1 - losses.astype(float)))
    assert (error @ gram @ error) ** 0.5 < 0.02 * 0.1 * dim**0.5


@pytest.mark.parametrize("kind", [LinUCB, LinearThompson])
def test_ridge_zero_is_refused_and_one_too_small_for_float32_is_an_error(kind):
    with pytest.raises(ValueError, match="ridge must be above 0"):
        kind(ridge=0)
    assert transcript(kind(ridge=1e-8), FRESH, rounds=64).scores["pseudo_regret"][-1] < 10
    with pytest.raises(ol.GameError, match="raise ridge"):
        transcript(kind(ridge=1e-20), FRESH, rounds=64)


def test_ties_are_drawn_uniformly():
    known.assert_uniform(by_hand(LinUCB(), PER_ARM, 4000, rounds=1).action, 4)


def test_oful_stays_under_its_bound_and_other_widths_claim_none():
    arms, rounds = LinearRewards(THETA, np.vstack([np.eye(3), -np.eye(3)]), noise=0.2), 5000
    (bound,) = LinUCB().bound(arms.spec(rounds))
    log_det = 3 * np.log(1 + rounds / 3)
    width = 0.2 * np.sqrt(2 * np.log(20) + log_det) + np.linalg.norm(THETA)
    assert bound.limit(rounds) == pytest.approx(width * np.sqrt(8 * rounds * log_det))
    gaps = (arms.features @ THETA).max() - arms.features @ THETA
    for learner in (LinUCB(), LinearThompson()):
        assert gaps[by_hand(learner, arms, 32, rounds=rounds).action].sum(1).max() < bound.limit(rounds) < 0.8 * rounds
    assert not LinUCB(1.0).bound(arms.spec(rounds))
    assert not LinUCB().bound(FRESH.spec(rounds))


def test_sweeps_in_float64_play_the_games_of_float32():
    learner = LinUCB(ol.sweep([0.5, 20.0]), ol.sweep([1.0, 2.0]))
    single, double = (
        ol.simulate(learner, FRESH, rounds=50, games=64, precision=precision).final()
        for precision in ("float32", "float64")
    )
    assert np.isclose(single, double, 1e-4).mean() > 0.95
    assert single.sel(width=0.5).mean() < single.sel(width=20.0).mean()


def test_games_that_do_not_fit_are_refused():
    with pytest.raises(ValueError, match="needs features"):
        transcript(LinUCB(), ol.bandits.BernoulliRewards([0.1, 0.2]), rounds=5)
    with pytest.raises(ValueError, match="look alike"):
        transcript(LinUCB(per_arm=False), PER_ARM, rounds=5)
