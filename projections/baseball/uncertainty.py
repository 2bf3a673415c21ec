"""How far real seasons fall from a good projection, and how a projection ages. Needs no fitting."""

import numpy as np
from numpy.typing import ArrayLike


def spread(war: ArrayLike, playing_time: ArrayLike, side: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The standard deviation and skewness of a season's WAR about its projection. Takes arrays too."""
    hitter = np.asarray(side) == "bat"
    seasons = np.asarray(playing_time, dtype=float) / np.where(hitter, 600, 180)
    war_sd = np.sqrt(0.01 + np.where(hitter, 1.5, 1.2) * seasons + 0.45 * np.maximum(war, 0))
    return war_sd, np.clip(2.2 - 1.0 * war_sd, 0, 2)


def age_forward(war: ArrayLike, age: ArrayLike, side: ArrayLike, years: int) -> np.ndarray:
    """The WAR to expect ``years`` after a season projected at ``war`` and played at ``age``."""
    war = np.asarray(war, dtype=float)
    for year in range(years):
        kept = np.clip(0.87 - 0.025 * (np.asarray(age) + year - 28), 0.5, 1.0)
        war = war * kept
    return war[()]
