"""Losses that are independent draws: a law, composed with how its means move."""

from collections.abc import Iterable
from typing import Any, ClassVar

import equinox as eqx
import jax.numpy as jnp
from jax import Array, lax

from oljax.core import checks
from oljax.core.metrics import Metric, PseudoRegret
from oljax.core.outcomes import Outcome
from oljax.core.protocol import Environment
from oljax.core.spec import Spec
from oljax.experts.environments.laws import Bernoulli, Gaussian, Law, Uniform
from oljax.experts.environments.means import Fixed, Means, Table
from oljax.experts.environments.switching_regret import switching_metrics


class Stochastic(Environment):
    """An independent draw for each action and round. It is the loss or, if they are `rewards`, 1 less the loss."""

    rewards: ClassVar[bool] = False

    law: Law
    motion: Means
    names: tuple[str, ...] | None = eqx.field(static=True, repr=False)
    # Worked out in float64, before the means are rounded.
    table: Table = eqx.field(repr=False)

    def __init__(self, law: Law, means: Any, names: Iterable[Any] | None) -> None:
        axis = "arm" if self.rewards else "expert"
        self.law = law
        self.motion = means if isinstance(means, Means) else Fixed(checks.array("means", means, (axis,)).astype(float))
        self.motion.check(law)
        law.check(self.means, ("row", axis))
        self.names = checks.names(names, self.means.shape[-1], "means")
        self.table = tabulate(law, self.rewards, self.means)

    @property
    def means(self) -> Any:
        return self.motion.values

    def spec(self, rounds: int) -> Spec:
        spec = self.law.spec(self.table.losses, rounds)
        return spec.replace(names=self.names, facts=self.motion.facts(self.table, rounds))

    def metrics(self, spec: Spec) -> list[Metric]:
        return [*super().metrics(spec), PseudoRegret(), *switching_metrics(spec)]

    def tabulate(self, means: Any) -> Table:
        return tabulate(self.law, self.rewards, means)

    def init(self, spec: Spec, key: Array, game: Array) -> Any:
        return self.motion.init(spec, key, self.tabulate)

    def respond(self, state: Any, t: Array, context: Any, forecast: None, noise: Array) -> Outcome:
        return Draws(self.law, self.motion.now(state, t, self.table, self.tabulate), noise, self.rewards)


def tabulate(law: Law, rewards: bool, means: Any) -> Table:
    if checks.is_traced(means):
        # Worked out twice, the best mean could be rounded in two ways, and its gap would not be 0.
        means = lax.optimization_barrier(means)
    gaps = means.max(-1, keepdims=True) - means if rewards else means - means.min(-1, keepdims=True)
    return Table(1 - means if rewards else means, law.parameters(means), gaps)


class Draws(Outcome):
    """One round's independent draws, each made only if it is read."""

    law: Law
    row: Table
    key: Array
    rewards: bool = eqx.field(static=True)

    def losses(self) -> Array:
        # Without the barrier, each reader would draw them all again.
        return lax.optimization_barrier(self._draw(self.row.parameters, jnp.arange(len(self.row.losses))))

    def loss(self, action: Any) -> Array:
        return self._draw(jnp.asarray(self.row.parameters)[action], action)

    def means(self) -> Array:
        return jnp.asarray(self.row.losses)

    def gap(self, action: Any) -> Array:
        return jnp.asarray(self.row.gaps)[action]

    def _draw(self, parameter: Any, place: Any) -> Array:
        drawn = self.law.sample(self.key, parameter, place)
        if not self.rewards:
            return drawn
        return ~drawn if drawn.dtype == bool else 1 - drawn


class BernoulliLosses(Stochastic):
    """In each round, independently, expert i loses 1 with probability `means[i]` and otherwise 0.

    `means` may also be `Switching` or `Drifting`.

    >>> experts = ol.experts.BernoulliLosses([0.0, 1.0], names=["right", "wrong"])
    >>> ol.simulate(ol.experts.FollowTheLeader(), experts, rounds=10, games=1).final().item()
    0.5
    """

    def __init__(self, means: Any, names: Iterable[Any] | None = None) -> None:
        super().__init__(Bernoulli(), means, names)


class UniformLosses(Stochastic):
    """In each round, independently, expert i's loss is uniform on an interval in [0, 1] centred on `means[i]`.

    Args:
        means: one for each expert, or `Switching` or `Drifting`.
        width: of each interval; by default the widest that fits, so that a mean of 0.5 gives all of [0, 1].

    >>> experts = ol.experts.UniformLosses([0.25, 0.75], width=0.5)
    >>> result = ol.simulate(ol.experts.FollowTheLeader(), experts, rounds=10, games=100, metrics="pseudo_regret")
    >>> result.final().max().item()
    0.5
    """

    def __init__(self, means: Any, width: float | None = None, names: Iterable[Any] | None = None) -> None:
        super().__init__(Uniform(None if width is None else checks.real("width", width, 0, 1)), means, names)


class GaussianLosses(Stochastic):
    """In each round, independently, expert i's loss is normal with mean `means[i]`.

    Losses have no range, so bounds that need one are not shown. Default tunings take the range to reach three standard
    deviations past the means.

    Args:
        means: one for each expert, or `Switching` or `Drifting`.
        std: the standard deviation: one number, or one for each expert.

    >>> result = ol.simulate(ol.experts.Hedge(), ol.experts.GaussianLosses([0, 500], std=1000), rounds=400, games=100)
    >>> bool(result.final().mean() < 0.25 * 500 * 400)
    True
    """

    def __init__(self, means: Any, std: Any = 1.0, names: Iterable[Any] | None = None) -> None:
        super().__init__(Gaussian(std), means, names)
