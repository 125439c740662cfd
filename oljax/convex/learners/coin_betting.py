"""Coin betting, which has no rate to tune."""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.convex.learners.base import ConvexLearner, ConvexState, convex_facts, positive, stated_bound
from oljax.convex.points import flat
from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.spec import Spec
from oljax.core.totals import Total


class Purse(NamedTuple):
    wealth: Total
    gradients: Total
    bet: Array
    scale: Array


class CoinBetting(ConvexLearner):
    """Krichevsky-Trofimov betting: in round t play start - W (sum of g / G) / t, and pay the bet's loss out of W.

    On a bounded domain it plays the projection of that point, and drops the part of a gradient that would push the
    bet further outside (Cutkosky 2020). On a `Space`, W can double every round, and overflows on one-sided losses.

    Args:
        wealth: the first W.
        gradient_bound: the limit G on the gradients' norm; by default the environment's.

    Guarantee: on every sequence of convex losses, the regret to a point at distance U from the start is at most
    G (W + U sqrt(T ln(1 + 4 T^2 U^2 / W^2))), with the first W (Orabona and Pal 2016).

    >>> losses = ol.convex.LinearLosses([[-1.0], [-1.0]], ol.convex.Space(1))
    >>> ol.play(ol.convex.CoinBetting(), losses, key=jax.random.key(0)).state.point.tolist()
    [1.0]
    """

    wealth: float
    limit: float | None

    def __init__(self, wealth: float = 1.0, *, gradient_bound: float | None = None) -> None:
        self.wealth = checks.real("wealth", wealth, 0, strict=True)
        self.limit = positive("gradient_bound", gradient_bound)

    def begin(self, spec: Spec) -> Purse:
        dim, scale = spec.domain.dim, jnp.asarray(self._scale(spec), float)
        return Purse(Total.zeros().add(self.wealth), Total.zeros(dim), jnp.zeros(dim), scale)

    def step(self, state: ConvexState, t: Array, gradient: Array) -> tuple[Array, Purse]:
        purse, start = state.memory, flat(state.domain.start)
        coin = gradient / purse.scale
        if state.domain.bounded:
            outward = start + purse.bet - state.x
            square = (outward**2).sum()
            # A difference as small as rounding has no direction.
            outside = square > (8 * jnp.finfo(coin.dtype).eps) ** 2 * (state.x**2).sum()
            coin -= outside * jnp.minimum((coin * outward).sum(), 0) / jnp.where(outside, square, 1) * outward
        wealth, gradients = purse.wealth.add(-(coin * purse.bet).sum()), purse.gradients.add(coin)
        bet = -wealth.value() * (gradients.value() / (t + 2.0))
        return state.domain.project(start + bet), Purse(wealth, gradients, bet, purse.scale)

    def failures(self, state: ConvexState) -> dict[str, Array]:
        wealth = state.memory.wealth.value()
        return {
            "its wealth is spent, as a gradient passed the limit; raise gradient_bound": wealth < 0,
            "its wealth overflowed, or a gradient was not finite; bound the domain": ~jnp.isfinite(wealth),
        }

    def bound(self, spec: Spec) -> list[Bound]:
        if (facts := convex_facts(spec)) is None:
            return []
        G, U, W = self._scale(spec), facts.distance, self.wealth
        return [
            Bound(
                "regret",
                lambda t: G * (W + U * np.sqrt(t * np.log1p((2 * t * U / W) ** 2))),
                "G (W + U sqrt(T ln(1 + 4 T^2 U^2 / W^2)))",
                "Orabona and Pal 2016",
                conditions={"no gradient passes the learner's limit": bool(stated_bound(spec) <= G)},
            )
        ]

    def _scale(self, spec: Spec) -> Any:
        return self.gradient_bound(spec, "gradient_bound") if self.limit is None else self.limit
