"""`oljax aggregate`."""

import tomllib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from oljax import data, experts
from oljax.cli.building import Builder
from oljax.cli.destinations import Destinations, check_figure_name
from oljax.cli.figures import drawing
from oljax.cli.reporting import Report, columns, written
from oljax.core.parts import describe
from oljax.core.protocol import Learner
from oljax.results import exports
from oljax.results.tables import counted, short

_ROWS_PRINTED = 20


def combine(
    path: Path,
    reading: dict[str, Any],
    name: str,
    scoring: dict[str, Any],
    seed: int,
    destinations: Destinations,
    output: Path | None,
    figure: Path | None,
) -> Report:
    if output and output.suffix.lower() != ".csv":
        raise ValueError(f"{output}: the output is CSV, so its name must end in .csv")
    destinations.claim(output, check_figure_name(figure))
    learner, (forecasts, outcomes) = _learner(name), data.forecasts(path, pending=True, **reading)
    if scoring["gradient_trick"] is None:
        scoring = {**scoring, "gradient_trick": not isinstance(learner, experts.AggregatingAlgorithm)}
    known = int(outcomes.count())
    past = experts.Forecasts(forecasts.iloc[:known], outcomes.iloc[:known], **scoring)
    combined = experts.aggregate(learner, past, seed=seed, precision="float64")
    ahead = combined.predict(forecasts.iloc[known:]).values if known < len(outcomes) else np.empty(0)

    unknown, weights = np.full(len(ahead), np.nan), combined.weights.values
    rows = pd.DataFrame({"outcome": outcomes.to_numpy(), "forecast": np.append(combined.forecast, ahead)})
    rows = rows.assign(loss=np.append(combined.loss, unknown), regret=np.append(combined.regret, unknown))
    labels = _row_labels(forecasts.index)
    if output:
        shares = pd.DataFrame(weights, columns=[f"weight of {each}" for each in forecasts])
        apart = labels.rename(columns=lambda each: f"{each} (row)" if each in (*rows, *shares) else each)
        text = exports.as_csv(pd.concat([apart, rows, shares], axis=1))
        # Excel reads a CSV file as UTF-8 only if it has a BOM.
        destinations.write(
            output, lambda to: to.write_text(text, "utf-8" if text.isascii() else "utf-8-sig", newline="")
        )
    if figure:
        _draw(rows, weights, forecasts, figure, destinations)

    mean = experts.Forecasts(forecasts.iloc[:known].mean(axis=1).to_frame(), outcomes.iloc[:known], **_loss(scoring))
    names = [" ".join(map(str, row)) for row in labels.itertuples(index=False)]
    facts = {
        "learner": describe(learner),
        "loss": scoring["loss"],
        "rounds": known,
        "mean_loss": rows.loss.mean(),
        "mean_loss_of_average": mean.rows.losses.mean(),
        "regret": rows.regret[known - 1],
        "forecasters": _forecasters(past, combined),
        "rows": {"label": names, **rows.to_dict("list"), "weights": dict(zip(forecasts, weights.T, strict=True))},
        "next": [{"label": label, "forecast": value} for label, value in zip(names[known:], ahead, strict=True)],
        "files": destinations.written,
    }
    return Report("\n\n".join(_as_text(facts) + written(destinations.written)), facts)


def _learner(text: str) -> Learner:
    builder = Builder("", Path(), {})
    with builder.at("--learner"):
        value = tomllib.loads(f"learner = {text}")["learner"] if text.lstrip().startswith("{") else text
        if not isinstance(learner := builder.build(value, "--learner", kind="learner"), Learner):
            raise ValueError("give one learner; a sweep needs a study file and `oljax run`")
    return learner


def _loss(scoring: dict[str, Any]) -> dict[str, Any]:
    return {key: scoring[key] for key in ("loss", "quantile")}


def _row_labels(index: pd.Index) -> pd.DataFrame:
    if isinstance(index, pd.RangeIndex) and index.name is None:
        return pd.DataFrame({"round": range(1, len(index) + 1)})
    frame = (index.astype(str) if isinstance(index, pd.DatetimeIndex) else index).to_frame(index=False)
    return frame.set_axis([name or "row" for name in index.names], axis=1)


def _forecasters(past: experts.Forecasts, combined: experts.Aggregation) -> list[dict[str, Any]]:
    """A forecaster is judged, and has a last weight, only on the rows where it gave a forecast."""
    found = []
    for place, name in enumerate(past.experts):
        present = past.rows.advice.awake[:, place] > 0
        own, ours = past.rows.losses[present, place], combined.loss.values[present]
        scores = {"mean_loss": own.mean() if len(own) else np.nan, "regret": (ours - own).sum()}
        found.append({"name": name, "rounds": len(own), **scores, "weight": combined.weights.values[-1, place]})
    return found


def _as_text(facts: dict[str, Any]) -> list[str]:
    def number(value: float) -> str:
        return "" if np.isnan(value) else f"{value:.4e}" if abs(value) >= 1e12 else short(value)

    rounds = f"{facts['rounds']:,}"
    table = [["forecaster", "rows", f"mean {facts['loss']} loss", "regret to it", "weight in last row"]]
    for each in facts["forecasters"]:
        scores = number(each["mean_loss"]), number(each["regret"]), f"{each['weight']:.3f}"
        table.append([each["name"], f"{each['rounds']:,}", *scores])
    table.append(["(plain average)", rounds, number(facts["mean_loss_of_average"]), "", ""])
    table.append(["(combined)", rounds, number(facts["mean_loss"]), "", ""])
    parts = [
        f"{facts['learner']} on {counted(facts['rounds'], 'row')} with outcomes",
        columns(table),
        f"Regret: {number(facts['regret'])} (the combined forecast's total loss less the best forecaster's)",
    ]
    if ahead := [[each["label"], short(each["forecast"])] for each in facts["next"]]:
        rest = len(ahead) - _ROWS_PRINTED
        more = f"\n... and {rest:,} more, which --output writes" if rest > 0 else ""
        parts.append(columns([["no outcome yet", "combined forecast"], *ahead[:_ROWS_PRINTED]]) + more)
    return parts


def _draw(rows: pd.DataFrame, weights: Any, forecasts: pd.DataFrame, path: Path, destinations: Destinations) -> None:
    from oljax.results.drawing import shares, style

    with drawing() as plt:
        figure, (top, middle, bottom) = plt.subplots(3, figsize=(9, 8), layout="constrained")
        rounds = np.arange(1, len(rows) + 1)
        x = forecasts.index if isinstance(forecasts.index, pd.DatetimeIndex) else rounds
        top.plot(x, rows.outcome, color="0.6", linewidth=1, label="outcome")
        top.plot(x, rows.forecast, color=style.COLOURS[0], linewidth=1, label="combined forecast")
        top.legend(frameon=False)
        middle.plot(x, rows.regret, color=style.COLOURS[1])
        middle.sharex(top)
        middle.set_ylabel("regret")
        for ax in (top, middle):
            ax.margins(x=0)
        style.number_ticks(top.yaxis)
        shares.draw_shares(bottom, rounds[: len(weights)], weights, list(forecasts), "weight")
        destinations.write_figure(path, figure)
