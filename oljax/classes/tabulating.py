"""Classes from plain Python functions, which are called once on each point."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from oljax.classes import naming
from oljax.classes.base import check_table_size
from oljax.classes.table import HypothesisClass
from oljax.core.sweeps import sweepable

Rule = Callable[[Any], Any]


@sweepable
def tabulate(functions: Mapping[Any, Rule] | Iterable[Rule], points: Iterable[Any]) -> HypothesisClass:
    """A hypothesis for each function: +1 where `function(point)` is true or positive.

    Args:
        functions: any Python functions, in a list or in a dict by name.
        points: any Python values, which are also the points' names.

    >>> H = ol.classes.tabulate({"has an e": lambda w: "e" in w, "long": lambda w: len(w) > 3}, ["hen", "trout"])
    >>> H.table.astype(int).tolist(), H.point_names
    ([[1, 0], [0, 1]], ('hen', 'trout'))
    """
    listed = functions.values() if isinstance(functions, Mapping) else functions
    rules = list(listed) if isinstance(listed, Iterable) else []
    if not rules or not all(map(callable, rules)):
        raise TypeError('functions must be a list or a dict of functions, such as {"even": lambda x: x % 2 == 0}')
    if isinstance(points, str) or not isinstance(points, Iterable):
        raise TypeError(f"points must be a list, not {points!r}")
    own = [getattr(rule, "__name__", "") for rule in rules]
    names = functions if isinstance(functions, Mapping) else own if all(map(str.isidentifier, own)) else None
    points = list(points)
    return HypothesisClass(labels_of(rules, points), names and naming.from_values(names), naming.from_values(points))


def labels_of(rules: Sequence[Rule], points: Sequence[Any]) -> np.ndarray:
    check_table_size(len(rules), len(points))
    table = np.empty((len(rules), len(points)), bool)
    for row, rule in enumerate(rules):
        for column, point in enumerate(points):
            label = np.asarray(value := rule(point))
            if label.size != 1 or label.dtype.kind not in "biuf" or label != label:
                raise TypeError(
                    f"hypothesis {row} gives {value!r} at the point {naming.text(point)}; "
                    "it must give one label: True, False or a number"
                )
            table[row, column] = label.item() > 0
    return table
