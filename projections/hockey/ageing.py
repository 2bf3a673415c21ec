"""How far a forecast may be off, and how it ages. Both were measured on the seasons 2016-17 to 2022-23."""

import math

import numpy as np

from engine.model.player import Player

USUAL_AGE = 26.0

# The variance of a season's WAR: so much for each 1,000 minutes, and so much for each WAR forecast.
_VARIANCE = {"F": (0.69, 0.55), "D": (0.33, 0.45), "G": (1.4, 2.0)}

# By age: the share of one season's forecast that the next keeps, and what is added to it. Those who drop out
# count as 0. Young goalies kept more than all of it, but on too few cases to compound.
_SKATER_AGEING = ((23, 28, 31, 36), (1.09, 0.94, 0.94, 0.75), (0.10, 0.02, -0.07, -0.14))
_GOALIE_AGEING = ((24, 28, 31, 36), (1.0, 0.90, 0.75, 0.60), (0.18, 0.0, 0.02, -0.02))


def group_of(position: str) -> str:
    """F, D or G."""
    return position if position in ("D", "G") else "F"


def war_spread(group: str, war: float, minutes: float) -> float:
    by_time, by_war = _VARIANCE[group]
    return math.sqrt(by_time * minutes / 1000 + by_war * max(war, 0.0))


def war_later(group: str, war: float, age: float | None, seasons: int) -> float:
    ages, kept, added = _GOALIE_AGEING if group == "G" else _SKATER_AGEING
    for then in (age or USUAL_AGE) + np.arange(seasons):
        war = float(war * np.interp(then, ages, kept) + np.interp(then, ages, added))
    return war


def later_war(player: Player, later: int) -> float:
    """An injury stays in its own season, but a man on long-term relief is not expected back."""
    war = player.war if player.is_on_injury_relief else player.war + player.setback
    return war_later(group_of(player.positions[0]), war, player.age, later)
