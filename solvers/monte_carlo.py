"""Probability objectives and chance constraints that have no closed form.

The MILP proposes rosters along the frontier of mean against risk. They are ranked on common draws and
improved by local moves, which find what a plan cannot see, such as the worth of a good backup.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from engine.chances import Event
from engine.legality import violations
from engine.progress import report
from solvers.milp import least_cost, most_wins, net_war
from solvers.program import Outcome, Point
from solvers.scoring import Genomes
from solvers.search import Search
from solvers.task import Found, Task
from solvers.terms import Linear

_NUM_RUNNERS_UP = 1
_BISECTIONS = 7
# Simulation does not make up this much planned WAR between two well-chosen rosters.
_HOPELESS = 0.4


def solve_by_monte_carlo(task: Task) -> Found | None:
    search = Search(task)

    def find() -> Genomes | None:
        report("Proposing rosters")
        last = _last_plan(task)
        proposals = [task.genome(point) for point in _proposals(search, last)]
        proposals += [] if last is None else [last]
        if not proposals:
            return None
        leaders, _ = search.ranked(np.unique(proposals, axis=0))
        report("Improving the best by simulation")
        leaders = np.vstack([search.climb(leaders[0]), leaders])
        return np.vstack([search.shake(leaders, patience=3 if task.is_thorough else 1), leaders])

    return search.conclude(find)


def _last_plan(task: Task) -> Genomes | None:
    if task.previous is None or not task.previous.ids <= task.terms.index.keys():
        return None
    genome = task.genome(task.previous)
    return genome if task.allows(genome) and not violations(task.problem, task.roster(genome)) else None


def _proposals(search: Search, last: Genomes | None) -> Iterator[Point]:
    task, scorer = search.task, search.scorer
    if scorer.event:
        yield from _along_the_frontier(search, last, scorer.event)
    if scorer.constraint and (boldest := task.maximise(task.terms.war + task.nudges).point):
        yield boldest
        if scorer.event is None:
            yield from _just_strong_enough(search, boldest)


def _along_the_frontier(search: Search, last: Genomes | None, event: Event) -> Iterator[Point]:
    """Optima of the objective's linear approximations, then runners-up that sign other players."""
    task, scorer, terms = search.task, search.scorer, search.task.terms
    has_future = bool(task.weight and terms.future.items.any())

    def linearised(near: Genomes | None) -> Linear:
        """Dollars trade against WAR at the objective's slope, which depends on the roster."""
        rate = 1 / task.problem.finances.dollars_per_win if task.weight else 0.0
        if has_future and near is not None:
            rate = task.weight / max(scorer.gain_per_war(near, event), 1e-4)
        return net_war(task, rate) + scorer.seasons.relief(terms, event) + task.nudges

    if task.rival and not scorer.constraint:
        goal = linearised(rival := task.genome(task.rival))
        level = scorer.total(goal, rival[None])[0] + scorer.planned_war(rival[None])[0]
        yield from filter(None, [task.maximise(goal, cutoff=level - _HOPELESS).point])
        return
    for _ in range(3 if has_future else 1):
        if (point := task.maximise(goal := linearised(last)).point) is None:
            return
        yield point
        last = task.genome(point)
    # The last plan, where there is one, already gives the local moves a second place to start from.
    if task.previous or not task.is_thorough:
        return

    # To second order, variance is worth half the curve's curvature over its slope, in WAR.
    three = np.array([last] * 3)
    ((low, middle, high),) = scorer.chances(
        three, scorer.planned_war(three), [(event, np.array([-2.0, 0, 2]))]
    )
    taste = float(np.clip((high - 2 * middle + low) / max(high - low, 1e-12) / 2, -0.2, 0.2))
    goal += taste * terms.variance
    cuts: list[Linear] = []
    for _ in range(1 + _NUM_RUNNERS_UP):
        if task.clock.has_run_out or (proposal := task.maximise(goal, cuts).point) is None:
            break
        yield proposal
        cuts.append(terms.differing(task.roster(task.genome(proposal)), 1))


def _just_strong_enough(search: Search, boldest: Point) -> Iterator[Point]:
    """For a linear objective: bisects on the least planned WAR that meets the chance constraint."""
    task = search.task
    optimise = least_cost if task.problem.objective == "cost" else most_wins
    low, high, needed = -math.inf, boldest.war, -1e6
    for _ in range(1 + _BISECTIONS):

        def strong(
            goal: Linear, rows: Sequence[Linear] = (), cutoff: float = -math.inf, war: float = needed
        ) -> Outcome:
            return task.maximise(goal, (*rows, (-1.0 * task.terms.war).plus(war)), cutoff)

        if task.clock.has_run_out or (point := optimise(task, strong).point) is None:
            return
        yield point
        if search.fitness(task.genome(point)[None])[0, 0] < 0:
            low = point.war
        elif low == -math.inf:
            return
        else:
            high = needed
        needed = (low + high) / 2
