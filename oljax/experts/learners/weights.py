"""From scores to distributions."""

import math
from typing import Any

import jax.numpy as jnp
from jax import Array

from oljax.core import elementary
from oljax.core.spec import Spec


def normalise(weights: Array) -> Array:
    return weights * (1 / weights.sum())


def proportional(weights: Array, otherwise: Array | None = None) -> Array:
    """The distribution proportional to `weights` or, if they are all 0, to `otherwise` (by default, uniform)."""
    total = weights.sum()
    some = total > 4 * jnp.finfo(weights.dtype).tiny  # The reciprocal of a smaller sum overflows.
    fallback = 1 / len(weights) if otherwise is None else normalise(otherwise)
    return jnp.where(some, weights * (1 / jnp.where(some, total, 1)), fallback)


def relative_weights(logs: Array, log_prior: Any = None) -> Array:
    """prior * exp(logs), scaled so that the largest is 1."""
    logs = logs if log_prior is None else logs + log_prior
    # The compiler may round the largest differently in its two uses, by a lot if it is huge.
    return elementary.exp(jnp.clip(logs - logs.max(), max=0))


def exponential_weights(gaps: Array, eta: Any, log_prior: Any = None) -> Array:
    """The distribution proportional to prior * exp(-eta * gaps). The smallest gap must be 0, against overflow."""
    if log_prior is None:
        halvings = jnp.minimum(eta * (1 / math.log(2)), jnp.finfo(gaps.dtype).max)
        return normalise(elementary.exp2(-halvings * gaps))
    return normalise(relative_weights(-eta * gaps, log_prior))


def round_regrets(probabilities: Any, losses: Any) -> Array:
    """<p, losses> - losses. Equal losses give exactly 0, and a large common part costs no accuracy."""
    losses = jnp.asarray(losses, float)
    excess = losses - losses.min()
    return (probabilities * excess).sum() - excess


def against_the_actions(spec: Spec) -> dict[str, bool]:
    return {
        "regret is measured against the actions": spec.facts.competitors is None,
        "losses are bounded": spec.bounded,
    }
