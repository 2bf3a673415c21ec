"""A real baseball club's organisation, ours and the rivals' alike."""

from collections.abc import Iterable
from dataclasses import replace

from engine.league import League
from engine.league.state import LeagueState
from engine.model.player import Player
from engine.model.rules import Model, Rules
from engine.sports.baseball import RESERVE_LIST, mlb
from projections.baseball.offseason.control.call_ups import CALL_UP_RATES, CALL_UP_TIME, NEWCOMER_SHARE
from scenarios.sports.rivals import rated_by_rosters

# A record shows only where a man has played, and any club would move him down the infield.
_FILL_INS = {"1B": ("2B", "3B", "SS"), "2B": ("SS",), "3B": ("SS",)}
_USUAL_RESERVES = 10  # of a full list's 14 or 15, the others have yet to play in the majors


def with_organisation(rules: Rules, model: Model, held: Iterable[Player]) -> Rules:
    """The rules for a real club, which has a 40-man list and calls men up.

    Every club gets a typical club's newcomers. One that lists few reserves gets typical ones for the rest.
    """
    if model == "additive":
        return rules
    num_reserves = sum(player.status != "free" for player in held) - rules.sizes[1]
    unlisted = min(max(1 - num_reserves / _USUAL_RESERVES, 0.0), 1.0)
    share = NEWCOMER_SHARE + (1 - NEWCOMER_SHARE) * unlisted
    roles = tuple(
        replace(
            role,
            call_up_time=round(share * CALL_UP_TIME[role.position]),
            call_up_rate=CALL_UP_RATES[role.position],
            fill_ins=_FILL_INS.get(role.position, ()),
        )
        for role in rules.roles
    )
    return replace(rules, roles=roles, reserve_list=None if rules.name == "custom" else RESERVE_LIST)


def with_rosters(league: League, state: LeagueState, model: Model) -> League:
    rules = {name: mlb(league.season, name) for name in ("AL", "NL")}
    return rated_by_rosters(
        league, state, model, lambda club, held: with_organisation(rules[club.league], model, held)
    )
