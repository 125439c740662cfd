"""Forecast aggregation, against the float64 reference."""

import functools

import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest

import oljax as ol
from oljax import experts
from oljax.core.pairing import pair
from oljax.experts import AggregatingAlgorithm, Forecasts
from tests.reference import forecasts as reference
from tests.reference.experts import hedge

ROUNDS = 40
RNG = np.random.default_rng(0)
OUTCOMES = RNG.uniform(2, 4, ROUNDS)
TABLE = OUTCOMES[:, None] + RNG.normal([-0.4, 0.5, 0.1], [0.2, 0.2, 0.7], (ROUNDS, 3))
CHANCES, EVENTS = RNG.uniform(0.05, 0.95, (ROUNDS, 3)), RNG.integers(2, size=ROUNDS)
SHARES, CLASSES = RNG.dirichlet([2] * 4, (ROUNDS, 3)), RNG.integers(4, size=ROUNDS)
GAPS = np.where(np.arange(ROUNDS)[:, None] % [3, 4, ROUNDS] == 2, np.nan, 1)
GAPS[2, 0] = 1
HEDGE, RULE = experts.Hedge(eta=0.5), functools.partial(hedge, eta=0.5)
CASES = {
    "square": (TABLE, OUTCOMES, "square", {}),
    "absolute": (TABLE, OUTCOMES, "absolute", {}),
    "percentage": (TABLE, OUTCOMES, "percentage", {}),
    "pinball": (TABLE, OUTCOMES, "pinball", {"quantile": 0.8}),
    "log": (CHANCES, EVENTS, "log", {}),
    "brier": (CHANCES, EVENTS, "brier", {}),
    "log of classes": (SHARES, CLASSES, "log", {}),
    "brier of classes": (SHARES, CLASSES, "brier", {}),
}


@pytest.mark.parametrize(("case", "trick"), [*((case, True) for case in CASES), ("square", False)])
def test_weights_forecasts_and_regret_equal_the_reference(case, trick):
    table, outcomes, loss, options = CASES[case]
    table = (table.T * GAPS.T).T
    result = ol.aggregate(table, outcomes, HEDGE, loss=loss, gradient_trick=trick, precision="float32", **options)
    weights, combined = reference.aggregate(table, outcomes, RULE, loss, trick, **options)
    np.testing.assert_allclose(result.weights, weights, atol=2e-5)
    np.testing.assert_allclose(result.forecast, combined, atol=2e-5)
    value = functools.partial(reference.LOSSES[loss][0], **options)
    regrets = [
        [value(own, y) - value(each, y) for each in row] for own, row, y in zip(combined, table, outcomes, strict=True)
    ]
    np.testing.assert_allclose(result.regret, np.nancumsum(regrets, axis=0).max(axis=1), atol=1e-4)


@pytest.mark.parametrize("case", CASES)
def test_the_best_mix_equals_the_reference(case):
    table, outcomes, loss, options = CASES[case]
    weights, _ = reference.best_convex_mix(table, outcomes, loss, **options)
    np.testing.assert_allclose(Forecasts(table, outcomes, loss, **options).best_mix(), weights, atol=1e-5)


def test_a_wild_expert_does_not_spoil_the_best_mix():
    weights, _ = reference.best_convex_mix(TABLE[:, :2], OUTCOMES)
    wild = Forecasts(np.c_[TABLE[:, :2], np.full(ROUNDS, 1e7) * (-1) ** np.arange(ROUNDS)], OUTCOMES)
    np.testing.assert_allclose(wild.best_mix(), [*weights, 0], atol=0.02)


def test_simulate_scores_the_mix_against_each_competitor_on_the_rounds_played():
    with_gaps = np.insert(TABLE, [5, 40], 99, axis=0), np.insert(OUTCOMES, [5, 40], np.nan)  # which are no rounds
    environment = Forecasts(*with_gaps, lambda f, y: jnp.square(f - y), gradient_trick=True, switches=30)
    assert environment.rounds == ROUNDS
    result = ol.simulate(HEDGE, environment, rounds=30, games=1, metrics=["loss", "convex_regret", "switching_regret"])
    table, outcomes = TABLE[:30], OUTCOMES[:30]
    own = ((reference.aggregate(table, outcomes, RULE, gradient_trick=True)[1] - outcomes) ** 2).sum()
    expected = own - np.array(
        [0, reference.best_convex_mix(table, outcomes)[1], ((table.T - outcomes) ** 2).min(0).sum()]
    )
    np.testing.assert_allclose([result.final(metric).item() for metric in result.metrics[:3]], expected, atol=1e-4)


@pytest.mark.parametrize("loss", ["log", "square"])
def test_the_aggregating_algorithm_equals_the_reference(loss):
    prior = [0.5, 0.3, 0.2]
    result = ol.aggregate(CHANCES, EVENTS, AggregatingAlgorithm(prior, (0, 1)), loss=loss)
    weights, combined = reference.aggregating_algorithm(CHANCES, EVENTS, loss, prior)
    np.testing.assert_allclose(result.weights, weights, atol=1e-10)
    np.testing.assert_allclose(result.forecast, combined, atol=1e-10)
    np.testing.assert_allclose(result.loss, list(map(reference.LOSSES[loss][0], combined, EVENTS)), atol=1e-10)


