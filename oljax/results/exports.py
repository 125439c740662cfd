"""Tables for other programs, in which users' names must stay text."""

import math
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


def as_latex(metric: str, dimensions: Sequence[str], rows: Sequence[tables.Row], games: int, digits: int | None) -> str:
    """All numbers of a column have the same decimal places: `digits`, or those that its most precise row needs."""
    name = _escaped(metric.replace("_", " "))
    scores = [f"mean {name}", r"95\% interval", "worst game"] if games > 1 else [name]
    places = max(row.decimal_places(3) for row in rows) if digits is None else digits
    worsts = [row.worst if abs(row.worst) > row.noise else 0 for row in rows]
    limits = [row.guarantee.final for row in rows if row.guarantee]
    worst_places, limit_places = (_places(each, places) if digits is None else digits for each in (worsts, limits))
    bounded = bool(limits)
    lines = [[*map(_escaped, dimensions), *scores, *[r"\multicolumn{2}{l}{bound}"] * bounded]]
    for row, worst in zip(rows, worsts, strict=True):
        mean, low, high = (_number(each, places) for each in row.estimates())
        numbers = [f"${mean}$", f"$[{low}, {high}]$", f"${_number(worst, worst_places)}$"][: len(scores)]
        limit = [f"${_number(row.guarantee.final, limit_places)}$", row.bound_kind()] if row.guarantee else ["", ""]
        labels = [_escaped(tables.label(row.labels.get(name, ""))) for name in dimensions]
        lines.append([*labels, *numbers, *limit * bounded])
    header, *body = (" & ".join(cells) + r" \\" for cells in lines)
    begin = rf"\begin{{tabular}}{{{'l' * len(dimensions)}{'r' * len(scores)}{'r@{ }l' * bounded}}}"
    return "\n".join(
        [_LATEX_MARK, begin, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""]
    )


def _escaped(text: str) -> str:
    return re.sub("-(?=-)", "-{}", re.sub(r"[\s\0-\x1f\x7f]+", " ", text).translate(_LATEX_SPECIALS))


def _places(numbers: Sequence[float], of_means: int) -> int:
    """No decimals for counts. Otherwise those of the means, but three digits of the smallest."""
    fractions = [abs(number) for number in numbers if math.isfinite(number) and number % 1]
    return max(of_means, tables.places_for(min(fractions), 3)) if fractions else 0


def _number(number: float, places: int) -> str:
    text = f"{number:z,.{places}f}" if not abs(number) >= 1e15 else f"{number:.2e}"
    text = re.sub(r"e\+(\d+)", r" \\times 10^{\1}", text)
    return text.replace(",", "{,}").replace("inf", r"\infty")


def is_latex(path: Path) -> bool:
    return _first_line(path) == _LATEX_MARK


def _first_line(path: Path) -> str:
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.readline(2**16).rstrip("\n")
