"""Next season's value of every skater and goalie, in goals and then wins above replacement.

Each rate is a weighted record of three seasons, shrunk, and then corrected for role and age by a regression
on the seasons before the one that is forecast.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.model.errors import InputError
from engine.sports.hockey import GAMES, GOALS_PER_WIN, POSITIONS, WINGS, games_played
from projections.hockey.ageing import USUAL_AGE, war_spread
from projections.hockey.seasons import season_label
from projections.hockey.xg.multipliers import regressed
from projections.hockey.xg.reliability import PAPER_DEFENCEMEN

LEAST_SEASONS = 3

# Rounded from a regression of clubs' goal differences, 2016-17 to 2022-23, on their players' forecasts. Shot
# counts flatter those who are sheltered, so each minute a game that a coach gives is worth goals per 60 too.
_OWN_CHANCES, _ON_ICE = 0.25, 1.5
_ROLE_CREDIT = {"F": 0.05, "D": 0.03}
_USUAL_ROLE = {"F": 15.0, "D": 20.0}

_WEIGHTS = (1.0, 0.6, 0.35)
_ROSTER_PLACES = {"F": 13, "D": 7, "G": 2}
# The forwards' constant is measured on shots up to 2022-23. The defencemen's cannot be pinned down.
_FINISHING = {"F": 460.0, "D": PAPER_DEFENCEMEN}
_CENTRE_FACEOFFS = 0.25  # a minute; centres take about 0.7
_LEAST_EXAMPLES = 50
_TIME_LIMITS = {"F": POSITIONS[0], "D": POSITIONS[-2], "G": POSITIONS[-1]}


@dataclass(frozen=True, slots=True)
class _Rate:
    """``count`` over ``per``, shrunk by ``ballast`` of the latter."""

    count: str
    per: str
    ballast: float


_SKATER_RATES = {
    "volume": _Rate("shots", "usual_shots", 25),
    "quality": _Rate("xg", "xg_at_usual_quality", 3),
    "opportunity": _Rate("usual_xg", "minutes", 200),
    "offence": _Rate("offence", "minutes", 700),
    "defence": _Rate("defence", "minutes", 900),
}
_GOALIE_RATES = {"saving": _Rate("saved", "minutes", 6000)}


def ages(born: pd.Series, ids: pd.Index, season: int) -> pd.Series:
    """On the first of February, as the NHL counts it."""
    return (pd.Timestamp(season + 1, 2, 1) - born.reindex(ids)).dt.days / 365.25


def _records(past: pd.DataFrame, season: int, born: pd.Series) -> pd.DataFrame:
    """What is known of each player who played in the three seasons before this one."""
    window = past[past.season.between(season - len(_WEIGHTS), season - 1)]
    ago = season - window.season
    counts = window.select_dtypes("number").drop(columns=["season", "id"])
    weighted = counts.mul(ago.map(dict(enumerate(_WEIGHTS, 1))), axis=0).groupby(window.id).sum()
    last = window.groupby("id").last()
    full_time = window.full_time.groupby([window.id, ago]).sum().unstack().reindex(columns=[1, 2]).fillna(0.0)
    plain = counts.groupby(window.id).sum().add_prefix("total_")
    return pd.concat([weighted, plain, last[["name", "team", "position"]]], axis=1).assign(
        last_season=last.season,
        last_time=full_time[1],
        earlier_time=full_time[2],
        role=(last.minutes + weighted.minutes) / (last.games + weighted.games),
        age=ages(born, last.index, season),
    )


def _predicted(
    examples: pd.DataFrame, outcome: pd.Series, weights: pd.Series, now: pd.DataFrame
) -> pd.Series:
    """Weighted least squares."""
    root = np.sqrt(weights.to_numpy())
    terms = np.linalg.lstsq(examples.to_numpy() * root[:, None], outcome.to_numpy() * root)[0]
    return now @ terms


def _terms(records: pd.DataFrame, **more: pd.Series) -> pd.DataFrame:
    age = records.age.fillna(USUAL_AGE)
    youth, decline = (25 - age).clip(lower=0), (age - 28).clip(lower=0)
    return pd.DataFrame({"level": 1.0, "youth": youth, "decline": decline, **more})


def forecast_group(
    rows: pd.DataFrame, season: int, born: pd.Series, group: str, finishing: Mapping[str, float] | None = None
) -> pd.DataFrame:
    """The rates and minutes of the forwards, the defencemen or the goalies."""
    past = rows[(rows.season < season) & (rows.group == group)]
    past = past.assign(full_time=past.minutes * GAMES / past.season.map(games_played))
    if group != "G":
        past["xg_at_usual_quality"] = past.shots * past.usual_xg / past.usual_shots
    later = sorted(set(past.season) & set(past.season + 1))
    if len(later) < LEAST_SEASONS - 1 or season - 1 not in later:
        raise InputError(
            f"A forecast for {season_label(season)} needs the {'goalies' if group == 'G' else 'skaters'} of "
            f"the {LEAST_SEASONS} seasons before it, from {season_label(season - LEAST_SEASONS)}. Add them."
        )
    now, before = (
        _records(past, season, born),
        pd.concat({year: _records(past, year, born) for year in later}),
    )
    before, after = before.align(past.set_index(["season", "id"]).rename_axis([None, "id"]), "inner", axis=0)
    if len(before) < _LEAST_EXAMPLES:
        raise InputError("There are too few players to learn from. Give the whole league's seasons.")

    rates = {}
    for name, rate in (_GOALIE_RATES if group == "G" else _SKATER_RATES).items():
        average = past[rate.count].sum() / past[rate.per].sum()

        def terms(records: pd.DataFrame, rate: _Rate = rate, average: float = average) -> pd.DataFrame:
            shrunk = (records[rate.count] + rate.ballast * average) / (records[rate.per] + rate.ballast)
            role = records.last_time if group == "G" else records.role
            return _terms(records, shrunk=shrunk, role=role)

        outcome = (after[rate.count] / after[rate.per]).fillna(0.0)
        rates[name] = _predicted(terms(before), outcome, after[rate.per], terms(now))

    def time_terms(records: pd.DataFrame) -> pd.DataFrame:
        return _terms(records, last=records.last_time, earlier=records.earlier_time, role=records.role)

    time = _predicted(time_terms(before), after.full_time, after.full_time * 0 + 1, time_terms(now))
    limits = _TIME_LIMITS[group]
    forecast = now[["name", "team", "last_season", "age"]].assign(
        group=group, minutes=time.clip(limits.least_time, 0.95 * limits.most_time), **rates
    )
    if group == "G":
        return forecast.assign(positions=[("G",)] * len(now), rate=forecast.saving)
    # Finishing is set against the position's, since MoneyPuck's chances do not know who shoots.
    ratio = (now.total_goals / now.total_xg / (now.total_goals.sum() / now.total_xg.sum())).fillna(1.0)
    multiplier = regressed(ratio, now.total_shots, (finishing or _FINISHING)[group])
    xg = forecast.opportunity * forecast.volume * forecast.quality
    per_minute = forecast.assign(goals=xg * multiplier, xg=xg, usual_xg=forecast.opportunity, role=now.role)
    return forecast.assign(
        positions=list(map(positions_of, now.position, now.faceoffs >= _CENTRE_FACEOFFS * now.minutes)),
        multiplier=multiplier,
        goals=per_minute.goals * forecast.minutes,
        goals_per_attempt=multiplier * forecast.quality * now.total_usual_xg / now.total_usual_shots,
        rate=goals_above_average(per_minute, group),
    )


def goals_above_average(skaters: pd.DataFrame, group: str) -> pd.Series:
    """A minute's worth, from ``role`` (minutes a game) and the other columns' rates per minute."""
    finishing, chances = skaters.goals - skaters.xg, skaters.xg - skaters.usual_xg
    trust = _ROLE_CREDIT[group] * (skaters.role - _USUAL_ROLE[group]) / 60
    return finishing + _OWN_CHANCES * chances + _ON_ICE * (skaters.offence + skaters.defence) + trust


def war_as_played(seasons: pd.DataFrame, replacement: pd.Series) -> pd.Series:
    """The WAR of skaters' and goalies' real seasons, by the forecasts' formula. ``replacement`` is each row's rate."""
    rates = seasons[["goals", "xg", "usual_xg", "offence", "defence", "saved"]].div(seasons.minutes, axis=0)
    rates["role"], rate = seasons.minutes / seasons.games, rates.saved
    for group in _ROLE_CREDIT:
        rate = rate.mask(seasons.group == group, goals_above_average(rates, group))
    return (rate - replacement) * seasons.minutes / GOALS_PER_WIN


def positions_of(listed: str, takes_faceoffs: bool) -> tuple[str, ...]:
    """Half of all forwards are listed at centre. Those who take the faceoffs play there."""
    if listed == "D":
        return ("D",)
    if takes_faceoffs:
        return ("C",)
    return {"L": ("LW",), "R": ("RW",)}.get(listed, WINGS)


def _above_replacement(forecast: pd.DataFrame, season: int, group: str) -> pd.DataFrame:
    """Replacement level is the forecast for last season's players who would not make any club's roster."""
    active = forecast[forecast.last_season == season - 1].sort_values("minutes", ascending=False)
    places = min(_ROSTER_PLACES[group] * active.team.nunique(), int(0.9 * len(active)))
    replacement = active.rate.iloc[places:].mean()
    goals = (forecast.rate - replacement) * forecast.minutes
    return forecast.assign(replacement=replacement, goals_above_replacement=goals, war=goals / GOALS_PER_WIN)


def forecast(
    skaters: pd.DataFrame,
    goalies: pd.DataFrame,
    born: pd.Series,
    season: int,
    finishing: Mapping[str, float] | None = None,
) -> pd.DataFrame:
    """By id, for those who played in the last three seasons, given that they play in this one.

    Takes the frames of ``read_skaters`` and ``read_goalies``, and birth dates by id. Rates are per minute.
    ``finishing`` has measured regression constants, in place of the usual ones.
    """
    parts = [
        _above_replacement(forecast_group(rows, season, born, group, finishing), season, group)
        for group, rows in (("F", skaters), ("D", skaters), ("G", goalies))
    ]
    # One who moved between forward and defence counts where he played last.
    table = pd.concat(parts).sort_values("last_season", kind="stable")
    table = table[~table.index.duplicated(keep="last")].sort_index()
    return table.assign(war_sd=list(map(war_spread, table.group, table.war, table.minutes)))
