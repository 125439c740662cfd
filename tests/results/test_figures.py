"""What each figure draws, against the games' own numbers."""

import dataclasses
import io
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import rgb_to_hsv, to_rgb
from matplotlib.figure import Figure
from scipy import special, stats

import oljax as ol
from oljax.experts import BernoulliLosses, Hedge
from oljax.results.drawing.shares import draw_shares

pytestmark = pytest.mark.usefixtures("_quick_to_compile")

ROUNDS, GAMES, RATES = 30, 8, [1.0, 0.1, 0.3]
NAMES = [r"$\nosuch$", "_a <b> & c"]
COINS = BernoulliLosses([0.4, 0.6], names=NAMES)
PROVEN = "proven bound: ln N / eta + eta T / 8"


def run(learners, environment=COINS, **options):
    return ol.simulate(learners, environment, **{"rounds": ROUNDS, "games": GAMES, **options})


def legend(ax):
    return [text.get_text().replace("\n", " ") for text in ax.get_legend().get_texts()]


def dotted(ax):
    return [line.get_ydata() for line in ax.lines if line.get_linestyle() == ":"]


def edges(area, x):
    vertices = area.get_paths()[0].vertices
    return vertices[vertices[:, 0] == x, 1].min(), vertices[vertices[:, 0] == x, 1].max()


def thickness(ax, xs):
    return np.array([[np.ptp(edges(area, x)) for area in ax.collections] for x in xs])


def band_of(band, finals):
    return (
        stats.ttest_1samp(finals, 0).confidence_interval() if band == "confidence" else np.percentile(finals, [5, 95])
    )


def hedge_bound(eta, rounds=ROUNDS):
    return np.log(2) / eta + eta * rounds / 8


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def rates():
    return run(Hedge(ol.sweep(RATES)))


@pytest.fixture(scope="module")
def grid():
    return run({NAMES[0]: Hedge(ol.sweep([0.1, 1.0]))}, rounds=ol.sweep([10, 20, ROUNDS]))


@pytest.fixture(scope="module")
def mixed():
    return run({"swept": Hedge(ol.sweep([0.1, 1])), "_fixed": Hedge(2.0)})


@pytest.fixture(scope="module")
def bandit():
    arms = ol.bandits.BernoulliRewards([0.7, 0.3], names=NAMES)
    return run({NAMES[0]: ol.bandits.UCB1()}, arms, metrics=["pseudo_regret", "pulls"])


@pytest.mark.parametrize(
    ("band", "key"), [("confidence", "95% confidence, 8 games"), ("quantiles", "5% to 95% of 8 games")]
)
def test_curves_and_sweeps_draw_the_band_that_they_name(rates, band, key):
    finals = rates.final().values[0]
    ax = rates.plot(band=band, bounds="all", eta=0.3)
    np.testing.assert_allclose(ax.lines[0].get_ydata(), rates.game_curves().sel(eta=0.3).mean("game")[0], atol=1e-6)
    np.testing.assert_allclose(edges(ax.collections[0], ROUNDS), band_of(band, finals[2]), rtol=1e-5)
    np.testing.assert_allclose(dotted(ax), [hedge_bound(0.3, ax.lines[0].get_xdata())], rtol=1e-6)
    assert legend(ax) == ["Hedge, eta=0.3", key, PROVEN]

    ax = rates.plot_sweep(band=band, bounds="all")
    np.testing.assert_allclose(ax.lines[0].get_xydata(), sorted(zip(RATES, finals.mean(1), strict=True)))
    np.testing.assert_allclose(edges(ax.collections[0], 0.3), band_of(band, finals[2]), rtol=1e-5)
    np.testing.assert_allclose(dotted(ax), [hedge_bound(np.sort(RATES))], rtol=1e-6)
    assert (legend(ax), ax.get_xscale()) == (["Hedge", key, PROVEN], "log")


def test_without_a_band_the_games_are_still_counted(rates):
    ax = rates.plot(band=None, bounds=False, eta=1)
    assert (len(ax.lines), len(ax.collections), legend(ax)) == (1, 0, ["Hedge, eta=1", "8 games"])


