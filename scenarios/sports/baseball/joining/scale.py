"""One scale for the league, when only some clubs are valued by outside figures. The players' figures never move."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from statistics import fmean

import numpy as np

from engine.league import League
from engine.league.state import LeagueState, Valuation
from engine.model.notes import Note
from engine.model.player import Player
from engine.model.rules import Model
from projections.baseball.forecast.players import side_name
from scenarios.sports.baseball.joining.joiner import Joiner
from scenarios.sports.baseball.joining.present import SEASON_TIME
from scenarios.sports.baseball.rivals import with_rosters

# The WAR of an average club's roster by a published system (docs/methods/outside.md).
USUAL_CLUB = 36.0
# One club's gap to our rates is mostly opinion about its men, up to so much WAR. The rest of it is scale.
_OPINION, _MOST_OPINION = 0.6, 3.0
# Published systems give a club's regulars at least this much more time than our forecasts do.
_MORE_TIME, _NUM_REGULARS = 0.08, 12
# Hitters get 57% of a league's WAR.
_SIDES = {"bat": 0.57, "pit": 0.43}
FEWEST_MATCHED = 5
_ROUNDING = 0.06


def valuation(joiner: Joiner) -> Valuation:
    """How much of each club the projection files and the table value, once everyone is in his place."""
    state, sides = joiner.state, defaultdict(list)
    for id_ in filter(state.is_with_a_club, sorted({*joiner.projected, *joiner.table} & state.places.keys())):
        player = state.players[id_]
        sides[state.places[id_], side_name(player.positions)].append(player)
    shares: dict[str, float] = defaultdict(float)
    present: dict[str, float] = defaultdict(float)
    differences = defaultdict(list)
    matched: dict[str, list[tuple[Player, Player]]] = defaultdict(list)
    for (club, side), players in sides.items():
        pairs = [(p, ours) for p in players if (ours := joiner.built_in(p))]
        time = sum(joiner.rules.playing_time(player.sides[0]) for player in players)
        # Invented players have no scale to compare, and our own figures are on the league's already.
        if time < SEASON_TIME[side] / 2 or len(pairs) < FEWEST_MATCHED:
            continue
        if not joiner.keys.blend and np.quantile([abs(p.war - q.war) for p, q in pairs], 0.75) < _ROUNDING:
            continue
        shares[club] += _SIDES[side]
        matched[club] += pairs
        is_listed = (club, side) in joiner.listed_sides and not joiner.has_old_projections
        if is_listed or (joiner.table and club == state.team):
            present[club] += _SIDES[side]
        differences[side].append(_difference(joiner, pairs) * SEASON_TIME[side])
    if not shares:
        return Valuation()
    difference = sum(map(fmean, differences.values())) / sum(_SIDES[side] for side in differences)
    weight = fmean(likeness(joiner, pairs) for pairs in matched.values())
    weight *= joiner.outside_weight
    return Valuation(dict(shares), dict(present), difference, weight, joiner.keys.blend)


def likeness(joiner: Joiner, pairs: list[tuple[Player, Player]]) -> float:
    """From 0 to 1, how far the playing time is a published system's and not ours, which allows for more injuries."""
    regulars = sorted(pairs, key=lambda pair: -pair[0].war - pair[1].war)[:_NUM_REGULARS]
    times = np.array([[joiner.rules.playing_time(one.sides[0]) for one in pair] for pair in regulars])
    return float(np.clip((np.median(times[:, 0] / times[:, 1]) - 1) / _MORE_TIME, 0, 1))


def _difference(joiner: Joiner, pairs: list[tuple[Player, Player]]) -> float:
    """The usual gap between their rate and ours. A strong opinion of a few men is no difference of scale."""
    times = np.array([[joiner.rules.playing_time(one.sides[0]) for one in pair] for pair in pairs])
    rates = np.array([[one.war for one in pair] for pair in pairs]) / times
    gaps = rates[:, 0] - rates[:, 1]
    low, high = np.quantile(gaps, (0.15, 0.85), weights=times[:, 0], method="inverted_cdf")
    return float(np.average(gaps.clip(low, high), weights=times[:, 0]))


def with_present_clubs(league: League, state: LeagueState, unknown: float) -> League:
    """Takes the variance of ``unknown`` moves from each club whose players the files have settled."""
    present = state.valuation.present
    clubs = tuple(
        replace(club, shock=math.sqrt(club.shock**2 - unknown * present[club.team]))
        if club.team in present
        else club
        for club in league.clubs
    )
    return replace(league, clubs=clubs, notes=still_true(league.notes, state.valuation, league.teams))


def still_true(notes: Iterable[Note], valued: Valuation, teams: Collection[str]) -> tuple[Note, ...]:
    """The notes, less the warnings about stale data once the files have settled or valued every club."""

    def is_whole(shares: Mapping[str, float]) -> bool:
        return all(math.isclose(shares.get(team, 0.0), 1) for team in teams)

    untrue = ["stale-rivals"] if is_whole(valued.present) else []
    if is_whole(valued.shares) and not valued.is_blended:
        untrue += ["stale-forecasts", "stale-prices"]
    return tuple(note for note in notes if note.kind not in untrue)


def on_one_scale(league: League, state: LeagueState, model: Model) -> League:
    """Gives the clubs that have our forecasts what the outside figures would add to an average one."""
    valued = state.valuation
    shares = {team: valued.shares.get(team, 0.0) for team in league.teams}
    most = max(shares.values())
    behind = [team for team, share in shares.items() if share < most]
    if not behind:
        return league
    level = fmean(fmean(club.war) for club in with_rosters(league, state, model).clubs)
    excess = valued.difference - np.clip(_OPINION * valued.difference, -_MOST_OPINION, _MOST_OPINION)
    # Once most clubs have outside figures, the league's level tells little of the others.
    left = max(1 - fmean(shares.values()), 0.25)
    gap = float(valued.weight * (USUAL_CLUB - level) / left + excess)
    clubs = tuple(
        replace(club, ability=club.ability + league.slope * gap * (most - shares[club.team]))
        for club in league.clubs
    )
    change = fmean(gap * (most - shares[team]) for team in behind)
    text = (
        f"Your figures value {len(shares) - len(behind)} of the {len(shares)} clubs. So that the choice of figures "
        f"wins no games, the other {len(behind)} are put on their scale, by {change:+.1f} WAR each. "
        "Projections for the whole league would rate each of them."
    )
    return replace(league, clubs=clubs, notes=(*league.notes, Note(text, "rescaled-rivals", "warning")))
