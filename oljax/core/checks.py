"""Checks of users' arguments. Traced values pass, since they hold no number yet."""

import difflib
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set, Sized
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import jax
import numpy as np

from oljax.core.sweeps import Sweep, Swept

MAX_COUNT = 2**31 - 1


def is_traced(value: Any) -> bool:
    return any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(value))


def arrays(*settings: Any) -> Any:
    """NumPy unless something is traced, so that a tuning is worked out in float64 where it can be."""
    return jax.numpy if is_traced(settings) else np


def unswept(name: str, value: Any) -> None:
    if isinstance(value, Sweep | Swept):
        raise TypeError(
            f"{name} cannot hold a sweep here: only ol.simulate takes sweeps, and only in learners, environments, "
            "feedback rules and rounds. Give one value, or loop over the values"
        )


def count(name: str, value: Any, low: int = 1, high: int = MAX_COUNT) -> int:
    """A whole number in [low, high]. Floats such as 1e6 are accepted."""
    unswept(name, value)
    number = value.item() if getattr(value, "ndim", None) == 0 and not is_traced(value) else value
    whole = isinstance(number, Integral) or (isinstance(number, float) and number.is_integer())
    if not whole or isinstance(number, bool):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not low <= number <= high:
        limit = f"at least {low:,}" if number < low else f"at most {high:,}"
        raise ValueError(f"{name} must be {limit}, not {int(number):,}")
    return int(number)


def real(name: str, value: Any, low: float = -math.inf, high: float = math.inf, *, strict: bool = False) -> Any:
    """A finite number in [low, high], or strictly between them."""
    unswept(name, value)
    if isinstance(value, list | tuple) or np.ndim(value) != 0:
        raise TypeError(f"{name} must be one number; to try several, pass ol.sweep([...])")
    if is_traced(value):
        return value
    if np.asarray(value).dtype.kind not in "iuf":
        raise TypeError(f"{name} must be a number, not {value!r}")
    number = float(value)
    if not math.isfinite(number) or not (low < number < high if strict else low <= number <= high):
        interval = f"({low:g}, {high:g})" if strict else f"[{low:g}, {high:g}]"
        raise ValueError(f"{name} must be a finite number in {interval}, not {number:g}")
    if abs(number) > float(np.finfo(np.float32).max):
        raise ValueError(f"{name} must be below 3.4e38 in size, not {number:g}")
    return number


def figure_width(inches: Any, ax: Any = None) -> Any:
    """The width asked of a new figure, or None."""
    if ax is not None and inches is not None:
        raise ValueError("inches sets the width of a new figure; give either ax or inches")
    return None if inches is None else real("inches", inches, 2, 50)


def interval(name: str, value: Any) -> tuple[Any, Any]:
    if not isinstance(value, Sized) or len(value) != 2:
        raise TypeError(f"{name} must be a pair (low, high), not {value!r}")
    low, high = (real(name, end) for end in value)  # type: ignore[attr-defined]
    if not is_traced(value) and low >= high:
        raise ValueError(f"{name} must have low < high, not ({low:g}, {high:g})")
    return low, high


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def array(name: str, value: Any, *layouts: tuple[str, ...]) -> Any:
    """A private copy of a non-empty numeric array, whose axes are those of one of the layouts."""
    unswept(name, value)
    try:
        values: Any = value if isinstance(value, jax.core.Tracer) else _numbers(name, value)
    except jax.errors.TracerArrayConversionError:
        values = jax.numpy.asarray(value)
    if values.size == 0:
        raise ValueError(f"{name} is empty (shape {values.shape}); give at least one {' and one '.join(layouts[0])}")
    if values.ndim not in map(len, layouts):
        wanted = " or ".join(f"({', '.join(f'{axis}s' for axis in layout)})" for layout in layouts)
        raise ValueError(f"{name} must have shape {wanted}, not {values.shape}")
    return values


def _numbers(name: str, value: Any) -> np.ndarray:
    """What is missing becomes NaN, which the caller's check of the range then reports with its place."""
    if isinstance(value, Mapping | Set):
        raise TypeError(f"{name} must be a list, an array or a DataFrame, not a {type(value).__name__}")
    value = list(value) if isinstance(value, Iterator) else value
    try:
        values = np.array(value)
    except ValueError:
        raise ValueError(f"{name} must have rows of equal length") from None
    if values.dtype.kind in "USOmMc":
        # NumPy would read dates and text as numbers, and turns the numbers beside any text into text.
        entries = np.array(value, dtype=object) if values.dtype.kind in "US" else values
        kinds = set(map(type, entries.flat))
        missing = {kind for kind in kinds if kind.__name__ in ("NoneType", "NAType")}
        numeric = {kind for kind in kinds - {np.timedelta64} if issubclass(kind, Real | Decimal | np.bool_)}
        if odd := kinds - missing - numeric:
            place, entry = next(each for each in np.ndenumerate(entries) if type(each[1]) in odd)
            column = f", in column {value.columns[place[-1]]!r}" if hasattr(value, "columns") else ""
            where = f" at {list(place)}{column}; drop or convert it" if place else ""
            raise TypeError(f"{name} must hold only numbers, but has {entry!r}{where}")
        numbers = (np.nan if type(entry) in missing else entry for entry in entries.flat)
        values = np.fromiter(numbers, float).reshape(entries.shape)
    elif values.dtype.kind == "V":  # such as bfloat16
        values = values.astype(float)
    return np.where(np.ma.getmaskarray(value), np.nan, values) if np.ma.is_masked(value) else values


