"""Plays seasons side by side, one to a lane, so that every loop over lanes compiles to vector code.

A random number is a hash of the season's own key and of what it is drawn for. Nothing depends on the order in
which seasons are played, and two runs with one seed share their luck.
"""

from typing import Any

import numpy as np
from numpy import float32, int16, int32, uint32, uint64
from numpy.typing import NDArray

from engine.jit import kernel, scratch
from engine.league.arrays import LANES, QUANTILE_BITS, Layout
from engine.league.strength import HOME_WIN_RATE

Array = NDArray[Any]

# A club's place in the standings is one integer. From the top: its tier, its winning percentage, its record
# against the clubs that it is tied with, its record in the division, and a lot.
_TIER, _PERCENTAGE, _HEAD_TO_HEAD, _DIVISION = 29, 14, 10, 4
_STRENGTH_DRAWS, _LOT_DRAWS, _PLAYOFF_DRAWS, _GAME_DRAWS = 0, 100, 200, 1000
_LONGEST_SERIES = 7
_HALF_RANGE = float32(2**15 - 1)
_HOME_EDGE = float32((2 * HOME_WIN_RATE - 1) * _HALF_RANGE)


@kernel()
def _mix(value: Any) -> Any:
    """SplitMix64 (Steele, Lea and Flood, 2014)."""
    value = uint64(value) * uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> uint64(27))) * uint64(0x94D049BB133111EB)
    return value ^ (value >> uint64(31))


@kernel()
def _draw(low: Any, high: Any, purpose: Any) -> Any:
    """A uniform signed 32-bit number. The casts keep numba from widening the lanes to 64 bits."""
    bits = uint32(uint32(low ^ uint32(_mix(purpose))) * uint32(0x21F0AAAD))
    return int32(uint32(bits ^ (bits >> uint32(15)) ^ high) * uint32(0x735A2D97))


@kernel()
def _chances(rating: Any, rival: Any) -> tuple[Any, Any]:
    """The 16-bit numbers that a draw falls below with the club's chance at home, and away."""
    lead = (rating - rival) / (rating + rival)
    edge = _HOME_EDGE - _HOME_EDGE * lead * lead
    return int16(int32(_HALF_RANGE * lead + edge)), int16(int32(_HALF_RANGE * lead - edge))


@kernel()
def _next(draw: Any) -> Any:
    """A congruential step. Its multiplier keeps the wins in up to four games within 0.0003 of binomial."""
    return int16(draw * int16(11485))


@kernel(forceinline=True)
def _visit(draws: Array, chances: Array, park: int, pair_wins: Array, row: int, length: int) -> None:
    for lane in range(LANES):
        draw, chance, total = draws[lane], chances[park, lane], pair_wins[row, lane]
        for _ in range(length):
            total = int16(total + (draw < chance))
            draw = _next(draw)
        pair_wins[row, lane] = total


