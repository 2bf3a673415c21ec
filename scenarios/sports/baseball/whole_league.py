"""A season's league with no club of our own, from the same files that a scenario takes."""

from dataclasses import replace

from engine.league import League
from engine.model.notes import Journal, as_notes
from engine.sports.baseball import mlb
from projections.baseball.offseason.tracking import tracked_winter
from projections.baseball.offseason.winter import Winter
from scenarios.sports.baseball.control import Control
from scenarios.sports.baseball.estimates import Estimates
from scenarios.sports.baseball.joining import Joiner, join
from scenarios.sports.baseball.league import league_to_rate
from scenarios.sports.baseball.own_keys import BaseballKeys
from scenarios.sports.baseball.rivals import with_rosters
from scenarios.sports.baseball.sport import Baseball
from scenarios.sports.sport import Setting


def whole_league(season: int, keys: BaseballKeys) -> League:
    """Every club with the players and forecasts that the files give it. Its notes say what was used."""
    winter, day = tracked_winter(season, keys.sources), keys.as_of
    now = winter.on(day) if day and winter.is_under_way(day) else winter
    joiner = joined(now, keys)
    state, journal = joiner.state, joiner.journal
    league = league_to_rate(winter, None, state, "depth", keys.games, day)
    return replace(with_rosters(league, state, "depth"), notes=as_notes([*journal.notes, *league.notes]))


def joined(winter: Winter, keys: BaseballKeys) -> Joiner:
    """The winter with the files worked in, and its market gone to the clubs that signed them."""
    setting = Setting(mlb(winter.season, "AL"), None, winter.season, None, "depth", 1, True, {})
    control = Control(winter.season, Baseball().later_war, winter.career_war)
    # Odds do not depend on pay, so the notes on prices are not kept.
    estimates = Estimates(winter, control, winter.season, keys, Journal())
    joiner = Joiner(winter, control.later_war, estimates, setting, keys, Journal())
    joiner.state, joiner.has_own_club = joiner.with_market_signed(), False
    joiner.state = join(joiner, None)
    return joiner
