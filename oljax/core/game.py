"""One round of one game. Every way of playing runs this code."""

from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array, lax

from oljax.core.calling import call
from oljax.core.failures import Status
from oljax.core.feedback import Feedback, Record, Records
from oljax.core.metrics import Metric
from oljax.core.outcomes import Outcome, Play, Turn
from oljax.core.protocol import Environment, Learner, has_nan
from oljax.core.spec import Spec
from oljax.core.states import as_state, like
from oljax.core.streams import Role, Stream, Words

BAD_POINT = "the environment showed a point outside its domain"
BAD_DISTRIBUTION = (
    "its distribution has a NaN or a negative entry, or does not sum to 1 (a vector of floats is read as "
    "probabilities; to play the largest of some indices, return ol.random.argmax(noise, indices))"
)
BAD_ACTION = "its action is not one of the game's, or came from comparing a NaN"
BAD_SLEEPER = "it played, or gave a chance to, an action that is not awake"
BAD_LOSS = "the environment gave a loss that is NaN or outside the range stated in its spec"
BAD_SCORE = "a score became NaN"


class State(NamedTuple):
    learner: Any
    environment: Any
    feedback: Any
    scores: tuple[Any, ...]
    status: Status


class Noise(NamedTuple):
    context: Any
    environment: Any
    learner: Any
    action: Any
    second_play: Any
    feedback: Any

    def with_keys(self) -> "Noise":
        return Noise(*(each.key() if isinstance(each, Words) else each for each in self))


