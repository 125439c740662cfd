"""Any optax optimiser as an online learner."""

import inspect
import re
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.convex.learners.base import ConvexLearner, ConvexState
from oljax.convex.points import flat
from oljax.core import checks
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.spec import Spec


class Optax(ConvexLearner):
    """Take one step of an optax optimiser each round, and project back on the domain in the Euclidean norm.

    Args:
        factory: a function that makes the optimiser, such as `optax.adam`, or your own that returns a chain.
        arguments: its arguments. Numbers can be swept in one compilation, except sizes and any that the factory
            branches on. Any number may be a schedule: a function of the count of steps taken, from 0.

    Guarantee: none in general. Adam's regret can grow linearly on linear losses (Reddi, Kale and Kumar 2018).

    >>> import optax
    >>> sgd = ol.convex.Optax(optax.sgd, learning_rate=ol.sweep([0.25, 0.5]))
    >>> ol.simulate(sgd, ol.convex.LinearLosses([[1.0], [1.0]]), games=1).final().values.ravel().tolist()
    [1.75, 1.5]
    """

    optimiser: str = eqx.field(static=True)
    factory: Callable[..., Any] = eqx.field(static=True)
    arguments: dict[str, Any]
    fixed: tuple[tuple[str, Any], ...] = eqx.field(static=True)

    def __init__(self, factory: Callable[..., Any], **arguments: Any) -> None:
        if not callable(factory):
            raise TypeError("Optax takes the factory and its arguments apart: Optax(optax.adam, learning_rate=0.1)")
        self.factory, self.optimiser = factory, getattr(factory, "__name__", type(factory).__name__)
        signature = inspect.signature(factory)
        try:
            signature.bind(**arguments)
        except TypeError as error:
            raise TypeError(f"{self.optimiser}: {error}; it takes {', '.join(signature.parameters)}") from None
        fixed: dict[str, Any] = {}
        for name, value in arguments.items():
            if isinstance(value, Integral) and _is_size(signature.parameters.get(name)):
                fixed[name] = value
            elif (isinstance(value, Real) and not isinstance(value, bool)) or _is_rate(name, value):
                arguments[name] = checks.real(name, value, 0 if name == "learning_rate" else -np.inf)
        rates = {name: value for name, value in arguments.items() if isinstance(value, float)}
        if not _traces(factory, arguments, rates):
            fixed |= {name: rate for name, rate in rates.items() if not _traces(factory, arguments, {name: rate})}
        self.arguments = {name: value for name, value in arguments.items() if name not in fixed}
        self.fixed = tuple(sorted(fixed.items()))

    @property
    def needs(self) -> tuple[str, ...]:
        return ("gradient", "loss")

    def begin(self, spec: Spec) -> tuple[Array, Any]:
        steps, start = jnp.zeros((), jnp.int32), jax.tree.map(lambda leaf: jnp.asarray(leaf, float), spec.domain.start)
        return steps, _build(self.factory, {**self.arguments, **dict(self.fixed)}, steps).init(start)

    def step(self, state: ConvexState, t: Array, gradient: Array, **extras: Any) -> tuple[Array, Any]:
        steps, inner = state.memory
        optimiser = _build(self.factory, {**self.arguments, **dict(self.fixed)}, steps)
        moves, inner = optimiser.update(state.domain.shaped(gradient), inner, state.point, **extras)
        return state.domain.project(state.x + flat(moves)), (steps + 1, inner)

    def update(self, state: ConvexState, t: Array, context: Any, play: Play, observation: Observation) -> ConvexState:
        gradient = jnp.asarray(flat(observation.gradient), float)
        return ConvexState(*self.step(state, t, gradient, value=observation.shown.get("loss")), state.domain)


def _is_size(parameter: inspect.Parameter | None) -> bool:
    if parameter is None:
        return False
    kinds = set(re.findall(r"\w+", str(parameter.annotation)))  # optax's ArrayLike names both int and float
    return isinstance(parameter.default, int) or ("int" in kinds and "float" not in kinds)


def _is_rate(name: str, value: Any) -> bool:
    return name == "learning_rate" and value is not None and not callable(value)


def _is_schedule(name: str, value: Any) -> bool:
    """Masks, labels, dtypes and the like are also callable."""
    return callable(value) and not isinstance(value, type) and not re.search(r"mask|labels|_fn$|_numbers$", name)


def _build(factory: Callable[..., Any], arguments: dict[str, Any], steps: Any) -> Any:
    import optax

    made = factory(**{name: value(steps) if _is_schedule(name, value) else value for name, value in arguments.items()})
    if not (hasattr(made, "init") and hasattr(made, "update")):
        raise TypeError(f"the factory must return an optax optimiser, not {type(made).__name__}")
    return optax.with_extra_args_support(made)


def _traces(factory: Callable[..., Any], arguments: dict[str, Any], rates: dict[str, float]) -> bool:
    """Whether the optimiser takes these arguments as arrays."""

    def one_step(rates: dict[str, Array], point: Array) -> None:
        optimiser = _build(factory, {**arguments, **rates}, 0)
        optimiser.update(point, optimiser.init(point), point, value=point[0])

    try:
        jax.eval_shape(one_step, rates, np.zeros(2, np.float32))
    except jax.errors.ConcretizationTypeError:
        return False
    except (TypeError, ValueError, KeyError, AttributeError):
        pass  # It needs the real parameters' structure, or is wrong in a way that the game will report.
    return True
