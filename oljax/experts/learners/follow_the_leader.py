"""Follow the leader."""

from typing import Any

from jax import Array

from oljax.core.bounds import Bound
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.protocol import Learner
from oljax.core.spec import Spec
from oljax.core.totals import Total
from oljax.experts.learners.base import regret_bound
from oljax.experts.learners.weights import normalise


class FollowTheLeader(Learner):
    """Play uniformly over the experts with the smallest total loss so far.

    Guarantee: on every sequence of losses in [0, 1], the regret is at most the number of rounds in which some leader
    stops being one (after Kalai and Vempala 2005). That can be every round: alternating losses cost it T / 2.

    >>> losses = ol.experts.RecordedLosses([[0.5, 0]] + [[0, 1], [1, 0]] * 50)
    >>> float(ol.simulate(ol.experts.FollowTheLeader(), losses, games=1).final().item())
    50.25
    """

    def init(self, spec: Spec, key: Array) -> Total:
        return Total.zeros(spec.size, binary=spec.binary)

    def act(self, state: Total, t: Array, context: Any, noise: Array) -> Array:
        return normalise((state.gaps() == 0).astype(float))

    def update(self, state: Total, t: Array, context: Any, play: Play, observation: Observation) -> Total:
        return state.add(observation.losses)

    def diagnostics(self, state: Total, t: Array, context: Any) -> dict[str, Array]:
        return {"total_losses": state.value()}

    def bound(self, spec: Spec) -> list[Bound]:
        formula, source = "leader_changes" + " x range" * int(spec.span != 1), "after Kalai and Vempala 2005"
        return [regret_bound(spec, lambda t, changes: changes * spec.span, formula, source, uses=("leader_changes",))]
