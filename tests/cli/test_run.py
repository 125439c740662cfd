import os
import re

import matplotlib.image
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from distributed import LocalCluster

import oljax as ol
from oljax.cli import running
from tests.cli.shell import EXAMPLES, facts, oljax, refusal

pytestmark = pytest.mark.usefixtures("_quick_to_compile")

STUDY = """rounds = 20
games = 8
seed = 3
learners = { "=mine" = { type = "Hedge", eta = { sweep = [0.5, 2] } } }
environment = { type = "BernoulliLosses", means = [0.3, 0.5, 0.6] }
"""
NO_FIGURES = "output.figures = []\n"


@pytest.fixture(scope="module")
def expected():
    learners = {"=mine": ol.experts.Hedge(ol.sweep([0.5, 2]))}
    return ol.simulate(learners, ol.experts.BernoulliLosses([0.3, 0.5, 0.6]), rounds=20, games=8, seed=3)


@pytest.fixture
def study(tmp_path):
    def write(more=NO_FIGURES):
        (tmp_path / "a.toml").write_text(STUDY + more)
        return tmp_path / "a.toml"

    return write


def assert_same(folder, expected):
    xr.testing.assert_equal(ol.load(folder / "a-results/result.nc").final(), expected.final())


def test_a_study_gives_what_python_does_and_writes_beside_itself(study, tmp_path, expected):
    printed, folder = facts("run", study("")), tmp_path / "a-results"
    assert_same(tmp_path, expected)
    assert sorted(os.listdir(folder)) == ["plot.png", "plot_sweep.png", "result.nc", "summary.csv"]
    assert sorted(printed["files"]) == sorted(map(str, folder.iterdir()))
    assert [row["mean"] for row in printed["summary"]] == expected.summary()["mean"].tolist()
    assert pd.read_csv(folder / "summary.csv").learner.tolist() == ["'=mine"] * 2
    assert matplotlib.image.imread(folder / "plot_sweep.png").std() > 0


def test_flags_stand_in_for_the_file(study, tmp_path):
    printed = facts("run", study(), "--seed", 0, "--games", 7, "--output", tmp_path / "deep/er")
    assert (printed["seed"], ol.load(tmp_path / "deep/er/result.nc").games) == (0, 7)


@pytest.mark.parametrize("name", ["result.nc", "summary.csv", "plot.png"])
def test_a_name_in_use_is_refused_before_any_game(study, tmp_path, monkeypatch, name):
    monkeypatch.setattr(running, "simulate", lambda **_: pytest.fail("a game was played"))
    (tmp_path / "a-results").mkdir()
    (tmp_path / "a-results" / name).write_text("mine")
    assert "--overwrite" in refusal("run", study(""))
    assert "is a file" in refusal("run", study(), "--output", tmp_path / "a-results" / name)
    assert [path.read_text() for path in (tmp_path / "a-results").iterdir()] == ["mine"]


def test_a_name_taken_during_the_run_costs_neither_file(study, tmp_path, monkeypatch, expected):
    path = tmp_path / "a-results/result.nc"

    def meanwhile(**_):
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
        return expected

    monkeypatch.setattr(running, "simulate", meanwhile)
    assert "result-2.nc" in oljax("run", study()).stdout
    assert path.read_text() == "mine"
    oljax("run", study(), "--overwrite")
    assert_same(tmp_path, expected)


def test_check_plays_and_writes_nothing(study, tmp_path):
    assert facts("run", study(), "--check")["runs"] == ["=mine, eta=0.5", "=mine, eta=2"]
    assert os.listdir(tmp_path) == ["a.toml"]


def test_a_figure_that_fails_costs_nothing_else(study, tmp_path, expected):
    printed = facts("run", study('output.figures = ["plot_heatmap", "plot"]'), status=1)
    assert "plot_heatmap.png was not written" in printed["error"]
    assert (tmp_path / "a-results/plot.png").exists()
    assert_same(tmp_path, expected)


