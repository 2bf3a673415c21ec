"""What the market pays for a season of wins."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.model.errors import InputError


@dataclass(frozen=True, slots=True)
class WinPrice:
    """The dollars that a season is worth, by its forecast WAR.

    The curve is straight between the knots, carries straight on beyond the last, and is flat below 0 WAR.

    Parameters
    ----------
    wars, dollars
        The knots. The first is at 0 WAR.
    growth
        The share by which every value grows in a season.
    premiums
        Pairs of a first position and the factor on its value above the first knot.
    fringe
        The curve is for men whom a club has chosen to guarantee a contract. Under this WAR, ever fewer of
        those in their years of control would get one, and their value above the first knot fades in proportion.
    """

    wars: tuple[float, ...]
    dollars: tuple[float, ...]
    growth: float = 0.0
    premiums: tuple[tuple[str, float], ...] = ()
    fringe: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "wars", tuple(map(float, self.wars)))
        object.__setattr__(self, "dollars", tuple(map(float, self.dollars)))
        object.__setattr__(self, "premiums", tuple((name, float(factor)) for name, factor in self.premiums))
        wars, dollars = self.wars, self.dollars
        if len(wars) != len(dollars) or len(wars) < 2:
            raise InputError(
                f"The price of a win has {len(wars)} wars and {len(dollars)} dollars. Give two or more of each, "
                "and as many of one as of the other."
            )
        if wars[0] != 0 or not all(low < high < math.inf for low, high in pairwise(wars)):
            raise InputError(f"The price of a win has the wars {wars}. Start at 0, and make each one larger.")
        if not all(0 <= low <= high < math.inf for low, high in pairwise(dollars)):
            raise InputError(
                f"The price of a win has the dollars {dollars}. Start at 0 or more, and never let them fall."
            )
        if not -1 < self.growth < 1:
            raise InputError(f"The price of a win grows by {self.growth:g}. Give a fraction: 0.05 for 5%.")
        if not 0 <= self.fringe < math.inf:
            raise InputError(f"The price of a win has a fringe of {self.fringe:g}. Give 0 WAR or more.")
        factors = dict(self.premiums)
        if len(factors) < len(self.premiums) or not all(0 < factor < math.inf for factor in factors.values()):
            raise InputError(
                f"The price of a win has the premiums {self.premiums}. Give each position one factor above 0."
            )

    @classmethod
    def flat(cls, dollars_per_win: float) -> "WinPrice":
        """The same price for every win, in every season."""
        return cls((0.0, 1.0), (0.0, dollars_per_win))

    def on_scale(self, scale: float | None) -> "WinPrice":
        """For figures by which a player has ``scale`` times the WAR. A flat price is the user's, in his own WAR."""
        if not scale or len(self.wars) == 2:
            return self
        return replace(self, wars=tuple(scale * war for war in self.wars), fringe=scale * self.fringe)

    def value(
        self, war: ArrayLike, ahead: ArrayLike = 0, position: str = "", is_controlled: bool = False
    ) -> NDArray[np.float64]:
        """A season's worth ``ahead`` seasons on, in that season's dollars. A number gives a number."""
        wars, dollars = self.wars, self.dollars
        war = np.asarray(war, dtype=float)
        last_slope = (dollars[-1] - dollars[-2]) / (wars[-1] - wars[-2])
        above = np.interp(war, wars, dollars) + last_slope * np.maximum(war - wars[-1], 0) - dollars[0]
        if is_controlled and self.fringe:
            above = above * np.minimum(war / self.fringe, 1.0)
        factor = dict(self.premiums).get(position, 1.0)
        return (dollars[0] + factor * above) * (1.0 + self.growth) ** np.asarray(ahead)
