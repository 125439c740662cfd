"""Saving, loading and exporting."""

import csv
import dataclasses
import io
import re
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import oljax as ol
from oljax import experts
from oljax.core.parts import settings
from oljax.results.storage import recipes, writing
from tests.examples import MEANS
from tests.test_catalogue import ENVIRONMENT_CASES, LEARNER_CASES

STORED = Path(__file__).parent / "stored"
LOSSES = experts.BernoulliLosses(MEANS)
NAMES = ["=cmd|' /C calc'!A0", '[a/b] 50% & $x_1^2$ \\input{é}, "q"\r\0\n']


class Mine(experts.Hedge):
    pass


def hedges():
    return {NAMES[0]: experts.Hedge(ol.sweep([0.1, 0.7], name="@rate/2")), NAMES[1]: experts.Hedge()}


@pytest.fixture(scope="module")
def result():
    metrics = ["regret", "loss", "regret_by_competitor"]
    return ol.simulate(hedges(), LOSSES, rounds=ol.sweep([20, 30]), games=8, seed=2**64 - 1, metrics=metrics)


@pytest.fixture
def saved(result, tmp_path):
    result.save(tmp_path / "result.nc")
    return tmp_path / "result.nc"


def test_a_loaded_result_is_whole_and_can_be_saved_again(result, saved):
    ol.load(saved).save(saved)
    loaded = ol.load(str(saved))
    assert repr(loaded) == repr(result)
    assert (loaded.seed, loaded.versions, loaded.tile_widths) == (result.seed, result.versions, result.tile_widths)
    for metric in result.scores:
        xr.testing.assert_identical(loaded.final(metric), result.final(metric))
    xr.testing.assert_identical(loaded.curve(), result.curve())
    xr.testing.assert_identical(loaded.game_curves(), result.game_curves())
    pd.testing.assert_frame_equal(loaded.check_bounds(), result.check_bounds())
    np.testing.assert_equal(list(map(vars, loaded.guarantees)), list(map(vars, result.guarantees)))
    at = {"@rate/2": 0.7, "rounds": 20, "game": 3}
    xr.testing.assert_identical(loaded.replay(NAMES[0], **at), result.replay(NAMES[0], **at))


def test_reference_lines_are_kept(result, saved):
    dataclasses.replace(result, guarantees=[], references=result.guarantees, claims=[]).save(saved)
    loaded = ol.load(saved)
    np.testing.assert_equal(list(map(vars, loaded.references)), list(map(vars, result.guarantees)))
    assert not loaded.guarantees


def test_plain_xarray_opens_the_file(result, saved):
    with xr.open_dataset(saved) as file:
        assert file.regret_final.dims == ("learner", "rate_2", "rounds", "game")
        np.testing.assert_array_equal(file.regret_final, result.final())
        np.testing.assert_array_equal(file.regret_mean, result.curve()["mean"])
        assert (file.format_version, file.seed, file.learner[0]) == (1, str(2**64 - 1), NAMES[0])


def test_format_1_still_opens_whole(monkeypatch):
    """This file stands for users' files: never write it again."""
    monkeypatch.setattr(recipes, "import_module", None)
    loaded = ol.load(STORED / "format_1.nc")
    assert loaded.coords == {"learner": ["hedge", "leader"], "eta": [0.5, 2.0]}
    assert (loaded.games, loaded.rounds, loaded.seed, loaded.versions["oljax"]) == (2, 3, 7, "0.1.0")
    # The losses were (1, 0), (0, 1), (1, 0).
    hedge = [1 / (1 + np.exp(-eta)) for eta in (0.5, 2.0)]
    np.testing.assert_allclose(loaded.final().sel(game=1), [hedge, [1, 1]], rtol=1e-6)
    np.testing.assert_allclose(loaded.curve()["mean"].sel(learner="leader", eta=2), [0.5, 0.5, 1])
    np.testing.assert_allclose(loaded.game_curves().sel(learner="leader", eta=2, game=0), [0.5, 0.5, 1])
    assert loaded.final("regret_by_competitor").sel(learner="leader", eta=2, game=0).values.tolist() == [0, 1]
    limits = [np.log(2) / eta + eta * 3 / 8 for eta in (0.5, 2.0)] + [2, 2]
    np.testing.assert_allclose(loaded.summary().bound, limits)
    np.testing.assert_allclose(loaded.check_bounds().tightest_limit, limits)
    assert "Cesa-Bianchi" in repr(loaded)


def test_a_users_learner_replays_once_it_is_handed_back(tmp_path):
    path, rates = tmp_path / "mine.nc", ol.sweep([0.1, 0.7])
    result = ol.simulate(Mine(rates), LOSSES, rounds=20, games=8)
    result.save(path)
    with h5py.File(path) as file:
        assert '[".eta", "0.7"]' in file["records"].attrs["parts"]
    with pytest.raises(ValueError, match=r"Mine is not built in; hand it back with ol.load\(path, learners="):
        ol.load(path).replay(eta=0.7)
    replay = ol.load(path, learners=Mine(rates), environment=LOSSES).replay(eta=0.7, game=2)
    assert replay.regret[-1] == result.final().sel(eta=0.7, game=2)
    with pytest.raises(RuntimeError, match="played with other parts"):
        ol.load(path, learners=Mine(0.3)).replay(eta=0.7)
    with pytest.raises(ValueError, match="not one of the saved result's"):
        ol.load(path, learners=Mine(ol.sweep([0.7, 0.1])))
    with pytest.raises(ValueError, match="must be one of 'Mine'"):
        ol.load(path, learners={"yours": Mine()})


