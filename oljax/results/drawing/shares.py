"""Weights and shares of pulls over time, stacked."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from oljax.results.drawing import style
from oljax.results.drawing.legends import Entry, add_legend, note

if TYPE_CHECKING:
    import xarray as xr

_FILLS = (*style.COLOURS[:6], "#F0E442", "0.3")
_POINTS = 1000


def draw_shares(
    ax: Axes, rounds: np.ndarray, shares: np.ndarray, names: Sequence[Any], what: str, notes: Sequence[str] = ()
) -> None:
    """`shares` is over (round, name). Past eight names, those that never hold much are merged."""
    texts, colours = [str(name) for name in names], list(_FILLS)
    if len(texts) > len(_FILLS):
        ranked = np.argsort(-(shares.max(0) + shares.mean(0)), kind="stable")
        kept, rest = np.sort(ranked[: len(_FILLS) - 1]), ranked[len(_FILLS) - 1 :]
        shares = np.column_stack([shares[:, kept], shares[:, rest].sum(1)])
        texts, colours[-1] = [*(texts[place] for place in kept), f"{len(rest):,} others"], "0.8"
    if len(rounds) == 1:
        rounds, shares = rounds + np.array([-0.5, 0.5]), np.repeat(shares, 2, axis=0)
    areas = ax.stackplot(rounds, shares.T, colors=colours, linewidth=0)
    ax.set(xlim=(rounds[0], rounds[-1]), ylim=(0, 1))
    style.label_axes(ax, "round" if ax.xaxis.get_tick_params().get("labelbottom", True) else "", what)
    style.number_ticks(ax.xaxis, whole=True)
    entries = [Entry(area, text, is_name=True) for area, text in zip(areas, texts, strict=True)]
    add_legend(ax, [*entries, *map(note, notes)])


def weights_of(replay: "xr.Dataset") -> np.ndarray | None:
    """The learner's distribution in each round, or its point if that lies on the simplex."""
    if "probabilities" in replay:
        return replay["probabilities"].values
    if "action" in replay and (points := replay["action"].values).ndim == 2:
        return points if _on_simplex(points) else None
    return None


def _on_simplex(points: np.ndarray) -> bool:
    return bool(points.min() >= 0 and np.allclose(points.sum(1), 1, atol=1e-3))


def _hypothesis_weights(replay: "xr.Dataset") -> np.ndarray | None:
    """Normalised, as learners keep them relative to the largest. Those behind an activation belong to features."""
    if "label" not in replay or "weights" not in replay or "activation" in replay:
        return None
    weights = replay["weights"].values
    if weights.ndim != 2 or weights.min() < 0 or not weights.any(1).all():
        return None
    return weights / weights.sum(1, keepdims=True)


def action_names(replay: "xr.Dataset", count: int) -> list[str]:
    pattern = "action {}" if "losses" in replay else "x[{}]"
    return list(replay.attrs["action_names"]) or [pattern.format(place) for place in range(count)]


def draw_weights(ax: Axes, replay: "xr.Dataset", notes: Sequence[str] = ()) -> None:
    """A learner that gives no distribution is shown by the share of each action so far."""
    rounds, weights = replay["round"].values, weights_of(replay)
    names = None
    if (own := _hypothesis_weights(replay)) is not None:
        # The hypotheses' weights say more than the two labels' shares do.
        weights, names = own, [f"hypothesis {place}" for place in range(own.shape[1])]
    starts = block_starts(ax, len(rounds))
    sizes = np.diff(starts, append=len(rounds))
    if weights is not None:
        shares = np.add.reduceat(weights, starts, dtype=float) / sizes[:, None]
        what = "probability" if "probabilities" in replay and names is None else "weight"
        notes = [*notes, f"means over up to {sizes.max():,} rounds"] if sizes.max() > 1 else notes
        # Each value holds for its own rounds, and is not a slope towards the next.
        x = np.column_stack([rounds[starts] - 0.5, rounds[starts] + sizes - 0.5]).ravel()
        shares = np.repeat(shares, 2, axis=0)
    elif "action" in replay and "losses" in replay:
        counts = np.zeros((len(starts), replay["losses"].shape[1]))
        np.add.at(counts, (np.repeat(np.arange(len(starts)), sizes), replay["action"].values), 1)
        x, what = rounds[starts + sizes - 1], "share of actions so far"
        shares = counts.cumsum(0) / x[:, None]
    else:
        raise ValueError(f"{replay.attrs['learner']} plays no weights and no choice of actions; use plot_replay")
    draw_shares(ax, x, shares, names or action_names(replay, shares.shape[1]), what, notes)


def block_starts(ax: Axes, rounds: int, blocks: int = _POINTS) -> np.ndarray:
    """Where to cut a long game, so that the blocks look equally wide."""
    if rounds <= blocks:
        return np.arange(rounds)
    if ax.get_xscale() == "log":
        return np.unique(np.geomspace(1, rounds, blocks, endpoint=False).astype(int)) - 1
    return np.arange(0, rounds, -(-rounds // blocks))
