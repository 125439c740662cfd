import math

import jax
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import oljax as ol
from oljax.classes import FunctionClass, HypothesisClass, product, tabulate, thresholds, union
from oljax.classification import SOA, Halving, MistakeTree, NoisyLabels, Realizable, RecordedLabels, Tasting
from oljax.core.pairing import pair
from oljax.core.parts import split

ANIMALS = ("cat", "bat", "hen", "whale")
RULES = {
    "has fur": [1, 1, 0, 0],
    "furry": [1, 1, 0, 0],
    "flies": [0, 1, 1, 0],
    "=swims": [0, 0, 0, 1],
    "mammal": [1, 1, 0, 1],
}
FRAME = pd.DataFrame(RULES, index=ANIMALS).T
H = HypothesisClass(FRAME)


def divides(d, x):
    return 1 if x % d == 0 else -1


def on(values):
    return HypothesisClass(np.eye(len(values)), point_names=values)


DIVISORS = FunctionClass(divides, [2, 3, 4]).on([2, 3, 4, 6, 9, 12])


@pytest.mark.parametrize(
    "make",
    [
        lambda: H,
        lambda: HypothesisClass(FRAME.values, RULES, ANIMALS),
        lambda: HypothesisClass(RULES, point_names=ANIMALS),
        lambda: HypothesisClass({name: row[:: 1 if name == "has fur" else -1] for name, row in FRAME.iterrows()}),
        lambda: HypothesisClass(*ol.data.hypotheses(FRAME)),
        lambda: tabulate({name: row.get for name, row in FRAME.iterrows()}, ANIMALS),
        lambda: FunctionClass(lambda row, animal: FRAME[animal].iloc[row], range(5), names=RULES).on(ANIMALS),
        lambda: union(HypothesisClass(FRAME[:2]), HypothesisClass(FRAME.values[2:], FRAME.index[2:])),
    ],
)
def test_every_way_in_keeps_the_names(make):
    made = make()
    assert (made.names, made.point_names, made.table.tolist()) == (tuple(RULES), ANIMALS, list(RULES.values()))
    assert (made.distinct().names, made.distinct().point_names) == (("has fur", "flies", "=swims", "mammal"), ANIMALS)


def test_names_that_are_made_up_differ_and_bare_counts_are_none():
    plain = HypothesisClass(pd.DataFrame(np.eye(2)))
    assert (plain.names, plain.point_names) == (None, None)
    assert HypothesisClass(pd.DataFrame(np.eye(3), ["a", "a", "a (2)"])).names == ("a", "a (3)", "a (2)")
    assert union(thresholds(4), H).names[4:6] == ("h4", "has fur")
    assert product(H, thresholds(1)).point_names == (*ANIMALS, "x4")
    assert product(H, H).names[2] == "(has fur, flies)"
    assert tabulate([math.sin, math.cos], [1]).names == ("sin", "cos")


@pytest.mark.parametrize(
    ("points", "names"),
    [
        ([0.1 + 0.2, 2.0, 2.0], ("0.3", "2", "2 (2)")),
        (np.float32([0.1, 0.7]), ("0.1", "0.7")),
        ([[0, 1], [1, 0.5]], ("(0, 1)", "(1, 0.5)")),
        (pd.DataFrame([[0, 1]], ["first"]), ("first",)),
        (np.full((2, 3), 1 / 3), None),
    ],
)
def test_values_name_their_points(points, names):
    table = FunctionClass(lambda cut, x: bool(np.sum(x) > cut), [0.5]).on(points)
    assert table.point_names == names
    assert table.table[0].tolist() == [np.sum(x) > 0.5 for x in np.asarray(points)]


@pytest.mark.parametrize("function", [divides, lambda d, x: math.gcd(d, x) == d, lambda d, x: x in {*range(0, 13, d)}])
def test_a_plain_function_is_tabulated_but_not_compiled(function):
    plain, values = FunctionClass(function, [2, 3, 4]), np.array([2, 3, 4, 6, 9, 12])
    np.testing.assert_array_equal(plain.on(values).table, values % [[2], [3], [4]] == 0)
    with pytest.raises(TypeError, match=r"plain Python.*H\.on\(points\)"):
        ol.simulate(Halving(plain), Realizable(plain, points=values), games=1)


@pytest.mark.parametrize(
    ("named", "points", "positions"),
    [
        (H, ["whale", "cat"], [3, 0]),
        (H, FRAME.columns[::-1], [3, 2, 1, 0]),
        (H, [3, 0], [3, 0]),
        (DIVISORS, ["2", "4"], [0, 2]),
        (DIVISORS, np.array([12, 2, 12]), [5, 0, 5]),
        (on([0.1, 0.5]), np.float32([0.5, 0.1]), [1, 0]),
        (on([0.1, 0.5]), [1, 0], [1, 0]),
        (on([0, 1, 5]), [1, 0], [1, 0]),
        (on(["2.0", "7.0"]), [7], [1]),
    ],
)
def test_points_are_found_by_name_or_position(named, points, positions):
    assert Realizable(named, points=points).points.tolist() == positions
    assert RecordedLabels(named, points, [1] * len(positions)).record.rows[0].tolist() == positions


