"""Hedge at a temperature 1 / eta that may be 0, and its mixability gap."""

import math
from typing import Any

import jax.numpy as jnp
from jax import Array, lax

from oljax.core.elementary import exp
from oljax.experts.learners.weights import normalise, round_regrets


def _rate(temperature: Array) -> Array:
    """eta, which is finite but leaves weight only to the leaders when the temperature is 0."""
    warm = temperature > 4 * jnp.finfo(temperature.dtype).tiny
    return jnp.where(warm, 1 / jnp.where(warm, temperature, 1), jnp.finfo(temperature.dtype).max)


def _weights(gaps: Array, temperature: Array, log_prior: Any) -> tuple[Array, Any]:
    """prior * exp(-eta * gaps), as weights whose largest is 1 and the logarithm of their scale."""
    logs = -_rate(temperature) * gaps
    if log_prior is None:
        return lax.optimization_barrier(exp(logs)), 0
    logs += log_prior
    return lax.optimization_barrier(exp(logs - logs.max())), logs.max()


def tempered_weights(gaps: Array, temperature: Array, log_prior: Any) -> Array:
    return normalise(_weights(gaps, temperature, log_prior)[0])


def mixability_gap(gaps: Array, temperature: Array, log_prior: Any, losses: Array) -> Array:
    """ln <p, exp(eta r)> / eta for one round's regrets r: the expected loss less the mix loss."""
    weights, scale = _weights(gaps, temperature, log_prior)
    probabilities = normalise(weights)
    regrets = round_regrets(probabilities, losses)

    # As a difference of two soft minima, which holds at any temperature but cancels when the gap is far below it.
    after = gaps - regrets
    least = after.min()
    next_weights, next_scale = _weights(after - least, temperature, log_prior)
    difference = temperature * (jnp.log(next_weights.sum() / weights.sum()) + (next_scale - scale)) - least

    # As a series in eta r, whose first-order term is 0.
    gentle = abs(regrets).max() < temperature / 2
    steps = regrets * jnp.where(gentle, _rate(temperature), 0)
    terms = 14 if steps.dtype == jnp.float64 else 8
    series = jnp.zeros_like(steps)
    for power in range(terms, 1, -1):
        series = series * steps + 1 / math.factorial(power)
    summed = temperature * jnp.log1p((probabilities * series * steps**2).sum())
    return jnp.where(gentle, summed, jnp.maximum(difference, 0))
