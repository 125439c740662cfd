"""The experts learners against their float64 versions and exact values."""

import functools
import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import optimize, special

import oljax as ol
from oljax import experts as ex
from oljax.experts.learners.squint import evidence
from tests import known
from tests.experts.stepping import distributions
from tests.reference import experts_catalogue as reference
from tests.reference.experts import leader_experiment, regret

ROUNDS, EXPERTS = 60, 5
PRIOR = [1, 2, 3, 0.01, 4]
RATES = [0.5, 0.1, 0.2, 0.3, 0.05]
LOG = math.log(EXPERTS)
UNIFORM = np.random.default_rng(0).random((ROUNDS, EXPERTS), np.float32).astype(float)
SWITCHING = np.where(np.arange(ROUNDS)[:, None] // 20 == np.arange(EXPERTS), 0, UNIFORM)
TABLES = np.stack([UNIFORM, SWITCHING, UNIFORM < 0.4, UNIFORM / 64])
SHARE = 3 / (ROUNDS - 1)
SHARE_RATE = math.sqrt(8 * (4 * LOG - 3 * math.log(SHARE) - (ROUNDS - 4) * math.log1p(-SHARE)) / ROUNDS)
rule = functools.partial

DEFAULTS = {
    "anytime": (ex.Hedge(anytime=True), reference.anytime_hedge),
    "doubling": (ex.Doubling(ex.Hedge()), reference.doubling),
    "adahedge": (ex.AdaHedge(), reference.adahedge),
    "flipflop": (ex.FlipFlop(), reference.flipflop),
    "normalhedge": (ex.NormalHedge(), reference.normalhedge),
    "adanormalhedge": (ex.AdaNormalHedge(), reference.adanormalhedge),
    "squint": (ex.Squint(), reference.squint),
    "prod": (ex.MLProd(), rule(reference.ml_prod, eta=math.sqrt(LOG / ROUNDS))),
    "adaptive prod": (ex.MLProd(adaptive=True), reference.adaptive_ml_prod),
    "poly": (ex.MLPoly(), reference.ml_poly),
    "boa": (ex.BOA(), reference.self_tuning_boa),
    "share": (ex.FixedShare(switches=3), rule(reference.fixed_share, eta=SHARE_RATE, alpha=SHARE)),
    "optimistic": (ex.OptimisticHedge(), rule(reference.optimistic_hedge, eta=math.sqrt(2 * LOG / ROUNDS))),
    "matching": (ex.RegretMatching(), reference.regret_matching),
    "matching plus": (ex.RegretMatching(plus=True), reference.regret_matching_plus),
}
WITH_PRIOR = {
    "hedge": (ex.Hedge(prior=PRIOR), rule(reference.tuned_hedge, horizon=ROUNDS)),
    "adahedge": (ex.AdaHedge(PRIOR), reference.adahedge),
    "flipflop": (ex.FlipFlop(3, 2, prior=PRIOR), rule(reference.flipflop, phi=3, alpha=2)),
    "adanormalhedge": (ex.AdaNormalHedge(PRIOR), reference.adanormalhedge),
    "squint": (ex.Squint(PRIOR), reference.squint),
    "prod": (ex.MLProd(RATES, prior=PRIOR), rule(reference.ml_prod, eta=RATES)),
    "adaptive prod": (ex.MLProd(adaptive=True, prior=PRIOR), reference.adaptive_ml_prod),
    "boa": (ex.BOA(prior=PRIOR), reference.self_tuning_boa),
    "fixed boa": (ex.BOA(0.4, prior=PRIOR), rule(reference.boa, eta=0.4)),
    "share": (ex.FixedShare(2, 0.05, prior=PRIOR), rule(reference.fixed_share, eta=2, alpha=0.05)),
    "no share": (ex.FixedShare(30, 0, prior=PRIOR), rule(reference.fixed_share, eta=30, alpha=0)),
    "all shared": (ex.FixedShare(2, 1, prior=PRIOR), rule(reference.fixed_share, eta=2, alpha=1)),
    "optimistic": (ex.OptimisticHedge(2, prior=PRIOR), rule(reference.optimistic_hedge, eta=2)),
}


@pytest.mark.parametrize("name", DEFAULTS)
def test_default_rule_equals_the_reference_on_any_range(name):
    learner, expected = DEFAULTS[name]
    for table in TABLES:
        wanted = expected(table)
        for low, span in [(0, 1), (-3e6, 8e6), (-2e-6, 1e-6)]:
            found = distributions(learner, low + span * table, low, low + span)
            np.testing.assert_allclose(found, wanted, atol=5e-4 if low else 2e-5)


@pytest.mark.parametrize("name", DEFAULTS)
def test_default_rule_equals_the_reference_in_float64(name):
    learner, expected = DEFAULTS[name]
    with jax.enable_x64():
        for table in TABLES:
            np.testing.assert_allclose(distributions(learner, table), expected(table), atol=1e-11, rtol=0)


@pytest.mark.parametrize("name", WITH_PRIOR)
def test_rule_with_a_prior_equals_the_reference(name):
    learner, expected = WITH_PRIOR[name]
    for table in TABLES:
        np.testing.assert_allclose(distributions(learner, table), expected(table, prior=PRIOR), atol=2e-5)


@pytest.mark.parametrize("name", ["prod", "fixed boa", "share", "optimistic"])
def test_a_given_rate_ignores_the_range(name):
    learner, expected = WITH_PRIOR[name]
    table = UNIFORM / 4
    np.testing.assert_allclose(distributions(learner, table, 0, 0.25), expected(table, prior=PRIOR), atol=2e-5)


@pytest.mark.parametrize("name", DEFAULTS)
def test_weights_stay_valid_on_identical_experts_and_beyond_the_range(name):
    learner = DEFAULTS[name][0]
    np.testing.assert_allclose(distributions(learner, np.tile(UNIFORM[:, :1], EXPERTS)), 1 / EXPERTS, rtol=1e-6)
    twins = distributions(learner, UNIFORM[:, [0, 1, 0, 1, 2]])
    np.testing.assert_allclose(twins[:, :2], twins[:, 2:4], atol=1e-6)
    for scale in (5, -1e4, 1e25):
        found = distributions(learner, UNIFORM * np.where(np.arange(ROUNDS)[:, None] % 7 == 3, scale, 1))
        assert (found >= 0).all()
        np.testing.assert_allclose(found.sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("precision", ["float32", "float64"])
def test_follow_the_leader_experiments(precision):
    tables = [leader_experiment(number) for number in (1, 2, 3, 4)]
    cases = [
        (ex.Hedge(anytime=True), [12.8866927241, 13.0424434638, 14.409286054, 7.1198056537]),
        (ex.AdaHedge(), [13.1703420409, 13.3840767977, 14.6599755021, 1.4723137466]),
        (ex.FlipFlop(), [31.6728357067, 0.5, 0.5, 0.5]),
    ]
    if precision == "float64":
        exact = [row["regret"] for row in known.values("follow_the_leader_if_you_can")]
        fixed = {"ftl": ex.FollowTheLeader(), "hedge_eta_1": ex.Hedge(1), "hedge_tuned": ex.Hedge()}
        cases += [(learner, [row[name] for row in exact]) for name, learner in fixed.items()]
    learners, expected = map(list, zip(*cases, strict=True))
    with jax.enable_x64(precision == "float64"):
        found = [[regret(distributions(learner, table), table)[-1] for table in tables] for learner in learners]
    tolerance = {"rtol": 1e-3} if precision == "float32" else {"rtol": 0, "atol": 1e-6}
    np.testing.assert_allclose(found, expected, **tolerance)


@pytest.mark.parametrize(("x64", "tolerance"), [(False, 5e-6), (True, 1e-11)])
def test_squints_integral_equals_quadrature_in_every_regime(x64, tolerance):
    sizes = [2.0**power for power in (-20, -3, -2, -1, 0, 2, 5, 8, 13, 20)]
    pairs = [(0, 0)] + [(sign * r, v) for r in sizes for v in sizes for sign in (-1, 0, 1)]
    with jax.enable_x64(x64):
        exponent, factor = np.asarray(jax.jit(evidence)(*jnp.array(pairs).T), float)
    expected = [reference.squint_log_evidence(*pair) for pair in pairs]
    np.testing.assert_allclose(exponent + np.log(factor), expected, atol=tolerance, rtol=tolerance / 10)


@pytest.mark.parametrize(("x64", "tolerance"), [(False, 2e-5), (True, 1e-12)])
@pytest.mark.parametrize("size", [2, 64, 50_000])
def test_normalhedge_finds_its_root(size, x64, tolerance):
    place = np.arange(size) / size
    cases = [np.where(place == 0, 1, level * (place <= part)) for level in (0.3, 0.5, 0.7, 0.9) for part in (0.01, 1)]
    cases += [(1 - place) ** power for power in (0.1, 1, 10, 1000)]
    with jax.enable_x64(x64):
        found = np.asarray(jax.jit(jax.vmap(ex.NormalHedge().weights))(jnp.array(cases)))[:, 0]
    for shares, weight in zip(cases, found, strict=True):
        root = optimize.brentq(lambda top, x=shares: np.exp(top * x**2).mean() - math.e, 0, 20, xtol=1e-14)
        assert math.log(weight) == pytest.approx(root, abs=tolerance)


@pytest.mark.parametrize("noise", ["exponential", "gumbel"])
def test_perturbed_leader_has_the_exact_law(noise):
    learner, gaps, draws = ex.PerturbedLeader(0.5, noise=noise), np.array([0, 1.0, 4.0]), 400_000
    state = learner.init(ol.Spec(3, 10, 0, 4), jax.random.key(0))
    state = learner.update(state, 0, None, ol.Play(0), ol.Observation(losses=gaps))
    keys = jax.random.split(jax.random.key(1), draws)
    shares = np.bincount(jax.jit(jax.vmap(lambda key: learner.act(state, 1, None, key)))(keys)) / draws
    _, a, b = np.exp(-0.5 * gaps)
    exponential = [1 - (a + b) / 2 + a * b / 3, a / 2 - a * b / 6, b / 2 - a * b / 6]
    exact = special.softmax(-0.5 * gaps) if noise == "gumbel" else np.array(exponential)
    assert (abs(shares - exact) < 4 * np.sqrt(exact * (1 - exact) / draws)).all()


@pytest.mark.parametrize(
    ("build", "error", "message"),
    [
        (lambda: ex.Hedge(prior=[1, 0, 1]), ValueError, "prior has 0.0 at expert 1"),
        (lambda: ex.Squint(prior=[1, 1]), ValueError, "prior has 2 entries, but the game has 3"),
        (lambda: ex.Doubling(ex.AdaHedge(prior=[1, 1])), ValueError, "prior has 2 entries"),
        (lambda: ex.Hedge(anytime="yes"), TypeError, "anytime must be True or False"),
        (lambda: ex.MLProd(1e9), ValueError, "at most 1/2"),
        (lambda: ex.MLProd([0.1, 0.2]), ValueError, "eta has 2 entries"),
        (lambda: ex.MLProd(0.1, adaptive=True), ValueError, "leave out eta"),
        (lambda: ex.BOA(0), ValueError, "eta must be"),
        (lambda: ex.FixedShare(alpha=1.5), ValueError, "alpha must be"),
        (lambda: ex.FixedShare(alpha=0.1, switches=2), ValueError, "not both"),
        (lambda: ex.FlipFlop(phi=1), ValueError, "phi must be"),
        (lambda: ex.PerturbedLeader(noise="gumble"), ValueError, "Did you mean 'gumbel'"),
        (lambda: ex.Sleeping(ex.Hedge), TypeError, "call it"),
    ],
)
def test_bad_settings_are_refused(build, error, message):
    with pytest.raises(error, match=message):
        ol.simulate(build(), ex.BernoulliLosses([0.3, 0.5, 0.6]), rounds=5, games=1)


def test_hedge_at_the_largest_rate_follows_the_leader():
    losses = ol.experts.RecordedLosses([[1, 0]] * 3)
    assert ol.simulate(ol.experts.Hedge(3e38), losses, games=1).final().item() == 0.5
