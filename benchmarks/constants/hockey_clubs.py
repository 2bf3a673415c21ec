"""How a hockey roster's WAR becomes points, and what the market pays for a win."""

import numpy as np

from benchmarks.constants.fitting import refit, regress
from benchmarks.harness import Row
from benchmarks.support.hockey_clubs import TUNING_SEASONS, forecast_and_real, sources
from engine.league.strength import SPREAD_SCALE
from engine.sports.hockey import (
    _CAP_SHARE_PER_WIN,
    GAMES,
    GOALS_PER_WIN,
    OVERTIME_SHARE,
    STANDINGS,
    games_played,
    minimum_salary,
    payroll_range,
)
from projections.hockey.offseason import load_winter
from projections.hockey.prices import share_of_cap
from scenarios.sports.hockey.contracts import RESTRICTED_PAY
from scenarios.sports.hockey.league import BASELINE, CARRY_OVER, SHOCK

_DATA = ", ".join(map(str, TUNING_SEASONS))
_PLAYOFF_CLUBS = 16


def run() -> list[Row]:
    return [*_standings(), _price_of_a_win(), _restricted_pay()]


def _standings() -> list[Row]:
    clubs = forecast_and_real(TUNING_SEASONS)
    centred = clubs - clubs.groupby("season").transform("mean")
    (per_war, per_goal), (se, goal_se) = regress(centred[["war", "margin"]], centred.points)
    # In a league the games supply their own luck, which is greater in a short season that is scaled to 82.
    games = clubs.index.get_level_values("season").map(games_played).to_numpy()
    per_game = (2 - OVERTIME_SHARE) ** 2 / 4 + OVERTIME_SHARE * (1 - OVERTIME_SHARE) / 2
    in_league = per_game * GAMES**2 / games + (STANDINGS.per_war * SPREAD_SCALE * clubs.war_sd) ** 2
    luck_variance = clubs.error.var() - ((STANDINGS.per_war * clubs.war_sd) ** 2).mean()
    # Halfway between the last club in and the first club out.
    lines = clubs.points.groupby("season").apply(
        lambda points: points.nlargest(_PLAYOFF_CLUBS + 1).tail(2).mean()
    )
    assert STANDINGS.playoff_line
    return [
        refit(
            "GOALS_PER_WIN", GOALS_PER_WIN, 2 / np.polyfit(clubs.goal_difference, clubs.points, 1)[0], _DATA
        ),
        refit(
            "BASELINE",
            BASELINE,
            BASELINE + clubs.error.mean(),
            _DATA,
            clubs.error.sem(),
        ),
        refit("STANDINGS.per_war", STANDINGS.per_war, per_war, _DATA, se),
        refit("CARRY_OVER", CARRY_OVER, per_goal * GOALS_PER_WIN / 2, _DATA, goal_se * GOALS_PER_WIN / 2),
        refit("SHOCK", SHOCK, (centred.error.var() - in_league.mean()) ** 0.5, _DATA),
        refit("OVERTIME_SHARE", OVERTIME_SHARE, 2 * clubs.points.mean() / GAMES - 2, _DATA),
        refit("STANDINGS.luck_sd", STANDINGS.luck_sd, luck_variance**0.5, _DATA),
        refit("STANDINGS.playoff_line", STANDINGS.playoff_line, lines.median(), _DATA),
    ]


def _price_of_a_win() -> Row:
    """What the market's players got above the minimum, in shares of the cap, over the WAR forecast for them."""
    paid = wins = 0.0
    for season in TUNING_SEASONS:
        players = load_winter(sources(), season).players
        signed = players[players.is_on_market & ~players.is_estimate]
        paid += (signed.cap_hit - minimum_salary(season)).sum() / payroll_range(season)[0]
        wins += signed.war.clip(lower=0).sum()
    return refit("_CAP_SHARE_PER_WIN", _CAP_SHARE_PER_WIN, paid / wins, _DATA)


def _restricted_pay() -> Row:
    """A young man on under $1M is taken to be on his entry-level contract."""
    paid = worth = 0.0
    for season in TUNING_SEASONS:
        players = load_winter(sources(), season).players.dropna(subset="club")
        held = players.query(
            "seniority < 0 and not is_estimate and not is_injured and (age > 23.6 or cap_hit > 1e6)"
        )
        paid += share_of_cap(held, season).sum()
        worth += _CAP_SHARE_PER_WIN * held.war.clip(lower=0).sum()
    return refit("RESTRICTED_PAY", RESTRICTED_PAY, paid / worth, _DATA)
