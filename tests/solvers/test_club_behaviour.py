"""What a general manager expects of a plan for his own players, and of the weight on the future."""

from dataclasses import replace

import pytest

from benchmarks.support.pools import synthetic_players
from engine.league import typical_league
from engine.model.contract import ContractYear
from engine.model.errors import InputError
from engine.model.money.accounts import accounts
from engine.model.money.finances import Finances, Tax, TaxSeason
from engine.model.problem import Problem
from engine.model.rules import Role, Slot, replacement_players
from engine.model.solution import Pick, Roster
from engine.simulation.allocation import allocate
from engine.simulation.rivalry import rival_credits
from engine.simulation.seasons import simulate_roster
from engine.sports.baseball import competitive_balance_tax, mlb
from scenarios.build.stages import build_problem
from scenarios.schema.scenario import Scenario
from solvers import Session, solve
from solvers.forms import LinearForms
from tests.support.brute_force import player
from tests.support.club_decisions import TINY

SOLVERS = ["milp", "chance", "evolve"]
LEAGUE = typical_league(2015)


def own(id_, positions, war, **fields):
    return player(id_, positions, war, status="own", **fields)


CORE = (own("c", "C", 3), own("sp", "SP", 3), own("first", "1B", 2))


def with_ability(ability):
    ours = (replace(club, ability=ability) if club.team == LEAGUE.club else club for club in LEAGUE.clubs)
    return replace(LEAGUE, clubs=tuple(ours))


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("most", [None, 5])
def test_a_dear_option_pays_for_a_better_man_and_a_cheap_spare_is_kept(solver, most):
    held = (
        own("option", "SP", 1, salary=1.1e7, kind="club-option", buyout=1e6),
        own("spare", "RP", 0, kind="pre-arbitration"),
    )
    men = (CORE[0], CORE[2], *held, player("ace", "SP", 4, 1e7))
    problem = Problem(men, replace(TINY, reserve_list=most), 0, objective="win-target", win_target=56)
    roster = solve(problem, solver).roster
    assert (roster.declined, roster.released, roster.signings) == (("option",), (), men[-1:])
    assert accounts(problem, roster).spend == 0
    assert solve(problem.replace(locks=["option"]), solver).roster.declined == ()


def test_reserves_and_call_ups_fill_what_is_left_in_the_plan_and_in_seasons():
    starter, backup = own("starter", "SP", 2, playing_time=100), own("backup", "SP", 1.5, playing_time=150)
    rules = replace(TINY, roles=(Role("SP", "SP", 260, 50, 0.004),), reserve_list=5)
    roster = Roster((Pick(starter, "SP"),), reserves=(backup,))
    shares = [(s.player, s.is_call_up, s.time) for s in allocate(roster, rules, "depth").shares]
    assert shares == [(starter, False, 100), (backup, False, 90), (None, True, 50), (None, False, 20)]
    assert simulate_roster(roster, rules, "depth", num_seasons=99, seed=0) == pytest.approx(2 + 0.9 + 0.2)
    idle = replace(roster, idle=("backup",))
    assert simulate_roster(idle, rules, "depth", num_seasons=99, seed=0) == pytest.approx(2 + 0.2)


@pytest.fixture(scope="module")
def crowded():
    """Sixty held men. The regulars are in their last year, and each of the others has a little later surplus."""
    rules = replace(mlb(2015), reserve_list=40)
    later = (ContractYear(5e5, 0.15, "pre-arbitration"),)
    held = [
        replace(p, status="own", **({} if p.war >= 1.5 else {"future": later, "war": p.war / 5}))
        for p in synthetic_players(60, 2)
        if p.status == "free"
    ]
    market = (
        player("rental", "SP", 5, 1e7, playing_time=200),
        player("long", "SP", 6, 1e7, playing_time=200, future=(ContractYear(1.2e7, 1),)),
    )
    men = (*held, *market, *replacement_players(rules))
    return Problem(men, rules, 2e7, objective="playoffs", league=LEAGUE)


@pytest.mark.parametrize("solver", ["milp", "chance"])
def test_a_crowded_list_is_cut_to_forty_and_the_busiest_are_active(crowded, solver):
    roster = solve(crowded, solver).roster
    chart = allocate(roster, crowded.rules, "depth")

    def times(men):
        hitters = (p for p in men if p.status == "own" and p.positions[0] not in ("SP", "RP", "C"))
        return sorted(sum(share.time for share in chart.of(p)) for p in hitters)

    listed = [p for p in (*roster.players, *roster.reserves) if p.status != "replacement"]
    assert (len(roster.picks), len(listed), len(roster.released)) == (25, 40, 22)
    assert times(roster.reserves)[-1] <= 360 + 1e-6
    # One may be active for his position, and any who could play more than a reserve may.
    could_go_down = times(p for p in roster.players if p.playing_time and p.playing_time <= 360)
    assert all(times(roster.reserves)[-1] <= time + 1e-6 for time in could_go_down[1:])
    assert (
        solver == "chance" or times(roster.players)[1] > 0
    )  # seasons can find time for one whom the plan cannot


@pytest.mark.parametrize("ability", [-45, 45])
def test_a_hopeless_or_sure_club_keeps_its_regulars_and_takes_no_bad_year(crowded, ability):
    problem = crowded.replace(league=with_ability(ability))
    typical = solve(crowded.replace(objective="wins")).roster
    solution = solve(problem)
    assert solution.gain_per_win < solution.typical_gain_per_win / 20
    assert "long" not in solution.roster.ids
    stars = {p.id for p in typical.players if p.status == "own" and p.war >= 3}
    assert stars
    assert stars.isdisjoint(solution.roster.released)


