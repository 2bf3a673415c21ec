"""Works a scenario's table, roster, market and projection files into the league's state, and says what it did."""

from dataclasses import replace

from engine.league.state import LeagueState
from scenarios.sports.baseball.joining import free_agents, payrolls
from scenarios.sports.baseball.joining.joiner import Joiner
from scenarios.sports.baseball.joining.present import end_short_deals
from scenarios.sports.baseball.joining.projected import project
from scenarios.sports.baseball.joining.scale import still_true, valuation
from scenarios.sports.baseball.joining.table import take_table
from scenarios.sports.baseball.joining.the_day import bring_to_the_day

__all__ = ["Joiner", "join"]


def join(joiner: Joiner, table: LeagueState | None) -> LeagueState:
    """``table`` holds the players of the scenario's own table, if it has one."""
    keys = joiner.keys
    if table:
        take_table(joiner, table)
    held = payrolls.read(joiner)
    market = joiner.read(keys.market, "market") if keys.market else None
    if keys.projections:
        project(joiner, [export for export in (*held.listings, market) if export])
    if keys.roster:
        payrolls.hold(joiner, held)
    if joiner.has_old_projections:
        end_short_deals(joiner)
    bring_to_the_day(joiner)
    if market:
        free_agents.offer(joiner, market)
    elif not table:
        free_agents.offer_built_in(joiner)
    free_agents.discount_leftovers(joiner)
    if joiner.corrects:
        free_agents.correct(joiner)
    _note_what_is_built_in(joiner)
    valued = valuation(joiner)
    joiner.journal.notes[:] = still_true(joiner.journal.notes, valued, joiner.winter.teams)
    return replace(joiner.state, valuation=valued)


def _note_what_is_built_in(joiner: Joiner) -> None:
    held = [
        player.id for player in joiner.state.at(joiner.state.team) if player.id not in joiner.projected_clubs
    ]
    if (joiner.keys.market or joiner.keys.projections) and not (joiner.keys.roster or joiner.table):
        joiner.note_players(
            "Held players, their positions and their salaries come from the built-in data",
            "built-in",
            held,
        )
    if joiner.keys.projections:
        lacking = [id_ for id_ in joiner.state.candidates if id_ not in joiner.projected]
        absent = [id_ for id_ in lacking if id_ in joiner.absent]
        joiner.note_players(
            "The whole league's projections lack these, so they are not expected to play",
            "absent",
            absent,
            "warning",
        )
        assumed = [
            p.id
            for p in joiner.state.candidates.values()
            if "positions" in p.estimates and p.id in joiner.projected
        ]
        joiner.note_players(
            "No file gives a position, so one is assumed", "assumed-position", assumed, "warning"
        )
        built_in = [id_ for id_ in lacking if id_ not in joiner.table and id_ not in joiner.absent]
        joiner.note_players(
            "In no projection file, so the built-in forecast stands in", "not-projected", built_in
        )
        tabled = [id_ for id_ in lacking if id_ in joiner.table]
        joiner.note_players("In no projection file, so the table's forecast stands", "not-projected", tabled)
