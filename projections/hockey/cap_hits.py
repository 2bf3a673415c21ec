"""Contracts as PuckPedia, CapFriendly and Spotrac list them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from engine.model.errors import InputError
from engine.sports.hockey import FIRST_SEASON, payroll_range
from projections.files import Column, Table, read_table
from projections.hockey.people import WHO, identified
from projections.hockey.seasons import seasons_in
from projections.hockey.teams import team_codes

Clause = Literal["none", "no-trade", "no-movement"]

_COLUMNS = (
    *WHO,
    Column("season", kind="id"),
    Column("team"),
    Column("cap_hit", ("aav", "salary"), "money", required=True),
    Column("capPercentage", kind="number"),
    Column("start", ("start year",), "id"),
    Column("end", ("expiry year", "end year"), "id"),
    Column("length", ("contract length", "term"), "integer", is_forgiving=True),
    Column("clause", ("clauses",)),
    Column("signing", ("signing status",)),
    Column("expiry", ("expiry status",)),
)
_DOLLARS = (50_000, 50_000_000)
# Publishers round differently, so cap hits this close are of one contract.
_SAME = 0.015
_LONGEST = 15
_CLAUSES: dict[str, Clause] = {
    r".*(nmc|no.?move).*": "no-movement",
    r".*(ntc|no.?trade).*": "no-trade",
    r"(none|no|-)?": "none",
}


def parse_clause(text: str) -> Clause:
    """A modified clause counts as a full one, since we don't know which clubs are on his list."""
    for pattern, clause in _CLAUSES.items():
        if re.fullmatch(pattern, text.strip().casefold()):
            return clause
    raise InputError(f"{text[:40]!r} is no clause. Write NMC, NTC, M-NTC or none.")


def _clauses(table: Table) -> pd.Series:
    cells, clauses = table.frame.clause.fillna(""), {}
    for text in cells.unique() if table.has("clause") else ():
        try:
            clauses[text] = parse_clause(text)
        except InputError as error:
            raise InputError(f"{table.where(cells.eq(text).idxmax(), 'clause')}: {error}") from None
    return cells.map(clauses).astype(object)


def _is_restricted(statuses: pd.Series) -> pd.Series:
    """1, 0 or NaN. PuckPedia runs statuses together, as "RFA+ARBRFA"."""
    return statuses.str.upper().str[:3].map({"RFA": 1.0, "ELC": 1.0, "UFA": 0.0}).astype(float)


def _read_file(path: Path, season: int) -> pd.DataFrame:
    table = read_table(path, _COLUMNS)
    table.require("playerId", "name", "lastName")
    table.require("season", "end")
    rows, start, end = table.frame, seasons_in(table, "start"), seasons_in(table, "end")
    start = start.fillna(end - rows.length.astype(float) + 1)
    # A list of contracts has no seasons, and each counts for those that it covers.
    seasons = seasons_in(table).fillna(end.clip(upper=season).where(~(start > season), start))
    for row in rows.index[seasons.isna()][:1]:
        raise InputError(f"{table.where(row)}: give the season, or the one in which the contract ends.")
    # Spotrac's salary is what one club was charged, which after a trade is a part. Its share is of the whole.
    caps = {year: payroll_range(max(int(year), FIRST_SEASON))[0] for year in seasons.unique()}
    whole = (rows.capPercentage.where(rows.capPercentage < 0.25) * seasons.map(caps)).round(-4)
    cap_hit = rows.cap_hit.mask(whole > 1.02 * rows.cap_hit, whole)
    for row in rows.index[~cap_hit.between(*_DOLLARS)][:1]:
        raise InputError(
            f"{table.where(row, 'cap_hit')}: {rows.cap_hit[row]:,g} is not a cap hit. "
            "Give dollars, as 4500000 or $4.5M."
        )
    return rows[[column.name for column in WHO]].assign(
        season=seasons,
        cap_hit=cap_hit,
        charged=rows.cap_hit,
        listed_with=team_codes(rows.team).astype(object),
        start=start,
        end=end,
        length=rows.length.astype(float),
        clause=_clauses(table),
        signed_restricted=_is_restricted(rows.signing),
        ends_restricted=_is_restricted(rows.expiry),
    )


