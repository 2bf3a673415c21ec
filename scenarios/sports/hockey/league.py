"""The real NHL: its clubs, rated by their rosters and by what recent seasons say beyond them."""

from collections.abc import Mapping

import pandas as pd

from engine.league import Club, League
from engine.league.formats import nhl_format
from engine.league.schedule import generate_schedule
from engine.league.state import LeagueState
from engine.league.strength import LOGIT_PER_WIN
from engine.model.rules import Model
from engine.sports import hockey
from scenarios.sports.rivals import rated_by_rosters

# Fitted on seasons up to 2022-23 by ``python -m benchmarks constants.hockey_clubs``.
# The points in 82 games of a club that has no WAR by our forecasts:
BASELINE = 42.0
# The share of the last two seasons' mean goal difference that lasts, beyond what the roster's forecasts explain:
CARRY_OVER = 0.35
# The standard deviation, in points, of what strikes a whole club at once:
SHOCK = 4.2

# The league's strength is in wins per 162 games. A win in place of a loss gives up the chance of a loser's point.
STRENGTH_PER_POINT = 4 / LOGIT_PER_WIN / hockey.GAMES / (2 - hockey.OVERTIME_SHARE)


def abilities(players: pd.DataFrame, margins: pd.Series) -> dict[str, float]:
    """By club, the points in 82 games that its roster's WAR does not explain."""
    held = players[~players.is_on_market & ~players.is_injured]
    # A table of WAR on a higher scale than ours must not favour the clubs that it covers.
    scale = held.scale_gain.groupby(held.club).sum()
    points = (2 * CARRY_OVER / hockey.GOALS_PER_WIN * margins).reindex(scale.index, fill_value=0.0)
    return (points - hockey.STANDINGS.per_war * scale).to_dict()


def league_to_rate(season: int, team: str | None, points: Mapping[str, float]) -> League | None:
    """All of the league but its players' WAR. None unless these are the clubs of a season with two conferences."""
    divisions, form = hockey.divisions(season), nhl_format(season)
    if divisions.keys() != points.keys():
        return None
    clubs = tuple(
        Club(club, *place, (0.0,), STRENGTH_PER_POINT * points[club], STRENGTH_PER_POINT * SHOCK)
        for club, place in sorted(divisions.items())
    )
    slope = STRENGTH_PER_POINT * hockey.STANDINGS.per_war
    return League(season, form, clubs, generate_schedule(season, clubs, form=form), team, slope)


def with_rosters(league: League, model: Model, state: LeagueState) -> League:
    rules = hockey.nhl(league.season)
    return rated_by_rosters(league, state, model, lambda club, held: rules)
