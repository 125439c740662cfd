"""`oljax aggregate`."""

import tomllib
from pathlib import Path
from typing import Any

from oljax import data
from oljax.aggregation import Aggregation, aggregate
from oljax.aggregation.sheets import row_names
from oljax.cli.building import Builder
from oljax.cli.destinations import Destinations, check_figure_name
from oljax.cli.figures import drawing
from oljax.cli.reporting import Report, written
from oljax.core.parts import describe
from oljax.core.protocol import Learner

_WRITERS = {".csv": Aggregation.to_csv, ".xlsx": Aggregation.to_excel}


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
    if output and output.suffix.lower() not in _WRITERS:
        raise ValueError(f"{output}: the output's name must end in .csv or .xlsx")
    destinations.claim(output, check_figure_name(figure))
    learner = _learner(name)
    combined = aggregate(*data.forecasts(path, **reading), learner, seed=seed, **scoring)
    if output:
        write = _WRITERS[output.suffix.lower()]
        destinations.write(output, lambda temporary: write(combined, temporary))
    if figure:
        with drawing():
            destinations.write_figure(figure, combined.plot()["forecast"].figure)
    facts = {"learner": describe(learner), "loss": scoring["loss"], **_facts(combined), "files": destinations.written}
    return Report("\n\n".join([str(combined), *written(destinations.written)]), facts)


def _learner(text: str) -> Learner:
    builder = Builder("", Path(), {})
    with builder.at("--learner"):
        value = tomllib.loads(f"learner = {text}")["learner"] if text.lstrip().startswith("{") else text
        if not isinstance(learner := builder.build(value, "--learner", kind="learner"), Learner):
            raise ValueError("give one learner; a sweep needs a study file and `oljax run`")
    return learner


def _facts(combined: Aggregation) -> dict[str, Any]:
    summary = combined.summary().rename(columns={"rows": "rounds"}).reset_index(names="name")
    *forecasters, average, own = summary.to_dict("records")
    labels = row_names(combined.index)
    rows = {name: getattr(combined, name).values for name in ("outcome", "forecast", "loss", "regret")}
    return {
        **{name: own.get(name) for name in ("rounds", "mean_loss", "rmse")},
        "mean_loss_of_average": average["mean_loss"],
        "regret": combined.regret.dropna("round").values[-1],
        "forecasters": forecasters,
        "rows": {"label": labels, **rows, "weights": {each.expert.item(): each.values for each in combined.weights.T}},
        "next": [
            {"label": labels[row], "forecast": rows["forecast"][row]}
            for row in combined.loss.isnull().values.nonzero()[0]
        ],
    }
