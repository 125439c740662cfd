"""The `oljax` command. Each command imports what it needs, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from oljax.cli.options import Figure, Json, Overwrite, Table, with_table_options
from oljax.cli.reporting import reporting

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


@app.callback()
def main() -> None:
    """Online-learning games by the million, on JAX.

    The exit status is 0 on success, 1 if a run fails, 2 on bad input and 130 after Ctrl-C.
    """


@app.command()
def demo(
    output: Annotated[
        Path, Option(dir_okay=False, help="The figure (.png, .pdf or .svg). A name in use gets a number.")
    ] = Path("oljax-demo.png"),
) -> None:
    """Play three classic games, print their tables and draw one figure."""
    with reporting():
        from oljax.cli.destinations import Destinations, check_figure_name, unused

        path, destinations = unused(check_figure_name(output)), Destinations()
        destinations.claim(path)

        from oljax.cli.games import show

        typer.echo(f"The figure is in {destinations.write_figure(path, show(typer.echo))}")


@app.command()
def run(
    study: Annotated[Path, Argument(help="A TOML file.")],
    output: Annotated[Path | None, Option(help="The folder for the results; by default STUDY-results.")] = None,
    rounds: Annotated[int | None, Option(help="In place of the file's.")] = None,
    games: Annotated[int | None, Option(help="In place of the file's.")] = None,
    seed: Annotated[int | None, Option(help="In place of the file's.")] = None,
    resume: Annotated[Path | None, Option(help="A folder that keeps finished work, to go on from.")] = None,
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="That of a Dask scheduler.")] = None,
    check: Annotated[bool, Option("--check", help="Check the study and stop: play and write nothing.")] = False,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Play a study file, and write the result, a CSV and figures.

    \b
    A study gives the arguments of ol.simulate; `oljax list` shows the names:
        rounds = 1000
        games = 500
        learners = ["UCB1", {type = "Exp3", eta = {sweep = [0.01, 0.1]}}]
        environment = {type = "BernoulliRewards", means = [0.5, 0.4]}

    Paths in the file are relative to it. Nothing in it is executed.
    """
    with reporting(json) as say:
        from oljax.cli.running import run_study

        given = {"rounds": rounds, "games": games, "seed": seed, "resume": resume, "cluster": cluster}
        overrides = {name: value for name, value in given.items() if value is not None}
        say(run_study(study, overrides, output, check=check, overwrite=overwrite))


@app.command("list")
def list_(
    words: Annotated[
        list[str] | None,
        Argument(
            help="A setting (bandits), a kind (learners), part of a name (ucb), or a whole name for all its text."
        ),
    ] = None,
    json: Json = False,
) -> None:
    """List what is built in, with parameters and guarantees.

    \b
    Examples:
        oljax list bandits learners
        oljax list Hedge
    """
    with reporting(json) as say:
        from oljax.cli.listing import listing

        say(listing(words or []))


@app.command()
def show(
    result: Annotated[Path, Argument(help="A file from `oljax run` or result.save.")],
    metric: Annotated[str | None, Option(help="The score to show; by default those of the run.")] = None,
    bounds: Annotated[bool, Option("--bounds", help="Judge each learner's guarantees by the games.")] = False,
    csv: Annotated[Path | None, Option(help="Write a table here.")] = None,
    table: Annotated[str, Option(help="That table: summary, curve, or final for every game.")] = "summary",
    figure: Figure = None,
    plot: Annotated[str, Option(help="That figure: plot, plot_distribution, plot_sweep, plot_heatmap, ...")] = "plot",
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Print a saved result, export it or draw it."""
    with reporting(json) as say:
        from oljax.cli.showing import show_result

        say(show_result(result, metric, bounds, csv, table, figure, plot, overwrite))


@app.command()
@with_table_options
def dimension(
    table: Table,
    randomized: Annotated[bool, Option("--randomized", help="Also the randomized Littlestone dimension.")] = False,
    budget: Annotated[int | None, Option(help="Steps for each search; past them it gives a range.")] = None,
    figure: Figure = None,
    overwrite: Overwrite = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Find a class's VC and Littlestone dimensions, and a shattered tree.

    The table has a row for each hypothesis and a column for each point. Cells are 0/1, -1/+1, +/-, yes/no or
    true/false. A first column of text names the hypotheses. --figure draws the tree.
    """
    with reporting(json) as say:
        from oljax.cli.dimensions import measure

        say(measure(table, options, randomized, budget, figure, overwrite))


@app.command()
@with_table_options
def aggregate(
    table: Table,
    outcome: Annotated[str, Option(metavar="COLUMN", help="The column of what happened.")],
    learner: Annotated[
        str, Option(help="A name from `oljax list experts learners`, or '{type = \"FixedShare\", alpha = 0.01}'.")
    ] = "MLPoly",
    loss: Annotated[str, Option(help="square, absolute, percentage, pinball, log or brier.")] = "square",
    quantile: Annotated[float | None, Option(help="That of the pinball loss.")] = None,
    gradient_trick: Annotated[
        bool | None, Option(help="Compete with the best mix (the default), or only with the best forecaster.")
    ] = None,
    scale: Annotated[float | None, Option(help="The size of loss to tune for; by default the largest so far.")] = None,
    seed: Annotated[int, Option(help="For a learner that draws.")] = 0,
    date_format: Annotated[str | None, Option(help="Such as %d/%m/%Y, if dates can be read in two ways.")] = None,
    output: Annotated[Path | None, Option(help="Write each row's forecast and weights, as .csv or .xlsx.")] = None,
    figure: Figure = None,
    overwrite: Overwrite = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Combine forecasts, with weights learned row by row.

    The table has a row for each period, oldest first, a column for each forecaster, and one of outcomes. A forecaster
    gets no weight where its cell is empty. A row with no outcome is forecast, and nothing is learned from it.

    \b
    Example:
        oljax aggregate demand.csv --outcome actual --output combined.csv
    """
    with reporting(json) as say:
        from oljax.cli.aggregating import combine
        from oljax.cli.destinations import Destinations

        destinations = Destinations(overwrite, [table])
        reading = {"outcome": outcome, "date_format": date_format, **options}
        scoring = {"loss": loss, "quantile": quantile, "gradient_trick": gradient_trick, "scale": scale}
        say(combine(table, reading, learner, scoring, seed, destinations, output, figure))
