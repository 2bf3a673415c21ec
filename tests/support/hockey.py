"""Simulated hockey in the layouts of the real files."""

import numpy as np
import pandas as pd
from scipy.special import expit

CLUBS = ("AAA", "BBB", "CCC", "DDD", "EEE", "FFF")
_TYPES = {"wrist": "WRIST", "snap": "SNAP", "slap": "SLAP", "backhand": "BACK", "tip-in": "TIP"}
_EVENTS = {"faceoff": "FAC", "hit": "HIT", "shot-on-goal": "SHOT", "blocked-shot": "BLOCK"}
_OUTCOMES = {"goal": "GOAL", "missed-shot": "MISS", "shot-on-goal": "SHOT"}


def shooters(num_shooters, constant, seed):
    """Shooters' seasons whose true regression constant is ``constant``: labels, goals, chances and talents."""
    rng = np.random.default_rng(seed)
    shooter = np.repeat(np.arange(num_shooters), rng.integers(30, 400, num_shooters))
    chance = rng.beta(1.2, 14, len(shooter))
    variance = (chance * (1 - chance)).mean() / chance.mean() ** 2 / constant
    talent = rng.gamma(1 / variance, variance, num_shooters)
    return shooter, (rng.random(len(shooter)) < chance * talent[shooter]).astype(int), chance, talent