class Game(eqx.Module):
    """A checked pairing of learner, environment, feedback and scores."""

    learner: Learner
    environment: Environment
    feedback: Feedback
    metrics: tuple[Metric, ...]
    spec: Spec

    def init(self, stream: Stream) -> State:
        learner = as_state(call(self.learner, "init", self.spec, stream.key(Role.LEARNER_START)))
        environment = as_state(
            call(self.environment, "init", self.spec, stream.key(Role.ENVIRONMENT_START), stream.game)
        )
        feedback = None
        if type(self.feedback).init is not Feedback.init:
            blank = self._blank_record(learner, environment, stream)
            feedback = as_state(call(self.feedback, "init", self.spec, stream.key(Role.FEEDBACK_START), blank))
        scores = as_state(tuple(call(metric, "init", self.spec) for metric in self.metrics))
        reasons = (
            BAD_POINT,
            BAD_DISTRIBUTION,
            BAD_ACTION,
            BAD_SLEEPER,
            BAD_LOSS,
            *self.learner.failures(learner),
            BAD_SCORE,
        )
        return State(learner, environment, feedback, scores, Status.start(reasons))

    def draw(self, stream: Stream, t: Array) -> Noise:
        """One round's noise. Callers draw a block of rounds ahead: inside the round, XLA remakes it for each reader."""

        def drawn(part: Any, method: str, role: Role) -> Any:
            words = stream.words(role, t)
            noise = call(part, method, key := words.key())
            return words if noise is key else noise

        return Noise(
            context=drawn(self.environment, "draw_context", Role.CONTEXT),
            environment=drawn(self.environment, "draw", Role.ENVIRONMENT),
            learner=drawn(self.learner, "draw", Role.LEARNER),
            action=stream.words(Role.ACTION, t),
            second_play=drawn(self.learner, "draw", Role.SECOND_PLAY) if self.environment.adaptive else None,
            feedback=drawn(self.feedback, "draw", Role.FEEDBACK),
        )

    def draw_block(self, stream: Stream, times: Array) -> Noise:
        return jax.vmap(lambda t: self.draw(stream, t))(times)

    def step(self, state: State, t: Array, noise: Noise) -> tuple[State, Turn]:
        noise = noise.with_keys()
        turn = self._turn(state.learner, state.environment, t, noise)
        feedback, records = call(self.feedback, "deliver", state.feedback, turn, self.learner.needs, noise.feedback)
        learner = self._learn(state.learner, records)
        environment = call(self.environment, "update", state.environment, t, turn.context, turn.play, turn.outcome)
        scores = tuple(
            like(score, call(metric, "update", score, turn), metric)
            for metric, score in zip(self.metrics, state.scores, strict=True)
        )
        failed = {**self._failures(turn), **call(self.learner, "failures", learner)}
        failed[BAD_SCORE] = has_nan([leaf for leaf in jax.tree.leaves(scores) if leaf.ndim == 0])
        environment = like(state.environment, environment, self.environment)
        feedback = like(state.feedback, feedback, self.feedback)
        return State(learner, environment, feedback, scores, state.status.after(failed)), turn

    def read(self, state: State, *, final: bool = True) -> dict[str, Array]:
        return {
            metric.name: jnp.asarray(call(metric, "read", score))
            for metric, score in zip(self.metrics, state.scores, strict=True)
            if final or not metric.final_only
        }

    def _turn(self, learner: Any, environment: Any, t: Array, noise: Noise) -> Turn:
        context = call(self.environment, "show", environment, t, noise.context)
        play = self._as_play(call(self.learner, "act", learner, t, context, noise.learner), noise.action)
        forecast = None
        if self.environment.adaptive:
            # A second play even of a distribution: one that depends on the learner's noise would give the draw away.
            second = self._as_play(call(self.learner, "act", learner, t, context, noise.second_play), noise.action)
            forecast = second.action if self.spec.actions is None else second.shares(self.spec.actions)
        outcome = call(self.environment, "respond", environment, t, context, forecast, noise.environment)
        if not isinstance(outcome, Outcome):
            name = type(self.environment).__name__
            raise TypeError(f"{name}.respond must return an outcome, such as ol.Losses(vector)")
        return Turn(t, context, play, outcome)

    def _as_play(self, choice: Any, key: Array) -> Play:
        if choice is None:
            raise TypeError(f"{type(self.learner).__name__}.act returned None; return an action or a distribution")
        if self.spec.actions is None:
            return choice if isinstance(choice, Play) else Play(choice)
        play = Play.of(choice)
        given, shape = (play.action, ()) if play.probabilities is None else (play.probabilities, (self.spec.actions,))
        if jnp.shape(given) != shape:
            raise TypeError(
                f"{type(self.learner).__name__}.act must return an integer action or {self.spec.actions} "
                f"probabilities, not {jnp.result_type(given)} of shape {jnp.shape(given)}"
            )
        # The barrier keeps XLA from working out the action again in each of its readers.
        action = lax.optimization_barrier(jnp.asarray(play.drawn(key).action).astype(jnp.int32))
        return Play(action, None if play.probabilities is None else play.probabilities.astype(float), play.memo)

    def _learn(self, state: Any, records: Record | Records) -> Any:
        if isinstance(records, Records):
            return lax.fori_loop(0, records.count, lambda rank, each: self._learn(each, records.delivered(rank)), state)
        updated = call(self.learner, "update", state, records.t, records.context, records.play, records.observation)
        return like(state, updated, self.learner)

    def _blank_record(self, learner: Any, environment: Any, stream: Stream) -> Record:
        def record(t: Array) -> Record:
            turn = self._turn(learner, environment, t, self.draw(stream, t).with_keys())
            return self.feedback.record(turn, self.learner.needs)

        return jax.tree.map(jnp.zeros_like, jax.eval_shape(record, jnp.zeros((), jnp.int32)))

    def _failures(self, turn: Turn) -> dict[str, Array]:
        spec, play, failed = self.spec, turn.play, {}
        if spec.points is not None:
            failed[BAD_POINT] = (turn.context < 0) | (turn.context >= spec.points)
        if spec.actions is None:
            failed[BAD_ACTION] = has_nan(play.action)
        elif play.probabilities is None:
            failed[BAD_ACTION] = (play.action < 0) | (play.action >= spec.actions)
        else:
            mass = jnp.where(play.probabilities >= 0, play.probabilities, jnp.inf).sum()
            failed[BAD_DISTRIBUTION] = ~(abs(mass - 1) <= 1e-4)
        if spec.sleeping:
            failed[BAD_SLEEPER] = ((play.shares(spec.size) > 0) & (turn.context.awake == 0)).any()

        losses = turn.outcome.paid(play)
        if spec.actions is not None:
            every_loss = turn.outcome.losses()
            if every_loss.shape != (spec.actions,):
                name = type(self.environment).__name__
                raise TypeError(f"{name} gave losses of shape {every_loss.shape} for {spec.actions} actions")
            if {"losses", "seen_losses"} & {*self.learner.needs} or any(
                metric.reads_every_loss for metric in self.metrics
            ):
                losses = every_loss
        if spec.binary and losses.dtype != bool:
            failed[BAD_LOSS] = ((losses != 0) & (losses != 1)).any()
        elif not spec.binary:
            losses = losses.astype(float)
            failed[BAD_LOSS] = ~((losses >= spec.low) & (losses <= spec.high) & jnp.isfinite(losses)).all()
        return failed
