"""The loss of the best fixed point, and the regret to it."""

from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array, lax

from oljax.convex.domains import Domain
from oljax.convex.points import flat
from oljax.convex.quadratic import times
from oljax.core.metrics import Metric
from oljax.core.outcomes import Turn
from oljax.core.spec import Spec
from oljax.core.totals import Total

_PROXIMAL_STEPS = 5


class Best(Metric):
    """The total loss of the competitor."""

    name: str = eqx.field(static=True, kw_only=True, default="best_loss")

    def total(self, state: Any) -> Total:
        return state

    def read(self, state: Any) -> Array:
        return self.total(state).value()


class FixedPoint(Best):
    point: Any

    def init(self, spec: Spec) -> Total:
        return Total.zeros()

    def update(self, state: Total, turn: Turn) -> Total:
        return state.add(turn.outcome.loss(self.point))


class SolvedPoint(FixedPoint):
    """The best point over the whole game, which need not be the best over its first rounds."""

    final_only = True


class BestLinear(Best):
    domain: Domain

    def init(self, spec: Spec) -> Total:
        return Total.zeros(self.domain.dim)

    def update(self, state: Total, turn: Turn) -> Total:
        return state.add(turn.outcome.row)

    def total(self, state: Total) -> Total:
        return Total.zeros().add(self.domain.least(state.value()))


class BestCentre(Best):
    """For |x - z|^2 / 2: the projection of the mean target. Welford's recurrence avoids subtracting large sums."""

    domain: Domain

    def init(self, spec: Spec) -> tuple[Total, Total]:
        return Total.zeros(self.domain.dim), Total.zeros(2)

    def update(self, state: tuple[Total, Total], turn: Turn) -> tuple[Total, Total]:
        mean, count_and_spread = state
        surprise, share = turn.outcome.row - mean.value(), 1 / (turn.t + 1.0)
        spread = (surprise**2).sum() * (1 - share) / 2
        return mean.add(surprise * share), count_and_spread.add(jnp.array([1, spread]))

    def total(self, state: tuple[Total, Total]) -> Total:
        mean, (count, spread) = state[0].value(), state[1].value()
        return Total.zeros().add(spread).add(count * ((self.domain.project(mean) - mean) ** 2).sum() / 2)


class LeastSquares(Best):
    """Constrained least squares, from the second moments of (features, target)."""

    domain: Domain

    def init(self, spec: Spec) -> Total:
        return Total.zeros((self.domain.dim + 1,) * 2)

    def update(self, state: Total, turn: Turn) -> Total:
        row = jnp.append(*turn.outcome.row)
        return state.add(jnp.outer(row, row))

    def total(self, state: Total) -> Total:
        moments = state.value()
        x = jnp.append(_least_squares(*lax.stop_gradient((self.domain, moments))), -1)
        residuals = times(moments, x)
        least = (x * residuals).sum()
        if self.domain.bounded:
            # The point is held fixed under `jax.grad`, so this adds no value but the derivative in the domain.
            bound = self.domain.least(lax.stop_gradient(2 * residuals[:-1]))
            least += bound - lax.stop_gradient(bound)
        return Total.zeros().add(jnp.maximum(least, 0))


@jax.jit  # or stepping by hand would compile the loop at every call
def _least_squares(domain: Domain, moments: Array) -> Array:
    gram, cross, eps = moments[:-1, :-1], moments[-1, :-1], jnp.finfo(moments.dtype).eps
    # A ridge keeps a singular matrix solvable, and repeating the step from the last answer removes its bias.
    diagonal = jnp.diag(gram)
    metric = gram + jnp.diag(jnp.where(diagonal > 0, 64 * eps * diagonal, 1e-12))

    def improve(search: Any) -> Any:
        x, _, steps = search
        slope = times(gram, x) - cross
        step = domain.newton_step(metric, x, slope) - x
        gain = -(step * (2 * slope + times(gram, step))).sum()
        return x + step, gain > 4 * eps * moments[-1, -1], steps + 1

    start = jnp.asarray(flat(domain.start), float), jnp.bool(True), 0
    return lax.while_loop(lambda search: search[1] & (search[2] < _PROXIMAL_STEPS), improve, start)[0]


class PointRegret(Metric):
    """The learner's total loss less the competitor's."""

    best: Best
    name: str = eqx.field(static=True, kw_only=True, default="regret")

    @property
    def final_only(self) -> bool:  # type: ignore[override]
        return self.best.final_only

    def init(self, spec: Spec) -> tuple[Total, Any]:
        return Total.zeros(), self.best.init(spec)

    def update(self, state: tuple[Total, Any], turn: Turn) -> tuple[Total, Any]:
        return state[0].add(turn.outcome.paid(turn.play)), self.best.update(state[1], turn)

    def read(self, state: tuple[Total, Any]) -> Array:
        return state[0].minus(self.best.total(state[1]))


class SquaredGradients(Metric):
    """The sum of the squared norms of the gradients at the points played."""

    name: str = eqx.field(static=True, kw_only=True, default="squared_gradients")

    def init(self, spec: Spec) -> Total:
        return Total.zeros()

    def update(self, state: Total, turn: Turn) -> Total:
        return state.add((flat(turn.outcome.observe("gradient", turn.play)) ** 2).sum())
