"""Stochastic bandit rules in float64, as rounds x arms, as they stand in each round before its arm is pulled.

t is the number of rounds already played. An arm has n pulls, with mean m and variance v (divisor n). The largest index
is pulled, and an arm not yet pulled has an infinite one; for IMED both are the other way round.
"""

import math

import numpy as np
from scipy import optimize, special, stats


def _indices(arms_pulled, rewards, arms, index, window=None, untried=np.inf):
    """index(t, the arm's earlier rewards), or its rewards within the last window rounds."""
    arms_pulled = np.asarray(arms_pulled)
    rewards = np.asarray(rewards, dtype=np.float64)
    indices = np.full((len(rewards), arms), untried, dtype=np.float64)
    for t in range(len(rewards)):
        past = slice(0 if window is None else max(0, t - window), t)
        for arm in range(arms):
            seen = rewards[past][arms_pulled[past] == arm]
            if len(seen):
                indices[t, arm] = index(t, seen)
    return indices


def _uniform_on_largest(indices):
    best = indices == indices.max()
    return best / best.sum()


def kl(a, b):
    """The divergence between Bernoulli distributions, with 0 ln 0 = 0."""
    return float(special.rel_entr(a, b) + special.rel_entr(1 - a, 1 - b))


def kl_upper_bound(mean, budget):
    """The largest q in [mean, 1] with kl(mean, q) <= budget."""
    almost_one = math.nextafter(1, 0)
    if budget <= 0:
        return mean
    if mean >= almost_one or kl(mean, almost_one) <= budget:
        return 1.0
    return optimize.brentq(lambda q: kl(mean, q) - budget, mean, almost_one, xtol=1e-16, maxiter=500)


def _level(t, c):
    """ln t + c ln ln t, the second term from t = 3 on."""
    return math.log(t) + (c * math.log(math.log(t)) if t >= 3 else 0)


def greedy_indices(arms_pulled, rewards, arms, untried=np.inf):
    """m."""
    return _indices(arms_pulled, rewards, arms, lambda _, seen: math.fsum(seen) / len(seen), untried=untried)


def ucb1_indices(arms_pulled, rewards, arms):
    """m + sqrt(2 ln t / n)."""
    return _indices(arms_pulled, rewards, arms, lambda t, seen: seen.mean() + math.sqrt(2 * math.log(t) / len(seen)))


def ucb_v_indices(arms_pulled, rewards, arms, zeta=1.2):
    """m + sqrt(2 v zeta ln t / n) + 3 zeta ln t / n."""

    def index(t, seen):
        budget = zeta * math.log(t) / len(seen)
        return seen.mean() + math.sqrt(2 * seen.var() * budget) + 3 * budget

    return _indices(arms_pulled, rewards, arms, index)


def ucb_tuned_indices(arms_pulled, rewards, arms):
    """m + sqrt(ln t / n * min(1/4, v + sqrt(2 ln t / n)))."""

    def index(t, seen):
        budget = math.log(t) / len(seen)
        return seen.mean() + math.sqrt(budget * min(0.25, seen.var() + math.sqrt(2 * budget)))

    return _indices(arms_pulled, rewards, arms, index)


def moss_indices(arms_pulled, rewards, arms, horizon=None, sigma=0.5):
    """m + sqrt(4 sigma^2 [ln(horizon / (arms n))]+ / n). With no horizon, the anytime form puts t in its place."""

    def index(t, seen):
        level = max(0, math.log((t if horizon is None else horizon) / (arms * len(seen))))
        return seen.mean() + math.sqrt(4 * sigma**2 * level / len(seen))

    return _indices(arms_pulled, rewards, arms, index)


def kl_ucb_indices(arms_pulled, rewards, arms, c=0.0):
    """The largest q with n kl(m, q) <= ln t + c ln ln t."""
    return _indices(arms_pulled, rewards, arms, lambda t, seen: kl_upper_bound(seen.mean(), _level(t, c) / len(seen)))


def gaussian_kl_ucb_indices(arms_pulled, rewards, arms, sigma=1.0, c=0.0):
    """m + sigma sqrt(2 (ln t + c ln ln t) / n)."""
    return _indices(
        arms_pulled, rewards, arms, lambda t, seen: seen.mean() + sigma * math.sqrt(2 * _level(t, c) / len(seen))
    )


def imed_indices(arms_pulled, rewards, arms):
    """n kl(m, best m) + ln n, of which the smallest is pulled: minus infinity for an arm not yet pulled."""
    means = greedy_indices(arms_pulled, rewards, arms, untried=-np.inf)
    return _indices(
        arms_pulled,
        rewards,
        arms,
        lambda t, seen: len(seen) * kl(math.fsum(seen) / len(seen), means[t].max()) + math.log(len(seen)),
        untried=-np.inf,
    )


def bayes_ucb_indices(arms_pulled, rewards, arms, horizon=None, c=0.0):
    """The quantile of Beta(1 + sum, 1 + n - sum) at 1 - 1 / ((t + 1) (ln horizon)^c). Rewards are not rounded."""
    factor = math.log(horizon) ** c if c else 1.0

    def index(t, seen):
        return stats.beta.isf(1 / ((t + 1) * factor), 1 + seen.sum(), 1 + len(seen) - seen.sum())

    return _indices(arms_pulled, rewards, arms, index)


def sliding_window_ucb_indices(arms_pulled, rewards, arms, window, xi=0.6):
    """m + sqrt(xi ln min(t, window) / n), counting only the last window rounds."""

    def index(t, seen):
        return seen.mean() + math.sqrt(xi * math.log(min(t, window)) / len(seen))

    return _indices(arms_pulled, rewards, arms, index, window)


def discounted_ucb_indices(arms_pulled, rewards, arms, gamma, xi=0.6):
    """m + 2 sqrt(xi ln(sum of all n) / n), where the latest round counts 1, the one before it gamma, and so on."""
    arms_pulled = np.asarray(arms_pulled)
    rewards = np.asarray(rewards, dtype=np.float64)
    indices = np.full((len(rewards), arms), np.inf)
    for t in range(len(rewards)):
        discounts = float(gamma) ** np.arange(t - 1, -1, -1)
        for arm in range(arms):
            own = discounts * (arms_pulled[:t] == arm)
            if own.any():
                bonus = 2 * math.sqrt(xi * math.log(discounts.sum())) / math.sqrt(own.sum())
                indices[t, arm] = own @ rewards[:t] / own.sum() + bonus
    return indices


def decaying_epsilon(rounds, arms, c, gap):
    """min(1, c arms / (gap^2 (t + 1))) for each round."""
    return np.minimum(1, c * arms / (gap**2 * np.arange(1, rounds + 1)))


def epsilon_greedy(arms_pulled, rewards, arms, epsilon, untried=np.inf):
    """A share epsilon (one, or one per round) on all arms and the rest on the best means, ties shared equally."""
    means = greedy_indices(arms_pulled, rewards, arms, untried)
    shares = np.broadcast_to(epsilon, len(means))
    return np.array([e / arms + (1 - e) * _uniform_on_largest(m) for e, m in zip(shares, means, strict=True)])


def softmax(arms_pulled, rewards, arms, temperature, untried=np.inf):
    """In proportion to exp(m / temperature). Arms not yet pulled have the mean untried, so by default come first."""
    means = greedy_indices(arms_pulled, rewards, arms, untried)
    return np.array([_uniform_on_largest(m) if np.isinf(m.max()) else special.softmax(m / temperature) for m in means])
