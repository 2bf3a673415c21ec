"""Every kind of report, opened from its file in a browser that has no network."""

from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from engine.model.contract import ContractYear
from engine.model.money.finances import Finances, Tax
from engine.model.notes import Note, dollars
from engine.model.player import Player
from engine.model.problem import Problem, Trade
from engine.model.rules import Slot
from engine.sports import baseball
from hotstove import load_problem, optimize
from hotstove.report import write_report
from projections.files.downloads import RETROSHEET_NOTICE
from scenarios.analysis.opinions import second_opinions
from scenarios.batch.backtest.record import FailedRun
from scenarios.batch.backtest.winters import backtest
from scenarios.batch.sweep.grid import sweep
from tests.support.browser import NAMES, WIDTHS, layout_faults, watched

EXAMPLES = Path(__file__).parents[3] / "examples"

# A chart is drawn if just one of its layouts shows, with room, marks inside its axes, and labels.
NUM_DRAWN = """() => [...document.querySelectorAll(".chart")].filter(chart => {
    const [svg, ...others] = [...chart.children].filter(svg => svg.getBoundingClientRect().width > 240);
    return svg && !others.length && svg.querySelectorAll("text").length >= 3
        && svg.querySelector("g[clip-path] use, path[clip-path]:not([style*='fill: none'])");
}).length"""


@pytest.fixture
def opened(browser, tmp_path):
    """Writes and opens a result's report, and checks what must hold for every page at both widths."""

    @contextmanager
    def open_report(result, num_charts):
        write_report(result, path := tmp_path / "report.html")
        with browser.new_context(offline=True) as context:
            page, faults, requests = watched(context)
            page.goto(path.as_uri())
            for width in WIDTHS:
                assert layout_faults(page, width) == []
                assert page.evaluate(NUM_DRAWN) == page.locator(".chart").count() == num_charts
            assert page.locator("script, img").count() == 0
            yield page
        assert faults == []
        assert requests == [path.as_uri()]

    return open_report


def small_problem(market, **keys):
    """A shortstop for each slot but one. ``market`` gives names, salaries and WAR."""
    rules = replace(baseball.classic25(), name="custom", slots=(Slot("SS", keys.pop("places", 1), ("SS",)),))
    players = [Player("held", "Shortstop 1", ("SS",), "own", 1e6, 1.0, 1.0)]
    players += [
        Player(f"p{n}", name, ("SS",), "free", pay, war, 1.0) for n, (name, pay, war) in enumerate(market)
    ]
    return Problem((*players, *keys.pop("others", ())), rules, model="additive", **keys)


def two_choices(**keys):
    return small_problem([("Shortstop 2", 6e6, 4.0), ("Shortstop 3", 2e6, 2.5)], **keys)


def row_of(page, section, name):
    return page.locator(f"#{section} tbody tr", has=page.locator("td.name", has_text=name)).inner_text()


def test_a_real_club_has_every_part(opened):
    plan = optimize(
        team="KCA", season=2015, rules="classic25", model="additive", objective="wins", budget="8M", seed=7
    )
    logistic = second_opinions(plan.problem, plan.solution.roster).logistic
    with opened(plan, 2) as page:
        assert page.inner_text("h1") == "Kansas City Royals, 2015"
        assert page.inner_text(".answer") == plan.recommendation
        assert page.inner_text(".badge") == "Proven optimal"
        assert page.locator("#signings tbody tr").count() == len(plan.signings) > 0
        for pick in plan.solution.roster.picks:
            is_on_field = pick.slot in ("C", *baseball.INFIELD, *baseball.OUTFIELD)
            assert pick.player.name in page.inner_text(
                f".diamond .at-{pick.slot}" if is_on_field else ".cards"
            )
        assert f"{logistic.probability:.0%} playoff odds" in page.inner_text("#opinions")
        assert "runs a game" in page.inner_text("#opinions")
        assert page.locator(".settings dt:text('Seed') + dd").inner_text() == "7"
        assert all(note in page.inner_text("#assumptions") for note in plan.notes)
        credits = page.inner_text("#credits")
        assert "Lahman" in credits
        assert not any(unused in credits for unused in ("Retrosheet", "MoneyPuck", "Chadwick"))


def test_walk_away_price_fallback_and_payroll(opened):
    """The better man is worth the whole budget, and without him the other is signed."""
    with opened(optimize(two_choices(budget=8e6)), 2) as page:
        row = row_of(page, "signings", "Shortstop 2")
        assert all(text in row for text in ("$6M", "$8M", "all we can pay", "Sign Shortstop 3", "50.2 wins"))
        assert page.inner_text("#payroll tbody").split() == ["Year", "1", "$1M", "$6M", "$7M"]
        assert page.locator(".ground").count() == 0
        assert "It needs the scenario's season" in page.inner_text("#opinions")


def test_a_locked_player_gets_no_price_and_an_unproven_plan_says_so(opened):
    plan = optimize(two_choices(locks={"p1"}))
    with opened(replace(plan, solution=replace(plan.solution, status="best-found")), 2) as page:
        assert "Locked in" in row_of(page, "signings", "Shortstop 3")
        assert page.inner_text(".badge") == "Not proven"
        assert "no budget is set" in page.inner_text(".figures")


