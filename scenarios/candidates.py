"""From forecasts to players, and the changes that are made to one player at a time."""

from collections import Counter
from dataclasses import replace
from itertools import cycle, islice
from typing import Any

import pandas as pd

from engine.player import Player, Side
from engine.rules import Rules
from engine.sports.baseball import PITCHERS

# A pitcher's turns at bat, and a hitter's innings in a rout, are not a second job.
_TWO_WAY_TIME = {"bat": 100.0, "pit": 20.0}
_FULL_TIME = {"bat": 600.0, "pit": 100.0}


def side_name(positions: tuple[str, ...]) -> str:
    return "pit" if positions[0] in PITCHERS else "bat"


def _side(row: Any) -> Side:
    return Side(tuple(row.positions), *map(float, (row.war, row.war_sd, row.playing_time, row.skew)))


def with_sides(player: Player, main: Side, other: Side | None = None) -> Player:
    """The same man and contract, with this forecast."""
    return replace(
        player,
        positions=main.positions,
        war=main.war,
        war_sd=main.war_sd,
        playing_time=main.playing_time,
        skew=main.skew,
        two_way=other,
    )


def players_from(forecasts: pd.DataFrame) -> dict[str, Player]:
    """A free player with no price yet for everyone in a forecast, by id."""
    rows: dict[str, list[Any]] = {}
    for row in forecasts.itertuples(index=False):
        rows.setdefault(row.id, []).append(row)
    players = {}
    for id_, sides in rows.items():
        main, *others = sorted(sides, key=lambda row: -row.playing_time / _FULL_TIME[row.side])
        is_two_way = others and all(row.playing_time >= _TWO_WAY_TIME[row.side] for row in sides)
        age = None if pd.isna(main.age) else float(main.age)
        player = Player(id_, main.name, tuple(main.positions), "free", 0.0, 0.0, age=age)
        players[id_] = with_sides(player, _side(main), _side(others[0]) if is_two_way else None)
    return players


def marked(player: Player, *fields: str) -> Player:
    """The player with these fields marked as estimates."""
    return replace(player, estimates=tuple(dict.fromkeys((*player.estimates, *fields))))


def unmarked(player: Player, *fields: str) -> Player:
    """The player with these fields no longer marked as estimates."""
    return replace(player, estimates=tuple(field for field in player.estimates if field not in fields))


def injured(player: Player, share_missed: float, rules: Rules) -> Player:
    """The player when he misses this share of the season, beyond what his forecast allows for.

    His WAR and his time shrink alike, so his rate stays. Below the floor on playing time the rules still
    plan the floor for him, and his smaller WAR is spread over it.
    """
    kept = 1 - share_missed
    sides = [
        replace(
            side,
            war=side.war * kept,
            # Between luck, which shrinks with the root of the time, and talent, which shrinks with the time.
            war_sd=side.war_sd * kept**0.75,
            playing_time=rules.playing_time(side) * kept,
        )
        for side in player.sides
    ]
    return with_sides(player, *sides)


def replacement_players(rules: Rules) -> tuple[Player, ...]:
    """Enough replacement-level players to fill every slot by themselves."""
    counts = Counter(name for slot in rules.slots for name in islice(cycle(slot.positions), slot.count))
    return tuple(
        Player(
            f"replacement-{position.name}-{number}",
            f"Replacement-level {position.noun} {number}",
            (position.name,),
            "replacement",
            rules.minimum_salary,
            0.0,
        )
        for position in rules.positions
        for number in range(1, counts[position.name] + 1)
    )
