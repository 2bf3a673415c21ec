"""What it is worth to us that a rival goes without a player, as WAR that a search can add up."""

import math
from functools import lru_cache

import numpy as np

from engine.keeping import kept
from engine.league import League, strength_curves
from engine.league.odds import club_ratings, count_seasons
from engine.league.strength import LOGIT_PER_WIN

_SEASONS = range(16_384)
_STEP = 6.0  # WAR: large enough to stand out from the noise, small enough for the odds to stay linear


@lru_cache(maxsize=8)
@kept
def rival_credits(league: League, in_wins: bool, seed: int) -> dict[str, float]:
    """For each rival's player: the WAR of ours that helps as much as the rivals' losing him.

    An unsigned man is shared among them all. Help is measured in playoff odds, or in wins, by weakening each
    rival in turn on common draws.
    """
    if not any(club.losses for club in league.clubs if club.team != league.club):
        return {}
    # Where our fate is all but sealed the counts would be noise, so we are placed in the race.
    curves, ours = strength_curves(league, seed), league.teams.index(league.club)
    contending = np.interp([0.3, 0.7], curves.playoffs, curves.war)
    war = np.array(league.clubs[ours].war)
    ratings = club_ratings(league, war - war.mean() + np.clip(war.mean(), *contending))

    def outcome(club: int, change: float) -> float:
        changed = ratings.copy()
        changed[club] *= math.exp(LOGIT_PER_WIN * league.slope * change)
        tally, totals = count_seasons(league, changed, _SEASONS, seed)
        return float(totals[ours] @ np.arange(totals.shape[1]) if in_wins else tally[ours, 0])

    as_is, own_gain = outcome(ours, 0.0), outcome(ours, _STEP / 2) - outcome(ours, -_STEP / 2)
    by_id: dict[str, float] = {}
    for index, club in enumerate(league.clubs):
        if index != ours and club.league == league.clubs[ours].league and own_gain > 0:
            share = min(max((outcome(index, -_STEP) - as_is) / own_gain, 0.0), 1.0)
            for id_, loss in club.losses:
                by_id[id_] = by_id.get(id_, 0.0) + share * loss
    return by_id
