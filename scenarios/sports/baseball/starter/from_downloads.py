"""A scenario that names the files which an analyst has downloaded."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array

from engine.league.state import LeagueState
from engine.model.errors import InputError
from engine.model.notes import Note
from projections.baseball.offseason.winter import Sources
from projections.baseball.sources.clubs import clubs_of, find_club
from scenarios.sports.baseball.starter import template
from scenarios.sports.baseball.starter.choosing import Verdict, choose
from scenarios.sports.baseball.starter.downloads import Download, survey
from scenarios.sports.baseball.starter.guesses import Guess, guesses

# From a scenario's keys to the league's state and the notes on it.
Loader = Callable[[Mapping[str, Any]], tuple[LeagueState, Sequence[Note]]]

_LISTS = ("roster", "projections")


@dataclass(frozen=True)
class Start:
    """The scenario that was written, what became of each file, and what is still a guess."""

    scenario: Path
    state: LeagueState
    verdicts: tuple[Verdict, ...]
    guesses: tuple[Guess, ...]
    notes: tuple[Note, ...]


def write_from_downloads(
    team: str, season: int, folder: Path | None, places: Iterable[Path], sources: Sources, load: Loader
) -> Start:
    """The scenario is loaded before it is written, and a file that stops it from loading is passed over."""
    club = find_club(team, clubs_of(season))
    scenario = template.free_folder(folder, club.id, season, "scenario.toml") / "scenario.toml"
    downloads, budget = survey(places), template.PLACEHOLDER_BUDGET
    while True:
        verdicts = choose(downloads, club.id, season)
        keys = _file_keys(verdicts, club.id, season) | template.source_keys(sources)
        try:
            state, notes = load({"team": club.id, "season": season, "budget": budget, **keys})
            break
        except InputError as error:
            downloads = _blamed(verdicts, error)

    files = tomlkit.document()
    for key, value in keys.items():
        files[key] = value
        if isinstance(array := files[key], Array):
            array.multiline(True)
    head = f"# {club.name}, {season}. Edit this file, then run: hotstove optimize scenario.toml\n"
    body = f"{tomlkit.dumps(files)}{_alternatives(verdicts, season)}"
    template.write(scenario, head, body, club.id, season, None, state.at(club.id), state.players.values())
    return Start(
        scenario, state, tuple(verdicts), tuple(guesses(state, verdicts, season, budget)), tuple(notes)
    )


def _file_keys(verdicts: Sequence[Verdict], team: str, season: int) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for verdict in verdicts:
        if verdict.key in _LISTS:
            keys.setdefault(verdict.key, []).append(verdict.download.path.as_posix())
        elif verdict.key:
            keys[verdict.key] = verdict.download.path.as_posix()
        if verdict.key == "projections" and verdict.download.is_before(season):
            keys["projections_season"] = season - 1
    if not keys:
        known = [f"{one.download.path}: {one.reason}" for one in verdicts if one.download.contents]
        remedy = "Download a payroll, projections or a list of free agents, or leave out --from."
        raise InputError("\n".join([f"None of the files serves {team} in {season}. {remedy}", *known[:20]]))
    return keys


def _blamed(verdicts: Sequence[Verdict], error: InputError) -> list[Download]:
    """The downloads, with the error as the fault of each that it names. If it names none, it is raised."""
    lines, downloads = str(error).splitlines(), []
    for verdict in verdicts:
        own = [line for line in lines if verdict.key and str(verdict.download.path) in line]
        downloads.append(replace(verdict.download, fault=own[0]) if own else verdict.download)
    if downloads == [verdict.download for verdict in verdicts]:
        raise error
    return downloads


def _alternatives(verdicts: Sequence[Verdict], season: int) -> str:
    def quoted(path: Path) -> str:
        return tomlkit.string(path.as_posix()).as_string()

    lines = [
        f"# {quoted(verdict.download.path)} could stand in for {quoted(Path(verdict.rival.name))}"
        for verdict in verdicts
        if verdict.rival
    ]
    played = [one for verdict in verdicts if (one := verdict.download).contents in ("games", "standings")]
    if dated := {one.last_day: one.path for one in played if one.last_day and one.last_day.year == season}:
        lines += [
            "# For a plan during the season:",
            f"# games = {quoted(dated[max(dated)])}",
            f"# as_of = {max(dated)}",
        ]
    return "".join(f"{line}\n" for line in lines)
