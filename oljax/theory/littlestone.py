"""The Littlestone dimension, by asking "is it at least d?", which prunes far more than the recursion does."""

from collections.abc import Sequence

from oljax.theory.bitsets import States
from oljax.theory.budget import Memo, Work
from oljax.theory.counting import must_shatter


class Littlestone:
    def __init__(self, states: States) -> None:
        self.states = states
        self._bounds = Memo(states.start.bit_length())

    def dimension(self, state: int, work: Work) -> int:
        work.lower, work.upper = self._known(state)
        while work.lower < work.upper and self.at_least(state, work.lower + 1, work):
            work.lower += 1
        work.upper = work.lower
        return int(work.lower)

    def at_least(self, state: int, depth: int, work: Work, columns: Sequence[int] | None = None) -> bool:
        lower, upper = self._known(state)
        if not lower < depth <= upper:
            return depth <= lower
        states = self.states
        if states.is_sparse(state):
            narrowed, _ = states.narrowed(state, work)
            found = Littlestone(narrowed).at_least(narrowed.start, depth, work)
        else:
            columns = states.splits(state, states.columns if columns is None else columns, work)
            found = must_shatter((state & states.everyone).bit_count(), len(columns), depth)
            found = found or self._root(state, depth, columns, work) is not None
        self._bounds.keep(state, (depth, upper) if found else (lower, depth - 1))
        return found

    def root(self, state: int, depth: int, work: Work) -> int | None:
        """The point at the root of a shattered tree of this depth, if there is one."""
        column = self._root(state, depth, self.states.splits(state, self.states.columns, work), work)
        return None if column is None else self.states.columns.index(column)

    def is_no_smaller(self, one: int, other: int, work: Work) -> bool:
        """Whether `one`'s dimension is at least `other`'s. Only the smaller set's is worked out in full."""
        smaller, larger, lead = (other, one, 0) if one.bit_count() >= other.bit_count() else (one, other, 1)
        depth = self.dimension(smaller, work) + lead
        work.lower, work.upper = self._known(larger)
        return self.at_least(larger, depth, work) != bool(lead)

    def _root(self, state: int, depth: int, columns: list[int], work: Work) -> int | None:
        for column in columns:
            work.spend(self.states.steps_a_child)
            smaller, larger = self.states.children(state, column)
            if not self.states.errors and self.states.deepest(smaller) < depth - 1:
                break  # later columns are less even still
            if self.at_least(smaller, depth - 1, work, columns) and self.at_least(larger, depth - 1, work, columns):
                return column
        return None

    def _known(self, state: int) -> tuple[int, int]:
        known = self._bounds.get(state)
        if known is not None:
            return known
        rivals = (state & self.states.everyone).bit_count() > 1
        return max(self.states.spare_errors(state), 1 if rivals else -1), self.states.deepest(state)
