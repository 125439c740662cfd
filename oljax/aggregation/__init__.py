"""Combining a table of forecasts: joins the experts' game with tables, files and a figure."""

from oljax.aggregation.aggregation import Aggregation, aggregate

__all__ = ["Aggregation", "aggregate"]
