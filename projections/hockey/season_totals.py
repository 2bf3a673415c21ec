"""Players' regular seasons, from MoneyPuck's summaries, set against the league's average."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from engine.model.errors import InputError
from engine.sports.hockey import GAMES, games_played
from projections.files import Column, Table, read_table
from projections.hockey.seasons import season_label, seasons_in
from projections.hockey.teams import team_codes

_SITUATIONS = ("5on5", "5on4", "4on5", "other")
_SKATERS_ON_ICE = {"5on5": 5.0, "5on4": 5.0, "4on5": 4.0, "other": 4.3}
# The share of his difference from his club's rate that is a skater's own, beyond an equal share of the whole.
OWN_DIFFERENCE = 0.2
_MOST_MINUTES = 6000

_WHO = (
    Column("season", kind="id", required=True),
    Column("name", ("player",), "name", required=True),
    Column("team"),
    Column("games", ("games_played",), "number", required=True),
    Column("icetime", kind="number", required=True),
)
_SKATER_COUNTS = {
    "shots": "I_F_unblockedShotAttempts",
    "xg": "I_F_xGoals",
    "goals": "I_F_goals",
    "faceoffs_won": "faceoffsWon",
    "faceoffs_lost": "faceoffsLost",
    "bench": "timeOnBench",
    "on_for": "OnIce_F_xGoals",
    "on_against": "OnIce_A_xGoals",
    "off_for": "OffIce_F_xGoals",
    "off_against": "OffIce_A_xGoals",
}
_SKATERS = (
    *_WHO,
    Column("playerId", kind="integer", required=True),
    Column("position", required=True),
    Column("situation", required=True),
    *(Column(heading, kind="number", required=True) for heading in _SKATER_COUNTS.values()),
    *(Column(f"OnIce_{side}_goals", kind="number") for side in "FA"),
    Column("I_F_points", kind="number"),
)
_GOALIES = (
    *_WHO,
    Column("playerId", kind="integer"),
    Column("situation"),
    Column("xGoals", ("expected_goals_against",), "number", required=True),
    Column("goals", ("goals_against",), "number", required=True),
)


def _with_keys(table: Table) -> pd.DataFrame:
    rows = table.frame.rename(columns={"playerId": "id"})
    for row in rows.index[rows.icetime < 0][:1]:
        raise InputError(f"{table.where(row, 'icetime')}: the time is negative. Give 0 or more.")
    return rows.assign(season=seasons_in(table), team=team_codes(rows.team), file=str(table.path))


def _skater_rows(path: Path) -> pd.DataFrame:
    rows = _with_keys(read_table(path, _SKATERS))
    if not rows.situation.isin(_SITUATIONS).any():
        raise InputError(f"{path} has no rows for {', '.join(_SITUATIONS)}. Give MoneyPuck's whole file.")
    rows = rows.rename(columns={heading: name for name, heading in _SKATER_COUNTS.items()})
    return rows.assign(minutes=rows.icetime / 60, bench=rows.bench / 60)[rows.situation.isin(_SITUATIONS)]


def _goalie_rows(path: Path) -> pd.DataFrame:
    table = read_table(path, _GOALIES)
    table.require("playerId")
    rows = _with_keys(table).dropna(subset="id").astype({"id": "int64"})
    # goalies.csv counts seconds. The table on MoneyPuck's site counts minutes, and has no situations.
    rows = rows.assign(minutes=rows.icetime / (60 if table.has("situation") else 1))
    for row in rows.index[rows.minutes > _MOST_MINUTES][:1]:
        raise InputError(
            f"{table.where(row, 'icetime')}: with no situation column, give the time in minutes."
        )
    return rows.assign(situation=rows.situation.fillna("all")).query("situation == 'all'")


def _gathered(paths: Sequence[Path], read: Callable[[Path], pd.DataFrame]) -> pd.DataFrame:
    rows = pd.concat(map(read, dict.fromkeys(paths)))
    for row in rows[rows.duplicated(["id", "season", "situation"])].head(1).itertuples():
        raise InputError(
            f"{row.file}, row {row.Index}: {row.name}'s {season_label(row.season)} is given twice. "
            "Give each season once."
        )
    return rows[rows.minutes > 0].reset_index(drop=True)


def read_skaters(paths: Sequence[Path]) -> pd.DataFrame:
    """A row for each skater's season. ``xg`` is scaled to the season's goals.

    ``usual_shots`` and ``usual_xg`` are an average forward's or defenceman's in the same minutes at each
    strength. ``offence`` and ``defence`` are his share of the chances made and prevented while he was on the
    ice, in goals above average. ``margin`` is his share of the real goal difference in that time, or 0 if the
    file lacks it. So are his ``points``.
    """
    rows = _gathered(paths, _skater_rows)
    rows["group"] = rows.position.str.upper().eq("D").map({True: "D", False: "F"})
    season = rows.groupby("season")[["goals", "xg"]].transform("sum")
    chances = ["xg", "on_for", "on_against", "off_for", "off_against"]
    rows[chances] = rows[chances].mul(season.goals / season.xg, axis=0)

    counts = ["shots", "xg", "on_for", "on_against"]
    league = rows.groupby(["season", "situation", "group"])[[*counts, "minutes"]].transform("sum")
    usual = league[counts].mul(rows.minutes / league.minutes, axis=0)

    def share(side: str) -> pd.Series:
        on, off = rows[f"on_{side}"], rows[f"off_{side}"]
        difference = on - (on + off) * rows.minutes / (rows.minutes + rows.bench)
        return (on - usual[f"on_{side}"]) / rows.situation.map(_SKATERS_ON_ICE) + OWN_DIFFERENCE * difference

    rows = rows.assign(
        usual_shots=usual.shots,
        usual_xg=usual.xg,
        offence=share("for"),
        defence=-share("against"),
        margin=(rows.OnIce_F_goals - rows.OnIce_A_goals) / rows.situation.map(_SKATERS_ON_ICE),
        points=rows.I_F_points,
        faceoffs=rows.faceoffs_won + rows.faceoffs_lost,
    )
    sums = ["minutes", "shots", "xg", "goals", "usual_shots", "usual_xg", "offence", "defence", "faceoffs"]
    sums += ["margin", "points"]
    how = dict.fromkeys(["name", "team", "position", "group"], "last") | dict.fromkeys(sums, "sum")
    return rows.groupby(["season", "id"], as_index=False).agg(how | {"games": "max"})


def recent_goal_differences(skaters: pd.DataFrame, season: int) -> pd.Series:
    """By club, the mean of the two seasons before, in 82 games. A traded man counts wholly for his last club."""
    rows = skaters[skaters.season.between(season - 2, season - 1)]
    clubs = (rows.margin * GAMES / rows.season.map(games_played)).groupby([rows.season, rows.team]).sum()
    return (clubs - clubs.groupby("season").transform("mean")).groupby("team").sum() / 2


def read_goalies(paths: Sequence[Path]) -> pd.DataFrame:
    """A row for each goalie's season. ``saved`` is goals saved above expected, and sums to 0 in a season."""
    rows = _gathered(paths, _goalie_rows).sort_values(["season", "id"], ignore_index=True)
    season = rows.groupby("season")[["goals", "xGoals"]].transform("sum")
    rows = rows.assign(saved=rows.xGoals * season.goals / season.xGoals - rows.goals, position="G", group="G")
    return rows[["season", "id", "name", "team", "position", "group", "minutes", "saved", "games"]]
