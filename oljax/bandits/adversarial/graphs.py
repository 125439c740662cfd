"""Learners for feedback graphs."""

from typing import Any, NamedTuple, Self

from jax import Array

from oljax.bandits.adversarial.base import explore, optional_share
from oljax.core import checks
from oljax.core.spec import Spec
from oljax.experts.learners.base import log_size
from oljax.experts.learners.estimating import Estimates, EstimatingLearner
from oljax.experts.learners.label_efficient import LabelEfficientHedge, sight_of


class Exp3SET(LabelEfficientHedge):
    """Run Hedge on each loss that is seen, divided by the chance of seeing it. Every action must reveal its own.

    Args:
        eta: the learning rate. By default sqrt(2 ln K / (a T)), divided by the width of the range. Here a is the size
            of the feedback graph's largest acyclic set, which is its independence number if it is undirected: 1 under
            full feedback and K under bandit feedback. Beyond 16 actions an upper limit on it is used.

    Guarantee: for losses in [0, 1] that do not depend on the play, the expected regret is at most
    ln K / eta + eta a T / 2, or sqrt(2 a T ln K) by default (Alon, Cesa-Bianchi, Gentile, Mannor, Mansour and Shamir
    2017).

    >>> arms, pairs = ol.bandits.BernoulliRewards([0.9, 0.1, 0.1, 0.1]), np.kron(np.eye(2), np.ones((2, 2)))
    >>> result = ol.simulate(ol.bandits.Exp3SET(), arms, rounds=1000, games=100, feedback=ol.feedback.Graph(pairs))
    >>> bool(result.final().mean() < (2 * 2 * 1000 * np.log(4)) ** 0.5)
    True
    """


class _Tuning(NamedTuple):
    gamma: Any
    explored: Any  # a distribution, or None for the uniform one


class Exp3G(EstimatingLearner):
    """Play as `Exp3SET` does, but with probability gamma explore, so that an action need not reveal its own loss.

    If each action is seen by itself or by all the others (the graph is strongly observable), it explores all actions.
    Otherwise it explores d actions, chosen greedily, that between them reveal those that are not.

    Args:
        eta: the learning rate. By default 2 gamma if the graph is strongly observable and otherwise gamma^2 / d,
            divided by the width of the range.
        gamma: the share of exploration, above 0. By default 1 / sqrt(alpha T) for independence number alpha, or else
            (d ln K / T)^(1/3); at most 1/2.

    Guarantee: expected regret of order sqrt(alpha T) ln(K T), or else (d ln K)^(1/3) T^(2/3) (Alon, Cesa-Bianchi,
    Dekel and Koren 2015, Theorem 2). The theorem has no constants, so no bound is shown.

    >>> arms, others = ol.bandits.BernoulliRewards([0.9, 0.1]), ol.feedback.Graph([[0, 1], [1, 0]])
    >>> bool(ol.simulate(ol.bandits.Exp3G(), arms, rounds=1000, games=100, feedback=others).final().mean() < 50)
    True
    """

    needs = ("seen", "seen_losses", "chance")

    gamma: float | None

    def __init__(self, eta: float | None = None, gamma: float | None = None) -> None:
        super().__init__(eta)
        self.gamma = optional_share("gamma", gamma, above_zero=True)

    def prepare(self, spec: Spec) -> Self:
        if unseen := sight_of(spec).unseen:
            raise ValueError(f"Exp3G cannot learn the loss of action {unseen[0]}: no action of the graph reveals it")
        return super().prepare(spec)

    def tuning(self, spec: Spec) -> _Tuning:
        sight = sight_of(spec)
        if sight.scouts is None:
            gamma, explored = (sight.rate * sight.independent * spec.horizon) ** -0.5, None
        else:
            scouts = sight.scouts.sum()
            gamma, explored = (scouts * log_size(spec) / spec.horizon) ** (1 / 3), sight.scouts / scouts
        return _Tuning(checks.arrays(spec).minimum(0.5, gamma) if self.gamma is None else self.gamma, explored)

    def default_rate(self, spec: Spec) -> Any:
        sight, gamma = sight_of(spec), self.tuning(spec).gamma
        return 2 * gamma * sight.rate if sight.scouts is None else gamma**2 / sight.scouts.sum()

    def distribution(self, state: Estimates, t: Array, gaps: Array) -> Array:
        return explore(super().distribution(state, t, gaps), *state.tuning)
