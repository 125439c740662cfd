"""Online convex optimisation: a learner plays a point, pays a loss there, and is shown its gradient."""

from oljax.convex.domains import Ball, Box, Domain, Simplex, Space
from oljax.convex.environments.generators import LinearModel, LogisticModel, Market, Opposing, Signs
from oljax.convex.environments.losses import LinearLosses, Objective, Portfolio, QuadraticLosses
from oljax.convex.environments.sources import Generated, Recorded
from oljax.convex.environments.supervised import Logistic, Regression
from oljax.convex.learners.adagrad import AdaGrad
from oljax.convex.learners.base import ConvexLearner
from oljax.convex.learners.coin_betting import CoinBetting
from oljax.convex.learners.first_order import FTRL, ExponentiatedGradient, GradientDescent
from oljax.convex.learners.newton import OnlineNewton
from oljax.convex.learners.optax_adapter import Optax

__all__ = [
    "FTRL",
    "AdaGrad",
    "Ball",
    "Box",
    "CoinBetting",
    "ConvexLearner",
    "Domain",
    "ExponentiatedGradient",
    "Generated",
    "GradientDescent",
    "LinearLosses",
    "LinearModel",
    "Logistic",
    "LogisticModel",
    "Market",
    "Objective",
    "OnlineNewton",
    "Opposing",
    "Optax",
    "Portfolio",
    "QuadraticLosses",
    "Recorded",
    "Regression",
    "Signs",
    "Simplex",
    "Space",
]
