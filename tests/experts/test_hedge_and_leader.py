import itertools
import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import oljax as ol
from oljax.core.pairing import pair
from oljax.experts import BernoulliLosses, FollowTheLeader, Hedge, RecordedLosses
from tests import known
from tests.reference import experts as reference
from tests.transcripts import transcript

ROUNDS = 60
UNIFORM = np.random.default_rng(0).random((ROUNDS, 5), np.float32)
TABLES = {"real": UNIFORM, "quarters": np.round(4 * UNIFORM) / 4, "binary": UNIFORM < 0.5}


class OppositeCoins(ol.Environment):
    def spec(self, rounds):
        return ol.Spec(2, rounds, binary=True)

    def respond(self, state, t, context, forecast, noise):
        return ol.Losses(jnp.arange(2) == ol.random.integer(noise, 2))


LAWS = {
    "independent_fair": BernoulliLosses([0.5, 0.5]),
    "independent_0.4_0.6": BernoulliLosses([0.4, 0.6]),
    "opposite_fair": OppositeCoins(),
}


@pytest.mark.parametrize(("kind", "eta"), [("real", None), *itertools.product(TABLES, [0.05, 200.0])])
def test_hedge_equals_the_reference(kind, eta):
    game = transcript(Hedge(eta), RecordedLosses(TABLES[kind]))
    expected = reference.hedge(TABLES[kind], eta or math.sqrt(8 * math.log(5) / ROUNDS))
    np.testing.assert_allclose(game.probabilities, expected, atol=2e-6)


@pytest.mark.parametrize("kind", TABLES)
def test_follow_the_leader_equals_the_reference(kind):
    game = transcript(FollowTheLeader(), RecordedLosses(TABLES[kind]))
    np.testing.assert_allclose(game.probabilities, reference.follow_the_leader(TABLES[kind]), rtol=1e-6)


@pytest.mark.parametrize("exact", known.values("follow_the_leader_if_you_can"), ids=lambda row: str(row["experiment"]))
def test_exact_regrets_on_fixed_sequences(exact):
    losses = RecordedLosses(reference.leader_experiment(exact["experiment"]))
    for name, learner in {"ftl": FollowTheLeader(), "hedge_eta_1": Hedge(1.0), "hedge_tuned": Hedge()}.items():
        regret = ol.play(learner, losses, key=jax.random.key(0)).scores["regret"]
        assert float(regret) == pytest.approx(exact["regret"][name], abs=1000 * 2**-23)


@pytest.mark.parametrize(
    "exact", known.values("hedge_on_random_losses"), ids=lambda row: "{law}-{T}-{eta}".format(**row)
)
def test_hedge_meets_the_exact_mean_and_sd(exact):
    eta = 0.5 if exact["eta"] == "0.5" else None
    result = ol.simulate(Hedge(eta), LAWS[exact["law"]], rounds=exact["T"], games=200_000, checkpoints=1)
    known.assert_mean_and_sd(result.final("regret"), exact["mean"], exact["sd"])


def test_bounds_hold_on_every_binary_sequence():
    stack = np.array(list(itertools.product([0, 1], repeat=12))).reshape(-1, 6, 2)
    result = ol.simulate([Hedge(), Hedge(0.3), FollowTheLeader()], RecordedLosses(stack))
    regrets = result.final("regret").values
    changes = ol.simulate(FollowTheLeader(), RecordedLosses(stack)).final("leader_changes").values[0]
    limits = [math.sqrt(6 * math.log(2) / 2), math.log(2) / 0.3 + 0.3 * 6 / 8, changes]
    for regret, limit in zip(regrets, limits, strict=True):
        assert (regret <= limit).all()
    np.testing.assert_allclose(result.summary()["bound"], [np.mean(limit) for limit in limits])
    expected = [reference.regret(reference.hedge(table, 0.3), table)[-1] for table in stack]
    np.testing.assert_allclose(regrets[1], expected, atol=1e-5)


def test_each_term_of_hedges_bound_is_tight():
    one_sided, alternating = np.tile([1.0, 0.0], (1000, 1)), np.tile(np.eye(2), (500, 1))
    for losses, term in [(one_sided, math.log(2) / 0.02), (alternating, 0.02 * 1000 / 8)]:
        regret = ol.play(Hedge(0.02), RecordedLosses(losses), key=jax.random.key(0)).scores["regret"]
        assert float(regret) == pytest.approx(term, rel=0.01)


def test_the_default_rate_and_the_bound_scale_with_the_range():
    result = ol.simulate(Hedge(), RecordedLosses(10 * UNIFORM - 4, loss_range=(-4, 6)), games=1)
    unit = reference.regret(reference.hedge(UNIFORM, math.sqrt(8 * math.log(5) / ROUNDS)), UNIFORM)[-1]
    assert result.final().item() == pytest.approx(10 * unit, abs=1e-3)
    assert result.summary()["bound"].item() == pytest.approx(10 * math.sqrt(ROUNDS * math.log(5) / 2))


def test_no_bound_is_shown_when_the_competitors_are_hypotheses():
    labels = ol.classification.NoisyLabels(ol.classes.thresholds(3), 0.1)
    for learner in (Hedge(), FollowTheLeader()):
        assert not pair(learner, labels, None, 5).bounds()
