import jax
import numpy as np
import pytest

import oljax as ol
from oljax.classes import FunctionClass, stumps
from oljax.classification import Halving, Realizable, RecordedLabels, WeightedMajority
from tests.reference import classification as reference
from tests.transcripts import transcript


def at_least(cut, x):
    return x >= cut


def test_halving_over_a_million_thresholds_on_the_unit_interval():
    cuts = np.linspace(0, 1, 10**6, dtype=np.float32)
    H = FunctionClass(at_least, cuts, sample=jax.random.uniform)
    game = transcript(Halving(H), Realizable(H, target=314_159), rounds=40)
    np.testing.assert_array_equal(game.label > 0, game.context >= cuts[314_159])
    for x, action, label in zip(game.context, game.action, game.label > 0, strict=True):
        assert action == (2 * (x >= cuts).sum() >= len(cuts))
        cuts = cuts[(x >= cuts) == label]


def test_stumps_on_recorded_features_play_as_their_table_does():
    generator = np.random.default_rng(0)
    features, cuts = generator.normal(size=(50, 3)), generator.normal(size=(3, 6))
    labels = features @ [1, 0.5, 0] > 0
    table = np.array([(features[:, i] >= cut) == above for i in range(3) for cut in cuts[i] for above in (True, False)])
    H = stumps(3, cuts)
    np.testing.assert_array_equal(H.on(features).table, table)
    game = transcript(WeightedMajority(H), RecordedLabels(H, features, labels))
    np.testing.assert_array_equal(game.action, reference.weighted_majority(table, range(50), labels, 0.5))
    assert game.scores["regret"][-1] == game.loss.sum() - (table != labels).sum(1).min()


def test_a_feature_on_a_stumps_cut_is_above_it():
    assert stumps(1, cuts=2).on([[0.0], [0.5]]).table.tolist() == [[1, 1], [0, 0], [0, 1], [1, 0]]


def test_parameters_and_contexts_may_be_pytrees():
    generator = np.random.default_rng(1)
    planes = {"w": generator.normal(size=(40, 2)), "b": generator.normal(size=40)}
    points = {"x": generator.normal(size=(20, 2)), "scale": generator.random(20)}
    table = planes["w"] @ points["x"].T + np.outer(planes["b"], points["scale"]) > 0
    H = FunctionClass(lambda plane, point: plane["w"] @ point["x"] + plane["b"] * point["scale"], planes)
    result = ol.simulate(Halving(H), RecordedLabels(H, points, table[7]), games=2)
    assert (result.final("mistakes") == (reference.halving(table, range(20), table[7]) != table[7]).sum()).all()


def test_a_function_counts_its_parameters_and_its_table_counts_rows():
    H = FunctionClass(at_least, np.linspace(0, 1, 64))
    assert Halving(H).bound(H.spec(5))[0].limit(5) == 6
    assert ol.theory.littlestone_dimension(H.on([0.2, 0.5, 0.7])) == 2


@pytest.mark.parametrize(
    ("make", "error", "reason"),
    [
        (lambda: FunctionClass(at_least, [0.1, np.nan]), ValueError, "finite"),
        (lambda: FunctionClass(at_least, {"a": [1, 2], "b": [1]}), ValueError, "one length"),
        (lambda: FunctionClass([0.1], at_least), TypeError, "function"),
        (lambda: FunctionClass(at_least, [0.1]).on(np.ones((3, 2))), TypeError, "one label"),
        (lambda: stumps(2, [0.1, np.nan]), ValueError, "finite"),
        (lambda: stumps(2, np.ones((3, 4))), ValueError, "3 rows for 2 features"),
        (lambda: RecordedLabels(stumps(2), np.ones((1, 3)), [1]), ValueError, "shape"),
        (lambda: RecordedLabels(stumps(2), [[0.5, np.nan]], [1]), ValueError, "finite"),
        (
            lambda: transcript(Halving(H := FunctionClass(at_least, [0.1])), Realizable(H), rounds=2),
            ValueError,
            "sample",
        ),
    ],
)
def test_bad_input_is_refused(make, error, reason):
    with pytest.raises(error, match=reason):
        make()
