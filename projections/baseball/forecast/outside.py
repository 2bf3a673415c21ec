"""Projections from elsewhere (Steamer, ZiPS, the club's own), in place of ours or blended with them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from engine.model.adjustments import marked, unmarked, with_later_war, with_sides
from engine.model.errors import Faults, InputError
from engine.model.player import MAX_WAR, Player
from engine.model.rules import Rules
from engine.sports.baseball import HITTERS, POSITIONS
from projections.baseball.forecast.players import TWO_WAY_TIME, aged, players_from, side_name
from projections.baseball.forecast.skills import FULL_TIME
from projections.baseball.forecast.uncertainty import spread
from projections.baseball.sources.listings import Export

# The outside projection's share of a blend, by how many seasons it knows that we don't. Chosen with Steamer's for
# 2015 and 2016.
BLEND_WEIGHTS = (0.4, 0.6, 0.7)
_KEY = ["id", "side"]
_STARTERS_INNINGS = 90
# WAR for each PA, by position. FanGraphs credits a man with runs for where he plays, so those give it away.
_WORTH = {position.name: position.scale for position in POSITIONS if position.name in HITTERS}
_RUNS_PER_WIN = 10
_USUAL_POSITIONS = ("LF", "3B", "RF", "2B", "1B", "CF", "SS", "C")
_USUAL_PA, _FEWEST_PA = 300.0, 20


def blend_weight(seasons_lacking: int) -> float:
    return BLEND_WEIGHTS[min(max(seasons_lacking, 0), len(BLEND_WEIGHTS) - 1)]


def combine(ours: pd.DataFrame, outside: pd.DataFrame, weight: float | None = None) -> pd.DataFrame:
    """Our forecast with an outside one (``id``, ``side``, ``war``, ``playing_time``) worked in.

    ``weight`` is the outside projection's share: 1 replaces ours. A player whom only one of the two has
    keeps that forecast, and takes any other of our columns, such as ``name``, from ``outside``.
    """
    weight = BLEND_WEIGHTS[0] if weight is None else weight
    if not 0 <= weight <= 1:
        raise InputError(f"The outside projection's weight is {weight}. Give a number from 0 to 1.")
    outside = outside.dropna(subset="war")
    for row in outside[outside.duplicated(_KEY)].head(1).itertuples():
        raise InputError(f"The outside projections have {row.id} twice as {row.side!r}. Keep one row.")
    mine, theirs = ours.set_index(_KEY), outside.set_index(_KEY)
    sideline = outside.id.isin(ours.id) & ~(outside.playing_time >= outside.side.map(TWO_WAY_TIME))
    result = mine.reindex(mine.index.append(theirs.index[~sideline].difference(mine.index)))
    theirs = theirs.reindex(result.index)
    side = result.index.get_level_values("side").to_series(index=result.index)
    changed = theirs.war.notna() & (result.war.isna() | (weight > 0))
    for column in ("war", "playing_time"):
        blend = (1 - weight) * result[column] + weight * theirs[column]
        result[column] = blend.fillna(result[column]).fillna(theirs[column])
    # The time that usually goes with so much WAR, for a newcomer whose projection gives none.
    usual = side.map(FULL_TIME) * (0.3 + 0.2 * result.war).clip(0.25, 1)
    result["playing_time"] = result.playing_time.fillna(usual)
    for column, values in zip(("war_sd", "skew"), spread(result.war, result.playing_time, side), strict=True):
        result[column] = result[column].mask(changed, values)
    result = result.fillna(theirs).fillna({"season": ours.season.max(), "experience": 0})
    return result.reset_index()[ours.columns].astype({"season": int, "experience": int})


def projected_rows(export: Export) -> pd.DataFrame:
    """The rows that give a WAR, once it is sure that they are a season's projections."""
    if "war" not in export.given:
        raise InputError(f"{export.path} has no column 'WAR'. Export the projections with it.")
    rows, faults = export.rows.dropna(subset="war"), Faults()
    for row in rows[(rows.war.abs() > MAX_WAR) | (rows.playing_time < 0)].itertuples():
        faults.add(
            f"{export.path}, row {row.Index}: {row.war:g} WAR in {row.playing_time:g} PA or IP is no "
            "season's projection. Mend the row."
        )
    faults.check()
    return rows


