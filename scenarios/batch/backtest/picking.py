"""What a worker does for a backtest. It is given forecasts and prices, and nothing of the season to come."""

from dataclasses import dataclass, replace

import numpy as np

from engine.assignment import linear_sum_assignment
from engine.model.problem import Problem
from engine.simulation.pool import Pool
from solvers import solve

_TIE = 1e-9


@dataclass(frozen=True, slots=True)
class Choice:
    """A roster by ids. ``seats`` pairs each with a slot. All ``signings`` are paid, seated or not."""

    seats: tuple[tuple[str, str], ...]
    reserves: tuple[str, ...]
    signings: tuple[str, ...]


def best_roster(problem: Problem, seed: int) -> Choice:
    roster = solve(problem, seed=seed).roster
    return Choice(
        tuple((pick.player.id, pick.slot) for pick in roster.picks),
        tuple(player.id for player in roster.playing_reserves),
        tuple(player.id for player in roster.signings),
    )


def roster_with(signings: tuple[str, ...], problem: Problem, seed: int) -> Choice:
    """The roster and reserves with the most WAR, from the held players and these signings."""
    held = [player for player in problem.players if player.status != "free"]
    signed = [replace(problem.by_id[id_], status="own") for id_ in signings]
    settled = problem.replace(players=(*held, *signed), objective="wins", win_target=None)
    return replace(best_roster(settled, seed), signings=signings)


def summed_roster(problem: Problem, seed: int) -> Choice:
    """Signs by the plain sum of WAR. That knows of no reserves, so the roster is then picked as the club's is."""
    if problem.model == "additive":
        return best_roster(problem, seed)
    summed = problem.replace(model="additive", rules=replace(problem.rules, reserve_list=None))
    return roster_with(best_roster(summed, seed).signings, problem, seed)


def greedy_roster(problem: Problem, seed: int) -> Choice:
    return roster_with(_greedy_signings(problem), problem, seed)


def _greedy_signings(problem: Problem) -> tuple[str, ...]:
    """Goes down the market by WAR per dollar, and takes each man who raises the roster's sum within the limits.

    One who is pushed off the roster by a later signing is not paid.
    """
    pool = Pool(problem.players, problem.rules, problem.model)
    worth = np.where(pool.eligible, pool.war[:, None], -np.inf)[:, pool.seat_slot]
    num_vacant = len(pool.seat_slot) - problem.rules.sizes[1]
    vacancies = np.tile(np.where(pool.seat_optional, 1e3, -np.inf), (num_vacant, 1))
    is_free = np.array([player.status == "free" for player in pool.players])
    prices = is_free * np.array([player.salary for player in pool.players])
    guarantees = is_free * np.array([player.guarantee for player in pool.players])
    most = np.inf if problem.finances.max_guarantee is None else problem.finances.max_guarantee

    def seated(candidates: list[int]) -> list[int]:
        rows, _ = linear_sum_assignment(np.vstack([worth[candidates], vacancies]), maximize=True)
        return [candidates[row] for row in rows if row < len(candidates)]

    held = np.flatnonzero(~is_free).tolist()
    roster = seated(held)
    market = np.flatnonzero(is_free).tolist()
    for man in sorted(market, key=lambda man: -pool.war[man] / max(prices[man], 1)):
        trial = seated([*held, *(other for other in roster if is_free[other]), man])
        is_affordable = prices[trial].sum() <= problem.budget and guarantees[trial].sum() <= most
        if is_affordable and pool.war[trial].sum() > pool.war[roster].sum() + _TIE:
            roster = trial
    return tuple(pool.players[man].id for man in roster if is_free[man])
