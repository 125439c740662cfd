"""Learning from partial feedback in float64.

Each rule returns what it plays in each round before that round's feedback. Labels, advice and predictions are 0/1, and
a label is revealed by predicting 1. Whatever was not revealed is never read, and may be NaN.
"""

import math

import numpy as np
from scipy import special


def deterministic_tasting(advice, labels, eta):
    """The predictions, for advice that is rounds x N with one column always right.

    Predict 1 iff the live columns saying 1 weigh N or more, and then drop the wrong ones. Otherwise multiply the
    weights of those saying 1 by 1 + eta.
    """
    advice = np.asarray(advice, dtype=bool)
    weights = np.ones(advice.shape[1])
    predictions = np.zeros(len(advice), dtype=int)
    for t, says in enumerate(advice):
        if math.fsum(weights[says]) >= len(weights):
            predictions[t] = 1
            weights[says != bool(labels[t])] = 0
        else:
            weights[says] *= 1 + eta
    return predictions


def exp4_at(advice, predictions, labels, eta):
    """The probability p = (1 - eta) <q, advice> + eta of predicting 1; a revealed error costs an expert 1 / p."""
    advice = np.asarray(advice, dtype=np.float64)
    totals = np.zeros(advice.shape[1])
    probabilities = np.zeros(len(advice))
    for t, says in enumerate(advice):
        probabilities[t] = (1 - eta) * (special.softmax(-eta * totals) @ says) + eta
        if predictions[t] == 1:
            totals += (says != labels[t]) / probabilities[t]
    return probabilities


def label_efficient_hedge(losses, asked, eta, epsilon):
    """Hedge on loss / epsilon in the rounds when it asked, and on zero in the others."""
    losses = np.asarray(losses, dtype=np.float64)
    distributions = np.zeros(losses.shape)
    totals = np.zeros(losses.shape[1])
    for t, loss in enumerate(losses):
        distributions[t] = special.softmax(-eta * totals)
        if asked[t]:
            totals += loss / epsilon
    return distributions


def exp3_g(adjacency, actions, losses, eta, gamma, explored=None):
    """Mix Hedge on loss / P(revealed) with a share gamma of uniform play on the vertices explored (by default all).

    Playing j reveals the loss of i iff adjacency[j][i]. Losses are rounds x vertices, and explored lists indices.
    """
    adjacency = np.asarray(adjacency, dtype=bool)
    losses = np.asarray(losses, dtype=np.float64)
    uniform = np.zeros(len(adjacency))
    uniform[list(range(len(adjacency)) if explored is None else explored)] = 1
    distributions = np.zeros(losses.shape)
    totals = np.zeros(len(adjacency))
    for t, action in enumerate(actions):
        distributions[t] = (1 - gamma) * special.softmax(-eta * totals) + gamma * uniform / uniform.sum()
        for seen in np.flatnonzero(adjacency[action]):
            totals[seen] += losses[t, seen] / distributions[t, adjacency[:, seen]].sum()
    return distributions
