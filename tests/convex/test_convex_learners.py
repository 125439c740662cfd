"""Each rule against its float64 version and its theorem."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

import oljax as ol
from oljax import convex
from oljax.convex.game import LossFunction
from tests.reference import convex as reference
from tests.transcripts import transcript

T, DIM = 64, 3
TARGETS = np.random.default_rng(0).normal([1.5, -0.5, 0.8], 1.5, (T, DIM))
LOW, HIGH = np.array([-1, -0.2, 0]), np.array([0.5, 1, 2])
DOMAINS = {
    "ball": (convex.Ball(DIM), reference.Ball()),
    "box": (convex.Box(DIM, LOW, HIGH), reference.Box(LOW, HIGH)),
    "simplex": (convex.Simplex(DIM), reference.Simplex()),
}
G = 9.0


def stepped(rule, step):
    return lambda *game: rule(*game, step(game[-1].diameter))


def tuned(diameter):
    return reference.fixed_step(diameter / G / T**0.5)


def anytime(diameter):
    return reference.anytime_step(diameter / G)


def newton(*game):
    return reference.online_newton(*game, 0.5, 0.3)


RULES = [
    (convex.GradientDescent(), "ball", stepped(reference.gradient_descent, tuned)),
    (convex.GradientDescent(anytime=True), "simplex", stepped(reference.gradient_descent, anytime)),
    (
        convex.GradientDescent(curvature=2),
        "box",
        lambda *game: reference.gradient_descent(*game, reference.strongly_convex_step(2)),
    ),
    (convex.FTRL(), "simplex", stepped(reference.ftrl, tuned)),
    (convex.FTRL(anytime=True), "ball", stepped(reference.ftrl, anytime)),
    (
        convex.ExponentiatedGradient(),
        "simplex",
        lambda *game: reference.exponentiated_gradient(*game[:3], lambda t: (2 * np.log(DIM) / T) ** 0.5 / G),
    ),
    (
        convex.ExponentiatedGradient(anytime=True),
        "simplex",
        lambda *game: reference.exponentiated_gradient(*game[:3], lambda t: (np.log(DIM) / t) ** 0.5 / G),
    ),
    *[
        (convex.CoinBetting(20), name, lambda *game: reference.constrained_coin_betting(*game, G, 20))
        for name in DOMAINS
    ],
    (convex.AdaGrad(), "ball", reference.adagrad_norm),
    (convex.AdaGrad(), "box", reference.adagrad_per_coordinate),
    (
        convex.OnlineNewton(exp_concavity=0.01),
        "ball",
        lambda *game: reference.online_newton(*game, reference.newton_gamma(0.01, G, 2)),
    ),
    *[(convex.OnlineNewton(0.5, 0.3), name, newton) for name in DOMAINS],
    (
        convex.Optax(optax.sgd, learning_rate=lambda steps: 2 / G / jnp.sqrt(steps + 1.0)),
        "ball",
        stepped(reference.gradient_descent, anytime),
    ),
]


def points_and_rows(learner, environment, rounds, row_at):
    """A game without the engine, which compiles faster. Its rows are `row_at(t, point)`."""

    def step(state, t):
        point = learner.act(state, t, None, None)
        outcome = LossFunction(environment.function, row_at(t, point))
        shown = {name: outcome.observe(name, ol.Play(point)) for name in learner.needs}
        return learner.update(state, t, None, ol.Play(point), ol.Observation(**shown)), (point, outcome.row)

    return jax.lax.scan(step, learner.init(environment.spec(rounds), None), jnp.arange(rounds))[1]


@pytest.mark.parametrize(("learner", "name", "rule"), RULES)
def test_rule_equals_its_reference(learner, name, rule):
    domain, twin = DOMAINS[name]
    with jax.enable_x64(True):
        losses = convex.QuadraticLosses(TARGETS, domain, gradient_bound=G)
        points, _ = jax.jit(lambda rows: points_and_rows(learner, losses, T, lambda t, _: rows[t]))(TARGETS)
    np.testing.assert_allclose(points, rule(lambda t, x: x - TARGETS[t], T, domain.start, twin), atol=1e-9)


def test_coin_betting_equals_its_reference():
    gradients = TARGETS / G
    points = transcript(convex.CoinBetting(2), convex.LinearLosses(TARGETS, convex.Space(DIM), gradient_bound=G)).action
    np.testing.assert_allclose(points, reference.coin_betting(lambda t, x: gradients[t], T, DIM, 2), 1e-4, 1e-6)


@pytest.mark.parametrize("name", DOMAINS)
def test_newton_step_is_the_projection_in_the_metric(name):
    (domain, twin), rng = DOMAINS[name], np.random.default_rng(1)
    roots = rng.normal(size=(100, DIM, DIM)) * 10 ** rng.uniform(-1, 1, (100, 1, DIM))
    metrics, slopes = roots @ roots.mT + 0.05 * np.eye(DIM), 5 * rng.normal(size=(100, DIM))
    starts = np.array([twin.project(y) for y in rng.normal(size=(100, DIM))])
    wanted = [twin.project(x - np.linalg.solve(A, g), A) for A, x, g in zip(metrics, starts, slopes, strict=True)]
    np.testing.assert_allclose(jax.jit(jax.vmap(domain.newton_step))(metrics, starts, slopes), wanted, atol=1e-3)


@pytest.mark.parametrize("dim", [5, 40])
def test_simplex_projection_survives_large_entries(dim):
    y = 2.0**20 + np.random.default_rng(2).integers(0, 8, dim) / 8
    found = jax.jit(lambda y: convex.Simplex(dim).project(y))(y)
    np.testing.assert_allclose(found, reference.Simplex().project(y), atol=1e-6)


def test_simplex_projection_and_its_derivative_in_many_dimensions():
    rng = np.random.default_rng(3)
    points = np.vstack([rng.normal(size=(30, 40)) * np.geomspace(1e-3, 10, 30)[:, None], -(0.7 ** np.arange(40))])
    project = convex.Simplex(40).project
    found, slopes = jax.jit(jax.vmap(lambda y: (project(y), jax.grad(lambda y: project(y)[-1])(y))))(points)
    wanted = np.array([reference.Simplex().project(y) for y in points])
    np.testing.assert_allclose(found, wanted, atol=1e-6)
    kept = wanted > 0
    np.testing.assert_allclose(slopes, kept[:, -1:] * (np.eye(40)[-1] - kept / kept.sum(1)[:, None]), atol=1e-6)


def test_a_newton_step_to_a_large_ball_and_its_derivative_in_the_radius():
    rng = np.random.default_rng(4)
    root, slope = rng.normal(size=(40, 40)), 5 * rng.normal(size=40)
    metric = root @ root.T + 0.05 * np.eye(40)

    def step(radius):
        return convex.Ball(40, radius).newton_step(metric, np.zeros(40), slope)

    with jax.enable_x64(True):
        z, change = map(np.asarray, jax.jit(lambda radius: jax.jvp(step, [radius], [1.0]))(1.0))
    shifted = metric - z @ (metric @ z + slope) * np.eye(40)
    np.testing.assert_allclose([z @ z, *(shifted @ z)], [1, *-slope], rtol=1e-10)
    drift = np.linalg.solve(shifted, z)
    np.testing.assert_allclose(change, drift / (z @ drift), atol=1e-7)


def three_sequences(signs, t, point, kind):
    """Random, switching or adaptive, chosen by a number so that all three share compiled code."""
    switching = jnp.where((t + 20) // 50 % 2 == 0, 1.0, -1.0) * jnp.array([0.8, -0.6, 0.0])
    adaptive = point - point.mean() + 1e-3 * signs
    return jnp.select([kind == 0, kind == 1], [signs, switching], adaptive / jnp.linalg.norm(adaptive))


@pytest.mark.parametrize(
    ("learner", "losses", "name"),
    [
        (convex.GradientDescent(), convex.LinearLosses, "ball"),
        (convex.GradientDescent(anytime=True), convex.LinearLosses, "box"),
        (convex.GradientDescent(curvature=1), convex.QuadraticLosses, "ball"),
        (convex.FTRL(), convex.LinearLosses, "ball"),
        (convex.FTRL(anytime=True), convex.LinearLosses, "simplex"),
        (convex.ExponentiatedGradient(), convex.LinearLosses, "simplex"),
        (convex.ExponentiatedGradient(anytime=True), convex.LinearLosses, "simplex"),
        (convex.AdaGrad(), convex.LinearLosses, "ball"),
        (convex.AdaGrad(), convex.LinearLosses, "box"),
        (convex.OnlineNewton(), convex.QuadraticLosses, "ball"),
        (convex.CoinBetting(), convex.LinearLosses, "ball"),
    ],
)
def test_bound_holds_in_every_round_of_every_game(learner, losses, name):
    def play(kind, signs):
        return points_and_rows(learner, environment, 1024, lambda t, point: three_sequences(signs[t], t, point, kind))

    linear, (domain, twin), t = losses is convex.LinearLosses, DOMAINS[name], np.arange(1.0, 1025)
    environment = losses(TARGETS, domain, gradient_bound=1 if linear else 2)
    signs = np.random.default_rng(0).choice([-1, 1], (30, 1024, DIM)) / DIM**0.5
    points, rows = np.array(jax.jit(jax.vmap(play))(np.arange(30) % 3, signs), float)
    sums = rows.cumsum(axis=1)
    if linear:
        regret = (points * rows).sum(axis=2).cumsum(axis=1) - twin.least(sums)
    else:  # The rows lie in the ball, so the best point is their mean.
        regret = ((points**2 - 2 * points * rows).sum(axis=2).cumsum(axis=1) + (sums**2).sum(axis=2) / t) / 2
    (bound,) = learner.bound(environment.spec(1024))
    assert bound.applies
    assert 0.05 < (regret / bound.limit(t, *[(rows**2).sum(axis=2).cumsum(axis=1)] * len(bound.uses))).max() <= 1


def test_default_bounds_are_the_theorems():
    spec = convex.LinearLosses(convex.Signs(4), convex.Simplex(4)).spec(100)
    learners = convex.GradientDescent(), convex.FTRL(anytime=True), convex.ExponentiatedGradient()
    limits = [learner.bound(spec)[0].limit(100) for learner in learners]
    assert limits == pytest.approx([10 * 2**0.5, 15 * 2**0.5, 0.5 * (200 * np.log(4)) ** 0.5])
    assert not convex.OnlineNewton().bound(spec)[0].applies
    assert not convex.GradientDescent(curvature=1).bound(spec)[0].applies


def test_the_other_bounds_are_the_theorems():
    spec, D, log = convex.QuadraticLosses(TARGETS, gradient_bound=G).spec(T), 2, np.log
    gamma = min(1 / G**2, 1 / (4 * G * D)) / 2
    cases = [
        (convex.GradientDescent(curvature=0.5), G**2 * (1 + log(T))),
        (convex.AdaGrad(), D * (2 * 7) ** 0.5),
        (convex.OnlineNewton(gamma), (1 + DIM * log(1 + T * (gamma * G * D) ** 2 / DIM)) / (2 * gamma)),
        (convex.CoinBetting(3), G * (3 + D * (T * log(1 + 4 * T**2 * D**2 / 3**2)) ** 0.5)),
    ]
    for learner, limit in cases:
        (bound,) = learner.bound(spec)
        assert bound.limit(T, *[7] * len(bound.uses)) == pytest.approx(limit), learner


def test_adam_has_linear_regret_where_amsgrad_does_not():
    losses = convex.LinearLosses(convex.Recorded([[3], [-1], [-1]], cycle=True), convex.Box(start=[1.0]))
    settings = {"b1": 0, "b2": 0.1, "learning_rate": lambda steps: 0.5 / jnp.sqrt(steps + 1.0)}
    learners = [convex.Optax(factory, **settings) for factory in (optax.adam, optax.amsgrad)]
    adam, amsgrad = ol.simulate(learners, losses, rounds=300_000, games=1).final().values.ravel() / 300_000
    assert adam > 0.6
    assert amsgrad < 0.01


def test_optax_arguments_are_swept_in_one_compilation():
    def run(rates, b1):
        def listen(event, seconds, **details):
            events.append(event)

        adam, events = convex.Optax(optax.adam, learning_rate=ol.sweep(rates), b1=ol.sweep(b1)), []
        jax.monitoring.register_event_duration_secs_listener(listen)
        try:
            result = ol.simulate(adam, convex.LinearLosses([[1.0], [1.0]], convex.Space(1)), games=1)
        finally:
            jax.monitoring.unregister_event_duration_listener(listen)
        return result.final("loss").squeeze(), sum("backend_compile" in event for event in events)

    assert run([0.1], [0.5])[1] > 0
    losses, compilations = run([0.5, 2], [0, 0.9])
    np.testing.assert_allclose(losses, [[-0.5, -0.5], [-2, -2]], rtol=1e-4)
    assert compilations == 0


def test_optax_keeps_sizes_and_branches_concrete_and_schedules_any_number():
    def factory(scale, clip, repeats: int):
        return optax.chain(*[optax.scale(scale)] * repeats, optax.clip(clip) if clip > 0 else optax.identity())

    learner = convex.Optax(factory, scale=lambda steps: steps + 1.0, clip=5.0, repeats=2)
    points = transcript(learner, convex.LinearLosses(np.ones((4, 1)), convex.Space(1))).action
    assert points.ravel().tolist() == [0, 1, 5, 10]


def test_regret_is_differentiable_in_a_rate_through_the_projection():
    def regret(gamma):
        losses = convex.QuadraticLosses(TARGETS, DOMAINS["box"][0])
        return ol.play(convex.OnlineNewton(gamma, 0.3), losses, key=jax.random.key(0)).scores["regret"]

    with jax.enable_x64(True):
        np.testing.assert_allclose(jax.grad(regret)(0.5), (regret(0.5 + 1e-6) - regret(0.5 - 1e-6)) / 2e-6, 1e-4)


@pytest.mark.parametrize("learner", [convex.ExponentiatedGradient(1e9), convex.CoinBetting(), convex.OnlineNewton()])
def test_a_long_one_sided_game_ends_at_the_best_corner(learner):
    losses = convex.LinearLosses(convex.Recorded([[1.0, 0.5, 1.0]], cycle=True), convex.Simplex(DIM))
    played = ol.play(learner, losses, rounds=2**18, key=jax.random.key(0))
    np.testing.assert_allclose(played.state.point, [0, 1, 0], atol=1e-3)
    assert played.scores["regret"] < 100


@pytest.mark.parametrize(
    ("learner", "domain", "message"),
    [
        (convex.GradientDescent(), convex.Space(DIM), "bounded domain"),
        (convex.GradientDescent(), convex.Ball(DIM), "gradient_bound="),
        (convex.ExponentiatedGradient(1), convex.Ball(DIM), "simplex"),
        (convex.AdaGrad(per_coordinate=True), convex.Ball(DIM), "Box"),
    ],
)
def test_a_game_without_a_tuning_is_refused(learner, domain, message):
    with pytest.raises(ValueError, match=message):
        ol.simulate(learner, convex.LinearLosses(lambda key, t: jnp.ones(DIM), domain), rounds=5, games=1)
