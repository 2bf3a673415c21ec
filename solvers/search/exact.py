"""Probability objectives and chance constraints, proven, where the roster's WAR is normal.

The mean m and the variance v are linear in the picks, and the chance of reaching T is Phi(z), with
z = (m - T) / sqrt(v). So all turns on the curve m = T + z sqrt(v) in the (v, m) plane. For a favourite
(z > 0) it is concave: a secant lies under it between its ends, so branching on v at each roster that falls
between the two is exact. For an underdog it is convex, and tangent cuts do.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scipy.special import ndtr, ndtri

from engine.simulation.chances import Threshold, constrained_event, objective_event, threshold
from solvers.forms import Linear
from solvers.milp.highs import MilpResult, Point
from solvers.prepared import Maximiser, PreparedProblem, SolverResult
from solvers.search.linear import best_linear

_TOLERANCE = 1e-7  # WAR
# Under this spread, in WAR, the nudges that break ties are no longer small beside it, and are shrunk.
_STEADY = 0.1
_SHRINK = 1e-3
_USUAL_VARIANCE = (
    0.7  # a guess of an underdog's best variance, as a share of the most. It affects only speed.
)


@dataclass(frozen=True)
class _Plane:
    """A roster's margin m - T, its variance with luck included, and the nudges that break ties in the margin."""

    margin: Linear
    variance: Linear
    tie_breaks: Linear

    @classmethod
    def of(cls, prepared: PreparedProblem, mean: Linear, event: Threshold) -> "_Plane":
        return cls(
            mean.plus(-event.war), prepared.forms.variance.plus(event.luck_variance), prepared.tie_breaks
        )

    def sd(self, point: Point) -> float:
        return math.sqrt(max(point.value(self.variance), 0.0))

    def z_score(self, point: Point) -> float:
        return point.value(self.margin) / max(self.sd(point), 1e-12)

    def above_line(self, z: float, low: float, high: float) -> Linear:
        """The margin over the line that meets the curve for ``z`` at two spreads: a secant, or a tangent."""
        return self.margin - (z / (low + high)) * self.variance.plus(low * high)

    def cutting_spread(self, z: float, point: Point) -> float:
        """Where a tangent cuts this underdog off. At no spread at all the tangent would be vertical."""
        return self.sd(point) or -point.value(self.margin) / -z


def _with_chance(prepared: PreparedProblem, plane: _Plane, z: float) -> Maximiser:
    """A maximiser over the rosters whose z-score is at least ``z``."""
    # Enough for any roster, so that the first secant spans them all.
    variances = sorted(plane.variance.items)[-prepared.problem.rules.sizes[1] :]
    widest = math.sqrt(sum(variances) + plane.variance.constant) + 1e-6
    spreads = [0.0, widest]  # the ends of the secants, or the tangents' points, kept from solve to solve

    def holds(point: Point) -> bool:
        return point.value(plane.margin) - z * plane.sd(point) >= -_TOLERANCE

    def by_tangents(goal: Linear, rows: Sequence[Linear] = (), cutoff: float = -math.inf) -> MilpResult:
        while True:
            tangents = [-plane.above_line(z, spread, spread) for spread in spreads[1:]]
            outcome = prepared.maximise(goal, (*rows, *tangents), cutoff)
            if outcome.point is None or holds(outcome.point):
                return outcome
            if (spread := plane.cutting_spread(z, outcome.point)) in spreads:
                return outcome  # on its own tangent, but for rounding
            spreads.append(spread)

    def by_secants(goal: Linear, rows: Sequence[Linear] = (), cutoff: float = -math.inf) -> MilpResult:
        best, open_bound, spans = None, -math.inf, [(0.0, widest)]
        while spans:
            low, high = spans.pop()
            outcome = prepared.maximise(goal, (*rows, -plane.above_line(z, low, high)), cutoff)
            if (
                outcome.point
                and not holds(outcome.point)
                and low < (middle := plane.sd(outcome.point)) < high
            ):
                spans += [(low, middle), (middle, high)]
                continue
            if outcome.point:
                best, cutoff = outcome.point, outcome.point.value(goal)
            if not outcome.is_proven:
                open_bound = max(open_bound, outcome.bound)
        return MilpResult(best, max(open_bound, cutoff), open_bound == -math.inf)

    return by_secants if z > 0 else by_tangents


def _best_chance(maximise: Maximiser, plane: _Plane, rows: Sequence[Linear] = ()) -> MilpResult:
    """The roster with the highest z-score. The result's bound is a z-score."""
    best = _highest_z(maximise, plane, rows)
    if best.point is None or not best.is_proven or plane.variance.constant > _STEADY**2:
        return best
    # A nudge can outweigh the margin of a roster that is sure to land on the target, so these get a second look.
    rows, closer = (
        (*rows, plane.variance.plus(-(_STEADY**2))),
        replace(plane, tie_breaks=_SHRINK * plane.tie_breaks),
    )
    steady = _highest_z(maximise, closer, rows, cutoff=min(best.bound, 0.0) * _STEADY)
    point = max(best.point, steady.point or best.point, key=plane.z_score)
    return MilpResult(point, plane.z_score(point) if steady.is_proven else math.inf, steady.is_proven)


