"""What goes with a club's contracts, given or assumed: clauses, injury relief, dead money and restricted rights."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

from pydantic import BeforeValidator, Field

from engine.league.state import LeagueState, OtherPay
from engine.model.adjustments import injured, marked, repriced, unmarked, with_later_war
from engine.model.contract import ContractYear
from engine.model.errors import InputError
from engine.model.money.win_price import WinPrice
from engine.model.notes import Journal, Severity, dollars, listed
from engine.model.player import MAX_SALARY, Player
from engine.model.rules import Rules
from engine.sports.hockey import FREE_AGENT_AGE
from projections.files import find_player, name_key
from projections.hockey.ageing import later_war
from projections.hockey.cap_hits import Clause, parse_clause
from scenarios.keys import MAX_YEARS, Keys, Money, Several

_MOST_RETAINED = 0.75  # half, and half of the rest by a second club
_LEAST_DOLLARS = 1000
# What men who could not yet be unrestricted were paid above the minimum, as a share of the market's price for their
# wins. Fitted on seasons up to 2022-23, without entry-level contracts.
RESTRICTED_PAY = 0.73


class ContractKeys(Keys):
    """What a scenario says about one contract, beyond its cap hit.

    Parameters
    ----------
    retained
        The part of his whole cap hit that former clubs carry.
    base_salary
        By season, his pay apart from signing bonuses.
    """

    clause: Annotated[Clause, BeforeValidator(lambda text: parse_clause(str(text)))] | None = None
    injury_relief: bool | None = None
    retained: Money | None = None
    base_salary: Annotated[
        tuple[Annotated[Money, Field(le=MAX_SALARY)], ...], Field(max_length=MAX_YEARS), Several
    ] = ()


def with_clause(player: Player, clause: Clause) -> Player:
    player = replace(player, has_no_movement=clause == "no-movement", has_no_trade=clause != "none")
    return unmarked(player, "clause")


def with_least_freedom(player: Player, may_have_clause: bool, rules: Rules) -> Player:
    """A no-movement clause, unless a source says otherwise. Of men cheap enough to bury whole, 1 in 800 has one."""
    if player.has_no_movement is not None or player.status not in ("own", "trade") or not rules.exits:
        return player
    if may_have_clause and player.salary > rules.exits.buried_relief:
        return marked(with_clause(player, "no-movement"), "clause")
    return player


def with_assumed_clauses(state: LeagueState, rules: Rules) -> LeagueState:
    """For a players table, which says nothing of a man's seasons in the league."""
    men = state.players.values()
    return state.with_players(with_least_freedom(p, (p.age or 0) >= int(FREE_AGENT_AGE), rules) for p in men)


def with_restricted_years(seasons_held: Mapping[str, int], price: WinPrice, player: Player) -> Player:
    """Adds the seasons after his contract in which his club may keep him. ``seasons_held`` counts from this one."""
    if player.status == "free" or player.is_on_injury_relief:
        return player

    def restricted(ahead: int) -> ContractYear:
        war = later_war(player, ahead)
        least, worth, with_one = map(float, price.value([0.0, war, 1.0], ahead))
        salary = round(least + RESTRICTED_PAY * (worth - least), -4)
        rise = RESTRICTED_PAY * (with_one - least)
        return ContractYear(salary, war, "arbitration", raise_per_war=rise, is_estimate=True)

    later = map(restricted, range(len(player.seasons), seasons_held.get(player.id, 0)))
    return replace(player, future=(*player.future, *later))


def less_retained(player: Player, retained: float) -> Player:
    """The player at the share of his contract that his own club carries."""
    if not retained:
        return player
    share = 1 - retained / player.salary
    return replace(repriced(player, share), base_salaries=tuple(share * pay for pay in player.base_salaries))


def with_given_contracts(
    state: LeagueState, given: Mapping[str, ContractKeys], retained: Mapping[str, float], journal: Journal
) -> LeagueState:
    """``retained`` is what the files say, by id. It comes off the cap hits here, unless the scenario says better."""
    retained = dict(retained)
    for name, keys in given.items():
        where = f'contracts."{name}"'
        try:
            ours = [p for p in state.at(state.team) if name_key(p.name) == name_key(name)]
            player = find_player(name, ours or state.players.values())
        except InputError as error:
            journal.add(f"{where}: {error}")
            continue
        if not state.is_with_a_club(player.id) and player.status != "trade":
            journal.add(f"{where}: no club holds {player.name}, so he has no contract. Drop this table.")
        elif any(
            0 < pay < _LEAST_DOLLARS <= player.salary for pay in (keys.retained or 0, *keys.base_salary)
        ):
            journal.add(f'{where}: give dollars, as 1_500_000 or "$1.5M".')
        elif (keys.retained or 0) > _MOST_RETAINED * player.salary:
            journal.add(
                f"{where}: former clubs can retain at most three quarters of his {dollars(player.salary)}."
            )
        elif len(keys.base_salary) not in (0, player.years):
            journal.add(f"{where}: give a base_salary for each of his seasons that are left: {player.years}.")
        else:
            player = replace(player, base_salaries=keys.base_salary or player.base_salaries)
            player = with_clause(player, keys.clause) if keys.clause else player
            if keys.injury_relief is not None:
                player = unmarked(replace(player, is_on_injury_relief=keys.injury_relief), "injury_relief")
            if keys.retained is not None:
                retained[player.id] = keys.retained
            state = state.with_players([player])
    return state.with_players(less_retained(state.players[id_], part) for id_, part in retained.items())


def with_injured_out(state: LeagueState, rules: Rules) -> LeagueState:
    """A man on injury relief plays for nobody, and is not expected back."""
    hurt = (injured(player, 1.0, rules) for player in state.players.values() if player.is_on_injury_relief)
    return state.with_players(with_later_war(player, [0.0] * len(player.future)) for player in hurt)


def with_dead_money(state: LeagueState, given: float | None, journal: Journal) -> LeagueState:
    if given is None:
        text = (
            "No earlier buyout or bonus overage is known, so none counts against the cap. Set dead_money to all "
            "that the club carries for men whom it no longer has."
        )
        journal.note(text, "assumed-dead-money", "warning")
        return state
    if 0 < given < _LEAST_DOLLARS <= max(player.salary for player in state.players.values()):
        journal.add(
            f'dead_money is ${given:g}, but salaries are in dollars. For millions, write "${given:g}M".'
        )
    return replace(state, other_pay={**state.other_pay, state.team: OtherPay(given, given, "dead_money")})


def note_assumptions(state: LeagueState, journal: Journal) -> None:
    def note(text: str, kind: str, severity: Severity, players: list[Player]) -> None:
        if players:
            names = listed([player.name for player in players], 30)
            journal.note(text.format(names), kind, severity, (player.id for player in players))

    ours = sorted(state.at(state.team), key=lambda player: -player.salary)
    fit = [player for player in ours if not player.is_on_injury_relief]
    note(
        "No source says whether these players have a clause, so a no-movement clause is assumed: {}. "
        "Give each one's clause under contracts.",
        "assumed-clause",
        "warning",
        [player for player in fit if "clause" in player.estimates],
    )
    note(
        "These players missed a whole season, so they are assumed to be on long-term injury relief: {}. "
        "If one is fit, set injury_relief = false for him under contracts.",
        "assumed-injury-relief",
        "warning",
        [player for player in ours if "injury_relief" in player.estimates],
    )
    journal.note(
        "Where no base_salary is given, a buyout assumes level pay with no signing bonus. A bonus makes it dearer.",
        "assumed-buyout",
        "notice",
    )
