"""One game as a pure function."""

import functools
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array, lax

from oljax.core import checks, streams
from oljax.core.failures import Status
from oljax.core.feedback import Feedback
from oljax.core.game import Game, State
from oljax.core.host import host_errors
from oljax.core.pairing import MetricChoice, asked_metrics, pair
from oljax.core.parts import Structure, split, to_device
from oljax.core.protocol import Environment, Learner
from oljax.core.transcripts import Transcript, recorded_step

_BLOCK = 64


class Played(eqx.Module):
    """The final scores by name, the learner's final state, the game's status and, if recorded, its transcript."""

    scores: dict[str, Array]
    state: Any
    status: Status
    transcript: Transcript | None


def play(
    learner: Learner,
    environment: Environment,
    *,
    rounds: int | None = None,
    key: Array,
    game: Any = 0,
    feedback: Feedback | None = None,
    metrics: MetricChoice = None,
    record: bool = False,
) -> Played:
    """Play one game. Works under `jax.jit`, `jax.vmap` and `jax.grad`.

    With `key=jax.random.key(seed)`, the draws are those of game number `game` in `simulate(..., seed=seed)`.
    By default only the environment's headline metric is computed. A failure raises `GameError`; under a JAX
    transformation nothing can be raised, so the scores become NaN (-1 for counts) and `status` says why.

    >>> losses = ol.experts.RecordedLosses([[1, 0], [1, 0], [0, 1]])
    >>> played = ol.play(ol.experts.FollowTheLeader(), losses, key=jax.random.key(0), record=True)
    >>> float(played.scores["regret"]), played.transcript.probabilities.tolist()
    (0.5, [[0.5, 0.5], [0.0, 1.0], [0.0, 1.0]])
    """
    if not eqx.is_array(key):
        raise TypeError(f"key must be a JAX key such as jax.random.key(0), not {key!r}")
    pairing = pair(learner, environment, feedback, rounds)
    if not checks.is_traced(game):
        game = checks.count("game", game, 0, (environment.games or checks.MAX_COUNT) - 1)
    structure, numbers = split(pairing.game(asked_metrics(metrics) or list(pairing.offered)[:1]))
    with host_errors():
        played = _play(structure, pairing.spec.horizon, bool(record), list(map(to_device, numbers)), key, game)
        if not checks.is_traced(played.status):
            played.status.raise_if_failed(type(learner).__name__, [game])
    return played


@functools.partial(jax.jit, static_argnums=(0, 1, 2))
@jax.default_matmul_precision("highest")
def _play(structure: Structure, rounds: int, record: bool, numbers: list[Array], key: Array, index: Array) -> Played:
    game: Game = structure.fill(numbers)
    stream = streams.Stream(streams.key_words(key), index.astype(jnp.int32))

    def one_round(state: State, inputs: tuple[Array, Any]) -> tuple[State, Transcript | None]:
        return recorded_step(game, state, *inputs) if record else (game.step(state, *inputs)[0], None)

    def block(state: State, start: Array, length: int = _BLOCK) -> tuple[State, Transcript | None]:
        times = start + jnp.arange(length, dtype=jnp.int32)
        return lax.scan(one_round, state, (times, game.draw_block(stream, times)))

    # Lengths are static, as reverse-mode differentiation requires: whole blocks, then the rest.
    state, pieces = game.init(stream), []
    whole = rounds - rounds % _BLOCK
    if whole:
        state, blocks = lax.scan(block, state, jnp.arange(0, whole, _BLOCK, dtype=jnp.int32))
        pieces.append(jax.tree.map(lambda leaf: leaf.reshape(whole, *leaf.shape[2:]), blocks))
    if whole < rounds:
        state, rest = block(state, jnp.int32(whole), rounds - whole)
        pieces.append(rest)

    def spoil(score: Array) -> Array:
        return jnp.where(state.status.ok, score, jnp.nan if jnp.issubdtype(score.dtype, jnp.floating) else -1)

    transcript = jax.tree.map(lambda *leaves: jnp.concatenate(leaves), *pieces)
    return Played(jax.tree.map(spoil, game.read(state)), state.learner, state.status, transcript)
