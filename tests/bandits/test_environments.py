"""Laws, priors, scores and the Lai-Robbins line, against SciPy and exact values."""

import jax
import numpy as np
import pytest
from scipy import integrate, stats

import oljax as ol
from oljax import bandits
from tests.bandits.pulling import Pull
from tests.by_hand import keys
from tests.transcripts import transcript

DRAWS = 200_000


def rewards_of(environment, draws=DRAWS):
    """Draws x arms, having checked that pulling one arm gives what reading them all does."""

    def one(key, arm):
        outcome = environment.respond(None, 0, None, None, key)
        return outcome.losses(), outcome.loss(arm)

    arms = np.arange(draws) % len(environment.means)
    every, pulled = map(np.asarray, jax.jit(jax.vmap(one))(keys(draws), arms))
    np.testing.assert_allclose(pulled, every[np.arange(draws), arms], rtol=1e-5, atol=1e-6)
    return 1 - every.astype(float)


def means_of(environment, rounds=100):
    def one(key):
        state = environment.init(environment.spec(rounds), key, 0)
        return 1 - environment.respond(state, 0, None, None, key).means()

    return np.asarray(jax.jit(jax.vmap(one))(keys(20_000)), float)


@pytest.mark.parametrize(
    ("environment", "laws"),
    [
        (bandits.GaussianRewards([-3, 0.5], [2, 0.1]), [stats.norm(-3, 2), stats.norm(0.5, 0.1)]),
        (bandits.BetaRewards([0.2, 0.5], 3), [stats.beta(0.6, 2.4), stats.beta(1.5, 1.5)]),
        (bandits.ExponentialRewards([0.1, 40]), [stats.expon(0, 0.1), stats.expon(0, 40)]),
    ],
)
def test_continuous_rewards_are_independent_and_have_their_laws(environment, laws):
    rewards = rewards_of(environment)
    for drawn, law in zip(rewards.T, laws, strict=True):
        assert stats.kstest(drawn, law.cdf).pvalue > 1e-3
    assert abs(stats.spearmanr(rewards)[0]) < 4 / DRAWS**0.5


def test_poisson_rewards_have_their_laws_on_both_sides_of_the_change_of_method():
    means = [0, 0.01, 1.5, 9.99, 10, 17.3, 1000.5, 1e7]
    rewards = rewards_of(bandits.PoissonRewards(means))
    assert (rewards == rewards.round()).all()
    assert not rewards[:, 0].any()
    for drawn, mean in zip(rewards.T[1:], means[1:], strict=True):
        edges = np.unique(stats.poisson.ppf([1e-4, 1e-3, *np.linspace(0.01, 0.99, 50), 0.999], mean))
        expected = np.diff(stats.poisson.cdf([-1, *edges, np.inf], mean)) * DRAWS
        assert stats.chisquare(np.bincount(np.searchsorted(edges, drawn)), expected).pvalue > 1e-4
        assert abs(drawn.mean() - mean) < 4 * (mean / DRAWS) ** 0.5
    assert abs(np.corrcoef(rewards.T[1:]) - np.eye(7)).max() < 4 / DRAWS**0.5


@pytest.mark.parametrize("moving", [False, True])
def test_extreme_coins_fire_on_the_right_number_of_words(moving, monkeypatch):
    means = np.array([0, 1e-9, 1 - 1e-9, 1])
    arms = bandits.BernoulliRewards(bandits.Switching([means, means]) if moving else means)
    state = arms.init(arms.spec(10), None, 0)
    # 1e-9 is 4.29 words in 2^32, and firing is monotone in the word, so the two ends settle it.
    words = [*range(8), *range(2**32 - 8, 2**32)]
    monkeypatch.setattr("oljax.core.samplers.bits", lambda word, place: np.uint32(word))
    paid = np.array([~arms.respond(state, 7, None, None, word).losses() for word in words])
    assert paid[:, :2].sum(0).tolist() == [0, 4]
    assert (~paid[:, 2:]).sum(0).tolist() == [5, 0]


def test_beta_rewards_at_extreme_means():
    rewards = rewards_of(bandits.BetaRewards([0, 1e-9, 1 - 1e-9, 1]), 1000)
    assert (rewards[:, [0, 3]] == [0, 1]).all()
    assert ((rewards >= 0) & (rewards <= 1)).all()
    np.testing.assert_allclose(rewards, np.tile([0, 0, 1, 1], (1000, 1)), atol=1e-6)


