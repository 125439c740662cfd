"""The dimensions of a class. A repeated row counts once."""

from fractions import Fraction

import numpy as np

from oljax.classes.base import MAX_ERRORS, Hypotheses, check_class
from oljax.classes.line import Thresholds
from oljax.core import checks
from oljax.theory import shattering
from oljax.theory.bitsets import as_ints
from oljax.theory.budget import DEFAULT_BUDGET, BudgetExceeded, check_budget, working
from oljax.theory.solvers import littlestone_range, pay_for_table, solvers_within


def littlestone_dimension(
    H: Hypotheses, *, errors: int = 0, budget: int = DEFAULT_BUDGET, progress: bool | None = None
) -> int:
    """The mistakes that the best deterministic learner can be forced to make (Littlestone 1988).

    It is the greatest depth of a complete tree of points in which some hypothesis labels every path, with at most
    `errors` errors.

    >>> H = ol.classes.thresholds(7)
    >>> ol.theory.littlestone_dimension(H), ol.theory.littlestone_dimension(H, errors=1)
    (3, 5)
    """
    errors, form = checks.count("errors", errors, 0, MAX_ERRORS), check_class(H).closed_form
    with working("the Littlestone dimension", budget, progress) as work:
        if form is not None and not errors:
            return int(form.littlestone(H.size))
        work.lower, work.upper = littlestone_range(H, errors)
        if work.lower == work.upper:
            return work.lower
        solver = solvers_within(work, H, errors)
        return solver.littlestone.dimension(solver.states.start, work)


def randomized_littlestone_dimension(
    H: Hypotheses,
    *,
    errors: int = 0,
    rounds: int | None = None,
    budget: int = DEFAULT_BUDGET,
    progress: bool | None = None,
) -> Fraction:
    """The expected mistakes that the best randomized learner can be forced to make (Filmus et al. 2023).

    The best hypothesis errs at most `errors` times. With `rounds`, it is the value of the realizable game that long.

    >>> ol.theory.randomized_littlestone_dimension(ol.classes.thresholds(10))
    Fraction(27, 16)
    """
    errors, form = checks.count("errors", errors, 0, MAX_ERRORS), check_class(H).closed_form
    depth = None if rounds is None else checks.count("rounds", rounds)
    if errors and depth is not None:
        raise ValueError("give errors or rounds, not both: with errors, the dimension is a supremum over horizons")
    with working("the randomized Littlestone dimension", budget, progress) as work:
        if form is not None and not errors:
            return Fraction(form.randomized(H.size if depth is None else min(H.size, form.most_leaves(depth))))
        try:
            solver = solvers_within(work, H, errors)
            return solver.randomized.dimension(solver.states.start, work, depth)
        except BudgetExceeded as error:
            lower, upper = _littlestone_bounds(H, errors, check_budget(budget) // 10 + 1)
            half = max(Fraction(min(lower, depth or lower), 2), errors)
            raise BudgetExceeded(error.quantity, half, min(error.upper, upper), error.budget) from None


def _littlestone_bounds(H: Hypotheses, errors: int, budget: int) -> tuple[int, int]:
    """The randomized dimension lies between half of the deterministic one and all of it."""
    try:
        return (littlestone_dimension(H, errors=errors, budget=budget, progress=False),) * 2
    except BudgetExceeded as error:
        return error.lower, error.upper


def vc_dimension(H: Hypotheses, *, budget: int = DEFAULT_BUDGET, progress: bool | None = None) -> int:
    """The size of the largest set of points that receives every labelling.

    >>> ol.theory.vc_dimension(ol.classes.intervals(10))
    2
    """
    with working("the VC dimension", budget, progress) as work:
        if isinstance(H, Thresholds):
            return 1
        work.upper = littlestone_range(H)[1]
        states = solvers_within(work, H).states
        columns = np.ascontiguousarray(H.distinct().table.T)
        work.upper = min(work.upper, shattering.most_shattered(columns))
        work.lower = shattering.greedy_shattered_set(columns, work)
        return shattering.largest_shattered_set(states, work)


def threshold_dimension(H: Hypotheses, *, budget: int = DEFAULT_BUDGET, progress: bool | None = None) -> int:
    """The largest k with hypotheses h_1..h_k and points x_1..x_k such that h_i(x_j) = +1 exactly when i <= j.

    >>> ol.theory.threshold_dimension(ol.classes.thresholds(10))
    10
    """
    H = check_class(H).distinct()
    with working("the threshold dimension", budget, progress) as work:
        if isinstance(H, Thresholds):
            return H.points
        work.upper = min(H.size, H.finite_points())
        pay_for_table(work, H)
        table = H.table
        work.lower = shattering.greedy_staircase(np.ascontiguousarray(table.T), work)
        if work.lower == work.upper:
            return work.lower
        work.spend(2 * (H.size + H.points))
        return shattering.longest_staircase(as_ints(table), as_ints(table.T), work)
