"""The games of `oljax demo`."""

from collections.abc import Callable
from importlib import resources

import pandas as pd
from matplotlib.figure import Figure

from oljax import classes, classification
from oljax.results.result import Result
from oljax.simulation import simulate


def thresholds_in_order() -> Result:
    H = classes.thresholds(15)
    in_order = classification.Realizable(H, target=15, points=range(15))
    return simulate([classification.Consistent(H), classification.Halving(H)], in_order, games=1)


def contrarian() -> Result:
    H = classes.HypothesisClass([[-1], [+1]])
    learners = [classification.WeightedMajority(H), classification.RandomizedWeightedMajority(H)]
    return simulate(learners, classification.Contrarian(H), rounds=100, games=1, metrics="regret")


def rain_forecasts() -> tuple[pd.DataFrame, pd.Series]:
    """Each rule's forecast for each day, made from earlier days alone, and whether it rained."""
    with resources.files("oljax.cli").joinpath("seattle-weather.csv").open("rb") as file:
        weather = pd.read_csv(file)
    rain, yesterday = weather.precipitation > 0, weather.shift(1)
    past = rain.astype(float).shift(1)
    rules = {
        "never": False,
        "always": True,
        "if it rained yesterday": past > 0,
        "if it rained a week ago": past.shift(6) > 0,
        "if it rained on any of the last 3 days": past.rolling(3).max() > 0,
        "if it rained on most of the last 7 days": past.rolling(7).mean() > 0.5,
        "if yesterday stayed below 15 C": yesterday.temp_max < 15,
        "if yesterday's wind was above 3.5 m/s": yesterday.wind > 3.5,
    }
    return pd.DataFrame(rules).iloc[7:], rain.iloc[7:]


def seattle(forecasts: pd.DataFrame, rain: pd.Series) -> Result:
    H = classes.HypothesisClass(forecasts.T)
    days = classification.RecordedLabels(H, H.point_names, rain)
    learners = [classification.WeightedMajority(H), classification.RandomizedWeightedMajority(H)]
    return simulate(learners, days, games=1000)


def show(say: Callable[[str], None]) -> Figure:
    figure = Figure(figsize=(13, 4), layout="constrained")
    axes = iter(figure.subplots(1, 3))

    def present(title: str, story: str, result: Result) -> None:
        say(f"== {title} ==\n{story}\n\n{result}\n")
        result.plot(ax=next(axes)).set_title(title)

    present(
        "Thresholds shown in order",
        "With 16 hypotheses, following a consistent one can cost 15 mistakes; following their majority, at most 4.",
        thresholds_in_order(),
    )
    present(
        "The contrarian adversary",
        "Against the two constant hypotheses, a deterministic learner is forced to regret T / 2.\n"
        "A randomized one stays below sqrt(T ln 2 / 2).",
        contrarian(),
    )
    forecasts, rain = rain_forecasts()
    errors = forecasts.ne(rain, axis=0).sum().sort_values()
    present(
        "Will it rain in Seattle?",
        f"Simple rules forecast rain on {len(rain):,} days of 2012 to 2015 (data: NOAA). Their mistakes:\n\n"
        f"{errors.to_string()}\n\nThe learners weigh the rules as they go, without knowing which is best.",
        seattle(forecasts, rain),
    )
    return figure
