"""A solver that stays alive while the market moves."""

import math
from copy import copy
from dataclasses import replace

from engine.model.errors import InfeasibleError
from engine.model.legality import violations
from engine.model.money.finances import Finances
from engine.model.notes import Note
from engine.model.player import Player
from engine.model.problem import Problem
from engine.model.solution import Roster, Solution
from engine.progress import report
from engine.simulation.allocation import arrange
from solvers.bounds import score_bound
from solvers.changes import carried_over
from solvers.clock import Clock
from solvers.forms import Linear, LinearForms
from solvers.params import SolveParams
from solvers.prepared import PoolCache, PreparedProblem
from solvers.registry import SOLVERS
from solvers.remedies import explain_chance, explain_conflict


class Session:
    """Solves one problem after another, and reuses the model, the draws and the rosters found so far.

    ``prepare`` and ``attempt`` are for this package's own analyses.
    """

    def __init__(self, params: SolveParams | None = None) -> None:
        self.params = params or SolveParams()
        self.num_solves = 0
        self._cache: PoolCache | None = None
        self._last: tuple[Problem, Solution] | None = None
        self._baseline: tuple[object, Roster] | None = None

    def solve(self, problem: Problem, clock: Clock | None = None) -> Solution:
        """The best roster. A change since the last problem that provably cannot alter it costs no solve."""
        if (solution := self._last and carried_over(*self._last, problem)) is None:
            prepared = self.prepare(problem, clock)
            if (solution := self.attempt(prepared)) is None:
                raise self.conflict(problem) or explain_chance(prepared.forms, self._solve_afresh)
            if prepared.clock.has_run_out and solution.status != "optimal":
                return _stopped_early(prepared, self.bounded(problem, solution))
            # A bound needs the MILP's model, which evolve would not otherwise build.
            solution = solution if self.params.solver == "evolve" else self.bounded(problem, solution)
        self._last = problem, solution
        return solution

    def bounded(self, problem: Problem, solution: Solution, is_close: bool = False) -> Solution:
        """The solution with a limit on any roster's score. A close one, for a simulated chance, takes seconds."""
        if solution.status == "optimal":
            return solution
        prepared = self.prepare(problem)
        bound = score_bound(prepared, prepared.genome(solution.roster), is_close)
        bound = bound if solution.bound is None else min(bound, solution.bound)
        return replace(solution, bound=max(bound, solution.score))

    def reconsider(self, problem: Problem) -> Solution:
        """The best roster, in the light of those that other questions have met since it was found."""
        best = self.solve(problem)
        if (
            best.status != "optimal"
            and (found := self.try_solve(problem))
            and found.score > best.score + 1e-9
        ):
            self._last = problem, (best := self.bounded(problem, found))
        return best

    def fork(self) -> "Session":
        """A session that shares this one's model, draws and rosters, and leaves its last plan alone."""
        return copy(self)

    def try_solve(self, problem: Problem, thorough: bool = True) -> Solution | None:
        """The best roster, or None if none is legal. Unless ``thorough``, a simulated search is a quick one.

        It explains nothing, and later solves break their ties as if it had not happened.
        """
        return self.attempt(replace(self.prepare(problem), is_thorough=thorough))

    def conflict(self, problem: Problem) -> InfeasibleError | None:
        """Why the slots, locks, bans and money rules cannot all hold, if they cannot."""
        prepared = self.prepare(problem)
        return None if prepared.any_legal() else explain_conflict(prepared.forms, self._solve_afresh)

    def no_signings(self, problem: Problem) -> Roster:
        """The best that the held players and replacements can do. Slots that they cannot fill stay empty."""
        stay = tuple(player for player in problem.players if player.status in ("own", "replacement"))
        ids = {player.id for player in stay}
        held = stay, problem.locks & ids, problem.bans & ids
        # Later seasons bear only on whom the club keeps, and on which contracts it moves.
        rules, finances = problem.rules, problem.finances
        cap = None if rules.sunk_salaries else finances.cap
        if rules.exits or (rules.sunk_salaries and problem.at_stake):
            money = replace(
                finances,
                cap=cap,
                floor=None,
                tax=None,
                payroll_limits=(),
                max_guarantee=None,
                future_weight=None,
            )
        else:
            money = Finances(cap=cap, future_weight=0.0)
        key = *held, rules, problem.model, money
        if self._baseline is None or self._baseline[0] != key:
            self._baseline = key, _best_without_signings(problem, *held, money) if stay else Roster(())
        return self._baseline[1]

    def prepare(self, problem: Problem | LinearForms, clock: Clock | None = None) -> PreparedProblem:
        """The problem, made ready for ``attempt``."""
        forms = problem if isinstance(problem, LinearForms) else LinearForms(problem)
        problem, weight = forms.problem, forms.problem.finances.future_weight
        if self._cache is None or not self._cache.serves(forms):
            self._cache = PoolCache(forms, self.params.seed)
        last = self._last[1].roster if self._last and self._last[0].rules == problem.rules else None
        prepared = PreparedProblem(forms, self._cache, self.params.seed, clock or Clock(), last)
        if weight is None:
            per_dollar = prepared.typical_gain_per_win / problem.finances.dollars_per_win
            weight = 1.0 if problem.objective == "cost" else per_dollar
        return replace(prepared, future_weight=weight)

    def attempt(self, prepared: PreparedProblem, cutoff: float = -math.inf) -> Solution | None:
        """The best roster, or None if there is none. May also give None if none scores ``cutoff``."""
        self.num_solves += 1
        report("Solving")
        if (found := SOLVERS[self.params.solver](prepared, cutoff)) is None:
            return None
        roster = prepared.final_roster(found.genome)
        score = float(prepared.scores(roster).score[0])
        has_wins = prepared.problem.objective != "cost"
        return Solution(
            checked(prepared.problem, roster),
            "optimal" if found.is_proven else "best-found",
            found.solver,
            score,
            bound=score if found.is_proven else max(found.bound, score) if found.bound < math.inf else None,
            future_weight=prepared.future_weight if prepared.forms.has_future else None,
            notes=found.notes,
            gain_per_win=prepared.gain_per_win(roster) if has_wins else None,
            typical_gain_per_win=prepared.typical_gain_per_win if has_wins else None,
        )

    def _solve_afresh(self, problem: Problem, costs: tuple[Linear, ...] = ()) -> Solution | None:
        """Whichever solver is asked, ``chance`` has the last word on whether a roster keeps a chance."""
        session = Session(SolveParams("chance", self.params.seed))
        return session.attempt(session.prepare(LinearForms(problem, costs=costs)))


