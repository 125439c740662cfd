"""Imports go one way, and the manual shows every public name."""

import ast
import inspect
import re
from importlib.util import resolve_name
from pathlib import Path

import pytest

import oljax
from docs import generate

ROOT = Path(oljax.__file__).parent
SETTINGS = ["convex", "experts", "classification", "bandits", "contextual"]
MAY_IMPORT = {
    "core": set(),
    **{part: {"core"} for part in ("engine", "classes", "results", "feedback", "random")},
    "theory": {"core", "classes"},
    **{part: {"core", "classes", "theory", *SETTINGS[:place]} for place, part in enumerate(SETTINGS)},
    "simulation": {"core", "engine", "results"},
    "aggregation": {"core", "experts", "results"},
    "catalogue": {"core", "classes", "feedback", *SETTINGS},
}
for top in ("data", "search", "testing", "cli"):
    MAY_IMPORT[top] = set(MAY_IMPORT)
FILES = [path.relative_to(ROOT) for path in sorted(ROOT.rglob("*.py")) if path != ROOT / "__init__.py"]


def imported_parts(source, package):
    """A name taken from the package's root, or the root itself, is no part and so is never allowed."""
    modules = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            modules += [f"{base}.{alias.name}" for alias in node.names]
    return {module.split(".")[:2][-1] for module in modules if module.split(".")[0] == "oljax"}


def test_imports_go_one_way():
    faults = {}
    for path in FILES:
        part = path.parts[0].removesuffix(".py")
        assert part in MAY_IMPORT, f"give {part} its place in MAY_IMPORT"
        used = imported_parts((ROOT / path).read_text(), ".".join(["oljax", *path.parts[:-1]]))
        if forbidden := used - MAY_IMPORT[part] - {part}:
            faults[str(path)] = forbidden
    assert FILES
    assert not faults


@pytest.mark.parametrize(
    "source",
    [
        "import oljax.engine.jobs",
        "from oljax import engine",
        "from ..engine import x",
        "def f(): from .. import engine",
    ],
)
def test_every_form_of_import_is_seen(source):
    assert imported_parts(source, "oljax.core") == {"engine"}


def public_names(module, prefix):
    for name in module.__all__:
        yield f"{prefix}.{name}"
        if inspect.ismodule(value := getattr(module, name)):
            yield from public_names(value, f"{prefix}.{name}")


def test_the_manual_shows_every_public_name():
    """As code, and not only in the API reference, which lists whatever is exported."""
    pages = [path for path in generate.DOCS.glob("*.md") if path.name not in ("api.md", generate.CHOOSING.name)]
    texts = [generate.choosing_page(), *(path.read_text(encoding="utf-8") for path in pages)]
    code = (span for text in texts for _, span in re.findall(r"(`+)(.+?)\1", text, re.DOTALL))
    shown = {word for span in code for word in re.findall(r"\w+", span)}
    names = list(public_names(oljax, "ol"))
    assert {"ol.simulate", "ol.experts.Hedge", "ol.random.argmax"} <= {*names}
    missing = [name for name in names if name.rpartition(".")[2] not in shown]
    assert not missing, f"show these in a page of docs/, or take them out of __all__: {', '.join(missing)}"