def test_resume_keeps_work_beside_the_study_and_guards_it(study, tmp_path, expected):
    path = study(NO_FIGURES + 'resume = "work"\nworkers = 1\ndevices = [0]\n')
    oljax("run", path)
    assert any((tmp_path / "work").iterdir())
    oljax("run", path, "--overwrite")
    assert_same(tmp_path, expected)
    assert "seed" in refusal("run", path, "--overwrite", "--seed", 4)


def test_a_cluster_plays_the_same_games(study, tmp_path, expected):
    here = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **here) as cluster:
        oljax("run", study(f'{NO_FIGURES}cluster = "{cluster.scheduler_address}"'))
        assert cluster.workers[0].state.executed_count > 0
    assert_same(tmp_path, expected)


def test_an_empty_address_starts_no_cluster(study, monkeypatch):
    monkeypatch.setattr("distributed.Client", lambda *_, **__: pytest.fail("a client was made"))
    assert "address" in refusal("run", study('cluster = ""'))


def test_a_failed_game_exits_with_1_and_writes_nothing(tmp_path):
    (tmp_path / "a.toml").write_text("""games = 1
        define.H = { type = "thresholds", n = 7 }
        learners = { type = "Halving", H = { use = "H" } }
        environment = { type = "RecordedLabels", H = { use = "H" }, points = [0, 0], labels = [1, -1] }""")
    assert "Halving failed in game 0, round 2" in refusal("run", tmp_path / "a.toml", status=1)
    assert os.listdir(tmp_path) == ["a.toml"]


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (MemoryError, 1), (ConnectionError, 1)])
def test_any_other_end_is_one_message(study, monkeypatch, error, status):
    def simulate(**_):
        raise error

    monkeypatch.setattr(running, "simulate", simulate)
    assert list(facts("run", study(), status=status)) == ["error"]


@pytest.mark.parametrize("fault", [lambda *_, **__: len(3), lambda *_, **__: np.stack([])], ids=["Type", "Value"])
@pytest.mark.parametrize("inside", ["oljax.cli.running.simulate", "oljax.cli.building.sweep"])
def test_a_fault_inside_is_not_blamed_on_the_input(study, monkeypatch, inside, fault):
    monkeypatch.setattr(inside, fault)
    assert re.search(r"unexpected \w+Error.*OLJAX_TRACEBACK", oljax("run", study(), status=1).stderr)


def test_an_operation_that_fails_in_oljaxs_own_code_is_no_refusal(study, monkeypatch):
    monkeypatch.setattr(running, "simulate", None)
    assert "unexpected TypeError: 'NoneType'" in oljax("run", study(), status=1).stderr


def test_show_prints_exports_and_draws_a_saved_result(tmp_path, expected):
    expected.save(path := tmp_path / "result.nc")
    assert oljax("show", path).stdout == f"{expected}\n"
    outputs = "--csv", tmp_path / "a.csv", "--table", "final", "--figure", tmp_path / "a.svg", "--plot", "plot_sweep"
    assert {row["verdict"] for row in facts("show", path, "--bounds", *outputs)["bounds"]} == {"holds"}
    np.testing.assert_allclose(pd.read_csv(tmp_path / "a.csv").score, expected.final().values.ravel(), rtol=1e-6)
    assert "<svg" in (tmp_path / "a.svg").read_text()
    assert "--overwrite" in refusal("show", path, *outputs)
    assert "is an input" in refusal("show", path, "--csv", path, "--overwrite")
    assert "Did you mean 'regret'" in refusal("show", path, "--metric", "regrett")
    assert "a.csv" in refusal("show", tmp_path / "a.csv")
    assert "absent.nc" in refusal("show", tmp_path / "absent.nc")


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_each_example_runs(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    planned = facts("run", path, "--check", "--output", "out")["files"]
    ran = oljax("run", path, "--games", 1, "--output", "out")
    assert ran.stderr == ""
    assert sorted(planned) == sorted(os.path.join("out", name) for name in os.listdir("out"))
