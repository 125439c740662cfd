"""Exact minimisers of <slope, z - x> + (z - x)' metric (z - x) / 2, for a positive definite metric and a feasible x.

Each searches with derivatives stopped and then takes one last step with them, so `jax.grad` passes through.
"""

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.scipy.linalg import lu_factor, lu_solve

_LARGEST_BY_ELIMINATION = 32
_MOST_NEWTON_STEPS = 50


def times(matrix: Array, vector: Array) -> Array:
    """A product that fuses with its neighbours across games, where a batch of small `dot`s does not."""
    return (matrix * vector[None, :]).sum(1)


def solver(matrix: Array) -> Callable[[Array], Array]:
    """The product with the inverse of a positive definite matrix."""
    if len(matrix) > _LARGEST_BY_ELIMINATION:
        # Cholesky's method would fail where rounding has left a nearly singular matrix indefinite.
        return functools.partial(lu_solve, lu_factor(matrix))
    return functools.partial(times, _inverse(matrix))


@jax.jit  # or stepping by hand would compile the loop at every call
def _inverse(matrix: Array) -> Array:
    """Elimination vectorises over games, where LAPACK takes them one by one."""

    def sweep(index: Array, matrix: Array) -> Array:
        here = jnp.arange(len(matrix)) == index
        row, pivot = matrix[index], matrix[index, index]
        edge = jnp.where(here, -1, row)
        # With these worked out first, the update of the matrix vectorises, and is ten times faster.
        kept, edge, scaled = lax.optimization_barrier((1 - here.astype(matrix.dtype), edge, edge / pivot))
        return kept[:, None] * (kept[None, :] * matrix) - edge[:, None] * scaled[None, :]

    return -lax.fori_loop(0, len(matrix), sweep, matrix)


@jax.jit  # or stepping by hand would compile the loop at every call
def on_ball(metric: Array, x: Array, slope: Array, radius: Any) -> Array:
    """Newton's method on 1 / |z| as a function of the multiplier, which climbs to the root from below."""

    def improve(problem: Any, multiplier: Array) -> tuple[Array, Array]:
        metric, x, slope, radius = problem
        solve = solver(metric + multiplier * jnp.eye(len(x)))
        z = x - solve(slope + multiplier * x)
        square, drift = (z * z).sum(), solve(z)
        outside = (square > radius**2) | (multiplier > 0)
        excess = jnp.sqrt(jnp.where(outside, square, radius**2)) / radius - 1
        rise = outside * excess * square / jnp.where(outside, (z * drift).sum(), 1)
        return z - rise * drift, multiplier + rise

    # The step that is judged small squares the error, and so does the last.
    problem = metric, x, slope, radius
    frozen, zero = lax.stop_gradient(problem), jnp.zeros((), x.dtype)
    _, multiplier, _ = lax.while_loop(
        lambda s: (s[1] > s[0] * (1 + jnp.finfo(x.dtype).eps ** 0.25)) & (s[2] < _MOST_NEWTON_STEPS),
        lambda s: (s[1], improve(frozen, s[1])[1], s[2] + 1),
        (zero - 1, zero, 0),
    )
    return improve(problem, multiplier)[0]


@jax.jit(static_argnames="keep_sum")
def on_polytope(metric: Array, x: Array, slope: Array, low: Any, high: Any, *, keep_sum: bool) -> Array:
    """The primal active-set method between two corners, and with `keep_sum` on the plane through x of equal sum."""

    def on_face(problem: Any, z: Array, free: Array) -> tuple[Array, Array]:
        """The step to the minimum over the free coordinates, and the Lagrangian's slope there."""
        metric, x, slope = problem
        solve = solver(jnp.where(free[:, None] & free[None, :], metric, jnp.eye(len(x))))
        residual = slope + times(metric, z - x)
        if keep_sum:
            spread = solve(free.astype(x.dtype))
            residual -= (spread * residual).sum() / spread.sum()
        step = -solve(jnp.where(free, residual, 0))
        if keep_sum:
            step -= spread * (step.sum() / spread.sum())  # what rounding left outside the plane
        return step, residual + times(metric, step)

    frozen, (floor, ceiling) = lax.stop_gradient(((metric, x, slope), (low, high)))
    places = jnp.arange(len(x))

    def pivot(search: Any) -> Any:
        z, free, _, pivots = search
        step, residual = on_face(frozen, z, free)
        wall = jnp.where(step < 0, floor, ceiling)
        room = jnp.where(free & (step != 0), (wall - z) / step, jnp.inf)
        blocked = room.min() < 1
        hit = blocked & (places == room.argmin())
        z = jnp.where(hit, wall, jnp.clip(z + jnp.minimum(room.min(), 1) * step, floor, ceiling))
        pull = jnp.where(free, 0, jnp.where(z <= floor, -residual, residual))
        released = ~blocked & (pull > 0) & (places == pull.argmax())
        return z, (free & ~hit) | released, blocked | released.any(), pivots + 1

    # The limit only ends a cycle among faces whose multipliers differ from 0 by rounding.
    start = frozen[1], (frozen[1] > floor) & (frozen[1] < ceiling), jnp.bool_(True), 0
    z, free, _, _ = lax.while_loop(lambda search: search[2] & (search[3] < 10 * len(x)), pivot, start)
    z = jnp.where(free, z, jnp.where(z <= floor, low, high))
    return z + on_face((metric, x, slope), z, free)[0]
