"""Cap hits and forecasts: an estimate of one that no file gives, and what a price says of a player."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.model.errors import InputError
from engine.sports.hockey import POSITIONS, buried_relief, maximum_salary, minimum_salary, payroll_range
from projections.hockey.ageing import USUAL_AGE, group_of
from projections.hockey.seasons import season_label

_LEAST_PRICES = 100
_DEAR, _NEARLY_ALL = 2.5, 0.9
# A free agent's WAR for his new club: a level, the share of his forecast that holds, and the WAR for each whole cap
# that he is paid above the minimum. Fitted on the markets of 2018-19 to 2022-23.
ON_A_NEW_CLUB = (-0.07, 0.74, 4.8)
# What anyone adds to his club's goal difference: the share of his forecast that holds, and the WAR for each whole cap
# that he is paid above the minimum. Fitted on the clubs of 2016-17 to 2022-23.
GIVEN_HIS_PAY = (0.75, 11.6)


def _terms(players: pd.DataFrame) -> np.ndarray:
    age, war = players.age.astype(float).fillna(USUAL_AGE), players.war.clip(lower=0)
    # Until about 23 a player is on an entry-level deal, whatever he is worth.
    earned = ((age - 21.5) / 3).clip(0, 1)
    terms = [earned, (age - 32).clip(lower=0), earned * war]
    for group in "FDG":
        terms += [players.group == group, (players.group == group) * earned * players.minutes / 1000]
    return np.column_stack(terms).astype(float)


@dataclass(frozen=True)
class PriceModel:
    """Log cap hit from forecast WAR, minutes, age and position, fitted on the season's known cap hits."""

    coefficients: tuple[float, ...]
    least: float
    most: float

    @classmethod
    def fit(cls, players: pd.DataFrame, season: int) -> "PriceModel":
        known = players.dropna(subset="cap_hit")
        if len(known) < _LEAST_PRICES:
            raise InputError(
                f"cap_hits prices only {len(known)} players in {season_label(season)}, too few to estimate "
                "the rest. Give the whole league's cap hits for that season."
            )
        coefficients = np.linalg.lstsq(_terms(known), np.log(known.cap_hit))[0]
        most = min(known.cap_hit.max(), maximum_salary(season))
        return cls(tuple(coefficients.tolist()), minimum_salary(season), float(most))

    def __call__(self, players: pd.DataFrame) -> pd.Series:
        price = np.exp(_terms(players) @ self.coefficients).round(-4)
        return pd.Series(price.clip(self.least, self.most), index=players.index)


def with_estimates(players: pd.DataFrame, prices: PriceModel, season: int) -> pd.DataFrame:
    """Fills the gaps in ``cap_hit``. Files that price nearly every dear man leave out mostly the cheap ones."""
    estimates, cheap = prices(players), buried_relief(season)
    is_dear = estimates > _DEAR * cheap
    if players.cap_hit[is_dear & players.club.notna()].notna().mean() > _NEARLY_ALL:
        # A man whose contract has ended is missing only because he has yet to sign.
        estimates = estimates.where(is_dear | players.end.notna(), estimates.clip(upper=cheap))
    return players.assign(is_estimate=players.cap_hit.isna(), cap_hit=players.cap_hit.fillna(estimates))


def share_of_cap(players: pd.DataFrame, season: int) -> pd.Series:
    """The pay above the minimum."""
    return (players.cap_hit - minimum_salary(season)).clip(lower=0) / payroll_range(season)[0]


def part_of_a_season(players: pd.DataFrame) -> pd.Series:
    """How much of a regular's time each is forecast to play."""
    usual = {group_of(position.name): position.usual_time for position in POSITIONS}
    return (players.minutes / players.group.map(usual)).clip(upper=1)


def corrected_by_price(players: pd.DataFrame, season: int) -> pd.DataFrame:
    """Clubs pay for more than shots show, and free agents give a new club less than their records promise."""
    share = share_of_cap(players, season)
    level, kept, per_share = ON_A_NEW_CLUB
    shown = (level + kept * players.war + per_share * share).where(players.is_on_market, players.war)
    kept, per_share = GIVEN_HIS_PAY
    war = kept * shown + per_share * share * part_of_a_season(players)
    return players.assign(war=war, uncorrected_war=players.war)
