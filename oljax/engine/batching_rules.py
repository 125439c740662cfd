"""How single equations keep the game axis last. A rule returns None to leave its equation to `jax.vmap`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

SHORT_AXIS = 32
"""Along an axis this short, comparing every place with an index beats a gather or a scatter."""

_UNROLLED = 14
_STAGES = (8, 10, 9, 7, 6, 11, 12, 5, 13, 4, 3)
_JOINS = {
    "reduce_sum": lax.add,
    "reduce_max": lax.max,
    "reduce_min": lax.min,
    "reduce_and": lax.bitwise_and,
    "reduce_or": lax.bitwise_or,
}


class Value(NamedTuple):
    array: Any
    batched: bool


Rule = Callable[[Any, list[Value], int], list[Any] | None]


def bind(eqn: Any, *operands: Any, **changes: Any) -> list[Any]:
    outputs = eqn.primitive.bind(*operands, **eqn.primitive.get_bind_params({**eqn.params, **changes}))
    return list(outputs) if eqn.primitive.multiple_results else [outputs]


def spread(value: Value, width: int) -> Any:
    """The value with a game axis, whether or not it had one."""
    if value.batched:
        return value.array
    shape = np.shape(value.array)
    return lax.broadcast_in_dim(value.array, (*shape, width), range(len(shape)))


def _elementwise(eqn: Any, inputs: list[Value], width: int) -> list[Any]:
    shape = (*eqn.outvars[0].aval.shape, width)

    def expand(value: Value) -> Any:
        if np.shape(value.array) == () or (value.batched and value.array.shape == shape):
            return value.array
        rank = np.ndim(value.array) - value.batched
        return lax.broadcast_in_dim(value.array, shape, (*range(rank), *([len(shape) - 1] * value.batched)))

    operands = [expand(value) for value in inputs]
    if eqn.primitive.name in ("select_n", "clamp"):
        operands = [lax.broadcast(operand, shape) if np.shape(operand) == () else operand for operand in operands]
    return bind(eqn, *operands)


def _untouched(eqn: Any, inputs: list[Value], width: int) -> list[Any]:
    """For equations that name their axes from the front, and so pass over a last one."""
    return bind(eqn, *(spread(value, width) for value in inputs))


def _broadcast(eqn: Any, inputs: list[Value], width: int) -> list[Any]:
    shape, axes = eqn.params["shape"], eqn.params["broadcast_dimensions"]
    return [lax.broadcast_in_dim(inputs[0].array, (*shape, width), (*axes, len(shape)))]


def _reshape(eqn: Any, inputs: list[Value], width: int) -> list[Any] | None:
    if eqn.params["dimensions"] is not None:
        return None
    return [lax.reshape(inputs[0].array, (*eqn.params["new_sizes"], width))]


def _bitcast(eqn: Any, inputs: list[Value], width: int) -> list[Any]:
    """Between widths it splits or joins the last axis, and `jax.vmap` takes no care that this is not the batch's."""
    if eqn.invars[0].aval.shape == eqn.outvars[0].aval.shape:
        return bind(eqn, inputs[0].array)
    return [jnp.moveaxis(bind(eqn, jnp.moveaxis(inputs[0].array, -1, 0))[0], 0, -1)]


