"""The highest price at which the best plan with a player still beats the best plan without him."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from engine.player import MAX_SALARY, Player
from engine.problem import Problem
from engine.solution import Roster, Solution
from solvers.scoring import CHANCE_NUDGE, COST_NUDGE
from solvers.session import Session
from solvers.task import Task

# In shares of the dearest salary: how finely a proven price and a simulated one are searched.
_EXACT_STEP = 2e-4
_SIMULATED_STEP = 5e-3


@dataclass(frozen=True, slots=True)
class Reservation:
    """``price`` is None if no price makes him worth signing. ``fallback`` is the best plan without him."""

    price: float | None
    is_budget_bound: bool
    is_exact: bool
    fallback: Solution | None


def reservation(
    session: Session, problem: Problem, best: Solution, priced: Callable[[float], Player]
) -> Reservation:
    """``priced`` gives the player at any first-year salary, and ``best`` is the problem's solution."""
    id_ = priced(0.0).id
    listed = problem.by_id[id_].salary
    without = _quick(session, problem.replace(locks=problem.locks - {id_}, bans=problem.bans | {id_}))
    fallback = session.attempt(replace(without, is_thorough=True)) if id_ in best.roster.ids else best
    is_exact = best.status == "optimal"

    # A tie does not beat it. Ranks are nudged, so a tie is what differs by less than the nudges can tell.
    unit, scorer = without.terms.money_unit, without.scorer
    tie = (
        1e-8 * CHANCE_NUDGE
        if scorer.event
        else 1e-3 * COST_NUDGE * unit
        if problem.objective == "cost"
        else 1e-9
    )
    to_beat = _rank(without, fallback.roster) + tie if fallback else -math.inf
    locked = problem.replace(locks=problem.locks | {id_}, bans=problem.bans - {id_})

    def at(price: float) -> Task:
        return replace(
            _quick(session, locked.with_player(priced(price))),
            rival=fallback.roster if fallback else None,
            on_trial=id_,
        )

    def winner(price: float) -> Roster | None:
        solution = session.attempt(task := at(price), fallback.score if fallback else -math.inf)
        return solution.roster if solution and _rank(task, solution.roster) > to_beat else None

    def stretch(roster: Roster, low: float, high: float) -> float:
        """The most that this roster could pay him and still win. It takes no solve."""
        while high - low > step / 20:
            task = at(middle := (low + high) / 2)
            wins = task.allows(task.genome(roster)) and _rank(task, roster) > to_beat
            low, high = (middle, high) if wins else (low, middle)
        return low

    step = unit * (_EXACT_STEP if is_exact else _SIMULATED_STEP)
    low, high = listed, _ceiling(without, priced)
    is_chosen = id_ in best.roster.ids and _rank(at(listed), best.roster) > to_beat
    if (roster := best.roster if is_chosen else winner(listed)) is None:
        low, high = 0.0, min(listed, high)
        if (roster := winner(0.0)) is None:
            return Reservation(None, False, is_exact, fallback)
    low, check_next = stretch(roster, low, high), False
    while high - low > step:
        # After a miss the answer is often in hand already, which one probe just above it proves.
        probe = low + step if check_next else (low + high) / 2
        if found := winner(probe):
            low, check_next = stretch(found, probe, high), False
        else:
            high, check_next = probe, not check_next
    grain = 10.0 ** math.floor(math.log10(step))
    beyond = at(min(low + 2 * step, high + step))
    is_budget_bound = beyond.maximise(beyond.terms.zero).point is None
    return Reservation(math.floor(low / grain) * grain, is_budget_bound, is_exact, fallback)


def _quick(session: Session, problem: Problem) -> Task:
    return replace(session.task(problem), is_thorough=False)


def _rank(task: Task, roster: Roster) -> float:
    """The roster's score with ties broken, or minus infinity if it misses the chance constraint."""
    scores = task.scorer(task.genome(roster)[None])
    return (
        float(scores.rank[0]) if scores.chance[0] >= (task.problem.min_probability or 0) - 1e-7 else -math.inf
    )


def _ceiling(task: Task, priced: Callable[[float], Player]) -> float:
    """A price that no legal roster can pay."""
    problem, terms = task.problem, task.terms
    savings = -float(terms.spends[0].items.clip(max=0).sum())
    room = min((problem.budget + savings) / problem.remaining, problem.finances.cap or math.inf)
    # A back-loaded contract reaches the limit on any one salary first.
    steepest = max((year.salary for year in priced(1.0).future), default=1.0)
    return min(room + terms.money_unit * _SIMULATED_STEP, 0.9 * MAX_SALARY / max(steepest, 1.0))
