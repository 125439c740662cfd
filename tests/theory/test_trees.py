import dataclasses
import itertools
import math

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure

from oljax import classes
from oljax.theory import BudgetExceeded, shattered_tree
from tests.known_classes import SECTIONS, known_classes


@pytest.mark.parametrize("section", SECTIONS)
def test_every_path_is_labelled_by_its_leaf_even_with_repeated_rows(section):
    for named, row in known_classes(section):
        H = classes.HypothesisClass(np.repeat(named.table, 2, axis=0))
        tree = shattered_tree(H)
        assert tree.depth == row["ldim"]
        assert tree.verify(H)
        for hypothesis, labels in zip(tree.hypotheses, itertools.product((0, 1), repeat=tree.depth), strict=True):
            node = 1
            for label in labels:
                assert H.table[hypothesis, tree[node]] == label
                node = 2 * node + label


def test_a_forged_certificate_fails():
    H = classes.thresholds(3)
    tree = shattered_tree(H)
    forgeries = [{"points": points} for points in [(1, 0, 2), (1, 2), (1, -1, 0), (1, 2, 3)]]
    forgeries += [{"hypotheses": rows} for rows in [(2, 3, 1, 0), (3, 2, 1), (-1, 2, 1, 0)]]
    assert not any(dataclasses.replace(tree, **change).verify(H) for change in forgeries)
    assert not tree.verify(classes.singletons(3))


def test_a_depth_can_be_asked_for():
    H = classes.intervals(8)
    assert all((tree := shattered_tree(H, depth)).verify(H) and tree.depth == depth for depth in range(5))
    with pytest.raises(ValueError, match="no tree of depth 5"):
        shattered_tree(H, 5)
    with pytest.raises(IndexError, match="from 1 to 15"):
        shattered_tree(H)[0]


@pytest.mark.parametrize(("depth", "drawn", "printed"), [(0, 1, 1), (3, 15, 15), (10, 63, 127)])
def test_only_the_top_of_a_deep_tree_is_drawn_and_printed(depth, drawn, printed):
    tree = shattered_tree(classes.thresholds(1023), depth)
    ax = tree.plot(Figure().add_subplot())
    assert (len(ax.texts), len(ax.lines), repr(tree).count("\n")) == (drawn, drawn - 1, printed)
    assert ("top" in ax.get_title()) == ("top" in repr(tree)) == (depth == 10)


def test_a_long_tables_tree_is_found_in_few_steps_and_keeps_the_rows_numbers():
    H = classes.random(6000, 15)
    assert len(H.distinct()) < len(H)
    tree = shattered_tree(H, budget=1_000_000)
    assert tree.verify(H)
    assert tree.depth == math.floor(math.log2(len(H.distinct())))


def test_a_tree_too_large_to_list_is_known_to_exist():
    with pytest.raises(BudgetExceeded, match=r"tree of depth 10 was not .* one exists, but its 1,023 points") as raised:
        shattered_tree(classes.cube(10), budget=5000)
    assert raised.value.lower == raised.value.upper == 10


@pytest.mark.parametrize(("font", "inches"), [(10, None), (10, 4), (20, None), (20, 13)])
def test_names_follow_the_font_and_never_touch(font, inches):
    table = classes.thresholds(7).table
    H = classes.HypothesisClass(table, [f"eats meat or fish {row}" for row in range(len(table))])
    with plt.style.context(["dark_background", {"font.size": font}]):
        ax = shattered_tree(H).plot(inches=inches)
        ax.figure.draw_without_rendering()
    boxes = [text.get_bbox_patch().get_window_extent() for text in ax.texts]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert (ax.texts[0].get_size(), ax.texts[0].get_color()) == (font, "black")
    assert inches in (None, ax.figure.get_figwidth())
    plt.close(ax.figure)
