"""From the user's words to the players of a trade, and from a trade that is made to our problem after it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from engine.league.state import AT_LARGE, LeagueState
from engine.model.errors import Faults, InputError, NamesakeError, did_you_mean
from engine.model.notes import dollars
from engine.model.player import MAX_SALARY, Player
from engine.model.problem import MAX_PLAYERS_IN_TRADE, Problem, Trade
from projections.files import find_player, name_key
from scenarios.build.choices import where_he_is, with_packages

Players = Player | str | Iterable[Player | str]


class Proposal(NamedTuple):
    """Who would move. ``partner`` is None if it is not known who holds the men that we would get."""

    send: tuple[Player, ...]
    receive: tuple[Player, ...]
    partner: str | None

    def moves(self, team: str) -> dict[str, str]:
        return {p.id: self.partner or AT_LARGE for p in self.send} | {p.id: team for p in self.receive}


def listed_players(players: Players) -> list[Player | str]:
    return [players] if isinstance(players, str | Player) else list(players)


def cash_words(cash: float) -> str:
    return (
        f"we pay {dollars(cash)}" if cash > 0 else f"they pay {dollars(-cash)}" if cash else "no cash is paid"
    )


def checked_cash(cash: float, problem: Problem, name: str = "cash") -> float:
    if not abs(cash) <= MAX_SALARY or 0 < abs(cash) < max(p.salary for p in problem.players) / 10_000:
        raise InputError(f"The {name} is ${cash:g}. Give dollars, as 2M, or -2M when we are paid.")
    return cash


def listed_as(proposal: Proposal, problem: Problem, cash: float) -> Trade | None:
    """The open trade of just these men. Of several, the one whose cash is nearest."""
    ids = {player.id for player in (*proposal.send, *proposal.receive)}
    same = (
        one for one in problem.trades if not one.is_made and ids == {*one.send, *one.receive, *one.prospects}
    )
    return min(same, key=lambda one: abs(one.cash - cash), default=None)


def unlisted_cost(trade: Trade, proposal: Proposal, state: LeagueState, problem: Problem) -> float:
    """The ``future_cost`` that the scenario gives this trade, without its named prospects' worth."""
    prospects = with_packages(Trade(""), proposal.send, proposal.receive, state, problem.finances)
    return trade.future_cost - prospects.future_cost


def find(state: LeagueState, query: Player | str, club: str | None = None) -> Player:
    """Of namesakes, the one whom this club holds is meant, or else the one whom any club does."""
    text = query.id if isinstance(query, Player) else str(query)
    try:
        return find_player(text, state.players.values())
    except NamesakeError:
        named = [
            p for p in state.players.values() if name_key(p.name) == name_key(text) and state.holder(p.id)
        ]
        if len(held := [p for p in named if state.holder(p.id) == club] or named) != 1:
            raise
        return held[0]


def check_partner(state: LeagueState, partner: str) -> None:
    clubs = sorted({club for id_ in state.players if (club := state.holder(id_))} - {state.team})
    if partner == state.team:
        raise InputError(f"{partner} is our own club. Name the other one.")
    if clubs and partner not in clubs and AT_LARGE not in state.places.values():
        raise InputError(
            f"No club is called {partner!r}.{did_you_mean(partner, clubs)} Use {', '.join(clubs)}."
        )


def proposed(state: LeagueState, send: Players, receive: Players, partner: str | None = None) -> Proposal:
    """Raises ``InputError`` with every man who is not where the trade needs him, and says where he is."""
    faults, sides = Faults(), [listed_players(send), listed_players(receive)]
    if not 1 <= sum(map(len, sides)) <= MAX_PLAYERS_IN_TRADE:
        raise InputError(
            f"A trade moves 1 to {MAX_PLAYERS_IN_TRADE} players. Name those we send and receive."
        )
    if partner:
        check_partner(state, partner)
    sent, received = [], []
    for query in sides[0]:
        with faults.gathering():
            sent.append(player := find(state, query, state.team))
            if state.holder(player.id) != state.team:
                faults.add(f"We cannot send {player.name}. {where_he_is(state, player)}")
    for query in sides[1]:
        with faults.gathering():
            received.append(player := find(state, query, partner))
            holder = state.holder(player.id)
            if holder == state.team or not (holder or state.places[player.id] == AT_LARGE):
                faults.add(f"We cannot trade for {player.name}. {where_he_is(state, player)}")
            elif (partner := partner or holder) != holder and holder:
                faults.add(f"{partner} cannot send {player.name}. {where_he_is(state, player)}")
    for player, count in Counter((*sent, *received)).items():
        if count > 1:
            faults.add(f"{player.name} is named twice. Name him once.")
    faults.check()
    return Proposal(tuple(sent), tuple(received), partner)


def with_trade(
    problem: Problem, trade: Trade, received: Iterable[Player], in_groups: Iterable[frozenset[str]]
) -> Problem:
    """The problem once this trade is made. Listed trades for its men are off, and it outranks locks and bans.

    A man may be moving on from an earlier trade, or coming back. Only his net move stays in the books.
    """
    moving = {*trade.send, *trade.receive, *trade.prospects}

    def status(id_: str) -> str | None:
        return problem.by_id[id_].status if id_ in problem.by_id else None

    def others(ids: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(id_ for id_ in ids if id_ not in moving)

    earlier = [
        replace(old, send=others(old.send), receive=others(old.receive), prospects=others(old.prospects))
        for old in problem.trades
        if old.is_made or moving.isdisjoint(old.send + old.receive + old.prospects)
    ]
    taken = {old.name for old in earlier}
    names = (f"{trade.name} ({number})" if number > 1 else trade.name for number in range(1, len(taken) + 2))
    made = replace(
        trade,
        name=next(name for name in names if name not in taken),
        send=tuple(id_ for id_ in trade.send if status(id_) == "own"),
        receive=tuple(id_ for id_ in trade.receive if status(id_) != "own"),
        is_made=True,
    )
    arrivals = {p.id: replace(p, status="trade") for p in received if p.id in made.receive}
    unsigned = {id_ for id_ in trade.send if status(id_) == "free"}
    groups = [
        replace(group, players=(*(group.players or ()), *sorted(ids.intersection(arrivals))))
        if ids
        else group
        for group, ids in zip_longest(problem.groups, in_groups)
    ]
    return problem.replace(
        players=tuple((problem.by_id | arrivals).values()),
        trades=(*earlier, made),
        locks=problem.locks.difference(trade.send),
        bans=problem.bans.difference(trade.receive, made.send) | unsigned,
        groups=groups,
    )
