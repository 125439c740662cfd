"""What a command prints, and how it ends."""

import json
import linecache
import math
import os
import re
import shlex
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import typer

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


class Report(NamedTuple):
    """One answer, for people and for scripts. With a `failure`, it is printed and the command still fails."""

    text: str
    facts: dict[str, Any]
    failure: str | None = None


@contextmanager
def reporting(as_json: bool = False) -> Iterator[Callable[[Report], None]]:
    """Yield the function that prints a report. An error becomes one message on stderr and an exit status."""

    def end(message: str, status: int, facts: dict[str, Any]) -> typer.Exit:
        typer.echo(_printable(f"error: {message}"), err=True)
        if as_json:
            typer.echo(json.dumps(_plain({**facts, "error": message})))
        return typer.Exit(status)

    def say(report: Report) -> None:
        if not as_json:
            typer.echo(_printable(report.text))
        if report.failure:
            raise end(report.failure, FAILED, report.facts)
        if as_json:
            typer.echo(json.dumps(_plain(report.facts), allow_nan=False))

    with warnings.catch_warnings():
        warnings.simplefilter("default", UserWarning)
        warnings.showwarning = lambda message, *_, **__: typer.echo(_printable(f"warning: {message}"), err=True)
        try:
            yield say
        except (typer.Exit, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            raise end("interrupted", INTERRUPTED, {}) from None
        except Exception as error:
            if os.environ.get("OLJAX_TRACEBACK"):
                raise
            bad_input = is_refusal(error) or (isinstance(error, OSError) and not isinstance(error, ConnectionError))
            raise end(explain(error), BAD_INPUT if bad_input else FAILED, {}) from None


def is_refusal(error: Exception) -> bool:
    """Whether oljax turned its input down. A fault inside it raises the same types, but not by a `raise` of its own."""
    *_, (frame, line) = traceback.walk_tb(error.__traceback__)
    by_oljax = frame.f_globals.get("__name__", "").startswith("oljax.")
    on_purpose = linecache.getline(frame.f_code.co_filename, line).lstrip().startswith("raise ")
    return isinstance(error, ValueError | TypeError) and by_oljax and on_purpose


def explain(error: Exception, spell: Callable[[str, Any], str] | None = None) -> str:
    """`spell` writes an option of `ol.data` as the user would give it; by default, as a flag."""
    if hasattr(error, "spelled"):
        return error.spelled(spell or _as_flag)
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    if (is_refusal(error) or isinstance(error, OSError | RuntimeError | ImportError)) and str(error):
        return str(error)
    return f"unexpected {type(error).__name__}: {error} (set OLJAX_TRACEBACK=1 to see where)"


def columns(rows: Sequence[Sequence[str]]) -> str:
    """Aligned, with the first row as the header."""
    from oljax.results import tables

    return tables.as_text("", [tables.Table([*rows[0]], [[*row] for row in rows[1:]], [])]).lstrip("\n")


def written(paths: Sequence[Any]) -> list[str]:
    return ["\n".join(f"Wrote {path}" for path in paths)] if paths else []


def _as_flag(option: str, value: Any) -> str:
    return f"--{option.replace('_', '-')} {str(value).lower() if isinstance(value, bool) else shlex.quote(str(value))}"


def _printable(text: str) -> str:
    """Names come from files, and must not steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def _plain(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)
