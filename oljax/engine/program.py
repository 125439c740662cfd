"""The compiled code of a tile: start its games, and advance them by a stretch of rounds."""

import functools
import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from oljax.core import streams
from oljax.core.game import Game, State
from oljax.core.parts import Structure
from oljax.core.transcripts import Transcript, recorded_step
from oljax.engine.batching import games_first, games_last
from oljax.engine.footprint import twin_leaves
from oljax.engine.tiling import NARROW, Tiling

_Packed = dict[int, Array]
_Carry = tuple[Array, Array, _Packed, Any]  # the round, the next checkpoint's slot, the state and the curves


class Tile(NamedTuple):
    """Games in progress. `curves` holds each score at each checkpoint, with checkpoints on the first axis."""

    seed: Array
    indices: Array
    state: State
    curves: dict[str, Array]


class Program(NamedTuple):
    start: Callable[..., Tile]
    advance: Callable[..., tuple[Tile, dict[str, Array]]]
    transcribe: Callable[..., Transcript]
    compiling: threading.Lock


@functools.lru_cache(maxsize=256)
def compile_program(structure: Structure, tiling: Tiling, slots: int, platform: str) -> Program:
    """Seeds, rates, horizons and checkpoints are arguments, so new ones reuse the compiled code."""

    def jit(function: Callable[..., Any], **options: Any) -> Any:
        traced = jax.default_matmul_precision("highest")(functools.partial(function, structure, tiling))
        return jax.jit(traced, compiler_options=_cpu_options(tiling) if platform == "cpu" else None, **options)

    start, transcribe = functools.partial(_start, slots=slots), functools.partial(_transcribe, length=slots)
    return Program(jit(start), jit(_advance, donate_argnums=1), jit(transcribe), threading.Lock())


def _cpu_options(tiling: Tiling) -> dict[str, Any]:
    skipped_passes = ["cpu-parallel-task-assigner"]  # every core already has its own tile
    if not tiling.tiny:
        # Keep barriers through fusion, so that a value behind one is computed once. The pass that compiles a tiny
        # loop as one kernel cannot read them.
        skipped_passes += ["cse_barrier_expander", "small-while-loop-hoisting"]
    if tiling.flat_sums:
        skipped_passes.append("tree_reduction_rewriter")
    in_sequence = {"xla_cpu_scheduler_type": "CPU_SCHEDULER_TYPE_MEMORY_OPTIMIZED"}  # less overhead for each kernel
    return {
        **(in_sequence if tiling.width <= NARROW else {}),
        "xla_cpu_prefer_vector_width": 512,
        "xla_cpu_experimental_ynn_fusion_type": "",  # reductions handed to a library fuse with nothing
        "xla_cpu_copy_insertion_use_region_analysis": True,  # spares a copy of the state in each round
        "xla_disable_hlo_passes": ",".join(skipped_passes),
    }


def _over_games(tiling: Tiling, function: Callable[..., Any], batched: Sequence[bool]) -> Callable[..., Any]:
    return (games_last if tiling.games_last else games_first)(function, batched)


def _start(structure: Structure, tiling: Tiling, numbers: list[Array], seed: Array, indices: Array, slots: int) -> Tile:
    game: Game = structure.fill(numbers)

    def start_one(index: Array) -> tuple[State, dict[str, Array]]:
        state = game.init(streams.Stream(seed, index))
        return state, game.read(state, final=False)

    state, scores = _over_games(tiling, start_one, [True])(indices)
    return Tile(seed, indices, state, {name: jnp.zeros((slots, *x.shape), x.dtype) for name, x in scores.items()})


