"""Money beyond this season's budget: caps, the tax, and the later years of contracts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from engine.model.contract import CONTROL, Exit
from engine.model.errors import Faults
from engine.model.money.surplus import later_control, later_surplus
from engine.model.money.win_price import WinPrice
from engine.model.player import MAX_SALARY, Player

Tiers = tuple[tuple[float, float], ...]
# What a plan does with a man whom the club has. ``arbitrated``: his option is declined, and he stays.
Fate = Literal["kept", "declined", "arbitrated", "released"] | Exit

MAX_HORIZON = 6
MAX_PAYROLL = 1e10
MAX_TAX_TIERS = 20
MAX_TAX_RATE = 10.0
MAX_FUTURE_WEIGHT = 1000.0
MIN_DOLLARS_PER_WIN = 0.001  # salaries may be in millions

# A payroll that is over the threshold by this share of it is at the threshold, but for rounding.
_ROUNDING = 1e-8


def out_of_range(name: str, value: float | None, low: float, high: float, unit: str = "") -> Iterator[str]:
    """The fault, if the value is given and is not within the range. NaN never is."""
    if value is not None and not low <= value <= high:
        yield f"{name} is {value}. Give {low:,.12g} to {high:,.12g}{unit}."


def refuse(*checks: Iterable[str]) -> None:
    """Raises all that the checks found as one ``InputError``."""
    faults = Faults()
    for check in checks:
        for fault in check:
            faults.add(fault)
    faults.check()


def bill_on(excess: float, tiers: Tiers) -> float:
    """The tax on a payroll that is this far over the threshold."""
    bill = rate_below = 0.0
    for over, rate in tiers:
        bill += (rate - rate_below) * max(excess - over, 0.0)
        rate_below = rate
    return bill


def highest_untaxed(threshold: float) -> float:
    return threshold * (1 + _ROUNDING)


def _tax_faults(threshold: float, other_payroll: float | None, *all_tiers: Tiers) -> Iterator[str]:
    yield from out_of_range("The tax's threshold", threshold, 0, MAX_PAYROLL, " dollars")
    yield from out_of_range("The tax's other_payroll", other_payroll, 0, MAX_PAYROLL, " dollars")
    for tiers in all_tiers:
        yield from out_of_range("The number of tax tiers", len(tiers), 0, MAX_TAX_TIERS)
        for over, rate in tiers:
            yield from out_of_range("A tax tier's start", over, 0, MAX_PAYROLL, " dollars over the threshold")
            yield from out_of_range("A tax tier's rate", rate, 0, MAX_TAX_RATE, ", such as 0.2 for 20%")
        if any(list(column) != sorted(column) for column in zip(*tiers, strict=True)):
            yield "The tax's tiers must rise in both dollars and rate. Put them in order."


@dataclass(frozen=True, slots=True)
class TaxSeason:
    """The tax in a later season.

    Parameters
    ----------
    tiers_by_run
        The tiers in a club's first, second, ... straight season over the threshold. The last hold from there on.
    other_payroll
        Default: the same as this season's.
    """

    threshold: float
    tiers_by_run: tuple[Tiers, ...]
    other_payroll: float | None = None

    def __post_init__(self) -> None:
        refuse(_tax_faults(self.threshold, self.other_payroll, *self.tiers_by_run), self._run_faults())

    def _run_faults(self) -> Iterator[str]:
        if not self.tiers_by_run:
            yield "A later season's tax needs the tiers of a first-time payer."
        for shorter, longer in pairwise(self.tiers_by_run):
            corners = (*(over for over, _ in shorter + longer), 10 * MAX_PAYROLL)
            if any(bill_on(excess, longer) < bill_on(excess, shorter) * (1 - 1e-12) for excess in corners):
                yield "A longer run over the tax threshold cannot cost less. Put a first-time payer's tiers first."

    def tiers(self, straight_seasons: int) -> Tiers:
        return self.tiers_by_run[min(straight_seasons, len(self.tiers_by_run)) - 1]


@dataclass(frozen=True, slots=True)
class Tax:
    """A competitive-balance tax on the payroll at average annual value.

    Parameters
    ----------
    tiers
        Pairs of dollars over the threshold and the marginal rate from there on, both rising.
    treatment
        ``cost``: the tax that the plan adds comes out of the budget. ``line``: stay under the threshold.
    other_payroll
        What counts besides the listed players: benefits, the rest of the reserve list, dead money.
    straight_seasons
        For how many seasons running the club will have been over the threshold, if it is over in this one.
    later
        The tax in each season after this one. It is a future cost, whatever the treatment.
    """

    threshold: float
    tiers: Tiers
    treatment: Literal["cost", "line"] = "cost"
    other_payroll: float = 0.0
    straight_seasons: int = 1
    later: tuple[TaxSeason, ...] = ()

    def __post_init__(self) -> None:
        refuse(self._faults())

    def _faults(self) -> Iterator[str]:
        yield from _tax_faults(self.threshold, self.other_payroll, self.tiers)
        yield from out_of_range("The number of later tax seasons", len(self.later), 0, MAX_HORIZON - 1)
        if not self.straight_seasons >= 1:
            yield f"straight_seasons is {self.straight_seasons}. Count this season: 1 for a first-time payer."

    def bill(self, payroll: float) -> float:
        """This season's tax on a payroll that already includes ``other_payroll``."""
        return bill_on(payroll - self.threshold, self.tiers)

    def other(self, ahead: int) -> float:
        """What counts besides the listed players, this many seasons on."""
        later = self.later[ahead - 1].other_payroll if ahead else None
        return self.other_payroll if later is None else later

    def bills(self, payrolls: Sequence[float]) -> tuple[float, ...]:
        """The tax in every season, this one first. A season under the threshold ends the run."""
        bills = [self.bill(payrolls[0])]
        run = self.straight_seasons if payrolls[0] > highest_untaxed(self.threshold) else 0
        for season, payroll in zip(self.later, payrolls[1:], strict=True):
            bills.append(bill_on(payroll - season.threshold, season.tiers(run + 1)))
            run = run + 1 if payroll > highest_untaxed(season.threshold) else 0
        return tuple(bills)


