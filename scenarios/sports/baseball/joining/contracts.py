"""A listed contract as it stands in the scenario's season: whether it still holds the man, and on what terms."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from itertools import count, takewhile
from typing import Literal, cast

from engine.model.adjustments import marked, unmarked, with_contract, with_sides
from engine.model.contract import CONTROL, DEFERRAL_RATE, OPTIONS, ContractYear, Kind
from engine.model.player import MAX_CONTRACT_SEASONS, Player
from engine.sports.baseball import minimum_salary
from projections.baseball.forecast import rookie_prior
from projections.baseball.forecast.players import side_name
from projections.baseball.offseason.control.arbitration import later_salary
from projections.baseball.offseason.control.service import FREE_AGENT_YEARS, control_kinds
from projections.baseball.sources.payrolls import long_servers
from projections.files.publishers.payrolls import Year
from scenarios.sports.baseball.joining.joiner import Joiner
from scenarios.sports.baseball.joining.payroll_files import Entry

Standing = Literal["held", "free", "unrelated"]

# Paid this many times the minimum, a newcomer was signed to start.
_STARTER_PAY = 5
# At this age a man from abroad signs as a free agent, and his deal makes him one again when it ends.
_IMPORT_AGE = 25
_ROOKIE_SERVICE = 0.5
_LAST_ARBITRATION = 4
_VETO_SERVICE = 10


def described(joiner: Joiner, entry: Entry, id_: str) -> Player:
    """The player with the file's positions and service time. One who has no forecast gets a newcomer's."""
    player, man = joiner.state.players.get(id_) or _newcomer(joiner, entry, id_), entry.man
    if not man.is_vague:
        player = joiner.with_positions(player, man.positions)
    season, contract = joiner.winter.season, entry.contract
    elapsed = season - (entry.payroll.season or season)
    if contract.age and (player.age is None or "age" in player.estimates):
        player = unmarked(replace(player, age=float(round(contract.age) + elapsed)), "age")
    if contract.service is not None:
        since = season - contract.service_season if contract.service_season else elapsed
        return unmarked(replace(player, service=contract.service + since), "service")
    last = contract.years[-1] if contract.years else Year(season)
    if last.kind in CONTROL and contract.free_season:
        # The season in which he is free tells his whole years.
        whole = max(FREE_AGENT_YEARS - contract.free_season + season, 0)
        return marked(
            replace(player, service=min(max(player.service or 0.0, whole), whole + 0.99)), "service"
        )
    if player.service is None and last.kind in (None, *CONTROL):
        return marked(replace(player, service=_ROOKIE_SERVICE + elapsed), "service")
    return player


def _newcomer(joiner: Joiner, entry: Entry, id_: str) -> Player:
    season, contract, given = joiner.winter.season, entry.contract, entry.man.positions
    pay = next((year.salary for year in contract.years if year.season >= season), None) or 0.0
    role = "SP" if pay >= _STARTER_PAY * minimum_salary(season) else "RP"
    positions = tuple(name for name in given if side_name((name,)) == side_name(given))
    positions = positions or ((role,) if contract.side == "pit" else ("DH",))
    side = replace(rookie_prior(joiner.winter.history, positions[0], pay), positions=positions)
    player = with_sides(
        Player(id_, contract.name, positions, "trade", 0.0, 0.0, estimates=("war", "salary")), side
    )
    return player if given else marked(player, "positions")


def standing(entry: Entry, player: Player, season: int) -> Standing:
    """``unrelated``: the contract is of other seasons, and says nothing of this winter."""
    seasons = [year.season for year in entry.contract.years]
    if any(listed in (season, season + 1) for listed in seasons):
        return "held"
    if seasons and (min(seasons) > season or max(seasons) < (entry.payroll.season or season) - 1):
        return "unrelated"
    is_controlled = player.service is not None and player.service < FREE_AGENT_YEARS
    if ends_control(entry, player, season, season) or (seasons and not is_controlled):
        return "free"
    return "held"


def ends_control(entry: Entry, player: Player, season: int, by: int) -> bool:
    """Whether he is free in the season ``by``, whatever his service, as most who come from abroad are."""
    contract = entry.contract
    if contract.free_season or contract.service is not None:
        return bool(contract.free_season and contract.free_season <= by)
    if not contract.years or player.service is None or player.age is None:
        return False
    first = contract.years[0]
    since = season - first.season
    is_well_paid = (first.salary or 0) >= _STARTER_PAY * minimum_salary(first.season)
    return is_well_paid and player.service - since < 2.5 and player.age - since >= _IMPORT_AGE


def on_listed_terms(joiner: Joiner, entry: Entry, player: Player) -> Player:
    """The player on the seasons that are still to come."""
    season = joiner.winter.season
    listed = {year.season: year for year in entry.contract.years}
    to_come = [
        listed.get(season, Year(season)),
        *map(listed.__getitem__, takewhile(listed.__contains__, count(season + 1))),
    ]
    years = to_come[:MAX_CONTRACT_SEASONS]
    kinds = _kinds(years, () if player.service is None else control_kinds(player.service, season))
    now, paid_before = years[0], listed.get(season - 1, Year(season - 1)).salary
    salary = now.salary or _estimate(joiner, player, kinds[0], paid_before)
    share_deferred = min(
        entry.contract.deferral_loss / (1 - (1 + DEFERRAL_RATE) ** -player.deferral_years), 1.0
    )
    seasons = []
    for ahead, (year, kind) in enumerate(zip(years, kinds, strict=True)):
        salary = year.salary or salary
        seasons.append(
            ContractYear(
                salary,
                joiner.later_war(player, ahead) if ahead else player.total_war,
                kind,
                0.0 if kind in ("guaranteed", *CONTROL) else year.buyout,
                0.0 if kind in CONTROL else share_deferred * salary,
                arbitration_salary=year.arbitration_salary,
                is_estimate=year.is_estimate or not year.salary,
            )
        )
    player = replace(
        with_contract(player, seasons),
        is_settled=now.is_settled,
        tax_value=now.tax_value,
        signing_bonus=0.0,
        has_no_trade=_can_refuse_a_trade(joiner, entry, player),
    )
    return marked(player, "salary") if seasons[0].is_estimate else unmarked(player, "salary", "years")


def _can_refuse_a_trade(joiner: Joiner, entry: Entry, player: Player) -> bool:
    """By a clause; as a new free agent, until 15 June; or after ten years, the last five with his club."""
    contract, season, service = entry.contract, joiner.winter.season, player.service or 0.0
    is_new = contract.signed_for == season and (joiner.keys.as_of or date.min) <= date(season, 6, 15)
    is_well_paid = any(
        (year.salary or 0) >= _STARTER_PAY * minimum_salary(season) for year in contract.years[:1]
    )
    is_import = service < 1 and (player.age or 0) >= _IMPORT_AGE and is_well_paid
    return (
        contract.has_no_trade
        or (is_new and (service >= FREE_AGENT_YEARS or is_import))
        or (service >= _VETO_SERVICE and long_servers(season).get(player.id) == entry.club)
    )


def _kinds(years: list[Year], by_service: tuple[str, ...]) -> list[Kind]:
    """Each season's kind, by his service where the file is silent, and in an order that a contract can have."""
    kinds = [
        year.kind or cast(Kind, by_service[ahead] if ahead < len(by_service) else "guaranteed")
        for ahead, year in enumerate(years)
    ]
    for ahead in reversed(range(len(kinds) - 1)):
        if kinds[ahead + 1] in ("guaranteed", "opt-out") and kinds[ahead] in (*CONTROL, *OPTIONS):
            kinds[ahead] = "opt-out" if kinds[ahead] == "player-option" else "guaranteed"
        elif (kinds[ahead], kinds[ahead + 1]) == ("arbitration", "pre-arbitration"):
            kinds[ahead] = "pre-arbitration"
    return kinds


