"""Calls into users' code, with the mistakes of a NumPy programmer put in their terms."""

import dataclasses
import pickle
import random
import sys
from typing import Any

import jax
import numpy as np

_TRACING_ERRORS = (
    jax.errors.ConcretizationTypeError,
    jax.errors.TracerArrayConversionError,
    jax.errors.TracerIntegerConversionError,
    jax.errors.NonConcreteBooleanIndexError,
)


def call(part: Any, method: str, *args: Any) -> Any:
    # Another thread may draw at the same moment, but not three times running.
    for _ in range(3):
        before = _generator_states(part)
        result = _explained(part, method, args)
        if _generator_states(part) == before:
            return result
    raise TypeError(
        f"{type(part).__name__}.{method} draws from a NumPy or Python generator, but it is compiled, so that one draw "
        "would serve every round and game. Draw from its key or `noise`, as in ol.random.uniform(noise) or "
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


def _generator_states(part: Any) -> bytes:
    """Of the global generators, and of those in the part's fields or in the modules of its class and functions."""
    fields = list(vars(part).values())
    modules = [vars(sys.modules[name]) for name in [type(part).__module__] if name in sys.modules]
    modules += [field.__globals__ for field in fields if hasattr(field, "__globals__")]
    reachable = [*fields, *(value for names in modules for value in list(names.values()))]
    own = [value for value in reachable if type(value) in (np.random.Generator, np.random.RandomState, random.Random)]
    return pickle.dumps((np.random.get_state(legacy=False), random.getstate(), own))  # noqa: NPY002
