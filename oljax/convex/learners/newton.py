"""The online Newton step."""

from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.convex.learners.base import ConvexLearner, ConvexState, convex_facts, positive, stated_bound
from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.spec import Spec
from oljax.core.totals import Total


class OnlineNewton(ConvexLearner):
    """Add g g' to a matrix A, then move to the projection of x - A^-1 g / gamma in the norm of A.

    Args:
        gamma: by default min(exp_concavity, 1 / (4 G D)) / 2, for diameter D and gradients of norm at most G.
        epsilon: A starts at epsilon I. By default 1 / (gamma D)^2.
        exp_concavity: an alpha for which exp(-alpha loss) is concave. By default it is taken to be 1 / (4 G D) or more.

    Guarantee: on every sequence of exp-concave losses in dimension d, regret <=
    (1 + d ln(1 + T (gamma G D)^2 / d)) / (2 gamma) by default (Hazan, Agarwal and Kale 2007, Theorem 2).

    >>> market = ol.convex.Portfolio([[1.0, 0.5], [1.0, 2.0]] * 50)
    >>> bool(ol.play(ol.convex.OnlineNewton(), market, key=jax.random.key(0)).scores["regret"] < 1)
    True
    """

    gamma: float | None
    epsilon: float | None
    exp_concavity: float | None

    def __init__(
        self, gamma: float | None = None, epsilon: float | None = None, *, exp_concavity: float | None = None
    ) -> None:
        self.gamma, self.epsilon = positive("gamma", gamma), positive("epsilon", epsilon)
        self.exp_concavity = positive("exp_concavity", exp_concavity)
        if gamma is not None and exp_concavity is not None:
            raise ValueError("exp_concavity only sets the default gamma; give one of the two")

    def tuning(self, spec: Spec) -> tuple[Any, Any]:
        """gamma and epsilon."""
        gamma: Any = self.gamma
        if gamma is None:
            gamma = 1 / (8 * self.gradient_bound(spec, "gamma") * self.diameter(spec, "gamma= and epsilon"))
        if self.exp_concavity is not None:
            gamma = checks.arrays(self, gamma).minimum(gamma, self.exp_concavity / 2)
        return gamma, 1 / (gamma * self.diameter(spec, "epsilon")) ** 2 if self.epsilon is None else self.epsilon

    def begin(self, spec: Spec) -> tuple[Total, Array]:
        (gamma, epsilon), dim = self.tuning(spec), spec.domain.dim
        return Total.zeros((dim, dim)).add(epsilon * jnp.eye(dim)), jnp.asarray(gamma, float)

    def step(self, state: ConvexState, t: Array, gradient: Array) -> tuple[Array, Any]:
        metric, gamma = state.memory[0].add(jnp.outer(gradient, gradient)), state.memory[1]
        # Beside a long sum of nearly parallel gradients, epsilon is rounded away and A would turn singular.
        definite = metric.value() * (1 + 4 * jnp.finfo(gradient.dtype).eps * jnp.eye(len(gradient)))
        return state.domain.newton_step(definite, state.x, gradient / gamma), (metric, gamma)

    def bound(self, spec: Spec) -> list[Bound]:
        if (facts := convex_facts(spec)) is None or not spec.domain.bounded:
            return []
        (gamma, epsilon), G, D, dim = self.tuning(spec), stated_bound(spec), spec.domain.diameter, spec.domain.dim
        small = 2 * gamma <= min(facts.exp_concavity, 1 / (4 * G * D)) * (1 + 1e-9)
        return [
            Bound(
                "regret",
                lambda t: dim * np.log1p(t * G**2 / (dim * epsilon)) / (2 * gamma) + gamma * epsilon * D**2 / 2,
                "d ln(1 + T G^2 / (d epsilon)) / (2 gamma) + gamma epsilon D^2 / 2",
                "Hazan, Agarwal and Kale 2007",
                conditions={"2 gamma is at most the losses' exp-concavity and 1 / (4 G D)": bool(small)},
            )
        ]
