"""Calls into users' code, with the mistakes of a NumPy programmer put in their terms."""

import dataclasses
import pickle
import random
import sys
from collections.abc import Iterator
from typing import Any

import equinox as eqx
import jax
import numpy as np

_TRACING_ERRORS = (
    jax.errors.ConcretizationTypeError,
    jax.errors.TracerArrayConversionError,
    jax.errors.TracerIntegerConversionError,
    jax.errors.NonConcreteBooleanIndexError,
)


def call(part: Any, method: str, *args: Any) -> Any:
    owners = list(_users_code(part))
    if not owners:
        return _explained(part, method, args)
    if _makes_a_generator(owners, method):
        raise _frozen_draw(part, owners, method)
    # Another thread may draw at the same moment, but hardly three times running.
    for _ in range(3):
        before = _generator_states(owners)
        result = _explained(part, method, args)
        if _generator_states(owners) == before:
            return result
    raise _frozen_draw(part, owners, method)


def _frozen_draw(part: Any, owners: list[Any], method: str) -> TypeError:
    culprit = next((each for each in reversed(owners) if isinstance(each, eqx.Module)), part)
    return TypeError(
        f"{type(culprit).__name__}.{method} draws from a NumPy or Python generator, but it is compiled, so that one "
        "draw would serve every round and game. Draw from its key or `noise`, as in ol.random.uniform(noise) or "
        "ol.random.normal(noise, jnp.arange(arms))."
    )


def _explained(part: Any, method: str, args: tuple[Any, ...]) -> Any:
    try:
        return getattr(part, method)(*args)
    except dataclasses.FrozenInstanceError as error:
        raise TypeError(f"{_place(part, method, error)} {error}: keep what changes in the state") from None
    except (TypeError, IndexError) as error:
        if not needs_concrete_value(error):
            raise
        raise TypeError(
            f"{_place(part, method, error)} needs a concrete value, but it is compiled, so t, states and numeric "
            "settings are JAX arrays. Use jnp.where in place of `if`, jax.numpy in place of NumPy or math, and "
            "declare sizes as `size: int = eqx.field(static=True)`."
        ) from None


def needs_concrete_value(error: Exception) -> bool:
    return isinstance(error, _TRACING_ERRORS) or "Tracer" in str(error)


def _place(part: Any, method: str, error: BaseException) -> str:
    line, trace = "", error.__traceback__
    while trace is not None:
        if trace.tb_frame.f_globals.get("__name__") == type(part).__module__:
            line = f" (line {trace.tb_lineno})"
        trace = trace.tb_next
    return f"{type(part).__name__}.{method}{line}"


def _users_code(value: Any) -> Iterator[Any]:
    """The parts and functions in a part, itself included, that are not oljax's own."""
    is_part = isinstance(value, eqx.Module)
    if (is_part or callable(value)) and not str(getattr(value, "__module__", "")).startswith("oljax."):
        yield value
    if is_part:
        for field in vars(value).values():
            yield from _users_code(field)


def _makes_a_generator(owners: list[Any], method: str) -> bool:
    """A new one leaves no state to compare. In `init`, a seeded one is a fair way to make a constant."""
    functions = (getattr(type(each), method, each) for each in owners)
    names = {name for each in functions if hasattr(each, "__code__") for name in each.__code__.co_names}
    return method != "init" and not names.isdisjoint(("default_rng", "RandomState"))


def _generator_states(owners: list[Any]) -> bytes:
    """Of the global generators, and of those in the owners' fields and modules."""
    spaces = [getattr(each, "__dict__", {}) for each in owners]
    spaces += [getattr(each, "__globals__", None) or _module_names(each) for each in owners]
    reachable = [value for names in spaces for value in list(names.values())]
    own = [value for value in reachable if type(value) in (np.random.Generator, np.random.RandomState, random.Random)]
    return pickle.dumps((np.random.get_state(legacy=False), random.getstate(), own))  # noqa: NPY002


def _module_names(owner: Any) -> dict[str, Any]:
    return getattr(sys.modules.get(type(owner).__module__), "__dict__", {})
