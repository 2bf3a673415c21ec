"""The scenario keys that only baseball takes."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from projections.baseball.forecast import DEFAULT_METHOD
from projections.baseball.offseason.winter import Sources
from scenarios.keys import File, Files, Keys, Whole, Word


class BaseballKeys(Keys):
    league: Annotated[Literal["AL", "NL"], BeforeValidator(lambda word: str(word).strip().upper())] | None = (
        None
    )
    as_of: Annotated[date, BeforeValidator(lambda day: str(day).strip())] | None = None
    roster: Files = ()
    market: File | None = None
    projections: Files = ()
    projections_season: Whole | None = None
    blend: bool = False
    forecast: Annotated[str, Word] | None = None
    war: Files = ()
    war_column: str | None = None
    transactions: File | None = None
    games: File | None = None
    splits: Files = ()
    season_games: Annotated[Whole, Field(ge=1, le=162)] | None = None

    @property
    def sources(self) -> Sources:
        return Sources(self.forecast or DEFAULT_METHOD, self.war, self.war_column, self.transactions)

    def clashes(self, common: Mapping[str, object]) -> Iterator[str]:
        if self.roster and common.get("players"):
            yield "players and roster both say whom the club holds. Keep one."
        if self.blend and not self.projections:
            yield "blend is true, but there is nothing to blend. Name files under projections."
        if self.projections_season and not self.projections:
            yield "projections_season is given, but no projections are. Name files under projections."
        season = common.get("season")
        if (
            self.projections_season
            and isinstance(season, int)
            and season - self.projections_season not in (0, 1)
        ):
            yield (
                f"projections_season is {self.projections_season}, and a plan for {season} takes projections of "
                f"{season} or {season - 1}. Mend the year, or export newer ones."
            )
        if self.as_of and self.season_games:
            yield "as_of takes the season's length from its game log. Drop season_games."
