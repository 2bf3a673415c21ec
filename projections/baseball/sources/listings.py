"""A scenario's roster, market and projection files, each as rows that know whom they are about."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import pandas as pd

from engine.model.errors import InputError
from engine.model.notes import Note, listed
from projections.baseball.sources import lahman
from projections.baseball.sources.clubs import ids_named
from projections.baseball.sources.directory import Directory
from projections.cache import cached, file_digest
from projections.files import Table, downloaded, name_key, parse_positions
from projections.files.names import name_words
from projections.files.publishers.exports import read_exports
from projections.files.publishers.headings import ID_COLUMNS, Use
from projections.files.publishers.recognition import seasons_of

_NEAR_MISSES = 150
# "Copy of" is no outfielder, and a lone "c" may be any third file.
_POSITION_IN_NAME = r"(?<![A-Z\d])([123]B|SS|[LCR]F|OF(?=\.)|CATCHERS?)(?![A-Z\d])"
_TOKEN_TIME = 2.0
_NO_TEAM = r"(?i)-?|F\.?A\.?|UFA|free agent|unsigned|none|n/?a"


@dataclass(frozen=True, eq=False)
class Export:
    """The rows of one season.

    Parameters
    ----------
    rows
        ``read_export``'s columns, and ``who``: Lahman's id, or one made from the name, or NaN where
        namesakes cannot be told apart. ``why`` explains a row with no Lahman id, and is otherwise empty.
        ``is_doubtful`` marks a row that matches nobody, yet has namesakes or a near match, and no publisher's id.
        ``has_namesakes`` marks one that could be any of several known players.
        ``team`` and ``joined`` are the Lahman ids of his club and of the one that he signed with.
        ``is_teamless`` marks a man with no club in a file that gives clubs, and ``is_token`` a projection
        of a plate appearance or an inning, which says that he is not expected to play.
    given
        The columns that the file has.
    """

    path: Path
    rows: pd.DataFrame
    given: frozenset[str]
    notes: tuple[Note, ...]


def read_season(path: Path, season: int, spellings: Mapping[str, str], use: Use | None = None) -> Export:
    return _read_sheets(path, season, spellings, use)[0]


def read_projections(path: Path, season: int, spellings: Mapping[str, str]) -> list[Export]:
    """One export, or two from a workbook with a sheet of hitters and one of pitchers."""
    return _read_sheets(path, season, spellings, "projections")


def _read_sheets(path: Path, season: int, spellings: Mapping[str, str], use: Use | None) -> list[Export]:
    register = downloaded("register")
    digests = (file_digest(path), register and file_digest(register))

    def read() -> list[Export]:
        tables = read_exports(path, use=use)
        return [
            _export(path, table, season, spellings, use, _directory(register, digests[1])) for table in tables
        ]

    return cached("export", (path, season, spellings, use, digests), read)


def directory() -> Directory:
    """Everyone who has played, with the fetched register's ids if there is one."""
    register = downloaded("register")
    return _directory(register, register and file_digest(register))


@cache
def _directory(register: Path | None, digest: str | None) -> Directory:
    return Directory(lahman.table("People"), lahman.table("Appearances"), lahman.table("Teams"), register)


