"""One game of forecasting, which can go on from table to table."""

import dataclasses
import functools
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from oljax.core import streams
from oljax.core.game import Game, State
from oljax.core.pairing import pair
from oljax.core.parts import Structure, describe, split, to_device
from oljax.core.protocol import Learner
from oljax.core.spec import Facts
from oljax.experts.forecasting.aggregating_algorithm import AggregatingAlgorithm
from oljax.experts.forecasting.forecasts import Forecasts
from oljax.experts.forecasting.outcome import shift_of
from oljax.experts.forecasting.tables import Rows

# A row's kernels are tiny, and handing them between threads can triple the time.
_IN_SEQUENCE = {"xla_cpu_scheduler_type": "CPU_SCHEDULER_TYPE_MEMORY_OPTIMIZED"}


class Played(NamedTuple):
    """For each row, in float64. `loss` and `regret` are NaN where there is no outcome."""

    weights: np.ndarray
    forecast: np.ndarray
    loss: np.ndarray
    regret: np.ndarray


@dataclasses.dataclass(frozen=True)
class Position:
    """A game that has gone through `rows` rows, and learned from `rounds` of them."""

    source: Forecasts
    game: Game
    name: str
    seed: Any
    float64: bool
    state: State | None = None
    rows: int = 0
    rounds: int = 0
    regrets: Any = 0.0  # to each expert

    @staticmethod
    def start(learner: Learner, source: Forecasts, seed: int, float64: bool) -> "Position":
        pairing = pair(learner, source, None, None)
        # Later rows may have gaps, and larger losses, even if these do not.
        spec = pairing.spec.replace(sleeping=True, facts=Facts())
        player = source.adapt(learner, spec).prepare(spec)
        game = dataclasses.replace(pairing.game([]), learner=player, spec=spec.unbounded())
        return Position(source, game, describe(learner), streams.seed_words(seed), float64)

    def play(self, rows: Rows) -> tuple["Position", Played]:
        if isinstance(self.game.learner, AggregatingAlgorithm):
            self.game.learner.check_outcomes(rows)
        table = rows, np.arange(len(rows.known))
        game = eqx.tree_at(lambda game: (game.environment.rows, game.environment.places), self.game, table)
        with jax.enable_x64(self.float64):
            structure, numbers = split(game)
            numbers = list(map(to_device, numbers))
            # Started apart, so that going on runs the same code and rounds in the same way.
            state = _start(structure, numbers, self.seed) if self.state is None else self.state
            state, records = _play(structure, numbers, self.seed, state, np.int32(self.rounds))
        state.status.raise_if_failed(self.name, [0])
        weights, shifts, paid = (np.array(each, float) for each in records)
        # Mixed in float64, which keeps all the digits of the table.
        weights /= weights.sum(axis=1, keepdims=True)
        forecast = (np.einsum("te,te...->t...", weights, rows.advice.forecasts).T + shifts.T).T
        regrets = self.regrets + np.where(rows.scored(), paid[:, None] - rows.losses, 0).cumsum(axis=0)
        scores = (np.where(rows.known, each, np.nan) for each in (paid, regrets.max(axis=1)))
        passed, rounds = self.rows + len(paid), self.rounds + int(rows.known.sum())
        after = dataclasses.replace(self, state=state, rows=passed, rounds=rounds, regrets=regrets[-1])
        return after, Played(weights, forecast, *scores)


@functools.partial(jax.jit, static_argnums=0)
def _start(structure: Structure, numbers: list[Array], seed: Array) -> State:
    return structure.fill(numbers).init(streams.Stream(seed, jnp.int32(0)))


@functools.partial(jax.jit, static_argnums=0, compiler_options=_IN_SEQUENCE)
@jax.default_matmul_precision("highest")
def _play(structure: Structure, numbers: list[Array], seed: Array, state: State, rounds: Array) -> Any:
    game, stream = structure.fill(numbers), streams.Stream(seed, jnp.int32(0))

    def one_row(carry: tuple[State, Array], row: tuple[Array, Array]) -> Any:
        (before, t), (place, known) = carry, row
        after, turn = game.step(before._replace(environment=place), t, game.draw(stream, t))
        # A row with no outcome is played against a placeholder, and then forgotten.
        state = jax.tree.map(functools.partial(jnp.where, known), after._replace(environment=None), before)
        record = turn.play.shares(game.spec.size), shift_of(turn.play), turn.outcome.paid(turn.play)
        return (state, t + known.astype(t.dtype)), record

    (state, _), records = lax.scan(one_row, (state, rounds), (game.environment.places, game.environment.rows.known))
    return state, records
