"""`oljax run`."""

import functools
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from oljax.cli import figures
from oljax.cli.destinations import Destinations
from oljax.cli.reporting import Report, explain, written
from oljax.cli.showing import facts_of
from oljax.cli.study import read_study
from oljax.results.tables import counted
from oljax.simulation import simulate
from oljax.simulation.study import lay_out

RESULT = "result.nc"


def run_study(path: Path, overrides: dict[str, Any], folder: Path | None, *, check: bool, overwrite: bool) -> Report:
    study = read_study(path)
    arguments, folder = {"cluster": study.cluster, **study.arguments, **overrides}, folder or study.folder
    address, destinations = arguments.pop("cluster"), Destinations(overwrite, study.inputs)
    paths = [folder / name for name in (RESULT, *study.tables, *study.figures)]
    destinations.claim(*paths, new_folder=True)
    if check:
        grid = lay_out(*map(arguments.get, ("learners", "environment", "feedback", "rounds")))
        lines = [f"{path}: {counted(len(grid.entries), 'run')}", *(f"  {entry.name}" for entry in grid.entries)]
        facts = {"runs": [entry.name for entry in grid.entries], "files": paths}
        return Report("\n".join([*lines, *(f"Would write {each}" for each in paths)]), facts)

    with _connected(address) as client:
        result = simulate(**arguments, executor=client)
    destinations.write(folder / RESULT, result.save)
    # The games are safe now, and a table or figure that fails must not cost the others.
    failures = []
    makers = {
        name: functools.partial(destinations.write, folder / name, functools.partial(result.to_csv, table=table))
        for name, table in study.tables.items()
    } | {
        name: functools.partial(figures.draw, result, asked, folder / name, destinations)
        for name, asked in study.figures.items()
    }
    for name, make in makers.items():
        try:
            make()
        except (ValueError, TypeError) as error:
            if name in study.figures and study.figures[name].optional:
                warnings.warn(f"{name} was left out: {explain(error)}", stacklevel=1)
            else:
                failures.append(f"{name} was not written: {explain(error)}")
    text = "\n\n".join([str(result), *written(destinations.written)])
    return Report(text, {**facts_of(result), "files": destinations.written}, "\n".join(failures) or None)


@contextmanager
def _connected(address: Any) -> Iterator[Any]:
    if address is None:
        yield None
        return
    # Given no address, Dask would start a cluster, or join the one in its own settings.
    if not isinstance(address, str) or not address.strip():
        raise TypeError(f'cluster must be the address of a Dask scheduler, as "tcp://host:8786", not {address!r}')
    try:
        from distributed import Client
    except ImportError:
        raise ImportError("a cluster needs Dask: pip install 'oljax[cluster]'") from None
    try:
        client = Client(address, set_as_default=False)
    except OSError as error:
        raise ConnectionError(f"no Dask scheduler answers at {address} ({error})") from error
    with client:
        yield client
