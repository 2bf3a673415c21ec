"""From a scenario to the problem that a solver takes."""

from collections import Counter
from dataclasses import replace
from functools import partial

from engine.errors import InputError
from engine.finances import Finances
from engine.league import League, typical_league
from engine.player import Player, Side
from engine.problem import Problem
from engine.rules import Rules
from engine.sports import baseball
from projections.baseball import DEFAULT_METHOD, spread
from projections.files.layout import listed
from scenarios.candidates import side_name
from scenarios.clubs import Club, clubs_of, find_club
from scenarios.contracts import Outlook
from scenarios.draft import Draft, finish
from scenarios.joining import join_files
from scenarios.offseason import FIRST_WINTER, Sources, Winter, load_winter
from scenarios.players_table import read_players
from scenarios.prices import market_prices
from scenarios.rulebook import assumed_rules, customised
from scenarios.scenario import Scenario

_SEASONS = range(1871, 2100)
_FULL_SEASON = 162


def build_problem(scenario: Scenario) -> Problem:
    """The scenario's problem. Its notes say what was loaded, assumed and estimated."""
    try:
        if scenario.rules == "nhl":
            from scenarios.hockey import build_hockey_problem

            problem = build_hockey_problem(scenario)
        else:
            problem = finish(scenario, _baseball_draft(scenario))
    except InputError as error:
        # An error in a table already names the table.
        if scenario.path and not any(str(file) in str(error) for file in scenario.input_files()):
            raise InputError(f"{scenario.path}: {error}") from None
        raise
    notes = problem.notes
    for file in scenario.input_files():
        notes = tuple(note.replace(str(file), file.name) for note in notes)
    return problem.replace(notes=notes)


def sources_of(scenario: Scenario) -> Sources:
    return Sources(
        scenario.forecast or DEFAULT_METHOD, scenario.war, scenario.war_column, scenario.transactions
    )


def _baseball_draft(scenario: Scenario) -> Draft:
    _check_keys(scenario)
    season = scenario.season or baseball.LAST_AGREED_SEASON
    club = find_club(scenario.team, clubs_of(season)) if scenario.team else None
    league = scenario.league or (club.league if club else "AL")
    rules = customised(
        scenario, (baseball.mlb if scenario.rules == "mlb" else baseball.classic25)(season, league)
    )
    notes = assumed_rules(scenario, rules, season)
    if scenario.season is None and scenario.rules == "mlb" and not scenario.slots:
        notes.append(f"No season is given, so the rules are those of {season}.")

    prices = market_prices(season)
    draft = Draft(
        rules,
        {},
        partial(_spread, rules),
        Outlook(None, scenario.horizon),
        prices.estimate,
        finances=Finances(dollars_per_win=prices.dollars_per_win),
        replacements=not scenario.players,
        team=club.id if club else None,
        notes=notes,
    )
    if scenario.players:
        players, table_notes = read_players(scenario.players, rules, prices.estimate)
        draft.players = {player.id: player for player in players}
        counts = ", ".join(
            f"{count} {status}" for status, count in Counter(p.status for p in players).items()
        )
        notes += [f"Loaded {len(players):,} players from {scenario.players}: {counts}.", *table_notes]

    needs_league = _needs_league(scenario)
    has_rivals = club is not None and scenario.season is not None and season >= FIRST_WINTER
    winter = None
    if not scenario.players or scenario.market or scenario.projections or (needs_league and has_rivals):
        winter = _fill_from_winter(scenario, draft, club)
    if needs_league and winter and club:
        from scenarios.league import real_league

        day = scenario.as_of if scenario.as_of and winter.is_under_way(scenario.as_of) else None
        draft.league = real_league(winter, club.id, model=scenario.model, games=scenario.games, as_of=day)
    elif needs_league:
        draft.league = typical_league(season, league)
    _set_length(scenario, draft)
    return draft


def _check_keys(scenario: Scenario) -> None:
    if scenario.season is not None and scenario.season not in _SEASONS:
        raise InputError(f"season is {scenario.season}. Give the year in which it is played, as 2015.")
    if not (scenario.players or scenario.roster or scenario.team):
        raise InputError("Whose roster is it? Give a team and a season, or a players table.")
    if scenario.season is None and (scenario.market or scenario.projections or not scenario.players):
        raise InputError("Which season is it for? Give one, as 2015 for the winter of 2014-15.")
    if day := scenario.as_of:
        if not (scenario.team and scenario.season):
            raise InputError("as_of needs the standings of real clubs. Give a team and a season.")
        if (day.year + (day.month >= 10)) != scenario.season and (day.year, day.month) != (
            scenario.season,
            10,
        ):
            raise InputError(
                f"as_of is {day}. Give a day in the {scenario.season} season, or the winter before."
            )


