from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from engine.league.state import MARKET
from engine.model.adjustments import injured
from engine.model.errors import InfeasibleError, InputError
from engine.sports.hockey import nhl, payroll_range
from projections.files.downloads import source_named
from scenarios.analysis.extensions import level_terms
from scenarios.analysis.plan import best_plan
from scenarios.build.stages import build_opening, build_problem
from scenarios.schema.scenario import Scenario, load_scenario
from solvers import SolveParams, solve
from tests.support.hockey import league, nhl_shots

EXAMPLES = Path(__file__).parents[4] / "examples"
EXAMPLE = EXAMPLES / "hockey.toml"


def assert_legal(problem, roster, cap, floor):
    """Counted by hand, apart from the engine's checker. No contract costs less than its kind of exit allows."""
    first = Counter(player.positions[0] for player in roster.players)
    assert 20 <= len(roster.ids) == len(roster.picks) <= 23
    assert first["G"] >= 2 and first["D"] >= 6 and first["C"] + first["LW"] + first["RW"] >= 12
    assert sum("C" in player.positions for player in roster.players) >= 4
    payroll = problem.finances.dead_money + sum(player.salary for player in roster.players)
    assert dict(roster.exits).keys() == ids(problem, "own") - roster.ids
    for player, kind in ((problem.by_id[id_], kind) for id_, kind in roster.exits):
        assert not (player.has_no_movement and kind == "buried") and not (
            player.has_no_trade and kind == "traded"
        )
        if kind == "buried":
            payroll += max(player.salary - problem.rules.minimum_salary - 375_000, 0)
        elif kind == "bought-out":
            base = player.base_salaries[0] if player.base_salaries else player.salary
            payroll += player.salary - base + base / (3 if player.age > 26.55 else 6)
        else:
            assert kind == "traded" or player.is_on_injury_relief
    assert floor - 1 <= payroll <= cap + 1


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """BBB's 201 and 202 open 2023-24 with AAA: the first on a new contract. Nobody prices 103.

    So does CCC's 303, who is restricted. Only a club's first eight skaters and first goalie play at all.
    """
    folder = tmp_path_factory.mktemp("league")
    skaters, goalies, cap_hits = league()
    cap_hits = cap_hits[(cap_hits.season == 2023) & (cap_hits.playerId != 103)]
    cap_hits.loc[cap_hits.playerId.isin([201, 301, 303]), "Start"] = "2023-24"
    cap_hits["Signing_Status"] = cap_hits.playerId.map({303: "RFA+ARBRFA"})
    shots = nhl_shots((2023,), num_games=12)
    shots["shooterId"] = shots.shooterId.replace({107: 201, 108: 202, 201: 203, 202: 203, 106: 303, 303: 304})
    frames = {"skaters": skaters, "goalies": goalies, "cap_hits": cap_hits, "shots": shots}
    for key, frame in frames.items():
        frame.to_csv(folder / f"{key}.csv", index=False)
    return {key: folder / f"{key}.csv" for key in frames}


def club(files, **keys):
    return build_problem(Scenario(**{"rules": "nhl", "team": "AAA", "season": 2023} | files | keys))


def ids(problem, status):
    return {player.id for player in problem.players if player.status == status}


def test_the_rules_go_by_season():
    assert nhl(2023).sizes == (20, 23)
    assert payroll_range(2023) == (83.5e6, 61.7e6)
    assert payroll_range(2021) == payroll_range(2019)
    with pytest.raises(InputError, match="start in 2013"):
        nhl(2005)


def test_the_market_is_those_with_a_new_contract_and_a_new_club(files):
    problem = club(files)
    assert ids(problem, "free") == {"201"}
    fit = {id_ for id_ in ids(problem, "own") if not problem.by_id[id_].is_on_injury_relief}
    assert fit == {"101", "102", "103", "104", "105", "130", "202", "303"}
    assert len(problem.by_id["201"].future) == 2
    assert any("market is inferred" in note for note in problem.notes)


