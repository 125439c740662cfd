"""Default tunings in `Forecasts` follow the rows so far, and never look ahead."""

import functools
import math

import jax.numpy as jnp
import numpy as np
import pytest
from scipy.special import softmax

import oljax as ol
from oljax import catalogue, experts
from oljax.core.pairing import pair
from oljax.experts import Forecasts
from tests.reference import forecasts as reference

ROUNDS, CUT = 40, 20
RNG = np.random.default_rng(0)
OUTCOMES = RNG.uniform(2, 4, ROUNDS)
GROWTH = np.linspace(1, 3, ROUNDS)[:, None]
TABLE = OUTCOMES[:, None] + GROWTH * RNG.normal([-0.4, 0.5, 0.1], [0.2, 0.2, 0.7], (ROUNDS, 3))
WRAPPED = {"Doubling": [experts.Hedge()], "Sleeping": [experts.MLPoly()]}
# Cover takes only losses of 0 or 1, and has a test of its own.
LEARNERS = {
    entry.short_name: entry.value(*WRAPPED.get(entry.short_name, []))
    for entry in catalogue.entries()
    if (entry.module, entry.kind) == ("experts", "learner") and entry.short_name != "Cover"
}


def combined(name, table=TABLE, outcomes=OUTCOMES, **settings):
    return ol.aggregate(table, outcomes, LEARNERS[name], precision="float32", **settings)


@pytest.mark.parametrize("name", LEARNERS)
def test_no_forecast_depends_on_its_own_outcome_or_on_a_later_row(name):
    table, outcomes = TABLE.copy(), OUTCOMES.copy()
    table[CUT + 1 :] *= [[1, -30, 1000]]
    outcomes[CUT:] *= 50
    plain, altered = combined(name), combined(name, table, outcomes)
    np.testing.assert_array_equal(altered.forecast[: CUT + 1], plain.forecast[: CUT + 1])
    assert not np.array_equal(altered.weights, plain.weights)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_row_with_no_outcome_is_forecast_and_teaches_nothing(name):
    unknown = np.isin(np.arange(ROUNDS), [0, 7, 8, 39])
    gappy = combined(name, TABLE, np.where(unknown, np.nan, OUTCOMES))
    order = np.argsort(unknown, kind="stable")
    without = combined(name, TABLE[order], OUTCOMES[order])
    for score in ("forecast", "loss", "regret"):
        np.testing.assert_array_equal(getattr(gappy, score)[~unknown], getattr(without, score)[:36])
    assert np.isnan([gappy.outcome[unknown], gappy.loss[unknown], gappy.regret[unknown]]).all()
    told = combined(name, np.roll(TABLE, -1, axis=0), np.roll(OUTCOMES, -1))
    assert gappy.forecast[7].item() == told.forecast[6].item()


@pytest.mark.parametrize("name", LEARNERS)
def test_the_unit_does_not_matter(name):
    plain = combined(name)
    for unit in (2.0**-20, 2.0**20):
        scaled = combined(name, unit * TABLE, unit * OUTCOMES)
        np.testing.assert_allclose(scaled.weights, plain.weights, atol=1e-5)
        np.testing.assert_allclose(scaled.regret / unit**2, plain.regret, atol=1e-3)


@pytest.mark.parametrize("name", ["Hedge", "MLPoly", "BOA", "PerturbedLeader"])
def test_a_large_level_does_not_matter(name):
    large = combined(name, 1e12 + 1e4 * TABLE, 1e12 + 1e4 * OUTCOMES)
    np.testing.assert_allclose(large.weights, combined(name).weights, atol=1e-4)
    np.testing.assert_allclose(large.loss, (large.forecast - 1e12 - 1e4 * OUTCOMES) ** 2, rtol=1e-3, atol=10)


def test_appending_rows_changes_no_earlier_forecast_and_equals_updating():
    first, whole = combined("FixedShare", TABLE[:CUT], OUTCOMES[:CUT]), combined("FixedShare")
    second = first.update(TABLE[CUT:], OUTCOMES[CUT:])
    np.testing.assert_array_equal(np.append(first.forecast, second.forecast), whole.forecast)


def test_cover_does_not_learn_the_length_of_the_table():
    found = ol.aggregate([[1, 0]] * 3, [1, 1, 1], experts.Cover(), gradient_trick=False)
    assert found.weights[:, 0].values.tolist() == [0.5, 1, 1]


def running_rule(losses, weigh, scale=None):
    """`weigh(regrets so far, range)`, where the range is the widest spread of a round so far."""
    played, regrets = np.full(losses.shape, 1 / 3), np.zeros(losses.shape)
    for t in range(1, len(losses)):
        regrets[t - 1] = played[t - 1] @ losses[t - 1] - losses[t - 1]
        weights = weigh(regrets[:t], scale or np.ptp(losses[:t], axis=1).max())
        played[t] = weights / weights.sum()
    return played


def hedge(regrets, width):
    return softmax(math.sqrt(8 * math.log(3) / (len(regrets) + 1)) / width * regrets.sum(axis=0))


