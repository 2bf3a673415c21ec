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
_BATCH = 16384  # keeps NumPy's arrays in cache


def _rows(count: int) -> np.ndarray:
    """Like the kernel's, these start on a cache line."""
    spare = np.empty(count * _BATCH + 16, dtype=np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][: count * _BATCH].reshape(count, _BATCH)


def _with_numpy(roster: Roster, rules: Rules) -> np.ndarray:
    pool, rng = Pool.of(roster, rules, "depth"), np.random.default_rng(0)
    workloads = pool.workloads
    chosen, planned, _ = plan(pool.seats(roster), pool.seat_slot, workloads)
    rate, men = workloads.rate[chosen].astype(np.float32), np.arange(len(chosen))[:, None]
    shares = np.argwhere(planned > 1e-9).tolist()
    last = {man: role for role, man in shares}
    turns = [(man, role, None if role == last[man] else planned[role, man]) for role, man in shares]
    spare = sorted(np.argwhere(rate > 0).tolist(), key=lambda at: -rate[*at])
    turns += [(man, role, None) for man, role in spare if role != last.get(man)]
    final = {role: turn for turn, (_, role, _) in enumerate(turns)}
    rates = np.array([rate[man, role] for man, role, _ in turns])
    tables = stratified_draws(pool, 1)[workloads.side[chosen]]
    tables[:, 0] *= workloads.share[chosen, None]
    runs = sliding_window_view(np.concatenate([tables, tables[..., :BLOCK]], axis=2), BLOCK, axis=2)

    war, (limit,) = np.empty(_SEASONS, dtype=np.float32), _rows(1)
    left, unfilled, given = _rows(len(men)), _rows(len(rules.roles)), _rows(len(turns))
    steps = [
        (left[man], unfilled[role], given[turn], most, turn < final[role])
        for turn, (man, role, most) in enumerate(turns)
    ]
    for batch in war.reshape(-1, _BATCH):
        starts = rng.integers(LEVELS, size=(2, len(men), _BATCH // BLOCK))
        available, noise = (runs[men, kind, starts[kind]].reshape(-1, _BATCH) for kind in (0, 1))
        left[:], unfilled[:] = available, workloads.supply.astype(np.float32)[:, None]
        for his, open_, time, most, is_read_again in steps:
            np.minimum(his, open_, out=time)
            if most is not None:
                limit.fill(most)  # the minimum of two arrays is vectorised, and that with a number is not
                np.minimum(time, limit, out=time)
            his -= time
            if is_read_again:
                open_ -= time
        np.matmul(rates, given, out=batch)
        np.subtract(available, left, out=left)
        batch += np.einsum("ij,ij->j", noise, np.sqrt(left, out=left))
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
