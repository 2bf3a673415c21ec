"""Trades on the command line and in the ledger, with a players table that says who holds whom."""

import random

import pytest

import hotstove
from engine.model.money.surplus import surplus
from projections.files.publishers.payrolls import read_payroll
from projections.files.publishers.payrolls.payroll import says_no_trade
from scenarios.market.ledger import ledger_path

TABLE = """id,name,positions,status,salary,war,years,held_by,no_trade
c1,Our Catcher,C,own,2M,2.5,2,,
c2,Spare [red]Catcher,C,own,1M,2.0,1,,
s1,Our Shortstop,SS,own,1M,0.3,1,,
f1,Free Shortstop,SS,free,9M,1.0,1,,
y1,Weak Catcher,C,trade,1M,0.2,1,NYA,
y2,First Shortstop,SS,trade,20M,3.0,3,NYA,yes
y3,Second Shortstop,SS,trade,2M,2.0,1,NYA,
t1,Third Shortstop,SS,trade,3M,1.0,1,TOR,
"""
KEYS = """players = "players.csv"
season = 2026
budget = "$10M"
model = "additive"
objective = "wins"
dollars_per_win = "$8M"
slots = { C = 1, SS = 1 }
replacements = true
"""
FARM = """
[prospects."Our Kid"]
grade = 50
arrival = 2028
positions = "SS"
[prospects."Their Kid"]
grade = "45+"
positions = "SP"
held_by = "Blue Jays"
"""


@pytest.fixture
def winter(tmp_path):
    (tmp_path / "players.csv").write_text(TABLE)
    (path := tmp_path / "winter.toml").write_text(KEYS)
    return path


def test_an_idea_can_be_pasted_into_the_scenario_and_is_then_taken(cli, winter):
    best = cli("trades", winter, "--json", "-k", "1").json["trades"][0]
    assert (best["with"], best["send"][0], best["receive"]) == ("NYA", "c2", ["y3"])
    assert best["our_gain"] > 0 < best["their_gain"]
    winter.write_text(KEYS + best["toml"])
    (verdict,) = cli("optimize", winter, "--json").json["verdicts"]
    assert verdict["taken"] and verdict["accepts"]
    for field in ("our_gain", "their_gain", "plan_gain", "cash"):
        assert verdict[field] == pytest.approx(best[field], abs=100)
    assert "Taken: it adds" in cli("optimize", winter).out


def test_the_text_gives_both_reasons_and_says_that_it_is_a_model(cli, winter):
    text = cli("trades", winter, "--with", "Yankees", "-k", "1").out
    assert all(
        words in text for words in ("Spare [red]Catcher", "We get", "NYA gets", "[[trades]]", "not its word")
    )
    judged = cli("trades", winter, "--send", "c1", "--receive", "y2", "--cash", "-1M").out
    assert "NYA would refuse: First Shortstop has a no-trade clause" in judged
    refused = cli("trades", winter, "--for", "First Shortstop")
    assert (refused.status, "no_trade = false" in refused.err) == (2, True)


@pytest.mark.parametrize(
    "keys", ['ban = "y3"', "[[groups]]\nplayers = ['y3']\nat_most = 0", "[override.y3]\nno_trade = true"]
)
def test_a_man_whom_the_scenario_rules_out_is_not_offered(winter, keys):
    winter.write_text(KEYS + keys)
    assert not [
        deal for deal in hotstove.trades(winter, count=1).deals if "y3" in deal.plan.evaluation.roster.ids
    ]


