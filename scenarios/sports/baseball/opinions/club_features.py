"""A club on opening day in six numbers, measured one way for past clubs and for the roster in question."""

from collections.abc import Iterable

import numpy as np

from engine.assignment import linear_sum_assignment
from engine.model.player import Player
from engine.sports.baseball import HITTERS, PITCHERS, mlb

FEATURES = {
    "hitting": "WAR of the nine regulars",
    "rotation": "WAR of the five best starters",
    "bullpen": "WAR of the seven best other pitchers",
    "depth": "WAR of the four best other hitters",
    "age": "mean age, weighted by WAR",
    "stars": "share of the WAR that the best three players have",
}

_RULES = mlb()
_RELIEF_INNINGS = 70
_PRIME = 28.0


def units(players: Iterable[Player]) -> dict[str, list[tuple[Player, float]]]:
    """For each of the four features that add up WAR, the men who count in it, with the WAR that counts."""
    sides = [
        (player, side)
        for player in sorted(players, key=lambda p: p.id)
        for side in player.sides
        if side.war > 0
    ]
    war = np.array([side.war for _, side in sides])
    playable = [_RULES.playable(side, "depth") for _, side in sides]
    can_play = np.array([[name in own for name in (*HITTERS, *PITCHERS)] for own in playable], dtype=bool)
    can_play = can_play.reshape(len(sides), len(HITTERS) + len(PITCHERS))
    can_start, can_relieve = can_play[:, -2:].T
    in_relief = war * np.minimum(
        1, _RELIEF_INNINGS / np.array([_RULES.playing_time(side) for _, side in sides])
    )
    is_free = np.ones(len(sides), dtype=bool)

    def take(values: np.ndarray, count: int) -> list[tuple[Player, float]]:
        best = [row for row in np.argsort(-values, kind="stable") if is_free[row] and values[row]][:count]
        is_free[best] = False
        return [(sides[row][0], float(values[row])) for row in best]

    at_position, as_regular = war[:, None] * can_play[:, : len(HITTERS)], np.zeros(len(sides))
    regulars, positions = linear_sum_assignment(at_position, maximize=True)
    as_regular[regulars] = at_position[regulars, positions]
    return {
        "hitting": take(as_regular, len(HITTERS)),
        "rotation": take(war * can_start, 5),
        "bullpen": take(in_relief * can_relieve, 7),
        "depth": take(war * ~can_relieve, 4),
    }


def roster_features(players: Iterable[Player]) -> dict[str, float]:
    """``FEATURES`` of the best 25, so that a longer list of players earns nothing by its length."""
    by_unit = units(players)
    sums = {name: float(sum(war for _, war in men)) for name, men in by_unit.items()}
    counted = [(player.age or _PRIME, war) for men in by_unit.values() for player, war in men]
    if not counted:
        return sums | {"age": _PRIME, "stars": 0.0}
    ages, war = np.transpose(counted)
    return sums | {"age": float(ages @ war / war.sum()), "stars": float(np.sort(war)[-3:].sum() / war.sum())}