def test_a_bound_that_is_left_out_is_mentioned():
    result = run(Hedge(0.001))
    ax = result.plot()
    assert (dotted(ax), legend(ax)[-1]) == ([], "bound of Hedge too high to draw")
    assert dotted(result.plot(log="y"))[0][-1] == pytest.approx(hedge_bound(0.001))


def test_an_asymptotic_line_is_never_called_proven(bandit):
    ax = bandit.plot(bounds="all")
    lai_robbins = 0.4 * np.log(ROUNDS) / stats.entropy([0.3, 0.7], [0.7, 0.3])
    (line,) = [line for line in ax.lines if line.get_ydata()[-1] == pytest.approx(lai_robbins)]
    handles = zip(legend(ax), ax.get_legend().legend_handles, strict=True)
    (text,) = [text for text, handle in handles if handle.get_linestyle() == line.get_linestyle()]
    assert text.startswith("asymptotic only: Lai")
    assert "proven" not in text
    proven = bandit.plot(bounds="proven", log="y")
    assert (len(proven.lines), len(dotted(proven))) == (2, 1)
    assert not any("asymptotic" in text for text in legend(proven))


def test_a_box_shows_the_quantiles_of_all_games(rates):
    ax, finals = rates.plot_distribution(eta=1, bounds="all"), rates.final().values[0, 0]
    (box,), (whisker, median) = ax.patches, (each.get_segments()[0][:, 0] for each in ax.collections)
    drawn = [*whisker, median[0], box.get_x(), box.get_x() + box.get_width()]
    np.testing.assert_allclose(drawn, np.percentile(finals, [5, 95, 50, 25, 75]))
    marks = np.concatenate([line.get_xdata() for line in ax.lines])
    np.testing.assert_allclose(marks, [finals.min(), finals.max(), finals.mean(), hedge_bound(1)], rtol=1e-6)
    assert "5% to 95% of 8 games" in legend(ax)


@pytest.mark.parametrize("kind", ["cdf", "tail", "histogram"])
def test_a_staircase_counts_the_games(rates, kind):
    x, y = rates.plot_distribution(kind=kind, eta=1).lines[0].get_data()
    finals, corners = rates.final().values[0, 0], x[::2, None]
    if kind == "histogram":
        np.testing.assert_allclose(y[1:-1:2], np.histogram(finals, x[::2])[0] / GAMES)
        assert y[1::2].sum() == pytest.approx(1)
    elif kind == "cdf":
        np.testing.assert_allclose(y[1::2], (finals <= corners).mean(1))
    else:
        np.testing.assert_allclose(y[::2], (finals >= corners).mean(1))


def test_a_sweep_of_rounds(grid):
    means = grid.final().sel(eta=1).mean("game").values[0]
    expected = np.column_stack([[10, 20, ROUNDS], means])
    np.testing.assert_allclose(grid.plot_sweep("rounds", eta=1).lines[0].get_xydata(), expected)
    curves = [line.get_xydata() for line in grid.plot(eta=1, bounds=False).lines]
    np.testing.assert_allclose([curve[np.isfinite(curve[:, 1])][-1] for curve in curves], expected, rtol=1e-6)


def test_a_heat_map_holds_the_means_and_frames_the_lowest(grid):
    ax, means = grid.plot_heatmap("rounds", "eta"), grid.final()[0].mean("game").transpose("eta", "rounds").values
    np.testing.assert_allclose(ax.collections[0].get_array(), means)
    assert [text.get_text() for text in ax.get_xticklabels()] == ["10", "20", "30"]
    column, row = np.add(ax.patches[0].get_xy(), 0.5).astype(int)
    assert means[row, column] == means.min()


def test_a_headline_with_no_curve():
    class FinalLoss(ol.core.metrics.Loss):
        final_only = True

    result = run(Hedge(0.5), metrics=[FinalLoss(name="last"), "loss"])
    curve, box = result.plot(), result.plot("last")
    assert (curve.get_ylabel(), box.get_xlabel()) == ("mean loss", "final last")
    assert curve.lines[0].get_ydata()[-1] == pytest.approx(result.final("loss").mean().item())
    assert box.lines[1].get_xdata() == pytest.approx(result.final("last").mean().item())
    assert legend(curve)[-1] == legend(box)[-1] == "last is known only after the last round"