def test_a_prospect_has_his_published_value_and_goes_in_one_trade_only(winter):
    trades = '[[trades]]\nsend = "Our Kid"\nreceive = "{}"\nfuture_cost = "-$50M"\n'
    winter.write_text(KEYS + FARM + trades.format("y3") + trades.format("t1"))
    market = hotstove.Market(winter)
    ours, theirs = market.trade_worths(["Our Kid", "Their Kid"])
    assert (ours.surplus, theirs.surplus) == pytest.approx((45e6 / 1.05**2, 15e6), rel=1e-4)
    assert (ours.is_ours, theirs.club, ours.wins_added, ours.seasons[1].war) == (True, "TOR", 0, 0)
    assert market.problem.trades[0].future_cost == pytest.approx(ours.surplus - 50e6)
    assert "our-kid" not in market.problem.by_id
    assert market.solution.roster.trades == ("Our Kid for Second Shortstop",)
    assert market.verdicts[0].deal.surplus_sent == pytest.approx(ours.surplus)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('[prospects.Kid]\ngrade = 52\npositions = "C"', "Use 35+, 40"),
        ('[prospects.Kid]\ngrade = 50\npositions = "C"\narrival = 2020', "Give 2026 to 2034"),
        ("[prospects.Kid]\ngrade = 50", "Give his positions"),
        ("[prospects.Kid]", "Give his grade"),
        ('[[trades]]\nwith = "TOR"\nsend = "c2"\nreceive = "y3"', "Second Shortstop is held by NYA"),
        ('[[trades]]\nsend = "t1"\nreceive = "y3"', "Third Shortstop is held by TOR"),
    ],
)
def test_a_fault_in_a_prospect_or_a_listed_trade_gives_the_remedy(cli, winter, keys, message):
    winter.write_text(KEYS + keys)
    run = cli("optimize", winter)
    assert (run.status, message in run.err) == (2, True), run.err


def test_a_recorded_trade_counts_against_the_budget_and_follows_its_men(cli, winter):
    plan = cli(
        "market", winter, "trade", "--send", "c2", "--send", "s1", "--receive", "y3", "--cash", "3M", "--json"
    ).json
    assert (plan["spend"], plan["no_signings"]["expected_war"]) == (3e6, pytest.approx(2.8))
    assert "to NYA for Second Shortstop. In cash, we pay $3M." in cli("market", winter, "log").out
    for words, cause in (
        (("trade", "--send", "c2", "--receive", "t1"), "is held by NYA"),
        (("trade", "--send", "c1", "--receive", "t1", "--with", "NYA"), "is held by TOR"),
        (("sign", "y3"), "already ours"),
        (("trade",), "Write: trade --send"),
    ):
        run = cli("market", winter, *words)
        assert (run.status, cause in run.err) == (2, True), run.err
    assert len(ledger_path(winter).read_text().splitlines()) == 1
    winter.with_name("players.csv").write_text(TABLE.replace("y3,", "new,"))
    assert "new" in hotstove.optimize(winter).solution.roster.ids
    assert cli("market", winter, "trade", "--receive", "y2", "--json").status == 3  # $20M is over the budget
    assert [cli("market", winter, "undo", "--json").json["spend"] for _ in range(2)] == [3e6, 9e6]


@pytest.mark.parametrize("seed", range(3))
def test_after_any_trades_the_books_hold_each_mans_net_move(winter, seed):
    winter.write_text(KEYS.replace("$10M", "$99M") + FARM)
    dice, market = random.Random(seed), hotstove.Market(winter)
    first, cash, finances = market.desk.state, 0.0, market.problem.finances
    for _ in range(6):
        desk, club = market.desk, dice.choice(["NYA", "TOR"])
        send, receive = (
            dice.sample(men := desk.holdings[one], min(len(men), dice.randint(1, 2)))
            for one in (desk.team, club)
        )
        plan = market.trade(send, receive, club, paid := dice.choice([0, 1e6, -2e6])).plan
        cash, now = cash + paid, market.desk.state
        signs = {
            p: (now.holder(p.id) == now.team) - (first.holder(p.id) == now.team)
            for p in first.players.values()
        }
        pay = sum(sign * player.salary for player, sign in signs.items() if player.id not in first.farms)
        later = sum(
            sign * (surplus(p, finances.price, 0.05) if p.id in first.farms else -finances.future_net_cost(p))
            for p, sign in signs.items()
        )
        assert plan.spend == pytest.approx(pay + cash + sum(player.salary for player in plan.signings))
        assert plan.evaluation.accounts.future_net_cost == pytest.approx(-later, abs=1)
        assert all(
            now.holder(p.id) == now.team for p in plan.solution.roster.players if p.status in ("own", "trade")
        )


