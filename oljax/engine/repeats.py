"""Work that a round does twice, found in its traced equations."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from jax.extend.core import Literal


def signature(eqn: Any, label: Callable[[Any], Hashable]) -> Hashable:
    """Equations with one signature give the same values, if variables with one label hold the same."""
    inputs = ((x.aval, np.asarray(x.val).tobytes()) if isinstance(x, Literal) else label(x) for x in eqn.invars)
    return id(eqn) if eqn.effects else (eqn.primitive, *eqn.params.items(), *inputs)


def first_twins(start: Any, step: Any, leaves: int, place: int) -> tuple[int, ...]:
    """For each leaf of the state, the first that always equals it, as a learner's totals often equal a score's.

    The state is the first `leaves` outputs of both jaxprs, and the inputs of `step` from `place` on. Leaves that start
    equal are taken to stay so, and are then parted until a round keeps every group together.
    """
    groups = _firsts(_output_labels(start, range(len(start.invars)))[:leaves])
    while True:
        inputs: list[Hashable] = list(range(len(step.invars)))
        inputs[place : place + leaves] = [place + group for group in groups]
        parted = _firsts(list(zip(groups, _output_labels(step, inputs), strict=True)))
        if parted == groups:
            return groups
        groups = parted


def _output_labels(jaxpr: Any, inputs: Sequence[Hashable]) -> list[Hashable]:
    labels: dict[Any, Hashable] = {var: var for var in jaxpr.constvars} | dict(zip(jaxpr.invars, inputs, strict=True))
    first_outputs: dict[Hashable, Any] = {}
    for eqn in jaxpr.eqns:
        labels.update(zip(eqn.outvars, first_outputs.setdefault(signature(eqn, labels.get), eqn.outvars), strict=True))
    return [object() if isinstance(var, Literal) else labels[var] for var in jaxpr.outvars]


def _firsts(labels: Sequence[Hashable]) -> tuple[int, ...]:
    places: dict[Hashable, int] = {}
    return tuple(places.setdefault(label, place) for place, label in enumerate(labels))
