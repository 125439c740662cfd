"""Arms that are available only in some rounds."""

from typing import Any

from oljax.bandits.environments.base import BanditGame
from oljax.core import checks
from oljax.core.protocol import Environment
from oljax.experts.environments.sleeping import SleepingExperts


class SleepingArms(BanditGame, SleepingExperts):
    """Another environment, in which only some arms are available in each round. `context.awake` says which.

    Pseudo-regret is against the best arm that is available. A learner with `heeds_awake = True` plays as it is, and
    giving any chance to an arm that is not available raises `GameError`. Other learners are wrapped in
    `ol.experts.Sleeping`, which plays only available arms.

    Args:
        environment: where the rewards come from.
        awake: the probability that an arm is available, as one number or one for each; in a round when none is, one
            is drawn in proportion to these. Or a rounds x arms table of 0s and 1s.

    >>> arms = ol.bandits.SleepingArms(ol.bandits.BernoulliRewards([0.9, 0.1]), awake=[0, 1])
    >>> ol.simulate(ol.bandits.UCB1(), arms, rounds=10, games=1).final().item()
    0.0
    """

    def __init__(self, environment: Environment, awake: Any = 0.5) -> None:
        checks.instance("environment", environment, Environment, "ol.bandits.BernoulliRewards([0.5, 0.4])")
        if type(environment).show is not Environment.show:
            raise ValueError(f"SleepingArms takes an environment with no context, not {type(environment).__name__}")
        super().__init__(environment, awake)
        if self.awake.ndim == 2:
            whole = (self.awake == 0) | (self.awake == 1)
            checks.cells("awake", self.awake, whole, ("row", "arm"), "in a table, each must be 0 or 1")
