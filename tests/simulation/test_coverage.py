"""95% intervals hold the exact mean in 93% to 97% of seeds."""

import dataclasses

import numpy as np

import oljax as ol

SEEDS, ROUNDS, MEANS = 1000, 10, [0.6, 0.4]
EXACT = {"greedy": 0.7662241296, "ucb1": 0.8350511104}  # by dynamic programming, with ties drawn uniformly
# Greedy's standard deviation is 0.673, which puts this tolerance on the edge between two looks and three: the choice
# to stop then depends on the sample, as it must for the test to show any bias.
SETTINGS = {"rounds": ROUNDS, "games": 4096, "tolerance": 0.02916, "checkpoints": 1, "workers": 1}


def first(result, games):
    """More games extend the same draws, so this is the run of a fixed number of games."""
    return dataclasses.replace(result, games=games, scores={k: each.first(games) for k, each in result.scores.items()})


def covers(result):
    truth = np.array([EXACT["greedy"], EXACT["ucb1"], EXACT["greedy"] - EXACT["ucb1"]])
    frames = result.summary(), result.compare("greedy", "ucb1")
    low, high = (np.concatenate([frame[end] for frame in frames]) for end in ("ci_low", "ci_high"))
    return (low <= truth) & (truth <= high)


def test_intervals_cover_the_exact_values_with_a_tolerance_and_without():
    learners, bandit = {"greedy": ol.bandits.Greedy(), "ucb1": ol.bandits.UCB1()}, ol.bandits.BernoulliRewards(MEANS)
    covered, played = 0, set()
    for seed in range(SEEDS):
        result = ol.simulate(learners, bandit, seed=seed, **SETTINGS)
        covered += np.array([covers(result), covers(first(result, 256))])
        played.add(result.games)
    assert len(played) == 2
    assert ((covered >= 0.93 * SEEDS) & (covered <= 0.97 * SEEDS)).all(), covered
