import os
import subprocess
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path
from unittest.mock import Mock

import pytest

import hotstove
from engine.league import curves, typical_league
from scenarios.schema.keywords import ScenarioKeys
from scenarios.schema.scenario import known_keys
from tests.support.small_league import small_league


def test_the_typed_keywords_are_the_keys_of_a_scenario():
    assert set(ScenarioKeys.__annotations__) == set(known_keys())


@pytest.mark.parametrize("call", [hotstove.value, hotstove.budget_frontier])
def test_an_endless_list_is_refused_before_anything_is_loaded(call):
    with pytest.raises(hotstove.InputError, match="at most"):
        call("missing.toml", map(str, count()))


@pytest.mark.parametrize("package", ["engine", "projections", "scenarios", "solvers"])
def test_a_file_that_hides_one_of_our_packages_is_named(tmp_path, package):
    (tmp_path / f"{package}.py").write_text("HORSEPOWER = 300\n")
    (tmp_path / "plan.py").write_text("import hotstove\nhotstove.optimize\n")
    environment = os.environ | {"PYTHONPATH": str(Path(hotstove.__file__).parents[1])}
    run = subprocess.run(
        [sys.executable, tmp_path / "plan.py"], capture_output=True, text=True, env=environment
    )
    assert f"{tmp_path / package}.py hides the package" in run.stderr
    assert f"my_{package}" in run.stderr


def test_a_second_plan_plays_the_leagues_curves_again_only_if_the_league_or_seed_differs(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("HOTSTOVE_CACHE", str(tmp_path))
    monkeypatch.setattr("hotstove.optimizing._NUM_PLACES", 1)
    monkeypatch.setattr(curves, "count_seasons", counter := Mock(wraps=curves.count_seasons))
    league = typical_league(2015)
    problem = small_league(0, league=league)[1]

    def plan_and_whether_played(problem, **keys):
        curves.strength_curves.cache_clear()
        counter.reset_mock()
        return hotstove.optimize(problem, **keys).solution.score, counter.called

    score, is_played = plan_and_whether_played(problem)
    assert is_played and plan_and_whether_played(problem) == (score, False)
    flatter = problem.replace(league=replace(league, slope=0.5))
    assert plan_and_whether_played(flatter)[1]
    assert plan_and_whether_played(flatter, seed=1)[1]
    assert len(list(tmp_path.rglob("strength_curves*"))) == 1
