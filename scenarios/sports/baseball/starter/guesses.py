"""The guesses behind a new scenario that matter most to its answer, and what would settle each."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from engine.league.state import MARKET, LeagueState
from engine.model.notes import counted, dollars, listed
from engine.sports.baseball import LAST_AGREED_SEASON
from projections.baseball.sources.clubs import clubs_of
from projections.baseball.sources.lahman import last_season
from scenarios.sports.baseball.starter.choosing import Verdict

MOST_GUESSES = 6

_PAYROLLS = "fangraphs.com/roster-resource/payroll"
_PROJECTIONS = "fangraphs.com/projections"
_WORTH_NAMING = 1.0  # WAR


@dataclass(frozen=True)
class Guess:
    text: str
    remedy: str


def guesses(state: LeagueState, verdicts: Collection[Verdict], season: int, budget: float) -> list[Guess]:
    """The weightiest first: the budget, forecasts, our own contracts, the market, and then the rivals."""
    found = [
        Guess(
            f"The budget of {dollars(budget)} is a placeholder.",
            "Set yours in the scenario, or with --budget.",
        ),
        *_of_forecasts(state, verdicts, season),
        *_of_our_contracts(state, verdicts, season),
        *_of_the_market(state, verdicts, season),
        *_of_rivals(state, verdicts, season),
    ]
    if season > LAST_AGREED_SEASON:
        text = f"No rules are agreed for {season}, so those of {LAST_AGREED_SEASON} are assumed."
        found.append(Guess(text, "The scenario's comments show how to try others."))
    return found[:MOST_GUESSES]


def _names(verdicts: Collection[Verdict], key: str, season: int | None = None) -> list[str]:
    taken = (verdict.download for verdict in verdicts if verdict.key == key)
    return [one.path.name for one in taken if not (season and one.seasons) or season in one.seasons]


def _of_forecasts(state: LeagueState, verdicts: Collection[Verdict], season: int) -> Iterator[Guess]:
    files, remedy = (
        _names(verdicts, "projections"),
        f"Export {season}'s hitters and pitchers from {_PROJECTIONS}.",
    )
    if not files:
        known = min(last_season(), season - 1)
        yield Guess(f"Every player's WAR is hotstove's own forecast, from seasons up to {known}.", remedy)
        return
    for verdict in verdicts:
        if verdict.key == "projections" and verdict.download.is_before(season):
            yield Guess(f"Every player's WAR is his projection for {season - 1}, aged a year.", remedy)
            break
        if verdict.key == "projections" and not verdict.download.seasons:
            text = f"{listed(files)} name no season, and are taken to be of {season}."
            yield Guess(text, "If they are older, export them again.")
            break
    lacking = [
        player
        for player in sorted(state.at(state.team, MARKET), key=lambda player: -player.total_war)
        if player.total_war >= _WORTH_NAMING and files[0] not in (state.source(player.id, "forecast") or "")
    ]
    if lacking:
        names = listed([player.name for player in lacking], 3)
        yield Guess(f"No file projects {names}, so the built-in forecast stands in.", remedy)


def _with_payrolls(state: LeagueState, files: Collection[str]) -> set[str]:
    return {place for id_, place in state.places.items() if state.source(id_, "contract") in files}


def _of_our_contracts(state: LeagueState, verdicts: Collection[Verdict], season: int) -> Iterator[Guess]:
    remedy = f"Save the club's {season} page from {_PAYROLLS}."
    if state.team not in _with_payrolls(state, _names(verdicts, "roster")):
        yield Guess(f"No payroll of {state.team} was found, so all of its contracts are estimates.", remedy)
    elif state.team not in _with_payrolls(state, _names(verdicts, "roster", season)):
        yield Guess(f"{state.team}'s payroll is of {season - 1}, and lacks the club's moves since.", remedy)
    held = sorted(state.at(state.team), key=lambda player: -player.total_war)
    if unsure := [p.name for p in held if "service" in p.estimates and p.total_war >= _WORTH_NAMING]:
        text = f"The service time of {listed(unsure, 3)} is an estimate, and so are the years of control."
        yield Guess(text, "RosterResource's depth chart has it. Give it under override, as service.")


def _of_the_market(state: LeagueState, verdicts: Collection[Verdict], season: int) -> Iterator[Guess]:
    free = state.at(MARKET)
    remedy = "Download the free agents from Cot's Baseball Contracts, or FanGraphs' free-agent tracker."
    if not _names(verdicts, "market"):
        text = f"No list of {season}'s free agents was found. The market has {counted(len(free), 'player')}"
        yield Guess(
            f"{text}, inferred from the other files, at estimated prices." if free else f"{text}.", remedy
        )
    elif unpriced := [p for p in free if "salary" in p.estimates]:
        names = listed([player.name for player in sorted(unpriced, key=lambda player: -player.salary)], 3)
        text = f"The prices of {names} are the contract model's estimates."
        yield Guess(
            text, "FanGraphs' free-agent tracker has expected terms. Give any that you know under override."
        )


def _of_rivals(state: LeagueState, verdicts: Collection[Verdict], season: int) -> Iterator[Guess]:
    current = _with_payrolls(state, _names(verdicts, "roster", season))
    if lacking := [club.id for club in clubs_of(season) if club.id not in (*current, state.team)]:
        text = f"{counted(len(lacking), 'rival')} without a {season} payroll: {listed(lacking, 6)}."
        yield Guess(f"{text} Whom they hold is partly a guess.", f"Save their pages from {_PAYROLLS}.")
    if partial := sorted(current - state.other_pay.keys() - {state.team}):
        text = f"The files give {listed(partial, 6)} no club totals, so their payrolls are estimates."
        yield Guess(text, f"Save their pages from {_PAYROLLS}.")
