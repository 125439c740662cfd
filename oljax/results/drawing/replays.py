"""One game in panels over a shared axis of rounds."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from oljax.results.drawing import shares, style
from oljax.results.drawing.legends import Entry, add_legend, note
from oljax.results.transcripts import SIGNS

if TYPE_CHECKING:
    import xarray as xr

_NAMED_ACTIONS, _DOTTED_ROUNDS, _VECTOR_MARKS = 8, 60, 2000
_NUMBERED_ROUNDS, _RINGED_ROUNDS = 15, 30
_EACH_LOSS, _LOSS_BLOCKS = 250, 50


def draw_replay(replay: "xr.Dataset", player: str, inches: float | None) -> dict[str, Axes]:
    """A panel for the points, the actions, the weights, the loss, each diagnostic that is a number, and the score."""
    weighted = shares.weights_of(replay) is not None
    names = ["context"] * ("context" in replay and replay["context"].ndim == 1)
    names += ["action"] * ("action" in replay and (replay["action"].ndim == 1 or not weighted))
    names += ["weights"] * weighted + ["loss"]
    names += [name for name in replay.attrs["diagnostics"] if replay[name].ndim == 1]
    metric = replay.attrs["metric"]
    names += [name for name in [metric, *replay.attrs["scores"]] if name in replay and replay[name].ndim == 1][:1]
    names = list(dict.fromkeys(names))
    axes = dict(zip(names, style.panels(len(names), inches, 5 + 7.5 * len(names)), strict=True))
    rounds = replay["round"].values
    for name, ax in axes.items():
        if name == "weights":
            shares.draw_weights(ax, replay)
        elif name == "action" and "losses" in replay:
            _choices(ax, replay)
        elif name == "context" and replay[name].dtype.kind in "iu":
            _points(ax, replay)
        else:
            _values(ax, rounds, replay[name].values.reshape(len(rounds), -1), name)
    first, last = axes[names[0]], axes[names[-1]]
    title = f"{player} against {replay.attrs['environment']}, game {replay.attrs['game']}"
    first.set_title(title, fontsize=style.text_size(first), wrap="$" not in title, **style.PLAIN)
    last.set(xlabel="round", xlim=(0.5, rounds[-1] + 0.5))
    style.number_ticks(last.xaxis, whole=True)
    last.figure.align_ylabels()
    return axes


def _marks(ax: Axes, rounds: np.ndarray, values: np.ndarray, **pen: Any) -> Line2D:
    """Marks that would fall on the same spot are drawn once."""
    heights = ((values - values.min()) / (np.ptp(values) or 1) * (_VECTOR_MARKS - 1)).astype(int)
    _, shown = np.unique(rounds * _VECTOR_MARKS // len(rounds) * _VECTOR_MARKS + heights, return_index=True)
    marks = {"marker": "o", "markersize": 3.5} if len(rounds) <= _DOTTED_ROUNDS else {"marker": "|", "mew": 0.5}
    pen = {"linestyle": "none", "color": style.COLOURS[0], "rasterized": len(rounds) > _VECTOR_MARKS, **marks, **pen}
    return ax.plot(rounds[shown], values[shown], **pen)[0]


def _points(ax: Axes, replay: "xr.Dataset") -> None:
    rounds, points = replay["round"].values, replay["context"].values
    _marks(
        ax, rounds, points.astype(float), **({} if len(rounds) <= _DOTTED_ROUNDS else {"marker": ".", "markersize": 2})
    )
    ax.set_ylabel("point" if "label" in replay else "context")
    ax.margins(y=0.3 if len(rounds) <= _NUMBERED_ROUNDS else 0.1)
    style.number_ticks(ax.yaxis, whole=True)
    if len(rounds) <= _NUMBERED_ROUNDS:
        text = {"textcoords": "offset points", "ha": "center", "fontsize": 0.8 * style.text_size(ax), **style.PLAIN}
        for t, point, name in zip(rounds, points, replay.get("point", replay["context"]).values, strict=True):
            ax.annotate(f"{name}", (t, point), (0, 4), **text)


def _choices(ax: Axes, replay: "xr.Dataset") -> None:
    rounds, count = replay["round"].values, replay["losses"].shape[1]
    played = _marks(ax, rounds, replay["action"].values)
    ax.set(ylabel="prediction" if "label" in replay else "action", ylim=(-0.6, count - 0.4))
    if "label" in replay and list(replay.attrs["action_names"]) == SIGNS:
        # A ring around the dot is a right prediction. Where rings would merge, labels get a row of their own.
        ring = {"markersize": 7, "mfc": "none"} if len(rounds) <= _RINGED_ROUNDS else {}
        heights = (replay["label"].values > 0) + (0.0 if ring else 0.3)
        truth = _marks(ax, rounds, heights, color=style.COLOURS[1], **ring)
        ax.set_ylabel("prediction\nand label")
        add_legend(ax, [Entry(played, "prediction", is_name=True), Entry(truth, "label", is_name=True)])
    if count <= _NAMED_ACTIONS:
        ax.set_yticks(range(count), replay.attrs["action_names"] or map(str, range(count)), **style.PLAIN)
    else:
        style.number_ticks(ax.yaxis, whole=True)


def _values(ax: Axes, rounds: np.ndarray, values: np.ndarray, name: str) -> None:
    """`values` is over (round, coordinate)."""
    shown, starts = values[:, : len(style.COLOURS)].astype(float), shares.block_starts(ax, len(rounds), _LOSS_BLOCKS)
    text = style.words(name)
    if name == "loss" and len(rounds) > _EACH_LOSS:
        sizes = np.diff(starts, append=len(rounds))
        rounds, shown = rounds[starts] + (sizes - 1) / 2, np.add.reduceat(shown, starts) / sizes[:, None]
        text = f"loss, mean of {sizes.max():,} rounds"
    marker = "o" if len(rounds) <= _DOTTED_ROUNDS else None
    dots = {"linestyle": "none", "marker": marker or "."} if name in ("loss", "context") else {"marker": marker}
    drawn = [
        ax.plot(rounds, column, color=colour, linewidth=1.1, markersize=2.5, **dots)[0]
        for column, colour in zip(shown.T, style.COLOURS, strict=False)
    ]
    ax.set_ylabel(style.wrapped(text, 14), **style.PLAIN)
    whole = bool((shown == shown.round()).all())
    style.number_ticks(ax.yaxis, whole=whole)
    if whole and 0 < shown.min() <= shown.max() / 2:
        ax.update_datalim([(rounds[0], 0)])
    if values.shape[1] > 1:
        more = [note(f"of {values.shape[1]:,} coordinates")] * (values.shape[1] > len(drawn))
        add_legend(ax, [Entry(line, f"x[{place}]", is_name=True) for place, line in enumerate(drawn)] + more)
