"""Each headline job through oljax and through the three yardsticks, warm, on every core."""

import importlib
import math
import statistics
from contextlib import ExitStack

import numpy as np
from jobs import JOBS, rate
from measuring import peak, process, seconds

FULL_BATCH, TURNS = 8192, 4
YARDSTICKS = ("compiled", "plain_numpy", "plain_jax")


def _player(module, function, job):
    (problem, rounds), contender = JOBS[job], getattr(importlib.import_module(module), function)
    return lambda games: np.asarray(contender(*problem, rounds, games))


def _warm_up(module, function, job):
    """The faster batch size, the mean and its standard error, and the seconds that the first call adds."""
    play, rounds = _player(module, function, job), JOBS[job][1]
    compiling = seconds(lambda: play(64)) - seconds(lambda: play(64))
    speed, finals = rate(play, rounds, seconds=1.5)
    games = len(finals)
    # A small batch would be unfair to NumPy.
    affordable = games < FULL_BATCH and FULL_BATCH * rounds / speed < 6
    if affordable and seconds(lambda: play(FULL_BATCH), repeats=2) < FULL_BATCH * rounds / speed:
        games = FULL_BATCH
    return games, finals.mean(dtype=float), finals.std(dtype=float) / len(finals) ** 0.5, max(compiling, 0)


def _speed(module, function, job, games):
    play = _player(module, function, job)
    return games * JOBS[job][1] / seconds(lambda: play(games))


def _measure(contenders, job):
    """Each in a process of its own. They take turns, so that all meet the machine's slow spells alike."""
    with ExitStack() as stack:
        processes = {name: stack.enter_context(process()) for name in contenders}

        def call(name, function, *arguments):
            return processes[name].submit(function, *contenders[name], job, *arguments).result()

        warm = {name: call(name, _warm_up) for name in contenders}
        turns = [{name: call(name, _speed, warm[name][0]) for name in contenders} for _ in range(TURNS)]
        return {
            name: (max(turn[name] for turn in turns), *warm[name][1:], processes[name].submit(peak).result())
            for name in contenders
        }


def main(only):
    faults, ratios = [], []
    print(f"{'job':10}{'contender':28}{'M rounds/s':>11}{'oljax is':>10}{'mean':>19}{'first call':>12}{'peak MB':>9}")
    for job in only or JOBS:
        contenders = {"oljax": ("ours", job), **{name: (name, job) for name in YARDSTICKS}}
        if job == "ucb1":
            contenders["oljax, written by a user"] = ("ours", "ucb1_from_the_manual")
        results = _measure(contenders, job)
        our_speed, our_mean, our_error, *_ = results["oljax"]
        for name, (speed, mean, error, compiling, memory) in results.items():
            figures = f"{speed / 1e6:11.2f}{our_speed / speed:9.2f}x{mean:11.3f} ±{error:6.3f}{compiling:+10.1f} s"
            print(f"{job:10}{name:28}{figures}{memory:9.0f}")
            if abs(mean - our_mean) > 4 * math.hypot(error, our_error):
                faults.append(f"{job}: the means of oljax and {name} differ by more than four standard errors")
        ratios.append(our_speed / max(results[name][0] for name in YARDSTICKS))
        print(f"{job:10}{'against the fastest':39}{ratios[-1]:9.2f}x", flush=True)
    print(f"geometric mean against the fastest: {statistics.geometric_mean(ratios):.2f}x")
    return faults
