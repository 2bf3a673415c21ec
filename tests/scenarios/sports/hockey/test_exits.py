"""Contracts off the roster. The money is worked out here afresh, without the accounts or the checker."""

import itertools
import math
import random
from dataclasses import replace

import pytest

from engine.model.contract import ContractYear
from engine.model.errors import InfeasibleError
from engine.model.legality import violations
from engine.model.money.accounts import accounts
from engine.model.money.exits import buyout_charges
from engine.model.money.finances import Finances
from engine.model.player import Player
from engine.model.problem import Problem, Trade
from engine.model.rules import Slot
from engine.model.solution import Pick, Roster
from engine.sports.hockey import nhl
from scenarios.sports.hockey.contracts import less_retained
from solvers import Session, solve
from tests.support.brute_force import planned_war, seated_rosters

SLOTS = (Slot("F", 3, ("C", "LW"), optional=1), Slot("D", 1, ("D",)), Slot("G", 1, ("G",)))
RULES = replace(nhl(2023), slots=SLOTS, min_size=0)
PER_WIN, RELIEF, HURDLE = 3e6, 1_150_000, 775_000


def man(id_, position, salary, war, years=1, status="own", **facts):
    future = [ContractYear(salary, war - 0.3 * ahead) for ahead in range(1, years)]
    return Player(id_, id_, (position,), status, salary, war, 1.0, 1200, future=future, **facts)


def charges(player, kind):
    problem = Problem([player], RULES)
    return next((way.charges for way in problem.exits[player.id] if way.kind == kind), None)