def test_no_market_and_no_signings(opened):
    with opened(optimize(small_problem([])), 1) as page:
        assert "Nobody" in page.inner_text("#signings")
        assert "nothing to draw" in page.inner_text("#money")


def test_the_cheapest_roster_still_shows_what_more_money_buys(opened):
    plan = optimize(
        small_problem(
            [("Shortstop 2", 4e6, 4.0), ("Shortstop 3", 2e6, 2.5)],
            objective="cost",
            win_target=50,
            min_probability=0.5,
        )
    )
    with opened(plan, 2) as page:
        odds = page.locator("#frontier td.key").all_inner_texts()
        # The normal chance of 50 wins from 47.7 and a WAR of 1, 2.5 or 4, each with a spread of 1.
        assert list(dict.fromkeys(odds)) == ["9.7%", "57.9%", "95.5%"]


def test_a_trade_in_mid_season_with_estimates_and_retrosheet(opened):
    target = Player("t", "Shortstop 4", ("SS",), "trade", 3e6, 5.0, 1.0, estimates=("salary",))
    trade = Trade("A swap", ("held",), ("t",), cash=1e6)
    notes = (Note(f"Game logs: {RETROSHEET_NOTICE}", "credit-retrosheet", "notice"),)
    plan = optimize(
        small_problem([], others=[target], trades=[trade], budget=3e6, remaining=0.4, notes=notes)
    )
    with opened(plan, 2) as page:
        row = row_of(page, "trades", "A swap")
        assert all(text in row for text in ("Shortstop 1", "Shortstop 4", "~$3M", "$1M"))
        assert "full-season rates" in page.inner_text("#depth")
        assert RETROSHEET_NOTICE in page.inner_text("#credits")
        assert page.inner_text("body").count(RETROSHEET_NOTICE) == 1


def test_a_declined_option_with_surplus_is_worth_a_trade(opened):
    others = [
        Player("o", "Shortstop 5", ("SS",), "own", 4e6, 1.5, 1.0, kind="club-option"),
        Player("p", "Shortstop 6", ("SS",), "own", 4e6, 0.5, 1.0, kind="club-option"),
    ]
    finances = Finances(dollars_per_win=8e6)
    plan = optimize(small_problem([("Shortstop 2", 8e6, 5.0)], others=others, budget=0, finances=finances))
    with opened(plan, 2) as page:
        text = page.inner_text("body")
        assert "Shortstop 5 (1.5 WAR, $4M, but try a trade first, as his surplus is $8M)" in text
        assert "Shortstop 6 (0.5 WAR, $4M)" in text


def test_the_money_adds_up_with_a_trade_a_declined_option_and_tax(opened):
    others = [
        Player("t", "Shortstop 4", ("SS",), "trade", 3e6, 5.0, 1.0),
        Player("o", "Shortstop 5", ("SS",), "own", 4e6, -1.0, 1.0, kind="club-option", buyout=0.5e6),
        Player("s", "Shortstop 6", ("SS",), "own", 1e6, 0.2, 1.0),
        Player("l", "Shortstop 7", ("SS",), "free", 10e6, 6.0, 1.0, future=(ContractYear(10e6, 6.0),) * 3),
    ]
    trade, finances = Trade("A swap", ("held",), ("t",), cash=1e6), Finances(tax=Tax(7.5e6, ((0, 0.5),)))
    plan = optimize(
        small_problem([], places=2, others=others, trades=[trade], budget=14e6, finances=finances)
    )
    with opened(plan, 2) as page:
        assert "4 years, $40M ($10M a year)" in row_of(page, "signings", "Shortstop 7")
        # The taxed payroll goes from $6M to $15.5M, which is $8M over the line.
        assert [row.split("\t") for row in page.locator("#spending tbody tr").all_inner_texts()] == [
            ["Signings", "$10M"],
            ["Trades, in pay and cash", "$3M"],
            ["Added tax", "$4M"],
            ["Options, tenders and releases", "-$3.5M"],
            ["New money this season", "$13.5M"],
            ["Left of the budget", "$500,000"],
        ]
        assert "Over the tax line\n$8M" in page.inner_text(".figures")
        assert "Off the active roster: Shortstop 6" in page.inner_text("#signings")


def test_a_sweep_owns_up_to_a_plan_that_wins_more_than_the_proven_one(opened):
    """Shortstop 2 wins more now, and his later years cost too much. With prices cut he is chosen."""
    dear = Player("d", "Shortstop 2", ("SS",), "free", 6e6, 4.0, 1.0, future=(ContractYear(30e6, 0.0),))
    problem = small_problem([("Shortstop 3", 2e6, 2.5)], others=[dear])
    variations = [{"name": "as listed"}, {"name": "only him", "bans": ["p0", "held"]}]
    with opened(sweep(problem, variations=variations, jobs=1), 2) as page:
        assert "under 1 variation, marked †, another plan does better" in page.inner_text("#outdone")
        assert "† Plan 2 would give 51.7" in row_of(page, "variations", "as listed")
        assert page.locator(".heat td", has_text="†").count() == 1


