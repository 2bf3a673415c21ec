"""Every real club's players and contracts, and the market, from the league's data files."""

from dataclasses import replace
from typing import Any

import pandas as pd

from engine.league.state import MARKET, OUT, LeagueState, OtherPay
from engine.model.contract import ContractYear
from engine.model.errors import InputError, did_you_mean
from engine.model.notes import Journal, Severity, listed
from engine.model.player import Player
from engine.model.rules import Rules
from engine.sports.hockey import SINCE_JUNE, payroll_range
from projections.hockey.ageing import group_of, later_war
from projections.hockey.prices import PriceModel
from scenarios.sports.hockey.contracts import with_clause, with_least_freedom
from scenarios.sports.sport import PastSeason

# A contract of several seasons that starts at this age counts in full after a buyout.
_OLD_SIGNING = 35 + SINCE_JUNE
# Under this share of the cap clauses are rare, and one on a guessed cap hit could force a real contract out.
_STARS_PAY = 0.06


def _player(row: Any, season: int, rules: Rules) -> Player:
    guesses = {"salary": row.is_estimate, "war": row.is_rookie, "injury_relief": row.is_injured}
    guesses["years"] = pd.isna(row.end) and not row.is_estimate
    is_held = not row.is_on_market
    player = Player(
        str(row.Index),
        row.name,
        row.positions,
        "trade" if is_held else "free",
        float(row.cap_hit),
        float(row.war),
        float(row.war_sd),
        float(row.minutes),
        age=None if pd.isna(row.age) else round(row.age, 1),
        estimates=tuple(name for name, is_guess in guesses.items() if is_guess),
        is_settled=bool(is_held and (row.start == season or row.has_moved or row.may_be_injured)),
        is_on_injury_relief=bool(row.is_injured),
    )
    future = (ContractYear(player.salary, later_war(player, ahead)) for ahead in range(1, row.years))
    player = replace(player, future=tuple(future))
    if not is_held:
        return player
    if row.is_top_pick:
        return replace(with_clause(player, "no-movement"), is_settled=True)
    if row.age - (season - row.start) >= _OLD_SIGNING and row.end != row.start:
        player = replace(player, base_salaries=(0.0,) * row.years)
    # An earlier season's want of a clause says nothing if he was then too young for one.
    if pd.notna(row.clause) and (row.clause != "none" or row.seniority >= season - row.clause_season):
        return with_clause(player, row.clause)
    is_doubtful = row.is_estimate and row.cap_hit < _STARS_PAY * payroll_range(season)[0]
    return with_least_freedom(player, row.seniority >= 0 and not is_doubtful, rules)


def league_state(players: pd.DataFrame, team: str, season: int, rules: Rules) -> LeagueState:
    """From the rows of a ``Winter``. Cap hits are whole: what former clubs retain is still to come off."""
    clubs = sorted(players.club.dropna().unique())
    if team not in clubs:
        raise InputError(f"team is {team!r}.{did_you_mean(team, clubs)} Use {', '.join(clubs)}.")
    places = players.club.fillna(OUT).mask(players.is_on_market, MARKET).rename(str).to_dict()
    state = LeagueState(team).with_players(_player(row, season, rules) for row in players.itertuples())
    state = state.placed(places, "the files").citing("the files", places, "forecast", "contract")
    for source, rows in players.groupby("war_source"):
        state = state.citing(str(source), rows.index.astype(str), "forecast")
    other_pay = {
        str(club): OtherPay(total, total, f"The salary retained on {listed(rows.name.tolist())}")
        for club, rows in players.groupby("retained_by")
        if (total := float(rows.retained.sum()))
    }
    return replace(state, other_pay=other_pay)


def note_estimates(players: pd.DataFrame, team: str, journal: Journal) -> None:
    seen = players[players.is_on_market | (players.club == team)].rename(str)
    seen = seen.sort_values(["is_on_market", "cap_hit"], ascending=[True, False])
    held = ~seen.is_on_market
    notes: tuple[tuple[str, str, Severity, pd.Series], ...] = (
        (
            "No file gives these players' cap hits, so they are estimated",
            "estimated-salary",
            "info",
            seen.is_estimate,
        ),
        (
            "These restricted free agents stay with the club, at an estimated cap hit for one season",
            "restricted",
            "warning",
            held & seen.is_estimate & seen.is_restricted & seen.end.notna(),
        ),
        (
            "No file says when these contracts end, so they are taken to end after this season",
            "estimated-years",
            "info",
            ~seen.is_estimate & seen.end.isna(),
        ),
        (
            "These top draft picks stay on the roster. Each has the forecast of a usual one, so override it",
            "draft-pick",
            "warning",
            seen.is_rookie & seen.is_top_pick,
        ),
        (
            "These players hardly played last season, and a man who is hurt cannot be bought out. If one will not "
            "play, set injury_relief = true for him under contracts",
            "may-be-injured",
            "warning",
            held & seen.may_be_injured,
        ),
        (
            "These free agents did not open the season, so they are signed only if you lock them",
            "late-signing",
            "info",
            ~held & seen.is_late,
        ),
        ("Former clubs carry a part of these cap hits", "retained", "info", seen.retained > 0),
        (
            "These players' cap hits have no id, and were matched by name",
            "matched-by-name",
            "info",
            seen.is_by_name,
        ),
        (
            "These players have no NHL record, so they get a newcomer's forecast",
            "estimated-war",
            "info",
            seen.is_rookie & ~seen.is_top_pick,
        ),
    )
    for text, kind, severity, rows in notes:
        if rows.any():
            journal.note(f"{text}: {listed(seen.name[rows].tolist(), 12)}.", kind, severity, seen.index[rows])
    credit = "Forecasts are made from MoneyPuck.com's data, which is free for non-commercial use."
    journal.note(credit, "credit-moneypuck", "notice")


def estimated_terms(rules: Rules, prices: PriceModel, player: Player) -> tuple[float, int]:
    facts = {"war": player.war, "age": player.age, "minutes": rules.playing_time(player.sides[0])}
    return float(prices(pd.DataFrame([facts | {"group": group_of(player.positions[0])}])).iloc[0]), 1


def past_seasons(record: pd.DataFrame, id_: str) -> tuple[PastSeason, ...]:
    def line(row: Any) -> str:
        if row.group == "G":
            return f"{row.games:.0f} GP, {row.saved:+.1f} goals saved above expected"
        assists = f", {row.points - row.goals:.0f} A" if row.points >= row.goals else ""
        return f"{row.games:.0f} GP, {row.goals:.0f} G{assists}, {row.xg:.1f} xG"

    rows = record[record.id.astype(str) == id_].itertuples()
    return tuple(PastSeason(row.season, row.team, row.minutes, "min", row.war, line(row)) for row in rows)
