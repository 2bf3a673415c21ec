"""A scenario's money: its limits, its tax and its budget."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from engine.league.state import LeagueState, OtherPay
from engine.model.errors import InputError
from engine.model.money.finances import MAX_HORIZON, Finances, Tax, TaxSeason
from engine.model.notes import Journal, dollars
from engine.model.problem import Objective, Problem
from scenarios.schema.tables import TaxKeys
from scenarios.sports import sport_of
from scenarios.sports.sport import Sport

# No contract is this small, so an amount below it was meant in millions.
_LEAST_DOLLARS = 1000


def _is_in_dollars(state: LeagueState) -> bool:
    return any(p.salary >= 100_000 for p in state.candidates.values() if p.status != "replacement")


def check_unit(state: LeagueState, key: str, amounts: Iterable[float | None], journal: Journal) -> bool:
    """Whether the amounts are in the unit of the salaries. Those that are not are faults."""
    small = [
        amount for amount in amounts if amount and abs(amount) < _LEAST_DOLLARS and _is_in_dollars(state)
    ]
    for amount in small:
        journal.add(f'{key} is ${amount:g}, but salaries are in dollars. For millions, write "${amount:g}M".')
    return not small


def with_limits(
    finances: Finances, given: Mapping[str, float | None], state: LeagueState, journal: Journal
) -> Finances:
    """The sport's finances, with those of their figures that are ``given``."""
    figures: dict = {key: figure for key, figure in given.items() if figure is not None}
    for key in ("cap", "floor", "dollars_per_win", "max_guarantee", "qualifying_offer_cost"):
        check_unit(state, key, [figures.get(key)], journal)
    if "dollars_per_win" in figures:
        figures["win_price"] = None  # a price that the user gives is flat
    if figures.get("cap", math.inf) < (finances.floor or 0):
        figures.setdefault("floor", 0.0)  # a club's own, lower limit must not make every roster illegal
    with journal.gathering():
        finances = _net_of_other_pay(replace(finances, **figures), state.other_pay.get(state.team), journal)
    if any(player.future for player in state.candidates.values()):
        if "dollars_per_win" not in figures and not _is_in_dollars(state):
            journal.add(
                "The salaries are too small to be dollars, so later seasons cannot be weighed against the "
                "market. Give them in dollars, or give dollars_per_win in their unit."
            )
        journal.note(
            f"A contract's later seasons count as salary less WAR at {dollars(finances.dollars_per_win)} a "
            f"win{' on average' if finances.win_price else ''}, "
            f"discounted by {100 * finances.discount_rate:g}% a year.",
            "later-seasons",
        )
    return finances


def _net_of_other_pay(finances: Finances, other: OtherPay | None, journal: Journal) -> Finances:
    """The cap and the floor as limits on the listed players' salaries, which are all that a plan adds up."""
    if not (other and other.cash):
        return finances
    limits: dict = {}
    for name in ("cap", "floor"):
        if limit := getattr(finances, name):
            limits[name] = max(limit - other.cash, 0.0)
            journal.note(
                f"{other.source} counts {dollars(other.cash)} beside the listed players, so for them the "
                f"{name} of {dollars(limit)} comes to {dollars(limits[name])}.",
                "other-pay",
                "notice",
            )
    return replace(finances, dead_money=other.cash, **limits)


def with_tax(
    finances: Finances,
    keys: TaxKeys | None,
    sport: Sport,
    season: int | None,
    state: LeagueState,
    journal: Journal,
    horizon: int = MAX_HORIZON,
) -> Finances:
    """With the season's tax, and the scenario's changes to it."""
    if keys:
        amounts = (keys.threshold, keys.other_payroll, *(over for over, _ in keys.tiers or ()))
        check_unit(state, "An amount of the tax", amounts, journal)
        with journal.gathering():
            other = state.other_pay.get(state.team)
            return replace(finances, tax=_tax(keys, sport, season, horizon, other, journal))
    return finances


def with_leagues_tax(problem: Problem, state: LeagueState) -> Problem:
    """For showing a real club's payroll against the tax, where its scenario sets none."""
    if problem.finances.tax or not problem.team:
        return problem
    sport = sport_of(problem.rules)
    return problem.replace(
        finances=with_tax(problem.finances, TaxKeys(), sport, problem.season, state, Journal())
    )


