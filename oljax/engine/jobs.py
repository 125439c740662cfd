"""A job is one learner against one environment. It is played a tile at a time, by whichever worker is asked."""

import dataclasses
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import jax
import numpy as np

from oljax.core.game import Game
from oljax.core.host import host_errors
from oljax.core.summaries import TileSummary
from oljax.core.transcripts import Transcript
from oljax.engine import tiling
from oljax.engine.loading import Loaded, Settings, Unfinished
from oljax.engine.program import Tile

_STRETCH_SECONDS = 0.1


class Report(NamedTuple):
    """What a worker did: the tiles that it finished, and how far it got with the next."""

    finished: list[TileSummary]
    unfinished: Unfinished | None
    seconds: float


class Job:
    def __init__(
        self, name: str, game: Game, checkpoints: np.ndarray, settings: Settings, shape: tiling.Tiling, device: Any
    ) -> None:
        self.name, self.game, self.checkpoints, self.settings, self.tiling = name, game, checkpoints, settings, shape
        self.rounds = int(checkpoints[-1])
        self.footprint = settings.measure(game, device)
        # A cautious first guess; later stretches follow the clock. Results do not depend on where stretches end.
        self._stretch = max(1, min(2**12, 2**27 // (self.footprint.working_set * shape.width)))
        self._loaded: dict[Any, Loaded] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_loaded": {}}

    def tile_of(self, game: int, games: int) -> range:
        first = game - game % self.tiling.width
        return range(first, min(first + self.tiling.width, games))

    def play(self, tiles: Sequence[range], unfinished: Unfinished | None, seconds: float, device: Any) -> Report:
        """Play the tiles in order, the first from where it was left, and stop soon after the time is up."""
        with self._on(device) as loaded:
            loaded.compile()
            began, finished = time.perf_counter(), list[TileSummary]()
            for games in tiles:
                t, tile = (0, loaded.start(games)) if unfinished is None else loaded.resume(games, unfinished)
                unfinished = None
                while t < self.rounds:
                    # A solver's work is far from even, and falls in a game's first rounds.
                    length = min(self._stretch, self.rounds - t, t + 1 if self.footprint.calls_host else self.rounds)
                    before = time.perf_counter()
                    tile, finals = loaded.advance(tile, t, t + length)
                    tile.state.status.raise_if_failed(self.name, games)
                    t, now = t + length, time.perf_counter()
                    self._stretch = max(
                        1, min(8 * self._stretch, int(length * _STRETCH_SECONDS / (now - before + 1e-6)))
                    )
                    if t < self.rounds and now - began > seconds:
                        return Report(finished, Unfinished(t, tile), now - began)
                finished.append(self._summarise(games, tile, finals))
                if time.perf_counter() - began > seconds:
                    break
            return Report(finished, None, time.perf_counter() - began)

    def replay(self, game: int, games: int, device: Any) -> tuple[Transcript, dict[str, np.ndarray]]:
        """One game's transcript and final scores.

        Scores and states come from the very code that played it, with a checkpoint at every round. The recording code
        starts afresh from that state every few rounds, so that the two cannot drift apart by rounding.
        """
        with self._on(device) as loaded:
            members = self.tile_of(game, games)
            tile, lane, pieces, slots = loaded.start(members), game - members.start, [], len(loaded.checkpoints)
            for first in range(0, self.rounds, slots):
                stop = min(first + slots, self.rounds)
                piece = loaded.transcribe(tile, first, stop, lane)
                tile, finals = loaded.advance(tile, first, stop, np.arange(first + 1, stop + 1))
                scores: Any = {name: curve[..., lane].copy() for name, curve in self._curves(tile).items()}
                pieces.append(dataclasses.replace(piece, scores=scores))
            transcript = jax.tree.map(lambda *leaves: np.concatenate(leaves)[: self.rounds], *pieces)
            return transcript, {name: np.asarray(final)[lane] for name, final in finals.items()}

    def code_hash(self, device: Any) -> str:
        """Changes with anything that is compiled in: a learner's code, the library's, or JAX's."""
        with self._on(device) as loaded:
            return loaded.code_hash()

    @contextmanager
    def _on(self, device: Any) -> Iterator[Loaded]:
        # These scopes belong to a thread, so each worker enters them.
        with jax.enable_x64(self.settings.float64), jax.default_device(device), host_errors():
            if device not in self._loaded:
                rationed = self.footprint.waits_on_pool and device.platform == "cpu"
                self._loaded[device] = Loaded(self.game, self.checkpoints, self.settings, self.tiling, device, rationed)
            yield self._loaded[device]

    def _curves(self, tile: Tile) -> dict[str, np.ndarray]:
        game_axis = -1 if self.tiling.games_last else 1
        return {name: np.moveaxis(np.asarray(curve), game_axis, -1) for name, curve in tile.curves.items()}

    def _summarise(self, games: range, tile: Tile, finals: dict[str, Any]) -> TileSummary:
        return TileSummary.of(
            games,
            {name: np.asarray(final)[: len(games)] for name, final in finals.items()},
            {name: curve[: len(self.checkpoints), ..., : len(games)] for name, curve in self._curves(tile).items()},
        )
