"""`ol.play`, stepping by hand and the command, cold and warm, each against its plainest alternative."""

import functools
import subprocess
import sys
import tempfile
from pathlib import Path

import jax
import numpy as np
import pandas as pd
import plain_jax
from jobs import JOBS
from measuring import seconds

import oljax as ol


def _halving(table):
    H = ol.classes.HypothesisClass(table)
    return ol.classification.Halving(H), ol.classification.Realizable(H)


# job: (its learner and environment, the rounds in all of a large run)
PLAYED = {
    "ucb1": (lambda means: (ol.bandits.UCB1(), ol.bandits.BernoulliRewards(means)), 2_000_000),
    "exp3": (lambda means: (ol.bandits.Exp3(), ol.bandits.BernoulliRewards(means)), 2_000_000),
    "hedge": (lambda means: (ol.experts.Hedge(), ol.experts.BernoulliLosses(means)), 2_000_000),
    "halving": (_halving, 100_000),
    "linucb": (lambda *arms: (ol.contextual.LinUCB(width=1), ol.contextual.LinearRewards(*arms)), 200_000),
}
# command: (its arguments, the same work in Python, a small and a large size)
COMMANDS = {
    "run": (
        "study.toml --overwrite",
        """
arms = ol.bandits.BernoulliRewards([0.5, 0.45, 0.4])
result = ol.simulate(ol.bandits.UCB1(), arms, rounds=1000, games={size})
print(result), result.save("result.nc"), result.to_csv("summary.csv", table="summary")
result.plot().figure.savefig("plot.png")
""",
        (100, 500_000),
    ),
    "aggregate": (
        "forecasts.csv --outcome f0 --output combined.csv --overwrite",
        """
combined = ol.aggregate(*ol.data.forecasts("forecasts.csv", outcome="f0"))
print(combined), combined.to_csv("combined.csv", overwrite=True)
""",
        (100, 100_000),
    ),
    "dimension": (
        "class.csv",
        """
H = ol.classes.HypothesisClass(*ol.data.hypotheses("class.csv"))
print(ol.theory.vc_dimension(H), ol.theory.littlestone_dimension(H), ol.theory.shattered_tree(H))
""",
        (10, 10_000),
    ),
}
STUDY = """rounds = 1000
games = {size}
learners = "UCB1"
environment = {{ type = "BernoulliRewards", means = [0.5, 0.45, 0.4] }}
output.figures = [{{ type = "plot", file = "plot.png" }}]
"""
# It does the work twice, and ends by printing the seconds of the second time.
TWICE = "import sys, timeit; print(timeit.repeat(sys.argv[1], number=1, repeat=2)[1])"


def _heading(title, yardstick):
    print(f"\n{title:48}{'cold, s':>9}{yardstick:>9}{'warm, ms':>11}{yardstick:>11}{'oljax is':>10}")


def _row(title, ours, theirs):
    warm = f"{ours[1] * 1e3:11.3f}{theirs[1] * 1e3:11.3f}{theirs[1] / ours[1]:9.3f}x"
    print(f"{title:48}{ours[0]:9.2f}{theirs[0]:9.2f}{warm}", flush=True)


def _cold_and_warm(function, *arguments):
    jax.clear_caches()
    return [seconds(lambda: jax.block_until_ready(function(*arguments)), repeats) for repeats in (1, 2)]


def _scores(learner, environment, rounds, key):
    return ol.play(learner, environment, rounds=rounds, key=key).scores


