"""Hypothesis classes."""

from oljax.classes.base import Hypotheses
from oljax.classes.functions import FunctionClass, stumps
from oljax.classes.line import thresholds
from oljax.classes.named import conjunctions, cube, intervals, parities, product, random, singletons, sparse, union
from oljax.classes.table import HypothesisClass
from oljax.classes.tabulating import tabulate

__all__ = [
    "FunctionClass",
    "Hypotheses",
    "HypothesisClass",
    "conjunctions",
    "cube",
    "intervals",
    "parities",
    "product",
    "random",
    "singletons",
    "sparse",
    "stumps",
    "tabulate",
    "thresholds",
    "union",
]
