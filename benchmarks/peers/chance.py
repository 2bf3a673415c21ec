"""The proven best chance of a win target, against SCIP."""

import math
from functools import partial
from statistics import median
from typing import Any

from scipy.special import ndtr

from benchmarks.harness import Row, Unavailable, cpu_timed
from benchmarks.support.pools import henderson_problem
from engine.model.problem import Problem
from solvers import solve

_SEEDS = range(5)
_SCIP_SECONDS = 25


def _scip(problem: Problem) -> tuple[float, bool]:
    """The best chance, and whether SCIP proved it, in the forms and with the settings that suit it best.

    It first finds the most WAR, and then the best roster along the tangent there. For an underdog, Dinkelbach's
    steps from that are convex. For a favourite they are not, and it does better to maximise z directly,
    with z * sd <= margin and with its cuts on.
    """
    try:
        from pyscipopt import SCIP_PARAMSETTING, Model, quicksum
    except ImportError:
        raise Unavailable("install pyscipopt") from None
    model, players, rules = Model(), problem.players, problem.rules
    model.hideOutput()
    model.setParams({"limits/time": _SCIP_SECONDS, "timing/clocktype": 1})  # CPU time
    model.setSeparating(SCIP_PARAMSETTING.OFF)
    model.setHeuristics(SCIP_PARAMSETTING.OFF)
    model.setPresolve(SCIP_PARAMSETTING.FAST)
    picks = [model.addVar(vtype="B") for _ in players]
    fills: list[list[Any]] = [[] for _ in rules.slots]
    for player, pick in zip(players, picks, strict=True):
        mine = {
            row: model.addVar(ub=1)
            for row, slot in enumerate(rules.slots)
            if rules.is_eligible(player, slot, "additive")
        }
        model.addCons(quicksum(mine.values()) == pick)
        for row, fill in mine.items():
            fills[row].append(fill)
    for slot, filling in zip(rules.slots, fills, strict=True):
        model.addCons(quicksum(filling) == slot.count)

    def total(field: str, scale: float = 1.0) -> Any:
        return quicksum(
            getattr(player, field) * scale * pick for player, pick in zip(players, picks, strict=True)
        )

    spreads = []  # of each roster found

    def best_z(goal: Any, known: float | None = None) -> tuple[float, bool]:
        model.setObjective(goal, "maximize")
        if known is not None:  # what the best roster so far gives
            model.setObjlimit(known - 1e-3)
        model.optimize()
        if not model.getNSols():
            return -math.inf, False
        chosen = [player for player, pick in zip(players, picks, strict=True) if model.getVal(pick) > 0.5]
        is_proven = model.getStatus() == "optimal"
        model.freeTransform()
        spreads.append(math.sqrt(sum(p.variance for p in chosen)))
        return (sum(p.war for p in chosen) - needed) / spreads[-1], is_proven

    variances = sorted(player.variance for player in players)
    sd = model.addVar(lb=math.sqrt(sum(variances[:25])), ub=math.sqrt(sum(variances[-25:])))
    needed = (problem.win_target or 0) - rules.standings.baseline
    model.addCons(total("salary", 1e-6) <= problem.budget * 1e-6)
    z, is_proven = best_z(total("war"))
    z = max(z, best_z(total("war") - z / 2 / spreads[-1] * total("variance"))[0])
    if z > 0:
        for choose in (model.setSeparating, model.setHeuristics, model.setPresolve):
            choose(SCIP_PARAMSETTING.DEFAULT)
        score = model.addVar(lb=-10, ub=10)
        model.addCons(sd * sd == total("variance"))
        model.addCons(score * sd + needed <= total("war"))
        found, is_proven = best_z(score, z)
        return float(ndtr(max(z, found))), is_proven
    model.addCons(sd * sd <= total("variance"))
    while is_proven:
        found, is_proven = best_z(total("war") - z * sd, needed)
        if found <= z + 1e-7:
            break
        z = found
    return float(ndtr(z)), is_proven


def run() -> list[Row]:
    solve(henderson_problem(100, 0), "milp")  # loads the solver
    rows = []
    for side, target in (("favourite", 85), ("underdog", 100)):
        ours, theirs, agree, proofs = [], [], True, 0
        for seed in _SEEDS:
            problem = henderson_problem(200, seed, objective="win-target", win_target=target)
            (took, solution), (scip_took, (chance, is_proven)) = (
                cpu_timed(partial(solve, problem)),
                cpu_timed(partial(_scip, problem)),
            )
            ours.append(took)
            theirs.append(scip_took)
            proofs += is_proven
            agree &= solution.status == "optimal" and -1e-5 < solution.score - chance < (
                1e-5 if is_proven else 1
            )
        work = f"best chance, 200 players, {side}"
        rows.append(
            Row(
                work,
                "SCIP",
                median(ours),
                median(theirs),
                target="30x",
                agree=agree,
                details={"SCIP's proofs": proofs},
            )
        )

    for side, target in (("favourite", 105), ("underdog", 120)):
        ours, linear, agree = [], [], True
        for seed in _SEEDS:
            problem = henderson_problem(2000, seed, objective="win-target", win_target=target)
            took, solution = cpu_timed(partial(solve, problem))
            ours.append(took)
            linear.append(cpu_timed(partial(solve, problem.replace(objective="wins"), "milp"))[0])
            agree &= solution.status == "optimal"
        work = f"best chance, 2,000 players, {side}"
        rows.append(
            Row(
                work,
                "one linear solve of ours",
                median(ours),
                median(linear),
                target="0.33x",
                agree=agree,
            )
        )
    return rows
