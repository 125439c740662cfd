"""What makes an environment a bandit."""

from typing import Any, Self

import jax.numpy as jnp

from oljax.bandits.environments.scores import BestArmShare, Pulls
from oljax.core import checks
from oljax.core.feedback import Bandit, Feedback
from oljax.core.metrics import Metric, PseudoRegret
from oljax.core.protocol import Environment
from oljax.core.spec import Spec

_FEWEST_LEVELS = 64  # that the range of losses must hold, so that rounding stays far below the noise


class BanditGame(Environment):
    """Listed before another base, it adds bandit feedback and the arms' scores, and puts any pseudo-regret first."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)  # or Equinox would write one that hides the other base's

    def feedback(self) -> Feedback:
        return Bandit()

    def metrics(self, spec: Spec) -> list[Metric]:
        metrics = sorted(super().metrics(spec), key=lambda metric: not isinstance(metric, PseudoRegret))
        return [*metrics, Pulls().prepare(spec), *[BestArmShare()] * isinstance(metrics[0], PseudoRegret)]

    def prepare(self, spec: Spec) -> Self:
        (low, high), floats = spec.ends, jnp.finfo(jnp.result_type(float))
        if not checks.is_traced(spec.ends) and high - low < _FEWEST_LEVELS * float(floats.eps) * max(-low, high):
            raise ValueError(
                f"rewards from {1 - high:.10g} to {1 - low:.10g} are too close for {floats.dtype} to tell their "
                "losses (1 - reward) apart; shift and rescale them, or use precision='float64'"
            )
        return super().prepare(spec)
