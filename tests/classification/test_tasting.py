"""Classification when only one prediction reveals the label."""

import math

import jax
import numpy as np
import pytest

import oljax as ol
from oljax.classification import (
    SOA,
    Contrarian,
    DeterministicTasting,
    Examples,
    Exp4AT,
    Halving,
    NoisyLabels,
    Perceptron,
    RandomizedHalving,
    Realizable,
    Separable,
    Tasting,
    WeightedMajority,
)
from oljax.core.pairing import pair
from oljax.feedback import AppleTasting, Delayed, Full, LabelEfficient
from tests.by_hand import by_hand
from tests.examples import classification, linear
from tests.reference import partial
from tests.transcripts import transcript

H, T = ol.classes.thresholds(7), 128
LOG = math.log(len(H))
ERRORS = ["mistakes", "false_positives", "false_negatives"]


def name(value):
    return type(value).__name__


def as_seen(played, game, reveal_on):
    """Advice, predictions and labels with 1 for the label that reveals, and with hidden labels as NaN."""
    advice, tasted = H.table.T[played.context[game]] == (reveal_on > 0), played.action[game] == (reveal_on > 0)
    return advice, tasted, np.where(tasted, played.label[game] == reveal_on, np.nan)


@pytest.mark.parametrize(("reveal_on", "eta"), [(1, None), (-1, None), (1, 1.0)])
def test_deterministic_tasting_follows_the_float64_rule(reveal_on, eta):
    played = by_hand(DeterministicTasting(H, eta), Realizable(H), 16, rounds=T, feedback=AppleTasting(reveal_on))
    for game in range(16):
        advice, tasted, labels = as_seen(played, game, reveal_on)
        np.testing.assert_array_equal(tasted, partial.deterministic_tasting(advice, labels, eta or (LOG / T) ** 0.5))


@pytest.mark.parametrize("reveal_on", [1, -1])
def test_exp4at_follows_the_float64_rule(reveal_on):
    played = by_hand(Exp4AT(H), NoisyLabels(H, flip=0.2), 4, rounds=T, feedback=AppleTasting(reveal_on))
    for game in range(4):
        expected = partial.exp4_at(*as_seen(played, game, reveal_on), (LOG / (2 * T)) ** 0.5)
        np.testing.assert_allclose(played.probabilities[game, :, int(reveal_on > 0)], expected, rtol=1e-4)


@pytest.mark.parametrize("reveal_on", [1, -1])
def test_a_tasting_perceptron_learns_from_the_labels_seen_and_no_others(reveal_on):
    played = by_hand(Tasting(Perceptron()), Separable(3, 0.1, flip=0.1), rounds=T, feedback=AppleTasting(reveal_on))
    weights, share = np.zeros(3), (3 / T) ** 0.5
    for x, label, action, probabilities in zip(
        played.context, played.label, played.action, played.probabilities, strict=True
    ):
        willing = (weights @ x >= 0) == (reveal_on > 0)
        assert probabilities[int(reveal_on > 0)] == pytest.approx(1 if willing else share)
        if 2 * action - 1 == reveal_on and label * (weights @ x) <= 0:
            weights += label * x


def test_the_wrapped_learners_clock_counts_only_the_labels_seen():
    class Clock(Perceptron):
        def act(self, state, t, context, noise):
            return t % 2

        def diagnostics(self, state, t, context):
            return {"t": t}

    played = by_hand(Tasting(Clock(), 0.25), Separable(3, 0.1), rounds=T, feedback=AppleTasting())
    seen = played.action.cumsum() - played.action
    np.testing.assert_array_equal(played.probabilities[:, 1], np.where(seen % 2, 1, 0.25))
    np.testing.assert_array_equal(played.diagnostics["t"], seen)


def test_tasting_adds_nothing_when_every_label_is_shown():
    wrapped, bare = (
        by_hand(each, Realizable(H), rounds=T, feedback=Full()) for each in (Tasting(Halving(H)), Halving(H))
    )
    np.testing.assert_array_equal(wrapped.action, bare.action)


def test_default_tunings_give_the_theorems_bounds():
    def limit(learner, feedback):
        return pair(learner, Realizable(H), feedback, T).bounds()[0].limit(T)

    assert limit(Tasting(SOA(H)), AppleTasting()) == pytest.approx(2 * math.sqrt(3 * T))
    assert limit(Tasting(SOA(H)), LabelEfficient(0.1)) == pytest.approx(30)
    assert limit(Exp4AT(H), AppleTasting()) == pytest.approx(math.sqrt(8 * T * LOG))
    (bound,) = pair(DeterministicTasting(H, 0.25), Realizable(H), AppleTasting(), T).bounds()
    assert bound.limit(T, np.array([0, 1])).tolist() == [1 + T / 4 + 10, math.inf]  # 1.25^10 is the first past 8


