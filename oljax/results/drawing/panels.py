"""The legends of panels that show the same learners: what they have in common is said once, under the figure."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

from oljax.core import checks
from oljax.results.drawing import legends, style, wording
from oljax.results.drawing.legends import Entry

_SHARED = "oljax-shared-legend"


class _Panel(Artist):
    """What a panel's marks mean. It is kept in the axes, so that clearing them forgets it."""

    def __init__(self, ax: Axes, entries: Sequence[Entry], rename: Mapping[str, str]) -> None:
        super().__init__()
        self.ax, self.entries, self.rename = ax, entries, rename
        self.legend: Legend | None = None
        self.set(visible=False, in_layout=False)

    def show(self, entries: Sequence[Entry]) -> None:
        if old := self.ax.get_legend():
            old.remove()
        legends.add_legend(self.ax, entries, self.rename)
        self.legend = self.ax.get_legend()


@contextmanager
def panel(
    ax: Axes | None, inches: float | None, log: str | None, legend: bool, rename: Any, *, height: float | None = None
) -> Iterator[tuple[Axes, list[Entry]]]:
    """A canvas, and a list for what its legend is to say."""
    legend, rename = checks.flag("legend", legend), wording.checked(rename)
    entries: list[Entry] = []
    with style.canvas(ax, inches, log, height=height) as ax:
        yield ax, entries
        wording.reword(ax, rename)
        if legend:
            _explain(ax, entries, rename)


def _explain(ax: Axes, entries: Sequence[Entry], rename: Mapping[str, str]) -> None:
    for earlier in _panels(ax):
        earlier.remove()
    ax.add_artist(own := _Panel(ax, entries, rename))
    own.legend = ax.get_legend()
    figure: Any = ax.figure
    # A legend that the user has removed or replaced stays so.
    panels = [each for axes in figure.axes for each in _panels(axes) if each.legend is axes.get_legend()]
    # Only this layout makes room for a legend outside the axes.
    has_room = figure.figure is figure and isinstance(figure.get_layout_engine(), ConstrainedLayoutEngine)
    common = _common(panels) if has_room else {}
    earlier_legends = [legend for legend in figure.legends if legend.get_gid() == _SHARED]
    for legend in earlier_legends:
        legend.remove()
    for each in panels if common or earlier_legends else [own]:
        each.show([entry for entry in each.entries if (entry.text, _look(entry)) not in common])
    if common:
        shared = sorted(common.values(), key=lambda entry: (not entry.is_name, entry.handle is None))
        rename = {old: new for each in panels for old, new in each.rename.items()}
        room, size = figure.get_figwidth() - 0.2, style.text_size(ax)
        legends.fitted(figure.legend, shared, room, size, rename, loc="outside lower center").set_gid(_SHARED)


def _panels(ax: Axes) -> list[_Panel]:
    return [artist for artist in ax.artists if isinstance(artist, _Panel)]


def _common(panels: Sequence[_Panel]) -> dict[tuple[str, Any], Entry]:
    """The marks that have one meaning, and the notes that every panel has; nothing unless a name is repeated."""
    entries = [entry for each in panels for entry in each.entries]
    meanings = Counter(look for look, *_ in {(_look(entry), entry.text, entry.formula) for entry in entries})
    uses = Counter(entry.text for entry in entries)
    common: dict[tuple[str, Any], Entry] = {}
    for entry in entries:
        if uses[entry.text] == len(panels) if entry.handle is None else meanings[_look(entry)] == 1:
            common.setdefault((entry.text, _look(entry)), entry)
    return common if any(entry.is_name and uses[entry.text] > 1 for entry in common.values()) else {}


def _look(entry: Entry) -> Any:
    mark = entry.handle
    if isinstance(mark, Line2D):
        return to_rgba(mark.get_color()), mark.get_linestyle(), None if entry.is_name else mark.get_marker()
    return None if mark is None else mark.get_facecolor()
