"""A user's own table of WAR, such as Evolving-Hockey's, in place of our forecasts."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from engine.model.errors import InputError
from engine.model.notes import Journal, counted, listed
from engine.model.player import MAX_WAR
from engine.sports.hockey import GOALS_PER_WIN, POSITIONS
from projections.files import Column, read_table
from projections.hockey.ageing import war_spread
from projections.hockey.people import WHO, full_names, identified
from projections.hockey.seasons import season_label, seasons_in

_COLUMNS = (
    *WHO,
    Column("season", kind="id"),
    Column("war", ("projected war", "xwar"), "number"),
    Column("gar", ("xgar",), "number"),
    Column("minutes", ("toi_all", "toi", "playing_time"), "number"),
)
_MOST_MINUTES = 1.2 * max(position.most_time for position in POSITIONS)
# With this many players, half of the table's difference from our forecasts is taken to be one of scale.
_HALF_SCALE = 20


def _read_file(path: Path, players: pd.DataFrame, season: int, journal: Journal) -> pd.DataFrame:
    table = read_table(path, _COLUMNS)
    table.require("playerId", "name", "lastName")
    table.require("war", "gar")
    rows, seasons = table.frame, seasons_in(table)
    rows = rows.assign(war=rows.war.fillna(rows.gar / GOALS_PER_WIN))
    for column, low, high in (("war", -MAX_WAR, MAX_WAR), ("minutes", 0, _MOST_MINUTES)):
        for row in rows.index[(rows[column] < low) | (rows[column] > high)][:1]:
            fault = f"{rows[column][row]:,g} is out of range. Give a number from {low:,.0f} to {high:,.0f}."
            raise InputError(f"{table.where(row, column if table.has(column) else 'gar')}: {fault}")
    if (seasons > season).all():
        raise InputError(f"{path} has only seasons after {season_label(season)}. Give that season's WAR.")
    latest = seasons[seasons <= season].max()
    if latest < season:
        text = (
            f"{path} lacks {season_label(season)}, so {season_label(int(latest))} is taken as the forecast."
        )
        journal.note(text, "old-projections", "warning")
    rows = rows[seasons.isna() | (seasons == latest)].dropna(subset="war")
    ids = identified(rows, players)
    if len(strangers := full_names(rows).fillna(rows.playerId.astype(str))[~ids.isin(players.index)]):
        journal.note(
            f"{path}: left out, as no one player with an NHL record fits them: {listed(strangers.tolist())}. "
            "Give a namesake's playerId or position, and list a newcomer under add.",
            "left-out",
            "warning",
        )
    # A man who changed clubs has a row for each.
    found = rows[["war", "minutes"]].groupby(ids[ids.isin(players.index)].astype("int64")).sum(min_count=1)
    journal.note(f"{path} gives the WAR of {counted(len(found), 'player')}.", "loaded-file", "notice")
    return found.set_axis(found.index.astype("int64")).assign(source=path.name)


def with_own_war(players: pd.DataFrame, paths: Sequence[Path], season: int, journal: Journal) -> pd.DataFrame:
    """The first file that has a player counts, and ``war_source`` names it.

    ``scale_gain`` is the part of each man's new WAR that comes only of the table being on another scale than ours.
    """
    if not paths:
        return players.assign(war_source=None, scale_gain=0.0)
    given = pd.concat([_read_file(path, players, season, journal) for path in paths])
    given = given[~given.index.duplicated()].reindex(players.index)
    has, minutes = given.war.notna(), given.minutes.fillna(players.minutes)
    higher = (given.war - players.war * minutes / players.minutes).sum() / max(minutes[has].sum(), 1)
    war = given.war.fillna(players.war)
    return players.assign(
        war=war,
        minutes=minutes,
        war_sd=players.war_sd.mask(has, list(map(war_spread, players.group, war, minutes))),
        is_rookie=players.is_rookie & ~has,
        war_source=given.source,
        scale_gain=has * minutes * higher * has.sum() / (has.sum() + _HALF_SCALE),
    )
