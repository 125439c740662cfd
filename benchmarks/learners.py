"""Every built-in learner, at its default settings, on an environment of its setting."""

import inspect

import numpy as np
import optax
from measuring import seconds

import oljax as ol

H = ol.classes.thresholds(1023)
SMALL = ol.classes.thresholds(3)
CLASSIFY, LINEAR = ol.classification, ol.contextual.LinearRewards(np.full(8, 8**-0.5), 10)
ARGUMENTS = {
    "Doubling": (ol.experts.Hedge(),),
    "Sleeping": (ol.experts.Hedge(),),
    "Voting": (H, ol.experts.AdaHedge()),
    "Tasting": (CLASSIFY.Halving(H),),
    "BinomialWeights": (H, 2),
    "AgnosticSOA": (SMALL,),
    "Optax": (optax.adam,),
    "IndexPolicy": (lambda arms, t: arms.means + arms.pulls**-0.5,),
}
VARIANTS = {"Hedge": {"anytime": True}, "MLProd": {"adaptive": True}, "RegretMatching": {"plus": True}}


def learners(module):
    """By name. One that cannot be built from ARGUMENTS stops the benchmark, so none is left out."""
    for name in sorted(module.__all__, key=lambda name: name not in ("Hedge", "UCB1", "Halving")):
        kind = getattr(module, name)
        if inspect.isclass(kind) and issubclass(kind, ol.Learner) and not inspect.isabstract(kind):
            arguments = ARGUMENTS.get(name, (H,) if "H" in inspect.signature(kind).parameters else ())
            yield name, kind(*arguments, **({"learning_rate": 0.01} if name == "Optax" else {}))
            if module is ol.experts and name in VARIANTS:
                yield f"{name}, {next(iter(VARIANTS[name]))}", kind(**VARIANTS[name])


def _experts(name, learner, losses):
    """`losses(n)` is the environment for n experts."""
    if name == "AggregatingAlgorithm":
        table = np.random.default_rng(0).random((min(losses(2).rounds or 5000, 10**6), 11))
        return ol.experts.Forecasts(table[:, 1:], table[:, 0]), None
    feedback = ol.feedback.LabelEfficient(0.1) if name == "LabelEfficientHedge" else None
    return losses(2 if name == "Cover" else None), feedback


def many_experts(name, learner):
    return _experts(name, learner, lambda n: ol.experts.BernoulliLosses(np.linspace(0.4, 0.6, n or 64)))


def one_record(name, learner):
    table = np.random.default_rng(0).random((10**6, 10))
    return _experts(name, learner, lambda n: ol.experts.RecordedLosses(table[:, :n] < 0.5 if n else table))


def arms(count):
    return lambda name, learner: (ol.bandits.BernoulliRewards(np.linspace(0.1, 0.5, count)), None)


def labels(name, learner):
    if isinstance(learner, CLASSIFY.LinearClassifier):
        return CLASSIFY.Disjunction(32, 3) if name == "Winnow" else CLASSIFY.Separable(32, 0.1), None
    tastes = name in ("Tasting", "DeterministicTasting", "Exp4AT")
    return CLASSIFY.Realizable(SMALL if name == "AgnosticSOA" else H), ol.feedback.AppleTasting() if tastes else None


def convex(name, learner):
    return ol.convex.Portfolio(ol.convex.Market(np.zeros(8))), None


def contexts(name, learner):
    return ol.contextual.Advised(LINEAR, lambda features: features.argmax(0)) if name == "Exp4" else LINEAR, None


# name: (what is played, the learners, their environment and feedback, games, and rounds if they are fixed)
TABLES = {
    "experts": ("64 Bernoulli experts", ol.experts, many_experts, 2048, None),
    "record": ("one recorded game of 10 experts", ol.experts, one_record, 1, 10**6),
    "arms": ("10 Bernoulli arms", ol.bandits, arms(10), 8192, None),
    "many_arms": ("1,000 Bernoulli arms", ol.bandits, arms(1000), 64, 2000),
    "labels": ("thresholds(1023), or 32 features", ol.classification, labels, 2048, 50),
    "convex": ("a portfolio of 8 assets", ol.convex, convex, 2048, None),
    "contexts": ("10 arms with 8 features", ol.contextual, contexts, 2048, None),
}


def measure(learner, environment, feedback, games, rounds):
    """Seconds to compile, and warm seconds and rounds of a run that lasts at least a fifth of a second."""
    headline = environment.metrics(environment.spec(rounds or 100))[0].name

    def run(length):
        options = {"rounds": length, "games": games, "feedback": feedback, "metrics": headline, "progress": False}
        return seconds(lambda: ol.simulate(learner, environment, **options))

    probe = min(rounds or 200, 2000)
    cold, warm = run(probe), run(probe)
    length = rounds or min(max(probe, int(probe * 0.2 / warm)), environment.rounds or 10**9)
    elapsed = warm if length == probe else run(length)
    return cold - warm, min(elapsed, run(length)) if elapsed < 1 + cold else elapsed, length


def main(only):
    for key in only or TABLES:
        title, module, setting, games, rounds = TABLES[key]
        print(f"\n{title:34}{'M rounds/s':>11}{'time, relative':>16}{'seconds':>9}{'compiling':>11}")
        first = None
        for name, learner in learners(module):
            compiling, elapsed, length = measure(learner, *setting(name, learner), games, rounds)
            speed = games * length / elapsed
            first = first or speed
            print(f"{name:34}{speed / 1e6:11.2f}{first / speed:16.1f}{elapsed:9.2f}{compiling:11.1f}", flush=True)
