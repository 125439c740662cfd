"""What all figures share: the canvas, the colours, and text that stays text."""

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib import colormaps, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_rgb

from oljax.core import checks

# Okabe and Ito's colour-blind safe palette, without its yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", "p", ">", "h", "d", "*")
_DASHES = ("-", (0, (4, 1.5)), (0, (8, 1.5)))
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
BOUND: dict[str, Any] = {"linestyle": ":", "linewidth": 1.4}
LOG_AXES = ("x", "y", "xy")
_SHADE = 0.4  # the most black or white that is mixed into a colour
_OWN = "oljax"
_NARROW_INCHES, _NARROW_POINTS = 4.5, 8


def pen(place: int) -> dict[str, Any]:
    """Markers and dashes tell lines apart where colour cannot: in grey print, and past seven lines."""
    dashes = _DASHES[place // len(COLOURS) % len(_DASHES)]
    return {"color": COLOURS[place % len(COLOURS)], "linestyle": dashes, "marker": MARKERS[place % len(MARKERS)]}


def shaded_pen(learner: int, place: int, count: int) -> dict[str, Any]:
    """One of a learner's `count` lines: its own colour from dark to light, with dashes and a marker to tell by."""
    own = np.array(to_rgb(COLOURS[learner % len(COLOURS)]))
    shift = np.linspace(-_SHADE if own.any() else 0, _SHADE if own.any() else 1.5 * _SHADE, count)[place]
    shade = own * (1 + shift) if shift < 0 else own + (1 - own) * shift
    marks = {"linestyle": _DASHES[place % len(_DASHES)], "marker": MARKERS[(learner + place) % len(MARKERS)]}
    return {"color": tuple(shade.tolist()), **marks}


def graded_pens(values: Sequence[float]) -> list[dict[str, Any]]:
    """Dark to light, for the values of one sweep."""
    shades = colormaps["viridis"](0.9 * np.argsort(np.argsort(values)) / (len(values) - 1))
    return [{**pen(place), "color": tuple(shade), "linestyle": "-"} for place, shade in enumerate(shades)]


@contextmanager
def canvas(
    ax: Axes | None,
    inches: float | None,
    log: str | None = None,
    *,
    logs: Sequence[str] = LOG_AXES,
    height: float | None = None,
) -> Iterator[Axes]:
    """The user's axes, or those of a new figure, which an error closes again. `height` counts lines of text."""
    scales = {} if log is None else {f"{axis}scale": "log" for axis in checks.choice("log", log, logs)}
    inches = checks.figure_width(inches, ax)
    axes = panels(1, inches, height)[0] if ax is None else checks.instance("ax", ax, Axes, "plt.subplots()[1]")
    axes.set(**scales)
    try:
        yield axes
    except Exception:
        if ax is None:
            import matplotlib.pyplot as plt

            plt.close(axes.get_figure())  # type: ignore[arg-type]
        raise


def panels(count: int, inches: float | None, height: float | None) -> list[Axes]:
    import matplotlib.pyplot as plt

    width = checks.figure_width(inches) or plt.rcParams["figure.figsize"][0]
    narrow = width < _NARROW_INCHES
    points = _NARROW_POINTS if narrow else plt.rcParams["font.size"]
    figure = plt.figure(figsize=(width, height * points / 72 if height else 0.4 + 0.58 * width), layout="constrained")
    figure.set_gid(_OWN)
    axes = list(figure.subplots(count, sharex=True, squeeze=False)[:, 0])
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
        if narrow:
            set_text_size(ax, points)
    return axes


def is_own(ax: Axes) -> bool:
    """Whether the figure was made here, and so may be resized."""
    return ax.figure.get_gid() == _OWN


def set_text_size(ax: Axes, points: float) -> None:
    ax.tick_params(which="both", labelsize=points)
    for text in (ax.xaxis.label, ax.yaxis.label, ax.xaxis.offsetText, ax.yaxis.offsetText):
        text.set_fontsize(points)


def text_size(ax: Axes) -> float:
    return float(ax.xaxis.label.get_fontsize())


def wrapped(text: str, letters: int) -> str:
    """Broken after a comma where that is enough, which keeps a number beside its noun."""
    if len(text) <= letters:
        return text
    head, comma, tail = text.rpartition(", ")
    return f"{head},\n{tail}" if comma and max(len(head) + 1, len(tail)) <= letters else textwrap.fill(text, letters)


def brief(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 999.5 else f"{number:z.3g}"


def words(name: str) -> str:
    return name.replace("_", " ")


def label_axes(ax: Axes, x: str, y: str) -> None:
    ax.set_xlabel(x, **PLAIN)
    ax.set_ylabel(y, **PLAIN)


def require_positive(values: np.ndarray, name: str) -> np.ndarray:
    """The values that a log axis can show."""
    if not (values > 0).any():
        raise ValueError(f"{name} is never positive, so a log axis would show nothing; use a linear one")
    return values[values > 0]


def showable(ax: Axes, values: np.ndarray) -> np.ndarray:
    return np.where(values > 0, values, np.nan) if ax.get_yscale() == "log" else values


def has_named_ticks(axis: Axis) -> bool:
    return isinstance(axis.get_major_locator(), ticker.FixedLocator)


def number_ticks(axis: Axis, *, whole: bool = False) -> None:
    """Few enough not to touch in a narrow column, and never an offset or a power of ten in the corner."""
    if axis.get_scale() == "linear":
        axis.set_major_locator(
            (_WholeTicks if whole else ticker.MaxNLocator)("auto", steps=[1, 2, 5, 10], integer=whole)
        )
        axis.set_major_formatter(_Numbers())
    elif axis.get_scale() == "log":
        axis.set_major_formatter(_PowersOfTen())
        axis.set_minor_formatter(_SparseLogLabels())


class _WholeTicks(ticker.MaxNLocator):
    """At least two, unless only one whole number is in view."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        self.set_params(min_n_ticks=2 if np.floor(max(vmin, vmax)) > np.ceil(min(vmin, vmax)) else 1)
        return super().tick_values(vmin, vmax)


class _Numbers(ticker.Formatter):
    """All of an axis's ticks in one unit, as in 20k."""

    def format_ticks(self, values: list[float]) -> list[str]:
        step, top = np.ptp(values) / max(1, len(values) - 1), np.abs(values).max()
        unit, suffix = (1e6, "M") if step >= 1e5 and top >= 1e6 else (1e3, "k") if step >= 1e3 else (1, "")
        return [self(value / unit) + suffix * bool(value) for value in values]

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.fix_minus(f"{round(x, 12):z,.8g}")


def _log_span(axis: Any) -> tuple[float, bool]:
    """The decades in view, and whether they hold fewer than two powers of ten."""
    low, high = np.log10(sorted(axis.get_view_interval()))
    return high - low, np.floor(high) <= np.ceil(low)


class _PowersOfTen(ticker.LogFormatterSciNotation):
    """Written out where the labels between them are."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x:,.8g}" if _log_span(self.axis)[1] else super().__call__(x, pos)


class _SparseLogLabels(ticker.Formatter):
    """Short labels between the powers of ten, where the axis is too short to have two of those."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        decades, short = _log_span(self.axis)
        wanted = short and (decades < 0.7 or f"{x:.0e}"[0] in "25")
        return f"{x:,.8g}" if wanted else ""
