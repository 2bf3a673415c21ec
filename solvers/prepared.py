"""One problem, made ready for any solver."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from engine.model.notes import Note
from engine.model.problem import Problem
from engine.model.solution import Roster
from engine.simulation.allocation import DepthChart, allocate, depth_chart
from engine.simulation.chances import objective_event
from engine.simulation.pool import EMPTY, Floats, Pool
from solvers.clock import Clock
from solvers.forms import Linear, LinearForms
from solvers.forms.tidying import tidied
from solvers.milp.highs import Ceiling, MilpResult, Point, Program
from solvers.scoring import CommonDraws, Genomes, Scorer, Scores

_MOST_KNOWN = 1024


class Maximiser(Protocol):
    """Finds the best legal roster for a linear goal that keeps ``rows`` at most 0 and beats ``cutoff``."""

    def __call__(
        self, goal: Linear, rows: Sequence[Linear] = (), cutoff: float = -math.inf
    ) -> MilpResult: ...


class KnownRosters:
    """The genomes that a session has met: its answers, and other good ones. The newest are first."""

    def __init__(self, num_genes: int) -> None:
        self._answers = self._others = np.empty((0, num_genes), dtype=np.int32)

    @property
    def genomes(self) -> Genomes:
        return np.vstack([self._answers, self._others])

    def keep(self, answers: Genomes, others: Genomes | None = None) -> None:
        self._answers = np.vstack([answers, self._answers])[:_MOST_KNOWN]
        if others is not None:
            self._others = np.vstack([others, self._others])[:_MOST_KNOWN]


class PoolCache:
    """What is costly to build for a pool, and does not depend on prices, budget or who is still on the market."""

    def __init__(self, forms: LinearForms, seed: int) -> None:
        problem, self.layout = forms.problem, forms.choices.layout
        self.pool = Pool(problem.players, problem.rules, problem.model, self.layout.reserves)
        self.draws = CommonDraws(self.pool, fresh_seed(seed, 1))
        self.known = KnownRosters(len(self.pool.seat_slot) + forms.choices.num_chosen - len(problem.players))

    @cached_property
    def program(self) -> Program:
        return Program(self.pool, self.layout)

    def serves(self, forms: LinearForms) -> bool:
        pool, problem = self.pool, forms.problem
        if (len(problem.players), forms.choices.layout) != (len(pool.players), self.layout):
            return False
        pairs = zip(problem.players, pool.players, strict=True)
        same_players = all(new is old or (new.id == old.id and new.sides == old.sides) for new, old in pairs)
        return same_players and (problem.model, problem.rules) == (pool.model, pool.rules)


def fresh_seed(seed: int, purpose: int) -> int:
    """A seed whose draws are independent of ``seed``'s own, which are kept for reporting."""
    return int(np.random.SeedSequence(seed, spawn_key=(purpose,)).generate_state(1)[0])


