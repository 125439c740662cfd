"""Pulling the arm with the largest index."""

import inspect
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import equinox as eqx
import jax.numpy as jnp
from jax import Array

from oljax.bandits.stochastic.base import ArmLearner
from oljax.bandits.stochastic.tallies import Arms
from oljax.core import checks, samplers
from oljax.core.spec import Spec


class IndexRule(ArmLearner):
    """Pull an untried arm if one is available, and otherwise the largest `index`, with ties drawn uniformly.

    Every arm's index is worked out anew in each round, so that none goes stale.
    """

    index_is_a_reward: ClassVar[bool] = True

    @abstractmethod
    def index(self, arms: Arms, t: Array) -> Array:
        """Each arm's index after `t` rounds (a float). What it gives for an untried arm is ignored."""

    def act(self, state: Arms, t: Array, context: Any, noise: Array) -> Array:
        arms = state.seeing(context)
        return samplers.argmax(noise, arms.ranked(self.index(arms, jnp.asarray(t, float))))

    def shown_index(self, arms: Arms, t: Array) -> Array:
        index = self.index(arms, t)
        return arms.ranked(arms.unscaled(index) if self.index_is_a_reward else index)


class Statistics(NamedTuple):
    """What the function of an `IndexPolicy` is shown: floats, with one entry for each arm in all but `horizon`."""

    means: Array
    pulls: Array
    variances: Array
    horizon: Array


class IndexPolicy(IndexRule):
    """Pull each arm once; then pull the largest `function(arms, t)` after t rounds, ties drawn uniformly.

    Args:
        function: gives one index for each arm, in `jax.numpy`. `arms` has `means`, `pulls`, `variances` and the game's
            `horizon`. Rewards are the game's own, 1 - loss, whatever their range.
        parameters: numbers passed on to the function by name. They can be swept without recompiling.

    Guarantee: that of the index.

    >>> ucb = ol.bandits.IndexPolicy(lambda arms, t, c: arms.means + jnp.sqrt(c * jnp.log(t) / arms.pulls), c=2)
    >>> ol.simulate(ucb, ol.bandits.BernoulliRewards([1.0, 0.0]), rounds=5, games=1).final().item()
    1.0
    """

    function: Callable[..., Any] = eqx.field(static=True, repr=False)
    parameters: dict[str, Any]

    reads_variances = True

    def __init__(self, function: Callable[..., Any], **parameters: float) -> None:
        if not callable(function):
            raise TypeError(f"function must be a function, such as lambda arms, t: arms.means, not {function!r}")
        try:
            inspect.signature(function).bind("arms", "t", **parameters)
        except TypeError as error:
            raise TypeError(f"function must take ({', '.join(['arms', 't', *parameters])}): {error}") from None
        self.function = function
        self.parameters = {name: checks.real(name, value) for name, value in parameters.items()}

    def scale(self, spec: Spec) -> tuple[Any, Any]:
        return 0.0, 1.0

    def own(self, spec: Spec, key: Array) -> Array:
        return jnp.asarray(spec.horizon, float)

    def index(self, arms: Arms, t: Array) -> Array:
        index = self.function(Statistics(arms.means, arms.counts, arms.variances, arms.own), t, **self.parameters)
        if index is None or jnp.asarray(index).shape != arms.pulls.shape:
            found = "None" if index is None else f"shape {jnp.asarray(index).shape}"
            raise TypeError(f"function must return one index for each of the {len(arms.pulls)} arms, not {found}")
        return jnp.asarray(index, float)


class Greedy(IndexRule):
    """Pull each arm once; then always pull the best mean so far, ties drawn uniformly.

    Guarantee: none. One unlucky pull can lose the best arm for good, so regret grows linearly.

    >>> ol.simulate(ol.bandits.Greedy(), ol.bandits.BernoulliRewards([1.0, 0.0]), rounds=5, games=1).final().item()
    1.0
    """

    def index(self, arms: Arms, t: Array) -> Array:
        return arms.means
