"""The best fixed weights in hindsight, and the regret against them."""

from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np

from oljax.core.metrics import Metric
from oljax.core.outcomes import Turn
from oljax.core.spec import Spec
from oljax.core.totals import Total
from oljax.experts.forecasting.outcome import mix
from oljax.experts.forecasting.scoring import PIECEWISE_LINEAR, Scoring
from oljax.experts.forecasting.tables import Rows, in_float64


def best_mix(rows: Rows, scoring: Scoring) -> np.ndarray:
    """The weights whose mean forecast has the least total loss, for a loss that is convex in the forecast."""
    if not rows.advice.awake.all():
        raise ValueError("the best convex mix needs every forecast; drop the rows or the experts with missing ones")
    solve = _by_linear_programme if scoring.loss in PIECEWISE_LINEAR else _by_descent
    weights = np.maximum(solve(rows, scoring), 0)
    return weights / weights.sum()


def _by_linear_programme(rows: Rows, scoring: Scoring) -> np.ndarray:
    """The dual has a slope for each round and only one constraint for each expert, whose price is its weight."""
    from scipy.optimize import linprog

    rounds, experts = rows.losses.shape
    under, over = (np.broadcast_to(slope, rounds) for slope in scoring.slopes(rows.outcomes))
    errors = rows.operands * (over - under)[:, None]
    errors /= abs(errors).mean(axis=0).min() or 1.0
    limits = np.vstack([np.stack([under, over], axis=1) / (over - under)[:, None], [-np.inf, np.inf]])
    constraints = np.hstack([-errors.T, np.ones((experts, 1))])
    found = linprog(np.append(np.zeros(rounds), -1), constraints, np.zeros(experts), bounds=limits, method="highs-ipm")
    if not found.success:
        raise ValueError(f"the search for the best convex mix failed: {found.message}")
    return -found.ineqlin.marginals


@eqx.filter_jit
@jax.value_and_grad
def _mean_loss(weights: Any, scoring: Scoring, operands: Any, outcomes: Any) -> Any:
    return jax.vmap(lambda row, outcome: scoring(mix(weights, row), outcome))(operands, outcomes).mean()


def _by_descent(rows: Rows, scoring: Scoring) -> np.ndarray:
    from scipy.optimize import LinearConstraint, minimize

    means = rows.losses.mean(axis=0)
    weights, least = np.eye(len(means))[means.argmin()], means.min()
    # Each weight is measured in a unit that suits its expert, so that one wild expert does not stall the search.
    distances = np.sqrt(
        ((rows.operands - rows.operands[:, [means.argmin()]]) ** 2).swapaxes(0, 1).reshape(len(means), -1).mean(1)
    )
    if not distances.any():
        return weights
    nearest = np.median(distances[distances > 0])
    units = nearest / np.maximum(distances, nearest)
    with in_float64():
        data = jnp.asarray(rows.operands), jnp.asarray(rows.outcomes)

        def objective(point: np.ndarray, size: float) -> tuple[float, np.ndarray]:
            value, slope = _mean_loss(jnp.asarray(point * units), scoring, *data)
            return float(value) / size, np.asarray(slope) * units / size

        # A restart rescales the problem and forgets stale curvature.
        for _ in range(5):
            found = minimize(
                objective,
                weights / units,
                (abs(least) or 1.0,),
                "SLSQP",
                jac=True,
                bounds=[(0, None)] * len(means),
                constraints=LinearConstraint(units, 1, 1),
                options={"ftol": 1e-14, "maxiter": 500},
            )
            point = np.maximum(found.x, 0) / (np.maximum(found.x, 0) @ units)
            value = objective(point, 1.0)[0]
            if not value < least - 1e-12 * abs(least):
                break
            weights, least = point * units, value
    return weights


class ConvexRegret(Metric):
    """The learner's loss less that of the best fixed weights over the rounds played. `prepare` finds the weights."""

    problem: tuple[Rows, Scoring] | None
    weights: Any = None
    name: str = eqx.field(static=True, kw_only=True, default="convex_regret")

    final_only = True

    def prepare(self, spec: Spec) -> Metric:
        if self.problem is None:
            return self
        rows, scoring = self.problem
        return ConvexRegret(None, best_mix(rows.first(spec.horizon), scoring))

    def init(self, spec: Spec) -> Total:
        return Total.zeros()

    def update(self, state: Total, turn: Turn) -> Total:
        return state.add(turn.outcome.paid(turn.play) - turn.outcome.loss_of(self.weights))