@dataclass(frozen=True)
class SolverResult:
    """A roster, and the name of the solver that found it. No roster's score exceeds ``bound``."""

    solver: str
    genome: Genomes
    is_proven: bool = False
    bound: float = math.inf
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class PreparedProblem:
    """A solver builds a linear goal from ``forms`` and calls ``maximise``, or rates genomes with ``scorer``.

    Parameters
    ----------
    previous
        The last plan: a start for searches, and the winner of ties.
    future_weight
        Objective lost per dollar of future net cost.
    is_thorough
        Whether a simulated search looks widely, and confirms a minimum chance in the full league.
    """

    forms: LinearForms
    _cache: PoolCache
    seed: int
    clock: Clock
    previous: Roster | None = None
    future_weight: float = 0.0
    is_thorough: bool = True
    _cuts: tuple[Linear, ...] = ()

    @property
    def problem(self) -> Problem:
        return self.forms.problem

    @property
    def known(self) -> KnownRosters:
        return self._cache.known

    @property
    def rows(self) -> tuple[Linear, ...]:
        """Every linear rule, each at most 0 for a legal roster."""
        return (*self.forms.rows, *self._cuts)

    def narrowed(self, *cuts: Linear) -> "PreparedProblem":
        """The same problem, over the rosters that also keep these rows at most 0."""
        return replace(self, _cuts=(*self._cuts, *cuts))

    @property
    def weighs_future(self) -> bool:
        return bool(self.future_weight and self.forms.future_cost.items.any())

    def net_war(self, war_per_dollar: float | None = None) -> Linear:
        """Planned WAR, less the hurdles and the future net cost. The default rate is that of ``wins``."""
        rate = self.future_weight / self.problem.remaining if war_per_dollar is None else war_per_dollar
        return self.forms.war - self.forms.hurdles - rate * self.forms.future_cost

    @cached_property
    def tie_breaks(self) -> Linear:
        """What to add to a goal in WAR so that ties break as documented."""
        return self.forms.prefer_cheaper + self.forms.prefer_fewer_changes(self.previous)

    def maximise(
        self, goal: Linear, rows: Sequence[Linear | Ceiling] = (), cutoff: float = -math.inf
    ) -> MilpResult:
        bounds = (self.forms.lower, self.forms.upper)
        if not (bills := self.forms.bills):
            return self._cache.program.maximise(goal, (*self.rows, *rows), bounds, self.clock, cutoff)
        found = self._cache.program.maximise(
            goal, (*self.rows, *bills.rows, *rows), bounds, self.clock, cutoff
        )
        # A goal that does not charge for the tax leaves its bills loose.
        point = found.point and replace(found.point, picked=self.forms.completed(found.point.picked))
        return replace(found, point=point)

    def upper_bound(self, goal: Linear) -> float:
        """The linear relaxation's bound on the goal. Nothing beats an infinite cutoff, so no search follows."""
        return self.maximise(goal, cutoff=math.inf).bound

    def any_legal(self) -> Point | None:
        """A roster that keeps the slots, locks, bans and money rules, whatever its chance."""
        return self.maximise(self.forms.zero).point

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.forms, self._cache.draws, self.future_weight)

    def scores(self, roster: Roster) -> Scores:
        return self.scorer(self.genome(roster)[None])

    def gain_per_win(self, roster: Roster) -> float:
        """How fast the objective grows with this roster's WAR in the rest of the season."""
        event = objective_event(self.problem)
        return self.scorer.gain_per_war(self.genome(roster), event) / self.problem.remaining if event else 1.0

    @property
    def typical_gain_per_win(self) -> float:
        """The same for a typical club, over a whole season."""
        event = objective_event(self.problem)
        return self._cache.draws.typical_gain(self.forms, event) if event else 1.0

    def genome(self, source: Point | Roster) -> Genomes:
        if isinstance(source, Roster):
            seats, picked = self._cache.pool.seats(source), self.forms.choices.chosen(source)
        else:
            seats, picked = self._cache.program.seats(source), source.picked
        return np.concatenate([seats, picked[self.forms.choices.switches]]).astype(np.int32)

    def _chosen(self, genome: Genomes) -> Floats:
        pool, picked = self._cache.pool, np.zeros(self.forms.num_items)
        seats, picked[self.forms.choices.switches] = np.split(genome, [len(pool.seat_slot)])
        picked[seats[(seats != EMPTY) & (seats != pool.open_place)]] = 1
        return picked

    def roster(self, genome: Genomes) -> Roster:
        active = Roster(self._cache.pool.picks(genome, self.problem.players))
        return self.forms.choices.decided(active, self._chosen(genome))

    def chart(self, genome: Genomes) -> DepthChart:
        pool = self._cache.pool
        if pool.model == "additive":
            return allocate(Roster(pool.picks(genome, self.problem.players)), pool.rules, pool.model)
        return depth_chart(pool, genome[: len(pool.seat_slot)])

    def final_roster(self, genome: Genomes) -> Roster:
        return tidied(
            self.forms, self.roster(genome), self._simulated_war if self.scorer.is_simulated else None
        )

    def _simulated_war(self, roster: Roster) -> float:
        return float(self.scorer.moments(self.genome(roster)[None])[0][0])

    def result(self, solver: str, best: MilpResult) -> SolverResult | None:
        """For a ``best`` whose bound is a score."""
        if best.point is None:
            return None
        return SolverResult(solver, self.genome(best.point), best.is_proven, best.bound)

    def allows(self, genome: Genomes) -> bool:
        """Whether a well-seated genome keeps the locks, the bans and every row."""
        return self.forms.allows(self._chosen(genome), self._cuts)
