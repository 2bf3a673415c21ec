from io import StringIO
from statistics import fmean

import pandas as pd
import pytest

from engine.league.state import AT_LARGE, MARKET, OUT
from engine.model.errors import InputError
from engine.model.money.surplus import value_now
from projections.baseball.forecast.players import side_name
from projections.baseball.offseason.built_in import load_winter
from scenarios.build.stages import build_opening
from scenarios.schema.scenario import Scenario

HEADER = "Name,Team,G,GS,PA,IP,WAR,playerid\n"


@pytest.fixture
def build(tmp_path):
    def build(team="SEA", season=2015, model="additive", objective="wins", **files):
        keys = {}
        for key, texts in files.items():
            named = texts if isinstance(texts, dict) else {key: texts}
            paths = [tmp_path / f"{name}.csv" for name in named]
            for path, text in zip(paths, named.values(), strict=True):
                path.write_text(text, encoding="utf-8")
            keys[key] = paths if key == "projections" else paths[0]
        scenario = Scenario(
            team=team, season=season, model=model, objective=objective, budget=0, horizon=1, **keys
        )
        return build_opening(scenario)

    return build


def noted(opening, kind):
    return {id_ for note in opening.problem.notes if note.kind == kind for id_ in note.players}


def projections(teams, more=0.0, without=()):
    """These clubs of 2015 by our own forecasts, with more WAR for each 600 PA or 150 IP, and time shared out."""
    lines = []
    for team in teams:
        players = [player for player in load_winter(2015).opening_roster(team) if player.id not in without]
        for side, season, full in (("bat", 6200, 600), ("pit", 1445, 150)):
            own = [player for player in players if side_name(player.positions) == side]
            share = max(season / sum(player.playing_time for player in own), 1)
            for player in own:
                time = share * player.playing_time
                times = f"{time:.2f}," if side == "bat" else f",{time:.2f}"
                lines.append(
                    f"{player.name},{team},{times},{share * player.war + more * time / full:.3f},{player.id}\n"
                )
    return "Name,Team,PA,IP,WAR,id\n" + "".join(lines)


def test_the_team_column_moves_players(build):
    rows = (
        "Mike Trout,Mariners,,,650,,8,\nKyle Seager,MIN,,,600,,3,\nRobinson Cano,,,,600,,4,\n"
        "Mookie Betts,FA,,,500,,2,\nMike Zunino,- - -,,,400,,1,\nJon Lester,Cubs,32,32,,200,4,\n"
    )
    state = build(projections=HEADER + rows).state
    ids = ("troutmi01", "seageky01", "canoro01", "bettsmo01", "zuninmi01", "lestejo01", "hernafe02")
    assert [state.places[id_] for id_ in ids] == ["SEA", "MIN", MARKET, AT_LARGE, "SEA", MARKET, "SEA"]
    assert state.players["troutmi01"].salary == load_winter(2015).players["troutmi01"].salary
    with_market = build(projections=HEADER + rows, market="Player\nMax Scherzer\n").state
    assert [with_market.places[id_] for id_ in ("canoro01", "lestejo01")] == [AT_LARGE, "CHN"]


def test_a_rookie_gets_a_position(build):
    files = {
        "hitters": "Name,Team,PA,Fld,Def,WAR\nAl Aa,SEA,350,1,7.2,3.7\nBo Bb,SEA,300,,,1\nCy Cc,,400,,,2.1\n",
        "steamer_2b": "Name,Team,PA,WAR\nBo Bb,SEA,300,1\n",
        "pitchers": "Name,Team,IP,WAR\nEd Ee,SEA,150,2\n",
    }
    opening = build(model="depth", projections=files, market="Player,Pos,AAV\nCy Cc,Center Field,$9M\n")
    men = [opening.problem.by_id[id_] for id_ in ("al-aa", "bo-bb", "cy-cc", "ed-ee")]
    assert [(man.positions, man.war) for man in men] == [
        (("C",), 3.7),
        (("2B",), 1),
        (("CF",), 2.1),
        (("SP",), 2),
    ]
    assert {man.id for man in men if "positions" in man.estimates} == {"al-aa", "ed-ee"}
    assert noted(opening, "assumed-position") == {"al-aa", "ed-ee"}
    assert (men[0].service, men[0].kind, men[0].salary) == (0, "pre-arbitration", 507_500)


