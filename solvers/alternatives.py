"""Rosters other than the best: the runners-up, and the frontier of mean against risk."""

from dataclasses import replace

from engine.problem import Problem
from engine.progress import listening, report
from engine.solution import Roster, Solution
from solvers.milp import net_war
from solvers.session import Session, checked

# WAR given up for one unit of variance less. Negative for a club that needs luck.
_AVERSIONS = (2.0, 1.0, 0.6, 0.4, 0.25, 0.15, 0.08, 0.03, 0.0, -0.03, -0.08, -0.15, -0.3, -0.6)


def runners_up(session: Session, problem: Problem, count: int, distance: int = 1) -> list[Solution]:
    """Up to ``count`` solutions, the best first. Any two differ in at least ``distance`` signings or trades."""
    solutions = [session.solve(problem)]
    task = replace(session.task(problem), is_thorough=False)
    while len(solutions) < count:
        report("Finding other plans", len(solutions), count)
        task = replace(task, cuts=(*task.cuts, task.terms.differing(solutions[-1].roster, distance)))
        with listening(None):
            if (solution := session.attempt(task)) is None:
                break
        solutions.append(solution)
    # A search can meet the runners-up out of order.
    return [solutions[0], *sorted(solutions[1:], key=lambda solution: -round(solution.score, 9))]


def mean_risk_frontier(session: Session, problem: Problem) -> list[Roster]:
    """Rosters with the most WAR for their variance, from the safest to the boldest."""
    wins = problem.replace(objective="wins", min_probability=None)
    session.solve(wins)  # explains, if no roster is legal
    task = session.task(wins)
    goal = net_war(task, 1 / problem.finances.dollars_per_win) + task.nudges
    rosters: dict[frozenset[str], Roster] = {}
    for done, aversion in enumerate(_AVERSIONS):
        report("Tracing mean against risk", done, len(_AVERSIONS))
        point = task.maximise(goal - aversion * task.terms.variance).point
        assert point
        roster = task.roster(task.genome(point))
        rosters.setdefault(roster.ids, checked(problem, roster))
    return list(rosters.values())
