"""Competitors against independent solvers, and refusals."""

import jax
import numpy as np
import optax
import pytest
from scipy import optimize

import oljax as ol
from oljax import convex
from tests.reference import convex as reference
from tests.transcripts import transcript

T, RNG, KEY = 64, np.random.default_rng(0), jax.random.key(0)
X = RNG.normal(size=(T, 3))
Y = X @ [2.0, -1.0, 0.2] + RNG.normal(size=T)
LEARNER = convex.AdaGrad(0.5)


def best_loss(environment, **settings):
    return float(ol.play(LEARNER, environment, key=KEY, metrics=["best_loss"], **settings).scores["best_loss"])


def test_linear_and_quadratic_closed_forms():
    sums = X.sum(0)
    for domain, least in [
        (convex.Ball(3, 2), -2 * np.linalg.norm(sums)),
        (convex.Box(3, 0, 1), sums.clip(max=0).sum()),
        (convex.Simplex(3), sums.min()),
    ]:
        assert best_loss(convex.LinearLosses(X, domain)) == pytest.approx(least, rel=1e-5)
    centre = reference.Ball().project((X + 2).mean(0))
    assert best_loss(convex.QuadraticLosses(X + 2)) == pytest.approx(((X + 2 - centre) ** 2).sum() / 2, rel=1e-5)


def test_squared_gradients_are_taken_at_the_points_played():
    played = transcript(LEARNER, convex.QuadraticLosses(X), metrics="squared_gradients")
    wanted = ((played.action - X) ** 2).sum(axis=1).cumsum()
    np.testing.assert_allclose(played.scores["squared_gradients"], wanted, rtol=1e-5)


def test_regression_regret_in_every_round_and_at_the_end():
    data = convex.Regression(X, Y, convex.Box(3))
    played = ol.play(LEARNER, data, key=KEY, metrics=["regret", "running_regret"], record=True)
    best = [2 * optimize.lsq_linear(X[:t], Y[:t], (-1, 1), "bvls").cost for t in range(1, T + 1)]
    wanted = np.cumsum(((np.asarray(played.transcript.action) * X).sum(1) - Y) ** 2) - best
    np.testing.assert_allclose(played.transcript.scores["running_regret"], wanted, atol=1e-3)
    assert played.scores["regret"] == pytest.approx(wanted[-1], rel=1e-5)


def test_least_squares_on_a_ball_is_exact_from_the_first_round_and_differentiable():
    def best(radius, scale):
        data = convex.Regression(X, scale * Y, convex.Ball(3, radius))
        played = ol.play(LEARNER, data, key=KEY, metrics=["best_loss"], record=True)
        return played.scores["best_loss"], played.transcript.scores["best_loss"]

    def wanted(t, radius=1.0, scale=1.0):
        def ridge(weight):
            return np.linalg.solve(X[:t].T @ X[:t] + weight * np.eye(3), scale * X[:t].T @ Y[:t])

        outside = np.linalg.norm(ridge(1e-9)) > radius
        weight = optimize.brentq(lambda each: np.linalg.norm(ridge(each)) - radius, 1e-9, 1e4) if outside else 1e-9
        return ((X[:t] @ ridge(weight) - scale * Y[:t]) ** 2).sum()

    slopes, curve = jax.jit(jax.grad(best, (0, 1), has_aux=True))(1.0, 1.0)
    np.testing.assert_allclose(curve, [wanted(t) for t in range(1, T + 1)], rtol=1e-5, atol=1e-5)
    differences = [wanted(T, 1 + 1e-6) - wanted(T), wanted(T, 1, 1 + 1e-6) - wanted(T)]
    np.testing.assert_allclose(slopes, np.divide(differences, 1e-6), rtol=1e-4)


def test_the_solve_copes_with_badly_scaled_and_repeated_features():
    features = np.c_[1e4 * X[:, 0], 1e-3 * X[:, 1], 1e4 * X[:, 0]]
    wanted = ((features @ np.linalg.lstsq(features, Y)[0] - Y) ** 2).sum()
    assert best_loss(convex.Regression(features, Y, convex.Space(3))) == pytest.approx(wanted, rel=1e-5)


