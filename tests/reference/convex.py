"""Online convex optimisation in float64.

Each rule takes gradient(t, x), with t = 0, 1, ... the row of the round, and returns rounds x dimensions: the point it
plays before seeing that round's gradient. Step sizes count rounds from 1. A starting point must lie in the domain.
A domain's project(y, metric) minimises (x - y)' metric (x - y); with no metric it is Euclidean.
"""

import itertools
import math

import numpy as np
from scipy import optimize, special


class Ball:
    """The Euclidean ball about the origin."""

    def __init__(self, radius=1.0):
        self.radius = radius
        self.diameter = 2 * radius

    def least(self, slopes):
        """The minimum of <slope, x>, along the last axis."""
        return -self.radius * np.linalg.norm(slopes, axis=-1)

    def project(self, y, metric=None):
        """From outside, x = (metric + m I)^-1 metric y for the multiplier m that puts x on the sphere."""
        if np.linalg.norm(y) <= self.radius:
            return y
        if metric is None:
            return y * self.radius / np.linalg.norm(y)
        values, vectors = np.linalg.eigh(metric)

        def point(multiplier):
            return y - vectors @ (multiplier / (values + multiplier) * (vectors.T @ y))

        most = 2 * values.max() * np.linalg.norm(y) / self.radius
        return point(optimize.brentq(lambda m: np.linalg.norm(point(m)) - self.radius, 0, most, xtol=1e-15 * values[0]))


class Box:
    """The points between two corners, each a vector."""

    def __init__(self, low, high):
        self.low = np.asarray(low, dtype=np.float64)
        self.high = np.asarray(high, dtype=np.float64)
        self.sides = self.high - self.low
        self.diameter = np.linalg.norm(self.sides)

    def least(self, slopes):
        return np.minimum(slopes * self.low, slopes * self.high).sum(axis=-1)

    def project(self, y, metric=None):
        """With a metric this is bounded least squares, solved by an active-set method."""
        if metric is None:
            return np.clip(y, self.low, self.high)
        root = np.linalg.cholesky(metric / np.trace(metric)).T
        return optimize.lsq_linear(root, root @ y, (self.low, self.high), method="bvls", tol=1e-15, max_iter=1000).x


class Simplex:
    """The probability vectors."""

    diameter = math.sqrt(2)

    def least(self, slopes):
        return slopes.min(axis=-1)

    def project(self, y, metric=None):
        """With a metric, try every support and keep the one that best meets the optimality conditions."""
        if metric is None:
            shift = max((np.sort(y)[-size:].sum() - 1) / size for size in range(1, len(y) + 1))
            return np.maximum(y - shift, 0)
        metric = metric / np.trace(metric)
        candidates = []
        for mask in itertools.product([True, False], repeat=len(y)):
            support = np.flatnonzero(mask)
            if len(support):
                ones = np.ones((len(support), 1))
                system = np.block([[metric[np.ix_(support, support)], ones], [ones.T, 0]])
                solution = np.linalg.solve(system, np.append((metric @ y)[support], 1))
                x = np.zeros(len(y))
                x[support] = solution[:-1]
                multipliers = metric @ (x - y) + solution[-1]
                candidates.append((max(-x.min(), -multipliers.min()), x))
        return np.maximum(min(candidates, key=lambda candidate: candidate[0])[1], 0)


def fixed_step(eta):
    """The step eta in every round; D / (G sqrt T) is the usual one."""
    return lambda _: eta


def anytime_step(scale):
    """The step scale / sqrt t; D / G is the usual scale."""
    return lambda t: scale / math.sqrt(t)


def strongly_convex_step(curvature):
    """The step 1 / (curvature t)."""
    return lambda t: 1 / (curvature * t)


def _gradient_at(gradient, t, x):
    return np.asarray(gradient(t, x.copy()), dtype=np.float64)


def gradient_descent(gradient, rounds, start, domain, step):
    """x <- project(x - step(t) g) after round t."""
    points = np.zeros((rounds, len(start)))
    x = np.asarray(start, dtype=np.float64)
    for t in range(rounds):
        points[t] = x
        x = domain.project(x - step(t + 1) * _gradient_at(gradient, t, x))
    return points