def test_the_least_freedom_is_assumed_and_marked(files):
    problem = club(files)
    kinds = {id_: [way.kind for way in ways] for id_, ways in problem.exits.items()}
    assert (kinds["101"], kinds["109"], kinds["303"]) == (["bought-out"], ["injured"], [])
    assert "109" in problem.bans and problem.by_id["109"].war == 0
    warned = {note.kind: note.players for note in problem.notes if note.severity == "warning"}
    assert "101" in warned["assumed-clause"] and "109" in warned["assumed-injury-relief"]
    assert "assumed-dead-money" in warned


def test_clauses_relief_retention_and_dead_money_are_inputs(files):
    given = {
        "AAA 1": {"clause": "none", "retained": "$2M"},
        "AAA 2": {"clause": "M-NTC"},
        "AAA 4": {"injury_relief": True},
        "AAA 9": {"injury_relief": False},
    }
    before, problem = club(files), club(files, contracts=given, dead_money="$3M")
    kinds = {id_: [way.kind for way in ways] for id_, ways in problem.exits.items()}
    assert kinds["101"] == ["buried", "bought-out", "traded"]
    assert (kinds["102"], kinds["104"]) == (["buried", "bought-out"], ["injured"])
    assert problem.by_id["101"].guarantee == pytest.approx(before.by_id["101"].guarantee - 3 * 2e6)
    assert "109" not in problem.bans and problem.by_id["109"].war > 0
    assert (problem.finances.cap, problem.finances.dead_money) == (80.5e6, 3e6)


def test_a_users_war_takes_the_place_of_ours(files, tmp_path):
    (tmp_path / "war.csv").write_text(
        "Player,Season,Position,TOI_All,WAR\nAAA 1,23-24,L,1600,6.5\nAAA 1,22-23,L,1500,1\nNobody,23-24,C,900,1\n"
    )
    before, problem = club(files), club(files, projections=tmp_path / "war.csv")
    assert (problem.by_id["101"].war, problem.by_id["101"].playing_time) == (6.5, 1600)
    assert problem.by_id["101"].future[0].war > 5
    assert problem.by_id["102"] == before.by_id["102"]
    assert any(note.kind == "left-out" and "Nobody" in note for note in problem.notes)


def test_earlier_shots_reach_the_forecasts(files, tmp_path):
    nhl_shots((2022,), num_games=60).to_csv(tmp_path / "earlier.csv", index=False)
    before, problem = club(files), club(files, shots=[files["shots"], tmp_path / "earlier.csv"])
    assert any(note.kind == "own-xg" and "2022-23" in note for note in problem.notes)
    assert problem.by_id["101"].war != before.by_id["101"].war
    assert problem.by_id["130"].war == before.by_id["130"].war


def test_a_missing_cap_hit_is_estimated_and_marked(files):
    problem = club(files)
    assert [player.id for player in problem.players if "salary" in player.estimates] == ["103"]
    assert problem.by_id["103"].salary == pytest.approx(6.33e6, rel=0.3)
    assert any("estimated: AAA 3" in note for note in problem.notes)


def repriced(files, folder, **by_id):
    """The cap hits, with these cells changed for the players p101, p102, ..."""
    cap_hits = pd.read_csv(files["cap_hits"])
    for id_, cells in by_id.items():
        for column, cell in cells.items():
            cap_hits.loc[cap_hits.playerId == int(id_[1:]), column] = cell
    cap_hits.to_csv(folder / "cap_hits.csv", index=False)
    return folder / "cap_hits.csv"


def test_downloads_serve_a_season_that_has_not_begun(files, tmp_path, monkeypatch):
    monkeypatch.setenv("HOTSTOVE_CACHE", str(tmp_path))
    (tmp_path / "downloads").mkdir()
    for key in ("skaters", "goalies"):
        for season, rows in pd.read_csv(files[key]).query("season < 2023").groupby("season"):
            rows.to_csv(source_named(key).path(season), index=False)
    problem = club({"cap_hits": repriced(files, tmp_path, p201={"Cap_Hit": 4e6}, p301={"Cap_Hit": 4e6})})
    assert ids(problem, "free") == {"201", "301"}
    assert {"101", "129", "134"} <= ids(problem, "own")
    assert "303" not in problem.by_id  # CCC holds his rights
    assert problem.by_id["101"].war == pytest.approx(club(files).by_id["101"].war)


