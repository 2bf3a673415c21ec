import gzip
import json
import os
import random
from datetime import UTC, datetime

import pytest

from engine.league.state import AT_LARGE, MARKET
from engine.model.errors import InputError
from engine.sports.baseball import minimum_salary
from projections.baseball.offseason.built_in import load_winter
from projections.baseball.sources.clubs import clubs_of, find_club
from scenarios.analysis.league import show_league
from scenarios.build.stages import build_opening
from scenarios.schema.scenario import Scenario
from tests.support.payroll_pages import BOT_CHALLENGE, Deal, write_page, year

# A winter whose forecasts other tests fit too. The players are real, and their contracts simulated.
SEATTLE = Scenario(team="SEA", season=2015, model="additive", objective="wins", horizon=2, budget=0)
FELIX = Deal("Félix Hernández", "8.060", [20e6, 24e6, 28e6, "FREE AGENT"], side="pitching")
DEALS = [
    FELIX,
    Deal("Robinson Cano", "8.153", [24e6] * 3, aav=20e6, note="deferrals lower AAV"),
    Deal("Hisashi Iwakuma", "2.000", [6e6, year("CLUB OPTION", 7e6, 1e6), "FREE AGENT"], side="pitching"),
    Deal("Austin Jackson", "4.000", [6e6, "ARB 3", "FREE AGENT"], "arbeligible"),
    Deal(
        "Logan Morrison",
        "3.069",
        [year("ARB (TBD)", projection=1.7e6), "ARB 2", "ARB 3", "FREE AGENT"],
        "arbeligible",
    ),
    Deal("Fernando Rodney", "11.126", [7e6, "FREE AGENT"], side="pitching"),
    Deal("Mike Zunino", "0.111", ["PRE-ARB (TBD)", "Pre-ARB", "Pre-ARB", "ARB 1"], "arbineligible"),
    Deal("Pitcher Nine", None, [9e6, 9e6, "FREE AGENT"], side="pitching", age=27.2),
    Deal("Willie Bloomquist", "11.002", [year("NOT 40 MAN", 3e6), "FREE AGENT"], "not40man", aav=2e6),
]


@pytest.fixture
def page(tmp_path):
    def page(club="SEA", season=2014, deals=DEALS, **options):
        path = tmp_path / f"{club}-{season}.html"
        page.totals = write_page(path, club, season, deals, **options)
        return path

    return page