def _estimate(joiner: Joiner, player: Player, kind: Kind, paid_before: float | None) -> float:
    """This season's salary, where the file gives none."""
    season = joiner.winter.season
    if kind == "pre-arbitration":
        return minimum_salary(season)
    if player.kind == kind and "salary" not in player.estimates:
        return player.salary
    if kind != "arbitration" or not paid_before:
        return (
            paid_before
            or joiner.estimates(replace(player, status="own", kind=kind, future=(), buyout=0.0))[0]
        )
    service, war = player.service or 3.0, player.priced_war
    # Before his first award he was paid about the minimum, which says nothing of him.
    was_eligible = control_kinds(service - 1, season - 1)[:1] != ("pre-arbitration",)
    was_super_two = (
        service >= 3 and control_kinds(service % 1 + 2, season + 2 - int(service))[0] == "arbitration"
    )
    number = min(max(int(service) - 2 + was_super_two, 1), _LAST_ARBITRATION)
    unrecorded = min(season - 1 - joiner.winter.last_known, service)
    career = joiner.winter.career_war.get(player.id, 0.0) + unrecorded * war
    return later_salary(
        season, paid_before if was_eligible else None, war, career, player.positions[0], number
    )[0]


def under_contract_alone(control: Callable[[Player], Player], ids: frozenset[str], player: Player) -> Player:
    """``control``, but with no years of control for the men whose contracts end theirs."""
    if player.id not in ids:
        return control(player)
    return replace(control(replace(player, service=None)), service=player.service)