def test_payroll_files_give_full_no_trade_clauses(tmp_path):
    notes = (
        "Full no-trade clause",
        "opt-out; 10-and-5 rights",
        "8-team no-trade list",
        "limited no-trade",
        "deferred",
    )
    assert list(map(says_no_trade, notes)) == [True, True, False, False, False]
    (path := tmp_path / "pay.csv").write_text(
        'Player,Contract,NTC\nA One,"2 yr, $30M (2026-27)",yes\nB Two,"1 yr, $3M (2026)",no\n'
    )
    assert [contract.has_no_trade for contract in read_payroll(path).contracts] == [True, False]


def test_a_traded_man_can_be_released_and_a_signed_one_traded(winter):
    market = hotstove.Market(winter, budget="$20M")
    market.sign("f1")
    assert market.trade("f1", "y3").plan.spend == 2e6
    plan = market.release("y3").plan
    assert (plan.spend, {"f1", "y3"} & plan.solution.roster.ids) == (2e6, set())
    assert market.desk.state.holder("f1") == "NYA"


@pytest.mark.parametrize("man", ["c1", "c2"])
def test_a_released_man_who_is_traded_back_is_paid_his_contract_once(winter, man):
    winter.write_text(KEYS + f'lock = "{man}"\nban = "f1"')
    market = hotstove.Market(winter)
    before, minimum = market.plan.evaluation.accounts, market.problem.rules.minimum_salary
    market.release(man)
    market.lose(man, to="NYA")
    plan = market.trade([], man).plan
    assert market.state.holder(man) == market.state.team
    assert plan.spend == before.spend + minimum
    assert sum(plan.evaluation.accounts.payrolls[1:]) == sum(before.payrolls[1:])


@pytest.mark.parametrize(
    ("words", "cost"), [((), 3e6), (("--cash", "2M"), 3e6), (("--future-cost", "1M"), 1e6)]
)
def test_a_listed_trade_keeps_its_future_cost_when_it_is_recorded(cli, winter, words, cost):
    winter.write_text(KEYS + FARM + '[[trades]]\nsend = "Our Kid"\nreceive = "y3"\nfuture_cost = "$3M"')
    (kid,) = hotstove.Market(winter).trade_worths(["Our Kid"])
    cli("market", winter, "trade", "--send", "Our Kid", "--receive", "y3", *words)
    winter.write_text(KEYS + FARM)
    (made,) = hotstove.Market(winter).problem.trades
    assert made.future_cost == pytest.approx(kid.surplus + cost)
    assert f"We also give up ${cost / 1e6:g}M" in cli("market", winter, "log").out


def test_a_table_that_shows_a_recorded_trade_does_not_count_it_twice(winter):
    hotstove.Market(winter).trade("c2", "y3", cash="1M")
    table = TABLE.replace("own,1M,2.0,1,,", "trade,1M,2.0,1,NYA,").replace(
        "trade,2M,2.0,1,NYA,", "own,2M,2.0,1,,"
    )
    winter.with_name("players.csv").write_text(table)
    plan = hotstove.optimize(winter)
    assert plan.spend == 1e6 and "y3" in plan.solution.roster.ids
    assert {note.players for note in plan.notes if note.kind == "ledger-event"} == {("c2",), ("y3",)}


def test_a_free_agent_who_has_just_signed_is_no_trade_target(winter):
    market = hotstove.Market(winter)
    market.lose("f1", to="TOR")
    assert {worth.player.id for worth in market.targets()} == {"y3", "t1"}
    assert "has just signed" in market.judge_trade("c1", "f1").answer
    with pytest.raises(hotstove.InputError, match="has just signed with TOR"):
        market.trades(target="f1")
    market.undo()
    market.sign("f1")
    assert "has just signed" in market.judge_trade("f1", "t1").answer


def test_what_must_come_in_players_does_not_depend_on_the_cash_offered(winter):
    market = hotstove.Market(winter)
    asked = {market.judge_trade([], "y3", cash).answer.partition("Beyond")[2] for cash in (0, "3M", "90M")}
    assert len(asked) == 1 and asked.pop().startswith(" the $5M that we may pay in cash, it asks $")


def test_a_what_if_about_another_clubs_man_says_where_he_is(winter):
    winter.write_text(KEYS + FARM)
    with pytest.raises(hotstove.InputError, match="Their Kid is held by TOR"):
        hotstove.Market(winter).what_if(lock="Their Kid")
