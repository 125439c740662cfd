"""The experts learners' bounds, their behaviour at the extremes, and their use as classifiers."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import oljax as ol
from oljax import experts as ex
from oljax.core.pairing import pair
from oljax.core.parts import describe
from oljax.core.transcripts import transcript_bytes
from tests.experts.stepping import distributions
from tests.reference.experts import regret
from tests.transcripts import transcript

EXPERTS, ROUNDS, LOW, HIGH = 4, 640, -2e6, 3e6
PRIOR = [8, 4, 2, 0.1]
RULES = [
    ex.Hedge(anytime=True),
    ex.Doubling(ex.Hedge()),
    ex.PerturbedLeader(),
    ex.AdaHedge(),
    ex.FlipFlop(),
    ex.NormalHedge(),
    ex.AdaNormalHedge(),
    ex.Squint(),
    ex.MLProd(),
    ex.MLProd(adaptive=True),
    ex.MLPoly(),
    ex.BOA(),
    ex.FixedShare(),
    ex.OptimisticHedge(),
    ex.RegretMatching(),
    ex.RegretMatching(plus=True),
]
BOUNDED = [rule for rule in RULES if not isinstance(rule, ex.NormalHedge | ex.BOA)] + [
    ex.Hedge(anytime=True, prior=PRIOR),
    ex.AdaHedge(PRIOR),
    ex.BOA(1e-8, prior=PRIOR),
    ex.MLProd([1e-8, 2e-8, 3e-8, 4e-9], prior=PRIOR),
]


SPEC = ol.Spec(EXPERTS, ROUNDS, LOW, HIGH)
KINDS = 6


def gauntlet(game, t, shares, uniform):
    """By the game's index: coins, a best expert that switches, and adversaries that load the heaviest experts."""
    experts = jnp.arange(EXPERTS)
    kinds = [
        uniform < 0.5,
        uniform < 0.9 - 0.8 * (experts == EXPERTS - 1),
        jnp.where(experts == t // (10 + game) % EXPERTS, 0, uniform),
        experts == jnp.where(shares == shares.max(), uniform, -1).argmax(),
        shares > shares.min(),
        shares * EXPERTS > uniform + 0.5,
    ]
    return LOW + (HIGH - LOW) * jnp.stack(kinds).astype(float)[game % KINDS]


@pytest.mark.parametrize("learner", BOUNDED, ids=describe)
def test_stated_bounds_hold_in_every_game_and_round(learner):
    def one_game(game, uniforms, keys):
        def step(state, inputs):
            t, uniform, keys = inputs
            play, second = (ol.Play.of(learner.act(state, t, None, jax.random.wrap_key_data(key))) for key in keys)
            losses = gauntlet(game, t, second.shares(EXPERTS), uniform)
            return learner.update(state, t, None, play, ol.Observation(losses=losses)), (play.shares(EXPERTS), losses)

        return jax.lax.scan(step, learner.init(SPEC, jax.random.key(0)), (jnp.arange(ROUNDS), uniforms, keys))[1]

    rng = np.random.default_rng(0)
    noise = rng.random((96, ROUNDS, EXPERTS)), rng.integers(2**32, size=(96, ROUNDS, 2, 2), dtype=np.uint32)
    shares, losses = np.array(jax.jit(jax.vmap(one_game))(np.arange(96), *noise), float)
    best = losses.cumsum(axis=1).min(axis=2)
    regrets = (shares * losses).sum(axis=2).cumsum(axis=1) - best
    bounds = [bound for bound in learner.bound(SPEC) if bound.applies]
    assert bounds
    for bound in bounds:
        limit = bound.limit(np.arange(1, ROUNDS + 1), *[best] * len(bound.uses))
        found = regrets if bound.kind == "every game" else regrets.reshape(-1, KINDS, ROUNDS).mean(axis=0)
        assert (found <= limit).all()
        assert (found / limit).max() > 0.05


def test_each_bounds_formula_has_the_value_in_its_theorem():
    N, T, L, log, sqrt = 5, 1000, 300, np.log, np.sqrt
    small_loss, level = sqrt(L * (T - L) * log(N) / T), N * (0.5 + log(T + 1))
    prod = 3 * log(N) + log(1 + N * (1 + log(T + 1)) / (2 * np.e))
    cases = [
        (ex.Hedge(anytime=True), [sqrt(T * log(N))]),
        (ex.OptimisticHedge(), [sqrt(2 * T * log(N))]),
        (ex.PerturbedLeader(), [2 * sqrt(T * log(N))]),
        (ex.PerturbedLeader(noise="gumbel"), [sqrt(T * log(N) / 2)]),
        (ex.AdaHedge(), [sqrt(T * log(N)) + 4 / 3 * log(N) + 2, 2 * small_loss + 16 / 3 * log(N) + 2]),
        (ex.FlipFlop(), [5.64 * small_loss + 35.53 * log(N) + 7.79 * sqrt(log(N)) + 7.55]),
        (ex.AdaNormalHedge(), [sqrt(3 * T * (log(N) + log(2.5 + 1.5 * log(1 + T)) + log(1 + log(N))))]),
        (ex.Squint(), [sqrt(2 * T) * (1 + sqrt(2 * log(level))) + 5 * log(1 + N * (1 + 2 * log(T + 1)))]),
        (ex.MLProd(), [2 * sqrt(T * log(N))]),
        (ex.MLProd(adaptive=True), [prod * sqrt((1 + T) / log(N)) + 2 * prod]),
        (ex.MLPoly(), [sqrt(N * (1 + log(1 + T)) * (1 + T))]),
        (ex.BOA(0.1), [log(N) / 0.1 + 0.1 * T]),
        (ex.RegretMatching(), [sqrt(N * T)]),
    ]
    for learner, limits in cases:
        found = [bound.limit(T, *[L] * len(bound.uses)) for bound in learner.bound(ol.Spec(N, T))]
        assert found == pytest.approx(limits), learner


def test_flipflop_stays_within_a_factor_of_the_leader():
    for seed in range(30):
        losses = np.random.default_rng(seed).random((ROUNDS, EXPERTS)) < np.linspace(0.5 - seed / 100, 0.5, EXPERTS)
        flipflop, leader = (
            regret(distributions(rule, losses), losses) for rule in (ex.FlipFlop(), ex.FollowTheLeader())
        )
        assert np.all(flipflop <= 5.64 * leader + 4.64)


@pytest.mark.parametrize("learner", RULES, ids=describe)
def test_a_million_one_sided_rounds_and_then_a_lone_expert(learner):
    found = distributions(learner, np.tile([1.0, 0.0], (1_000_000, 1)))
    assert (found >= 0).all()
    np.testing.assert_allclose(found.sum(axis=1), 1, atol=1e-6)
    assert found[-1, 1] > 0.999
    np.testing.assert_allclose(distributions(learner, [[0.3], [1.0], [0.0]]), 1, rtol=1e-6)
    for bound in learner.bound(ol.Spec(1, 1)):
        assert bound.limit(1, *[0.3] * len(bound.uses)) >= 0


@pytest.mark.parametrize("kind", [ex.Hedge, ex.OptimisticHedge, ex.BOA, ex.FixedShare, ex.MLProd])
def test_extreme_rates_over_a_million_rounds(kind):
    losses = np.tile([1.0, 0.0], (1_000_000, 1))
    settings = {"alpha": 0} if kind is ex.FixedShare else {}
    slow = distributions(kind(1e-9, **settings), losses)
    assert slow[-1, 1] - 0.5 == pytest.approx(1e-3 / 4, rel=2e-3)
    if kind is not ex.MLProd:
        fast = distributions(kind(1e9, **settings), losses)
        assert (fast >= 0).all()
        np.testing.assert_allclose(fast.sum(axis=1), 1, atol=1e-6)


def test_a_huge_rate_leaves_exactly_the_share():
    found = distributions(ex.FixedShare(1e9, 0.1), [[1, 0], [1, 0], [0, 1], [0, 0]])
    np.testing.assert_allclose(found[:, 0], [0.5, 0.05, 0.05, 0.95], rtol=1e-5)


@pytest.mark.parametrize("learner", RULES, ids=describe)
def test_every_learner_fits_voting(learner):
    H = ol.classes.thresholds(3)
    voter, labels = ol.classification.Voting(H, learner), ol.classification.NoisyLabels(H, flip=0.1)
    game = pair(voter, labels, None, ROUNDS).game(["regret"])
    assert transcript_bytes(game) > 0  # traces a round, which checks its shapes and dtypes


@pytest.mark.parametrize("learner", [ex.Doubling(ex.Hedge()), ex.PerturbedLeader(), ex.MLPoly()], ids=describe)
def test_classifies_through_voting(learner):
    H = ol.classes.thresholds(3)
    game = transcript(ol.classification.Voting(H, learner), ol.classification.NoisyLabels(H, flip=0.1), rounds=640)
    advice = np.asarray(jax.vmap(H.advice)(game.context))
    losses = advice != (game.label[:, None] > 0)
    if game.probabilities is not None:
        expected = (distributions(learner, losses) * advice).sum(axis=1)
        np.testing.assert_allclose(game.probabilities[:, 1], expected, atol=1e-4)
    assert game.loss.sum() < losses.sum(axis=0).min() + 2 * np.sqrt(ROUNDS * np.log(H.size))