def test_overlapping_files_count_a_projection_once(build):
    steamer, zips = (f"Name,Team,PA,WAR,playerid\nKyle Seager,SEA,600,{war},9785\n" for war in (2, 4))
    opening = build(projections={"one": steamer, "two": steamer + steamer.partition("\n")[2], "three": zips})
    assert opening.problem.by_id["seageky01"].war == 3


def test_newcomers_of_one_name_stay_apart(build):
    files = {
        "hitters": HEADER + "Al Aa,SEA,,,500,,2,sa1\nAl Aa,BOS,,,1,,0,sa2\nKyle Seager,BOS,,,300,,1,sa4\n",
        "pitchers": HEADER + "Al Aa,TEX,30,30,,150,1,sa3\n",
    }
    state = build(projections=files).state
    found = {(state.places[p.id], p.total_war) for p in state.players.values() if p.name == "Al Aa"}
    assert found == {("SEA", 2), ("TEX", 1)}
    assert state.places["seageky01"] == "SEA"


def test_a_deep_farm_adds_few_men(build):
    farm = "".join(f"Pat Prospect{n},SEA,500,,1.5,\n" for n in range(60))
    tokens = "".join(f"Tom Token{n},SEA,1,,0.01,\n" for n in range(60))
    state = build(projections=projections(["SEA"]) + farm + tokens).state
    assert len(state.at("SEA")) <= 40
    assert sum("Prospect" in player.name for player in state.at("SEA")) == 5
    assert not any("Token" in player.name for player in state.players.values())


def test_a_man_whom_the_whole_league_lacks_will_not_play(build):
    winter = load_winter(2015)
    unpaid = next(player.id for player in winter.held("SEA") if "salary" in player.estimates)
    lacking = ("canoro01", unpaid, "lestejo01", "scherma01")
    market = "Player,AAV\nJon Lester,$25M\nMax Scherzer,\n"
    opening = build(projections=projections(winter.teams, 0.2, lacking), market=market)
    cano = opening.problem.by_id["canoro01"]
    assert (cano.status, cano.salary, cano.war) == ("own", 24e6, 0)
    assert opening.state.places[unpaid] == OUT
    assert opening.problem.by_id["lestejo01"].war == winter.players["lestejo01"].war
    assert "canoro01" in noted(opening, "absent")
    assert opening.state.valuation.present == dict.fromkeys(winter.teams, pytest.approx(1))


def lead(opening):
    """Our strength over the average rival's, in wins."""
    league = opening.problem.league
    strengths = {club.team: league.slope * fmean(club.war) + club.ability for club in league.clubs}
    return strengths.pop(league.club) - fmean(strengths.values())


def test_generous_figures_win_little(build):
    plain, generous, lavish = (
        build(model="depth", projections=projections(["SEA"], more)) for more in (0.0, 1.0, 2.0)
    )
    # Left alone, one more WAR for each full season would add about 17 wins.
    assert lead(lavish) == pytest.approx(lead(generous), abs=3)
    assert lead(generous) - lead(plain) < 8
    assert "rescaled-rivals" in {note.kind for note in generous.problem.notes}
    assert lavish.problem.by_id["canoro01"].war > plain.problem.by_id["canoro01"].war + 2


def test_a_market_is_read_as_it_was_meant(build):
    market = (
        "Name,Pos,Med Years,Med AAV,Signing Team,Years,AAV\n"
        "VÃ\xadctor MartÃ\xadnez QO,Designated Hitter,3,$15M,DET,4,$17M\n"
        "Edinson V?lquez,Starting Pitcher,2,$9M,,,\nHanley Ramirez,Left Field,,,,,\nHiroki Kuroda,SP,1,$9M,NPB,,\n"
    )
    problem = build(market=market).problem
    martinez, volquez, ramirez = (problem.by_id[id_] for id_ in ("martivi01", "volqued01", "ramirha01"))
    assert (martinez.salary, martinez.years, martinez.has_qualifying_offer) == (17e6, 4, True)
    assert (volquez.salary, volquez.years, "salary" in volquez.estimates) == (9e6, 2, False)
    assert "LF" in ramirez.positions
    assert "salary" in ramirez.estimates
    assert problem.bans == {"kurodhi01"}


