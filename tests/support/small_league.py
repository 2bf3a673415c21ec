"""Leagues small enough to try every trade in, and that enumeration. It shares no code with the search."""

import math
import random
from dataclasses import replace
from itertools import combinations, product
from statistics import NormalDist

from engine.league.state import MARKET, LeagueState
from engine.model.contract import ContractYear
from engine.model.money.finances import Finances
from engine.model.player import Player
from engine.model.problem import Problem
from engine.model.rules import Position, Role, Rules, Slot, Standings
from scenarios.build.stages import Opening
from scenarios.market.live import LiveMarket
from scenarios.market.situation import Situation
from scenarios.sports.sport import Offseason
from solvers import SolveParams

PRICE, RATE, MINIMUM, LINE, LUCK = 8e6, 0.05, 500_000, 7.0, 2.0
RULES = Rules(
    "small",
    tuple(Position(name, name, "min", 100, 10, 200, 3) for name in "AB"),
    (Slot("A", 1, ("A",), optional=1), Slot("B", 2, ("B",), optional=2)),
    (Role("A", "A", 100), Role("B", "B", 200)),
    Standings("wins", 0.0, 1.0, LUCK, 40, LINE),
    minimum_salary=MINIMUM,
)
# What a dollar buys a typical club: clubs finish 1.8 times as far apart as luck alone would put them.
WEIGHT = 1 / (1.8 * LUCK * math.sqrt(2 * math.pi)) / PRICE


def small_league(seed, **changes):
    """We are in the race, LOW is far out of it and TOP is all but in."""
    dice, players, places = random.Random(seed), [], {}
    for place, level, count in (("US", 1.8, 4), ("LOW", 0.8, 4), ("TOP", 3.2, 4), (MARKET, 1.8, 2)):
        for number, position in enumerate("ABBA"[:count]):
            war, id_ = level * dice.uniform(0.4, 1.6), f"{place[-3:].lower()}{number}"
            salary = round(
                PRICE * war * (dice.uniform(0.7, 1.1) if place == MARKET else dice.uniform(0.1, 0.9)), -4
            )
            later = [
                ContractYear(salary, war * dice.uniform(0.7, 1.3)) for _ in range(dice.choice([0, 0, 1, 2]))
            ]
            players.append(Player(id_, id_.title(), (position,), "trade", salary, war, 0.8, future=later))
            places[id_] = place
    state = LeagueState("US").with_players(players).placed(places, "a test")
    problem = Problem(
        tuple(state.candidates.values()), RULES, 15e6, "additive", "playoffs", finances=Finances(), team="US"
    )
    return state, problem.replace(**changes)


def market_of(state, problem):
    return LiveMarket(Situation(Opening(problem, state, Offseason(state, lambda p, _: p.war)), SolveParams()))


def with_man(state, problem, id_, **changes):
    player = replace(state.players[id_], **changes)
    return state.with_players([player]), problem.with_player(player)


def _subsets(men, sizes):
    return [chosen for size in sizes for chosen in combinations(men, size)]


def _rosters(men):
    by_position = ([p for p in men if p.positions == (name,)] for name in "AB")
    return [a + b for a, b in product(*map(_subsets, by_position, (range(2), range(3))))]


def _war(roster):
    return sum(player.war for player in roster)


def _chance(roster):
    return NormalDist().cdf((_war(roster) - LINE) / math.hypot(LUCK, *(player.war_sd for player in roster)))


def _later(men, worth=lambda year: PRICE * year.war - year.salary):
    return sum(worth(year) / (1 + RATE) ** ahead for p in men for ahead, year in enumerate(p.future, 1))


def _pay(men):
    return sum(player.salary for player in men)


def _surplus(men):
    return PRICE * _war(men) - _pay(men) + _later(men)


def gain(held, gives, gets):
    """A club's gain before any cash, the change in its odds, and that in its WAR."""
    before, after = (max(_rosters(men), key=_war) for men in (held, [*set(held) - set(gives), *gets]))
    odds = _chance(after) - _chance(before)
    money = _later(gets) - _later(gives) - _pay(gets) + _pay(gives)
    return odds / WEIGHT + money, odds, _war(after) - _war(before)


def _best_score(held, market, budget):
    rosters = [(roster, [p for p in roster if p in market]) for roster in _rosters([*held, *market])]
    scores = (
        _chance(roster) + WEIGHT * _later(signed) for roster, signed in rosters if _pay(signed) <= budget
    )
    return max(scores, default=-math.inf)


def every_trade(state, problem):
    """Each trade that both clubs want, at the least cash: what it adds to our plan, who moves, and the cash."""
    ours, market, found = state.at("US"), state.at(MARKET), []
    no_trade = _best_score(ours, market, problem.budget)
    for club in ("LOW", "TOP"):
        theirs = state.at(club)
        for send, receive in product(_subsets(ours, (1, 2, 3)), _subsets(theirs, (1, 2, 3))):
            their_gain, _, their_war = gain(theirs, receive, send)
            changes = ((theirs, their_war), (ours, gain(ours, send, receive)[2]))
            if any(war < -0.5 and _chance(max(_rosters(men), key=_war)) >= 0.4 for men, war in changes):
                continue
            best = [max(0, *(_surplus([player]) for player in side)) for side in (send, receive)]
            headliner = min(best[1], _surplus(receive)) / 2 - best[0]
            owed = [_later(side, lambda year: year.salary) for side in (send, receive)]
            most = [max(_pay(side) + later, 5e6) for side, later in zip((send, receive), owed, strict=True)]
            asked = _surplus(receive) - 0.1 * max(_surplus(receive), 0) - _surplus(send)
            least = max(MINIMUM - their_gain, asked, -most[1], headliner if headliner > 0 else -1e9)
            cash = 1e5 * math.ceil(
                round(least, 2) / 1e5
            )  # a round sum must not depend on the order of adding
            if cash > most[0] or gain(ours, send, receive)[0] < cash + 1e5:
                continue
            now = min(max(cash, -max(_pay(receive), 5e6)), max(_pay(send), 5e6))
            held, budget = (
                [*set(ours) - set(send), *receive],
                problem.budget - now - _pay(receive) + _pay(send),
            )
            added = (_best_score(held, market, budget) - no_trade) / WEIGHT + _later(receive) - _later(send)
            found.append((added - (cash - now), {player.id for player in send + receive}, cash))
    return sorted((one for one in found if one[0] >= 1e5), key=lambda one: -one[0])