def test_a_target_is_found_by_name_or_position():
    assert [NoisyLabels(H, 0.1, target).target for target in ("mammal", 4, jax.numpy.int32(4))] == [4, 4, 4]
    assert Realizable(HypothesisClass(np.eye(2), [10, 20]), 20).target == 1


@pytest.mark.parametrize(
    ("make", "error", "reason"),
    [
        (lambda: Realizable(DIVISORS, points=[2, 3]), ValueError, "named 2 or the one at position 2, named 4"),
        (lambda: Realizable(DIVISORS, points=[0, 2]), ValueError, r"'0', but no point.*point_names\[i\]"),
        (lambda: Realizable(HypothesisClass(np.eye(2), [1, 2]), 1), ValueError, "target has 1, which could be"),
        (lambda: Realizable(H, "mamal"), ValueError, "Did you mean 'mammal'"),
        (lambda: Realizable(H, 5), ValueError, "at most 4"),
        (lambda: Realizable(H, points="cat"), TypeError, "must be a list"),
        (lambda: Realizable(thresholds(2), points=["cat"]), TypeError, "no point names"),
        (lambda: HypothesisClass(FRAME, point_names="abcd"), TypeError, "each of the points"),
        (lambda: HypothesisClass({"a": {"x": 1}, "b": {"y": 1}}), ValueError, "'a' has no label for the point 'y'"),
        (lambda: HypothesisClass({"a": abs}), TypeError, "tabulate"),
        (lambda: tabulate([abs, lambda x: None], [7]), TypeError, "hypothesis 1 gives None at the point 7"),
        (lambda: tabulate(abs, [7]), TypeError, "list or a dict of functions"),
        (lambda: union(H, HypothesisClass(FRAME.iloc[:, ::-1])), ValueError, "point 0 'cat' and 'whale'"),
        (lambda: pair(Halving(H), Realizable(HypothesisClass(FRAME.iloc[:, ::-1])), None, 2), ValueError, "one order"),
    ],
)
def test_bad_input_is_refused(make, error, reason):
    with pytest.raises(error, match=reason):
        make()


def test_a_tree_is_printed_and_drawn_by_name_as_text():
    tree = ol.theory.shattered_tree(HypothesisClass([[0], [0], [1]], ["$\\no$", "copy", "y" * 30], [6]))
    assert repr(tree).splitlines()[1:] == ["x=6", "|-- -1: $\\no$", "`-- +1: " + "y" * 30]
    ax = tree.plot(Figure().add_subplot())
    ax.figure.draw_without_rendering()
    assert [text.get_text() for text in ax.texts] == ["x=6", "$\\no$", "y" * 19 + "…"]


def test_a_transcript_names_its_points_and_what_is_left_even_from_a_file(tmp_path):
    shown = ["hen", "hen", "cat", "whale", "bat"]
    ol.simulate(Halving(H), Realizable(H, "mammal", shown), games=1).save(tmp_path / "a.nc")
    replay = ol.load(tmp_path / "a.nc").replay()
    assert replay.point.values.tolist() == [line.split()[1] for line in repr(replay).splitlines()[4:9]] == shown
    assert replay.version_space.sel(hypothesis="has fur").values.tolist() == [1, 1, 1, 1, 0]
    assert [line.split(maxsplit=1) for line in repr(replay).splitlines()[-4:]] == [
        ["1", "has fur, flies, =swims, mammal"],
        ["2", "has fur, =swims, mammal"],
        ["4", "has fur, mammal"],
        ["5", "mammal"],
    ]


def test_unnamed_hypotheses_are_listed_by_their_own_rows_and_only_if_few():
    learner = Tasting(Halving(HypothesisClass(FRAME.values)))
    assert learner.diagnostic_axes() == {"version_space": {"hypothesis": ("h0", "h2", "h3", "h4")}}
    for size in (32, 33):
        halving = Halving(thresholds(size - 1))
        shown = jax.eval_shape(lambda: halving.diagnostics(halving.init(None, None), 0, 0))  # noqa: B023
        assert ("version_space" in shown) == bool(halving.diagnostic_axes()) == (size == 32)


def test_a_worst_case_can_be_played_where_names_are_other_numbers():
    worst = ol.theory.worst_case(Halving(DIVISORS), DIVISORS)
    assert worst.sequence == (("2", 1),)  # only one of the three says +1 at 2
    assert RecordedLabels(DIVISORS, worst.points, worst.labels).record.rows[0].tolist() == [0]


@pytest.mark.parametrize("environment", [MistakeTree, lambda H: NoisyLabels(H, 0.1, target=4)])
def test_names_need_no_compiling(environment):
    def structure(H):
        return split(pair(SOA(H), environment(H), None, 5).game(["regret", "mistakes"]))[0]

    assert structure(H) == structure(HypothesisClass(FRAME.values))
