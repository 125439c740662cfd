"""Growth exponents, on curves whose means are known."""

import numpy as np
import pytest

import oljax as ol
from oljax.results import growth

ROUNDS = np.arange(100, 1001, 10)


def path(mean, noise=0.0, games=100, seed=0, kept=None):
    """Games that are random walks about the mean, so that their checkpoints are strongly correlated."""
    walks = np.random.default_rng(seed).normal(size=(100, games)).cumsum(0)[9:]
    sample = mean[:, None] + noise * walks
    return growth.Path(ROUNDS, sample.mean(-1), sample[:, :kept], games)


@pytest.mark.parametrize("kept", [None, 40])
def test_the_interval_covers_the_exponent_though_checkpoints_are_correlated(kept):
    fits = [growth.fit(path(np.sqrt(ROUNDS), 2, seed=seed, kept=kept)) for seed in range(1000)]
    assert 930 <= sum(fit["ci_low"] <= 0.5 <= fit["ci_high"] for fit in fits) <= 970


@pytest.mark.parametrize("noise", [0, 0.02])
@pytest.mark.parametrize(
    ("mean", "shape"),
    [
        (0 * ROUNDS + 7.0, "bounded"),
        (9 - 300 / ROUNDS, "bounded"),
        (300 - 900 / ROUNDS**0.25, "between bounded and log T"),
        (np.log(ROUNDS), "log T"),
        (20 * np.log(ROUNDS) - 80, "log T"),
        (np.sqrt(ROUNDS) + 100, "sqrt T"),
        (ROUNDS ** (2 / 3), "between sqrt T and T"),
        (0.1 * ROUNDS + 50, "T"),
        (ROUNDS**2.0, "faster than T"),
    ],
)
def test_shapes_are_named_whatever_constant_is_added(mean, shape, noise):
    assert growth.fit(path(mean, noise))["looks_like"] == shape


def test_noise_gives_a_vaguer_name_and_seldom_a_wrong_one():
    names = [growth.fit(path(np.sqrt(ROUNDS), 6, seed=seed))["looks_like"] for seed in range(200)]
    assert sum(name == "unclear" or " or " in name for name in names) > 50
    assert sum(name == "unclear" or "sqrt T" in name.split(" or ") for name in names) >= 190


def test_a_mean_at_or_near_zero_gives_no_interval():
    negative = growth.fit(path(-np.sqrt(ROUNDS)))
    assert np.isnan(negative["exponent"])
    assert "not positive" in negative["note"]
    sample = np.tile([-1.0, 1.1, -1.0, 1.1], (len(ROUNDS), 1))
    faint = growth.fit(growth.Path(ROUNDS, sample.mean(-1), sample, 4))
    assert np.isnan(faint["ci_low"])
    assert "play more games" in faint["note"]


@pytest.mark.parametrize("name", [None, "T"])
def test_growth_over_horizons_and_over_each_curve(name):
    coins, horizons = ol.experts.BernoulliLosses([0.5, 0.5]), [1600, 100, 400]
    result = ol.simulate(
        ol.experts.Hedge(), coins, rounds=ol.sweep(horizons, name), games=2000, metrics=["regret", "loss"]
    )
    # Against two fair coins, every learner's mean regret is sqrt(T / 2 pi), to within 0.2% here.
    row = result.growth().loc["Hedge"]
    assert (row.looks_like, row.first_round, row.last_round) == ("sqrt T", 100, 1600)
    assert abs(row.exponent - 0.5) < 4 * row.stderr < 0.1
    assert row.exponent == pytest.approx(np.polyfit(np.log(horizons), np.log(result.final().mean("game")[0]), 1)[0])
    assert result.growth(since=400).first_round.item() == 400
    curves = result.growth("loss", over="checkpoints")
    assert curves.last_round.tolist() == horizons
    assert (curves.looks_like == "T").all()
    assert (abs(curves.exponent - 1) < 4 * curves.stderr).all()
