"""What learners and environments may ask of a hypothesis class."""

from abc import abstractmethod
from typing import Any, ClassVar

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.classes import bits, naming
from oljax.classes.closed_forms import ClosedForm
from oljax.classes.version_space import VersionSpace
from oljax.core import checks, samplers
from oljax.core.parts import Names, Part
from oljax.core.spec import Facts, Spec

MAX_HYPOTHESES = 2**24
MAX_CELLS = 2**31
MAX_ERRORS = 100


class Hypotheses(Part):
    """A finite class of binary classifiers, numbered from 0.

    Attributes:
        size: the number of hypotheses, also `len(H)`.
        points: the number of points in the domain, or None if contexts are not points of a finite one.
    """

    size: eqx.AbstractVar[int]
    points: eqx.AbstractVar[Any]

    closed_form: ClassVar[ClosedForm | None] = None

    def __len__(self) -> int:
        return self.size

    @property
    def names(self) -> tuple[str, ...] | None:
        """The hypotheses' names, if they have any."""
        return None

    @property
    def point_names(self) -> tuple[str, ...] | None:
        """The points' names, if they have any."""
        return None

    @property
    def table(self) -> np.ndarray:
        """Booleans, true for +1, with a row for each hypothesis and a column for each point."""
        points = self.finite_points()
        check_table_size(self.size, points)
        return np.asarray(jax.lax.map(self.advice, jnp.arange(points))).T

    def finite_points(self) -> int:
        if self.points is None:
            raise ValueError("this needs a class with a finite domain; restrict this one with H.on(points)")
        return int(self.points)

    def context_shape(self) -> Any:
        """The shape of one context, or None if the class does not know it."""
        return ()

    def draw(self, key: Array) -> Any:
        """A random context."""
        return samplers.integer(key, self.points)

    def check_points(self, points: Any) -> Any:
        """Users' contexts, as arrays with a leading axis."""
        points = naming.positions("points", points, self.point_names, "point", "point_names")
        return checks.indices("points", points, self.points, "position")

    def check_hypothesis(self, argument: str, value: Any) -> Any:
        """The number of a hypothesis that a user gave by name or by number."""
        if checks.is_traced(value):
            return value
        checks.unswept(argument, value)
        entry = value.item() if getattr(value, "ndim", None) == 0 else value
        (row,) = naming.positions(argument, [entry], self.names, "hypothesis", "names")
        return checks.count(argument, row, 0, self.size - 1)

    def spec(self, rounds: int) -> Spec:
        """The game of labelling this class's contexts, with regret measured against it."""
        return Spec(
            2,
            rounds,
            binary=True,
            names=("-1", "+1"),
            points=self.points,
            point_names=Names(self.point_names),
            context=self.context_shape(),
            observables=("loss", "losses", "label"),
            facts=Facts(competitors=self),
        )

    @abstractmethod
    def predict(self, context: Any) -> Array:
        """The set of hypotheses that label this context +1, as packed bits."""

    def label(self, hypothesis: Any, context: Any) -> Array:
        """Whether one hypothesis labels this context +1."""
        return bits.bit(self.predict(context)[hypothesis >> 5], hypothesis)

    def advice(self, context: Any) -> Array:
        """Whether each hypothesis labels this context +1."""
        return bits.unpack(self.predict(context), self.size)

    def distinct(self) -> "Hypotheses":
        """The class with each repeated hypothesis kept once. Learners and bounds use this."""
        return self

    def distinct_rows(self) -> Any:
        """The number in this class of each hypothesis of `distinct()`."""
        return range(self.size)

    def most_even_point(self, space: VersionSpace) -> Array:
        """The first point that splits a version space most evenly."""
        votes = jax.vmap(lambda point: space.count(self.predict(point)))(jnp.arange(self.finite_points()))
        return jnp.argmin(abs(2 * votes - space.size)).astype(jnp.int32)

    def contains(self, other: Any) -> bool:
        """Whether every hypothesis of `other` is known to be one of these."""
        if self is other:
            return True
        if not isinstance(other, Hypotheses) or self.points != other.points or checks.is_traced((self, other)):
            return False
        mine, theirs = self.distinct(), other.distinct()
        if eqx.tree_equal(mine, theirs):
            return True
        if mine.points is None or theirs.size > mine.size or mine.size * mine.points > MAX_CELLS:
            return False
        return set(map(bytes, bits.pack(theirs.table))) <= set(map(bytes, bits.pack(mine.table)))


def check_class(value: Any) -> Hypotheses:
    return checks.instance("H", value, Hypotheses, "ol.classes.thresholds(8) or ol.classes.HypothesisClass(table)")


def check_same_points(one: tuple[str, ...] | None, other: tuple[str, ...] | None, classes: str) -> None:
    """Points are matched by position, so two classes that name them must agree."""
    if one and other and one != other:
        place = next(place for place, pair in enumerate(zip(one, other, strict=True)) if pair[0] != pair[1])
        raise ValueError(
            f"{classes} name point {place} {one[place]!r} and {other[place]!r}; give them the same points in one order"
        )


def check_table_size(size: int, points: int) -> None:
    if size > MAX_HYPOTHESES or size * points > MAX_CELLS:
        raise ValueError(
            f"a table of {size:,} hypotheses x {points:,} points is too large: "
            f"the limits are {MAX_HYPOTHESES:,} hypotheses and {MAX_CELLS:,} cells"
        )
