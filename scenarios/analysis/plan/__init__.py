"""A plan: the recommended roster and its outlook, beside the roster with no signings."""

import math
from dataclasses import asdict, dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

from engine.model.contract import CONTROL, Exit
from engine.model.money.accounts import exits_taken
from engine.model.money.exits import is_a_move
from engine.model.notes import Note, as_notes, chance, dollars, joined, notes_json
from engine.model.player import Player
from engine.model.problem import Problem
from engine.model.solution import Solution
from engine.progress import report
from engine.simulation.chances import Event, objective_event
from engine.simulation.evaluation import Estimate, Evaluation, evaluate
from scenarios.analysis.plan.newcomers import Arrival, arrivals
from scenarios.analysis.plan.odds_range import odds_range
from scenarios.analysis.plan.sheets import CapSheet, Unit, cap_sheet, units_of
from scenarios.analysis.plan.spending import LastDollars, last_dollars, why_unspent
from scenarios.sports import sport_of
from scenarios.tabular import Tabular
from solvers import Clock, Session, SolveParams

if TYPE_CHECKING:
    from scenarios.analysis.trades.planning import Verdict

EXIT_VERBS = {"traded": "trade away", "bought-out": "buy out", "buried": "bury"}

_EVENTS: dict[str, Event] = {"probability": "win-target", "playoff_odds": "playoffs", "title_odds": "title"}


