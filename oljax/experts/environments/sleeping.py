"""Experts that are absent in some rounds."""

from typing import Any, Self

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from oljax.core import checks, samplers
from oljax.core.metrics import Metric, PseudoRegret
from oljax.core.outcomes import Awake, Outcome, Play
from oljax.core.protocol import Environment, Learner
from oljax.core.spec import Facts, Spec
from oljax.experts.environments.switching_regret import switching_metrics
from oljax.experts.learners.sleeping import Sleeping


def leave_out_sleepers(learner: Learner, spec: Spec) -> Learner:
    return Sleeping(learner) if spec.sleeping and not learner.heeds_awake else learner


def charge_sleepers(awake: Array, losses: Array, own: Array) -> Array:
    """While it sleeps, an expert loses what the learner does, so that it adds nothing to the regret."""
    return awake * losses + (1 - awake) * own


class _PartlyAwake(Outcome):
    inner: Outcome
    awake: Array

    def losses(self) -> Array:
        return self.inner.losses()

    def loss(self, action: Any) -> Array:
        return self.inner.loss(action)

    def competitor_losses(self, play: Play) -> Array:
        return charge_sleepers(self.awake, self.losses().astype(float), self.expected(play))


class _PartlyAwakeDraws(_PartlyAwake):
    def means(self) -> Array:
        means = self.inner.means()
        return jnp.where(self.awake > 0, means, means.max())


class SleepingExperts(Environment):
    """Another experts environment, in which only some experts are awake in each round.

    Learners are wrapped in `Sleeping`. The regret against an expert counts only the rounds in which it is awake, and
    pseudo-regret is against the best mean that is awake.

    Args:
        environment: where the losses come from.
        awake: the probability that an expert is awake, as one number or one for each; in a round when none is, one
            is drawn in proportion to these. Or a rounds x experts table of how far each is awake, from 0 to 1.

    >>> losses = ol.experts.RecordedLosses([[0, 1], [0, 1]])
    >>> experts = ol.experts.SleepingExperts(losses, awake=[[0, 1], [1, 1]])
    >>> ol.simulate(ol.experts.FollowTheLeader(), experts, games=1).final().item()
    0.5
    """

    environment: Environment
    awake: Any
    thresholds: Any = eqx.field(repr=False)

    def __init__(self, environment: Environment, awake: Any = 0.5) -> None:
        self.environment = checks.instance("environment", environment, Environment, "ol.experts.BernoulliLosses(...)")
        spec = environment.spec(1)
        if spec.actions is None or type(environment).show is not Environment.show:
            raise ValueError(
                f"SleepingExperts takes an experts environment with no context, not {type(environment).__name__}; "
                "in Forecasts, mark a sleeping expert's forecast as NaN"
            )
        if np.isscalar(awake) or getattr(awake, "ndim", None) == 0:
            awake = [checks.real("awake", awake, 0, 1)] * spec.actions
        self.awake = table = checks.array("awake", awake, ("expert",), ("round", "expert")).astype(float)
        if table.shape[-1] != spec.actions:
            raise ValueError(f"awake has {table.shape[-1]} columns for {spec.actions} experts")
        checks.cells("awake", table, (table >= 0) & (table <= 1), ("row", "expert"), "each must lie between 0 and 1")
        most = table.reshape(-1, spec.actions).max(axis=1)
        checks.cells("awake", most, most > 0, ("row",), "at least one expert must be awake in each")
        self.thresholds = samplers.thresholds(table) if table.ndim == 1 else None

    @property
    def adaptive(self) -> bool:  # type: ignore[override]
        return self.environment.adaptive

    @property
    def rounds(self) -> int | None:
        limits = (self.environment.rounds, len(self.awake) if self.thresholds is None else None)
        return min((limit for limit in limits if limit is not None), default=None)

    @property
    def games(self) -> int | None:
        return self.environment.games

    def spec(self, rounds: int) -> Spec:
        spec = self.environment.spec(rounds)
        return spec.replace(binary=False, sleeping=True, facts=Facts(switches=spec.facts.switches))

    def metrics(self, spec: Spec) -> list[Metric]:
        stochastic = [metric for metric in self.environment.metrics(spec) if isinstance(metric, PseudoRegret)]
        return [*super().metrics(spec), *stochastic, *switching_metrics(spec)]

    def prepare(self, spec: Spec) -> Self:
        return type(self)(self.environment.prepare(self.environment.spec(spec.horizon)), self.awake)

    def adapt(self, learner: Learner, spec: Spec) -> Learner:
        return leave_out_sleepers(learner, spec)

    def init(self, spec: Spec, key: Array, game: Array) -> Any:
        return self.environment.init(spec, key, game)

    def show(self, state: Any, t: Array, noise: Array) -> Awake:
        if self.thresholds is None:
            return Awake(jnp.asarray(self.awake)[t])
        experts = jnp.arange(len(self.awake))
        # Place 0 is the one that `categorical` reads. Without the barriers, XLA draws again in each reader.
        awake = lax.optimization_barrier(samplers.bernoulli(noise, self.thresholds, experts + 1).astype(float))
        anyone, one = lax.optimization_barrier((awake.max() > 0, samplers.categorical(noise, self.awake)))
        return Awake(lax.optimization_barrier(jnp.where(anyone, awake, experts == one)))

    def draw(self, key: Array) -> Any:
        return self.environment.draw(key)

    def respond(self, state: Any, t: Array, context: Awake, forecast: Any, noise: Any) -> Outcome:
        inner = self.environment.respond(state, t, None, forecast, noise)
        return (_PartlyAwake if type(inner).means is Outcome.means else _PartlyAwakeDraws)(inner, context.awake)

    def update(self, state: Any, t: Array, context: Awake, play: Play, outcome: _PartlyAwake) -> Any:
        return self.environment.update(state, t, None, play, outcome.inner)