@pytest.mark.parametrize(
    ("terms", "place"),
    [
        ({"Cap_Hit": 4e6}, MARKET),
        ({"Cap_Hit": 4e6, "End": "2030-31"}, "CCC"),
        ({"Cap_Hit": 9e6}, "CCC"),
        ({"Cap_Hit": 9e6, "Team": "DDD"}, MARKET),
    ],
)
def test_eight_seasons_or_a_stars_pay_is_an_extension(files, tmp_path, terms, place):
    keys = files | {"shots": None, "cap_hits": repriced(files, tmp_path, p301=terms)}
    assert build_opening(Scenario(rules="nhl", team="AAA", season=2023, **keys)).state.places["301"] == place


def test_pay_is_information(files, tmp_path):
    before = club(files)
    after = club(files, cap_hits=repriced(files, tmp_path, p130={"Cap_Hit": 7.8e6 - 0.05 * 83.5e6}))
    assert before.by_id["130"].war - after.by_id["130"].war == pytest.approx(0.58)
    assert after.by_id["101"] == before.by_id["101"]


def test_a_man_who_hardly_played_is_not_bought_out(files, tmp_path):
    skaters = pd.read_csv(files["skaters"])
    skaters.loc[(skaters.playerId == 101) & (skaters.season == 2022), "games_played"] = 4
    skaters.to_csv(tmp_path / "skaters.csv", index=False)
    problem = club(files, shots=None, skaters=tmp_path / "skaters.csv")
    assert not problem.exits["101"] and [way.kind for way in problem.exits["102"]] == ["bought-out"]
    assert [note.players for note in problem.notes if note.kind == "may-be-injured"] == [("101",)]


def test_a_club_keeps_a_young_mans_rights(files, tmp_path):
    (tmp_path / "born.csv").write_text("playerId,birthDate\n101,2001-10-01\n102,1995-10-01\n")
    skaters = pd.read_csv(files["skaters"]).query("playerId != 101 or season > 2020")
    skaters.to_csv(tmp_path / "skaters.csv", index=False)
    problem = club(files, biographies=tmp_path / "born.csv", skaters=tmp_path / "skaters.csv")
    young, old = problem.by_id["101"], problem.by_id["102"]
    # Two seasons are behind him, so he has his seven before he is 27.
    assert [year.kind for year in young.seasons] == ["guaranteed"] * 3 + ["arbitration"] * 2
    assert (young.years, len(old.seasons)) == (3, 3)
    assert young.future[2].salary == pytest.approx(
        1.04**3 * (775e3 + 0.73 * 2.9e6 * young.future[2].war), abs=1e4
    )


def test_a_player_has_his_record(files):
    opening = build_opening(Scenario(rules="nhl", team="AAA", season=2023, **files))
    rows = pd.read_csv(files["skaters"]).query("playerId == 101 and season == 2022 and situation != 'all'")
    past = opening.offseason.past("101")
    assert [season.season for season in past] == [2019, 2020, 2021, 2022]
    assert past[-1].time == pytest.approx(rows.icetime.sum() / 60)
    assert past[-1].line.startswith(f"70 GP, {rows.I_F_goals.sum()} G, ")
    assert past[-1].war > opening.offseason.past("118")[-1].war
    assert "goals saved" in opening.offseason.past("130")[-1].line


