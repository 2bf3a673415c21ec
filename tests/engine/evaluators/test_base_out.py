import numpy as np
from pytest import approx

from engine.evaluators.base_out import runs_per_game, transitions

SLUGGER = np.array([0.07, 0.005, 0.06, 0.14, 0.16, 0.565])
PITCHER = np.array([0.003, 0.001, 0.02, 0.09, 0.036, 0.85])


def test_every_play_leads_somewhere():
    moves, runs = transitions()
    assert moves.sum(axis=2) == approx(1)
    assert moves.min() >= 0 and runs.min() >= 0


def test_home_runs_and_outs_alone():
    """27 outs allow 27 p / (1 - p) home runs, and the few errors add a little."""
    by_hand = 8.94 * 3 * 0.2 / 0.8
    assert by_hand < runs_per_game(np.array([0.2, 0, 0, 0, 0, 0.8])) < 1.04 * by_hand


def test_the_chain_is_solved_as_games_play_out():
    order = np.array([SLUGGER] * 3 + [PITCHER] * 6)
    moves, runs = transitions()
    generator, games = np.random.default_rng(0), 20_000
    state, batter, inning = np.zeros((3, games), dtype=int)
    total = 0.0
    while (playing := inning < 9).any():
        outcome = (generator.random((games, 1)) > order.cumsum(axis=1)[batter, :-1]).sum(axis=1)
        total += runs[outcome, state][playing].sum()
        state = (generator.random((games, 1)) > moves.cumsum(axis=2)[outcome, state, :-1]).sum(axis=1)
        inning, state, batter = inning + (state == 24), state % 24, (batter + 1) % 9
    assert runs_per_game(order) == approx(total / games * 8.94 / 9, rel=0.015)
    assert runs_per_game(order) > 1.05 * runs_per_game(order[::-1])
