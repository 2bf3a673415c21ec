"""Payroll files, with each contract's man and club found."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from engine.model.errors import Faults, InputError
from engine.model.notes import Note, counted, listed
from projections.baseball.sources.clubs import club_named
from projections.baseball.sources.listings import directory, respelt
from projections.cache import cached, file_digest
from projections.files import Table, downloaded, parse_positions
from projections.files.names import name_words
from projections.files.publishers.headings import ID_COLUMNS
from projections.files.publishers.payrolls import Contract, Payroll, read_payroll
from projections.files.publishers.positions import is_vague
from scenarios.sports.baseball.joining.joiner import Joiner


@dataclass(frozen=True)
class Man:
    """Whom a contract is about.

    Parameters
    ----------
    id
        Lahman's, or one made from his name.
    positions, is_vague
        Those that the file gives, and whether it names only a group of them.
    doubt
        Why he may be a known player after all, if he may.
    """

    id: str
    is_known: bool
    positions: tuple[str, ...]
    is_vague: bool
    doubt: str


@dataclass(frozen=True, eq=False)
class Entry:
    """A man on a club's payroll."""

    man: Man
    club: str
    contract: Contract
    payroll: Payroll


def read_entries(joiner: Joiner, paths: Sequence[Path]) -> dict[Path, list[Entry]]:
    """Of those files that are in a payroll's layout."""
    season, register = joiner.winter.season, downloaded("register")
    key = (paths, season, joiner.spellings, [*map(file_digest, paths)], register and file_digest(register))
    payrolls, notes = cached("payrolls", key, partial(_read, paths, season, joiner.spellings))
    entries = {}
    for payroll, men in payrolls:
        with joiner.journal.gathering():
            entries[payroll.path] = _with_clubs(joiner, payroll, men)
    joiner.journal.notes += notes
    joiner.journal.check()
    return entries


def with_later_years(entries: Sequence[Entry]) -> list[Entry]:
    """A file of one season says nothing of later ones, so those come from the club's older file."""
    last: dict[Path, int] = defaultdict(int)
    for entry in entries:
        last[entry.payroll.path] = max([last[entry.payroll.path], *(y.season for y in entry.contract.years)])
    older = {
        (entry.club, entry.man.id): entry
        for entry in sorted(entries, key=lambda entry: entry.payroll.season or 0)
        if last[entry.payroll.path] > (entry.payroll.season or 0) and not entry.contract.is_dead_money
    }

    def continued(entry: Entry) -> Entry:
        season, contract, before = entry.payroll.season, entry.contract, older.get((entry.club, entry.man.id))
        if not (before and season == last[entry.payroll.path] and (before.payroll.season or season) < season):
            return entry
        free = contract.free_season or before.contract.free_season
        later = [year for year in before.contract.years if season < year.season < (free or math.inf)]
        if not later:
            return entry
        return replace(entry, contract=replace(contract, years=(*contract.years, *later), free_season=free))

    return list(map(continued, entries))


def _with_clubs(joiner: Joiner, payroll: Payroll, men: list[Man]) -> list[Entry]:
    path, season = payroll.path, joiner.winter.season
    if payroll.season and payroll.season > season:
        raise InputError(
            f"{path} is the payroll of {payroll.season}, and says nothing of {season}. Give that season's."
        )
    named = {name: club_named(name, joiner.winter.clubs) for name in payroll.clubs}
    clubs: dict[str | None, str] = {name: club.id for name, club in named.items() if club}
    if len(set(clubs.values())) <= 1 and len(named) <= 1:
        club = club_of_file(joiner, path, next(iter(clubs.values()), None), (man.id for man in men))
        clubs = dict.fromkeys((*named, None), club)
    pairs = list(zip(men, payroll.contracts, strict=True))
    if strays := [contract.name for _, contract in pairs if contract.club not in clubs]:
        joiner.journal.note(
            f"{path}: left out those whose club is not known: {listed(strays, 10)}.", "left-out", "warning"
        )
    whose = listed(list(dict.fromkeys(clubs.values())), 8)
    joiner.journal.note(
        f"Read {path} as {payroll.layout}: {counted(len(men), 'contract')} of {whose}.", "loaded-file"
    )
    joiner.journal.notes += payroll.notes
    return [Entry(man, clubs[one.club], one, payroll) for man, one in pairs if one.club in clubs]