def _reduce(eqn: Any, inputs: list[Value], width: int) -> list[Any] | None:
    operands, starts = inputs[: len(inputs) // 2], inputs[len(inputs) // 2 :]
    if any(start.batched for start in starts):
        return None
    return bind(eqn, *(spread(value, width) for value in operands), *(start.array for start in starts))


def _reduce_vector(eqn: Any, inputs: list[Value], width: int) -> list[Any]:
    if eqn.invars[0].aval.ndim != 1 or eqn.params["axes"] != (0,):
        return _untouched(eqn, inputs, width)
    return [in_stages(_JOINS[eqn.primitive.name], lambda rows: bind(eqn, rows)[0], inputs[0].array)]


def in_stages(join: Callable[[Any, Any], Any], reduce: Callable[[Any], Any], rows: Any) -> Any:
    """Reduce the first axis a few rows at a time: XLA vectorises over games only around a loop that it unrolls."""
    if len(rows) <= _UNROLLED:
        return reduce(rows)
    stage = next((size for size in _STAGES if len(rows) % size == 0), None)
    if stage is None:
        whole = len(rows) - len(rows) % _STAGES[0]
        return join(in_stages(join, reduce, rows[:whole]), reduce(rows[whole:]))
    # Without the barrier XLA would join the stages again.
    return in_stages(join, reduce, lax.optimization_barrier(reduce(rows.reshape(stage, -1, rows.shape[-1]))))


def _sum(rows: Any) -> Any:
    return in_stages(lax.add, lambda part: part.sum(0, dtype=rows.dtype), rows)


def _vector_product(eqn: Any, inputs: list[Value], width: int) -> list[Any] | None:
    """A dot product as a sum, which fuses with its neighbours."""
    dtype = eqn.outvars[0].aval.dtype
    if eqn.outvars[0].aval.shape or eqn.invars[0].aval.ndim != 1 or dtype not in (np.float32, np.float64):
        return None
    left, right = (spread(value, width).astype(dtype) for value in inputs)
    return [_sum(left * right)]


def _is_short_vector(var: Any) -> bool:
    aval = var.aval
    return aval.ndim == 1 and 0 < aval.size <= SHORT_AXIS and not jnp.issubdtype(aval.dtype, jax.dtypes.extended)


def _places(size: int, width: int, index: Any) -> Any:
    return lax.broadcasted_iota(np.int32, (size, width), 0) == index.astype(np.int32).reshape(1, width)


def _pick(eqn: Any, inputs: list[Value], width: int) -> list[Any] | None:
    """`vector[index]`, clamped like a slice."""
    if not _is_short_vector(eqn.invars[0]) or eqn.params["slice_sizes"] != (1,) or not inputs[1].batched:
        return None
    vector, size = spread(inputs[0], width), eqn.invars[0].aval.size
    if vector.dtype.itemsize > 4 or jnp.issubdtype(vector.dtype, jnp.complexfloating):
        return None
    chosen = _places(size, width, jnp.clip(inputs[1].array, 0, size - 1))
    if vector.dtype == bool:
        return [(vector & chosen).any(0, keepdims=True)]
    return [_chosen_bits(vector, chosen) if jnp.issubdtype(vector.dtype, jnp.floating) else _chosen_sum(vector, chosen)]


def _chosen_sum(vector: Any, chosen: Any) -> Any:
    return _sum(jnp.where(chosen, vector, 0))[None]


@jax.custom_jvp
def _chosen_bits(vector: Any, chosen: Any) -> Any:
    """Summed as integers, so that every bit passes through. That would lose the derivative, hence the rule below."""
    return _chosen_sum(vector.view(f"int{8 * vector.dtype.itemsize}"), chosen).view(vector.dtype)


_chosen_bits.defjvp(lambda primals, tangents: (_chosen_bits(*primals), _chosen_sum(tangents[0], primals[1])))


def _put(eqn: Any, inputs: list[Value], width: int) -> list[Any] | None:
    """`vector.at[index].set(x)` or `.add(x)`; an index out of range is dropped."""
    vector, index, update = eqn.invars
    is_one_cell = index.aval.shape == (1,) and update.aval.shape == ()
    if not (_is_short_vector(vector) and is_one_cell and eqn.params["mode"] == lax.GatherScatterMode.FILL_OR_DROP):
        return None
    old, place, new = (spread(value, width) for value in inputs)
    new = new[None] if eqn.primitive.name == "scatter" else old + new[None]
    return [jnp.where(_places(len(old), width, place), new, old)]


def _overwrite(eqn: Any, inputs: list[Value], width: int) -> list[Any] | None:
    """A slice written at the same place in every game, which XLA does in place. `jax.vmap` would make it a scatter."""
    array, update, *starts = inputs
    if not starts or any(start.batched for start in starts):
        return None
    places = [start.array for start in starts]
    return bind(eqn, spread(array, width), spread(update, width), *places, jnp.zeros_like(places[0]))


_ELEMENTWISE = """add add_any sub mul mulhi div rem pow max min atan2 nextafter eq ne lt le gt ge and or xor
    shift_left shift_right_logical shift_right_arithmetic select_n clamp"""
_UNTOUCHED = """abs neg sign not exp exp2 expm1 log log1p sqrt rsqrt square integer_pow floor ceil round is_finite
    population_count clz optimization_barrier stop_gradient convert_element_type
    squeeze concatenate stack rev cumsum argmax argmin"""

RULES: dict[str, Rule] = {
    **dict.fromkeys(_ELEMENTWISE.split(), _elementwise),
    **dict.fromkeys(_UNTOUCHED.split(), _untouched),
    **dict.fromkeys(_JOINS, _reduce_vector),
    "broadcast_in_dim": _broadcast,
    "bitcast_convert_type": _bitcast,
    "reshape": _reshape,
    "reduce": _reduce,
    "dot_general": _vector_product,
    "dynamic_slice": _pick,
    "dynamic_update_slice": _overwrite,
    "scatter": _put,
    "scatter-add": _put,
}
