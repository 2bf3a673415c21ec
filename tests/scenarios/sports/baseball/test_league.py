from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from engine.league import Club, League, season_format, simulate_league
from engine.model.errors import InputError
from engine.model.player import Player
from engine.model.solution import Pick, Roster
from engine.simulation.allocation import allocate
from engine.sports.baseball import mlb
from projections.abilities import read_games
from projections.baseball.offseason.built_in import load_winter
from projections.baseball.offseason.winter import Sources
from projections.baseball.sources import lahman
from scenarios.sports.baseball.league import real_league
from scenarios.sports.baseball.rivals import with_organisation
from scenarios.sports.baseball.schedule import schedule_from, season_games

DEADLINE = date(2015, 7, 31)


@pytest.fixture(scope="module")
def winter():
    return load_winter(2015)


@pytest.fixture
def logs(shared):
    return shared / "data/baseball/retrosheet"


def by_team(league):
    return {club.team: club for club in simulate_league(league, num_seasons=20_000).clubs}


@pytest.mark.parametrize("season", range(2010, 2025))
def test_real_results_give_the_real_playoff_field(logs, season):
    real = lahman.table("Teams").query("yearID == @season").set_index("teamID")
    clubs = tuple(Club(team, row.lgID, row.divID, (30.0,)) for team, row in real.iterrows())
    schedule = schedule_from(season_games(logs / f"gl{season}.txt.gz", season), season, clubs, date.max)
    series = lahman.table("SeriesPost").query("yearID == @season")
    odds = simulate_league(League(season, season_format(season), clubs, schedule), num_seasons=500).clubs
    assert {club.team: club.expected_wins for club in odds} == real.W.to_dict()
    assert {club.team for club in odds if club.playoff_odds} == {*series.teamIDwinner, *series.teamIDloser}
    assert {club.team for club in odds if club.division_odds} == set(real.index[real.DivWin == "Y"])


def test_a_tiebreak_game_is_on_no_schedule(logs):
    games = season_games(logs / "gl2013.txt.gz", 2013)
    assert games[games.is_tiebreak][["home", "away"]].to_numpy().tolist() == [["TEX", "TBA"]]
    schedule = schedule_from(games, 2013, [None] * 30, None)
    assert sum(matchup.to_play for matchup in schedule if "TEX" in matchup[:2]) == 162


def test_the_league_plays_500_and_knows_the_best_from_the_worst(winter):
    league = real_league(winter, "Red Sox")
    odds = by_team(league)
    assert league.club == "BOS"
    assert np.mean([club.expected_wins for club in odds.values()]) == pytest.approx(81)
    assert odds["WAS"].expected_wins > 88 > 74 > odds["PHI"].expected_wins
    assert all(8.3 < club.wins_sd < 9.7 for club in odds.values())


def test_signing_a_player_takes_him_from_the_club_that_got_him(winter):
    league = real_league(winter, "BOS")
    taken = simulate_league(league, signed=["scherma01"], num_seasons=20_000).clubs
    before = by_team(league)
    fallen = {club.team for club in taken if club.expected_wins < before[club.team].expected_wins}
    assert fallen == {"WAS"}


def test_nothing_after_the_day_counts(winter, logs, tmp_path):
    games = read_games(logs / "gl2015.txt.gz")
    later = games.date > str(DEADLINE)
    games.assign(home_runs=games.home_runs.mask(later, 99)).to_csv(tmp_path / "changed.csv", index=False)
    games[~later].to_csv(tmp_path / "so_far.csv", index=False)
    real, changed, so_far = (
        real_league(winter, games=path, as_of=DEADLINE)
        for path in (logs / "gl2015.txt.gz", tmp_path / "changed.csv", tmp_path / "so_far.csv")
    )
    assert replace(real, notes=()) == replace(changed, notes=())
    assert real.record("KCA") == so_far.record("KCA") == (61, 41)
    assert real.clubs == so_far.clubs
    # The games to come are generated for one and real for the other.
    for one, other in zip(by_team(so_far).values(), by_team(real).values(), strict=True):
        assert one.expected_wins == pytest.approx(other.expected_wins, abs=1.2)


