"""The simulated search, its prices and its bounds, against every roster of small problems."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from benchmarks.support.pools import synthetic_players
from engine.league import typical_league
from engine.model.adjustments import at_price
from engine.model.money.accounts import accounts, weighed_cost
from engine.model.money.finances import Finances
from engine.model.problem import Problem
from engine.model.rules import Role, Slot, replacement_players
from engine.simulation.allocation import allocate, claims
from engine.simulation.evaluation import evaluate
from engine.simulation.pool import Pool
from engine.simulation.seasons import simulate_roster
from engine.sports.baseball import mlb
from solvers import Session, SolveParams, solve
from solvers.analysis.runners_up import runners_up
from solvers.analysis.ties import gaps
from solvers.analysis.walk_away import reservations
from solvers.bounds import score_bound
from solvers.search.pool import Effort
from tests.support.brute_force import SMALL, feasible_rosters, player, small_problem


@cache
def case(seed):
    goal = {"objective": "win-target", "win_target": 54 + 3 * (seed % 5), "signing_hurdle": 0.0}
    problem = small_problem(seed, "depth", contracts=seed % 2 == 1, **goal)
    return problem, feasible_rosters(problem)


def searched_scores(problem, rosters):
    prepared = Session().prepare(problem)
    return prepared.scorer(np.array([prepared.genome(roster) for roster in rosters])).score


def own(id_, positions, war, **fields):
    return player(id_, positions, war, status="own", war_sd=0.4 + 0.3 * war, **fields)


@pytest.fixture(scope="module")
def club():
    return Problem(
        synthetic_players(60, 2, 24), mlb(2015), 45e6, objective="playoffs", league=typical_league(2015)
    )


def test_remembered_units_add_up_to_the_simulator_s_seasons(club):
    prepared = Session().prepare(club)
    for roster in (solve(club).roster, solve(club.replace(budget=1e7)).roster):
        genomes = prepared.genome(roster)[None]
        war = simulate_roster(roster, club.rules, "depth", num_seasons=100_000, seed=3)
        (mean,), (variance,) = prepared.scorer.moments(genomes)
        assert (mean, variance) == (pytest.approx(war.mean(), abs=0.12), pytest.approx(war.var(), rel=0.15))
        assert prepared.scorer.planned_war(genomes) == pytest.approx(
            allocate(roster, club.rules, "depth").war
        )


@pytest.mark.parametrize("seed", range(12))
def test_the_search_finds_the_best_roster_and_both_bounds_hold_on_fresh_seasons(seed):
    problem, rosters = case(seed)
    if not (found := (session := Session()).try_solve(problem)):
        assert not rosters
        return
    scores = searched_scores(problem, rosters)
    assert found.score == pytest.approx(scores.max(), abs=0.02 * found.gain_per_win + 1e-6)
    truth = max(
        evaluate(problem, roster, num_seasons=50_000, seed=9).probability.value
        - (found.future_weight or 0) * weighed_cost(problem, accounts(problem, roster))
        for roster in (rosters[number] for number in np.argsort(-scores)[:3])
    )
    # The bounds start from the worst roster, so that they owe nothing to the search.
    prepared = Session().prepare(problem)
    worst = prepared.genome(rosters[scores.argmin()])
    for is_close in (False, True):
        assert truth - 0.003 <= score_bound(prepared, worst, is_close)
    assert session.bounded(problem, found, is_close=True).bound <= session.bounded(problem, found).bound


def test_the_close_bound_is_close_and_covers_what_a_poor_search_misses(club, monkeypatch):
    best = (session := Session()).solve(club)
    assert best.score <= session.bounded(club, best, is_close=True).bound < best.score + 0.02 < best.bound
    monkeypatch.setattr("solvers.search.monte_carlo.COLD", Effort(1, 1, 0))
    monkeypatch.setattr("solvers.search.monte_carlo._SHARE_OF_HURDLE", 8.0)
    poor = (session := Session()).solve(club)
    assert poor.score + 0.005 < best.score <= session.bounded(club, poor, is_close=True).bound


@pytest.mark.parametrize("seed", [1, 2, 4, 5])
def test_simulated_prices_equal_those_of_brute_force(seed):
    problem = case(seed)[0].replace(locks=(), finances=Finances(dollars_per_win=5e6))
    free = [p for p in problem.players if p.status == "free"]
    rosters = feasible_rosters(problem.replace(budget=np.inf))

    def best(problem, keep):
        prepared = Session().prepare(problem)
        genomes = np.array([prepared.genome(roster) for roster in rosters if keep(roster)])
        is_legal = prepared.scorer.books.excess(prepared.scorer.books.totals(genomes)) <= 0
        return prepared.scorer(genomes).rank[is_legal].max(initial=-np.inf)

    def wins(man, price):
        priced = problem.with_player(at_price(man, price))
        return best(priced, lambda r: man.id in r.ids) > best(priced, lambda r: man.id not in r.ids)

    for id_, found in reservations(Session(), problem, free[:4]).items():
        man = problem.by_id[id_]
        assert found.price is None or wins(man, max(found.price - 1e5, 0))
        assert not wins(man, (found.price or 0) + 1e5)


def test_a_better_roster_that_the_board_finds_becomes_the_plan(club, monkeypatch):
    best, session = solve(club), Session()
    with monkeypatch.context() as patch:  # a search that stops at the MILP's roster for the wrong goal
        patch.setattr("solvers.search.monte_carlo.COLD", Effort(1, 1, 0))
        patch.setattr("solvers.search.monte_carlo._SHARE_OF_HURDLE", 8.0)
        assert session.solve(club).score < best.score - 0.005
    found = reservations(session, club, best.roster.signings)
    assert session.solve(club).score == pytest.approx(best.score)
    assert all(found[man.id].price >= man.salary for man in best.roster.signings)
    assert all(one.fallback.score <= best.score for one in found.values())


def test_no_ban_and_no_smaller_budget_gives_a_better_plan(club):
    best = solve(club)
    changes = [club.replace(bans=[man.id]) for man in best.roster.signings[:3]] + [club.replace(budget=44e6)]
    assert max(solve(changed).score for changed in changes) <= best.score + 1e-9


def test_a_runner_up_must_clear_the_hurdle_too():
    held = (own("c", "C", 2), own("s", "SS", 2), own("d", "1B", 0), own("sp", "SP", 2), own("rp", "RP", 1))
    market = (player("small", "1B", 0.2, war_sd=0.3), player("arm", "SP", 3, war_sd=1))
    problem = Problem((*held, *market), SMALL, 1e7, objective="win-target", win_target=56)
    plans = runners_up(Session(), problem, 3)
    assert [[man.id for man in plan.roster.signings] for plan in plans] == [["arm"], []]


def test_twins_tie_and_a_worse_man_does_not():
    held = (own("c", "C", 2), own("d", "1B", 1), own("sp", "SP", 2), own("rp", "RP", 1))
    market = [player(id_, "SS", war, war_sd=1) for id_, war in (("one", 3), ("twin", 3), ("worse", 2.7))]
    problem, session = Problem((*held, *market), SMALL, 1e6, objective="win-target", win_target=56), Session()
    plans = runners_up(session, problem, 3)
    behind = gaps(session, problem, plans[0], plans[1:])
    assert [gap.is_tie for gap in behind] == [True, False]
    assert 0 < behind[0].error < behind[1].size / 5


@pytest.mark.parametrize("solver", ["milp", "chance", "evolve"])
def test_a_backup_who_could_play_more_than_a_reserve_is_active(solver):
    """The plan has less time for the young shortstop than for the spare catcher, but injuries will find him more."""
    slots = (Slot("C", 1, ("C",)), Slot("SS", 1, ("SS",)), Slot("bench", 1, ("C", "SS")))
    rules = replace(SMALL, slots=slots, roles=(Role("C", "C", 650), Role("SS", "SS", 700)), reserve_list=5)
    men = (
        own("catcher", "C", 2, playing_time=350),
        own("spare", "C", 0.7, playing_time=300),
        own("starter", "SS", 2.5, playing_time=500),
        own("young", "SS", 1.5, playing_time=510),
    )
    roster = solve(Problem(men, rules, 0, objective="win-target", win_target=54), solver).roster
    assert [man.id for man in roster.reserves] == ["spare"]


def test_a_spare_starter_relieves_where_the_rotation_has_no_innings_for_him():
    slots = (Slot("SP", 2, ("SP",), roles=("SP",)), Slot("RP", 1, ("RP",), max_time=90))
    rules = replace(SMALL, slots=slots, roles=(Role("SP", "SP", 230), Role("RP", "RP", 200)))
    men = (
        own("second", "SP", 2.4, playing_time=160),
        player("ace", "SP", 5, playing_time=220),
        *replacement_players(rules),
    )
    session = Session()
    problem = Problem(men, rules, 1e6, objective="win-target", win_target=54)
    session.solve(problem.replace(bans=["ace"]))  # so that he comes in by a swap, and not from the MILP
    for solution in (session.solve(problem), solve(problem)):
        assert {pick.player.id: pick.slot for pick in solution.roster.picks}["second"] == "RP"


def test_a_good_starter_has_the_claim_to_the_rotation_where_a_swingman_could_relieve():
    slots = (Slot("SP", 2, ("SP",), roles=("SP",)), Slot("RP", 2, ("RP",), max_time=90))
    rules = replace(SMALL, slots=slots, roles=(Role("SP", "SP", 400), Role("RP", "RP", 200)))
    loads = ("ace", 5, 200), ("second", 1.9, 160), ("swing", 0.65, 70), ("scrub", 0.1, 30)
    men = [own(id_, "SP", war, playing_time=time) for id_, war, time in loads]
    pool = Pool(men, rules, "depth")
    _, seats = linear_sum_assignment(claims(pool, pool.eligible)[:, pool.seat_slot], maximize=True)
    assert pool.seat_slot[seats].tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("objective", ["wins", "cost", "win-target"])
@pytest.mark.parametrize("seed", range(4))
def test_evolve_s_bound_is_above_the_proven_optimum(seed, objective):
    problem = small_problem(seed, contracts=seed % 2 == 1, objective=objective, win_target=56 + 3 * seed)
    if found := (session := Session(SolveParams("evolve"))).try_solve(problem):
        poor = replace(found, score=-1e12)
        assert session.bounded(problem, poor).bound >= solve(problem).score - 1e-4
