"""Weighted majority, deterministic and randomized."""

import math
from typing import Any

import jax.numpy as jnp
from jax import Array

from oljax.classes.base import Hypotheses
from oljax.classification.base import likelier_is_positive
from oljax.classification.voting import Voting
from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.outcomes import Play
from oljax.core.spec import Spec
from oljax.experts.learners.hedge import Hedge


class RandomizedWeightedMajority(Voting):
    """Follow a hypothesis drawn with probability proportional to beta^(its mistakes): Hedge, with beta = exp(-eta).

    Args:
        H: the class.
        beta: in (0, 1). By default exp(-sqrt(8 ln |H| / T)) for T rounds.

    Guarantee: on every sequence, the expected mistakes exceed the best hypothesis's by at most
    ln |H| / eta + eta T / 8, which is sqrt(T ln |H| / 2) by default (Littlestone and Warmuth 1994; Cesa-Bianchi and
    Lugosi 2006, Theorem 2.2).

    >>> H = ol.classes.HypothesisClass([[-1], [+1]])
    >>> learner = ol.classification.RandomizedWeightedMajority(H)
    >>> regret = ol.simulate(learner, ol.classification.Contrarian(H), rounds=1000, games=1).final().item()
    >>> 0 < regret <= (1000 * math.log(2) / 2) ** 0.5
    True
    """

    beta: float | None

    def __init__(self, H: Hypotheses, beta: float | None = None) -> None:
        self.beta = None if beta is None else checks.real("beta", beta, 0, 1, strict=True)
        eta = None if self.beta is None else -checks.arrays(beta).log(self.beta)
        super().__init__(H, Hedge(eta))


class WeightedMajority(RandomizedWeightedMajority):
    """Follow the vote in which each hypothesis weighs beta^(its mistakes). Ties, to within rounding, go to +1.

    Args:
        H: the class.
        beta: in (0, 1).

    Guarantee: on every sequence, at most (ln |H| + L ln(1 / beta)) / ln(2 / (1 + beta)) mistakes, where L is the best
    hypothesis's; 2.41 (L + log2 |H|) by default (Littlestone and Warmuth 1994). Like every deterministic learner, it
    can be forced to a regret of T / 2.

    >>> H = ol.classes.HypothesisClass([[-1], [+1]])
    >>> learner = ol.classification.WeightedMajority(H)
    >>> ol.simulate(learner, ol.classification.Contrarian(H), rounds=1000, games=1).final("regret").item()
    500.0
    """

    beta: float

    def __init__(self, H: Hypotheses, beta: float = 0.5) -> None:
        super().__init__(H, checks.real("beta", beta, 0, 1, strict=True))

    def act(self, state: Any, t: Array, context: Any, noise: Any) -> Play:
        play = super().act(state, t, context, noise)
        return Play(likelier_is_positive(play.shares(2)).astype(jnp.int32), memo=play.memo)

    def bound(self, spec: Spec) -> list[Bound]:
        beta = self.beta
        return [
            Bound(
                "mistakes",
                lambda t, best: (math.log(self.H.size) - best * math.log(beta)) / math.log(2 / (1 + beta)),
                "(ln |H| + best_loss ln(1 / beta)) / ln(2 / (1 + beta))",
                "Littlestone and Warmuth 1994",
                conditions=self.covers_competitors(spec),
                uses=("best_loss",),
            )
        ]
