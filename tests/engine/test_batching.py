"""The games-last batcher against `jax.vmap`."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jax import lax

from oljax.engine import batching, batching_rules
from oljax.engine.batching import games_last

WIDTH = 6  # also the length of a test vector, so that a confused axis is not saved by a shape error


def by_vmap(function, batched):
    return jax.vmap(function, [-1 if flag else None for flag in batched], -1)


def assert_agree(function, batched, *args, wrap=lambda f: f):
    ours, theirs = jax.jit(lambda *a: [wrap(batch(function, batched))(*a) for batch in (games_last, by_vmap)])(*args)
    assert jax.tree.structure(ours) == jax.tree.structure(theirs)
    for actual, expected in zip(jax.tree.leaves(ours), jax.tree.leaves(theirs), strict=True):
        assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
        if actual.dtype.kind in "fc":
            np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-5)
        else:
            np.testing.assert_array_equal(actual, expected)


def arguments(batched, length=WIDTH, seed=0):
    """Two vectors of small whole numbers, so that rounding tips no comparison, and an index that may be outside."""
    rng = np.random.default_rng(seed)
    x, y = rng.integers(-3, 4, (2, length, WIDTH)).astype(np.float32)
    index = rng.permutation([-length - 1, -length, -1, rng.integers(length), length - 1, length]).astype(np.int32)
    return [array if flag else array[..., 0] for array, flag in zip((x, y, index), batched, strict=True)]


FLAGS = [flags for flags in itertools.product([True, False], repeat=3) if any(flags)]
DTYPES = [np.float32, np.float16, np.int32, np.int8, np.uint32, np.bool_]
STEPS = {
    "add": lambda x, y, i: x + y,
    "scale": lambda x, y, i: x * i,
    "maximum": lambda x, y, i: jnp.maximum(x, y[::-1]),
    "where": lambda x, y, i: jnp.where(i > 0, x, y),
    "mask": lambda x, y, i: jnp.where(x > y, x, 2),
    "outer": lambda x, y, i: (x[:, None] * y[None, :2]).max(1),
    "reshape": lambda x, y, i: jnp.stack([x, y], 1).reshape(2, -1)[1],
    "transpose": lambda x, y, i: jnp.stack([x, y]).T.reshape(-1)[: len(x)],
    "sum": lambda x, y, i: y + x.sum(),
    "extremes": lambda x, y, i: y * x.max() + x.min(),
    "any": lambda x, y, i: y + (x > 2).any() + (x > 0).all(),
    "argmax": lambda x, y, i: y + x.argmax() - x.argmin(),
    "cumsum": lambda x, y, i: jnp.cumsum(x.astype(int)),
    "pick": lambda x, y, i: y + x[i],
    "fill": lambda x, y, i: y + x.at[i].get(mode="fill", fill_value=1),
    "gather": lambda x, y, i: x[y.astype(int)],
    "set": lambda x, y, i: x.at[i].set(y[0].astype(x.dtype)),
    "set clipped": lambda x, y, i: x.at[i].set(y[0].astype(x.dtype), mode="clip"),
    "increment": lambda x, y, i: (x + 0).at[i].add(1),
    "raise": lambda x, y, i: x.at[i].max(y[0].astype(x.dtype)),
    "dot": lambda x, y, i: y + x @ y,
    "integer dot": lambda x, y, i: y + x.astype(int) @ y.astype(int),
    "matrix product": lambda x, y, i: x + (jnp.stack([y, x]) @ x)[0],
    "sort": lambda x, y, i: jnp.sort(x),
}


@settings(max_examples=22, deadline=None, derandomize=True, database=None)
@given(
    steps=st.lists(st.tuples(st.sampled_from(sorted(STEPS)), st.sampled_from(DTYPES)), min_size=3, max_size=7),
    batched=st.sampled_from(FLAGS),
    length=st.sampled_from([1, 2, 6, 14, 15, 17, 32, 33, 34, 100, 143]),
    seed=st.integers(0, 1000),
)
def test_generated_functions(steps, batched, length, seed):
    def function(x, y, i):
        outputs = []
        for name, dtype in steps:
            outputs.append(STEPS[name]((x.astype(int) % 4).astype(dtype), y, i))
            x = outputs[-1]
        return outputs

    assert_agree(function, batched, *arguments(batched, length, seed))


@pytest.mark.parametrize("batched", FLAGS)
def test_every_step(batched):
    assert_agree(lambda *args: {name: step(*args) for name, step in STEPS.items()}, batched, *arguments(batched))


def test_reductions_of_many_lengths():
    def function(x):
        parts = [x[:length] for length in (1, 14, 15, 17, 34, 39, 64, 77, 81, 1000)]
        return [(part.sum(), part.max(), part @ part) for part in parts], x[:0].sum()

    assert_agree(function, [True], np.random.default_rng(0).integers(-99, 99, (1000, WIDTH)).astype(np.float32))


def test_picking_passes_every_bit_through():
    vector = np.array([np.nan, np.inf, -0.0, -np.inf, 1e-42, 1.5], np.float32)
    picked = games_last(lambda x, i: x[i], [False, True])(jnp.asarray(vector), jnp.arange(6))
    np.testing.assert_array_equal(np.asarray(picked).view(np.int32), vector.view(np.int32))


def every_primitive(x, y, i):
    n, m, positive = x.astype(np.uint32) + 5, abs(y).astype(np.uint32) + 1, abs(x) + 1
    unary = [lax.neg, lax.sign, lax.exp, lax.exp2, lax.expm1, lax.log, lax.log1p, lax.sqrt, lax.rsqrt, lax.square]
    unary += [lax.floor, lax.ceil, lax.round, lax.is_finite, lax.optimization_barrier, lax.stop_gradient, jnp.flip]
    unary += [jnp.cumsum, jnp.argmax, jnp.argmin, jnp.sum, jnp.max, jnp.min, lambda v: v**3]
    binary = [lax.add, lax.sub, lax.mul, lax.div, lax.rem, lax.pow, lax.max, lax.min, lax.atan2, lax.nextafter]
    binary += [lax.eq, lax.ne, lax.lt, lax.le, lax.gt, lax.ge, jnp.dot]
    bitwise = [lax.mulhi, lax.bitwise_and, lax.bitwise_or, lax.bitwise_xor]
    bitwise += [lax.shift_left, lax.shift_right_logical, lax.shift_right_arithmetic]
    return (
        [f(positive) for f in unary],
        [f(positive, abs(y) + 1) for f in binary],
        [f(n, m) for f in bitwise],
        [~n, lax.population_count(n), lax.clz(n), (x > 2).any(), (x > -3).all(), lax.clamp(y[0], x, 2.0)],
        [x[i], x.at[i].set(9), x.at[i].add(y[0]), jnp.concatenate([x, y]), jnp.stack([y, x]), x.reshape(2, 3)],
        lax.reduce((x, n), (0.0, np.uint32(1)), lambda a, b: (a[0] + b[0], a[1] * b[1]), (0,)),
        [lax.bitcast_convert_type(x, jnp.int32), lax.dynamic_update_slice(x, y[:2], (3,))],
        lax.reshape(x.reshape(2, 3), (6,), (1, 0)),
        jax.grad(lambda v: (v * v + jnp.sin(v)).sum())(x),
    )


def test_every_rule_is_reached_and_right(monkeypatch):
    reached = set()

    def watched(rule):
        def apply(eqn, inputs, width):
            outputs = rule(eqn, inputs, width)
            if outputs is not None:
                reached.add(eqn.primitive.name)
            return outputs

        return apply

    monkeypatch.setattr(batching, "RULES", {name: watched(rule) for name, rule in batching_rules.RULES.items()})
    batching._batched_call.cache_clear()
    for batched in [(True, True, True), (True, False, True)]:
        assert_agree(every_primitive, batched, *arguments(batched))
    assert reached == set(batching_rules.RULES)


def control_flow(x, y, i):
    def rotate(carry, row):
        # The difference between games takes several turns to reach every carry.
        return (carry[1], carry[2], carry[0] + row), (carry[0], 1.0)

    return {
        "scan": lax.scan(rotate, (0.0, 1.0, y[0]), x),
        "reverse scan": lax.scan(lambda c, row: (2 * c + row + i, c), 0.0, y, reverse=True, unroll=2),
        "reset carry": lax.scan(lambda c, _: (1.0, c), x[0], length=2),
        "fori": lax.fori_loop(0, 3, lambda k, v: v.at[k].add(y[i]), x),
        "uneven fori": lax.fori_loop(0, i, lambda k, v: v + y * k, x),
        "even while": lax.while_loop(lambda c: c[0] < 3, lambda c: (c[0] + 1, c[1] + x), (0, y)),
        "late uneven while": lax.while_loop(lambda c: c[0] < 9, lambda c: (c[0] + c[1], abs(i) + 1), (0, 1)),
        "cond": lax.cond(i > 0, lambda: (x, 1.0), lambda: (y * 2, x.sum())),
        "switch": lax.switch(i, [lambda v: v + y, lambda v: -v, lambda v: jnp.ones_like(v)], x),
        "nested": lax.fori_loop(0, i, lambda k, v: lax.cond(v[k] > 0, lambda: v - y, lambda: v + 1), x),
    }


@pytest.mark.parametrize("batched", [(True, True, True), (True, False, False), (False, False, True)])
def test_control_flow(batched):
    assert_agree(control_flow, batched, *arguments(batched))


@jax.custom_jvp
def forward_rule(x):
    return jnp.sin(x)


forward_rule.defjvp(lambda primals, tangents: (forward_rule(*primals), 3 * tangents[0]))


@jax.custom_vjp
def reverse_rule(x, y):
    return x * y


reverse_rule.defvjp(lambda x, y: (x * y, x), lambda x, g: (5 * g, g * x))


def smooth(x, y, i):
    total = lax.scan(lambda c, row: (jnp.tanh(c + row / 4), None), 0.0, x[:3])[0]
    custom = forward_rule(x) @ reverse_rule(x, y) + jax.nn.relu(x).sum() + jax.checkpoint(jnp.cos)(y).sum()
    return total + custom + x.at[i].set(y[0]).max() + lax.cond(i > 0, lambda: x[0] ** 2, lambda: y[1])


def picked(x, y, i):
    return x[i] * y[i]


@pytest.mark.parametrize("function", [smooth, picked])
@pytest.mark.parametrize("batched", [(True, True, True), (True, False, True)])
def test_derivatives_inside_and_outside(function, batched):
    x, y, i = arguments(batched, 16)
    assert_agree(jax.grad(function, (0, 1)), batched, x, y, i)
    # Without ties, where a maximum has no one derivative.
    args = x + np.random.default_rng(1).random(x.shape, np.float32) / 2, y, i
    assert_agree(function, batched, *args, wrap=lambda f: jax.grad(lambda *a: f(*a).sum(), (0, 1)))


@pytest.mark.parametrize("generator", ["threefry2x32", "philox4x32"])
def test_random_keys(generator):
    def function(key, shared, i):
        keys = jax.random.split(key, 3)
        walked = lax.fori_loop(0, i, lambda k, each: jax.random.fold_in(each, k), shared)
        chosen = [keys[i], walked, lax.cond(i > 0, lambda: key, lambda: shared), keys.at[i].set(shared)]
        chosen += [jnp.where(i > 0, key, shared), jnp.stack([key, shared]), keys[:2].reshape(2, 1), shared]
        return list(map(jax.random.key_data, chosen)), jax.random.uniform(key, (2,))

    key = jax.random.key(0, impl=generator)
    assert_agree(function, [True, False, True], jax.random.split(key, WIDTH), key, np.arange(-1, 5, dtype=np.int32))


def test_64_bit_values_and_indices():
    with jax.enable_x64(True):
        x = np.random.default_rng(0).normal(size=(5, WIDTH))
        index = np.array([0, 4, -1, 5, -6, 2], np.int64)
        assert_agree(lambda x, i: (x[i], x.at[i].add(1), x @ x, x.astype(np.float32)[i]), [True, True], x, index)


def test_bitcasts_that_split_and_join_words():
    def function(x, y, i):
        halves = lax.bitcast_convert_type(x, jnp.uint16)
        return halves, lax.bitcast_convert_type(halves, jnp.float32)

    x, y, i = arguments((True, True, True))
    halves, joined = games_last(function, (True, True, True))(x, y, i)
    np.testing.assert_array_equal(halves, np.moveaxis(x[..., None].view(np.uint16), -1, 1))
    np.testing.assert_array_equal(joined, x)


def test_a_mutable_array():
    def function(x, y, i):
        cell = jax.new_ref(x)
        before = cell[...]
        cell[...] += y
        return before, cell[...]

    x, y, i = arguments((True, True, True))
    np.testing.assert_array_equal(games_last(function, (True, True, True))(x, y, i), (x, x + y))
