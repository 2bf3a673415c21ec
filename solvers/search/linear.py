"""Linear objectives, proven: the most wins, or the least cost."""

import math
from dataclasses import replace

from engine.model.notes import Note, dollars
from solvers.forms import PRICE_NUDGE, each_as_largest
from solvers.milp.highs import MilpResult
from solvers.prepared import Maximiser, PreparedProblem, SolverResult
from solvers.scoring import COST_NUDGE

# With more players than this, there are too many sums of salaries to try them all against a floor.
_FEW_PLAYERS = 24
_NEAR_FLOOR = 0.001  # of the floor


def most_wins(prepared: PreparedProblem, maximise: Maximiser, cutoff: float = -math.inf) -> MilpResult:
    """The outcome's bound, like ``cutoff``, is a score."""
    share = prepared.problem.remaining
    # The nudges lower a roster's value a little, and must not hide one that just beats the cutoff.
    outcome = maximise(prepared.net_war() + prepared.tie_breaks, cutoff=cutoff / share - 100 * PRICE_NUDGE)
    return MilpResult(outcome.point, outcome.bound * share, outcome.is_proven)


def least_cost(prepared: PreparedProblem, maximise: Maximiser) -> MilpResult:
    """Cost is the largest of a few lines, one for each tax tier, so each tier is searched in turn."""
    forms, unit = prepared.forms, prepared.forms.money_unit
    best, is_proven = MilpResult(None, -math.inf), True
    tie_breaks = COST_NUDGE * forms.war + forms.prefer_fewer_changes(prepared.previous)
    for cost, in_tier in each_as_largest(forms.costs):
        goal = (-1 / unit) * (cost + prepared.future_weight * forms.future_cost) + tie_breaks
        outcome = maximise(goal, in_tier, cutoff=best.bound if best.is_proven else -math.inf)
        is_proven &= outcome.is_proven
        if outcome.point and (best.point is None or outcome.bound > best.bound):
            best = outcome
    return MilpResult(best.point, best.bound * unit if is_proven else math.inf, is_proven)


def best_linear(prepared: PreparedProblem, maximise: Maximiser, cutoff: float = -math.inf) -> MilpResult:
    if prepared.problem.objective == "cost":
        return least_cost(prepared, maximise)
    return most_wins(prepared, maximise, cutoff)


def _near_the_floor(prepared: PreparedProblem) -> SolverResult | None:
    """The most wins for hardly more than the least cost, where only this season's pay counts and a floor sets it."""
    forms, problem, unit = prepared.forms, prepared.problem, prepared.forms.money_unit
    floor, has_future = problem.finances.floor, prepared.future_weight and forms.has_future
    if problem.objective != "cost" or not floor or has_future or len(problem.players) <= _FEW_PLAYERS:
        return None
    (shortfall,) = next(limit.excesses for limit in forms.limits if limit.name == "floor")
    if unit * prepared.upper_bound((1 / unit) * shortfall) < -(margin := _NEAR_FLOOR * floor):
        return None
    least = max(-unit * prepared.upper_bound((-1 / unit) * cost) for cost in forms.costs)
    rows = [cost.plus(-least - margin) for cost in forms.costs]
    if not (
        point := prepared.maximise(forms.war + forms.prefer_fewer_changes(prepared.previous), rows).point
    ):
        return None
    words = f"The floor sets the cost, so this is the best roster within {dollars(margin)} of the least."
    return SolverResult(
        "milp", prepared.genome(point), bound=-least, notes=(Note(words, "solver", "notice"),)
    )


def solve_linear(prepared: PreparedProblem, cutoff: float = -math.inf) -> SolverResult | None:
    if found := _near_the_floor(prepared):
        return found
    return prepared.result("milp", best_linear(prepared, prepared.maximise, cutoff))


def weight_in_wins(prepared: PreparedProblem) -> float:
    """The weight on the future for the most wins, in place of a probability: it is turned into a typical club's WAR."""
    finances, gain = prepared.problem.finances, max(prepared.typical_gain_per_win, 1e-4)
    return 1 / finances.dollars_per_win if finances.future_weight is None else finances.future_weight / gain


def solve_for_wins(prepared: PreparedProblem) -> SolverResult | None:
    problem = prepared.problem
    found = solve_linear(replace(prepared, future_weight=weight_in_wins(prepared)))
    words = f"milp maximised expected {problem.rules.standings.unit}, not the objective {problem.objective}."
    return found and SolverResult("milp", found.genome, notes=(Note(words, "solver", "warning"),))
