"""One job of a given size. Prints its seconds, after a small run has loaded the kernels, and the peak MB."""

import os
import random
import resource
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import hotstove
from benchmarks.harness import timed
from benchmarks.support.pools import synthetic_players


def _club(size: int, objective: str) -> hotstove.Problem:
    players, league = synthetic_players(size - 24, 0, 24), hotstove.typical_league(2015)
    return hotstove.Problem(players, hotstove.mlb(2015), 45e6, league=league).replace(objective=objective)


def _players(objective: str, size: int) -> None:
    hotstove.optimize(_club(max(size, 100), objective))


def _seasons(size: int) -> None:
    problem = _club(100, "wins")
    hotstove.evaluate(problem, hotstove.solve(problem).roster, num_seasons=size)


def _scenario(folder: str) -> Path:
    hotstove.write_players(synthetic_players(120, 0, 24), Path(folder, "players.csv"))
    scenario = Path(folder, "winter.toml")
    scenario.write_text('players = "players.csv"\nbudget = "$45M"\nmodel = "additive"\nobjective = "wins"\n')
    return scenario


def _events(size: int) -> None:
    """Price changes, up and down, recorded on disk and answered. Then the ledger is opened afresh."""
    with tempfile.TemporaryDirectory() as folder:
        market, rng = hotstove.Market(scenario := _scenario(folder)), random.Random(0)
        targets = [player for player in market.problem.players if player.status == "free"]
        for player in rng.choices(targets, k=size):
            market.price(player.id, round(player.salary * rng.uniform(0.8, 1.25)))
        hotstove.optimize(scenario)


def _sweep(size: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOTSTOVE_CACHE"] = folder  # or finished runs would be served from the cache
        budgets = [30e6 + 30e6 * step / size for step in range(size)]
        hotstove.sweep(_scenario(folder), grid={"budget": budgets}, jobs=1)


if __name__ == "__main__":
    jobs: dict[str, Callable[[int], None]] = {
        "players, wins": partial(_players, "wins"),
        "players, playoffs": partial(_players, "playoffs"),
        "seasons": _seasons,
        "ledger events": _events,
        "sweep runs": _sweep,
    }
    job = jobs[sys.argv[1]]
    job(2)
    seconds, _ = timed(partial(job, int(sys.argv[2])))
    print(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
