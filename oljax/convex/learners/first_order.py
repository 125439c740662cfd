"""Gradient descent, and following the leader with a quadratic or an entropic regulariser."""

from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.convex.domains import Simplex
from oljax.convex.learners.base import ConvexLearner, ConvexState, convex_facts, positive, stated_bound
from oljax.convex.points import flat
from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.spec import Spec
from oljax.core.totals import Total


class _Stepped(ConvexLearner):
    """The rate in round t, from 1, is eta, or eta / sqrt(t) if `anytime`."""

    eta: float | None
    anytime: bool = eqx.field(static=True)

    def __init__(self, eta: float | None = None, *, anytime: bool = False) -> None:
        self.eta, self.anytime = positive("eta", eta), checks.flag("anytime", anytime)

    def rate(self, spec: Spec) -> Any:
        if self.eta is not None:
            return self.eta
        return self.diameter(spec) / self.gradient_bound(spec) / (1 if self.anytime else spec.horizon**0.5)

    def decayed(self, eta: Array, t: Array) -> Array:
        """The rate after t rounds."""
        return eta / jnp.sqrt(t + 1.0) if self.anytime else eta

    def trade_off(self, spec: Spec, penalty: Any, gradient: Any, name: str, source: str) -> list[Bound]:
        """penalty / eta_T + gradient^2 (eta_1 + ... + eta_T) / 2."""
        eta = self.rate(spec)
        first, second = penalty / eta if penalty else 0.0, eta * gradient**2
        if self.anytime:
            return [Bound("regret", lambda t: (first + second) * t**0.5, f"({name} / eta + eta G^2) sqrt T", source)]
        return [Bound("regret", lambda t: first + second * t / 2, f"{name} / eta + eta G^2 T / 2", source)]


class GradientDescent(_Stepped):
    """Step against the gradient and project back on the domain.

    Args:
        eta: the step. By default D / (G sqrt T), for diameter D, gradients of norm at most G, and T rounds.
        anytime: step by eta / sqrt(t) in round t. Then eta is D / G by default.
        curvature: step by 1 / (curvature t), for losses that are this strongly convex.

    Guarantee: on every sequence of convex losses, regret <= D G sqrt T by default and 1.5 D G sqrt T if `anytime`
    (Zinkevich 2003); with `curvature`, G^2 (1 + ln T) / (2 curvature) (Hazan, Agarwal and Kale 2007).

    >>> losses = ol.convex.LinearLosses(ol.convex.Signs(3))
    >>> bool(ol.simulate(ol.convex.GradientDescent(), losses, rounds=100, games=8).final().max() <= 2 * 100**0.5)
    True
    """

    curvature: float | None

    def __init__(self, eta: float | None = None, *, anytime: bool = False, curvature: float | None = None) -> None:
        super().__init__(eta, anytime=anytime)
        self.curvature = positive("curvature", curvature)
        if curvature is not None and (eta is not None or anytime):
            raise ValueError("curvature sets the step to 1 / (curvature t); leave out eta and anytime")

    def begin(self, spec: Spec) -> Array:
        return jnp.asarray(self.rate(spec) if self.curvature is None else 1 / self.curvature, float)

    def step(self, state: ConvexState, t: Array, gradient: Array) -> tuple[Array, Array]:
        eta = self.decayed(state.memory, t) if self.curvature is None else state.memory / (t + 1.0)
        return state.domain.project(state.x - eta * gradient), state.memory

    def bound(self, spec: Spec) -> list[Bound]:
        if (facts := convex_facts(spec)) is None or (self.anytime and not spec.domain.bounded):
            return []
        if self.curvature is None:
            return self.trade_off(spec, facts.distance**2 / 2, stated_bound(spec), "D^2 / 2", "Zinkevich 2003")
        scale = stated_bound(spec) ** 2 / (2 * self.curvature)
        formula, source = "G^2 (1 + ln T) / (2 curvature)", "Hazan, Agarwal and Kale 2007"
        curved = {"the losses are as strongly convex as the step assumes": self.curvature <= facts.curvature}
        return [Bound("regret", lambda t: scale * (1 + np.log(t)), formula, source, conditions=curved)]