def ml_poly(regrets, width):
    return np.maximum(regrets.sum(axis=0), 0) / (width**2 + (regrets**2).sum(axis=0))


def adanormalhedge(regrets, width):
    R, C = regrets.sum(axis=0) / width, abs(regrets).sum(axis=0) / width
    return np.exp(np.maximum(R + 1, 0) ** 2 / (3 * C + 3)) - np.exp(np.maximum(R - 1, 0) ** 2 / (3 * C + 3))


@pytest.mark.parametrize(
    ("name", "weigh", "scale"),
    [
        ("Hedge", hedge, None),
        ("Hedge", hedge, 0.5),
        ("MLPoly", ml_poly, None),
        ("AdaNormalHedge", adanormalhedge, None),
    ],
)
def test_a_default_tuning_is_that_for_the_rows_so_far(name, weigh, scale):
    rule = functools.partial(running_rule, weigh=weigh, scale=scale)
    weights, _ = reference.aggregate(TABLE, OUTCOMES, rule, gradient_trick=True)
    np.testing.assert_allclose(combined(name, scale=scale).weights, weights, atol=1e-4)


def test_a_users_learner_is_retuned_too():
    class Tuned(ol.Learner):
        def init(self, spec, key):
            return jnp.zeros(spec.size), (8 * math.log(spec.size) / spec.horizon) ** 0.5 / (spec.high - spec.low)

        def act(self, state, t, context, noise):
            weights = jnp.exp(state[1] * (state[0].min() - state[0]))
            return weights / weights.sum()

        def update(self, state, t, context, play, observation):
            return state[0] + observation.losses, state[1]

    found = ol.aggregate(TABLE, OUTCOMES, Tuned())
    np.testing.assert_allclose(found.weights, combined("Hedge").weights, atol=1e-5)


def test_a_tuning_that_is_fixed_before_play_is_refused():
    class Prepared(experts.Hedge):
        def prepare(self, spec):
            return experts.Hedge(1 / spec.span)

    for learner in (Prepared(), ol.bandits.SlidingWindowUCB()):
        with pytest.raises(ValueError, match="tunes itself in `prepare`"):
            ol.aggregate(TABLE, OUTCOMES, learner)
    assert pair(Prepared(), Forecasts(TABLE, OUTCOMES, scale=4), None, None).learner.learner.eta == 0.25


def test_a_setting_that_prepare_cuts_to_the_horizon_never_sees_the_length_of_the_table():
    learner = ol.bandits.SlidingWindowUCB(30)
    updated = ol.aggregate(TABLE[:3], OUTCOMES[:3], learner).update(TABLE[3:], OUTCOMES[3:])
    np.testing.assert_array_equal(updated.forecast, ol.aggregate(TABLE, OUTCOMES, learner).forecast[3:])


def test_what_a_learner_has_learned_is_not_taken_for_a_tuning():
    class LeastSoFar(ol.Learner):
        def init(self, spec, key):
            return jnp.full(spec.size, spec.high)

        def act(self, state, t, context, noise):
            return jnp.exp(-state) / jnp.exp(-state).sum()

        def update(self, state, t, context, play, observation):
            return jnp.minimum(state, observation.losses)

    found = ol.aggregate([[1, 2], [9, 9], [1, 1]], [0, 0, 0], LeastSoFar(), loss="absolute", gradient_trick=False)
    np.testing.assert_allclose(found.weights[-1], softmax([-1, -2]))


def test_a_stated_range_of_outcomes_binds_new_rows_too():
    start = ol.aggregate(TABLE, OUTCOMES, experts.AggregatingAlgorithm(outcome_range=(0, 5)))
    with pytest.raises(ValueError, match="widen outcome_range"):
        start.update(TABLE[0], 6)


@pytest.mark.parametrize("name", ["MLProd", "BOA"])
def test_new_rows_may_lose_far_more_than_the_old(name):
    assert combined(name).update(TABLE + np.array([[0, 0, 300]]), OUTCOMES).weights[-1, 2] < 0.05


def test_a_rate_too_large_for_the_losses_fails_in_the_round_that_shows_it():
    with pytest.raises(ol.GameError, match=r"round 2: its eta is above 1/2"):
        ol.aggregate([[0, 2], [0, 3]], [0, 0], experts.MLProd(0.1), gradient_trick=False)


def test_bounds_show_only_for_a_fixed_tuning_on_the_losses_that_are_scored():
    def bounds(learner, **settings):
        return pair(learner, Forecasts(TABLE, OUTCOMES, **settings), None, None).bounds()

    (bound,) = bounds(experts.Hedge(0.1))
    largest = ((TABLE.T - OUTCOMES) ** 2).max()
    assert bound.limit(ROUNDS) == pytest.approx(math.log(3) / 0.1 + 0.1 * ROUNDS * largest**2 / 8)
    assert {name for name, learner in LEARNERS.items() if bounds(learner)} == {
        "AdaHedge",
        "FlipFlop",
        "FollowTheLeader",
        "RegretMatching",
    }
    assert not bounds(experts.Hedge(0.1), gradient_trick=True)
    assert not bounds(experts.Hedge(0.1), loss=lambda f, y: jnp.sin(f - y))
