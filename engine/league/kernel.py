"""Plays seasons side by side, one to a lane, so that every loop over lanes compiles to vector code.

A random number is a hash of the season's own key and of what it is drawn for. Nothing depends on the order in
which seasons are played, and two runs with one seed share their luck.
"""

from typing import Any

import numpy as np
from numpy import float32, int32, uint32, uint64
from numpy.typing import NDArray

from engine.jit import kernel
from engine.league.layout import LANES, QUANTILE_BITS, Layout

Array = NDArray[Any]

# A club's place in the standings is one integer. From the top: its tier, its winning percentage, its record
# against the clubs that it is tied with, its record in the division, and a lot.
_TIER, _PERCENTAGE, _HEAD_TO_HEAD, _DIVISION = 29, 14, 10, 4
_STRENGTH_DRAWS, _LOT_DRAWS, _PLAYOFF_DRAWS, _GAME_DRAWS = 0, 100, 200, 1000
_LONGEST_SERIES = 7

_inner = kernel(no_cpython_wrapper=True, no_cfunc_wrapper=True)


@_inner
def _mix(value: Any) -> Any:
    """SplitMix64 (Steele, Lea and Flood, 2014)."""
    value = uint64(value) * uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> uint64(27))) * uint64(0x94D049BB133111EB)
    return value ^ (value >> uint64(31))


@_inner
def _draw(low: Any, high: Any, purpose: Any) -> Any:
    """A uniform signed 32-bit number. The casts keep numba from widening the lanes to 64 bits."""
    bits = uint32(uint32(low ^ uint32(_mix(purpose))) * uint32(0x21F0AAAD))
    return int32(uint32(bits ^ (bits >> uint32(15)) ^ high) * uint32(0x735A2D97))


@_inner
def _next(draw: Any) -> Any:
    """A congruential step, good for the few games of one series."""
    return int32(draw * int32(0x2C9277B5))


@_inner
def _threshold(rating: Any, rival: Any) -> Any:
    """The number that a draw falls below with the Bradley-Terry chance ``rating / (rating + rival)``."""
    return int32((rating - rival) / (rating + rival) * float32(2**31 - 1024))


