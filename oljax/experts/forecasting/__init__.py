"""Combining experts' forecasts."""

from oljax.experts.forecasting.aggregating_algorithm import AggregatingAlgorithm
from oljax.experts.forecasting.forecasts import Forecasts

__all__ = ["AggregatingAlgorithm", "Forecasts"]
