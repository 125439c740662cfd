"""`jax.vmap` with the game axis kept last.

`jax.vmap` moves the batch axis to the front whenever it broadcasts, so XLA vectorises over a handful of arms and not
over hundreds of games. `games_last` batches a traced function one equation at a time and keeps the axis in place.
An equation with no rule goes through `jax.vmap`.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.extend.core import Literal, subjaxprs

from oljax.engine.batching_rules import RULES, Value, bind, in_stages, spread
from oljax.engine.repeats import signature


def games_last(function: Callable[..., Any], batched: Sequence[bool]) -> Callable[..., Any]:
    """Equal to `jax.vmap(function, [-1 if flag else None for flag in batched], -1)`, up to rounding.

    Differentiated from outside, which the engine never does, it may share a tied maximum's derivative otherwise, and
    a NaN derivative in the branch of a `cond` that a game does not take is not masked.
    """

    def over_games(*args: Any) -> Any:
        values = [Value(leaf, flag) for arg, flag in zip(args, batched, strict=True) for leaf in jax.tree.leaves(arg)]
        width = next(value.array.shape[-1] for value in values if value.batched)
        one_game = [jax.ShapeDtypeStruct(x.shape[:-1], x.dtype) if flag else x for x, flag in values]
        closed, shapes = jax.make_jaxpr(function, return_shape=True)(*_refill(args, one_game))
        if "new_ref" in primitives(closed.jaxpr):  # a mutable array cannot be batched one equation at a time
            return jax.vmap(function, [-1 if flag else None for flag in batched], -1)(*args)
        return _refill(shapes, [spread(out, width) for out in _evaluate(closed, values, width)])

    return over_games


def games_first(function: Callable[..., Any], batched: Sequence[bool]) -> Callable[..., Any]:
    """`jax.vmap` along the first axis, with repeated equations merged as in `games_last`."""

    def one_game(*args: Any) -> Any:
        closed, shapes = jax.make_jaxpr(function, return_shape=True)(*args)
        outputs = _evaluate(closed, [Value(leaf, False) for leaf in jax.tree.leaves(args)], 1)
        return _refill(shapes, [out.array for out in outputs])

    return jax.vmap(one_game, [0 if flag else None for flag in batched])


def _refill(tree: Any, leaves: list[Any]) -> Any:
    return jax.tree.unflatten(jax.tree.structure(tree), leaves)


def primitives(jaxpr: Any) -> Iterator[str]:
    yield from (eqn.primitive.name for eqn in jaxpr.eqns)
    for inner in subjaxprs(jaxpr):
        yield from primitives(inner)


def trace_games(closed: Any, batched: Sequence[bool], visit: Callable[[Any, list[bool]], None] | None = None) -> list:
    """Which outputs can differ between games. `visit` sees each equation that can, with its inputs' flags."""
    varying = {var for var, flag in zip(closed.jaxpr.invars, batched, strict=True) if flag}

    def flags(variables: Any) -> list[bool]:
        return [not isinstance(var, Literal) and var in varying for var in variables]

    for eqn in closed.jaxpr.eqns:
        inputs = flags(eqn.invars)
        if eqn.primitive.name == "jit":
            outputs = trace_games(eqn.params["jaxpr"], inputs, visit)
        else:
            outputs = [any(inputs)] * len(eqn.outvars)
            if visit is not None and any(inputs):
                visit(eqn, inputs)
        varying.update(var for var, flag in zip(eqn.outvars, outputs, strict=True) if flag)
    return flags(closed.jaxpr.outvars)


def _evaluate(closed: Any, arguments: Sequence[Value], width: int) -> list[Value]:
    known = {var: Value(const, False) for var, const in zip(closed.jaxpr.constvars, closed.consts, strict=True)}
    known.update(zip(closed.jaxpr.invars, arguments, strict=True))

    def read(var: Any) -> Value:
        return Value(var.val, False) if isinstance(var, Literal) else known[var]

    # A repeated equation is evaluated once. XLA would see to that, but it never merges two barriers.
    done: dict[Any, list[Value]] = {}
    for eqn in closed.jaxpr.eqns:
        call = signature(eqn, lambda var: id(known[var].array))
        if call not in done:
            done[call] = _apply(eqn, [read(var) for var in eqn.invars], width)
        known.update(zip(eqn.outvars, done[call], strict=True))
    return [read(var) for var in closed.jaxpr.outvars]


def _apply(eqn: Any, inputs: list[Value], width: int) -> list[Value]:
    name, arrays = eqn.primitive.name, [value.array for value in inputs]
    if not any(value.batched for value in inputs):
        return [Value(out, False) for out in bind(eqn, *arrays)]
    if name == "jit":
        function, flags = _batched_call(eqn.params["jaxpr"], tuple(_flags(inputs)), width)
        return _tagged(function(*arrays), flags)
    if name in _LOOPS:
        return _LOOPS[name](eqn.params, inputs, width)
    outputs = RULES[name](eqn, inputs, width) if name in RULES else None
    if outputs is None:
        axes = [-1 if value.batched else None for value in inputs]
        outputs = jax.vmap(lambda *operands: bind(eqn, *operands), axes, -1)(*arrays)
    return [Value(out, True) for out in outputs]


