"""The depth chart: who is planned to play where, for how long, and what that is worth."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from engine.assignment import linear_sum_assignment
from engine.model.player import Player
from engine.model.rules import Model, Rules
from engine.model.solution import Pick, Roster
from engine.simulation import kernels
from engine.simulation.pool import EMPTY, Floats, Pool, Seats


@dataclass(frozen=True, slots=True)
class Share:
    """Planned time in one role. ``player`` is None for typical call-ups, and for time that nobody fills."""

    role: str
    player: Player | None
    time: float
    unit: str
    war: float
    is_call_up: bool = False


@dataclass(frozen=True, slots=True)
class DepthChart:
    """Shares by role, the largest first."""

    shares: tuple[Share, ...]

    @property
    def war(self) -> float:
        return sum(share.war for share in self.shares)

    def of(self, player: Player) -> tuple[Share, ...]:
        return tuple(share for share in self.shares if share.player and share.player.id == player.id)


def allocate(roster: Roster, rules: Rules, model: Model) -> DepthChart:
    """The best sharing of playing time. Under ``additive`` everyone keeps his own time, in his slot."""
    if model == "additive":
        return DepthChart(
            tuple(
                Share(
                    pick.slot,
                    pick.player,
                    rules.playing_time(side),
                    rules.position(side.positions[0]).unit,
                    side.war,
                )
                for pick in roster.picks
                for side in pick.player.sides
            )
        )
    pool = Pool.of(roster, rules, model)
    return depth_chart(pool, pool.seats(roster))


def depth_chart(pool: Pool, seats: Seats) -> DepthChart:
    rules, (chosen, planned, _) = pool.rules, kernels.plan(seats, pool.seat_slot, pool.workloads)
    shares, sides = [], pool.workloads.side[chosen].tolist()
    for role, times, rates in zip(
        rules.roles, planned.tolist(), pool.workloads.rate[chosen].T.tolist(), strict=True
    ):
        unit = rules.position(role.position).unit
        for man in sorted(
            (man for man, time in enumerate(times) if time > 1e-6), key=lambda man: -times[man]
        ):
            player = pool.players[pool.owner[sides[man]]] if sides[man] < len(pool.sides) else None
            shares.append(Share(role.name, player, times[man], unit, times[man] * rates[man], player is None))
        if (unfilled := role.supply - sum(times)) > 1e-6:
            shares.append(Share(role.name, None, unfilled, unit, 0.0))
    return DepthChart(tuple(shares))


def war_lost_without(roster: Roster, rules: Rules, model: Model) -> dict[str, float]:
    """For each man who may play, the planned WAR that the roster would lose if nobody took his place."""
    pool = Pool.of(roster, rules, model)
    if model == "additive":
        return {player.id: player.total_war for player in pool.players}
    seats, war = pool.seats(roster), np.empty(len(pool.players) + 1)
    each_gone = np.where(seats == np.arange(len(pool.players))[:, None], EMPTY, seats)
    kernels.plan_each(np.vstack([each_gone, seats]), pool.seat_slot, pool.workloads, war)
    return dict(zip(pool.index, (war[-1] - war[:-1]).tolist(), strict=True))


def arrange(roster: Roster, rules: Rules, model: Model) -> Roster:
    """The same roster, with the same value, in the slots where a reader expects to find each man."""
    if not roster.picks:
        return roster
    ordered = replace(roster, picks=tuple(sorted(roster.picks, key=lambda pick: pick.player.id)))
    pool = Pool(ordered.players, rules, model)
    slot_names = [slot.name for slot in rules.slots]
    now = np.array([slot_names.index(pick.slot) for pick in ordered.picks])
    allowed = pool.eligible.copy()
    fit = np.zeros(allowed.shape)
    for row, player in enumerate(pool.players):
        for column, slot in enumerate(rules.slots):
            at_home = player.positions[0] in slot.positions
            fit[row, column] = (1 + at_home) * (10 + max(player.war, -9)) / len(slot.positions)
    if model == "depth":
        # A slot is as good as his own if it leaves him the same time at the same rates.
        of_pick = pool.workloads.of_pick
        allowed &= (of_pick == of_pick[np.arange(len(now)), now][:, None]).all(axis=2)
        limits = np.array([slot.max_time or 0.0 for slot in rules.slots])
        fit += 1e-4 * np.outer(pool.playing_time[: len(now)], limits)
        roles = {role.name: role.position for role in rules.roles}
        # Where slots are lines, those who play most are on the first, and the spare men play least.
        seniority = 1e-3 * limits * [bool(slot.unit and slot.required) for slot in rules.slots]
        for share in allocate(ordered, rules, model).shares:
            if share.player and share.player.id in pool.index:
                fit[pool.index[share.player.id]] += share.time * seniority
            for column, slot in enumerate(rules.slots):
                is_his_job = slot.name == share.role or slot.positions == (roles[share.role],)
                if is_his_job and share.player and share.player.id in pool.index:
                    fit[pool.index[share.player.id], column] += share.time

    # Vacancies are rows too. They fit only optional places, or those of an unfinished roster.
    by_seat = np.where(allowed, fit, -np.inf)[:, pool.seat_slot]
    may_be_empty = pool.seat_optional | (pool.seats(ordered) == EMPTY)
    vacancies = np.tile(np.where(may_be_empty, 0, -np.inf), (len(pool.seat_slot) - len(now), 1))
    _, seats = linear_sum_assignment(np.vstack([by_seat, vacancies]), maximize=True)
    slots = pool.seat_slot[seats[: len(now)]]
    order = sorted(range(len(now)), key=lambda row: (slots[row], -pool.war[row]))
    return replace(
        roster,
        picks=tuple(Pick(pool.players[row], slot_names[slots[row]]) for row in order),
        reserves=tuple(sorted(roster.reserves, key=lambda player: (-player.total_war, player.id))),
    )


def claims(pool: Pool, eligible: NDArray[np.bool_]) -> Floats:
    """Players x slots: a man's worth, less what a slot's limits cost. Men are seated for the largest sum of these.

    The cost is the time that he could not play, at his rate over that of the club's other men. Injuries make their
    time cheaper than it is in the plan, and find some for anyone. In a tie, the better man gets a slot with a job of
    its own, such as the rotation.
    """
    if pool.model == "additive":
        return pool.worth
    workloads, worth = pool.workloads, np.where(eligible, pool.worth, 0.0)
    ours = np.flatnonzero([player.status == "own" for player in pool.players]).astype(np.int32)
    # No slot's limits bind the prices: with every starter kept from relieving, a start would seem worth little.
    unlimited = np.where(workloads.of_pick == EMPTY, workloads.of_pick, workloads.side[workloads.of_pick])
    prices = kernels.role_prices(ours, np.zeros_like(ours), workloads._replace(of_pick=unlimited))
    edge = np.maximum((workloads.rate - 0.8 * prices).max(axis=1), 0.1 * workloads.top_rate)
    used = np.append(workloads.time * edge, 0.0)[workloads.of_pick].sum(axis=2) * eligible
    has_job = np.append([slot.roles is not None for slot in pool.rules.slots], False)[: worth.shape[1]]
    return (
        worth.max(axis=1, keepdims=True) - (used.max(axis=1, keepdims=True) - used) + 1e-3 * has_job * worth
    )


def with_busiest_active(
    roster: Roster, rules: Rules, movable: Collection[str], may_idlers_claim: bool = False
) -> Roster | None:
    """The roster with its active places filled by ``claims``, then by who plays most. No planned time is cut.

    A man with no planned time has no claim, unless ``may_idlers_claim``. Only the ``movable`` may be off the active
    roster. One at replacement level then leaves the club. Gives None if the others do not all fit.
    """
    pool = Pool.of(roster, rules, "depth")
    if not pool.reserves:
        return roster
    planned = np.zeros((len(pool.players), len(rules.roles)))
    roles = {role.name: column for column, role in enumerate(rules.roles)}
    for share in allocate(roster, rules, "depth").shares:
        if share.player:
            planned[pool.index[share.player.id], roles[share.role]] += share.time

    # Players x slots x sides: the planned time that falls to that workload, and whether it has room for it.
    workloads = pool.workloads
    is_open = (workloads.rate[workloads.of_pick] > 0) & (workloads.of_pick != EMPTY)[..., None]
    asked = (is_open * planned[:, None, None]).sum(axis=3)
    allowed = (asked <= workloads.time[workloads.of_pick] + 1e-6).all(axis=2)
    allowed &= (is_open.any(axis=2) | (planned == 0)[:, None]).all(axis=2)
    allowed[:, :-1] &= pool.eligible[:, :-1]
    is_real = np.array([player.status != "replacement" for player in pool.players])
    allowed[:, -1] &= (is_real | ~planned.any(axis=1)) & [player.id in movable for player in pool.players]
    slot_names = [slot.name for slot in rules.slots]
    stays = np.zeros(allowed.shape, dtype=bool)
    for row, pick in enumerate(roster.picks):
        stays[row, slot_names.index(pick.slot)] = allowed[row, slot_names.index(pick.slot)] = True

    # Time is a share of a healthy season, so that those with different units compare.
    seasons = np.array([rules.position(player.positions[0]).most_time for player in pool.players])
    busy = planned.sum(axis=1) / seasons + 1e-3 * is_real + 1e-5 * np.tanh(pool.war)
    fit = np.outer(busy, np.arange(allowed.shape[1]) < len(slot_names)) + 1e-8 * stays
    has_claim = planned.any(axis=1, keepdims=True) | may_idlers_claim
    eligible = np.column_stack([pool.eligible[:, :-1], [player.id in movable for player in pool.players]])
    fit += 1e6 * has_claim * (claims(pool, eligible) - pool.worth.max(axis=1, keepdims=True))
    num_vacant = pool.num_active_seats - len(roster.picks)
    vacancies = np.tile(np.where(pool.seat_optional, 0, -np.inf), (num_vacant, 1))
    by_seat = np.vstack([np.where(allowed, fit, -np.inf)[:, pool.seat_slot], vacancies])
    try:
        slots = pool.seat_slot[linear_sum_assignment(by_seat, maximize=True)[1]].tolist()
    except ValueError:  # there is no assignment
        return None
    placed = list(zip(pool.players, slots, strict=False))
    reserves = [p for p, slot in placed if slot == len(slot_names) and p.status != "replacement"]
    return replace(
        roster,
        picks=tuple(Pick(player, slot_names[slot]) for player, slot in placed if slot < len(slot_names)),
        reserves=(*reserves, *(player for player in roster.reserves if player.id in roster.idle)),
    )
