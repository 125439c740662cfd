"""Agnostic learning from the standard optimal algorithm."""

import dataclasses
import itertools
import math
from typing import Any, NamedTuple, Self

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.classes import bits
from oljax.classes.base import Hypotheses
from oljax.classes.version_space import VersionSpace
from oljax.classification.base import Classifier
from oljax.classification.voting import vote
from oljax.core.bounds import Bound
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.spec import Spec
from oljax.experts.learners.hedge import Hedge, HedgeState
from oljax.theory.budget import DEFAULT_BUDGET
from oljax.theory.oracle import Oracle

MAX_WORDS = 2**24
"""The most words that the experts' version spaces may fill in one game."""


class AgnosticState(NamedTuple):
    spaces: VersionSpace  # one for each expert
    hedge: HedgeState


class AgnosticSOA(Classifier):
    """Hedge over one expert for each set of at most Ldim(H) rounds.

    An expert runs SOA, flips its prediction in its own rounds, and learns from its own outputs, never from the labels.
    Some expert copies each hypothesis. There are N = C(T, <= Ldim) of them, so this suits short games and small
    dimensions; when |H| <= N, `RandomizedWeightedMajority` is faster and has the smaller bound.

    Args:
        H: a class with a finite domain.
        eta: Hedge's rate; by default sqrt(8 ln N / T).
        budget: the solver's work on each question, if the class has no closed form.

    Guarantee: on every sequence, regret <= sqrt(T ln N / 2) <= sqrt(T Ldim ln(e T / Ldim) / 2) (Ben-David, Pal and
    Shalev-Shwartz 2009).

    >>> H = ol.classes.thresholds(3)
    >>> result = ol.simulate(ol.classification.AgnosticSOA(H), ol.classification.Contrarian(H), rounds=20, games=5)
    >>> bool(result.final().max() <= result.summary().bound.item())
    True
    """

    oracle: Oracle = eqx.field(repr=False)
    hedge: Hedge
    flips: Any = eqx.field(repr=False)  # over (slot, expert): a round, or -1

    def __init__(self, H: Hypotheses, eta: float | None = None, budget: int = DEFAULT_BUDGET) -> None:
        super().__init__(H)
        self.oracle, self.hedge, self.flips = Oracle(H, budget), Hedge(eta), None

    def prepare(self, spec: Spec) -> Self:
        super().prepare(spec)
        rounds = int(spec.horizon)
        sizes = range(min(self.oracle.littlestone(), rounds) + 1)
        experts = sum(math.comb(rounds, size) for size in sizes)
        if experts > (limit := MAX_WORDS // (bits.words(self.H.size) + sizes[-1] + 2)):
            raise ValueError(
                f"AgnosticSOA would need {experts:.3g} experts for {rounds:,} rounds, past its limit of {limit:,} for "
                "this class; play fewer rounds, or use RandomizedWeightedMajority"
            )
        padded = (
            each + (-1,) * (len(sizes) - size) for size in sizes for each in itertools.combinations(range(rounds), size)
        )
        flips = np.fromiter(itertools.chain.from_iterable(padded), np.int32).reshape(experts, -1).T
        return eqx.tree_at(lambda learner: learner.flips, self, flips, is_leaf=lambda leaf: leaf is None)

    def init(self, spec: Spec, key: Array) -> AgnosticState:
        hedge = self.hedge.init(self._experts_spec(spec), key)
        return AgnosticState(jax.vmap(lambda _: VersionSpace.full(self.H.size))(self.flips[0]), hedge)

    def act(self, state: AgnosticState, t: Array, context: Any, noise: Array) -> Array:
        return vote(self.hedge.act(state.hedge, t, None, noise), self._advice(state.spaces, t, context))

    def update(
        self, state: AgnosticState, t: Array, context: Any, play: Play, observation: Observation
    ) -> AgnosticState:
        advice, positives = self._advice(state.spaces, t, context), self.H.predict(context)

        def believe(space: VersionSpace, label: Array) -> VersionSpace:
            kept = space.restrict(positives, label)
            return jax.tree.map(lambda new, old: jnp.where(kept.size > 0, new, old), kept, space)

        losses = Observation(losses=(advice != (observation.label > 0)).astype(float))
        return AgnosticState(
            jax.vmap(believe)(state.spaces, advice), self.hedge.update(state.hedge, t, None, play, losses)
        )

    def diagnostics(self, state: AgnosticState, t: Array, context: Any) -> dict[str, Array]:
        shown = self.hedge.diagnostics(state.hedge, t, None)
        return {name: shown[name] for name in ("eta", "log_potential")}  # There can be millions of weights.

    def bound(self, spec: Spec) -> list[Bound]:
        (bound,) = self.hedge.bound(self._experts_spec(spec))
        source = "Ben-David, Pal and Shalev-Shwartz 2009"
        return [dataclasses.replace(bound, source=source, conditions=self.covers_competitors(spec))]

    def _experts_spec(self, spec: Spec) -> Spec:
        if self.flips is None:
            raise ValueError("AgnosticSOA makes its experts in prepare: use learner = learner.prepare(spec) first")
        return Spec(self.flips.shape[1], spec.horizon, binary=True)

    def _advice(self, spaces: VersionSpace, t: Array, context: Any) -> Array:
        optimal = jax.vmap(self.oracle.favours_positive, (0, None))(spaces, self.H.predict(context))
        return optimal != (jnp.asarray(self.flips) == t).any(0)