def averaged(rows: pd.DataFrame) -> pd.DataFrame:
    """The mean of several projections, for each player and side."""
    firsts = dict.fromkeys(("name", "age", "positions"), "first")
    return rows.groupby(_KEY, as_index=False).agg({"war": "mean", "playing_time": "mean", **firsts})


def usable_rows(
    exports: Sequence[Export], known: Mapping[str, Player], listed_at: Mapping[str, tuple[str, ...]]
) -> pd.DataFrame:
    """The files' projections, each once, with the side and the positions that they are for.

    ``listed_at`` holds everyone in the other files, with the positions that those give. A stranger with a token
    projection is left out unless he is there. ``is_assumed`` marks a position that nothing gives.
    """
    rows = pd.concat([projected_rows(export) for export in exports], ignore_index=True)
    rows = rows[rows.who.notna() & (~rows.is_token | rows.who.isin(known) | rows.who.isin(listed_at))]
    own_ids = rows.fangraphs_id.fillna(rows.mlbam_id).where(rows.why != "")
    # A hitter and a pitcher, in two files, may be two newcomers of one name.
    first_ids = (
        own_ids[rows.playing_time.sort_values(ascending=False).index].groupby(rows.who).transform("first")
    )
    is_another = (
        own_ids.notna()
        & (own_ids != first_ids.reindex(rows.index))
        & (rows.side.groupby(rows.who).transform("nunique") > 1)
    )
    rows = rows.assign(who=rows.who.mask(is_another, rows.who + "-" + own_ids))

    stated: dict[tuple[str, bool], tuple[str, ...]] = {}
    for who, vague, positions in zip(rows.who, rows.vague, rows.positions, strict=True):
        stated[who, vague] = (*stated.get((who, vague), ()), *positions)
    facts = zip(rows.who, rows.side, strict=True)
    roles = [
        _role(
            side,
            stated.get((who, False), ()),
            known.get(who),
            listed_at.get(who, ()),
            stated.get((who, True), ()),
        )
        for who, side in facts
    ]
    rows = rows.assign(side=[side for side, _ in roles], positions=[positions for _, positions in roles])
    is_assumed = rows.positions.map(len) == 0
    # A known man with no position on this side is a pitcher at bat, or a hitter in a rout.
    rows = rows.assign(is_assumed=is_assumed)[~(is_assumed & rows.who.isin(known))]
    # Files by position overlap.
    rows = rows.drop_duplicates(["who", "side", "system", "war", "playing_time"])
    if rows.empty:
        names = ", ".join(str(export.path) for export in exports)
        raise InputError(f"No row of {names} projects a known player. Check the names, the ids and the WAR.")
    is_prospect = rows.fangraphs_id.str.startswith("sa") | (rows.fangraphs_id.isna() & ~rows.who.isin(known))
    return rows.assign(positions=_with_assumed_positions(rows), is_prospect=is_prospect)


def _role(
    side: object,
    exact: tuple[str, ...],
    player: Player | None,
    listed: tuple[str, ...],
    vague: tuple[str, ...],
) -> tuple[str, tuple[str, ...]]:
    """A file knows his role for the coming season. Where it names only a group, the record says more."""
    recorded = [own.positions for own in player.sides] if player else []
    sources = [exact, *recorded, listed, vague]
    side = side if isinstance(side, str) else next(map(side_name, filter(None, sources)), "bat")
    fitting = (tuple(name for name in names if side_name((name,)) == side) for names in sources)
    positions = next(filter(None, fitting), ())
    if side == "pit":
        return side, positions[:1] if exact else positions
    also = (name for own in recorded if side_name(own) == side for name in own if name != "DH")
    return side, tuple(dict.fromkeys((*positions, *also)))


