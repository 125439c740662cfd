"""A result as a file: whole, as CSV, or as a LaTeX table."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from oljax.core import checks
from oljax.core.files import replacing
from oljax.results import exports
from oljax.results.base import ResultBase

if TYPE_CHECKING:
    import pandas as pd

Destination = str | os.PathLike[str]


class Saving(ResultBase):
    def save(self, path: Destination, *, overwrite: bool = False) -> None:
        """Write one netCDF file, whole or not at all, that `ol.load` and plain xarray open.

        An earlier result at `path` is replaced; any other file only with `overwrite=True`.
        """
        from oljax.results.storage import layout, writing

        with replacing(destination(path, overwrite, "an oljax result", layout.is_result)) as temporary:
            writing.write(self, temporary)

    def to_csv(
        self,
        path: Destination | None = None,
        *,
        table: Literal["final", "curve", "summary"] = "final",
        metric: str | None = None,
        overwrite: bool = False,
    ) -> str | None:
        """Write tidy CSV, or return it if there is no `path`. A name that looks like a formula gets a leading `'`.

        A row is a game in "final", a checkpoint in "curve", and a learner at a sweep value in "summary". An earlier
        export at `path` is replaced; any other file only with `overwrite=True`.
        """
        checks.choice("table", table, ("final", "curve", "summary"))
        metric = self._metric(metric)
        return _export(path, overwrite, exports.is_csv, lambda: exports.as_csv(self._tidy(table, metric)))

    def to_latex(
        self,
        path: Destination | None = None,
        *,
        metric: str | None = None,
        digits: int | None = None,
        overwrite: bool = False,
    ) -> str | None:
        """Write the summary as a booktabs `tabular`, or return it if there is no `path`. Names are escaped.

        `digits` is the number of decimal places. By default a column has those that its most precise row needs.
        """
        digits = None if digits is None else checks.count("digits", digits, 0, 17)
        metric = self._metric(metric)
        rows = self._distinct_rows(metric).values() if not self.scores[metric].axes else self._rows(metric)
        dimensions = self._dimensions(metric)
        return _export(
            path, overwrite, exports.is_latex, lambda: exports.as_latex(metric, dimensions, [*rows], self.games, digits)
        )

    def _tidy(self, table: str, metric: str) -> "pd.DataFrame":
        if table == "summary":
            return self.summary(metric).reset_index()
        if table == "final":
            frame = self.final(metric).to_dataframe("score")
        else:
            frame = self.curve(metric).to_dataframe().dropna(subset="mean")  # A shorter game has no later rounds.
        frame.insert(0, "metric", metric)
        return frame.reset_index()


def _export(
    path: Destination | None, overwrite: bool, is_ours: Callable[[Path], bool], make: Callable[[], str]
) -> str | None:
    if path is None:
        return make()
    with replacing(destination(path, overwrite, "such an export", is_ours)) as temporary:
        temporary.write_text(make(), encoding="utf-8", newline="")
    return None


def destination(given: Destination, overwrite: bool, kind: str, is_ours: Callable[[Path], bool]) -> Path:
    overwrite, path = checks.flag("overwrite", overwrite), as_path(given).resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent}; make it first")
    if path.exists() and not path.is_file():
        raise FileExistsError(f"{given} is a folder or a device; give the name of a file")
    if path.exists() and path.stat().st_size and not (overwrite or is_ours(path)):
        raise FileExistsError(f"{given} exists and is not {kind}; choose another name, or pass overwrite=True")
    return path


def as_path(given: Destination) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise TypeError(f"path must be the name of a file, not {given!r}")
    return Path(given).expanduser()
