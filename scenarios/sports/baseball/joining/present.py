"""The league as projection files show it: whom each club has, who is unsigned, and who is gone."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from engine.league.state import AT_LARGE, MARKET, OUT
from engine.model.adjustments import with_sides
from engine.model.contract import CONTROL, Kind
from engine.model.player import Player
from engine.sports.baseball import RESERVE_LIST
from projections.baseball.forecast.players import side_name
from projections.baseball.forecast.skills import FULL_TIME
from projections.baseball.offseason.control.service import FREE_AGENT_YEARS, control_kinds
from projections.baseball.offseason.tracking import TrackedWinter
from scenarios.sports.baseball.joining.joiner import Joiner, freed

SEASON_TIME = {"bat": 6200.0, "pit": 1445.0}

# With this share of a season's time, files list all of a club, or all of the league.
_WHOLE_CLUB, _WHOLE_LEAGUE = 0.85, 0.93
# With this many seasons' worth, a system has not shared out the club's time.
_UNSHARED = 1.5
_MOST_PROSPECTS = 5
_FEWEST = {"C": 2, "bat": 12, "SP": 6, "RP": 9}
_WANTED, _VETERAN_AGE = 0.25, 30
_WORTH_A_WARNING = 1.0
# By veterans in all: when the winter is over, and when it has hardly begun.
_WAR_UNSIGNED = (30.0, 110.0)


def place(joiner: Joiner, rows: pd.DataFrame, source: str) -> None:
    """``rows`` are the projections that were used, with ``who``, ``side`` and ``team``."""
    before, men = joiner.state, rows.groupby("who", sort=False)
    joiner.projected_clubs = men.team.first().dropna().to_dict()
    time = rows.groupby(["who", "side"]).playing_time.mean().reset_index()
    by_club = time.groupby([time.who.map(joiner.projected_clubs), "side"]).playing_time.sum()
    seasons = {key: total / SEASON_TIME[key[1]] for key, total in by_club.items()}
    clubs = joiner.winter.teams
    whole_sides = sides_of_the_league(rows, len(clubs))
    whole = {key for key, share in seasons.items() if share >= _WHOLE_CLUB or key[1] in whole_sides}
    joiner.listed_sides = frozenset(whole)

    tokens, teamless = (set(flags.index[flags]) for flags in (men.is_token.all(), men.is_teamless.all()))
    fixed = {*joiner.table, *_moved_this_season(joiner)}
    places = {id_: club for id_, club in joiner.projected_clubs.items() if id_ not in fixed}
    places |= {id_: _unsigned(joiner, before.players[id_]) for id_ in sorted(teamless - fixed)}
    if whole_sides and not joiner.has_old_projections:
        joiner.passed_over = _passed_over([joiner.state.players[id_] for id_ in sorted(teamless - fixed)])
    places |= _without_the_absent(joiner, whole_sides, fixed)
    # A table lists all of our players.
    places |= {id_: OUT for id_, at in places.items() if joiner.table and at == before.team}
    # A past winter is there to be played again, so its market stays.
    for player in before.at(MARKET):
        if places.pop(player.id, None) in clubs:
            joiner.signed_by[player.id] = joiner.projected_clubs[player.id]

    lists = defaultdict(list)
    for id_, at in {**before.places, **places}.items():
        lists[joiner.signed_by.get(id_) if at == MARKET else at].append(joiner.state.players[id_])
    prospects = set(rows.who[rows.is_prospect])
    for club in {club for club, _ in seasons}:
        is_unshared = any(seasons.get((club, side), 0) > _UNSHARED for side in SEASON_TIME)
        bound = {p.id for p in lists[club] if p.id in fixed or p.status == "free" or _is_paid(p)}
        kept = _reserve_list(
            [p for p in lists[club] if p.id in bound or p.id not in tokens],
            bound,
            prospects if is_unshared else set(),
        )
        places |= {player.id: OUT for player in lists[club] if player.id not in kept}

    joiner.state = joiner.state.citing(source, places.keys() & joiner.projected, "club")
    places = {id_: at for id_, at in places.items() if at != before.places[id_]}
    free = (freed(joiner.state.players[id_]) for id_, at in places.items() if at == MARKET)
    joiner.state = joiner.state.with_players(free).placed(places, source)
    _put_on_terms(joiner, {id_ for id_, at in places.items() if at in clubs})
    ours = [id_ for id_, at in places.items() if at == before.team]
    joiner.note_players("With the club, by the projection files", "projected-club", ours)
    gone = [p.id for p in before.at(before.team) if p.id in places]
    joiner.note_players(
        "Not with the club, or not among its best 40, by the projection files", "projected-club", gone
    )
    if moved := sum(before.is_with_a_club(id_) and at in clubs for id_, at in places.items()):
        joiner.journal.note(f"The projection files' teams moved {moved:,} to other clubs.", "projected-club")


def sides_of_the_league(rows: pd.DataFrame, num_clubs: int) -> set[str]:
    """Which of ``bat`` and ``pit`` the projections list for the whole league."""
    time = rows.groupby(["who", "side"]).playing_time.mean().groupby("side").sum()
    return {side for side, total in time.items() if total >= _WHOLE_LEAGUE * num_clubs * SEASON_TIME[side]}


def _moved_this_season(joiner: Joiner) -> set[str]:
    """A spring's projections must not undo the summer's trades."""
    winter, day = joiner.winter, joiner.keys.as_of
    return set(winter.moves_in_season(day)) if day and isinstance(winter, TrackedWinter) else set()


def _unsigned(joiner: Joiner, player: Player) -> str:
    if player.total_war < _WANTED or joiner.has_old_projections:
        return OUT
    day = joiner.keys.as_of
    has_market = joiner.keys.market or joiner.table or (day and joiner.winter.is_under_way(day))
    return MARKET if _is_veteran(player) and not has_market else AT_LARGE


def _is_veteran(player: Player) -> bool:
    # Service is an estimate, and says nothing of seasons abroad.
    return (player.service or 0) >= FREE_AGENT_YEARS - 0.5 or (player.age or 0) >= _VETERAN_AGE


def _passed_over(teamless: list[Player]) -> dict[str, float]:
    """Files bear no date, so the WAR that is still unsigned tells how late in the winter they were made."""
    left = [player for player in teamless if _is_veteran(player) and player.total_war >= _WANTED]
    lateness = float(np.interp(sum(player.total_war for player in left), _WAR_UNSIGNED, (1, 0)))
    # A past winter's market is played again from its start.
    return {player.id: lateness for player in left if lateness and player.status != "free"}


def _is_paid(player: Player) -> bool:
    return "salary" not in player.estimates


def _without_the_absent(joiner: Joiner, whole_sides: set[str], fixed: set[str]) -> dict[str, str]:
    """A man whom a whole list lacks has left, unless he is being paid. If a league's lacks him, he will not play."""
    state, places = joiner.state, {}
    for id_, player in state.players.items():
        if id_ in joiner.projected or id_ in fixed or player.status == "free":
            continue
        side = side_name(player.positions)
        if side in whole_sides and not joiner.has_old_projections:
            joiner.absent[id_] = player
        if (side in whole_sides or (state.places[id_], side) in joiner.listed_sides) and not _is_paid(player):
            places[id_] = OUT
    joiner.state = state.with_players(
        with_sides(player, replace(player.sides[0], war=0.0, war_sd=0.0, playing_time=0.0, skew=0.0))
        for player in joiner.absent.values()
    )
    missed = [p.id for p in state.at(state.team) if p.id in places and p.total_war >= _WORTH_A_WARNING]
    joiner.note_players(
        "In none of the club's projections, so taken to have left it", "absent", missed, "warning"
    )
    return places