def _with_ids(rows: pd.DataFrame, players: pd.DataFrame) -> pd.DataFrame:
    """Namesakes are told apart by position, or by a row that has the same cap hit and an id."""
    hits = rows.dropna(subset="playerId").groupby("playerId").cap_hit.unique().to_dict()

    def has_this_hit(row: int, id_: int) -> bool:
        return any(abs(hit / rows.cap_hit[row] - 1) < _SAME for hit in hits.get(id_, ()))

    found = rows.assign(id=identified(rows, players, has_this_hit), is_by_name=rows.playerId.isna())
    # A man with no record in the league may share the name of one who has, and he is the cheaper.
    dearest = found.groupby(["file", "season", "id"]).cap_hit.transform("max")
    return found[~found.is_by_name | (found.cap_hit == dearest)].dropna(subset="id").astype({"id": "int64"})


def _with_terms(rows: pd.DataFrame) -> pd.DataFrame:
    """Where a file does not say, a contract starts when its cap hit first shows, unless the files begin there too."""
    rows = rows.sort_values(["id", "cap_hit"])
    contract = ((rows.id.diff() != 0) | (rows.cap_hit.pct_change() > _SAME)).cumsum()
    first = rows.season.groupby(contract).transform("min")
    has_history = rows.groupby("file").season.transform("min").groupby(contract).transform("min") < first
    # Two contracts in a row may have one cap hit, so a start that is worked out must fit the length.
    guess = first.where(has_history & ~(rows.season - first >= rows.length))
    is_dated = rows.end.groupby(contract).transform("max") >= rows.season
    start = rows.start.fillna(guess.mask(is_dated))
    return rows.assign(start=start, end=rows.end.fillna(start + rows.length - 1)).sort_index()


def read_contracts(paths: Sequence[Path], season: int, players: pd.DataFrame) -> pd.DataFrame:
    """By id, the contract that covers the season, or else the one that ended just before it.

    The first file that prices a player counts, and other rows of the same contract add what it lacks. A row
    with no id is matched among ``players``, by ``name`` and ``group``. A fact that no file gives is NaN, and so
    is the ``cap_hit`` of a contract that has ended.

    ``clause`` is as of ``clause_season``. ``charged`` is what the club ``listed_with`` him paid of the cap hit.
    """
    files = [_read_file(path, season).assign(file=number) for number, path in enumerate(paths)]
    rows = _with_terms(_with_ids(pd.concat(files, ignore_index=True), players))
    # A contract that was bought out still seems to run, so it must also be in the latest season that lists him.
    latest = rows.season.where(rows.season <= season).groupby(rows.id).transform("max")
    covers = (rows.start <= season) & (rows.end >= season) & ~(rows.season < latest)
    covering = pd.concat([rows[rows.season == season], rows[covers]])
    contracts = covering.drop_duplicates("id").set_index("id")[["cap_hit", "is_by_name"]]
    # An end that was worked out may be wrong, as it is if another contract has followed already.
    last_hit = rows[rows.season < season].sort_values("season", kind="stable").groupby("id").cap_hit.last()
    is_last = (rows.cap_hit / rows.id.map(last_hit) - 1).abs() < _SAME
    ended = rows[(rows.end == season - 1) & is_last].groupby("id")[["end", "ends_restricted"]].first()

    is_same = (rows.cap_hit / rows.id.map(contracts.cap_hit) - 1).abs() < _SAME
    is_same &= (
        ~(rows.end < season) & ~(rows.start > season) & ~((rows.season < season) & rows.id.isin(ended.index))
    )
    same = rows[is_same].sort_values("season", key=lambda seasons: (seasons - season).abs(), kind="stable")
    known = same[same.season <= season].assign(clause_season=same.season.where(same.clause.notna()))
    contracts = contracts.join([
        same.groupby("id")[["start", "end", "signed_restricted"]].first(),
        known.groupby("id")[["clause", "clause_season"]].first(),
        same[same.season == season].dropna(subset="listed_with").groupby("id")[["listed_with", "charged"]].first(),
    ])  # fmt: skip

    # A cap hit that follows an ended contract is a new one, whether or not its file says so.
    start = contracts.start.fillna(ended.end + 1)
    contracts = contracts.assign(start=start, end=contracts.end.clip(upper=season + _LONGEST - 1))
    is_restricted = contracts.signed_restricted.fillna(ended.ends_restricted).where(start == season, np.nan)
    lapsed = (
        ended.drop(contracts.index, errors="ignore")
        .assign(is_by_name=False)
        .rename(columns={"ends_restricted": "is_restricted"})
    )
    return pd.concat(
        [contracts.drop(columns="signed_restricted").assign(is_restricted=is_restricted), lapsed]
    )
