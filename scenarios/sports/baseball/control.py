"""A held player's years of control, and how uncertain each later season of a contract is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import cast

from engine.model.contract import CONTROL, ContractYear, Kind
from engine.model.player import DEFAULT_AGE, MAX_CONTRACT_SEASONS, Player
from engine.sports.baseball import minimum_salary
from projections.baseball.forecast.players import side_name
from projections.baseball.offseason.control.arbitration import later_salary
from projections.baseball.offseason.control.drift import drift
from projections.baseball.offseason.control.service import control_kinds


@dataclass(frozen=True)
class Control:
    """``career_war`` is by id. Anyone who is not in it is taken to have played as he is forecast to."""

    season: int
    later_war: Callable[[Player, int], float]
    career_war: Mapping[str, float]

    def __call__(self, player: Player) -> Player:
        """The player with a season for each year until he is free, after those that his contract lists."""
        kinds = (
            ()
            if player.service is None or player.status == "free"
            else control_kinds(player.service, self.season)
        )
        if len(kinds) <= 1 and not player.future and player.kind == "guaranteed":
            return player
        seasons = list(player.seasons)
        for ahead in range(len(seasons), min(len(kinds), MAX_CONTRACT_SEASONS)):
            kind = "arbitration" if seasons[-1].kind == "arbitration" else cast(Kind, kinds[ahead])
            seasons.append(ContractYear(0.0, self.later_war(player, ahead), kind, is_estimate=True))
        age, side = player.age or DEFAULT_AGE, side_name(player.positions)
        for ahead, year in enumerate(seasons):
            changes: dict = {"drift": drift(year.war, age + ahead, side)} if year.drift is None else {}
            if year.kind in CONTROL and year.is_estimate and ahead:
                changes["salary"], changes["raise_per_war"] = self._pay(player, seasons, ahead, year.kind)
            elif (
                year.kind not in (*CONTROL, "guaranteed")
                and ahead < len(kinds)
                and year.arbitration_salary is None
            ):
                changes["arbitration_salary"], changes["raise_per_war"] = self._pay(
                    player, seasons, ahead, kinds[ahead]
                )
            seasons[ahead] = replace(year, **changes)
        return replace(player, future=tuple(seasons[1:]), arbitration_salary=seasons[0].arbitration_salary)

    def salary(self, player: Player) -> float:
        """What a player with no record would be paid this season, before free agency."""
        kinds = control_kinds(player.service or 0.0, self.season)
        return self._pay(
            player, list(player.seasons), 0, player.kind if player.kind in CONTROL else kinds[0]
        )[0]

    def _pay(self, player: Player, seasons: list[ContractYear], ahead: int, kind: str) -> tuple[float, float]:
        """His salary so many seasons on, and what it gains for each WAR of good news."""
        if kind == "pre-arbitration":
            return minimum_salary(self.season + ahead), 0.0
        service, before = 3.0 if player.service is None else player.service, seasons[max(ahead - 1, 0)]
        scale = player.war_scale or 1.0
        career = self.career_war.get(player.id, service * player.priced_war)
        career += sum(year.war for year in seasons[:ahead]) / scale
        number = max(
            int(service) + ahead - 2, 1 + sum(year.kind == "arbitration" for year in seasons[:ahead])
        )
        last_salary = before.salary if ahead and number > 1 else None
        salary, per_war = later_salary(
            self.season + ahead, last_salary, before.war / scale, career, player.positions[0], number
        )
        return salary, per_war / scale
