"""Leaves of the state that are always equal are carried once, and no others."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import oljax as ol
from oljax.core.pairing import pair
from oljax.core.parts import split, to_device
from oljax.core.streams import Stream
from oljax.engine.footprint import twin_leaves
from oljax.engine.repeats import first_twins


def zeros(count):
    return lambda x: [jnp.zeros(3) for _ in range(count)]


@pytest.mark.parametrize(
    ("start", "step", "twins"),
    [
        (zeros(3), lambda x, a, b, c: (a + x, b - x, c + x), (0, 1, 0)),
        (zeros(2), lambda x, a, b: (a + 1, b + 2), (0, 1)),
        (zeros(2), lambda x, a, b: (a + x**2, b + x**3), (0, 1)),
        (zeros(2), lambda x, a, b: (b + x, a + x), (0, 0)),
        (zeros(2), lambda x, a, b: (a + np.float32([1, 2, 3]), b + np.float32([1, 2, 4])), (0, 1)),
        (zeros(2), lambda x, a, b: jax.lax.top_k(x, 3)[:1] * 2, (0, 0)),
        (zeros(2), lambda x, a, b: jax.lax.optimization_barrier((x, -x)), (0, 1)),
        (zeros(4), lambda x, a, b, c, d: (b, c, d, x), (0, 1, 2, 3)),  # they part one by one
        (lambda x: (x, 2 * x), lambda x, a, b: (a + x, b + x), (0, 1)),
        (lambda x: (x, 2 * x), lambda x, a, b: (x, x), (0, 1)),  # equal only after the first round
    ],
)
def test_which_leaves_are_twins(start, step, twins):
    x = jnp.ones(3)
    jaxprs = jax.make_jaxpr(start)(x).jaxpr, jax.make_jaxpr(step)(x, *start(x)).jaxpr
    assert first_twins(*jaxprs, len(twins), 1) == twins


@pytest.mark.parametrize(("losses", "arrays"), [(ol.experts.BernoulliLosses, 1), (ol.experts.UniformLosses, 2)])
def test_hedge_and_its_scores_keep_one_set_of_totals(losses, arrays):
    game = pair(ol.experts.Hedge(), losses([0.4, 0.5, 0.6]), None, 5).game(["regret", "best_loss"])
    structure, numbers = split(game)
    twins = twin_leaves(structure, list(map(to_device, numbers)))
    state = jax.eval_shape(game.init, Stream(np.zeros(2, np.uint32), np.int32(0)))
    totals = [twin for twin, leaf in zip(twins, jax.tree.leaves(state), strict=True) if leaf.shape == (3,)]
    assert (len(totals), len(set(totals))) == (3 * arrays, arrays)


def test_twins_follow_the_code_that_is_compiled_after_a_setting_outside_the_part_has_moved():
    discounts = [1.0, 1.0]

    class Gap(ol.Metric):
        name = "gap"

        def init(self, spec):
            return [jnp.zeros(2), jnp.zeros(2)]

        def update(self, state, turn):
            return [share * total + turn.outcome.losses() for share, total in zip(discounts, state, strict=True)]

        def read(self, state):
            return (state[0] - state[1]).sum()

    parts = ol.experts.FollowTheLeader(), ol.experts.RecordedLosses([[1, 0]] * 3)
    assert ol.simulate(*parts, games=1, metrics=[Gap()]).final().max() == 0
    discounts[1] = 0.5
    assert ol.simulate(*parts, games=2, metrics=[Gap()]).final().max() == 3 - 1.75
