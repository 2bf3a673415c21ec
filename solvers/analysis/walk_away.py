"""The highest price at which the best plan with a player still beats the best plan without him.

One pool holds the best rosters at each sum of money left. Each player is put into those, and his own pool then
grows at the highest price that any roster in it can pay him. The MILP has the last word where it can prove one.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.model.adjustments import at_price
from engine.model.player import Player
from engine.model.problem import Problem
from engine.model.solution import Solution
from engine.progress import listening, report
from engine.simulation.allocation import DepthChart
from engine.simulation.pool import EMPTY, Floats
from solvers.analysis.asking import Asking, Terms, askings
from solvers.forms import LinearForms
from solvers.prepared import PreparedProblem
from solvers.scoring import CHANCE_NUDGE, COST_NUDGE, Genomes
from solvers.search.local import Search
from solvers.search.monte_carlo import known_rosters
from solvers.search.pool import Effort, RosterPool
from solvers.search.pool.halves import Halves
from solvers.search.pool.ranking import MARGIN
from solvers.session import Session

# In shares of the dearest salary: how finely a proven price and a simulated one are searched.
_EXACT_STEP = 2e-4
_SIMULATED_STEP = 1e-3
_MUCH = 20  # steps
_NUM_LEVELS = 7
_NUM_HOSTS = 24
_NUM_HALVES = 96
_HOSTS_EFFORT = Effort(12, 256, 1)
_EFFORT = Effort(4, 64, 1)
_CONFIRMING_MARGIN = 0.005  # by about this much a plan must clear a simulated minimum chance


@dataclass(frozen=True, slots=True)
class Reservation:
    """One player's prices, and what he does in the best roster that has him.

    Parameters
    ----------
    price, other_prices
        On his listed terms, and on each of the other terms. None if no price makes him worth signing.
    fallback
        The best plan without him, if there is one.
    gain
        What that roster's objective loses if his signing is undone, and nobody else is signed.
    charts
        Its depth chart with his signing undone, and with him.
    """

    price: float | None
    other_prices: tuple[float | None, ...]
    is_budget_bound: bool
    is_exact: bool
    fallback: Solution | None
    gain: float | None
    charts: tuple[DepthChart, DepthChart] | None


class _Hosts(NamedTuple):
    """Records of rosters into which a player may be put, and the rough worth of every man to each."""

    rows: np.ndarray
    worths: tuple[Floats, Floats]
    halves: Halves | None


class _PlanImproved(Exception):
    """The session has a better plan, against which every price must be found again."""


def reservations(
    session: Session, problem: Problem, players: Sequence[Player], other_terms: Sequence[Terms] = ()
) -> dict[str, Reservation]:
    """By id. Afterwards ``session.solve`` gives the plan that they were priced against, which may be a better one."""
    settled = problem.locks | problem.bans
    found: dict[str, Reservation] = {}
    for player in (player for player in players if player.id in settled):
        # He is priced as if his own lock or ban were lifted.
        lifted = problem.replace(locks=problem.locks - {player.id}, bans=problem.bans - {player.id})
        found |= reservations(session.fork(), lifted, [player], other_terms)
    while on_market := [player for player in players if player.id not in settled]:
        try:
            return found | _Board(session, problem).reservations(on_market, other_terms)
        except _PlanImproved:
            continue
    return found


class _Board:
    def __init__(self, session: Session, problem: Problem) -> None:
        self.session, self.problem, self.plan = session, problem, session.solve(problem)
        self.prepared = prepared = session.prepare(problem)
        self.is_exact = self.plan.status == "optimal"
        self.step = prepared.forms.money_unit * (_EXACT_STEP if self.is_exact else _SIMULATED_STEP)
        self.search = search = Search(prepared)
        self.planned = RosterPool(search, prepared.genome(self.plan.roster)[None]).rows
        if search.least_chance and not self.is_exact:
            search.least_chance = min(search.least_chance + _CONFIRMING_MARGIN, self.planned["chance"][0])
        self.pool = known_rosters(search)
        self.pool.add(self.planned["genome"])
        self.pool.aim(self.planned["mean"][0], self.planned["variance"][0])

    def reservations(self, players: Sequence[Player], other_terms: Sequence[Terms]) -> dict[str, Reservation]:
        # Those who could change the plan go first, so that little is priced twice.
        index, signed = self.prepared.forms.index, self.plan.roster.ids
        counts = np.bincount(self.pool.rows["genome"].ravel().clip(min=0), minlength=len(index))
        players = sorted(players, key=lambda player: (player.id not in signed, -counts[index[player.id]]))
        unit, found = self.prepared.forms.money_unit, {}
        all_terms: list[Terms] = [at_price, *other_terms]
        asked = [askings(self.problem, players, terms, unit) for terms in all_terms]
        for done, player in enumerate(players):
            report("Finding walk-away prices", done, len(players))
            with listening(None):
                found[player.id] = self._reservation([by_id[player.id] for by_id in asked])
        return found

    def rank(self, rows: np.ndarray) -> float:
        return float(rows["field_rank"][0] - self.search.scorer.charges(rows["totals"])[1][0])

    def consider(self, rows: np.ndarray) -> None:
        """Makes this legal roster the plan, if it is the better."""
        self.prepared.known.keep(rows["genome"])
        if (
            self.rank(rows) > self.rank(self.planned) + 1e-9
            and self.session.reconsider(self.problem) is not self.plan
        ):
            raise _PlanImproved

    @cached_property
    def hosts(self) -> tuple[_Hosts, _Hosts]:
        """For a man on each side: the best rosters with more and more money left, and those with the best halves."""
        pool, books, unit = self.pool, self.search.books, self.prepared.forms.money_unit
        signed = [self.prepared.forms.index[player.id] for player in self.plan.roster.signings]
        least = books.excess(self.planned["totals"] - books.of_men[signed].sum(axis=0))[0]
        rooms = np.linspace(0, max(least - unit / 8, -1.5 * unit), _NUM_LEVELS if books.rows else 1)
        bests = []
        for room in rooms.tolist():
            if (best := pool.improve(_HOSTS_EFFORT, room)) is None:
                break
            bests += [best, *pool.leaders(-math.inf, room)[: _NUM_HOSTS // len(rooms)].tolist()]
        if not self.is_exact and (best := pool.best()) is not None:
            self.consider(pool.rows[[best]])
        pool.aim(self.planned["mean"][0], self.planned["variance"][0])

        def hosts(side: int) -> _Hosts:
            halves = pool.halves(side, most=_NUM_HALVES) if self.search.scorer.is_hurdle_a_rule else None
            numbers = dict.fromkeys(
                [*bests[: 1 if halves else None], *(halves.sources.tolist() if halves else ())]
            )
            rows = pool.rows[list(numbers)] if numbers else self.planned
            return _Hosts(rows, pool.worths(rows["genome"]), halves)

        return hosts(0), hosts(1)

    @cached_property
    def seats(self) -> Genomes:
        """Those of the pool, which stops growing once it has the hosts, in one block that is quick to search."""
        return self.pool.rows["genome"][:, : self.search.num_seats].copy()

    @cached_property
    def _must_sign(self) -> bool:
        """Whether the plan has a seat that no held man could take, for which anyone may be worth signing."""
        search, genome = self.search, self.planned["genome"]
        undone = search.undone(genome, search.is_optional)[1].leaving
        return len(set(undone.tolist())) < search.is_optional[genome[0, : search.num_seats]].sum()

    def _if_hopeless(self, askings: Sequence[Asking]) -> Reservation | None:
        """For one who would miss the hurdle in any host at no pay, and whom the club can do without."""
        search, man = self.search, self.prepared.forms.index[askings[0].player.id]
        if not search.has_hurdle or self._must_sign or askings[0].player.id in self.plan.roster.ids:
            return None
        rows, (adds, takes), _ = self.hosts[max(search.sides[man], 0)]
        later = search.hurdle_rate * min(asking.rows(0.0)[search.books.later] for asking in askings)
        if not search.is_too_weak(adds.max(axis=0) - later)[man]:
            return None
        with_him = self.pool.with_man(rows[:1], (adds[:1], takes[:1]), man, ~search.is_free)[:1]
        if not len(with_him):
            return None
        effect = self._effect(with_him[0], rows["genome"][:1])
        return Reservation(None, (None,) * len(askings[1:]), False, False, self.plan, *effect)

    def _reservation(self, askings: Sequence[Asking]) -> Reservation:
        problem, player = self.problem, askings[0].player
        if hopeless := self._if_hopeless(askings):
            return hopeless
        fallback: Solution | None = self.plan
        rival, is_chosen = self.planned, player.id in self.plan.roster.ids
        if is_chosen and (
            fallback := self.session.try_solve(problem.replace(bans=problem.bans | {player.id}))
        ):
            rival = RosterPool(self.search, self.prepared.genome(fallback.roster)[None]).rows
            self.consider(rival)
        bidding = _Bidding(self, askings[0], fallback, rival)
        price, winner = bidding.run()
        may_lead = not self.is_exact and price is not None and price + self.step > player.salary
        if may_lead and (listed := bidding.best_at(player.salary)) is not None:
            self.consider(listed)
            # What is left is a tie with the plan, in which the plan stands.
            price = price if is_chosen or price is None else min(price, player.salary)
        if is_chosen:
            price = max(price or 0.0, player.salary)
        is_budget_bound = price is not None and (
            fallback is None or not bidding.can_pay(price + 2 * self.step)
        )
        winner = self.planned["genome"][0] if is_chosen else winner
        effect = (None, None) if winner is None else self._effect(winner, self._undone(winner, bidding.man))
        is_exact, others = bidding.is_exact, []
        for asking in askings[1:]:
            bidding.asking = asking
            others.append(bidding.run()[0])
        return Reservation(price, tuple(others), is_budget_bound, is_exact, fallback, *effect)

    def _undone(self, genome: Genomes, man: int) -> Genomes:
        """Where nobody else can fill his seat, it stays empty."""
        undone, _ = self.search.undone(genome[None], np.arange(self.search.num_men) == man)
        if not len(undone):
            undone = genome[None].copy()
            undone[0, np.argmax(genome == man)] = EMPTY
        return undone

    def _effect(self, genome: Genomes, others: Genomes) -> tuple[float | None, tuple[DepthChart, DepthChart]]:
        """What he adds to the objective, and the charts, against the best of these rosters without him."""
        scorer, books = self.search.scorer, self.search.books
        merits = scorer.planned_war(others) - self.search.hurdle_rate * books.future(books.totals(others))
        both = np.vstack([others[merits.argmax()], genome])
        without, with_him = scorer.objective(both).tolist()
        gain = None if self.problem.objective == "cost" else with_him - without
        return gain, (self.prepared.chart(both[0]), self.prepared.chart(both[1]))


class _Bidding:
    """Raises one player's price while some roster that has him still beats the ``rival``, the best without him."""

    def __init__(self, board: _Board, asking: Asking, fallback: Solution | None, rival: np.ndarray) -> None:
        self.board, self.asking, self.fallback, self.is_exact = board, asking, fallback, board.is_exact
        self.man = man = board.prepared.forms.index[asking.player.id]
        self.side = max(int(board.search.sides[man]), 0) if board.search.scorer.is_hurdle_a_rule else 0
        self.pool = RosterPool(board.search.pricing(man, board.search.books.of_men[man]), self._starts())
        self.pool.aim(rival["mean"][0], rival["variance"][0])
        self.level = float(self.pool.merits(rival)[0]) if fallback else -math.inf
        self.to_beat = board.rank(rival) + _tie(board.prepared) if fallback else -math.inf

    def _starts(self) -> Genomes:
        """The board's rosters that have him, and its hosts with him put in."""
        pool, (rows, worths, _) = self.board.pool, self.board.hosts[self.side]
        known = pool.rows["genome"][np.flatnonzero(self.board.seats == self.man) // pool.search.num_seats]
        return np.vstack([known[:: 1 + len(known) // 256], pool.with_man(rows, worths, self.man)])

    def _crossed(self, price: float | None, winner: int | None) -> tuple[float | None, int | None]:
        """Pairs the halves that have him with the board's best other halves."""
        pool, theirs = self.pool, self.board.hosts[1 - self.side].halves
        if theirs and self.fallback and len(pool.rows):
            pool.reprice(self.asking.rows(price or 0.0))
            pool.cross(
                self.level, [pool.halves(self.side, are_vetted=False), theirs], slope=self.asking.slope
            )
        return self._highest(price, winner)

    def run(self) -> tuple[float | None, Genomes | None]:
        """The price, and the best roster with him there, or else at no pay."""
        board, pool, step = self.board, self.pool, self.board.step
        pool.rows["is_expanded"] = False
        price, winner = self._grown(*self._crossed(None, None))
        # Swaps make only the smallest trades, and prove nothing.
        is_floored = board.problem.finances.floor is not None
        needs_milp = board.is_exact or board.search.has_open_trades or not len(pool.rows)
        keeps_floor = not board.is_exact
        while needs_milp and (price is None or price + step < self.asking.ceiling):
            # Dearer is never better, but for meeting a floor. So a proof leaves the floor out.
            prepared = self._prepared(0.0 if price is None else price + step, keeps_floor)
            found = board.session.attempt(prepared, self.fallback.score if self.fallback else -math.inf)
            if found is None or prepared.scores(found.roster).rank[0] <= self.to_beat:
                break
            pool.add(prepared.genome(found.roster)[None], is_reseated=True)
            if (higher := self._highest(price, winner))[0] != price:
                price, winner = self._grown(*higher)
            elif is_floored and not keeps_floor:
                keeps_floor, self.is_exact = True, False
            else:
                break
        if price is None:
            best = self.best_at(0.0, is_sound=False)
            return None, None if best is None else best["genome"][0]
        grain = 10.0 ** math.floor(math.log10(step))
        return math.floor((price + step / 20) / grain) * grain, pool.rows["genome"][winner]

    def _grown(self, price: float | None, winner: int | None) -> tuple[float | None, int | None]:
        """Grows the pool just above the price, for as long as that raises it much."""
        step, side = self.board.step, self.side if self.board.hosts[0].halves and self.fallback else None
        while len(self.pool.rows):
            self.pool.reprice(self.asking.rows(0.0 if price is None else price + step))
            # Most of a market has no price, and is followed up only from a roster that does promise enough.
            if not self.pool.grow(self.level + MARGIN * (price is None), _EFFORT, first=winner, side=side):
                break
            last, (price, winner) = price, self._crossed(price, winner)
            if price is None or (last is not None and price < last + _MUCH * step):
                break
        return price, winner

    def _highest(self, price: float | None, winner: int | None) -> tuple[float | None, int | None]:
        """The most that any roster can pay him and still win, and that roster's number, if it is above ``price``."""
        pool = self.pool
        known = -1.0 if price is None else price + pool.search.books.rounding
        while len(pool.rows) and (prices := self._limits(price or 0.0)).max() > known:
            leaders = np.argsort(-prices, kind="stable")[:8]
            first = int(leaders[0])
            if not pool.rows["is_vetted"][first]:
                pool.reprice(self.asking.rows(prices[first]))
                pool.vet(leaders[prices[leaders] >= 0])
            elif not self.asking.make_exact(float(prices[first]), self.board.step / 20):
                return float(prices[first]), first
        return price, winner

    def _limits(self, least: float) -> Floats:
        """The most that each roster can pay him and still win, or -1 if that is less than ``least``."""
        pool, asking, books = self.pool, self.asking, self.pool.search.books
        rows, limits = pool.rows, np.full(len(pool.rows), -1.0)
        others, slope = rows["totals"] - books.of_men[self.man], asking.slope[books.limits]
        room = -(others + asking.rows(0.0))[:, books.limits][:, slope > 0]
        most = (room / slope[slope > 0]).min(axis=1, initial=asking.ceiling)

        def wins(numbers: np.ndarray, prices: Floats | float) -> np.ndarray:
            return pool.ranks(numbers, others[numbers] + asking.rows(prices)) > self.to_beat

        hopeful = np.flatnonzero(most >= least - books.rounding)
        hopeful = hopeful[wins(hopeful, least)]
        limits[hopeful] = most = most[hopeful].clip(min=least)
        is_unsure = ~wins(hopeful, most)
        unsure, low, high = hopeful[is_unsure], np.full(is_unsure.sum(), least), most[is_unsure]
        while len(unsure) and (high - low).max() > self.board.step / 20:
            is_won = wins(unsure, middle := (low + high) / 2)
            low, high = np.where(is_won, middle, low), np.where(is_won, high, middle)
        limits[unsure] = low
        is_legal = pool.fits(hopeful, others[hopeful] + asking.rows(limits[hopeful]))
        limits[hopeful[~is_legal]] = -1.0
        return limits

    def best_at(self, price: float, is_sound: bool = True) -> np.ndarray | None:
        """The record of the best roster with him at this price. Unless ``is_sound``, he may miss the hurdle."""
        pool = self.pool
        if not len(pool.rows):
            return None
        pool.reprice(self.asking.rows(price))
        if is_sound:
            best = pool.best(least=self.to_beat)
            return None if best is None else pool.rows[[best]]
        is_over = pool.search.books.excess(pool.rows["totals"]) > pool.search.books.rounding
        return pool.rows[[np.lexsort((-pool.merits(pool.rows), is_over))[0]]]

    def can_pay(self, price: float) -> bool:
        """Whether any legal roster can, however poor."""
        if price > self.asking.ceiling:
            return False
        self.pool.reprice(self.asking.rows(price))
        books = self.pool.search.books
        return bool((books.excess(self.pool.rows["totals"]) <= 0).any() or self._prepared(price).any_legal())

    def _prepared(self, price: float, keeps_floor: bool = True) -> PreparedProblem:
        problem, id_ = self.board.problem, self.asking.player.id
        finances = problem.finances if keeps_floor else replace(problem.finances, floor=None)
        players = (self.asking.priced(price) if player.id == id_ else player for player in problem.players)
        locked = problem.replace(players=tuple(players), locks=problem.locks | {id_}, finances=finances)
        return replace(self.board.session.prepare(LinearForms(locked, id_)), is_thorough=False)


def _tie(prepared: PreparedProblem) -> float:
    """Ranks are nudged, so a tie is what differs by less than the nudges can tell."""
    if prepared.scorer.event:
        return 1e-8 * CHANCE_NUDGE
    return 1e-3 * COST_NUDGE * prepared.forms.money_unit if prepared.problem.objective == "cost" else 1e-9