def _highest_z(
    maximise: Maximiser, plane: _Plane, rows: Sequence[Linear], cutoff: float = -math.inf
) -> MilpResult:
    """The search, if any roster's margin beats ``cutoff``."""
    start = _first_goal(maximise, plane, rows) if cutoff == -math.inf else plane.margin
    top = maximise(start + plane.tie_breaks, rows, cutoff)
    if top.point is None or not top.is_proven:
        return MilpResult(top.point, math.inf, top.is_proven)
    search = _favourite if top.point.value(plane.margin) >= 0 else _underdog
    return search(maximise, plane, rows, top.point)


def _first_goal(maximise: Maximiser, plane: _Plane, rows: Sequence[Linear]) -> Linear:
    """The margin. But a sure underdog's search can start anywhere, so it starts at a guess of the last tangent."""
    # Nothing beats an infinite cutoff, so these solve only the relaxation.
    if not -math.inf < (margin := maximise(plane.margin, rows, math.inf).bound) < -_STEADY:
        return plane.margin
    variance = _USUAL_VARIANCE * maximise(plane.variance, rows, math.inf).bound
    return plane.margin - (margin / 2 / max(variance, _STEADY**2)) * plane.variance


def _favourite(maximise: Maximiser, plane: _Plane, rows: Sequence[Linear], top: Point) -> MilpResult:
    """Only a roster with less spread than the one with the best mean can beat it."""
    best, spans = top, [(0.0, plane.sd(top))]
    while spans and plane.sd(best) > 0:
        low, high = spans.pop()
        z = plane.z_score(best)
        outcome = maximise(plane.above_line(z, low, high) + plane.tie_breaks, rows, _TOLERANCE)
        if outcome.point:
            best = max(best, outcome.point, key=plane.z_score)
        if not outcome.is_proven:
            lowest = min(start for start, _ in [*spans, (low, high)])
            return MilpResult(best, top.value(plane.margin) / lowest if lowest else math.inf, is_proven=False)
        if outcome.point and low < (middle := plane.sd(outcome.point)) < high:
            spans += [(low, middle), (middle, high)]
        elif plane.z_score(best) > z:
            spans.append((low, high))
    return MilpResult(best, plane.z_score(best))


def _underdog(maximise: Maximiser, plane: _Plane, rows: Sequence[Linear], best: Point) -> MilpResult:
    """A better roster lies above every tangent to the curve through the best one so far."""
    if plane.sd(best) == 0:
        wildest = maximise(plane.variance + plane.tie_breaks, rows).point
        best = max(best, wildest or best, key=plane.z_score)
    spreads = [plane.sd(best)]
    while plane.sd(best) > 0:
        z, at = plane.z_score(best), plane.sd(best)
        cuts = [(-plane.above_line(z, s, s)).plus(_TOLERANCE) for s in spreads if s != at]
        outcome = maximise(plane.above_line(z, at, at) + plane.tie_breaks, (*rows, *cuts), _TOLERANCE)
        best = max(best, outcome.point or best, key=plane.z_score)
        if not outcome.is_proven:
            return MilpResult(best, 0.0, is_proven=False)
        if outcome.point is None:
            break
        if (spread := plane.cutting_spread(z, outcome.point)) in spreads and plane.z_score(best) == z:
            break  # only the nudges lifted it over its own tangent
        spreads.append(spread)
    return MilpResult(best, plane.z_score(best))


def _best_net_chance(
    prepared: PreparedProblem, maximise: Maximiser, plane: _Plane, first: MilpResult
) -> MilpResult:
    """The best chance less weighted future cost: walks down their frontier, skipping what cannot win."""
    assert first.point
    future = prepared.forms.future_cost

    def score(point: Point) -> float:
        return float(ndtr(plane.z_score(point))) - prepared.future_weight * point.value(future)

    # A good start makes the steps long: trade WAR against dollars at the slope of the best chance.
    z, sd = plane.z_score(first.point), max(plane.sd(first.point), 1e-6)
    slope = max(math.exp(-(min(abs(z), 5) ** 2) / 2) / math.sqrt(2 * math.pi) / sd, 1e-3)
    guess = maximise(prepared.net_war(prepared.future_weight / slope) + prepared.tie_breaks).point
    best, step = max(first.point, guess or first.point, key=score), first
    while step.point and step.is_proven:
        best = max(best, step.point, key=score)
        # The next roster has no better chance, so it must cost less. Dollars keep the step above rounding.
        affordable = (float(ndtr(plane.z_score(step.point))) - score(best) - 1e-9) / prepared.future_weight
        most = min(affordable, step.point.value(future) - 1e-6 * abs(future.items).max())
        if most < future.constant + future.items.clip(max=0).sum():
            break
        step = _best_chance(maximise, plane, [future.plus(-most)])
    return MilpResult(best, score(best) if step.is_proven else math.inf, step.is_proven)


def solve_exactly(prepared: PreparedProblem, cutoff: float = -math.inf) -> SolverResult | None:
    problem, forms = prepared.problem, prepared.forms
    maximise: Maximiser = prepared.maximise
    if constraint := constrained_event(problem):
        plane = _Plane.of(prepared, forms.war, threshold(problem, constraint))
        maximise = _with_chance(prepared, plane, float(ndtri(problem.min_probability)))
    if event := objective_event(problem):
        plane = _Plane.of(prepared, forms.war - forms.hurdles, threshold(problem, event))
        best = _best_chance(maximise, plane)
        if best.point and prepared.weighs_future:
            best = _best_net_chance(prepared, maximise, plane, best)
        else:
            best = replace(best, bound=float(ndtr(best.bound)))
    else:
        best = best_linear(prepared, maximise, cutoff)
    return prepared.result("chance", best)
