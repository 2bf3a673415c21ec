"""What an event does, once it is known whom it means: which events make sense, and the problem they lead to."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from numbers import Real
from typing import Self

from engine.league import League
from engine.league.state import AT_LARGE, MARKET, LeagueState
from engine.model.adjustments import at_price, injured, marked, on_level_terms, unmarked
from engine.model.contract import CONTROL
from engine.model.errors import InputError
from engine.model.notes import Note, Severity, dollars
from engine.model.player import MAX_CONTRACT_SEASONS, Player
from engine.model.problem import Problem, Trade
from projections.files import parse_money
from scenarios.analysis.trades.booking import cash_words, with_trade
from scenarios.build.choices import where_he_is, with_packages
from scenarios.build.stages import Opening
from scenarios.market.ledger import Event, Kind, Mention
from scenarios.sports import sport_of

Amount = float | str

# A price under this share of the dearest is taken for one typed in millions.
_WRONG_UNIT = 1e-4
_LEDGER = "the ledger"


def in_dollars(amount: Amount) -> float:
    return float(amount) if isinstance(amount, Real) else parse_money(str(amount))


def in_years(years: int | str) -> int:
    if str(years).strip() not in map(str, range(1, MAX_CONTRACT_SEASONS + 1)):
        raise InputError(f"The term is {years!r}. Give 1 to {MAX_CONTRACT_SEASONS} years.")
    return int(years)


def _in_shares(missed: Amount | None) -> float:
    text = str(missed).strip()
    with suppress(ValueError):
        if 0 <= (share := float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)) <= 1:
            return share
    raise InputError(f"The share of the season missed is {text!r}. Give 0 to 1, or write 50%.")


def amounts_of(kind: Kind, amount: Amount | None) -> dict[str, float]:
    """The event's field for the amount that the user gave."""
    if kind in ("lose", "release", "trade"):
        return {}
    if kind == "injure":
        return {"missed": _in_shares(amount)}
    field = "budget" if kind == "budget" else "salary"
    if amount is None or not 0 <= (money := in_dollars(amount)) < math.inf:
        raise InputError(f"The {field} is {amount}. Give an amount of 0 or more.")
    return {field: money}


def _names(side: Iterable[Mention] | None) -> str:
    return " and ".join(one.name or one.player for one in side or ()) or "nobody"


def describe(event: Event) -> str:
    if event.event == "trade":
        cash = f" In cash, {cash_words(event.cash)}." if event.cash else ""
        cost = event.future_cost or 0.0
        rest = (
            f" We also {'give up' if cost > 0 else 'get'} {dollars(abs(cost))} in future value."
            if cost
            else ""
        )
        sent, received = _names(event.send), _names(event.receive)
        return f"We traded {sent} to {event.to or 'another club'} for {received}.{cash}{rest}"
    name, salary = event.name or event.player, dollars(event.salary or 0)
    term = f"{event.years} years, at {salary} in the first" if (event.years or 1) > 1 else salary
    return {
        "sign": f"We signed {name} for {term}.",
        "lose": f"{name} went to {event.to}." if event.to else f"{name} went elsewhere.",
        "release": f"We let {name} go.",
        "price": f"{name} now costs {salary}.",
        "injure": f"{name} will miss {event.missed or 0:.0%} of the season.",
        "budget": f"The budget is now {dollars(event.budget or 0)}.",
        "undo": "The last event was undone.",
    }[event.event]


def _as_signing(player: Player) -> Player:
    stated = tuple(year for year in player.future if not (year.is_estimate and year.kind in CONTROL))
    return replace(player, status="free", kind="guaranteed", buyout=0.0, is_settled=False, future=stated)


