"""The exact solvers and SOA, each in a new process and so from an empty memo."""

import time
from functools import partial

from measuring import isolated, seconds

CLASSES = {
    "intervals(40)": ("intervals", 40),
    **{f"random(4096, 64, {density})": ("random", 4096, 64, density) for density in (0.05, 0.2, 0.5)},
}
PLAYED = {"intervals(32)": ("intervals", 32), "random(256, 32)": ("random", 256, 32)}
SIZES = [
    ("random", 10, 8),
    ("random", 1000, 32),
    ("random", 30_000, 32),
    ("random", 10**6, 32),
    ("random", 10**6, 64, 0.05),
    ("intervals", 4),
    ("intervals", 44),
    ("intervals", 250),
    ("thresholds", 10**6),
    ("cube", 20),
]
SOLVERS = (
    "littlestone_dimension",
    "shattered_tree",
    "vc_dimension",
    "threshold_dimension",
    "randomized_littlestone_dimension",
    "with_one_error",
    "worst_case",
    "minimax_regret",
)
BUDGET = 10**7  # a tenth of the default
GAME = {"rounds": 100, "games": 10_000, "progress": False}


def _dimension(name, *arguments):
    import oljax as ol

    H, solve, found = getattr(ol.classes, name)(*arguments), ol.theory.littlestone_dimension, []
    return seconds(lambda: found.append(solve(H))), found[0]


def _play(learner, repeats, name, *arguments):
    import oljax as ol

    H = getattr(ol.classes, name)(*arguments)
    make, environment = getattr(ol.classification, learner), ol.classification.Realizable(H)
    return seconds(lambda: ol.simulate(make(H), environment, **GAME), repeats)


def _problems(solver):
    """Titles, each with the solver and its arguments. Every class is another table, so no memo helps."""
    import oljax as ol

    if solver == "minimax_regret":
        for experts, rounds in (2, 10), (2, 10_000), (3, 30), (3, 100), (4, 10), (10, 2):
            yield (
                f"{experts} experts, {rounds:,} rounds",
                partial(ol.theory.minimax_regret, experts=experts, rounds=rounds),
            )
        return
    for name, *arguments in SIZES:
        H, title = getattr(ol.classes, name)(*arguments), f"{name}({', '.join(map(str, arguments))})"
        if solver == "worst_case":
            yield title, partial(ol.theory.worst_case, ol.classification.Halving(H), H)
        elif solver == "with_one_error":
            yield title, partial(ol.theory.littlestone_dimension, H, errors=1)
        else:
            yield title, partial(getattr(ol.theory, solver), H)


def _sizes(solver):
    import oljax as ol

    print(f"\n{solver}, within {BUDGET:,} steps")
    for title, solve in _problems(solver):
        start = time.perf_counter()
        try:
            found = solve(budget=BUDGET, progress=False)
            answer = f"{float(getattr(found, 'depth', getattr(found, 'mistakes', found))):g}"
        except ol.theory.BudgetExceeded as error:
            answer = f"{float(error.lower):g} to {float(error.upper):g}, over budget"
        print(f"  {title:28}{time.perf_counter() - start:8.3f} s  {answer}", flush=True)


def _tuned():
    for title, recipe in CLASSES.items():
        (elapsed, dimension), _ = isolated(_dimension, *recipe)
        print(f"Ldim of {title:26} = {dimension:2}: {elapsed:.3f} s")
    soa, halving = (isolated(_play, learner, 5, "thresholds", 1023)[0] for learner in ("SOA", "Halving"))
    print(f"SOA on thresholds(1023), warm: {halving / soa:.2f} of Halving's rate ({soa:.3f} s and {halving:.3f} s)")
    for title, recipe in PLAYED.items():
        elapsed, peak = isolated(_play, "SOA", 1, *recipe)
        print(f"SOA on {title}, cold: {elapsed:.1f} s, {peak:.0f} MB")


def main(only):
    for name in only or ("tuned", *SOLVERS):
        if name == "tuned":
            _tuned()
        else:
            print(f"  at most {isolated(_sizes, name)[1]:.0f} MB")
