"""Online-learning games by the million, on JAX."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Names load on first use, so that importing oljax imports no dependency.
_SUBMODULES = (
    "bandits",
    "classes",
    "classification",
    "contextual",
    "convex",
    "data",
    "experts",
    "feedback",
    "random",
    "search",
    "testing",
    "theory",
)
_HOMES = {
    "Aggregation": "aggregation",
    "Awake": "core.outcomes",
    "Bound": "core.bounds",
    "Environment": "core.protocol",
    "GameError": "core.failures",
    "Learner": "core.protocol",
    "Losses": "core.outcomes",
    "Metric": "core.metrics",
    "Observation": "core.feedback",
    "Outcome": "core.outcomes",
    "Play": "core.outcomes",
    "Result": "results.result",
    "Spec": "core.spec",
    "Total": "core.totals",
    "aggregate": "aggregation",
    "load": "simulation",
    "play": "core.play",
    "simulate": "simulation",
    "sweep": "core.sweeps",
}
__all__ = [*_SUBMODULES, *_HOMES]

if TYPE_CHECKING:
    from oljax import bandits as bandits
    from oljax import classes as classes
    from oljax import classification as classification
    from oljax import contextual as contextual
    from oljax import convex as convex
    from oljax import data as data
    from oljax import experts as experts
    from oljax import feedback as feedback
    from oljax import random as random
    from oljax import search as search
    from oljax import testing as testing
    from oljax import theory as theory
    from oljax.aggregation import Aggregation as Aggregation
    from oljax.aggregation import aggregate as aggregate
    from oljax.core.bounds import Bound as Bound
    from oljax.core.failures import GameError as GameError
    from oljax.core.feedback import Observation as Observation
    from oljax.core.metrics import Metric as Metric
    from oljax.core.outcomes import Awake as Awake
    from oljax.core.outcomes import Losses as Losses
    from oljax.core.outcomes import Outcome as Outcome
    from oljax.core.outcomes import Play as Play
    from oljax.core.play import play as play
    from oljax.core.protocol import Environment as Environment
    from oljax.core.protocol import Learner as Learner
    from oljax.core.spec import Spec as Spec
    from oljax.core.sweeps import sweep as sweep
    from oljax.core.totals import Total as Total
    from oljax.results.result import Result as Result
    from oljax.simulation import load as load
    from oljax.simulation import simulate as simulate


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"oljax.{name}")
    if name in _HOMES:
        return getattr(import_module(f"oljax.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'oljax' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
