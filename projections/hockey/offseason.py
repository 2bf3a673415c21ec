"""The league as a season opens: each player's forecast, club and contract, and who was on the market."""

from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from engine.model.errors import InputError
from engine.model.notes import Journal, Note
from engine.progress import report
from engine.sports import hockey
from projections.cache import cached, file_digest
from projections.hockey.ageing import war_spread
from projections.hockey.cap_hits import read_contracts
from projections.hockey.forecast import ages, forecast, positions_of, war_as_played
from projections.hockey.people import read_people
from projections.hockey.prices import PriceModel, corrected_by_price, with_estimates
from projections.hockey.season_totals import read_goalies, read_skaters, recent_goal_differences
from projections.hockey.seasons import season_label
from projections.hockey.teams import codes_in
from projections.hockey.xg.for_forecasts import Shooting, measure_shooting, with_our_chances
from projections.hockey.xg.shots import read_shots

# Newcomers who played in the first eighth of the seasons 2018-19 to 2022-23 averaged this.
_OPENING = 1 / 8
_ROOKIE_WAR, _ROOKIE_MINUTES = 0.2, 500.0
# Those who stayed for ten games in the season of their draft averaged this, from 2016-17 to 2022-23.
_TOP_PICK_WAR, _TOP_PICK_MINUTES = 0.8, 1000.0
_DRAFT_YEAR_AGE, _DEBUT_AGE = 19.4, 23
# Of unrestricted men whose new contract took this share of the cap, two in three had stayed with their clubs.
_STAYERS_PAY = 0.06
# Of dear men who played so few games in a season, most played none in the next.
_FEW_GAMES = 5
# The games that make a season count toward free agency.
_ACCRUING = {"F": 40, "D": 40, "G": 30}


@dataclass(frozen=True)
class Sources:
    skaters: tuple[Path, ...]
    goalies: tuple[Path, ...]
    cap_hits: tuple[Path, ...]
    shots: tuple[Path, ...] = ()
    biographies: tuple[Path, ...] = ()


@dataclass(frozen=True, eq=False)
class Winter:
    """The league's players, the price of one who has none, and what was assumed.

    Parameters
    ----------
    players
        By id: the columns of ``forecast`` and ``read_contracts``, and ``club`` (NaN if he has none),
        ``is_on_market``, ``is_rookie``, ``is_top_pick``, ``is_injured``, ``may_be_injured``, ``is_late`` (to his
        first game), ``has_moved`` (since last season), ``is_estimate`` and his contract's ``years``. ``seniority``
        is how many seasons ago he could first be an unrestricted free agent, and is negative until he can.
        ``retained`` is the part of his cap hit that the club ``retained_by`` still carries.
    margins
        By club, its goal difference in a recent season.
    record
        Their earlier seasons, as ``read_skaters`` and ``read_goalies`` give them, with each one's ``war``.
    """

    players: pd.DataFrame
    margins: pd.Series
    record: pd.DataFrame
    prices: PriceModel
    notes: tuple[Note, ...]


def first_games(shots: pd.DataFrame) -> pd.DataFrame:
    """By id, the club of each shooter's and goalie's first game, and the share of the season gone by then."""
    sides = shots.groupby(["game", "is_home"]).team.first()
    opponents = sides.reindex(pd.MultiIndex.from_arrays([shots.game, ~shots.is_home])).to_numpy()
    when = np.arange(len(shots)) / len(shots)
    seen = pd.concat([
        pd.DataFrame({"id": shots.shooter, "club": shots.team, "when": when}),
        pd.DataFrame({"id": shots.goalie, "club": opponents, "when": when}),
    ])  # fmt: skip
    return seen[seen.id != 0].sort_values("when", kind="stable").groupby("id").first()


def _from_shots(paths: tuple[Path, ...], season: int) -> tuple[pd.DataFrame | None, Shooting | None]:
    """Who opened this season where, and what the earlier seasons say of the shooters."""

    def measure() -> tuple[pd.DataFrame | None, Shooting | None]:
        shots = read_shots(paths)
        now = shots[shots.season == season]
        return first_games(now) if len(now) else None, measure_shooting(shots, season)

    return cached("hockey-shots", ([*map(file_digest, paths)], season), measure) if paths else (None, None)


