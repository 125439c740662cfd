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
from oljax.core.game import Game, Noise, State
from oljax.core.host import host_errors
from oljax.core.pairing import MetricChoice, asked_metrics, pair
from oljax.core.parts import Structure, split, to_device
from oljax.core.protocol import Environment, Learner
from oljax.core.transcripts import Transcript, recorded_step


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

    def one_round(carry: tuple[Array, State, Noise], _: None) -> tuple[tuple[Array, State, Noise], Transcript | None]:
        t, state, noise = carry
        state, transcript = recorded_step(game, state, t, noise) if record else (game.step(state, t, noise)[0], None)
        return (t + 1, state, game.draw(stream, t + 1)), transcript

    # Noise is drawn a round ahead: within its own round, XLA would draw it again for each reader.
    start = jnp.int32(0), game.init(stream), game.draw(stream, jnp.int32(0))
    (_, state, _), transcript = lax.scan(one_round, start, length=rounds)

    def spoil(score: Array) -> Array:
        return jnp.where(state.status.ok, score, jnp.nan if jnp.issubdtype(score.dtype, jnp.floating) else -1)

    return Played(jax.tree.map(spoil, game.read(state)), state.learner, state.status, transcript)
