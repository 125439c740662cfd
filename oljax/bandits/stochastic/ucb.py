"""Upper confidence bounds in closed form."""

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.bandits.stochastic.base import gap_bound, positive, scaled_std
from oljax.bandits.stochastic.index_policy import IndexRule
from oljax.bandits.stochastic.tallies import Arms
from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.spec import Spec


class UCB1(IndexRule):
    """Pull each arm once; then pull the largest mean + sqrt(2 ln t / pulls) after t rounds, ties drawn uniformly.

    Guarantee: with independent rewards in [0, 1] and gaps D to the best mean, the expected pseudo-regret is at most
    8 ln T sum(1 / D) + (1 + pi^2 / 3) sum(D), over the gaps above 0 (Auer, Cesa-Bianchi and Fischer 2002, Theorem 1).

    >>> result = ol.simulate(ol.bandits.UCB1(), ol.bandits.BernoulliRewards([0.9, 0.1]), rounds=1000, games=100)
    >>> bool(result.final().mean() < 8 * np.log(1000) / 0.8)
    True
    """

    def index(self, arms: Arms, t: Array) -> Array:
        # Over one denominator, to spare a division: they are most of a round's cost.
        return (arms.sums + jnp.sqrt(2 * jnp.log(t) * arms.counts)) / arms.counts

    def bound(self, spec: Spec) -> list[Bound]:
        return gap_bound(
            spec,
            lambda t, gaps: 8 * np.log(t) * (1 / gaps).sum() + (1 + np.pi**2 / 3) * gaps.sum(),
            "8 ln T sum(1 / gap) + (1 + pi^2 / 3) sum(gap)",
            "Auer, Cesa-Bianchi and Fischer 2002",
        )


class UCBV(IndexRule):
    """The index mean + sqrt(2 variance zeta ln t / pulls) + 3 zeta ln t / pulls, which explores steady arms less.

    Guarantee: for zeta > 1, pseudo-regret of order sum(variance / gap + 1) ln T (Audibert, Munos and Szepesvari 2009).

    >>> ol.simulate(ol.bandits.UCBV(), ol.bandits.BernoulliRewards([1.0, 0.0]), rounds=3, games=1).final().item()
    1.0
    """

    zeta: float

    reads_variances = True

    def __init__(self, zeta: float = 1.2) -> None:
        self.zeta = checks.real("zeta", zeta, 0, strict=True)

    def index(self, arms: Arms, t: Array) -> Array:
        budget = self.zeta * jnp.log(t) / arms.counts
        return arms.means + jnp.sqrt(2 * arms.variances * budget) + 3 * budget


class UCBTuned(IndexRule):
    """The index mean + sqrt(min(1/4, variance + sqrt(2 ln t / pulls)) ln t / pulls).

    Guarantee: none is proved, though it usually beats `UCB1` (Auer, Cesa-Bianchi and Fischer 2002).

    >>> ol.simulate(ol.bandits.UCBTuned(), ol.bandits.BernoulliRewards([1.0, 0.0]), rounds=5, games=1).final().item()
    1.0
    """

    reads_variances = True

    def index(self, arms: Arms, t: Array) -> Array:
        budget = jnp.log(t) / arms.counts
        return arms.means + jnp.sqrt(budget * jnp.minimum(0.25, arms.variances + jnp.sqrt(2 * budget)))


class MOSS(IndexRule):
    """The index mean + 2 std sqrt(max(0, ln(T / (K pulls))) / pulls), for K arms and T rounds.

    Args:
        anytime: whether the rounds played so far stand in for T.
        std: the rewards' subgaussian scale. By default the game's own if it states one, or else half the range.

    Guarantee: expected pseudo-regret <= 39 std sqrt(K T) + sum(gap), the best order in the worst case (Audibert and
    Bubeck 2009; Lattimore and Szepesvari 2020, Theorem 9.1). No constant is stated for the anytime form.

    >>> ol.simulate(ol.bandits.MOSS(), ol.bandits.BernoulliRewards([1.0, 0.0]), rounds=5, games=1).final().item()
    1.0
    """

    anytime: bool = eqx.field(static=True)
    std: float | None

    def __init__(self, anytime: bool = False, *, std: float | None = None) -> None:
        self.anytime = checks.flag("anytime", anytime)
        self.std = positive("std", std)

    def own(self, spec: Spec, key: Array) -> tuple[Array, Array]:
        return scaled_std(self.std, spec), jnp.asarray(spec.horizon, float)

    def index(self, arms: Arms, t: Array) -> Array:
        std, horizon = arms.own
        ratio = (t if self.anytime else horizon) / (len(arms.pulls) * arms.counts)
        return arms.means + 2 * std * jnp.sqrt(jnp.log(jnp.maximum(ratio, 1)) / arms.counts)

    def bound(self, spec: Spec) -> list[Bound]:
        std = spec.noise_scale if self.std is None else self.std
        covers_noise = std >= min(spec.noise_scale, spec.span / 2)
        return gap_bound(
            spec,
            lambda t, gaps: 39 * std / spec.span * np.sqrt(spec.size * spec.horizon) + gaps.sum(),
            "39 std sqrt(K T) + sum(gap)",
            "Lattimore and Szepesvari 2020",
            {"it is tuned to the horizon": not self.anytime, "std covers the noise": covers_noise},
        )
