"""A salary and a term for a baseball player who has none."""

from dataclasses import dataclass, replace
from functools import cached_property

from engine.model.contract import CONTROL
from engine.model.notes import Journal
from engine.model.player import Player
from projections.baseball.forecast import MAX_AHEAD
from projections.baseball.forecast.methods import coverage_notes
from projections.baseball.offseason.built_in import FIRST_WINTER, load_winter
from projections.baseball.offseason.control.service import FREE_AGENT_YEARS
from projections.baseball.offseason.free_agency import ContractModel
from projections.baseball.offseason.pricing import built_in_market
from projections.baseball.offseason.winter import Winter
from projections.baseball.sources.lahman import last_season
from scenarios.sports.baseball.control import Control
from scenarios.sports.baseball.own_keys import BaseballKeys

_DEBUT_AGE = 24


def has_winter(season: int | None, keys: BaseballKeys) -> bool:
    if season is None or season < FIRST_WINTER:
        return False
    return bool(keys.war) or season <= last_season() + MAX_AHEAD


@dataclass(frozen=True)
class Estimates:
    """A scenario with only a table loads no data until a price is asked for."""

    given_winter: Winter | None
    control: Control
    given_season: int | None
    keys: BaseballKeys
    journal: Journal

    @cached_property
    def winter(self) -> Winter | None:
        if self.given_winter or not has_winter(self.given_season, self.keys):
            return self.given_winter
        return load_winter(self.control.season, self.keys.sources)

    @cached_property
    def contracts(self) -> ContractModel:
        model = self.winter.contracts if self.winter else built_in_market(self.control.season)
        self.journal.notes += (*coverage_notes(self.control.season), *model.notes)
        return model

    def __call__(self, player: Player) -> tuple[float, int]:
        """A held player is paid by his service: as it is given, or as his record shows it, or else by his age."""
        if player.status == "free":
            terms = self.contracts.terms(player, has_qualifying_offer=player.has_qualifying_offer or None)
            return terms.aav, terms.years
        known = self.winter.players.get(player.id) if self.winter else None
        if known and known.kind in CONTROL and player.service in (None, known.service):
            return known.salary, 1
        by_age = FREE_AGENT_YEARS if player.age is None else max(player.age - _DEBUT_AGE, 0)
        service = next(
            years for years in (player.service, known.service if known else None, by_age) if years is not None
        )
        if service >= FREE_AGENT_YEARS and player.kind not in CONTROL:
            return self.contracts.terms(player).aav, 1
        return self.control.salary(replace(player, service=service)), 1
