"""What the market looks at in a free agent: his forecast, age and role, and his last three seasons."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from engine.model.player import DEFAULT_AGE, Player
from projections.baseball.forecast import History

Features = Mapping[str, np.ndarray]

# Few free agents are younger or older, so a man beyond these is priced as if he were at them.
_YOUNGEST, _OLDEST = 26, 42
# About the league's runs an inning, and the innings that a pitcher's own rate is regressed with.
_RUNS, _PRIOR_INNINGS = 0.48, 36

_FORECAST = ("star_war", "log_war", "relief_war", "starter_war", "young_war", "not_old")
_ROLE = ("age", "relief", "starter", "catcher")
_WORKLOAD = (
    "war_1", "war_2", "war_3", "time_1", "time_2", "time_3", "relief_games", "starts", "saves", "finishes",
    "experience", "rate", "interrupted",
)  # fmt: skip
_BOX_SCORE = ("runs_saved_1", "runs_saved_2", "home_runs", "batting_1", "batting_2", "all_star", "strikeouts")

# The inputs to his annual value, by what is known of him. Files of WAR give no box scores.
VALUE_INPUTS = {
    "box-scores": (*_FORECAST, *_ROLE, *_WORKLOAD, *_BOX_SCORE),
    "war-only": (*_FORECAST, *_ROLE, *_WORKLOAD),
    "stale": (*_FORECAST, *_ROLE, *_WORKLOAD),
    "no-record": (*_FORECAST, *_ROLE),
}
# Those that hold his last season.
FRESH = ("box-scores", "war-only")
# More of any other input never lowers his price.
EITHER_SIGN = _ROLE


def recent_seasons(history: History) -> pd.DataFrame:
    """The inputs from the record, by id, for everyone who played in the last three seasons."""
    rows = history.seasons[history.seasons.season >= history.season - 4]
    hitter = rows.side == "bat"
    innings = rows.playing_time.where(~hitter, 0)
    counts = pd.DataFrame(
        {
            "war": rows.war,
            "time": rows.playing_time / np.where(hitter, 600, 180),
            "innings": innings,
            "runs_saved": _RUNS * innings - rows.R.where(~hitter),
            **{name: rows[name].where(~hitter) for name in ("G", "GS", "GF", "SV", "SO")},
            **{name: rows[name].where(hitter) for name in ("HR", "batting")},
        }
    ).div(rows.schedule, axis=0)
    totals = counts.groupby([rows.season, rows.id]).sum()
    totals = totals.join(rows.groupby(["season", "id"])[["all_star", "stints"]].max()).fillna(0)
    ids = pd.Index(rows.id[rows.season >= history.season - 3].unique())
    schedules = rows.groupby("season").schedule.mean()

    seasons: list[pd.DataFrame] = []
    for season in range(history.season - 4, history.season):
        year = totals.loc[season].reindex(ids, fill_value=0)
        if seasons and schedules[season] < 0.95:
            # A short season, prorated, is mostly noise, so the one before makes up part of it.
            share, before = schedules[season] ** 0.5, seasons[-1]
            honours = year.all_star if year.all_star.any() else before.all_star
            year = (share * year + (1 - share) * before).assign(all_star=honours, stints=year.stints)
        seasons.append(year)
    third, second, last = seasons[1:]
    recent = {1: last, 2: second, 3: third}
    blend = last + 0.6 * second + 0.35 * third
    return pd.DataFrame(
        {
            **{f"war_{ago}": _tempered(year.war.clip(lower=0) / 2) for ago, year in recent.items()},
            **{f"time_{ago}": year.time for ago, year in recent.items()},
            **{f"batting_{ago}": _tempered(recent[ago].batting / 20) for ago in (1, 2)},
            **{
                f"runs_saved_{ago}": _tempered(
                    10 * recent[ago].runs_saved / (recent[ago].innings + _PRIOR_INNINGS)
                )
                for ago in (1, 2)
            },
            "relief_games": (last.G - last.GS) / 65,
            "starts": last.GS / 32,
            "saves": last.SV / 40,
            "finishes": (last.GF + second.GF / 2) / 50,
            "home_runs": last.HR / 30,
            "strikeouts": 2 * blend.SO / (blend.innings + _PRIOR_INNINGS),
            "rate": (blend.war / (blend.time + 0.4)).clip(lower=0) / 2,
            "interrupted": (1 - last.time).clip(lower=0) * second.war.clip(lower=0) / 2,
            "all_star": np.sqrt(last.all_star + second.all_star + third.all_star),
            "experience": rows.groupby("id").experience.max().reindex(ids).fillna(0).clip(6, 14) / 4,
            "was_traded": last.stints > 1,
        },
        dtype=float,
    )


def _tempered(values: ArrayLike, reach: float = 1.5) -> Any:
    """Nearly as they are up to ``reach``. Beyond it few deals are on record, so they count for less and less."""
    return reach * np.arcsinh(np.divide(values, reach))


def describe(players: Sequence[Player], recent: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each input for each player. ``has_record`` tells whose inputs from ``recent`` mean anything."""
    rows = np.array([recent.index.get_loc(p.id) if p.id in recent.index else -1 for p in players], dtype=int)
    record = np.where(rows >= 0, recent.to_numpy()[rows].T, 0.0)
    war = np.maximum([player.priced_war for player in players], 0.0)
    age = np.clip([player.age or DEFAULT_AGE for player in players], _YOUNGEST, _OLDEST)
    position = np.array([player.positions[0] for player in players], dtype=str)
    log_war = np.log1p(2 * war)
    return {
        **dict(zip(recent.columns.tolist(), record, strict=True)),
        "has_record": rows >= 0,
        "years_old": age,
        "war": war,
        "star_war": _tempered(war, 4),
        "log_war": log_war,
        "starter_war": log_war * (position == "SP"),
        "young_war": log_war * np.maximum(32 - age, 0) / 4,
        "relief_war": log_war * (position == "RP"),
        "age": (age - 32) / 4,
        "not_old": -np.maximum(age - 35, 0) / 4,
        "relief": 1.0 * (position == "RP"),
        "starter": 1.0 * (position == "SP"),
        "catcher": 1.0 * (position == "C"),
    }


def value_design(features: Features, knowledge: str) -> np.ndarray:
    """The intercept, then ``VALUE_INPUTS[knowledge]``."""
    return np.column_stack(
        [np.ones(len(features["war"])), *(features[name] for name in VALUE_INPUTS[knowledge])]
    )


def term_design(features: Features, knowledge: str, premium: np.ndarray) -> np.ndarray:
    """The inputs to his term. ``premium`` is the estimate of his annual value."""
    size, age = np.log(premium + 0.05), features["age"]
    columns = [np.ones(len(size)), size, age, np.maximum(age, 0), age * size, features["log_war"]]
    columns += [features[name] for name in ("relief", "starter", "catcher")]
    if knowledge != "no-record":
        columns += [np.arcsinh(2 * features["war_1"]), features["time_1"], features["relief_games"]]
    return np.column_stack(columns)


def offer_design(premium: np.ndarray) -> np.ndarray:
    """The inputs to his chance of a qualifying offer."""
    return np.column_stack([np.ones(len(premium)), np.log(premium + 0.05)])
