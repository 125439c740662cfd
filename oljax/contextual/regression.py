"""Learners that turn a regression model's predictions into a distribution over the arms."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from oljax.contextual.game import features_of
from oljax.contextual.models import Linear, Model
from oljax.convex.domains import Space
from oljax.convex.learners.base import ConvexLearner, ConvexState
from oljax.convex.learners.optax_adapter import Optax
from oljax.core import checks, samplers
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.protocol import Learner
from oljax.core.spec import Spec


class RegressionState(NamedTuple):
    fit: ConvexState
    default_optimiser: Any  # here because its rate depends on the spec
    span: Array

    @property
    def parameters(self) -> Any:
        return self.fit.point


class _RegressionLearner(Learner):
    """Each round, the optimiser takes one step on (prediction - reward)^2 / 2 for the arm pulled."""

    model: Model
    optimiser: ConvexLearner | None

    needs = ("loss",)

    def __init__(self, model: Model | None, optimiser: ConvexLearner | None) -> None:
        self.model = Linear() if model is None else checks.instance("model", model, Model, "ol.contextual.Network(32)")
        if optimiser is not None:
            checks.instance("optimiser", optimiser, ConvexLearner, "ol.convex.Optax(optax.adam, learning_rate=0.01)")
        self.optimiser = optimiser

    @abstractmethod
    def explore(self, gaps: Array, greedy: Array, t: Array, span: Array) -> Array:
        """The distribution, from each prediction's gap to the best and the uniform distribution on the best."""

    def init(self, spec: Spec, key: Array) -> RegressionState:
        if spec.context is None:
            raise ValueError(
                f"{type(self).__name__} needs a game with features; without them, use ol.bandits' learners"
            )
        parameters = self.model.init(spec, key)
        predicted = jax.eval_shape(self.model.predict, parameters, jnp.zeros(spec.context))
        if predicted.shape != (spec.size,):
            raise ValueError(
                f"the model must predict a reward for each of {spec.size} arms, not shape {predicted.shape}"
            )
        default = _adagrad(self.model.default_rate(spec)) if self.optimiser is None else None
        optimiser: Any = self.optimiser or default
        fit = optimiser.init(Spec(None, spec.horizon, domain=Space(start=parameters)), key)
        return RegressionState(fit, default, jnp.asarray(spec.span, float))

    def act(self, state: RegressionState, t: Array, context: Any, noise: Any) -> Array:
        predicted = lax.optimization_barrier(self.model.predict(state.parameters, features_of(context)))
        gaps, best = jnp.maximum(predicted.max() - predicted, 0), samplers.leaders(predicted).astype(float)
        return self.explore(gaps, best / best.sum(), jnp.asarray(t, float), state.span)

    def update(self, state: Any, t: Array, context: Any, play: Play, observation: Observation) -> RegressionState:
        def square_loss(parameters: Any) -> Array:
            predicted = self.model.predict(parameters, features_of(context))
            pulled = jnp.where(jnp.arange(len(predicted)) == play.action, predicted, 0).sum()
            return (pulled - (1 - observation.loss)) ** 2 / 2

        loss, gradient = jax.value_and_grad(square_loss)(state.parameters)
        optimiser, shown = self.optimiser or state.default_optimiser, Observation(gradient=gradient, loss=loss)
        return state._replace(fit=optimiser.update(state.fit, t, None, Play(state.parameters), shown))

    def failures(self, state: RegressionState) -> Mapping[str, Array]:
        message = "its model's parameters are no longer finite; lower the optimiser's rate, or scale the features"
        return {message: ~jnp.isfinite(state.fit.x).all()}


def _adagrad(rate: Any) -> Any:
    import optax

    # With nothing added to the sum of squares, steps do not depend on the scale of the gradients.
    return Optax(optax.adagrad, learning_rate=rate, initial_accumulator_value=0.0, eps=1e-20)


class EpsilonGreedy(_RegressionLearner):
    """With probability epsilon pull a uniform arm, and otherwise the one that the model predicts best; ties share.

    Args:
        model: `Linear()` by default, a `Network` or a `CustomModel`.
        optimiser: an `ol.convex.Optax`, or another convex learner. Each round it takes one step on
            (prediction - reward)^2 / 2 for the arm pulled. By default optax's AdaGrad, at a rate that suits the range.
        epsilon: by default min(1, (K / t)^(1/3)) in round t = 1, 2, ... with K arms.

    Guarantee: none, since it depends on the model. A constant epsilon costs at least epsilon T times the mean gap.

    >>> arms = ol.contextual.LinearRewards([0.6, 0.8], arms=5, noise=0.1)
    >>> bool(ol.simulate(ol.contextual.EpsilonGreedy(epsilon=0.05), arms, rounds=200, games=100).final().mean() < 20)
    True
    """

    epsilon: float | None

    def __init__(
        self, model: Model | None = None, optimiser: ConvexLearner | None = None, *, epsilon: float | None = None
    ) -> None:
        super().__init__(model, optimiser)
        self.epsilon = None if epsilon is None else checks.real("epsilon", epsilon, 0, 1)

    def explore(self, gaps: Array, greedy: Array, t: Array, span: Array) -> Array:
        epsilon = jnp.minimum(1, jnp.cbrt(len(gaps) / (t + 1))) if self.epsilon is None else self.epsilon
        return epsilon / len(gaps) + (1 - epsilon) * greedy


class SquareCB(_RegressionLearner):
    """Give each of K arms 1 / (K + gamma gap), for its predicted gap to the best, and the best arms what is left.

    Args:
        model, optimiser: as in `EpsilonGreedy`.
        gamma: by default 10 sqrt(K t) in round t = 1, 2, ..., divided by the width of the range of rewards.

    Guarantee: if the model's regret in square loss against the true means is at most B, the expected pseudo-regret is
    at most 2 K T / gamma + gamma B / 4, which gamma = sqrt(8 K T / B) makes sqrt(2 K T B) (Foster and Rakhlin 2020).
    B is not known for an optimiser, so results show no bound.

    >>> import optax
    >>> learner = ol.contextual.SquareCB(ol.contextual.Network(8), ol.convex.Optax(optax.adam, learning_rate=0.03))
    >>> arms = ol.contextual.LinearRewards([0.6, 0.8], arms=5, noise=0.1)
    >>> bool(ol.simulate(learner, arms, rounds=200, games=100).final().mean() < 40)
    True
    """

    gamma: float | None

    def __init__(
        self, model: Model | None = None, optimiser: ConvexLearner | None = None, *, gamma: float | None = None
    ) -> None:
        super().__init__(model, optimiser)
        self.gamma = None if gamma is None else checks.real("gamma", gamma, 0)

    def explore(self, gaps: Array, greedy: Array, t: Array, span: Array) -> Array:
        gamma = 10 * jnp.sqrt(len(gaps) * (t + 1)) / span if self.gamma is None else self.gamma
        shares = 1 / (len(gaps) + gamma * gaps)
        return shares + jnp.maximum(1 - shares.sum(), 0) * greedy
