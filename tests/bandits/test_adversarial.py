"""The adversarial bandit learners and those for feedback graphs."""

import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import oljax as ol
from oljax.bandits import Exp3, Exp3G, Exp3IX, Exp3P, Exp3S, Exp3SET, TsallisINF
from oljax.bandits.adversarial.tsallis import tsallis_weights
from oljax.core import samplers
from oljax.core.outcomes import Awake
from oljax.core.pairing import pair
from oljax.feedback import Bandit, Delayed, Full, Graph, LabelEfficient
from tests.by_hand import by_hand
from tests.examples import experts, experts_environments
from tests.reference import adversarial_bandits as reference
from tests.reference import partial

K, T = 3, 128
LOG = math.log(K)
TABLE = np.random.default_rng(0).random((T, K)) * [0.4, 0.8, 1]
LOSSES = ol.experts.RecordedLosses(TABLE)
KEY = jax.random.key(0)
LEARNERS = [Exp3(), Exp3(anytime=True), Exp3IX(), Exp3P(), Exp3S(), TsallisINF(), TsallisINF(reduced_variance=True)]
RULES = [
    (reference.exp3, [math.sqrt(2 * LOG / (K * T))]),
    (reference.exp3, []),
    (reference.exp3_ix, [math.sqrt(2 * math.log(K + 1) / (K * T))]),
    (
        reference.exp3_p,
        [0.95 * math.sqrt(LOG / (K * T)), 1.05 * math.sqrt(K * LOG / T), math.sqrt(math.log(K / 0.05) / (K * T))],
    ),
    (reference.exp3_s, [math.sqrt(K * (2 * math.log(K * T) + math.e) / ((math.e - 1) * T)), 1 / T]),
    (reference.tsallis_inf, []),
    (reference.tsallis_inf, [True]),
]


def name(value):
    return type(value).__name__


@pytest.mark.parametrize(("learner", "rule"), list(zip(LEARNERS, RULES, strict=True)), ids=name)
def test_defaults_follow_the_float64_rule_on_any_range(learner, rule):
    stretched = ol.experts.RecordedLosses(10 * TABLE - 3, loss_range=(-3, 7))
    for environment, float64 in ((LOSSES, False), (stretched, True)):
        with jax.enable_x64(float64):
            played = by_hand(learner, environment, feedback=Bandit())
        expected = rule[0](played.action, TABLE[np.arange(T), played.action], K, *rule[1])
        np.testing.assert_allclose(played.probabilities, expected, rtol=1e-9 if float64 else 2e-4)


def test_exp3s_with_no_sharing_is_the_original_exp3():
    played = by_hand(Exp3S(gamma=0.2, alpha=0), LOSSES, feedback=Bandit())
    expected = reference.exp3_s(played.action, played.loss, K, 0.2, 0)
    np.testing.assert_allclose(played.probabilities, expected, rtol=2e-4)


CYCLE = np.roll(np.eye(K), 1, axis=1)
WEAK = np.array([[1, 1, 1], [0, 0, 0], [0, 0, 0]])
WEAK_GAMMA = (LOG / T) ** (1 / 3)


@pytest.mark.parametrize(
    ("learner", "graph", "tuning"),
    [
        (Exp3SET(), CYCLE + np.eye(K), [math.sqrt(2 * LOG / (2 * T)), 0]),
        (Exp3G(), 1 - np.eye(K), [2 * T**-0.5, T**-0.5]),
        (Exp3G(), WEAK, [WEAK_GAMMA**2, WEAK_GAMMA, [0]]),
    ],
)
def test_graph_learners_tune_themselves_and_follow_the_float64_rule(learner, graph, tuning):
    played = by_hand(learner, LOSSES, feedback=Graph(graph))
    np.testing.assert_allclose(played.probabilities, partial.exp3_g(graph, played.action, TABLE, *tuning), rtol=2e-4)


@pytest.mark.parametrize(("feedback", "twin"), [(Bandit(), Exp3(0.1)), (Full(), ol.experts.Hedge(0.1))], ids=name)
def test_exp3set_spans_exp3_and_hedge(feedback, twin):
    one, other = (by_hand(learner, LOSSES, feedback=feedback).probabilities for learner in (Exp3SET(0.1), twin))
    np.testing.assert_allclose(one, other, rtol=1e-4)


@pytest.mark.parametrize("arms", [1, 3, 31, 255, 100_000])
@pytest.mark.parametrize("float64", [False, True])
def test_the_newton_steps_suffice(arms, float64):
    # The hardest totals have one leader and a crowd about sqrt K behind it.
    behind = np.outer(np.geomspace(0.01, 10, 13) * arms**0.5, np.arange(arms) > 0)
    with jax.enable_x64(float64):
        found = jax.jit(jax.vmap(tsallis_weights))(jnp.asarray(behind))
    expected = [reference.tsallis_distribution(row, 2) for row in behind]
    np.testing.assert_allclose(found, expected, rtol=1e-9 if float64 else 2e-4)


