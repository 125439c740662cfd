"""The checks must catch each kind of fault that they claim to."""

import itertools

import equinox as eqx
import jax
import jax.numpy as jnp
import pytest

import oljax as ol

CALLS = itertools.count()
LOSSES = (0.0, 0.5, 1.0)


@jax.custom_batching.custom_vmap
def changes_in_a_batch(x):
    return x


changes_in_a_batch.def_vmap(lambda size, batched, x: (x + 1, batched[0]))


class Faulty(ol.Learner):
    fault: str = eqx.field(static=True)

    def init(self, spec, key):
        return jnp.full(spec.size, float(next(CALLS)) if self.fault == "impure init" else 0.0)

    def act(self, state, t, context, noise):
        plays = {"sum": [0.5, 0.5, 0.5], "negative": [1.5, -0.5, 0], "action": 3, "length": [0.5, 0.5]}
        if self.fault == "impure act":
            return jax.nn.softmax(state.at[0].set(next(CALLS) % 7))
        return jnp.asarray(plays.get(self.fault, jax.nn.softmax(-state)))

    def update(self, state, t, context, play, observation):
        updates = {
            "shape": lambda: state[:2],
            "dtype": lambda: state > 0,
            "nan": lambda: state * jnp.nan,
            "branch": lambda: state if t > 0 else state + 1,
            "traced": lambda: state + isinstance(t, jax.core.Tracer),
            "batch": lambda: changes_in_a_batch(state),
            "dropped": lambda: (state.at[play.action].add(1), state)[1],
            "idle": lambda: state,
            "late": lambda: jnp.where(t > 1000, state + observation.losses, state),
            "peek": lambda: state + observation.label,
        }
        return updates.get(self.fault, lambda: state + observation.losses)()


class HalfLearner(Faulty):
    def init(self, spec, key):
        return {"pulls": jnp.zeros(3), "sums": jnp.zeros(3)}

    def act(self, state, t, context, noise):
        return jax.nn.softmax(-state["sums"])

    def update(self, state, t, context, play, observation):
        state["pulls"].at[play.action].add(1)
        return {**state, "sums": state["sums"].at[0].add(observation.losses[0])}


class Blind(Faulty):
    needs = ()


class Uniform(Faulty):
    def act(self, state, t, context, noise):
        return jnp.full(state.shape, 1 / 3)


class FaultyOutcome(ol.Outcome):
    fault: str = eqx.field(static=True)

    def losses(self):
        return jnp.array(LOSSES) * {"range": 2, "nan": jnp.nan}.get(self.fault, 1)

    def loss(self, action):
        return self.losses()[2 - action if self.fault == "loss" else action]

    def means(self):
        return jnp.array(LOSSES)

    def gap(self, action):
        return super().gap(action) + (self.fault == "gap")


class BrokenMetric(ol.Metric):
    name = "broken"

    def init(self, spec):
        return jnp.zeros(())

    def update(self, state, turn):
        return jnp.zeros(2)


class FaultyEnvironment(ol.Environment):
    fault: str = eqx.field(static=True)

    def spec(self, rounds):
        return ol.Spec(4 if self.fault == "size" else 3, rounds)

    def metrics(self, spec):
        return [*super().metrics(spec), *[BrokenMetric()] * (self.fault == "metric")]

    def respond(self, state, t, context, forecast, noise):
        if self.fault == "impure":
            return ol.Losses(jnp.array(LOSSES) / (1 + next(CALLS) % 7))
        return jnp.array(LOSSES) if self.fault == "bare" else FaultyOutcome(self.fault)


def test_without_a_fault_both_pass():
    ol.testing.check_learner(Faulty("none"), rounds=2)
    ol.testing.check_environment(FaultyEnvironment("none"), rounds=2)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("shape", r"after a round it is float32 of shape \(2,\)"),
        ("dtype", "after a round it is bool"),
        ("sum", "sum to 1"),
        ("negative", "negative entry"),
        ("action", "not one of the game's"),
        ("length", "3 probabilities"),
        ("nan", "NaN"),
        ("branch", "update"),
        ("peek", "needs"),
        ("dropped", r"drops the result of `.at.*x = x.at"),
        ("idle", r"never learns.*needs = \(\)"),
        ("impure init", "init, repeated"),
        ("impure act", "round 1, repeated"),
        ("traced", "eager and compiled"),
        ("batch", "alone and in a batch"),
    ],
)
def test_a_learners_fault_is_caught(fault, words):
    with pytest.raises(AssertionError, match=f"(?s)Faulty breaks the protocol.*{words}"):
        ol.testing.check_learner(Faulty(fault), rounds=2)


def test_one_dropped_assignment_is_named():
    with pytest.raises(AssertionError, match=r"drops the result of .* on state\['pulls'\]"):
        ol.testing.check_learner(HalfLearner("none"), rounds=1)


@pytest.mark.parametrize("learner", [Faulty("late"), Blind("idle"), Uniform("idle")])
def test_a_state_may_stand_still_for_a_reason(learner):
    ol.testing.check_learner(learner, rounds=1)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("range", "outside the range"),
        ("nan", "NaN"),
        ("loss", r"loss\(a\)"),
        ("gap", r"gap\(a\)"),
        ("size", "shape"),
        ("bare", "ol.Losses"),
        ("metric", "BrokenMetric"),
        ("impure", "repeated"),
    ],
)
def test_an_environments_fault_is_caught(fault, words):
    with pytest.raises(AssertionError, match=f"(?s)FaultyEnvironment breaks the protocol.*{words}"):
        ol.testing.check_environment(FaultyEnvironment(fault), rounds=2)
