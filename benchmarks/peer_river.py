"""One game of each headline job in river. Draws are made ahead with NumPy, so the time is river's own."""

import math

import numpy as np
from river import bandit, base, ensemble, optim


def _bandit(policy, means, rounds, seed):
    arms, chances, regret = list(range(len(means))), means.tolist(), 0.0
    best = max(chances)
    for draw in np.random.default_rng(seed).random(rounds).tolist():
        arm = policy.pull(arms)
        policy.update(arm, draw < chances[arm])
        regret += best - chances[arm]
    return regret


def ucb1(means, rounds, seed):
    return _bandit(bandit.UCB(delta=1, seed=seed), means, rounds, seed)


def thompson(means, rounds, seed):
    return _bandit(bandit.ThompsonSampling(seed=seed), means, rounds, seed)


def exp3(means, rounds, seed):
    gamma = math.sqrt(len(means) * math.log(len(means)) / ((math.e - 1) * rounds))
    return _bandit(bandit.Exp3(gamma, seed=seed), means, rounds, seed)


class _Expert(base.Regressor):
    """It predicts its own loss, so that the absolute error against 0 is that loss."""

    def __init__(self, place):
        self.place = place

    def learn_one(self, x, y):
        pass

    def predict_one(self, x):
        return x[self.place]


def hedge(loss_means, rounds, seed):
    experts = len(loss_means)
    eta = math.sqrt(8 * math.log(experts) / rounds)
    model = ensemble.EWARegressor([_Expert(i) for i in range(experts)], optim.losses.Absolute(), eta)
    model.weights = [1 / experts] * experts  # river leaves them unnormalised until the first update
    losses, mine = (np.random.default_rng(seed).random((rounds, experts)) < loss_means).astype(float), 0.0
    for row in losses.tolist():
        mine += model.predict_one(row)
        model.learn_one(row, 0.0)
    return mine - losses.sum(0).min()


def linucb(theta, arms, rounds, seed):
    """river has no features for each arm, so the arms share the context and differ in the signs of `theta`."""
    rng, policy, names = np.random.default_rng(seed), bandit.LinUCBDisjoint(seed=seed), list(range(arms))
    contexts = rng.standard_normal((rounds, len(theta))) / len(theta) ** 0.5
    means, regret = contexts @ (theta * rng.choice([-1, 1], (arms, len(theta)))).T, 0.0
    for features, row, noise in zip(contexts.tolist(), means.tolist(), rng.normal(0, 0.1, rounds), strict=True):
        context = dict(enumerate(features))
        arm = policy.pull(names, context)
        policy.update(arm, context, row[arm] + noise)
        regret += max(row) - row[arm]
    return regret