def _reserve_list(players: list[Player], bound: set[str], prospects: set[str]) -> set[str]:
    """The best 40, with enough at each job. Few are ``prospects``, or a deep farm would win games."""

    def claim(player: Player) -> tuple:
        time = (player.playing_time or 0.0) / FULL_TIME[side_name(player.positions)]
        return player.id not in bound, -(player.total_war + time), player.id

    ranked = sorted(players, key=claim)
    waiting = {p.id for p in [p for p in ranked if p.id in prospects - bound][_MOST_PROSPECTS:]}
    ranked = [player for player in ranked if player.id not in waiting]
    counts: Counter[str] = Counter()
    needed = set(bound)
    for player in ranked:
        job = player.positions[0] if player.positions[0] in _FEWEST else "bat"
        counts[job] += 1
        if counts[job] <= _FEWEST[job]:
            needed.add(player.id)
    others = [player.id for player in ranked if player.id not in needed]
    return needed.union(others[: max(RESERVE_LIST - len(needed), 0)])


def end_short_deals(joiner: Joiner) -> None:
    """Last season's projections show who had a veteran then. With no contract on file, his term is a guess."""
    state = joiner.state
    veterans = [
        player
        for id_, player in state.players.items()
        if state.is_with_a_club(id_)
        and id_ in joiner.projected
        and (player.service or 0) >= FREE_AGENT_YEARS
        and state.source(id_, "contract") not in {path.name for path in joiner.keys.roster}
        and not (_is_paid(player) or id_ in joiner.table)
    ]
    pairs = zip(veterans, joiner.winter.contracts.all_terms(veterans) if veterans else [], strict=True)
    ended = [player for player, terms in pairs if terms.years == 1]
    has_market = joiner.keys.market or joiner.table
    places = {p.id: OUT if p.total_war < _WANTED else AT_LARGE if has_market else MARKET for p in ended}
    free = (freed(player) for player in ended if places[player.id] == MARKET)
    joiner.state = state.with_players(free).placed(places, "an estimate of his last contract")
    ours = [player.id for player in veterans if state.places[player.id] == state.team]
    for fact, is_gone in (
        ("so they are taken to be free", True),
        ("but they are taken to be still held", False),
    ):
        joiner.note_players(
            f"No file has the contracts of these men of last season's club, {fact}",
            "unknown-contract",
            [id_ for id_ in ours if (id_ in places) == is_gone],
            "warning",
        )


def _put_on_terms(joiner: Joiner, arrivals: set[str]) -> None:
    """Estimates the pay of newcomers, and of veterans again. Arbitration pays for the past, so it stays."""
    state, season = joiner.state, joiner.winter.season
    unpaid = [
        player
        for id_, player in state.players.items()
        if state.is_with_a_club(id_)
        and (id_ in arrivals or id_ in joiner.projected)
        and not (_is_paid(player) or player.kind in CONTROL or id_ in joiner.table)
    ]
    kinds = {player.id: control_kinds(player.service or 0.0, season) for player in unpaid}
    young = [replace(p, kind=cast(Kind, kinds[p.id][0])) for p in unpaid if kinds[p.id]]
    veterans = [player for player in unpaid if not kinds[player.id]]
    terms = joiner.winter.contracts.all_terms(veterans) if veterans else []
    joiner.state = state.with_players(
        [
            *map(joiner.with_estimate, young),
            *(replace(p, salary=t.aav) for p, t in zip(veterans, terms, strict=True)),
        ]
    )
