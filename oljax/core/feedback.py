"""Feedback rules decide what a learner is shown, and when."""

from abc import abstractmethod
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from oljax.core.outcomes import Play, Turn
from oljax.core.parts import Part
from oljax.core.sight import Sight
from oljax.core.spec import Spec


class Observation(eqx.Module):
    """What `update` is shown: one attribute for each name in the learner's `needs`, and nothing else.

    >>> ol.Observation(loss=0.25).loss
    0.25
    """

    shown: dict[str, Any]

    def __init__(self, **shown: Any) -> None:
        self.shown = shown

    def __getattr__(self, name: str) -> Any:
        if name == "shown" or name.startswith("_"):
            raise AttributeError(name)
        if name not in self.shown:
            advice = "a reward is 1 - observation.loss" if name.startswith("reward") else "list it in `needs`"
            raise AttributeError(f"the observation has no {name!r}, only {tuple(self.shown)}: {advice}")
        return self.shown[name]


class Record(eqx.Module):
    """The arguments of one call of the learner's `update`."""

    t: Array
    context: Any
    play: Play
    observation: Observation


class Records(eqx.Module):
    """Records stacked along a leading axis, of which the first `count` are delivered.

    With `ranks`, those delivered are the ones ranked 0 to `count` - 1, in that order, and none has to be moved.
    """

    stacked: Record
    count: Array
    ranks: Array | None = None

    def delivered(self, rank: Array) -> Record:
        row = rank if self.ranks is None else jnp.where(self.ranks == rank, jnp.arange(len(self.ranks)), 0).max()
        return jax.tree.map(lambda leaf: leaf[row], self.stacked)


class Feedback(Part):
    """A rule that shows part of a round at once defines `gives`. One with memory overrides `init` and `deliver` too."""

    @property
    def longest_delay(self) -> int:
        """The most rounds by which a record can be late. Bounds are shown only when this is 0."""
        return 0

    @abstractmethod
    def gives(self, spec: Spec) -> tuple[str, ...]:
        """The names that a learner may need under this rule."""

    def sight(self, spec: Spec) -> Sight | None:
        """The rule's description of itself, which learners find in `spec.sight`."""
        return None

    def init(self, spec: Spec, key: Array, blank: Record) -> Any:
        """The state before the first round. `blank` is a record of zeros, to shape a queue by."""
        return None

    def draw(self, key: Array) -> Any:
        """The `noise` for one round's `deliver`."""
        return key

    def reveal(self, name: str, turn: Turn) -> Any:
        """The value shown under one name."""
        return turn.outcome.observe(name, turn.play)

    def record(self, turn: Turn, needs: tuple[str, ...]) -> Record:
        observation = Observation(**{name: self.reveal(name, turn) for name in needs})
        return Record(turn.t, turn.context, turn.play, observation)

    def deliver(self, state: Any, turn: Turn, needs: tuple[str, ...], noise: Any) -> tuple[Any, Record | Records]:
        """The next state, and what reaches the learner at the end of this round."""
        return state, self.record(turn, needs)


class Masking(Feedback):
    """A rule that shows the losses of some actions: by default, of all.

    It gives "seen" (a mask over the actions), "seen_losses" (0 where unseen), "chance" (each action's probability of
    being seen, under the play) and, in classification, "seen_label" (0 if no loss is seen).
    """

    def gives(self, spec: Spec) -> tuple[str, ...]:
        masked = ("seen", "seen_losses", "chance") if spec.actions and "losses" in spec.observables else ()
        return masked + ("seen_label",) * ("label" in spec.observables)

    def seen(self, play: Play, actions: int) -> Array:
        return jnp.ones(actions, bool)

    def chance(self, play: Play, actions: int) -> Array:
        return jnp.ones(actions)

    def losses(self, turn: Turn) -> Array:
        """Right at least where they are seen."""
        return turn.outcome.observe("losses", turn.play)

    def reveal(self, name: str, turn: Turn) -> Any:
        if name not in ("seen", "seen_losses", "chance", "seen_label"):
            return super().reveal(name, turn)
        actions = len(turn.outcome.losses())
        if name == "chance":
            return self.chance(turn.play, actions)
        seen = self.seen(turn.play, actions)
        if name == "seen_label":
            return jnp.where(seen.any(), super().reveal("label", turn), 0)
        return seen if name == "seen" else jnp.where(seen, self.losses(turn), 0)


class Full(Masking):
    """Show everything: the loss of every action and, in classification, the label."""

    def gives(self, spec: Spec) -> tuple[str, ...]:
        return spec.observables + super().gives(spec)

    def sight(self, spec: Spec) -> Sight | None:
        return None if spec.actions is None else Sight(1, 1)


class Bandit(Masking):
    """Show only the loss of the action taken."""

    def gives(self, spec: Spec) -> tuple[str, ...]:
        return ("loss", *super().gives(spec))

    def sight(self, spec: Spec) -> Sight | None:
        return None if spec.actions is None else Sight(spec.actions, spec.actions)

    def seen(self, play: Play, actions: int) -> Array:
        return jnp.arange(actions) == play.action

    def chance(self, play: Play, actions: int) -> Array:
        return play.shares(actions).astype(float)

    def losses(self, turn: Turn) -> Array:
        return turn.outcome.observe("loss", turn.play)
