"""What a stochastic learner knows about its arms."""

from typing import Any, NamedTuple

import jax.numpy as jnp
from jax import Array

from oljax.core.totals import Total


class Arms(NamedTuple):
    """Each arm's pulls and total reward, where a reward is (high - loss) / span.

    Attributes:
        deviations: the sums of squared deviations from the means, if variances are needed and rewards are not 0/1.
        own: what else the learner keeps, such as its tuning.
        awake: which arms are available, filled in while acting; None if all are.
    """

    pulls: Array
    rewards: Total
    high: Array
    span: Array
    deviations: Total | None = None
    own: Any = None
    awake: Array | None = None

    @property
    def counts(self) -> Array:
        return self.pulls.astype(float)

    @property
    def sums(self) -> Array:
        return self.rewards.value().astype(float)

    @property
    def means(self) -> Array:
        """The mean reward of each arm; NaN before its first pull."""
        return self.sums / self.counts

    @property
    def variances(self) -> Array:
        """With the number of pulls as divisor."""
        return self.means * (1 - self.means) if self.deviations is None else self.deviations.value() / self.counts

    @property
    def shortfalls(self) -> Array:
        """The sums of 1 - reward, accurate even when they are far smaller than the pulls."""
        return jnp.maximum(Total(self.pulls, None).minus(self.rewards), 0)

    @property
    def available(self) -> Array:
        return jnp.ones(len(self.pulls), bool) if self.awake is None else self.awake

    def seeing(self, context: Any) -> "Arms":
        awake = getattr(context, "awake", None)
        return self._replace(awake=None if awake is None else jnp.asarray(awake) > 0)

    def ranked(self, index: Array) -> Array:
        """The index with untried arms above all others, and sleeping arms below."""
        return self.masked(jnp.where(self.pulls > 0, index, jnp.inf))

    def masked(self, index: Array) -> Array:
        if self.awake is None:
            return index
        # An awake arm whose index is minus infinity must not tie with the sleepers.
        return jnp.where(self.awake, jnp.maximum(index, jnp.finfo(index.dtype).min / 2), -jnp.inf)

    def unscaled(self, rewards: Array) -> Array:
        """In the game's own units, in which a reward is 1 - loss."""
        return 1 - self.high + self.span * rewards

    def one_hot(self, arm: Any) -> Array:
        return jnp.arange(len(self.pulls)) == arm

    def add(self, arm: Any, reward: Array) -> "Arms":
        pulled, deviations = self.one_hot(arm), self.deviations
        if deviations is not None:
            # Welford's form: a sum of squares would cancel.
            square = (reward - self.means) ** 2 * self.counts / (self.counts + 1)
            deviations = deviations.add(jnp.where(pulled & (self.pulls > 0), square, 0))
        rewards = self.rewards.add(jnp.where(pulled, reward, 0))
        return self._replace(pulls=self.pulls + pulled.astype(jnp.int32), rewards=rewards, deviations=deviations)
