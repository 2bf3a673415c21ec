"""What a plan decides and what its money buys, in sentences for the terminal and the report."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from engine.model.contract import CONTROL, Exit, ExitKind
from engine.model.money.exits import is_a_move
from engine.model.money.surplus import worth_keeping
from engine.model.notes import chance, counted, dollars
from engine.model.player import Player
from engine.simulation.chances import objective_event
from engine.simulation.evaluation import Evaluation
from hotstove.wording import marked, names
from scenarios.analysis.plan import Plan
from scenarios.analysis.plan.sheets import CapSheet

_WORTH_A_TRADE = 2e6
_POOR_VALUE = 0.5  # of what a typical club's dollars buy


def odds_words(plan: Plan, outlook: Evaluation, field: str) -> str:
    """As "41.2% (28 to 55%)"."""
    odds, ends = chance(getattr(outlook, field).value), plan.odds_range(field, outlook)
    if not ends or ends[1] - ends[0] < 0.01:
        return odds
    low, high = (chance(end) if not 0.02 < end < 0.98 else f"{end:.0%}" for end in ends)
    return f"{odds} ({low} to {high})"


def exit_words(way: Exit) -> str:
    """What taking a contract off the roster this way leaves, or costs."""
    now, *later = (dollars(round(charge, -3)) for charge in way.charges)
    if way.kind == "traded":
        picks = f"about {dollars(abs(round(way.price, -5)))} in picks"
        return f"brings back {picks}" if way.price > 0 else f"costs {picks}"
    if way.kind == "bought-out":
        runs = (f"{amount} for {counted(len(list(run)), 'season')}" for amount, run in groupby([now, *later]))
        return f"leaves {', then '.join(runs)} on the cap"
    return f"leaves {now} on the cap" if way.kind == "buried" else ""


def cap_words(sheet: CapSheet) -> str:
    """The cap room, and what is counted."""
    parts = {
        "on the roster": sheet.roster,
        "for men off it": sheet.off_roster,
        "of dead money": sheet.dead_money,
    }
    counts = ", ".join(f"{dollars(amount)} {what}" for what, amount in parts.items() if round(amount))
    return f"Cap room {dollars(sheet.room)}, under a cap of {dollars(sheet.cap)}: {counts}."


def decisions(plan: Plan) -> Iterator[tuple[str, str]]:
    """What becomes of held players: a heading, and the players under it."""
    roster, sunk = plan.solution.roster, plan.problem.rules.sunk_salaries
    sent = {id_ for trade in plan.problem.trades if trade.name in roster.trades for id_ in trade.send}
    ways = dict(plan.exits)
    benched = [p for p in plan.departures if p.id not in {*roster.let_go, *sent} and p not in ways]

    def pay(player: Player) -> str:
        return marked(player, "salary", dollars(player.salary))

    def option(player: Player) -> str:
        stays = f", kept through arbitration at {dollars(player.arbitration_salary or 0)}"
        buyout = f", buyout {dollars(player.buyout)}" if player.buyout else ""
        return pay(player) + buyout + (stays if player.id in roster.arbitrated else for_sale(player))

    def for_sale(player: Player) -> str:
        """The plan has better uses for his pay, but other clubs would give something for him."""
        finances = plan.problem.finances
        worth = worth_keeping(player, finances.price, finances.discount_rate)
        return (
            f", but try a trade first, as his surplus is {dollars(worth)}" if worth >= _WORTH_A_TRADE else ""
        )

    def listing(players: Iterable[Player], money: Callable[[Player], str]) -> str:
        wars = {player: marked(player, "war", f"{player.total_war:z.1f}") + " WAR" for player in players}
        return ", ".join(f"{p.name} ({', '.join(filter(None, (war, money(p))))})" for p, war in wars.items())

    def taking(kind: ExitKind) -> str:
        men = (p for p, way in ways.items() if way.kind == kind and is_a_move(way))
        return listing(men, lambda player: ", ".join(filter(None, (pay(player), exit_words(ways[player])))))

    cut = [player for player in plan.declined if player.kind == "pre-arbitration"]
    groups = {
        "Take up the option on": listing(plan.exercised, pay),
        "Decline the option on": listing((p for p in plan.declined if p.kind not in CONTROL), option),
        "Do not tender": listing(
            (p for p in plan.declined if p.kind == "arbitration"), lambda p: pay(p) + for_sale(p)
        ),
        "To make room, let go": ", ".join(
            filter(
                None,
                (
                    listing(plan.released, lambda p: f"still paid {dollars(p.guarantee)}"),
                    listing(cut, lambda _: ""),
                ),
            )
        ),
        "Trade away": taking("traded"),
        "Buy out": taking("bought-out"),
        "Bury in the minors": taking("buried"),
        "Still on the cap, though he does not play": taking("benched"),
        "On long-term injury relief": ", ".join(
            f"{p.name} ({pay(p)})" for p, way in ways.items() if way.kind == "injured"
        ),
        "In the minors, at no cost to the cap": names(
            p for p, way in ways.items() if way.kind == "buried" and not is_a_move(way)
        ),
        "Already let go": names(plan.problem.released),
        "Off the active roster": listing(benched, lambda player: "" if sunk else f"sheds {pay(player)}"),
    }
    return ((heading, players) for heading, players in groups.items() if players)


def value_for_money(plan: Plan) -> Iterator[str]:
    """Why any money is unspent, and what the last of it buys beside a typical club's."""
    if plan.why_unspent:
        yield plan.why_unspent
    if not (last := plan.last_dollars):
        return
    problem, event = plan.problem, objective_event(plan.problem)
    odds = {"playoffs": "playoff odds", "title": "title odds", "win-target": "the chance of the target"}
    what, scale = (f"points of {odds[event]}", 100) if event else (problem.rules.standings.unit, 1)
    step = 10 ** round(math.log10(problem.finances.dollars_per_win))
    yield (
        f"The last dollars, for {last.player.name}, buy {scale * step * last.gain:.1f} {what} per {dollars(step)}. "
        f"At the market's price of a win, a typical club's buy {scale * step * last.typical_gain:.1f}."
    )
    if event and last.gain < _POOR_VALUE * last.typical_gain and not problem.savings_weight:
        yield "If money that buys so little can be kept for another year, set savings_weight."
