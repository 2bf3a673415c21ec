"""What the steps that work files into the league share: the state so far, and how a row changes a player."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from engine.league.state import AT_LARGE, MARKET, LeagueState
from engine.model.adjustments import marked, on_level_terms, unmarked
from engine.model.contract import CONTROL
from engine.model.notes import Journal, Severity, listed
from engine.model.player import MAX_CONTRACT_SEASONS, Player
from projections.baseball.forecast.outside import blend_weight
from projections.baseball.forecast.players import side_name
from projections.baseball.offseason.pricing import on_estimated_terms
from projections.baseball.offseason.winter import Winter
from projections.baseball.sources.listings import Export, read_projections, read_season
from projections.files import name_key
from projections.files.publishers.headings import Use
from scenarios.sports.baseball.estimates import Estimates
from scenarios.sports.baseball.own_keys import BaseballKeys
from scenarios.sports.sport import Setting

_MOST_NAMED = 300
MEND = "Under [spellings], say whom a name means."


def freed(player: Player) -> Player:
    """The player as a free agent, whom no option or tender binds."""
    return replace(player, status="free", kind="guaranteed", buyout=0.0, is_settled=False)


class Joiner:
    """Starts from the built-in winter. Each step changes ``state``.

    Attributes
    ----------
    signed_by
        The club that really got each player on the market, where that is known.
    projected_clubs
        The club with which the projection files have each player.
    listed_sides
        The clubs, each with ``bat`` or ``pit``, of which the projection files list that whole side.
    absent
        Those whom a whole league's projections lack, as they were before their forecasts became nothing.
    passed_over
        By id, from 0 to 1, how far a man's having no team in the projection files shows that clubs do not want him.
    twins
        The built-in id of each real player in the table.
    retired
        Ids of those who, by the market file, have retired or gone abroad.
    forecasts
        The free agents as they were before their WAR was corrected.
    freed
        The last club of each man whose contract, by a payroll file, has just ended.
    uncontrolled
        Ids of those who are free when their contracts end, whatever their service time.
    has_own_club
        False where only the league is wanted, so that no roster file is ours.
    """

    def __init__(
        self,
        winter: Winter,
        later_war: Callable[[Player, int], float],
        estimates: Estimates,
        setting: Setting,
        keys: BaseballKeys,
        journal: Journal,
    ) -> None:
        self.winter, self.later_war, self.estimates = winter, later_war, estimates
        self.keys, self.journal = keys, journal
        self.team, self.rules, self.spellings = setting.team, setting.rules, setting.spellings
        self.state, self.signed_by = winter.state(setting.team), dict(winter.signed_by)
        self.table: dict[str, Player] = {}
        self.projected: set[str] = set()
        self.projected_clubs: dict[str, str] = {}
        self.listed_sides: frozenset[tuple[str, str]] = frozenset()
        self.absent: dict[str, Player] = {}
        self.passed_over: dict[str, float] = {}
        self.twins: dict[str, str] = {}
        self.retired: set[str] = set()
        self.forecasts: dict[str, Player] = {}
        self.corrects, self.paid = setting.model == "depth", dict[str, float]()
        self.freed: dict[str, str] = {}
        self.uncontrolled: set[str] = set()
        self.has_own_club = True

    def read(self, path: Path, use: Use = "roster") -> Export:
        export = self._taken_in(read_season(path, self.winter.season, self.spellings, use))
        # A publisher's id ties a row to his projection, however the two files spell him.
        who = export.rows.who
        for column in ("fangraphs_id", "mlbam_id"):
            who = export.rows[column].map(self.projected_ids(column)).astype("str").fillna(who)
        return replace(export, rows=export.rows.assign(who=who.mask(export.rows.id.notna(), export.rows.who)))

    @property
    def projections_season(self) -> int:
        return self.keys.projections_season or self.winter.season

    @property
    def has_old_projections(self) -> bool:
        """Last season's tell how good each man is, and nothing of this winter's moves or injuries."""
        return self.projections_season < self.winter.season

    @property
    def outside_weight(self) -> float:
        """The projections' share of a forecast. A table's figures are taken to be as fresh as they are."""
        lacking = 0 if self.table else self.projections_season - 1 - self.winter.last_known
        return blend_weight(lacking) if self.keys.blend else 1.0

    @cached_property
    def projections(self) -> list[Export]:
        season, paths = self.projections_season, self.keys.projections
        return [
            self._taken_in(one) for path in paths for one in read_projections(path, season, self.spellings)
        ]

    def projected_ids(self, column: str) -> dict[str, str]:
        """Our id for each of the projection files' ``fangraphs_id`` or ``mlbam_id``."""
        pairs = (export.rows[[column, "who"]].dropna().to_numpy() for export in self.projections)
        return {theirs: ours for rows in pairs for theirs, ours in rows}

    def built_in(self, player: Player) -> Player | None:
        """The same man with our forecast, if we have one for that side of his game."""
        known = self.winter.players.get(self.twins.get(player.id, player.id))
        is_forecast = known and "war" not in known.estimates
        return (
            known
            if known and is_forecast and side_name(known.positions) == side_name(player.positions)
            else None
        )

    def _taken_in(self, export: Export) -> Export:
        self.journal.notes += export.notes
        self.journal.note(f"Read {len(export.rows):,} rows of {export.path}.", "loaded-file")
        # A table's players may go by ids of the user's own, and are then known by name alone.
        strangers = [
            (name_key(p.name), id_) for id_, p in self.table.items() if id_ not in self.winter.players
        ]
        bearers = Counter(key for key, _ in strangers)
        keys = export.rows.name.fillna("").map(name_key) if strangers else export.rows.name
        is_single = export.rows.who.groupby(keys).transform("nunique") == 1
        local = keys.map({key: id_ for key, id_ in strangers if bearers[key] == 1}).where(is_single)
        return replace(export, rows=export.rows.assign(who=local.astype("str").fillna(export.rows.who)))

    def distinct_rows(self, export: Export) -> list[Any]:
        is_repeat = export.rows.who.notna() & export.rows.who.duplicated()
        if is_repeat.any():
            repeats = listed(export.rows.name[is_repeat].tolist(), 10)
            self.journal.note(
                f"{export.path}: used only the first row of {repeats}.", "repeated-rows", "warning"
            )
        return list(export.rows[~is_repeat].itertuples())

    def with_positions(self, player: Player, listed_at: tuple[str, ...]) -> Player:
        side = side_name(player.positions)
        if not (stated := [name for name in listed_at if side_name((name,)) == side]):
            return player
        # His WAR includes the position at which it was forecast, so that one stays first.
        recorded = () if "positions" in player.estimates else player.positions
        return unmarked(replace(player, positions=tuple(dict.fromkeys([*recorded, *stated]))), "positions")

    def as_listed(self, player: Player, row: Any, salary: float) -> Player:
        """The player with the row's positions and contract."""
        if not row.vague:
            player = self.with_positions(player, row.positions)
        if pd.notna(salary):
            player = unmarked(
                replace(player, salary=float(salary), is_settled=player.kind in CONTROL), "salary"
            )
        elif player.status == "free" or ("salary" in player.estimates and player.kind not in CONTROL):
            player = self.with_estimate(
                player
            )  # what a held player is paid says nothing of his price on the market
        if pd.isna(row.years) or row.years < 1:
            if player.status != "free" or "salary" in player.estimates:
                return player
            years = 1
        else:
            years = min(round(row.years), MAX_CONTRACT_SEASONS)
        if years == 1 and player.status != "free":
            return player
        return unmarked(
            on_level_terms(replace(player, is_settled=False), player.salary, years, self.later_war), "years"
        )

    def with_estimate(self, player: Player) -> Player:
        salary, years = self.estimates(player)
        if player.status == "free":
            return on_estimated_terms(player, salary, years, self.later_war)
        return marked(replace(player, salary=salary), "salary")

    def note_fallbacks(self, export: Export, ids: list[str]) -> None:
        rows = export.rows[export.rows.who.isin(ids)].drop_duplicates("who")
        unplaced = rows.who[rows.vague | (rows.positions.map(len) == 0)]
        self.note_players(
            f"{export.path}: no exact position, so games played decide it",
            "estimated-position",
            unplaced.tolist(),
        )
        unpriced = rows.who[rows.price.isna()].tolist()
        estimated = [id_ for id_ in unpriced if "salary" in self.state.players[id_].estimates]
        self.note_players(
            f"{export.path}: no known price, so it is an estimate", "estimated-salary", estimated
        )
        built_in = [id_ for id_ in unpriced if id_ not in estimated]
        self.note_players(
            f"{export.path}: no salary, so it comes from the built-in data", "built-in", built_in
        )
        if "war" in export.given and export.path not in self.keys.projections:
            self.journal.note(
                f"{export.path}: its WAR is ignored. If it is a projection, name it under projections too.",
                "unused-column",
                "warning",
            )

    def note_players(self, fact: str, kind: str, ids: list[str], severity: Severity = "info") -> None:
        if ids:
            names = [self.state.players[id_].name for id_ in ids]
            self.journal.note(f"{fact} ({len(ids)}): {listed(names, _MOST_NAMED)}.", kind, severity, ids)

    def citing_file(self, state: LeagueState, export: Export, players: list[Player]) -> LeagueState:
        rows, ids = export.rows, [player.id for player in players]
        rows = rows[rows.who.isin(ids)]
        state = state.citing(export.path.name, rows.who[rows.price.notna()], "contract")
        return state.citing(
            export.path.name, (p.id for p in players if "service" not in p.estimates), "service"
        )

    def with_market_signed(self) -> LeagueState:
        """The state with the built-in market gone to the clubs that really signed them."""
        market = (
            player.id
            for player in self.state.at(MARKET)
            if player.id not in self.table and player.id not in self.freed
        )
        return self.state.placed({id_: self.signed_by.get(id_, AT_LARGE) for id_ in market}, "real signings")
