"""The market: who is free, on what terms, and what his price says of him."""

import math
from dataclasses import replace

import pandas as pd

from engine.league.state import MARKET, OUT
from engine.model.adjustments import injured, unmarked
from engine.model.errors import InputError
from engine.model.player import Player
from engine.model.rules import Rules
from engine.sports.baseball import minimum_salary
from projections.baseball.offseason.pricing import corrected, on_estimated_terms
from projections.baseball.sources.listings import Export
from projections.files.publishers.exports import has_qualifying_offer
from scenarios.sports.baseball.joining.joiner import MEND, Joiner, freed

_MOST_EXPLAINED = 30
# A man this good is unsigned by his own choice.
_HOLDOUT_WAR = 3.0
_LEFTOVER_LOSS = 0.7


def offer(joiner: Joiner, export: Export) -> None:
    """Makes the file's players the market, and no others."""
    ours = {player.id for player in joiner.state.at(joiner.state.team) if joiner.keys.roster or joiner.table}
    state, players, left_out = joiner.with_market_signed(), [], []
    expected = []
    for row in joiner.distinct_rows(export):
        if (player := state.players.get(row.who)) is None:
            left_out.append(row.why or f"{export.path}, row {row.Index}: {row.name} has no recent games.")
            continue
        if pd.isna(row.price) and pd.notna(row.expected_aav):
            row = row._replace(price=row.expected_aav, years=row.expected_years)
            expected.append(player.id)
        if pd.notna(row.price):
            # Someone will pay him to play, whatever the projections lack.
            player = joiner.absent.pop(player.id, player)
        if pd.notna(row.age) and (player.age is None or "age" in player.estimates):
            player = unmarked(replace(player, age=float(int(row.age))), "age")
        free = freed(player)
        free = replace(
            free,
            has_qualifying_offer=has_qualifying_offer(row.qualifying_offer) or player.has_qualifying_offer,
        )
        players.append(joiner.as_listed(free, row, row.price))
        if pd.notna(row.price):
            joiner.paid[player.id] = row.price
        if row.has_left:
            joiner.retired.add(player.id)
        if not joiner.winter.knows_signings:
            club = row.joined if isinstance(row.joined, str) else joiner.projected_clubs.get(player.id)
            joiner.signed_by |= {player.id: club} if club else {}
        elif state.is_with_a_club(player.id):
            joiner.signed_by[player.id] = state.places[player.id]
    if not players:
        raise InputError(f"No player of {export.path} has a forecast. {left_out[0]}")
    for why in left_out[:_MOST_EXPLAINED]:
        joiner.journal.note(f"Left out of the market, with no forecast: {why}", "left-out")
    if left_out:
        joiner.journal.note(
            f"In all, {len(left_out)} are left out of the market. {MEND}", "left-out", "warning"
        )
    market, source = [player.id for player in players], export.path.name
    state = state.with_candidates(players, source).moved(dict.fromkeys(joiner.retired, OUT), source)
    rows = export.rows
    export = replace(export, rows=rows.assign(price=rows.price.fillna(rows.expected_aav)))
    joiner.state = joiner.citing_file(state, export, players)
    joiner.note_players("Retired or gone abroad, so banned unless locked", "retired", sorted(joiner.retired))
    joiner.note_players(
        f"{export.path}: unsigned, so priced at the contract that it expects", "expected-terms", expected
    )
    joiner.note_players(
        "Held, but in the market file, so free",
        "freed",
        [id_ for id_ in market if id_ in ours],
        "warning",
    )
    joiner.note_fallbacks(export, market)


def offer_built_in(joiner: Joiner) -> None:
    """Puts the built-in market on the contract model's terms."""
    state = joiner.state.with_players(map(joiner.with_estimate, joiner.state.at(MARKET)))
    joiner.state = state.citing("the contract model", (player.id for player in state.at(MARKET)), "contract")


def discount_leftovers(joiner: Joiner) -> None:
    """A man who is unsigned late in the winter takes less, and often misses the season or much of it."""
    least, players = minimum_salary(joiner.winter.season), []
    for player in sorted(joiner.state.at(MARKET), key=lambda player: -player.total_war):
        if player.id not in joiner.passed_over or "salary" not in player.estimates:
            continue
        weakness = 1 - player.priced_war / _HOLDOUT_WAR
        if weakness <= 0:
            continue
        kept = 1 - joiner.passed_over[player.id] * weakness
        aav = round(least + kept * (player.salary - least), -4)
        player = on_estimated_terms(player, aav, 1 + round(kept * len(player.future)), joiner.later_war)
        players.append(
            _rusty(player, _LEFTOVER_LOSS * (1 - kept), joiner.rules) if joiner.corrects else player
        )
    joiner.state = joiner.state.with_players(players)
    time = ", and to give less" if joiner.corrects else ""
    joiner.note_players(
        f"Unsigned this late in the winter, so expected to take less{time}",
        "passed-over",
        [player.id for player in players],
        "warning",
    )


def _rusty(player: Player, share_lost: float, rules: Rules) -> Player:
    """His time and his rate fall alike. At his whole rate he would be a bargain in any small role."""
    each = 1 - math.sqrt(1 - share_lost)
    player = injured(player, each, rules)
    return replace(player, war=(1 - each) * player.war, setback=player.setback + each * player.war)


def correct(joiner: Joiner) -> None:
    """Free agents deliver less than their forecasts, and a real price tells what clubs know of a man."""
    # The correction was fitted to our forecasts, and a user's own figures stay as he gave them.
    given = (
        joiner.table.keys() - joiner.projected if joiner.keys.blend else {*joiner.table, *joiner.projected}
    )
    players = [p for p in joiner.state.at(MARKET) if p.id not in given and p.id not in joiner.absent]
    joiner.forecasts = {player.id: player for player in players}
    flags = [player.has_qualifying_offer or None for player in players]
    pairs = zip(players, joiner.winter.contracts.all_terms(players, flags) if players else (), strict=True)
    season = joiner.winter.season
    joiner.state = joiner.state.with_players(
        corrected(p, season, joiner.paid.get(p.id), terms.aav) for p, terms in pairs
    )
    if players:
        change = sum(joiner.state.players[p.id].war - p.war for p in players) / len(players)
        text = (
            f"Free agents' WAR is corrected, by {change:+.2f} on average, for what such players have delivered"
            f"{' and for their real prices' if joiner.paid else ''}."
        )
        joiner.journal.note(text, "corrected-forecast", players=joiner.forecasts)