def club_of_file(joiner: Joiner, path: Path, named: str | None, ids: Iterable[str]) -> str:
    """Whose a file of one club is. If it does not say, it is ours, unless there are others and its men tell."""
    state, is_alone = joiner.state, len(joiner.keys.roster) == 1 and joiner.has_own_club
    if is_alone and not (named and joiner.team):
        return state.team
    clubs = Counter(state.places[id_] for id_ in ids if id_ in state.places and state.is_with_a_club(id_))
    club = named or next((club for club, count in clubs.items() if 2 * count > clubs.total()), None)
    if not (club or joiner.has_own_club):
        raise InputError(f"{path} does not say whose players it lists. Add a team column.")
    return club or state.team


def _read(
    paths: Sequence[Path], season: int, spellings: Mapping[str, str]
) -> tuple[list[tuple[Payroll, list[Man]]], tuple[Note, ...]]:
    payrolls, faults = list[Payroll](), Faults()
    for path in paths:
        with faults.gathering():
            payrolls += filter(None, [read_payroll(path)])
    faults.check()
    if not payrolls:
        return [], ()
    # Matching thirty files takes little longer than matching one, if they are one table.
    rows = [(payroll, contract) for payroll in payrolls for contract in payroll.contracts]
    frame = _facts(rows, season)
    frame = respelt(frame, spellings) if spellings else frame
    title = payrolls[0].path if len(payrolls) == 1 else Path("The payroll files")
    places = [f"{payroll.path}, row {contract.row}" for payroll, contract in rows]
    matches = directory().resolve(
        _Stacked(title, frame, {name: name for name in frame}, places=places), season
    )
    men = defaultdict(list)
    for row, (payroll, contract) in enumerate(rows):
        id_, at = matches.ids[row], frame.positions[row]
        is_known = isinstance(id_, str)
        # A publisher that gives ids does not misspell, so only namesakes leave a doubt.
        is_sure = is_known or (contract.ids and matches.how[row] == "unknown") or not matches.is_doubtful(row)
        id_ = id_ if is_known else "-".join(name_words(frame.name[row])) or contract.name
        is_group = bool(at) and is_vague(contract.positions)
        men[payroll.path].append(Man(id_, is_known, at, is_group, "" if is_sure else matches.why(row)))
    return [(payroll, men[payroll.path]) for payroll in payrolls], matches.notes


@dataclass(frozen=True, eq=False)
class _Stacked(Table):
    """Several files' rows, each of which knows its own place."""

    places: Sequence[str] = ()

    def where(self, row: int, column: str | None = None) -> str:
        return self.places[row]


def _facts(rows: Sequence[tuple[Payroll, Contract]], season: int) -> pd.DataFrame:
    """The columns by which ``Directory`` tells men apart."""
    contracts = [contract for _, contract in rows]
    texts = {
        **{name: [one.ids.get(name) for one in contracts] for name in ID_COLUMNS},
        "name": [one.name for one in contracts],
        "team": [one.club for one in contracts],
        "side": [one.side for one in contracts],
        # Rows of different systems may be about one man, as those of different files may.
        "system": [str(payroll.path) for payroll, _ in rows],
        **{name: [None] * len(rows) for name in ("old_team", "new_team")},
    }
    return pd.DataFrame(texts, dtype="str").assign(
        season=season,
        age=[(one.age or math.nan) + season - (payroll.season or season) for payroll, one in rows],
        positions=[_positions(one) for one in contracts],
        # It tells that he is a hitter, and not a pitcher who bats.
        pa=[600.0 if one.side == "bat" else math.nan for one in contracts],
    )


def _positions(contract: Contract) -> tuple[str, ...]:
    """Where the cell cannot be read, the games that he has played decide."""
    with suppress(InputError):
        return parse_positions(contract.positions) if contract.positions else ()
    return ()
