"""The one adapter to HiGHS: a pool's Pyomo model, loaded once and solved for many objectives and rows."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from highspy import Highs, HighsModelStatus, ObjSense
from pyomo.core import Objective
from pyomo.core.expr import LinearExpression
from pyomo.repn.plugins.standard_form import LinearStandardFormCompiler, StandardFormFormat

from engine.assignment import linear_sum_assignment
from engine.simulation.pool import EMPTY, Floats, Pool, Seats
from solvers.clock import Clock
from solvers.forms import Linear
from solvers.forms.choices import Layout
from solvers.milp.formulation import formulate

_OPTIONS = {
    "output_flag": False,
    "threads": 1,
    "mip_rel_gap": 0.0,
    "mip_improving_solution_save": True,  # they are incumbents for later solves
    "mip_feasibility_tolerance": 1e-9,
    # On programs this small, HiGHS' heuristics, restarts, cuts and strong branching cost more than they save.
    "mip_heuristic_effort": 0.0,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_find_analytic_centre": False,
    "mip_detect_symmetry": False,
    "mip_allow_restart": False,
    "mip_allow_cut_separation_at_nodes": False,
    "mip_pool_soft_limit": 1,
    "mip_lp_age_limit": 0,
    "mip_pscost_minreliable": 0,
    "mip_root_presolve_only": True,
}

_SETTLED = (HighsModelStatus.kOptimal, HighsModelStatus.kInfeasible, HighsModelStatus.kInterrupt)
_SCALE = 1e5  # lifts the nudges that break ties above HiGHS' tolerances
_LARGEST_COST = 1e9  # beyond it HiGHS loses its precision, so the scale gives way
_SLACK = 1e-9
_CORE = 28
_MEMORY = 128


@dataclass(frozen=True)
class Point:
    """A legal choice: every column's value, the items among them, and the planned WAR."""

    columns: Floats
    picked: Floats
    war: float

    def value(self, form: Linear) -> float:
        return form.at(self.picked, self.war)


@dataclass(frozen=True)
class MilpResult:
    """The best point found, if any, and a bound on every point. Proven unless the clock ran out."""

    point: Point | None
    bound: float
    is_proven: bool = True


@dataclass(frozen=True)
class Ceiling:
    """A row: the WAR in these roles, less the roster's sum of ``by_workload``, plus ``constant``."""

    roles: list[int]
    by_workload: Floats
    constant: float


def _loaded(compiled: Any, lower: Floats, upper: Floats, binaries: np.ndarray) -> Highs:
    highs = Highs()
    for option, setting in _OPTIONS.items():
        highs.setOptionValue(option, setting)
    highs.changeObjectiveSense(ObjSense.kMaximize)
    highs.addVars(len(lower), lower, upper)
    highs.changeColsIntegrality(len(binaries), binaries, np.ones(len(binaries), dtype=np.uint8))
    matrix, sides = compiled.A.tocsr(), np.array([row.bound_type for row in compiled.rows])
    least, most = np.where(sides <= 0, compiled.rhs, -math.inf), np.where(sides >= 0, compiled.rhs, math.inf)
    highs.addRows(len(sides), least, most, matrix.nnz, matrix.indptr, matrix.indices, matrix.data)
    return highs