def test_without_a_day_a_log_gives_only_the_schedule(winter, logs):
    league = real_league(winter, games=logs / "gl2015.txt.gz")
    assert league.remaining == 1
    assert league.clubs == real_league(winter).clubs
    assert league.schedule != real_league(winter).schedule


def test_games_move_strengths_and_narrow_them(winter, logs):
    before, after = real_league(winter), real_league(winter, games=logs / "gl2015.txt.gz", as_of=DEADLINE)
    gain = {old.team: new.ability - old.ability for old, new in zip(before.clubs, after.clubs, strict=True)}
    assert gain["HOU"] > 3 > -3 > gain["SEA"]
    assert 0.6 < after.clubs[0].shock / before.clubs[0].shock < 0.8


def test_a_deadline_trade_counts_in_full(logs):
    winter = load_winter(2015, Sources(transactions=logs / "tran.txt.gz"))
    day, log = date(2015, 8, 2), logs / "gl2015.txt.gz"
    moved, still = (real_league(one, games=log, as_of=day) for one in (winter, replace(winter, moves=())))
    toronto = moved.teams.index("TOR")
    assert "priceda01" in dict(moved.clubs[toronto].losses)
    assert np.mean(moved.clubs[toronto].war) > np.mean(still.clubs[toronto].war) + 2
    assert moved.clubs[toronto].ability == pytest.approx(still.clubs[toronto].ability, abs=0.1)


def test_a_fetched_log_of_last_season_gives_abilities_near_those_from_totals(winter, logs, monkeypatch):
    coarse = real_league(winter)
    monkeypatch.setattr(
        "scenarios.sports.baseball.league.downloaded",
        lambda _, season: logs / "gl2014.txt.gz" if season == 2014 else None,
    )
    fine = real_league(winter)
    assert any("the games of 2014" in note for note in fine.notes)
    gaps = [one.ability - other.ability for one, other in zip(fine.clubs, coarse.clubs, strict=True)]
    assert 0 < np.abs(gaps).max() < 0.5


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("2015-04-06,BOS,NYA,1,0\n2015-04-07,BOS,Yankes,1,0\n", "row 3: No club.*Yankees"),
        ("2015-04-06,BOS,Red Sox,1,0\n", "row 2: both names"),
        (",BOS,NYA,1,0\n", "row 2 has no date"),
        ("2011-04-06,BOS,NYA,1,0\n", "no games of 2015 or 2014"),
        ("2015-04-06,BOS,NYA,1,0\n" * 200, "200 games for"),
    ],
    ids=range(5),
)
def test_bad_games_are_refused(winter, tmp_path, rows, message):
    (tmp_path / "games.csv").write_text("date,home,away,home_runs,away_runs\n" + rows)
    with pytest.raises(InputError, match=message):
        real_league(winter, games=tmp_path / "games.csv", as_of=DEADLINE)


def test_a_real_clubs_spare_infielder_fills_in_at_first_but_cannot_hold_the_slot():
    table, real = mlb(2015, "NL"), with_organisation(mlb(2015, "NL"), "depth", [])
    men = [
        Player(name, name, ("3B",), "own", 1e6, war, playing_time=700) for name, war in (("a", 5), ("b", 4))
    ]
    roster = Roster((Pick(men[0], "3B"), Pick(men[1], "bench")))

    def at_first(rules):
        shares = allocate(roster, rules, "depth").shares
        return [700 * one.war / one.time for one in shares if one.player and one.role == "1B"]

    assert at_first(table) == []
    assert at_first(real) == pytest.approx([4 - 1.5])  # less the 15 runs between the positions
    assert not real.is_eligible(men[1], next(slot for slot in real.slots if slot.name == "1B"), "depth")
