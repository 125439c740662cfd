"""Losses from a table."""

from collections.abc import Iterable
from typing import Any

import equinox as eqx
import jax.numpy as jnp
from jax import Array

from oljax.core import checks
from oljax.core.metrics import Metric
from oljax.core.outcomes import Losses
from oljax.core.protocol import Environment
from oljax.core.spec import Facts, Spec
from oljax.experts.environments.switching_regret import check_switches, switching_metrics


class RecordedLosses(Environment):
    """Replay a rounds x experts table in every game, or a games x rounds x experts stack with a table for each game.

    Args:
        losses: an array, nested lists or a DataFrame.
        names: the experts' names; by default a DataFrame's columns.
        loss_range: the least and the greatest loss allowed, which default tunings and bounds scale with.
        switches: offer `switching_regret`, against the best sequence of experts with at most so many switches.

    >>> table = ol.experts.RecordedLosses([[0, 7], [3, 5]], loss_range=(0, 10))
    >>> ol.simulate(ol.experts.FollowTheLeader(), table, games=1).final().item()
    3.5
    """

    losses: Any
    low: float = eqx.field(repr=False)
    high: float = eqx.field(repr=False)
    names: tuple[str, ...] | None = eqx.field(static=True, repr=False)
    switches: int | None = eqx.field(static=True)

    def __init__(
        self,
        losses: Any,
        names: Iterable[Any] | None = None,
        loss_range: tuple[float, float] = (0, 1),
        switches: int | None = None,
    ) -> None:
        self.switches = check_switches(switches)
        self.low, self.high = checks.interval("loss_range", loss_range)
        table, self.names = read_table("losses", losses, "loss_range", (self.low, self.high), names, "expert")
        whole = table.dtype.kind != "f"
        binary = whole and not checks.is_traced((table, loss_range)) and (self.low, self.high) == (0, 1)
        self.losses = table.astype(bool if binary else float) if whole else table

    @property
    def rounds(self) -> int:
        return self.losses.shape[-2]

    @property
    def games(self) -> int | None:
        return len(self.losses) if self.losses.ndim == 3 else None

    def spec(self, rounds: int) -> Spec:
        binary, facts = bool(self.losses.dtype == bool), Facts(switches=self.switches)
        return Spec(self.losses.shape[-1], rounds, self.low, self.high, binary=binary, names=self.names, facts=facts)

    def metrics(self, spec: Spec) -> list[Metric]:
        return [*super().metrics(spec), *switching_metrics(spec)]

    def init(self, spec: Spec, key: Array, game: Array) -> Array | None:
        return None if self.games is None else game

    def respond(self, state: Array | None, t: Array, context: None, forecast: None, noise: Array) -> Losses:
        return Losses(jnp.asarray(self.losses)[t if state is None else (state, t)])


def read_table(
    name: str, value: Any, range_name: str, ends: tuple[Any, Any], names: Iterable[Any] | None, axis: str
) -> tuple[Any, tuple[str, ...] | None]:
    """A table, or a stack of them, whose entries lie between the ends; and the names of its columns."""
    table, (low, high) = checks.array(name, value, ("round", axis), ("game", "round", axis)), ends
    wanted = f"each must be a number in {range_name}" + ("" if checks.is_traced(ends) else f"=({low:g}, {high:g})")
    checks.cells(name, table, (table >= low) & (table <= high), ("game", "row", "column"), wanted)
    return table, checks.names(getattr(value, "columns", None) if names is None else names, table.shape[-1], f"{axis}s")
