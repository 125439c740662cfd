"""A game, round by round."""

from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from oljax.core.calling import call
from oljax.core.game import Game, Noise, State
from oljax.core.streams import Stream


class Transcript(eqx.Module):
    """Every array has a leading axis of rounds. What a game lacks is None.

    `revealed` is what the feedback rule shows the learner of each round, whenever it arrives. `diagnostics` are the
    learner's own, from the start of the round; `scores` are from its end. Only a replay fills in the names.
    """

    context: Any
    probabilities: Array | None
    action: Any
    loss: Array
    losses: Array | None
    label: Array | None
    revealed: dict[str, Any]
    diagnostics: dict[str, Array]
    scores: dict[str, Array]
    point_names: Any = None
    diagnostic_axes: Any = None


def recorded_step(game: Game, before: State, t: Array, noise: Noise) -> tuple[State, Transcript]:
    state, turn = game.step(before, t, noise)
    diagnostics = call(game.learner, "diagnostics", before.learner, t, turn.context)
    return state, Transcript(
        context=turn.context,
        probabilities=turn.play.probabilities,
        action=turn.play.action,
        loss=turn.outcome.paid(turn.play).astype(float),
        losses=None if game.spec.actions is None else turn.outcome.losses().astype(float),
        label=getattr(turn.outcome, "label", None),
        revealed=game.feedback.record(turn, game.learner.needs).observation.shown,
        diagnostics={name: jnp.asarray(value) for name, value in diagnostics.items()},
        scores=game.read(state, final=False),
    )


def transcript_bytes(game: Game) -> int:
    """The size of one round's record, found without playing."""

    def first_round() -> Transcript:
        stream, t = Stream(jnp.zeros(2, jnp.uint32), jnp.zeros((), jnp.int32)), jnp.zeros((), jnp.int32)
        return recorded_step(game, game.init(stream), t, game.draw(stream, t))[1]

    return sum(leaf.size * leaf.dtype.itemsize for leaf in jax.tree.leaves(jax.eval_shape(first_round)))
