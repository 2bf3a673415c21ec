"""The search and the gains, against enumeration on small leagues, and as a general manager reads them."""

import random
from dataclasses import replace

import pytest

from engine.model.contract import ContractYear
from engine.model.errors import InputError
from engine.model.groups import Group
from engine.model.legality import violations
from engine.model.problem import Trade
from tests.support.small_league import PRICE, every_trade, gain, market_of, small_league, with_man


def ids(deal):
    return {player.id for player in deal.send + deal.receive}


@pytest.mark.parametrize("seed", [1, 2, 3, 4, 9])
def test_the_best_trade_equals_brute_force(seed):
    state, problem = small_league(seed)
    found, every = market_of(state, problem).trades(count=3), every_trade(state, problem)
    assert [(deal.plan.gain, ids(deal), deal.cash) for deal in found.deals[:1]] == [
        (pytest.approx(added, abs=100), men, cash) for added, men, cash in every[:1]
    ]
    for deal in found.deals:
        assert (ids(deal), deal.cash) in [(men, cash) for _, men, cash in every]
    received = [player.id for deal in found.deals for player in deal.receive]
    assert len(received) == len(set(received))


@pytest.mark.parametrize("seed", range(3))
def test_each_gain_equals_a_fresh_evaluation_of_both_clubs(seed):
    (state, problem), dice = small_league(seed), random.Random(seed)
    market = market_of(state, problem)
    for club in ("LOW", "TOP") * 2:
        send, receive = (dice.sample(state.at(one), dice.randint(1, 3)) for one in ("US", club))
        deal = market.judge_trade(send, receive, cash := dice.choice([0, 2e6, -3e6]))
        ours, theirs = gain(state.at("US"), send, receive), gain(state.at(club), receive, send)
        assert (deal.our_gain, deal.their_gain) == pytest.approx((ours[0] - cash, theirs[0] + cash), abs=100)
        assert (deal.ours.odds_change, deal.theirs.odds_change) == pytest.approx(
            (ours[1], theirs[1]), abs=1e-6
        )
        assert (
            deal.with_cash(deal.cash_to_break_even).our_gain
            > 0
            >= deal.with_cash(deal.cash_to_break_even + 1e5).our_gain
        )
        if (least := deal.cash_to_accept) is not None:
            assert deal.with_cash(least).accepts and not deal.with_cash(least - 1e5).accepts


def test_ideas_keep_locks_clauses_and_the_plans_rules():
    state, problem = small_league(3)
    (best,) = market_of(state, problem).trades(count=1).deals
    sent, received = best.send[0], best.receive[0]
    for changed, barred in (
        ((state, problem.replace(locks={sent.id})), sent),
        (with_man(state, problem, sent.id, has_no_trade=True), sent),
        (with_man(state, problem, received.id, has_no_trade=True), received),
    ):
        deals = market_of(*changed).trades().deals
        assert deals and all(barred.id not in ids(deal) for deal in deals)
    assert not market_of(state, problem.replace(max_moves=0)).trades().deals
    no_b = market_of(state, problem.replace(groups=[Group(positions=("B",), status="trade", at_most=0)]))
    for deal in no_b.trades().deals:
        assert not [
            p for p in deal.plan.evaluation.roster.players if p.status == "trade" and "B" in p.positions
        ]


def test_a_target_a_man_to_sell_and_a_partner_narrow_the_search():
    state, problem = small_league(7)
    market = market_of(state, problem)
    bids = market.trades(target="top1", count=2).deals
    assert bids and all([p.id for p in deal.receive] == ["top1"] and deal.accepts for deal in bids)
    returns = market.trades(sell="us1", count=2).deals
    assert returns and all([p.id for p in deal.send] == ["us1"] and deal.accepts for deal in returns)
    assert {deal.partner for deal in market.trades(partner="TOP").deals} == {"TOP"}


def a_star_and_three_spare_parts():
    """The star has $60M of surplus, and each of three of ours has $20M, all of it in later seasons."""
    state, problem = small_league(0)
    state, problem = with_man(state, problem, "low1", war=4.0, salary=2e6, future=[ContractYear(0.5e6, 4.0)])
    for id_ in ("us0", "us1", "us2"):
        state, problem = with_man(
            state, problem, id_, war=0.0, salary=0.0, future=[ContractYear(0.0, 0.61)] * 5
        )
    return market_of(state, problem)


def test_three_spare_parts_do_not_buy_a_star():
    deal = a_star_and_three_spare_parts().judge_trade(["us0", "us1", "us2"], "low1")
    assert deal.surplus_sent > deal.surplus_received == pytest.approx(60e6) and deal.their_gain > 0
    assert not deal.accepts and deal.cash_to_accept is None


def test_a_hopeless_club_does_not_give_a_rental_away():
    state, problem = with_man(*small_league(0), "low1", war=1.5, salary=9e6, future=())
    deal = market_of(state, problem).judge_trade([], "low1")
    assert deal.their_gain > 0 and not deal.accepts
    assert deal.cash_to_accept == pytest.approx(0.9 * (1.5 * PRICE - 9e6), abs=1e5)


