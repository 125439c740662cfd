"""Linear classifiers against their float64 versions and their mistake bounds."""

import subprocess
import sys
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import oljax as ol
from oljax.classification import Disjunction, Examples, PassiveAggressive, Perceptron, Separable, Winnow
from tests.by_hand import by_hand, keys
from tests.reference import linear as reference
from tests.transcripts import transcripts

RNG, KEY = np.random.default_rng(0), jax.random.key(0)
BITS = (RNG.random((128, 8)) < 0.3).astype(float)
BITS[5] = 0
REALS = BITS * RNG.normal(size=BITS.shape)
LABELS = np.where(BITS[:, :2].any(1) != (RNG.random(128) < 0.1), 1, -1)
ADDITIVE = [Perceptron(), PassiveAggressive(), PassiveAggressive("PA-I", 0.3), PassiveAggressive("PA-II", 0.3)]
RULES = [
    reference.perceptron,
    reference.passive_aggressive,
    partial(reference.passive_aggressive_1, c=0.3),
    partial(reference.passive_aggressive_2, c=0.3),
]


def states(learner, features):
    """Before each round, with no play to read."""

    def step(state, row):
        after = learner.update(state, 0, row[0], None, ol.Observation(label=row[1]))
        return after, (state, learner.act(state, 0, row[0], None))

    return jax.lax.scan(step, learner.init(ol.Spec(2, 128, context=(8,)), KEY), (features, LABELS))[1]


@pytest.mark.parametrize(("learner", "rule"), list(zip(ADDITIVE, RULES, strict=True)))
def test_additive_rule_equals_its_reference(learner, rule):
    with jax.enable_x64(True):
        weights, actions = states(learner, REALS)
    np.testing.assert_allclose(weights, wanted := rule(REALS, LABELS), atol=1e-9)
    np.testing.assert_array_equal(actions, (wanted * REALS).sum(1) >= 0)


@pytest.mark.parametrize("settings", [(), (1.5, 3.1)])
def test_winnow_equals_its_reference(settings):
    learner = Winnow(*settings)
    weights = learner.weights(states(learner, BITS)[0])
    np.testing.assert_allclose(weights, reference.winnow(BITS, LABELS, *settings), rtol=1e-5)