def _later_taxes(
    keys: TaxKeys, sport: Sport, season: int | None, horizon: int, other: OtherPay | None
) -> Iterator[TaxSeason]:
    """What the scenario gives holds in every season, and the rest is each season's own."""
    usual = sport.tax(season, keys.straight_seasons) if season and _needs_built_in_tax(keys) else None
    for ahead in range(1, horizon):
        built_in = usual.later[ahead - 1] if usual and ahead <= len(usual.later) else None
        if usual and built_in is None:
            built_in = TaxSeason(usual.threshold, (usual.tiers,))
        owed = other.owed(ahead)[1] if other else 0.0
        yield TaxSeason(
            built_in.threshold if built_in and keys.threshold is None else keys.threshold or 0.0,
            built_in.tiers_by_run if built_in and keys.tiers is None else (keys.tiers or (),),
            max(sport.benefits(season + ahead) + owed, 0.0)
            if season and keys.other_payroll is None
            else keys.other_payroll,
        )


def _needs_built_in_tax(keys: TaxKeys) -> bool:
    return keys.threshold is None or (keys.tiers is None and keys.treatment == "cost")


def _tax(
    keys: TaxKeys, sport: Sport, season: int | None, horizon: int, other: OtherPay | None, journal: Journal
) -> Tax:
    threshold, tiers, other_payroll = keys.threshold, keys.tiers, keys.other_payroll
    if _needs_built_in_tax(keys):
        if not (usual := season and sport.tax(season, keys.straight_seasons)):
            raise InputError("The tax needs a baseball season, or its own threshold and tiers. Give either.")
        threshold = usual.threshold if threshold is None else threshold
        tiers = usual.tiers if tiers is None else tiers
    if other_payroll is None and other:
        other_payroll = max(other.taxed, 0.0)
        text = (
            f"By {other.source}, the taxed payroll counts {dollars(other_payroll)} beside the listed players."
        )
        journal.note(text, "tax")
    elif other_payroll is None and season and (other_payroll := sport.benefits(season)):
        journal.note(
            f"The taxed payroll counts an estimated {dollars(other_payroll)} of benefits beside the listed "
            "players. Set tax.other_payroll to add the rest of the 40-man roster and dead money.",
            "tax",
            "warning",
        )
    tax = Tax(threshold or 0.0, tiers or (), keys.treatment, other_payroll or 0.0, keys.straight_seasons)
    tax = replace(tax, later=tuple(_later_taxes(keys, sport, season, horizon, other)))
    if tax.treatment == "line":
        journal.note(
            f"The taxed payroll must stay under the tax threshold of {dollars(tax.threshold)}.", "tax"
        )
    else:
        rates = ", ".join(f"{100 * rate:g}% from {dollars(tax.threshold + over)}" for over, rate in tax.tiers)
        journal.note(f"Added tax comes out of the budget: {rates}.", "tax")
    return tax


def with_payroll_limits(
    finances: Finances,
    limits: Mapping[int, float],
    season: int | None,
    horizon: int,
    state: LeagueState,
    journal: Journal,
) -> Finances:
    """With the limit in each season after this one, up to the last that has one."""
    if not limits:
        return finances
    check_unit(state, "A payroll limit", limits.values(), journal)
    if season is None:
        journal.add("payroll_limits go by season. Say which season this is.")
        return finances
    later = range(season + 1, season + horizon)
    for stray in (stray for stray in limits if stray not in later):
        journal.add(
            f"payroll_limits has {stray}, but it takes the {len(later)} seasons after {season} "
            "that are within the horizon. Limit this season with cap or budget."
        )
    if not any(player.future for player in state.candidates.values() if player.status == "own"):
        text = "No held player has a later season listed, so the payroll limits count signings only."
        journal.note(text, "later-seasons", "warning")
    with journal.gathering():
        other = state.other_pay.get(state.team, OtherPay(0.0, 0.0, ""))
        limited = (
            max(limits.get(year, math.inf) - other.owed(year - season)[0], 0.0)
            for year in later
            if year <= max(limits)
        )
        return replace(finances, payroll_limits=tuple(limited))
    return finances


def budget_of(
    given: float | None,
    real: float | None,
    goal: Objective,
    finances: Finances,
    has_trades: bool,
    state: LeagueState,
    journal: Journal,
) -> float:
    """The scenario's budget, or else what the club really spent, or else no limit if another rule sets one."""
    if given is not None:
        return given if check_unit(state, "budget", [given], journal) else math.inf
    if goal == "cost":
        return math.inf
    if real is not None:
        journal.note(
            f"The budget is what the club's real haul from this market costs this season: {dollars(real)}.",
            "budget",
            "notice",
        )
        return real
    if finances.cap is not None or (finances.tax and finances.tax.treatment == "line"):
        return math.inf
    if any(player.status == "free" for player in state.candidates.values()) or has_trades:
        journal.add('How much new money can the club spend this season? Give a budget, as budget = "$45M".')
    return 0.0