def test_hockey_is_in_points_on_a_rink(opened):
    problem = load_problem(EXAMPLES / "hockey.toml", objective="wins")
    held = [player for player in problem.players if player.status != "free"]
    plan = optimize(problem.replace(players=held, finances=replace(problem.finances, floor=None)))
    with opened(plan, 1) as page:
        assert "2025-26" in page.inner_text("h1")
        assert "Expected points" in page.inner_text(".figures")
        cards = page.locator(".rink .card").all_inner_texts()
        assert [card.split("\n")[0] for card in cards[:8]] == [
            *(f"Line {n}" for n in (1, 2, 3, 4)), *(f"Pair {n}" for n in (1, 2, 3)), "Goalies"
        ]  # fmt: skip
        assert all(any(player.name in card for card in cards) for player in plan.solution.roster.players)
        room = problem.finances.cap - plan.evaluation.accounts.payrolls[0]
        assert f"Cap room\n{dollars(room)}" in page.inner_text(".figures")
        assert "New money" not in page.inner_text(".figures")
        assert dollars(problem.finances.cap + problem.finances.dead_money) in page.inner_text(
            "#payroll table"
        )
        assert "baseball only" in page.inner_text("#opinions")
        assert "Lahman" not in page.inner_text("#credits")


def odd_names(**keys):
    market = [(name, 1e6, 2.0 + n / 10) for n, name in enumerate((*NAMES, "W" * 90))]
    return small_problem(market, places=len(market), team=NAMES[1], notes=NAMES, **keys)


def test_names_stay_text_in_a_plan(opened):
    with opened(optimize(odd_names(budget=20e6)), 2) as page:
        assert page.inner_text("h1") == NAMES[1]
        for part in (".answer", "#signings", "#depth", ".notes"):
            assert all(name in page.inner_text(part) for name in NAMES)


def test_names_stay_text_in_a_sweep_and_its_charts(opened):
    variations = [{"name": name, "budget": 20e6 + n} for n, name in enumerate(NAMES)]
    with opened(sweep(odd_names(), variations=variations, jobs=1), 2) as page:
        assert set(NAMES) <= set(page.locator(".chart .wide text").all_text_contents())
        assert page.locator(".heat td:first-child").all_inner_texts() == list(NAMES)


def test_a_sweep_shows_regret_and_failures(opened):
    result = sweep(two_choices(bans={"held"}), {"budget": [0, 3e6, 7e6]}, jobs=1)
    with opened(result, 2) as page:
        assert "from 50.2 to 51.7 over 2 variations; 1 more gave no plan." in page.inner_text(".answer")
        assert page.locator(".heat td + td").all_inner_texts() == ["chosen", "\N{EN DASH}", "1.5", "chosen"]
        assert "the safest, which means that it is legal under the most" in page.inner_text("#plans")
        assert "†" not in page.inner_text("body")
        assert result.failures[0].error in page.inner_text("#failures")
    with opened(replace(result, regrets=()), 2) as page:
        assert page.locator("#regret").count() == 0
    with opened(replace(result, runs=result.failures, regrets=()), 0) as page:
        assert page.inner_text(".answer") == "No variation gave a plan."


def test_a_backtest_gives_its_lead_beside_its_claim(opened):
    keys = {"rules": "classic25", "model": "additive", "objective": "wins", "jobs": 1}
    result = backtest(seasons="2015", teams=["KCA"], methods=["club", "greedy", "default"], **keys)
    runs = {run.method: run for run in result.runs}
    with opened(result, 3) as page:
        lead = runs["default"].realised.capped - runs["default"].club.capped
        assert f"{abs(lead):.1f} WAR a season {'less' if lead < 0 else 'more'}" in page.inner_text(".answer")
        surplus = runs["default"].haul.surplus - runs["club"].haul.surplus
        assert f"{surplus / 1e6:+z.1f}" in page.inner_text("#contracts")
        short = runs["default"].promised.capped - runs["default"].delivered.capped
        words = f"{runs['default'].delivered.capped:.1f}\n{abs(short):.1f} {'short' if short > 0 else 'over'}"
        assert words in row_of(page, "methods", "default")
        assert result.claim in page.inner_text("header")
        assert "Too few seasons" in page.inner_text(".badge")

    # The same winter six times over has intervals, and seasons to give apart.
    repeated = tuple(replace(run, season=season) for run in result.runs for season in range(2013, 2019))
    failure = FailedRun(2012, "BOS", "greedy", 1.0, NAMES[0])
    with opened(replace(result, runs=repeated, failures=(failure,), against="greedy"), 3) as page:
        lead = runs["default"].realised.capped - runs["greedy"].realised.capped
        assert f"“greedy” (95% interval {lead:+z.1f} to {lead:+z.1f})" in page.inner_text(".answer")
        assert "From 2017" in page.inner_text("#robustness")
        assert NAMES[0] in page.inner_text("#failures")
    with opened(replace(result, runs=(), dearer_runs=(), failures=(failure,)), 0) as page:
        assert page.inner_text(".answer") == "No run finished."