class FTRL(_Stepped):
    """Follow the regularised leader: play the minimiser of <sum of gradients, x> + |x - start|^2 / (2 eta).

    Args:
        eta: the rate. By default D / (G sqrt T), for diameter D, gradients of norm at most G, and T rounds.
        anytime: use eta / sqrt(t) in round t (dual averaging). Then eta is D / G by default.

    Guarantee: on every sequence of convex losses, regret <= D G sqrt T by default and 1.5 D G sqrt T if `anytime`
    (Shalev-Shwartz 2012; Orabona 2019).

    >>> losses = ol.convex.LinearLosses([[1.0], [1.0], [1.0]])
    >>> ol.play(ol.convex.FTRL(eta=0.25), losses, key=jax.random.key(0)).state.point.tolist()
    [-0.75]
    """

    def begin(self, spec: Spec) -> tuple[Total, Array]:
        return Total.zeros(spec.domain.dim), jnp.asarray(self.rate(spec), float)

    def leader(self, state: ConvexState, gradients: Total, eta: Array) -> Array:
        sums = gradients.gaps() if isinstance(state.domain, Simplex) else gradients.value()
        return state.domain.project(flat(state.domain.start) - eta * sums)

    def step(self, state: ConvexState, t: Array, gradient: Array) -> tuple[Array, Any]:
        gradients, eta = state.memory[0].add(gradient), state.memory[1]
        return self.leader(state, gradients, self.decayed(eta, t + 1)), (gradients, eta)

    def bound(self, spec: Spec) -> list[Bound]:
        if (facts := convex_facts(spec)) is None:
            return []
        return self.trade_off(spec, facts.distance**2 / 2, stated_bound(spec), "D^2 / 2", "Shalev-Shwartz 2012")


class ExponentiatedGradient(FTRL):
    """On the simplex, play in proportion to start * exp(-eta * sum of gradients): FTRL with the entropy.

    Args:
        eta: the rate. By default sqrt(2 ln d / T) / G, in dimension d with gradients' entries at most G in size.
        anytime: use eta / sqrt(t) in round t. Then eta is sqrt(ln d) / G by default.

    Guarantee: on every sequence of convex losses, regret <= G sqrt(2 T ln d) by default (Kivinen and Warmuth 1997)
    and 2 G sqrt(T ln d) if `anytime`. From a start that is not uniform, d stands for 1 over its least entry.

    >>> losses = ol.convex.LinearLosses([[0.0, 1.0]], ol.convex.Simplex(2))
    >>> played = ol.play(ol.convex.ExponentiatedGradient(eta=np.log(3)), losses, key=jax.random.key(0))
    >>> np.allclose(played.state.point, [0.75, 0.25])
    True
    """

    def begin(self, spec: Spec) -> tuple[Total, Array]:
        if not isinstance(spec.domain, Simplex):
            raise ValueError("ExponentiatedGradient plays on the simplex; give the environment domain=Simplex(dim)")
        if not checks.is_traced(spec.domain) and np.min(flat(spec.domain.start)) <= 0:
            raise ValueError("ExponentiatedGradient never moves a weight of 0; start with every entry above 0")
        return super().begin(spec)

    def rate(self, spec: Spec) -> Any:
        if self.eta is not None:
            return self.eta
        return (_entropy_range(spec) * (1 if self.anytime else 2 / spec.horizon)) ** 0.5 / self._entry_bound(spec)

    def leader(self, state: ConvexState, gradients: Total, eta: Array) -> Array:
        return jax.nn.softmax(jnp.log(flat(state.domain.start)) - eta * gradients.gaps())

    def bound(self, spec: Spec) -> list[Bound]:
        if convex_facts(spec) is None:
            return []
        return self.trade_off(spec, _entropy_range(spec), self._entry_bound(spec), "ln d", "Kivinen and Warmuth 1997")

    def _entry_bound(self, spec: Spec) -> Any:
        entry = getattr(spec, "entry_bound", None)
        return self.gradient_bound(spec) if entry is None else entry


def _entropy_range(spec: Spec) -> Any:
    least = flat(spec.domain.start).min()
    return abs(checks.arrays(least).log(least))
