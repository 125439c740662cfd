"""Tables for other programs, in which users' names must stay text."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oljax.results import tables

if TYPE_CHECKING:
    import pandas as pd

_LATEX_MARK = r"% Made by oljax. Needs \usepackage{booktabs}."
_LATEX_SPECIALS = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        # In braces, these neither join into ligatures nor become arguments of the line break before them.
        **{mark: f"{{{mark}}}" for mark in "[]*`"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def as_csv(frame: "pd.DataFrame") -> str:
    texts = [name for name, column in frame.items() if column.dtype.kind == "O"]
    for name in texts:
        frame[name] = frame[name].map({value: _not_a_formula(value) for value in frame[name].unique()})
    # With both characters as the line's end, a name that holds either is quoted.
    return frame.rename(columns=_not_a_formula).to_csv(index=False, lineterminator="\r\n")


def _not_a_formula(value: Any) -> Any:
    return (
        f"'{value}"
        if isinstance(value, str) and re.match(r"[\t\r\n]|\s*[-=+@\uff1d\uff0b\uff0d\uff20]", value)
        else value
    )


def is_csv(path: Path) -> bool:
    endings = "score|mean,stderr,ci_low,ci_high(,worst,worst_game,bound,bound_kind)?"
    return bool(re.fullmatch(f"learner,(.*,)?metric,({endings})", _first_line(path)))


def as_latex(metric: str, dimensions: Sequence[str], rows: Sequence[tables.Row], games: int) -> str:
    name = _escaped(metric.replace("_", " "))
    scores = [f"mean {name}", r"95\% interval", "worst game"] if games > 1 else [name]
    bounded = any(row.guarantee for row in rows)
    lines = [[*map(_escaped, dimensions), *scores, *["bound"] * bounded]]
    for row in rows:
        mean, low, high, worst = map(_number, row.rounded())
        numbers = [f"${mean}$", f"$[{low}, {high}]$", f"${worst}$"][: len(scores)]
        limit = f"${_number(tables.short(row.guarantee.final))}$ {row.bound_kind()}" if row.guarantee else ""
        labels = [_escaped(tables.label(row.labels.get(name, ""))) for name in dimensions]
        lines.append([*labels, *numbers, *[limit] * bounded])
    header, *body = (" & ".join(cells) + r" \\" for cells in lines)
    begin = rf"\begin{{tabular}}{{{'l' * len(dimensions)}{'r' * len(scores)}{'l' * bounded}}}"
    return "\n".join(
        [_LATEX_MARK, begin, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""]
    )


def _escaped(text: str) -> str:
    return re.sub("-(?=-)", "-{}", re.sub(r"[\s\0-\x1f\x7f]+", " ", text).translate(_LATEX_SPECIALS))


def _number(text: str) -> str:
    text = re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text)
    return text.replace(",", "{,}").replace("inf", r"\infty")


def is_latex(path: Path) -> bool:
    return _first_line(path) == _LATEX_MARK


def _first_line(path: Path) -> str:
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.readline(2**16).rstrip("\n")