def _rookies(skaters: pd.DataFrame, born: pd.Series, season: int) -> pd.DataFrame:
    """Of a newcomer's first season only his name and listed position are read."""
    return skaters[["name", "group"]].assign(
        positions=[positions_of(listed, listed == "C") for listed in skaters.position],
        age=ages(born, skaters.index, season),
        war=_ROOKIE_WAR,
        minutes=_ROOKIE_MINUTES,
    )


def _with_newcomers(players: pd.DataFrame) -> pd.DataFrame:
    """A club that opens with a man whom it has just drafted, on a contract that has begun, means to play him."""
    is_rookie = players.last_season.isna()
    is_top_pick = is_rookie & (players.age < _DRAFT_YEAR_AGE) & players.cap_hit.notna()
    war, minutes = (
        players.war.mask(is_top_pick, _TOP_PICK_WAR),
        players.minutes.mask(is_top_pick, _TOP_PICK_MINUTES),
    )
    spread = list(map(war_spread, players.group, war, minutes))
    return players.assign(
        is_rookie=is_rookie, is_top_pick=is_top_pick, war=war, minutes=minutes, war_sd=spread
    )


def _with_rights(players: pd.DataFrame, past: pd.DataFrame, season: int) -> pd.DataFrame:
    """A man is restricted until he is 27, or has played seven seasons. His debut stands in for an unknown age."""
    games = past.games * hockey.GAMES / past.season.map(hockey.games_played)
    counted = (games >= past.group.map(_ACCRUING)).groupby([past.id, past.season]).any()
    accrued = counted.groupby("id").sum().reindex(players.index, fill_value=0)
    debut = past.groupby("id").season.min().reindex(players.index, fill_value=season)
    guessed = (_DEBUT_AGE + season - debut).where(debut > past.season.min(), hockey.FREE_AGENT_AGE)
    by_age = np.floor(players.age.fillna(guessed) - hockey.FREE_AGENT_AGE)
    seniority = np.maximum(by_age, accrued - hockey.FREE_AGENT_SEASONS)
    # A club that lets a young man go unqualified makes him unrestricted, which only a file can tell us.
    is_restricted = players.is_restricted.eq(1) | (players.is_restricted.isna() & (seniority < 0))
    is_regular = counted[counted].reset_index().query(f"season == {season - 1}").id
    return players.assign(
        seniority=seniority, is_restricted=is_restricted, is_regular=players.index.isin(is_regular)
    )


def _as_it_opened(players: pd.DataFrame, first: pd.DataFrame, season: int) -> tuple[pd.DataFrame, str]:
    club = codes_in(season, first.club).reindex(players.index)
    moved = club.notna() & players.team.notna() & (club != players.team)
    is_injured = club.isna() & (players.cap_hit > hockey.buried_relief(season))
    note = (
        f"The market is inferred: unrestricted free agents whose contract starts in {season_label(season)} and who "
        "changed club, at the cap hits that they got. Clubs hold the others who played their first game of it there."
    )
    return players.assign(
        club=club.fillna(players.listed_with.fillna(players.team).where(is_injured)),
        is_on_market=moved & (players.start == season) & ~players.is_restricted,
        is_injured=is_injured,
        may_be_injured=False,
        has_moved=moved,
        is_late=first.when.reindex(players.index) >= _OPENING,
        end=players.end.where(players.cap_hit.notna()),  # a man who played has signed again
    ), note


