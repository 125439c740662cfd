"""What the two sides put on the table in one round."""

from abc import abstractmethod
from typing import Any

import equinox as eqx
import jax.numpy as jnp
from jax import Array, lax

from oljax.core import samplers


class Play(eqx.Module):
    """The action taken, and the distribution that it was drawn from if the learner gave one.

    `act` may return a `Play` with either of the two, to pass a `memo` to the `update` of the same round.
    """

    action: Any = None
    probabilities: Array | None = None
    memo: Any = None

    @staticmethod
    def of(choice: Any) -> "Play":
        """What `act` returned in a game with finitely many actions, before any draw."""
        if isinstance(choice, Play):
            return choice
        choice = jnp.asarray(choice)
        return Play(None, choice) if jnp.issubdtype(choice.dtype, jnp.floating) else Play(choice.astype(jnp.int32))

    def drawn(self, key: Array) -> "Play":
        """With an action drawn from the distribution, if it has none yet."""
        if self.action is not None or self.probabilities is None:
            return self
        return Play(samplers.categorical(key, self.probabilities), self.probabilities, self.memo)

    def shares(self, actions: int) -> Array:
        """The distribution, or else the action as a one-hot vector of integers."""
        if self.probabilities is None:
            return (jnp.arange(actions) == self.action).astype(jnp.int32)
        return self.probabilities


class Awake(eqx.Module):
    """The context of a game whose spec is `sleeping`: how far each action is available, from 0 to 1."""

    awake: Array


class Outcome(eqx.Module):
    """One round's losses. They are read lazily, so only what the feedback and the scores use is computed.

    In a game whose spec is `binary`, return booleans: they need no range check.
    """

    @abstractmethod
    def losses(self) -> Array:
        """The loss of every action."""

    def loss(self, action: Any) -> Array:
        """`losses()[action]`. Override it when one action's loss is cheaper than all of them."""
        return self.losses()[action]

    def paid(self, play: Play) -> Array:
        """What the learner loses."""
        return self.loss(play.action)

    def expected(self, play: Play) -> Array:
        """What the learner loses on average over this round's draw."""
        if play.probabilities is None:
            return self.paid(play).astype(float)
        return (play.probabilities * self.losses().astype(float)).sum()

    def competitor_losses(self, play: Play) -> Array:
        """The loss of each competitor that regret is measured against."""
        return self.losses()

    def observe(self, name: str, play: Play) -> Any:
        """What feedback shows under one of the spec's `observables`."""
        if name == "loss":
            # Without the barrier, a learner that spreads it over its arms would draw it again for each.
            return lax.optimization_barrier(jnp.asarray(self.paid(play)).astype(float))
        return self.losses().astype(float) if name == "losses" else getattr(self, name)

    def means(self) -> Array:
        """The mean loss of every action, in a stochastic environment."""
        raise TypeError(f"pseudo-regret needs the actions' mean losses, and {type(self).__name__} has no means()")

    def gap(self, action: Any) -> Array:
        """How far the action's mean loss lies above the best one's."""
        means = self.means()
        return means[action] - means.min()


class Losses(Outcome):
    """The outcome that is simply a vector of losses, one for each action."""

    vector: Array

    def losses(self) -> Array:
        return jnp.asarray(self.vector)


class Turn(eqx.Module):
    """A finished round, as feedback rules and metrics see it. `t` counts the rounds before it."""

    t: Array
    context: Any
    play: Play
    outcome: Any
