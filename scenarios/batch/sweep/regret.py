"""Each plan under each variation: the club makes the plan's moves, then fields its best roster."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import product

from engine.model.errors import InfeasibleError
from engine.model.legality import money_faults, violations
from engine.model.money.accounts import Accounts, accounts, weighed_cost
from engine.model.money.finances import Finances
from engine.model.problem import Problem
from engine.model.solution import Pick, Roster
from engine.progress import report
from engine.simulation import chances
from scenarios.batch.runner import Failure, Runner, fingerprint
from scenarios.batch.sweep.findings import Regret, SweepPlan
from scenarios.batch.sweep.solving import BestRoster, ExpectedSeason, solve_and_simulate

MAX_PAIRS = 1_000_000

# Plans under one variation share their draws, so differences between them need fewer seasons than levels do.
_NUM_SEASONS = 20_000
_MOST_AUDITED = 16
_EVENTS = {"win-target": "probability", "playoffs": "playoff_odds", "title": "title_odds"}

_Audit = tuple[Roster, Accounts, list[str]]  # a plan's roster, its books, and the rules that it breaks


@dataclass(frozen=True)
class SolvedVariation:
    """A variation that has a plan."""

    name: str
    problem: Problem
    seed: int
    best: BestRoster
    plan: SweepPlan


def seated(problem: Problem, found: BestRoster, trades: tuple[str, ...]) -> Roster:
    picks = tuple(Pick(problem.by_id[id_], slot) for id_, slot in found.seats)
    reserves = tuple(problem.by_id[id_] for id_ in found.reserves)
    return replace(found.decisions, picks=picks, trades=trades, reserves=reserves)


def regrets(
    runner: Runner, variations: Sequence[SolvedVariation], plans: Sequence[SweepPlan]
) -> tuple[Regret, ...]:
    """Variations that differ only in money share one *world*, in which each plan is played once."""
    worlds: dict[str, tuple[Problem, int]] = {}
    world_of = []
    for variation in variations:
        world = _without_money(variation.problem), variation.seed
        world_of.append(key := fingerprint(world))
        worlds.setdefault(key, world)
    missing = {(key, plan): _missing(worlds[key][0], plan) for key, plan in product(worlds, plans)}
    pairs = [pair for pair, reason in missing.items() if reason is None]
    jobs = (
        partial(solve_and_simulate, _after(worlds[key][0], plan), "auto", worlds[key][1], _NUM_SEASONS)
        for key, plan in pairs
    )
    played = dict(
        zip(pairs, runner.map("Playing each plan in each variation", jobs, len(pairs)), strict=True)
    )

    cells: list[Regret] = []
    audits = lru_cache(_MOST_AUDITED)(lambda _: dict[SweepPlan, _Audit]())
    for done, (variation, key) in enumerate(zip(variations, world_of, strict=True)):
        report("Working out regret", done, len(variations))
        outcomes = {plan: played.get((key, plan)) or Failure(missing[key, plan] or "") for plan in plans}
        unlimited = variation.problem.replace(budget=math.inf)
        cells += _under(variation, outcomes, unlimited, audits((key, fingerprint(unlimited))))
    return tuple(sorted(cells, key=lambda cell: cell.plan))


def _has_options(problem: Problem) -> bool:
    """Whether the club can save money by letting a man go."""
    return any(player.is_undecided and player.kind != "pre-arbitration" for player in problem.players)


def _without_money(problem: Problem) -> Problem:
    """Once the moves are made, money bears on who plays only through a cap, a floor, and whom the club keeps."""
    finances, players = problem.finances, problem.players
    # Where odds are simulated, the roster with the most WAR stands in for a search among the club's own.
    event = chances.objective_event(problem) or chances.constrained_event(problem)
    objective = event if event and chances.has_closed_form(problem) else "wins"
    if problem.at_stake and objective != problem.objective and finances.future_weight:
        finances = replace(finances, future_weight=None)  # it is in another objective's units
    is_unlimited = finances.cap is None and finances.floor is None and problem.rules.sunk_salaries
    if is_unlimited and not _has_options(problem):
        at_stake = {player.id for player in problem.at_stake}
        players = tuple(
            player if player.id in at_stake else replace(player, salary=0.0, deferred=0.0, future=())
            for player in players
        )
        finances = replace(finances, tax=None, payroll_limits=()) if at_stake else Finances(future_weight=0.0)
    return problem.replace(
        players=players,
        budget=problem.budget if _has_options(problem) else math.inf,
        objective=objective,
        min_probability=None,
        signing_hurdle=0.0,
        finances=replace(finances, max_guarantee=None),
        # The moves settle these, so they are checked against the variation afterwards.
        groups=[group for group in problem.groups if group.status is None],
        max_moves=None,
    )


def _missing(world: Problem, plan: SweepPlan) -> str | None:
    for id_, name in zip(plan.signings, plan.names, strict=True):
        if id_ not in world.by_id or world.by_id[id_].status == "trade" or id_ in world.bans:
            return f"{name} is not to be had"
    known = {trade.name for trade in world.trades}
    return next((f"the trade {name} is not on offer" for name in plan.trades if name not in known), None)


def _after(world: Problem, plan: SweepPlan) -> Problem:
    """The club once it has made the plan's moves. It takes no other player from the market."""
    trades = [trade for trade in world.trades if trade.name in plan.trades]
    arriving = {*plan.signings, *(id_ for trade in trades for id_ in trade.receive)}
    leaving = {id_ for trade in trades for id_ in trade.send}
    # Where cuts may have to pay for the moves, the signings stay new money, and the trades come off the budget.
    held, budget = arriving, world.budget
    if _has_options(world):
        held = arriving - set(plan.signings)
        pay = sum(world.by_id[id_].pay for id_ in held) - sum(world.by_id[id_].pay for id_ in leaving)
        budget = max(budget - world.remaining * pay - sum(trade.cash for trade in trades), 0.0)
    players = [
        replace(player, status="own", is_settled=True) if player.id in held else player
        for player in world.players
        if player.id in arriving or (player.status in ("own", "replacement") and player.id not in leaving)
    ]
    ids = {player.id for player in players}
    locks = (world.locks | set(plan.signings)) & ids
    return world.replace(players=players, budget=budget, trades=(), locks=locks, bans=world.bans & ids)


