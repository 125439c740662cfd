"""Tasting with no randomness, on realizable sequences."""

import math
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.classes.base import Hypotheses
from oljax.classification.tasting.base import Taster, tasting_action
from oljax.core.bounds import Bound
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.spec import Spec
from oljax.experts.learners.base import optional_rate


class _Weights(NamedTuple):
    raises: Array  # how often each weight has grown, or -1 once the hypothesis is dropped
    step: Array  # ln(1 + eta)
    action: Array


class DeterministicTasting(Taster):
    """Taste once the hypotheses that say +1 weigh |H| together, and then drop those that were wrong.

    Weights start at 1. In a round with no tasting, those that said +1 are multiplied by 1 + eta. If it is -1 that
    reveals the label, the two labels change places.

    Args:
        H: the class.
        eta: by default sqrt(ln |H| / T).

    Guarantee: on every realizable sequence, at most 1 + eta T false positives and ceil(ln |H| / ln(1 + eta)) false
    negatives, so at most 2 sqrt(T ln |H|) + ln |H| / 2 + 2 mistakes by default (after Chase and Mehalel 2025).

    >>> H, feedback = ol.classes.thresholds(15), ol.feedback.AppleTasting()
    >>> learner, labels = ol.classification.DeterministicTasting(H), ol.classification.Realizable(H)
    >>> bool(ol.simulate(learner, labels, rounds=1000, games=100, feedback=feedback).final().max() <= 108)
    True
    """

    eta: float | None

    def __init__(self, H: Hypotheses, eta: float | None = None) -> None:
        super().__init__(H)
        self.eta = optional_rate(eta)

    def rate(self, spec: Spec) -> Any:
        return (math.log(max(self.H.size, 2)) / spec.horizon) ** 0.5 if self.eta is None else self.eta

    def init(self, spec: Spec, key: Array) -> _Weights:
        step = jnp.log1p(jnp.asarray(self.rate(spec), float))
        return _Weights(jnp.zeros(self.H.size, jnp.int32), step, jnp.int32(tasting_action(spec)))

    def act(self, state: _Weights, t: Array, context: Any, noise: Any) -> Array:
        weight = jnp.where(self._urging(state, context), jnp.exp(state.step * state.raises.astype(float)), 0).sum()
        # A sum of exactly |H| must not be lost to rounding.
        return jnp.where(weight >= self.H.size * (1 - 16 * jnp.finfo(weight.dtype).eps), state.action, 1 - state.action)

    def update(self, state: _Weights, t: Array, context: Any, play: Play, observation: Observation) -> _Weights:
        wrong = self.caught(state.action, context, play, observation)
        raised = self._urging(state, context) & (play.action != state.action)
        return state._replace(raises=jnp.where(wrong, -1, state.raises + raised.astype(jnp.int32)))

    def failures(self, state: _Weights) -> dict[str, Array]:
        return {"no hypothesis fits the labels seen; enlarge the class, or use Exp4AT": (state.raises < 0).all()}

    def bound(self, spec: Spec) -> list[Bound]:
        eta = self.rate(spec)
        missed = math.ceil(math.log(self.H.size) / math.log1p(eta))
        return [
            Bound(
                "mistakes",
                # Hidden labels can contradict every hypothesis unnoticed, so only the best one's loss can tell.
                lambda t, best: np.where(best == 0, 1 + eta * t + missed, np.inf),
                "1 + eta T + ceil(ln |H| / ln(1 + eta)), if best_loss is 0",
                "after Chase and Mehalel 2025",
                conditions=self.conditions(spec),
                uses=("best_loss",),
            )
        ]

    def _urging(self, state: _Weights, context: Any) -> Array:
        return (state.raises >= 0) & (self.H.advice(context) == (state.action == 1))