def exponentiated_gradient(gradient, rounds, start, step):
    """In round t, in proportion to start * exp(-step(t) * earlier gradients)."""
    points = np.zeros((rounds, len(start)))
    total = np.zeros(len(start))
    for t in range(rounds):
        points[t] = special.softmax(np.log(np.asarray(start, dtype=np.float64)) - step(t + 1) * total)
        total += _gradient_at(gradient, t, points[t])
    return points


def ftrl(gradient, rounds, start, domain, step):
    """In round t, minimise <earlier gradients, x> + |x - start|^2 / (2 step(t)) over the domain."""
    points = np.zeros((rounds, len(start)))
    total = np.zeros(len(start))
    for t in range(rounds):
        points[t] = domain.project(np.asarray(start, dtype=np.float64) - step(t + 1) * total)
        total += _gradient_at(gradient, t, points[t])
    return points


def adagrad_norm(gradient, rounds, start, domain):
    """Gradient descent with the step D / sqrt(2 * sum of |g|^2), this round's included; none while the sum is 0."""
    points = np.zeros((rounds, len(start)))
    x = np.asarray(start, dtype=np.float64)
    squares = 0.0
    for t in range(rounds):
        points[t] = x
        g = _gradient_at(gradient, t, x)
        squares += g @ g
        if squares > 0:
            x = domain.project(x - domain.diameter / math.sqrt(2 * squares) * g)
    return points


def adagrad_per_coordinate(gradient, rounds, start, box):
    """The same rule on each side of a box by itself."""
    points = np.zeros((rounds, len(start)))
    x = np.array(start, dtype=np.float64)
    squares = np.zeros(len(start))
    for t in range(rounds):
        points[t] = x
        g = _gradient_at(gradient, t, x)
        squares += g**2
        for j in np.flatnonzero(squares):
            x[j] -= box.sides[j] / math.sqrt(2 * squares[j]) * g[j]
        x = box.project(x)
    return points


def newton_gamma(exp_concavity, gradient_bound, diameter):
    """min(alpha, 1 / 4GD) / 2."""
    return min(exp_concavity, 1 / (4 * gradient_bound * diameter)) / 2


def online_newton(gradient, rounds, start, domain, gamma, epsilon=None):
    """A <- A + g g', then project x - A^-1 g / gamma in the norm of A. A starts at epsilon I, or I / (gamma D)^2."""
    points = np.zeros((rounds, len(start)))
    x = np.asarray(start, dtype=np.float64)
    metric = np.eye(len(start)) * (1 / (gamma * domain.diameter) ** 2 if epsilon is None else epsilon)
    for t in range(rounds):
        points[t] = x
        g = _gradient_at(gradient, t, x)
        metric = metric + np.outer(g, g)
        x = domain.project(x - np.linalg.solve(metric, g) / gamma, metric)
    return points


def coin_betting(gradient, rounds, dimensions, wealth=1.0):
    """Krichevsky-Trofimov betting for |g| <= 1: play -wealth * (earlier gradients) / t, then lose <g, x>."""
    points = np.zeros((rounds, dimensions))
    total = np.zeros(dimensions)
    for t in range(rounds):
        points[t] = -wealth * total / (t + 1)
        g = _gradient_at(gradient, t, points[t])
        wealth -= g @ points[t]
        total += g
    return points


def constrained_coin_betting(gradient, rounds, start, domain, limit, wealth=1.0):
    """Cutkosky (2020): play x, the projection of w = start + bet, and give the bettor g / limit.

    When <g, w - x> < 0, so that descending would move w further out, it is given g less its part along w - x.
    """
    points = np.zeros((rounds, len(start)))
    total = np.zeros(len(start))
    for t in range(rounds):
        bet = -wealth * total / (t + 1)
        points[t] = domain.project(start + bet)
        g, outward = _gradient_at(gradient, t, points[t]) / limit, start + bet - points[t]
        if np.linalg.norm(outward) > 1e-13 and g @ outward < 0:
            g = g - (g @ outward) / (outward @ outward) * outward
        wealth -= g @ bet
        total += g
    return points
