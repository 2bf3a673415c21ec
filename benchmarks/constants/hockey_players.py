"""The hockey forecast's constants: how rates are shrunk and valued, their spread, ageing, and newcomers."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy import optimize

from benchmarks.constants.fitting import knot_weights, refit, refits, regress, regress_variance, span
from benchmarks.harness import Row
from benchmarks.support.hockey_clubs import TUNING_SEASONS, sources
from engine.sports.hockey import GAMES, GOALS_PER_WIN, ROLES, games_played
from projections.hockey.ageing import _GOALIE_AGEING, _SKATER_AGEING, _VARIANCE
from projections.hockey.cap_hits import read_contracts
from projections.hockey.forecast import (
    _GOALIE_RATES,
    _ON_ICE,
    _OWN_CHANCES,
    _ROLE_CREDIT,
    _SKATER_RATES,
    _WEIGHTS,
    ages,
    forecast,
    war_as_played,
)
from projections.hockey.offseason import (
    _DRAFT_YEAR_AGE,
    _ROOKIE_MINUTES,
    _ROOKIE_WAR,
    _TOP_PICK_MINUTES,
    _TOP_PICK_WAR,
    load_winter,
)
from projections.hockey.people import read_people
from projections.hockey.prices import GIVEN_HIS_PAY, ON_A_NEW_CLUB, part_of_a_season, share_of_cap
from projections.hockey.season_totals import read_goalies, read_skaters

_SEASONS = range(2016, 2023)
# A short season would understate a season's spread and its minutes.
_FULL_SEASONS = [season for season in _SEASONS if games_played(season) == GAMES]
_FULL_DATA = f"{span(_SEASONS)}, full seasons"


def run() -> list[Row]:
    files = sources()
    skaters, goalies = read_skaters(files.skaters), read_goalies(files.goalies)
    born = read_people(files.biographies).born
    forecasts = pd.concat(
        {year: forecast(skaters, goalies, born, year) for year in _SEASONS}, names=["season", "id"]
    )
    forecasts = pd.concat(
        {year: _with_pay(forecasts.loc[year], year) for year in _SEASONS}, names=["season", "id"]
    )
    real = _with_war(pd.concat([skaters, goalies]).set_index(["season", "id"]), forecasts)
    return [
        *_shrinkage(real),
        *_values(forecasts, real),
        *_pay(forecasts, real),
        *_spread(forecasts, real),
        *_ageing(forecasts),
        *_newcomers(real),
        *_top_picks(real, born),
        *_free_agents(real),
        *_supply(real),
    ]


def _with_pay(players: pd.DataFrame, season: int) -> pd.DataFrame:
    """``pay`` is as the correction counts it. A man whom no file prices is taken to be at the minimum."""
    priced = players.join(read_contracts(sources().cap_hits, season, players))
    return players.assign(pay=(share_of_cap(priced, season) * part_of_a_season(priced)).fillna(0.0))


def _with_war(real: pd.DataFrame, forecasts: pd.DataFrame) -> pd.DataFrame:
    """Values each real season by the formula and the replacement level that its forecast used."""
    levels = forecasts.groupby(["season", "group"]).replacement.first()
    replacement = real.join(levels, on=["season", "group"]).replacement
    return real.assign(
        war=war_as_played(real, replacement),
        xg_at_usual_quality=real.shots * real.usual_xg / real.usual_shots,
    )


def _rate_error(real: pd.DataFrame, count: str, per: str) -> Callable[[float, Sequence[float]], float]:
    """The squared error of a rate's shrunk record in the next season, given a ballast and seasons' weights."""
    real = real[real[count].notna() & (real[per] > 0)].query(f"season <= {_SEASONS[-1]}")
    totals = real.groupby("group")[[count, per]].transform("sum")
    table = pd.DataFrame({"above": real[count] - real[per] * totals[count] / totals[per], "per": real[per]})
    now = table.query(f"season >= {_SEASONS[0]}")
    seasons, ids = (now.index.get_level_values(level) for level in ("season", "id"))
    earlier = np.dstack([
        table.reindex(pd.MultiIndex.from_arrays([seasons - lag, ids]), fill_value=0)
        for lag in range(1, len(_WEIGHTS) + 1)
    ])  # fmt: skip

    def error(ballast: float, weights: Sequence[float]) -> float:
        above, chances = (earlier @ np.asarray(weights)).T
        return float(np.average((now.above / now.per - above / (chances + ballast)) ** 2, weights=now.per))

    return error


def _shrinkage(real: pd.DataFrame) -> list[Row]:
    """The ballasts and the seasons' weights that together best foretell the next season's rates."""
    rates = _SKATER_RATES | _GOALIE_RATES
    errors = [_rate_error(real, rate.count, rate.per) for rate in rates.values()]
    shipped = [*(rate.ballast for rate in rates.values()), *_WEIGHTS[1:]]

    def loss(logs: np.ndarray) -> float:
        ballasts, weights = np.exp(logs[: len(rates)]), [_WEIGHTS[0], *np.exp(logs[len(rates) :])]
        # In logarithms each rate counts alike, whatever its unit.
        return sum(np.log(error(ballast, weights)) for error, ballast in zip(errors, ballasts, strict=True))

    fitted = np.exp(optimize.minimize(loss, np.log(shipped)).x)
    names = [*(f"ballast, {name}" for name in rates), "season _WEIGHTS, second", "season _WEIGHTS, third"]
    return [refit(*row, span(_SEASONS)) for row in zip(names, shipped, fitted, strict=True)]


def _values(forecasts: pd.DataFrame, real: pd.DataFrame) -> list[Row]:
    """Clubs' goal differences, regressed on each part of their players' forecasts in the minutes played."""
    played = real.query(f"{_SEASONS[0]} <= season <= {_SEASONS[-1]}")
    players = forecasts.reindex(played.index)
    xg = players.opportunity * players.volume * players.quality
    finishing, chances = xg * (players.multiplier - 1), xg - players.opportunity
    on_ice = players.offence + players.defence
    credit = players.rate - finishing - _OWN_CHANCES * chances - _ON_ICE * on_ice
    roles = {group: credit * (players.group == group) / shipped for group, shipped in _ROLE_CREDIT.items()}
    controls = {"finishing": finishing, "saving": players.saving, "newcomer": players.rate.isna()}
    parts = pd.DataFrame({"chances": chances, "on_ice": on_ice, **roles, **controls}).astype(float)
    clubs = (
        parts.mul(played.minutes, axis=0)
        .set_index(played.team, append=True)
        .groupby(["season", "team"])
        .sum()
    )
    clubs = clubs.assign(difference=played.margin.groupby(["season", played.team]).sum()).dropna()
    clubs -= clubs.groupby("season").transform("mean")
    fit = regress(clubs.drop(columns="difference"), clubs.difference)
    names = ["_OWN_CHANCES", "_ON_ICE", *(f"_ROLE_CREDIT, {group}" for group in _ROLE_CREDIT)]
    return refits(names, [_OWN_CHANCES, _ON_ICE, *_ROLE_CREDIT.values()], fit, span(_SEASONS))


def _pay(forecasts: pd.DataFrame, real: pd.DataFrame) -> list[Row]:
    """Clubs' goal differences, regressed on their players' forecasts and their pay, in the minutes played."""
    seasons = {}
    for season in _SEASONS:
        players, played = forecasts.loc[season], real.loc[season]
        rates = players[["war", "pay"]].div(players.minutes, axis=0).reindex(played.index)
        parts = rates.assign(newcomer=rates.war.isna()).mul(played.minutes, axis=0).astype(float)
        clubs = parts.assign(wins=played.margin / GOALS_PER_WIN).groupby(played.team).sum()
        seasons[season] = (clubs - clubs.mean()) * GAMES / games_played(season)
    clubs = pd.concat(seasons)
    names = [f"GIVEN_HIS_PAY, {term}" for term in ("forecast", "price")]
    return refits(names, GIVEN_HIS_PAY, regress(clubs.drop(columns="wins"), clubs.wins), span(_SEASONS))


def _spread(forecasts: pd.DataFrame, real: pd.DataFrame) -> list[Row]:
    cases = forecasts.loc[_FULL_SEASONS].join(real.war.rename("real"), how="inner")
    rows = []
    for group, shipped in _VARIANCE.items():
        own = cases[cases.group == group]
        design = np.column_stack([own.minutes / 1000, own.war.clip(lower=0)])
        names = [f"_VARIANCE, {group}, per {term}" for term in ("1,000 minutes", "WAR")]
        rows += refits(names, shipped, regress_variance(design, (own.real - own.war) ** 2), _FULL_DATA)
    return rows


def _ageing(forecasts: pd.DataFrame) -> list[Row]:
    """Next winter's forecast of last season's players, regressed on this winter's. It is 0 for one who dropped out."""
    forecasts = forecasts.assign(war=forecasts[["war", "pay"]] @ GIVEN_HIS_PAY)
    later = forecasts.reset_index().query("last_season == season - 1")
    later = later.assign(season=later.season - 1).set_index(["season", "id"]).war.rename("later")
    cases = forecasts.query(f"last_season == season - 1 and season < {_SEASONS[-1]}").join(later)
    cases = cases.fillna({"later": 0.0}).dropna(subset="age")
    rows = []
    for name, own, (knot_ages, kept, added) in (
        ("_SKATER_AGEING", cases[cases.group != "G"], _SKATER_AGEING),
        ("_GOALIE_AGEING", cases[cases.group == "G"], _GOALIE_AGEING),
    ):
        knots = knot_weights(own.age, knot_ages)
        fit = regress(np.hstack([knots * own[["war"]].to_numpy(), knots]), own.later)
        names = [f"{name}, {term} at {age}" for term in ("kept", "added") for age in knot_ages]
        rows += refits(names, [*kept, *added], fit, span(_SEASONS))
    return rows


