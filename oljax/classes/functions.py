"""Classes given by a function and an array of parameters. No table is built, so the domain can be infinite."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.classes import bits, naming
from oljax.classes.base import MAX_HYPOTHESES, Hypotheses, check_table_size
from oljax.classes.table import HypothesisClass
from oljax.classes.tabulating import labels_of
from oljax.core import checks
from oljax.core.calling import needs_concrete_value
from oljax.core.parts import Names
from oljax.core.sweeps import sweepable

_LONGEST_VECTOR_NAME = 24


class PlainFunctionError(TypeError):
    """A class's function is plain Python, which cannot be compiled."""


class FunctionClass(Hypotheses):
    """Hypothesis h labels a context by `function(parameters[h], context)`: true or positive for +1.

    The class counts its parameters, even if two give the same labels everywhere.

    Args:
        function: for one parameter and one context; in `jax.numpy`, unless it is only tabulated by `on`.
        parameters: an array, or a tuple or dict of arrays, with a leading axis of hypotheses.
        sample: draws one context from a key, for environments that are not given their points.
        names: the hypotheses' names.

    >>> H = ol.classes.FunctionClass(lambda a, x: x >= a, np.linspace(0, 1, 1000), sample=jax.random.uniform)
    >>> result = ol.simulate(ol.classification.Halving(H), ol.classification.Realizable(H), rounds=50, games=20)
    >>> bool(result.final().max() <= 9)
    True
    """

    function: Callable[[Any, Any], Any] = eqx.field(static=True)
    parameters: Any = eqx.field(repr=False)
    sample: Callable[[Array], Any] | None = eqx.field(static=True)
    size: int = eqx.field(static=True)
    row_names: Names = eqx.field(repr=False)

    points = None

    def __init__(
        self,
        function: Callable[[Any, Any], Any],
        parameters: Any,
        sample: Callable[[Array], Any] | None = None,
        names: Iterable[Any] | None = None,
    ) -> None:
        if not callable(function) or not (sample is None or callable(sample)):
            raise TypeError(
                "a FunctionClass takes function(parameter, context), its parameters, and sample(key); "
                "for a list of functions, use ol.classes.tabulate(functions, points)"
            )
        self.function, self.sample = function, sample
        self.parameters, size = checks.stacked("parameters", parameters)
        self.size = checks.count("the number of parameters", size, 1, MAX_HYPOTHESES)
        self.row_names = Names(checks.names(names, size, "hypotheses"))

    @property
    def names(self) -> tuple[str, ...] | None:
        return self.row_names.texts

    def context_shape(self) -> Any:
        return None if self.sample is None else checks.shapes(jax.eval_shape(lambda: self.draw(jax.random.key(0))))

    def draw(self, key: Array) -> Any:
        if self.sample is None:
            raise ValueError("this class cannot draw contexts: give it sample=, or give the environment points=")
        return self.sample(key)

    def check_points(self, points: Any) -> Any:
        points, _ = checks.stacked("points", points)
        given, known = checks.shapes(points, skip=1), self.context_shape()
        if known is not None and given != known:
            raise ValueError(f"each of the points must have shape {known}, as the class's contexts do, not {given}")
        return points

    def advice(self, context: Any) -> Array:
        return jax.vmap(self._says_positive, (0, None))(self.parameters, context)

    def predict(self, context: Any) -> Array:
        return bits.pack_traced(self.advice(context))

    def label(self, hypothesis: Any, context: Any) -> Array:
        return self._says_positive(jax.tree.map(lambda leaf: jnp.asarray(leaf)[hypothesis], self.parameters), context)

    def on(self, points: Any, point_names: Iterable[Any] | None = None) -> HypothesisClass:
        """The table of this class on finitely many contexts, which is what `ol.theory` and SOA work on.

        Numbers, words and short vectors are their own names, and a DataFrame's rows have those of its index.

        >>> ol.classes.FunctionClass(lambda d, x: 1 if x % d == 0 else -1, [2, 3]).on([4, 6, 9]).point_names
        ('4', '6', '9')
        """
        index = naming.from_axis(getattr(points, "index", None)) if hasattr(points, "columns") else None
        words = _is_list_of_text(points)
        points = list(points) if words else self.check_points(points)
        table = self._in_python(points) if words else self._table_on(points)
        return HypothesisClass(table, self.names, index or _own_names(points) if point_names is None else point_names)

    def _table_on(self, points: Any) -> np.ndarray:
        check_table_size(self.size, len(jax.tree.leaves(points)[0]))
        try:
            return np.asarray(jax.lax.map(self.advice, jax.tree.map(jnp.asarray, points))).T
        except PlainFunctionError:
            pass
        return self._in_python(_one_by_one(points))

    def _in_python(self, points: list[Any]) -> np.ndarray:
        return labels_of([functools.partial(self.function, each) for each in _one_by_one(self.parameters)], points)

    def _says_positive(self, parameter: Any, context: Any) -> Array:
        try:
            value = jnp.asarray(self.function(parameter, context))
        except (TypeError, IndexError, AttributeError) as error:
            if not needs_concrete_value(error):
                raise
            raise PlainFunctionError(
                "this class's function is plain Python (it uses `if`, `and`, `in`, math or NumPy), but games are "
                "compiled. Play its table on your points, H.on(points), or write it with jax.numpy and jnp.where"
            ) from None
        if value.size != 1:
            raise TypeError(f"a class's function must give one label for a context, not shape {value.shape}")
        return value.reshape(()) > 0


