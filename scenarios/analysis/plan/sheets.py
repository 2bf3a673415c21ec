"""A roster as a club lays it out: its lines, and its cap sheet."""

from dataclasses import dataclass
from typing import Any

from engine.model.money.accounts import Accounts
from engine.model.player import Player
from engine.model.problem import Problem
from engine.model.rules import Rules
from engine.model.solution import Pick, Roster
from engine.simulation.allocation import DepthChart


@dataclass(frozen=True, slots=True)
class Member:
    """A man in a unit: the position at which he plays there, and his planned time and WAR in all roles."""

    player: Player
    role: str
    time: float
    war: float


@dataclass(frozen=True, slots=True)
class Unit:
    """A named group, such as a line. Its men are in the order of the slots."""

    name: str
    members: tuple[Member, ...]

    @property
    def war(self) -> float:
        return sum(member.war for member in self.members)

    def to_dict(self) -> dict[str, Any]:
        rows = [
            {"id": one.player.id, "name": one.player.name, "role": one.role, "time": one.time, "war": one.war}
            for one in self.members
        ]
        return {"name": self.name, "war": self.war, "players": rows}


@dataclass(frozen=True, slots=True)
class CapSheet:
    """This season under the cap.

    Parameters
    ----------
    roster
        The pay of the active roster.
    off_roster
        What still counts for the club's other men, for those whom it buys out, and for salary retained in its trades.
    dead_money
        What the cap counted before the plan, for men who are not listed.
    """

    cap: float
    roster: float
    off_roster: float
    dead_money: float

    @property
    def room(self) -> float:
        return self.cap - self.roster - self.off_roster - self.dead_money


def cap_sheet(problem: Problem, roster: Roster, books: Accounts) -> CapSheet | None:
    finances, active = problem.finances, sum(player.salary for player in roster.players)
    if finances.cap is None:
        return None
    return CapSheet(
        finances.cap + finances.dead_money, active, books.payrolls[0] - active, finances.dead_money
    )


def units_of(rules: Rules, roster: Roster, chart: DepthChart) -> tuple[Unit, ...]:
    if not all(slot.unit for slot in rules.slots):
        return ()
    members: dict[str, list[Member]] = {}
    dressed = _with_the_best_dressed(rules, roster, chart)
    for slot in rules.slots:
        picks = [pick for pick in dressed if pick.slot == slot.name]
        if slot.count > 1 and not slot.optional and len(slot.positions) >= slot.count == len(picks):
            # Men who play side by side take a position each, and keep their own if they can.
            roles = slot.positions[: slot.count]
            picks.sort(
                key=lambda pick: (roles[-1] in pick.player.positions) - (roles[0] in pick.player.positions)
            )
        else:
            roles = tuple(
                next((p for p in pick.player.positions if p in slot.positions), slot.positions[0])
                for pick in picks
            )
        for pick, role in zip(picks, roles, strict=True):
            members.setdefault(slot.unit or "", []).append(_member(pick, role, chart))
    return tuple(Unit(name, tuple(men)) for name, men in members.items())


def _with_the_best_dressed(rules: Rules, roster: Roster, chart: DepthChart) -> list[Pick]:
    """Slots only limit minutes, so a better man who misses more games can land among the extras. No coach sits him."""
    slots, picks = {slot.name: slot for slot in rules.slots}, list(roster.picks)

    def war(number: int) -> float:
        return sum(share.war for share in chart.of(picks[number].player))

    for extra in (n for n, pick in enumerate(picks) if slots[pick.slot].optional):
        rivals = [
            n
            for n, pick in enumerate(picks)
            if not slots[pick.slot].optional
            and rules.is_eligible(picks[extra].player, slots[pick.slot], "depth")
            and rules.is_eligible(pick.player, slots[picks[extra].slot], "depth")
        ]
        if rivals and war(worst := min(rivals, key=war)) < war(extra):
            one, other = picks[worst], picks[extra]
            picks[worst], picks[extra] = Pick(other.player, one.slot), Pick(one.player, other.slot)
    return picks


def _member(pick: Pick, role: str, chart: DepthChart) -> Member:
    shares = chart.of(pick.player)
    return Member(pick.player, role, sum(share.time for share in shares), sum(share.war for share in shares))
