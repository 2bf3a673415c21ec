"""Whether separate questions about a real winter get answers that agree, and how close the bounds are."""

from collections import defaultdict
from statistics import median

from benchmarks.harness import Row
from benchmarks.speed.board import is_close
from engine.model.problem import Problem
from hotstove import load_problem
from solvers import Session
from solvers.analysis.runners_up import runners_up
from solvers.analysis.ties import gaps
from solvers.analysis.walk_away import reservations

_CLUBS = ("BOS", "KCA", "SDN", "NYA", "CHN", "CIN", "WAS", "PHI", "SEA", "LAN")
_WINTERS = [(team, season) for season in (2013, 2015) for team in _CLUBS]
_MOST_CHECKED = 3  # of a club's signings, by cold solves: the dearest, the cheapest and the one between


def _check(problem: Problem, found: dict[str, list[float]]) -> None:
    """Each question has a session of its own, as separate commands do."""
    plan = (session := Session()).solve(problem)
    signings = sorted(plan.roster.signings, key=lambda player: player.salary)
    checked = {
        signings[step * (len(signings) - 1) // (_MOST_CHECKED - 1)]
        for step in range(_MOST_CHECKED)
        if signings
    }
    prices = reservations(
        board := Session(),
        problem,
        [p for p in problem.players if p.status == "free" and p.id not in problem.bans],
    )
    found["same"].append(board.solve(problem).roster.signings == plan.roster.signings)
    found["salary"] += [(prices[player.id].price or 0) >= player.salary for player in signings]
    found["close"] += [is_close(problem, player, prices[player.id].price, 0.1, 500_000) for player in checked]

    changes = [problem.replace(bans=problem.bans | {player.id}) for player in checked]
    changes += [problem.replace(budget=share * problem.budget) for share in (0.9, 0.97)]
    others = [prices[player.id].fallback for player in signings] + [
        Session().try_solve(one) for one in changes
    ]
    others += runners_up(Session(), problem, 5)
    behind = gaps(session, problem, plan, [other for other in others if other])
    found["best"].append(all(gap.size >= -gap.error - 1e-9 for gap in behind))
    found["lead"].append(max(-gap.size for gap in behind))
    for name, bounded in (("relaxed", plan), ("hindsight", session.bounded(problem, plan, is_close=True))):
        found[name].append((bounded.bound or 0.0) - plan.score)


def run() -> list[Row]:
    found: dict[str, list[float]] = defaultdict(list)
    for team, season in _WINTERS:
        _check(load_problem(team=team, season=season), found)

    def row(work: str, passes: list, **details: float) -> Row:
        return Row(work, ours=sum(passes), unit=f"of {len(passes)}", details=details)

    def within_two_points(name: str) -> Row:
        points = [100 * gap for gap in found[name]]
        passes = [gap <= 2 for gap in points]
        return row(
            f"clubs whose {name} bound is within 2 points", passes, median=median(points), largest=max(points)
        )

    return [
        row("clubs whose board keeps the plan's signings", found["same"]),
        row("signings whose walk-away price is at least their salary", found["salary"]),
        row("signings taken just below that price and not just above", found["close"]),
        row(
            "clubs where no other plan leads by more than its error",
            found["best"],
            largest=100 * max(found["lead"]),
        ),
        within_two_points("relaxed"),
        within_two_points("hindsight"),
    ]
