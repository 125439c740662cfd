"""What the convex environments share."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from oljax.convex.domains import Ball, Domain
from oljax.convex.environments import scores
from oljax.convex.environments.hindsight import best_point
from oljax.convex.environments.sources import Extent, Source
from oljax.convex.game import ConvexFacts, ConvexSpec, LossFunction
from oljax.convex.points import flat
from oljax.core import checks
from oljax.core.metrics import ExpectedLoss, Loss, Metric
from oljax.core.outcomes import Play
from oljax.core.protocol import Environment
from oljax.core.spec import Spec


class ConvexEnvironment(Environment):
    """Each round takes a row from `source`, and a point loses `function(point, row)`.

    Regret is against `comparator` if there is one, else the closed form, else a solve on recorded rows.
    """

    source: Source
    domain: Domain
    comparator: Any
    gradient_bound: float | None
    solved: Any = eqx.field(repr=False)

    supervised: ClassVar[bool] = False
    """Whether a row is (features, target) and not one vector."""

    def __init__(self, source: Source, domain: Domain | None, comparator: Any, gradient_bound: float | None) -> None:
        self.source, self.solved = source, None
        domain = None if domain is None else checks.instance("domain", domain, Domain, "ol.convex.Ball(3)")
        self.domain = self.fitted(domain)
        self.comparator = None if comparator is None else self.domain.member("comparator", comparator)
        self.gradient_bound = (
            None if gradient_bound is None else checks.real("gradient_bound", gradient_bound, 0, strict=True)
        )

    @property
    @abstractmethod
    def function(self) -> Callable[[Any, Any], Array]: ...

    def steepness(self, extent: Extent) -> Any:
        """A limit on the factor by which a gradient is a multiple of its row's vector; None if there is none."""
        return None

    def limits(self) -> tuple[Any, Any]:
        """On the gradient's norm and on its entries."""
        extent = self.source.extent()
        if extent is None or (factor := self.steepness(extent)) is None:
            return None, None
        return factor * extent.norm, factor * extent.entry

    def shape_facts(self) -> dict[str, Any]:
        return {"convex": True}

    def closed_form(self) -> scores.Best | None:
        return None

    def wants_solve(self) -> bool:
        return True

    def default_domain(self, dim: int) -> Domain:
        return Ball(dim)

    def sample_row(self, point: Any) -> Any:
        """The shapes of a row."""

        def first(point: Any) -> Any:
            key = jax.random.key(0)
            return self.source.row(self.source.init(key), jnp.int32(0), point, self.source.draw(key))

        return jax.eval_shape(first, point)

    def fitted(self, domain: Domain | None) -> Domain:
        """The domain, checked against the rows."""
        name, source = type(self).__name__, self.source
        if source.adaptive and domain is None and not hasattr(source, "dim"):
            raise ValueError(f"{name} cannot tell the dimension of an adaptive function; pass domain=")
        dim = getattr(source, "dim", None)
        if dim is None:
            shapes = checks.shapes(self.sample_row(domain.start if domain and source.adaptive else None))
            vector = shapes[0] if self.supervised and len(shapes) == 2 and shapes[1] == () else shapes
            if not (isinstance(vector, tuple) and len(vector) == 1 and (vector is not shapes) == self.supervised):
                wanted = "a vector of features and one target" if self.supervised else "one vector"
                raise ValueError(f"each round of {name} needs {wanted}, but a row has shape {shapes}")
            (dim,) = vector
        elif self.supervised:
            raise ValueError(f"{name} needs features and targets, which {type(source).__name__} does not give")
        if domain is not None and getattr(domain.start, "shape", None) != (dim,):
            raise ValueError(f"the rows have {dim} entries, but the domain's points are {checks.shapes(domain.start)}")
        return self.default_domain(dim) if domain is None else domain

    @property
    def adaptive(self) -> bool:  # type: ignore[override]
        return self.source.adaptive

    @property
    def rounds(self) -> int | None:
        return self.source.rounds

    def spec(self, rounds: int) -> Spec:
        limits = self.limits() if self.gradient_bound is None else (self.gradient_bound,) * 2
        norm, entry = (None if limit is None else limit + (limit == 0) for limit in limits)  # tunings divide by them
        distance = self.domain.diameter if self.domain.bounded else None
        if distance is None and self.comparator is not None:
            distance = ((flat(self.comparator) - flat(self.domain.start)) ** 2).sum() ** 0.5
        return ConvexSpec(
            None,
            rounds,
            -math.inf,
            math.inf,
            domain=self.domain,
            observables=("loss", "gradient"),
            facts=ConvexFacts(distance=distance, **self.shape_facts()),
            gradient_bound=norm,
            entry_bound=entry,
        )

    def prepare(self, spec: Spec) -> Self:
        if self.comparator is not None or not self.wants_solve() or checks.is_traced(self.domain):
            return self
        if (played := self.source.played(spec.horizon)) is None:
            return self
        point = best_point(self.function, self.domain, *played)
        return eqx.tree_at(lambda each: each.solved, self, point, is_leaf=lambda node: node is None)

    def metrics(self, spec: Spec) -> Sequence[Metric]:
        best, others = self.closed_form(), [Loss(), ExpectedLoss(), scores.SquaredGradients()]
        if self.comparator is not None:
            best = scores.FixedPoint(self.comparator)
        elif self.solved is not None:
            others += [] if best is None else [scores.PointRegret(best, name="running_regret")]
            best = scores.SolvedPoint(self.solved)
        return others if best is None else [scores.PointRegret(best), best, *others]

    def init(self, spec: Spec, key: Array, game: Array) -> Any:
        return self.source.init(key)

    def draw(self, key: Array) -> Any:
        return self.source.draw(key)

    def respond(self, state: Any, t: Array, context: Any, forecast: Any, noise: Any) -> LossFunction:
        return LossFunction(self.function, self.source.row(state, t, forecast, noise))

    def update(self, state: Any, t: Array, context: Any, play: Play, outcome: LossFunction) -> Any:
        return self.source.after(state, t)