def nhl_shots(seasons=(2018, 2019, 2020), num_games=40, seed=0):
    """The flat layout, with each attempt's true ``chance`` beside it. Shooters 101, 201, ... are the best."""
    rng = np.random.default_rng(seed)
    per_game = 80
    size = len(seasons) * num_games * per_game
    game = np.arange(size) // per_game
    season, number = np.array(seasons)[game // num_games], game % num_games
    home = number % len(CLUBS)
    away = (home + 1 + number // len(CLUBS) % (len(CLUBS) - 1)) % len(CLUBS)
    is_home = rng.random(size) < 0.5
    ours, theirs = np.where(is_home, home, away) + 1, np.where(is_home, away, home) + 1
    shirt = rng.integers(1, 9, size)
    seconds = np.sort(rng.integers(0, 3600, (size // per_game, per_game))).ravel()
    sign = np.where(is_home == (seconds // 1200 == 1), 1, -1)
    x = np.maximum(88 - rng.gamma(2, 14, size), -60).round()
    y = rng.normal(0, 14, size).clip(-40, 40).round()
    since, is_power_play = np.minimum(rng.integers(1, 40, size), seconds % 1200), rng.random(size) < 0.15
    odds = -0.9 - 0.065 * np.hypot(89 - x, y) + 0.8 * (since < 3) + 0.4 * is_power_play
    chance = expit(odds + np.select([shirt == 1, shirt == 2], [0.7, -0.7]))
    goal = rng.random(size) < chance
    scores = [
        pd.Series(goal & (is_home == side)).groupby(game).cumsum() - (goal & (is_home == side))
        for side in (True, False)
    ]
    first_day = pd.to_datetime(pd.Series(season).astype(str) + "-10-01")
    return pd.DataFrame({
        "gameId": season * 1_000_000 + 20_001 + number,
        "season": season * 10_001 + 1,
        "gameDate": (first_day + pd.to_timedelta(number, "D")).dt.strftime("%Y-%m-%d"),
        "sortOrder": np.arange(size) % per_game,
        "period": seconds // 1200 + 1,
        "gameSeconds": seconds,
        "situationCode": np.select([~is_power_play, is_home], ["1551", "1451"], "1541"),
        "eventOwnerTeamId": ours,
        "teamAbbrev": np.array(CLUBS)[ours - 1],
        "isHome": is_home.astype(int),
        "shooterId": 100 * ours + shirt,
        "shooterName": [f"Shooter {id_}" for id_ in 100 * ours + shirt],
        "positionCode": np.where(shirt > 6, "D", "C"),
        "goalieInNetId": 100 * theirs + 30,
        "xCoord": (x * sign).astype(int),
        "yCoord": (y * sign).astype(int),
        "attackSign": sign,
        "shotType": rng.choice(list(_TYPES), size),
        "homeScoreBefore": scores[0],
        "awayScoreBefore": scores[1],
        "prevTypeDescKey": rng.choice(list(_EVENTS), size),
        "prevEventOwnerTeamId": np.where(rng.random(size) < 0.6, ours, theirs),
        "prevXCoord": rng.integers(-9, 10, size) * 10,
        "prevYCoord": rng.integers(-4, 5, size) * 10,
        "prevGameSeconds": seconds - since,
        "typeDescKey": np.select([goal, rng.random(size) < 0.3], ["goal", "missed-shot"], "shot-on-goal"),
        "goal": goal.astype(int),
        "chance": chance,
    })  # fmt: skip


def as_moneypuck(flat):
    """The same attempts under MoneyPuck's headings, with some of its columns that give the outcome away."""
    code, x = flat.situationCode, flat.xCoord * flat.attackSign
    last_is_home = (flat.prevEventOwnerTeamId == flat.eventOwnerTeamId) == (flat.isHome == 1)
    return pd.DataFrame({
        "shotID": np.arange(len(flat)),
        "season": flat.season // 10_000,
        "game_id": flat.gameId % 1_000_000,
        "id": flat.sortOrder,
        "time": flat.gameSeconds,
        "timeSinceLastEvent": flat.gameSeconds - flat.prevGameSeconds,
        "timeUntilNextEvent": 1 - flat.goal,
        "period": flat.period,
        "team": np.where(flat.isHome, "HOME", "AWAY"),
        "event": flat.typeDescKey.map(_OUTCOMES),
        "goal": flat.goal,
        "shotGoalieFroze": 1 - flat.goal,
        "homeTeamGoals": flat.homeScoreBefore,
        "awayTeamGoals": flat.awayScoreBefore,
        "xCord": flat.xCoord,
        "yCord": flat.yCoord,
        "xCordAdjusted": flat.xCoord.abs(),
        "shotDistance": np.hypot(89 - x, flat.yCoord).round(6),
        "shotType": flat.shotType.map(_TYPES),
        "lastEventxCord": flat.prevXCoord,
        "lastEventyCord": flat.prevYCoord,
        "lastEventCategory": flat.prevTypeDescKey.map(_EVENTS),
        "lastEventTeam": np.where(last_is_home, "HOME", "AWAY"),
        "homeEmptyNet": (code.str[3] == "0").astype(int),
        "awayEmptyNet": (code.str[0] == "0").astype(int),
        "homeSkatersOnIce": code.str[2].astype(int),
        "awaySkatersOnIce": code.str[1].astype(int),
        "playerPositionThatDidEvent": flat.positionCode,
        "goalieIdForShot": flat.goalieInNetId,
        "shooterPlayerId": flat.shooterId.astype(float),
        "shooterName": flat.shooterName,
        "xGoal": flat.goal,
        "isHomeTeam": flat.isHome.astype(float),
        "teamCode": flat.teamAbbrev,
    })  # fmt: skip


def league(seasons=range(2019, 2024), seed=0):
    """MoneyPuck's skaters.csv and goalies.csv, and cap hits. In each club a lower shirt is a better player."""
    rng = np.random.default_rng(seed)
    skaters, goalies, cap_hits = [], [], []
    for season in seasons:
        for number, club in enumerate(CLUBS, 1):
            for shirt in range(1, 35):
                who = {"playerId": 100 * number + shirt, "season": season, "name": f"{club} {shirt}"}
                rank = (
                    (shirt - 1) / 18 if shirt <= 18 else (shirt - 19) / 11 if shirt < 30 else (shirt - 30) / 3
                )
                cap_hit = round(800_000 + 7e6 * max(1 - rank, 0) ** 2, -4)
                cap_hits.append(who | {"Cap_Hit": cap_hit, "Start": "2019-20", "End": "2025-26"})
                who |= {"team": club, "games_played": 70}
                if shirt >= 30:
                    seconds, expected = 200_000 * 0.4 ** (shirt - 30), 160 * 0.4 ** (shirt - 30)
                    goals = rng.poisson(expected * (0.9 + 0.2 * rank))
                    row = {"icetime": seconds, "xGoals": expected, "goals": goals}
                    goalies += [who | row | {"situation": situation} for situation in ("all", "5on5")]
                    continue
                position = "D" if shirt > 18 else "CLR"[shirt % 3]
                for situation, share in (("5on5", 0.9), ("5on4", 0.1), ("all", 1.0)):
                    hours = share * (26 - 18 * rank) * rng.uniform(0.9, 1.1)
                    shots = rng.poisson(hours * (14 - 7 * rank))
                    xg = shots * (0.04 if position == "D" else 0.09)
                    skaters.append(who | {
                        "position": position, "situation": situation, "icetime": 3600 * hours,
                        "timeOnBench": 3600 * (70 * share - hours), "I_F_unblockedShotAttempts": shots,
                        "I_F_xGoals": xg, "I_F_goals": rng.poisson(xg * (1.2 - 0.4 * rank)),
                        "faceoffsWon": 20 * hours * (position == "C"), "faceoffsLost": 1,
                        "OnIce_F_xGoals": hours * rng.normal(3 - rank, 0.1),
                        "OnIce_A_xGoals": hours * rng.normal(2.6, 0.1),
                        "OffIce_F_xGoals": 2.6 * (70 * share - hours),
                        "OffIce_A_xGoals": 2.6 * (70 * share - hours),
                    })  # fmt: skip
    return pd.DataFrame(skaters), pd.DataFrame(goalies), pd.DataFrame(cap_hits)
