import math
import re

import matplotlib.image
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from oljax.cli import app, games

pytestmark = pytest.mark.usefixtures("_quick_to_compile")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    (folder / "figure.png").write_text("mine")
    ran = CliRunner().invoke(app, ["demo", "--output", str(folder / "figure.png")], catch_exceptions=False)
    assert ran.exit_code == 0
    return folder, ran.output


def score(output, section, learner):
    """The first number in the learner's first row."""
    return float(re.search(rf"^{learner} +([\d.]+)", output.split(section)[1], re.MULTILINE)[1])


def test_consistent_errs_on_all_but_one_hypothesis_and_halving_on_few(demo):
    assert score(demo[1], "== Thresholds", "Consistent") == 15
    assert score(demo[1], "== Thresholds", "Halving") <= 4


def test_the_contrarian_beats_only_the_deterministic_learner(demo):
    assert score(demo[1], "== The contrarian", "WeightedMajority") == 100 / 2
    assert 0 < score(demo[1], "== The contrarian", "RandomizedWeightedMajority") <= math.sqrt(100 * math.log(2) / 2)


def test_rain_is_forecast_nearly_as_well_as_by_the_best_rule(demo):
    assert "NOAA" in demo[1]
    assert score(demo[1], "== Will it rain", "RandomizedWeightedMajority") <= math.sqrt(1454 * math.log(8) / 2)


def test_one_figure_is_written_and_nothing_is_overwritten(demo):
    folder, output = demo
    assert sorted(path.name for path in folder.iterdir()) == ["figure-2.png", "figure.png"]
    assert (folder / "figure.png").read_text() == "mine"
    assert matplotlib.image.imread(folder / "figure-2.png").std() > 0
    assert "figure-2.png" in output


@pytest.mark.parametrize(("name", "words"), [("figure.txt", "must end in"), ("missing/figure.png", "no folder")])
def test_a_bad_output_is_refused(tmp_path, name, words):
    ran = CliRunner().invoke(app, ["demo", "--output", str(tmp_path / name)])
    assert ran.exit_code == 2
    assert words in ran.output


@pytest.mark.parametrize("day", [7, 200, 700, 1400])
@pytest.mark.parametrize("extreme", [0.0, 99.0])
def test_no_rule_looks_at_the_day_it_forecasts_or_later(monkeypatch, day, extreme):
    forecasts, read = games.rain_forecasts()[0], pd.read_csv

    def altered(file):
        weather = read(file)
        weather.loc[day:, weather.select_dtypes("number").columns] = extreme
        return weather

    monkeypatch.setattr(pd, "read_csv", altered)
    changed, rain = games.rain_forecasts()
    assert changed.loc[:day].equals(forecasts.loc[:day])
    assert not changed.equals(forecasts)
    assert np.all(rain.loc[day:] == (extreme > 0))
