"""The parts of the manual that come from the code.

`python docs/generate.py` rewrites the tables of choosing.md. MkDocs loads this file as a hook, and so takes
those tables and the API reference straight from the code.
"""

import inspect
import re
from pathlib import Path

import oljax as ol
from oljax import catalogue

DOCS = Path(__file__).parent
CHOOSING = DOCS / "choosing.md"
TABLES_FOLLOW = "<!-- The rest is written by `python docs/generate.py`, from the learners' docstrings. -->\n"


def choosing_page():
    advice = CHOOSING.read_text(encoding="utf-8").partition(TABLES_FOLLOW)[0]
    tables = (f"\n## `ol.{setting}`\n\n{catalogue.learner_table(setting)}" for setting in catalogue.SETTINGS)
    return advice + TABLES_FOLLOW + "".join(tables)


def api_reference(module=ol, prefix="ol"):
    members = {f"{prefix}.{name}": getattr(module, name) for name in sorted(module.__all__, key=str.casefold)}
    submodules = {name: value for name, value in members.items() if inspect.ismodule(value)}
    text = f"\n## `{prefix}`\n\n{inspect.getdoc(module)}\n"
    for name, value in members.items():
        if name not in submodules:
            text += f"\n### `{name}`\n\n```text\n{_describe(name, value, _methods(value))}\n```\n"
    return text + "".join(api_reference(value, name) for name, value in submodules.items())


def _describe(name, value, methods=()):
    """Docstrings are plain text, with formulas that Markdown would misread."""
    head = f"{name}{_signature(value)}\n\n{inspect.cleandoc(value.__doc__ or '')}".strip()
    indented = (
        _describe(f".{each}", method).replace("\n\n", "\n", 1).replace("\n", "\n    ") for each, method in methods
    )
    return "\n\n".join([head, *indented])


def _signature(value):
    try:
        signature = inspect.signature(value)
    except (TypeError, ValueError):  # a property, or an exception with no constructor of its own
        return ""
    parameters = [each.replace(annotation=each.empty) for name, each in signature.parameters.items() if name != "self"]
    return str(inspect.Signature(parameters))


def _methods(value):
    """Public methods and properties, less the protocol's, which are listed once. Learners have no others for users."""
    if not inspect.isclass(value) or (issubclass(value, ol.Learner) and value is not ol.Learner):
        return []
    bases = (ol.Environment, ol.Metric, ol.Outcome, ol.feedback.Feedback)
    listed = {name for base in bases if issubclass(value, base) and value is not base for name in dir(base)}
    own = [base for base in reversed(value.__mro__) if base.__module__.startswith("oljax.")]
    names = dict.fromkeys(name for base in own for name in vars(base) if name[0] != "_" and name not in listed)
    members = ((name, getattr(value, name, None)) for name in names)
    return [(name, member) for name, member in members if inspect.isroutine(member) or isinstance(member, property)]


def on_page_markdown(markdown, page, **_):
    markdown = choosing_page() if page.file.src_uri == CHOOSING.name else markdown
    # Links to the rest of the repository work on a git host, but have no target in the site.
    markdown = re.sub(r"\[([^\]]+)\]\(\.\./([^)]+)\)", _without_link, markdown)
    return markdown + api_reference() if page.file.src_uri == "api.md" else markdown


def _without_link(link):
    text, path = link.groups()
    return text if path.rstrip("/") in text else f"{text} (`{path}`)"


if __name__ == "__main__":
    CHOOSING.write_text(choosing_page(), encoding="utf-8")
