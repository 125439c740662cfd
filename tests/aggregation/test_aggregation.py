"""What an aggregation prints, writes and draws. The rules are tested in tests/experts."""

import jax.numpy as jnp
import matplotlib.dates
import matplotlib.pyplot as plt
import numpy as np
import openpyxl
import pandas as pd
import pytest

import oljax as ol

MONTHS = pd.date_range("2024-01-01", periods=5, freq="MS", name="month")
TABLE = pd.DataFrame(
    {"=a": [12916, 10, 20, 30, 40], "loss": [11801, 14, 26, np.nan, 44], "c": [10896, 11, 23, 36, 42]}, MONTHS
)
OUTCOMES = pd.Series([12069, np.nan, 21, 32, np.nan], MONTHS)


@pytest.fixture(scope="module")
def combined():
    return ol.aggregate(TABLE, OUTCOMES)


def test_the_defaults_are_ml_poly_with_the_gradient_trick(combined):
    # Row 1's mean is too low, so the gradient favours the highest forecast, though another was nearer.
    np.testing.assert_allclose(combined.forecast, [11871, 10, 20, 30, 40], rtol=1e-14)
    assert str(combined).startswith("MLPoly on 3 rows with outcomes")


def test_each_forecaster_is_judged_on_its_own_rows_with_outcomes(combined):
    errors = TABLE.assign(average=TABLE.mean(axis=1), own=combined.forecast).sub(OUTCOMES, axis=0)
    summary = combined.summary()
    assert list(summary.index) == [*TABLE, "(plain average)", "(combined)"]
    assert summary.rows.tolist() == [3, 2, 3, 3, 3]
    np.testing.assert_allclose(summary.mean_loss, (errors**2).mean())
    np.testing.assert_allclose(summary.rmse, (errors**2).mean() ** 0.5)
    np.testing.assert_allclose(summary.regret[:3], (errors**2).rsub(errors.own**2, axis=0).sum()[:3])
    assert f"{(39209 / 3) ** 0.5:.5g}" in str(combined)
    assert str(combined).splitlines()[-2:] == ["2024-02-01  10", "2024-05-01  40"]


def test_the_csv_has_the_forecasters_and_no_noise(combined, tmp_path):
    combined.to_csv(path := tmp_path / "out.csv")
    header, first, second, *_ = path.read_text().splitlines()
    assert (
        header == "month,'=a,loss (forecaster),c,outcome,forecast,loss,regret,weight of =a,weight of loss,weight of c"
    )
    assert first == "2024-01-01,12916.0,11801.0,10896.0,12069.0,11871.0,39204.0,-32620.0" + ",0.3333333333" * 3
    assert second == "2024-02-01,10.0,14.0,11.0,,10.0,,,1.0,0.0,0.0"
    with pytest.raises(FileExistsError, match="overwrite=True"):
        combined.to_csv(path)
    exact = ol.aggregate([[0.1, 0.2, 0.3]] * 5, [0.2] * 5).to_dataframe().iloc[0]
    assert (exact.forecast, exact.loss, exact.regret) == (0.2, 0, 0)


def test_excel_has_dates_as_dates_and_text_as_text(combined, tmp_path):
    combined.to_excel(tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    for cell in (book["forecasts"]["B1"], book["summary"]["A2"]):
        assert (cell.value, cell.data_type) == ("=a", "s")
    assert [cell.value for cell in book["forecasts"][3][:7]] == [MONTHS[1], 10, 14, 11, None, 10, None]


def test_the_panels_share_the_dates_and_shade_rows_with_no_outcome(combined):
    days = matplotlib.dates.date2num(MONTHS)
    halfway = (days[1:] + days[:-1]) / 2
    for ax in combined.plot().values():
        assert ax.get_xlim() == (days[0] - 15.5, days[-1] + 15)
        (shade,) = (each for each in ax.collections if each.get_label() == "no outcome")
        spans = [path.get_extents().intervalx for path in shade.get_paths()]
        np.testing.assert_allclose(spans, [halfway[:2], [halfway[3], days[-1] + 15]])
    plt.close(ax.figure)


def test_a_loss_that_calls_a_library_and_probabilities_of_classes():
    shares = np.random.default_rng(0).dirichlet([1] * 3, (4, 2))
    combined = ol.aggregate(shares, [0, 2, None, 1], loss=lambda f, y: jnp.sort(f)[-1] - f[y.astype(int)])
    frame = combined.to_dataframe()
    np.testing.assert_allclose(frame["1[2]"], shares[:, 1, 2])
    mixed = np.einsum("te,tec->tc", combined.weights, shares)
    np.testing.assert_allclose(frame["forecast[1]"], mixed[:, 1])
    np.testing.assert_allclose(frame.loss, mixed.max(1) - [mixed[0, 0], mixed[1, 2], np.nan, mixed[3, 1]], atol=1e-9)
    assert "rmse" not in combined.summary()


@pytest.mark.parametrize("loss", ["square", "absolute"])
@pytest.mark.parametrize("biases", [(0, 0, 0), (1.1, -1.1)])
def test_an_exact_average_shows_no_rounding(biases, loss):
    outcomes = np.random.default_rng(0).normal(50, 9, 200)
    summary = ol.aggregate(outcomes[:, None] + biases, outcomes, loss=loss).summary()
    assert summary.loc["(plain average)", ["rmse", "mean_loss"]].tolist() == [0, 0]
    assert summary["rmse"].iloc[0] == pytest.approx(biases[0])


@pytest.mark.parametrize(
    "index", [MONTHS, MONTHS.to_period("M"), MONTHS.date, pd.Index(range(2020, 2025), name="year"), list("abcde")]
)
def test_no_row_is_learned_twice_but_one_with_no_outcome_may_come_again(index):
    table, outcomes = TABLE.set_axis(index), OUTCOMES.fillna(12).set_axis(index)
    start = ol.aggregate(table, [*outcomes.iloc[:3], np.nan, np.nan])
    with pytest.raises(ValueError, match=f"the row {index[2]} has been learned from already"):
        start.update(table.iloc[2:], outcomes.iloc[2:])
    end = start.update(table.iloc[3:4], outcomes.iloc[3:4]).update(table.iloc[4:], outcomes.iloc[4:])
    assert end.forecast.item() == ol.aggregate(table, outcomes).forecast[-1].item()
    with pytest.raises(ValueError, match="learned from already"):
        end.update(table.iloc[:1], outcomes.iloc[:1])
    assert end.predict(table.iloc[::-1]).shape == (5,)


@pytest.mark.parametrize("index", [pd.RangeIndex(2), [0, 5], MONTHS[[0, 0]]])
def test_places_in_a_table_and_dates_with_several_rows_may_repeat(index):
    table = TABLE.iloc[:2].set_axis(index)
    assert "Regret over all 4 rows so far" in str(ol.aggregate(table, [1, 2]).update(table, [3, 4]))


def test_dates_may_not_run_backwards(combined):
    for call in ol.aggregate, ol.experts.Forecasts:
        with pytest.raises(ValueError, match=r"the row 2024-03-01 .* comes after a later one"):
            call(TABLE[::-1], OUTCOMES[::-1])
    with pytest.raises(ValueError, match=r"the row 2024-02-01 .* comes before 2024-04-01"):
        combined.update(TABLE.iloc[1:2], [12])


def test_a_new_forecaster_is_not_left_out_unseen(combined):
    with pytest.raises(ValueError, match="the column 'late' is new"):
        combined.update(TABLE.iloc[4:].assign(late=41), [42])
