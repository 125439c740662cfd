"""Statistics and tables, against NumPy and SciPy on the same games."""

import html
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

import oljax as ol
from oljax.experts import BernoulliLosses, FollowTheLeader, Hedge
from oljax.results.tables import short

COINS = BernoulliLosses([0.4, 0.6], names=["good", "bad"])
NAMES = ["[bold]a[/bold]", "<b>x</b> & y", r"$\nosuch$", "_hidden"]


def run(learners, **options):
    return ol.simulate(learners, COINS, **{"rounds": 30, "games": 8, **options})


def student(samples):
    return stats.ttest_1samp(samples, 0, axis=-1).confidence_interval()


@pytest.fixture(scope="module")
def large():
    return run(Hedge(ol.sweep([0.1, 1])), games=10_007, metrics=["regret", "regret_by_competitor", "loss"])


def test_summary_over_many_tiles(large):
    assert large.tile_widths[0] < large.games / 3
    finals, summary = large.final().values[0], large.summary()
    expected = [finals.mean(-1), stats.sem(finals, axis=-1), *student(finals), finals.max(-1), finals.argmax(-1)]
    np.testing.assert_allclose(summary[["mean", "stderr", "ci_low", "ci_high", "worst", "worst_game"]].T, expected)
    np.testing.assert_allclose(summary["bound"], [np.log(2) / eta + eta * 30 / 8 for eta in (0.1, 1)])


@pytest.mark.parametrize("metric", ["regret", "loss"])
def test_curves_use_every_game_though_only_the_first_are_kept(large, metric):
    finals, last = large.final(metric).values, large.curve(metric).sel(round=30)
    np.testing.assert_allclose(last["mean"], finals.mean(-1), rtol=1e-6)
    np.testing.assert_allclose(last["stderr"], stats.sem(finals, axis=-1), rtol=1e-6)
    np.testing.assert_allclose(large.game_curves(metric).sel(round=30), finals[..., :10_000], atol=1e-5)


def test_a_curve_at_each_checkpoint():
    result = run(Hedge(0.5), checkpoints=[20, 10])
    games, curve = result.game_curves().values.astype(float), result.curve()
    assert curve["round"].values.tolist() == [10, 20, 30]
    np.testing.assert_allclose([curve["ci_low"], curve["ci_high"]], student(games))
    np.testing.assert_allclose(games[:, 0], run(Hedge(0.5), rounds=10).final(), atol=1e-6)


def test_a_metric_with_an_axis(large):
    each = large.final("regret_by_competitor")
    assert each.dims == ("learner", "eta", "game", "competitor")
    np.testing.assert_allclose(each.max("competitor"), large.final(), atol=1e-5)
    row = large.summary("regret_by_competitor").loc["Hedge", 1.0, "bad"]
    assert row["mean"] == pytest.approx(each.sel(eta=1, competitor="bad").mean().item())
    assert "result.summary('regret_by_competitor')" in repr(large)
    for method in (large.curve, large.game_curves):
        with pytest.raises(ValueError, match=r"result\.final"):
            method("regret_by_competitor")


def test_a_regret_that_is_only_rounding_counts_as_0():
    twins = ol.experts.RecordedLosses(np.tile(np.random.default_rng(0).random((30, 1)), 3))
    result = ol.simulate({"a": Hedge(), "b": Hedge(prior=[0.7, 0.2, 0.1])}, twins, games=1)
    assert 0 < abs(result.final()).max() < 1e-6
    assert [line.split()[:2] for line in repr(result).splitlines()[4:6]] == [["a", "0"], ["b", "0"]]
    assert result.compare().tied.item() == 1
    assert (result.tail_probability(0).probability == 0).all()


@pytest.mark.parametrize(
    ("number", "text"),
    [(-8.405249e-7, "-0.00000084052"), (2e-5, "0.00002"), (12.345678, "12.346"), (-1.25e14, "-125,000,000,000,000")],
)
def test_a_number_is_written_out(number, text):
    assert short(number) == short(number, noise=1e-7) == text
    assert short(number, noise=2e14) == "0"


def test_a_metric_that_was_not_computed(large):
    with pytest.raises(ValueError, match=r"metrics=\["):
        large.final("realized_regret")


def test_changing_an_array_leaves_the_result_alone(large):
    before = repr(large)
    large.final().values[:] = 0
    assert repr(large) == before


def test_the_print_gives_the_mean_to_its_precision(large):
    finals = large.final().values[0, 0]
    line = next(line for line in repr(large).splitlines() if line.startswith("Hedge "))
    _, _, mean, low, _, high, worst, *_ = line.split()
    np.testing.assert_allclose(
        np.float64([mean, low, high, worst]), [finals.mean(), *student(finals), finals.max()], 0, stats.sem(finals) / 10
    )
    assert "10,007 games of 30 rounds" in repr(large)


def test_one_game_of_one_round():
    result = run(FollowTheLeader(), rounds=1, games=1)
    assert result.final().shape == (1, 1)
    assert result.summary()[["stderr", "ci_low", "ci_high"]].isna().all(axis=None)
    assert "1 game of 1 round" in repr(result)
    assert "nan" not in repr(result) + result._repr_html_()


def test_users_names_stay_text():
    result = run(dict.fromkeys(NAMES, Hedge(0.5)))
    assert all(name in repr(result) for name in NAMES)
    page = result._repr_html_()
    assert [row[0].text for row in ElementTree.fromstring(page).find(".//tbody")] == NAMES
    assert html.escape(NAMES[1]) in page


def test_a_learner_that_ignores_a_sweep_is_shown_once():
    result = run({"fixed": Hedge(2.0), "swept": Hedge(ol.sweep([0.1, 1]))})
    assert repr(result).count("\nfixed ") == 1
    assert len(result.summary()) == 4
