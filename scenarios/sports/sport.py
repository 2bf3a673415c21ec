"""All that hotstove asks of a sport. Rules are enough: the other answers have defaults that need no data."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from engine.league import League
from engine.league.state import FACTS, UNNAMED, LeagueState
from engine.model.errors import InputError
from engine.model.money.finances import Finances, Tax
from engine.model.notes import Journal, Note
from engine.model.player import MAX_CONTRACT_SEASONS, Player, Side, Split
from engine.model.problem import Problem
from engine.model.rules import Model, Rules
from engine.model.solution import Roster
from projections.files.publishers.positions import split_list
from scenarios.keys import Keys
from scenarios.sports.players_table import Price, read_candidates

if TYPE_CHECKING:
    from scenarios.sports.baseball.opinions.lineup import LineupOpinion
    from scenarios.sports.baseball.opinions.logistic import LogisticOpinion


class NoOpinionError(Exception):
    """An evaluator does not apply. The message says why."""


@dataclass(frozen=True)
class Setting:
    """What a sport is told of a scenario, beside its own keys.

    Parameters
    ----------
    table
        The user's players table.
    needs_playoffs
        Whether the goal is about playoff odds.
    """

    rules: Rules
    team: str | None
    season: int | None
    table: Path | None
    model: Model
    horizon: int
    needs_playoffs: bool
    spellings: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class PastSeason:
    """A season of a player's record, on one side of the game. ``line`` is his usual statistics, in words."""

    season: int
    club: str
    time: float
    unit: str
    war: float
    line: str


@dataclass(frozen=True)
class Offseason:
    """What a sport has loaded, before the scenario's changes to it.

    Parameters
    ----------
    later_war
        A player's WAR this many seasons after this one.
    price
        An estimate of a player's salary and years, if the sport has a model of them.
    budget, finances, has_replacements
        The defaults. Without a budget the scenario must give one, unless something else limits spending.
    retired
        Ids of players on the market who are banned unless they are locked.
    remaining
        The share of a full season that is still to play.
    rules
        The rules, where what was loaded adds to them.
    with_control
        Adds to a held player's contract the years of control that follow it.
    league
        The league that a state implies, if one is played.
    outsiders
        Players who are not in ``state``, and whom we could still sign. They are slow to load.
    past
        The seasons on record of the player with this id, the latest last.
    """

    state: LeagueState
    later_war: Callable[[Player, int], float]
    price: Price | None = None
    team: str | None = None
    budget: float | None = None
    finances: Finances = field(default_factory=Finances)
    has_replacements: bool = False
    retired: frozenset[str] = frozenset()
    league: Callable[[LeagueState], League] | None = None
    remaining: float = 1.0
    rules: Rules | None = None
    with_control: Callable[[Player], Player] | None = None
    outsiders: Callable[[], Mapping[str, Player]] = dict
    splits: tuple[Split, ...] = ()
    past: Callable[[str], tuple[PastSeason, ...]] = lambda _: ()