def test_logistic_solve_is_final_only_and_needs_the_whole_shuffled_record():
    inside = {"type": "ineq", "fun": lambda w: 1 - w @ w}
    wanted = optimize.minimize(lambda w: np.logaddexp(0, -np.sign(Y) * (X @ w)).sum(), [0] * 3, constraints=inside).fun
    data = convex.Logistic(X, Y > 0, shuffle=True)
    result = ol.simulate(LEARNER, data, games=4, metrics=["regret", "loss"])
    np.testing.assert_allclose(result.final("loss") - result.final("regret"), wanted, rtol=1e-5)
    assert len(np.unique(result.final())) == 4
    assert "regret" in str(result)
    with pytest.raises(ValueError, match="regret"):
        ol.play(LEARNER, data, rounds=10, key=KEY, metrics="regret")


def test_the_best_portfolio_rebalances_and_counts_cycled_rows():
    market = convex.Portfolio(convex.Recorded([[1, 0.5, 0.4], [1, 2, 0.9]], cycle=True))
    share = np.linspace(0, 1, 10_001)
    wanted = -(4 * np.log(1 - share / 2) + 3 * np.log(1 + share)).max()
    assert best_loss(market, rounds=7) == pytest.approx(wanted, rel=1e-5)


def test_a_pytree_objective_is_solved_compared_or_left_at_its_loss():
    def loss(point, row):
        return (point["weights"] @ row[0] + point["offset"] - row[1]) ** 2

    start = {"weights": np.zeros(3), "offset": 0.0}
    game = loss, (X, Y), convex.Space(start=start)
    wanted = np.linalg.lstsq(np.c_[X, np.ones(T)], Y)[1][0]
    assert best_loss(convex.Objective(*game, convex=True)) == pytest.approx(wanted, rel=1e-5)
    assert best_loss(convex.Objective(*game, comparator=start)) == pytest.approx(Y @ Y, rel=1e-5)
    played = ol.play(convex.Optax(optax.adam, learning_rate=0.1), convex.Objective(*game), key=KEY)
    assert list(played.scores) == ["loss"]
    assert played.state.point["weights"][0] > 1


def test_generated_rows_have_their_stated_laws():
    keys = jax.random.split(KEY, 20_000)
    signs = jax.vmap(convex.Signs(4, drift=0.4).draw)(keys) * 2
    assert abs(signs.mean() - 0.4) < 4 / 80_000**0.5
    features, labels = jax.vmap(convex.LogisticModel([3.0]).draw)(keys)
    assert abs((features[:, 0] * (labels - np.tanh(1.5 * features[:, 0]))).mean()) < 4 / 60_000**0.5
    switching = convex.LinearLosses(convex.Signs(1, drift=1, period=2), convex.Space(1))
    assert transcript(convex.GradientDescent(1), switching, rounds=5).action.ravel().tolist() == [0, -1, -2, -1, 0]


def test_the_conformance_check_finds_an_understated_gradient_bound():
    with pytest.raises(AssertionError, match="gradient_bound"):
        ol.testing.check_environment(convex.LinearLosses(convex.Signs(3), gradient_bound=0.5), rounds=1)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: convex.Ball(), "needs a dimension"),
        (lambda: convex.Ball(start=[2.0]), "outside"),
        (lambda: convex.Box(2, 1, 0), "below high"),
        (lambda: convex.LinearLosses([1.0, 2.0]), "one vector"),
        (lambda: convex.LinearLosses(X, convex.Ball(2)), "3 entries"),
        (lambda: convex.LinearLosses([[np.nan]]), "finite"),
        (lambda: convex.LinearLosses(X, comparator=[1, 1, 1]), "outside"),
        (lambda: convex.Regression(X), "one target"),
        (lambda: convex.Regression(X, Y[1:]), "one length"),
        (lambda: convex.Logistic(X, Y), "labels must be"),
        (lambda: convex.Portfolio(X), "above 0"),
        (lambda: convex.Objective(lambda point, row: point, X, convex.Ball(3)), "one number"),
        (lambda: convex.Optax(optax.adam(0.1)), "factory"),
        (lambda: convex.Optax(optax.adam, rate=0.1), "learning_rate"),
        (lambda: convex.Optax(optax.adam, learning_rate=[0.1, 1]), "sweep"),
        (lambda: convex.GradientDescent(0.1, curvature=1), "leave out"),
    ],
)
def test_bad_arguments_are_named(build, message):
    with pytest.raises((TypeError, ValueError), match=message):
        build()
