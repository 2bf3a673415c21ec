"""The league reduced to curves of our roster's WAR, which a search can afford to read for every roster."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import NDArray

from engine.keeping import kept
from engine.league.odds import club_ratings, count_seasons
from engine.league.strength import LOGIT_PER_WIN, League

Floats = NDArray[np.float64]

_GRID = np.linspace(-20, 110, 521)
# Seasons are played at these values of WAR, closer together where real rosters lie.
_KNOTS = np.concatenate([np.arange(-20, 10, 6), np.arange(10, 62, 2.5), np.arange(62, 111, 6)])
_SEASONS_PER_KNOT = 8192
_FEWEST_EVENTS = 10
_DEGREE = 4
# Added across the grid, so that a club whose fate is sealed still prefers more wins.
_TILT = 1e-6
_RAMP = np.linspace(0, 1, len(_GRID))


@dataclass(frozen=True, eq=False)
class Curves:
    """Our odds and expected wins, strictly increasing over the evenly spaced ``war``.

    The club's shock and the luck of the games are already in them. For draws ``W`` of a roster's WAR with
    mean ``m``, average a curve over ``m + league.spread_scale * (W - m)``.
    """

    war: Floats
    playoffs: Floats
    title: Floats
    wins: Floats
    _totals: NDArray[np.int64]

    def at_least(self, wins: float) -> Floats:
        """The chance of at least this many wins."""
        return _fit_chance(self._totals[:, max(math.ceil(wins), 0) :].sum(axis=1))


@lru_cache(maxsize=8)
@kept
def strength_curves(league: League, seed: int = 0) -> Curves:
    """Plays seasons across the range of our strength, with rivals as they really were, and smooths them."""
    from engine.jit import in_threads  # a league can be built and unpickled without numba

    ratings = club_ratings(league, war=[0.0])
    ours = league.teams.index(league.club)

    def play(index: int) -> list[NDArray[np.int64]]:
        changed = ratings.copy()
        changed[ours] *= math.exp(LOGIT_PER_WIN * league.slope * _KNOTS[index])
        seasons = range(index * _SEASONS_PER_KNOT, (index + 1) * _SEASONS_PER_KNOT)
        return [table[ours] for table in count_seasons(league, changed, seasons, seed, threads=1)]

    counts = in_threads(play, range(len(_KNOTS)))
    tally, totals = (np.array(table) for table in zip(*counts, strict=True))
    mean_wins = totals @ np.arange(totals.shape[1]) / _SEASONS_PER_KNOT
    wins = np.maximum.accumulate(Polynomial.fit(_KNOTS, mean_wins, _DEGREE + 1)(_GRID)) + _TILT * _RAMP
    return Curves(_GRID, _fit_chance(tally[:, 0]), _fit_chance(tally[:, -1]), wins, totals)


def _fit_chance(events: NDArray[np.int64]) -> Floats:
    """A polynomial in log odds where the counts can carry one, continued in straight lines beyond."""
    misses = _SEASONS_PER_KNOT - events
    known = np.minimum(events, misses) >= _FEWEST_EVENTS
    if known.sum() <= 2 * _DEGREE:
        chance = np.interp(_GRID, _KNOTS, events / _SEASONS_PER_KNOT)
    else:
        knots, events, misses = _KNOTS[known], events[known], misses[known]
        fit = Polynomial.fit(knots, np.log(events / misses), _DEGREE, w=np.sqrt(events * misses))
        inside = _GRID.clip(knots[0], knots[-1])
        overall = (fit(knots[-1]) - fit(knots[0])) / (knots[-1] - knots[0])
        slope = np.maximum(fit.deriv()(inside), max(overall / 4, 0))
        chance = 1 / (1 + np.exp(-fit(inside) - slope * (_GRID - inside)))
    return np.maximum.accumulate(chance) * (1 - _TILT) + _TILT * _RAMP
