"""States as a compiled loop must have them."""

from typing import Any

import jax
import jax.numpy as jnp


def as_state(tree: Any) -> Any:
    """Arrays with definite dtypes, as the carry of a loop must have."""
    return jax.tree.map(lambda leaf: jnp.asarray(leaf, jnp.result_type(leaf)), tree)


def like(before: Any, after: Any, owner: Any) -> Any:
    """`after` in the dtypes of `before`; refused if shapes differ, or if floats would be cut to integers."""
    name = type(owner).__name__
    structure: Any = jax.tree.structure(before)
    if jax.tree.structure(after) != structure:
        raise TypeError(
            f"{name} must keep the structure of its state: init gave {structure}, "
            f"but after a round it is {jax.tree.structure(after)}"
        )

    def conform(path: Any, old: Any, new: Any) -> Any:
        new = jnp.asarray(new)
        widths_differ = any(
            jnp.issubdtype(old.dtype, kind) and jnp.issubdtype(new.dtype, kind) for kind in (jnp.floating, jnp.integer)
        )
        if new.shape != old.shape or not (new.dtype == old.dtype or widths_differ):
            raise TypeError(
                f"{name} must keep the shapes and dtypes of its state: state{jax.tree_util.keystr(path)} starts as "
                f"{old.dtype} of shape {old.shape}, but after a round it is {new.dtype} of shape {new.shape}"
            )
        return jnp.asarray(new, old.dtype)

    return jax.tree.map_with_path(conform, before, after)
