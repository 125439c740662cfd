"""A transcript as a labelled dataset, and its print."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import jax
import numpy as np
import xarray as xr

from oljax.core.transcripts import Transcript
from oljax.results import tables

ACTIONS = "action_name"
SIGNS = ["-1", "+1"]
"""The names of a binary classifier's actions."""
_ROUNDS_PRINTED = 40
_WHOLE_VECTOR, _START_OF_VECTOR = 8, 3  # entries

Axes = Mapping[str, Sequence[Any]]


class Replay(xr.Dataset):
    """A dataset that prints with a line for each round."""

    __slots__ = ()

    def __repr__(self) -> str:
        return tables.as_text(*_tabulate(self)) if self._is_transcript() else super().__repr__()

    def _repr_html_(self) -> str:
        return tables.as_html(*_tabulate(self)) if self._is_transcript() else super()._repr_html_()

    def _is_transcript(self) -> bool:
        """Selecting and reducing keep the class, but not always the rounds."""
        rounds = "round" in self.coords and self.sizes.get("round", 0) > 0
        return rounds and "learner" in self.attrs and all("round" in each.dims for each in self.data_vars.values())


def as_dataset(
    transcript: Transcript,
    action_names: Sequence[str] | None,
    score_axes: Mapping[str, Axes],
    about: Mapping[str, Any],
) -> Replay:
    variables: dict[str, Any] = {}
    coords: dict[str, Any] = {"round": np.arange(1, len(transcript.loss) + 1)}
    if transcript.losses is not None:
        coords[ACTIONS] = np.asarray(action_names or range(transcript.losses.shape[1]))

    def add(name: str, tree: Any, *, by_action: bool = False, axes: Axes | None = None) -> list[str]:
        added, axes = [], axes or {}
        coords.update({axis: np.asarray(labels) for axis, labels in axes.items()})
        for key, values in _leaves(name, tree):
            while key in variables or key in coords:
                key += "_"
            dims = list(axes) or [f"{key}_axis{axis}" for axis in range(values.ndim - 1)]
            if by_action and ACTIONS in coords and values.shape[1:] == coords[ACTIONS].shape:
                dims = [ACTIONS]
            variables[key] = (["round", *dims], values)
            added.append(key)
        return added

    for name in ("context", "probabilities", "action", "label", "losses", "loss"):
        add(name, getattr(transcript, name), by_action=name in ("probabilities", "losses"))
        if name == "context" and transcript.point_names:
            add("point", np.array(transcript.point_names)[transcript.context])
    groups: dict[str, list[str]] = {"revealed": [], "diagnostics": [], "scores": []}
    for name, shown in transcript.revealed.items():
        groups["revealed"] += add(f"revealed_{name}", shown, by_action=True)
    for name, values in transcript.diagnostics.items():
        # A classifier's vectors are over hypotheses or features, even when there are two of them.
        taken = name in variables or name in transcript.scores
        axes, key = (transcript.diagnostic_axes or {}).get(name, {}), f"learner_{name}" if taken else name
        groups["diagnostics"] += add(key, values, by_action=transcript.label is None and not axes, axes=axes)
    about = dict(about)
    for name, values in transcript.scores.items():
        groups["scores"] += add(f"total_{name}" if name in variables else name, values, axes=score_axes.get(name))
        if name == about["metric"]:
            about["metric"] = groups["scores"][-1]
    return Replay(variables, coords, attrs={**about, **groups, "action_names": list(action_names or ())})


def _leaves(name: str, tree: Any) -> Iterator[tuple[str, np.ndarray]]:
    for path, leaf in jax.tree.leaves_with_path(tree):
        inner = jax.tree_util.keystr(path, simple=True, separator="_")
        yield f"{name}_{inner}" if inner else name, np.asarray(leaf)


def _tabulate(replay: Replay) -> tuple[str, list[tables.Table]]:
    rounds, half = replay.sizes["round"], _ROUNDS_PRINTED // 2
    cut = rounds > _ROUNDS_PRINTED
    shown = replay.isel(round=np.r_[:half, rounds - half : rounds]) if cut else replay
    columns, repeats = {"round": [f"{t:,}" for t in shown["round"].values]}, []
    left = _hypotheses_left(replay)
    told_otherwise = ["version_space"] * bool(left) + ["context"] * ("point" in replay)
    for name in shown.drop_vars(told_otherwise, errors="ignore").data_vars:
        same = str(name).removeprefix("revealed_")
        if same != name and same in replay and replay[same].equals(replay[name]):
            repeats.append(same)
        else:
            columns[str(name)] = _column(str(name), shown)
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    notes = [f"Revealed to the learner: {', '.join(repeats)}."] if repeats else []
    if cut:
        rows.insert(half, ["..."] * len(columns))
        notes.append(f"{rounds - 2 * half:,} rounds are left out; see them with .sel(round=slice(first, last)).")
    heading = f"{replay.attrs['learner']} against {replay.attrs['environment']}, game {replay.attrs['game']}"
    return heading, [tables.Table(list(columns), rows, notes), *left]


def _hypotheses_left(replay: xr.Dataset) -> list[tables.Table]:
    """The version space in the first round, and in each round that starts with another."""
    if "version_space" not in replay or replay["version_space"].dims != ("round", "hypothesis"):
        return []
    masks, names, rounds = (replay[name].values for name in ("version_space", "hypothesis", "round"))
    changes = np.flatnonzero(np.r_[True, (masks[1:] != masks[:-1]).any(axis=1)])
    rows = [[f"{rounds[row]:,}", ", ".join(map(str, names[masks[row] > 0])) or "none"] for row in changes]
    return [tables.Table(["before round", "hypotheses left"], rows, [])]


def _column(name: str, replay: xr.Dataset) -> list[str]:
    variable, names = replay[name].transpose("round", ...), list(replay.attrs.get("action_names", ()))
    actions = replay["action"].values if "action" in replay and replay["action"].dtype.kind == "i" else None
    if name == "action" and names and actions is not None:
        return [names[action] for action in actions]
    if name in ("label", "revealed_label") and names == SIGNS and variable.ndim == 1:
        return [f"{label:+g}" if abs(label) == 1 else _entry(label) for label in variable.values]
    if variable.dims == ("round", ACTIONS) and actions is not None:
        # By label, since a selection may have dropped or reordered the actions.
        places = {label: place for place, label in enumerate(replay[ACTIONS].values.tolist())}
        labels = [names[action] if names else action for action in actions]
        return [_entry(row, places.get(label), label) for row, label in zip(variable.values, labels, strict=True)]
    return [_entry(values) for values in variable.values]


def _entry(values: np.ndarray, played: int | None = None, action: Any = None) -> str:
    """A long vector is cut, but keeps the entry at `played`, under the name of its `action`."""
    if values.ndim == 0:
        return tables.short(values.item()) if values.dtype.kind == "f" else str(values)
    cut = values.size > _WHOLE_VECTOR
    entries = [_brief(entry) for entry in values.ravel()[: _START_OF_VECTOR if cut else None].tolist()]
    entries += ["..."] * cut
    if played is not None and cut and played >= _START_OF_VECTOR:
        entries.append(f"{action}: {_brief(values[played].item())}")
    return f"[{' '.join(entries)}]"


def _brief(number: float) -> str:
    """Three digits, but a count or a large total in full, so that it can be seen to change."""
    return f"{number:.0f}" if 999.5 <= abs(number) < 1e10 else f"{number:z.3g}"
