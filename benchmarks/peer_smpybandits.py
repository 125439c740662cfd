"""One game of each headline job in SMPyBandits, by its policies' own loop, without its Evaluator's bookkeeping.

Its Hedge sees only the pulled arm's loss, so it is not the headline job.
"""

import importlib
import sys

import numba
import numpy as np
import scipy.special

# Two names that it imports have since moved. Without the first, its KL-UCB would quietly run uncompiled.
sys.modules["numba.decorators"] = numba
scipy.special.btdtri = scipy.special.betaincinv
Policies = importlib.import_module("SMPyBandits.Policies")


def _bandit(policy, means, rounds, seed):
    np.random.seed(seed)  # noqa: NPY002 (the policies draw from the global generator)
    chances, regret = means.tolist(), 0.0
    best = max(chances)
    policy.startGame()
    with np.errstate(all="ignore"):  # untried arms divide 0 by 0
        for draw in np.random.default_rng(seed).random(rounds).tolist():
            arm = policy.choice()
            policy.getReward(arm, float(draw < chances[arm]))
            regret += best - chances[arm]
    return regret


def ucb1(means, rounds, seed):
    return _bandit(Policies.UCB(len(means)), means, rounds, seed)


def klucb(means, rounds, seed):
    return _bandit(Policies.klUCB(len(means)), means, rounds, seed)


def thompson(means, rounds, seed):
    return _bandit(Policies.Thompson(len(means)), means, rounds, seed)


def exp3(means, rounds, seed):
    gamma = np.sqrt(len(means) * np.log(len(means)) / ((np.e - 1) * rounds))
    return _bandit(Policies.Exp3(len(means), gamma), means, rounds, seed)