def test_every_built_in_part_is_rebuilt_as_it_was():
    table = pd.DataFrame({"a": [0.1, 0.2], "b": [0.3, 0.4]}, index=pd.date_range("2020", periods=2))
    parts = [part for case in LEARNER_CASES + ENVIRONMENT_CASES for part in case]
    foreign = set()
    for part in [*parts, experts.Forecasts(table, [0.0, 1.0])]:
        try:
            rebuilt = recipes.rebuild(recipes.describe(part, {}))
        except recipes.NotRebuilt as reason:
            foreign.add(str(reason).removesuffix(" is not built in"))
        else:
            assert settings(rebuilt, "") == settings(part, "")
    functions = {text for part in parts for text in settings(part, "").values() if not text[0].isupper()}
    assert foreign <= functions, "only functions from outside oljax may need handing back"


@pytest.mark.parametrize(
    "recipe",
    [
        {"class": ["pathlib", "Path"], "fields": []},
        {"class": ["oljax.core.files", "Path"], "fields": []},
        {"class": ["oljax.experts.gone", "Hedge"], "fields": []},
        {"class": ["oljax.experts.learners.hedge", "Hedge"], "fields": [["rate", 1.0]]},
        {"function": ["oljax.core.files", "replacing"]},
        {"array": np.zeros(8, np.uint8), "dtype": "O", "shape": [1]},
    ],
)
def test_only_oljaxs_own_parts_are_rebuilt(recipe):
    with pytest.raises(recipes.NotRebuilt):
        recipes.rebuild(recipe)


def test_truncated_damaged_foreign_and_newer_files_are_refused(result, saved, tmp_path):
    whole, bad = saved.read_bytes(), tmp_path / "bad.nc"
    with h5py.File(saved) as file:
        inside_scores = file["regret_final"].id.get_chunk_info(0).byte_offset + 9
    damaged = [whole[:0], whole[:5], whole[: len(whole) // 2], whole[:-1]]
    for place in (inside_scores, whole.index(b"Cesa-Bianchi")):
        damaged.append(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
    for content in damaged:
        bad.write_bytes(content)
        with pytest.raises(ValueError, match="truncated or damaged"):
            ol.load(bad)
    for write in (lambda: bad.write_text("a,b"), lambda: xr.Dataset({"x": 1}).to_netcdf(bad, engine="h5netcdf")):
        write()
        with pytest.raises(ValueError, match="not an oljax result"):
            ol.load(bad)
    with h5py.File(saved, "r+") as file:
        file.attrs["format_version"] = 99
    with pytest.raises(ValueError, match="format 99, from a newer oljax"):
        ol.load(saved)


@pytest.mark.parametrize("method", ["save", "to_csv", "to_latex"])
def test_someone_elses_file_is_replaced_only_when_asked(result, tmp_path, method):
    path, write = tmp_path / "data", getattr(result, method)
    path.write_text("precious")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        write(path)
    assert path.read_text() == "precious"
    write(path, overwrite=True)
    write(path)
    assert b"precious" not in path.read_bytes()
    with pytest.raises(FileExistsError, match="folder"):
        write(tmp_path, overwrite=True)
    with pytest.raises(FileNotFoundError, match="no folder"):
        write(tmp_path / "missing" / "data")


def test_an_interrupted_save_leaves_the_earlier_file(result, saved, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(writing, "_write_parts", interrupt)
    with pytest.raises(KeyboardInterrupt):
        dataclasses.replace(result, seed=1).save(saved)
    assert list(saved.parent.iterdir()) == [saved]
    assert ol.load(saved).seed == result.seed


def test_csv_is_tidy_and_names_are_not_formulas(result):
    header, *rows = csv.reader(io.StringIO(result.to_csv(), newline=""))
    assert header == ["learner", "'@rate/2", "rounds", "game", "metric", "score"]
    assert {row[0] for row in rows} == {f"'{NAMES[0]}", NAMES[1]}
    assert [float(row[-1]) for row in rows] == result.final().values.ravel().tolist()
    for table, length in (("curve", 4 * (20 + 30)), ("summary", 8)):
        assert len([*csv.reader(io.StringIO(result.to_csv(table=table), newline=""))]) == 1 + length


def test_latex_escapes_names_and_has_the_summarys_numbers(result):
    lines = result.to_latex().splitlines()
    assert lines[1] == r"\begin{tabular}{lllrrrr@{ }l}"
    name, rate, rounds, mean, *_ = lines[-3].split(" & ")
    assert name == r'{[}a/b{]} 50\% \& \$x\_1\textasciicircum{}2\$ \textbackslash{}input\{é\}, "q" '
    assert (rate, rounds) == ("", "30")
    assert float(mean.strip("$")) == pytest.approx(result.summary()["mean"].iloc[-1], abs=0.05)


@pytest.mark.parametrize("digits", [None, 0, 4])
def test_a_latex_column_has_one_number_of_decimals(result, digits):
    rows = [line.replace("{,}", "").split(" & ") for line in result.to_latex(digits=digits).splitlines()[5:-2]]
    columns = [re.findall(r"\d+\.?(\d*)", " ".join(row[column] for row in rows)) for column in (3, 4, 5, 6)]
    places = [{len(decimals) for decimals in column} for column in columns]
    assert [len(each) for each in places] == [1] * 4
    errors = result.summary()["stderr"]
    expected = 1 - int(np.floor(np.log10(errors[errors > 0].min()))) if digits is None else digits
    assert places[0] == places[1] == {expected}
    assert digits is None or places[2] == places[3] == {digits}
    assert rows[-1][3] == f"${result.summary()['mean'].iloc[-1]:.{expected}f}$"
    with pytest.raises(ValueError, match="digits must be at least 0"):
        result.to_latex(digits=-1)