@functools.lru_cache(maxsize=1024)
def _batched_call(closed: Any, batched: tuple[bool, ...], width: int) -> tuple[Callable[..., Any], list[bool]]:
    """Cached, so that a function called in many places is batched and lowered once."""
    flags = trace_games(closed, batched)
    return jax.jit(lambda *arrays: _arrays(_evaluate(closed, _tagged(arrays, batched), width), flags, width)), flags


def _settle(body: Any, before: list[Value], carry: list[Value], after: list[Value]) -> list[bool]:
    """Which of a loop's carries come to differ between games."""
    flags = [value.batched for value in carry]
    while True:
        outputs = trace_games(body, [*_flags(before), *flags, *_flags(after)])
        grown = [old or new for old, new in zip(flags, outputs, strict=False)]
        if grown == flags:
            return flags
        flags = grown


def _flags(values: Sequence[Value]) -> Iterator[bool]:
    return (value.batched for value in values)


def _tagged(arrays: Sequence[Any], flags: Any) -> list[Value]:
    return [Value(array, flag) for array, flag in zip(arrays, flags, strict=True)]


def _arrays(values: Sequence[Value], flags: Sequence[bool], width: int) -> list[Any]:
    return [spread(value, width) if flag else value.array for value, flag in zip(values, flags, strict=True)]


def _scan(params: Any, inputs: list[Value], width: int) -> list[Value]:
    if "num_consts" in params:
        fixed, carried = params["num_consts"], params["num_carry"]
    else:  # JAX 0.11 and later
        fixed, carried, _ = map(len, params["ft_in"].unpack())
    consts, carry, steps = inputs[:fixed], inputs[fixed : fixed + carried], inputs[fixed + carried :]
    flags = _settle(params["jaxpr"], consts, carry, steps)

    def body(arrays: list[Any], step: list[Any]) -> tuple[list[Any], list[Any]]:
        outputs = _evaluate(params["jaxpr"], consts + _tagged(arrays, flags) + _tagged(step, _flags(steps)), width)
        return _arrays(outputs[:carried], flags, width), [spread(out, width) for out in outputs[carried:]]

    options = {name: params[name] for name in ("length", "reverse", "unroll")}
    final, stacked = lax.scan(body, _arrays(carry, flags, width), [step.array for step in steps], **options)
    return _tagged(final, flags) + [Value(out, True) for out in stacked]


def _while(params: Any, inputs: list[Value], width: int) -> list[Value]:
    first, second = params["cond_nconsts"], params["cond_nconsts"] + params["body_nconsts"]
    test_consts, body_consts, carry = inputs[:first], inputs[first:second], inputs[second:]
    flags = _settle(params["body_jaxpr"], body_consts, carry, [])
    (uneven,) = trace_games(params["cond_jaxpr"], [*_flags(test_consts), *flags])
    flags = [flag or uneven for flag in flags]

    def going(arrays: list[Any]) -> Any:
        return jnp.asarray(_evaluate(params["cond_jaxpr"], test_consts + _tagged(arrays, flags), width)[0].array)

    def body(arrays: list[Any]) -> list[Any]:
        new = _arrays(_evaluate(params["body_jaxpr"], body_consts + _tagged(arrays, flags), width), flags, width)
        if not uneven:
            return new
        active = going(arrays)
        return [lax.select(jnp.broadcast_to(active, old.shape), x, old) for x, old in zip(new, arrays, strict=True)]

    def any_going(arrays: list[Any]) -> Any:
        return in_stages(lax.max, lambda rows: rows.max(0), going(arrays).astype(np.int32).reshape(-1, 1))[0] > 0

    return _tagged(lax.while_loop(any_going, body, _arrays(carry, flags, width)), flags)


def _cond(params: Any, inputs: list[Value], width: int) -> list[Value]:
    index, *operands = inputs

    def branch(closed: Any) -> Callable[[], list[Any]]:
        return lambda: [spread(out, width) for out in _evaluate(closed, operands, width)]

    branches = [branch(closed) for closed in params["branches"]]
    if index.batched:
        cases = zip(*(run() for run in branches), strict=True)
        outputs = [lax.select_n(jnp.broadcast_to(index.array, case[0].shape), *case) for case in cases]
    else:
        outputs = lax.switch(index.array, branches)
    return [Value(out, True) for out in outputs]


_LOOPS = {"scan": _scan, "while": _while, "cond": _cond}
