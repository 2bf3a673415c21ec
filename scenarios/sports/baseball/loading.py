"""A baseball club's offseason: its players and the market, from tables or the built-in winter, and its rivals."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

from engine.league import League, season_format, shortened, typical_league
from engine.league.state import AT_LARGE, MARKET, LeagueState
from engine.model.errors import InputError
from engine.model.money.finances import Finances
from engine.model.notes import Journal, counted, listed
from engine.sports import baseball
from projections.baseball.offseason.built_in import load_winter
from projections.baseball.offseason.free_agency import (
    dollars_per_win,
    forfeited_pick_value,
    win_price,
)
from projections.baseball.offseason.later_seasons import LaterSeasons
from projections.baseball.offseason.tracking import tracked_winter
from projections.baseball.offseason.winter import Winter
from projections.baseball.sources.clubs import clubs_of, find_club
from projections.baseball.sources.lahman import last_season
from projections.baseball.sources.payrolls import LAST_PAID_SEASON
from scenarios.sports.baseball.control import Control
from scenarios.sports.baseball.estimates import Estimates, has_winter
from scenarios.sports.baseball.joining import Joiner, join
from scenarios.sports.baseball.joining.contracts import under_contract_alone
from scenarios.sports.baseball.joining.projected import plan_scale
from scenarios.sports.baseball.league import league_to_rate
from scenarios.sports.baseball.offers import advise_offers
from scenarios.sports.baseball.own_keys import BaseballKeys
from scenarios.sports.baseball.rivals import with_organisation, with_rosters
from scenarios.sports.sport import Offseason, PastSeason, Setting, Sport

_FULL_SEASON = 162


def season_of(given: int | None) -> int:
    return given or baseball.LAST_AGREED_SEASON


def league_of(team: str | None, season: int | None, keys: BaseballKeys) -> str:
    club = find_club(team, clubs_of(season_of(season))) if team else None
    return keys.league or (club.league if club else "AL")


def load_offseason(sport: Sport, setting: Setting, keys: BaseballKeys, journal: Journal) -> Offseason:
    season = season_of(setting.season)
    setting = replace(setting, team=setting.team and sport.club(setting.team, season))
    needs_winter = not setting.table or keys.market or keys.projections or keys.as_of
    winter = (
        tracked_winter(season, keys.sources)
        if needs_winter or (setting.team and has_winter(setting.season, keys))
        else None
    )
    later_war = (
        LaterSeasons(winter.history, season, setting.horizon, winter.sources.forecast)
        if winter
        else sport.later_war
    )
    control = Control(season, later_war, winter.career_war if winter else {})
    price = Estimates(winter, control, setting.season, keys, journal)
    table = sport.read_table(setting, journal, price) if setting.table else None
    offseason = Offseason(
        table or LeagueState(),
        later_war,
        price,
        setting.team,
        finances=Finances(
            dollars_per_win=dollars_per_win(season),
            win_price=win_price(season),
            qualifying_offer_cost=forfeited_pick_value(season),
        ),
        has_replacements=not setting.table,
        with_control=control,
        outsiders=lambda: {} if winter else load_winter(season, keys.sources).players,
    )
    if winter:
        offseason = _with_winter(offseason, winter, price, table, setting, keys, journal)
    if not _needs_league(setting, keys):
        return offseason
    if winter and setting.team:
        league = league_to_rate(
            winter, setting.team, offseason.state, setting.model, keys.games, keys.as_of, is_morning=True
        )
        league = _with_rivals_files(league, offseason.state, keys)
        offseason = replace(
            offseason, rules=with_organisation(setting.rules, setting.model, offseason.state.at(setting.team))
        )
        return _with_league(offseason, league, partial(with_rosters, model=setting.model), keys, journal)
    league = typical_league(season, league_of(setting.team, season, keys))
    return _with_league(offseason, league, lambda league, _: league, keys, journal)


def _needs_league(setting: Setting, keys: BaseballKeys) -> bool:
    if setting.needs_playoffs or keys.as_of or keys.season_games:
        return True
    if (season := season_of(setting.season)) < baseball.FIRST_SEASON:
        return False
    # With a league under every objective, expected wins do not jump when only the objective changes.
    is_usual = setting.model == "depth" and setting.rules.name != "custom"
    return is_usual or season_format(season).num_games < _FULL_SEASON


def _with_winter(
    offseason: Offseason,
    winter: Winter,
    estimates: Estimates,
    table: LeagueState | None,
    setting: Setting,
    keys: BaseballKeys,
    journal: Journal,
) -> Offseason:
    """With the whole league as it stood on the scenario's day, and the scenario's files worked in."""
    day = keys.as_of
    is_under_way = bool(day and winter.is_under_way(day))
    if day and is_under_way:
        winter = winter.on(day)
    journal.notes += winter.notes
    joiner = Joiner(winter, offseason.later_war, estimates, setting, keys, journal)
    state = join(joiner, table)
    if day and not is_under_way:
        winter.require_moves(f"as_of is {day}, in the winter, so it")
        journal.note(f"Those who signed before {day} are off the market.", "as-of", "notice")
        gone = [player.id for player in state.at(MARKET) if winter.signed_on.get(player.id, day) < day]
        state = state.placed({id_: joiner.signed_by.get(id_, AT_LARGE) for id_ in gone}, "transactions")
        state = replace(state, targets=state.targets | (joiner.table.keys() & gone))
    if is_under_way:
        state = state.with_players(
            replace(p, is_settled=True)
            for p in state.players.values()
            if p.kind != "guaranteed" and not p.is_settled
        )
    if table:
        _warn_of_the_taken(state, winter.on(day).held_by if day else {}, day, journal)
    _note_the_winter(state, winter, table, keys, journal)
    per_win = offseason.finances.dollars_per_win / plan_scale(state)
    if setting.team and not day:
        last_clubs = {**winter.last_clubs, **joiner.freed}
        advise_offers(
            [p for p in state.at(MARKET) if last_clubs.get(p.id) == setting.team],
            winter,
            joiner.forecasts,
            journal,
        )
    is_real = setting.team and winter.knows_signings and not (table or keys.roster or is_under_way)
    spent = sum(
        player.salary for player in state.at(MARKET) if joiner.signed_by.get(player.id) == setting.team
    )
    return replace(
        offseason,
        state=state,
        finances=replace(offseason.finances, dollars_per_win=per_win),
        budget=float(spent) if is_real else None,
        retired=frozenset(joiner.retired),
        past=partial(_past_seasons, winter),
        with_control=partial(under_contract_alone, estimates.control, frozenset(joiner.uncontrolled)),
    )


def _past_seasons(winter: Winter, id_: str) -> tuple[PastSeason, ...]:
    def line(row: Any) -> str:
        if row.season > last_season():  # it comes from a WAR file, which has no box scores
            return ""
        if row.side == "pit":
            return f"{row.G:.0f} G, {row.GS:.0f} GS, {row.SV:.0f} SV, {row.SO:.0f} K, {row.BB:.0f} BB, {row.HR:.0f} HR"
        average = f"{row.H / (row.AB or 1):.3f}".removeprefix("0")
        return f"{average} AVG, {row.HR:.0f} HR, {row.BB:.0f} BB, {row.SO:.0f} K, {row.SB:.0f} SB"

    rows = winter.history.seasons
    return tuple(
        PastSeason(
            row.season, row.team, row.playing_time, "IP" if row.side == "pit" else "PA", row.war, line(row)
        )
        for row in rows[rows.id == id_].sort_values("season").itertuples()
    )


def _with_league(
    offseason: Offseason,
    league: League,
    rated: Callable[[League, LeagueState], League],
    keys: BaseballKeys,
    journal: Journal,
) -> Offseason:
    left = sum(one.to_play for one in league.schedule if league.club in (one.home, one.away))
    if not left:
        raise InputError(f"as_of is {keys.as_of}, when no games are left. Give an earlier day.")
    games = left if league.remaining < 1 else keys.season_games or league.format.num_games
    share = min(games / _FULL_SEASON, 1.0)
    if share < 1:
        text = f"The plan covers {counted(games, 'game')}, so new salaries and WAR count {share:.0%} of a season's."
        if league.club and league.remaining < 1:
            text = "{} stands at {}-{}. {}".format(league.club, *league.record(league.club), text)
        journal.note(text, "prorated", "notice")
    journal.notes += league.notes
    return replace(
        offseason,
        league=partial(rated, shortened(league, keys.season_games) if keys.season_games else league),
        remaining=share,
        budget=offseason.budget and offseason.budget * share,
    )


def _roster_files_of(state: LeagueState, place: str, keys: BaseballKeys) -> list[str]:
    """The names of the roster files that put players there."""
    sources = {state.source(player.id, "club") for player in state.at(place)}
    return [path.name for path in keys.roster if path.name in sources]


def _with_rivals_files(league: League, state: LeagueState, keys: BaseballKeys) -> League:
    """The league, with its warning about stale rivals true of those who have a roster file."""
    if not (
        count := sum(bool(_roster_files_of(state, team, keys)) for team in league.teams if team != state.team)
    ):
        return league
    text = (
        f"The roster files give the players of {counted(count, 'rival')}, but the built-in record of the league "
        "is old, so the odds are less sure."
    )
    return replace(
        league,
        notes=tuple(note.reworded(text) if note.kind == "stale-rivals" else note for note in league.notes),
    )


def _note_the_winter(
    state: LeagueState, winter: Winter, table: LeagueState | None, keys: BaseballKeys, journal: Journal
) -> None:
    held, market = state.at(state.team), state.at(MARKET)
    is_teamless = bool(market and not winter.on_market)
    has_freed = bool(_roster_files_of(state, MARKET, keys))
    if table:
        journal.note(f"Rivals are rated by the {winter.sources.forecast} forecast.", "rivals")
    else:
        ours = _roster_files_of(state, state.team, keys)
        held_label = f"from {listed(ours)}" if ours else winter.held_label
        if not ours and state.valuation.present.get(state.team):
            held_label = "from the projection files, at estimated salaries where none is on record"
        market_label = "veterans with no team in the projection files" if is_teamless else winter.market_label
        market_label = "veterans whose contracts have ended" if has_freed else market_label
        market_label = f"from {keys.market.name}" if keys.market else market_label
        journal.note(
            f"Loaded {len(held)} held players ({held_label}) and {len(market)} on the market "
            f"({market_label}), with the {winter.sources.forecast} forecast.",
            "loaded",
        )
    if not (market or keys.as_of or table):
        text = "Nobody is on the market. To fill it, name a Cot's or Spotrac sheet under the key `market`."
        journal.note(text, "no-market", "warning")
    if market and not (keys.market or table):
        terms = (
            "Their years and salaries are the contract model's estimates. A market file gives the real ones."
        )
        if has_freed:
            text = "The market has those whose contracts end by the payroll files, and some may have signed since."
            journal.note(f"{text} {terms}", "inferred-market", "warning")
        elif is_teamless:
            text = "The market is the veterans who have no team in the projection files."
            journal.note(f"{text} {terms}", "inferred-market", "warning")
        elif winter.moves:
            journal.note(
                f"The market is the winter's real free agents. {terms}", "estimated-terms", "warning"
            )
        else:
            text = "The market is veterans who changed clubs that winter, some of them by trade."
            journal.note(f"{text} {terms}", "market-with-trades", "warning")
    loaded = [player for player in (*held, *market) if not (table and player.id in table.players)]
    if priors := {player.id: player.name for player in loaded if "war" in player.estimates}:
        text = f"With no recent games, these have a rookie's prior as an estimate: {listed([*priors.values()], 12)}."
        journal.note(text, "estimated-war", players=priors)
    if unpriced := [player.id for player in loaded if "salary" in player.estimates]:
        text = f"{len(unpriced)} salaries are estimates, by the models of arbitration and of the market."
        journal.note(
            text,
            "estimated-salary",
            "info" if winter.season <= LAST_PAID_SEASON and not keys.market else "warning",
            unpriced,
        )
    if guessed := [player.id for player in held if "service" in player.estimates]:
        text = f"The service time of {len(guessed)} held players is an estimate, and so are their years of control."
        journal.note(text, "estimated-service", players=guessed)


def _warn_of_the_taken(
    state: LeagueState, holders: Mapping[str, str], day: date | None, journal: Journal
) -> None:
    """The table has the last word on who can be had, but one made for the winter is stale by a later day."""
    if taken := {player.id: player.name for player in state.at(MARKET) if player.id in holders}:
        journal.note(
            f"The players table has {len(taken)} as free who were with a club on {day}: "
            f"{listed([*taken.values()], 8)}. Give them the status trade, unless they can be had for money alone.",
            "already-signed",
            "warning",
            taken,
        )
