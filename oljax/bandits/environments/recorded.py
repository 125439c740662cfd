"""Rewards from a table."""

from collections.abc import Iterable
from typing import Any

from oljax.bandits.environments.base import BanditGame
from oljax.core import checks
from oljax.experts.environments.recorded import RecordedLosses, read_table


class RecordedRewards(BanditGame, RecordedLosses):
    """Replay a rounds x arms table in every game, or a games x rounds x arms stack with a table for each game.

    There are no means, so the headline is `regret`, against the best arm in hindsight.

    Args:
        rewards: an array, nested lists or a DataFrame.
        names: the arms' names; by default a DataFrame's columns.
        reward_range: the least and the greatest reward allowed, which default tunings and bounds scale with.
        switches: offer `switching_regret`, against the best sequence of arms with at most so many switches.

    >>> table = ol.bandits.RecordedRewards([[7, 2], [7, 2]], reward_range=(0, 10))
    >>> ol.simulate(ol.bandits.UCB1(), table, games=1).final().item()
    5.0
    """

    def __init__(
        self,
        rewards: Any,
        names: Iterable[Any] | None = None,
        reward_range: tuple[float, float] = (0, 1),
        switches: int | None = None,
    ) -> None:
        low, high = checks.interval("reward_range", reward_range)
        table, names = read_table("rewards", rewards, "reward_range", (low, high), names, "arm")
        # Widened first: unsigned integers would wrap, and float32 can round a reward past an end of its range.
        table = table.astype(float).clip(low, high) if table.dtype.kind == "f" else table.astype(int)
        super().__init__(1 - table, names, (1 - high, 1 - low), switches)