def _newcomers(real: pd.DataFrame) -> list[Row]:
    seasons = []
    for season in TUNING_SEASONS:
        ids = load_winter(sources(), season).players.query("is_rookie and not is_top_pick").index
        seasons.append(real.loc[season].loc[ids, ["war", "minutes"]] * GAMES / games_played(season))
    rookies, data = pd.concat(seasons), ", ".join(map(str, TUNING_SEASONS))
    return [
        refit("_ROOKIE_WAR", _ROOKIE_WAR, rookies.war.mean(), data, rookies.war.sem()),
        refit("_ROOKIE_MINUTES", _ROOKIE_MINUTES, rookies.minutes.mean(), data, rookies.minutes.sem()),
    ]


def _top_picks(real: pd.DataFrame, born: pd.Series) -> list[Row]:
    seasons = []
    for season in _SEASONS:
        stayed = real.loc[season].query("games >= 10")
        stayed = stayed[ages(born, stayed.index, season) < _DRAFT_YEAR_AGE]
        seasons.append(stayed[["war", "minutes"]] * GAMES / games_played(season))
    picks, data = pd.concat(seasons), span(_SEASONS)
    return [
        refit("_TOP_PICK_WAR", _TOP_PICK_WAR, picks.war.mean(), data, picks.war.sem()),
        refit("_TOP_PICK_MINUTES", _TOP_PICK_MINUTES, picks.minutes.mean(), data, picks.minutes.sem()),
    ]