def cells(name: str, values: Any, valid: Any, axes: tuple[str, ...], wanted: str) -> None:
    """Raise on the first cell of `values` that is not `valid`, giving its place."""
    if is_traced(valid) or np.all(valid):
        return
    place = np.unravel_index(np.argmin(valid), values.shape)
    where = ", ".join(f"{axis} {index}" for axis, index in zip(axes[-values.ndim :], place, strict=True))
    raise ValueError(f"{name} has {values[place]} at {where} (counting from 0); {wanted}")


def stacked(name: str, value: Any) -> tuple[Any, int]:
    """An array of finite numbers, or a tuple or dict of them, and the length of the leading axis that they share."""

    def check(leaf: Any) -> Any:
        axes = ("row", "column", *["index"] * 4)
        values = array(name, leaf, *(axes[:rank] for rank in range(1, len(axes) + 1)))
        cells(name, values, abs(values * 1.0) < math.inf, axes[: values.ndim], "each must be a finite number")
        return values

    def is_leaf(node: Any) -> bool:
        return not isinstance(node, dict | tuple) or (isinstance(node, tuple) and all(map(np.isscalar, node)))

    checked = jax.tree.map(check, value, is_leaf=is_leaf)
    lengths = {len(leaf) for leaf in jax.tree.leaves(checked)}
    if len(lengths) != 1:
        raise ValueError(f"the arrays of {name} must have one length, not {sorted(lengths)}")
    return checked, lengths.pop()


def shapes(tree: Any, skip: int = 0) -> Any:
    """The shape of an array, or the shapes of a pytree's arrays, without the first `skip` axes."""
    found = tuple(leaf.shape[skip:] for leaf in jax.tree.leaves(tree))
    return found[0] if len(found) == 1 else found


def probabilities(name: str, value: Any, axis: str) -> Any:
    values = array(name, value, (axis,))
    cells(name, values, (values >= 0) & (values <= 1), (axis,), "each must lie between 0 and 1")
    return values.astype(float)


def indices(name: str, value: Any, size: int, axis: str) -> Any:
    values = array(name, value, (axis,))
    valid = (values >= 0) & (values < size) & (values == values.round())
    cells(name, values, valid, (axis,), f"each must be a whole number from 0 to {size - 1}")
    return values.astype(np.int32)


def labels(name: str, value: Any, axes: tuple[str, ...]) -> Any:
    """Labels given as -1/+1, 0/1 or booleans, as booleans that are true for +1."""
    values = array(name, value, axes)
    if values.dtype == bool or is_traced(values):
        return values > 0
    # A 0 among -1s and +1s is more likely a missing value than a label.
    negative = -1 if (values == -1).any() else 0
    valid = (values == 1) | (values == negative)
    cells(name, values, valid, axes, "labels must be all -1 and +1, all 0 and 1, or booleans")
    return values > 0


def names(value: Iterable[Any] | None, size: int, of: str) -> tuple[str, ...] | None:
    if value is None:
        return None
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise TypeError(f"names must be a list with a name for each of the {of}, not {value!r}")
    texts = tuple(str(name) for name in value)
    if len(texts) != size:
        raise ValueError(f"names has {len(texts)} entries for {size} {of}")
    repeated = [name for name, times in Counter(texts).items() if times > 1]
    if repeated:
        raise ValueError(f"names of {of} must differ, but {repeated[0]!r} is repeated")
    return texts


def instance(name: str, value: Any, kind: type, example: str) -> Any:
    unswept(name, value)
    if isinstance(value, type) and issubclass(value, kind):
        raise TypeError(f"{name} is the class {value.__name__}; call it, as in {value.__name__}(...)")
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be an instance of {kind.__name__}, such as {example}, not {type(value).__name__}")
    return value


def choice(name: str, value: Any, options: Iterable[str], advice: str = "") -> str:
    unswept(name, value)
    options = list(options)
    if not isinstance(value, str) or value not in options:
        close = difflib.get_close_matches(str(value), options, n=1, cutoff=0.8)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.{hint}{advice}")
    return value
