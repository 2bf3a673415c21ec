"""Trades, verdicts and held players' worth on the terminal."""

from collections.abc import Iterable, Sequence

from engine.model.notes import chance, dollars
from engine.model.player import Player
from hotstove.cli.terminal import say, show_table
from hotstove.wording import contract_words, marked, names
from scenarios.analysis.trades.booking import cash_words
from scenarios.analysis.trades.deal import A_MODEL, Deal, about
from scenarios.analysis.trades.planning import Verdict
from scenarios.analysis.trades.search import Trades
from scenarios.analysis.trades.worth import TradeWorth

_GAINS = "A gain is the change in a club's odds at what they cost a typical club, plus later surplus, less pay and tax."


def _men(players: Iterable[Player]) -> str:
    described = (
        f"{p.name} ({p.positions[0]}, {marked(p, 'war', f'{p.total_war:z.1f}')} WAR; {contract_words(p)})"
        for p in players
    )
    return "\n           ".join(described) or "nobody"


def _show_gains(deal: Deal) -> None:
    say(f"  {deal.why_we_do} Our gain: {about(deal.our_gain)}.")
    say(f"  {deal.why_they_do} Its gain: {about(deal.their_gain)}.")


def _show_terms(deal: Deal, heading: str) -> None:
    say()
    say(heading, "bold")
    say(f"  Send     {_men(deal.send)}")
    say(f"  Receive  {_men(deal.receive)}")
    later = (
        f", of which {about(abs(deal.cash_later))} is salary kept in later seasons" if deal.cash_later else ""
    )
    cash = f" In cash, {cash_words(deal.cash)}{later}." if deal.cash else ""
    say(f"  Market surplus: {about(deal.surplus_sent)} for {about(deal.surplus_received)}.{cash}")
    _show_gains(deal)
    if plan := deal.plan:
        changes = [
            f"{verb} {names(who)}" for verb, who in (("signs", plan.added), ("drops", plan.dropped)) if who
        ]
        outlook = plan.evaluation
        odds = f" and {chance(outlook.playoff_odds.value)} playoff odds" if outlook.playoff_odds else ""
        say(
            f"  Our plan {' and '.join(changes) or 'keeps its signings'}, spends {about(outlook.accounts.spend)}, and "
            f"has {outlook.expected_wins:.1f} {deal.unit}{odds}. It is {about(abs(plan.gain))} "
            f"{'better' if plan.gain > 0 else 'worse'}."
        )


def _show_toml(deal: Deal) -> None:
    for line in deal.toml.splitlines():
        say(f"    {line}", "dim")


def show_deal(deal: Deal) -> None:
    say(deal.answer, "bold")
    _show_terms(deal, deal.name)
    say(f"  We break even if {cash_words(deal.cash_to_break_even)}.")
    _show_toml(deal)
    say()
    say(f"{_GAINS} {A_MODEL}")


def show_trades(found: Trades) -> None:
    if found.stance:
        say(found.stance.words, "bold")
    say(f"With no trade: {found.plan.recommendation}")
    if not found.deals:
        return say("No trade was found that the other club should accept, that is legal, and that helps us.")
    rows = (
        [
            number,
            deal.partner,
            names(deal.send),
            names(deal.receive),
            about(deal.cash) if deal.cash else "",
            "" if deal.ours.odds_change is None else f"{100 * deal.ours.odds_change:+z.1f}",
            about(deal.our_gain),
            about(deal.their_gain),
            deal.plan and about(deal.plan.gain),
        ]
        for number, deal in enumerate(found.deals, 1)
    )
    columns = [
        ">#",
        "with",
        "send",
        "receive",
        ">we pay",
        ">our odds",
        ">our gain",
        ">their gain",
        ">to our plan",
    ]
    show_table("Trades that the other club should accept", columns, rows)
    for number, deal in enumerate(found.deals, 1):
        _show_terms(deal, f"{number}. With {deal.partner}")
        _show_toml(deal)
    say()
    say(f"{_GAINS} Each idea stands alone: making one changes the others. {A_MODEL}")


def show_verdicts(verdicts: Sequence[Verdict]) -> None:
    for verdict in verdicts:
        say()
        say(f"Listed trade: {verdict.name}", "bold")
        say(f"  {verdict.words}")
        _show_gains(verdict.deal)
        say(f"  {verdict.deal.answer}")
    say(A_MODEL)


def show_worths(worths: Sequence[TradeWorth], unit: str = "wins") -> None:
    for worth in worths:
        player, (low, high) = worth.player, worth.surplus_range
        rows = (
            [
                season.season or number,
                season.kind,
                dollars(round(season.salary, -4)),
                f"{season.war:z.1f}",
                about(season.surplus),
                f"{about(season.surplus_low)} to {about(season.surplus_high)}",
            ]
            for number, season in enumerate(worth.seasons, 1)
        )
        whose = "ours" if worth.is_ours else worth.club or "club not known"
        title = f"{player.name} ({whose}{', a prospect' if worth.is_prospect else ''})"
        columns = ["season", "kind", ">salary", ">WAR", ">surplus", ">80% range"]
        show_table(
            f"{title}: {about(worth.surplus)} of surplus ({about(low)} to {about(high)})", columns, rows
        )
        if not worth.is_prospect:
            goal = "title" if worth.event == "title" else "playoff"
            odds = (
                ""
                if worth.odds_added is None
                else f" and {100 * worth.odds_added:z.1f} points of {goal} odds"
            )
            say(f"With him we have {worth.wins_added:z.1f} more {unit}{odds}.")
        if worth.least_to_take is not None:
            say(f"The least to take for him: {about(worth.least_to_take)} of surplus.", "bold")
        else:
            say(f"The most to give for him: {about(worth.most_to_give or 0)} of surplus.", "bold")
            say(f"His club should ask {about(worth.asking_price or 0)}. {A_MODEL}")
        if player.has_no_trade:
            say("He has a no-trade clause, or has just signed.")