def play(job):
    _heading(f"ol.play: {job}", "JAX")
    (make, large), problem, key = PLAYED[job], JOBS[job][0], jax.random.key(0)
    on_device = [jax.device_put(each) if isinstance(each, np.ndarray) else each for each in problem]
    for rounds, games in (100, 1), (large // 10, 1), (100, 16), (large // 1000, 1000):
        one = functools.partial(_scores, *make(*problem), rounds)
        ways = {"plain": one, "jit": jax.jit(one)} if games == 1 else {"jit(vmap)": jax.jit(jax.vmap(one))}
        theirs = _cold_and_warm(getattr(plain_jax, job), *on_device, rounds, games)
        for way, function in ways.items():
            ours = _cold_and_warm(function, key if games == 1 else jax.random.split(key, games))
            _row(f"{way}, {games:,} x {rounds:,} rounds", ours, theirs)


def _by_hand(learner, compiled, table):
    """One game as in docs/extending.md. The host reads each play, as a live decision would."""

    def act(state, t, key):
        return learner.act(state, t, None, learner.draw(jax.random.fold_in(key, t)))

    def update(state, t, played, seen):
        if "loss" in learner.needs:
            return learner.update(state, t, None, ol.Play(played), ol.Observation(loss=seen))
        return learner.update(state, t, None, ol.Play(probabilities=played), ol.Observation(losses=seen))

    def game():
        state = start
        for t, losses in enumerate(table):
            played = np.asarray(act(state, t, key))
            state = update(state, t, played, losses if played.ndim else losses[played])
        return state

    key, spec = jax.random.key(0), ol.Spec(actions=table.shape[1], horizon=len(table))
    learner = learner.prepare(spec)
    start = learner.init(spec, key)
    if compiled:
        act, update = jax.jit(act), jax.jit(update)
    return game


def _numpy_ucb1(table):
    pulls, wins = np.zeros((2, table.shape[1]))
    with np.errstate(all="ignore"):
        for t, losses in enumerate(table):
            arm = np.where(pulls > 0, wins / pulls + np.sqrt(2 * np.log(t) / pulls), np.inf).argmax()
            pulls[arm] += 1
            wins[arm] += 1 - losses[arm]


def _numpy_hedge(table):
    totals, eta = np.zeros(table.shape[1]), np.sqrt(8 * np.log(table.shape[1]) / len(table))
    for losses in table:
        weights = np.exp(eta * (totals.min() - totals))
        weights /= weights.sum()
        totals += losses


def stepping():
    _heading("stepping by hand, 100 rounds", "NumPy")
    for learner, plain in (ol.bandits.UCB1(), _numpy_ucb1), (ol.experts.Hedge(), _numpy_hedge):
        for actions in 10, 10_000:
            table = np.random.default_rng(0).random((100, actions), np.float32)
            for way in "eager", "jit":
                ours = _cold_and_warm(_by_hand(learner, way == "jit", table))
                _row(f"{type(learner).__name__}, {actions:,} actions, {way}", ours, _cold_and_warm(plain, table))


def _in_a_new_process(script, folder):
    lines, command = [], [sys.executable, "-c", TWICE, script]
    both = seconds(lambda: lines.extend(subprocess.check_output(command, cwd=folder, text=True).splitlines()))
    return both - float(lines[-1]), float(lines[-1])


def command(name):
    _heading(f"oljax {name}", "Python")
    (arguments, script, sizes), rng = COMMANDS[name], np.random.default_rng(0)
    ours = f"from oljax.cli import app\nassert not app({[name, *arguments.split()]}, standalone_mode=False)"
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, arguments.split()[0])
            if name == "run":
                path.write_text(STUDY.format(size=size))
            else:
                # The rows of a class count in binary, so that the search is short and the interface shows.
                table = rng.random((size, 11)) if name == "aggregate" else np.arange(size)[:, None] >> np.arange(14) & 1
                pd.DataFrame(table).add_prefix("f").to_csv(path, index=False, float_format="%.4f")
            theirs = "import oljax as ol" + script.format(size=size)
            title = f"{size:,} {'games' if name == 'run' else 'rows'}"
            _row(title, _in_a_new_process(ours, folder), _in_a_new_process(theirs, folder))


PARTS = {
    **{job: functools.partial(play, job) for job in PLAYED},
    "stepping": stepping,
    **{name: functools.partial(command, name) for name in COMMANDS},
}


def main(only):
    for name in only or PARTS:
        PARTS[name]()
