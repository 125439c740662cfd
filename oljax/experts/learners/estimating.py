"""What learners share that see part of each round, and weigh actions by the totals of estimated losses."""

import dataclasses
import math
from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from oljax.core.bounds import Bound
from oljax.core.estimates import importance_weighted
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.protocol import Learner
from oljax.core.spec import Spec
from oljax.core.totals import Total
from oljax.experts.learners.base import optional_rate, regret_bound
from oljax.experts.learners.weights import exponential_weights, normalise


class Estimates(eqx.Module):
    totals: Total
    eta: Array
    low: Array
    span: Array
    tuning: Any
    sleeping: bool = eqx.field(static=True)


class EstimatingLearner(Learner):
    """Play exponential weights on importance-weighted losses, measured from the least possible one.

    A variant overrides `distribution` or `estimate`, and puts its further settings in `tuning`. Among sleeping actions
    it plays only those awake, and charges the others its own estimated loss, so that sleep neither helps nor harms.
    """

    eta: float | None

    heeds_awake: ClassVar[bool] = True

    def __init__(self, eta: float | None = None) -> None:
        self.eta = optional_rate(eta)

    @abstractmethod
    def default_rate(self, spec: Spec) -> Any:
        """The tuning for losses in [0, 1]."""

    def rate(self, spec: Spec) -> Any:
        return self.default_rate(spec) / spec.span if self.eta is None else self.eta

    def tuning(self, spec: Spec) -> Any:
        """Any other numbers that the rounds need."""
        return None

    def distribution(self, state: Estimates, t: Array, gaps: Array) -> Array:
        """The play, given how far each total lies above the least."""
        return exponential_weights(gaps, state.eta)

    def estimate(self, state: Estimates, t: Array, play: Play, observation: Observation) -> Array:
        """What this round adds to each total."""
        return importance_weighted(observation.seen, observation.seen_losses - state.low, observation.chance)

    def prepare(self, spec: Spec) -> Self:
        check_bounded(self, spec, "an environment with bounded losses, or a learner made for unbounded ones")
        return self

    def init(self, spec: Spec, key: Array) -> Estimates:
        settings = self.rate(spec), spec.low, spec.span, self.tuning(spec)
        eta, low, span, tuning = jax.tree.map(lambda number: jnp.asarray(number, float), settings)
        return Estimates(Total.zeros(spec.size), eta, low, span, tuning, spec.sleeping)

    def act(self, state: Estimates, t: Array, context: Any, noise: Any) -> Array:
        if not state.sleeping:
            return self.distribution(state, t, state.totals.gaps())
        # Measured from the leader among those awake, whose weights would otherwise underflow.
        awake = _awake(context)
        gaps = jnp.where(awake > 0, state.totals.gaps(), jnp.inf)
        return normalise(awake * self.distribution(state, t, gaps - gaps.min()))

    def update(self, state: Estimates, t: Array, context: Any, play: Play, observation: Observation) -> Estimates:
        losses = self.estimate(state, t, play, observation)
        if state.sleeping:
            awake = _awake(context)
            losses = jnp.where(awake > 0, losses, 0)
            losses = awake * losses + (1 - awake) * (play.shares(len(awake)) * losses).sum()
        return dataclasses.replace(state, totals=self.add(state, losses))

    def add(self, state: Estimates, losses: Array) -> Total:
        return state.totals.add_rounded(losses)

    def failures(self, state: Estimates) -> Mapping[str, Array]:
        """None of its own: a NaN in the totals spoils the distribution, which the game checks."""
        return {}


def check_bounded(learner: Learner, spec: Spec, instead: str, kind: str = "losses") -> None:
    if spec.size and not spec.bounded:
        name = type(learner).__name__
        raise ValueError(f"{name} needs {kind} in a known range, but this game's are unbounded; use {instead}")


def _awake(context: Any) -> Array:
    awake = jnp.asarray(context.awake, float)
    return jnp.where(awake.any(), awake, 1)


def oblivious(spec: Spec) -> dict[str, bool]:
    return {"the losses do not depend on the play": not spec.facts.adaptive}


def expected_regret(
    spec: Spec, limit: Callable[..., Any], formula: str, source: str, conditions: Mapping[str, bool] | None = None
) -> list[Bound]:
    """A limit on the expected regret to each fixed action, which on stochastic losses is the pseudo-regret."""
    conditions = {**oblivious(spec), "every action is always awake": not spec.sleeping, **(conditions or {})}
    metric = "regret" if spec.facts.gaps is None else "pseudo_regret"
    return [regret_bound(spec, limit, formula, source, conditions, metric=metric, kind="in expectation")]


def second_moment_bound(
    spec: Spec, eta: Any, moment: Any, name: str, source: str, conditions: Mapping[str, bool] | None = None
) -> list[Bound]:
    """Hedge's bound on estimates whose mean square under the play is at most `moment` times the squared range."""

    def limit(t: Any) -> Any:
        return math.log(spec.size) / eta + eta * moment * spec.span**2 * t / 2

    formula = f"ln K / eta + eta {name} T{'' if spec.span == 1 else ' range^2'} / 2"
    return expected_regret(spec, limit, formula, source, conditions)