def _advance(
    structure: Structure, tiling: Tiling, numbers: list[Array], tile: Tile, checkpoints: Array, stretch: Array
) -> tuple[Tile, dict[str, Array]]:
    """Play the rounds from `stretch[0]` up to `stretch[1]`; also return the scores there, with games first."""
    game: Game = structure.fill(numbers)
    block, (first, stop) = tiling.block, stretch
    # Of the leaves that are always equal, the loops carry one.
    twins, shape = twin_leaves(structure, numbers), jax.tree.structure(tile.state)

    def packed(state: State) -> _Packed:
        return {place: leaf for place, leaf in enumerate(jax.tree.leaves(state)) if twins[place] == place}

    def whole(state: _Packed) -> State:
        return jax.tree.unflatten(shape, [state[place] for place in twins])

    step = _over_games(tiling, lambda state, t, x: packed(game.step(whole(state), t, x)[0]), [True, False, True])
    read = _over_games(tiling, lambda state: game.read(whole(state), final=False), [True])
    draw = _over_games(tiling, game.draw_block, [True, False])
    stream = _over_games(tiling, functools.partial(streams.Stream, tile.seed), [True])(tile.indices)

    def play_block(carry: _Carry) -> _Carry:
        origin = carry[0] - carry[0] % block
        block_end = origin + jnp.minimum(block, stop - origin)
        noise = draw(stream, origin + jnp.arange(block, dtype=jnp.int32))
        if not tiling.games_last:
            noise = jax.tree.map(lambda leaf: jnp.swapaxes(leaf, 0, 1), noise)

        def play_round(t: Array, state: _Packed) -> _Packed:
            place = (t - origin).astype(jnp.uint32)
            return step(state, t, jax.tree.map(lambda x: lax.dynamic_index_in_dim(x, place, keepdims=False), noise))

        def play_to_checkpoint(carry: _Carry) -> _Carry:
            t, slot, state, curves = carry
            end = jnp.minimum(block_end, checkpoints[slot])
            state = lax.fori_loop(t, end, play_round, state)
            # Reading can be dear, as when it solves for the best point. The slot is overwritten until it is due.
            due = end == checkpoints[slot]
            scores = lax.cond(due, read, lambda _: jax.tree.map(lambda x: jnp.zeros_like(x[0]), curves), state)
            curves = jax.tree.map(lambda curve, x: lax.dynamic_update_index_in_dim(curve, x, slot, 0), curves, scores)
            return end, slot + due.astype(jnp.int32), state, curves

        return lax.while_loop(lambda carry: carry[0] < block_end, play_to_checkpoint, carry)

    passed = (checkpoints <= first).sum(dtype=jnp.int32)
    *_, state, curves = lax.while_loop(
        lambda carry: carry[0] < stop, play_block, (first, passed, packed(tile.state), tile.curves)
    )
    scores = _over_games(tiling, game.read, [True])(whole(state))
    if tiling.games_last:
        scores = {name: jnp.moveaxis(score, -1, 0) for name, score in scores.items()}
    return tile._replace(state=whole(state), curves=curves), scores


def _transcribe(
    structure: Structure, tiling: Tiling, numbers: list[Array], tile: Tile, stretch: Array, lane: Array, length: int
) -> Transcript:
    """One lane's rounds over a stretch of at most `length`. The whole tile is played, so that it rounds the same."""
    game: Game = structure.fill(numbers)

    def one_game(state: State, t: Array, index: Array) -> tuple[State, Transcript]:
        return recorded_step(game, state, t, game.draw(streams.Stream(tile.seed, index), t))

    def play_round(state: State, t: Array) -> tuple[State, Transcript]:
        state, record = _over_games(tiling, one_game, [True, False, True])(state, t, tile.indices)
        return state, jax.tree.map(lambda leaf: leaf[..., lane] if tiling.games_last else leaf[lane], record)

    def skip_or_play(state: State, t: Array) -> tuple[State, Transcript]:
        return lax.cond(t < stretch[1], play_round, lambda state, _: (state, blank), state, t)

    blank = jax.tree.map(jnp.zeros_like, jax.eval_shape(play_round, tile.state, stretch[0])[1])
    return lax.scan(skip_or_play, tile.state, stretch[0] + jnp.arange(length, dtype=jnp.int32))[1]
