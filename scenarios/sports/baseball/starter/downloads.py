"""What each file in a folder of downloads is."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

from engine.model.errors import InputError
from engine.progress import report
from projections.files.publishers import payrolls, recognition, season_files

Contents = Literal[
    "payroll",
    "rosters",
    "projections",
    "leaderboard",
    "free-agents",
    "tracker",
    "games",
    "standings",
    "transactions",
]

MOST_FILES = 1_000
_LARGEST = 20_000_000  # bytes: a league's projections take under 5 MB
_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".parquet", ".json", ".html", ".htm"}
_PACKED = {".gz", ".bz2", ".xz"}
_SIDES = {"bat": " for hitters", "pit": " for pitchers", None: ""}
_WORDS = {"free-agents": "free agents", "tracker": "free-agent tracker", "rosters": "roster"}


@dataclass(frozen=True)
class Download:
    """A file, and what it holds.

    Parameters
    ----------
    contents
        None for a file that is in no layout that hotstove knows.
    words
        What it is, for the user.
    seasons
        By its contents, or else by its name. Empty if neither tells.
    clubs
        Of a payroll, as it writes them.
    last_day
        Of the games or the moves in it.
    fault
        Why it cannot be used, if it cannot.
    """

    path: Path
    contents: Contents | None = None
    words: str = ""
    seasons: tuple[int, ...] = ()
    publisher: str | None = None
    side: str | None = None
    clubs: tuple[str, ...] = ()
    num_rows: int = 0
    last_day: date | None = None
    fault: str = ""

    def is_before(self, season: int) -> bool:
        return bool(self.seasons) and season not in self.seasons and season - 1 in self.seasons


def survey(places: Iterable[Path]) -> list[Download]:
    """``places`` are files, or folders to look through with their subfolders."""
    files: dict[Path, None] = {}
    for place in places:
        if not place.exists():
            raise InputError(f"There is no file or folder {place}. Check the name.")
        for path in _tables_in(place) if place.is_dir() else [place]:
            files[path.resolve()] = None
            if len(files) > MOST_FILES:
                raise InputError(
                    f"{place} has over {MOST_FILES:,} tables. Put this winter's in a folder of their own."
                )
    downloads = []
    for done, path in enumerate(files):
        report("Looking at the files", done, len(files))
        downloads.append(identify(path))
    return downloads


def _tables_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        # A browser keeps a saved page's scripts and pictures in a folder beside it.
        folders[:] = sorted(
            name for name in folders if not name.startswith(".") and not name.endswith("_files")
        )
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$"))):
            inner = path.with_suffix("") if path.suffix.lower() in _PACKED else path
            if inner.suffix.lower() in (*_SUFFIXES, ".zip") and path.is_file():
                yield path


def identify(path: Path) -> Download:
    if path.stat().st_size > _LARGEST:
        return Download(path)
    if payroll := payrolls.recognise(path):
        seasons = (payroll.season,) if payroll.season else _seasons_named(path)
        return Download(path, "payroll", payroll.layout, seasons, clubs=payroll.clubs, fault=payroll.fault)
    if table := recognition.recognise(path):
        whose = table.system or table.publisher
        words = (
            " ".join(filter(None, (whose, _WORDS.get(table.contents, table.contents)))) + _SIDES[table.side]
        )
        fault = "It has no column of WAR." if table.contents == "projections" and not table.has_war else ""
        seasons = table.seasons or _seasons_named(path)
        return Download(
            path,
            table.contents,
            words,
            seasons,
            table.publisher,
            table.side,
            num_rows=table.num_rows,
            fault=fault,
        )
    if events := season_files.recognise(path):
        words = " ".join(filter(None, (events.publisher, _WORDS.get(events.contents, events.contents))))
        seasons = events.seasons or _seasons_named(path)
        return Download(path, events.contents, words, seasons, events.publisher, last_day=events.last_day)
    return Download(path)


def _seasons_named(path: Path) -> tuple[int, ...]:
    """The day of a download, as in 2026-12-05, is no season. A winter, as in 2026-27, is for the later year."""
    name = re.sub(r"(?<!\d)\d{4}([-_.])\d\d\1\d\d(?!\d)|(?<!\d)\d\d([-_.])\d\d\2\d{4}(?!\d)", " ", path.name)
    found = re.search(r"(?<!\d)((?:19|20)\d\d)(?:[-_](?:19|20)?(\d\d))?(?!\d)", name)
    if not found:
        return ()
    year = int(found[1])
    return (year + 1,) if found[2] and int(found[2]) == (year + 1) % 100 else (year,)
