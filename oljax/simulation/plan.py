"""From a study to jobs: their checkpoints, metrics and tiles, and the room that their scores need."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import psutil

from oljax.core import checks
from oljax.core.bounds import Bound
from oljax.core.metrics import Metric
from oljax.core.parts import settings as settings_of
from oljax.engine import scheduler, tiling
from oljax.engine.jobs import Job
from oljax.engine.loading import Settings
from oljax.engine.store import Store
from oljax.results.scores import ScoreShape
from oljax.simulation.study import Entry, Study

MAX_CHECKPOINTS = 100_000


@dataclass(frozen=True)
class Planned:
    entry: Entry
    job: Job
    metrics: tuple[str | Metric, ...]
    claims: list[Bound]
    references: list[Bound]


@dataclass(frozen=True)
class Plan:
    jobs: list[Planned]
    checkpoints: np.ndarray
    shapes: dict[str, ScoreShape]
    shown: tuple[str, ...]  # the metrics that every job computes, the default first


def make_plan(
    study: Study,
    games: int,
    asked: list[str | Metric],
    checkpoints: Any,
    settings: Settings,
    device: Any,
    store: Store | None,
) -> Plan:
    times = _checkpoints(checkpoints, sorted({entry.pairing.spec.horizon for entry in study.entries}))
    claims = [entry.pairing.claims() for entry in study.entries]
    bounds = [[bound for bound in each if bound.is_guarantee] for each in claims]
    headline = next(iter(study.entries[0].pairing.offered))
    offered = set.intersection(*(set(entry.pairing.offered) for entry in study.entries))
    spoken_of = (bound.metric for each in bounds for bound in each if bound.metric in offered)
    shared = asked or list(dict.fromkeys([headline, *spoken_of]))
    jobs = []
    for entry, stated, proven in zip(study.entries, claims, bounds, strict=True):
        # A score that only feeds a bound is computed only for that bound's learner.
        metrics = asked or list(dict.fromkeys([*shared, *(name for bound in proven for name in bound.metrics)]))
        game, horizon = entry.pairing.game(metrics), entry.pairing.spec.horizon
        # Sized on the headline alone, so that other scores never change the tile.
        sized = game if metrics == [own := next(iter(entry.pairing.offered))] else entry.pairing.game([own])
        shape = tiling.choose(settings.measure(sized, device), games, device)
        if store is not None:
            shape = tiling.Tiling(**store.manifest.tiling(entry.name, shape._asdict()))
        job = Job(entry.name, game, times[times <= horizon], settings, shape, device)
        jobs.append(Planned(entry, job, tuple(metrics), stated, entry.pairing.references()))
    names = [each if isinstance(each, str) else each.name for each in shared]
    shown = tuple(sorted(names, key=lambda name: name != headline))
    return Plan(jobs, times, _shapes(study, [each.job for each in jobs], games, times), shown)


def _checkpoints(asked: Any, horizons: Sequence[int]) -> np.ndarray:
    if isinstance(asked, Iterable) and not isinstance(asked, str) and getattr(asked, "ndim", None) != 0:
        times = [checks.count("a checkpoint", time, 1, horizons[-1]) for time in asked]
        checks.count("the number of checkpoints", len(times), 1, MAX_CHECKPOINTS)
        return np.unique([*times, *horizons])
    number = 100 if asked is None else checks.count("checkpoints", asked, 1, MAX_CHECKPOINTS)
    even = -(-np.arange(1, number + 1) * horizons[-1] // number)
    early = 2 ** np.arange(int(even[0]).bit_length() if asked is None else 0)
    return np.unique(np.concatenate([early, even, horizons]))


def _shapes(study: Study, jobs: Sequence[Job], games: int, times: np.ndarray) -> dict[str, ScoreShape]:
    shapes: dict[str, ScoreShape] = {}
    ragged = any(job.rounds < times[-1] for job in jobs)
    for job in jobs:
        for metric in job.game.metrics:
            value = job.footprint.scores[metric.name]
            if value.shape != tuple(map(len, metric.axes.values())):
                raise TypeError(f"{metric.name} has shape {value.shape}; name each axis in the metric's `axes`")
            for axis in metric.axes.keys() & {*study.coords, "game", "round"}:
                raise ValueError(f"{metric.name}'s axis {axis!r} has the name of another dimension; rename one of them")
            checkpoints = 0 if metric.final_only else len(times)
            shape = ScoreShape(study.cells, games, checkpoints, metric.axes, value.dtype, ragged)
            earlier = shapes.get(metric.name, shape)
            if earlier.axes != shape.axes:
                raise ValueError(f"{metric.name} has other axes at each value of a sweep; run the values one by one")
            shapes[metric.name] = shape._replace(dtype=np.result_type(earlier.dtype, shape.dtype))
    return shapes


def check_memory(plan: Plan, workers: int) -> None:
    """Half of the machine's memory is left for the copies that analysis makes."""
    kept = sum(shape.bytes for shape in plan.shapes.values())
    one_game = sum(shape._replace(cells=1, games=1).bytes for shape in plan.shapes.values())
    jobs = [planned.job for planned in plan.jobs]
    tile = max(job.tiling.width * (job.footprint.memory + one_game) for job in jobs)
    needed, limit = kept + tile * workers * scheduler.TASKS_AHEAD, psutil.virtual_memory().total // 2
    if needed > limit:
        advice = "games, learners, sweep values, checkpoints or metrics" if kept > needed / 2 else "workers or metrics"
        raise ValueError(
            f"this run needs about {needed / 1e9:,.1f} GB, more than half of this machine's memory "
            f"({limit / 1e9:,.1f} GB); ask for fewer {advice}"
        )


def register(plan: Plan, settings: Settings, device: Any, store: Store) -> None:
    """Refuse a folder that holds another experiment; otherwise record this one in it."""
    precision = "float64" if settings.float64 else "float32"
    store.manifest.agree("the run", {"seed": str(settings.seed), "precision": precision, "device": device.device_kind})
    environments = {planned.entry.environment_name: planned for planned in plan.jobs}
    for name, planned in environments.items():
        described = {
            "rounds": str(planned.job.rounds),
            **settings_of(planned.entry.parts[1], "environment"),
            **settings_of(planned.entry.pairing.feedback, "feedback"),
            **settings_of(planned.job.checkpoints, "checkpoints"),
        }
        store.manifest.agree(name, described)
    for planned in plan.jobs:
        entry, job = planned.entry, planned.job
        store.manifest.agree(entry.name, {**settings_of(entry.parts[0], "learner"), "plays": entry.environment_name})
        # Other metrics make other code, and are kept apart.
        scored = f"{entry.name}, scored by {', '.join(metric.name for metric in job.game.metrics)}"
        code = {
            "the hash of the compiled round (which follows the code of the learner, oljax and JAX)": job.code_hash(
                device
            )
        }
        store.manifest.agree(scored, {**settings_of(job.game.metrics, "metrics"), **code})
        store.admit(job, f"{scored} {settings.seed} {code} {settings_of(entry.parts[0], '')}")
    store.manifest.save()
