"""Players' forecasts as one table, with outside projections worked in."""

from collections.abc import Iterable
from numbers import Integral
from pathlib import Path

import pandas as pd

from engine.model.errors import InputError, did_you_mean
from engine.model.notes import Note
from engine.progress import report
from projections.baseball.forecast import DEFAULT_METHOD, History, age_forward, combine, forecast, interval
from projections.baseball.forecast.methods import coverage_notes
from projections.baseball.forecast.outside import averaged, projected_rows
from projections.baseball.sources.listings import read_projections

Files = str | Path | Iterable[str | Path]

_KEY = ["id", "side"]
_NEWCOMER_AGE = 25


def project(
    seasons: int | Iterable[int],
    method: str = DEFAULT_METHOD,
    *,
    ahead: int = 1,
    war: Files = (),
    war_column: str | None = None,
    projections: Files = (),
    system: str | None = None,
    weight: float | None = None,
) -> pd.DataFrame:
    """A row for each season, player and side, each season forecast from earlier seasons alone.

    ``attrs["notes"]`` of the result says what was read from the files and what was left out.

    Parameters
    ----------
    ahead
        1 is the season itself, 2 the one after it as it looked in the same winter, and so on to 6.
    war
        Files of published WAR to learn from, and ``war_column`` the column to read where they have several.
    projections
        Outside projections for the seasons. Several are averaged, unless ``system`` names one.
    weight
        Their share of the result: 1 replaces our forecast. The default is a blend.
    """
    years = [int(seasons)] if isinstance(seasons, Integral) else list(seasons)  # type: ignore[arg-type]
    outside_files = as_paths(projections)
    if not years:
        raise InputError("No season is given. Name at least one.")
    if not outside_files and (system or weight is not None):
        raise InputError("A system or a weight needs outside projections. Add --projections FILE.")
    histories = [History(year, as_paths(war), war_column) for year in years]
    frames, notes = [], [*histories[0].notes, *coverage_notes(max(years))]
    # The latest season comes first, so that one beyond the data is refused before the others are fitted.
    for done, history in enumerate(sorted(histories, key=lambda history: -history.season)):
        report("Forecasting", done, len(years))
        frame = forecast(history, method, ahead)
        if outside_files:
            first = forecast(history, method)
            outside = _outside(outside_files, history.season, system, first, notes)
            frame = _carried_on(first, combine(first, outside, weight), frame, ahead - 1)
        frames.append(frame)
    table = pd.concat(frames).sort_values(["season", "war", "id"], ascending=[True, False, True])
    table = table.reset_index(drop=True)
    table["war_p10"], table["war_p90"] = interval(table.war, table.war_sd, table["skew"])
    table["positions"] = [names if isinstance(names, tuple) else () for names in table.positions]
    table = table.astype({"last_season": "Int64"}).assign(age=(table.age // 1).astype("Int64"))
    table.attrs["notes"] = tuple(dict.fromkeys(notes))
    return table


def as_paths(files: Files) -> tuple[Path, ...]:
    return (Path(files),) if isinstance(files, str | Path) else tuple(map(Path, files))


def _outside(
    paths: tuple[Path, ...], season: int, system: str | None, ours: pd.DataFrame, notes: list[Note]
) -> pd.DataFrame:
    """The files' mean projection for each player and side."""
    main_sides = ours.sort_values("war").groupby("id").side.last()
    parts = []
    for export in (one for path in paths for one in read_projections(path, season, {})):
        rows = projected_rows(export)
        if system and "system" in export.given:
            systems = sorted(rows.system.dropna().unique())
            rows = rows[rows.system.str.casefold() == system.casefold()]
            if rows.empty:
                raise InputError(
                    f"{export.path} has no {system!r} for {season}.{did_you_mean(system, systems)} "
                    f"Use one of {', '.join(systems)}."
                )
        rows = rows.assign(id=rows.who, side=rows.side.fillna(rows.who.map(main_sides)))
        lost = rows[rows[_KEY].isna().any(axis=1)]
        notes += export.notes
        if len(lost):
            notes.append(
                Note(
                    f"{export.path}: left out {len(lost):,} rows for {season} with a namesake or no side, such "
                    f"as row {lost.war.idxmax()}. Give them an id, and PA or IP.",
                    "unmatched",
                    "warning",
                )
            )
        parts.append(rows)
    outside = averaged(pd.concat(parts))
    if outside.empty:
        raise InputError(
            f"No row of {paths[0]} projects a player for {season}. Give names, WAR, and PA or IP."
        )
    return outside.assign(name=outside.name.fillna(outside.id))


def _carried_on(first: pd.DataFrame, combined: pd.DataFrame, later: pd.DataFrame, years: int) -> pd.DataFrame:
    """``later``, plus what the outside projections changed in the first season, aged by ``years``."""
    if not years:
        return combined
    ours, later_ours = (combined[_KEY].merge(frame, how="left") for frame in (first, later))
    age = combined.age.fillna(_NEWCOMER_AGE)
    change = combined.war - ours.war.fillna(0)
    moved = combined.assign(
        war=later_ours.war.fillna(0) + age_forward(change, age, combined.side, years),
        playing_time=combined.playing_time * (later_ours.playing_time / ours.playing_time).fillna(1),
        age=combined.age + years,
        season=combined.season + years,
    )
    return combine(later, moved[(change != 0) | ours.war.isna()], 1)