@pytest.mark.parametrize("solver", ["chance", "evolve"])
@pytest.mark.parametrize("model", ["depth", "additive"])
@pytest.mark.parametrize(("target", "choice"), [(25, "rental"), (57, "long"), (95, "rental")])
def test_only_a_contender_takes_a_bad_last_year_and_all_spend(solver, model, target, choice):
    market = (
        player("rental", "SP", 3, 1e7, war_sd=1),
        player("long", "SP", 4, 1e7, war_sd=1, future=(ContractYear(1.85e7, 1),)),
    )
    men = (CORE[0], CORE[2], own("arm", "SP", 0.5, war_sd=1), *market)
    solution = solve(Problem(men, TINY, 1e7, model, "win-target", target), solver)
    assert [p.id for p in solution.roster.signings] == [choice]
    assert solution.future_weight * 8e6 == pytest.approx(0.3989 / 11.52, rel=1e-3)


def test_a_typical_club_s_gain_is_about_the_slope_of_a_normal_race_whatever_ours_is():
    problem = Problem(CORE, TINY, objective="playoffs", league=LEAGUE)
    gains = [solve(problem.replace(league=with_ability(by))).typical_gain_per_win for by in (-10, 0, 10)]
    # A third of clubs qualify, they finish about 11.5 wins apart, and a WAR is 0.86 of a win.
    assert gains == pytest.approx([0.86 * 0.3636 / 11.5] * 3, rel=0.1)
    assert gains == pytest.approx([gains[1]] * 3, rel=0.03)


def test_a_player_whom_the_rivals_share_is_credited_for_them_all():
    def credit(num_rivals):
        rivals = [c.team for c in LEAGUE.clubs if c.league == "AL" and c.team != LEAGUE.club][-num_rivals:]
        clubs = (replace(c, losses=(("him", 0.1),)) if c.team in rivals else c for c in LEAGUE.clubs)
        return rival_credits(replace(LEAGUE, clubs=tuple(clubs)), False, 0)["him"]

    assert credit(14) > 8 * credit(1) > 0


def test_a_season_under_the_threshold_ends_the_run():
    tax = competitive_balance_tax(2022, straight_seasons=3)
    thresholds = [230e6, 233e6, 237e6, 241e6, 244e6, 244e6]
    payrolls = [line + over for line, over in zip(thresholds, (1e7, 1e7, 0, 1e7, 1e7, 1e7), strict=True)]
    assert tax.bills(payrolls) == pytest.approx([5e6, 5e6, 0, 2e6, 3e6, 5e6])


def test_a_later_tax_that_no_roster_can_reach_is_left_out():
    market = [player(f"star{n}", "SP", 4, 2e7, future=(ContractYear(2e7, 3),)) for n in range(3)]
    tax = Tax(1e9, (), later=(TaxSeason(3e7, (((0, 0.5),),)),))
    problem = Problem((*CORE, *market), TINY, 2.5e7, finances=Finances(tax=tax))
    assert LinearForms(problem).bills.rows == ()
    assert LinearForms(problem.replace(budget=4e7)).bills.rows


def test_banning_a_reserve_takes_a_new_solve():
    problem, session = Problem((*CORE, own("arm", "RP", 0.5)), replace(TINY, reserve_list=5)), Session()
    before = session.solve(problem)
    after = session.solve(problem.replace(bans=["arm"]))
    assert (after.roster.idle, after.score) == (("arm",), pytest.approx(before.score - 0.5))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Finances(savings_weight=1.5), "savings_weight is 1.5"),
        (lambda: Finances(max_guarantee=-1), "max_guarantee is -1"),
        (lambda: Finances(qualifying_offer_cost=float("nan")), "qualifying_offer_cost is nan"),
        (lambda: replace(TINY, reserve_list=2), "reserve_list is 2"),
        (lambda: Role("SP", "SP", 900, call_up_time=-1), "call_up_time"),
        (lambda: TaxSeason(1e8, (((0, 0.5),), ((0, 0.2),))), "cannot cost less"),
    ],
)
def test_figures_out_of_range_are_refused(make, words):
    with pytest.raises(InputError, match=words):
        make()


def test_a_backup_does_not_keep_a_healthy_regular_out():
    slots, roles = (Slot("C", 2, ("C",), optional=1),), (Role("C", "C", 600),)
    rules = replace(TINY, slots=slots, roles=roles, min_size=1, max_size=2)
    regular = Pick(own("regular", "C", 4, war_sd=2, playing_time=480), "C")
    backup = Pick(own("backup", "C", 0.05, playing_time=300), "C")
    alone, both = (
        simulate_roster(Roster(picks), rules, "depth", num_seasons=4096, seed=0)
        for picks in ((regular,), (regular, backup))
    )
    assert (both >= alone - 1e-5).all() and both.mean() > alone.mean()


@pytest.mark.parametrize(("team", "closer"), [("KCA", "hollagr01"), ("CIN", "chapmar01")])
def test_a_club_s_closer_is_on_its_active_roster(team, closer):
    assert closer in solve(build_problem(Scenario(team=team, season=2015))).roster.ids