def _free_agents(real: pd.DataFrame) -> list[Row]:
    """What those who changed club gave, by their forecasts and their prices."""
    seasons = []
    for season in TUNING_SEASONS:
        signed = load_winter(sources(), season).players.query("is_on_market and not is_estimate")
        gave = real.loc[season].war * GAMES / games_played(season)
        seasons.append(
            signed[["uncorrected_war"]].assign(share=share_of_cap(signed, season), gave=gave).dropna()
        )
    cases = pd.concat(seasons).assign(level=1.0)
    fit = regress(cases[["level", "uncorrected_war", "share"]], cases.gave)
    names = [f"ON_A_NEW_CLUB, {term}" for term in ("level", "forecast", "price")]
    return refits(names, ON_A_NEW_CLUB, fit, ", ".join(map(str, TUNING_SEASONS)))


def _supply(real: pd.DataFrame) -> list[Row]:
    """The minutes that a club has to give at one forward position, on defence and in goal."""
    played = real.loc[_FULL_SEASONS]
    minutes = played.groupby("group").minutes.sum() / played.groupby("season").team.nunique().sum()
    measured = {"C": minutes["F"] / 3, "D": minutes["D"], "G": minutes["G"]}
    return [
        refit(f"ROLES, {role.name}", role.supply, measured[role.name], _FULL_DATA)
        for role in ROLES
        if role.name in measured
    ]