@kernel()
def _play_games(layout: Layout, keys: Array, rating: Array, wins: Array, pair_wins: Array) -> None:
    pairs, series = layout.pairs, layout.series
    # Games are played in 16 bits, which doubles the lanes of a vector. One hash serves two seasons.
    hashes, chances = scratch((LANES // 2,), int32), scratch((2, LANES), int16)
    draws = hashes.view(np.int16)
    for club in range(len(wins)):
        for lane in range(LANES):
            wins[club, lane] = 0
    index = 0
    for pair in range(len(pairs)):
        one, other, played_wins, games = pairs[pair, 0], pairs[pair, 1], pairs[pair, 2], pairs[pair, 3]
        # Only tiebreaks read a pair's record again. Without them one row, which stays in cache, serves all.
        row = min(pair, len(pair_wins) - 1)
        for lane in range(LANES):
            chances[0, lane], chances[1, lane] = _chances(rating[one, lane], rating[other, lane])
            pair_wins[row, lane] = played_wins
        while index < len(series) and series[index, 0] == pair:
            for lane in range(LANES // 2):
                hashes[lane] = _draw(keys[0, lane], keys[1, lane], _GAME_DRAWS + index)
            park, length = series[index, 1], series[index, 2]
            # A constant length lets the compiler unroll the games, and then vectorise the lanes.
            if length == 4:
                _visit(draws, chances, park, pair_wins, row, 4)
            elif length == 3:
                _visit(draws, chances, park, pair_wins, row, 3)
            elif length == 2:
                _visit(draws, chances, park, pair_wins, row, 2)
            else:
                _visit(draws, chances, park, pair_wins, row, 1)
            index += 1
        for lane in range(LANES):
            won = pair_wins[row, lane]
            wins[one, lane] += won
            wins[other, lane] += games - won


@kernel()
def _order_clubs(
    layout: Layout, keys: Array, wins: Array, pair_wins: Array, ties: Array, order: Array
) -> None:
    """Gives each club its number in the standings, less the tier."""
    percentage, head_to_head, in_division = 0, 1, 2
    lot_bits = _DIVISION if layout.breaks_ties_on_record else _PERCENTAGE
    for club in range(len(wins)):
        games = float32(layout.games[club])
        for lane in range(LANES):
            share = int32(float32(wins[club, lane]) / games * _HALF_RANGE)
            lot = uint32(_draw(keys[0, lane], keys[1, lane], _LOT_DRAWS + club)) >> uint32(32 - lot_bits)
            order[club, lane] = (share << _PERCENTAGE) + lot
            ties[percentage, club, lane] = share
    if not layout.breaks_ties_on_record:
        return
    for club in range(len(wins)):
        for lane in range(LANES):
            ties[head_to_head, club, lane] = ties[in_division, club, lane] = 0
    for pair in range(layout.num_league_pairs):
        one, other, games = layout.pairs[pair, 0], layout.pairs[pair, 1], layout.pairs[pair, 3]
        for lane in range(LANES):
            is_tied = ties[percentage, one, lane] == ties[percentage, other, lane]
            lead = (2 * pair_wins[pair, lane] - games) * is_tied
            ties[head_to_head, one, lane] += lead
            ties[head_to_head, other, lane] -= lead
        if pair < layout.num_division_pairs:
            for lane in range(LANES):
                ties[in_division, one, lane] += pair_wins[pair, lane]
                ties[in_division, other, lane] += games - pair_wins[pair, lane]
    for club in range(len(wins)):
        for lane in range(LANES):
            lead = min(max(ties[head_to_head, club, lane], int16(-8)), int16(7)) + 8
            record = min(ties[in_division, club, lane], int16(63))
            order[club, lane] += (lead << _HEAD_TO_HEAD) + (record << _DIVISION)


@kernel()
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


@kernel()
def _play_series(layout: Layout, keys: Array, index: int, entrant: Array, strength: Array) -> None:
    """Plays every game of a series: the winner is the same as if it had stopped once decided."""
    bracket = layout.bracket
    one, other, winner = bracket[index, 0], bracket[index, 1], bracket[index, 2]
    best_of, hosted = int32(bracket[index, 3]), bracket[index, 4]
    for lane in range(LANES):
        first, second = entrant[one, lane], entrant[other, lane]
        first_rating, second_rating = strength[one, lane], strength[other, lane]
        host, guest = (first_rating, second_rating) if first < second else (second_rating, first_rating)
        at_home, away = _chances(host, guest)
        won = int32(0)
        for game in range(_LONGEST_SERIES):
            draw = _draw(keys[0, lane], keys[1, lane], _PLAYOFF_DRAWS + _LONGEST_SERIES * index + game) >> 16
            won = int32(won + ((draw < (at_home if game < hosted else away)) & (game < best_of)))
        first_wins = (int32(2 * won) > best_of) == (first < second)
        entrant[winner, lane] = first if first_wins else second
        strength[winner, lane] = first_rating if first_wins else second_rating


@kernel()
def _count_below(values: Array, club: int, limit: Any, counted: int) -> Any:
    total = int32(0)
    for lane in range(counted):
        total = int32(total + (values[club, lane] < limit))
    return total


@kernel()
def play(
    layout: Layout, ratings: Array, seed: int, start: int, stop: int, tally: Array, totals: Array
) -> None:
    """Plays the seasons numbered from ``start``, a multiple of ``LANES``, up to ``stop``.

    ``ratings`` holds each club's equally likely ratings. Counts are added to ``tally[club]`` (playoffs,
    division, bye, pennant, title) and to ``totals[club, wins]``.
    """
    num_clubs, bracket, num_seeds = len(ratings), layout.bracket, layout.num_seeds
    final = len(bracket) - 1
    num_places = bracket[final, 2] + 1
    keys = scratch((2, LANES), uint32)
    rating, strength = scratch((num_clubs, LANES), float32), scratch((num_places, LANES), float32)
    order, place = scratch((num_clubs, LANES), int32), scratch((num_clubs, LANES), int32)
    # A place in the bracket holds ``256 * precedence + club``: the lower number hosts.
    entrant, rank = scratch((num_places, LANES), int32), scratch((num_clubs, LANES), int32)
    wins, ties = scratch((num_clubs, LANES), int16), scratch((3, num_clubs, LANES), int16)
    pair_wins = scratch((layout.num_league_pairs * layout.breaks_ties_on_record + 1, LANES), int16)

    for block in range(start, stop, LANES):
        counted = min(LANES, stop - block)
        for lane in range(LANES):
            key = _mix(_mix(seed + 1) + uint64(block + lane))
            keys[0, lane], keys[1, lane] = uint32(key), uint32(key >> uint64(32))
        for club in range(num_clubs):
            # Drawing is vector code. Looking up is not, so it has a loop of its own.
            for lane in range(LANES):
                draw = uint32(_draw(keys[0, lane], keys[1, lane], _STRENGTH_DRAWS + club))
                order[0, lane] = draw >> uint32(32 - QUANTILE_BITS)
            for lane in range(LANES):
                rating[club, lane] = ratings[club, uint32(order[0, lane])]

        _play_games(layout, keys, rating, wins, pair_wins)
        _order_clubs(layout, keys, wins, pair_wins, ties, order)
        _count_ahead(layout.pairs, layout.num_division_pairs, order, place)
        for club in range(num_clubs):
            for lane in range(LANES):
                order[club, lane] += max(int32(layout.automatic - place[club, lane]), int32(0)) << _TIER
        _count_ahead(layout.pairs, layout.num_league_pairs, order, rank)

        for club in range(num_clubs):
            tally[club, 0] += _count_below(rank, club, num_seeds, counted)
            tally[club, 1] += _count_below(place, club, int32(1), counted)
            tally[club, 2] += _count_below(rank, club, layout.num_byes, counted)
            for lane in range(counted):
                totals[club, uint32(wins[club, lane])] += 1

        # Each seed's place takes the one club of its league that has that rank.
        for seat in range(2 * num_seeds):
            side, seeding = int32(seat // num_seeds), int32(seat % num_seeds)
            for lane in range(LANES):
                entrant[seat, lane] = 256 * seeding
            for club in range(num_clubs):
                if layout.side[club] == side:
                    for lane in range(LANES):
                        entrant[seat, lane] += club * (rank[club, lane] == seeding)
            for lane in range(LANES):
                strength[seat, lane] = rating[entrant[seat, lane] & 255, lane]

        # The top two seeds trade places when the wild card comes from the first one's division.
        for top in range(0, 2 * num_seeds * layout.separates_rivals, num_seeds):
            for lane in range(LANES):
                wild_card = entrant[top + num_seeds - 1, lane] & 255
                if layout.division[entrant[top, lane] & 255] == layout.division[wild_card]:
                    entrant[top, lane], entrant[top + 1, lane] = entrant[top + 1, lane], entrant[top, lane]
                    for seat in range(top, top + 2):
                        strength[seat, lane] = rating[entrant[seat, lane] & 255, lane]

        # With two divisions, the odd seeds that qualify by right all come from the top seed's.
        for top in range(0, 2 * num_seeds * layout.stays_in_division, num_seeds):
            for odd in range(top + 2, top + 2 * layout.automatic, 2):
                for lane in range(LANES):
                    if layout.division[entrant[top, lane] & 255] != layout.division[entrant[odd, lane] & 255]:
                        entrant[odd, lane], entrant[odd + 1, lane] = (
                            entrant[odd + 1, lane],
                            entrant[odd, lane],
                        )
                        for seat in range(odd, odd + 2):
                            strength[seat, lane] = rating[entrant[seat, lane] & 255, lane]

        for index in range(len(bracket)):
            # Seeds mean nothing across leagues, so the champions get a new precedence for the final.
            for champion in range(2 if index == final else 0):
                seat = bracket[final, champion]
                for lane in range(counted):
                    club = entrant[seat, lane] & 255
                    lot = _draw(keys[0, lane], keys[1, lane], _PLAYOFF_DRAWS - 1 - champion) >> 20
                    record = wins[club, lane] * layout.final_host_on_record
                    entrant[seat, lane] = 256 * (lot - (record << 12)) + club
                    tally[club, 3] += 1
            _play_series(layout, keys, index, entrant, strength)
        for lane in range(counted):
            tally[entrant[bracket[final, 2], lane] & 255, 4] += 1