def checked(problem: Problem, roster: Roster) -> Roster:
    """The roster as it is shown, once the independent checker has passed it."""
    roster = arrange(roster, problem.rules, problem.model)
    if broken := violations(problem, roster):
        raise RuntimeError(f"A solver returned an illegal roster: {'; '.join(broken)}.")
    return roster


def _stopped_early(prepared: PreparedProblem, solution: Solution) -> Solution:
    """Adds the gap in planned WAR that the linear relaxation proves."""
    war_gap = max(
        float(prepared.upper_bound(prepared.forms.war) - prepared.scores(solution.roster).war[0]), 0.0
    )
    words = f"Stopped early with the best roster so far. No legal roster plans over {war_gap:.2f} WAR more."
    notes = (*solution.notes, Note(words, "stopped-early", "warning"))
    return replace(solution, war_gap=war_gap, notes=notes)


def _best_without_signings(
    problem: Problem,
    players: tuple[Player, ...],
    locks: frozenset[str],
    bans: frozenset[str],
    money: Finances,
) -> Roster:
    rules = problem.rules
    if rules.exits:
        # A club that stands pat moves a contract only where the cap or the roster's size leaves it no choice.
        rules = replace(rules, exits=replace(rules.exits, hurdle=sum(player.guarantee for player in players)))
    unfinished = replace(
        rules, slots=tuple(replace(slot, optional=slot.count) for slot in rules.slots), min_size=0
    )
    for slots, kept, limits in (
        (rules, locks, money),
        (unfinished, locks, money),
        (unfinished, frozenset(), money),
        # Contracts that cannot be moved may leave no legal roster until a trade is made.
        (replace(unfinished, exits=None), frozenset(), Finances(future_weight=0.0)),
    ):
        alone = Problem(players, slots, model=problem.model, locks=kept, bans=bans, finances=limits)
        if solution := Session().try_solve(alone):
            return solution.roster
    raise AssertionError("An empty roster is always legal.")
