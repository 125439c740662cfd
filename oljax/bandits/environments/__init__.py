"""Sequences of arms' rewards."""

from oljax.bandits.environments.priors import BetaPrior, GammaPrior, GaussianPrior, Prior, UniformPrior
from oljax.bandits.environments.recorded import RecordedRewards
from oljax.bandits.environments.scores import Pulls
from oljax.bandits.environments.sleeping import SleepingArms
from oljax.bandits.environments.stochastic import (
    BernoulliRewards,
    BetaRewards,
    ExponentialRewards,
    GaussianRewards,
    LowerBoundRewards,
    PoissonRewards,
    lai_robbins,
)
from oljax.experts.environments.means import Drifting, Switching

__all__ = [
    "BernoulliRewards",
    "BetaPrior",
    "BetaRewards",
    "Drifting",
    "ExponentialRewards",
    "GammaPrior",
    "GaussianPrior",
    "GaussianRewards",
    "LowerBoundRewards",
    "PoissonRewards",
    "Prior",
    "Pulls",
    "RecordedRewards",
    "SleepingArms",
    "Switching",
    "UniformPrior",
    "lai_robbins",
]