@dataclass(frozen=True, repr=False)
class Plan(Tabular):
    """What to do, and what to expect. ``baseline`` is the outlook with no signings.

    ``verdicts`` say what it makes of each listed trade, where that has been asked.
    """

    problem: Problem
    solution: Solution
    evaluation: Evaluation
    baseline: Evaluation
    seed: int
    verdicts: tuple["Verdict", ...] = ()

    @property
    def status(self) -> str:
        return self.solution.status

    @property
    def signings(self) -> tuple[Player, ...]:
        return tuple(arrival.player for arrival in self.arrivals if arrival.player.status == "free")

    @property
    def spend(self) -> float:
        return self.evaluation.accounts.spend

    @property
    def expected_war(self) -> float:
        return self.evaluation.expected_war

    @property
    def expected_wins(self) -> float:
        return self.evaluation.expected_wins

    @property
    def probability(self) -> float | None:
        return _value(self.evaluation.probability)

    @property
    def playoff_odds(self) -> float | None:
        return _value(self.evaluation.playoff_odds)

    @property
    def title_odds(self) -> float | None:
        return _value(self.evaluation.title_odds)

    @cached_property
    def arrivals(self) -> tuple[Arrival, ...]:
        """The dearest first."""
        picks = [pick for pick in self.solution.roster.picks if pick.player.status in ("free", "trade")]
        return arrivals(self.problem, picks, self.baseline.chart, self.evaluation.chart)

    @cached_property
    def exits(self) -> tuple[tuple[Player, Exit], ...]:
        """Each held contract that is off the roster, and how, where the rules price that. The dearest first."""
        taken = exits_taken(self.problem, self.solution.roster)
        return tuple(sorted(taken, key=lambda pair: (-pair[0].salary, pair[0].id)))

    @property
    def units(self) -> tuple[Unit, ...]:
        """The roster by its named groups, such as lines and pairs. Empty where the rules name none."""
        return units_of(self.problem.rules, self.solution.roster, self.evaluation.chart)

    @property
    def cap_sheet(self) -> CapSheet | None:
        """None where there is no cap."""
        return cap_sheet(self.problem, self.solution.roster, self.evaluation.accounts)

    @property
    def departures(self) -> tuple[Player, ...]:
        """Everyone whom the club holds, or trades for, and who is not on the active roster. The best come first."""
        problem, roster = self.problem, self.solution.roster
        received = {id_ for trade in problem.trades if trade.name in roster.trades for id_ in trade.receive}
        held = (
            p for p in problem.players if (p.status == "own" or p.id in received) and p.id not in roster.ids
        )
        return tuple(sorted(held, key=lambda player: (-player.total_war, player.id)))

    @property
    def signed(self) -> tuple[Player, ...]:
        """Those of ``signings`` whom the ledger has signed already."""
        ids = {
            id_
            for note in as_notes(self.problem.notes)
            if note.kind == "ledger-signed"
            for id_ in note.players
        }
        return tuple(player for player in self.signings if player.id in ids)

    @property
    def declined(self) -> tuple[Player, ...]:
        """Those whose options are declined, and those who are not tendered."""
        return tuple(self.problem.by_id[id_] for id_ in self.solution.roster.declined)

    @property
    def exercised(self) -> tuple[Player, ...]:
        """Those whose club options are taken up."""
        roster = self.solution.roster
        kept = (player for player in (*roster.players, *roster.reserves) if player.id not in roster.declined)
        return tuple(p for p in kept if p.status != "free" and p.is_undecided and p.kind not in CONTROL)

    @property
    def released(self) -> tuple[Player, ...]:
        """Those who make room, and are still paid."""
        return tuple(self.problem.by_id[id_] for id_ in self.solution.roster.released)

    @property
    def guarantee(self) -> float:
        """All new guaranteed money, over all seasons."""
        return self.evaluation.accounts.guarantee

    @property
    def verb(self) -> str:
        """A market that was inferred from who changed clubs has men in it who were traded."""
        return (
            "add"
            if any(note.kind == "market-with-trades" for note in as_notes(self.problem.notes))
            else "sign"
        )

    @cached_property
    def last_dollars(self) -> LastDollars | None:
        return last_dollars(self.problem, self.solution, self.evaluation.chart)

    @cached_property
    def why_unspent(self) -> str | None:
        return why_unspent(self.problem, self.solution, self.evaluation.chart, self.spend)

    def odds_range(self, field: str, outlook: Evaluation | None = None) -> tuple[float, float] | None:
        """The 80% range that the forecasts' error gives ``playoff_odds``, ``title_odds`` or ``probability``."""
        outlook = outlook or self.evaluation
        has_one = field in _EVENTS and getattr(outlook, field)
        return odds_range(self.problem, outlook, _EVENTS[field], self.seed) if has_one else None

    @property
    def has_savings(self) -> bool:
        """Whether cuts lower ``spend``. A man before arbitration saves nothing, as his successor is paid as much."""
        return any(player.kind != "pre-arbitration" for player in self.declined)

    @property
    def recommendation(self) -> str:
        """The plan in a sentence."""
        problem, unit = self.problem, self.problem.rules.standings.unit
        signed, trades = self.signed, [t for t in problem.trades if t.name in self.solution.roster.trades]
        names = [player.name for player in self.signings if player not in signed]
        made, to_make = ([repr(t.name) for t in trades if t.is_made == is_made] for is_made in (True, False))

        def the_trades(names: list[str]) -> str:
            return f"the {'trades' if len(names) > 1 else 'trade'} {joined(names)}"

        done = [f"{joined([player.name for player in signed])} signed"] if signed else []
        done += [f"{the_trades(made)} made"] if made else []
        steps = (
            [f"{self.verb} {joined(names)}"]
            if names
            else [f"{self.verb} nobody else"]
            if done and not to_make
            else []
        )
        steps += [f"make {the_trades(to_make)}"] if to_make else []
        amount = f"{'a total of ' if done else ''}{dollars(abs(self.spend))}"
        cost = f", for {amount}" if self.spend >= 0 else f", saving {amount}"
        if self.spend >= 0 and self.has_savings:
            cost += " net of cuts"
        if any(arrival.player.years > 1 for arrival in self.arrivals) and self.guarantee > 0:
            cost += f" this season, with {dollars(self.guarantee)} guaranteed"
        action = ", and ".join(steps) + cost if steps else f"{self.verb} nobody"
        action = f"with {' and '.join(done)}, {action}" if done else action

        moved = {
            verb: [player.name for player, way in self.exits if way.kind == kind and is_a_move(way)]
            for kind, verb in EXIT_VERBS.items()
        }
        action = "; ".join([action, *(f"{verb} {joined(who)}" for verb, who in moved.items() if who)])

        def gain(label: str, after: str, before: str) -> str:
            return f"{after} {label} (from {before})" if steps else f"{after} {label}"

        both = (self.evaluation, self.baseline)
        gains = [gain(f"expected {unit}", *(f"{outlook.expected_wins:.1f}" for outlook in both))]
        event = objective_event(problem) or ("playoffs" if problem.win_target is None else "win-target")
        if event != "playoffs" or self.evaluation.playoff_odds:
            labels = {"playoffs": "playoff odds", "title": "title odds"}
            label = labels.get(event, f"chance of {problem.win_target or 0:g} {unit}")
            gains.append(gain(label, *(chance(outlook.chance_of(event).value) for outlook in both)))
        return f"{action[0].upper()}{action[1:]}: {' and '.join(gains)}."

    @property
    def proof(self) -> str:
        """Whether the answer is proven, in a sentence."""
        solution = self.solution
        later = " with later seasons weighed in" if solution.future_weight else ""
        goal = f"the objective {self.problem.objective}{later}"
        if solution.status == "optimal":
            return f"Proven optimal for {goal}, by the {solution.solver} solver."
        verdict = f"The best found for {goal}, by the {solution.solver} solver; not proven."
        if solution.bound is None:
            return verdict
        gap = solution.bound - solution.score
        most = (
            f"{math.ceil(1000 * gap) / 10:g} points of odds"
            if objective_event(self.problem)
            else f"{gap:,.4g}"
        )
        return f"{verdict} No roster scores more than {most} higher in this model."

    @cached_property
    def doubts(self) -> tuple[Note, ...]:
        """What the second opinions find wrong with the plan, which is usually nothing."""
        return tuple(
            sport_of(self.problem.rules).doubts(self.problem, self.solution.roster, self.playoff_odds)
        )

    @property
    def notes(self) -> tuple[Note, ...]:
        """What was loaded, assumed and estimated, and the second opinions' doubts."""
        notes = [*self.problem.notes, *self.solution.notes, *self.doubts]
        if (empty := self.problem.rules.sizes[0] - len(self.baseline.roster.picks)) > 0:
            text = f"With no signings, {empty} of the places stay empty, at replacement level."
            notes.append(Note(text, "empty-places"))
        return as_notes(notes)

    def records(self) -> list[dict[str, Any]]:
        rows = []
        for pick in self.solution.roster.picks:
            player, shares = pick.player, self.evaluation.chart.of(pick.player)
            rows.append(
                {
                    "id": player.id,
                    "name": player.name,
                    "slot": pick.slot,
                    "positions": "/".join(name for side in player.sides for name in side.positions),
                    "status": player.status,
                    "signed": player.status == "free",
                    "salary": player.salary,
                    "years": player.years,
                    "guarantee": player.guarantee,
                    "aav": player.guarantee / player.years,
                    "war": player.total_war,
                    "planned_war": sum(share.war for share in shares),
                    "planned_time": sum(share.time for share in shares),
                    "estimates": list(player.estimates),
                }
            )
        return rows

    def to_dict(self) -> dict[str, Any]:
        """The plan as plain data: what ``--json`` prints."""
        problem, solution, last = self.problem, self.solution, self.last_dollars

        def with_ranges(evaluation: Evaluation) -> dict[str, Any]:
            ranges = {field: self.odds_range(field, evaluation) for field in _EVENTS}
            return outlook(evaluation) | {
                f"{field}_range": ends and list(ends) for field, ends in ranges.items()
            }

        return {
            "status": solution.status,
            "solver": solution.solver,
            "objective": problem.objective,
            "score": solution.score,
            "bound": solution.bound,
            "gap": None if solution.bound is None else solution.bound - solution.score,
            "confidence": None if solution.bound is None else solution.confidence,
            "war_gap": solution.war_gap,
            "team": problem.team,
            "season": problem.season,
            "seed": self.seed,
            "recommendation": self.recommendation,
            "budget": problem.budget if problem.budget < math.inf else None,
            **asdict(self.evaluation.accounts),
            "future_weight": solution.future_weight,
            "unit": problem.rules.standings.unit,
            "last_dollars": last
            and {"id": last.player.id, "gain": last.gain, "typical_gain": last.typical_gain},
            "why_unspent": self.why_unspent,
            **with_ranges(self.evaluation),
            "no_signings": with_ranges(self.baseline),
            "signings": [
                {
                    "id": new.player.id,
                    "name": new.player.name,
                    "role": new.role,
                    "displaces": list(new.displaces),
                }
                for new in self.arrivals
                if new.player.status == "free"
            ],
            "trades": list(solution.roster.trades),
            "verdicts": [verdict.to_dict() for verdict in self.verdicts],
            "declined": list(solution.roster.declined),
            "exercised": [player.id for player in self.exercised],
            "released": list(solution.roster.released),
            "exits": [
                {"id": p.id, "name": p.name, "salary": p.salary, **asdict(way)} for p, way in self.exits
            ],
            "cap_sheet": (sheet := self.cap_sheet) and {**asdict(sheet), "room": sheet.room},
            "units": [unit.to_dict() for unit in self.units],
            "roster": self.records(),
            "reserves": [player.id for player in solution.roster.reserves],
            "depth_chart": [
                {
                    "role": share.role,
                    "id": share.player and share.player.id,
                    "time": share.time,
                    "war": share.war,
                    "call_ups": share.is_call_up,
                }
                for share in self.evaluation.chart.shares
            ],
            **notes_json(self.notes),
        }

    def __repr__(self) -> str:
        return f"Plan({self.recommendation!r})"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.recommendation)} {escape(self.proof)}</p>{super()._repr_html_()}"