def _export(
    path: Path, table: Table, season: int, spellings: Mapping[str, str], use: Use | None, directory: Directory
) -> Export:
    rows, notes = _of_season(path, table, season, use)
    rows = rows.assign(is_token=(rows.playing_time <= _TOKEN_TIME) & (use == "projections"))
    if use == "projections":
        if not table.has("positions") and (named := re.findall(_POSITION_IN_NAME, path.name.upper())):
            hitters = rows.side == "bat"
            at = parse_positions(named[-1])
            positions = [at if bats else own for bats, own in zip(hitters, rows.positions, strict=True)]
            rows = rows.assign(positions=positions, vague=rows.vague | hitters)
        # Files by position list a man under each of his.
        same = rows.groupby(
            [*ID_COLUMNS, "name", "team", "side", "system", "war", "playing_time"], dropna=False
        )
        if (repeats := same.cumcount() > 0).any():
            listed_at = same.positions.transform(
                lambda all_: [tuple(dict.fromkeys(sum(all_, ())))] * len(all_)
            )
            rows = rows.assign(positions=listed_at)[~repeats]
    if spellings:
        rows = respelt(rows, spellings)
    is_filler = rows.is_token & rows.fangraphs_id.str.startswith("sa") & rows.id.isna()
    to_match = replace(table, frame=rows[~is_filler], headings={"id": "id", **table.headings})
    matches = directory.resolve(to_match, season)
    ids, how = matches.ids.reindex(rows.index), matches.how.reindex(rows.index).fillna("unknown")

    # A publisher's id makes a projection a man of his own, whoever else has his name.
    own_ids = rows.fangraphs_id.fillna(rows.mlbam_id).where(pd.Series(use == "projections", rows.index))
    is_new = ids.isna() & ((how == "unknown") | own_ids.notna())
    made_up = rows.name[is_new].map(lambda name: "-".join(name_words(name)) or name, na_action="ignore")
    who = ids.fillna(made_up.astype("str"))
    by_time = rows.assign(who=who).sort_values("playing_time", ascending=False, kind="stable")
    is_second = by_time.duplicated(["who", "side", "system"]).reindex(rows.index) & is_new & own_ids.notna()
    who = who.mask(is_second, who + "-" + own_ids)
    # Two strangers of one name, on one side of the game, cannot be told apart in another file.
    is_twin = ids.isna() & rows.assign(who=who).duplicated(["who", "side", "system"], keep=False)

    # Looking for near matches is slow, and a projection file holds thousands of prospects.
    is_sought = ids.isna() & ~rows.is_token & (own_ids.isna() | (how == "ambiguous"))
    strangers = rows[is_sought].sort_values("war", ascending=False).index[:_NEAR_MISSES]
    why = pd.Series("", rows.index).mask(ids.isna(), "no known player has the name " + rows.name)
    why.update(pd.Series({row: matches.why(row) for row in strangers}, dtype="str"))
    is_doubtful = (how == "ambiguous") | (is_twin & who.notna())
    is_doubtful |= rows.index.isin(list(filter(matches.is_doubtful, strangers)))
    rows = rows.assign(
        who=who.mask(is_twin),
        why=why.fillna("a row has no name"),
        is_doubtful=is_doubtful & own_ids.isna(),
        has_namesakes=how == "ambiguous",
        is_teamless=rows.team.notna().any() & rows.team.fillna("FA").str.fullmatch(_NO_TEAM),
        team=ids_named(rows.team, season),
        joined=ids_named(rows.new_team, season),
    )
    for row in rows[rows.is_inconsistent & rows.who.notna()].itertuples() if use != "projections" else ():
        text = (
            f"{path}, row {row.Index}: {row.name}'s years, guarantee and annual value disagree. "
            f"His annual value is taken as ${row.price:,.0f}."
        )
        notes.append(Note(text, "inconsistent-deal", "info", [row.who]))
    return Export(path, rows, frozenset(table.headings), (*notes, *matches.notes))


def _of_season(path: Path, table: Table, season: int, use: Use | None) -> tuple[pd.DataFrame, list[Note]]:
    rows, notes = table.frame, list(table.notes)
    is_other = (rows.season != season).fillna(False)
    if is_other.all():
        seasons = listed(sorted(rows.season.unique()), 15)
        raise InputError(
            f"{path} has rows for {seasons}, and none for {season}. Mend the season, or the file."
        )
    if is_other.any():
        text = f"{path}: left out {is_other.sum():,} rows for seasons other than {season}."
        notes.append(Note(text, "other-seasons"))
    if not table.has("season") and (said := _seasons_hinted(path, rows, use)) and season not in said:
        text = (
            f"{path} seems to be for {said[-1]}, and is used for {season}. Check that it is the right file."
        )
        notes.append(Note(text, "other-season", "warning"))
    return rows[~is_other], notes


def _seasons_hinted(path: Path, rows: pd.DataFrame, use: Use | None) -> tuple[int, ...]:
    """A market's terms tell its season, and a projection's file name does, unless that holds the day of saving."""
    if use == "projections":
        return tuple(map(int, re.findall(r"(?<!\d)(20\d\d)(?![-_.]?\d)", path.name)))
    return seasons_of(rows.assign(offseason=rows.season)) if use == "market" else ()


def respelt(rows: pd.DataFrame, spellings: Mapping[str, str]) -> pd.DataFrame:
    meant = rows.name.fillna("").map(name_key).map({name_key(name): to for name, to in spellings.items()})
    is_id = meant.astype("str").str.contains(r"\d$")
    people = lahman.table("People").set_index("playerID")
    names = meant.mask(is_id, meant.map(people.nameFirst + " " + people.nameLast))
    return rows.assign(id=rows.id.mask(is_id, meant), name=names.astype("str").fillna(rows.name))