def whole_league(factor=1.0, teamless=()):
    """All of 2015 by our own forecasts, with each WAR multiplied."""
    rows = pd.read_csv(StringIO(projections(load_winter(2015).teams)))
    rows = rows.assign(WAR=factor * rows.WAR, Team=rows.Team.mask(rows.id.isin(teamless)))
    return rows.to_csv(index=False)


def test_a_generous_system_raises_no_price(build):
    plain, generous = (build(projections=whole_league(factor)).problem for factor in (1.0, 1.5))
    for id_ in ("scherma01", "lestejo01", "martiru01", "seageky01"):
        one, other = plain.by_id[id_], generous.by_id[id_]
        assert other.war == pytest.approx(1.5 * one.war)
        assert other.salary == pytest.approx(one.salary, rel=0.02)
        assert value_now(other, generous.finances.price) == pytest.approx(
            value_now(one, plain.finances.price), rel=0.02
        )
    assert generous.finances.dollars_per_win == pytest.approx(plain.finances.dollars_per_win / 1.5, rel=0.02)


def test_a_few_strong_opinions_raise_prices(build):
    rows = HEADER + "Russell Martin,,,,500,,7,\n"
    assert build(projections=rows).problem.by_id["martiru01"].salary > 1.3 * (
        build().problem.by_id["martiru01"].salary
    )


def test_a_man_left_unsigned_takes_less_and_plays_less(build):
    winter = load_winter(2015)
    held = (p for p in winter.players.values() if p.id in winter.held_by and p.id not in winter.on_market)
    veterans = [player.id for player in held if (player.service or 0) >= 6 and player.war >= 1]
    spring, autumn = (
        build(model="depth", projections=whole_league(teamless=ids))
        for ids in (("canoro01", "crispco01"), {*veterans, "crispco01"})
    )
    assert not noted(autumn, "passed-over")
    assert "crispco01" in noted(spring, "passed-over")
    late, early = (opening.problem.by_id["crispco01"] for opening in (spring, autumn))
    assert late.salary < 0.8 * early.salary
    assert late.war / early.war == pytest.approx((late.playing_time / early.playing_time) ** 2)
    assert late.war < 0.9 * early.war
    assert spring.problem.by_id["canoro01"] == autumn.problem.by_id["canoro01"]


def test_last_seasons_projections_are_aged_and_free_nobody(tmp_path):
    path = tmp_path / "steamer_2014.csv"
    path.write_text(
        HEADER + "Robinson Cano,SEA,,,600,,4,\nFelix Hernandez,SEA,1,0,,1,0,\nKyle Seager,,,,600,,3,\n"
    )
    scenario = Scenario(team="SEA", season=2015, budget=0, horizon=1, objective="wins", projections=path)
    opening = build_opening(scenario.replace(projections_season=2014))
    players, built_in = opening.state.players, load_winter(2015).players
    assert players["canoro01"].war == pytest.approx(4 * (0.88 - 0.11 / 4))  # what is kept from 31 to 32
    assert players["hernafe02"].war == built_in["hernafe02"].war
    assert opening.state.places["seageky01"] != MARKET
    assert [note.severity for note in opening.problem.notes if note.kind == "old-projections"] == ["warning"]
    with pytest.raises(InputError, match="projections of 2015 or 2014"):
        scenario.replace(projections_season=2013)


def test_a_part_of_the_league_is_priced_on_its_own_scale(build):
    problem, built_in = build(projections=projections(["SEA"], more=0.3)).problem, build().problem
    assert problem.by_id["seageky01"].priced_war < problem.by_id["seageky01"].war
    assert value_now(problem.by_id["scherma01"], problem.finances.price) == value_now(
        built_in.by_id["scherma01"], built_in.finances.price
    )


def test_a_man_with_namesakes_is_not_taken_for_a_rookie(build):
    opening = build(projections=HEADER + "Chris Carpenter,SEA,50,0,,50,0.5,77\nAl Aa,SEA,50,0,,50,0.5,78\n")
    either, rookie = (opening.problem.by_id[id_] for id_ in ("chris-carpenter", "al-aa"))
    assert (either.kind, either.age, rookie.kind) == ("guaranteed", None, "pre-arbitration")
    assert noted(opening, "namesakes") == {"chris-carpenter"}