@kernel(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _visit(keys: Array, rating: Array, pair_wins: Array, series: tuple, edge: Any, length: int) -> None:
    index, one, other, row = series
    for lane in range(LANES):
        threshold = _threshold(rating[one, lane] * edge, rating[other, lane])
        draw = _draw(keys[0, lane], keys[1, lane], _GAME_DRAWS + index)
        total = pair_wins[row, lane]
        for _ in range(length):
            total = int32(total + (draw < threshold))
            draw = _next(draw)
        pair_wins[row, lane] = total


@_inner
def _play_games(layout: Layout, keys: Array, rating: Array, wins: Array, pair_wins: Array) -> None:
    pairs, series, edges = layout.pairs, layout.series, layout.edges
    for club in range(len(wins)):
        for lane in range(LANES):
            wins[club, lane] = 0
    index = 0
    for pair in range(len(pairs)):
        one, other, played_wins, games = pairs[pair, 0], pairs[pair, 1], pairs[pair, 2], pairs[pair, 3]
        # Only tiebreaks read a pair's record again. Without them one row, which stays in cache, serves all.
        row = min(pair, len(pair_wins) - 1)
        for lane in range(LANES):
            pair_wins[row, lane] = played_wins
        while index < len(series) and series[index, 0] == pair:
            length, edge, visit = series[index, 1], edges[index], (index, one, other, row)
            # A constant length lets the compiler unroll the games, and then vectorise the lanes.
            if length == 4:
                _visit(keys, rating, pair_wins, visit, edge, 4)
            elif length == 3:
                _visit(keys, rating, pair_wins, visit, edge, 3)
            elif length == 2:
                _visit(keys, rating, pair_wins, visit, edge, 2)
            else:
                _visit(keys, rating, pair_wins, visit, edge, 1)
            index += 1
        for lane in range(LANES):
            won = pair_wins[row, lane]
            wins[one, lane] += won
            wins[other, lane] += games - won


@_inner
def _order_clubs(
    layout: Layout, keys: Array, wins: Array, pair_wins: Array, order: Array, ties: Array
) -> None:
    lot_bits = _DIVISION if layout.breaks_ties_on_record else _PERCENTAGE
    for club in range(len(wins)):
        games = float32(layout.games[club])
        for lane in range(LANES):
            percentage = int32(float32(wins[club, lane]) / games * float32(2 ** (_TIER - _PERCENTAGE) - 1))
            lot = uint32(_draw(keys[0, lane], keys[1, lane], _LOT_DRAWS + club)) >> uint32(32 - lot_bits)
            order[club, lane] = (percentage << _PERCENTAGE) + lot
            ties[0, club, lane] = ties[1, club, lane] = 0
    if not layout.breaks_ties_on_record:
        return
    for pair in range(layout.num_league_pairs):
        one, other, games = layout.pairs[pair, 0], layout.pairs[pair, 1], layout.pairs[pair, 3]
        for lane in range(LANES):
            is_tied = int32(order[one, lane] ^ order[other, lane]) < int32(1 << _PERCENTAGE)
            lead = int32(2 * pair_wins[pair, lane] - games) if is_tied else int32(0)
            ties[0, one, lane] += lead
            ties[0, other, lane] -= lead
        if pair < layout.num_division_pairs:
            for lane in range(LANES):
                ties[1, one, lane] += pair_wins[pair, lane]
                ties[1, other, lane] += games - pair_wins[pair, lane]
    for club in range(len(wins)):
        for lane in range(LANES):
            lead = min(max(int32(ties[0, club, lane] + 8), int32(0)), int32(15))
            order[club, lane] += (lead << _HEAD_TO_HEAD) + (min(ties[1, club, lane], int32(63)) << _DIVISION)


@_inner
def _count_ahead(pairs: Array, num_pairs: int, order: Array, ahead: Array) -> None:
    """Each club's place, from 0, among the clubs that the first ``num_pairs`` pairs join it to."""
    for club in range(len(order)):
        for lane in range(LANES):
            ahead[club, lane] = 0
    for pair in range(num_pairs):
        one, other = pairs[pair, 0], pairs[pair, 1]
        for lane in range(LANES):
            is_behind = order[one, lane] < order[other, lane]
            ahead[one, lane] += is_behind
            ahead[other, lane] += not is_behind


@_inner
def _play_series(layout: Layout, keys: Array, index: int, entrant: Array, strength: Array) -> None:
    """Plays every game of a series: the winner is the same as if it had stopped once decided."""
    bracket, edge = layout.bracket, layout.home_edge
    one, other, winner = bracket[index, 0], bracket[index, 1], bracket[index, 2]
    best_of, hosted = int32(bracket[index, 3]), bracket[index, 4]
    for lane in range(LANES):
        first, second = entrant[one, lane], entrant[other, lane]
        first_rating, second_rating = strength[one, lane], strength[other, lane]
        host, guest = (first_rating, second_rating) if first < second else (second_rating, first_rating)
        at_home, away = _threshold(host * edge, guest), _threshold(host, guest * edge)
        draw = _draw(keys[0, lane], keys[1, lane], _PLAYOFF_DRAWS + index)
        won = int32(0)
        for game in range(_LONGEST_SERIES):
            won = int32(won + ((draw < (at_home if game < hosted else away)) & (game < best_of)))
            draw = _next(draw)
        first_wins = (int32(2 * won) > best_of) == (first < second)
        entrant[winner, lane] = first if first_wins else second
        strength[winner, lane] = first_rating if first_wins else second_rating


@kernel(no_cfunc_wrapper=True)
def play(
    layout: Layout, ratings: Array, seed: int, start: int, stop: int, tally: Array, totals: Array
) -> None:
    """Plays the seasons numbered from ``start`` up to ``stop``.

    ``ratings`` holds each club's equally likely ratings. Counts are added to ``tally[club]`` (playoffs,
    division, bye, pennant, title) and to ``totals[club, wins]``.
    """
    num_clubs, bracket = len(ratings), layout.bracket
    final = len(bracket) - 1
    keys = np.empty((2, LANES), uint32)
    rating = np.empty((num_clubs, LANES), float32)
    strength = np.empty((bracket[final, 2] + 2, LANES), float32)
    # A place in the bracket holds ``256 * precedence + club``: the lower number hosts.
    entrant = np.empty((len(strength), LANES), int32)
    pair_wins = np.empty((layout.num_league_pairs * layout.breaks_ties_on_record + 1, LANES), int32)
    work = np.empty((6, num_clubs, LANES), int32)
    wins, order, place, rank, ties = work[0], work[1], work[2], work[3], work[4:]
    missed = len(entrant) - 1

    for block in range(start, stop, LANES):
        for lane in range(LANES):
            key = _mix(_mix(seed + 1) + uint64(block + lane))
            keys[0, lane], keys[1, lane] = uint32(key), uint32(key >> uint64(32))
        for club in range(num_clubs):
            for lane in range(LANES):
                draw = uint32(_draw(keys[0, lane], keys[1, lane], _STRENGTH_DRAWS + club))
                rating[club, lane] = ratings[club, draw >> uint32(32 - QUANTILE_BITS)]

        _play_games(layout, keys, rating, wins, pair_wins)
        _order_clubs(layout, keys, wins, pair_wins, order, ties)
        _count_ahead(layout.pairs, layout.num_division_pairs, order, place)
        for club in range(num_clubs):
            for lane in range(LANES):
                order[club, lane] += max(int32(layout.automatic - place[club, lane]), int32(0)) << _TIER
        _count_ahead(layout.pairs, layout.num_league_pairs, order, rank)

        counted = min(LANES, stop - block)
        for club in range(num_clubs):
            top = layout.first_place[club]
            for lane in range(LANES):
                seat = uint32(top + rank[club, lane] if rank[club, lane] < layout.num_seeds else missed)
                entrant[seat, lane] = 256 * rank[club, lane] + club
                strength[seat, lane] = rating[club, lane]
            playoffs = divisions = byes = 0
            for lane in range(counted):
                playoffs += rank[club, lane] < layout.num_seeds
                divisions += place[club, lane] == 0
                byes += rank[club, lane] < layout.num_byes
            tally[club, 0] += playoffs
            tally[club, 1] += divisions
            tally[club, 2] += byes
            for lane in range(counted):
                totals[club, uint32(wins[club, lane])] += 1

        for top in range(0, 2 * layout.num_seeds * layout.separates_rivals, layout.num_seeds):
            for lane in range(LANES):
                wild_card = entrant[top + layout.num_seeds - 1, lane] & 255
                if layout.division[entrant[top, lane] & 255] == layout.division[wild_card]:
                    entrant[top, lane], entrant[top + 1, lane] = entrant[top + 1, lane], entrant[top, lane]
                    strength[top, lane], strength[top + 1, lane] = (
                        strength[top + 1, lane],
                        strength[top, lane],
                    )

        for index in range(len(bracket)):
            for side in range(2 if index == final else 0):
                seat = bracket[final, side]
                for lane in range(counted):
                    club = entrant[seat, lane] & 255
                    lot = _draw(keys[0, lane], keys[1, lane], _PLAYOFF_DRAWS - 1 - side) >> 20
                    record = wins[club, lane] * layout.final_host_on_record
                    entrant[seat, lane] = 256 * (lot - (record << 12)) + club
                    tally[club, 3] += 1
            _play_series(layout, keys, index, entrant, strength)
        for lane in range(counted):
            tally[entrant[bracket[final, 2], lane] & 255, 4] += 1
