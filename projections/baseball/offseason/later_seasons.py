"""What a baseball player is projected to give in the later seasons of a contract."""

from engine.model.money.finances import MAX_HORIZON
from engine.model.player import Player
from projections.baseball.forecast import DEFAULT_METHOD, MAX_AHEAD, History, forecast
from projections.baseball.forecast.players import aged, later_war, side_name


class LaterSeasons:
    """A baseball player's WAR in later seasons: forecast within the horizon, and aged on from there.

    Where his WAR this season is not our forecast, the difference is carried forward and ages with him.
    Each later season costs a model fit, so none is made until a contract reaches it.
    """

    def __init__(
        self, history: History, season: int, horizon: int = MAX_HORIZON, method: str = DEFAULT_METHOD
    ) -> None:
        self._history, self._method = history, method
        self._ahead = season - history.season + 1
        self._last = min(horizon - 1, MAX_AHEAD - self._ahead)
        self._forecasts: dict[int, dict[tuple[str, str], float]] = {}

    def __call__(self, player: Player, later: int) -> float:
        reach = min(later, self._last)
        now = self._forecast(player, 0) if reach else None
        if now is None:
            return later_war(player, later)
        change = player.total_war + player.setback - now
        within = (self._forecast(player, reach) or 0.0) + aged(player, change, 0, reach)
        return aged(player, within, reach, later)

    def _forecast(self, player: Player, later: int) -> float | None:
        if later not in self._forecasts:
            frame = forecast(self._history, self._method, self._ahead + later)
            keys = zip(frame.id.tolist(), frame.side.tolist(), strict=True)
            self._forecasts[later] = dict(zip(keys, frame.war.tolist(), strict=True))
        wars = [self._forecasts[later].get((player.id, side_name(side.positions))) for side in player.sides]
        return None if None in wars else float(sum(filter(None, wars)))
