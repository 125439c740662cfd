"""What the experts learners share: priors, rates, and the form of their bounds."""

import math
from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np

from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.protocol import Learner
from oljax.core.spec import Spec
from oljax.experts.learners.weights import against_the_actions


class PriorLearner(Learner):
    """A learner with a prior over the experts, kept as logarithms; None is uniform."""

    log_prior: Any

    def __init__(self, prior: Any = None) -> None:
        self.log_prior = None if prior is None else _normalised_logs(positive_vector("prior", prior))

    def prepare(self, spec: Spec) -> Self:
        check_length("prior", self.log_prior, spec)
        return self

    def complexity(self, spec: Spec) -> float:
        """ln(1 / the least prior weight), which takes the place of ln N in bounds."""
        return math.log(spec.size) if self.log_prior is None else -float(self.log_prior.min())

    def complexity_formula(self) -> str:
        return "ln N" if self.log_prior is None else "ln(1 / min prior)"


class TunedLearner(PriorLearner):
    """A learner with a rate `eta`: the user's as it is, or else a default divided by the width of the range."""

    eta: float | None

    def __init__(self, eta: float | None = None, *, prior: Any = None) -> None:
        super().__init__(prior)
        self.eta = optional_rate(eta)

    @abstractmethod
    def default_rate(self, spec: Spec) -> Any:
        """The tuning for losses in [0, 1]."""

    def rate(self, spec: Spec) -> Any:
        return self.default_rate(spec) / spec.span if self.eta is None else self.eta


def _normalised_logs(prior: Any) -> Any:
    log = checks.arrays(prior).log
    return log(prior) - log(prior.sum())


def positive_vector(name: str, value: Any) -> Any:
    values = checks.array(name, value, ("expert",)).astype(float)
    checks.cells(name, values, (values > 0) & (values < math.inf), ("expert",), "each must be finite and above 0")
    return values


def optional_rate(eta: Any) -> Any:
    return None if eta is None else checks.real("eta", eta, 0, strict=True)


def check_length(name: str, values: Any, spec: Spec) -> None:
    if np.ndim(values) == 1 and len(values) != spec.size:
        raise ValueError(f"{name} has {len(values)} entries, but the game has {spec.size} experts")


def log_size(spec: Spec) -> float:
    """ln N for a rate. A lone expert counts as two, which keeps rates above 0."""
    return math.log(max(spec.size, 2))


def regret_bound(
    spec: Spec,
    limit: Callable[..., Any],
    formula: str,
    source: str,
    conditions: Mapping[str, bool] | None = None,
    *,
    metric: str = "regret",
    **settings: Any,
) -> Bound:
    conditions = {**against_the_actions(spec), **(conditions or {})}
    return Bound(metric, limit, formula, source, conditions=conditions, **settings)


def scaled_bound(
    spec: Spec, limit: Callable[..., Any], formula: str, source: str, *conditions: Mapping[str, bool], **settings: Any
) -> Bound:
    """A bound that is stated for losses in [0, 1], scaled to the game's range."""
    formula = formula if spec.span == 1 else f"({formula}) x range"
    return regret_bound(spec, lambda *scores: spec.span * limit(*scores), formula, source, *conditions, **settings)


def rate_bound(
    spec: Spec, start: Any, eta: Any, divisor: int, start_formula: str, source: str, *conditions: Any, **settings: Any
) -> Bound:
    """The bound start / eta + eta T range^2 / divisor, at its largest if there is a start or an eta for each expert."""

    def limit(t: Any) -> Any:
        return np.max(start / eta + eta * spec.span**2 * np.asarray(t, float)[..., None] / divisor, axis=-1)

    formula = f"{start_formula} / eta + eta T" + " range^2" * int(spec.span != 1) + f" / {divisor}" * (divisor != 1)
    return regret_bound(spec, limit, formula, source, *conditions, **settings)