def _before_it_opens(players: pd.DataFrame, past: pd.DataFrame, season: int) -> tuple[pd.DataFrame, str]:
    # A file that lists only a few of last season's goalies does not say that the others missed it.
    is_recent = players.last_season == season - 1
    is_whole = is_recent.groupby(players.group).transform("mean") > 1 / 3
    is_recent |= ~is_whole & (players.last_season == season - 2)
    is_new = (players.start == season) | (players.end == season - 1)
    has_stayed = (players.listed_with == players.team) | (
        players.end - season + 1 > hockey.longest_term(season, is_own=False)
    )
    has_stayed |= players.listed_with.isna() & (
        players.cap_hit >= _STAYERS_PAY * hockey.payroll_range(season)[0]
    )
    is_on_market = is_recent & is_new & ~players.is_restricted & ~has_stayed
    is_dear = ~is_new & (players.cap_hit > hockey.buried_relief(season))
    is_injured = is_dear & ~is_recent
    games = past[past.season == season - 1].groupby("id").games.sum().reindex(players.index)
    is_held = is_recent & ~is_on_market & (players.cap_hit.notna() | is_new | players.is_regular)
    note = (
        f"No shots of {season_label(season)} say who opened it where, so clubs hold last season's players. The market "
        "is inferred: unrestricted free agents whose contract ended. Any who have since signed again are in it, unless "
        f"they got {_STAYERS_PAY:.0%} of the cap or more, as most such men stay."
    )
    club = players.listed_with.fillna(players.team).where(is_held | is_injured)
    return players.assign(
        club=club,
        is_on_market=is_on_market,
        is_injured=is_injured,
        may_be_injured=is_dear & (games <= _FEW_GAMES),
        has_moved=club.notna() & (club != players.team),
        is_late=False,
    ), note


def _with_retained(players: pd.DataFrame, past: pd.DataFrame) -> pd.DataFrame:
    """Where his club is charged only a part of his cap hit, the rest is put with the last other club that had him."""
    retained = (players.cap_hit - players.charged).where(players.listed_with == players.club, 0.0)
    retained = retained.where((retained > 0.02 * players.cap_hit) & ~players.is_on_market, 0.0)
    others = past[past.team != past.id.map(players.club)].sort_values("season").groupby("id").team.last()
    return players.assign(retained=retained, retained_by=others.reindex(players.index).where(retained > 0))


def _load(sources: Sources, season: int) -> Winter:
    journal, born = Journal(), read_people(sources.biographies).born
    skaters, goalies = read_skaters(sources.skaters), read_goalies(sources.goalies)
    first, shooting = _from_shots(sources.shots, season)
    report("Forecasting skaters and goalies")
    if shooting:
        skaters, finishing = with_our_chances(skaters, shooting), shooting.finishing
        journal.note(
            f"Skaters' own chances in {', '.join(map(season_label, shooting.seasons))} are rated by hotstove's xG. "
            f"Finishing is regressed by {finishing['F']:,.0f} attempts for forwards, and {finishing['D']:,.0f} for "
            "defencemen.",
            "own-xg",
        )
    skaters, goalies = (rows.assign(team=codes_in(season, rows.team)) for rows in (skaters, goalies))
    players = forecast(skaters, goalies, born, season, shooting.finishing if shooting else None)
    past = pd.concat([skaters, goalies]).query(f"season < {season}")
    if first is not None:
        newcomers = first.index[first.when < _OPENING].difference(players.index)
        now = skaters[(skaters.season == season) & skaters.id.isin(newcomers)].set_index("id")
        players = pd.concat([players, _rookies(now, born, season)])

    players = _with_newcomers(players.join(read_contracts(sources.cap_hits, season, players)))
    players = _with_rights(players.assign(listed_with=codes_in(season, players.listed_with)), past, season)
    prices = PriceModel.fit(players, season)
    if players.start.isna().all():
        raise InputError(
            "No file under cap_hits says when a contract starts, so the market cannot be inferred. "
            "Add one with Start and End columns."
        )
    players, note = (
        _before_it_opens(players, past, season) if first is None else _as_it_opened(players, first, season)
    )
    journal.note(note, "inferred-market", "warning")
    if players.age.isna().mean() > 0.5:
        text = "Most birth dates are unknown, so forecasts ignore age. Under biographies, name a file with birthDate."
        journal.note(text, "unknown-age", "warning")
    players = corrected_by_price(with_estimates(_with_retained(players, past), prices, season), season)
    players = players.assign(
        is_by_name=players.is_by_name.eq(True) & ~players.is_estimate,
        years=(players.end - season + 1).fillna(1).clip(lower=1).astype(int),
    )
    record = past[past.id.isin(players.index)].sort_values("season", ignore_index=True)
    record["war"] = war_as_played(record, record.group.map(players.groupby("group").replacement.first()))
    return Winter(players, recent_goal_differences(skaters, season), record, prices, tuple(journal.notes))


def load_winter(sources: Sources, season: int) -> Winter:
    digests = [[file_digest(path) for path in paths] for paths in astuple(sources)]
    return cached("hockey-winter", (digests, season), lambda: _load(sources, season))
