"""Plans on the terminal, in the order in which a general manager wants them."""

import math
from itertools import groupby
from typing import TYPE_CHECKING

from engine.model.notes import dollars
from engine.model.player import Player
from hotstove.cli.terminal import say, show_table
from hotstove.plan_words import cap_words, decisions, odds_words, value_for_money
from hotstove.wording import ESTIMATE, chance, chance_labels, marked, names, starred, terms_words
from scenarios.analysis.plan import Plan
from scenarios.analysis.plan.newcomers import CALL_UPS, REPLACEMENT_LEVEL

if TYPE_CHECKING:
    from scenarios.market.live import Update


def show_plan(plan: Plan, with_chart: bool = True) -> None:
    say(plan.recommendation, "bold")
    _show_arrivals(plan)
    if plan.verdicts:
        from hotstove.cli.planning.trades_view import show_verdicts

        show_verdicts(plan.verdicts)
    _show_outlook(plan)
    if with_chart:
        _show_chart(plan)
    say()
    _show_money(plan)
    if any({"salary", "war"} & set(player.estimates) for player in plan.solution.roster.players):
        say(f"{ESTIMATE} marks an estimate.")
    say(plan.proof)


def show_update(update: "Update") -> None:
    say(update.event, "bold")
    if update.added or update.dropped:
        changes = [
            f"{verb} {names(who)}" for verb, who in (("In:", update.added), ("Out:", update.dropped)) if who
        ]
        say(f"The plan changes. {'. '.join(changes)}.")
    else:
        say("The plan's signings stand.")
    if update.previous and update.previous.evaluation is not update.plan.evaluation:
        before, after, problem = update.previous.evaluation, update.plan.evaluation, update.plan.problem
        moves = [
            f"Expected {problem.rules.standings.unit} {before.expected_wins:.1f} to {after.expected_wins:.1f}"
        ]
        for field, label in chance_labels(problem, after).items():
            moves.append(
                f"{label} {chance(getattr(before, field).value)} to {chance(getattr(after, field).value)}"
            )
        say(f"{', '.join(moves)}.")
    say()
    show_plan(update.plan, with_chart=False)


def _minutes(time: float) -> str:
    """A man who is no better than a replacement plays only what nobody else can."""
    return f"{time:,.0f}" if time >= 0.5 else "as needed"


def _rates(plan: Plan) -> str:
    return ", at full-season rates" if plan.problem.remaining < 1 else ""


def _show_arrivals(plan: Plan) -> None:
    rows = []
    for new in plan.arrivals:
        player = new.player
        locked = " (locked in)" if player.id in plan.problem.locks else ""
        how = " (trade)" if player.status == "trade" else " (signed)" if player in plan.signed else locked
        rows.append(
            [
                player.name + how,
                new.role,
                terms_words(player),
                marked(player, "war", f"{player.total_war:z.1f}"),
                f"{new.time:,.0f} {new.unit}" if new.time else "bench",
                ", ".join(new.displaces),
            ]
        )
    if rows:
        title = f"Whom to {plan.verb}{_rates(plan)}"
        show_table(title, ["player", "role", "contract", ">WAR", ">time", "takes time from"], rows)
    for trade in plan.problem.trades:
        if trade.name in plan.solution.roster.trades:
            out, back = (
                names(plan.problem.by_id[id_] for id_ in ids) or "nobody"
                for ids in (trade.send, trade.receive)
            )
            say(f"Trade {trade.name}: send {out}, and receive {back}.")
    for heading, players in decisions(plan):
        say(f"{heading}: {players}.")


def _show_outlook(plan: Plan) -> None:
    both, unit = (plan.baseline, plan.evaluation), plan.problem.rules.standings.unit
    rows = [
        [
            "planned WAR from here" if plan.problem.remaining < 1 else "planned WAR",
            *(f"{outlook.expected_war:.1f}" for outlook in both),
        ],
        [f"expected {unit}", *(f"{outlook.expected_wins:.1f}" for outlook in both)],
        ["80% range", *(f"{outlook.wins_p10:.0f} to {outlook.wins_p90:.0f}" for outlook in both)],
    ]
    for field, label in chance_labels(plan.problem, plan.evaluation).items():
        rows.append([label, *(odds_words(plan, outlook, field) for outlook in both)])
    seasons = plan.evaluation.num_seasons
    title = f"Outlook, from {seasons:,} fresh seasons" if seasons else "Outlook"
    show_table(title, ["", ">no signings", ">this plan"], rows)
    if any("(" in cell for row in rows for cell in row):
        say("In brackets: the 80% range of the odds, given how far the roster's forecasts may err.")


def _show_chart(plan: Plan) -> None:
    def label(player: Player | None) -> str:
        if player is None:
            return REPLACEMENT_LEVEL
        return starred(marked(player, "war", player.name), player.status in ("free", "trade"))

    rows, chart = [], plan.evaluation.chart
    if units := plan.units:
        for unit in units:
            men = ", ".join(f"{label(one.player)} ({one.role}) {_minutes(one.time)}" for one in unit.members)
            rows.append([unit.name, f"{unit.war:z.1f}", men])
        columns = ["unit", ">WAR", f"players, and their planned {chart.shares[0].unit}"]
        return show_table(f"Depth chart{_rates(plan)} (* is new)", columns, rows)
    for role, group in groupby(chart.shares, key=lambda share: share.role):
        shares = [share for share in group if share.time >= 0.5]
        men = ", ".join(
            f"{CALL_UPS if share.is_call_up else label(share.player)} {share.time:,.0f}" for share in shares
        )
        rows.append(
            [role, f"{sum(share.war for share in shares):.1f}", shares[0].unit if shares else "", men]
        )
    if idle := [label(player) for player in plan.solution.roster.players if not chart.of(player)]:
        rows.append(["reserve", "", "", ", ".join(idle)])
    show_table(f"Depth chart{_rates(plan)} (* is new)", ["role", ">WAR", "time", "players"], rows)


def _show_money(plan: Plan) -> None:
    problem, books = plan.problem, plan.evaluation.accounts
    budget = f" of a {dollars(problem.budget)} budget" if problem.budget < math.inf else ""
    payroll = cap_words(sheet) if (sheet := plan.cap_sheet) else f"Payroll {dollars(books.payrolls[0])}."
    tax = (
        f" Tax {dollars(books.tax)} on {dollars(books.taxed_payroll or 0)}." if books.tax is not None else ""
    )
    guarantee = f", and guarantees {dollars(books.guarantee)}" if plan.signings else ""
    net = ", net of what its cuts save" if plan.has_savings else ""
    say(f"Spends {dollars(books.spend)}{budget}{net}{guarantee}. {payroll}{tax}")
    if plan.solution.future_weight is not None and abs(books.future_net_cost) >= 1:
        more = "more" if books.future_net_cost > 0 else "less"
        say(
            f"After this season, it costs {dollars(abs(books.future_net_cost))} {more} than its wins are "
            "worth, in today's money."
        )
    if words := " ".join(value_for_money(plan)):
        say(words)
