"""Contextual bandits: a learner sees features or advice, and then only the reward of the arm that it pulls."""

from oljax.contextual.advised import Advised
from oljax.contextual.environments import LinearRewards, LogisticRewards
from oljax.contextual.exp4 import Exp4
from oljax.contextual.game import Advice, ContextualSpec
from oljax.contextual.linear import LinearThompson, LinUCB
from oljax.contextual.models import CustomModel, Linear, Network
from oljax.contextual.multiclass import MulticlassRewards
from oljax.contextual.regression import EpsilonGreedy, SquareCB

__all__ = [
    "Advice",
    "Advised",
    "ContextualSpec",
    "CustomModel",
    "EpsilonGreedy",
    "Exp4",
    "LinUCB",
    "Linear",
    "LinearRewards",
    "LinearThompson",
    "LogisticRewards",
    "MulticlassRewards",
    "Network",
    "SquareCB",
]
