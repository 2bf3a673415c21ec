"""What a contract is worth beyond what it costs, with options and years of control valued as options.

It is worked out backwards, since a decision ends the later seasons too. Each decision is taken on what will then
be known: the *news*, which is how far that winter's forecast of the season lies from today's. Each year keeps
``CARRY`` of the news so far, and adds a normal step of that season's ``drift``. A forecast stops at 0 WAR, and is
centred so that its mean is still today's.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, takewhile
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from engine.model.contract import CONTROL, ContractYear
from engine.model.money.win_price import WinPrice
from engine.model.player import Player

Floats = NDArray[np.float64]

CARRY = 0.85  # as `python -m benchmarks.refit_control` measures it in baseball
# Salaries hardly ever fall in arbitration, so bad news takes away the raises and no more.
_LEAST_SHARE = 0.4
_NEWS = np.linspace(-4.5, 4.5, 61)
_STEPS = np.array([NormalDist().inv_cdf((step + 0.5) / 48) for step in range(48)])
_STEPS /= _STEPS.std()
# The mean of max(x, 0), for x normal with a spread of 1 about each of these centres.
_CENTRES = np.linspace(-5, 5, 201)
_FLOORED_MEANS = np.array([x * NormalDist().cdf(x) + NormalDist().pdf(x) for x in _CENTRES])


def drift_of(year: ContractYear) -> float:
    return 0.2 + 0.15 * max(year.war, 0.0) if year.drift is None else year.drift


def value_now(player: Player, price: WinPrice, is_controlled: bool = False) -> float:
    """What the market pays for his WAR of this season."""
    return float(
        price.on_scale(player.war_scale).value(player.total_war, 0, player.positions[0], is_controlled)
    )


def later_surplus(player: Player, price: WinPrice, discount_rate: float) -> float:
    """The surplus of his seasons after this one, in this season's dollars, if the club has him this season."""
    if not player.future:
        return 0.0
    price = price.on_scale(player.war_scale)
    return _from_next(player.future, player.positions[0], player.deferral_years, price, discount_rate)[0]


def later_control(player: Player, price: WinPrice, discount_rate: float) -> float:
    """The same, if this season's option is declined and the club keeps him through arbitration."""
    if not player.future:
        return 0.0
    price = price.on_scale(player.war_scale)
    return _from_next(player.future, player.positions[0], player.deferral_years, price, discount_rate)[1]


def worth_keeping(player: Player, price: WinPrice, discount_rate: float, remaining: float = 1.0) -> float:
    """The value of what is left of this season, less its pay, plus the later surplus."""
    value = value_now(player, price, player.kind in CONTROL)
    return remaining * (value - player.pay) + later_surplus(player, price, discount_rate)


def surplus(player: Player, price: WinPrice, discount_rate: float, remaining: float = 1.0) -> float:
    """The surplus of his whole contract, with this winter's decision taken as its kind says."""
    keeping = worth_keeping(player, price, discount_rate, remaining)
    if player.is_settled:
        return keeping
    control = 0.0
    if player.arbitration_salary is not None:
        value = value_now(player, price, is_controlled=True)
        control = max(value - player.arbitration_salary + later_control(player, price, discount_rate), 0.0)
    # By the winter it is known whether an option has vested, and one that has is listed as guaranteed.
    return float(_decided(player.seasons[0], np.array(keeping), np.array(control), vesting_chance=0.0))


def _decided(year: ContractYear, keeping: Floats, control: Floats, vesting_chance: float) -> Floats:
    """The surplus from this season on. ``control`` is what the club still has of him if it declines."""
    match year.kind:
        case "pre-arbitration" | "arbitration":
            return np.maximum(keeping, 0.0)
        case "club-option":
            return np.maximum(keeping, control - year.buyout)
        case "vesting-option":
            return vesting_chance * keeping + (1 - vesting_chance) * np.maximum(
                keeping, control - year.buyout
            )
        case "player-option" | "opt-out":
            return np.where(keeping < 0, keeping, -year.buyout)
        case "mutual-option":
            return control - year.buyout
    return keeping


def _forecasts_then(war: float, spread: float, news: Floats) -> Floats:
    """A floor at 0 alone would add to the mean, and by most for the men who have least."""
    if war <= 0:
        return np.zeros(len(news))
    is_near_floor = war < spread * _FLOORED_MEANS[-1]
    centre = spread * np.interp(war / spread, _FLOORED_MEANS, _CENTRES) if is_near_floor else war
    return np.maximum(centre + news, 0.0)


@lru_cache(maxsize=8192)
def _from_next(
    future: Sequence[ContractYear],
    position: str,
    deferral_years: float,
    price: WinPrice,
    discount_rate: float,
) -> tuple[float, float]:
    """The surplus from next season on: under the contract, and under the club's control alone."""
    discount = 1 / (1 + discount_rate)
    # Until somebody has a choice, news changes nothing, and a season is worth its forecast.
    sure = list(takewhile(lambda year: year.kind == "guaranteed", future))
    before = sum(
        discount**ahead
        * (float(price.value(year.war, ahead, position)) - year.present_salary(deferral_years))
        for ahead, year in enumerate(sure, 1)
    )
    if len(sure) == len(future) and all(year.arbitration_salary is None for year in future):
        return before, 0.0
    spreads = list(accumulate(map(drift_of, future), lambda spread, drift: math.hypot(CARRY * spread, drift)))
    news = max(*spreads, 1e-9) * _NEWS
    contract = control = np.zeros(len(news))
    for ahead, year in reversed(list(enumerate(future, 1))):
        war = _forecasts_then(year.war, spreads[ahead - 1], news)
        salary = year.present_salary(deferral_years)
        arbitrated = salary if year.kind in CONTROL else year.arbitration_salary
        if arbitrated is None:
            control = np.zeros(len(news))
        else:
            extra = year.raise_per_war * (war - max(year.war, 0.0))
            arbitrated_pay = np.maximum(arbitrated + extra, _LEAST_SHARE * arbitrated)
            value = price.value(war, ahead, position, is_controlled=True)
            control = np.maximum(value - arbitrated_pay + control, 0.0)
        if ahead > len(sure):
            value = price.value(war, ahead, position, year.kind in CONTROL)
            pay = arbitrated_pay if year.kind in CONTROL else salary
            contract = _decided(year, value - pay + contract, control, year.vesting_chance)
        # Back to the winter before, when this year's news is still to come.
        to_come = CARRY * news[:, None] + drift_of(year) * _STEPS
        contract, control = (
            discount * np.interp(to_come, news, one).mean(axis=1) for one in (contract, control)
        )
    today = len(news) // 2
    return before + float(contract[today]), float(control[today])
