"""The convex sets that points lie in. A point is shaped like its domain's `start`."""

import math
from abc import abstractmethod
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.flatten_util import ravel_pytree

from oljax.convex import quadratic
from oljax.convex.points import as_point, flat
from oljax.core import checks
from oljax.core.parts import Part

_LARGEST_BY_COMPARING = 8


class Domain(Part):
    """A closed convex set, and the point `start` at which learners begin."""

    start: Any

    bounded: ClassVar[bool] = True

    @property
    def dim(self) -> int:
        return sum(np.size(leaf) for leaf in jax.tree.leaves(self.start))

    @property
    @abstractmethod
    def diameter(self) -> Any: ...

    @property
    @abstractmethod
    def reach(self) -> Any:
        """The largest norm of a point."""

    @abstractmethod
    def holds(self, x: np.ndarray) -> Any:
        """Whether x is inside, up to rounding."""

    @abstractmethod
    def project(self, x: Array) -> Array:
        """The nearest point."""

    @abstractmethod
    def least(self, slope: Array) -> Array:
        """The minimum of <slope, x>."""

    @abstractmethod
    def newton_step(self, metric: Array, x: Array, slope: Array) -> Array:
        """The projection of x - metric^-1 slope in the norm of the metric, from an x inside."""

    def shaped(self, x: Array) -> Any:
        """A flat vector as a point."""
        return ravel_pytree(jax.tree.map(lambda leaf: jnp.asarray(leaf, float), self.start))[1](x)

    def member(self, name: str, value: Any) -> Any:
        """A user's point, checked."""
        point = as_point(name, value)
        shapes, wanted = checks.shapes(point), checks.shapes(self.start)
        if (shapes, jax.tree.structure(point)) != (wanted, jax.tree.structure(self.start)):
            raise ValueError(f"{name} must have the structure and shape of the domain's points, {wanted}, not {shapes}")
        if not checks.is_traced((self, point)) and not self.holds(flat(point)):
            raise ValueError(f"{name} lies outside the {type(self).__name__}; move it, or enlarge the domain")
        return point

    def _begin(self, dim: int | None, start: Any, centre: Any = 0.0) -> Any:
        if start is None and dim is None:
            raise TypeError(f"{type(self).__name__} needs a dimension, or start= with a vector or a pytree")
        if start is None:
            return np.zeros(checks.count("dim", dim)) + centre
        point = as_point("start", start)
        if dim is not None and checks.count("dim", dim) != len(flat(point)):
            raise ValueError(f"start has {len(flat(point))} entries, but dim is {dim}")
        return point

    def __check_init__(self) -> None:
        self.member("start", self.start)


class Space(Domain):
    """Every point: no constraint. `Space(start=parameters)` takes any pytree."""

    bounded = False
    diameter = reach = math.inf

    def __init__(self, dim: int | None = None, *, start: Any = None) -> None:
        self.start = self._begin(dim, start)

    def holds(self, x: np.ndarray) -> bool:
        return True

    def project(self, x: Array) -> Array:
        return x

    def least(self, slope: Array) -> Array:
        return jnp.where(slope.any(), -jnp.inf, 0)

    def newton_step(self, metric: Array, x: Array, slope: Array) -> Array:
        return x - quadratic.solver(metric)(slope)


class Ball(Domain):
    """The points of Euclidean norm at most `radius`. By default learners start at 0."""

    radius: float

    def __init__(self, dim: int | None = None, radius: float = 1.0, *, start: Any = None) -> None:
        self.radius = checks.real("radius", radius, 0, strict=True)
        self.start = self._begin(dim, start)

    @property
    def diameter(self) -> Any:
        return 2 * self.radius

    @property
    def reach(self) -> Any:
        return self.radius

    def holds(self, x: np.ndarray) -> Any:
        return np.linalg.norm(x) <= self.radius * (1 + 1e-6)

    def project(self, x: Array) -> Array:
        import optax

        return optax.projections.projection_l2_ball(x, self.radius)

    def least(self, slope: Array) -> Array:
        return -self.radius * jnp.linalg.norm(slope)

    def newton_step(self, metric: Array, x: Array, slope: Array) -> Array:
        return self.project(quadratic.on_ball(metric, x, slope, self.radius))


