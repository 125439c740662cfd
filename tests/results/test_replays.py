"""Replays, and the learners' diagnostics, against the rules worked out again from the transcript."""

import re
import types

import jax
import jax.numpy as jnp
import numpy as np
import psutil
import pytest
from scipy.special import logsumexp

import oljax as ol
from oljax import classification, experts
from oljax.core.pairing import pair
from oljax.core.transcripts import Transcript, transcript_bytes
from oljax.results.transcripts import as_dataset
from oljax.testing.conformance import usual_environment
from tests.examples import MEANS
from tests.test_catalogue import LEARNER_CASES, name

LOSSES = experts.BernoulliLosses(MEANS)


@pytest.fixture(scope="module")
def swept():
    learners = {"hedge": experts.Hedge(ol.sweep([0.1, 0.7])), "other": experts.Hedge(2.0)}
    return ol.simulate(learners, LOSSES, rounds=300, games=8, metrics=["regret", "loss"])


def before_each_round(values):
    return np.cumsum(values, axis=0) - values


def test_a_replay_follows_hedges_rule_and_ends_on_the_final_value(swept):
    replay = swept.replay("hedge", game=5, eta=np.float32(0.7))
    logs = -0.7 * before_each_round(replay.losses.values.astype(float))
    assert replay.probabilities.dims == replay.weights.dims == ("round", "action_name")
    np.testing.assert_allclose(replay.probabilities, np.exp(logs - logsumexp(logs, 1, keepdims=True)), atol=1e-5)
    np.testing.assert_allclose(replay.log_potential, logsumexp(logs, 1) - np.log(3), rtol=1e-5, atol=1e-6)
    np.testing.assert_array_equal(replay.loss, replay.losses.values[np.arange(300), replay.action])
    np.testing.assert_array_equal(replay.total_loss, np.cumsum(replay.loss))
    np.testing.assert_array_equal(replay.revealed_losses, replay.losses)
    assert replay.regret.sel(round=300) == swept.final().sel(learner="hedge", eta=0.7, game=5)


@pytest.mark.parametrize("metric", ["regret", "loss"])
def test_the_worst_game_is_found_and_an_ignored_sweep_needs_no_value(swept, metric):
    replay = swept.replay("other", game="worst", metric=metric)
    assert replay[replay.attrs["metric"]][-1] == swept.final(metric).sel(learner="other").max()


def test_a_long_transcript_prints_its_ends_and_selections_still_print(swept):
    replay = swept.replay("other", game=1)
    lines = repr(replay).splitlines()
    assert lines[0] == "other against BernoulliLosses, game 1"
    assert [lines[row].split()[0] for row in (4, 23, 24, 25, 44)] == ["1", "20", "...", "281", "300"]
    assert "260 rounds are left out" in lines[-1]
    assert "<table>" in replay._repr_html_()
    for part in (replay.sel(round=3), replay.mean(), replay[["loss"]], replay.where(replay.loss > 0)):
        assert "loss" in repr(part)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({}, ValueError, "learner must be one of 'hedge', 'other'"),
        ({"learner": "hedge"}, TypeError, "choose one, as in eta=0.1"),
        ({"learner": "hedge", "eta": 0.2}, ValueError, "eta must be one of 0.1, 0.7"),
        ({"learner": "other", "rate": 1}, TypeError, "no sweep named 'rate'"),
        ({"learner": "other", "game": 8}, ValueError, "at most 7"),
        ({"learner": "other", "game": "best"}, ValueError, "'worst'"),
    ],
)
def test_bad_choices(swept, arguments, error, message):
    with pytest.raises(error, match=message):
        swept.replay(**arguments)


def test_a_transcript_too_large_for_memory_is_refused(swept, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: types.SimpleNamespace(total=50_000))
    with pytest.raises(ValueError, match="transcript of 300 rounds needs"):
        swept.replay("other")


def test_soas_version_space_and_dimension_are_those_of_the_rows_that_fit():
    table = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1], [0, 1, 1, 0], [0, 0, 0, 0]])
    H = ol.classes.HypothesisClass(table)
    replay = ol.simulate(classification.SOA(H), classification.MistakeTree(H), rounds=4, games=1).replay()
    for t in range(4):
        now = replay.isel(round=t)
        assert now.version_space_size == len(table)
        assert now.votes_for_positive == table[:, int(now.context)].sum()
        assert now.littlestone_dimension == ol.theory.littlestone_dimension(ol.classes.HypothesisClass(table))
        table = table[table[:, int(now.context)] == (int(now.label) > 0)]
    assert replay.mistakes[-1] == replay.littlestone_dimension[0] == 2
    printed = [line.split()[2:4] for line in repr(replay).splitlines()[4:8]]
    signs = np.column_stack([2 * replay.action - 1, replay.label])
    assert printed == [[f"{sign:+.0f}" for sign in row] for row in signs]
    assert "+1" in {label for _, label in printed}


@pytest.mark.parametrize(
    ("names", "first", "second"),
    [
        (None, "[0 1 2 ...]", "[0 1 2 ... 7: 7]"),
        (list("abcdefghij"), "[0 1 2 ...]", "[0 1 2 ... h: 7]"),
        (list("abcdefgh"), "[0 1 2 3 4 5 6 7]", "[0 1 2 3 4 5 6 7]"),
    ],
)
def test_a_printed_vector_keeps_the_entry_that_was_played(names, first, second):
    actions, losses = np.array([2, 7]), np.tile(np.arange(10.0 if names is None else len(names)), (2, 1))
    transcript = Transcript(None, None, actions, actions * 1.0, losses, None, {}, {}, {})
    replay = as_dataset(transcript, names, {}, {"learner": "a", "environment": "b", "game": 0, "metric": "loss"})
    assert re.findall(r"\[.*\]", repr(replay)) == [first, second]
    assert re.findall(r"\[.*\]", repr(replay.isel(action_name=[7, 1]))) == ["[7 1]"] * 2


def test_doubling_shows_the_rate_of_the_epoch_in_progress():
    game = ol.play(experts.Doubling(experts.Hedge()), LOSSES, rounds=8, key=jax.random.key(0), record=True)
    starts = np.array([1, 2, 2, 4, 4, 4, 4, 8])
    np.testing.assert_array_equal(game.transcript.diagnostics["epoch_start"], starts)
    np.testing.assert_allclose(game.transcript.diagnostics["eta"], np.sqrt(8 * np.log(3) / starts), rtol=1e-6)


def test_the_size_of_a_round_counts_every_array():
    # Three each of probabilities, losses, revealed losses and total losses; an action, a loss and the regret.
    game = pair(experts.FollowTheLeader(), LOSSES, None, 5).game(["regret"])
    assert transcript_bytes(game) == 15 * jnp.zeros(()).itemsize


@pytest.mark.parametrize("case", LEARNER_CASES, ids=name)
def test_every_learner_can_be_recorded(case):
    learner, environment, feedback = (*case, None, None)[:3]
    assert transcript_bytes(pair(learner, environment or usual_environment(learner), feedback, 4).game([])) > 0


def test_large_counts_are_printed_in_full():
    result = ol.simulate(ol.bandits.Greedy(), ol.bandits.BernoulliRewards([1.0, 0.0]), rounds=1236, games=1)
    assert "[1234 1]" in str(result.replay())