class MarketState:
    """What the events so far have established about the players, by their present ids."""

    def __init__(self, opening: Opening) -> None:
        self.opening, self._listed = opening, opening.problem.by_id
        self.signed: set[str] = set()
        self.quoted: set[str] = set()  # those whose price an event has set, and who are still to sign
        self.released: list[Player] = []
        self._places: dict[str, str] = {}
        self._farms: dict[str, str] = {}
        self._trades: list[Trade] = []
        self._last_trade: dict[str, int] = {}  # by id, for those who have not moved since
        self._changed: dict[str, Player] = {}
        self._injuries: dict[str, float] = {}
        self._notes: list[Note] = []
        self.doubts: list[Note] = []  # about whom an event means

    def copy(self) -> Self:
        twin = copy(self)
        vars(twin).update(
            {name: copy(part) for name, part in vars(self).items() if isinstance(part, dict | list | set)}
        )
        return twin

    @property
    def gone(self) -> set[str]:
        return {id_ for id_, place in self._places.items() if place != self.opening.state.team}

    def _came_by_trade(self, player: Player) -> bool:
        return player.id in self._last_trade and self._places.get(player.id) == self.opening.state.team

    def now(self, player: Player) -> Player:
        """The player on the terms that events have given him."""
        return self._changed.get(player.id, player)

    def listed_price(self, player: Player) -> float:
        if player.id not in self._listed or self._is_released(player):
            self._check_open(player)
            raise InputError(
                f"{player.name} is not on the market, so he has no price. Give the salary we pay."
            )
        return self.now(player).salary

    def listed_years(self, player: Player) -> int:
        is_on_offer = player.id in self._listed and player.status == "free" and not self._is_released(player)
        return self.now(player).years if is_on_offer else 1

    def check(self, event: Event, player: Player | None) -> None:
        """Refuses a new event that the scenario contradicts. ``apply`` refuses one that the ledger does."""
        dearest = max(listed.salary for listed in self._listed.values())
        if event.salary and event.salary < dearest * _WRONG_UNIT:
            raise InputError(
                f"A salary of ${event.salary:g} is no real price. For millions, write {event.salary:g}M."
            )
        if player and event.event in ("sign", "price"):
            self._check_terms(event, player)
        if player is None or player.id in (*self.signed, *self._last_trade) or self._is_released(player):
            return
        if event.event == "release" and (player.id not in self._listed or player.status != "own"):
            raise InputError(f"{player.name} is not ours to release.")
        if player.id not in self._listed:
            if event.event == "price" or (
                event.event == "injure" and player.id not in self.opening.state.players
            ):
                raise InputError(f"{player.name} is not on our list. Add him to the scenario, or sign him.")
        elif event.event not in ("injure", "release"):
            if player.status == "own":
                raise InputError(
                    f"{player.name} is already ours, and not on the market. To let him go, use release."
                )
            if player.status == "replacement":
                raise InputError(f"{player.name} is always on offer, and not on the market.")
            if player.status == "trade" and event.event != "lose":
                raise InputError(f"{player.name} is under contract, and comes only in a trade.")

    def _check_terms(self, event: Event, player: Player) -> None:
        problem = self.opening.problem
        most, longest = sport_of(problem.rules).contract_limits(problem.season, False)
        if (event.salary or 0) > max(most, player.salary):
            raise InputError(f"The league's maximum salary is {dollars(most)}. Give that or less.")
        if (event.years or 1) > max(longest, player.years):
            raise InputError(f"The league allows a free agent at most {longest} seasons. Give fewer years.")

    def _is_released(self, player: Player) -> bool:
        return player.id not in self.signed and any(other.id == player.id for other in self.released)

    def _check_open(self, player: Player, event: Event | None = None) -> None:
        place, kind = self._places.get(player.id), event.event if event else "sign"
        if player.id in self.signed:
            if kind not in ("injure", "release"):
                raise InputError(f"We have already signed {player.name}.")
        elif self._came_by_trade(player):
            if kind not in ("injure", "release"):
                raise InputError(f"{player.name} is already ours, by a trade. To let him go, use release.")
        elif place and place != AT_LARGE and kind != "injure":
            raise InputError(
                f"{player.name} has already gone to {place}, and a man is with one club. Undo that first."
            )
        elif place and not ((event and event.to) or (kind == "sign" and self._is_released(player))):
            raise InputError(f"{player.name} has already gone elsewhere.")

    def apply(self, event: Event, player: Player | None) -> None:
        """The scenario may have been edited since the event, and may now lack him or give him another status."""
        if player is None:
            if event.event == "sign":
                raise InputError(
                    f"We signed {event.name or event.player}, who is not in the scenario. Restore his row, or "
                    "delete this line."
                )
            return self._note(
                f"Skipped in the ledger, as the scenario lacks him: {describe(event)}", "warning"
            )
        self._check_open(player, event)
        status = player.status if player.id in self._listed and not self._is_released(player) else None
        self._changed.setdefault(player.id, player)
        if event.event == "injure":
            self._injuries[player.id] = event.missed or 0.0
        elif event.event == "lose":
            self._lose(player, event.to, status)
        elif event.event == "release":
            self._release(player, status)
        elif event.event == "sign":
            self._sign(player, event, status)
        elif status == "free":
            self.quoted.add(player.id)
            self._changed[player.id] = at_price(self.now(player), event.salary or 0.0)
        else:
            self._note(
                f"Skipped in the ledger, as he is not on the market: {describe(event)}", "notice", player
            )

    def apply_trade(self, event: Event, players: Sequence[Player | None]) -> None:
        """``players`` are those sent, then those received. A newer payroll file may have moved them already."""
        state, team, partner = self.league_state(), self.opening.state.team, event.to or AT_LARGE
        sides: tuple[list[Player], list[Player]] = [], []
        for number, (mention, player) in enumerate(zip(event.mentions, players, strict=True)):
            is_received = number >= len(event.send or ())
            if player is None or player.id not in state.players:
                raise InputError(
                    f"We traded {'for ' if is_received else ''}{mention.name or mention.player}, who is not in the "
                    "scenario. Restore his row, or delete this line."
                )
            source, goal = (partner, team) if is_received else (team, partner)
            at = state.holder(player.id) or state.places[player.id]
            if at == source or (is_received and at == AT_LARGE):
                sides[is_received].append(self._moved_by_trade(player, goal))
            elif at == goal or not is_received:
                text = (
                    f"{where_he_is(state, player)} The scenario has made that move already, so his salary is not "
                    f"counted again in this trade: {describe(event)} Check the budget."
                )
                self._note(text, "warning", player)
            else:
                raise InputError(
                    f"{describe(event)} But {where_he_is(state, player)} Move him back, or delete this line."
                )
        cash, later = event.cash or 0.0, event.cash_later or 0.0
        name = f"{_names(event.send)} for {_names(event.receive)}"
        terms = Trade(name, (), (), cash - later, later + (event.future_cost or 0.0), event.to)
        self._trades.append(with_packages(terms, *sides, state, self.opening.problem.finances))

    def _moved_by_trade(self, player: Player, club: str) -> Player:
        control, player = self.opening.offseason.with_control, self.now(player)
        self._last_trade[player.id] = len(self._trades)
        if player.id in self.opening.state.farms:
            self._farms[player.id] = club
            return player
        self.signed.discard(player.id)
        self._places[player.id] = club
        self._changed[player.id] = control(player) if control else player
        return self._changed[player.id]

    def _lose(self, player: Player, club: str | None, status: str | None) -> None:
        if status == "own":
            raise InputError(
                f"{player.name} went elsewhere, but the scenario has him as ours. Change his status, or "
                "delete this line."
            )
        if club == self.opening.state.team:
            raise InputError(f"{club} is our own club. If we got {player.name}, use sign.")
        self._places[player.id] = club or AT_LARGE

    def _release(self, player: Player, status: str | None) -> None:
        if self._came_by_trade(player) and status != "own":
            # What he is guaranteed is new money, as a signing's is. An option or a tender just lapses.
            if not replace(player, status="own").is_undecided:
                self.released.append(_as_signing(self.now(player)))
        elif status != "own" and player.id not in self.signed:
            text = f"We let {player.name} go. The scenario no longer has him as ours, so his contract is not counted."
            return self._note(text, "warning", player)
        else:
            self.released.append(self.now(player))
        self._changed[player.id] = self._once_released(self.now(player))
        self._last_trade.pop(player.id, None)
        self.signed.discard(player.id)
        self._places[player.id] = AT_LARGE

    def _once_released(self, player: Player) -> Player:
        """His contract ends, or stays on our books. In that case his next club pays only the minimum."""
        is_paid = not replace(player, status="own").is_undecided
        salary = self.opening.problem.rules.minimum_salary if is_paid else player.salary
        terms = on_level_terms(player, salary, 1, self.opening.offseason.later_war)
        return marked(replace(terms, is_settled=False, has_no_trade=False), "salary", "years")

    def _sign(self, player: Player, event: Event, status: str | None) -> None:
        for trade in self.opening.problem.trades:
            if player.id in trade.send and status == "own":
                raise InputError(
                    f"We signed {player.name} this winter, so the trade {trade.name!r} cannot send him. Drop the "
                    "trade. Or delete this line, and take his salary off the budget."
                )
        self.signed.add(player.id)
        self.quoted.discard(player.id)
        self._places[player.id] = self.opening.state.team
        self._changed[player.id] = self._on_new_terms(self.now(player), event, is_listed=status is not None)
        if status == "own":
            text = (
                f"The scenario has {player.name} as ours, and the ledger has his signing. His "
                f"{dollars(event.salary or 0)} still counts against the budget, so do not lower the budget for him too."
            )
            self._note(text, "warning", player)
        elif player.id not in self._listed:
            self._note(
                f"{player.name} was not on our list, so he has the built-in forecast.", "notice", player
            )

    def _on_new_terms(self, player: Player, event: Event, is_listed: bool) -> Player:
        """A signing with no years has the term that the scenario's own files give, or else one year."""
        salary = event.salary or 0.0
        free = _as_signing(player)
        if is_listed and "years" not in player.estimates and event.years in (None, free.years):
            return at_price(free, salary)
        level = on_level_terms(free, salary, event.years or 1, self.opening.offseason.later_war)
        return unmarked(level, "salary", "years")

    def _note(self, text: str, severity: Severity, *players: Player) -> None:
        self._notes.append(Note(text, "ledger-event", severity, (player.id for player in players)))

    def _players(self) -> dict[str, Player]:
        hurt = {id_: missed for id_, missed in self._injuries.items() if missed}
        rules = self.opening.problem.rules
        return self._changed | {
            id_: injured(self._changed[id_], missed, rules) for id_, missed in hurt.items()
        }

    def league_state(self) -> LeagueState:
        """Where everyone is now."""
        state = self.opening.state.with_players(self._players().values()).traded(self._farms, _LEDGER)
        state = state.moved(self._places, _LEDGER)
        return state.citing(_LEDGER, self.signed, "contract").citing(_LEDGER, self._injuries, "forecast")

    def problem(self, budget: float, notes: Iterable[Note]) -> Problem:
        """A signed player holds a place and his salary counts against the budget. Events outrank locks and bans."""
        opening, let_go = self.opening.problem, {player.id for player in self.released}
        changed = {
            id_: player
            for id_, player in self._players().items()
            if id_ in self._listed or id_ in self.signed
        }
        players = {
            id_: p for id_, p in (self._listed | changed).items() if id_ in self.signed or id_ not in let_go
        }
        off = self.signed | let_go | self._last_trade.keys()
        problem = opening.replace(
            players=tuple(players.values()),
            released=(*opening.released, *self.released),
            budget=budget,
            locks=(opening.locks - self.gone - let_go) | self.signed,
            bans=((opening.bans - self.signed) | self.gone).intersection(players),
            trades=[
                trade
                for trade in opening.trades
                if off.isdisjoint(trade.send + trade.receive + trade.prospects)
            ],
            league=self._league(),
            notes=(*opening.notes, *self._notes, *notes),
        )
        for number, trade in enumerate(self._trades):
            # A man who has moved again since is booked only where he is now.
            send, receive = (
                tuple(id_ for id_ in ids if self._last_trade.get(id_) == number)
                for ids in (trade.send, trade.receive)
            )
            arrivals = map(self._players().__getitem__, receive)
            problem = with_trade(
                problem, replace(trade, send=send, receive=receive), arrivals, self.opening.in_groups
            )
        return problem

    def _league(self) -> League | None:
        """Our signings are taken from the rivals when a roster is played, so only other moves change the league."""
        before, league_of = self.opening.state, self.opening.offseason.league
        moves = {
            id_: place
            for id_, place in self._places.items()
            if id_ not in self.signed
            and (place != AT_LARGE or before.places.get(id_) not in (MARKET, AT_LARGE))
        }
        theirs = [id_ for id_ in self._injuries if before.places.get(id_) not in (before.team, MARKET)]
        if league_of is None or not (moves or theirs):
            return self.opening.problem.league
        players = self._players()
        return league_of(before.with_players(players[id_] for id_ in (*moves, *theirs)).moved(moves, _LEDGER))
