"""One game of a result, round by round."""

from typing import TYPE_CHECKING, Any, Literal

from oljax.core import checks
from oljax.results.base import ResultBase

if TYPE_CHECKING:
    import xarray as xr


class Replays(ResultBase):
    def replay(
        self, learner: str | None = None, *, game: int | Literal["worst"] = 0, metric: str | None = None, **at: Any
    ) -> "xr.Dataset":
        """Play one game again. Its scores end on exactly the values in `final`.

        Args:
            learner: its name, which may be left out if there is only one.
            game: the game's index, or "worst" for the one with the highest `metric`.
            at: the value of each sweep that the learner depends on, as in `eta=0.5`.

        Returns:
            A dataset over `round`, from 1, that prints as a transcript. It has those of `context`, `probabilities`,
            `action`, `label`, `losses` and `loss` that the game has. Its attributes `revealed`, `diagnostics` (from
            the start of each round) and `scores` (from its end) name the other variables.

        >>> H = ol.classes.thresholds(7)
        >>> result = ol.simulate(ol.classification.Halving(H), ol.classification.MistakeTree(H), rounds=4, games=2)
        >>> result.replay(game="worst").version_space_size.values.tolist()
        [8, 4, 2, 1]
        """
        from oljax.results.transcripts import as_dataset

        cell, metric = self._cell(learner, at), self._metric(metric)
        if isinstance(game, str):
            checks.choice("game", game, ["worst"], " Or give a game's index.")
            game = int(self.scores[metric].final[cell].reshape(self.games, -1).max(axis=1).argmax())
        game = checks.count("game", game, 0, self.games - 1)
        origin = self._origins_by_cell()[cell]
        transcript = self.replayer(self, origin, game)
        about = {"learner": origin.name, "game": game, "environment": self.environment, "metric": metric}
        axes = {name: scores.axes for name, scores in self.scores.items()}
        return as_dataset(transcript, origin.action_names, axes, about)
