"""From whatever the user gives to the problem as it stands today."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any, Self

from engine.model.errors import InputError, did_you_mean
from engine.model.notes import Note, counted, dollars
from engine.model.player import Player
from engine.model.problem import Problem
from scenarios.analysis.trades.booking import (
    Players,
    checked_cash,
    listed_as,
    listed_players,
    proposed,
    unlisted_cost,
)
from scenarios.analysis.trades.gains import later_cash, package_of
from scenarios.build.stages import Opening, build_opening, club_named
from scenarios.market.events import Amount, MarketState, amounts_of, describe, in_dollars, in_years
from scenarios.market.identity import Directory, Match
from scenarios.market.ledger import Event, Kind, Ledger, ledger_path
from scenarios.market.strays import digest, stray_notes
from scenarios.schema.scenario import Scenario, load_scenario
from solvers import SolveParams

Source = Scenario | Problem | str | Path | None
_Judged = tuple[Event, Event, tuple[MarketState, Problem]]  # the event, the one to tell of, and what follows


class Situation:
    """A problem before any event, its ledger, and how to solve it.

    ``is_budget_given`` says that the opening budget is the caller's own, and not the scenario file's.
    """

    def __init__(
        self,
        start: Opening,
        params: SolveParams,
        scenario: Scenario | None = None,
        is_budget_given: bool = False,
    ) -> None:
        opening = start.problem
        self.start, self.opening, self.params, self.scenario = start, opening, params, scenario
        path = scenario.path if scenario else None
        self.ledger = Ledger(ledger_path(path) if path else None)
        self._directory = Directory(opening, self._everyone)
        self._num_outranked = len(self.ledger.events) if is_budget_given else 0
        club = f"{opening.team} {opening.season}" if opening.team else None
        self._origin = {"club": club, "scenario": digest(path) if path else None}
        self.strays = stray_notes(path, club, self._directory) if path else []
        self._today: tuple[MarketState, Problem] | None = None

    @property
    def problem(self) -> Problem:
        """The problem after every event so far, those of other commands included."""
        return self._refreshed()[1]

    @property
    def state(self) -> MarketState:
        return self._refreshed()[0]

    def is_today(self, problem: Problem) -> bool:
        """Whether this is the problem after the events that have been read."""
        return self._today is not None and self._today[1] is problem

    def problem_after(self, last: int) -> Problem:
        """The problem after the events that stand, up to the one with this number."""
        return self._after({n: event for n, event in self.ledger.standing().items() if n <= last})[1]

    def reopened(self, source: Source, keys: Mapping[str, Any]) -> "Situation":
        """The same winter, from the files as they are now."""
        fresh = open_situation(source, keys)
        fresh._num_outranked = self._num_outranked
        if fresh.ledger.path is None:
            fresh.ledger = self.ledger
        return fresh

    def rehearsal(self) -> Self:
        """A copy whose events reach no file."""
        twin = copy(self)
        twin.ledger = Ledger()
        twin.ledger.events = list(self.ledger.events)
        return twin

    def record(
        self,
        kind: Kind,
        player: Player | str | None = None,
        amount: Amount | None = None,
        years: int | str | None = None,
        to: str | None = None,
    ) -> Event:
        """Appends the event, or raises ``InputError`` and changes nothing. An undo gives the event it cancelled."""
        return self._append(partial(self._judged, kind, player, amount, years, to))

    def record_trade(
        self,
        send: Players,
        receive: Players,
        partner: str | None = None,
        cash: Amount = 0,
        future_cost: Amount | None = None,
    ) -> Event:
        sides = listed_players(send), listed_players(receive)
        return self._append(partial(self._judged_trade, *sides, partner, cash, future_cost))

    def club_named(self, name: str) -> str:
        return club_named(self.scenario, name) if self.scenario else name

    def _append(self, judged: Callable[[], _Judged]) -> Event:
        self.catch_up()
        event, told, after = judged()
        with self.ledger.locked():
            if self.catch_up():
                event, told, after = judged()
            self.ledger.append(event)
            self._today = after
        return told

    def _judged(
        self,
        kind: Kind,
        query: Player | str | None,
        amount: Amount | None,
        years: int | str | None,
        to: str | None,
    ) -> _Judged:
        standing = self.ledger.standing()
        if kind == "undo":
            if not standing:
                raise InputError("There is no event to undo.")
            _, cancelled = standing.popitem()
            try:
                return Event(event="undo"), cancelled, self._after(standing)
            except InputError as error:
                raise InputError(f"Nothing was undone, as an earlier event does not fit. {error}") from None
        state, player, marks = (self._today or self._after(standing))[0], None, {}
        if query is not None:
            player = self._directory.find(query.id if isinstance(query, Player) else str(query))
            marks = self._directory.marks(player)
        if kind == "sign" and player:
            amount = state.listed_price(player) if amount is None else amount
            marks["years"] = state.listed_years(player) if years is None else in_years(years)
        if to is not None:
            marks["to"] = self.club_named(to)
        event = Event.model_validate({"event": kind, **marks, **amounts_of(kind, amount), **self._origin})
        state.check(event, player)
        standing[len(self.ledger.events) + 1] = event
        if player and self._directory.match(event) != Match(player):
            return event, event, self._after(standing)
        state = state.copy()  # only the new event is played, or a long ledger would slow each one
        if player:
            state.apply(event, player)
        return event, event, (state, self._problem(state, standing))

    def _judged_trade(
        self, send: Players, receive: Players, partner: str | None, cash: Amount, future_cost: Amount | None
    ) -> _Judged:
        state, problem = self.state.league_state(), self.opening
        proposal = proposed(state, send, receive, partner and self.club_named(partner))
        paid = checked_cash(in_dollars(cash), problem)
        packages = [package_of(side, state, problem) for side in (proposal.send, proposal.receive)]
        later, rest = round(float(later_cash(paid, *packages))), 0
        if listed := listed_as(proposal, self.problem, paid):
            later = 0 if paid == listed.cash else later  # a listed trade's cash is all this season's
            rest = round(unlisted_cost(listed, proposal, state, problem))
            rest = 0 if rest == later else rest  # an idea is listed with its later cash as its future cost
        if future_cost is not None:
            rest = round(checked_cash(in_dollars(future_cost), problem, "future cost"))
        event = Event.model_validate(
            {
                "event": "trade",
                "to": proposal.partner,
                "send": list(map(self._directory.marks, proposal.send)),
                "receive": list(map(self._directory.marks, proposal.receive)),
                "cash": paid or None,
                "cash_later": later or None,
                "future_cost": rest or None,
                **self._origin,
            }
        )
        return event, event, self._after(self.ledger.standing() | {len(self.ledger.events) + 1: event})

    def catch_up(self) -> bool:
        """Reads what other commands have recorded since. Says whether there was anything."""
        if has_news := self.ledger.refresh():
            self._today = None
        return has_news

    def _refreshed(self) -> tuple[MarketState, Problem]:
        self.catch_up()
        self._today = self._today or self._after(self.ledger.standing())
        return self._today

    def _after(self, events: Mapping[int, Event]) -> tuple[MarketState, Problem]:
        state = MarketState(self.start)
        for number, players in self._matches(events, state.doubts).items():
            with self.ledger.blaming(number):
                if events[number].event == "trade":
                    state.apply_trade(events[number], players)
                else:
                    state.apply(events[number], *players)
        return state, self._problem(state, events)

    def _problem(self, state: MarketState, events: Mapping[int, Event]) -> Problem:
        notes = [*self.strays, *self.ledger.notes, *state.doubts]
        if (budget := self._budget(events)) != self.opening.budget:
            text = f"The ledger sets the budget to {dollars(budget)}, in place of the scenario's."
            notes.append(Note(text, "ledger-budget", "notice"))
        if signed := sorted(state.signed):
            text = f"By the ledger, we have signed {counted(len(signed), 'player')}."
            notes.append(Note(text, "ledger-signed", "info", signed))
        if events and self.ledger.path:
            text = f"Applied {counted(len(events), 'event')} from {self.ledger.path.name}."
            notes.append(Note(text, "ledger-applied", "notice"))
        return state.problem(budget, notes)

    def _budget(self, events: Mapping[int, Event]) -> float:
        """The latest word counts: the scenario file's, the ledger's, the caller's, then events recorded since."""
        later = [event.budget for number, event in events.items() if number > self._num_outranked]
        return next((budget for budget in reversed(later) if budget is not None), self.opening.budget)

    def _matches(self, events: Mapping[int, Event], notes: list[Note]) -> dict[int, list[Player | None]]:
        """The men of each event that has any. An id alone will do only while no other id is seen to have changed."""
        matches = []
        for number, event in events.items():
            with self.ledger.blaming(number):
                matches += [(number, named, *self._directory.match(named)) for named in event.mentions]
        have_moved = any(man and man.id != named.player for _, named, man, _ in matches)
        men: dict[int, list[Player | None]] = {}
        for number, named, man, rests_on in matches:
            men.setdefault(number, []).append(man)
            if man and rests_on == "id" and have_moved:
                with self.ledger.blaming(number):
                    raise self._directory.doubt(named, [man, *self._directory.named(man.name)])
            if man and rests_on:
                text = (
                    f"By his {rests_on} alone, event {number} is taken to mean {man.name} "
                    f"({'/'.join(man.positions)}, id {man.id}): {describe(events[number])}"
                )
                notes.append(Note(text, "ledger-match", "warning", [man.id]))
        return men

    def _everyone(self) -> Mapping[str, Player]:
        outsiders: Mapping[str, Player] = {}
        with suppress(InputError):  # a table of one's own needs no forecasts, and its season may have none
            outsiders = self.start.offseason.outsiders()
        return {**outsiders, **self.start.state.players}