@dataclass(frozen=True, slots=True)
class Finances:
    """The club's money rules, apart from this season's budget.

    Parameters
    ----------
    cap, floor
        Hard limits on this season's payroll.
    payroll_limits
        Limits on committed payroll in each season after this one. ``inf`` leaves a season open.
    dollars_per_win
        The market's price of one WAR, which values the later years of contracts.
    future_weight
        Objective lost per dollar of discounted future net cost. Default: the objective's gain per win for
        a typical club, over ``dollars_per_win``.
    win_price
        A price of wins that is not flat. It then values the later years.
    savings_weight
        An unspent dollar of this season is worth this share of a future one.
    max_guarantee
        A limit on all new guaranteed money, over all seasons.
    qualifying_offer_cost
        What the picks are worth that a club loses by signing a man who turned down a qualifying offer.
    dead_money
        What the payroll counts beside the listed players. ``cap`` and ``floor`` are net of it.
    """

    cap: float | None = None
    floor: float | None = None
    tax: Tax | None = None
    payroll_limits: tuple[float, ...] = ()
    discount_rate: float = 0.05
    dollars_per_win: float = 8e6
    future_weight: float | None = None
    win_price: WinPrice | None = None
    savings_weight: float = 0.0
    max_guarantee: float | None = None
    qualifying_offer_cost: float = 0.0
    dead_money: float = 0.0

    def __post_init__(self) -> None:
        refuse(self._faults())

    def _faults(self) -> Iterator[str]:
        yield from out_of_range("cap", self.cap, 0, MAX_PAYROLL, " dollars")
        yield from out_of_range("floor", self.floor, 0, MAX_PAYROLL, " dollars")
        yield from out_of_range("future_weight", self.future_weight, 0, MAX_FUTURE_WEIGHT, " per dollar")
        yield from out_of_range(
            "dollars_per_win", self.dollars_per_win, MIN_DOLLARS_PER_WIN, MAX_SALARY, ", such as $8M"
        )
        yield from out_of_range("savings_weight", self.savings_weight, 0, 1, ", a share of a future dollar")
        yield from out_of_range("max_guarantee", self.max_guarantee, 0, MAX_PAYROLL, " dollars")
        yield from out_of_range(
            "qualifying_offer_cost", self.qualifying_offer_cost, 0, MAX_SALARY, " dollars"
        )
        if not 0 <= self.discount_rate < 1:
            yield f"discount_rate is {self.discount_rate}. Give a fraction: 0.05 for 5%."
        if len(self.payroll_limits) >= MAX_HORIZON or not all(limit >= 0 for limit in self.payroll_limits):
            yield f"Give at most {MAX_HORIZON - 1} later payroll limits, each of 0 or more."

    @property
    def price(self) -> WinPrice:
        return self.win_price or WinPrice.flat(self.dollars_per_win)

    def future_net_cost(self, player: Player, fate: Fate = "kept") -> float:
        """What having him costs after this season: minus his later surplus, and any picks that signing him loses."""
        picks = self.qualifying_offer_cost if player.has_qualifying_offer and player.status == "free" else 0.0
        if isinstance(fate, Exit):
            return fate.future_cost
        if fate == "declined" or not player.future:
            return picks
        if fate == "arbitrated":
            return -later_control(player, self.price, self.discount_rate)
        surplus = later_surplus(player, self.price, self.discount_rate)
        # A release loses the good years of a contract, and does not shed the bad ones.
        return picks - (min(surplus, 0.0) if fate == "released" else surplus)


def if_let_go(player: Player) -> Fate:
    return "declined" if player.is_undecided else "released"


def may_be_arbitrated(player: Player) -> bool:
    """Whether the club can decline his option and still keep him."""
    return player.is_undecided and player.kind not in CONTROL and player.arbitration_salary is not None


def season_cost(player: Player, fate: Fate, usual: float, remaining: float = 1.0) -> float:
    """What he takes from this season's budget or taxed payroll, where he takes ``usual`` if kept all year."""
    if fate == "arbitrated":
        return player.buyout + remaining * (player.arbitration_salary or 0.0)
    # Whoever takes the place of a man before arbitration is paid as much.
    return player.buyout if fate == "declined" and player.kind != "pre-arbitration" else remaining * usual


def on_payroll(player: Player, fate: Fate, ahead: int) -> float:
    """What the club is bound to pay him this many seasons on, at a full season's rate."""
    if isinstance(fate, Exit):
        return fate.charges[ahead] if ahead < len(fate.charges) else 0.0
    if fate in ("kept", "released"):
        return player.committed(ahead) if ahead else player.salary
    return 0.0 if ahead else season_cost(player, fate, 0.0)


def taxed_later(player: Player, fate: Fate, ahead: int) -> float:
    """What the tax will count for him this many seasons on, from 1."""
    if fate == "arbitrated":
        pay = [
            year.salary if year.kind in CONTROL else year.arbitration_salary for year in player.future[:ahead]
        ]
        return 0.0 if len(pay) < ahead or None in pay else pay[-1] or 0.0
    return player.taxed(ahead) if fate == "kept" or (fate == "released" and ahead < player.years) else 0.0


def guarantee_taken_on(player: Player) -> float:
    """The guaranteed money that comes with him. A bonus stays with the club that signed him."""
    return player.guarantee - (0.0 if player.status == "free" else player.signing_bonus)
