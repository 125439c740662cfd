"""Play each round by hand and in a compiled batch, and compare."""

from collections.abc import Callable, Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.core import streams
from oljax.core.game import Game, State
from oljax.core.outcomes import Turn
from oljax.core.parts import split, to_device
from oljax.engine.batching import games_last

# A few rounds take no time, so optimising their code would be most of the cost.
QUICK_TO_COMPILE: dict[str, Any] = {"xla_backend_optimization_level": 0, "xla_cpu_parallel_codegen_split_count": 1}
if jax.__version_info__ < (0, 11):
    QUICK_TO_COMPILE["xla_cpu_use_fusion_emitters"] = False


def agreed_turns(game: Game, seed: int, indices: np.ndarray) -> Iterator[tuple[State, Turn]]:
    """Each round's turn and the state after it, from each game in rotation, once both ways of playing it agree."""
    structure, numbers = split(game)
    numbers, words = list(map(to_device, numbers)), to_device(streams.seed_words(seed))

    def start(numbers: Any, index: Array) -> tuple[State, None]:
        return structure.fill(numbers).init(streams.Stream(words, index)), None

    def step(numbers: Any, index: Array, state: State, t: Array) -> tuple[Any, tuple[State, Turn]]:
        game = structure.fill(numbers)
        state, turn = game.step(state, t, game.draw(streams.Stream(words, index), t))
        return (state, turn.play, game.read(state)), (state, turn)

    states = _batched(start, [False, True])(numbers, indices)
    _by_hand("init", start, (numbers, _lane(indices, 0)), _lane(states, 0))
    advance = _batched(step, [False, True, True, False])
    for played in range(int(game.spec.horizon)):
        t, lane = to_device(np.int32(played)), played % len(indices)
        after = advance(numbers, indices, states, t)
        after[0].status.raise_if_failed(type(game.learner).__name__, indices.tolist())
        # Both ways start from the same state, so that rounding cannot build up.
        yield _by_hand(f"round {played + 1}", step, (numbers, *_lane((indices, states), lane), t), _lane(after, lane))
        states = after[0]


def _batched(function: Callable[..., Any], batched: list[bool]) -> Callable[..., Any]:
    return jax.jit(games_last(lambda *args: function(*args)[0], batched), compiler_options=QUICK_TO_COMPILE)


def _by_hand(where: str, function: Callable[..., Any], args: Any, in_a_batch: Any) -> Any:
    """Hold the first of `function`'s two results to that of the batch, and return the second."""
    eager, other = function(*args)
    if difference := _difference(eager, in_a_batch):
        # The ways in between cost a compilation, so they are tried only to name the cause.
        require_same(f"{where}, repeated", eager, function(*args)[0])
        require_same(f"{where}, eager and compiled", eager, jax.jit(lambda *args: function(*args)[0])(*args))
        raise AssertionError(f"results differ for {where}, alone and in a batch, {difference}")
    return other


def require_same(what: str, one: Any, other: Any) -> None:
    if difference := _difference(one, other):
        raise AssertionError(f"results differ for {what}, {difference}")


def _difference(one: Any, other: Any) -> str | None:
    for (path, mine), theirs in zip(jax.tree.leaves_with_path(one), jax.tree.leaves(other), strict=True):
        mine, theirs = (np.asarray(jax.random.key_data(leaf) if _is_key(leaf) else leaf) for leaf in (mine, theirs))
        close = np.allclose(mine, theirs, 1e-4, 1e-5) if mine.dtype.kind == "f" else np.array_equal(mine, theirs)
        if not close:
            return f"at {jax.tree_util.keystr(path)}: {mine} and {theirs}"
    return None


def _lane(tree: Any, lane: int) -> Any:
    """Cut on the host, since JAX would compile a slice for each shape."""
    return jax.tree.map(lambda x: x[..., lane] if _is_key(x) else jax.device_put(np.asarray(x)[..., lane]), tree)


def _is_key(leaf: Any) -> bool:
    return isinstance(leaf, Array) and jnp.issubdtype(leaf.dtype, jax.dtypes.prng_key)
