"""Baseball: box-score WAR from the Lahman database, and forecasts of it or of a published WAR."""

from projections.baseball.forecasts import DEFAULT_METHOD, MAX_AHEAD, METHODS, forecast, season_war
from projections.baseball.history import History
from projections.baseball.lahman import last_season, table
from projections.baseball.outside import combine
from projections.baseball.rookies import rookie_prior
from projections.baseball.uncertainty import age_forward, interval, spread

__all__ = [
    "DEFAULT_METHOD",
    "MAX_AHEAD",
    "METHODS",
    "History",
    "age_forward",
    "combine",
    "forecast",
    "interval",
    "last_season",
    "rookie_prior",
    "season_war",
    "spread",
    "table",
]
