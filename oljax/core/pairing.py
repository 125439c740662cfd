"""Checking that a learner, an environment, a feedback rule and some scores make a game."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.feedback import Feedback, Full
from oljax.core.game import Game
from oljax.core.metrics import Metric
from oljax.core.protocol import Environment, Learner
from oljax.core.spec import Facts, Spec

MetricChoice = str | Metric | Iterable[str | Metric] | None


class Arena:
    """The side of a game that learners share, so that it is checked and prepared once for all of them."""

    def __init__(self, environment: Any, feedback: Any, rounds: Any) -> None:
        self._given = checks.instance("environment", environment, Environment, "ol.experts.BernoulliLosses([0.4, 0.6])")
        feedback = environment.feedback() if feedback is None else feedback
        self.feedback: Feedback = checks.instance("feedback", feedback, Feedback, "ol.feedback.Full()")
        spec: Spec = environment.spec(recorded_count("rounds", rounds, environment.rounds))
        self.spec = spec.replace(sight=feedback.sight(spec), facts=replace(spec.facts, adaptive=environment.adaptive))
        self.learners_spec = self.spec.replace(facts=Facts())

    @functools.cached_property
    def environment(self) -> Environment:
        """Prepared only now, so that a learner that does not fit is refused before any long work."""
        return self._given.prepare(self.spec)

    @functools.cached_property
    def offered(self) -> dict[str, Metric]:
        """The environment's metrics by name, the headline first."""
        return {metric.name: metric for metric in self.environment.metrics(self.spec)}

    def pair(self, learner: Any) -> "Pairing":
        checks.instance("learner", learner, Learner, "ol.experts.Hedge()")
        _check_needs(learner, self._given, self.feedback, self.spec)
        prepared = self._given.adapt(learner, self.spec).prepare(self.learners_spec)
        return Pairing(prepared, self.environment, self.feedback, self.spec, self.learners_spec, self.offered)


@dataclass(frozen=True)
class Pairing:
    """Prepared parts that fit each other. `spec` still holds the facts that learners may not see."""

    learner: Learner
    environment: Environment
    feedback: Feedback
    spec: Spec
    learners_spec: Spec
    offered: dict[str, Metric]

    def bounds(self) -> list[Bound]:
        """The guarantees that hold here."""
        return [bound for bound in self.claims() if bound.is_guarantee]

    def claims(self) -> list[Bound]:
        """All that the learner states, with the conditions that this game adds."""
        offered, claims = self.offered, []
        stated = self.learner.bound(self.spec)
        for bound in stated if isinstance(stated, Iterable) else [stated]:
            example = 'ol.Bound("regret", lambda t: t**0.5, "sqrt(T)")'
            checks.instance(f"what {type(self.learner).__name__}.bound returns", bound, Bound, example)
            unmet = {f"the environment offers {name}": False for name in bound.metrics if name not in offered}
            if self.feedback.longest_delay > 0:
                unmet["feedback is not delayed"] = False
            claims.append(replace(bound, conditions={**bound.conditions, **unmet}))
        return claims

    def references(self) -> list[Bound]:
        """The environment's asymptotic lines, such as Lai and Robbins's."""
        lines = getattr(self.environment, "reference_lines", lambda spec: ())(self.spec)
        return [bound for bound in lines if bound.applies]

    def game(self, metrics: Sequence[str | Metric]) -> Game:
        offered, name = self.offered, f"a metric of {type(self.environment).__name__}"
        chosen = [each if isinstance(each, Metric) else offered[checks.choice(name, each, offered)] for each in metrics]
        checks.names((metric.name for metric in chosen), len(chosen), "metrics")
        prepared = tuple(metric.prepare(self.spec) for metric in chosen)
        return Game(self.learner, self.environment, self.feedback, prepared, self.learners_spec)


def pair(learner: Any, environment: Any, feedback: Any, rounds: Any) -> Pairing:
    return Arena(environment, feedback, rounds).pair(learner)


def recorded_count(name: str, asked: Any, recorded: int | None) -> int:
    """The number of rounds or games: as asked, or all that are recorded."""
    if asked is None and recorded is None:
        raise TypeError(f"say how many {name} to play: pass {name}=")
    number = checks.count(name, recorded if asked is None else asked)
    if recorded is not None and number > recorded:
        raise ValueError(f"{name}={number:,}, but only {recorded:,} are recorded; lower {name} or leave it out")
    return number


def asked_metrics(metrics: MetricChoice) -> list[str | Metric]:
    """The user's choice as a list, which is empty if there was none."""
    if metrics is None:
        return []
    asked = list(metrics) if isinstance(metrics, Iterable) and not isinstance(metrics, str) else [metrics]
    for each in asked:
        if not isinstance(each, str):
            checks.instance("a metric that is not a name", each, Metric, "one of your own")
    if not asked:
        raise ValueError("metrics is empty; name at least one, or leave it out for the default")
    return asked


def _check_needs(learner: Learner, environment: Environment, feedback: Feedback, spec: Spec) -> None:
    name = type(learner).__name__
    if isinstance(learner.needs, str):
        raise TypeError(f"{name}.needs must be a tuple, as in needs = ({learner.needs!r},)")
    given = feedback.gives(spec)
    for need in learner.needs:
        if need in given:
            continue
        if need not in Full().gives(spec):
            raise ValueError(
                f"{name} needs to see {need!r}, but {type(environment).__name__} has only {spec.observables}; "
                "pair it with an environment of its own setting"
            )
        wrapped = f", such as ol.classification.Tasting({name}(...))" if need == "label" else ""
        if type(learner).needs is Learner.needs and not type(learner).__module__.startswith("oljax."):
            wrapped = '. If it reads only its own loss, say so in its class: needs = ("loss",)'
        raise ValueError(
            f"{name} needs to see {need!r} in every round, which {type(feedback).__name__} feedback does not show; "
            f"pass feedback=ol.feedback.Full(), or use a learner made for partial feedback{wrapped}"
        )