class Program:
    """Maximises linear forms over a pool's legal rosters.

    Each solve prices the linear relaxation, takes the best earlier point or solves a small core for an
    incumbent, and fixes every binary whose reduced cost exceeds the gap. Few stay free, and no optimum is lost.
    """

    def __init__(self, pool: Pool, layout: Layout) -> None:
        self.pool = pool
        self._clock, self._may_stop = Clock(), False
        formulation = formulate(pool, layout)
        model, items = formulation.model, formulation.items
        model.objective = Objective(expr=LinearExpression(items))  # so that each has a column
        # Pyomo's own interface takes longer to load and to re-solve than HiGHS takes to solve.
        compiled = LinearStandardFormCompiler().write(model, format=StandardFormFormat.MIXED_STANDARD_FORM)
        column_of = {id(variable): column for column, variable in enumerate(compiled.columns)}
        bounds = np.array([variable.bounds for variable in compiled.columns], dtype=float)
        self._lower, self._upper = bounds[:, 0], np.nan_to_num(bounds[:, 1], nan=math.inf)
        self._columns = np.arange(len(bounds), dtype=np.int32)
        self._items, uses, self._places = (
            np.array([column_of[id(variable)] for variable in family], dtype=np.int32)
            for family in (items, model.use.values(), (*model.filled.values(), model.size))
        )
        self._binaries = np.append(self._items[: layout.num_binaries], uses)
        self._highs = _loaded(compiled, self._lower, self._upper, self._binaries)
        self._num_fixed_rows, self._rows = len(compiled.rows), np.empty((0, len(bounds) + 1))
        self._war = np.zeros(len(bounds))
        for variable, war in formulation.war:
            self._war[column_of[id(variable)]] = war
        self._uses = [
            (player, column_of[id(use)], slots)
            for slots, members in formulation.groups.items()
            for player, use in members
        ]
        self._times = {
            role: [column_of[id(share)] for share, _ in terms] for role, terms in formulation.demand.items()
        }
        self._seen: deque[Point] = deque(maxlen=_MEMORY)

    def set_places(self, ranges: Sequence[tuple[float, float]]) -> None:
        """Changes how many players each slot, and lastly the whole roster, may hold."""
        self._lower[self._places], self._upper[self._places] = np.transpose(ranges)
        self._seen.clear()

    def seats(self, point: Point) -> Seats:
        """An assignment of the point's players to places."""
        pool = self.pool
        uses = [(player, slots) for player, column, slots in self._uses if point.columns[column]]
        open_slots = np.zeros((len(uses), pool.eligible.shape[1]), dtype=bool)
        for row, (_, slots) in enumerate(uses):
            open_slots[row, list(slots)] = True
        costs = np.where(open_slots[:, pool.seat_slot], pool.seat_optional, np.inf)
        if pool.reserves:  # the active roster is filled first, but for the places that it must leave empty
            costs[:, pool.num_active_seats :] += 2
            vacancy = np.where(pool.seat_optional, 0, np.inf)
            costs = np.vstack([costs, np.tile(vacancy, (pool.num_active_seats - pool.rules.sizes[1], 1))])
        places = linear_sum_assignment(costs)[1][: len(uses)]
        seats = np.full(len(pool.seat_slot), EMPTY, dtype=np.int32)
        seats[pool.num_active_seats :] = pool.open_place
        seats[places] = [player for player, _ in uses]
        return seats

    def maximise(
        self,
        goal: Linear,
        rows: Sequence[Linear | Ceiling],
        bounds: tuple[Floats, Floats],
        clock: Clock,
        cutoff: float = -math.inf,
    ) -> MilpResult:
        """The best point with every row at most 0 and items within ``bounds``, if it beats ``cutoff``."""
        self._clock = clock
        costs = self._spread(goal)
        if not np.isfinite(costs).all():  # HiGHS would hang
            raise ValueError("The objective is not finite.")
        costs *= (scale := min(_SCALE, _LARGEST_COST / max(np.abs(costs).max(), 1.0)))
        self._highs.changeColsCost(len(costs), self._columns, costs)
        self._load(rows)
        lower, upper = self._lower.copy(), self._upper.copy()
        lower[self._items], upper[self._items] = bounds
        if self._run(lower, upper, relaxed=True) != HighsModelStatus.kOptimal:
            return MilpResult(None, -math.inf)
        relaxation = self._highs.getSolution()
        relaxed = np.array(relaxation.col_value)
        bound = float(costs @ relaxed) / scale + goal.constant
        free = self._binaries[lower[self._binaries] < upper[self._binaries]]
        regret = np.abs(np.array(relaxation.col_dual)[free]) / scale

        earlier = sorted(self._seen, key=lambda point: -point.value(goal))
        best = next((point for point in earlier if self._allows(point, bounds)), None)
        # A roster that differs from the relaxation in a binary loses at least that binary's regret.
        searched, core = -1.0, _CORE
        while (gap := bound - max(cutoff, best.value(goal) if best else -math.inf)) > max(
            searched, _SLACK / 100
        ):
            self._may_stop = best is not None or cutoff > -math.inf
            if self._may_stop and clock.has_run_out:
                return MilpResult(
                    best if best and best.value(goal) > cutoff else None, bound, is_proven=False
                )
            widest = np.partition(regret, core)[core] if core < len(free) else math.inf
            reach = gap if searched >= 0 and gap < math.inf else min(gap, widest)
            fixed = free[regret > reach + _SLACK]
            core_lower, core_upper = lower.copy(), upper.copy()
            core_lower[fixed] = core_upper[fixed] = np.round(relaxed[fixed])
            status = self._run(core_lower, core_upper, start=best)
            self._seen.extend(
                self._read(saved.col_value) for saved in self._highs.getSavedMipSolutions()[:-1]
            )
            found = self._point()
            if found and (best is None or found.value(goal) > best.value(goal)):
                best = found
                self._seen.append(found)
            if status != HighsModelStatus.kInterrupt:
                searched, core = (reach if len(fixed) else math.inf), core * 4
        if best is None or best.value(goal) <= cutoff:
            return MilpResult(None, min(bound, cutoff))
        return MilpResult(best, best.value(goal))

    def _spread(self, form: Linear | Ceiling) -> Floats:
        if isinstance(form, Ceiling):
            by_column, times = (
                np.zeros(len(self._war)),
                [c for role in form.roles for c in self._times.get(role, ())],
            )
            players, uses, slots = np.array([(player, use, slots[0]) for player, use, slots in self._uses]).T
            by_column[times] = self._war[times]
            by_column[uses] = -np.append(form.by_workload, 0.0)[
                self.pool.workloads.of_pick[players, slots]
            ].sum(axis=1)
            return by_column
        by_column = form.war * self._war
        by_column[self._items] += form.items
        return by_column

    def _load(self, rows: Sequence[Linear | Ceiling]) -> None:
        """Swaps in ``rows``, each scaled to a largest factor of 1. Those that are loaded already stay."""
        wanted = np.array([np.append(self._spread(row), -row.constant) for row in rows]).reshape(
            -1, len(self._columns) + 1
        )
        largest = np.abs(wanted[:, :-1]).max(axis=1, initial=0, keepdims=True)
        wanted /= np.where(largest > 0, largest, 1)
        shared = min(len(wanted), len(self._rows))
        kept = int(np.append((wanted[:shared] == self._rows[:shared]).all(axis=1), False).argmin())
        stale = np.arange(kept, len(self._rows), dtype=np.int32) + self._num_fixed_rows
        self._highs.deleteRows(len(stale), stale)
        for row in wanted[kept:]:
            columns = np.flatnonzero(row[:-1]).astype(np.int32)
            self._highs.addRow(-math.inf, row[-1], len(columns), columns, row[columns])
        self._rows = wanted

    def _allows(self, point: Point, bounds: tuple[Floats, Floats]) -> bool:
        return bool(
            (bounds[0] <= point.picked).all()
            and (point.picked <= bounds[1]).all()
            and (self._rows[:, :-1] @ point.columns <= self._rows[:, -1] + _SLACK).all()
        )

    def _run(self, lower: Floats, upper: Floats, relaxed: bool = False, start: Point | None = None) -> Any:
        highs = self._highs
        highs.changeColsBounds(len(lower), self._columns, lower, upper)
        highs.setOptionValue("solve_relaxation", relaxed)
        # A relaxation starts from the last basis. Once in thousands that one is too ill-conditioned to finish.
        for is_warm in (relaxed, False):
            highs.setOptionValue("presolve", "off" if is_warm else "on")
            if not is_warm:
                highs.clearSolver()
            if start and ((lower - _SLACK <= start.columns) & (start.columns <= upper + _SLACK)).all():
                highs.setSolution(len(lower), self._columns, start.columns)
            highs.cbMipInterrupt.subscribe(self._watch_clock)
            # HiGHS keeps one pool of threads, and refuses any solve that asks for another size, ours or the user's.
            Highs.resetGlobalScheduler(True)
            try:
                highs.run()
            finally:
                Highs.resetGlobalScheduler(True)
                highs.cbMipInterrupt.clear()
            if (status := highs.getModelStatus()) in _SETTLED:
                return status
        raise RuntimeError(f"HiGHS stopped with the status {highs.modelStatusToString(status)}.")

    def _watch_clock(self, event: Any) -> None:
        has_roster = self._may_stop or math.isfinite(event.data_out.mip_primal_bound)
        event.interrupt(has_roster and self._clock.has_run_out)

    def _point(self) -> Point | None:
        if self._highs.getInfo().primal_solution_status != 2:  # feasible
            return None
        return self._read(self._highs.getSolution().col_value)

    def _read(self, values: Sequence[float]) -> Point:
        columns = np.array(values)
        columns[self._binaries] = np.round(columns[self._binaries])
        return Point(columns, columns[self._items], float(self._war @ columns))