@pytest.mark.parametrize(
    ("prior", "law"),
    [
        (bandits.UniformPrior(2, -1, 3), stats.uniform(-1, 4)),
        (bandits.BetaPrior(2, 2, 5), stats.beta(2, 5)),
        (bandits.GaussianPrior(2, 1, 3), stats.norm(1, 3)),
        (bandits.GammaPrior(2, 1.5, 2), stats.gamma(1.5, scale=2)),
    ],
)
def test_priors_draw_independent_means(prior, law):
    means = means_of(bandits.GaussianRewards(prior))
    assert stats.kstest(means.ravel(), law.cdf).pvalue > 1e-3
    assert abs(stats.spearmanr(means)[0]) < 4 / len(means) ** 0.5


def test_a_games_means_stay_fixed_and_give_the_bayesian_regret():
    arms, games = bandits.BernoulliRewards(bandits.UniformPrior(2)), 20_000
    result = ol.simulate(Pull([0]), arms, rounds=30, games=games, metrics=["pseudo_regret", "loss", "best_arm_share"])
    regret, losses = (result.final(name).values.ravel() for name in ("pseudo_regret", "loss"))
    assert abs(regret.mean() - 30 / 6) < 4 * stats.sem(regret)
    assert stats.chisquare(np.bincount(losses)).pvalue > 1e-3  # Bayes's billiard table
    np.testing.assert_array_equal(result.final("best_arm_share").values.ravel(), regret == 0)


@pytest.mark.parametrize(("rounds", "gap"), [(2, 0.25), (400, 0.025)])
def test_the_lower_bound_instance_hides_one_arm(rounds, gap):
    means = means_of(bandits.LowerBoundRewards(4), rounds)
    np.testing.assert_allclose(np.sort(means), np.tile([0.5, 0.5, 0.5, 0.5 + gap], (len(means), 1)), atol=1e-7)
    assert stats.chisquare(np.bincount(means.argmax(1))).pvalue > 1e-3


def test_the_lower_bound_instance_forces_its_regret():
    regret = ol.simulate(bandits.UCB1(), bandits.LowerBoundRewards(4), rounds=400, games=500).final().values.ravel()
    assert regret.mean() - 4 * stats.sem(regret) > (4 * 400) ** 0.5 / 20


ROWS = np.array([[0.1, 0.7, 0.3], [0.93, 0.2, 0.3]])


@pytest.mark.parametrize(
    ("arms", "means"),
    [
        (bandits.PoissonRewards(ROWS[0] * 70), np.tile(ROWS[0] * 70, (200, 1))),
        (bandits.BernoulliRewards(bandits.Switching(ROWS, at=[70])), np.repeat(ROWS, [70, 130], axis=0)),
        (bandits.GaussianRewards(bandits.Drifting(ROWS)), np.linspace(*ROWS, 200)),
    ],
)
def test_scores_are_exact_and_the_best_arm_costs_exactly_nothing(arms, means):
    best, other = means.argmax(1), np.random.default_rng(0).integers(3, size=200)
    metrics = ["pseudo_regret", "best_arm_share", "pulls"]
    result = ol.simulate({"best": Pull(best), "other": Pull(other)}, arms, rounds=200, games=64, metrics=metrics)
    regret, share, pulls = (result.final(name).values for name in metrics)
    assert not regret[0].any()
    assert ol.play(Pull(best), arms, rounds=200, key=jax.random.key(0)).scores["pseudo_regret"] == 0
    np.testing.assert_allclose(regret[1], (means.max(1) - means[np.arange(200), other]).sum(), rtol=1e-5)
    np.testing.assert_allclose(share[:, 0], [1, (other == best).mean()], rtol=1e-6)
    assert pulls[1, 0].tolist() == np.bincount(other).tolist()


def test_pulls_can_be_counted_in_an_experts_game():
    experts = ol.experts.BernoulliLosses([0.2, 0.5], names=["a", "b"])
    result = ol.simulate(Pull([0, 1, 1]), experts, rounds=9, games=1, metrics=bandits.Pulls())
    assert result.final().sel(arm="b").item() == 6


def test_float64_keeps_the_draws_and_priors_can_be_swept():
    arms = bandits.PoissonRewards(bandits.GammaPrior(2, 3.0, ol.sweep([1.0, 5.0])))
    single, double = (
        ol.simulate(Pull([0, 1]), arms, rounds=4, games=64, metrics="loss", precision=precision).final().values
        for precision in ("float32", "float64")
    )
    np.testing.assert_array_equal(single, double)
    assert single[0, 0].mean() > single[0, 1].mean()


def divergence(one, other):
    if hasattr(one, "pmf"):
        return stats.entropy(one.pmf(np.arange(60)), other.pmf(np.arange(60)))
    return integrate.quad(lambda x: one.pdf(x) * (one.logpdf(x) - other.logpdf(x)), *one.interval(1 - 1e-12))[0]


