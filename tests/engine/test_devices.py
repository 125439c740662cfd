"""Several devices, and devices that this machine lacks."""

import os
import subprocess
import sys
from types import SimpleNamespace

import jax
import pytest

import oljax as ol
from oljax.core.pairing import pair
from oljax.core.parts import split, to_device
from oljax.engine import tiling
from oljax.engine.footprint import Footprint, measure
from oljax.engine.program import compile_program
from tests.test_catalogue import LEARNER_CASES, name

SEVERAL = """
import jax, oljax as ol
from oljax.engine import jobs, workers
workers.Threads.seconds = 0  # so that unfinished tiles move between devices
jobs.Job._stretch = property(lambda _: 100, lambda *_: None)
used, play = set(), jobs.Job.play
def watched(job, tiles, unfinished, seconds, device):
    report = play(job, tiles, unfinished, seconds, device)
    if report.unfinished:
        assert report.unfinished.tile.indices.devices() == {device}
        used.add(device)
    return report
jobs.Job.play = watched
def run(**options):
    return ol.simulate(ol.bandits.UCB1(), ol.bandits.BernoulliRewards([0.5, 0.4]), rounds=900, games=4000, **options)
one, both = run(), run(devices=jax.devices())
assert len(used) == 2
assert one.game_curves().identical(both.game_curves()) and one.curve().identical(both.curve())
"""


def card(gigabytes):
    return SimpleNamespace(platform="gpu", memory_stats=lambda: {"bytes_limit": int(gigabytes * 2**30)})


def test_two_devices_agree_with_one():
    subprocess.run([sys.executable, "-c", SEVERAL], env={**os.environ, "JAX_NUM_CPU_DEVICES": "2"}, check=True)


def test_tiles_are_wide_on_a_gpu_and_follow_its_memory():
    footprint = Footprint(4000, 0, 40, 4000, False, False, False, {})
    cpu, small, large = (
        tiling.choose(footprint, 10**7, device).width for device in (jax.devices("cpu")[0], card(6), card(60))
    )
    assert 16 * cpu <= small == large // 8


@pytest.mark.parametrize("devices", [[], "gpu", [0]])
def test_devices_must_be_devices(devices):
    with pytest.raises(TypeError, match="list of JAX devices"):
        ol.simulate(ol.experts.Hedge(), ol.experts.BernoulliLosses([0.5]), rounds=1, games=1, devices=devices)


def lowered_for_cuda(learner, environment=None, feedback=None):
    """The text of a tile's compiled stretch, or None if it calls a solver on the host."""
    pairing = pair(learner, environment or ol.testing.conformance.usual_environment(learner), feedback, 4)
    structure, numbers = split(pairing.game([*pairing.offered][:1]))
    numbers = list(map(to_device, numbers))
    footprint = measure(structure, numbers)
    if footprint.calls_host:
        return None
    shape = tiling.choose(footprint, 64, card(16))
    program, integers = compile_program(structure, shape, 4, "gpu"), lambda size: jax.ShapeDtypeStruct((size,), "int32")
    tile = jax.eval_shape(program.start, numbers, jax.ShapeDtypeStruct((2,), "uint32"), integers(shape.width))

    def advance(numbers, leaves, checkpoints, stretch):
        return program.advance(numbers, jax.tree.unflatten(jax.tree.structure(tile), leaves), checkpoints, stretch)[1]

    exported = jax.export.export(jax.jit(advance), platforms=["cuda"])
    return exported(numbers, jax.tree.leaves(tile), integers(4), integers(2)).mlir_module()


@pytest.mark.parametrize("case", LEARNER_CASES, ids=name)
def test_every_learner_lowers_for_cuda_with_full_precision_products(case):
    text = lowered_for_cuda(*case)
    if text is None:
        assert "SOA" in name(case)
    else:
        assert "stablehlo.while" in text
        assert all("HIGHEST" in line for line in text.splitlines() if "dot_general" in line and "stablehlo." in line)
