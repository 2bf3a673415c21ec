"""What is done with an outside projection: its share of a blend, its spread, and how it ages."""

from itertools import pairwise

import numpy as np
import pandas as pd

from benchmarks.constants.fitting import knot_weights, refits, regress, regress_variance, span
from benchmarks.harness import Row
from benchmarks.support.player_seasons import (
    KEY,
    qualified_cases,
    steamer_projections,
    war_files,
    with_outcomes,
)
from projections.baseball.forecast import MAX_AHEAD, History, forecast, spread
from projections.baseball.forecast.best import _SKEW_KEPT
from projections.baseball.forecast.outside import BLEND_WEIGHTS
from projections.baseball.forecast.skills import FULL_TIME
from projections.baseball.forecast.uncertainty import _AGES, _KEPT

_BLEND_SEASONS = (2015, 2016)
_SPREAD_SEASONS = range(2005, 2015)
_AGEING_WINTER = 2014


def run() -> list[Row]:
    return [*_blend(), *_spread(), *_ageing()]


def _best(season: int, ahead: int = 1) -> pd.DataFrame:
    """On FanGraphs' scale, as outside projections are."""
    return forecast(History(season, war_files(), "fWAR"), ahead=ahead)


def _blend() -> list[Row]:
    qualified, rows = qualified_cases(war_files(), steamer_projections(), _BLEND_SEASONS), []
    for lacking, shipped in enumerate(BLEND_WEIGHTS):
        ours = (_best(season - lacking, 1 + lacking).assign(season=season) for season in _BLEND_SEASONS)
        for side, own in qualified.merge(pd.concat(ours), on=KEY).groupby("side"):
            fit = regress((own.steamer - own.war).to_frame(), own.real - own.war)
            rows += refits([f"BLEND_WEIGHTS, {lacking}, {side}"], [shipped], fit, span(_BLEND_SEASONS))
    return rows


def _spread() -> list[Row]:
    """The shipped coefficients stand inside ``spread``, so they are read back by regressing its answers."""
    cases, data = with_outcomes(pd.concat(map(_best, _SPREAD_SEASONS)), war_files()), span(_SPREAD_SEASONS)
    errors, hitter = (cases.real - cases.war).to_numpy(), (cases.side == "bat").to_numpy()
    war_sd, skew = spread(cases.war, cases.playing_time, cases.side)
    war_sd, skew = np.asarray(war_sd), np.asarray(skew)

    floor = float(spread(0, 0, "bat")[0]) ** 2
    time = cases.playing_time / cases.side.map(FULL_TIME)
    design = np.column_stack([time * hitter, time * ~hitter, cases.war.clip(lower=0)])
    names = [f"spread, variance per {term}" for term in ("600 PA", "180 IP", "WAR")]
    rows = refits(
        names, regress(design, war_sd**2 - floor)[0], regress_variance(design, errors**2, floor), data
    )

    # The skew is fitted as `best` fits its own, on the players for whom the formula is not clipped.
    inside = (skew > skew.min()) & (skew < skew.max())
    design = np.column_stack([hitter, ~hitter, np.log(war_sd)])[inside]
    fit = regress(design, _SKEW_KEPT * (errors / war_sd)[inside] ** 3, war_sd[inside] ** 2)
    names = [f"spread, skew {term}" for term in ("of hitters", "of pitchers", "per log war_sd")]
    return rows + refits(names, regress(design, skew[inside])[0], fit, data)


def _ageing() -> list[Row]:
    """Each horizon's forecast, regressed on the same player's forecast for the season before it."""
    path = [_best(_AGEING_WINTER, ahead) for ahead in range(1, MAX_AHEAD + 1)]
    steps = pd.concat(
        now.merge(then, on=["id", "side"], suffixes=("", "_next")) for now, then in pairwise(path)
    )
    rows = []
    for side, shipped in zip(("bat", "pit"), _KEPT, strict=True):
        own = steps[(steps.side == side) & (steps.war > 0)]
        fit = regress(knot_weights(own.age, _AGES) * own[["war"]].to_numpy(), own.war_next)
        names = [f"_KEPT, {side}, {age}" for age in _AGES]
        rows += refits(names, shipped, fit, f"forecasts made for {_AGEING_WINTER}")
    return rows