def _under(
    variation: SolvedVariation,
    outcomes: dict[SweepPlan, BestRoster | InfeasibleError | Failure],
    unlimited: Problem,
    audits: dict[SweepPlan, _Audit],
) -> Iterator[Regret]:
    """``audits`` are of the ``unlimited`` problem, so variations that differ only in their budget share them."""
    problem, name, own = variation.problem, variation.name, variation.best
    own_books = accounts(problem, seated(problem, own, own.trades))
    best = _value(variation, own.outlook, own_books)
    # The own plan was played twice. Its long simulation gives the level, and its short one the differences.
    again = outcomes[variation.plan]
    anchor = again.outlook if isinstance(again, BestRoster) else own.outlook
    for plan, found in outcomes.items():
        if plan is variation.plan:
            yield Regret(plan.number, name, 0.0, 0.0, own_books.spend, own.outlook)
            continue
        if not isinstance(found, BestRoster):
            reason = found.error if isinstance(found, Failure) else _conflict(found)
            yield Regret(plan.number, name, broken=reason)
            continue
        if plan not in audits:
            roster = seated(problem, found, plan.trades)
            audits[plan] = roster, accounts(problem, roster), violations(unlimited, roster)
        (roster, books, faults), outlook = audits[plan], found.outlook.moved(anchor, own.outlook)
        overspent = money_faults(problem, roster) if books.spend > problem.budget else ()
        broken = [*overspent, *faults, *_too_risky(problem, outlook)]
        if broken:
            yield Regret(plan.number, name, None, None, books.spend, outlook, broken[0])
        else:
            # Another plan can do better on the raw figure, through noise or signings under the hurdle.
            regret = max(best - _value(variation, outlook, books), 0.0)
            wins_regret = max(own.outlook.expected_wins - outlook.expected_wins, 0.0)
            yield Regret(plan.number, name, regret, wins_regret, books.spend, outlook)


def _too_risky(problem: Problem, outlook: ExpectedSeason) -> list[str]:
    event = chances.constrained_event(problem)
    if event and (chance := getattr(outlook, _EVENTS[event])) < problem.min_probability:
        return [f"its chance of {chance:.1%} is under min_probability"]
    return []


def _value(variation: SolvedVariation, outlook: ExpectedSeason, books: Accounts) -> float:
    """The variation's objective, less what it charges for the later years of contracts."""
    objective = variation.problem.objective
    gain = -books.spend if objective == "cost" else getattr(outlook, _EVENTS.get(objective, "expected_wins"))
    return float(gain - variation.best.future_weight * weighed_cost(variation.problem, books))


def _conflict(error: InfeasibleError) -> str:
    return f"no roster with these moves is legal: {'; '.join(error.conflict)}"
