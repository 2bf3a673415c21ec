"""Whether we want a trade: our plan with it, and with the signings planned again, against our plan without it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from engine.league import League
from engine.model.money.accounts import weighed_cost
from engine.model.notes import Note, counted
from engine.model.problem import Problem, Trade
from engine.model.solution import Solution
from engine.progress import listening, report
from engine.simulation.chances import objective_event
from engine.simulation.evaluation import Evaluation, evaluate
from scenarios.analysis.plan import Plan
from scenarios.analysis.trades.booking import Proposal, cash_words, unlisted_cost, with_trade
from scenarios.analysis.trades.deal import CASH_STEP, Deal, Replan, about
from scenarios.analysis.trades.desk import TradeDesk
from scenarios.analysis.trades.judging import judge
from scenarios.build.choices import with_packages
from solvers import Session, SolveParams

MOST_SIMULATED = (
    10  # listed trades: those beyond it are judged on the win curves, with no search for the cash
)
_HALVINGS = 6


@dataclass(frozen=True)
class Verdict:
    """What the plan makes of a listed trade.

    Parameters
    ----------
    margin
        The score of the best plan with it, less that of the best without, in dollars at a typical club's rate.
        None if one of the two has no legal roster.
    cash_to_flip
        The cash this season at which the plan would decide the other way, if any that is allowed does that.
    obstacle
        Why no roster is legal with it, if none is.
    """

    name: str
    is_taken: bool
    margin: float | None
    cash_to_flip: float | None
    deal: Deal
    obstacle: str = ""

    @property
    def words(self) -> str:
        deal, flip = self.deal, self.cash_to_flip
        if self.is_taken:
            why = "no roster is legal without it"
            why = why if self.margin is None else f"it adds {about(max(self.margin, 0))} to the plan"
            return f"Taken: {why}." + (
                "" if flip is None else f" It stays in the plan until {cash_words(flip)}."
            )
        if self.margin is None:
            why = f"no roster is legal with it, as {self.obstacle}"
        elif self.margin > -CASH_STEP:
            why = "the plan does as well without it"
        else:
            why = f"the best plan with it is {about(-self.margin)} worse"
            if deal.our_gain > 0:
                why += ", as its money or its places buy more elsewhere"
        return f"Not taken: {why}." + (
            "" if flip is None else f" The plan would take it if {cash_words(flip)}."
        )

    def to_dict(self) -> dict[str, Any]:
        figures = {key: value for key, value in self.deal.record().items() if key not in ("plan", "toml")}
        verdict = {"plan_gain": self.margin, "cash_to_flip": self.cash_to_flip, "verdict": self.words}
        return {"name": self.name, "taken": self.is_taken, **figures, **verdict}


class Planner:
    """Plans again around one trade after another, and compares each plan with ``plan``."""

    def __init__(self, desk: TradeDesk, plan: Plan) -> None:
        self.desk, self.plan, self._session = desk, plan, Session(SolveParams("auto", plan.seed))
        typical = plan.solution.typical_gain_per_win
        self.per_dollar = 1.0 if typical is None else typical / plan.problem.finances.dollars_per_win

    def _solve(self, problem: Problem) -> Solution | None:
        with listening(None):
            return self._session.try_solve(problem, thorough=False)

    def _score(self, problem: Problem, solution: Solution, outlook: Evaluation) -> float:
        """A solver's score does not know that the men we send make a rival stronger. The outlook does."""
        if not (self.desk.is_played and (event := objective_event(problem))):
            return solution.score
        cost = weighed_cost(problem, outlook.accounts)
        return outlook.chance_of(event).value - (solution.future_weight or 0.0) * cost

    def around(self, deal: Deal, league: League | None) -> Deal:
        """The deal with its plan, if a roster is then legal. ``league`` has the trade made."""
        desk, plan = self.desk, self.plan
        terms = Trade(
            deal.name, (), (), deal.cash - deal.cash_later, deal.cash_later + deal.future_cost, deal.partner
        )
        trade = with_packages(terms, deal.send, deal.receive, desk.state, plan.problem.finances)
        problem = with_trade(plan.problem, trade, deal.receive, desk.opening.in_groups)
        if (solution := self._solve(problem)) is None:
            return deal
        with listening(None):
            outlook = evaluate(problem.replace(league=league), solution.roster, seed=plan.seed)
        gain = self._score(problem, solution, outlook) - self._score(
            plan.problem, plan.solution, plan.evaluation
        )
        before, after = plan.solution.roster.signings, solution.roster.signings
        added, dropped = (
            tuple(p for p in one if p not in other) for one, other in ((after, before), (before, after))
        )
        return replace(deal, plan=Replan(gain / self.per_dollar, outlook, added, dropped))

    def judged(self, proposal: Proposal, cash: float) -> Deal:
        """A trade that the user has put together."""
        desk = self.desk
        report("Playing the season with the trade")
        league = desk.league_after(proposal.moves(desk.team))
        deal = judge(desk, proposal, league).with_cash(cash)
        report("Planning the signings again")
        deal = self.around(deal, league)
        notes = [*self.plan.notes, *desk_notes(desk, [proposal.partner])]
        if deal.plan is None:
            text = f"With this trade no roster is legal, as {_obstacle(desk.problem, deal)}."
            notes.append(Note(text, "trade-infeasible", "warning"))
        return replace(deal, notes=tuple(notes))

    def verdicts(self, is_quick: bool = False) -> tuple[Verdict, ...]:
        trades, found = [trade for trade in self.plan.problem.trades if not trade.is_made], []
        for done, trade in enumerate(trades):
            report("Judging the listed trades", done, len(trades))
            found.append(self._verdict(trade, is_quick or done >= MOST_SIMULATED))
        return tuple(found)

    def _verdict(self, trade: Trade, is_quick: bool) -> Verdict:
        plan, problem = self.plan, self.plan.problem
        deal, is_taken = self._listed_deal(trade, is_quick), trade.name in plan.solution.roster.trades
        others = [other for other in problem.trades if other is not trade]

        def score(*trades: Trade) -> float | None:
            solution = self._solve(problem.replace(trades=(*others, *trades)))
            return solution.score if solution else None

        without = score() if is_taken else plan.solution.score
        with_it = plan.solution.score if is_taken else score(replace(trade, is_made=True))
        margin = None if with_it is None or without is None else (with_it - without) / self.per_dollar

        def is_wanted(cash: float) -> bool:
            found = score(replace(trade, cash=cash, is_made=True))
            return found is not None and (without is None or found > without)

        party = deal.ours.party
        verdict = Verdict(trade.name, is_taken, margin, None, deal)
        if with_it is None:
            verdict = replace(verdict, obstacle=_obstacle(problem, deal))
        furthest = float(party.gives.most_cash_now if is_taken else -party.gets.most_cash_now)
        near, far = trade.cash, CASH_STEP * int(furthest / CASH_STEP)
        if is_quick or (far > near) != is_taken or is_wanted(far) == is_taken:
            return verdict
        for _ in range(_HALVINGS):
            if (middle := CASH_STEP * round((near + far) / 2 / CASH_STEP)) in (near, far):
                break
            near, far = (middle, far) if is_wanted(middle) == is_taken else (near, middle)
        return replace(verdict, cash_to_flip=float(far))

    def _listed_deal(self, trade: Trade, is_quick: bool) -> Deal:
        desk, state = self.desk, self.desk.state
        ours = [id_ for id_ in trade.prospects if state.farms[id_] == desk.team]
        theirs = [id_ for id_ in trade.prospects if id_ not in ours]
        send, receive = (
            tuple(state.players[id_] for id_ in ids)
            for ids in ((*trade.send, *ours), (*trade.receive, *theirs))
        )
        holders = {state.holder(player.id) for player in receive}
        partner = trade.partner if holders <= {trade.partner} or not desk.knows(trade.partner) else None
        deal = judge(desk, proposal := Proposal(send, receive, partner), is_quick=is_quick)
        return replace(deal, cash=trade.cash, future_cost=unlisted_cost(trade, proposal, state, desk.problem))


