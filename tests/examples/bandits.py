from oljax import bandits, feedback
from tests.examples import MEANS

_WITH_ARGUMENTS = {
    "IndexPolicy": bandits.IndexPolicy(lambda arms, t, c: arms.means + c / arms.pulls, c=2),
    "ExploreThenCommit": bandits.ExploreThenCommit(pulls=1),
    "SlidingWindowUCB": bandits.SlidingWindowUCB(window=3),
}
LEARNERS = [_WITH_ARGUMENTS.get(name) or getattr(bandits, name)() for name in bandits.stochastic.__all__]
EXAMPLES = [
    *((learner, bandits.BernoulliRewards(MEANS), feedback.Bandit()) for learner in LEARNERS),
    bandits.BernoulliRewards(MEANS),
]
