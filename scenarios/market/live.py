"""The winter as it happens: records events, and answers again after each."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from engine.model.errors import InfeasibleError, InputError
from engine.model.notes import notes_json
from engine.model.player import Player
from engine.model.problem import Problem
from engine.model.solution import Solution
from scenarios.analysis.league import LeagueTable, show_league
from scenarios.analysis.plan import Plan, make_plan
from scenarios.analysis.trades.booking import Players, checked_cash, proposed
from scenarios.analysis.trades.deal import Deal
from scenarios.analysis.trades.desk import TradeDesk
from scenarios.analysis.trades.planning import Planner, Verdict
from scenarios.analysis.trades.search import Request, Trades, find_trades
from scenarios.analysis.trades.worth import TradeWorth, trade_worths
from scenarios.build.edits import with_years_of_control
from scenarios.market.events import Amount, describe, in_dollars
from scenarios.market.ledger import Event, Kind, Ledger
from scenarios.market.situation import Situation
from scenarios.tabular import Tabular
from solvers import Session


@dataclass(frozen=True)
class Update(Tabular):
    """An event in words, the plan after it, and the plan before it if there was a legal one.

    A what-if has no ``kind``, as it is no event.
    """

    event: str
    plan: Plan
    previous: Plan | None
    kind: Kind | None

    def _only_in(self, one: Plan | None, other: Plan | None) -> tuple[Player, ...]:
        ids = other.solution.roster.ids if other else frozenset()
        return tuple(new.player for new in one.arrivals if new.player.id not in ids) if one else ()

    @property
    def added(self) -> tuple[Player, ...]:
        return self._only_in(self.plan, self.previous)

    @property
    def dropped(self) -> tuple[Player, ...]:
        return self._only_in(self.previous, self.plan)

    def records(self) -> list[dict[str, Any]]:
        changes = [("added", player) for player in self.added] + [
            ("dropped", player) for player in self.dropped
        ]
        return [{"change": change, "id": p.id, "name": p.name, "salary": p.salary} for change, p in changes]

    def to_dict(self) -> dict[str, Any]:
        return {"event": self.event, "changes": self.records(), **self.plan.to_dict()}


@dataclass(frozen=True)
class Log(Tabular):
    """Every recorded event, with whether it still stands."""

    ledger: Ledger

    def records(self) -> list[dict[str, Any]]:
        standing = self.ledger.standing()
        return [
            {
                "number": number,
                **event.model_dump(
                    include={"at", "event", "player", "name", "salary", "years", "to", "budget", "missed"}
                ),
                **event.model_dump(mode="json", include={"send", "receive", "cash", "future_cost"}),
                "words": describe(event),
                "undone": event.event != "undo" and number not in standing,
            }
            for number, event in enumerate(self.ledger.events, start=1)
        ]

    def to_dict(self) -> dict[str, Any]:
        return {"events": self.records(), **notes_json(self.ledger.notes)}


def league_table(situation: Situation, club: str | None = None) -> LeagueTable:
    problem, offseason = situation.problem, situation.start.offseason
    state = with_years_of_control(situation.state.league_state(), offseason.with_control, is_for_all=True)
    code = club and situation.club_named(club)
    return show_league(
        state,
        problem,
        offseason.league(state) if offseason.league else problem.league,
        situation.params.seed,
        code,
    )


def trade_desk(situation: Situation) -> TradeDesk:
    state = situation.state.league_state()
    return TradeDesk(state, situation.problem, situation.start, situation.params.seed, situation.club_named)


def with_verdicts(plan: Plan, situation: Situation, is_quick: bool = False) -> Plan:
    """The plan, with what it makes of each listed trade. One that was stopped early is no yardstick for them."""
    if plan.solution.war_gap is not None or all(trade.is_made for trade in plan.problem.trades):
        return plan
    return replace(plan, verdicts=Planner(trade_desk(situation), plan).verdicts(is_quick))


class LiveMarket:
    """A situation, and a solver that stays alive between its events."""

    def __init__(self, situation: Situation) -> None:
        self._situation, self._session = situation, Session(situation.params)
        self._plan: Plan | None = None
        self._desk: TradeDesk | None = None

    @property
    def problem(self) -> Problem:
        """The problem after every event so far, those of other commands included."""
        return self._situation.problem

    @property
    def solution(self) -> Solution:
        return self._session.solve(self.problem)

    @property
    def plan(self) -> Plan:
        return self._plan_for(self.problem)

    @property
    def league(self) -> LeagueTable:
        """Every club's players and odds, after the events so far."""
        return league_table(self._situation)

    @property
    def desk(self) -> TradeDesk:
        """The league as a trade sees it, after the events so far."""
        if self._desk is None or self._desk.problem is not self.problem:
            self._desk = trade_desk(self._situation)
        return self._desk

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        """What the plan makes of each listed trade that is still open."""
        is_any_open = any(not trade.is_made for trade in self.problem.trades)
        return Planner(self.desk, self.plan).verdicts() if is_any_open else ()

    def trades(
        self,
        *,
        target: Player | str | None = None,
        sell: Player | str | None = None,
        partner: str | None = None,
        count: int = 10,
    ) -> Trades:
        """Trades that both clubs want, as ``hotstove.trades`` finds them."""
        request = Request.of(self.desk, target, sell, partner, count)
        return find_trades(Planner(self.desk, self.plan), request)

    def judge_trade(
        self, send: Players, receive: Players, cash: Amount = 0, partner: str | None = None
    ) -> Deal:
        """Both clubs' gains from a trade, and our plan with it. Nothing is recorded."""
        desk = self.desk
        proposal = proposed(desk.state, send, receive, partner and desk.club_named(partner))
        return Planner(desk, self.plan).judged(proposal, checked_cash(in_dollars(cash), desk.problem))

    def trade_worths(self, players: Iterable[Player | str], is_quick: bool = False) -> tuple[TradeWorth, ...]:
        """What each of these held players or prospects is worth. ``is_quick`` reads his odds from the win curves."""
        return trade_worths(self.desk, players, is_quick)

    @property
    def num_solves(self) -> int:
        return self._session.num_solves

    @property
    def log(self) -> Log:
        ledger = self._situation.ledger
        return Log(Ledger(ledger.path) if ledger.path else ledger)

    def has_room_for(self, id_: str) -> bool:
        """Whether a legal roster can hold this player of the problem, at his price."""
        problem = self.problem
        return not self._session.conflict(problem.replace(locks=problem.locks | {id_}))

    def sign(self, player: Player | str, salary: Amount | None = None, years: int | None = None) -> Update:
        """We signed him, on his listed terms unless others are given. He need not be on our list."""
        return self.record("sign", player, salary, years)

    def lose(self, player: Player | str, to: str | None = None) -> Update:
        """He went to this club, which is the stronger for it, or else to the league at large."""
        return self.record("lose", player, to=to)

    def release(self, player: Player | str) -> Update:
        """We let him go. That declines an option or a tender, and a guaranteed salary is still paid."""
        return self.record("release", player)

    def trade(
        self,
        send: Players,
        receive: Players,
        partner: str | None = None,
        cash: Amount = 0,
        future_cost: Amount | None = None,
    ) -> Update:
        """We made this trade, and both clubs change. ``cash`` is what we pay, and is negative when we are paid.

        ``future_cost`` is whatever else we give up. By default it is that of a listed trade of the same men.
        """
        terms = send, receive, partner, cash, future_cost
        return self._update("trade", partial(self._situation.record_trade, *terms))

    def price(self, player: Player | str, salary: Amount) -> Update:
        """His first-year price changed. Later years scale alike."""
        return self.record("price", player, salary)

    def injure(self, player: Player | str, missed: float | str = 1.0) -> Update:
        """He will miss this share of the season. It replaces any earlier injury of his, so 0 heals him."""
        return self.record("injure", player, missed)

    def budget(self, amount: Amount) -> Update:
        """The winter's whole budget changed. Recorded signings count against it."""
        return self.record("budget", None, amount)

    def undo(self) -> Update:
        """Cancels the last event that stands."""
        return self.record("undo")

    def record(
        self,
        kind: Kind,
        player: Player | str | None = None,
        amount: Amount | None = None,
        years: int | str | None = None,
        to: str | None = None,
    ) -> Update:
        """Any of the events above but a trade, by its name."""
        return self._update(kind, partial(self._situation.record, kind, player, amount, years, to))

    def _update(self, kind: Kind, record: Callable[[], Event]) -> Update:
        before = None
        with suppress(InputError):  # undo is also the way out of a last event that no longer fits
            before = self.problem
        # The event is on disk before any solve, so an impatient Ctrl-C cannot lose it.
        words = describe(record())
        words = f"Undone: {words}" if kind == "undo" else words
        try:
            previous = self._legal_plan(before)
            return Update(words, self.plan, previous, kind)
        except InfeasibleError as error:
            error.add_note(words if kind == "undo" else f"Recorded: {words} `undo` takes it back.")
            raise

    def _legal_plan(self, problem: Problem | None) -> Plan | None:
        with suppress(InfeasibleError):
            return self._plan_for(problem) if problem else None
        return None

    def _plan_for(self, problem: Problem) -> Plan:
        if self._plan is None or self._plan.problem is not problem:
            self._plan = make_plan(self._session, problem, self._session.solve(problem), self._plan)
        return self._plan
