"""Losses from a function that the user writes."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

import equinox as eqx
import jax.numpy as jnp
from jax import Array, lax

from oljax.core import checks
from oljax.core.outcomes import Losses
from oljax.core.protocol import Environment
from oljax.core.spec import Spec


class _Custom(Environment):
    function: Callable[..., Any]
    experts: int = eqx.field(static=True)
    low: float = eqx.field(repr=False)
    high: float = eqx.field(repr=False)
    names: tuple[str, ...] | None = eqx.field(static=True, repr=False)

    def __init__(
        self,
        function: Callable[..., Any],
        experts: int,
        loss_range: tuple[float, float] = (0, 1),
        names: Iterable[Any] | None = None,
    ) -> None:
        if not any(takes(function, count) for count in ((1, 3) if self.adaptive else (2,))):
            wanted = "(distribution) or (distribution, key, t)" if self.adaptive else "(key, t)"
            raise TypeError(f"function must be a function of {wanted} that returns the losses, not {function!r}")
        self.function, self.experts = function, checks.count("experts", experts)
        self.low, self.high = checks.interval("loss_range", loss_range)
        self.names = checks.names(names, self.experts, "experts")

    def spec(self, rounds: int) -> Spec:
        return Spec(self.experts, rounds, self.low, self.high, names=self.names)


def takes(function: Any, count: int) -> bool:
    """Whether this can be called with so many arguments."""
    try:
        inspect.signature(function).bind(*range(count))
    except (TypeError, ValueError):
        return False
    return True


class CustomLosses(_Custom):
    """The losses are `function(key, t)`, written in `jax.numpy`, with a fresh key in each round and `t` from 0.

    Args:
        experts: how many losses the function returns.
        loss_range: the least and the greatest loss allowed, which default tunings and bounds scale with.

    >>> waves = ol.experts.CustomLosses(lambda key, t: jnp.sin(t / 50 + jnp.arange(3)) ** 2, experts=3)
    >>> bool(ol.simulate(ol.experts.Hedge(), waves, rounds=200, games=1).final().item() < (100 * np.log(3)) ** 0.5)
    True
    """

    def respond(self, state: None, t: Array, context: None, forecast: None, noise: Array) -> Losses:
        # The barrier keeps XLA from working out the function again in each reader.
        return Losses(lax.optimization_barrier(jnp.asarray(self.function(noise, t), float)))


class CustomAdversary(_Custom):
    """The losses are `function(distribution)`, or `function(distribution, key, t)` if it needs all three.

    `distribution` is the learner's in this round or, if it gives only an action, the one-hot vector of an independent
    second play. The other arguments are those of `CustomLosses`.

    >>> adversary = ol.experts.CustomAdversary(lambda distribution: distribution >= 0.5, experts=2)
    >>> ol.simulate(ol.experts.Hedge(), adversary, rounds=10, games=1, metrics="loss").final().item()
    10.0
    """

    adaptive = True

    def respond(self, state: None, t: Array, context: None, forecast: Array, noise: Array) -> Losses:
        rest = () if takes(self.function, 1) else (noise, t)
        return Losses(jnp.asarray(self.function(forecast.astype(float), *rest), float))
