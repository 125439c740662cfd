"""No built-in learner is flagged by `check_bounds`."""

import pytest

import oljax as ol
from oljax.core.pairing import pair
from oljax.testing.conformance import usual_environment
from tests.test_catalogue import LEARNER_CASES, name

pytestmark = pytest.mark.usefixtures("_quick_to_compile")

ROUNDS, GAMES = 200, 32


@pytest.mark.parametrize("case", LEARNER_CASES, ids=name)
def test_no_built_in_learner_is_flagged(case):
    learner, environment, feedback = (*case, None, None)[:3]
    environment = environment or usual_environment(learner)
    rounds, games = environment.rounds or ROUNDS, environment.games or GAMES
    # Compiling is the cost, and a learner with no guarantee here cannot be flagged.
    if pair(learner, environment, feedback, rounds).bounds():
        result = ol.simulate(learner, environment, feedback=feedback, rounds=rounds, games=games, checkpoints=1)
        checked = result.check_bounds().query("applies and kind != 'asymptotic'")
        assert set(checked.verdict) == {"holds"}, checked.reason.tolist()
