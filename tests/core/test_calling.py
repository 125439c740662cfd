"""The mistakes that a NumPy programmer makes in a first learner."""

import itertools
import random

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import oljax as ol

ARMS = ol.bandits.BernoulliRewards([0.5, 0.4])
GENERATOR, LEGACY, PYTHONS = np.random.default_rng(0), np.random.RandomState(0), random.Random(0)


class Stubborn(ol.Learner):
    needs = ("loss",)

    def init(self, spec, key):
        return jnp.zeros(spec.actions)

    def act(self, state, t, context, noise):
        return 1

    def update(self, state, t, context, play, observation):
        return state


def learner_with(**methods):
    return type(Stubborn)("Mine", (Stubborn,), {"__module__": __name__, **methods})()


def simulate(learner):
    return ol.simulate(learner, ARMS, rounds=10, games=1)


def play(learner):
    return ol.play(learner, ARMS, rounds=10, key=jax.random.key(0))


@pytest.mark.parametrize("interface", [simulate, play])
@pytest.mark.parametrize("draw", [np.random.random, random.random, GENERATOR.random, LEGACY.rand, PYTHONS.random])
def test_a_draw_on_the_host_is_refused(interface, draw):
    with pytest.raises(TypeError, match=r"Mine\.act draws from a NumPy or Python generator.*ol\.random"):
        interface(learner_with(act=lambda self, state, t, context, noise: int(draw() < 0.01)))


def test_a_draw_on_the_host_is_refused_in_init_and_in_a_function_given_to_a_built_in_learner():
    with pytest.raises(TypeError, match=r"Mine\.init draws"):
        simulate(learner_with(init=lambda self, spec, key: GENERATOR.random(2)))
    with pytest.raises(TypeError, match=r"IndexPolicy\.act draws"):
        simulate(ol.bandits.IndexPolicy(lambda arms, t: arms.means + GENERATOR.random(2)))


@pytest.mark.parametrize("draw", [lambda *_: GENERATOR.integers(2), lambda *_: np.random.default_rng().integers(2)])
@pytest.mark.parametrize("wrap", [lambda learner: learner, ol.experts.Doubling])
def test_a_draw_on_the_host_is_refused_inside_a_wrapper_and_from_a_new_generator(wrap, draw):
    with pytest.raises(TypeError, match=r"Mine\.act draws"):
        simulate(wrap(learner_with(act=draw)))


def test_another_threads_draws_are_not_blamed_on_built_in_parts(monkeypatch):
    states = itertools.count()
    monkeypatch.setattr(random, "getstate", lambda: next(states))
    assert ol.play(ol.bandits.Greedy(), ARMS, rounds=2, key=jax.random.key(0)).scores == pytest.approx(
        {"pseudo_regret": 0.1}
    )


def test_a_constant_from_a_seeded_generator_is_allowed():
    learner = learner_with(init=lambda self, spec, key: np.random.default_rng(1).random(2))
    assert simulate(learner).final().item() == pytest.approx(1)


def test_a_setting_must_be_declared():
    class Undeclared(Stubborn):
        def __init__(self, rate):
            self.rate = rate

    class Untyped(Stubborn):
        rate = 1.0

    for kind in (Undeclared, Untyped):
        with pytest.raises(TypeError, match=r"has no field 'rate'.*`rate: float`"):
            kind(rate=2.0)
    with pytest.raises(TypeError, match="unexpected keyword argument 'rate'"):
        Stubborn(rate=2.0)


def test_a_learner_cannot_change_itself():
    def init(self, spec, key):
        self.arms = spec.actions

    with pytest.raises(TypeError, match=r"Mine\.init \(line \d+\) cannot assign to field 'arms': keep .* in the state"):
        simulate(learner_with(init=init))


@pytest.mark.parametrize(
    ("methods", "error", "message"),
    [
        ({"bound": lambda self, spec: 3.0}, TypeError, r"Mine\.bound returns must be an instance of Bound"),
        ({"needs": ol.Learner.needs}, ValueError, r'needs = \("loss",\)'),
        ({"update": lambda self, *turn: turn[-1].reward}, AttributeError, r"1 - observation\.loss"),
    ],
)
def test_the_message_says_what_to_write(methods, error, message):
    with pytest.raises(error, match=message):
        simulate(learner_with(**methods))


def test_one_bound_needs_no_list():
    learner = learner_with(bound=lambda self, spec: ol.Bound("pseudo_regret", lambda t: 0.2 * t, "T / 5"))
    assert simulate(learner).check_bounds().formula.tolist() == ["T / 5"]
