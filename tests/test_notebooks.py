"""The notebooks run in a real kernel, and are committed with outputs that are fit to read."""

import re
from contextlib import ExitStack
from pathlib import Path

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from notebooks.refresh import NOTEBOOKS, kernel, tidy

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


@pytest.fixture(scope="module")
def execute(tmp_path_factory):
    """One kernel for all, which imports and compiles what they share only once."""
    folder = tmp_path_factory.mktemp("notebooks")
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("IPYTHONDIR", str(folder / "ipython"))
            patch.delenv("MPLBACKEND", raising=False)
            execute = stack.enter_context(kernel(folder))
        yield execute


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def kinds(notebook):
    return [(output.output_type, sorted(output.get("data", ()))) for output in outputs(notebook)]


@each_notebook
def test_it_runs_and_shows_what_is_stored(path, execute):
    stored = nbformat.read(path, as_version=4)
    fresh = execute(nbformat.read(path, as_version=4))
    assert [output.text for output in outputs(fresh) if "Warning" in output.get("text", "")] == []
    assert kinds(tidy(fresh)) == kinds(stored), "run `make notebooks`"


@each_notebook
def test_it_reads_well_unopened(path):
    notebook = nbformat.read(path, as_version=4)
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert path.stat().st_size < 250_000
    assert any("image/png" in output.get("data", ()) for output in outputs(notebook))
    texts = [output.get("text") or output.data["text/plain"] for output in outputs(notebook)]
    assert not re.search(r"rounds/s|\w/\w+/\w+\.py| at 0x", "".join(texts))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", "".join(cell.source for cell in notebook.cells))
    assert [target for target in targets if not (path.parent / target).exists()] == []


def test_the_guide_names_every_notebook():
    guide = (Path(__file__).parents[1] / "notebooks" / "README.md").read_text(encoding="utf-8")
    assert NOTEBOOKS
    assert set(re.findall(r"\(([^()]+\.ipynb)\)", guide)) == {path.name for path in NOTEBOOKS}


def test_a_long_run_shows_a_bar_and_then_a_table(execute):
    # The pause makes the run outlast the bar's delay on any machine.
    source = """
import time, jax, oljax as ol

def slow_losses(key, t):
    pause = lambda t: time.sleep(0.4) or t
    return jax.numpy.zeros(2) * jax.pure_callback(pause, t, t, vmap_method="broadcast_all")

ol.simulate(ol.experts.Hedge(), ol.experts.CustomLosses(slow_losses, 2), rounds=4, games=1)
"""
    shown = outputs(execute(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])))
    assert any("%|" in output.get("text", "") for output in shown)
    assert any("<table" in output.get("data", {}).get("text/html", "") for output in shown)


def test_a_notebook_cannot_lean_on_the_names_of_another(execute):
    first, second = (nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]) for code in ("x = 1", "x"))
    execute(first)
    with pytest.raises(CellExecutionError, match="NameError"):
        execute(second)
