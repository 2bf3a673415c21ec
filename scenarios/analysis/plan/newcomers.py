"""What each newcomer does, and whose playing time he takes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from engine.model.player import Player
from engine.model.problem import Problem
from engine.model.solution import Pick
from engine.simulation.allocation import DepthChart

REPLACEMENT_LEVEL, CALL_UPS = "replacement level", "call-ups"

_SLIVER = 0.15  # of a newcomer's time: taking less from a man does not displace him


@dataclass(frozen=True, slots=True)
class Arrival:
    """A player who is signed or traded for: his main role, his planned time and WAR, and whose time it was."""

    player: Player
    role: str
    time: float
    unit: str
    war: float
    displaces: tuple[str, ...]


def arrivals(
    problem: Problem, picks: Iterable[Pick], before: DepthChart, after: DepthChart
) -> tuple[Arrival, ...]:
    """What each of these newcomers does, the dearest first."""
    lost: Counter[tuple[Player | str, str]] = Counter()  # by man and role
    net: Counter[tuple[Player | str, str]] = Counter()  # by man and unit, over all roles
    for sign, chart in ((1, before), (-1, after)):
        for share in chart.shares:
            is_named = share.player and share.player.status != "replacement"
            nameless = CALL_UPS if share.is_call_up else REPLACEMENT_LEVEL
            man = share.player if share.player and is_named else nameless
            lost[man, share.role] += sign * round(share.time)
            net[man, share.unit] += sign * round(share.time)

    found = []
    for pick in sorted(picks, key=lambda pick: (-pick.player.salary, pick.player.id)):
        shares = after.of(pick.player)
        main = max(shares, key=lambda share: share.time, default=None)
        role, unit = (main.role, main.unit) if main else (pick.slot, "")
        time, displaced = sum(share.time for share in shares if share.unit == unit), []
        left, roles = round(time), _open_roles(problem, pick.player)
        # Those who lose time in his role come first. A man who only moves elsewhere loses nothing.
        for man in sorted((man for man, of in net if of == unit), key=lambda man: -lost[man, role]):
            most = left if isinstance(man, str) else min(net[man, unit], left)
            taken = min(sum(max(lost[man, one], 0) for one in roles), most)
            if taken > _SLIVER * time and (lost[man, role] > 0 or left > time / 2):
                displaced.append(man if isinstance(man, str) else man.name)
                net[man, unit], left = net[man, unit] - taken, left - taken
                for one in sorted(roles, key=lambda one: one != role):
                    part = min(max(lost[man, one], 0), taken)
                    lost[man, one], taken = lost[man, one] - part, taken - part
        war = sum(share.war for share in shares)
        found.append(Arrival(pick.player, role, time, unit, war, tuple(displaced)))
    return tuple(found)


def _open_roles(problem: Problem, player: Player) -> list[str]:
    """The roles that he can play. Under ``additive`` they are the slots."""
    rules = problem.rules
    if problem.model == "additive":
        return [slot.name for slot in rules.slots if rules.is_eligible(player, slot, "additive")]
    open_roles = {role for side in player.sides for role in rules.open_roles(side)}
    return [role.name for role in rules.roles if role in open_roles]