@pytest.mark.parametrize(
    ("make", "law"),
    [
        (bandits.BernoulliRewards, stats.bernoulli),
        (lambda means: bandits.GaussianRewards(means, 0.7), lambda mean: stats.norm(mean, 0.7)),
        (lambda means: bandits.BetaRewards(means, 9), lambda mean: stats.beta(9 * mean, 9 - 9 * mean)),
        (bandits.PoissonRewards, stats.poisson),
        (bandits.ExponentialRewards, lambda mean: stats.expon(0, mean)),
    ],
)
def test_the_lai_robbins_line_has_the_laws_divergences(make, law):
    arms = make([0.2, 0.6, 0.5, 0.6])
    (line,) = arms.reference_lines(arms.spec(100))
    constant = sum((0.6 - mean) / divergence(law(mean), law(0.6)) for mean in (0.2, 0.5))
    assert (line.kind, line.metric) == ("asymptotic", "pseudo_regret")
    assert line.limit(100) == pytest.approx(constant * np.log(100), rel=1e-6)


@pytest.mark.parametrize(
    ("arms", "constant"),
    [
        (bandits.BernoulliRewards([0, 0.5]), 0.5 / np.log(2)),
        (bandits.BernoulliRewards([0, 0.5, 1]), 0),
        (bandits.BernoulliRewards([0.5, 0.5 + 1e-9]), 0.5e9),
        (bandits.BernoulliRewards([0.0]), 0),
        (bandits.GaussianRewards([0, 1, 3], [0, 2, 5]), 4),
        (bandits.BetaRewards([0, 0.5, 1]), 0),
        (bandits.PoissonRewards([0, 3]), 1),
        (bandits.ExponentialRewards([0, 3]), 0),
    ],
)
def test_the_lai_robbins_line_at_the_edges(arms, constant):
    assert bandits.lai_robbins(arms).limit(np.e) == pytest.approx(constant, rel=1e-5)


def test_means_that_are_not_fixed_have_no_line():
    arms = bandits.BernoulliRewards(bandits.Switching(ROWS))
    assert arms.reference_lines(arms.spec(10)) == []
    with pytest.raises(ValueError, match="one fixed mean"):
        bandits.lai_robbins(arms)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_recorded_rewards_are_replayed(dtype):
    table = bandits.RecordedRewards(np.array([[7, 2], [0, 10], [9, 1]], dtype), reward_range=(0, 10))
    played = transcript(Pull([1]), table)
    assert (1 - played.loss).tolist() == [2, 10, 1]
    assert played.scores["regret"].tolist() == [5, 0, 3]
    with pytest.raises(ValueError, match="Bandit feedback"):
        transcript(ol.experts.Hedge(), table)


@pytest.mark.parametrize(
    "arms",
    [
        bandits.GaussianRewards([0, 3e-8], 3e-8),
        bandits.GaussianRewards([1e8, 1e8 + 1]),
        bandits.ExponentialRewards([1e-9, 2e-9]),
        bandits.SleepingArms(bandits.RecordedRewards([[0, 1e-7]] * 64, reward_range=(0, 1e-7)), awake=1),
        ol.contextual.LinearRewards([1e-8, 0], np.eye(2), noise=1e-8),
    ],
)
def test_rewards_that_rounding_would_merge_are_refused_and_play_in_float64(arms):
    with pytest.raises(ValueError, match=r"too close for float32.*precision='float64'"):
        ol.simulate(bandits.UCB1(), arms, rounds=64, games=1)
    with jax.enable_x64(True):
        assert jax.eval_shape(lambda: ol.play(bandits.UCB1(), arms, rounds=64, key=jax.random.key(0))).scores


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: bandits.BetaRewards([0.5, 1.7]), "1.7 at arm 1"),
        (lambda: bandits.BetaRewards([0.5], 0), "concentration"),
        (lambda: bandits.PoissonRewards([-1.0]), "at least 0"),
        (lambda: bandits.PoissonRewards([1e9]), "use GaussianRewards"),
        (lambda: bandits.ExponentialRewards([np.nan]), "finite"),
        (lambda: bandits.BernoulliRewards(bandits.GaussianPrior(2, 0.5, 0.1)), "use UniformPrior or BetaPrior"),
        (lambda: bandits.BetaRewards(bandits.GammaPrior(2, 1, 0.01)), "use UniformPrior or BetaPrior"),
        (lambda: bandits.BernoulliRewards(bandits.UniformPrior(2, 0, 2)), "between 0 and 1"),
        (lambda: bandits.LowerBoundRewards(3, gap=0.6), "gap"),
        (lambda: bandits.RecordedRewards([[0, 1], [2, 0]]), "2 at row 1, column 0.*reward_range"),
        (lambda: bandits.SleepingArms(bandits.BernoulliRewards([0, 1]), [[0.5, 1]]), "0 or 1"),
        (lambda: bandits.SleepingArms(bandits.BernoulliRewards([0, 1]), [[0, 0]]), "at least one"),
    ],
)
def test_bad_input_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
