"""What makes a roster legal and how much playing time there is. A sport is an instance of these."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from typing import Literal

from engine.model.errors import InputError, did_you_mean
from engine.model.player import Player, Side

Model = Literal["depth", "additive"]

MAX_ROSTER_SIZE = 100
MAX_RESERVE_LIST = 200
VETERAN_SERVICE = 5.0  # years, after which a man can refuse to leave the active roster


@dataclass(frozen=True, slots=True)
class Position:
    """A position, and the playing time of those whose first position it is.

    Parameters
    ----------
    noun
        What one such player is called, for messages.
    usual_time, least_time, most_time
        The default ``playing_time``, its floor, and the most that a healthy season allows.
    concentration
        Of the Beta distribution of available time. Lower means more seasons lost.
    scale
        Place on the positional scale, in WAR per unit of time. Moving down costs the difference.
    covers
        Other positions that he may play under the ``depth`` model.
    """

    name: str
    noun: str
    unit: str
    usual_time: float
    least_time: float
    most_time: float
    concentration: float
    scale: float = 0.0
    covers: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class PositionGroup:
    """Words for several positions, such as OF. A slot for the group takes a player at any of its ``members``.

    A player who is described only by the group is listed at ``listed_at``, by default all of them.
    """

    words: tuple[str, ...]
    members: tuple[str, ...]
    listed_at: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Role:
    """A season's supply of playing time, open to those who can play ``position``.

    Typical call-ups can fill up to ``call_up_time`` of it, at ``call_up_rate`` WAR per unit of time. They take
    no place and no pay. Men listed at one of ``fill_ins`` can play the role too, though they cannot hold its slot.
    """

    name: str
    position: str
    supply: float
    call_up_time: float = 0.0
    call_up_rate: float = 0.0
    fill_ins: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not (0 <= self.call_up_time < math.inf and -1 <= self.call_up_rate <= 1):
            raise InputError(
                f"Role {self.name!r} needs a call_up_time of 0 or more, and a call_up_rate in WAR per unit of time."
            )


@dataclass(frozen=True, slots=True)
class Slot:
    """``count`` places on the roster, each for a different player who has one of ``positions``.

    Parameters
    ----------
    optional
        How many of the places may stay empty.
    max_time
        The most playing time that is planned for a player in this slot.
    roles
        The only roles that he may fill from this slot. Default: any that he can play.
    unit
        The name of the group that he plays in, such as a line, where the sport has them.
    """

    name: str
    count: int
    positions: tuple[str, ...]
    optional: int = 0
    max_time: float | None = None
    roles: tuple[str, ...] | None = None
    unit: str | None = None

    @property
    def required(self) -> int:
        return self.count - self.optional


@dataclass(frozen=True, slots=True)
class Standings:
    """How WAR turns into the standings when no league is simulated: ``baseline + per_war * WAR``.

    ``luck_sd`` is the spread that playing the games adds. ``playoff_line`` stands in for a league: a
    club that reaches it qualifies.
    """

    unit: str
    baseline: float
    per_war: float
    luck_sd: float
    most: float
    playoff_line: float | None = None


@dataclass(frozen=True, slots=True)
class ExitRules:
    """What the cap still counts of a held contract that is off the roster.

    Parameters
    ----------
    buried_relief
        The most that comes off the cap for a man in the minor leagues.
    buyout_share, young_buyout_share
        The share of his remaining salary that a buyout pays, and that for a man under ``young_age``.
    waiver_age
        From this age a man can be claimed by another club on his way to the minor leagues.
    hurdle
        The dollars that each move is charged as a future cost, so that none is made for a trifle.
    """

    buried_relief: float
    buyout_share: float
    young_buyout_share: float
    young_age: float
    waiver_age: float = 0.0
    hurdle: float = 0.0


@dataclass(frozen=True)
class Rules:
    """A rule set.

    Parameters
    ----------
    min_size, max_size
        Limits on the number of players, beyond those that the slots imply.
    stand_ins
        Pairs (a, b): a player listed only at a counts at b too.
    sunk_salaries
        Whether a held player is paid when he is off the roster. If not, a club can shed salary.
    sport
        The name of the sport, where it is one that hotstove has data for.
    reserve_list
        The most men that a club may hold, the active roster included. Default: any number, and those off the
        active roster do not play.
    exits
        What it costs to shed salary. Default: nothing.
    """

    name: str
    positions: tuple[Position, ...]
    slots: tuple[Slot, ...]
    roles: tuple[Role, ...]
    standings: Standings
    min_size: int = 0
    max_size: int = MAX_ROSTER_SIZE
    stand_ins: tuple[tuple[str, str], ...] = ()
    sunk_salaries: bool = True
    minimum_salary: float = 0.0
    sport: str | None = None
    groups: tuple[PositionGroup, ...] = ()
    reserve_list: int | None = None
    exits: ExitRules | None = None

    def __post_init__(self) -> None:
        names = [slot.name for slot in self.slots]
        for slot in self.slots:
            if names.count(slot.name) > 1:
                raise InputError(f"Two slots are named {slot.name!r}. Merge them, or rename one.")
            if not 0 <= slot.optional <= slot.count:
                raise InputError(
                    f"Slot {slot.name!r} needs a count of 0 or more, and no more optional places."
                )
            for name in slot.positions:
                self.position(name, f"Slot {slot.name!r}")
        if len({role.name for role in self.roles}) < len(self.roles):
            raise InputError("Two roles have one name. Merge them, or rename one.")
        if not 1 <= sum(slot.count for slot in self.slots) <= MAX_ROSTER_SIZE:
            raise InputError(f"The slots must hold from 1 to {MAX_ROSTER_SIZE} players.")
        if self.sizes[0] > self.sizes[1]:
            raise InputError("The slots cannot hold a roster of the size that the rules ask for.")
        if self.exits and self.sunk_salaries:
            raise InputError("A club whose salaries are sunk cannot shed them. Drop exits.")
        if self.reserve_list is not None:
            if not self.sizes[1] <= self.reserve_list <= MAX_RESERVE_LIST:
                raise InputError(
                    f"reserve_list is {self.reserve_list}. Give {self.sizes[1]} to {MAX_RESERVE_LIST}: "
                    "it includes the active roster."
                )
            if not self.sunk_salaries:
                raise InputError("A club that can shed salary has no reserves. Drop reserve_list.")

    @cached_property
    def _positions(self) -> dict[str, Position]:
        return {position.name: position for position in self.positions}

    @cached_property
    def sizes(self) -> tuple[int, int]:
        """The fewest and the most players on a legal roster."""
        return (
            max(self.min_size, sum(slot.required for slot in self.slots)),
            min(self.max_size, sum(slot.count for slot in self.slots)),
        )

    def position(self, name: str, whose: str = "A player") -> Position:
        if name not in self._positions:
            raise InputError(
                f"{whose} has the unknown position {name!r}.{did_you_mean(name, self._positions)} "
                f"Use {', '.join(self._positions)}."
            )
        return self._positions[name]

    def positions_named(self, words: Iterable[str], whose: str, *, for_slot: bool = False) -> tuple[str, ...]:
        """The positions that these words stand for, in any letter case. A group such as OF gives several."""
        names: list[str] = []
        for word in map(str.upper, words):
            group = next((group for group in self.groups if word in group.words), None)
            if group is None or word in self._positions or not self._positions.keys() >= set(group.members):
                names.append(self.position(word, whose).name)
            else:
                names += group.members if for_slot else group.listed_at or group.members
        return tuple(dict.fromkeys(names))

    def playable(self, side: Side, model: Model) -> frozenset[str]:
        """Every position at which this side of a player counts."""
        listed = set(side.positions)
        listed |= {to for only, to in self.stand_ins if listed == {only}}
        if model == "depth":
            listed |= {other for name in listed for other in self._positions[name].covers}
        return frozenset(listed)

    def open_roles(self, side: Side) -> tuple[Role, ...]:
        """The roles in which this side of a player can be given time."""
        playable = self.playable(side, "depth")
        return tuple(
            role for role in self.roles if role.position in playable or not playable.isdisjoint(role.fill_ins)
        )

    def is_eligible(self, player: Player, slot: Slot, model: Model) -> bool:
        return any(not self.playable(side, model).isdisjoint(slot.positions) for side in player.sides)

    def playing_time(self, side: Side) -> float:
        """The time at which the side's WAR is projected, after the default and the floor."""
        home = self._positions[side.positions[0]]
        return max(home.usual_time if side.playing_time is None else side.playing_time, home.least_time)

    def reserve_time(self, side: Side) -> float:
        """The most that he plays as a reserve: as in his most limited slot, or else half a healthy season."""
        playable = self.playable(side, "depth")
        limits = [s.max_time for s in self.slots if s.max_time and not playable.isdisjoint(s.positions)]
        return min(limits, default=self._positions[side.positions[0]].most_time / 2)


def is_veteran(player: Player) -> bool:
    return (player.service or 0.0) >= VETERAN_SERVICE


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
