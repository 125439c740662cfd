"""Exp4."""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.bandits.adversarial.base import on_pulled_arm
from oljax.contextual.game import Advice, dot
from oljax.core.bounds import Bound
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.protocol import Learner
from oljax.core.spec import Spec
from oljax.core.totals import Total
from oljax.experts.learners.base import optional_rate
from oljax.experts.learners.estimating import oblivious
from oljax.experts.learners.weights import exponential_weights


class Exp4State(NamedTuple):
    losses: Total
    eta: Array
    low: Array


class Exp4(Learner):
    """Mix the experts' distributions with weights exp(-eta L). It plays in an `Advised` environment.

    After pulling arm a with probability p, each expert's L grows by its own probability of a times loss / p, with
    losses counted from the low end of their range.

    Args:
        eta: by default sqrt(2 ln N / (K T)) for N experts, K arms and T rounds, divided by the width of the range.

    Guarantee: if losses lie in [0, 1] and do not depend on the learner, the expected regret against the best expert is
    at most ln N / eta + eta K T / 2, which is sqrt(2 K T ln N) at the default rate (Auer, Cesa-Bianchi, Freund and
    Schapire 2002; Lattimore and Szepesvári 2020, Theorem 18.1).

    >>> game = ol.contextual.Advised(ol.bandits.BernoulliRewards([0.9, 0.1]), [[1, 0], [0, 1], [0.5, 0.5]])
    >>> result = ol.simulate(ol.contextual.Exp4(), game, rounds=200, games=100)
    >>> bool(result.final().mean() < (2 * 2 * 200 * np.log(3)) ** 0.5)
    True
    """

    eta: float | None

    needs = ("loss",)

    def __init__(self, eta: float | None = None) -> None:
        self.eta = optional_rate(eta)

    def rate(self, spec: Spec) -> Any:
        default = (2 * np.log(max(_experts(spec), 2)) / spec.size / spec.horizon) ** 0.5 / spec.span
        return default if self.eta is None else self.eta

    def init(self, spec: Spec, key: Array) -> Exp4State:
        return Exp4State(
            Total.zeros(_experts(spec)), jnp.asarray(self.rate(spec), float), jnp.asarray(spec.ends[0], float)
        )

    def act(self, state: Exp4State, t: Array, context: Advice, noise: Any) -> Array:
        return (exponential_weights(state.losses.gaps(), state.eta)[:, None] * context.advice).sum(0)

    def update(self, state: Exp4State, t: Array, context: Advice, play: Play, observation: Observation) -> Exp4State:
        estimates = on_pulled_arm(play, observation.loss - state.low)
        return state._replace(losses=state.losses.add(dot(context.advice, estimates)))

    def bound(self, spec: Spec) -> list[Bound]:
        start, eta = np.log(_experts(spec)), self.rate(spec)
        return [
            Bound(
                "regret",
                lambda t: start / eta + eta * spec.size * spec.span**2 * t / 2,
                f"ln N / eta + eta K T{'' if spec.span == 1 else ' range^2'} / 2",
                "Lattimore and Szepesvári 2020",
                "in expectation",
                {"losses are bounded": spec.bounded, **oblivious(spec)},
            )
        ]


def _experts(spec: Spec) -> int:
    if (experts := getattr(spec, "experts", None)) is None:
        raise ValueError("Exp4 needs experts' advice; play it in ol.contextual.Advised(environment, experts)")
    return experts
