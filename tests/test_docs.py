"""Every Python example in the README and the manual runs; a page's examples share their names."""

import inspect
import re
import shlex
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from typer.testing import CliRunner

import oljax as ol
from docs import generate
from oljax import catalogue
from oljax.cli import app

pytestmark = pytest.mark.usefixtures("_quick_to_compile")

ROOT = Path(__file__).parents[1]
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "notebooks" / "README.md", *MANUAL]


@pytest.fixture
def _beside_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("*-results"))
    monkeypatch.chdir(tmp_path)


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.usefixtures("_beside_examples")
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page):
    names = {"__name__": __name__}
    for number, example in enumerate(examples(page), 1):
        exec(compile(example, f"{page.name}, example {number}", "exec"), names)
    plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.usefixtures("_beside_examples")
def test_the_readmes_recipes_run():
    commands = re.findall(r"^oljax (.* examples/.*)", (ROOT / "README.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert commands
    for command in commands:
        ran = CliRunner().invoke(app, shlex.split(command, comments=True))
        assert ran.exit_code == 0, ran.output


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in MANUAL if f"(docs/{page.name})" not in readme] == []


def test_the_stored_table_of_learners_says_what_the_code_does():
    """It may lack a new learner, since the manual is built from the code."""
    stored, current = generate.CHOOSING.read_text(encoding="utf-8"), generate.choosing_page()
    assert "| `Hedge` |" in stored
    assert {*stored.splitlines()} <= {*current.splitlines()}, "run `python docs/generate.py`"


def test_running_lists_every_argument_and_method():
    page = (ROOT / "docs" / "running.md").read_text(encoding="utf-8")
    tables = "".join(line for line in page.splitlines() if line.startswith("|"))
    methods = [name for name, _ in inspect.getmembers(ol.Result, inspect.isfunction) if not name.startswith("_")]
    names = [*inspect.signature(ol.simulate).parameters, *methods]
    assert [name for name in names if not re.search(rf"`(result\.)?{name}[`(]", tables)] == []


def test_the_api_reference_covers_the_public_names():
    reference = generate.api_reference()
    names = ["simulate", "theory.vc_dimension", "data.forecasts", *(entry.name for entry in catalogue.entries())]
    assert [name for name in names if f"### `ol.{name}`" not in reference] == []
    assert "\n.compare(a=None, b=None, *, metric=None)\n" in reference
