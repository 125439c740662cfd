"""A point is any pytree of arrays. Geometry works on its entries as one flat vector."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from oljax.core import checks


def flat(point: Any) -> Any:
    """A point's entries as one vector, which stays on the host if they are there."""
    leaves = jax.tree.leaves(point)
    module: Any = jnp if any(isinstance(leaf, jax.Array) for leaf in leaves) else np
    return module.concatenate([module.ravel(leaf) for leaf in leaves])


def as_point(name: str, value: Any) -> Any:
    """A pytree of finite floats, in which a list of numbers is one array."""

    def is_array(node: Any) -> bool:
        return isinstance(node, list | tuple) and all(np.isscalar(each) or is_array(each) for each in node)

    def check(leaf: Any) -> Any:
        values = checks.array(name, leaf, *(("entry",) * rank for rank in (1, 0, *range(2, 7)))).astype(float)
        if not checks.is_traced(values) and not np.isfinite(values).all():
            raise ValueError(f"{name} must hold only finite numbers")
        return values

    return jax.tree.map(check, value, is_leaf=is_array)
