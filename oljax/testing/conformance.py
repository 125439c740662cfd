"""Whether a learner or an environment keeps the protocol."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from oljax.classification import Classifier, Disjunction, Realizable
from oljax.convex import Domain, LinearLosses, Signs, Simplex
from oljax.convex.points import flat
from oljax.core.failures import GameError
from oljax.core.feedback import Feedback, Observation
from oljax.core.outcomes import Outcome, Play, Turn
from oljax.core.pairing import pair
from oljax.core.protocol import Environment, Learner
from oljax.core.spec import Spec
from oljax.experts import BernoulliLosses
from oljax.testing.agreement import agreed_turns, require_same
from oljax.testing.learning import require_learning

_GAMES = 3


def check_learner(
    learner: Learner,
    environment: Environment | None = None,
    *,
    feedback: Feedback | None = None,
    rounds: int = 12,
    seed: int = 0,
) -> None:
    """Raise `AssertionError` unless the learner keeps the protocol.

    Its state must keep its shapes and dtypes, its plays must be valid, `update` must keep what it learns, and each
    round must come out the same when stepped by hand as when compiled in a batch. By default it meets
    `Realizable(learner.H)` if it is a `Classifier`; else linear losses on the simplex if it needs gradients, 0/1
    feature vectors if it needs labels, and otherwise three experts with Bernoulli losses.

    >>> ol.testing.check_learner(ol.experts.Hedge(eta=0.5))
    """
    environment = usual_environment(learner) if environment is None else environment
    _check(learner, learner, environment, feedback, rounds, seed)


def check_environment(
    environment: Environment, learner: Learner | None = None, *, rounds: int = 12, seed: int = 0
) -> None:
    """Raise `AssertionError` unless the environment keeps the protocol.

    Besides what `check_learner` asks, its losses must lie in its spec's range, every metric on offer must work, and
    its outcome's `loss(a)` and `gap(a)` must agree with `losses()` and `means()`. By default it meets a learner that
    plays random distributions, or random points of a continuous domain.

    >>> ol.testing.check_environment(ol.bandits.BernoulliRewards([0.2, 0.7]))
    """
    _check(environment, _Erratic() if learner is None else learner, environment, None, rounds, seed)


def usual_environment(learner: Learner) -> Environment:
    if isinstance(learner, Classifier):
        return Realizable(learner.H)
    needs = getattr(learner, "needs", ())
    if "gradient" in needs:
        return LinearLosses(Signs(3), Simplex(3))
    return Disjunction(3, literals=1) if "label" in needs else BernoulliLosses([0.3, 0.5, 0.6])


class _Erratic(Learner):
    needs = ()

    def init(self, spec: Spec, key: Array) -> Any:
        if spec.actions is None and spec.domain is not None:
            return spec.domain
        return jnp.zeros(spec.size)

    def act(self, state: Any, t: Array, context: Any, noise: Array) -> Any:
        if isinstance(state, Domain):
            return state.shaped(state.project(flat(state.start) + jax.random.normal(noise, (state.dim,))))
        return jax.nn.softmax(jax.random.normal(noise, state.shape))

    def update(self, state: Array, t: Array, context: Any, play: Play, observation: Observation) -> Array:
        return state


def _check(
    subject: Any, learner: Learner, environment: Environment, feedback: Feedback | None, rounds: int, seed: int
) -> None:
    name, recorded = type(subject).__name__, getattr(environment, "rounds", None)
    pairing = pair(learner, environment, feedback, min(rounds, recorded or rounds))
    offered = list(pairing.offered)
    game = pairing.game(offered if subject is environment else offered[:1])
    indices = np.arange(_GAMES, dtype=np.int32) % (environment.games or _GAMES)
    try:
        pairing.bounds()
        for state, turn in agreed_turns(game, seed, indices):
            if subject is environment:
                _check_outcome(turn, game.spec)
            elif int(turn.t) == game.spec.horizon - 1:
                require_learning(game, state.learner, turn)
    except (AssertionError, AttributeError, TypeError, GameError) as error:
        raise AssertionError(f"{name} breaks the protocol: {error}") from error


def _check_outcome(turn: Turn, spec: Spec) -> None:
    if spec.actions is None:
        if (limit := getattr(spec, "gradient_bound", None)) is not None:
            norm = jnp.linalg.norm(flat(turn.outcome.observe("gradient", turn.play)))
            if not norm <= limit * (1 + 1e-5):
                raise AssertionError(f"a gradient has norm {norm:g}, above the spec's gradient_bound of {limit:g}")
        return
    actions = jnp.arange(spec.actions)
    require_same("loss(a) and losses()[a]", jax.vmap(turn.outcome.loss)(actions), turn.outcome.losses())
    if type(turn.outcome).means is not Outcome.means:
        means = turn.outcome.means()
        require_same("gap(a) and means()", jax.vmap(turn.outcome.gap)(actions), means - means.min())
