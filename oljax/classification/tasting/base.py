"""What the tasting learners share."""

from typing import Any, Self

import jax.numpy as jnp
from jax import Array

from oljax.classification.base import Classifier
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.spec import Spec


class Taster(Classifier):
    """A learner over a class that learns only from the rounds in which it tastes."""

    needs = ("seen_label",)

    def prepare(self, spec: Spec) -> Self:
        blind_actions(spec)
        return super().prepare(spec)

    def caught(self, action: Array, context: Any, play: Play, observation: Observation) -> Array:
        """Which hypotheses were shown to be wrong by taking the tasting `action`."""
        label = observation.seen_label
        return (play.action == action) & (label != 0) & (self.H.advice(context) != (label > 0))

    def conditions(self, spec: Spec) -> dict[str, bool]:
        """Those of its bound."""
        reveals = spec.sight is not None and bool(spec.sight.rate == 1)
        return {"tasting always reveals the label": reveals, **self.covers_competitors(spec)}


def blind_actions(spec: Spec) -> tuple[int, ...]:
    """The predictions that never reveal the label. Unless the feedback rule says otherwise, that is -1."""
    blind = (0,) if spec.sight is None else spec.sight.blind
    if len(blind) > 1:
        raise ValueError("no prediction reveals the label under this feedback, so there is nothing to learn from")
    return blind


def tasting_action(spec: Spec) -> int:
    """The action that reveals the label: +1, if both do."""
    return 0 if blind_actions(spec) == (1,) else 1


def taste_more(shares: Array, action: Array, probability: Array) -> Array:
    """Take the tasting action with this probability, and otherwise draw from `shares`."""
    return (1 - probability) * shares.astype(float) + jnp.where(jnp.arange(2) == action, probability, 0)