def test_pulls_are_shares_of_the_rounds_so_far(bandit):
    ax = bandit.plot_pulls()
    expected = [[0.5, 0.5], bandit.final("pulls").mean("game").values[0] / ROUNDS]  # UCB1 starts with each arm once
    np.testing.assert_allclose(thickness(ax, [2, ROUNDS]), expected)
    assert legend(ax) == [*NAMES, f"{NAMES[0]}, mean of 8 games"]


def test_many_arms_keep_no_curves_of_pulls():
    assert [ol.bandits.Pulls(range(arms)).final_only for arms in (64, 65)] == [False, True]


def test_a_learner_with_no_weights_is_drawn_by_its_actions(bandit):
    actions = bandit.replay(game=3)["action"].values
    np.testing.assert_allclose(thickness(bandit.plot_weights(game=3), [ROUNDS]), [np.bincount(actions) / ROUNDS])


def test_randomized_weighted_majority_is_drawn_by_its_hypotheses():
    table = np.array([[-1, -1], [-1, 1], [1, 1]])
    H = ol.classes.HypothesisClass(table)
    result = run(ol.classification.RandomizedWeightedMajority(H, 0.5), ol.classification.MistakeTree(H), games=1)
    ax, replay = result.plot_weights(), result.replay(game=0)
    mistakes = (table[:, replay["context"].values] != replay["label"].values)[:, :-1].sum(1)
    np.testing.assert_allclose(
        thickness(ax, [0.5, ROUNDS + 0.5]), [[1 / 3] * 3, special.softmax(-np.log(2) * mistakes)], atol=1e-6
    )
    assert (legend(ax)[:3], ax.get_ylabel()) == (["hypothesis 0", "hypothesis 1", "hypothesis 2"], "weight")

    panels = result.plot_replay()
    np.testing.assert_array_equal(panels["context"].lines[0].get_ydata(), replay["context"])
    np.testing.assert_array_equal(2 * panels["action"].lines[1].get_ydata() - 1, replay["label"])
    assert legend(panels["action"]) == ["prediction", "label"]


def test_a_replay_ends_on_the_final_score(rates):
    panels = rates.plot_replay(game="worst", eta=1)
    assert panels["regret"].lines[0].get_ydata()[-1] == pytest.approx(rates.final().sel(eta=1).max().item())
    np.testing.assert_array_equal(panels["action"].lines[0].get_ydata(), rates.replay(game="worst", eta=1)["action"])


@pytest.mark.parametrize(
    "method", ["plot", "plot_distribution", "plot_sweep", "plot_heatmap", "plot_pulls", "plot_weights", "plot_replay"]
)
def test_names_stay_text_and_no_setting_changes(grid, bandit, method):
    plt.get_backend()  # Matplotlib itself records its back end on first use.
    before = dict(plt.rcParams)
    drawn = getattr(grid if method in ("plot_sweep", "plot_heatmap") else bandit, method)(inches=3.3)
    figure, file = (drawn["loss"] if method == "plot_replay" else drawn).figure, io.BytesIO()
    assert dict(plt.rcParams) == before
    with plt.rc_context({"svg.fonttype": "none"}):
        figure.savefig(file, format="svg")
    assert NAMES[0] in "".join(ElementTree.fromstring(file.getvalue()).itertext())


def test_twelve_learners_fit_one_column_and_save(tmp_path):
    result = run({f"learner number {place}": Hedge(0.1 + place / 10) for place in range(12)})
    ax = result.plot(inches=3.3)
    assert (dotted(ax), legend(ax)[-1]) == ([], "12 proven bounds, not drawn")
    assert len(dotted(result.plot(bounds="all"))) == 12
    for suffix, start in {"pdf": b"%PDF", "svg": b"<?xml", "png": b"\x89PNG"}.items():
        ax.figure.savefig(tmp_path / f"figure.{suffix}")
        assert (tmp_path / f"figure.{suffix}").read_bytes().startswith(start)
    box = ax.get_legend().get_window_extent()
    assert ax.figure.get_figwidth() == 3.3
    assert ax.figure.bbox.count_contains(box.corners()) == 4
    assert not box.overlaps(ax.xaxis.get_tightbbox())
    assert len({(line.get_color(), line.get_linestyle()) for line in ax.lines[:12]}) == 12