def _obstacle(problem: Problem, deal: Deal) -> str:
    party = deal.ours.party
    if (added := party.gets.pay - party.gives.pay + deal.cash - deal.cash_later) > problem.budget:
        return f"it adds {about(added)} to this season's pay, and the budget is {about(problem.budget)}"
    return "our limits on money, places and moves cannot all be kept"


def desk_notes(desk: TradeDesk, partners: Iterable[str | None]) -> list[Note]:
    """What the gains assume, where less is known than they need."""
    notes = []
    if desk.event is None:
        text = "This scenario plays no league, so a win is worth the market's price to every club, in the race or not."
        notes.append(Note(text, "trades-without-odds", "warning"))
    theirs = [player for club in desk.partners for player in desk.holdings[club]]
    if desk.is_played and not any(player.years > 1 for player in theirs):
        text = (
            "Other clubs' contracts are not known beyond this season, so every veteran counts as a rental. "
            "Give payroll files under roster."
        )
        notes.append(Note(text, "unknown-contracts", "warning"))
    barred = [p for men in desk.holdings.values() for p in men if p.has_no_trade and "clause" in p.estimates]
    if barred:
        text = (
            f"A clause is only assumed for {counted(len(barred), 'player')} in the league, and no idea moves them. "
            "Give the clauses that you know under contracts."
        )
        notes.append(Note(text, "assumed-clauses", "warning"))
    for club in dict.fromkeys(club for club in partners if not desk.knows(club)):
        text = f"The roster of {club or 'the other club'} is not known, so it is taken to go by market surplus alone."
        notes.append(Note(text, "unknown-partner", "notice"))
    return notes