@pytest.mark.parametrize(
    ("learner", "feedback"),
    [
        *((learner, Bandit()) for learner in LEARNERS),
        (Exp3SET(), Graph(CYCLE + np.eye(K))),
        (ol.experts.LabelEfficientHedge(), LabelEfficient(0.2)),
    ],
    ids=name,
)
def test_regret_is_under_a_bound_that_uniform_play_breaks(learner, feedback):
    rounds, arms = 20_000, ol.bandits.BernoulliRewards([0.9, 0.3, 0.3])
    (bound,) = pair(learner, arms, feedback, rounds).bounds()
    played = by_hand(learner, arms, 20, rounds=rounds, feedback=feedback)
    if bound.delta:
        metric, regret = "realized_regret", (played.loss.sum(1) - played.losses.sum(1).min(1)).max()
    else:
        metric, regret = "pseudo_regret", 0.6 * (played.action > 0).sum(1).mean()
    assert bound.metric == metric
    assert regret < bound.limit(rounds) < 0.4 * rounds


def test_the_default_bounds_are_the_theorems():
    root, spec = math.sqrt(K * T * LOG), ol.Spec(K, T)
    limits = [learner.bound(spec)[0].limit(T) for learner in (Exp3(), Exp3(anytime=True), Exp3S(), TsallisINF())]
    gamma = RULES[4][1][0]
    pieces = K * (math.log(K * T) + math.e) / gamma + (math.e - 1) * gamma * T
    np.testing.assert_allclose(limits, [2**0.5 * root, 2 * root, pieces, 4 * math.sqrt(K * T) + 1])


def test_the_bounds_with_high_probability_and_with_reduced_variance_are_the_theorems():
    learners, log = (Exp3P(delta=0.1), Exp3IX(delta=0.1), TsallisINF(reduced_variance=True)), math.log(K + 1)
    expected = [
        5.15 * math.sqrt(K * T * math.log(10 * K)),
        math.sqrt(8 * K * T * log) + math.sqrt(K * T / (2 * log)) * math.log(10) + math.log(10 * (K + 1)),
        2 * math.sqrt(K * T) + 14 * K * math.log(T) + 16,
    ]
    np.testing.assert_allclose([each.bound(ol.Spec(K, T, high=3.0))[0].limit(T) / 3 for each in learners], expected)


def test_exp3s_tracks_a_switch_within_its_bound():
    losses = ol.experts.RecordedLosses([[1, 0]] * 2000 + [[0, 1]] * 2000, switches=1)
    bound = pair(Exp3S(), losses, Bandit(), None).bounds()[-1]
    regrets = ol.simulate(Exp3S(), losses, games=64, feedback=Bandit()).final("switching_regret")
    assert bound.metric == "switching_regret"
    assert regrets.mean() < bound.limit(4000) < 2000
    # One switch makes two pieces.
    assert bound.limit(4000) == pytest.approx(2 * math.sqrt((math.e - 1) * 2 * 4000 * (2 * math.log(8000) + math.e)))


def test_bounds_show_only_where_their_conditions_hold():
    adaptive = ol.experts.GreedyAdversary(K)
    assert pair(Exp3(), LOSSES, Bandit(), T).bounds()
    assert pair(Exp3P(), adaptive, Bandit(), T).bounds()
    assert not pair(Exp3(), adaptive, Bandit(), T).bounds()
    assert not pair(Exp3(), LOSSES, Delayed(Bandit(), 1), T).bounds()
    assert not pair(Exp3P(eta=0.5), LOSSES, Bandit(), T).bounds()
    assert not pair(TsallisINF(eta=0.5), LOSSES, Bandit(), T).bounds()


@pytest.mark.parametrize("learner", [Exp3(ol.sweep([1e-3, 1.0, 1e4])), Exp3S(gamma=0.1, alpha=0)], ids=name)
def test_no_overflow_on_rewards_of_one_and_zero(learner):
    regrets = ol.simulate(learner, ol.bandits.BernoulliRewards([1, 0]), rounds=1_000_000, games=1).final()
    if isinstance(learner, Exp3S):
        assert abs(regrets.item() - 50_000) < 4 * math.sqrt(1e6 * 0.05 * 0.95)
    else:
        assert (regrets < math.sqrt(2 * 2 * 1e6 * math.log(2))).all()


@pytest.mark.parametrize("learner", [Exp3P(gamma=1), Exp3S(gamma=1), Exp3G(gamma=1)], ids=name)
def test_full_exploration_is_exactly_uniform(learner):
    assert (by_hand(learner, LOSSES, feedback=Bandit()).probabilities == np.float32(1 / K)).all()


