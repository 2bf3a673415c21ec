"""Whether to make the qualifying offer to a club's own free agent, and what the draft picks are worth."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from engine.model.errors import InputError
from engine.model.money.surplus import value_now
from engine.model.money.win_price import WinPrice
from engine.model.player import Player
from projections.baseball.offseason.free_agency.contract_terms import Terms
from projections.baseball.offseason.free_agency.levels import FIRST_OFFER, qualifying_offer, salary_level

# From this season on, the picks at stake come after the first round, for most clubs.
_LATER_PICKS = 2018
# Published values, as (dollars, the season of the estimate). docs/methods/prices.md has the sources.
_PICK_30, _PICK_51, _PICK_70 = (6.7e6, 2014), (5.8e6, 2019), (3.8e6, 2019)

# To a player, a deal of several years is as good as one year at its annual value times the years to this power.
_SECURITY = 0.5
_RANGE_IN_SDS = 2 * NormalDist().inv_cdf(0.9)


@dataclass(frozen=True, slots=True)
class OfferAdvice:
    """In dollars. ``expected_gain`` is against making no offer.

    ``surplus_if_accepted`` is his season's value, or his annual value on the market if that is less, minus the offer.
    """

    should_offer: bool
    offer: float
    accept_chance: float
    surplus_if_accepted: float
    pick_value: float
    expected_gain: float


def compensation_pick_value(season: int) -> float:
    """What the pick is worth that a club gets when a man turns down its offer and signs elsewhere."""
    return _scaled(_PICK_70 if season >= _LATER_PICKS else _PICK_30, season)


def forfeited_pick_value(season: int) -> float:
    """What the pick is worth that a club loses by signing a man who turned down another club's offer."""
    return _scaled(_PICK_51 if season >= _LATER_PICKS else _PICK_30, season)


def _scaled(published: tuple[float, int], season: int) -> float:
    dollars, then = published
    return round(dollars * salary_level(season) / salary_level(then), -4) if season >= FIRST_OFFER else 0.0


def advise_offer(
    player: Player, terms: Terms, season: int, price: WinPrice, pick_value: float | None = None
) -> OfferAdvice:
    """Weighs the pick against the risk that he accepts. It takes for granted that he is eligible.

    Our own offer tells nothing about him, so ``terms`` should be made without ``has_qualifying_offer``.
    ``pick_value`` defaults to ``compensation_pick_value``.
    """
    offer = qualifying_offer(season)
    if offer is None:
        raise InputError(f"There was no qualifying offer for {season}. It began with {FIRST_OFFER}.")
    pick = compensation_pick_value(season) if pick_value is None else pick_value
    if not 0 <= pick < math.inf:
        raise InputError(f"The pick's value is {pick:g}. Give 0 or more, in dollars.")
    chance = _accept_chance(terms, offer)
    # However good he is, a club gains nothing by paying more than the market would charge for him.
    surplus = min(value_now(player, price), terms.aav) - offer
    gain = chance * surplus + (1 - chance) * pick
    return OfferAdvice(gain > 0, offer, chance, surplus, pick, gain)


def _accept_chance(terms: Terms, offer: float) -> float:
    """The chance that the market has nothing better for him. Its price is normal in the square root."""
    as_good = offer / terms.years**_SECURITY
    spread = (math.sqrt(terms.aav_high) - math.sqrt(terms.aav_low)) / _RANGE_IN_SDS
    return NormalDist(math.sqrt(terms.aav), max(spread, 1e-9)).cdf(math.sqrt(as_good))