def test_another_clubs_player_can_be_traded_for(files):
    problem = club(files, trades=[{"send": "AAA 1", "receive": "CCC 2"}])
    assert problem.by_id["302"].status == "trade"
    with pytest.raises(InputError, match="held by CCC"):
        club(files, lock="CCC 2")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"team": "AAB"}, "Use AAA, BBB"),
        ({"contracts": {"AAA 1": {"clause": "maybe"}}}, "NMC, NTC"),
        ({"contracts": {"AAA 1": {"retained": "$7M"}}}, "three quarters"),
        ({"contracts": {"AAA 1": {"base_salary": "$7M"}}}, "each of his seasons"),
        ({"contracts": {"BBB 1": {"clause": "NMC"}}}, "no club holds"),
        ({"dead_money": 3}, "For millions"),
        ({"team": None}, "Which club"),
        ({"season": None}, "goes by season"),
        ({"cap_hits": None}, "needs cap_hits"),
        ({"goalies": None}, "data fetch goalies"),
        ({"season_games": 60}, "season_games is for baseball"),
        ({"players": EXAMPLES / "hockey_club.csv"}, "would not be used"),
    ],
)
def test_faults_name_their_remedy(files, keys, message):
    with pytest.raises(InputError, match=message):
        club(files, **keys)


def test_an_injury_stays_in_its_own_season():
    problem = build_problem(load_scenario(EXAMPLE))
    fit, on_relief = problem.by_id["centre-5"], problem.by_id["defenceman-12"]
    as_fit, as_hurt, as_out = (
        level_terms(problem, 3)(player, 5e6).future[1].war
        for player in (fit, injured(fit, 0.5, problem.rules), on_relief)
    )
    assert as_hurt == pytest.approx(as_fit)
    assert as_out <= 0


def test_a_club_sheds_salary_to_meet_a_cap():
    problem = build_problem(load_scenario(EXAMPLE).replace(cap="$60M"))
    assert sum(player.salary for player in problem.players if player.status == "own") > 60e6
    assert_legal(problem, solve(problem, "milp").roster, 60e6, 0)


def test_a_club_that_wants_to_be_cheap_still_pays_the_floor():
    problem = build_problem(load_scenario(EXAMPLE).replace(objective="cost"))
    assert_legal(problem, solve(problem, "milp").roster, 95.5e6, 70.6e6)


def test_the_cheapest_roster_with_no_thought_for_later_is_near_the_floor():
    problem = build_problem(load_scenario(EXAMPLE).replace(objective="cost", future_weight=0))
    solution = solve(problem, "milp")
    assert_legal(problem, solution.roster, 1.001 * 70.6e6, 70.6e6)
    assert solution.bound == pytest.approx(1.5e6 - 70.6e6)


def test_an_impossible_cap_is_quoted_whole():
    with pytest.raises(InfeasibleError, match=r"cap is \$20M, with \$1.5M of dead money"):
        solve(build_problem(load_scenario(EXAMPLE).replace(cap="$20M")), "milp")


def test_contracts_keep_to_the_leagues_limits(cli, tmp_path):
    (tmp_path / "players.csv").write_text(
        "name,positions,status,salary,war,age\nOur Star,C,own,12M,9,24\nFree Star,D,free,12M,9,27\n"
    )
    (path := tmp_path / "stars.toml").write_text(
        'format = 1\nrules = "nhl"\nseason = 2025\nplayers = "players.csv"\nobjective = "wins"\nfloor = 0\n'
        "replacements = true\n[slots]\nC = 1\nD = 1\n"
    )
    free, ours = cli("value", path, "Free Star", "Our Star", "--years", "7-10", "--json").json["players"]
    assert free["by_years"] == [{"years": 7, "walk_away_aav": 19.1e6}] and free["walk_away_price"] == 19.1e6
    assert ours["by_years"] == [{"years": years, "walk_away_aav": 19.1e6} for years in (7, 8)]
    assert "at most 8 seasons" in cli("value", path, "Our Star", "--years", "9").err
    assert "$19.1M" in cli("market", path, "sign", "Free Star", "--salary", "20M").err
    assert "at most 7 seasons" in cli("market", path, "sign", "Free Star", "--years", "8").err


