"""The two kinds of mistake."""

import equinox as eqx

from oljax.core.metrics import Loss, Metric
from oljax.core.outcomes import Turn
from oljax.core.totals import Total


class WrongPredictions(Loss):
    """The number of mistakes made by taking one action."""

    action: int = eqx.field(static=True)

    def update(self, state: Total, turn: Turn) -> Total:
        return state.add((turn.play.action == self.action) * turn.outcome.paid(turn.play))


def mistake_metrics() -> tuple[Metric, ...]:
    """Mistakes; those made by predicting +1; and those made by predicting -1."""
    return (
        Loss(name="mistakes"),
        WrongPredictions(1, name="false_positives"),
        WrongPredictions(0, name="false_negatives"),
    )
