"""The best fixed point on recorded rows, by projected Newton steps in float64."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.convex.domains import Domain
from oljax.convex.points import flat

_MOST_STEPS, _MOST_HALVINGS = 200, 50
_AIM, _ENOUGH = 1e-13, 1e-8  # the decrease that a step still promises, relative to the sum of the losses' sizes


def best_point(loss: Callable[[Any, Any], Array], domain: Domain, rows: Any, counts: np.ndarray) -> Any:
    """The minimiser of the sum of the rows' losses, each taken `counts` times."""
    # A new thread is outside the caller's precision and outside any jit that is tracing it.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(_solve, loss, domain, rows, counts).result()


def _solve(loss: Callable[[Any, Any], Array], domain: Domain, rows: Any, counts: np.ndarray) -> Any:
    def widened(leaf: Any) -> Array:
        return jnp.asarray(leaf, float if np.asarray(leaf).dtype.kind == "f" else None)

    with jax.enable_x64(True):
        problem: Any = (loss, *jax.tree.map(widened, (domain, rows, counts)))
        x = np.asarray(flat(domain.start), float)
        value, size = map(float, _totals(x, *problem))
        floor = 1e-6 * size  # for losses whose least sum is 0
        for _ in range(_MOST_STEPS):
            step, promised = map(np.asarray, _newton(x, *problem))
            if not promised > _AIM * (size + floor):
                break
            for share in 0.5 ** np.arange(_MOST_HALVINGS):
                trial = tuple(map(float, _totals(x + share * step, *problem)))
                if trial[0] < value - 1e-4 * share * promised:
                    x, (value, size) = x + share * step, trial
                    break
            else:
                break
        if not abs(promised) <= _ENOUGH * (size + floor):
            raise ValueError(
                "the search for the best point in hindsight did not converge: it needs a smooth convex loss that has "
                "a minimum in the domain. Pass comparator= to measure regret against a point of your own"
            )
        return jax.tree.map(np.asarray, domain.shaped(jnp.asarray(x)))


@eqx.filter_jit
def _totals(x: Any, loss: Any, domain: Domain, rows: Any, counts: Array) -> tuple[Array, Array]:
    losses = counts * jax.vmap(loss, (None, 0))(domain.shaped(x), rows)
    return losses.sum(), abs(losses).sum()


@eqx.filter_jit
def _newton(x: Any, loss: Any, domain: Domain, rows: Any, counts: Array) -> tuple[Array, Array]:
    gradient = jax.grad(lambda x: _totals(x, loss, domain, rows, counts)[0])
    slope, hessian = gradient(x), jax.jacfwd(gradient)(x)
    diagonal = jnp.diag(hessian)
    ridge = jnp.where(diagonal > 0, 1e-12 * diagonal, 1e-9 * abs(slope).max() + 1e-100)
    step = domain.newton_step(hessian + jnp.diag(ridge), x, slope) - x
    return step, -(slope * step).sum()
