"""The contract model: the term and the annual value that the market will pay a free agent."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.model.errors import InputError
from engine.model.notes import Note
from engine.model.player import Player
from engine.sports.baseball import minimum_salary
from projections.baseball.forecast import History
from projections.baseball.offseason.free_agency.features import (
    FRESH,
    Features,
    describe,
    offer_design,
    recent_seasons,
    term_design,
    value_design,
)
from projections.baseball.offseason.free_agency.fits import Fit, fit_for
from projections.baseball.offseason.free_agency.levels import (
    FIRST_OFFER,
    LAST_OFFER,
    YEARLY_GROWTH,
    salary_level,
)
from projections.baseball.ridge import inverse_logit

# Pay rises by a share among cheap men and by an amount among stars. This is where the one turns into the other.
BEND = 0.25
# Added to a premium before its square root is taken. Errors on that scale are alike for all.
ROOT_OFFSET = 0.04

# The deals are those who got one. Below these estimates, and these forecasts, most men get a minor-league deal.
_FRINGE_PREMIUM = (0.06, 0.12)
_FRINGE_WAR = (0.05, 0.25)
_LONGEST_TERM, _LONGEST_IN_RELIEF = 13, 5
_LAST_AGE = 40
# Too few stars are free this young for a fit. Their deals run to the age that they would if signed at this one.
_YOUNG_STAR, _STAR_TERMS = 29, (3, 6)


@dataclass(frozen=True, slots=True)
class Terms:
    """A level contract, in dollars.

    Parameters
    ----------
    aav_low, aav_high
        An 80% range for the annual value of a major-league deal, if he gets one.
    offer_chance
        The chance that he has a qualifying offer: 0 or 1 where that was given.
    """

    years: int
    aav: float
    aav_low: float
    aav_high: float
    offer_chance: float = 0.0

    @property
    def guarantee(self) -> float:
        return self.years * self.aav


@dataclass(frozen=True, eq=False)
class ContractModel:
    """One winter's market. ``contract_model`` makes it."""

    season: int
    notes: tuple[Note, ...]
    fit: Fit
    recent: pd.DataFrame
    knowledge: str

    def terms(self, player: Player, *, has_qualifying_offer: bool | None = None) -> Terms:
        """His terms as a free agent. ``None`` allows for his chance of a qualifying offer."""
        return self.all_terms([player], [has_qualifying_offer])[0]

    def all_terms(
        self, players: Sequence[Player], has_qualifying_offer: Sequence[bool | None] | None = None
    ) -> list[Terms]:
        """``terms`` for each player, in order, and much quicker than a call for each."""
        features = describe(players, self.recent)
        if self.knowledge == "stale":  # a projection knows of his last season, and this record does not
            features["has_record"] &= np.array([player.war_scale is None for player in players], bool)
        flags = np.array(has_qualifying_offer, dtype=float)  # None becomes NaN
        if self.season < FIRST_OFFER:
            flags = np.zeros_like(flags)
        estimates = np.empty((5, len(players)))
        for knowledge, rows in (
            (self.knowledge, features["has_record"]),
            ("no-record", ~features["has_record"]),
        ):
            if rows.any():
                estimates[:, rows] = np.array(self._estimates(features, knowledge, flags))[:, rows]
        years, *premiums, chance = estimates
        pay = minimum_salary(self.season) + np.round(salary_level(self.season) * np.array(premiums), -4)
        terms = zip(years.astype(int).tolist(), *pay.tolist(), chance.tolist(), strict=True)
        return [Terms(*row) for row in terms]

    def _estimates(self, features: Features, knowledge: str, flags: np.ndarray) -> list[np.ndarray]:
        fit = self.fit[knowledge]
        premium = expected_premium(features, knowledge, fit)
        chance = offer_chance(features, knowledge, premium, fit)
        given = np.where(np.isnan(flags), chance, flags)
        if self.season >= FIRST_OFFER:
            # An offer, or the lack of one, tells what his club thinks of him as far as it is a surprise.
            with_offer, without = fit["offer_effects"]
            news = np.where(given > chance, with_offer, without) * (given - chance)
            premium = np.maximum(premium + news, premium / 2)

        years = 1 + np.exp(term_design(features, knowledge, premium) @ fit["term"])
        years += np.maximum(_YOUNG_STAR - features["years_old"], 0) * np.interp(years, _STAR_TERMS, (0, 1))
        longest = np.where(features["relief"], _LONGEST_IN_RELIEF, _LONGEST_TERM)
        years = np.minimum(years, np.clip(_LAST_AGE + 1 - features["years_old"], 2, longest))
        root = np.sqrt(premium + ROOT_OFFSET)
        low, high = (np.maximum(a + b * root, 0) ** 2 - ROOT_OFFSET for a, b in fit["range"])

        wanted = np.interp(features["war"], _FRINGE_WAR, (0, 1))
        if knowledge in FRESH:
            wanted = np.maximum(wanted, np.interp(premium, _FRINGE_PREMIUM, (0, 1)))
        premium = wanted * premium
        years = np.round(1 + wanted * (years - 1))
        return [years, premium, np.clip(wanted * low, 0, premium), np.maximum(high, premium), given]


def expected_premium(features: Features, knowledge: str, fit: Fit) -> np.ndarray:
    """The mean annual value of a major-league deal, above the minimum, as a share of the salary level."""
    return fit["scale"] * BEND * np.logaddexp(0, value_design(features, knowledge) @ fit["value"])


def offer_chance(features: Features, knowledge: str, premium: np.ndarray, fit: Fit) -> np.ndarray:
    return inverse_logit(offer_design(premium) @ fit["offer"]) * is_eligible(features, knowledge)


def is_eligible(features: Features, knowledge: str) -> np.ndarray:
    """As far as the record shows: a man who was traded during the season cannot be made an offer."""
    return (features["was_traded"] == 0) | (knowledge not in FRESH)


def contract_model(history: History, season: int) -> ContractModel:
    """The market to expect in the winter before ``season``. ``history`` may be of an earlier winter."""
    if history.season > season:
        raise InputError(f"Prices for {season} may not draw on the history before {history.season}.")
    fit, notes = fit_for(season), []
    first, last = fit["seasons"]
    if last >= season:
        text = (
            f"Contracts are known only from {first} on, so prices for {season} come from the deals of {first} to "
            f"{last}, scaled to that winter's salaries."
        )
        notes.append(Note(text, "early-prices", "notice"))
    elif last < season - 1:
        assumed = (
            f", at an assumed {YEARLY_GROWTH:.0%} a year after {LAST_OFFER}" if season > LAST_OFFER else ""
        )
        text = f"Prices for {season} come from deals up to {last}, grown with the qualifying offer{assumed}."
        notes.append(Note(text, "grown-prices", "notice"))

    rows = history.seasons
    knowledge = "box-scores" if rows.box_war[rows.season == history.season - 1].notna().any() else "war-only"
    if history.season < season:
        knowledge = "stale"
        text = (
            f"Estimated contracts for {season} know nothing after {history.season - 1}, though the market pays "
            "most for the last season. Their ranges are wider for it. Give the missing WAR, or real prices."
        )
        notes.append(Note(text, "stale-prices", "warning"))
    return ContractModel(season, tuple(notes), fit, recent_seasons(history), knowledge)
