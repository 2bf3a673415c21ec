"""Projections from elsewhere (Steamer, ZiPS, the club's own), in place of ours or blended with them."""

import pandas as pd

from engine.errors import InputError
from projections.baseball.uncertainty import spread

# The outside projection's share of a blend.
_WEIGHTS = {"bat": 0.5, "pit": 0.5}


def combine(ours: pd.DataFrame, outside: pd.DataFrame, weight: float | None = None) -> pd.DataFrame:
    """Our forecast with an outside one (``id``, ``side``, ``war``, ``playing_time``) worked in.

    ``weight`` is the outside projection's share: 1 replaces ours. A player whom only one of the two has
    keeps that forecast.
    """
    if weight is not None and not 0 <= weight <= 1:
        raise InputError(f"The outside projection's weight is {weight}. Give a number from 0 to 1.")
    mine, theirs = ours.set_index(["id", "side"]), outside.dropna(subset="war").set_index(["id", "side"])
    result = mine.reindex(mine.index.append(theirs.index.difference(mine.index)))
    theirs = theirs.reindex(result.index)
    side = result.index.get_level_values("side").to_series(index=result.index)
    share = side.map(_WEIGHTS) if weight is None else weight
    for column in ("war", "playing_time"):
        blend = (1 - share) * result[column] + share * theirs[column]
        result[column] = blend.fillna(result[column]).fillna(theirs[column])
    war_sd, skew = spread(result.war, result.playing_time, side)
    result["war_sd"] = result.war_sd.mask(theirs.war.notna(), war_sd)
    result["skew"] = result["skew"].mask(theirs.war.notna(), skew)
    result = result.fillna(theirs).fillna({"season": ours.season.iloc[0], "experience": 0})
    return result.reset_index()[ours.columns].astype({"season": int, "experience": int})
