"""Results as tables, for a terminal and for a notebook."""

import html
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from rich.cells import cell_len, set_cell_size

from oljax.core.summaries import Moments
from oljax.results.scores import Guarantee
from oljax.results.statistics import interval

COLUMNS = ("metric", "mean", "stderr", "ci_low", "ci_high", "worst", "worst_game", "bound", "bound_kind")


class Row(NamedTuple):
    labels: dict[str, Any]
    metric: str
    moments: Moments
    worst: float
    worst_game: int
    guarantee: Guarantee | None
    noise: float  # what rounding alone can make of a score of 0

    def columns(self) -> dict[str, Any]:
        mean, stderr = float(self.moments.mean), float(self.moments.stderr)
        bound = (self.guarantee.final, self.guarantee.kind) if self.guarantee else (math.nan, "")
        spread = (stderr, *interval(mean, stderr, self.moments.size))
        return dict(zip(COLUMNS, (self.metric, mean, *spread, self.worst, self.worst_game, *bound), strict=True))

    def estimates(self) -> list[float]:
        """The mean and the ends of its interval, without what is only rounding."""
        columns = self.columns()
        is_zero = abs(columns["mean"]) <= self.noise and not columns["stderr"] > self.noise
        return [0.0 if is_zero else columns[name] for name in ("mean", "ci_low", "ci_high")]

    def decimal_places(self, exact_digits: int = 5) -> int:
        """Enough for two digits of the standard error, or if there is none, for `exact_digits` of the mean."""
        mean, stderr = float(self.moments.mean), float(self.moments.stderr)
        if stderr > 1e-7 * abs(mean) and (abs(mean) > self.noise or stderr > self.noise):
            return places_for(stderr, 2)
        return 0 if mean.is_integer() or abs(mean) <= self.noise else places_for(mean, exact_digits)

    def rounded(self) -> list[str]:
        places = self.decimal_places()
        return [*(f"{each:z,.{places}f}" for each in self.estimates()), short(self.worst, self.noise)]

    def bound_kind(self) -> str:
        assert self.guarantee is not None
        averaged = "; the mean limit" if self.guarantee.varies_by_game and self.moments.size > 1 else ""
        return f"({self.guarantee.kind}{averaged})"


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    notes: list[str]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def label(value: Any) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def tabulate(metric: str, dimensions: Sequence[str], rows: Sequence[Row], games: int) -> Table:
    scores = [f"mean {metric}", "95% interval", "worst game"] if games > 1 else [metric]
    cells, notes = [], ["One game gives no interval."] if games == 1 else []
    for row in rows:
        (mean, low, high, worst), bound, limit = row.rounded(), row.guarantee, ""
        if bound:
            limit = f"{short(bound.final)} {row.bound_kind()}"
            source = f" ({bound.source})" if bound.source else ""
            notes.append(f"{row.labels['learner']}: {metric} <= {bound.formula}{source}")
        numbers = [mean, f"{low} to {high}", worst][: len(scores)]
        cells.append([*(label(row.labels.get(name, "")) for name in dimensions), *numbers, limit])
    return Table([*dimensions, *scores, "bound"], cells, list(dict.fromkeys(notes)))


def elsewhere(metric: str) -> Table:
    return Table([], [], [f"{metric} has several values for each game: see result.summary({metric!r})."])


def as_text(heading: str, tables: Sequence[Table]) -> str:
    lines = [heading]
    for header, rows, notes in tables:
        lines.append("")
        if rows:
            widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]
            for row in (header, ["-" * width for width in widths], *rows):
                padded = [set_cell_size(text, width) for text, width in zip(row, widths, strict=True)]
                lines.append("  ".join(padded).rstrip())
        lines += notes
    return "\n".join(lines)


def as_html(heading: str, tables: Sequence[Table]) -> str:
    def tagged(tag: str, texts: Sequence[str]) -> str:
        return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

    parts = [tagged("p", [heading])]
    for header, rows, notes in tables:
        body = "".join(f"<tr>{tagged('td', row)}</tr>" for row in rows)
        parts.append(f"<table><thead><tr>{tagged('th', header)}</tr></thead><tbody>{body}</tbody></table>" * bool(rows))
        parts.append(tagged("div", notes))
    # The classes keep MathJax away from a name with dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def places_for(number: float, digits: int) -> int:
    """The decimal places that show so many significant digits."""
    return max(0, digits - 1 - math.floor(math.log10(abs(number)))) if number and math.isfinite(number) else 0


def short(number: float, noise: float = 0.0) -> str:
    """Five digits or a whole number, with no exponent unless it is below 1e-9. Within `noise` of 0, it is 0."""
    if abs(number) <= noise:
        return "0"
    if 1e-9 <= abs(number) < 1e-4:
        return np.format_float_positional(number, 5, fractional=False, trim="-")
    return f"{number:,.0f}" if abs(number) >= 1e4 else f"{number:.5g}"
