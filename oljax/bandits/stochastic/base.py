"""What the stochastic learners share."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.bandits.stochastic.tallies import Arms
from oljax.core import checks, samplers
from oljax.core.bounds import Bound
from oljax.core.feedback import Observation
from oljax.core.outcomes import Play
from oljax.core.protocol import Learner
from oljax.core.spec import Spec
from oljax.core.totals import Total
from oljax.experts.learners.estimating import check_bounded

_ROUNDING = 1e-6


class ArmLearner(Learner):
    """A learner that keeps `Arms`, with the range of rewards (the typical one, if unbounded) mapped to [0, 1]."""

    needs = ("loss",)
    heeds_awake: ClassVar[bool] = True
    reads_variances: ClassVar[bool] = False

    @property
    def needs_range(self) -> bool:
        """Whether the rule has no meaning for a reward outside the range."""
        return False

    def prepare(self, spec: Spec) -> Self:
        if self.needs_range:
            check_bounded(self, spec, "GaussianThompson(), KLUCB('gaussian') or UCBV()", "rewards")
        return self

    def scale(self, spec: Spec) -> tuple[Any, Any]:
        """The losses that count as rewards of 1 and 0."""
        return spec.ends

    def own(self, spec: Spec, key: Array) -> Any:
        """The first value of `Arms.own`."""
        return None

    def init(self, spec: Spec, key: Array) -> Arms:
        ArmLearner.prepare(self, spec)  # stepping by hand does not prepare
        low, high = (jnp.asarray(end, float) for end in self.scale(spec))
        pulls, rewards = jnp.zeros(spec.size, jnp.int32), Total.zeros(spec.size, binary=spec.binary)
        deviations = Total.zeros(spec.size) if self.reads_variances and not spec.binary else None
        return Arms(pulls, rewards, high, high - low, deviations, self.own(spec, key))

    def reward(self, state: Arms, loss: Any) -> Array:
        """The scaled reward. One that the rule cannot take raises, or under tracing becomes NaN and fails the game."""
        reward, binary = (state.high - loss) / state.span, state.rewards.low is None
        if not (binary or self.needs_range):
            return reward
        valid = (reward == 0) | (reward == 1) if binary else abs(reward - 0.5) <= 0.5 + _ROUNDING
        if not checks.is_traced(valid) and not valid:
            wanted = ("of {:g} or {:g}" if binary else "from {:g} to {:g}").format(*state.unscaled(jnp.arange(2)))
            raise ValueError(
                f"{type(self).__name__} was given the reward {1 - loss:g} (loss {loss:g}), but its spec has rewards "
                f"{wanted}; state the true range in ol.Spec"
            )
        return reward if binary else jnp.where(valid, jnp.clip(reward, 0, 1), jnp.nan)

    def update(self, state: Arms, t: Array, context: Any, play: Play, observation: Observation) -> Arms:
        return state.add(play.action, self.reward(state, observation.loss))

    def shown_index(self, arms: Arms, t: Array) -> Array:
        return arms.ranked(arms.unscaled(arms.means))

    def diagnostics(self, state: Arms, t: Array, context: Any) -> dict[str, Array]:
        """Each arm's index, pulls and mean reward, in the game's own units."""
        index = self.shown_index(state.seeing(context), jnp.asarray(t, float))
        return {"index": index, "pulls": state.pulls, "means": state.unscaled(state.means)}


def positive(name: str, value: Any) -> Any:
    """A setting above 0, or None for its default."""
    return None if value is None else checks.real(name, value, 0, strict=True)


def scaled_std(std: Any, spec: Spec) -> Array:
    """On the scale of `Arms`. The default is the game's own noise if it states one, and otherwise half the range."""
    return jnp.asarray((spec.noise_scale if std is None else std) / spec.span, float)


def keep_key(key: Array) -> Array:
    """Words that a state can hold, for draws in `update` or draws that must last a whole game."""
    return samplers.bits(key, jnp.arange(2))


def kept_key(words: Array) -> Array:
    return jax.random.wrap_key_data(words, impl="threefry2x32")


def gap_bound(
    spec: Spec, limit: Callable[[Any, Any], Any], formula: str, source: str, conditions: Mapping[str, Any] | None = None
) -> list[Bound]:
    """A bound `limit(t, gaps)` on expected pseudo-regret, stated for rewards in [0, 1] and the gaps above 0."""
    gaps = np.asarray([] if spec.facts.gaps is None else spec.facts.gaps, np.float64)

    def scaled(t: Any) -> Any:
        t = np.asarray(t, np.float64)
        return spec.span * limit(t, gaps[gaps > 0] / spec.span) + np.zeros_like(t)

    conditions = {
        "losses are independent draws from fixed laws": spec.facts.gaps is not None,
        "losses are bounded": spec.bounded,
        "every arm is always available": not spec.sleeping,
        **(conditions or {}),
    }
    return [Bound("pseudo_regret", scaled, formula, source, "in expectation", conditions)]
