"""The roster kernel against vectorised NumPy, which is given the same tables and the same way to draw from them."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks.harness import Row, side_by_side
from benchmarks.support.pools import synthetic_players
from engine.model.problem import Problem
from engine.model.rules import Rules
from engine.model.solution import Roster
from engine.simulation.kernels import BLOCK, LEVELS, plan
from engine.simulation.pool import Pool
from engine.simulation.seasons import simulate_roster, stratified_draws
from engine.sports.baseball import mlb
from solvers import solve

_SEASONS = 2**20
_BATCH = 8192  # keeps NumPy's arrays in cache


def _with_numpy(roster: Roster, rules: Rules) -> np.ndarray:
    pool, rng = Pool.of(roster, rules, "depth"), np.random.default_rng(0)
    workloads = pool.workloads
    chosen, planned, _ = plan(pool.seats(roster), pool.seat_slot, workloads)
    rate, men = workloads.rate[chosen].astype(np.float32), np.arange(len(chosen))[:, None]
    is_planned = planned > 1e-9
    turns: list = [
        (man, role, np.float32(planned[role, man]) if is_planned[role + 1 :, man].any() else None)
        for role, man in np.argwhere(is_planned)
    ]
    turns += [(man, role, None) for man, role in sorted(np.argwhere(rate > 0), key=lambda at: -rate[*at])]
    tables = stratified_draws(pool, 1)[workloads.side[chosen]]
    tables[:, 0] *= workloads.share[chosen, None]
    runs = sliding_window_view(np.concatenate([tables, tables[..., :BLOCK]], axis=2), BLOCK, axis=2)

    war, given = np.zeros(_SEASONS, dtype=np.float32), np.empty(_BATCH, dtype=np.float32)
    unfilled, limit = np.empty((len(rules.roles), _BATCH), dtype=np.float32), np.empty_like(given)
    for batch in war.reshape(-1, _BATCH):
        starts = rng.integers(LEVELS, size=(2, len(men), _BATCH // BLOCK))
        available, noise = (runs[men, kind, starts[kind]].reshape(-1, _BATCH) for kind in (0, 1))
        left, unfilled[:] = available.copy(), workloads.supply[:, None]
        for man, role, most in turns:
            his, open_ = left[man], unfilled[role]
            np.minimum(his, open_, out=given)
            if most is not None:
                limit.fill(most)  # the minimum of two arrays is vectorised, and that with a number is not
                np.minimum(given, limit, out=given)
            his -= given
            open_ -= given
            given *= rate[man, role]
            batch += given
        available -= left
        batch += np.einsum("ij,ij->j", noise, np.sqrt(available, out=available))
    return war


def run() -> list[Row]:
    problem = Problem(synthetic_players(120, 0, num_own=24), mlb(2015), 45e6)
    roster, rules = solve(problem).roster, problem.rules
    times, ours, theirs = side_by_side(
        partial(simulate_roster, roster, rules, "depth", num_seasons=_SEASONS, seed=0, threads=1),
        partial(_with_numpy, roster, rules),
    )
    agree = abs(ours.mean() - theirs.mean()) < 0.05 and abs(ours.std() / theirs.std() - 1) < 0.01
    return [Row("a million seasons of a roster", "NumPy", target="10x", agree=bool(agree), **times)]
