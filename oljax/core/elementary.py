"""Elementary functions, right to the last bit or two, and in float32 two or three times faster than XLA's on a CPU."""

import functools
import math
from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jax import Array, lax

_LN2_HIGH = 0.693359375  # so few bits that a multiple of it is exact
_LN2_LOW = math.log(2) - _LN2_HIGH
_ROUNDER = 1.5 * 2**23 + 127

# Polynomials with the least relative error, highest power first.
# fmt: off
# (exp(x) - 1 - x) / x^2, within ln(2) / 2 of 0
_EXP = (0.00138824955, 0.00836651555, 0.0416672, 0.166665437, 0.499999982)
# 2^x, within 1/2 of 0
_EXP2 = (0.00132647308, 0.00967151299, 0.0555073358, 0.240222424, 0.693147004, 1.0)
# (ln(1 + x) - x) / x^2, for 1 + x from sqrt(1/2) to sqrt(2)
_LOG = (
    0.0873457028, -0.143074076, 0.149180184, -0.165705256, 0.199620696, -0.250017545, 0.333339503, -0.499999916,
)
# the normal quantile of p over 2p - 1, in sqrt(-ln(4 p (1 - p))) - 2
_QUANTILE = (
    5.71833559e-07, -2.53216891e-07, -1.26160141e-05, 5.40510506e-06, 0.00012366077, -6.092167e-05, -0.000730763236,
    0.000491993157, 0.00300629535, -0.003180232, -0.00915629906, 0.0171981785, 0.0188898392, -0.100182083,
    0.159560436, 1.29177105, 2.62871037,
)
# fmt: on


@jax.jit
def exp(x: Array) -> Array:
    """exp(x), for x up to 88."""
    if x.dtype != jnp.float32:
        return jnp.exp(x)
    scale, excess = _split_exp(x)
    return scale * excess + scale


@jax.jit
def exp2(x: Array) -> Array:
    """2^x, for x up to 127. It spares a third of the multiplications of `exp`, where a rate can take in 1 / ln 2."""
    if x.dtype != jnp.float32:
        return jnp.exp2(x)
    x = jnp.where(x < -127, -127, x)
    doublings, scale = _nearest_power(x)
    return scale * _polynomial(_EXP2, x - doublings)


@jax.jit
def expm1(x: Array) -> Array:
    """exp(x) - 1, for x up to 88."""
    if x.dtype != jnp.float32:
        return jnp.expm1(x)
    scale, excess = _split_exp(x)
    return scale * excess + (scale - 1)


@jax.jit
def log(x: Array) -> Array:
    """ln(x), for x from 1e-37 to 1e37."""
    if x.dtype != jnp.float32:
        return jnp.log(x)
    doublings, scale = _split_log(x)
    return _join_log(doublings, x * scale - 1)


@jax.jit
def log1p(x: Array) -> Array:
    """ln(1 + x), for x from -1 to 1e37."""
    if x.dtype != jnp.float32:
        return jnp.log1p(x)
    doublings, scale = _split_log(1 + x)
    return jnp.where(x <= -1, -jnp.inf, _join_log(doublings, x * scale + (scale - 1)))


@jax.jit
def normal_quantile(p: Array) -> Array:
    """The inverse of the standard normal distribution function, for p at least 2^-24 from 0 and 1."""
    if p.dtype != jnp.float32:
        return 2**0.5 * lax.erf_inv(2 * p - 1)
    return (2 * p - 1) * _polynomial(_QUANTILE, jnp.sqrt(abs(log(4 * p * (1 - p)))) - 2)


def _polynomial(coefficients: Sequence[float], x: Array) -> Array:
    return functools.reduce(lambda total, coefficient: total * x + coefficient, coefficients)  # type: ignore


def _split_exp(x: Array) -> tuple[Array, Array]:
    """exp(x) as 2^n (1 + excess), with n whole."""
    x = jnp.where(x < -88, -88, x)
    doublings, scale = _nearest_power(x * (1 / math.log(2)))
    rest = x - doublings * _LN2_HIGH - doublings * _LN2_LOW
    return scale, rest + rest * rest * _polynomial(_EXP, rest)


def _nearest_power(x: Array) -> tuple[Array, Array]:
    """The whole number n nearest to x, and 2^n. At -127, below the smallest normal float, 2^n is 0."""
    # The sum's last bits are n + 127. The cast keeps XLA from cancelling the constant.
    biased = lax.bitcast_convert_type(x + _ROUNDER, jnp.int32)
    doublings = lax.bitcast_convert_type(biased.astype(jnp.uint32), jnp.float32) - _ROUNDER
    return doublings, lax.bitcast_convert_type(biased << 23, jnp.float32)


def _split_log(x: Array) -> tuple[Array, Array]:
    """The whole number n nearest to log2(x), and 2^-n."""
    doublings = (lax.bitcast_convert_type(x * 2**0.5, jnp.int32) >> 23) - 127
    return doublings, lax.bitcast_convert_type((127 - doublings) << 23, jnp.float32)


def _join_log(doublings: Array, rest: Array) -> Array:
    return doublings.astype(rest.dtype) * math.log(2) + (rest + rest * rest * _polynomial(_LOG, rest))
