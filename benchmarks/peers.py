"""The headline jobs that river and SMPyBandits offer, warm, on every core.

Each is installed from PyPI into benchmarks/.venv/ on first use, and runs this file there with its module's name.
"""

import functools
import importlib
import json
import math
import multiprocessing
import subprocess
import sys
import venv
from pathlib import Path

from jobs import JOBS, rate
from measuring import isolated

# name: (what is installed, the jobs with the same rule as in oljax, how the other jobs differ)
PEERS = {
    "river": (
        ["river==0.28.0"],
        ["hedge", "ucb1", "thompson"],
        {"exp3": "mixes in uniform play", "linucb": "a model for each arm, on one shared context"},
    ),
    "smpybandits": (
        ["SMPyBandits==0.9.7", "numba"],
        ["ucb1", "klucb", "thompson"],
        {"exp3": "mixes in uniform play"},
    ),
}


def _python(peer, packages):
    folder = Path(__file__).parent / ".venv" / peer
    python, installed = folder / "bin" / "python", folder / "installed"
    if not installed.exists() or installed.read_text().split() != packages:
        venv.create(folder, clear=True, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        installed.write_text(" ".join(packages))
    return python


def _figures(speed, finals):
    return speed, finals.mean(dtype=float), finals.std(dtype=float, ddof=1) / len(finals) ** 0.5


def _ours(job):
    import ours

    problem, rounds = JOBS[job]
    return _figures(*rate(functools.partial(getattr(ours, job), *problem, rounds), rounds, seconds=1))


def _theirs(module, job):
    """A peer plays one game at a time, so the games are shared among a process for each core."""
    problem, rounds = JOBS[job]
    game = functools.partial(getattr(importlib.import_module(module), job), *problem, rounds)
    with multiprocessing.Pool() as pool:
        pool.map(game, range(multiprocessing.cpu_count()))  # start up and compile, before a batch is sized
        return _figures(*rate(lambda games: pool.map(game, range(games)), rounds, seconds=1.5, games=8))


def main(only):
    faults, pythons = [], {peer: _python(peer, packages) for peer, (packages, _, _) in PEERS.items()}
    ours = functools.cache(lambda job: isolated(_ours, job)[0])
    print(f"{'job':10}{'contender':20}{'M rounds/s':>11}{'oljax is':>10}{'mean':>17}{'in oljax':>17}")
    for job in only or JOBS:
        for peer, (packages, same, others) in PEERS.items():
            if job not in (*same, *others):
                continue
            output = subprocess.check_output([pythons[peer], __file__, f"peer_{peer}", job], text=True)
            (speed, mean, error), (our_speed, our_mean, our_error) = json.loads(output.splitlines()[-1]), ours(job)
            means = f"{mean:10.2f} ±{error:5.2f}{our_mean:10.2f} ±{our_error:5.2f}"
            note = f"  another rule: {others[job]}" if job in others else ""
            print(f"{job:10}{packages[0]:20}{speed / 1e6:11.3f}{our_speed / speed:9,.0f}x{means}{note}", flush=True)
            if job in same and abs(mean - our_mean) > 4 * math.hypot(error, our_error):
                faults.append(f"{job}: the means of oljax and {peer} differ by more than four standard errors")
    return faults


if __name__ == "__main__":
    print(json.dumps(_theirs(*sys.argv[1:])))
