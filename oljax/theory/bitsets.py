"""A class's table as Python integers, on which the solvers work."""

import functools
from collections.abc import Sequence

import numpy as np

from oljax.theory.budget import Work
from oljax.theory.counting import deepest_tree

_LONG = 2048  # rows


def as_int(packed: np.ndarray) -> int:
    return int.from_bytes(packed.tobytes(), "little")


def as_ints(flags: np.ndarray) -> list[int]:
    """Each row of booleans as the set of its true places."""
    return [as_int(row) for row in np.packbits(flags, axis=1, bitorder="little")]


class States:
    """Positions of the game in which the best hypothesis errs at most `errors` times.

    A state is `errors + 1` sets of hypotheses side by side in one integer: set j holds those that can afford j more
    errors. With no errors, it is the version space.
    """

    def __init__(self, columns: Sequence[int], size: int, errors: int) -> None:
        self.size, self.errors, self.everyone = size, errors, (1 << size) - 1
        self.columns = [self._at_every_level(column) for column in columns]
        self.start = self._at_every_level(self.everyone)
        self.steps_a_column = 1 + size * (errors + 1) // 1024
        self.steps_a_child = 8 * (errors + 1) * self.steps_a_column + (60 if errors else 0)

    def children(self, state: int, column: int) -> tuple[int, int]:
        """The states after each label, the smaller first."""
        positive, spared = state & column, state >> self.size
        one, other = positive | spared, (state ^ positive) | spared
        return (one, other) if one.bit_count() <= other.bit_count() else (other, one)

    def splits(self, state: int, columns: Sequence[int], work: Work) -> list[int]:
        """The columns that split the state in different ways, the most even first."""
        work.spend(20 + len(columns) * self.steps_a_column)
        size, seen = state.bit_count(), {}
        for column in columns:
            part = state & column
            count = part.bit_count()
            if 0 < count < size:
                if 2 * count > size or (2 * count == size and part > state ^ part):
                    part, count = state ^ part, size - count
                if part not in seen:
                    seen[part] = (count, column)
        return [column for _, column in sorted(seen.values(), key=lambda split: -split[0])]

    def deepest(self, state: int) -> int:
        """An upper bound on the dimension, and -1 for the empty state."""
        if not self.errors:
            return state.bit_count().bit_length() - 1
        levels = range(self.errors + 1)
        return deepest_tree([((state >> (level * self.size)) & self.everyone).bit_count() for level in levels])

    def spare_errors(self, state: int) -> int:
        """The most errors that a hypothesis can still afford: a lower bound on both dimensions."""
        return (state.bit_length() - 1) // self.size

    def is_sparse(self, state: int) -> bool:
        """Whether a version space is so small a part of a long table that it is quicker to work on `narrowed`."""
        long = self.size > max(_LONG, 64 * len(self.columns))  # narrowing copies every column
        return long and not self.errors and 16 * state.bit_count() <= self.size

    def narrowed(self, state: int, work: Work) -> tuple["States", np.ndarray]:
        """The states of the table that has only a version space's rows, and those rows."""
        work.spend(100 + self.steps_a_column * 30 + len(self.columns) * (4 + state.bit_count() // 40))
        rows = np.flatnonzero(np.unpackbits(self._as_octets(state), bitorder="little").view(bool))
        flags = self._octets[:, rows >> 3] & (1 << (rows & 7)).astype(np.uint8)
        return States(as_ints(flags), len(rows), 0), rows

    @functools.cached_property
    def _octets(self) -> np.ndarray:
        return np.stack([self._as_octets(column) for column in self.columns])

    def _as_octets(self, hypotheses: int) -> np.ndarray:
        return np.frombuffer(hypotheses.to_bytes(-(-self.size // 8), "little"), np.uint8)

    def _at_every_level(self, hypotheses: int) -> int:
        copies = 1
        while copies <= self.errors:
            more = min(copies, self.errors + 1 - copies)
            hypotheses, copies = hypotheses | hypotheses << (more * self.size), copies + more
        return hypotheses
