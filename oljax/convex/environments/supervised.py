"""Linear models of a target, from features."""

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
from jax import Array

from oljax.convex.domains import Domain
from oljax.convex.environments import scores
from oljax.convex.environments.base import ConvexEnvironment
from oljax.convex.environments.sources import Extent, Recorded, as_source
from oljax.core import checks


def _squared_error(point: Array, row: tuple[Array, Array]) -> Array:
    import optax

    return optax.losses.squared_error(point @ row[0], jnp.asarray(row[1], float))


def _logistic(point: Array, row: tuple[Array, Array]) -> Array:
    import optax

    return optax.losses.sigmoid_binary_cross_entropy(point @ row[0], jnp.asarray(row[1] > 0, float))


class _Supervised(ConvexEnvironment):
    supervised = True

    def __init__(
        self,
        features: Any,
        targets: Any = None,
        domain: Domain | None = None,
        *,
        shuffle: bool = False,
        comparator: Any = None,
        gradient_bound: float | None = None,
    ) -> None:
        if isinstance(targets, Domain):
            targets, domain = None, targets
        if targets is not None:
            features = checks.array("features", features, ("round", "feature")).astype(float)
            rows = features, checks.array("targets", targets, ("round",))
            features = Recorded(rows, shuffle=shuffle, name="features and targets")
        elif shuffle:
            raise ValueError("shuffle needs arrays of features and targets")
        super().__init__(as_source("features", features), domain, comparator, gradient_bound)


class Regression(_Supervised):
    """Weights w lose (<w, x> - y)^2 on features x and target y. There is no intercept: add a column of ones for one.

    Regret is against least squares in the domain. On recorded rows that is solved in float64 for the last round, and
    the metric "running_regret" gives a curve at the game's own precision.

    Args:
        features: an array of shape (rounds, dim); or, with no `targets`, a source such as `LinearModel`, or a function
            of (key, t) that gives (x, y).
        targets: one for each round.
        domain: by default the unit ball.
        shuffle: give each game its own uniformly random order.
        comparator: measure regret against these weights.
        gradient_bound: a limit on the gradients' norm, in place of the one worked out from the rows.

    >>> data = ol.convex.Regression(ol.convex.LinearModel([0.5, -0.25], noise=0))
    >>> played = ol.play(ol.convex.AdaGrad(), data, rounds=500, key=jax.random.key(0))
    >>> np.allclose(played.state.point, [0.5, -0.25], atol=1e-3)
    True
    """

    @property
    def function(self) -> Callable[[Any, Any], Array]:
        return _squared_error

    def steepness(self, extent: Extent) -> Any:
        return 2 * (self.domain.reach * extent.norm + extent.target) if self.domain.bounded else None

    def shape_facts(self) -> dict[str, Any]:
        slope = None if (extent := self.source.extent()) is None else self.steepness(extent)
        return {"convex": True, "exp_concavity": 0.0 if slope is None else 2 / (slope**2 + (slope == 0))}

    def closed_form(self) -> scores.Best:
        return scores.LeastSquares(self.domain)


class Logistic(_Supervised):
    """Weights w lose ln(1 + exp(-y <w, x>)) on features x and label y, given as -1/+1, 0/1 or a boolean.

    On recorded rows, regret is against the best weights for the whole game. On generated ones, such as
    `LogisticModel`'s, it needs a `comparator`. The arguments are those of `Regression`.

    >>> data = ol.convex.Logistic(ol.convex.LogisticModel([3.0, 0.0]), ol.convex.Ball(2, radius=4))
    >>> bool(ol.play(ol.convex.AdaGrad(), data, rounds=500, key=jax.random.key(0)).state.point[0] > 2)
    True
    """

    def __check_init__(self) -> None:
        if isinstance(self.source, Recorded):
            checks.labels("targets", self.source.rows[1], ("round",))

    @property
    def function(self) -> Callable[[Any, Any], Array]:
        return _logistic

    def steepness(self, extent: Extent) -> float:
        return 1.0

    def shape_facts(self) -> dict[str, Any]:
        if (extent := self.source.extent()) is None or not self.domain.bounded:
            return {"convex": True}
        return {"convex": True, "exp_concavity": jnp.e ** -(self.domain.reach * extent.norm)}
