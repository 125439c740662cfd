"""Playing one game of a result again."""

import dataclasses
from typing import Any

import jax
import numpy as np
import psutil

from oljax.core.pairing import pair
from oljax.core.transcripts import Transcript, transcript_bytes
from oljax.engine.jobs import Job
from oljax.engine.loading import Settings
from oljax.engine.tiling import Tiling
from oljax.results.origins import Origin
from oljax.results.result import Result
from oljax.results.storage.recipes import NotRebuilt, Stored, rebuild


def replay(result: Result, origin: Origin, game: int) -> Transcript:
    origin = _with_parts_rebuilt(origin)
    settings, device = Settings(result.seed, result.precision == "float64"), jax.local_devices()[0]
    with jax.enable_x64(settings.float64):
        parts = pair(origin.learner, origin.environment, origin.feedback, origin.rounds).game(origin.metrics)
        _check_memory(origin, transcript_bytes(parts))
        checkpoints = result.checkpoints[result.checkpoints <= origin.rounds]
        job = Job(origin.name, parts, checkpoints, settings, Tiling(**origin.tiling), device)
    transcript, finals = job.replay(game, result.games, device)
    for name in finals.keys() & result.scores.keys():
        if not np.array_equal(finals[name], recorded := result.scores[name].final[origin.cells[0], game]):
            raise RuntimeError(
                f"the replay of {origin.name} ends on {name} = {finals[name]}, but the result has {recorded}: it was "
                "played with other parts, on another kind of device, or by another version of oljax or JAX"
            )
    axes = parts.learner.diagnostic_axes()
    return dataclasses.replace(transcript, point_names=parts.spec.point_names.texts, diagnostic_axes=axes)


def _with_parts_rebuilt(origin: Origin) -> Origin:
    def built(part: Any, argument: str) -> Any:
        try:
            return rebuild(part.recipe) if isinstance(part, Stored) else part
        except NotRebuilt as reason:
            raise ValueError(
                f"cannot replay {origin.name} from the file alone, as {reason}; "
                f"hand it back with ol.load(path, {argument}=...)"
            ) from None

    return dataclasses.replace(
        origin,
        learner=built(origin.learner, "learners"),
        environment=built(origin.environment, "environment"),
        feedback=built(origin.feedback, "feedback"),
        metrics=tuple(built(metric, "metrics") for metric in origin.metrics),
    )


def _check_memory(origin: Origin, bytes_per_round: int) -> None:
    # Joining the pieces makes a second copy, and the rounds' labels take 8 bytes each.
    needed, limit = origin.rounds * (2 * bytes_per_round + 8), psutil.virtual_memory().total // 2
    if needed > limit:
        raise ValueError(
            f"a transcript of {origin.rounds:,} rounds needs about {needed / 1e9:,.1f} GB, more than half of this "
            f"machine's memory ({limit / 1e9:,.1f} GB); simulate fewer rounds, or read result.game_curves()"
        )
