"""Limits on what rosters make of their seasons, from a manager who knows everyone's health in advance.

No real manager does better. Put any prices on a season's playing time: no roster gets more than those prices for all
the time, plus each man's margin over them. That limit is a sum over the men, so it is a row of the MILP. With the
prices that hindsight gives one roster, it is exact for that roster. This is Benders' decomposition.
"""

import math

import numpy as np

from engine.progress import report
from engine.simulation import kernels
from engine.simulation.pool import Floats
from solvers.forms import Linear
from solvers.milp.highs import Ceiling
from solvers.prepared import PreparedProblem
from solvers.scoring import Genomes

_TOLERANCE = 0.01  # WAR


class Hindsight:
    """Under ``depth``. A roster's WAR is charged ``caution`` for each unit of variance in its men's performance."""

    def __init__(self, prepared: PreparedProblem, caution: float) -> None:
        self._prepared, self._moments = prepared, prepared.scorer.common.moments
        workloads, noise = prepared.scorer.pool.workloads, np.square(self._moments.draws[:, 1]).mean(axis=1)
        rate = (workloads.rate - caution * noise[workloads.side, None]).clip(min=0)
        self._workloads = workloads._replace(rate=rate, time=workloads.time.copy())
        self._ceilings: list[Ceiling] = []
        self._met: list[tuple[Genomes, float]] = []

    def meet(self, genome: Genomes) -> None:
        """Plays this roster's seasons with hindsight, and keeps the ceiling that its prices put on each unit."""
        pool, workloads, draws = self._prepared.scorer.pool, self._workloads, self._moments.draws
        seats = genome[: len(pool.seat_slot)]
        men = kernels.plan(seats, pool.seat_slot, workloads).chosen
        wars, prices = np.empty((draws.shape[2], 1)), np.empty((len(workloads.supply), draws.shape[2]))
        for season, times in enumerate(workloads.share[men] * draws[workloads.side[men], 0].T):
            workloads.time[men] = times
            prices[:, season] = kernels.plan_each(seats[None], pool.seat_slot, workloads, wars[season]).prices
        self._met.append((genome, float(wars.mean())))
        self._ceilings += [self._ceiling(roles, prices.clip(min=0)) for roles in self._moments.units]

    def _ceiling(self, roles: list[int], prices: Floats) -> Ceiling:
        workloads = self._workloads
        # Many workloads differ only in their length, and most play few roles.
        kinds, kind = np.unique(
            np.column_stack([workloads.side, workloads.rate[:, roles]]), axis=0, return_inverse=True
        )
        margins = np.zeros((len(kinds), prices.shape[1]))
        for role, rates in zip(roles, kinds[:, 1:].T, strict=True):
            margins[rates > 0] = np.maximum(margins[rates > 0], rates[rates > 0, None] - prices[role])
        worths = (
            workloads.share * (margins * self._moments.draws[kinds[:, 0].astype(int), 0]).mean(axis=1)[kind]
        )
        for_time = workloads.supply[roles] @ prices[roles].mean(axis=1)
        return Ceiling(roles, worths, -float(for_time + worths[workloads.call_ups].sum()))

    def most(self, rest: Linear, rounds: int) -> float:
        """A limit on any legal roster's WAR plus ``rest``. Each of the ``rounds`` may bring it closer."""
        prepared, goal = self._prepared, self._prepared.forms.war + rest
        limit = prepared.maximise(goal, self._ceilings, math.inf).bound
        for done in range(rounds):
            report("Bounding the score", done, rounds)
            genomes, wars = map(np.array, zip(*self._met, strict=True))
            reached = float((wars + prepared.scorer.total(rest, genomes)).max())
            found = prepared.maximise(goal, self._ceilings, reached + _TOLERANCE)
            limit = max(found.bound, reached)
            if found.point is None:
                break
            self.meet(prepared.genome(found.point))
        return limit
