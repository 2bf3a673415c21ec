import pytest

import hotstove
from engine.model.contract import ContractYear
from engine.model.errors import InputError
from scenarios.analysis.extensions import extension_price
from scenarios.analysis.values import terms_asked
from tests.support.brute_force import SMALL, player
from tests.support.small_market import write_scenario


def test_terms_are_priced_beside_the_market_s(cli, tmp_path):
    scenario = write_scenario(tmp_path)
    rows = {
        row["id"]: row
        for row in cli("value", scenario, "s1", "hc", "--years", "1-3", "--json").json["players"]
    }
    glove = rows["s1"]
    assert [term["years"] for term in glove["by_years"]] == [1, 2, 3]
    assert glove["by_years"][0]["walk_away_aav"] == glove["walk_away_price"]
    assert (glove["war_added"], glove["displaces"]) == (pytest.approx(3.7), ["Shortstop 9"])
    assert glove["market_aav"] > 0 < glove["market_years"]
    assert rows["hc"]["by_years"][0]["walk_away_aav"] == pytest.approx(rows["hc"]["salary"])
    assert "extension" in cli("value", scenario, "s1", "hc", "--years", "2").out


@pytest.mark.parametrize("years", ["0", "7-1", "1-99999999999", "two", "", 21, [1.5], range(10**12)])
def test_terms_that_no_contract_has_are_refused(years):
    with pytest.raises(InputError, match="1 to 20"):
        terms_asked(years)


def test_an_extension_pays_what_control_would_and_then_what_he_is_worth():
    control = (ContractYear(3e6, 3, "arbitration", drift=0.0),)
    man = player("young", "SS", 3, 1e6, "own", future=control, age=25)
    problem = hotstove.Problem([man], SMALL, finances=hotstove.Finances(discount_rate=0.0))
    prices = [extension_price(problem, man, years) for years in (1, 2, 3)]
    assert prices[:2] == pytest.approx([1e6, 2e6])
    assert prices[2] == pytest.approx((1e6 + 3e6 + 3 * 8e6) / 3, rel=0.1)


def test_a_real_board_agrees_with_its_plan_and_takes_anyone_in_the_league():
    keys = {"team": "KCA", "season": 2015, "budget": "20M"}
    plan = hotstove.optimize(bound=True, **keys)
    board = hotstove.value(None, [*(man.id for man in plan.signings), "Mike Trout", "Lorenzo Cain"], **keys)
    assert board.plan.signings == plan.signings
    assert all(value.walk_away_price >= value.player.salary for value in board.values)
    assert all(value.fallback_gap.size >= 0 < value.gain for value in board.values)
    assert [row["held_by"] for row in board.to_dict()["players"][-2:]] == ["LAA", "KCA"]
    assert 0 <= plan.to_dict()["gap"] < 0.02
    assert "No roster scores more than" in plan.proof
