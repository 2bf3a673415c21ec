"""The National Hockey League."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import Field

from engine.model.errors import InputError
from engine.model.money.exits import usual_relief
from engine.model.notes import Journal, Note, dollars
from engine.model.player import Player, Side
from engine.model.problem import Problem
from engine.model.rules import Rules
from engine.sports import hockey
from projections.files import downloaded
from projections.hockey import ageing
from projections.hockey.seasons import parse_season, season_label
from projections.hockey.teams import team_code
from scenarios.keys import Files, Keys, Listed, Money
from scenarios.sports.hockey import contracts
from scenarios.sports.hockey.contracts import ContractKeys
from scenarios.sports.sport import Offseason, Setting, Sport

_FETCHED = ("skaters", "goalies", "shots")
_MUCH_ROOM = 0.15  # of the cap
_HISTORY, _SHOTS_HISTORY = 10, 4


class HockeyKeys(Keys):
    skaters: Files = ()
    goalies: Files = ()
    shots: Files = ()
    biographies: Files = ()
    cap_hits: Files = ()
    projections: Files = ()
    contracts: Annotated[dict[str, ContractKeys], Listed] = Field(default_factory=dict)
    dead_money: Money | None = None


def _files(keys: HockeyKeys, key: str, season: int) -> tuple[Path, ...]:
    """The files that the scenario names, or else those that were fetched."""
    seasons = range(season - (_SHOTS_HISTORY if key == "shots" else _HISTORY), season + 1)
    return getattr(keys, key) or tuple(filter(None, (downloaded(key, year) for year in seasons)))


class Hockey(Sport):
    name, rule_sets, keys = "hockey", ("nhl",), HockeyKeys
    ground = "rink", tuple(role.name for role in hockey.ROLES)

    def rules(self, name: str, season: int | None, team: str | None, keys: HockeyKeys) -> Rules:
        assert season
        return hockey.nhl(season)

    def season(self, given: int | None) -> int:
        if given is None:
            raise InputError("The cap goes by season. Give the year in which it starts, as season = 2023.")
        return parse_season(given)

    def season_name(self, season: int) -> str:
        return season_label(season)

    def contract_limits(self, season: int | None, is_own: bool) -> tuple[float, int]:
        season = season or hockey.LAST_AGREED_SEASON
        return hockey.maximum_salary(season), hockey.longest_term(season, is_own)

    def assumptions(self, problem: Problem, keys: HockeyKeys) -> list[Note]:
        games, line = hockey.scheduled_games(problem.season or 0), problem.rules.standings.playoff_line
        text = f"Rivals are not played, so a club makes the playoffs with {line:.0f} points in {games} games."
        if problem.league:
            text = f"Clubs are rated from their rosters and two seasons' goals, and play a generated {games} games."
        notes = [Note(text, "rivals")]
        held = [player for player in problem.players if player.status == "own"]
        room = (problem.finances.cap or 0) - sum(p.salary for p in held) + usual_relief(held, problem.rules)
        if problem.budget > room > _MUCH_ROOM * (problem.finances.cap or 0) and problem.objective != "cost":
            text = (
                f"With no signings about {dollars(round(room, -6))} of the cap is unspent, and the plan may spend it "
                "all, winning every bid. If the club spends less, set budget or max_moves."
            )
            notes.append(Note(text, "cap-room", "warning"))
        if problem.season and problem.season > hockey.LAST_AGREED_SEASON:
            text = (
                f"No cap is agreed for {season_label(problem.season)}. Set cap and floor to assume another."
            )
            notes.append(Note(text, "assumed-rules", "warning"))
        return notes

    def club(self, name: str, season: int | None) -> str:
        return hockey.code_in(self.season(season), team_code(name))

    def spread(self, rules: Rules, side: Side) -> tuple[float, float]:
        return ageing.war_spread(ageing.group_of(side.positions[0]), side.war, rules.playing_time(side)), 0.0

    def later_war(self, player: Player, later: int) -> float:
        return ageing.later_war(player, later)

    def check(self, setting: Setting, keys: HockeyKeys, journal: Journal) -> None:
        season = self.season(setting.season)
        if setting.table:
            for key in keys.files():
                journal.add(f"players gives the whole pool, so {key} would not be used. Drop one of the two.")
            return
        if setting.team is None:
            journal.add('Which club is it? Give team, as team = "TOR", or a players table.')
        for key in (key for key in ("skaters", "goalies") if not _files(keys, key, season)):
            journal.add(
                f"A real club needs MoneyPuck's {key}. Name the files under {key}, or download them with "
                f"`hotstove data fetch {key} --seasons {season - 6}-{season - 1}`. Or give a players table."
            )
        if not keys.cap_hits:
            journal.add("A real club needs cap_hits: a table of names, cap hits, Start and End.")

    def load(self, setting: Setting, keys: HockeyKeys, journal: Journal) -> Offseason:
        season, rules = self.season(setting.season), setting.rules
        retained: dict[str, float] = {}
        if setting.table:
            offseason = super().load(setting, keys, journal)
            state = contracts.with_assumed_clauses(offseason.state, rules)
        else:
            offseason, retained = self._real_club(setting, keys, journal)
            state = offseason.state
        state = contracts.with_given_contracts(state, keys.contracts, retained, journal)
        state = contracts.with_dead_money(contracts.with_injured_out(state, rules), keys.dead_money, journal)
        contracts.note_assumptions(state, journal)
        hurt = frozenset(player.id for player in state.at(state.team) if player.is_on_injury_relief)
        return replace(
            offseason, state=state, finances=hockey.finances(season), retired=offseason.retired | hurt
        )

    def _real_club(
        self, setting: Setting, keys: HockeyKeys, journal: Journal
    ) -> tuple[Offseason, dict[str, float]]:
        """And by id, the part of a cap hit that former clubs carry."""
        # Imported here, so that a baseball scenario never loads hockey's models.
        from projections.hockey.offseason import Sources, load_winter
        from projections.hockey.own_war import with_own_war
        from scenarios.sports.hockey import clubs, league

        season, rules = self.season(setting.season), setting.rules
        team = self.club(setting.team or "", season)
        skaters, goalies, shots = (_files(keys, key, season) for key in _FETCHED)
        winter = load_winter(Sources(skaters, goalies, keys.cap_hits, shots, keys.biographies), season)
        journal.notes += winter.notes
        players = with_own_war(winter.players, keys.projections, season, journal)
        state = clubs.league_state(players, team, season, rules)
        clubs.note_estimates(players, team, journal)

        points = league.abilities(players, winter.margins)
        rivals = league.league_to_rate(season, team, points) if setting.needs_playoffs else None
        baseline = (league.BASELINE + points.get(team, 0.0)) * hockey.scheduled_games(season) / hockey.GAMES
        seasons_held = (-players.seniority).astype(int).rename(str).to_dict()
        offseason = Offseason(
            state,
            ageing.later_war,
            partial(clubs.estimated_terms, rules, winter.prices),
            team,
            has_replacements=True,
            retired=frozenset(players.index[players.is_on_market & players.is_late].astype(str)),
            league=partial(league.with_rosters, rivals, setting.model) if rivals else None,
            rules=replace(rules, standings=replace(rules.standings, baseline=baseline)),
            with_control=partial(
                contracts.with_restricted_years, seasons_held, hockey.finances(season).price
            ),
            past=partial(clubs.past_seasons, winter.record),
        )
        return offseason, players.retained[players.retained > 0].rename(str).to_dict()

    def downloads(self, season: int, keys: HockeyKeys) -> list[Path | None]:
        return [file for key in _FETCHED for file in _files(keys, key, season)]