class Sport(Protocol):
    """A sport's rules, people, forecasts and league. Methods that take ``keys`` get an instance of its own.

    Parameters
    ----------
    name
        What its ``Rules`` have as their ``sport``.
    rule_sets
        The values of the scenario key ``rules`` that choose it.
    keys
        The scenario keys that only it takes.
    ground
        The report's drawing of its field, and the roles on that, if there is one.
    """

    name: str
    rule_sets: tuple[str, ...]
    keys: type[Keys] = Keys
    ground: tuple[str, tuple[str, ...]] | None = None

    # Rules and seasons

    def rules(self, name: str, season: int | None, team: str | None, keys: Any) -> Rules:
        """The rule set of this name, for this club and season."""

    def has_positions_of(self, rules: Rules) -> bool:
        """False for rules that began as this sport's, and were given another game's positions."""
        return True

    def season(self, given: int | None) -> int | None:
        """The year that the key ``season`` means."""
        return given

    def season_name(self, season: int) -> str:
        return str(season)

    def tax(self, season: int, straight_seasons: int) -> Tax | None:
        """The league's tax, if it has one."""
        return None

    def benefits(self, season: int) -> float:
        """What every club's taxed payroll counts beside its players."""
        return 0.0

    def contract_limits(self, season: int | None, is_own: bool) -> tuple[float, int]:
        """The highest salary and the most seasons that a club may give one of its own, or a free agent."""
        return math.inf, MAX_CONTRACT_SEASONS

    def assumptions(self, problem: Problem, keys: Any) -> list[Note]:
        """What stands in for rules that are not known, or not modelled."""
        return []

    # Clubs and people

    def club(self, name: str, season: int | None) -> str:
        """The code of the club that the user calls this."""
        return name

    def club_name(self, team: str, season: int) -> str:
        return team

    def knows(self, name: str) -> bool:
        """Whether anyone of this id or name has played the sport."""
        return False

    def positions(self, text: str, rules: Rules) -> tuple[str, ...]:
        """The positions in a cell of a players table."""
        return rules.positions_named(split_list(text) or [text], "The player")

    # Forecasts and prices

    def spread(self, rules: Rules, side: Side) -> tuple[float, float]:
        """The ``war_sd`` and ``skew`` of a forecast that comes without them."""
        return 0.4 + 0.3 * abs(side.war), 0.0

    def later_war(self, player: Player, later: int) -> float:
        """His WAR this many seasons on, by the ageing curve."""
        return player.total_war

    def market_terms(self, problem: Problem, players: Sequence[Player]) -> list[tuple[float, int]]:
        """What the market pays a year for each one's projected WAR, and for how many years."""
        least, price = problem.rules.minimum_salary, problem.finances.dollars_per_win
        most = self.contract_limits(problem.season, is_own=False)[0]
        return [
            (min(least + price * max(p.total_war, 0.0), most), p.years if p.status == "free" else 1)
            for p in players
        ]

    def prospect_value(self, grade: str, position: str, season: int | None) -> tuple[float, str]:
        """The surplus of a prospect with this scouting grade who arrives this season, and who published it."""
        raise InputError(f"{self.name} has no table of prospects' values by grade. Give his value.")

    def forecast_error(self, player: Player) -> float:
        """The standard deviation of his true worth about his forecast. The rest of ``war_sd`` is a season's luck."""
        return 0.4 * player.variance**0.5

    def price_error(self, problem: Problem, player: Player) -> float:
        """The standard deviation of the log of what he will cost."""
        return 0.2

    def lineup_opinion(self, problem: Problem, roster: Roster, baseline: Roster | None) -> LineupOpinion:
        raise NoOpinionError("It applies to baseball only.")

    def logistic_opinion(self, problem: Problem, roster: Roster, simulated: float | None) -> LogisticOpinion:
        raise NoOpinionError("It applies to baseball only.")

    def doubts(self, problem: Problem, roster: Roster, simulated: float | None) -> list[Note]:
        """What the second opinions find wrong with a plan. Every plan asks, so it must be quick."""
        return []

    # The league

    def check(self, setting: Setting, keys: Any, journal: Journal) -> None:
        """Adds to the journal every fault that shows before anything is loaded."""
        if setting.table is None:
            journal.add("Whose roster is it? Give a players table.")

    def load(self, setting: Setting, keys: Any, journal: Journal) -> Offseason:
        """The players, and the league that they play in."""
        return Offseason(self.read_table(setting, journal), self.later_war, team=setting.team)

    def read_table(self, setting: Setting, journal: Journal, price: Price | None = None) -> LeagueState:
        """The players of the user's own table."""
        assert setting.table
        rules = setting.rules
        read = partial(read_candidates, setting.table, rules, partial(self.positions, rules=rules))
        table = read(price, partial(self.spread, rules), self.later_war)
        counts = ", ".join(
            f"{count} {status}" for status, count in Counter(p.status for p in table.players).items()
        )
        journal.note(f"Loaded {len(table.players):,} players from {setting.table}: {counts}.", "loaded-file")
        journal.notes += table.notes
        state = LeagueState(setting.team or UNNAMED).with_candidates(table.players, setting.table.name)
        for id_, (name, cell) in table.holders.items():
            player = state.players[id_]
            try:
                club = self.club(name, setting.season)
                if player.status != ("own" if club == state.team else "trade"):
                    raise InputError(
                        f"{player.name} is held by {club}, but his status is {player.status}. Mend either."
                    )
                state = state.moved({id_: club}, setting.table.name)
            except InputError as error:
                journal.add(f"{cell}: {error}")
        journal.check()
        return state.citing(setting.table.name, state.players, *FACTS)

    def downloads(self, season: int, keys: Any) -> list[Path | None]:
        """The fetched files that it would use."""
        return []

    def signings(self, setting: Setting, keys: Any, table: Path | None) -> list[tuple[date, str, str]]:
        """The day, the player's id and the club of each of the winter's real signings."""
        raise InputError("A replay needs a baseball scenario with a season.")

    def credits(self, has_files: bool) -> list[str]:
        """Whom a page must thank for the data that every result draws on."""
        return []
