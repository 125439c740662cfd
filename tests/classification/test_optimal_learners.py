import math
import subprocess
import sys
from fractions import Fraction

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import oljax as ol
from oljax import classes
from oljax.classification import (
    SOA,
    AgnosticSOA,
    BinomialWeights,
    Contrarian,
    NoisyLabels,
    RandomConsistent,
    RandomizedHalving,
    RandomizedSOA,
    Realizable,
    RecordedLabels,
)
from oljax.core.feedback import Observation
from oljax.core.pairing import pair
from tests import known
from tests.by_hand import by_hand
from tests.known_classes import irregular_table, known_classes
from tests.reference import optimal as reference
from tests.transcripts import transcript

TABLE = irregular_table(0, size=35, points=7)
REPEATED = classes.HypothesisClass(np.vstack([TABLE, TABLE[[-1] * 40]]))


def assert_follows(rule, games, table, *args, atol=1e-6):
    plays = games.action if games.probabilities is None else games.probabilities[..., 1]
    exact = [rule(table, x, y > 0, *args) for x, y in zip(games.context, games.label, strict=True)]
    np.testing.assert_allclose(plays, exact, atol=atol, rtol=0)


@pytest.mark.parametrize(
    ("learner", "rule", "H"),
    [
        (SOA, reference.soa, REPEATED),
        (SOA, reference.soa, classes.thresholds(12)),
        (SOA, reference.soa, classes.singletons(5)),
        (RandomizedSOA, reference.randomized_soa, REPEATED),
        (RandomizedSOA, reference.randomized_soa, classes.thresholds(12)),
        (RandomizedSOA, reference.randomized_soa, classes.singletons(5)),
        (RandomConsistent, reference.random_consistent, REPEATED),
        (RandomizedHalving, reference.randomized_halving, REPEATED),
    ],
)
def test_version_space_learners_equal_the_reference(learner, rule, H):
    assert_follows(rule, by_hand(learner(H), Realizable(H), 60, rounds=10), H.distinct().table)


def test_the_bounds_are_the_theorems():
    H = classes.thresholds(10)  # Ldim is 3, and RL is 27/16
    for learner, expected in [
        (SOA, 3),
        (RandomizedSOA, 27 / 16),
        (RandomConsistent, sum(1 / size for size in range(2, 12))),
        (RandomizedHalving, math.log2(11) / 2),
        (AgnosticSOA, math.sqrt(8 * math.log(1 + 8 + 28 + 56) / 2)),
    ]:
        limits = [bound.limit(8) for bound in pair(learner(H), Realizable(H), None, 8).bounds()]
        assert limits
        assert limits == pytest.approx([expected] * len(limits))


def test_the_hosts_answers_keep_float64():
    with jax.enable_x64(True):
        H = classes.HypothesisClass(np.eye(40, dtype=bool))
        learner, spec = RandomizedSOA(H), H.spec(1)
        state = learner.init(spec, jax.random.key(0))
        for _ in range(25):  # a search over singletons is exponential, so most of them are ruled out first
            state = learner.update(state, 0, 40 - int(state.size), None, Observation(label=jnp.int32(-1)))
        for act in (learner.act, jax.jit(lambda *args: learner.act(*args))):
            play = act(state, 0, 39, None)
            assert (play.dtype, float(play[1])) == (np.float64, 2.0**-14)


def test_bounds_hold_in_float64_on_several_workers():
    H, row = known_classes("irregular")[-1]
    settings = {"rounds": 30, "games": 600, "workers": 2, "precision": "float64"}
    result = ol.simulate([SOA(H), RandomizedSOA(H)], Realizable(H), metrics=["expected_loss"], **settings)
    assert (result.final("expected_loss").max("game") <= [row["ldim"], float(Fraction(row["rldim"]))]).all()


@pytest.mark.parametrize("H", [classes.intervals(3), classes.thresholds(3), classes.singletons(1)])
def test_agnostic_soa_equals_the_reference_and_keeps_its_bound(H):
    games = by_hand(AgnosticSOA(H), NoisyLabels(H, 0.3), 6, rounds=8)
    assert_follows(reference.agnostic_soa, games, H.table, atol=1e-5)
    experts = sum(math.comb(8, size) for size in range(ol.theory.littlestone_dimension(H) + 1))
    best = (H.table[:, games.context] != (games.label > 0)).cumsum(-1).min(0)
    regret = (games.probabilities * games.losses).sum(-1).cumsum(-1) - best
    assert regret.max() <= math.sqrt(8 * math.log(experts) / 2) + 1e-6


def test_large_questions_from_many_workers_do_not_deadlock():
    script = """if True:
        import oljax as ol
        H = ol.classes.intervals(4)
        players = ol.classification.AgnosticSOA(H), ol.classification.NoisyLabels(H, 0.2)
        print(ol.simulate(*players, rounds=12, games=2048, workers=8).final().size)
    """
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=150).stdout.split() == [b"2048"]


def test_agnostic_soa_refuses_too_many_experts_and_a_bound_before_it_has_any():
    with pytest.raises(ValueError, match=r"learner\.prepare\(spec\)"):
        AgnosticSOA(classes.cube(2)).bound(classes.cube(2).spec(5))
    with pytest.raises(ValueError, match="RandomizedWeightedMajority"):
        ol.simulate(AgnosticSOA(classes.cube(8)), Contrarian(classes.cube(8)), rounds=1000, games=1)


@pytest.mark.parametrize(("errors", "rounds", "flip"), [(0, 10, 0.0), (3, 6, 0.1), (40, 60, 0.45)])
def test_binomial_weights_equal_the_reference_even_past_64_bits(errors, rounds, flip):
    games = by_hand(BinomialWeights(REPEATED, errors), NoisyLabels(REPEATED, flip), 3, rounds=rounds)
    assert_follows(reference.binomial_weights, games, TABLE, errors)


def test_the_bound_of_binomial_weights_is_the_tabulated_one():
    for row in known.values("experts_with_k_mistakes"):
        H = classes.singletons(row["n"])
        (bound,) = BinomialWeights(H, row["k"]).bound(H.spec(100))
        assert bound.limit(100) == row["binomial_bound"]


def test_binomial_weights_stop_once_every_hypothesis_has_erred_too_often():
    H = classes.HypothesisClass([[-1], [+1]])
    assert by_hand(BinomialWeights(H, 30), Contrarian(H), rounds=61).loss.sum() == 61
    with pytest.raises(ol.GameError, match="errors=1"):
        transcript(BinomialWeights(H, 1), RecordedLabels(H, [0] * 4, [1, 1, -1, -1]))
