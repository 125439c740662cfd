"""Drawing a complete binary tree whose root is node 1."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from oljax.core import checks

_LONGEST_NAME = 20
_LETTER, _MARGIN = 0.63, 1.8  # widths, in font sizes
_POINT, _HYPOTHESIS = "#CDE4F2", "#FBE3C4"


def draw_tree(names: Mapping[int, str], inner_nodes: int, title: str, ax: Axes | None, inches: float | None) -> Axes:
    """The names of a level are as large as the font in force, or else as fits."""
    inches = checks.figure_width(inches, ax)
    texts = {node: _shortened(name) for node, name in names.items()}
    levels, font = len(texts).bit_length(), plt.rcParams["font.size"]
    # Each node of a level has the same room.
    widths = [
        2**level * (_MARGIN + _LETTER * max(len(texts[node]) for node in range(2**level, 2 ** (level + 1))))
        for level in range(levels)
    ]
    if ax is None:
        width = inches or max(4, 0.8 * font * max(widths) / 72)
        ax = plt.figure(figsize=(width, (3.6 + 5 * levels) * font / 72), layout="constrained").add_subplot()
        room = 72.0 * width
    else:
        room = 72 * ax.bbox.width / ax.figure.dpi
    for node, text in texts.items():
        box = {"boxstyle": "round,pad=0.25", "facecolor": _POINT if node <= inner_nodes else _HYPOTHESIS, "lw": 0}
        look = {"size": min(font, room / widths[node.bit_length() - 1]), "color": "black", "bbox": box}
        ax.text(*_place(node), text, ha="center", va="center", parse_math=False, usetex=False, **look)
        if node > 1:
            (x0, y0), (x1, y1), label = _place(node // 2), _place(node), {2: "label -1", 3: "label +1"}.get(node)
            ax.plot([x0, x1], [y0, y1], "-" if node % 2 else "--", color="0.5", linewidth=1, label=label)
    ax.set(xlim=(0, 1), ylim=(0.6 - levels, 0.4), title=title)
    ax.set_axis_off()
    if levels > 1:
        ax.legend(frameon=False, fontsize="small", loc="upper right")
    return ax


def _place(node: int) -> tuple[float, int]:
    level = node.bit_length() - 1
    return (node - 2**level + 0.5) / 2**level, -level


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