@pytest.mark.parametrize("arms", [5, 17, 300])
def test_draws_follow_the_distribution_and_skip_its_zeros(arms, monkeypatch):
    weights = np.random.default_rng(arms).random(arms) * (np.arange(arms) % 3 == 1)
    weights[[0, -1]] = 1e-30, 0
    probabilities, words = weights / weights.sum(), np.linspace(0, 2**32 - 1, 2**14).astype(np.uint32)
    monkeypatch.setattr(samplers, "bits", lambda word, place: word)
    drawn = jax.jit(jax.vmap(lambda word: samplers.categorical(word, probabilities)))(words)
    counts = np.bincount(drawn, minlength=arms)
    assert not counts[probabilities < 1e-20].any()
    np.testing.assert_allclose(counts, probabilities * len(words), atol=2)


@pytest.mark.parametrize("learner", [Exp3(), Exp3P(), Exp3S(), TsallisINF(), Exp3G()], ids=name)
def test_a_sleeping_arm_is_never_pulled_nor_favoured_for_having_slept(learner):
    arms = ol.bandits.SleepingArms(ol.bandits.BernoulliRewards([0.9, 0.1, 0.5]), awake=[0.9, 0.1, 0.5])
    played = by_hand(learner, arms, rounds=12_800)
    awake = played.context.awake > 0
    assert not played.probabilities[~awake].any()
    assert awake[np.arange(len(awake)), played.action].all()
    assert played.probabilities[awake[:, 0] & awake[:, 1], 1][-200:].mean() < 0.2


def test_the_arms_awake_are_told_apart_when_a_distant_leader_sleeps():
    learner = Exp3(1.0)
    state = learner.init(ol.Spec(K, T, sleeping=True), KEY)
    for arm, loss in ((1, 0.5), (2, 0.501)):
        play = ol.Play(arm, jnp.full(K, 0.001))
        state = learner.update(state, 0, Awake(jnp.ones(K)), play, ol.Observation(loss=loss))
    played = learner.act(state, 2, Awake(jnp.array([0.0, 1, 1])), None)
    np.testing.assert_allclose(played, np.array([0, math.e, 1]) / (1 + math.e), rtol=1e-3)


@pytest.mark.parametrize(
    "environment",
    [case for case in experts.EXAMPLES + experts_environments.EXAMPLES if isinstance(case, ol.Environment)],
    ids=name,
)
def test_every_experts_environment_under_bandit_feedback(environment):
    rounds = min(environment.rounds or 4, 4)
    has_range = environment.spec(rounds).bounded or isinstance(environment, ol.experts.Forecasts)  # which retunes
    if not has_range:
        with pytest.raises(ValueError, match="needs losses in a known range"):
            pair(Exp3(), environment, Bandit(), rounds)
    learner = Exp3() if has_range else ol.bandits.GaussianThompson()
    played = by_hand(learner, environment, rounds=rounds, feedback=Bandit())
    assert np.isfinite(played.losses).all()
    assert jax.eval_shape(lambda: ol.play(learner, environment, rounds=rounds, key=KEY, feedback=Bandit())).scores


@pytest.mark.parametrize("learner", [Exp3(), Exp3IX(), Exp3P(), Exp3S(), TsallisINF(), Exp3SET(), Exp3G()], ids=name)
def test_one_arm_and_one_round(learner):
    spec = ol.Spec(1, 1)
    state = learner.prepare(spec).init(spec, KEY)
    seen = ol.Observation(loss=1.0, seen=jnp.ones(1, bool), seen_losses=jnp.ones(1), chance=jnp.ones(1))
    state = learner.update(state, 0, None, ol.Play(0, jnp.ones(1)), seen)
    np.testing.assert_allclose(learner.act(state, 1, None, None), [1])
    assert all(bound.limit(1) >= 0 for bound in learner.bound(spec))


def test_rates_can_be_traced():
    def regrets(x):
        learners = Exp3IX(x, x, delta=x), Exp3P(x, x, x, delta=x), Exp3S(alpha=x, switches=x), TsallisINF(x)
        games = [(learner, Bandit()) for learner in learners] + [(Exp3G(x, x), LabelEfficient(x))]
        return [ol.play(learner, LOSSES, key=KEY, feedback=feedback).scores for learner, feedback in games]

    assert len(jax.eval_shape(regrets, 0.1)) == 5


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Exp3(0), "eta must be"),
        (lambda: Exp3P(gamma=0), "gamma must be above 0"),
        (lambda: Exp3P(delta=1), "delta must be"),
        (lambda: Exp3S(gamma=0.1, switches=2), "not both"),
        (lambda: pair(Exp3SET(), LOSSES, Graph(CYCLE), T), "use ol.bandits.Exp3G"),
        (lambda: pair(Exp3G(), LOSSES, Graph(np.diag([1, 0, 1])), T), "action 1: no action"),
        (lambda: pair(Exp3(), LOSSES, Graph(CYCLE), T), "needs to see 'loss'"),
    ],
)
def test_bad_input(build, message):
    with pytest.raises(ValueError, match=message):
        build()