def test_the_simulated_example_needs_no_download(cli):
    run = cli("optimize", EXAMPLE, "--solver", "milp", "--json")
    assert 20 <= len(run.json["roster"]) <= 23
    assert 0 < run.json["playoff_odds"] < 1
    assert "simulated" in run.out
    units = {unit["name"]: [man["role"] for man in unit["players"]] for unit in run.json["units"]}
    assert (units["Line 1"], units["Pair 3"], units["Goalies"]) == (["C", "LW", "RW"], ["D", "D"], ["G", "G"])
    assert all(row["status"] != "replacement" for row in run.json["roster"] if row["positions"] == "G")
    sheet = run.json["cap_sheet"]
    assert (sheet["cap"], sheet["dead_money"]) == (95.5e6, 1.5e6)
    counted = sum(row["salary"] for row in run.json["roster"]) + sum(
        way["charges"][0] for way in run.json["exits"]
    )
    assert sheet["room"] == pytest.approx(94e6 - counted)
    text = cli("optimize", EXAMPLE, "--solver", "milp").out
    assert all(words in text for words in ("Cap room", "Line 4", "On long-term injury relief: Defenceman 12"))


def test_a_man_takes_time_only_in_roles_that_he_can_play(tmp_path):
    (tmp_path / "players.csv").write_text(
        "name,positions,status,salary,war,playing_time\n"
        "Held Centre,C,own,1M,0.2,400\nDear Defenceman,D,own,8M,1.5,1600\n"
        "Cheap Defenceman,D,own,1M,0.2,400\nNew Centre,C,free,9M,4,1600\n"
    )
    keys = {"rules": "nhl", "season": 2025, "objective": "wins", "cap": "$12M", "slots": {"C": 1, "D": 1}}
    plan = best_plan(build_problem(Scenario(players=tmp_path / "players.csv", **keys)), SolveParams())
    assert [set(new.displaces) for new in plan.arrivals] == [{"Held Centre", "replacement level"}]
    assert "trade away Dear Defenceman" in plan.recommendation


def test_a_real_club_fits_under_the_cap(shared, tmp_path):
    folder = shared / "data" / "hockey"
    # Earlier seasons' shots would take a minute to rate.
    pd.read_parquet(folder / "nhl_shots.parquet").query("season == 20232024").to_parquet(
        tmp_path / "shots.parquet"
    )
    files = {
        "skaters": folder / "moneypuck_skaters.parquet",
        "goalies": folder / "moneypuck_goalies.csv.gz",
        "shots": tmp_path / "shots.parquet",
        "biographies": folder / "moneypuck_players.csv.gz",
        "cap_hits": [folder / f"{name}_cap_hits.csv.gz" for name in ("puckpedia", "capfriendly", "spotrac")],
    }
    opening = build_opening(Scenario(rules="nhl", team="TOR", season=2023, **files))
    problem, state = opening.problem, opening.state
    men = {player.name: player for player in state.players.values()}
    places = {name: state.places[player.id] for name, player in men.items()}
    # Lindholm was traded in January, Bertuzzi signed in July, and Dubois was restricted.
    assert [places[name] for name in ("Elias Lindholm", "Tyler Bertuzzi", "Pierre-Luc Dubois")] == [
        "CGY",
        MARKET,
        "LAK",
    ]
    assert [state.places[id_] for id_ in ("8478427", "8480222")] == ["CAR", "NYI"]  # the two Sebastian Ahos
    assert men["Jake Muzzin"].is_on_injury_relief and men["Jake McCabe"].salary == 2e6
    assert men["Morgan Rielly"].has_no_movement and "clause" not in men["Morgan Rielly"].estimates
    assert places["Cal Petersen"] == "PHI"  # he came in a trade
    assert men["Connor Bedard"].playing_time == 1000 and men["Ryan Johansen"].is_settled
    assert len(problem.league.clubs) == 32
    plan = best_plan(problem, SolveParams())
    assert_legal(problem, plan.solution.roster, 83.5e6, 61.7e6)
    assert men["Morgan Rielly"].id in plan.solution.roster.ids
    assert 0 < plan.expected_wins - plan.baseline.expected_wins < 15
    assert 0 < plan.title_odds < 0.25


def test_utah_holds_arizonas_players(shared):
    problem = build_problem(load_scenario(shared / "cases" / "files" / "24-utah" / "scenario.toml"))
    men = {player.name: player for player in problem.players}
    assert men["Clayton Keller"].status == "own" and "Auston Matthews" not in men
    assert_legal(problem, solve(problem, "milp").roster, 88e6, 65e6)
