"""Major League Baseball."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from engine.league.state import UNNAMED
from engine.model.errors import InputError
from engine.model.money.finances import Tax
from engine.model.notes import Journal, Note, dollars
from engine.model.player import DEFAULT_AGE, Player, Side
from engine.model.problem import Problem
from engine.model.rules import Rules
from engine.model.solution import Roster
from engine.sports import baseball
from projections.baseball.forecast import spread
from projections.baseball.forecast.players import later_war, side_name
from projections.baseball.offseason import prospects
from projections.baseball.offseason.built_in import load_winter
from projections.baseball.offseason.control.drift import drift
from projections.baseball.offseason.pricing import built_in_market
from projections.baseball.sources import lahman
from projections.baseball.sources.clubs import clubs_of, find_club
from projections.baseball.sources.listings import read_season
from projections.files import Column, downloaded, name_key, parse_positions, read_table
from projections.files.downloads import source_named
from projections.files.publishers.positions import is_vague, split_list
from scenarios.sports.baseball.loading import league_of, load_offseason, season_of
from scenarios.sports.baseball.own_keys import BaseballKeys
from scenarios.sports.sport import NoOpinionError, Offseason, Setting, Sport

if TYPE_CHECKING:
    from scenarios.sports.baseball.opinions.lineup import LineupOpinion
    from scenarios.sports.baseball.opinions.logistic import LogisticOpinion

_RANGE_IN_SDS = 2.563  # of an 80% range
_ON_RECORD = 3  # the seasons that the contract model reads
_SEASONS = range(1871, 2100)
_SIGNED_ON = Column("signed_date", ("date", "date signed", "signed", "signed on"), "date")
_LAHMAN = (
    "Built-in statistics and salaries are from the Lahman Baseball Database (Sean Lahman, SABR), under "
    "CC BY-SA 3.0."
)


@cache
def _major_leaguers() -> frozenset[str]:
    people = lahman.table("People")
    return frozenset([*people.playerID, *map(name_key, (people.nameFirst + " " + people.nameLast).dropna())])


class Baseball(Sport):
    name, rule_sets, keys = "baseball", ("mlb", "classic25"), BaseballKeys
    ground = "diamond", (*baseball.OUTFIELD, *baseball.INFIELD, "C")

    def rules(self, name: str, season: int | None, team: str | None, keys: BaseballKeys) -> Rules:
        rules = baseball.mlb if name == "mlb" else baseball.classic25
        return rules(season_of(season), league_of(team, season, keys))

    def has_positions_of(self, rules: Rules) -> bool:
        return {position.name for position in rules.positions} <= {*baseball.HITTERS, *baseball.PITCHERS}

    def season(self, given: int | None) -> int | None:
        if given is not None and given not in _SEASONS:
            raise InputError(f"season is {given}. Give the year in which it is played, as 2015.")
        return given

    def tax(self, season: int, straight_seasons: int) -> Tax:
        return baseball.competitive_balance_tax(season, straight_seasons)

    def benefits(self, season: int) -> float:
        return baseball.benefits(season)

    def assumptions(self, problem: Problem, keys: BaseballKeys) -> list[Note]:
        last, rules, finances = baseball.LAST_AGREED_SEASON, problem.rules, problem.finances
        if problem.season is None and rules.name == "mlb":
            return [Note(f"No season is given, so the rules are those of {last}.", "assumed-rules", "notice")]
        if (problem.season or last) <= last:
            return []
        limits = [
            f"a {name} of {dollars(limit)}" for name in ("cap", "floor") if (limit := getattr(finances, name))
        ]
        assumed = [
            f"{last}'s roster limits and playoffs" if rules.name == "mlb" else f"{last}'s playoffs",
            f"{keys.season_games or 162} games",
            f"a minimum salary of {dollars(rules.minimum_salary)}",
            *(limits or ["no cap or floor"]),
            f"a tax from {dollars(finances.tax.threshold)}"
            if finances.tax
            else f"{last}'s tax in trades, and none in the budget",
        ]
        text = f"Rules after {last} are not agreed. Assumed for {problem.season}: {'; '.join(assumed)}."
        return [Note(text, "assumed-rules", "warning")]

    def club(self, name: str, season: int | None) -> str:
        return find_club(name, clubs_of(season_of(season))).id

    def club_name(self, team: str, season: int) -> str:
        return next((club.name for club in clubs_of(season) if club.id == team), team)

    def knows(self, name: str) -> bool:
        return not _major_leaguers().isdisjoint((name, name_key(name)))

    def positions(self, text: str, rules: Rules) -> tuple[str, ...]:
        known = [position.name for position in rules.positions]
        if all(word.upper() in known for word in split_list(text) or [text]):
            return super().positions(text, rules)
        # Spreadsheets turn 3/5 into a date, so scorebook numbers are not taken here.
        if not any(map(str.isalpha, text)) or (is_vague(text) and "RP" in parse_positions(text)):
            raise InputError(f"{text!r} is unclear. Use {', '.join(known)}.")
        return parse_positions(text)

    def spread(self, rules: Rules, side: Side) -> tuple[float, float]:
        war_sd, skew = spread(side.war, rules.playing_time(side), side_name(side.positions))
        return float(war_sd), float(skew)

    def later_war(self, player: Player, later: int) -> float:
        return later_war(player, later)

    def market_terms(self, problem: Problem, players: Sequence[Player]) -> list[tuple[float, int]]:
        if problem.season is None or not players:
            return super().market_terms(problem, players)
        # A short record counts against a free agent, but says nothing of a young man who has just arrived.
        seen = [
            replace(p, id="") if p.status != "free" and (p.service or 0) < _ON_RECORD else p for p in players
        ]
        model = built_in_market(problem.season)
        return [
            (p.salary, 1 + len(p.future))
            if p.status == "free" and {"salary", "years"} <= set(p.estimates)
            else (terms.aav, terms.years)
            for p, terms in zip(players, model.all_terms(seen, [None] * len(seen)), strict=True)
        ]

    def prospect_value(self, grade: str, position: str, season: int | None) -> tuple[float, str]:
        return prospects.value(grade, position in baseball.PITCHERS, season_of(season)), prospects.SOURCE

    def forecast_error(self, player: Player) -> float:
        age = player.age or DEFAULT_AGE
        fitted = math.hypot(*(drift(side.war, age, side_name(side.positions)) for side in player.sides))
        return min(fitted, player.variance**0.5)

    def price_error(self, problem: Problem, player: Player) -> float:
        terms = built_in_market(season_of(problem.season)).terms(player)
        return math.log(terms.aav_high / terms.aav_low) / _RANGE_IN_SDS

    # The evaluators are imported when they are asked for, since many runs never do.

    def lineup_opinion(self, problem: Problem, roster: Roster, baseline: Roster | None) -> LineupOpinion:
        from scenarios.sports.baseball.opinions.lineup import judge_lineup

        return judge_lineup(problem, roster, baseline)

    def logistic_opinion(self, problem: Problem, roster: Roster, simulated: float | None) -> LogisticOpinion:
        from scenarios.sports.baseball.opinions.logistic import judge_playoffs

        return judge_playoffs(problem, roster, simulated)

    def doubts(self, problem: Problem, roster: Roster, simulated: float | None) -> list[Note]:
        notes: list[Note] = []
        league = problem.league
        # Without a real league no history has been loaded. On old data, or a short season, the logit is no judge.
        if (
            league
            and league.club != UNNAMED
            and league.format.num_games == 162
            and league.season <= lahman.last_season() + 1
        ):
            with suppress(NoOpinionError):
                notes += self.logistic_opinion(problem, roster, simulated).flags
        with suppress(NoOpinionError):
            if problem.splits and (platoons := self.lineup_opinion(problem, roster, None).platoons):
                notes += platoons.flags
        return [note for note in notes if note.severity == "warning"]

    def check(self, setting: Setting, keys: BaseballKeys, journal: Journal) -> None:
        season = setting.season
        if not (setting.table or keys.roster or setting.team):
            journal.add("Whose roster is it? Give a team and a season, or a players table.")
        elif season is None and (keys.market or keys.projections or keys.splits or not setting.table):
            journal.add("Which season is it for? Give one, as 2015 for the winter of 2014-15.")
        if (keys.as_of or keys.games) and not (setting.team and season):
            journal.add("as_of and games are about real clubs. Give a team and a season.")
        if keys.as_of and season and not date(season - 1, 10, 1) <= keys.as_of < date(season, 11, 1):
            journal.add(f"as_of is {keys.as_of}. Give a day in the {season} season, or the winter before.")

    def load(self, setting: Setting, keys: BaseballKeys, journal: Journal) -> Offseason:
        if not keys.splits:
            return load_offseason(self, setting, keys, journal)
        from projections.baseball.platoons import load_splits

        splits = load_splits(keys.splits, season_of(setting.season), journal)
        return replace(load_offseason(self, setting, keys, journal), splits=splits)

    def downloads(self, season: int, keys: BaseballKeys) -> list[Path | None]:
        return [
            None if keys.transactions else downloaded("transactions"),
            None if keys.games else downloaded("gamelog", season),
            None if keys.games else downloaded("mlb-schedule", season),
            downloaded("mlb-transactions", season),
            downloaded("register")
            if any((keys.roster, keys.market, keys.projections, keys.war, keys.splits))
            else None,
        ]

    def signings(
        self, setting: Setting, keys: BaseballKeys, table: Path | None
    ) -> list[tuple[date, str, str]]:
        if setting.season is None:
            return super().signings(setting, keys, table)
        if table is None:
            winter = load_winter(setting.season, keys.sources)
            winter.require_moves("A replay")
            return [(day, id_, winter.signed_by.get(id_, "")) for id_, day in winter.signed_on.items()]
        (dates := read_table(table, [_SIGNED_ON])).require(_SIGNED_ON.name)
        rows = read_season(table, setting.season, setting.spellings).rows
        rows = rows.join(dates.frame[_SIGNED_ON.name]).dropna(subset=["who", _SIGNED_ON.name])
        clubs = rows.joined.fillna(rows.team).fillna("")
        return list(zip(rows[_SIGNED_ON.name].dt.date, rows.who, clubs, strict=True))

    def credits(self, has_files: bool) -> list[str]:
        return (
            [_LAHMAN, source_named("register").terms] if has_files and downloaded("register") else [_LAHMAN]
        )
