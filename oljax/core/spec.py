"""What is known about a game before it starts."""

import dataclasses
import math
from typing import Any

import equinox as eqx

from oljax.core.parts import UNNAMED, Names
from oljax.core.sight import Sight


class Facts(eqx.Module):
    """What bounds may know about an environment, and learners may not.

    Attributes:
        competitors: the hypothesis class that regret is measured against; None when it is the actions.
        gaps: each action's mean loss less the best one's, when losses are independent draws from fixed laws.
        switches: how often the competitor of the environment's `switching_regret` may change expert, if it offers one.
        adaptive: whether the losses may depend on the learner's play.
    """

    competitors: Any = None
    gaps: Any = None
    switches: int | None = eqx.field(static=True, default=None)
    adaptive: bool = eqx.field(static=True, default=False, kw_only=True)


class Spec(eqx.Module):
    """The description of a game, from which learners take their sizes and default tunings.

    Attributes:
        actions: the number of actions, or None when an action is a number or a vector.
        horizon: the number of rounds.
        low, high: the range of one round's loss.
        binary: whether every loss is 0 or 1, so that totals can be kept as counts.
        names: the actions' names, if they have any.
        points: the size of the domain, when a context is the index of a point.
        point_names: the points' names, as `point_names.texts`; None if they have none, and inside compiled code.
        context: the shape of a context, such as (dim,) for a vector of features; None if there is none.
        sleeping: whether the context has `awake`, which says how far each action is available in that round.
        domain: the set that actions lie in, when they are continuous.
        observables: what full feedback can show: names that the environment's outcome can `observe`.
        typical: when the range is infinite, the (low, high) that default tunings use in its place.
        sight: the feedback rule's description of itself, if it gives one.
        noise: the scale, if stated, with which losses are subgaussian around their means.
        facts: what a bound may use and a learner may not, such as `facts.gaps`; present in `bound(spec)` only.
    """

    actions: int | None = eqx.field(static=True)
    horizon: Any
    low: Any = 0.0
    high: Any = 1.0
    binary: bool = eqx.field(static=True, default=False)
    names: tuple[str, ...] | None = eqx.field(static=True, default=None)
    points: int | None = eqx.field(static=True, default=None)
    point_names: Names = eqx.field(default=UNNAMED, kw_only=True, repr=False)
    context: Any = eqx.field(static=True, default=None)
    sleeping: bool = eqx.field(static=True, default=False)
    domain: Any = None
    observables: tuple[str, ...] = eqx.field(static=True, default=("loss", "losses"))
    typical: tuple[Any, Any] | None = None
    sight: Sight | None = eqx.field(default=None, kw_only=True)
    noise: Any = None
    facts: Facts = eqx.field(default_factory=Facts)

    @property
    def bounded(self) -> bool:
        """Whether every loss lies between `ends`, as most bounds assume."""
        return self.typical is None

    @property
    def ends(self) -> tuple[Any, Any]:
        """The finite range to tune by."""
        return (self.low, self.high) if self.typical is None else self.typical

    @property
    def span(self) -> Any:
        low, high = self.ends
        return high - low

    @property
    def noise_scale(self) -> Any:
        """As stated, or else Hoeffding's for the range."""
        return self.span / 2 if self.noise is None else self.noise

    def unbounded(self) -> "Spec":
        """The same game and tunings, with no promise that losses stay in the range."""
        return self.replace(low=-math.inf, high=math.inf, typical=self.ends)

    @property
    def size(self) -> int:
        """The number of actions, for a learner that cannot do without one."""
        if self.actions is None:
            raise ValueError("this learner chooses among finitely many actions, but the game's are continuous")
        return self.actions

    def replace(self, **changes: Any) -> "Spec":
        return dataclasses.replace(self, **changes)
