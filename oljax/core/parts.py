"""The base of learners, environments, feedback rules and classes, and their passage into compiled code."""

import dataclasses
import hashlib
import re
from typing import TYPE_CHECKING, Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np

from oljax.core.sweeps import call_or_defer

if TYPE_CHECKING:
    from abc import ABCMeta as _ModuleMeta
else:
    _ModuleMeta = type(eqx.Module)


class _Sweepable(_ModuleMeta):
    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        try:
            return call_or_defer(cls, super().__call__, args, kwargs)
        except (dataclasses.FrozenInstanceError, TypeError) as error:
            if not re.search(r"cannot assign to field|unexpected keyword argument", str(error)):
                raise
            setting = str(error).split("'")[1]
            if isinstance(error, TypeError) and not isinstance(vars(cls).get(setting), int | float | str):
                raise
            raise TypeError(
                f"{cls.__name__} has no field {setting!r}; declare it in the class with a type, as `{setting}: float`"
            ) from None


class Part(eqx.Module, metaclass=_Sweepable):
    """An immutable value whose constructor accepts sweeps. Numbers are traced; mark sizes `eqx.field(static=True)`."""

    def __check_init__(self) -> None:
        # A rate written as 2 must share compiled code, and arithmetic, with 2.5.
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if field.type in (float, "float", float | None, "float | None") and isinstance(value, int | np.integer):
                object.__setattr__(self, field.name, float(value))


class Names(eqx.Module):
    """Text for people to read. Compiled code gets it blank, so that other names need no compiling."""

    texts: tuple[str, ...] | None = eqx.field(static=True, default=None)


UNNAMED = Names()


def describe(part: Any) -> str:
    """A one-line label: the class's name, its scalar settings, the flags that are on, and the parts that it wraps."""
    shown = []
    for field in dataclasses.fields(part):
        value = getattr(part, field.name)
        if not field.repr or value is False:
            continue
        if isinstance(value, Part) and field.name in ("learner", "feedback"):
            shown.append(describe(value))
        elif isinstance(value, int | float | str | np.number):
            shown.append(f"{field.name}={value:g}" if isinstance(value, float) else f"{field.name}={value}")
    return f"{type(part).__name__}({', '.join(shown)})" if shown else type(part).__name__


class Structure(NamedTuple):
    """All of a pytree but its numbers. Equal structures share compiled code."""

    treedef: Any
    constants: tuple[Any, ...]

    def fill(self, numbers: Any) -> Any:
        remaining = iter(numbers)
        return self.treedef.unflatten([next(remaining) if leaf is None else leaf for leaf in self.constants])


def split(tree: Any) -> tuple[Structure, list[Any]]:
    """Separate the numbers of a pytree from the rest, such as functions, strings and flags."""
    leaves, treedef = jax.tree.flatten(tree, is_leaf=lambda node: type(node) is Names)
    leaves = [UNNAMED if type(leaf) is Names else leaf for leaf in leaves]
    numeric = [eqx.is_array(leaf) or type(leaf) in (int, float) for leaf in leaves]
    constants = tuple(None if number else leaf for leaf, number in zip(leaves, numeric, strict=True))
    return Structure(treedef, constants), [leaf for leaf, number in zip(leaves, numeric, strict=True) if number]


def to_device(number: Any) -> jax.Array:
    """An array of the precision in force, so that 0.5 and `np.float32(0.5)` share compiled code."""
    if isinstance(number, jax.Array):
        return number.astype(float) if jnp.issubdtype(number.dtype, jnp.floating) else number
    host = np.asarray(number)
    dtype = jax.dtypes.canonicalize_dtype(float if host.dtype.kind == "f" else host.dtype)
    if host.dtype.kind in "iu" and dtype != host.dtype and not np.array_equal(host, host.astype(dtype)):
        raise ValueError(f"an integer setting does not fit in 32 bits (largest: {np.abs(host).max()}); make it a float")
    return jax.device_put(host.astype(dtype, copy=False))


def settings(value: Any, path: str) -> dict[str, str]:
    """Every setting inside a value, as text by its path. Large data stands as a hash, and a function as its name."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        inner = {f".{field.name}": getattr(value, field.name) for field in dataclasses.fields(value)}
    elif isinstance(value, dict):
        inner = {f"[{name!r}]": each for name, each in value.items()}
    elif isinstance(value, list | tuple) and not all(isinstance(each, str | int | float) for each in value):
        inner = {f"[{place}]": each for place, each in enumerate(value)}
    else:
        return {path: _as_text(value)}
    found = {path: type(value).__name__}
    for suffix, each in inner.items():
        found.update(settings(each, path + suffix))
    return found


def _as_text(value: Any) -> str:
    if eqx.is_array(value):
        is_key = jnp.issubdtype(value.dtype, jax.dtypes.prng_key)
        array = np.ascontiguousarray(jax.random.key_data(value) if is_key else value)
        if array.size > 16:
            return f"{array.dtype} data of shape {array.shape} with hash {hashlib.sha256(array.data).hexdigest()[:16]}"
        value = array.reshape(value.shape if not is_key else -1).tolist()
    if not isinstance(value, str | bytes | int | float | list | tuple | range | None):
        return str(getattr(value, "__name__", type(value).__name__))
    text = repr(value)
    return text if len(text) <= 400 else f"data with hash {hashlib.sha256(text.encode()).hexdigest()[:16]}"
