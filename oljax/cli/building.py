"""From the values of a study file to learners, environments and whatever they take."""

import inspect
import json
import tomllib
import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from oljax.catalogue import Entry
from oljax.cli import names
from oljax.cli.options import TABLE_OPTIONS
from oljax.cli.reporting import explain, is_refusal
from oljax.convex import Optax
from oljax.core.parts import Part
from oljax.core.sweeps import sweep, sweepable


class StudyError(ValueError):
    """A fault whose message begins with its place."""


class Builder:
    """A table builds a `type`, is a `sweep`, or names a definition to `use`, which is built only once."""

    def __init__(self, source: str, folder: Path, definitions: dict[str, Any]) -> None:
        self._source, self._folder, self._definitions = source, folder, definitions
        self._defined: dict[str, Any] = {}
        self._under_way: list[str] = []
        self.inputs: list[Path] = []

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        try:
            yield
        except StudyError:
            raise
        except (ValueError, TypeError) as error:
            where = ", ".join(filter(None, [self._source, place]))
            if not is_refusal(error) and not isinstance(error, tomllib.TOMLDecodeError):
                raise RuntimeError(f"{where}: {explain(error)}") from error
            raise StudyError(f"{where}: {explain(error, _as_key) if is_refusal(error) else error}") from error

    def path(self, value: Any) -> Path:
        if not isinstance(value, str) or not value:
            raise TypeError(f"give a path in quotes, not {value!r}")
        return self._folder / Path(value).expanduser()

    def unused(self) -> list[str]:
        return [name for name in self._definitions if name not in self._defined]

    def build(self, value: Any, place: str, *, part: bool = False, kind: str | None = None) -> Any:
        """Where a `part` is expected, a bare name is short for a table with only that `type`."""
        with self.at(place):
            if isinstance(value, str) and (part or kind):
                value = {"type": value}
            if isinstance(value, list):
                return [self.build(each, f"{place}[{at}]", part=part, kind=kind) for at, each in enumerate(value)]
            if not isinstance(value, dict):
                return value
            if "type" in value:
                return self._call(names.look_up(value["type"], kind), value, place)
            if "sweep" in value:
                names.check_keys(value, ["sweep", "name"])
                return self._sweep(value["sweep"], value.get("name"), f"{place}.sweep", part=part, kind=kind)
            if "use" in value:
                names.check_keys(value, ["use"])
                return self._use(str(value["use"]), part=part, kind=kind)
            close = [(key, meant) for key in value for meant in names.closest(key, ["type", "sweep", "use"])]
            hint = f" Did you mean {close[0][1]!r} for {close[0][0]!r}?" if close else ""
            raise ValueError(f"this table needs a key 'type', 'sweep' or 'use'.{hint}")

    def _sweep(self, values: Any, name: str | None, place: str, **expected: Any) -> Any:
        if isinstance(values, dict):
            return sweep({key: self.build(each, f"{place}.{key}", **expected) for key, each in values.items()}, name)
        return sweep(self.build(values, place, **expected) if isinstance(values, list) else values, name)

    def _use(self, reference: str, **expected: Any) -> Any:
        name, _, field = (reference, "", "") if reference in self._definitions else reference.partition(".")
        names.check_keys([name], self._definitions, "definition")
        if name in self._under_way:
            raise ValueError(f"the definitions go round in a circle: {' uses '.join([*self._under_way, name])}")
        if name not in self._defined:
            value = self._definitions[name]
            self._under_way.append(name)
            named = {"name": name, **value} if isinstance(value, dict) and "sweep" in value else value
            self._defined[name] = self.build(named, f"define.{name}", **expected)
            self._under_way.pop()
        if not field:
            return self._defined[name]
        names.check_keys([field], getattr(self._defined[name], "_fields", ()), f"part of {name} called")
        return getattr(self._defined[name], field)

    def _call(self, entry: Entry, table: dict[str, Any], place: str) -> Any:
        parameters = _named_parameters(entry.value)
        given = {key: value for key, value in table.items() if key != "type"}
        known = [*parameters, *(TABLE_OPTIONS if entry.kind == "table" else ())]
        if entry.value is Optax:
            known += _optimiser_parameters(given.get("factory"))
        spreads = entry.kind != "table" and "data" not in known
        names.check_keys([key for key in given if not (key == "data" and spreads)], known, "parameter")
        arguments = {
            key: self.build(value, f"{place}.{key}", part=key in parameters and _takes_a_part(parameters[key]))
            for key, value in given.items()
        }

        def call(**arguments: Any) -> Any:
            with self.at(place):
                spread = arguments.pop("data", ()) if spreads else ()
                return self._make(entry, spread if isinstance(spread, tuple) else (spread,), arguments)

        # A call that waits for a sweep is labelled by its function's name and parameters.
        call.__name__ = entry.short_name
        keywords = [inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY) for key in arguments]
        call.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
        return sweepable(call)(**arguments)

    def _make(self, entry: Entry, first: tuple[Any, ...], arguments: dict[str, Any]) -> Any:
        try:
            entry.signature.bind(*first, **arguments)
        except TypeError as error:
            raise TypeError(f"{entry.short_name}: {error}; it takes {', '.join(entry.parameters)}") from None
        if entry.value is Optax and not first:
            arguments["factory"] = names.optimiser(arguments["factory"])
        if entry.kind == "table":
            arguments["source"] = self.path(arguments["source"])
            self.inputs.append(arguments["source"])
        return entry.value(*first, **arguments)


def _as_key(option: str, value: Any) -> str:
    return f"{option} = {json.dumps(value, default=int)}"


def _named_parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    return {key: each for key, each in inspect.signature(function).parameters.items() if each.kind != each.VAR_KEYWORD}


def _optimiser_parameters(factory: Any) -> list[str]:
    if factory is None:
        raise ValueError('Optax needs an optimiser, as in factory = "optax.adam"')
    swept = factory.get("sweep", []) if isinstance(factory, dict) else [factory]
    chosen = swept.values() if isinstance(swept, dict) else swept
    return list({key: None for name in chosen for key in _named_parameters(names.optimiser(name))})


def _takes_a_part(parameter: inspect.Parameter) -> bool:
    kinds = typing.get_args(parameter.annotation) or [parameter.annotation]
    return any(inspect.isclass(kind) and issubclass(kind, Part) for kind in kinds)