class Box(Domain):
    """The points between `low` and `high`, each a number or a vector. By default learners start at the centre."""

    low: Any
    high: Any

    def __init__(self, dim: int | None = None, low: Any = -1.0, high: Any = 1.0, *, start: Any = None) -> None:
        low, high = flat(as_point("low", low)), flat(as_point("high", high))
        if dim is None and start is None and max(len(low), len(high)) > 1:
            dim = max(len(low), len(high))
        zeros = np.zeros(len(flat(self._begin(dim, start))))
        if not {len(low), len(high)} <= {1, len(zeros)}:
            raise ValueError(f"low and high must each be one number or {len(zeros)}, not {len(low)} and {len(high)}")
        self.low, self.high = low + zeros, high + zeros
        checks.cells("low", self.low, self.low < self.high, ("coordinate",), "each must be below high")
        self.start = self._begin(dim, start, (self.low + self.high) / 2)

    @property
    def diameter(self) -> Any:
        return ((self.high - self.low) ** 2).sum() ** 0.5

    @property
    def reach(self) -> Any:
        return ((abs(self.high + self.low) + self.high - self.low) ** 2).sum() ** 0.5 / 2

    def holds(self, x: np.ndarray) -> Any:
        slack = 1e-6 * (self.high - self.low)
        return ((x >= self.low - slack) & (x <= self.high + slack)).all()

    def project(self, x: Array) -> Array:
        return jnp.clip(x, self.low, self.high)

    def least(self, slope: Array) -> Array:
        return jnp.minimum(slope * self.low, slope * self.high).sum()

    def newton_step(self, metric: Array, x: Array, slope: Array) -> Array:
        return self.project(quadratic.on_polytope(metric, x, slope, self.low, self.high, keep_sum=False))


class Simplex(Domain):
    """The probability vectors. By default learners start at the uniform one."""

    diameter = math.sqrt(2)
    reach = 1.0

    def __init__(self, dim: int | None = None, *, start: Any = None) -> None:
        self.start = self._begin(dim, start, 0.0 if dim is None else 1 / checks.count("dim", dim))

    def holds(self, x: np.ndarray) -> Any:
        return x.min() >= 0 and abs(x.sum() - 1) <= 1e-6

    def project(self, x: Array) -> Array:
        x = x - x.max()  # or the 1 that the entries must sum to is lost beside large ones
        return jnp.maximum(x - _simplex_shift(x), 0)

    def least(self, slope: Array) -> Array:
        return slope.min()

    def newton_step(self, metric: Array, x: Array, slope: Array) -> Array:
        z = jnp.maximum(quadratic.on_polytope(metric, x, slope, 0.0, jnp.inf, keep_sum=True), 0)
        return z / z.sum()


@jax.jit  # or stepping by hand would compile the loop at every call
def _simplex_shift(x: Array) -> Array:
    """The level above which the entries, whose largest is 0, add up to 1. A sort would not vectorise over games."""
    if len(x) <= _LARGEST_BY_COMPARING:
        above = x[None, :] >= x[:, None]
        return ((jnp.where(above, x[None, :], 0).sum(1) - 1) / above.sum(1)).max()

    def improved(x: Array, level: Array) -> Array:
        return (jnp.where(x > level, x, 0).sum() - 1) / (x > level).sum(dtype=x.dtype)

    # Michelot's iteration rises to the exact level, and ends once no more entries drop out.
    frozen, lowest = lax.stop_gradient(x), -jnp.ones((), x.dtype)
    start = lowest, improved(frozen, lowest)
    level, _ = lax.while_loop(lambda pair: pair[1] > pair[0], lambda pair: (pair[1], improved(frozen, pair[1])), start)
    return improved(x, level)