def scenario_of(source: Scenario | str | Path | None, keys: Mapping[str, Any]) -> Scenario:
    keys = {key: value for key, value in keys.items() if value is not None}
    if source is None:
        return Scenario(**keys)
    return (source if isinstance(source, Scenario) else load_scenario(source)).replace(**keys)


def open_situation(
    source: Source, keys: Mapping[str, Any], is_budget_given: bool = False, is_to_show: bool = False
) -> Situation:
    """``keys`` replace the scenario's keys, or the problem's fields. Those that are None are ignored.

    A budget among them outranks the ledger's. So does the source's own, if it was changed after its file was
    read, or with ``is_budget_given``.
    """
    keys = {key: value for key, value in keys.items() if value is not None}
    if isinstance(source, Problem):
        params = SolveParams(keys.pop("solver", "auto"), keys.pop("seed", 0))
        known = [field.name for field in fields(Problem)]
        for unknown in sorted(keys.keys() - known):
            raise InputError(f"A Problem has no field {unknown!r}.{did_you_mean(unknown, known)}")
        if "budget" in keys:
            keys["budget"] = in_dollars(keys["budget"])
        return Situation(Opening.of(source.replace(**keys) if keys else source), params)
    scenario = scenario_of(source, keys)
    is_budget_given |= "budget" in keys
    if scenario.path and ledger_path(scenario.path).exists():
        is_budget_given |= scenario.has_new_budget()
    return Situation(build_opening(scenario, is_to_show), scenario.params, scenario, is_budget_given)
