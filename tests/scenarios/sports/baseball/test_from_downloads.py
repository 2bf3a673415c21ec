"""``hotstove new --from``"""

import os
import shutil
from pathlib import Path

import pytest

import hotstove
from projections.baseball.sources.lahman import last_season
from scenarios.sports.baseball.starter import downloads
from scenarios.sports.baseball.starter.choosing import choose
from scenarios.sports.baseball.starter.downloads import survey
from tests.support.downloads import DEALS, write_downloads, write_projections
from tests.support.payroll_pages import BOT_CHALLENGE, write_page

HITTERS = "fangraphs-leaderboard-projections.csv"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return write_downloads(tmp_path_factory.mktemp("saved"))


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "Downloads")


def verdicts(folder, team="SEA"):
    return {one.download.path.name: one for one in choose(survey([folder]), team, 2027)}


def test_the_scenario_has_what_the_files_say(cli, folder, tmp_path):
    (folder / "Astros.html").write_text(BOT_CHALLENGE)
    written = cli("new", "Mariners", 2027, tmp_path / "sea", "--from", folder, "--json").json
    keys = {Path(row["path"]).name: row["key"] for row in written["files"]}
    assert (keys[HITTERS], keys["data.json"], keys["expenses.csv"]) == ("projections", "market", None)
    assert keys["Astros.html"] is None
    guessed = " ".join(guess["text"] for guess in written["guesses"])
    assert "name no season" in guessed
    assert "29 rivals" in guessed
    men = {player.name: player for player in hotstove.load_problem(written["scenario"]).players}
    assert (men["Victor Robles"].kind, men["Victor Robles"].buyout) == ("club-option", 5e5)
    assert men["Randy Arozarena"].status == "free"
    assert cli("new", "SEA", 2027, tmp_path / "sea", "--from", folder).status == 2


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("steamer_2026.csv", None),
        ("steamer 2025-26.csv", None),
        ("steamer 2026-27.csv", "projections"),
        ("steamer-2026-12-05.csv", "projections"),
        ("12.05.2026 steamer2027.csv", "projections"),
    ],
)
def test_a_name_gives_the_season_but_a_date_does_not(folder, name, key):
    (folder / HITTERS).rename(folder / name)
    assert verdicts(folder)[name].key == key


def test_projections_that_differ_are_both_named_and_copies_are_not(cli, folder, tmp_path):
    shutil.copy2(folder / HITTERS, folder / "copy.csv")
    write_projections(folder / "other.csv", "bat", factor=1.2)
    os.utime(folder / "other.csv", (0, 0))
    found = verdicts(folder)
    assert [found[name].key for name in (HITTERS, "copy.csv")].count("projections") == 1
    assert [name for name, one in found.items() if one.rival] == ["other.csv"]
    assert "Cannot choose between" in cli("new", "SEA", 2027, tmp_path / "sea", "--from", folder).out


def test_last_seasons_payroll_serves_but_no_other(folder):
    for season in (2025, 2026, 2028):
        write_page(folder / f"page{season % 10}.html", "SEA", season, DEALS)
    found = verdicts(folder)
    assert [found[f"page{digit}.html"].key for digit in (5, 6, 8)] == [None, "roster", None]


def test_another_clubs_payroll_is_not_taken_for_ours(folder):
    assert "none of BOS" in verdicts(folder, "BOS")["Mariners Payroll _ FanGraphs.html"].reason


def test_a_file_that_cannot_be_read_is_passed_over_with_its_error(cli, folder, tmp_path):
    tracker = folder / "data.json"
    tracker.write_text(tracker.read_text().replace('"med_years"', '"YearsTotal": "some", "med_years"', 1))
    written = cli("new", "SEA", 2027, tmp_path / "sea", "--from", folder, "--json").json
    (row,) = [row for row in written["files"] if row["path"] == str(tracker)]
    assert row["key"] is None
    assert "'some'" in row["reason"]


def test_nothing_is_written_without_a_file_that_serves(cli, folder, tmp_path, monkeypatch):
    for place, cause in (
        (folder / "expenses.csv", "None of the files"),
        (folder / "lost", "no file or folder"),
    ):
        assert cause in cli("new", "SEA", 2027, tmp_path / "sea", "--from", place).err
    monkeypatch.setattr(downloads, "MOST_FILES", 3)
    assert "over 3 tables" in cli("new", "SEA", 2027, tmp_path / "sea", "--from", folder).err
    assert not (tmp_path / "sea").exists()


def test_the_real_downloads_of_2026(shared):
    taken = {
        one.download.path.name: one.key
        for one in choose(survey([shared / "data/this-winter"]), "SEA", 2026)
        if one.key
    }
    assert [name for name, key in taken.items() if key != "roster"] == [
        "steamer_2026_hitters.csv.gz",
        "steamer_2026_pitchers.csv.gz",
    ]
    assert len(taken) == 2 + 24 + 1


@pytest.mark.skipif(last_season() >= 2025, reason="the built-in data know more than 2026's projections")
def test_last_seasons_projections_stand_in(cli, shared, tmp_path):
    places = [
        shared / "data/this-winter" / name
        for name in ("projections", "rosterresource/SEA_2027_autumn_extract.csv")
    ]
    written = cli("new", "SEA", 2027, tmp_path, *(f"--from={place}" for place in places), "--json").json
    taken = [Path(row["path"]).name for row in written["files"] if row["key"] == "projections"]
    assert taken == ["steamer_2026_hitters.csv.gz", "steamer_2026_pitchers.csv.gz"]
    assert "projections_season = 2026" in Path(written["scenario"]).read_text()
    problem = hotstove.load_problem(written["scenario"])
    ours = [p for p in problem.players if p.status == "own"]
    # The page gives him a namesake's id.
    assert [p.positions for p in ours if p.name == "Carlos Vargas"] == [("RP",)]
    assert next(p.status for p in problem.players if p.name == "Marcell Ozuna") == "free"
    assert next(p.playing_time for p in ours if p.name == "Bryan Woo") == pytest.approx(195, abs=1)