def _needs_league(scenario: Scenario) -> bool:
    on_playoffs = scenario.min_probability is not None and scenario.win_target is None
    # With a league under every objective, expected wins do not jump when only the objective changes.
    is_usual = scenario.model == "depth" and scenario.slots is None
    is_usual &= (scenario.season or baseball.FIRST_SEASON) >= baseball.FIRST_SEASON
    is_dated = scenario.as_of is not None or scenario.season_games is not None
    return scenario.goal in ("playoffs", "title") or on_playoffs or is_usual or is_dated


def _spread(rules: Rules, side: Side) -> tuple[float, float]:
    war_sd, skew = spread(side.war, rules.playing_time(side), side_name(side.positions))
    return float(war_sd), float(skew)


def _fill_from_winter(scenario: Scenario, draft: Draft, club: Club | None) -> Winter:
    """Adds the built-in players and those of the scenario's files, and gives the winter that results."""
    assert scenario.season
    winter, day = load_winter(scenario.season, sources_of(scenario)), scenario.as_of
    draft.notes += winter.notes
    is_under_way = day is not None and winter.is_under_way(day)
    if day and is_under_way:
        winter = replace(winter.on(day), market_label="none, since the season is under way")
        moved = (
            "with the transactions since"
            if winter.moves
            else "with no later move, as no transactions are given"
        )
        winter = replace(winter, held_label=f"its opening-day players, {moved}")
    joined = join_files(scenario, winter, draft.players, club.id if club else None, draft.rules)
    winter = joined.winter
    if day and not is_under_way:
        if not winter.moves:
            raise InputError(
                f"as_of is {day}, in the winter, so it needs the dates of signings. Name Retrosheet's file "
                "under transactions, or run `hotstove data fetch transactions`."
            )
        winter = winter.on(day)
        draft.notes.append(f"Those who signed before {day} are off the market.")

    if scenario.players:
        own = [
            winter.players[id_] if id_ in joined.projected else player
            for id_, player in draft.players.items()
        ]
        own = [replace(player, status=draft.players[player.id].status) for player in own]
        market = winter.market if scenario.market else ()
        if club:
            draft.notes.append(f"Rivals are rated by the {winter.sources.forecast} forecast.")
    else:
        own, market = list(winter.held(club.id) if club else joined.roster), winter.market
        draft.notes.append(
            f"Loaded {len(own)} held players ({winter.held_label}) and {len(market)} on the market "
            f"({winter.market_label}), with the {winter.sources.forecast} forecast."
        )
    draft.players = {player.id: player for player in (*own, *market)}
    draft.others, draft.holders = winter.players, winter.held_by
    draft.later_war = Outlook(winter, scenario.horizon)
    draft.retired = joined.retired & draft.players.keys()
    draft.notes += joined.notes
    draft.notes += _estimates([*market] if scenario.players else [*own, *market], winter)
    if club and joined.knows_signings and not (scenario.players or scenario.roster or is_under_way):
        draft.budget = winter.spent(club.id)
    if not market and not scenario.players and not is_under_way:
        draft.notes.append(
            f"To fill the market, name a Cot's or Spotrac sheet of {winter.season} under `market`."
        )
    return winter


def _estimates(players: list[Player], winter: Winter) -> list[str]:
    notes = []
    if priors := [player.name for player in players if "war" in player.estimates]:
        notes.append(
            f"With no recent games, these have a rookie's prior as an estimate: {listed(priors, 12)}."
        )
    if count := sum("salary" in player.estimates for player in players):
        first, last = winter.prices.fitted
        carried = ", and carried forward by the growth in top salaries" if winter.season > last + 1 else ""
        notes.append(
            f"{count} salaries are estimates, by a market model fitted on {first} to {last}{carried}."
        )
    return notes


def _set_length(scenario: Scenario, draft: Draft) -> None:
    league: League | None = draft.league
    if league is None:
        return
    draft.remaining = league.remaining
    if league.remaining == 0:
        raise InputError(f"as_of is {scenario.as_of}, when no games are left. Give an earlier day.")
    if league.remaining < 1:
        draft.notes.append(
            f"On {scenario.as_of}, {league.remaining:.0%} of the season is left. New salaries and WAR are prorated."
        )
