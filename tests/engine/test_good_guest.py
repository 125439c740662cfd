"""Imports, compilations, Ctrl-C and the progress bar."""

import select
import signal
import subprocess
import sys

import jax
import pytest

import oljax as ol
from tests.engine.players import Stateless

COINS = ol.experts.BernoulliLosses([0.5, 0.45, 0.6])

IMPORTS = """
import importlib, os, pkgutil, sys
before = set(sys.modules)
import oljax
loaded = {name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names
assert loaded == {"oljax"}, loaded

import jax, numpy
from jax._src import xla_bridge
def settings():
    return dict(jax.config.values), dict(os.environ), numpy.geterr(), numpy.get_printoptions()
before = settings()
for module in pkgutil.walk_packages(oljax.__path__, "oljax."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
assert "oljax.engine.program" in sys.modules
assert not xla_bridge.backends_are_initialized()
for old, new in zip(before, settings()):
    assert old == {name: new[name] for name in old}
assert dict(os.environ) == before[1]
"""

LONG_RUN = """
import signal
import oljax as ol
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
game = ol.bandits.UCB1(), ol.bandits.BernoulliRewards([0.5, 0.4])
ol.simulate(*game, rounds=10, games=4096)
try:
    ol.simulate(*game, rounds=2**31 - 1, games=4096, progress=True)
except KeyboardInterrupt:
    print("stopped")
"""


def test_importing_loads_nothing_starts_nothing_and_sets_nothing():
    done = subprocess.run([sys.executable, "-c", IMPORTS], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr


def test_ctrl_c_stops_a_long_run():
    with subprocess.Popen([sys.executable, "-c", LONG_RUN], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            shown = b""
            while b"M rounds/s" not in shown and b"k rounds/s" not in shown:
                assert select.select([child.stderr], [], [], 120)[0], shown
                chunk = child.stderr.read1()
                assert chunk, shown
                shown += chunk
            child.send_signal(signal.SIGINT)
            output, _ = child.communicate(timeout=30)
        finally:
            child.kill()
    assert (child.returncode, output.strip()) == (0, b"stopped")


@pytest.fixture
def compilations():
    seen = []

    def listen(event, duration, **details):
        if event == "/jax/core/compile/backend_compile_duration":
            seen.append(details)

    jax.monitoring.register_event_duration_secs_listener(listen)
    yield seen
    jax.monitoring.unregister_event_duration_listener(listen)


def test_a_sweep_compiles_once_and_new_numbers_never(compilations):
    class Tilted(Stateless):
        rate: float

        def act(self, state, t, context, noise):
            return jax.nn.softmax(state.at[0].set(self.rate))

    ol.simulate(Tilted(ol.sweep([0.1, 0.2, 3])), COINS, rounds=50, games=64, workers=3)
    assert len(compilations) == 2  # one to start a tile and one to advance it
    ol.simulate(Tilted(7), ol.experts.BernoulliLosses([0.1, 0.2, 1]), rounds=777, games=60, seed=2**40)
    assert len(compilations) == 2


def test_a_game_of_several_stretches_compiles_no_more(compilations):
    """This learner's start reads none of the arrays that say which device it is on."""
    learner, coins = ol.experts.FollowTheLeader(), ol.experts.BernoulliLosses([0.5] * 7)
    ol.simulate(learner, coins, rounds=10, games=2)
    compilations.clear()
    ol.simulate(learner, coins, rounds=10_000, games=2)
    assert compilations == []


def test_new_numbers_do_not_recompile_built_in_learners_or_play(compilations):
    def run(seed, eta, rounds):
        ol.simulate([ol.experts.Hedge(eta), ol.experts.Hedge()], COINS, rounds=rounds, games=1100, seed=seed)
        ol.play(ol.experts.Hedge(eta), COINS, rounds=300, key=jax.random.key(seed), game=seed)

    run(0, 0.5, 20)
    compilations.clear()
    run(1, 2, 333)
    assert compilations == []


@pytest.mark.parametrize("progress", [True, False, None])
def test_the_bar_counts_every_round_and_shows_only_when_wanted(capsys, progress):
    ol.simulate([ol.experts.Hedge(1), ol.experts.Hedge(2)], COINS, rounds=100, games=1100, progress=progress)
    output, bar = capsys.readouterr()
    assert output == ""
    assert all(part in bar for part in ("100%", "220k/220k", "rounds/s")) if progress else bar == ""