@pytest.mark.parametrize(
    ("cap_hit", "base_salaries", "retained", "published"),
    [
        # capfriendly.com/buyout-calculator/jamie-oleksiak, for June 2023
        (4.6e6, (6e6, 5.5e6, 3.75e6), 0, (294_445, 794_445, 2_544_445, *[1_694_445] * 3)),
        # capfriendly.com/buyout-calculator/oliver-ekman-larsson: Vancouver's part, as Arizona had retained 12%
        (
            8.25e6,
            (10.5e6, 8e6, 5.25e6, 5.25e6),
            990_000,
            (146_667, 2_346_667, *[4_766_667] * 2, *[2_126_667] * 4),
        ),
        # puckpedia.com/player/oliver-ekman-larsson/buyout, for 2026-27, in which $1.5M is a signing bonus
        (3.5e6, (1.5e6, 3e6), 0, (2_750_000, 1_250_000, 750_000, 750_000)),
        # Blake Wheeler's real buyout, as Yahoo Sports reported it on 30 June 2023
        (8.25e6, (), 0, (2_750_000, 2_750_000)),
    ],
)
def test_buyouts_match_published_examples(cap_hit, base_salaries, retained, published):
    player = man("him", "D", cap_hit, 0.0, len(published) // 2, age=31, base_salaries=base_salaries)
    assert charges(less_retained(player, retained), "bought-out") == pytest.approx(published, abs=1)


def test_a_man_under_26_in_june_is_bought_out_for_a_third():
    assert charges(man("young", "C", 3e6, 0, age=26.5), "bought-out") == pytest.approx((5e5, 5e5))
    assert charges(man("older", "C", 3e6, 0, age=26.7), "bought-out") == pytest.approx((1e6, 1e6))
    assert buyout_charges([3e6], [0.0], 2 / 3) == (3e6, 0)


def test_the_checker_knows_the_clauses():
    star, goalie = man("star", "G", 9e6, 1, has_no_movement=True), man("other", "G", 1e6, 1)
    problem = Problem([star, goalie], replace(RULES, slots=SLOTS[-1:]), finances=Finances(cap=4e6))
    without = Roster((Pick(goalie, "G"),))
    assert not violations(problem, replace(without, exits=(("star", "bought-out"),)))
    for kind in ("buried", "traded"):
        assert f"star cannot be {kind}" in violations(problem, replace(without, exits=(("star", kind),)))
    assert violations(problem.replace(finances=Finances(cap=3.9e6)), without)
    assert "cannot be moved" in violations(problem.with_player(replace(star, is_settled=True)), without)[0]


def test_the_roster_with_no_signings_pays_for_its_moves_as_a_plan_does():
    men = [man("star", "G", 6e6, 2.0, 6, age=30, has_no_movement=True), man("cheap", "G", 1e6, 2.1)]
    problem = Problem(men, replace(RULES, slots=SLOTS[-1:]), model="additive", finances=Finances(cap=8e6))
    assert Session().no_signings(problem).ids == solve(problem).roster.ids == {"star"}


def test_the_roster_with_no_signings_moves_only_what_the_cap_forces():
    men = [man("dud", "G", 6e6, 0.0, 4, age=30), man("cheap", "G", 1e6, 1.0)]
    rules = replace(RULES, slots=(Slot("G", 2, ("G",), optional=1),))
    problem = Problem(men, rules, model="additive", finances=Finances(cap=8e6, dollars_per_win=PER_WIN))
    assert dict(solve(problem).roster.exits) == {"dud": "bought-out"}
    assert Session().no_signings(problem).ids == {"dud", "cheap"}
    assert Session().no_signings(problem.replace(finances=Finances(cap=4e6))).ids == {"cheap"}


def test_a_long_contract_is_not_bought_out_for_the_discount():
    """He is worth 40% of his pay, and a buyout saves a third of it."""
    dear = Player("dear", "dear", ("G",), "own", 7.5e6, 1.0, 1.0, 1200, age=30, has_no_movement=True)
    men = [replace(dear, future=[ContractYear(7.5e6, 1.0)] * 6), man("free", "G", 4e6, 2.0, status="free")]
    rules, money = replace(RULES, slots=SLOTS[-1:]), Finances(cap=8e6, dollars_per_win=PER_WIN)
    assert solve(Problem(men, rules, model="additive", finances=money)).roster.ids == {"dear"}


def test_a_club_that_only_a_trade_gets_under_the_cap_has_a_roster_with_no_signings():
    men = [
        man("dear", "G", 9e6, 2.0, is_settled=True, has_no_movement=True),
        man("cheap", "G", 1e6, 1.0, status="trade"),
    ]
    rules, trade = replace(RULES, slots=SLOTS[-1:]), Trade("deal", ("dear",), ("cheap",))
    problem = Problem(men, rules, finances=Finances(cap=8e6), trades=[trade])
    assert (solve(problem).roster.ids, Session().no_signings(problem).ids) == ({"cheap"}, {"dear"})


def small_club(seed):
    rng = random.Random(f"exits {seed}")
    men = []
    for number, position in enumerate(["C", "C", "C", "LW", "LW", "D", "D", "G", "G"]):
        status = "trade" if number == 4 else rng.choice(["own", "own", "free"])
        war, years = round(rng.uniform(-0.2, 3), 2), rng.choice([1, 1, 2, 3])
        salary = rng.choice([9e5, round(rng.uniform(1.2e6, 9e6), -4), round(rng.uniform(1.2e6, 9e6), -4)])
        facts = {
            "has_no_movement": rng.random() < 0.3,
            "has_no_trade": rng.random() < 0.3,
            "is_settled": rng.random() < 0.1,
            "base_salaries": [rng.choice([0, 0.5, 1, 1.3]) * salary for _ in range(rng.choice([0, years]))],
        }
        facts = {} if status == "free" else facts
        men.append(
            man(f"p{number}", position, salary, war, years, status, age=rng.choice([22, 25, 31]), **facts)
        )
    men.append(man("hurt", "D", 5e6, 0.0, 2, age=33, is_on_injury_relief=True))
    own = [p.id for p in men[:-1] if p.status == "own"]
    finances = Finances(
        cap=rng.uniform(1.2e7, 3e7),
        floor=rng.choice([None, 1.1e7]),
        payroll_limits=rng.choice([(), (), (2e7,)]),
        dollars_per_win=PER_WIN,
    )
    objective = rng.choice(["wins", "wins", "cost", "playoffs"])
    return Problem(
        men,
        replace(RULES, standings=replace(RULES.standings, playoff_line=60)),
        rng.choice([math.inf, 8e6]),
        "additive" if objective == "playoffs" or rng.random() < 0.7 else "depth",
        objective,
        bans=["hurt", *rng.sample(own, min(len(own), rng.choice([0, 0, 1])))],
        finances=finances,
        trades=[Trade("deal", tuple(own[:1]), ("p4",), cash=rng.choice([0, 1e6, -1e6]))],
        released=rng.choice([(), (), [man("gone", "C", 3e6, 0.0, age=30)]]),
        max_moves=rng.choice([None, None, 2]),
    )


def later_loss(player):
    years = enumerate(player.future, 1)
    return sum((year.salary - PER_WIN * max(year.war, 0)) / 1.05**ahead for ahead, year in years)


def ways_off(player, is_banned):
    """For each: its name, the cap's charges in this season and the next, and its future cost."""
    hit, years, loss = player.salary, 1 + len(player.future), later_loss(player)
    following = hit if years > 1 else 0
    if player.is_on_injury_relief:
        return [("injured", 0, following, loss)]
    ways, left, value = [], max(hit - RELIEF, 0), PER_WIN * max(player.war, 0)
    is_wanted = player.is_settled or player.war >= 2 or value - hit - loss > 0.1 * hit * years
    last_resort = hit * years if is_wanted else 0
    if not player.has_no_movement:
        cost = (loss if player.age < 23.5 else max(loss, 0)) + (
            last_resort + min(left, HURDLE) if left else 0
        )
        ways.append(("buried", left, following, cost))
    if player.status == "own" and not player.is_settled and (left or not ways):
        base = player.base_salaries or [hit] * years
        payment = sum(base) * (1 / 3 if player.age < 26.5 else 2 / 3) / (2 * years)
        cap = [hit - pay + payment for pay in base] + [payment] * years
        cost = sum(charge / 1.05**ahead for ahead, charge in enumerate(cap)) - cap[0] + HURDLE
        is_a_saving = sum(cap) <= sum(hit - PER_WIN * max(year.war, 0) for year in (player, *player.future))
        if cap[0] < hit or not ways:
            ways.append(("bought-out", cap[0], cap[1], cost + (0 if is_a_saving else hit * years)))
        if not (player.has_no_trade or player.has_no_movement):
            cost = loss + max(hit - value, 0) + 0.1 * hit * years + last_resort
            ways.append(("traded", 0, 0, cost + HURDLE))
    return ways or ([("benched", hit, following, loss)] if is_banned else [])


def legal_plans(problem):
    """Each roster with its exits, its payroll and its future cost."""
    limits, own = problem.finances, [p for p in problem.players if p.status == "own"]
    for seated in seated_rosters(problem):
        sent = problem.trades[0].send if seated.trades else ()
        held = [p for p in own if p.id not in sent] + [problem.by_id["p4"]] * len(seated.trades)
        cash = problem.trades[0].cash * len(seated.trades)
        spend = cash + sum(p.salary for p in (*seated.signings, *held)) - sum(p.salary for p in own)
        if seated.ids & problem.bans or spend > problem.budget:
            continue
        off = [p for p in held if p.id not in seated.ids]
        gone = [ways_off(player, True)[1] for player in problem.released]
        for ways in itertools.product(*(ways_off(p, p.id in problem.bans) for p in off)):
            now = cash + sum(p.salary for p in seated.players) + sum(way[1] for way in (*ways, *gone))
            then = sum(p.salary for p in seated.players if p.future) + sum(way[2] for way in (*ways, *gone))
            future = sum(map(later_loss, seated.players)) + sum(way[3] for way in (*ways, *gone))
            moves = len(seated.signings) + len(seated.trades) + sum(way[0] == "traded" for way in ways)
            is_within = (limits.floor or 0) <= now <= limits.cap and all(
                then <= x for x in limits.payroll_limits
            )
            if is_within and moves <= (problem.max_moves or 99):
                exits = tuple((p.id, way[0]) for p, way in zip(off, ways, strict=True))
                yield replace(seated, exits=exits), now, future - sum(map(later_loss, own))


def score(problem, roster, payroll, future, weight):
    war = planned_war(roster, problem.rules, problem.model) - problem.hurdle * len(roster.signings)
    spread = math.sqrt(len(roster.picks) + (problem.rules.standings.luck_sd / 2) ** 2)
    margin = war - (60 - problem.rules.standings.baseline) / 2
    values = {"cost": -payroll, "wins": war, "playoffs": math.erfc(-margin / spread / math.sqrt(2)) / 2}
    return values[problem.objective] - (weight or 0) * future


@pytest.mark.parametrize("seed", range(40))
def test_the_plan_equals_brute_force(seed):
    problem = small_club(seed)
    plans = list(legal_plans(problem))
    if not plans:
        with pytest.raises(InfeasibleError):
            solve(problem)
        return
    for roster, payroll, future in plans[:: 1 + len(plans) // 10]:
        books = accounts(problem, roster)
        assert not violations(problem, roster)
        assert (books.payrolls[0], books.future_net_cost) == pytest.approx((payroll, future), abs=1)
    solution = solve(problem)
    best = max(score(problem, *plan, solution.future_weight) for plan in plans)
    assert solution.score == pytest.approx(best, rel=1e-6, abs=1e-4)
    if seed % 8 == 0:
        assert solve(problem, "evolve").score == pytest.approx(best, rel=1e-6, abs=1e-4)
