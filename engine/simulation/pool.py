"""Players as arrays: who may fill which slot, and what his time is worth in each role from there."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.model.player import Player, Side
from engine.model.rules import Model, Rules
from engine.model.solution import Pick, Roster

Floats = NDArray[np.float64]
Seats = NDArray[np.int32]

EMPTY = -1

# The share of his rate that is taken off away from his first position: in a tie the better man stays home.
_HOME_PULL = 4e-12


class Workloads(NamedTuple):
    """What the kernels need under ``depth``. A workload is one side of a player within one slot's limits."""

    of_pick: NDArray[np.int32]  # players x slots x 2: the workload of each side, or EMPTY
    side: NDArray[np.int32]  # the workload's row in Pool.sides
    time: Floats  # the most that can be planned
    share: Floats  # that time over the side's playing time
    rate: Floats  # workloads x roles: WAR per unit of time, 0 where he gets none
    top_rate: Floats  # the best of those
    supply: Floats  # by role
    call_ups: NDArray[np.int32]  # the workloads that every roster has. Their sides follow Pool.sides.


class Pool:
    """Arrays over ``players``.

    Kernels see a roster as *seats*: one entry for each place in each slot, in the rules' order, that holds
    a player's index or ``EMPTY``.

    Where some of the players may play as ``reserves``, one more slot has their seats. An unused one holds
    ``open_place``, so that it is not taken for a vacancy on the active roster.
    """

    def __init__(
        self, players: Sequence[Player], rules: Rules, model: Model, reserves: Collection[str] = ()
    ) -> None:
        self.players, self.rules, self.model = tuple(players), rules, model
        self.reserves, self.open_place = frozenset(reserves), len(players)
        self.num_reserve_seats = min(len(reserves), rules.reserve_list or len(reserves))
        self.num_active_seats = sum(slot.count for slot in rules.slots)
        self.call_ups = [r for r in rules.roles if model == "depth" and r.call_up_time and r.call_up_rate > 0]
        self.index = {player.id: number for number, player in enumerate(players)}
        self.war = np.array([player.total_war for player in players], dtype=float)
        self.variance = np.array([player.variance for player in players], dtype=float)
        counts = [*(slot.count for slot in rules.slots), self.num_reserve_seats]
        self.seat_slot = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        optional = [n >= slot.required for slot in rules.slots for n in range(slot.count)]
        self.seat_optional = np.pad(optional, (0, self.num_reserve_seats))

        # The first sides line up with the players; two-way players' second sides follow.
        two_way = [(number, player.two_way) for number, player in enumerate(players) if player.two_way]
        self.sides = [player.sides[0] for player in players] + [side for _, side in two_way]
        self.owner = np.array([*range(len(players)), *(number for number, _ in two_way)], dtype=np.int32)

        # Few lists of positions are distinct, so eligibility is worked out once for each.
        kinds = {side.positions: side for side in self.sides}
        numbers = {positions: number for number, positions in enumerate(kinds)}
        self._kinds = list(kinds.values())
        self._kind = np.array([numbers[side.positions] for side in self.sides], dtype=np.intp)
        playable = [rules.playable(side, model) for side in self._kinds]
        fits = [[not can.isdisjoint(slot.positions) for slot in rules.slots] for can in playable]
        self._side_fits = np.array(fits, dtype=bool).reshape(-1, len(rules.slots))[self._kind]
        self.eligible = self._side_fits[: len(players)].copy()
        self.eligible[self.owner[len(players) :]] |= self._side_fits[len(players) :]
        if reserves:
            self.eligible = np.column_stack([self.eligible, [p.id in self.reserves for p in players]])

    @classmethod
    def of(cls, roster: Roster, rules: Rules, model: Model) -> "Pool":
        """Those who play for this roster. Under ``additive`` no reserve does."""
        reserves = roster.playing_reserves if model == "depth" else ()
        return cls((*roster.players, *reserves), rules, model, [player.id for player in reserves])

    @cached_property
    def playing_time(self) -> Floats:
        return np.array([self.rules.playing_time(side) for side in self.sides], dtype=float)

    @cached_property
    def workloads(self) -> Workloads:
        rules, num_sides, num_players = self.rules, len(self.sides), len(self.players)
        limits = list(dict.fromkeys([(None, None), *((slot.max_time, slot.roles) for slot in rules.slots)]))
        times = np.concatenate([np.minimum(self.playing_time, most or np.inf) for most, _ in limits])
        open_roles = [[roles is None or role.name in roles for role in rules.roles] for _, roles in limits]
        if self.reserves:
            most_times = np.array([rules.reserve_time(side) for side in self._kinds])[self._kind]
            times = np.append(times, np.minimum(self.playing_time, most_times))
            open_roles.append(open_roles[0])
        rates = self._rates() * np.array(open_roles)[:, None]

        # Where a limit does not bind, the workload is an earlier one. That spares the MILP a binary.
        terms = np.dstack([times.reshape(len(rates), num_sides), rates])
        first_alike = (terms[:, None] == terms[None]).all(axis=3).argmax(axis=0).T
        # A slot limits only the side that fills it: a two-way player in the line-up pitches freely.
        slot_limit = np.array([limits.index((slot.max_time, slot.roles)) for slot in rules.slots])
        limit_of = np.take_along_axis(first_alike, slot_limit * self._side_fits, axis=1)
        if self.reserves:
            limit_of = np.column_stack([limit_of, first_alike[:, -1]])
        of_side = np.arange(num_sides)[:, None] + num_sides * limit_of
        of_pick = np.full((num_players, of_side.shape[1], 2), EMPTY, dtype=np.int32)
        of_pick[:, :, 0] = of_side[:num_players]
        of_pick[self.owner[num_players:], :, 1] = of_side[num_players:]
        call_ups = np.arange(len(self.call_ups), dtype=np.int32)
        called_rates = [[role.call_up_rate * (role is to) for to in rules.roles] for role in self.call_ups]
        rate = np.append(rates, called_rates).reshape(-1, len(rules.roles))
        return Workloads(
            of_pick,
            np.append(np.tile(np.arange(num_sides, dtype=np.int32), len(rates)), num_sides + call_ups),
            np.append(times, [role.call_up_time for role in self.call_ups]),
            np.append(times / np.tile(self.playing_time, len(rates)), np.ones(len(call_ups))),
            rate,
            rate.max(axis=1),
            np.array([role.supply for role in rules.roles], dtype=float),
            len(times) + call_ups,
        )

    def _rates(self) -> Floats:
        """Sides x roles: WAR per unit of time, after the cost of moving down the positional scale."""

        rules = self.rules

        def costs(side: Side) -> list[float]:
            home, open_roles = rules.position(side.positions[0]), rules.open_roles(side)
            return [
                max(home.scale - rules.position(role.position).scale, 0.0) if role in open_roles else np.inf
                for role in rules.roles
            ]

        moves = list(map(costs, self._kinds))
        is_away = [[role.position != side.positions[0] for role in rules.roles] for side in self._kinds]
        cost, pull = np.reshape([moves, is_away], (2, -1, len(self.rules.roles)))[:, self._kind]
        at_home = np.array([side.war for side in self.sides], dtype=float) / self.playing_time
        return np.maximum(at_home[:, None] * (1 - _HOME_PULL * pull) - cost, 0.0)

    @cached_property
    def worth(self) -> Floats:
        """Players x slots: his WAR from that slot if nobody competed with him for time."""
        if self.model == "additive":
            return np.repeat(self.war[:, None], self.eligible.shape[1], axis=1)
        alone = np.append(self.workloads.time * self.workloads.top_rate, 0.0)  # EMPTY picks the 0
        return alone[self.workloads.of_pick].sum(axis=2)

    def seats(self, roster: Roster) -> Seats:
        seats = np.full(len(self.seat_slot), EMPTY, dtype=np.int32)
        first, next_seat = 0, {}
        for slot in self.rules.slots:
            next_seat[slot.name] = first
            first += slot.count
        for pick in roster.picks:
            seats[next_seat[pick.slot]] = self.index[pick.player.id]
            next_seat[pick.slot] += 1
        reserves = [self.index[p.id] for p in roster.playing_reserves if p.id in self.reserves]
        seats[first:] = reserves + [self.open_place] * (self.num_reserve_seats - len(reserves))
        return seats

    def picks(self, seats: Seats, players: Sequence[Player]) -> tuple[Pick, ...]:
        """The active seats' picks from ``players``: the pool's own, at today's prices."""
        active = slice(self.num_active_seats)
        return tuple(
            Pick(players[player], self.rules.slots[slot].name)
            for player, slot in zip(seats[active].tolist(), self.seat_slot[active].tolist(), strict=True)
            if player != EMPTY
        )
