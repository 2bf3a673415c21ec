"""From a scenario to its problem, stage by stage. Only here is a ``Scenario`` taken apart."""

from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Self

from engine.league.state import UNNAMED, LeagueState
from engine.model.money.win_price import WinPrice
from engine.model.notes import Journal, Note, as_notes
from engine.model.problem import Problem
from scenarios.build import choices, edits, money
from scenarios.build.groups import listed_groups
from scenarios.build.player_options import with_players_decisions
from scenarios.build.prospects import Scout, with_prospects
from scenarios.build.rulebook import customised
from scenarios.schema.keyfiles import in_file
from scenarios.schema.scenario import Scenario
from scenarios.sports import sport_of
from scenarios.sports.sport import Offseason, Setting

_FINANCES = (
    "cap",
    "floor",
    "dollars_per_win",
    "discount_rate",
    "future_weight",
    "savings_weight",
    "max_guarantee",
    "qualifying_offer_cost",
)


@dataclass(frozen=True)
class Opening:
    """A winter before any event: our problem, and the league's state that it is a view of.

    A plan has no use for other clubs' men whom the scenario bans, or names in a group, but a new trade may bring
    one. ``unwanted`` has the ids of the first, and ``in_groups`` those of each group.
    """

    problem: Problem
    state: LeagueState
    offseason: Offseason
    unwanted: frozenset[str] = frozenset()
    in_groups: tuple[frozenset[str], ...] = ()

    @classmethod
    def of(cls, problem: Problem) -> Self:
        """For a problem that was made by hand, whose players are all that is known."""
        state = LeagueState(problem.team or UNNAMED).with_candidates(problem.players, "the problem")
        return cls(problem, state, Offseason(state, sport_of(problem.rules).later_war))


def build_problem(scenario: Scenario) -> Problem:
    return build_opening(scenario).problem


def build_opening(scenario: Scenario, is_to_show: bool = False) -> Opening:
    """The problem's notes say what was loaded, assumed and estimated. ``is_to_show`` asks for no budget."""
    sport, setting, journal = scenario.sport, _setting(scenario, is_to_show), Journal()
    offseason, season = sport.load(setting, scenario.sport_keys, journal), setting.season
    state, rules, club = offseason.state, offseason.rules or setting.rules, partial(sport.club, season=season)
    estimator = edits.Estimator(rules, sport.spread, offseason.later_war, offseason.price, club)
    with in_file(scenario.path):
        if offseason.has_replacements if scenario.replacements is None else scenario.replacements:
            state = edits.with_replacements(state, rules)
        state = edits.with_newcomers(state, scenario.add, estimator, journal)
        flat = scenario.dollars_per_win and WinPrice.flat(scenario.dollars_per_win)
        price, rate = flat or offseason.finances.price, scenario.discount_rate
        scout = Scout(sport, season, rules, price, rate, offseason.with_control)
        state = with_prospects(state, scenario.prospects, scout, journal)
        state = choices.with_trade_targets(state, scenario.trades, journal)
        state = edits.with_overrides(state, scenario.override, estimator, journal)
        state = edits.with_years_of_control(state, offseason.with_control)

        given = {key: getattr(scenario, key) for key in _FINANCES}
        finances = money.with_limits(offseason.finances, given, state, journal)
        finances = money.with_tax(finances, scenario.tax, sport, season, state, journal, scenario.horizon)
        finances = money.with_payroll_limits(
            finances, scenario.payroll_limits, season, scenario.horizon, state, journal
        )
        state = with_players_decisions(state, finances, estimator, journal)
        state = edits.with_price_factor(state, scenario.price_factor, journal)

        trades = choices.listed_trades(state, scenario.trades, finances, club, journal)
        locks = choices.locked(state, scenario.lock, journal)
        bans = choices.banned(state, scenario.ban, sport.knows, journal) | (offseason.retired - locks)
        groups = listed_groups(state, scenario.groups, rules, journal)
        goal = "cost" if is_to_show else scenario.goal
        budget = money.budget_of(
            scenario.budget, offseason.budget, goal, finances, bool(trades), state, journal
        )

        with journal.gathering():
            problem = Problem(
                tuple(state.candidates.values()),
                rules,
                budget,
                scenario.model,
                scenario.goal,
                scenario.win_target,
                scenario.min_probability,
                locks,
                bans,
                scenario.signing_hurdle,
                finances,
                trades,
                offseason.league(state) if offseason.league else None,
                offseason.remaining,
                offseason.team,
                season,
                groups=groups,
                max_moves=scenario.max_moves,
                splits=offseason.splits,
            )
        journal.check()
    assumed = [Note(f"Assumed: {text}", "assumption", "notice") for text in scenario.assumptions]
    notes = (*assumed, *sport.assumptions(problem, scenario.sport_keys), *journal.notes)
    problem = problem.replace(notes=_with_short_names(notes, scenario.input_files()))
    in_groups = tuple(choices.held_by_others(state, group.players or ()) for group in scenario.groups)
    return Opening(problem, state, offseason, choices.held_by_others(state, scenario.ban), in_groups)


def with_budget(opening: Opening, scenario: Scenario, budget: float) -> Opening:
    """The opening of a scenario that gives a budget, with another one. Nothing is loaded again."""
    with in_file(scenario.path):
        money.check_unit(opening.state, "budget", [budget], journal := Journal())
        journal.check()
        problem = opening.problem.replace(budget=budget)
    old, new = (scenario.sport.assumptions(one, scenario.sport_keys) for one in (opening.problem, problem))
    notes = (*new, *(note for note in problem.notes if note not in old))
    return replace(opening, problem=problem.replace(notes=notes))


def club_named(scenario: Scenario, name: str) -> str:
    return scenario.sport.club(name, scenario.sport.season(scenario.season))


def dated_signings(scenario: Scenario, table: Path | None) -> list[tuple[date, str, str]]:
    """The day, the player's id and the club of each real signing, from ``table`` or the sport's own record."""
    return scenario.sport.signings(_setting(scenario), scenario.sport_keys, table)


def _setting(scenario: Scenario, needs_playoffs: bool = False) -> Setting:
    """What the sport is told, once all that can be checked without loading anything has been."""
    sport, keys, journal = scenario.sport, scenario.sport_keys, Journal()
    with in_file(scenario.path):
        season = sport.season(scenario.season)
        for file in scenario.input_files():
            if file != scenario.path and not file.is_file():
                journal.add(f"There is no file {file}. Check the name and the folder.")
        with journal.gathering():
            rules = sport.rules(scenario.rules, season, scenario.team, keys)
            on_playoffs = scenario.min_probability is not None and scenario.win_target is None
            setting = Setting(
                customised(rules, scenario.slots, scenario.minimum_salary, journal),
                scenario.team,
                season,
                scenario.players,
                scenario.model,
                scenario.horizon,
                needs_playoffs or scenario.goal in ("playoffs", "title") or on_playoffs,
                scenario.spellings,
            )
            sport.check(setting, keys, journal)
        journal.check()
    return setting


def _with_short_names(notes: tuple[Note, ...], files: tuple[Path, ...]) -> tuple[Note, ...]:
    """Notes go into reports, which others read, so they name a file without its folder."""
    for file in files:
        notes = tuple(note.reworded(note.replace(str(file), file.name)) for note in as_notes(notes))
    return as_notes(notes)
