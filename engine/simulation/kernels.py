"""The roster kernels: plan playing time, then play seasons in which health and performance vary.

Seasons lie side by side in float32 rows, and the inner loops run along them with no branch, so they
vectorise. Python enters through one kernel, because each entrance compiles all that lies behind it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.jit import kernel, scratch
from engine.simulation.pool import Floats, Seats, Workloads

Draws = NDArray[np.float32]
Integers = NDArray[np.int32]

BLOCK = 128
LEVELS = 1024

_NO_TIME, _NO_LIMIT = 1e-9, 1e9
_NO_GAIN = 1e-16
_FAST = {"nnan", "ninf", "nsz", "contract", "arcp", "afn"}


class TimePlan(NamedTuple):
    """One roster's workloads, the time of each (roles x workloads), and the WAR that a unit of each role displaces."""

    chosen: Integers
    planned: Floats
    prices: Floats


@kernel()
def _gather(seats: Seats, seat_slot: Integers, workloads: Workloads, chosen: Integers) -> int:
    """Puts a roster's workloads into ``chosen``, and counts them. With the best first, few are displaced later."""
    count, of_pick, top_rate = 0, workloads.of_pick, workloads.top_rate
    for seat in range(len(seat_slot)):
        if 0 <= seats[seat] < len(of_pick):
            for side in range(2):
                chosen[count] = of_pick[seats[seat], seat_slot[seat], side]
                count += chosen[count] >= 0
    for workload in workloads.call_ups:
        chosen[count] = workload
        count += 1
    for man in range(1, count):
        workload, at = chosen[man], man
        while at and top_rate[chosen[at - 1]] < top_rate[workload]:
            chosen[at] = chosen[at - 1]
            at -= 1
        chosen[at] = workload
    return count


@kernel()
def _price_roles(
    chosen: Integers, rate: Floats, planned: Floats, unfilled: Floats, gain: Floats, path: Integers
) -> None:
    """Bellman-Ford over roles: the best gain from pushing one more unit of time into each.

    A full role makes room by moving a man to another role or benching him: ``path`` gets (man, new role).
    """
    num_roles = len(unfilled)
    for role in range(num_roles):
        gain[role] = 0.0 if unfilled[role] > _NO_TIME else -np.inf
        path[role, 0] = -1
    for _ in range(num_roles):
        improved = False
        for role in range(num_roles):
            if unfilled[role] > _NO_TIME:
                continue
            for man in range(len(chosen)):
                if planned[role, man] <= _NO_TIME:
                    continue
                best, to = 0.0, -1
                for other in range(num_roles):
                    there = rate[chosen[man], other]
                    if there > 0 and other != role and there + gain[other] > best:
                        best, to = there + gain[other], other
                best -= rate[chosen[man], role]
                if best <= gain[role] + _NO_GAIN:
                    continue
                # The time is already shared out at its best, so a path that gains by coming back is rounding.
                last = to
                while last >= 0 and last != role and path[last, 0] >= 0:
                    last = path[last, 1]
                if last != role:
                    gain[role], path[role, 0], path[role, 1] = best, man, to
                    improved = True
        if not improved:
            break


@kernel()
def _plan(
    chosen: Integers, workloads: Workloads, planned: Floats, unfilled: Floats, gain: Floats, path: Integers
) -> float:
    """Fills ``planned`` (roles x chosen) with the best sharing of time, and returns its WAR.

    This is a transportation problem, solved exactly by successive shortest paths. Gains only fall as time is
    given out, so a path that was once the best and is still open needs no new pricing.
    """
    rate, num_roles, war = workloads.rate, len(workloads.supply), 0.0
    for role in range(num_roles):
        unfilled[role], gain[role], path[role, 0] = workloads.supply[role], 0.0, -1
        for man in range(len(chosen)):
            planned[role, man] = 0.0
    for man in range(len(chosen)):
        workload, left = chosen[man], workloads.time[chosen[man]]
        while left > _NO_TIME:
            best, first = _NO_GAIN, -1
            for role in range(num_roles):
                if rate[workload, role] > 0 and rate[workload, role] + gain[role] > best:
                    best, first = rate[workload, role] + gain[role], role
            if first < 0:
                break

            amount, role = left, first
            while role >= 0 and path[role, 0] >= 0:
                amount = min(amount, planned[role, path[role, 0]])
                role = path[role, 1]
            if role >= 0:
                amount = min(amount, unfilled[role])
            if amount <= _NO_TIME:
                _price_roles(chosen[: man + 1], rate, planned, unfilled, gain, path)
                continue
            planned[first, man] += amount
            role = first
            while role >= 0 and path[role, 0] >= 0:
                moved, to = path[role, 0], path[role, 1]
                planned[role, moved] -= amount
                if to >= 0:
                    planned[to, moved] += amount
                role = to
            if role >= 0:
                unfilled[role] -= amount
            left -= amount
            war += best * amount
    return war


@kernel()
def _queue(chosen: Integers, rate: Floats, planned: Floats, turns: Floats) -> int:
    """Lists who gets time in what order, as rows of (man, role, rate, most time), and counts them.

    Planned shares come first, the best men's first in each role, then whatever is left by forecast rate. A man's
    last share has no limit. Otherwise a backup would keep a healthy regular out, and cost his club wins.
    """
    count = 0
    for role in range(rate.shape[1]):
        for man in range(len(chosen)):
            if planned[role, man] > _NO_TIME:
                most = _NO_LIMIT
                for later in range(role + 1, rate.shape[1]):
                    if planned[later, man] > _NO_TIME:
                        most = planned[role, man]
                turns[count, 0], turns[count, 1] = man, role
                turns[count, 2], turns[count, 3] = rate[chosen[man], role], most
                count += 1
    num_planned = count
    for man in range(len(chosen)):
        # His turn without a limit used up either his time or the role's, so he needs no other there.
        last = -1
        for role in range(rate.shape[1]):
            if planned[role, man] > _NO_TIME:
                last = role
        for role in range(rate.shape[1]):
            if rate[chosen[man], role] > 0 and role != last:
                at = count
                while at > num_planned and turns[at - 1, 2] < rate[chosen[man], role]:
                    for column in range(4):
                        turns[at, column] = turns[at - 1, column]
                    at -= 1
                turns[at, 0], turns[at, 1] = man, role
                turns[at, 2], turns[at, 3] = rate[chosen[man], role], _NO_LIMIT
                count += 1
    return count