@pytest.mark.parametrize(
    ("method", "options", "error", "message"),
    [
        ("plot", {"band": "wide"}, ValueError, "confidence"),
        ("plot", {"bounds": "some"}, ValueError, "True or False"),
        ("plot", {"legend": "top"}, TypeError, "True or False"),
        ("plot", {"rename": ["eta"]}, TypeError, "must map words"),
        ("plot", {"rename": {"eta": NAMES[0]}}, ValueError, "mathtext"),
        ("plot", {"log": "z"}, ValueError, "xy"),
        ("plot", {"inches": 0}, ValueError, "inches"),
        ("plot", {"inches": 3, "ax": Figure().add_subplot()}, ValueError, "either ax or inches"),
        ("plot", {"ax": Figure()}, TypeError, "ax"),
        ("plot", {"learners": "nobody"}, ValueError, "Hedge"),
        ("plot", {"learners": []}, ValueError, "empty"),
        ("plot", {"colour": "red"}, TypeError, "neither an option"),
        ("plot", {"eta": 7}, ValueError, "eta"),
        ("plot_distribution", {"kind": "violin"}, ValueError, "histogram"),
        ("plot_distribution", {"log": "y"}, ValueError, "log='x'"),
        ("plot_sweep", {"x": "beta"}, ValueError, "eta"),
        ("plot_heatmap", {}, ValueError, "needs 2 swept"),
        ("plot_pulls", {"eta": 1}, ValueError, r"metrics=\["),
        ("plot_pulls", {"eta": 1, "metric": "regret"}, ValueError, "not a count"),
        ("plot_weights", {"eta": 1, "game": GAMES}, ValueError, "game"),
    ],
)
def test_a_bad_option_is_named_and_leaves_no_figure(rates, method, options, error, message):
    open_figures = plt.get_fignums()
    with pytest.raises(error, match=message):
        getattr(rates, method)(**options)
    assert plt.get_fignums() == open_figures


def test_a_metric_with_an_axis_is_refused(bandit):
    with pytest.raises(ValueError, match=r"result\.final"):
        bandit.plot("pulls")


def test_quantiles_say_when_they_leave_games_out():
    result = run(Hedge(0.5), games=10_007)
    ax = result.plot(band="quantiles")
    expected = band_of("quantiles", result.final().values[0, :10_000])
    np.testing.assert_allclose(edges(ax.collections[0], ROUNDS), expected, rtol=1e-5)
    assert legend(ax)[1] == "5% to 95% of the first 10,000 of 10,007 games"


def test_no_band_is_named_when_all_games_agree():
    result = run(Hedge(0.5), BernoulliLosses([0, 1], names=NAMES))
    assert legend(result.plot()) == ["Hedge", "8 games", PROVEN]
    assert result.plot_distribution(kind="histogram").lines[0].get_ydata().max() == 1


def test_one_round_still_shows_its_value_and_interval():
    result = run(Hedge(0.5), rounds=1)
    expected = band_of("confidence", result.final().values[0])
    np.testing.assert_allclose(result.plot().collections[0].get_segments()[0][:, 1], expected)
    ax = run(Hedge(0.5), rounds=1, games=1).plot()
    assert not ax.collections
    assert all(line.get_marker() != "None" for line in ax.lines)
    assert all(tick.is_integer() for tick in ax.get_xticks())


def test_a_learner_that_ignores_a_sweep_is_shown_once_and_keeps_its_colour(mixed):
    result = mixed
    assert legend(result.plot(band=None, bounds=False)) == ["swept, eta=0.1", "swept, eta=1", "_fixed", "8 games"]
    level = result.plot_sweep().lines[1]
    np.testing.assert_allclose(level.get_ydata(), result.final().sel(learner="_fixed").mean().item())
    assert result.plot(learners="_fixed").lines[0].get_color() == level.get_color()


