"""Moving a job's arrays and tiles between the host and a device."""

import functools
import hashlib
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from oljax.core import checks, streams
from oljax.core.game import Game
from oljax.core.parts import split, to_device
from oljax.core.transcripts import Transcript
from oljax.engine import tiling
from oljax.engine.footprint import Footprint, measure
from oljax.engine.program import Program, Tile, compile_program

_SLOTS = 128  # curves are padded to a multiple of this, so that most checkpoint lists share compiled code
# Code that waits on XLA's threads would never end if it filled them all.
_HALF_THE_POOL = threading.Semaphore(max(1, tiling.cores() // 2))


@dataclass(frozen=True)
class Settings:
    """What all the jobs of a run share."""

    seed: int
    float64: bool
    _copies: dict[Any, Any] = field(default_factory=dict)

    def put(self, number: Any, device: Any) -> jax.Array:
        """An array that several jobs share is copied to each device once."""
        if (key := (id(number), device)) not in self._copies:
            self._copies[key] = number, jax.device_put(to_device(number), device)
        return self._copies[key][1]

    def measure(self, game: Game, device: Any) -> Footprint:
        structure, numbers = split(game)
        return measure(structure, [self.put(number, device) for number in numbers])

    def __reduce__(self) -> Any:
        return Settings, (self.seed, self.float64)


class Unfinished(NamedTuple):
    """A tile after `t` rounds: on a device or, to be sent or stored, as a list of NumPy arrays."""

    t: int
    tile: Any

    def on_host(self) -> "Unfinished":
        def plain(leaf: Any) -> np.ndarray:
            return np.array(jax.random.key_data(leaf) if _is_key(leaf) else leaf)

        return Unfinished(self.t, [plain(leaf) for leaf in jax.tree.leaves(self.tile)])


class Loaded:
    """A job's program and arrays on one device."""

    def __init__(
        self, game: Game, checkpoints: np.ndarray, settings: Settings, shape: tiling.Tiling, device: Any, rationed: bool
    ) -> None:
        structure, numbers = split(game)
        self._device, self._width = device, shape.width
        # This ties a new tile to the device, as one in progress is. Otherwise the two could be compiled apart.
        self._seed = jax.device_put(streams.seed_words(settings.seed), device)
        # In a great many short games, clearing the unused slots would cost as much as playing.
        multiple = _SLOTS // 8 if checkpoints[-1] <= _SLOTS // 4 and shape.width > 1024 else _SLOTS
        self._slots = len(checkpoints) + -len(checkpoints) % multiple
        self.numbers = [settings.put(number, device) for number in numbers]
        self.checkpoints = self._padded(checkpoints)
        self.program = compile_program(structure, shape, self._slots, device.platform)
        self._compiled, self._rationed = False, rationed

    def compile(self) -> None:
        """Play no rounds, once, so that threads do not each compile and the clock sees only play."""
        if not self._compiled:
            with self.program.compiling:
                self.advance(self.start(range(1)), 0, 0)
            self._compiled = True

    def start(self, games: range) -> Tile:
        # Padding repeats the last game, so it stays within recorded data and fails only if that game does.
        indices = np.minimum(np.arange(games.start, games.start + self._width), games[-1]).astype(np.int32)
        return self._run(self.program.start, self._seed, indices)

    def resume(self, games: range, unfinished: Unfinished) -> tuple[int, Tile]:
        t, tile = unfinished
        if isinstance(tile, list):
            blanks, tree = jax.tree.flatten(self.start(games))
            leaves = [
                jax.random.wrap_key_data(leaf, impl=jax.random.key_impl(blank)) if _is_key(blank) else jnp.array(leaf)
                for leaf, blank in zip(tile, blanks, strict=True)
            ]
            tile = jax.tree.unflatten(tree, leaves)
        return t, jax.device_put(tile, self._device)

    def advance(self, tile: Tile, first: int, stop: int, checkpoints: Any = None) -> tuple[Tile, dict[str, Any]]:
        checkpoints = self.checkpoints if checkpoints is None else self._padded(checkpoints)
        return self._run(self.program.advance, tile, checkpoints, _stretch(first, stop))

    def transcribe(self, tile: Tile, first: int, stop: int, lane: int) -> Transcript:
        return jax.tree.map(np.asarray, self._run(self.program.transcribe, tile, _stretch(first, stop), np.int32(lane)))

    def code_hash(self) -> str:
        shapes = tuple(jax.ShapeDtypeStruct(number.shape, number.dtype) for number in self.numbers)
        return _code_hash(self.program, shapes, self._width, self._slots)

    def _run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if not self._rationed:
            return function(self.numbers, *arguments)
        with _HALF_THE_POOL:
            return jax.block_until_ready(function(self.numbers, *arguments))

    def _padded(self, checkpoints: np.ndarray) -> jax.Array:
        padded = np.pad(checkpoints, (0, self._slots - len(checkpoints)), constant_values=checks.MAX_COUNT)
        return jax.device_put(padded.astype(np.int32), self._device)


def _stretch(first: int, stop: int) -> np.ndarray:
    return np.array([first, stop], np.int32)


def _is_key(leaf: Any) -> bool:
    return jnp.issubdtype(leaf.dtype, jax.dtypes.prng_key)


@functools.lru_cache(maxsize=256)
def _code_hash(program: Program, numbers: Any, width: int, slots: int) -> str:
    def whole_game(numbers: Any, seed: Any, indices: Any, checkpoints: Any, stretch: Any) -> Any:
        tile = program.start.__wrapped__(numbers, seed, indices)  # type: ignore[attr-defined]
        return program.advance.__wrapped__(numbers, tile, checkpoints, stretch)[1]  # type: ignore[attr-defined]

    others = [np.zeros(2, np.uint32), *(np.zeros(size, np.int32) for size in (width, slots, 2))]
    return hashlib.sha256(jax.jit(whole_game).lower(list(numbers), *others).as_text().encode()).hexdigest()
