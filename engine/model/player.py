"""A player as the solvers see him: a price, a forecast and where he can play."""

from dataclasses import KW_ONLY, dataclass
from itertools import takewhile
from typing import Literal, get_args

from engine.model.contract import BINDING, CLUB_DECIDES, ContractYear, Kind, contract_faults
from engine.model.errors import InputError

Status = Literal["own", "free", "replacement", "trade"]

DEFAULT_AGE = 30  # where a player's later seasons need an age, and no source gives one
MAX_WAR = 50.0
MAX_SALARY = 1e9
MAX_PLAYING_TIME = 10_000.0
MAX_CONTRACT_SEASONS = 20


@dataclass(frozen=True, slots=True)
class Side:
    """One season's forecast for one side of a player's game, at the first of ``positions``."""

    positions: tuple[str, ...]
    war: float
    war_sd: float = 0.0
    playing_time: float | None = None
    skew: float = 0.0


@dataclass(frozen=True, slots=True)
class Split:
    """A hitter's past wOBA against left-handers less against right-handers.

    ``sample`` is the plate appearances that this is worth: 1 / (1 / left + 1 / right), summed over seasons.
    """

    id: str
    gap: float
    sample: float


@dataclass(frozen=True, slots=True)
class Player:
    """A candidate for the roster.

    Parameters
    ----------
    positions
        Where he can play. ``war`` includes the first.
    status
        ``own``: held, his salary is sunk. ``free``: on the market. ``replacement``: on offer at no cost
        to the budget. ``trade``: held by another club, and available only through a trade.
    salary
        Dollars for a full season, this season.
    playing_time
        The time, in his position's unit, at which ``war`` is projected. Default: the position's usual.
    skew
        Skewness of his WAR. The ``additive`` model ignores it.
    future
        The later seasons of his contract, in order.
    two_way
        The other side of a two-way player's game. Both sides count.
    setback
        WAR that he lacks in this season alone, as by an injury. Later seasons are forecast as if he had it.
    war_scale
        Where his WAR is an outside projection: how much of it makes one WAR of the forecasts that prices were
        fitted to.
    estimates
        The names of the fields that hotstove estimated because no source gave them.
    kind, buyout, deferred, arbitration_salary
        This season's, as in ``ContractYear``.
    is_settled
        Whether this season's option or tender has been decided already, so that his salary is sunk. Of a
        guaranteed contract: whether it is too new to be bought out or traded.
    signing_bonus
        A new contract pays it this season. For a held player it is the part that is still to be taxed.
    deferral_years
        How long deferred money waits, on average.
    tax_value
        His average annual value as the league counts it, where that is known. Default: worked out from
        the seasons that are listed.
    service
        His service time, as a decimal number of years.
    has_qualifying_offer
        Whether he turned one down, so that the club which signs him loses draft picks.
    has_no_trade
        Whether he can refuse a trade.
    has_no_movement
        Whether he can refuse the minor leagues as well as a trade. None where no source says.
    is_on_injury_relief
        Whether he is out for the season, and the cap does not count him.
    base_salaries
        By season, his pay apart from signing bonuses, which is all that a buyout can cut. Default: his salary.
    """

    id: str
    name: str
    positions: tuple[str, ...]
    status: Status
    salary: float
    war: float
    war_sd: float = 0.0
    playing_time: float | None = None
    skew: float = 0.0
    age: float | None = None
    future: tuple[ContractYear, ...] = ()
    two_way: Side | None = None
    estimates: tuple[str, ...] = ()
    _: KW_ONLY
    setback: float = 0.0
    war_scale: float | None = None
    kind: Kind = "guaranteed"
    buyout: float = 0.0
    deferred: float = 0.0
    arbitration_salary: float | None = None
    is_settled: bool = False
    signing_bonus: float = 0.0
    deferral_years: float = 10.0
    tax_value: float | None = None
    service: float | None = None
    has_qualifying_offer: bool = False
    has_no_trade: bool = False
    has_no_movement: bool | None = None
    is_on_injury_relief: bool = False
    base_salaries: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if self.status not in get_args(Status):
            raise InputError(f"{self.name}: status is {self.status!r}. Use own, free, replacement or trade.")
        self._require("salary", self.salary, 0, MAX_SALARY)
        for side in self.sides:
            if not side.positions or isinstance(side.positions, str):
                raise InputError(f"{self.name}: positions must list at least one position, as in ('SS',).")
            self._require("war", side.war, -MAX_WAR, MAX_WAR)
            self._require("war_sd", side.war_sd, 0, MAX_WAR)
            self._require("playing_time", side.playing_time or 0, 0, MAX_PLAYING_TIME)
            self._require("skew", side.skew, -100, 100)
        self._require("the number of seasons", 1 + len(self.future), 1, MAX_CONTRACT_SEASONS)
        for year in self.future:
            self._require("a later salary", year.salary, 0, MAX_SALARY)
            self._require("a later war", year.war, -MAX_WAR, MAX_WAR)
        object.__setattr__(self, "positions", tuple(self.positions))
        object.__setattr__(self, "future", tuple(self.future))
        object.__setattr__(self, "base_salaries", tuple(self.base_salaries))
        for salary in self.base_salaries:
            self._require("a base salary", salary, 0, MAX_SALARY)
        self._check_contract()

    def _check_contract(self) -> None:
        seasons = self.seasons
        for year in seasons:
            amounts = (year.buyout, year.deferred, year.raise_per_war, year.arbitration_salary or 0)
            for field, amount in zip(
                ("buyout", "deferred", "raise_per_war", "arbitration_salary"), amounts, strict=True
            ):
                if amount:
                    self._require(field, amount, 0, MAX_SALARY)
            self._require("drift", year.drift or 0, 0, MAX_WAR)
            self._require("vesting_chance", year.vesting_chance, 0, 1)
        self._require("signing_bonus", self.signing_bonus, 0, MAX_SALARY)
        self._require("tax_value", self.tax_value or 0, 0, MAX_SALARY)
        self._require("deferral_years", self.deferral_years, 0, 100)
        self._require("service", self.service or 0, 0, 40)
        faults = list(contract_faults(seasons))
        if self.status == "free" and self.kind != "guaranteed":
            faults.append(
                f"he is free, and his first season is {self.kind}. Make it guaranteed, or make him own."
            )
        if faults:
            raise InputError("\n".join(f"{self.name}: {fault}" for fault in faults))

    def _require(self, field: str, value: float, low: float, high: float) -> None:
        if not low <= value <= high:
            raise InputError(
                f"{self.name}: {field} is {value}. Give a number from {low:,.0f} to {high:,.0f}."
            )

    @property
    def sides(self) -> tuple[Side, ...]:
        main = Side(self.positions, self.war, self.war_sd, self.playing_time, self.skew)
        return (main, self.two_way) if self.two_way else (main,)

    @property
    def total_war(self) -> float:
        return self.war + (self.two_way.war if self.two_way else 0.0)

    @property
    def priced_war(self) -> float:
        """His WAR on the scale that prices were fitted to."""
        return self.total_war / (self.war_scale or 1.0)

    @property
    def variance(self) -> float:
        return self.war_sd**2 + (self.two_way.war_sd**2 if self.two_way else 0.0)

    @property
    def seasons(self) -> tuple[ContractYear, ...]:
        """His contract, this season first."""
        now = ContractYear(
            self.salary,
            self.total_war,
            self.kind,
            self.buyout,
            self.deferred,
            arbitration_salary=self.arbitration_salary,
            is_estimate="salary" in self.estimates,
        )
        return (now, *self.future)

    @property
    def is_undecided(self) -> bool:
        """Whether his club has yet to take or decline this season: an option, or a tender."""
        return self.status == "own" and self.kind in CLUB_DECIDES and not self.is_settled

    @property
    def pay(self) -> float:
        """What this season takes from a budget: his salary at its present value, and a new contract's bonus."""
        salary = self.seasons[0].present_salary(self.deferral_years) if self.deferred else self.salary
        return salary + self.signing_bonus if self.status == "free" else salary

    @property
    def years(self) -> int:
        """The seasons that the club is bound to, once it has taken this one."""
        return 1 + len(list(takewhile(lambda year: year.kind in BINDING, self.future)))

    @property
    def guarantee(self) -> float:
        """All that the club is then bound to pay: those seasons, the bonus, and the buyout of what follows."""
        *bound, following = (*self.future, None)[: self.years]
        salaries = self.salary + sum(year.salary for year in bound if year)
        return salaries + self.signing_bonus + (following.buyout if following else 0.0)

    @property
    def average_annual_value(self) -> float:
        """What the tax counts in each of those seasons. Deferred money is at its present value."""
        if self.tax_value is not None:
            return self.tax_value
        waiting = sum(
            year.salary - year.present_salary(self.deferral_years) for year in self.seasons[: self.years]
        )
        return (self.guarantee - waiting) / self.years

    def committed(self, ahead: int) -> float:
        """What the club cannot avoid paying him this many seasons on: a salary, a buyout or nothing."""
        if ahead > len(self.future) or ahead > self.years:
            return 0.0
        year = self.seasons[ahead]
        return year.salary if ahead < self.years else year.buyout

    def taxed(self, ahead: int) -> float:
        """What the tax will count for him this many seasons on, if his club keeps him while it may."""
        if ahead < self.years:
            return self.average_annual_value
        run = self.future[:ahead]
        if len(run) < ahead or any(year.kind == "mutual-option" for year in run):
            return 0.0
        return run[-1].present_salary(self.deferral_years)
