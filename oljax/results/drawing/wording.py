"""A figure's words. Names stay plain text; only a user's replacements and formulas are typeset."""

import re
from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.mathtext import MathTextParser

from oljax.results.drawing import style

_LETTER = 0.55  # a width, in font sizes


def checked(rename: Any) -> dict[str, str]:
    rename = {} if rename is None else rename
    if not isinstance(rename, Mapping) or not all(isinstance(each, str) for pair in rename.items() for each in pair):
        raise TypeError(f"rename must map words to their replacements, as in {{'eta': r'$\\eta$'}}, not {rename!r}")
    for old, new in rename.items():
        if not old.strip("_ ") or not _can_typeset(new):
            raise ValueError(f"rename cannot put {new!r} for {old!r}; give a word, and text that mathtext can set")
    return dict(rename)


def is_math(formula: str) -> bool:
    return formula.count("$") >= 2 and _can_typeset(formula)


def _can_typeset(text: str) -> bool:
    try:
        for line in text.splitlines():
            if "$" in line:
                MathTextParser("path").parse(line)
    except ValueError:
        return False
    return True


def worded(text: str, rename: Mapping[str, str], letters: int | None = None, formula: str = "") -> dict[str, Any]:
    """The properties of a Matplotlib text, wrapped at `letters`, with whole words replaced and a formula added."""
    math = formula if is_math(formula) else ""
    text = style.wrapped(text, letters) if letters else text
    if formula:
        # Typeset, a formula takes about half the room of its source.
        length = len(text.splitlines()[-1]) + len(formula) / (2 if math else 1)
        text += (":\n" if letters and length > letters else ": ") + formula * (not math)
    olds = sorted(rename, key=len, reverse=True)
    patterns = (r"[\s_]".join(map(re.escape, re.split("[ _]", old))) for old in olds)
    pattern = "|".join(rf"(?<!\w)({each})(?!\w)" for each in patterns)
    if not math and not (olds and re.search(pattern, text)):
        return {"text": text, **style.PLAIN}
    text = re.sub(
        f"{pattern}|\\$" if olds else r"\$",
        lambda found: rename[olds[found.lastindex - 1]] if found.lastindex else r"\$",
        text,
    )
    return {"text": text + math, "parse_math": True, "usetex": False}


def reword(ax: Axes, rename: Mapping[str, str]) -> None:
    """The labels of the axes and the names at their ticks. A label longer than its axis is wrapped."""
    # A legend takes its room from a user's axes, but lengthens a figure that was made here.
    points = ax.bbox.height * 72 / ax.figure.dpi * (1 if style.is_own(ax) else 0.85)
    letters = len(ax.get_ylabel())
    too_long = letters * _LETTER * style.text_size(ax) > points
    for axis, room in ((ax.xaxis, None), (ax.yaxis, max(16, 2 * letters // 3) if too_long else None)):
        axis.label.set(**worded(axis.label.get_text(), rename, room))
        if rename and style.has_named_ticks(axis):
            ticks = [worded(tick.get_text(), rename) for tick in axis.get_ticklabels()]
            for tick, words in zip(axis.set_ticklabels([each["text"] for each in ticks]), ticks, strict=True):
                tick.set(**words)