def _with_assumed_positions(rows: pd.DataFrame) -> list[tuple[str, ...]]:
    """A rookie takes the place to which his club's others give the least time, of those that his runs allow."""
    men = rows.assign(team=rows.team.fillna(""), time=rows.playing_time.fillna(_USUAL_PA))
    men = men.drop_duplicates(["who", "side"]).sort_values(["is_assumed", "time"], ascending=[True, False])
    taken: Counter[tuple[str, str]] = Counter()
    found = {}
    for row in men[
        ["who", "side", "team", "positions", "time", "playing_time", "position_runs"]
    ].itertuples():
        if row.positions:
            positions = row.positions
        elif row.side == "pit":
            positions = ("SP" if row.playing_time >= _STARTERS_INNINGS else "RP",)
        else:
            choices = _positions_worth(row.position_runs, row.time)
            positions = (
                min((taken[row.team, at] if row.team else 0, n, at) for n, at in enumerate(choices))[2],
            )
        found[row.who, row.side] = positions
        taken[row.team, positions[0]] += row.time
    return [found[key] for key in zip(rows.who, rows.side, strict=True)]


def _positions_worth(runs: float, pa: float) -> Sequence[str]:
    if pd.isna(runs) or pa < _FEWEST_PA:
        return _USUAL_POSITIONS
    nearest = min(_WORTH.values(), key=lambda worth: abs(worth - runs / _RUNS_PER_WIN / pa))
    return [name for name in (*_USUAL_POSITIONS, "DH") if _WORTH[name] == nearest]


def projected_players(
    rows: pd.DataFrame, known: Mapping[str, Player], rules: Rules, weight: float
) -> dict[str, Player]:
    """Everyone in ``usable_rows``, by id. Several projections are averaged, and ``weight`` is their share."""
    outside = averaged(rows.assign(id=rows.who, name=rows.name.fillna(rows.who)))
    assumed = set(rows.who[rows.is_assumed]) - set(rows.who[~rows.is_assumed])

    ours = {(row.id, row.side): _stranger(row, rules) for row in outside.itertuples()}
    for player in filter(None, map(known.get, outside.id.unique())):
        for side in player.sides:
            key = (player.id, side_name(side.positions))
            # A prior says nothing about the man, so it is never blended in.
            if key not in ours or (weight < 1 and "war" not in player.estimates):
                time = rules.playing_time(side) if side.playing_time is None else side.playing_time
                positions = ours[key][2] if key in ours else side.positions
                ours[key] = (player.name, player.age, positions, side.war, side.war_sd, side.skew, time)
    columns = ["id", "side", "name", "age", "positions", "war", "war_sd", "skew", "playing_time"]
    frame = pd.DataFrame([(*key, *values) for key, values in ours.items()], columns=columns)
    frame = frame.astype(dict.fromkeys(("age", "war", "war_sd", "skew", "playing_time"), float))
    combined = combine(frame.assign(season=0, experience=0), outside, weight)
    players = {id_: _updated(known.get(id_), new) for id_, new in players_from(combined).items()}
    return players | {id_: marked(players[id_], "positions") for id_ in assumed}


def _stranger(row: Any, rules: Rules) -> tuple:
    usual = rules.position(row.positions[0]).usual_time if pd.isna(row.playing_time) else None
    return row.name, row.age, row.positions, None, None, None, usual


def _updated(old: Player | None, new: Player) -> Player:
    if old is None:
        return replace(new, estimates=("salary",))
    player = unmarked(with_sides(old, *new.sides), "war")
    if not old.future:
        return player
    change = new.total_war - old.total_war - old.setback
    wars = [year.war + aged(old, change, 0, later) for later, year in enumerate(old.future, 1)]
    return with_later_war(player, wars)