@pytest.fixture
def table(tmp_path):
    def table(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return table


def opened(*roster, **keys):
    return build_opening(SEATTLE.replace(roster=roster, **keys))


def clubs(opening):
    state = opening.state
    # Only the money is wanted, so no season is played.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("scenarios.analysis.league._outlooks", lambda *_: {})
        return {club.team: club for club in show_league(state, opening.problem, None, 0, None).clubs}


def terms(player):
    return [(one.kind, one.salary) for one in player.seasons]


def ours(opening):
    return {player.id for player in opening.state.at(opening.state.team)}


def notes(opening, kind):
    return [note for note in opening.problem.notes if note.kind == kind]


def test_a_page_gives_contracts_service_and_sources(page):
    opening = opened(page(season=2015))
    state = opening.state
    felix, cano, morrison = (state.players[id_] for id_ in ("hernafe02", "canoro01", "morrilo01"))
    assert terms(felix) == [("guaranteed", 20e6), ("guaranteed", 24e6), ("guaranteed", 28e6)]
    assert (felix.service, felix.average_annual_value) == (pytest.approx(8 + 60 / 172), 24e6)
    assert {state.source(felix.id, fact) for fact in ("club", "contract", "service")} == {"SEA-2015.html"}
    assert (cano.salary, cano.pay, cano.average_annual_value) == (24e6, pytest.approx(20e6), 20e6)
    assert (morrison.salary, morrison.is_undecided, "salary" in morrison.estimates) == (1.7e6, True, True)
    assert not state.players["jacksau01"].is_undecided
    # His deal frees him, though he has two years of service.
    assert terms(state.players["iwakuhi01"]) == [("guaranteed", 6e6), ("club-option", 7e6)]
    assert (state.players["pitcher-nine"].positions, state.players["pitcher-nine"].age) == (("SP",), 27)


def test_the_young_stay_and_unlisted_veterans_do_not(page):
    state = opened(page(season=2015)).state
    assert (state.places["paxtoja01"], state.source("paxtoja01", "club")) == ("SEA", "Lahman")
    assert (state.places["seageky01"], state.source("seageky01", "club")) == (
        AT_LARGE,
        "not in SEA-2015.html",
    )
    assert not state.is_with_a_club("bloomwi01")


def test_a_page_also_gives_the_next_season(page):
    opening = opened(page(), page("BOS", deals=[Deal("David Ortiz", "15.048", [15e6, "FREE AGENT"])]))
    state = opening.state
    felix, iwakuma, jackson = (state.players[id_] for id_ in ("hernafe02", "iwakuhi01", "jacksau01"))
    assert (terms(felix), felix.service) == (
        [("guaranteed", 24e6), ("guaranteed", 28e6)],
        pytest.approx(9 + 60 / 172),
    )
    assert (terms(iwakuma), iwakuma.buyout, iwakuma.is_undecided) == ([("club-option", 7e6)], 1e6, True)
    assert (jackson.kind, jackson.future, jackson.is_undecided) == ("arbitration", (), True)
    assert 6e6 < jackson.salary < 12e6
    assert state.players["zuninmi01"].salary == minimum_salary(2015)
    for id_ in ("rodnefe01", "ortizda01"):
        expected = load_winter(2015).contracts.terms(state.players[id_])
        assert (state.places[id_], state.players[id_].salary) == (MARKET, pytest.approx(expected.aav))
    assert notes(opening, "stale-payroll")


def test_a_market_file_says_more_of_those_who_are_free(page, table):
    boston = page("BOS", deals=[Deal("David Ortiz", "15.048", [15e6, "FREE AGENT"])])
    state = opened(page(), boston, market=table("Name,Salary,Years\nDavid Ortiz,$11M,2\n")).state
    assert {player.id for player in state.at(MARKET)} == {"rodnefe01", "ortizda01"}
    assert terms(state.players["ortizda01"]) == [("guaranteed", 11e6)] * 2


def test_a_newer_page_replaces_an_older_but_for_its_free_agents(page):
    opening = opened(
        page(), page(season=2015, deals=[Deal("Robinson Cano", "9.153", [30e6])], is_autumn=True)
    )
    places = opening.state.places
    assert (places["hernafe02"], places["rodnefe01"]) == (AT_LARGE, MARKET)
    assert opening.state.players["canoro01"].service == pytest.approx(9 + 153 / 172)


@pytest.mark.parametrize("seed", range(4))
def test_payrolls_equal_the_pages_totals(page, seed):
    chance, winter = random.Random(seed), load_winter(2015)
    paths, totals = [], {}
    for code, team in (("SEA", "SEA"), ("NYY", "NYA")):
        deals = []
        for player in chance.sample([p for p in winter.held(team) if p.service > 2], 8):
            pay = [chance.randrange(1, 200) * 1e5 for _ in range(4)]
            section, years = chance.choice(
                [
                    ("gauranteed", [*pay[:3], year("CLUB OPTION", pay[3], 1e5)]),
                    ("gauranteed", [pay[0], year("OPT OUT", pay[1]), year("POST OPT OUT", pay[2])]),
                    ("arbeligible", [pay[0], year("CLUB OPTION", pay[1], 5e4), "FREE AGENT"]),
                    ("arbeligible", [year("ARB 2", projection=pay[0]), "ARB 3", "FREE AGENT"]),
                    ("not40man", [year("NOT 40 MAN", pay[0])]),
                ]
            )
            side = "pitching" if player.positions[0] in ("SP", "RP") else "batting"
            deals.append(Deal(player.name, "4.010", years, section, side, player.age))
        paths.append(page(code, 2015, deals, payments=[(2015, chance.uniform(-9e6, 9e6)), (2016, 4e6)]))
        totals[team] = page.totals
    found = clubs(opened(*paths))
    for team, expected in totals.items():
        assert found[team].payroll == pytest.approx(expected["estPayroll"])
        assert found[team].tax_payroll == pytest.approx(expected["estLuxuryTaxPayroll"])


def test_our_tax_and_cap_count_what_the_page_does(page):
    path = page(season=2015)
    opening = opened(path, tax={}, cap="$150M")
    finances, held = opening.problem.finances, opening.state.at("SEA")
    taxed = finances.tax.other_payroll + sum(player.average_annual_value for player in held)
    assert taxed == pytest.approx(page.totals["estLuxuryTaxPayroll"])
    assert finances.cap - sum(player.salary for player in held) == pytest.approx(
        150e6 - page.totals["estPayroll"]
    )
    given = clubs(opened(path, tax={"other_payroll": "$1M"}))["SEA"]
    assert given.tax_payroll == pytest.approx(1e6 + sum(player.average_annual_value for player in held))


def test_dead_money_counts_in_later_seasons(page):
    def finances(*paid):
        gone = Deal(
            "Willie Bloomquist", "11.002", [year("NOT 40 MAN", one) for one in paid], "not40man", aav=4e6
        )
        path = page(season=2015, deals=[*DEALS[:-1], gone])
        return opened(path, tax={}, payroll_limits={2016: "$150M"}).problem.finances

    short, long = finances(3e6), finances(3e6, 5e6)
    assert long.tax.other(1) - short.tax.other(1) == pytest.approx(4e6)
    assert (short.payroll_limits, long.payroll_limits) == ((150e6,), (145e6,))


def test_a_man_on_two_payrolls(page):
    seattle = page(season=2015)
    with pytest.raises(
        InputError, match=r"Hernández is held by SEA in .*SEA-2015.html, and by BOS in .*BOS-2015.html"
    ):
        opened(seattle, page("BOS", 2015, [FELIX], saved=datetime(2015, 1, 17, 1, tzinfo=UTC)))
    assert (
        opened(seattle, page("BOS", 2015, [FELIX], saved=datetime(2015, 2, 1, tzinfo=UTC))).state.places[
            "hernafe02"
        ]
        == "BOS"
    )
    paid_off = Deal(FELIX.name, "8.060", [year("NOT 40 MAN", 5e6)], "not40man", "pitching")
    assert opened(seattle, page("BOS", 2015, [paid_off])).state.places["hernafe02"] == "SEA"


def test_projections_move_a_man_unless_the_page_is_newer(page, table):
    path, steamer = page(season=2015), table("Name,Team,IP,WAR\nFelix Hernandez,BOS,200,5\n")
    opening = opened(path, projections=steamer)
    assert (opening.state.places["hernafe02"], opening.state.players["hernafe02"].guarantee) == ("BOS", 72e6)
    assert [(note.severity, note.players) for note in notes(opening, "moved")] == [
        ("warning", ("hernafe02",))
    ]
    os.utime(steamer, (0, datetime(2015, 1, 1, tzinfo=UTC).timestamp()))
    assert opened(path, projections=steamer).state.places["hernafe02"] == "SEA"


def test_files_that_cannot_serve(page, table):
    with pytest.raises(InputError, match="is the payroll of 2016, and says nothing of 2015"):
        opened(page(season=2016))
    with pytest.raises(
        InputError, match=r"(?s)cubs.html is the site's bot challenge.*reds.html is the site's"
    ):
        opened(page(), table(BOT_CHALLENGE, "cubs.html"), table(BOT_CHALLENGE, "reds.html"))


def test_a_misspelt_name_in_our_table_is_refused_until_it_is_spelt(page, table):
    files = (
        page("BOS", deals=[Deal("David Ortiz", "15.048", [15e6])]),
        table("Name,Team,2015\nKyle Seeger,SEA,$4M\n"),
    )
    with pytest.raises(InputError, match=r"table.csv, row 2: .*Did you mean Kyle Seager"):
        opened(*files)
    assert ours(opened(*files, spellings={"Kyle Seeger": "seageky01"})) == {"seageky01"}


def test_a_rivals_page_alone_leaves_our_club_as_it_was(page):
    opening = opened(page("BOS", 2015, [Deal("David Ortiz", "16.048", [16e6])]))
    assert ours(opening) == {player.id for player in load_winter(2015).held("SEA")}
    assert [note.severity for note in notes(opening, "built-in")] == ["warning"]


def test_a_cots_sheet_is_the_whole_club(table):
    sheet = """SEATTLE,,service to 2014,,opening day,,,
,Pos'n,ML Srv,,2015,2016,2017,2018
"Cano, Robinson",2b,9.153,10 yr/$240M (14-23),"$24,000,000",$24.000,$24.000,$24.000
"Cruz, Nelson",dh-rf,7.082,3 yr/$43M (15-17),"$14,250,000",$14.250,$14.500,FA
"Zunino, Mike",c,1.111,1 yr/$0.5235M (15),"$523,500",,Arb 1,Arb 2
"Elias, Roenis",lhp-s,1.000,1 yr (15),,,Arb 1,Arb 2
"""
    held = {player.id: player for player in opened(table(sheet)).state.at("SEA")}
    assert {id_: (player.salary, player.years) for id_, player in held.items()} == {
        "canoro01": (24e6, 9),
        "cruzne02": (14.25e6, 3),
        "zuninmi01": (523_500, 1),
        "eliasro01": (minimum_salary(2015), 1),
    }
    assert [one.kind for one in held["zuninmi01"].future] == ["pre-arbitration", *["arbitration"] * 3]


def test_a_leagues_contracts_go_to_their_clubs(table):
    contracts = """Player,Pos,Team Currently With,Start,End,Yrs,Value,AAV
Robinson Cano,2B,SEA SEA,2014,2023,10,240000000,24000000
Kyle Seager,3B,SEA SEA,2016,2017,2,20000000,10000000
Kyle Seager,3B,SEA SEA,2015,2015,1,4000000,4000000
Ichiro Suzuki,RF,SEA SEA,2008,2012,5,90000000,18000000
Joey Votto,1B,CIN CIN,2014,2023,10,225000000,22500000
"""
    opening = opened(table(contracts))
    state = opening.state
    assert ours(opening) == {"canoro01", "seageky01"}
    assert (state.players["canoro01"].years, state.players["seageky01"].guarantee) == (9, 24e6)
    assert (state.places["vottojo01"], state.players["vottojo01"].years) == ("CIN", 9)
    assert len(state.at("CIN")) == len(load_winter(2015).held("CIN"))


def test_experience_is_no_contracts_length_and_the_men_tell_the_club(page, table):
    giants = """Name,Age,Yrs,SrvTm,Contract Status,2015,2016,2017
Tim Hudson,39,16,15.114,2 yrs/$23M (14-15),$12M,FA,
Hunter Pence,32,8,7.156,3 yrs/$54M (14-16),$18.5M,$18.5M,FA
"""
    for roster, club in (([table(giants)], "SEA"), ([table(giants), page()], "SFN")):
        state = opened(*roster).state
        assert [(state.places[id_], state.players[id_].years) for id_ in ("hudsoti01", "pencehu01")] == [
            (club, 1),
            (club, 2),
        ]


def test_contracts_in_words_carry_into_the_next_season(table):
    words = """team,player,age,contract,aav
Mariners,Mike Zunino,22.8,"1 yr, TBD (2014)",TBD
Mariners,Fernando Rodney,36.8,"1 yr, $7M (2014)","$7,000,000"
Mariners,Hisashi Iwakuma,32.8,"2 yr, $14M (2013\u201314)","$7,000,000"
Mariners,Robinson Cano,31.2,"2 yr, $48M (2014\u201315), 2016 club option","$24,000,000"
"""
    state = opened(table(words)).state
    assert [state.places[id_] for id_ in ("zuninmi01", "rodnefe01", "iwakuhi01")] == ["SEA", MARKET, MARKET]
    assert terms(state.players["canoro01"]) == [("guaranteed", 24e6), ("club-option", 24e6)]
    assert state.players["canoro01"].future[0].is_estimate


def test_a_plain_list_is_ours_whatever_clubs_it_names(table):
    assert ours(opened(table("Name,Team,PA\nMike Trout,LAA,700\nKyle Seager,SEA,650\n"))) == {
        "troutmi01",
        "seageky01",
    }
    both = table("Name\nKyle Seager\n", "hitters.csv"), table("Name\nFelix Hernandez\n", "pitchers.csv")
    assert ours(opened(*both)) == {"seageky01", "hernafe02"}


def test_a_plain_list_of_the_league(table):
    winter = load_winter(2015)
    rows = [(player.id, team) for team in ("SEA", "BOS", "NYA", "CIN") for player in winter.held(team)[:27]]
    text = "".join(f"{id_},{team},1000000\n" for id_, team in [*rows, ("troutmi01", "BOS")])
    state = opened(table("id,Team,Salary\n" + text)).state
    assert (len(state.at("SEA")), len(state.at("BOS")), state.players["troutmi01"].salary) == (27, 28, 1e6)
    statistics = opened(table("id,Team,PA\n" + text.replace("1000000", "600"))).state
    assert (len(statistics.at("SEA")), statistics.places["troutmi01"]) == (27, "LAA")


def test_a_plain_list_adds_its_men_to_a_page(page, table):
    opening = opened(page(season=2015, deals=[FELIX]), table("Name\nFelix Hernandez\nKyle Seager\n"))
    assert ours(opening) == {"hernafe02", "seageky01"}
    assert opening.state.players["hernafe02"].guarantee == 72e6


def test_the_real_pages(shared):
    pages = sorted((shared / "data/this-winter/rosterresource").glob("*.json.gz"))
    found = clubs(opened(*pages, season=2026))
    assert len(pages) == 24
    for path in pages:
        (query,) = json.loads(gzip.decompress(path.read_bytes()))["props"]["pageProps"]["dehydratedState"][
            "queries"
        ]
        (totals,) = [one for one in query["state"]["data"]["dataOverall"] if one["Season"] == 2026]
        club = found[find_club(path.name.partition(".")[0], clubs_of(2026)).id]
        assert club.payroll == pytest.approx(totals["estPayroll"], abs=10)
        assert club.tax_payroll == pytest.approx(totals["estLuxuryTaxPayroll"], abs=10)


@pytest.mark.parametrize("names", [["SEA.html"], ["SEA.html", "SEA_2027_autumn_extract.csv"]])
def test_seattle_in_2027(shared, names):
    state = opened(*(shared / "data/this-winter/rosterresource" / name for name in names), season=2027).state
    munoz, robles, gilbert = (state.players[id_] for id_ in ("munozan01", "roblevi01", "gilbelo01"))
    assert [(p.kind, p.salary, p.is_undecided) for p in (munoz, robles)] == [
        ("club-option", 8e6, True),
        ("club-option", 9e6, True),
    ]
    assert (gilbert.kind, gilbert.future, gilbert.service) == (
        "arbitration",
        (),
        pytest.approx(5 + 144 / 172),
    )
    assert (state.places["arozara01"], state.places["crawfjp01"]) == (MARKET, MARKET)
    assert terms(munoz)[1:] == [("club-option", 10e6)]
    assert [kind for kind, _ in terms(state.players["raleica01"])[:4]] == ["guaranteed"] * 4
