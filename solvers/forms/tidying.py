"""Settles what the score leaves open: nobody is let go for nothing, and those who play most are active."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile

from engine.model.player import Player
from engine.model.solution import Roster
from engine.simulation.allocation import with_busiest_active
from solvers.forms.money import LinearForms

_ROUNDING = 1e-9  # of the dearest salary
_NOISE = 0.005  # WAR

Check = Callable[[Roster, Roster], bool]


def tidied(forms: LinearForms, roster: Roster, war: Callable[[Roster], float] | None = None) -> Roster:
    """A roster that plans as much WAR, or more. Where its simulated ``war`` counts, that is kept too."""
    problem = forms.problem
    if not (problem.at_stake and problem.rules.sunk_salaries):
        return roster

    def is_as_good(other: Roster, before: Roster) -> bool:
        return war is None or war(other) >= war(before) - _NOISE

    undone = (problem.by_id[id_] for id_ in roster.declined + roster.released)
    for player in sorted(undone, key=lambda p: (problem.finances.future_net_cost(p), -p.total_war, p.id)):
        roster = _kept_if_free(forms, roster, player, is_as_good) or roster
    return _promoted(forms, roster, is_as_good) or roster


def _kept_if_free(forms: LinearForms, roster: Roster, player: Player, is_as_good: Check) -> Roster | None:
    """The roster that keeps him on his own terms, if that is legal and no dearer."""
    problem, before = forms.problem, forms.picked(roster)

    def without(ids: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(id_ for id_ in ids if id_ != player.id)

    kept: Roster | None = replace(
        roster,
        declined=without(roster.declined),
        released=without(roster.released),
        arbitrated=without(roster.arbitrated),
    )
    if kept and problem.rules.reserve_list and player.id in roster.let_go:
        if forms.choices.room_on_list.at(before) < 0.5:
            return None
        idle = (*roster.idle, player.id) if player.id in problem.bans else roster.idle
        kept = replace(kept, reserves=(*roster.reserves, player), idle=idle)
        if player.id not in forms.choices.reserves and player.id not in forms.choices.cuts:
            kept = _promoted(forms, kept, is_as_good)  # he can refuse to be a reserve
    if kept is None or not forms.allows(after := forms.picked(kept)):
        return None
    now = max(cost.at(after) for cost in forms.costs) - max(cost.at(before) for cost in forms.costs)
    later = forms.future_cost.at(after) - forms.future_cost.at(before)
    return kept if max(now, later) <= _ROUNDING * forms.money_unit else None


def _promoted(forms: LinearForms, roster: Roster, is_as_good: Check) -> Roster | None:
    problem, movable = forms.problem, set(forms.choices.reserves)
    if problem.model != "depth":
        return None
    if problem.finances.floor is None:  # under a floor their pay can be of use
        movable |= {player.id for player in roster.players if player.status == "replacement"} - problem.locks
    # A man with no planned time has a claim to a place only if seasons show that he is missed.
    seatings = (with_busiest_active(roster, problem.rules, movable, may_claim) for may_claim in (False, True))
    return next(
        (seated for seated in takewhile(bool, seatings) if seated and is_as_good(seated, roster)), None
    )