@pytest.mark.parametrize(("case", "eta"), [("square", 2 / 9), ("log", 1), ("brier of classes", 1)])
def test_the_aggregating_algorithm_never_loses_more_than_the_mixture_even_with_gaps(case, eta):
    table, outcomes, loss, _ = CASES[case]
    table, learner = (table.T * GAPS.T).T, AggregatingAlgorithm(outcome_range=(1.5, 4.5))
    environment, value = Forecasts(table, outcomes, loss), reference.LOSSES[loss][0]
    result = ol.aggregate(table, outcomes, learner, loss=loss, precision="float32")
    for row, weights, own in zip(table, result.weights.values, result.forecast.values, strict=True):
        for y in {"square": [1.5, 3, 4.5], "log": [0, 1], "brier": range(4)}[loss]:
            mixture = np.nansum(weights * np.exp([-eta * value(each, y) for each in row]))
            assert value(own, y) <= -np.log(mixture) / eta + 1e-5
    (bound,) = pair(learner, environment, None, None).bounds()
    assert result.regret.max() <= bound.limit(ROUNDS) == pytest.approx(np.log(3) / eta)


def test_the_aggregating_algorithm_takes_its_default_range_from_the_errors_so_far():
    result = ol.aggregate(TABLE, OUTCOMES, AggregatingAlgorithm(), precision="float32")
    losses = (TABLE.T - OUTCOMES).T ** 2
    for t, row in enumerate(TABLE):
        reach = max(np.ptp(row) / 2, losses[:t].max(initial=0) ** 0.5)
        low, eta = (row.min() + row.max()) / 2 - reach, 1 / (2 * reach**2)
        prior = np.exp(-eta * losses[:t].sum(axis=0))
        _, (unit,) = reference.aggregating_algorithm([(row - low) / (2 * reach)], [0], "square", prior)
        assert result.forecast[t].item() == pytest.approx(low + 2 * reach * unit, abs=1e-5)
    assert not pair(AggregatingAlgorithm(), Forecasts(TABLE, OUTCOMES), None, None).bounds()
    (bound,) = pair(AggregatingAlgorithm([1, 1, 2]), Forecasts(CHANCES, EVENTS, "brier"), None, None).bounds()
    assert bound.limit(ROUNDS) == pytest.approx(np.log(4) / 2)


def test_labels_are_kept_and_new_rows_go_on_from_the_final_state():
    learner = experts.PerturbedLeader()
    days = pd.date_range("2020-01-01", periods=ROUNDS, tz="UTC")
    frame, outcomes = pd.DataFrame(TABLE, days, ["a", "b", "c"]), pd.Series(OUTCOMES, days)
    frame.iloc[25, 1] = np.nan
    whole = ol.aggregate(frame, outcomes, learner)
    first = ol.aggregate(frame[:20], outcomes[:20], learner)
    second = first.update(frame[20:][["c", "a", "b"]], outcomes[20:])
    assert whole.weights.to_pandas().index.equals(days)
    assert whole.weights.expert.values.tolist() == ["a", "b", "c"]
    for name in ("forecast", "weights", "loss", "regret"):
        pd.testing.assert_frame_equal(
            getattr(second, name).to_dataframe(), getattr(whole, name)[20:].to_dataframe(), atol=1e-5
        )
    assert first.predict(frame[20:])[0].item() == pytest.approx(whole.forecast[20].item())


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Forecasts(TABLE, OUTCOMES[1:]), "40 rows, but outcomes has 39"),
        (lambda: Forecasts(TABLE, OUTCOMES, "sqare"), "Did you mean 'square'"),
        (lambda: Forecasts(TABLE, OUTCOMES, quantile=0.9), "pinball"),
        (lambda: Forecasts([[1, 2]] * 3, [1, 2, np.inf]), "row 2"),
        (lambda: Forecasts(TABLE, OUTCOMES * np.nan), "every outcome is missing"),
        (lambda: ol.aggregate(HEDGE, Forecasts(TABLE, OUTCOMES)), "in that order"),
        (lambda: ol.aggregate(TABLE, OUTCOMES, scale=ol.sweep([1, 2])), "scale cannot hold a sweep"),
        (lambda: Forecasts(TABLE, EVENTS, "percentage"), "divides"),
        (lambda: Forecasts(TABLE, EVENTS, "log"), "probabilities"),
        (lambda: Forecasts([[0, 0.5]], [1], "log"), "clip"),
        (lambda: Forecasts(SHARES / 2, CLASSES, "brier"), "must be 1"),
        (lambda: Forecasts([[1, 2], [None, None]], [1, 2]), "missing at row 1"),
        (lambda: Forecasts(pd.DataFrame(TABLE), pd.Series(OUTCOMES)[::-1]), "different indexes"),
        (lambda: Forecasts(TABLE * GAPS, OUTCOMES).best_mix(), "needs every forecast"),
        (lambda: ol.aggregate(TABLE, OUTCOMES, AggregatingAlgorithm(), loss="absolute"), "not mixable"),
        (lambda: pair(AggregatingAlgorithm(), experts.AlternatingLosses(), None, 5), "only in"),
        (lambda: ol.aggregate(TABLE, OUTCOMES, HEDGE, precision="float32").predict([1, 2]), r"shape \(3,\)"),
    ],
)
def test_bad_arguments_are_named(build, message):
    with pytest.raises((ValueError, TypeError), match=message):
        build()
