"""Projection files: everyone's forecast."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from heapq import nlargest
from statistics import fmean

import pandas as pd

from engine.model.adjustments import marked
from engine.model.notes import listed
from engine.model.player import Player
from projections.baseball.forecast.outside import BLEND_WEIGHT, projected_players, usable_rows
from projections.baseball.forecast.uncertainty import age_forward
from projections.baseball.sources.listings import Export
from scenarios.sports.baseball.joining.joiner import Joiner
from scenarios.sports.baseball.joining.present import SEASON_TIME, place, sides_of_the_league
from scenarios.sports.baseball.joining.scale import FEWEST_MATCHED, likeness

_WORTH_EXPLAINING = 1.0
_ROOKIE_AGE = 24.0
# What our forecasts give as many players as fill the active rosters.
_NUM_BEST, BEST_PLAYERS_WAR = 780, 905.0
_USUAL_SCALE, _LEAST_SCALE = 1.2, 0.5


def project(joiner: Joiner, listings: list[Export]) -> None:
    """Works the projection files into everyone's forecast, rivals' too, and puts each man with his club."""
    listed_at: dict[str, tuple[str, ...]] = {}
    for rows in (export.rows.dropna(subset="who") for export in listings):
        listed_at |= {
            who: at or listed_at.get(who, ()) for who, at in zip(rows.who, rows.positions, strict=True)
        }
    exports, known = joiner.projections, joiner.state.players
    rows = usable_rows(exports, known, listed_at)
    fresh = rows
    if joiner.has_old_projections:
        rows = _a_year_on(rows, known)
        joiner.journal.note(
            f"The projections are for {joiner.projections_season}, and each man is aged a year. They know nothing "
            f"of how he played in {joiner.projections_season}. Export {joiner.winter.season}'s as soon as you can.",
            "old-projections",
            "warning",
        )
    projected = projected_players(rows, known, joiner.rules, blend=joiner.keys.blend)
    debuted = set(rows.who[~rows.is_prospect])
    # Our data end some seasons back, and a man who came up since has served about half of them.
    since = (joiner.winter.season - joiner.winter.last_known - 1) / 2
    source = ", ".join(path.name for path in joiner.keys.projections)
    joiner.state = joiner.state.with_players(
        player if id_ in known else _rookie(player, since if id_ in debuted else 0.0)
        for id_, player in projected.items()
    ).citing(source, projected, "forecast")
    joiner.state = joiner.state.citing("an estimate", projected.keys() - known.keys(), "contract", "service")
    joiner.projected = set(projected)
    scale = _scale(joiner, fresh, projected.values())
    joiner.estimates = joiner.estimates.with_scales(dict.fromkeys(projected, scale))
    if scale != 1:
        text = f"The files give players {scale:.2f} times hotstove's WAR, so a win is priced that much lower."
        joiner.journal.note(text, "price-scale")
    place(joiner, rows, source)
    use = "blended with" if joiner.keys.blend else "in place of"
    joiner.journal.note(
        f"{len(projected):,} players have the files' projections {use} hotstove's.", "loaded-file"
    )
    for export in exports:
        unused = export.rows[export.rows.war.isna() | export.rows.who.isna()]
        if len(unused):
            joiner.journal.note(
                f"{export.path}: left out {len(unused):,} rows with no WAR or no sure match: "
                f"{listed(unused.sort_values('war', ascending=False).name.tolist())}.",
                "left-out",
            )
        strangers = export.rows[(export.rows.why != "") & ~export.rows.who.isin(listed_at)]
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
    if sides_of_the_league(rows, len(joiner.winter.teams)) == SEASON_TIME.keys():
        wars = rows.groupby(["who", "side"]).war.mean().groupby("who").sum()
        scale = max(best_players_war(wars) / BEST_PLAYERS_WAR, _LEAST_SCALE)
    else:
        pairs = [(player, ours) for player in players if (ours := joiner.built_in(player))]
        scale = 1 + (_USUAL_SCALE - 1) * likeness(joiner, pairs) if len(pairs) >= FEWEST_MATCHED else 1.0
    return round(1 + (scale - 1) * (BLEND_WEIGHT if joiner.keys.blend else 1.0), 2)


def best_players_war(wars: Iterable[float]) -> float:
    return float(sum(nlargest(_NUM_BEST, wars)))


def plan_scale(joiner: Joiner) -> float:
    """One scale for all the players whom a plan can have, of whom the files may project only some."""
    players = joiner.state.candidates.values()
    wars = {player.id: player.total_war for player in players if player.total_war > 0}
    if not (joiner.scales and wars):
        return 1.0
    return round(fmean([joiner.scales.get(id_, 1.0) for id_ in wars], wars.values()), 2)


def _rookie(player: Player, service: float) -> Player:
    rookie = marked(replace(player, status="trade", service=service), "service")
    return marked(replace(rookie, age=_ROOKIE_AGE + service), "age") if player.age is None else rookie
