import matplotlib.image
import numpy as np
import pandas as pd
import pytest

import oljax as ol
from tests.cli.shell import EXAMPLES, facts, oljax, refusal

DEMAND = EXAMPLES / "data/demand.csv"
TABLE = pd.read_csv(DEMAND, index_col="date")
PAST = TABLE.dropna(subset="actual")


@pytest.fixture(scope="module")
def plain():
    return facts("aggregate", DEMAND, "--outcome", "actual")


def saved(table, folder, **how):
    table.to_csv(folder / "table.csv", **how)
    return "aggregate", folder / "table.csv", "--outcome", "actual"


def test_the_forecast_is_the_weighted_mean_of_those_present_and_beats_each(plain):
    forecasts, weights = PAST.drop(columns="actual"), pd.DataFrame(plain["rows"]["weights"], TABLE.index)[:180]
    assert (weights.to_numpy()[forecasts.isna()] == 0).all()
    mixed = (weights * forecasts).sum(axis=1)
    np.testing.assert_allclose(plain["rows"]["forecast"][:180], mixed, rtol=1e-12)
    own, ours = forecasts.sub(PAST.actual, axis=0) ** 2, (mixed - PAST.actual) ** 2
    regrets, printed = own.rsub(ours, axis=0).sum(), pd.DataFrame(plain["forecasters"])
    np.testing.assert_allclose(printed.mean_loss, own.mean())
    np.testing.assert_allclose(printed.regret, regrets)
    assert (plain["mean_loss"], plain["regret"]) == pytest.approx((ours.mean(), regrets.max()))
    assert plain["mean_loss_of_average"] == pytest.approx(((forecasts.mean(axis=1) - PAST.actual) ** 2).mean())
    assert ours.mean() < min(*own.mean(), plain["mean_loss_of_average"])


def test_rows_with_no_outcome_are_forecast(plain):
    ahead, given = pd.DataFrame(plain["next"]).set_index("label").forecast, TABLE.iloc[180:]
    assert ahead.between(given.min(axis=1), given.max(axis=1)).tolist() == [True] * 7


def test_python_and_the_command_agree_on_a_table_with_a_gap(tmp_path):
    words = saved(TABLE.assign(actual=TABLE.actual.mask(TABLE.index == "2024-01-05")), tmp_path)
    combined = ol.aggregate(*ol.data.forecasts(words[1], outcome="actual"))
    printed = facts(*words, "--output", tmp_path / "out.xlsx")
    assert printed["rows"]["forecast"] == combined.forecast.values.tolist()
    assert (printed["rounds"], printed["next"][0]["label"], len(printed["next"])) == (179, "2024-01-05", 8)
    assert oljax(*words).stdout == f"{combined}\n"
    np.testing.assert_array_equal(pd.read_excel(tmp_path / "out.xlsx", index_col=0), combined.to_dataframe())


@pytest.mark.parametrize("unit", [2.0**-50, 2.0**20])
def test_the_unit_does_not_matter(plain, tmp_path, unit):
    scaled = facts(*saved(TABLE * unit, tmp_path))
    np.testing.assert_allclose(np.divide(scaled["rows"]["forecast"], unit), plain["rows"]["forecast"], rtol=1e-6)


def test_no_forecast_depends_on_its_own_outcome_or_a_later_one(plain, tmp_path):
    altered = TABLE.assign(actual=TABLE.actual * np.where(np.arange(187) < 100, 1, 50))
    forecast = facts(*saved(altered, tmp_path))["rows"]["forecast"]
    np.testing.assert_allclose(forecast[:101], plain["rows"]["forecast"][:101], rtol=1e-9)
    assert forecast[101] != pytest.approx(plain["rows"]["forecast"][101], rel=1e-6)


def test_a_european_spreadsheet_with_dates_to_come_reads_the_same(plain, tmp_path):
    table = TABLE.reindex([*TABLE.index, "2024-07-06"]).rename(columns={"vendor": "Müller"})
    table.index = pd.to_datetime(table.index).strftime("%d.%m.%Y")
    words = saved(table, tmp_path, sep=";", decimal=",", encoding="cp1252")
    assert "--encoding" in refusal(*words)
    assert facts(*words, "--encoding", "cp1252")["next"] == plain["next"]


def test_the_outputs_keep_text_as_text_and_replace_nothing(plain, tmp_path):
    table = TABLE.rename(index=lambda day: f"=1+{day}", columns={"vendor": "$a_$"}).rename_axis("@id")
    words = *saved(table, tmp_path), "--index", "@id"
    outputs = "--output", tmp_path / "out.csv", "--figure", tmp_path / "out.png"
    assert f"{plain['next'][0]['forecast']:,.0f}" in oljax(*words, *outputs).stdout
    written = pd.read_csv(tmp_path / "out.csv")
    assert written["'@id"].tolist() == [f"'{label}" for label in table.index]
    np.testing.assert_allclose(written.forecast, plain["rows"]["forecast"], rtol=1e-12)
    np.testing.assert_allclose(written["weight of $a_$"], plain["rows"]["weights"]["vendor"], atol=1e-10)
    assert matplotlib.image.imread(tmp_path / "out.png").std() > 0
    assert "--overwrite" in refusal(*words, *outputs)
    assert "is an input" in refusal(*words, "--output", words[1], "--overwrite")


def test_another_learner_and_loss(tmp_path):
    words = saved(pd.DataFrame({"a": [1, 1, 1], "b": [3, 3, 3], "actual": [1, 1, 1]}), tmp_path, index=False)
    printed = facts(*words, "--learner", '{type="Hedge", eta=0.5}', "--loss", "absolute", "--no-gradient-trick")
    assert printed["rows"]["weights"]["b"] == pytest.approx(1 / (1 + np.exp([0, 1, 2])))
    assert (printed["next"], printed["rows"]["label"]) == ([], ["1", "2", "3"])


@pytest.mark.parametrize(
    ("table", "flags", "words"),
    [
        (TABLE.iloc[::-1], [], "oldest first"),
        (TABLE.assign(actual=np.nan), [], "no outcomes"),
        (TABLE.assign(note=np.nan), [], "--drop note"),
        (TABLE.rename(columns={"actual": "actuals"}), [], "--outcome actuals"),
        (TABLE, ["--learner", "mlpoly"], "Did you mean 'experts.MLPoly'"),
        (TABLE, ["--learner", "{type="], "--learner"),
        (TABLE, ["--learner", '{type="Hedge", eta={sweep=[1, 2]}}'], "one learner"),
        (TABLE, ["--loss", "squared"], "'square'"),
        (TABLE, ["--output", "out.ods"], ".csv or .xlsx"),
    ],
)
def test_a_fault_is_named(tmp_path, table, flags, words):
    assert words in refusal(*saved(table, tmp_path), *flags)
