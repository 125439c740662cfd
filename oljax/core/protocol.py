"""The two players. Each is written for one game, in plain `jax.numpy`, with no batch axis.

In every method `t` counts the rounds already played.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import jax
import jax.numpy as jnp
from jax import Array

from oljax.core.bounds import Bound
from oljax.core.feedback import Feedback, Full, Observation
from oljax.core.metrics import Metric, regret_metrics
from oljax.core.outcomes import Outcome, Play
from oljax.core.parts import Part
from oljax.core.spec import Spec


class Learner(Part):
    """A learner defines `init`, `act` and `update`, and says in `needs` what it must be shown."""

    heeds_awake: ClassVar[bool] = False
    """Whether it leaves out sleeping actions itself, by `context.awake`. Other learners are wrapped to do so."""

    @property
    def needs(self) -> tuple[str, ...]:
        """What `update` reads from its observation, such as "loss" (its own), "losses" (all) or "label"."""
        return ("losses",)

    def prepare(self, spec: Spec) -> Self:
        """Refuse a game that does not fit, or do work on the host, once before compiling."""
        return self

    @abstractmethod
    def init(self, spec: Spec, key: Array) -> Any:
        """The state before the first round: any pytree of arrays."""

    def draw(self, key: Array) -> Any:
        """The `noise` for one round's `act`. Draws made here are made many rounds at a time, which is faster."""
        return key

    @abstractmethod
    def act(self, state: Any, t: Array, context: Any, noise: Any) -> Any:
        """An action (an integer), or a distribution over the actions (a vector of floats) for the engine to draw."""

    @abstractmethod
    def update(self, state: Any, t: Array, context: Any, play: Play, observation: Observation) -> Any:
        """The next state, with the same shapes and dtypes."""

    def failures(self, state: Any) -> Mapping[str, Array]:
        """Messages for what can go wrong, each with whether it has. Checked after every round."""
        return {"its state holds a NaN": has_nan(state)}

    def diagnostics(self, state: Any, t: Array, context: Any) -> Mapping[str, Array]:
        """What a transcript shows of the state at the start of a round: indices, potentials, sizes."""
        return {}

    def diagnostic_axes(self) -> Mapping[str, Mapping[str, Sequence[Any]]]:
        """For diagnostics that are not single numbers, the name and the labels of each axis."""
        return {}

    def bound(self, spec: Spec) -> Sequence[Bound]:
        """The learner's guarantees in this game."""
        return ()


class Environment(Part):
    """An environment defines `spec` and `respond`; the rest has defaults for one with no state and no context."""

    adaptive: ClassVar[bool] = False
    """Whether `respond` reads its forecast."""

    @property
    def rounds(self) -> int | None:
        """How many rounds are recorded, if there is a limit."""
        return None

    @property
    def games(self) -> int | None:
        """How many games are recorded, if there is a limit."""
        return None

    @abstractmethod
    def spec(self, rounds: int) -> Spec:
        """The description of a game of this many rounds."""

    def feedback(self) -> Feedback:
        """The feedback rule used when none is given."""
        return Full()

    def metrics(self, spec: Spec) -> Sequence[Metric]:
        """The scores on offer, the headline first."""
        return regret_metrics(spec.names or range(spec.size))

    def prepare(self, spec: Spec) -> Self:
        """Do work on the host, once before compiling."""
        return self

    def adapt(self, learner: Learner, spec: Spec) -> Learner:
        """The learner as it plays here, which may be wrapped: for example, to leave out sleeping experts."""
        return learner

    def init(self, spec: Spec, key: Array, game: Array) -> Any:
        """The state before the first round of the game with this index."""
        return None

    def draw_context(self, key: Array) -> Any:
        """The `noise` for one round's `show`."""
        return key

    def show(self, state: Any, t: Array, noise: Any) -> Any:
        """The context that the learner sees before it acts."""
        return None

    def draw(self, key: Array) -> Any:
        """The `noise` for one round's `respond`."""
        return key

    @abstractmethod
    def respond(self, state: Any, t: Array, context: Any, forecast: Any, noise: Any) -> Outcome:
        """Fix this round's losses.

        `forecast` is None unless the environment is `adaptive`. Then it is the learner's distribution or, if the
        learner gave an action, an independent second play as a one-hot vector of integers. It is never this round's
        draw.
        """

    def update(self, state: Any, t: Array, context: Any, play: Play, outcome: Any) -> Any:
        """The next state. Only this method sees the action that was drawn."""
        return state


def has_nan(tree: Any) -> Array:
    found = jnp.zeros((), bool)
    for leaf in map(jnp.asarray, jax.tree.leaves(tree)):
        if jnp.issubdtype(leaf.dtype, jnp.floating):
            found |= jnp.isnan(leaf).any()
    return found