@pytest.mark.parametrize(
    ("learner", "environment"),
    [
        (Tasting(Halving(H)), Realizable(H)),
        (Tasting(RandomizedHalving(H)), Realizable(H)),
        (Tasting(WeightedMajority(H)), NoisyLabels(H, flip=0.0005)),
        (Tasting(Perceptron()), Separable(3, 0.3)),
        (DeterministicTasting(H), Realizable(H)),
        (Exp4AT(H), NoisyLabels(H, flip=0.1)),
    ],
    ids=name,
)
def test_scores_are_under_a_bound_that_guessing_breaks(learner, environment):
    rounds = 5000
    (bound,) = pair(learner, environment, AppleTasting(), rounds).bounds()
    played = by_hand(learner, environment, 128, rounds=rounds, feedback=AppleTasting())
    finals = {"mistakes": played.loss.sum(1)}
    if bound.metrics != ("mistakes",):
        best = (H.table[:, played.context] != (played.label > 0)).sum(-1).min(0)
        finals.update(best_loss=best, regret=finals["mistakes"] - best)
    scores, *used = (finals[metric] for metric in bound.metrics)
    limit = np.mean(bound.limit(rounds, *used))
    assert (scores.max() if bound.kind == "every game" else scores.mean()) <= limit < 0.3 * rounds


def test_bounds_show_only_where_their_conditions_hold():
    assert not pair(Exp4AT(H), Contrarian(H), AppleTasting(), T).bounds()
    assert not pair(Exp4AT(H), Realizable(H), LabelEfficient(0.5), T).bounds()
    assert not pair(Tasting(Halving(H), 0), Realizable(H), AppleTasting(), T).bounds()
    assert not pair(DeterministicTasting(H), Realizable(H), Delayed(AppleTasting(), 1), T).bounds()


def test_labels_that_fit_no_hypothesis_raise():
    with pytest.raises(ol.GameError, match="no hypothesis fits"):
        transcript(DeterministicTasting(H, 1.0), NoisyLabels(H, flip=0.4), rounds=T, feedback=AppleTasting())


def test_false_positives_and_negatives_are_counted_apart():
    examples = Examples(np.ones((5, 1)), [1, -1, -1, 1, -1])
    for reveal_on, expected in ((1, [3, 3, 0]), (-1, [2, 0, 2])):
        settings = {"key": jax.random.key(0), "feedback": AppleTasting(reveal_on), "metrics": ERRORS}
        scores = ol.play(Tasting(Perceptron(), probability=1), examples, **settings).scores
        assert [scores[metric] for metric in ERRORS] == expected


def test_every_classification_environment_offers_both_kinds_of_error():
    for case in classification.EXAMPLES + linear.EXAMPLES:
        if isinstance(case, ol.Environment):
            assert set(ERRORS) <= {metric.name for metric in case.metrics(case.spec(4))}


def test_every_classifier_can_be_wrapped_even_with_late_labels_and_a_traced_probability():
    def play(learner, probability):
        environment = Realizable(learner.H) if hasattr(learner, "H") else ol.classification.Disjunction(3, literals=1)
        feedback = Delayed(AppleTasting(), 1)
        return ol.play(Tasting(learner, probability), environment, rounds=4, key=jax.random.key(0), feedback=feedback)

    for case in classification.EXAMPLES + linear.EXAMPLES:
        if isinstance(case, ol.Learner):
            assert "mistakes" in jax.eval_shape(lambda probability, case=case: play(case, probability), 0.1).scores


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Tasting(ol.bandits.UCB1()), "needs every label"),
        (lambda: Tasting(Perceptron(), 1.5), "probability must be"),
        (lambda: Exp4AT(H, 1), "eta must be"),
        (lambda: pair(Exp4AT(H), Realizable(H), ol.feedback.Graph(np.zeros((2, 2))), T), "no prediction reveals"),
        (lambda: pair(Tasting(Perceptron()), ol.experts.BernoulliLosses([0.1, 0.2]), None, T), "of its own setting"),
    ],
)
def test_bad_input(build, message):
    with pytest.raises(ValueError, match=message):
        build()
