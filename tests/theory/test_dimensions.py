import itertools
import math
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oljax import classes
from oljax.classes import HypothesisClass
from oljax.theory import (
    littlestone_dimension,
    randomized_littlestone_dimension,
    shattered_tree,
    threshold_dimension,
    vc_dimension,
)
from oljax.theory.bitsets import States
from oljax.theory.solvers import solvers
from tests import known
from tests.known_classes import SECTIONS, known_classes
from tests.reference import dimensions as reference

DIMENSIONS = (vc_dimension, littlestone_dimension, randomized_littlestone_dimension, threshold_dimension)


@st.composite
def tables(draw, rows, points):
    """Rows and columns may repeat."""
    generator = np.random.default_rng(draw(st.integers(0, 2**32)))
    table = generator.random(generator.integers(1, (rows + 1, points + 1))) < draw(st.sampled_from([0.15, 0.5, 0.7]))
    return np.vstack([table, table[: draw(st.integers(0, 3))]])


@pytest.mark.parametrize("section", SECTIONS)
def test_the_known_values_by_closed_form_and_by_search(section):
    for named, row in known_classes(section):
        exact = [row["vc"], row["ldim"], Fraction(row["rldim"]), row["threshold_dim"]]
        for H in (named, HypothesisClass(named.table)):
            assert (len(H), H.points) == (row["size"], row["points"])
            assert [dimension(H) for dimension in DIMENSIONS] == exact
            assert isinstance(randomized_littlestone_dimension(H), Fraction)


def test_intervals_up_to_forty_points():
    for row in known.values("intervals_ldim"):
        assert littlestone_dimension(classes.intervals(row["n"])) == row["ldim"]


def test_the_known_values_of_short_games():
    for rounds, value in known.values("thresholds_n10_bounded_depth").items():
        for H in (classes.thresholds(10), HypothesisClass(classes.thresholds(10).table)):
            assert randomized_littlestone_dimension(H, rounds=int(rounds)) == Fraction(value)


def test_the_known_values_of_experts_that_may_err():
    for row in known.values("experts_with_k_mistakes"):
        experts = HypothesisClass(classes.cube(row["n"]).table.T)
        assert littlestone_dimension(experts, errors=row["k"]) == row["deterministic"]
        if (row["k"] + 2) ** row["n"] < 10_000:  # states: the search does not use the experts' symmetry
            assert randomized_littlestone_dimension(experts, errors=row["k"]) == Fraction(row["randomized"])


@pytest.mark.parametrize("k", [1, 30])
def test_two_experts_with_many_errors(k):
    experts = HypothesisClass([[0], [1]])
    assert littlestone_dimension(experts, errors=k) == 2 * k + 1
    exact = k + Fraction((2 * k + 1) * math.comb(2 * k, k), 2 * 4**k)
    assert randomized_littlestone_dimension(experts, errors=k) == exact


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(tables(20, 7), st.integers(1, 4))
def test_generated_tables_agree_with_brute_force(table, rounds):
    H = HypothesisClass(table)
    vc, ldim, randomized, staircase = (dimension(H) for dimension in DIMENSIONS)
    assert (vc, ldim) == (reference.vc(table), reference.littlestone(table))
    assert (randomized, staircase) == (reference.randomized_littlestone(table), reference.threshold_dimension(table))
    assert randomized_littlestone_dimension(H, rounds=rounds) == reference.randomized_littlestone(table, depth=rounds)
    assert vc <= ldim <= 2 * randomized <= math.log2(len(H.distinct()))


@settings(max_examples=80, deadline=None, derandomize=True, database=None)
@given(tables(6, 4), st.integers(1, 2))
def test_generated_tables_with_errors_agree_with_brute_force(table, errors):
    H = HypothesisClass(table)
    assert littlestone_dimension(H, errors=errors) == reference.littlestone(table, errors)
    assert randomized_littlestone_dimension(H, errors=errors) == reference.randomized_littlestone(table, errors)


@pytest.mark.parametrize("H", [classes.thresholds(21), classes.singletons(9), classes.cube(5), classes.parities(4)])
def test_closed_forms_hold_on_the_version_spaces_of_a_game(H):
    generator, form = np.random.default_rng(0), H.closed_form
    for target, seen in itertools.product(H.table[::3], range(4)):
        points = generator.integers(H.points, size=seen)
        space = HypothesisClass(H.table[(H.table[:, points] == target[points]).all(1)])
        assert form.littlestone(len(space)) == littlestone_dimension(space)
        assert form.randomized(len(space)) == randomized_littlestone_dimension(space)
    for rounds in range(1, 10):
        plain = randomized_littlestone_dimension(HypothesisClass(H.table), rounds=rounds)
        assert randomized_littlestone_dimension(H, rounds=rounds) == plain


def test_thresholds_keep_a_vc_dimension_of_one_while_the_littlestone_dimension_grows():
    for depth in range(1, 10):
        H = HypothesisClass(classes.thresholds(2**depth - 1).table)
        assert (vc_dimension(H), littlestone_dimension(H)) == (1, depth)


def test_huge_classes_with_plain_answers_need_no_search():
    H = classes.thresholds(2**20 - 1)
    assert [dimension(H, budget=1) for dimension in DIMENSIONS] == [1, 20, 10, 2**20 - 1]
    assert randomized_littlestone_dimension(H, rounds=7, budget=1) == 3.5
    assert vc_dimension(classes.cube(16), budget=10**5) == 16


def test_dimensions_add_over_a_product():
    (first, one), (second, other) = known_classes("irregular")[0], known_classes("intervals")[3]
    assert littlestone_dimension(classes.product(first, second)) == one["ldim"] + other["ldim"]
    assert vc_dimension(classes.product(first, second)) == one["vc"] + other["vc"]


@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_bad_input_is_refused(dimension):
    with pytest.raises(TypeError, match="HypothesisClass"):
        dimension([[0, 1]])
    with pytest.raises(ValueError, match=r"H\.on\(points\)"):
        dimension(classes.stumps(2))
    with pytest.raises(ValueError, match="budget"):
        dimension(classes.cube(2), budget=0)


def test_easy_classes_of_any_size_need_no_search():
    for H, vc, threshold in [(classes.intervals(120), 2, 120), (classes.cube(16), 16, 16)]:
        assert (vc_dimension(H, budget=300_000), threshold_dimension(H, budget=300_000)) == (vc, threshold)
    assert vc_dimension(classes.sparse(40, 3), budget=300_000) == 3


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(tables(40, 8))
def test_narrowing_to_a_version_spaces_rows_changes_no_value(table):
    solvers.cache_clear()
    with mock.patch.object(States, "is_sparse", lambda states, state: state != states.start):
        tree = shattered_tree(H := HypothesisClass(table))
    assert tree.depth == reference.littlestone(table)
    assert tree.verify(H)