def test_each_setting_is_a_shade_of_its_learners_colour(mixed):
    def colours(ax):
        return [to_rgb(line.get_color()) for line in ax.lines if line.get_linestyle() != ":"]

    own, other = colours(mixed.plot(eta=1))
    for ax in (mixed.plot(), mixed.plot_distribution(kind="cdf")):
        dark, light, fixed = colours(ax)
        assert fixed == other
        assert sum(dark) < sum(own) < sum(light)
        np.testing.assert_allclose(rgb_to_hsv([dark, light])[:, 0], rgb_to_hsv(own)[0])


def test_a_setting_keeps_its_colour_whichever_others_are_drawn(rates):
    every, some = (
        {line.get_label(): line.get_color() for line in rates.plot(eta=eta, bounds=False).lines}
        for eta in (RATES, RATES[1:])
    )
    assert some.items() < every.items()


def test_panels_share_a_legend_but_for_marks_that_differ_in_meaning(mixed):
    figure = Figure(layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    mixed.plot(ax=left, eta=0.1, bounds=False)
    mixed.plot(ax=middle, eta=1, bounds=False)
    mixed.plot_distribution(ax=right, legend=False)
    (shared,) = figure.legends
    assert [text.get_text().replace("\n", " ") for text in shared.get_texts()] == ["_fixed", "95% confidence, 8 games"]
    assert (legend(left), legend(middle), right.get_legend()) == (["swept, eta=0.1"], ["swept, eta=1"], None)
    middle.clear()
    mixed.plot(ax=middle, eta=0.1, bounds=False)
    assert (left.get_legend(), middle.get_legend(), len(figure.legends)) == (None, None, 1)
    figure.draw_without_rendering()
    assert figure.legends[0].get_window_extent().y1 < left.get_tightbbox().y0


def test_panels_of_other_learners_keep_their_own_legends(mixed, rates):
    left, right = Figure(layout="constrained").subplots(1, 2)
    mixed.plot(ax=left, eta=1)
    rates.plot(ax=right, eta=1)
    assert (left.figure.legends, legend(left)[:2]) == ([], ["swept, eta=1", "_fixed"])


def test_renaming_typesets_whole_words_and_leaves_names_plain(grid):
    rename = {"eta": r"$\eta$", "final_regret": "$R_T$", "round": "never a whole word here"}
    name = r"\$\nosuch\$, $\eta$=1"
    ax = grid.plot_sweep("rounds", eta=1, rename=rename, bounds=False)
    assert (ax.get_xlabel(), ax.get_ylabel(), legend(ax)[0]) == ("rounds", "mean $R_T$", name)
    box = grid.plot_distribution(eta=1, rounds=10, rename=rename)
    box.figure.draw_without_rendering()
    (tick,) = box.get_yticklabels()
    assert tick.get_text().startswith(name)
    assert all(text.get_parse_math() for text in (tick, ax.yaxis.label, ax.get_legend().get_texts()[0]))


@pytest.mark.parametrize(("formula", "typeset"), [(r"$\sqrt{T}$", True), (r"$\nosuch$", False)])
def test_a_formula_is_typeset_if_it_can_be(rates, formula, typeset):
    stated = [dataclasses.replace(each, formula=formula) for each in rates.guarantees]
    text = dataclasses.replace(rates, guarantees=stated).plot(bounds="all").get_legend().get_texts()[-1]
    assert (text.get_text(), text.get_parse_math()) == (f"proven bound: {formula}", typeset)


def test_neither_a_far_bound_nor_one_bad_game_squeezes_the_boxes(rates):
    final = np.tile(np.r_[np.linspace(0, 1, 99), 50], (3, 1))
    scores = {"regret": dataclasses.replace(rates.scores["regret"], final=final)}
    result = dataclasses.replace(rates, scores=scores, games=100)
    ax = result.plot_distribution(eta=1)
    assert (ax.get_xlim()[1] < 2, [text.get_text() for text in ax.texts]) == (True, ["50"])
    assert legend(ax)[-1] == "bound of Hedge, eta=1 too high to draw"
    assert result.plot_distribution(eta=1, bounds="all").get_xlim()[1] > 50


def test_counts_have_whole_ticks_from_zero_and_equal_lines_both_show():
    result = run({"a": Hedge(1e3), "b": Hedge(1e3)}, BernoulliLosses([1, 1], names=NAMES), metrics="loss", games=1)
    ax = result.plot()
    under, over = ax.lines
    assert under.get_linewidth() > over.get_linewidth() + 2
    assert ax.dataLim.ymin == 0
    for limits, ticks in {(0.6, 9.4): [2, 4, 6, 8], (0.9, 3.1): [1, 2, 3], (0.9, 1.1): [1]}.items():
        ax.set_ylim(limits)
        ax.yaxis.get_major_locator().set_params(nbins=2 if len(ticks) == 4 else 9)
        assert [tick for tick in ax.get_yticks() if limits[0] < tick < limits[1]] == ticks


def test_a_bound_along_a_sweep_shows_where_it_is_low():
    ax = run(Hedge(ol.sweep([0.001, 1.0]))).plot_sweep()
    np.testing.assert_allclose(dotted(ax), [hedge_bound(np.array([0.001, 1]))], rtol=1e-6)
    assert hedge_bound(1) < ax.get_ylim()[1] < hedge_bound(0.001) / 10


def test_shorter_games_are_marked_where_they_end(grid):
    lines = grid.plot(eta=1, bounds=False).lines
    assert [line.get_xdata()[line.get_markevery()].tolist() for line in lines] == [[10], [20], [ROUNDS]]


def test_a_sweep_of_names_is_not_joined_by_lines(rates):
    rules = [*NAMES, "third"]
    ax = dataclasses.replace(rates, coords={"learner": ["Hedge"], "rule": rules}).plot_sweep()
    ax.figure.draw_without_rendering()
    assert [tick.get_text() for tick in ax.get_xticklabels()] == rules
    assert {line.get_linestyle() for line in ax.lines} == {"None"}


def test_a_figure_without_a_layout_keeps_its_size_and_its_legend(grid):
    figure = Figure(figsize=(6, 5))
    ax = grid.plot(ax=figure.add_subplot())
    box = ax.get_legend().get_window_extent()
    assert figure.get_size_inches().tolist() == [6, 5]
    assert 0 <= box.y0 < box.y1 < ax.bbox.y0


def test_many_weights_keep_the_largest():
    ax = Figure().add_subplot()
    draw_shares(ax, np.array([1, 2]), np.tile(np.arange(20) / 190, (2, 1)), range(20), "weight")
    assert legend(ax) == [*map(str, range(13, 20)), "13 others"]
    np.testing.assert_allclose(thickness(ax, [2])[0], np.r_[13:20, 78] / 190)


def test_a_long_replay_averages_its_losses():
    result = run(Hedge(0.5), rounds=300)
    ax = result.plot_replay()["loss"]
    np.testing.assert_allclose(ax.lines[0].get_ydata(), result.replay()["loss"].values.reshape(-1, 6).mean(1), 1e-6)
    assert "6 rounds" in ax.get_ylabel()


def test_a_recorded_portfolio_plots_by_default():
    market = ol.convex.Portfolio(np.random.default_rng(0).uniform(0.8, 1.25, (ROUNDS, 2)))
    result = run(ol.convex.GradientDescent(), market, games=1)
    ax = result.plot()
    assert (ax.get_xlabel(), legend(ax)[-1]) == ("final regret", "regret is known only after the last round")
    np.testing.assert_allclose(ax.lines[0].get_xdata(), result.final().item())


def test_matplotlib_waits_until_it_is_used():
    code = "import sys, oljax.results.result; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_bound_shared_by_a_sweep_has_its_learners_colour_and_kinds_are_not_blurred():
    class Claiming(Hedge):
        def bound(self, spec):
            return [ol.Bound("regret", lambda t: t**0.5, "sqrt(T)", kind="in expectation")]

    ax = run({"plain": Hedge(), "mine": Claiming(ol.sweep(RATES))}).plot(bounds="all")
    assert [line.get_color() for line in ax.lines if line.get_linestyle() == ":"] == ["#0072B2", "#D55E00"]
    assert "proven bound, some only on the mean" in legend(ax)
