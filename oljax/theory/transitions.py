"""A learner as a finite-state machine, whose inputs are labelled points."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.interpreters.partial_eval import dce_jaxpr

from oljax.classes.base import Hypotheses
from oljax.classes.version_space import VersionSpace
from oljax.core.calling import call
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.protocol import Learner
from oljax.core.spec import Spec
from oljax.core.states import as_state, like


class Node(NamedTuple):
    """The learner's state, and the hypotheses that the adversary may still claim."""

    learner: Any
    space: VersionSpace


class Edges(NamedTuple):
    """Arrays over (node, point, label)."""

    targets: Node
    mistakes: np.ndarray  # the probability of one; NaN for an invalid play
    failures: dict[str, np.ndarray]


class Machine:
    def __init__(self, learner: Learner, H: Hypotheses, spec: Spec) -> None:
        self._learner, self._H, self._name = learner, H, type(learner).__name__
        key, zero = jax.random.key(0), jnp.int32(0)

        def init(key: Array) -> Any:
            return as_state(call(learner, "init", spec, key))

        self.start = Node(init(key), VersionSpace.full(H.size))
        self.randomized = jax.eval_shape(self._act, key, zero, self.start.learner, zero).action is None
        reads_key, self.reads_time, reads_draw = _reads(self._edge, 3, key, zero, zero, self.start, zero, zero)
        if reads_key or reads_draw or _reads(init, 1, key)[0]:
            how = "its update reads the action that was drawn" if reads_draw else "it draws random numbers itself"
            raise ValueError(
                f"worst_case needs a learner whose predictions or distribution follow from its state, but {self._name} "
                f"is not one: {how}"
            )

        def edges(t: Array, node: Node, point: Array) -> Any:
            return jax.vmap(lambda positive: self._edge(key, t, zero, node, point, positive))(jnp.arange(2))

        points = jnp.arange(spec.points, dtype=jnp.int32)
        self._expand = jax.jit(jax.vmap(lambda t, node: jax.vmap(edges, (None, None, 0))(t, node, points), (None, 0)))

    def expand(self, t: int, nodes: Node) -> Edges:
        return Edges(*jax.tree.map(np.asarray, self._expand(np.int32(t), nodes)))

    def _act(self, key: Array, t: Array, state: Any, point: Array) -> Play:
        play = Play.of(call(self._learner, "act", state, t, point, call(self._learner, "draw", key)))
        if jnp.shape(play.action) != () if play.probabilities is None else play.probabilities.shape != (2,):
            raise TypeError(f"{self._name}.act must return an integer action or 2 probabilities")
        return play

    def _edge(self, key: Array, t: Array, drawn: Array, node: Node, point: Array, positive: Array) -> Any:
        play = self._act(key, t, node.learner, point)
        play = Play(drawn, play.probabilities, play.memo) if self.randomized else play
        shares = play.shares(2).astype(float)
        losses = (jnp.arange(2) != positive).astype(float)
        shown = {"label": (2 * positive - 1).astype(jnp.int32), "losses": losses, "loss": losses[play.action]}
        observation = Observation(**{name: shown[name] for name in self._learner.needs})
        state = like(
            node.learner, call(self._learner, "update", node.learner, t, point, play, observation), self._learner
        )
        valid = (shares >= 0).all() & (abs(shares.sum() - 1) <= 1e-4)
        target = Node(state, node.space.restrict(self._H.predict(point), positive))
        return target, jnp.where(valid, shares[1 - positive], jnp.nan), dict(self._learner.failures(state))


def _reads(function: Callable[..., Any], first: int, *args: Any) -> list[bool]:
    """Whether the outputs depend on each of the first few arguments, read off the traced code."""
    jaxpr = jax.make_jaxpr(function)(*args).jaxpr
    return list(dce_jaxpr(jaxpr, [True] * len(jaxpr.outvars))[1][:first])