class Hostile(Separable):
    """Plays on the margin. Games take turns: random, switching between two directions, and adaptive."""

    def init(self, spec, key, game):
        return game % 3, jnp.zeros(self.dim - 1)

    def show(self, state, t, noise):
        kind, errors = state
        side, rest = jnp.sign(noise[0]), noise[1:]
        switching = jnp.eye(self.dim - 1)[t // 20 % 2] * (1 - 2 * (t // 40 % 2))
        rest = jnp.select([kind == 0, kind == 1], [rest, switching], 0.1 * rest - side * errors)
        return jnp.append(side * self.margin, rest / jnp.linalg.norm(rest) * (1 - self.margin**2) ** 0.5)

    def truth(self, target, features):
        return features[0] > 0

    def update(self, state, t, context, play, outcome):
        return state[0], state[1] + outcome.paid(play) * outcome.label * context[1:]


class HostileBits(Disjunction):
    """Games take turns: random, switching between sparse and dense, and repeating the last mistake."""

    def init(self, spec, key, game):
        return game % 3, jnp.zeros(self.dim, bool)

    def show(self, state, t, noise):
        kind, last_error = state
        switching = jnp.where(t // 20 % 2 == 0, jnp.arange(self.dim) == t % self.literals, ~noise)
        return jnp.select([kind == 0, kind == 1], [noise, switching], noise ^ (last_error & (t % 2 == 0))) * 1.0

    def truth(self, target, features):
        return super().truth(jnp.arange(self.dim) < self.literals, features)

    def update(self, state, t, context, play, outcome):
        return state[0], jnp.where(outcome.paid(play), context > 0, state[1])


@pytest.mark.parametrize(
    ("learner", "environment"),
    [
        *[(learner, Hostile(8, 0.2)) for learner in ADDITIVE],
        *[(learner, Hostile(8, 0.2, flip=0.02)) for learner in (ADDITIVE[0], *ADDITIVE[2:])],
        (Winnow(), HostileBits(64, 3)),
        (Winnow(1.5, 10), HostileBits(64, 3)),
        (Winnow(), Disjunction(64, 3)),
    ],
)
def test_bound_holds_in_every_game(learner, environment):
    (bound,) = learner.bound(environment.spec(512))
    played = by_hand(learner, environment, 30, rounds=512)
    flips = [((played.context[..., 0] > 0) != (played.label > 0)).cumsum(1)] if environment.noisy else []
    assert bound.uses == ("best_loss",) * len(flips)
    shares = played.loss.cumsum(1) / bound.limit(512, *flips)
    assert 0.1 < shares.max() <= 1


def test_bounds_are_the_theorems_and_only_where_they_apply():
    assert Perceptron().bound(Separable(8, 0.1).spec(9))[0].limit(9) == pytest.approx(100)
    assert Winnow().bound(Disjunction(64, 3).spec(9))[0].limit(9) == pytest.approx(2 + 3 * 3 * 7)
    assert Winnow(3, 9).bound(Disjunction(64, 3).spec(9))[0].limit(9) == pytest.approx(1.5 * 64 / 9 + 3 * 4 * 3)
    limits = [learner.bound(Separable(8, 0.1).spec(9))[0].limit(9) for learner in ADDITIVE[1:]]
    assert limits == pytest.approx([100, 100 / 0.3, 100 + 100 / 0.6])
    examples = Examples([[3, 4], [-1, 0]], [1, 0], separator=[2, 0])
    assert Perceptron().bound(examples.spec(2))[0].limit(2) == pytest.approx(25)
    assert not PassiveAggressive().bound(Separable(8, 0.1, flip=0.1).spec(9))
    assert not Winnow().bound(Disjunction(64, 3, flip=0.1).spec(9))
    assert not Perceptron().bound(Disjunction(64, 3).spec(9))


def test_each_flip_costs_the_bounds_the_largest_hinge_loss():
    # R / margin is 4, so 5 flips have a hinge loss of at most 5 each.
    spec = Separable(8, 0.25, flip=0.1).spec(9)
    limits = [learner.bound(spec)[0].limit(9, 5) for learner in (ADDITIVE[0], *ADDITIVE[2:])]
    assert limits == pytest.approx([16 + 25 + 4 * 5, (16 + 0.6 * 25) / 0.3, (1 + 1 / 0.6) * (16 + 0.6 * 125)])


@pytest.mark.parametrize("dim", [1, 8])
def test_separable_has_its_margin_and_radius(dim):
    data = Separable(dim, 0.3)
    target = data.init(None, KEY, 0)
    shown = jax.jit(jax.vmap(lambda key: data.show(target, 0, data.draw_context(key))))(keys(1000))
    np.testing.assert_allclose(np.linalg.norm(shown, axis=1), 1, atol=1e-5)
    assert 0.3 - 1e-6 <= abs(shown @ target).min() <= (1.0001 if dim == 1 else 0.31)


def test_disjunction_balances_its_labels_and_flips_some():
    played = transcripts(Winnow(), Disjunction(64, 3, flip=0.1), 30, rounds=512, metrics=["mistakes", "best_loss"])
    assert abs(played.label.mean()) < 4 / (30 * 512) ** 0.5
    assert abs(played.scores["best_loss"][:, -1].mean() / 512 - 0.1) < 4 * 0.3 / (30 * 512) ** 0.5


def test_each_game_gets_its_own_order_with_labels_attached():
    examples = Examples(np.arange(128)[:, None], LABELS, shuffle=True, intercept=True)
    played = by_hand(Perceptron(), examples, 4)
    orders = played.context[..., 0].astype(int)
    assert (np.sort(orders) == np.arange(128)).all()
    assert len(np.unique(orders, axis=0)) == 4
    assert (played.label == LABELS[orders]).all()
    assert (played.context[..., 1] == 1).all()


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Separable(3, 0), "margin"),
        (lambda: Disjunction(3, 4), "literals"),
        (lambda: Examples(BITS, LABELS[1:]), "128 rows of features but 127 labels"),
        (lambda: Examples(BITS, LABELS, separator=np.ones(8)), "above 0"),
        (lambda: PassiveAggressive("PA", C=1), "no C"),
        (lambda: Winnow(1), "factor"),
        (lambda: ol.play(Winnow(), Examples([[-1.0]], [1]), key=KEY), "negative feature"),
        (
            lambda: ol.play(Perceptron(), ol.classification.Realizable(ol.classes.thresholds(3)), rounds=2, key=KEY),
            "vector",
        ),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises((ValueError, ol.GameError), match=message):
        build()


def test_classification_does_not_load_optax():
    subprocess.run(
        [sys.executable, "-c", "import sys, oljax.classification; assert 'optax' not in sys.modules"], check=True
    )
