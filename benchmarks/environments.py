"""Every built-in environment and feedback rule, with a cheap learner, at two sizes n.

n counts actions, hypotheses or dimensions. A cost that grows more than n does is marked.
"""

import inspect

import jax
import jax.numpy as jnp
import numpy as np
from learners import measure

import oljax as ol
from oljax import bandits, classification, contextual, convex, experts, feedback

SIZES, GAMES, RECORDED = (4, 256), 256, 1000


def _table(*shape):
    return np.random.default_rng(0).random(shape)


def _experts(n):
    means, table = np.linspace(0.4, 0.6, n), _table(RECORDED, n)
    for kind in experts.BernoulliLosses, experts.UniformLosses, experts.GaussianLosses:
        yield "", kind(means)
    for kind in experts.Switching, experts.Drifting:
        yield kind.__name__, experts.BernoulliLosses(kind([means, means[::-1]], every=50))
    yield "", experts.RecordedLosses(table)
    yield "", experts.Forecasts(table, table.mean(1))
    yield "always 2 experts", experts.AlternatingLosses()
    yield "", experts.GreedyAdversary(n)
    yield "2 or 4 experts, 30 rounds", experts.MinimaxAdversary(min(n // 2, 4)), {"rounds": 30, "games": 8192}
    yield "", experts.CustomLosses(lambda key, t: jax.random.uniform(key, (n,)), n)
    yield "", experts.CustomAdversary(lambda distribution: distribution, n)
    yield "", experts.SleepingExperts(experts.BernoulliLosses(means))
    yield "n x n payoffs", experts.Opponent(experts.Hedge(), _table(n, n))


def _bandits(n):
    means = np.linspace(0.1, 0.5, n)
    for law in "Bernoulli", "Beta", "Gaussian", "Poisson", "Exponential":
        yield "", getattr(bandits, f"{law}Rewards")(means)
    for kind in bandits.Switching, bandits.Drifting:
        yield kind.__name__, bandits.BernoulliRewards(kind([means, means[::-1]], every=50))
    for kind in bandits.UniformPrior, bandits.BetaPrior, bandits.GammaPrior, bandits.GaussianPrior:
        yield kind.__name__, bandits.GaussianRewards(kind(n))
    yield "", bandits.LowerBoundRewards(n)
    yield "", bandits.RecordedRewards(_table(RECORDED, n))
    yield "", bandits.SleepingArms(bandits.BernoulliRewards(means))


def _contextual(n):
    theta = np.full(8, 8**-0.5)
    for kind in contextual.LinearRewards, contextual.LogisticRewards:
        yield "8 features", kind(theta, n)
    for shuffle in False, True:
        yield f"{shuffle=}", contextual.MulticlassRewards(_table(RECORDED, 8), np.arange(RECORDED) % n, shuffle)
    yield "8 experts", contextual.Advised(contextual.LinearRewards(theta, n), lambda features: features.argmax(0))


def _classification(n):
    H = ol.classes.intervals(int((2 * n) ** 0.5))
    points, features = np.arange(RECORDED) % H.points, _table(RECORDED, n)
    realizable, noisy = {"learner": classification.Halving(H)}, {"learner": classification.WeightedMajority(H)}
    yield "", classification.Realizable(H), realizable
    for kind in classification.MistakeTree, classification.RandomMistakeTree, classification.Splitter:
        yield "20 rounds", kind(H), {**realizable, "rounds": 20, "games": 8192}
    yield "WeightedMajority", classification.NoisyLabels(H, 0.1), noisy
    yield "WeightedMajority", classification.Contrarian(H), noisy
    for shuffle in False, True:
        yield f"{shuffle=}", classification.RecordedLabels(H, points, points > 0, shuffle), realizable
        yield f"{shuffle=}", classification.Examples(features, features[:, 0] > 0.5, shuffle)
    yield "", classification.Separable(n, 0.1)
    yield "", classification.Disjunction(n, 2)


def _convex(n):
    weights, table, whole = np.full(n, n**-0.5), _table(RECORDED, n), {"rounds": RECORDED}
    yield "Signs", convex.LinearLosses(convex.Signs(n))
    yield "Opposing", convex.LinearLosses(convex.Opposing(n))
    yield "Signs", convex.QuadraticLosses(convex.Signs(n))
    # Its competitor is solved for in every game at every checkpoint, at a cost of n^3.
    yield "LinearModel, n at most 16", convex.Regression(convex.LinearModel(weights[:16]))
    yield "LogisticModel", convex.Logistic(convex.LogisticModel(weights))
    yield "Market", convex.Portfolio(convex.Market(np.zeros(n)))
    yield "recorded", convex.Regression(table * weights, table[:, 0]), whole
    yield "recorded", convex.Logistic(table * weights, table[:, 0] > 0.5), whole
    yield "recorded", convex.Portfolio(0.5 + table), whole
    yield (
        "recorded",
        convex.Objective(lambda x, row: jnp.sum((x - row) ** 2), table, convex.Ball(n), convex=True),
        whole,
    )


def _feedback(n):
    coins, labels = experts.BernoulliLosses(np.linspace(0.4, 0.6, n)), classification.Separable(n, 0.1)
    yield "Hedge", coins, {"feedback": feedback.Full(), "learner": experts.Hedge()}
    yield "Exp3", coins, {"feedback": feedback.Bandit()}
    yield "", coins, {"feedback": feedback.LabelEfficient(0.1), "learner": experts.LabelEfficientHedge()}
    cycle = np.eye(n, dtype=bool) | np.roll(np.eye(n, dtype=bool), 1, 0)
    yield "a cycle, Exp3SET", coins, {"feedback": feedback.Graph(cycle), "learner": bandits.Exp3SET()}
    taster = classification.Tasting(classification.Perceptron())
    yield "Separable", labels, {"feedback": feedback.AppleTasting(), "learner": taster}
    for title, delay in {"1": 1, "100": 100, "0 to 19": np.full(20, 0.05)}.items():
        yield f"Bandit by {title}", coins, {"feedback": feedback.Delayed(feedback.Bandit(), delay)}
    yield "Full by 100", coins, {"feedback": feedback.Delayed(feedback.Full(), 100), "learner": experts.Hedge()}


# module: (its cases at a size, as a note, an environment and any other settings; the usual learner)
TABLES = {
    "experts": (_experts, experts.FollowTheLeader()),
    "bandits": (_bandits, bandits.Greedy()),
    "contextual": (_contextual, bandits.Greedy()),
    "classification": (_classification, classification.Perceptron()),
    "convex": (_convex, convex.GradientDescent(0.01)),
    "feedback": (_feedback, bandits.Exp3()),
}


def _cost(environment, learner, feedback=None, rounds=None, games=GAMES):
    """Warm nanoseconds for a round of one game, and seconds to compile."""
    compiling, elapsed, length = measure(learner, environment, feedback, games, rounds)
    return elapsed / length / games * 1e9, compiling


def _built_in(module):
    kinds = [getattr(module, name) for name in module.__all__]
    parts = [kind for kind in kinds if inspect.isclass(kind) and issubclass(kind, (ol.Environment, feedback.Feedback))]
    return {kind.__name__ for kind in parts if not inspect.isabstract(kind)}


def main(only):
    faults = []
    for key in only or TABLES:
        (cases, learner), left = TABLES[key], _built_in(getattr(ol, key))
        sizes = "".join(f"{f'n = {n}':>10}" for n in SIZES)
        print(f"\n{f'{key}, with {type(learner).__name__}: ns a round':50}{sizes}{'growth':>9}{'compiling, s':>14}")
        for both in zip(*map(cases, SIZES), strict=True):
            settings = [dict(*rest, environment=environment) for _, environment, *rest in both]
            (small, first), (large, second) = (_cost(**{"learner": learner, **each}) for each in settings)
            name, note = type(settings[0].get("feedback", settings[0]["environment"])).__name__, both[0][0]
            figures = f"{small:10,.1f}{large:10,.1f}{large / small:8.1f}x{max(first, second):14.1f}"
            print(f"{name:20}{note:30}{figures}{' *' * (large / small > SIZES[1] / SIZES[0])}", flush=True)
            left.discard(name)
        faults += [f"{key}.{name} is not timed" for name in sorted(left)]
    return faults
