"""Limits on a solver's work and memory."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import Any

from oljax.core import checks
from oljax.core.progress import progress_bar

DEFAULT_BUDGET = 10**8
_MEMO_BYTES = 2**28


class BudgetExceeded(RuntimeError):
    """A solver ran out of work. The value sought is proved to lie from `lower` to `upper`."""

    def __init__(self, quantity: str, lower: Any, upper: Any, budget: int, proved: str = "") -> None:
        super().__init__(quantity, lower, upper, budget, proved)
        self.quantity, self.lower, self.upper, self.budget, self.proved = quantity, lower, upper, budget, proved

    def __str__(self) -> str:
        proved = self.proved or f"it lies between {float(self.lower):.6g} and {float(self.upper):.6g}"
        return (
            f"{self.quantity} was not found within a budget of {self.budget:,} steps; {proved}. "
            "Pass a larger budget=, or try a smaller problem"
        )


class Work:
    """Counts steps. The search keeps `lower` and `upper` up to date, for the error to carry."""

    def __init__(self, quantity: str, budget: int, report: Callable[[int], Any] = lambda steps: None) -> None:
        self.quantity, self.budget, self._report = quantity, budget, report
        self.lower: Any = 0
        self.upper: Any = float("inf")
        self.proved = ""  # in words, where the range would not say it
        self.spent = self._reported = 0

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > self.budget:
            raise BudgetExceeded(self.quantity, self.lower, self.upper, self.budget, self.proved)
        if self.spent > self._reported + 100_000:
            self._report(self.spent - self._reported)
            self._reported = self.spent


def check_budget(budget: Any) -> int:
    return checks.count("budget", budget, 1, 10**18)


@contextmanager
def working(quantity: str, budget: Any, progress: bool | None) -> Iterator[Work]:
    budget = check_budget(budget)
    with progress_bar(budget, "steps", progress) as bar:
        yield Work(quantity, budget, bar.update)


class Memo(dict[Any, Any]):
    """Forgets everything when full. Entries only save time, so threads may share one without a lock."""

    def __init__(self, key_bits: int) -> None:
        self._room = _MEMO_BYTES // (200 + key_bits // 7)

    def keep(self, key: Any, value: Any) -> None:
        if len(self) >= self._room:
            self.clear()
        self[key] = value


Search = Generator[Any, Any, Any]


def recurse(search: Search) -> Any:
    """Run a recursion that yields its inner calls, to any depth."""
    stack, result = [search], None
    while stack:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as finished:
            stack.pop()
            result = finished.value
    return result
