"""The names of hypotheses and of points: making them, showing them and looking them up."""

import difflib
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np

from oljax.core import checks

Texts = tuple[str, ...]


def text(value: Any) -> str:
    """A value as a name. Numbers lose their rounding error, so that 0.1 + 0.2 names the same point as 0.3."""
    if isinstance(value, float | np.floating):
        return f"{float(str(value)) if isinstance(value, np.float32) else value:z.12g}"
    if isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0:
        return f"({', '.join(map(text, value))})"
    return str(value)


def from_values(values: Iterable[Any]) -> Texts:
    """A name for each value. Repeats are numbered."""
    # Python's own numbers are several times quicker to write, but would add digits to a float32.
    quicker = isinstance(values, np.ndarray) and values.dtype in (np.float64, np.int64, np.int32)
    names = list(map(text, np.asarray(values).tolist() if quicker else values))
    if len(taken := set(names)) < len(names):
        times = Counter[str]()
        for place, name in enumerate(names):
            times[name] += 1
            if times[name] > 1:
                while (numbered := f"{name} ({times[name]})") in taken:
                    times[name] += 1
                names[place] = numbered
    return tuple(names)


def from_axis(labels: Any) -> Texts | None:
    """The names on an axis of a DataFrame, unless it only counts from 0."""
    counts = labels is None or (getattr(labels, "start", None), getattr(labels, "step", None)) == (0, 1)
    return None if counts else from_values(labels)


def shown(names: Texts | None, place: int, letter: str) -> str:
    """As a tree or a transcript has it: "cat", or "x=6" if the name is a number, or "x3" if it is only the position."""
    if names is None or names[place] == str(place):
        return f"{letter}{place}"
    if (number := _number(names[place])) is None:
        return names[place]
    return f"{letter}={names[place]}" if number.is_integer() else f"{letter}={number:g}"


def positions(argument: str, given: Any, names: Texts | None, noun: str, attribute: str) -> Any:
    """`given` with positions in place of names. What is no list of names is left for the caller to check.

    Numbers are positions, unless the names are numbers too. Those that could be either are refused.
    """
    if names is None:
        if isinstance(given, list | tuple) and given and isinstance(given[0], str):
            raise TypeError(
                f"{argument} has the name {given[0]!r}, but this class has no {noun} names; "
                f"give only numbers, or build it with {attribute}="
            )
        return given
    if isinstance(given, str):
        raise TypeError(f"{argument} must be a list, as in [{given!r}]")
    if isinstance(given, Mapping | Set) or not isinstance(given, Iterable) or checks.is_traced(given):
        return given
    entries: Any = list(given) if isinstance(given, Iterator | Sequence) else np.atleast_1d(np.asarray(given))
    kinds = set(map(type, entries)) if isinstance(entries, list) or entries.ndim > 1 else {entries.dtype.type}
    if all(np.issubdtype(kind, np.number) for kind in kinds):
        return _of_numbers(argument, np.asarray(entries), names, noun, attribute)
    places = {name: place for place, name in enumerate(names)}
    try:
        return [places[text(entry)] for entry in entries]
    except KeyError as error:
        raise ValueError(_unknown(argument, error.args[0], names, noun)) from None


def _of_numbers(argument: str, numbers: np.ndarray, names: Texts, noun: str, attribute: str) -> np.ndarray:
    places = {number: place for place, number in enumerate(map(_number, names)) if number is not None}
    could_be_positions = bool(np.isin(numbers, np.arange(len(names))).all())
    confusable = any(number.is_integer() and number != place for number, place in places.items())
    if not places or (could_be_positions and not confusable):
        return numbers
    distinct, order = np.unique(numbers, return_inverse=True)
    found = np.array([places.get(float(text(number)), -1) for number in distinct], int)
    if (found < 0).any():
        unknown = _unknown(argument, text(distinct[found.argmin()]), names, noun)
        raise ValueError(f"{unknown} For the {noun} at position i, give H.{attribute}[i].")
    if could_be_positions and (found != distinct).any():
        differs = (found != distinct).argmax()
        place, name = int(distinct[differs]), names[found[differs]]
        raise ValueError(
            f"{argument} has {place}, which could be the {noun} named {name} or the one at position {place}, named "
            f"{names[place]}; write names as text, here {name!r} or {names[place]!r}"
        )
    return found[order]


def _unknown(argument: str, name: str, names: Texts, noun: str) -> str:
    close = difflib.get_close_matches(name, names[:10_000], n=1, cutoff=0.7) if _number(name) is None else []
    listed = ", ".join(map(repr, names[:12])) + ", ..." * (len(names) > 12)
    hint = f"Did you mean {close[0]!r}?" if close else f"The names are {listed}."
    return f"{argument} has {name!r}, but no {noun} has that name. {hint}"


def _number(name: str) -> float | None:
    try:
        return number if math.isfinite(number := float(name)) else None
    except ValueError:
        return None