def _is_list_of_text(points: Any) -> bool:
    is_list = isinstance(points, list | tuple) or getattr(points, "ndim", None) == 1
    return is_list and isinstance(next(iter(points), None), str)


def _one_by_one(stacked: Any) -> list[Any]:
    """The entries along the leading axis, with single numbers as Python's own."""
    leaves, tree = jax.tree.flatten(stacked)
    columns = (leaf.tolist() if leaf.ndim == 1 else leaf for leaf in leaves)
    return [jax.tree.unflatten(tree, entries) for entries in zip(*columns, strict=True)]


def _own_names(points: Any) -> tuple[str, ...] | None:
    if isinstance(points, list) or getattr(points, "ndim", None) == 1:
        return naming.from_values(points)
    short = getattr(points, "ndim", None) == 2 and all(len(naming.text(x)) <= _LONGEST_VECTOR_NAME for x in points)
    return naming.from_values(points) if short else None


class _UnitCube(eqx.Module):
    dim: int = eqx.field(static=True)

    def __call__(self, key: Array) -> Array:
        return jax.random.uniform(key, (self.dim,), jnp.float32).astype(float)


def _stump(parameter: tuple[Array, Array, Array], features: Array) -> Array:
    feature, cut, above = parameter
    return (features[feature] >= cut) == above


@sweepable
def stumps(dim: int, cuts: Any = 100) -> FunctionClass:
    """Decision stumps on `dim` real features: for each feature and cut, x[feature] >= cut and then its opposite.

    Args:
        dim: the number of features. Environments that are not given points draw them uniformly from [0, 1].
        cuts: how many, evenly spaced from 0 in [0, 1); or their values, shared or with a row for each feature.

    >>> len(ol.classes.stumps(3, cuts=10))
    60
    """
    dim = checks.count("dim", dim, 1, MAX_HYPOTHESES // 2)
    if np.ndim(cuts) == 0:
        number = checks.count("cuts", cuts, 1, MAX_HYPOTHESES // (2 * dim))
        cuts = np.arange(number) / number
    values = checks.array("cuts", cuts, ("cut",), ("feature", "cut")).astype(float)
    checks.cells("cuts", values, np.isfinite(values), ("row", "column"), "each must be a finite number")
    if values.ndim == 2 and len(values) != dim:
        raise ValueError(f"cuts has {len(values)} rows for {dim} features")
    checks.count("the number of stumps", 2 * dim * values.shape[-1], 1, MAX_HYPOTHESES)
    grid = np.broadcast_arrays(np.arange(dim)[:, None, None], values[..., None], np.array([True, False]))
    return FunctionClass(_stump, tuple(axis.ravel() for axis in grid), _UnitCube(dim))
