"""Which of the downloads a club's winter should use, and why not the others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Literal

import pandas as pd

from engine.model.errors import InputError
from engine.model.notes import listed
from projections.baseball.sources.clubs import club_named, clubs_of
from projections.baseball.sources.lahman import last_season
from projections.files import name_key
from projections.files.publishers.exports import read_exports
from projections.files.publishers.payrolls import Payroll, read_payroll
from projections.files.publishers.season_files import RETROSHEET, STATS_API
from scenarios.sports.baseball.starter.downloads import Download

Key = Literal["roster", "projections", "market", "transactions"]

_KEYS: dict[str | None, Key] = {
    "payroll": "roster",
    "rosters": "roster",
    "projections": "projections",
    "free-agents": "market",
    "tracker": "market",
    "transactions": "transactions",
}
_ROUNDING = 0.051  # WAR by which two copies of one projection may differ
_NAMESAKES = 0.05  # the share of names that may differ because they are of different men


@dataclass(frozen=True)
class Verdict:
    """What became of a file.

    Parameters
    ----------
    key
        The scenario key that takes it. None if it is passed over.
    reason
        Why it is passed over.
    rival
        The file that was taken in its place, where nothing says which of the two is right.
    """

    download: Download
    key: Key | None = None
    reason: str = ""
    rival: Path | None = None


def choose(downloads: Sequence[Download], team: str, season: int) -> list[Verdict]:
    """A verdict on each download, in their order."""
    verdicts = {}
    has_projections = any(one.contents == "projections" and not _why_not(one, season) for one in downloads)
    for download in downloads:
        # Last season's projections know more than built-in data that end before the season before it.
        stands_in = download.contents == "projections" and not has_projections and last_season() < season - 2
        reason = _why_not(download, season - stands_in)
        verdicts[download.path] = Verdict(download, None if reason else _KEYS[download.contents], reason)

    def taken(key: Key) -> list[Download]:
        return sorted((one.download for one in verdicts.values() if one.key == key), key=_merit, reverse=True)

    for verdict in (
        *_surplus_payrolls(taken("roster"), team, season),
        *_clashing_projections(taken("projections")),
        *_all_but_the_first(taken("market")),
        *_all_but_the_first(taken("transactions")),
    ):
        verdicts[verdict.download.path] = verdict
    return list(verdicts.values())


def _why_not(download: Download, season: int) -> str:
    contents, seasons = download.contents, download.seasons
    if contents is None:
        return "It is in no baseball layout that hotstove knows."
    if download.fault:
        return download.fault
    # Last season's payroll still says who is under contract, and who is now free.
    if seasons and not {season, season - (contents == "payroll")} & set(seasons):
        return f"It is of {seasons[0]}." if len(seasons) == 1 else f"It is of {seasons[0]} to {seasons[-1]}."
    if contents in ("games", "standings", "leaderboard"):
        return "A winter's plan uses no result of its season."
    if contents == "transactions" and download.publisher != RETROSHEET:
        return "It serves a plan for a date, under the key transactions."
    if contents == "rosters" and not (download.last_day and download.last_day < _spring(season)):
        return "It may be a roster from during the season. To use it, add it to the key roster."
    return ""


def _spring(season: int) -> date:
    return date(season, 3, 15)


def _merit(download: Download) -> tuple:
    """A known season comes first, then dollars (which the Stats API lacks), then the most rows, then the newest."""
    has_dollars = download.publisher != STATS_API
    return bool(download.seasons), has_dollars, download.num_rows, download.path.stat().st_mtime


def _undecided(download: Download, rival: Download) -> Verdict:
    if rival.seasons and not download.seasons:
        return Verdict(download, reason=f"It names no season, and {rival.path.name} does.")
    return Verdict(download, reason=f"It differs from {rival.path.name}, which was taken.", rival=rival.path)


def _all_but_the_first(downloads: Sequence[Download]) -> Iterator[Verdict]:
    for download in downloads[1:]:
        if download.path.read_bytes() == downloads[0].path.read_bytes():
            yield Verdict(download, reason=f"It is the same as {downloads[0].path.name}.")
        else:
            yield _undecided(download, downloads[0])


def _surplus_payrolls(downloads: Sequence[Download], team: str, season: int) -> Iterator[Verdict]:
    """Copies, and rivals for one club's season. An older season's file stays, since it names the free agents."""
    kept: dict[tuple, tuple[Download, Payroll]] = {}
    payrolls = [(one, read_payroll(one.path)) for one in downloads if one.contents == "payroll"]
    payrolls.sort(
        key=lambda pair: pair[1].saved.timestamp() if pair[1] and pair[1].saved else 0, reverse=True
    )
    for download, payroll in payrolls:
        assert payroll
        clubs = frozenset(_clubs(download, season))
        rival, theirs = kept.setdefault((clubs or download.path, download.seasons), (download, payroll))
        if rival is download:
            if len(downloads) == 1 and clubs and team not in clubs:
                yield Verdict(
                    download, reason=f"It is of {listed(sorted(clubs))}, and there is none of {team}."
                )
        elif replace(payroll, path=theirs.path, notes=theirs.notes) == theirs:
            yield Verdict(download, reason=f"It is the same as {rival.path.name}.")
        elif payroll.saved and theirs.saved:
            yield Verdict(download, reason=f"{rival.path.name} was saved later.")
        else:
            yield _undecided(download, rival)


def _clubs(download: Download, season: int) -> Iterator[str]:
    """By its contents, or else by its name."""
    for word in download.clubs or re.findall(r"[^\W\d_]+", download.path.name):
        if club := club_named(word, clubs_of(season)):
            yield club.id


def _clashing_projections(downloads: Sequence[Download]) -> Iterator[Verdict]:
    """Files by side or by position go together. Two that give the same men other figures do not."""
    kept: list[tuple[Download, dict[tuple[str, str], float]]] = []
    for download in downloads:
        if download.side and sum(other.side in (download.side, None) for other in downloads) == 1:
            continue
        try:
            wars = _wars(download.path)
        except InputError as error:
            yield Verdict(download, reason=str(error))
            continue
        if rival := next((other for other, theirs in kept if _clash(wars, theirs)), None):
            yield _undecided(download, rival)
        elif whole := next((other for other, theirs in kept if wars.keys() <= theirs.keys()), None):
            yield Verdict(download, reason=f"All of it is in {whole.path.name}.")
        else:
            kept.append((download, wars))


def _wars(path: Path) -> dict[tuple[str, str], float]:
    """By name and side, for those whose name is no other's in the file."""
    rows = pd.concat(table.frame for table in read_exports(path, use="projections"))
    rows = rows.dropna(subset=["name", "war"]).drop_duplicates(["name", "side"], keep=False)
    return dict(zip(zip(map(name_key, rows.name), rows.side.fillna(""), strict=True), rows.war, strict=True))


def _clash(ours: dict[tuple[str, str], float], theirs: dict[tuple[str, str], float]) -> bool:
    # Thousands of minor-leaguers are at zero in every system.
    shared = [man for man in ours.keys() & theirs.keys() if max(abs(ours[man]), abs(theirs[man])) > _ROUNDING]
    return sum(abs(ours[man] - theirs[man]) > _ROUNDING for man in shared) > _NAMESAKES * len(shared)
