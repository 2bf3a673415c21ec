"""The time fence: the one object through which a forecast sees the past."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import pandas as pd

from engine.errors import InputError
from projections.baseball import lahman
from projections.baseball.war import box_scores
from projections.cache import cached, code_version, file_digest

FIRST_FORECAST = 1985


@dataclass(frozen=True)
class History:
    """All that was known in the winter before ``season``.

    Parameters
    ----------
    war_files
        Published WAR, which takes the place of box-score WAR wherever it has the player's season.
        Where files overlap, the later one counts.
    war_column
        The column to read, for files that hold several kinds of WAR.
    """

    season: int
    war_files: tuple[Path, ...] = ()
    war_column: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "war_files", tuple(Path(path) for path in self.war_files))
        if self.season < FIRST_FORECAST:
            raise InputError(f"Forecasts start in {FIRST_FORECAST}, not {self.season}.")
        if self.war_column and not self.war_files:
            raise InputError(f"No file is given to read the column {self.war_column!r} from. Add --war FILE.")

    @property
    def key(self) -> tuple[object, ...]:
        """All that a result drawn from this history depends on, for the cache."""
        return (int(self.season), *_source_key(self.war_files, self.war_column))

    @cached_property
    def seasons(self) -> pd.DataFrame:
        """A row for each earlier season, player and side."""
        rows = player_seasons(self.war_files, self.war_column)
        require_seasons(rows, self.season - 1, f"A forecast for {self.season}")
        return rows[rows.season < self.season].reset_index(drop=True)

    @cached_property
    def salaries(self) -> pd.DataFrame:
        """``season``, ``id`` and ``salary`` for the earlier seasons that Lahman has them for."""
        rows = lahman.table("Salaries").rename(columns={"yearID": "season", "playerID": "id"})
        return rows[rows.season < self.season].groupby(["season", "id"], as_index=False).salary.max()


def player_seasons(war_files: tuple[Path, ...], war_column: str | None) -> pd.DataFrame:
    """Every season on record. Only ``History`` and the scoring of past seasons may look at this."""
    return _built_in()


def require_seasons(rows: pd.DataFrame, needed: int, purpose: str) -> None:
    last = int(rows.season.max())
    if needed > last:
        lacking = str(needed) if needed == last + 1 else f"{last + 1} to {needed}"
        raise InputError(
            f"{purpose} needs {lacking}, and the data end in {last}. Give every player's WAR for the whole of "
            f"{lacking} with --war FILE: Baseball-Reference's war_daily_bat.txt and war_daily_pitch.txt "
            "(`hotstove data fetch`), or FanGraphs' batting and pitching leaderboards."
        )


def _source_key(war_files: tuple[Path, ...], war_column: str | None) -> tuple[object, ...]:
    return code_version("projections.baseball"), tuple(map(file_digest, war_files)), war_column


@cache
def _built_in() -> pd.DataFrame:
    return cached("box-scores", _source_key((), None), lambda: _with_people(box_scores()))


def _with_people(rows: pd.DataFrame) -> pd.DataFrame:
    people = lahman.table("People").set_index("playerID")
    name = (people.nameFirst.fillna("") + " " + people.nameLast.fillna("")).str.strip()
    born = people.birthYear + (people.birthMonth.fillna(7) - 1) / 12 + (people.birthDay.fillna(1) - 1) / 365
    played = lahman.table("Batting")[["yearID", "playerID"]].drop_duplicates().sort_values("yearID")
    played = played.set_axis(["season", "id"], axis=1)
    played["experience"] = played.groupby("id").cumcount() + 1
    return rows.merge(played, how="left").assign(
        name=rows.id.map(name),
        born=rows.id.map(born),
        left_handed=rows.id.map(people.throws == "L").astype(float),
        box_war=rows.war,
    )