def _value(estimate: Estimate | None) -> float | None:
    return estimate.value if estimate else None


def outlook(evaluation: Evaluation) -> dict[str, Any]:
    """An evaluation's figures as plain data. Each chance has its standard error beside it."""
    figures = {
        name: getattr(evaluation, name) for name in ("expected_war", "expected_wins", "wins_p10", "wins_p90")
    }
    for name in ("probability", "playoff_odds", "division_odds", "title_odds"):
        estimate = getattr(evaluation, name)
        figures |= {name: _value(estimate), f"{name}_error": estimate.error if estimate else None}
    return figures


def make_plan(session: Session, problem: Problem, solution: Solution, last: Plan | None = None) -> Plan:
    """Evaluates the solution. Outlooks of the ``last`` plan in the same winter are kept where they still hold."""
    solution = session.bounded(problem, solution) if solution.bound is None else solution
    report("Simulating the season")
    outlooks: list[Evaluation] = []
    stands_pat = not (solution.roster.signings or solution.roster.trades)
    for roster in (solution.roster, solution.roster if stands_pat else session.no_signings(problem)):
        known = [last.evaluation, last.baseline] if last and last.problem.league == problem.league else []
        same = (old for old in (*outlooks, *known) if old.roster == roster)
        outlooks.append(next(same, None) or evaluate(problem, roster, seed=session.params.seed))
    return Plan(problem, solution, outlooks[0], outlooks[1], session.params.seed)


def best_plan(
    problem: Problem, params: SolveParams, time_limit: float | None = None, bound: bool = False
) -> Plan:
    session = Session(params)
    with (clock := Clock(time_limit)).stopping_on_interrupt():
        solution = session.solve(problem, clock)
    return make_plan(
        session, problem, session.bounded(problem, solution, is_close=True) if bound else solution
    )
