"""What the adversarial learners share."""

from typing import Any

import jax.numpy as jnp
from jax import Array

from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.estimates import importance_weighted
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.spec import Spec
from oljax.experts.learners.base import scaled_bound
from oljax.experts.learners.estimating import Estimates, EstimatingLearner


class AdversarialLearner(EstimatingLearner):
    """An estimating learner that sees only the loss of the arm that it pulls."""

    needs = ("loss",)

    def estimate(self, state: Estimates, t: Array, play: Play, observation: Observation) -> Array:
        return on_pulled_arm(play, observation.loss - state.low)


def chances(play: Play) -> Array:
    if play.probabilities is None:
        raise ValueError("an importance-weighted update needs the distribution: pass ol.Play(action, probabilities)")
    return jnp.asarray(play.probabilities)


def on_pulled_arm(play: Play, value: Any, cushion: Any = 0) -> Array:
    """value / (p + cushion) for the arm pulled, and 0 for the others."""
    probabilities = chances(play)
    return importance_weighted(jnp.arange(len(probabilities)) == play.action, value, probabilities + cushion)


def explore(probabilities: Array, gamma: Any, towards: Any = None) -> Array:
    """Mix in a share gamma of another distribution, by default the uniform one. A share of 1 gives exactly that."""
    return (1 - gamma) * probabilities + gamma * (1 / len(probabilities) if towards is None else towards)


def optional_share(name: str, value: Any, *, above_zero: bool = False) -> Any:
    share = None if value is None else checks.real(name, value, 0, 1)
    if above_zero and not checks.is_traced(share) and share == 0:
        raise ValueError(f"{name} must be above 0, since this learner relies on exploring")
    return share


def high_probability_bound(
    spec: Spec, limit: float, formula: str, source: str, delta: float, conditions: dict[str, bool]
) -> list[Bound]:
    """A limit on the realized regret for losses in [0, 1], which holds at any one round up to the horizon."""
    conditions = {"every action is always awake": not spec.sleeping, **conditions}
    settings = {"metric": "realized_regret", "kind": "with probability", "delta": delta}
    return [scaled_bound(spec, lambda t: limit, formula, source, conditions, **settings)]