def test_a_full_list_costs_the_least_valuable_man():
    state, problem = small_league(0)
    state = state.with_players(
        [replace(state.players["low3"], war=0.1, salary=1e5, future=[ContractYear(0, 0.1)])]
    )
    full = problem.replace(rules=replace(problem.rules, reserve_list=4))
    with_room, without = (
        market_of(state, one).judge_trade(["us1", "us2"], "low1") for one in (problem, full)
    )
    assert [player.id for player in without.theirs.cuts] == ["low3"] and not with_room.theirs.cuts
    assert with_room.their_gain - without.their_gain == pytest.approx(0.1 * PRICE * (1 + 1 / 1.05))


def test_a_verdict_gives_the_cash_that_changes_the_plans_mind():
    state, problem = with_man(*small_league(0), "top1", war=5.0, salary=19e6, future=())
    state = replace(state, targets=frozenset({"top1"}))

    def verdict(cash):
        trade = Trade("A star for nothing", (), ("top1",), cash, partner="TOP")
        market = market_of(state, problem.replace(players=state.candidates.values(), trades=[trade]))
        assert not violations(market.problem, market.solution.roster)
        return market.verdicts[0]

    declined = verdict(0.0)  # his salary is $4M over the budget
    assert (declined.is_taken, declined.margin, declined.deal.accepts) == (False, None, False)
    assert "it adds $19M to this season's pay, and the budget is $15M" in declined.words
    assert -4.4e6 <= declined.cash_to_flip <= -4e6
    taken = verdict(-10e6)
    assert taken.is_taken and taken.margin > 0 and -4e6 < taken.cash_to_flip <= -3.6e6


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda market: market.judge_trade("us0", "Nobody Known"), "No player has"),
        (lambda market: market.judge_trade("top0", "low0"), "Top0 is held by TOP"),
        (
            lambda market: market.judge_trade("us0", ["low0", "top0"]),
            "LOW cannot send Top0. Top0 is held by TOP",
        ),
        (lambda market: market.judge_trade("us0", "ket0"), "Ket0 is a free agent"),
        (lambda market: market.judge_trade(["us0", "us0"], "low0"), "named twice"),
        (lambda market: market.judge_trade([], []), "1 to 20 players"),
        (lambda market: market.judge_trade("us0", "low0", 5), "as 2M"),
        (lambda market: market.judge_trade("us0", "low0", float("nan")), "Give dollars"),
        (lambda market: market.trades(target="top0", partner="LOW"), "Top0 is held by TOP"),
        (lambda market: market.trades(target="us0"), "Us0 is ours"),
        (lambda market: market.trades(sell="low0"), "Low0 is held by LOW"),
        (lambda market: market.trades(partner="TIP"), "Did you mean 'TOP'"),
        (lambda market: market.trades(partner="US"), "our own club"),
        (lambda market: market.trades(count=0), "1 to 50"),
        (lambda market: market.trade_worths(["ket0"]), "free agent"),
    ],
)
def test_a_question_that_makes_no_sense_says_why(ask, message):
    with pytest.raises(InputError, match=message):
        ask(market_of(*small_league(0)))


def test_a_players_worth_is_the_gain_from_moving_him_for_nothing():
    state, problem = small_league(2)
    ours, theirs = (max(state.at(club), key=lambda p: (len(p.future), p.war)) for club in ("US", "TOP"))
    mine, yours = market_of(state, problem).trade_worths([ours, theirs])
    by_hand = [(PRICE * year.war - year.salary) / 1.05**ahead for ahead, year in enumerate(ours.seasons)]
    assert [season.surplus for season in mine.seasons] == pytest.approx(by_hand) and len(by_hand) > 1
    assert all(season.surplus_low < season.surplus < season.surplus_high for season in mine.seasons)
    lost, odds, _ = gain(state.at("US"), [ours], [])
    assert (mine.least_to_take, mine.odds_added) == pytest.approx(
        (max(-lost, 0.9 * sum(by_hand)), -odds), rel=1e-4
    )
    assert (yours.most_to_give, yours.odds_added) == pytest.approx(
        gain(state.at("US"), [], [theirs])[:2], rel=1e-4
    )


def test_under_a_hard_cap_cash_alone_buys_nobody():
    state, problem = with_man(*small_league(0), "low1", war=1.5, salary=9e6, future=())
    capped = problem.replace(rules=replace(problem.rules, sunk_salaries=False))
    assert market_of(state, problem).judge_trade([], "low1").cash_to_accept is not None
    assert market_of(state, capped).judge_trade([], "low1").cash_to_accept is None


def test_an_unproven_youngster_buys_no_regular(cli):
    ideas = cli("trades", "--team", "KCA", "--season", 2015, "--with", "PHI", "-k", 3, "--json").json[
        "trades"
    ]
    assert ideas
    assert not any("gorete01" in idea["send"] for idea in ideas)
