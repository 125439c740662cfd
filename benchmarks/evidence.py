"""What is done with a result, from small to large; a sweep against single runs; and the search."""

import io
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import isolated, seconds

# name: (learners, the values in a sweep of the learners, those in a sweep of the arms, games)
RESULTS = {
    "small": (2, 2, 2, 100),
    "games": (2, 0, 0, 10**6),
    "learners": (100, 0, 0, 1000),
    "values": (1, 32, 32, 100),
}
SEARCHES = [("Hedge", 2, 50), ("FollowTheLeader", 2, 50), ("Hedge", 2, 1000), ("Hedge", 100, 50)]


def _operations(count, rates, gaps, games):
    """The seconds of each operation's first call."""
    import matplotlib.pyplot as plt

    import oljax as ol

    plt.switch_backend("Agg")
    etas = [ol.sweep(np.linspace(0.01, 0.1, rates))] * count if rates else np.linspace(0.01, 0.1, count)
    learners = {f"exp3 {place}": ol.bandits.Exp3(eta) for place, eta in enumerate(etas)}
    arms = ol.bandits.BernoulliRewards([0.6, ol.sweep(np.linspace(0.1, 0.5, gaps), name="second") if gaps else 0.4])
    options, results = {"games": games, "metrics": ["pseudo_regret", "pulls"], "progress": False}, []
    timings = {"simulate": seconds(lambda: results.append(ol.simulate(learners, arms, rounds=100, **options)))}
    result, row = results[0], {"second": 0.1} if gaps else {}
    one = {"learner": "exp3 0", **row, **({"eta": 0.01} if rates else {})}
    plain = ["summary", "curve", "game_curves", "compare", "quantiles", "growth", "check_bounds", "to_latex"]
    figures = {"plot": row, "plot_distribution": row, "plot_pulls": one, "plot_weights": one}
    figures |= (
        {"plot_sweep": {"x": "eta"}, "plot_heatmap": {"x": "eta", "y": "second", "learner": "exp3 0"}} if rates else {}
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "result.nc")
        steps = {
            "print": result.__str__,
            **{name: getattr(result, name) for name in plain if name != "compare" or count > 1},
            "tail_probability": lambda: result.tail_probability(5),
            "replay": lambda: str(result.replay(**one)),
            **{name: partial(_draw, getattr(result, name), choice) for name, choice in figures.items()},
            "plot_replay": lambda: (result.plot_replay(**one), plt.savefig(io.BytesIO())),
            "to_csv": lambda: result.to_csv(Path(folder, "result.csv")),
            "save": lambda: result.save(path),
            "load": lambda: ol.load(path),
        }
        return timings | {name: seconds(step) for name, step in steps.items()}


def _draw(plot, choice):
    plot(**choice).figure.savefig(io.BytesIO())


def _sweep():
    import oljax as ol

    rates, experts = np.geomspace(0.01, 1, 16), ol.experts.BernoulliLosses(np.linspace(0.4, 0.6, 10))

    def run(eta):
        ol.simulate(ol.experts.Hedge(eta), experts, rounds=1000, games=10_000, progress=False)

    return seconds(lambda: run(ol.sweep(rates)), 3), seconds(lambda: [run(eta) for eta in rates], 3)


def _search(name, experts, rounds):
    import oljax as ol

    learner, found = getattr(ol.experts, name)(), []
    elapsed = seconds(lambda: found.append(ol.search.worst_losses(learner, experts=experts, rounds=rounds)))
    return found[0].regret, elapsed


def main(only):
    if names := [name for name in RESULTS if not only or name in only]:
        timings = {name: isolated(_operations, *RESULTS[name])[0] for name in names}
        for name in names:
            count, rates, gaps, games = RESULTS[name]
            print(f"{name}: {count} learners x {rates * gaps or 1:,} sweep values x {games:,} games")
        print(f"Seconds of a first call:\n{pd.DataFrame(timings).to_string(float_format='{:.2f}'.format, na_rep='')}")
    if not only or "sweep" in only:
        (swept, single), _ = isolated(_sweep)
        print(f"a sweep of 16 values takes {swept / single:.2f} of the time of 16 runs")
    if not only or "search" in only:
        for name, experts, rounds in SEARCHES:
            (regret, elapsed), _ = isolated(_search, name, experts, rounds)
            print(f"worst_losses of {name}, {experts} experts, {rounds} rounds: {regret:.4f} in {elapsed:.1f} s")
