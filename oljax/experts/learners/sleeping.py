"""Any learner, among experts that are not always available."""

import dataclasses
from typing import Any

import equinox as eqx
import jax.numpy as jnp
from jax import Array, lax

from oljax.core.bounds import Bound
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.spec import Spec
from oljax.experts.learners.weights import proportional
from oljax.experts.learners.wrapper import Wrapper


class SleepingState(eqx.Module):
    inner: Any
    sleeping: bool = eqx.field(static=True)


class Sleeping(Wrapper):
    """Play the wrapped learner's distribution q on the experts that are awake: in proportion to a q.

    Each degree a lies in [0, 1]. The wrapped learner is shown a l + (1 - a) h for an expert's loss l, where h is the
    expected loss of the round. If it gives no weight to anyone awake, play is in proportion to a. A learner that
    sees only its own loss, and whose action is asleep, learns about the action that stood in for it. Where no
    expert ever sleeps, nothing changes. Environments with sleeping experts add this wrapper themselves.

    Guarantee: the wrapped learner's bound on regret holds against each expert, on the rounds when it is awake (Blum
    and Mansour 2007; Gaillard, Stoltz and van Erven 2014, Section 6).

    >>> learner = ol.experts.Sleeping(ol.experts.Hedge())
    >>> state = learner.init(ol.Spec(3, 100, sleeping=True), jax.random.key(0))
    >>> learner.act(state, 0, ol.Awake(jnp.array([1.0, 0.0, 1.0])), None).probabilities.tolist()
    [0.5, 0.0, 0.5]
    """

    heeds_awake = True

    def inner_spec(self, spec: Spec) -> Spec:
        return spec.replace(binary=False, sleeping=False) if spec.sleeping else spec

    def init(self, spec: Spec, key: Array) -> SleepingState:
        return SleepingState(self.learner.init(self.inner_spec(spec), key), spec.sleeping)

    def act(self, state: SleepingState, t: Array, context: Any, noise: Any) -> Any:
        choice = self.learner.act(state.inner, t, context, noise)
        if not state.sleeping:
            return choice
        proposed, awake = Play.of(choice), jnp.asarray(context.awake, float)
        # The barriers keep XLA from working out these again in each of their readers.
        weights = lax.optimization_barrier(awake * proposed.shares(len(awake)).astype(float))
        shares = proportional(weights, jnp.where(awake.max() > 0, awake, 1))
        return Play(None, lax.optimization_barrier(shares), proposed)

    def update(self, state: SleepingState, t: Array, context: Any, play: Play, observation: Observation) -> Any:
        if state.sleeping:
            proposed, sees_all = play.memo, "losses" in self.needs
            if sees_all:
                losses = _fill_in(observation.losses, jnp.asarray(context.awake, float), play.probabilities)
                observation = Observation(**{**observation.shown, "losses": losses})
            if proposed.action is None or not sees_all:
                # A learner that sees only part of the round must weigh it by the chance that it really had.
                proposed = Play(play.action, (proposed if sees_all else play).probabilities, proposed.memo)
            play = proposed
        return SleepingState(self.learner.update(state.inner, t, context, play, observation), state.sleeping)

    def bound(self, spec: Spec) -> list[Bound]:
        bounds = list(self.learner.bound(self.inner_spec(spec)))
        if not spec.sleeping:
            return bounds
        shown = {"it is shown every expert's loss": "losses" in self.needs}
        return [
            dataclasses.replace(bound, conditions={**bound.conditions, **shown})
            for bound in bounds
            if bound.metric == "regret" and bound.kind == "every game"
        ]


def _fill_in(losses: Array, awake: Array, probabilities: Any) -> Array:
    losses = jnp.where(awake > 0, losses, 0)
    return lax.optimization_barrier(awake * losses + (1 - awake) * (probabilities * losses).sum())
