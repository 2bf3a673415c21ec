"""The league in vectorised NumPy, written apart from the kernel: the same games, standings and playoffs.

It works on batches that fit the cache, plays the games in 16 bits, and computes each pairing's chance once. Ties
go by lot.
"""

import numpy as np
from numpy.typing import NDArray

from engine.league import League, LeagueOdds
from engine.league.odds import club_ratings
from engine.league.strength import HOME_WIN_RATE

_BATCH, _SLICE = 4096, 256  # seasons at a time: for the standings, and for the games
_ODDS = ("playoff_odds", "division_odds", "bye_odds", "title_odds")


def _at_both_parks(
    own: NDArray[np.float32], rival: NDArray[np.float32], scale: int = 1
) -> NDArray[np.float32]:
    """A club's chances at home and away, times ``scale``. Both ratings are overwritten."""
    chances, edge = np.empty((2, *own.shape), np.float32), np.float32(4 * (HOME_WIN_RATE - 0.5) * scale)
    rival += own
    own /= rival
    np.multiply(own, -edge, out=rival)
    np.add(rival, scale + edge, out=chances[0])
    np.subtract(scale - edge, rival, out=chances[1])
    chances *= own
    return chances


def play_in_numpy(
    league: League, num_seasons: int, seed: int, games_per_draw: int = 1
) -> dict[str, NDArray[np.float64]]:
    """Each club's ``wins_distribution`` and its playoff, division, bye and title odds.

    With ``games_per_draw`` it takes the kernel's short cut, and is then no independent check of it.
    """
    rng = np.random.Generator(np.random.SFC64(seed))
    form, ratings, num_clubs = league.format, club_ratings(league), len(league.clubs)
    # With the longest matchups first, those that have a k-th game are a slice.
    schedule = sorted(league.schedule, key=lambda matchup: -matchup.to_play)
    home, away = np.array([[league.teams.index(team) for team in matchup[:2]] for matchup in schedule]).T
    to_play = np.array([matchup.to_play for matchup in schedule])
    rounds = [int((to_play > game).sum()) for game in range(to_play.max())]
    # A matchup counts the wins of its pair's first club, and has a row among that club's chances at home or away.
    (first_club, second_club), pair_of = np.unique(np.sort([home, away], axis=0), axis=1, return_inverse=True)
    row_of = pair_of + len(first_club) * (home > away)
    matchup_of = np.full(2 * len(first_club), len(schedule))
    matchup_of[row_of] = np.arange(len(schedule))
    clubs = np.arange(num_clubs)[:, None]
    swing = ((clubs == first_club) * 1.0 - (clubs == second_club)).astype(np.float32)
    so_far = np.array([league.record(team) for team in league.teams])
    base = (so_far[:, 0] + (clubs == np.maximum(home, away)) @ to_play).astype(np.float32)[:, None]
    games = (so_far.sum(axis=1) + np.abs(swing)[:, pair_of] @ to_play).astype(np.float32)[:, None]
    names = np.array([(club.league, club.league + club.division) for club in league.clubs]).T
    sides, divisions = ([np.flatnonzero(row == name) for name in np.unique(row)] for row in names)
    division_of = np.unique(names[1], return_inverse=True)[1]
    totals = np.zeros((num_clubs, int(games.max()) + 1))
    counts = {name: np.zeros(num_clubs) for name in _ODDS}

    def count(name: str, winners: NDArray[np.intp]) -> None:
        counts[name] += np.bincount(winners.ravel(), minlength=num_clubs)

    def play(rating: NDArray[np.float32]) -> NDArray[np.float32]:
        chances = _at_both_parks(rating[first_club], rating[second_club], 2**16 - 1)
        limits = chances.astype(np.uint16).reshape(-1, rating.shape[1])[row_of]
        won = np.zeros((len(schedule) + 1, rating.shape[1]), np.uint8)
        for game, size in enumerate(rounds):
            if game % games_per_draw == 0:
                bits = rng.bit_generator.random_raw((size, -(-rating.shape[1] // 4)))
                draws = bits.view(np.uint16)[:, : rating.shape[1]]
            else:
                draws[:size] *= np.uint16(11485)
            won[:size] += (draws[:size] < limits[:size]).view(np.uint8)
        at_home, on_the_road = won[matchup_of.reshape(2, -1)]
        return base + swing @ (at_home + on_the_road).astype(np.float32)

    def series(host: NDArray, guest: NDArray, best_of: int, hosted: int) -> NDArray[np.bool_]:
        chances = _at_both_parks(rating[host, seasons], rating[guest, seasons])
        chance = chances.repeat([hosted, best_of - hosted], axis=0)
        return (rng.random(chance.shape, np.float32) < chance).sum(axis=0) > best_of // 2

    for start in range(0, num_seasons, _BATCH):
        seasons = np.arange(min(_BATCH, num_seasons - start))
        rating = ratings[clubs, rng.integers(ratings.shape[1], size=(num_clubs, len(seasons)))]
        wins = np.hstack([play(rating[:, at : at + _SLICE]) for at in range(0, len(seasons), _SLICE)])
        cells = (wins.astype(np.intp) + clubs * totals.shape[1]).ravel()
        totals += np.bincount(cells, minlength=totals.size).reshape(totals.shape)

        record = wins / games + 1e-5 * rng.random(wins.shape)
        order = record.copy()
        for members in divisions:
            standings = members[np.argsort(-record[members], axis=0)]
            count("division_odds", standings[0])
            for place in range(form.automatic):
                order[standings[place], seasons] += 2 * (form.automatic - place)
        champions = []
        for members in sides:
            seeded = members[np.argsort(-order[members], axis=0)[: form.num_seeds]]
            count("playoff_odds", seeded)
            count("bye_odds", seeded[: form.num_byes])
            places = [np.full(len(seasons), seed) for seed in range(form.num_seeds)]
            if form.separates_rivals:
                clash = division_of[seeded[0]] == division_of[seeded[-1]]
                places[:2] = clash * 1, ~clash * 1
            for first, second, best_of, hosted in form.bracket:
                pair = places[first - 1], places[second - 1]
                high, low = np.minimum(*pair), np.maximum(*pair)
                places.append(
                    np.where(series(seeded[high, seasons], seeded[low, seasons], best_of, hosted), high, low)
                )
            champions.append(seeded[places[-1], seasons])
        one, other = champions
        is_better = record[one, seasons] > record[other, seasons]
        hosts = is_better if form.final_host_on_record else rng.random(len(seasons)) < 0.5
        host, guest = np.where(hosts, one, other), np.where(hosts, other, one)
        count("title_odds", np.where(series(host, guest, 7, 4), host, guest))
    return {name: table / num_seasons for name, table in {"wins_distribution": totals, **counts}.items()}


def largest_gap(ours: LeagueOdds, theirs: dict[str, NDArray[np.float64]]) -> float:
    """The furthest apart, in standard errors, that two runs of one size put any club's odds or wins."""
    gaps = []
    for index, club in enumerate(ours.clubs):
        for name in _ODDS:
            one, other = getattr(club, name), theirs[name][index]
            gaps.append((one - other) / max(ours.standard_error((one + other) / 2), 1 / ours.num_seasons))
        chances = theirs["wins_distribution"][index]
        gap = club.expected_wins - chances @ np.arange(len(chances))
        gaps.append(gap / max(club.wins_sd, 0.01) * ours.num_seasons**0.5)
    return float(np.abs(gaps).max() / 2**0.5)