@kernel(fastmath=_FAST)
def _play(
    chosen: Integers, workloads: Workloads, turns: Floats, draws: Draws, starts: Integers, war: Draws
) -> None:
    """Plays a block of seasons for each row of ``starts``. A side's noise is per square root of time."""
    num_men, num_roles = len(chosen), len(workloads.supply)
    left, unfilled = scratch((num_men, BLOCK), np.float32), scratch((num_roles, BLOCK), np.float32)
    total = scratch((BLOCK,), np.float32)
    for block in range(len(starts)):
        for man in range(num_men):
            side, share = workloads.side[chosen[man]], np.float32(workloads.share[chosen[man]])
            first = np.uint32(starts[block, min(side, starts.shape[1] - 1), 0])
            for season in range(BLOCK):
                left[man, season] = share * draws[side, 0, first + season]
        for role in range(num_roles):
            supply = np.float32(workloads.supply[role])
            for season in range(BLOCK):
                unfilled[role, season] = supply
        for season in range(BLOCK):
            total[season] = 0
        for turn in range(len(turns)):
            who, where = np.uint32(turns[turn, 0]), np.uint32(turns[turn, 1])
            rate, most = np.float32(turns[turn, 2]), np.float32(turns[turn, 3])
            for season in range(BLOCK):
                his, open_ = left[who, season], unfilled[where, season]
                given = min(his, open_, most)
                left[who, season], unfilled[where, season] = his - given, open_ - given
                total[season] += rate * given
        for man in range(num_men):
            side, share = workloads.side[chosen[man]], np.float32(workloads.share[chosen[man]])
            row = min(side, starts.shape[1] - 1)
            first, second = np.uint32(starts[block, row, 0]), np.uint32(starts[block, row, 1])
            for season in range(BLOCK):
                played = max(share * draws[side, 0, first + season] - left[man, season], np.float32(0))
                total[season] += draws[side, 1, second + season] * np.sqrt(played)
        for season in range(BLOCK):
            war[np.uint32(block * BLOCK) + season] = total[season]


@kernel()
def _plan_and_play(
    rosters: Seats,
    seat_slot: Integers,
    workloads: Workloads,
    draws: Draws,
    starts: Integers,
    planned_war: Floats,
    war: Draws,
) -> tuple[Integers, Floats, Floats, int]:
    """Gives the last roster's workloads, their time and the roles' gains, and how many workloads count."""
    most_men, num_roles, num_men = 2 * len(seat_slot) + len(workloads.call_ups), len(workloads.supply), 0
    chosen, planned = np.empty(most_men + 1, np.int32), np.empty((num_roles, most_men))
    unfilled, gain, path = np.empty(num_roles), np.empty(num_roles), np.empty((num_roles, 2), np.int32)
    turns = np.empty((2 * num_roles * most_men, 4))
    for row in range(len(rosters)):
        num_men = _gather(rosters[row], seat_slot, workloads, chosen)
        men = chosen[:num_men]
        planned_war[row] = _plan(men, workloads, planned, unfilled, gain, path)
        if len(starts):
            _play(
                men, workloads, turns[: _queue(men, workloads.rate, planned, turns)], draws, starts, war[row]
            )
        if row == len(rosters) - 1:
            _price_roles(men, workloads.rate, planned, unfilled, gain, path)
    return chosen, planned, gain, num_men


def plan_each(rosters: Seats, seat_slot: Integers, workloads: Workloads, war: Floats) -> TimePlan:
    """Puts the planned WAR of each row of ``rosters`` into ``war``, and gives the last one's plan."""
    draws, starts = np.empty((0, 0, 0), np.float32), np.empty((0, 0, 0), np.int32)
    chosen, planned, gain, count = _plan_and_play(
        rosters, seat_slot, workloads, draws, starts, war, np.empty((0, 0), np.float32)
    )
    return TimePlan(chosen[:count], planned[:, :count], -gain)


def plan(seats: Seats, seat_slot: Integers, workloads: Workloads) -> TimePlan:
    return plan_each(seats[None], seat_slot, workloads, np.empty(1))


def role_prices(seats: Seats, seat_slot: Integers, workloads: Workloads) -> Floats:
    """For each role, the WAR that a newcomer would displace with each unit of time that he took there."""
    return plan(seats, seat_slot, workloads).prices


def play_each(
    rosters: Seats,
    seat_slot: Integers,
    workloads: Workloads,
    draws: Draws,
    war: Draws,
    starts: Integers | None = None,
) -> None:
    """Plays each row of ``rosters`` on the same ``draws`` (sides x (time, noise) x seasons) into ``war``.

    ``starts`` (blocks x sides x 2) says where in its draws each side begins each block. By default they run on.
    """
    if starts is None:
        starts = np.arange(0, war.shape[1], BLOCK, dtype=np.int32).repeat(2).reshape(-1, 1, 2)
    assert war.shape[1] == len(starts) * BLOCK, "the kernel plays whole blocks"
    _plan_and_play(rosters, seat_slot, workloads, draws, starts, np.empty(len(rosters)), war)
