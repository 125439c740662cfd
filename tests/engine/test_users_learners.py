"""Users' code gives the same games in every layout of a tile."""

import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import oljax as ol
from tests.engine.players import Stateless

TIES = ol.experts.RecordedLosses(np.tile([0.0, 1.0, 1.0, 0.0, 1.0], (200, 1)))


class InnerLoop(Stateless):
    """Actions 0 and 1 tie at the top, on an index that a fused multiply-add would round differently."""

    def init(self, spec, key):
        return jnp.array([0.7, 0.7, 0.3, 0.1, 0.2]) * (1 + jax.random.uniform(key))

    def act(self, state, t, context, noise):
        def refine(step, carry):
            scale = jnp.sqrt(carry[0] + t)
            return scale, ol.random.argmax(noise, state * scale + state / 3)

        scale, inner = lax.fori_loop(0, 2 + t % 2, refine, (state[0], jnp.int32(0)))
        return jnp.where(t % 3 == 0, inner, ol.random.argmax(noise, state * scale + state / 7))


@pytest.fixture(scope="module")
def one_by_one():
    def loss(game):
        return ol.play(InnerLoop(), TIES, key=jax.random.key(0), game=game, metrics="loss").scores["loss"]

    return np.array([loss(game) for game in range(32)])


@pytest.mark.parametrize(("games", "width"), [(1, 1), (8, 8), (32, 64), (8192, 1024)])
def test_argmax_in_an_inner_loop(one_by_one, games, width):
    result = ol.simulate(InnerLoop(), TIES, games=games, metrics="loss")
    assert result.tile_widths == (width,)
    losses = result.final().values[0]
    np.testing.assert_array_equal(losses[:32], one_by_one[:games])
    assert abs(losses.mean() - 100) < 4 * np.sqrt(50 / games)


class OnTheHost(ol.Learner):
    def init(self, spec, key):
        return jnp.zeros(spec.size)

    def act(self, state, t, context, noise):
        shape = jax.ShapeDtypeStruct((), jnp.int32)
        return jax.pure_callback(
            lambda x: np.asarray(x).argmin(-1).astype(np.int32), shape, state, vmap_method="expand_dims"
        )

    def update(self, state, t, context, play, observation):
        return state + observation.losses


@pytest.mark.parametrize("games", [3, 40])
def test_a_learner_may_call_the_host(games):
    losses = np.random.default_rng(0).integers(0, 2, (games, 12, 3))
    leaders = (losses.cumsum(1) - losses).argmin(2)
    result = ol.simulate(OnTheHost(), ol.experts.RecordedLosses(losses), metrics="loss")
    np.testing.assert_array_equal(result.final()[0], np.take_along_axis(losses, leaders[..., None], 2).sum((1, 2)))


class KeepsAKey(Stateless):
    def init(self, spec, key):
        return key

    def act(self, state, t, context, noise):
        return ol.random.integer(state, 5)

    def update(self, state, t, context, play, observation):
        return jax.random.split(state)[0]


def test_a_state_may_hold_a_key():
    result = ol.simulate(KeepsAKey(), TIES, games=32, metrics="loss")
    played = ol.play(KeepsAKey(), TIES, key=jax.random.key(0), game=9, metrics="loss")
    assert result.final()[0, 9] == played.scores["loss"]
    assert abs(result.final().mean() - 120) < 4 * np.sqrt(48 / 32)


INVERTING = """
import jax, jax.numpy as jnp, oljax as ol
class Inverting(ol.experts.FollowTheLeader):
    def act(self, state, t, context, noise):
        matrix = 9 * jnp.eye(48) + ol.random.uniform(noise, jnp.arange(48))[None]
        return jnp.linalg.inv(matrix)[0, 0] > 0
losses = ol.experts.BernoulliLosses([1.0, 0.0])
result = ol.simulate(Inverting(), losses, rounds=100, games=256, workers=32, metrics="loss")
assert result.final().max() == 0
"""


def test_linear_algebra_on_every_worker_ends():
    """LAPACK's batches wait for XLA's threads. In its own process, since a deadlock cannot be interrupted."""
    subprocess.run([sys.executable, "-c", INVERTING], check=True, timeout=300)


def test_padding_plays_no_game_that_was_not_asked_for():
    started = set()

    class Counted(ol.experts.BernoulliLosses):
        def init(self, spec, key, game):
            jax.debug.callback(lambda index: started.add(int(index)), game)
            return super().init(spec, key, game)

    result = ol.simulate(ol.experts.FollowTheLeader(), Counted([0.4, 0.6]), rounds=2, games=5)
    assert result.tile_widths == (8,)
    assert started == set(range(5))
