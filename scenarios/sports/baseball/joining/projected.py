"""Projection files: everyone's forecast."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from heapq import nlargest
from statistics import fmean

import pandas as pd

from engine.league.state import LeagueState
from engine.model.adjustments import marked
from engine.model.notes import listed
from engine.model.player import Player
from projections.baseball.forecast.outside import projected_players, usable_rows
from projections.baseball.forecast.uncertainty import age_forward
from projections.baseball.offseason.control.service import FREE_AGENT_YEARS
from projections.baseball.sources.listings import Export
from scenarios.sports.baseball.joining.joiner import Joiner
from scenarios.sports.baseball.joining.present import place, sides_of_the_league
from scenarios.sports.baseball.joining.scale import FEWEST_MATCHED, likeness

_WORTH_EXPLAINING = 1.0
_ROOKIE_AGE = 24.0
# What our forecasts give as many hitters, and pitchers, as fill the active rosters.
_NUM_BEST, BEST_PLAYERS_WAR = 390, {"bat": 533.0, "pit": 368.0}
_USUAL_SCALE, _LEAST_SCALE = 1.2, 0.5


def project(joiner: Joiner, listings: list[Export]) -> None:
    """Works the projection files into everyone's forecast, rivals' too, and puts each man with his club."""
    listed_at: dict[str, tuple[str, ...]] = {}
    for rows in (export.rows.dropna(subset="who") for export in listings):
        listed_at |= {
            who: at or listed_at.get(who, ()) for who, at in zip(rows.who, rows.positions, strict=True)
        }
    exports, known = joiner.projections, joiner.state.players
    given = usable_rows(exports, known, listed_at)
    rows = _a_year_on(given, known) if joiner.has_old_projections else given
    projected = projected_players(rows, known, joiner.rules, joiner.outside_weight)
    scale = _scale(joiner, given, projected.values())
    projected = {id_: replace(player, war_scale=scale) for id_, player in projected.items()}
    debuted = set(rows.who[~rows.is_prospect])
    # Our data end some seasons back, and a man who came up since has served about half of them.
    since = (joiner.winter.season - joiner.winter.last_known - 1) / 2
    source = ", ".join(path.name for path in joiner.keys.projections)
    unsure = sorted(set(rows.who[rows.has_namesakes & ~rows.is_prospect]) - known.keys())
    # One who may be a veteran is given no years of control.
    service = dict.fromkeys(debuted, since) | dict.fromkeys(unsure, FREE_AGENT_YEARS)
    joiner.state = joiner.state.with_players(
        player if id_ in known else _newcomer(player, service.get(id_, 0.0))
        for id_, player in projected.items()
    ).citing(source, projected, "forecast")
    joiner.state = joiner.state.citing("an estimate", projected.keys() - known.keys(), "contract", "service")
    joiner.projected = set(projected)
    place(joiner, rows, source)
    joiner.note_players(
        "Several known players have these names, so these men have no record and no years of control. "
        "To tell them apart, run `hotstove data fetch register`",
        "namesakes",
        [id_ for id_ in unsure if id_ in joiner.state.candidates],
        "warning",
    )
    _note_the_files(joiner, scale, set(listed_at))


def _note_the_files(joiner: Joiner, scale: float, listed_elsewhere: Collection[str]) -> None:
    if joiner.has_old_projections:
        joiner.journal.note(
            f"The projections are for {joiner.projections_season}, and each man is aged a year. They know nothing "
            f"of how he played in {joiner.projections_season}. Export {joiner.winter.season}'s as soon as you can.",
            "old-projections",
            "warning",
        )
    if scale != 1:
        text = f"The files give players {scale:.2f} times hotstove's WAR, so their wins are priced that much lower."
        joiner.journal.note(text, "price-scale")
    use = "blended with" if joiner.keys.blend else "in place of"
    joiner.journal.note(
        f"{len(joiner.projected):,} players have the files' projections {use} hotstove's.", "loaded-file"
    )
    for export in joiner.projections:
        unused = export.rows[export.rows.war.isna() | export.rows.who.isna()]
        if len(unused):
            joiner.journal.note(
                f"{export.path}: left out {len(unused):,} rows with no WAR or no sure match: "
                f"{listed(unused.sort_values('war', ascending=False).name.tolist())}.",
                "left-out",
            )
        strangers = export.rows[(export.rows.why != "") & ~export.rows.who.isin(listed_elsewhere)]
        doubtful = strangers[strangers.who.isna() | strangers.is_doubtful]
        for why in doubtful.why[doubtful.war >= _WORTH_EXPLAINING].head(10):
            joiner.journal.note(why, "unmatched", "warning")


def _a_year_on(rows: pd.DataFrame, known: Mapping[str, Player]) -> pd.DataFrame:
    """A token row is dropped, since a man who was to miss last season may well play in this one."""
    rows = rows[~rows.is_token].assign(age=rows.age + 1)
    ages = rows.who.map({id_: player.age for id_, player in known.items()}).astype(float)
    return rows.assign(war=age_forward(rows.war, ages.fillna(rows.age).fillna(_ROOKIE_AGE) - 1, rows.side, 1))


def _scale(joiner: Joiner, rows: pd.DataFrame, players: Iterable[Player]) -> float:
    """How much of the files' WAR makes one of ours. Clubs' money is the same whoever counts the wins."""
    if sides := sides_of_the_league(rows, len(joiner.winter.teams)):
        wars = rows.groupby(["side", "who"]).war.mean()
        theirs = sum(best_players_war(wars[side]) for side in sorted(sides))
        scale = max(theirs / sum(BEST_PLAYERS_WAR[side] for side in sides), _LEAST_SCALE)
    else:
        pairs = [(player, ours) for player in players if (ours := joiner.built_in(player))]
        scale = 1 + (_USUAL_SCALE - 1) * likeness(joiner, pairs) if len(pairs) >= FEWEST_MATCHED else 1.0
    return round(1 + (scale - 1) * joiner.outside_weight, 2)


def best_players_war(wars: Iterable[float]) -> float:
    return float(sum(nlargest(_NUM_BEST, wars)))


def plan_scale(state: LeagueState) -> float:
    """The scale of a win that a plan buys. The files may project only some of its players."""
    players = [player for player in state.candidates.values() if player.total_war > 0]
    scales, wars = [player.war_scale or 1.0 for player in players], [player.total_war for player in players]
    return round(fmean(scales, wars), 2) if players else 1.0


def _newcomer(player: Player, service: float) -> Player:
    player = marked(replace(player, status="trade", service=service), "service")
    is_young = player.age is None and service < FREE_AGENT_YEARS
    return marked(replace(player, age=_ROOKIE_AGE + service), "age") if is_young else player
