"""Real NHL clubs: what their opening rosters were forecast to give, and the points that they got."""

import numpy as np
import pandas as pd

from benchmarks.harness import shared
from engine.league.state import LeagueState
from engine.model.notes import Journal
from engine.sports.hockey import GAMES, GOALS_PER_WIN, STANDINGS, nhl
from projections.hockey.offseason import Sources, load_winter
from projections.hockey.own_war import with_own_war
from scenarios.sports.hockey.clubs import league_state
from scenarios.sports.hockey.contracts import with_injured_out
from scenarios.sports.hockey.league import BASELINE, CARRY_OVER, abilities
from scenarios.sports.rivals import _strength

CAP_FILES = ("puckpedia", "capfriendly", "spotrac")
# The games of 2021-22 are not in the data.
TUNING_SEASONS = (2018, 2019, 2020, 2022)


def sources(cap_files: tuple[str, ...] = CAP_FILES) -> Sources:
    folder = shared("data/hockey")
    return Sources(
        skaters=(folder / "moneypuck_skaters.parquet",),
        goalies=(folder / "moneypuck_goalies.csv.gz",),
        cap_hits=tuple(folder / f"{name}_cap_hits.csv.gz" for name in cap_files),
        shots=(folder / "nhl_shots.parquet",),
        biographies=(folder / "moneypuck_players.csv.gz",),
    )


def standings() -> pd.DataFrame:
    """Points and goal difference per 82 games, by season and club."""
    games = pd.read_parquet(shared("data/hockey/nhl_games.parquet")).query("gameType == 2")
    sides = []
    for us, them in (("home", "away"), ("away", "home")):
        margin = games[f"{us}TeamScore"] - games[f"{them}TeamScore"]
        points = np.where(margin > 0, 2, games.lastPeriodType != "REG")
        side = {"season": games.season // 10_000, "club": games[f"{us}TeamAbbrev"]}
        sides.append(pd.DataFrame(side | {"points": points, "goal_difference": margin}))
    return pd.concat(sides).groupby(["season", "club"]).mean() * GAMES


def as_it_opened(season: int) -> tuple[LeagueState, dict[str, float]]:
    """The league with each free agent at the club that signed him, and the clubs' abilities."""
    winter, rules = load_winter(sources(), season), nhl(season)
    players = with_own_war(winter.players, (), season, Journal())
    state = with_injured_out(league_state(players, "TOR", season, rules), rules)
    signed = players.club[players.is_on_market].rename(str).to_dict()
    return state.moved(signed, "real signings"), abilities(players, winter.margins)


def opening_rosters(season: int) -> pd.DataFrame:
    """By club: the mean and the spread of its best 23's simulated WAR, and its recent goal difference."""
    state, points = as_it_opened(season)
    wars = {
        club: _strength(sorted(state.at(club), key=lambda player: player.id), nhl(season), "depth").war
        for club in points
    }
    clubs = pd.DataFrame(wars).agg(["mean", "std"]).T.set_axis(["war", "war_sd"], axis=1)
    return clubs.assign(margin=load_winter(sources(), season).margins).fillna(0.0)


def forecast_and_real(seasons: tuple[int, ...]) -> pd.DataFrame:
    """By season and club: ``opening_rosters``, its standing, and its points above the forecast with no league."""
    rosters = {season: opening_rosters(season) for season in seasons}
    clubs = pd.concat(rosters, names=["season", "club"]).join(standings())
    expected = BASELINE + STANDINGS.per_war * clubs.war + 2 * CARRY_OVER * clubs.margin / GOALS_PER_WIN
    return clubs.assign(error=clubs.points - expected)
