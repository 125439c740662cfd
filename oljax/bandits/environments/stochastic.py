"""Arms whose rewards are independent draws."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from oljax.bandits.environments.base import BanditGame
from oljax.bandits.environments.laws import Beta, Exponential, Poisson
from oljax.bandits.environments.priors import OneBetterArm
from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.spec import Spec
from oljax.experts.environments.laws import Bernoulli, Gaussian
from oljax.experts.environments.means import Fixed
from oljax.experts.environments.stochastic import Stochastic


class Rewards(BanditGame, Stochastic):
    """Stochastic rewards, under bandit feedback and scored by pseudo-regret."""

    rewards = True

    def reference_lines(self, spec: Spec) -> list[Bound]:
        """Lines for plots that belong to no learner."""
        return [lai_robbins(self)] if isinstance(self.motion, Fixed) else []


def lai_robbins(environment: Rewards) -> Bound:
    """The line c ln T, where c sums gap / KL(the arm's law, its law at the best mean) over the arms with a gap.

    As T grows, no learner that does well on all arms of this family has less pseudo-regret (Lai and Robbins 1985). It
    promises nothing at any one T: good learners are often below it.

    >>> line = ol.bandits.lai_robbins(ol.bandits.GaussianRewards([1.0, 0.5], std=1.0))
    >>> line.kind, line.formula
    ('asymptotic', '4 ln T')
    """
    checks.instance("environment", environment, Rewards, "ol.bandits.BernoulliRewards([0.5, 0.4])")
    if not isinstance(environment.motion, Fixed):
        raise ValueError(
            f"the Lai-Robbins line needs one fixed mean for each arm, not {type(environment.motion).__name__}"
        )
    means = np.asarray(environment.means, np.float64)
    gaps = means.max() - means
    # An arm that one pull can rule out has an infinite divergence, and adds nothing.
    with np.errstate(divide="ignore", invalid="ignore"):
        constant = float((gaps / environment.law.divergence(means, means.max()))[gaps > 0].sum())
    formula = f"{constant:.4g} ln T"
    return Bound("pseudo_regret", lambda t: constant * np.log(t), formula, "Lai and Robbins 1985", "asymptotic")


class BernoulliRewards(Rewards):
    """In each round, independently, arm i pays 1 with probability `means[i]` and otherwise 0.

    Here and for the other laws, `means` may also be `Switching`, `Drifting` or a prior such as `BetaPrior`.

    >>> arms = ol.bandits.BernoulliRewards([1.0, 0.0], names=["sure", "hopeless"])
    >>> ol.simulate(ol.bandits.UCB1(), arms, rounds=5, games=1).final("pseudo_regret").item()
    1.0
    """

    def __init__(self, means: Any, names: Iterable[Any] | None = None) -> None:
        super().__init__(Bernoulli(), means, names)


class GaussianRewards(Rewards):
    """Normal rewards with these means, and one standard deviation `std` or one for each arm.

    They have no range. Default tunings take it to reach three standard deviations past the means.

    >>> ol.bandits.GaussianRewards([0.0, 2.0], std=0.5).spec(100).span.item()
    5.0
    """

    def __init__(self, means: Any, std: Any = 1.0, names: Iterable[Any] | None = None) -> None:
        super().__init__(Gaussian(std), means, names)


class BetaRewards(Rewards):
    """An arm with mean m pays Beta(c m, c (1 - m)), which has variance m (1 - m) / (c + 1), for c the `concentration`.

    An arm with mean 0 or 1 always pays it.

    >>> ol.simulate(ol.bandits.UCB1(), ol.bandits.BetaRewards([0.75, 0.25]), rounds=2, games=1).final().item()
    0.5
    """

    def __init__(self, means: Any, concentration: float = 2.0, names: Iterable[Any] | None = None) -> None:
        super().__init__(Beta(checks.real("concentration", concentration, 0, strict=True)), means, names)


class PoissonRewards(Rewards):
    """Poisson counts with these means, from 0 to 1e7.

    Default tunings take their range to reach from 0 to three standard deviations past the largest mean.

    >>> ol.bandits.PoissonRewards([1.0, 4.0]).spec(100).span.item()
    10.0
    """

    def __init__(self, means: Any, names: Iterable[Any] | None = None) -> None:
        super().__init__(Poisson(), means, names)


class ExponentialRewards(Rewards):
    """Exponential rewards with these means (not rates).

    Default tunings take their range to reach from 0 to three standard deviations past the largest mean.

    >>> ol.bandits.ExponentialRewards([1.0, 2.0]).spec(100).span.item()
    8.0
    """

    def __init__(self, means: Any, names: Iterable[Any] | None = None) -> None:
        super().__init__(Exponential(), means, names)


class LowerBoundRewards(Rewards):
    """Fair coins but for one arm, drawn anew for each game, whose mean is 1/2 + `gap`.

    The default gap is min(1, sqrt(K / T)) / 4 for K arms and T rounds. With two or more arms, every learner then has
    an expected pseudo-regret of at least min(sqrt(K T), T) / 20 (Auer, Cesa-Bianchi, Freund and Schapire 2002,
    Theorem 5.1).

    >>> result = ol.simulate(ol.bandits.UCB1(), ol.bandits.LowerBoundRewards(4), rounds=100, games=100)
    >>> bool(result.final().mean() > (4 * 100) ** 0.5 / 20)
    True
    """

    def __init__(self, arms: int, gap: float | None = None) -> None:
        super().__init__(Bernoulli(), OneBetterArm(arms, gap), None)
