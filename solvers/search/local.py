"""What the searching solvers share: the swaps that lead from a roster, the hurdle as a rule, and ranking."""

from copy import copy
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from engine.assignment import linear_sum_assignment
from engine.simulation.allocation import claims
from engine.simulation.pool import EMPTY, Floats
from solvers.forms import Linear
from solvers.prepared import PreparedProblem, fresh_seed
from solvers.scoring import Genomes
from solvers.search import moves
from solvers.search.moves import Flags
from solvers.search.swaps import Numbers, SwapGrid, Swaps

_MOST_SIMULATED = 192  # of one roster's neighbours
_MOST_RECALLED = 64  # held men who are tried in a signing's place
_VETTED_AT_ONCE = 16
_UNVETTED = 100.0  # more than any real shortfall
WORTH_A_MOVE = 0.02  # WAR: for less, men sit where they have the best claim
_REGULAR = 1.0  # WAR
_FLATTEST = 1e-4  # chance per WAR


def _move_rules(prepared: PreparedProblem, rows: list[Linear]) -> moves.MoveRules:
    pool, forms, (fewest, most) = prepared.scorer.pool, prepared.forms, prepared.problem.rules.sizes
    num_players, num_seats, switches = len(pool.players), len(pool.seat_slot), forms.choices.switches
    # An open place counts like a reserve, so that the size of the active roster is a sum over all seats.
    size = forms.of_players(np.ones(num_players)).plus(-pool.num_reserve_seats)
    rows = [*rows, size.plus(-most), (-size).plus(fewest)]
    scales = np.array([np.abs(row.items).max() or 1.0 for row in rows])
    loads = np.array([row.items for row in rows]).T / scales
    open_slots = pool.eligible & (forms.upper[:num_players, None] > 0)

    is_reserve_seat = np.arange(num_seats) >= pool.num_active_seats
    blank_fits = [is_reserve_seat, pool.seat_optional] if pool.reserves else [pool.seat_optional]
    blanks = (0, len(blank_fits))
    player_loads = np.pad(loads[:num_players], (blanks, (0, 0)))
    player_loads[num_players:EMPTY, -2:] = 1, -1
    merit = np.pad(np.where(open_slots, pool.worth, -np.inf).max(axis=1), blanks)
    by_merit = np.argsort(-merit, kind="stable")[: np.isfinite(merit).sum()]
    is_filler = [
        (p.status, p.salary, p.total_war, p.variance) == ("replacement", pool.rules.minimum_salary, 0, 0)
        for p in prepared.problem.players
    ]
    is_stopgap = np.pad(is_filler, blanks, constant_values=bool(pool.reserves))
    is_stopgap[EMPTY] = False
    # An open place costs no pay, so it comes before a replacement.
    by_merit = by_merit[np.lexsort((is_stopgap[by_merit] & (by_merit < num_players), is_stopgap[by_merit]))]
    kinds = 2 * pool.seat_slot + pool.seat_optional
    fits, twins = (
        np.ascontiguousarray(np.vstack([open_slots[:, pool.seat_slot], *blank_fits])),
        np.arange(len(merit)),
    )
    firsts: dict[bytes, int] = {}
    for man in np.flatnonzero(is_stopgap).tolist():
        twins[man] = firsts.setdefault(fits[man].tobytes() + player_loads[man].tobytes(), man)
    return moves.MoveRules(
        fits,
        worth := np.ascontiguousarray(
            np.pad(claims(pool, pool.eligible)[:, pool.seat_slot], (blanks, (0, 0)))
        ),
        np.where(fits, worth, -np.inf).max(axis=1),
        np.searchsorted(kinds, kinds),
        merit,
        np.where(by_merit == len(merit) - 1, EMPTY, by_merit),
        np.pad(forms.lower[:num_players] > 0, blanks),
        np.ascontiguousarray(player_loads),
        np.array(loads[switches], order="C"),
        forms.upper[switches] > 0,
        -np.array([row.constant for row in rows]) / scales,
        len(prepared.problem.trades),
        pool.open_place if pool.reserves else EMPTY,
        is_stopgap,
        twins,
    )


def identities(genomes: Genomes, num_seats: int) -> np.ndarray:
    """One comparable value for each genome, the same however its players are seated."""
    keys = np.hstack([np.sort(genomes[:, :num_seats], axis=1), genomes[:, num_seats:]])
    return keys.view(f"V{keys.itemsize * keys.shape[1]}").ravel()


def best_first(fitness: Floats) -> np.ndarray:
    return np.lexsort((-fitness[:, 1], -fitness[:, 0]))


class Vetting(NamedTuple):
    """How each roster stands with the hurdle.

    Parameters
    ----------
    misses, mended
        By how much it misses, and the roster that mends the worst miss.
    firm_misses, least_unspent
        By how much it misses whatever is left to spend, and the sum that it must not leave. A dearer man counts as
        an alternative only where the club could pay him.
    candidate_adds
        The man who is being priced is left out of those. What he adds is this, less the roster's future cost in WAR.
    """

    misses: Floats
    mended: Genomes
    firm_misses: Floats
    least_unspent: Floats
    candidate_adds: Floats


class Search:
    """Ranks genomes first by how far they fall short of ``least_chance`` and the hurdle, then by score.

    Arrays over *men* have an entry for each player, and then for the blanks, as in ``MoveRules``.
    """

    def __init__(self, prepared: PreparedProblem) -> None:
        self.prepared, self.scorer, self.books = prepared, prepared.scorer, prepared.scorer.books
        self.forms, self.clock, problem = prepared.forms, prepared.clock, prepared.problem
        # Swaps may pass through rosters that the club cannot afford.
        others = [row for row in prepared.rows if not any(row is limit for limit in self.books.rows)]
        self.loose_rules = rules = _move_rules(prepared, others)
        # A signing does not clear the hurdle because undoing him would give a plan that is listed already.
        own = others[: len(others) - len(prepared.rows) + len(self.forms.rows)]
        self._undoing_rules = rules if len(own) == len(others) else _move_rules(prepared, own)
        self.least_chance = problem.min_probability or 0.0
        self.state = np.array([fresh_seed(prepared.seed, 4)], dtype=np.uint64)
        self.num_men, self.num_seats = rules.fits.shape
        self.locked, self.candidate = rules.locked, EMPTY
        self.has_open_trades = any(not trade.is_made for trade in problem.trades)
        self.has_hurdle = self.scorer.is_hurdle_a_rule and problem.hurdle > 0
        # WAR per dollar of future net cost: at the market's price of a win, and as the hurdle counts it.
        self._market_rate = (
            1 / problem.finances.dollars_per_win / problem.remaining if prepared.future_weight else 0.0
        )
        self.hurdle_rate = min(self._market_rate, self._least_rate())

        forms, choices = self.forms, self.forms.choices
        self.is_optional = self.by_man(forms.optional_signings) > 0
        self.is_free = self.by_man(forms.of_players(choices.status == "free")) > 0
        # Held men whose leaving frees no money.
        self.is_spare = ~self.is_free & ~self.books.of_men[: self.num_men, self.books.limits].any(axis=1)
        self._held = rules.by_merit[~self.is_free[rules.by_merit]]
        regulars = np.isin(rules.by_merit, [choices.index[player.id] for player in choices.may_leave])
        self._regulars = rules.by_merit[regulars & (rules.merit[rules.by_merit] >= _REGULAR)]
        # Each switch, with each man whom it concerns.
        trades = enumerate(problem.trades, start=choices.switches.start)
        ties = [(id_, item) for item, trade in trades for id_ in trade.send + trade.receive]
        ties += [*choices.cuts.items(), *choices.arbitrations.items()]
        ties += [(id_, item) for item, (id_, _) in choices.exits.items()]
        numbers = [
            (choices.index[id_], item - choices.switches.start) for id_, item in ties if forms.upper[item]
        ]
        self._ties = np.array(numbers, dtype=np.int64).reshape(-1, 2)

    @cached_property
    def rules(self) -> moves.MoveRules:
        return _move_rules(self.prepared, list(self.prepared.rows))

    @cached_property
    def sides(self) -> Numbers:
        """For each man: 1 if he plays in the largest unit, 0 if in another, and -1 if he only fills a seat."""
        pool, rules = self.scorer.pool, self.scorer.pool.rules
        positions = {
            rules.roles[role].position for role in max(self.scorer.common.moments.units, key=len, default=[])
        }
        sides = np.full(self.num_men, -1)
        sides[: len(pool.players)] = [player.positions[0] in positions for player in pool.players]
        return np.where(self.loose_rules.is_stopgap, -1, sides)

    @cached_property
    def sides_of_switches(self) -> Numbers:
        sides = np.zeros(len(self.loose_rules.may_switch), dtype=np.int64)
        sides[self._ties[:, 1]] = self.sides[self._ties[:, 0]].clip(min=0)
        return sides

    def by_man(self, form: Linear) -> Floats:
        return np.append(form.items[: len(self.forms.index)], np.zeros(self.num_men - len(self.forms.index)))

    def pricing(self, man: int, money: Floats) -> Self:
        """The search among rosters that keep this man, with ``money`` as his row of the books."""
        search = copy(self)
        search.candidate, search.books = man, self.books.repriced(man, money)
        search.locked = self.locked | (np.arange(self.num_men) == man)
        return search

    def _least_rate(self) -> float:
        """The WAR that a future dollar is worth to a club in the thick of the race. To any other it is more."""
        if not (self.scorer.is_hurdle_a_rule and self.scorer.event and self.prepared.weighs_future):
            return np.inf
        steepest = self.scorer.common.curve(self.forms, self.scorer.event).slopes.max()
        return self.prepared.future_weight / max(float(steepest), _FLATTEST)

    def rates(self, slope: float) -> tuple[float, float]:
        """The WAR that a future dollar is worth where the objective has this slope, and a rebate on cuts."""
        rate = self.prepared.future_weight / max(slope, _FLATTEST)
        # Where the odds are flat, any later dollar would outweigh a regular, whom the rule does not let go.
        return rate, max(rate - self._market_rate, 0.0) if self.has_hurdle else 0.0

    def is_too_weak(self, adds: Floats) -> Flags:
        """Which optional signings miss the hurdle if they add this much. One who meets a floor may be needed."""
        is_a_rule = self.has_hurdle and self.prepared.problem.finances.floor is None
        return self.is_optional & (adds < self.prepared.problem.hurdle - 1e-4) & is_a_rule

    def seated(self, genome: Genomes) -> Genomes:
        """The same men where they have the best claim to sit, unless they do clearly better where they are."""
        men, rules = genome[: self.num_seats], self.loose_rules
        _, seats = linear_sum_assignment(np.where(rules.fits[men], rules.worth[men], -np.inf), maximize=True)
        by_claim = np.concatenate([men[np.argsort(seats)], genome[self.num_seats :]])
        as_claimed, as_is = self.scorer.planned_war(np.array([by_claim, genome]))
        return (
            by_claim
            if as_is < as_claimed + WORTH_A_MOVE
            else self.prepared.genome(self.prepared.final_roster(genome))
        )

    def keeps_rules(self, genomes: Genomes) -> Flags:
        """Whether each keeps the locks, the bans and every row, money apart."""
        rules, men, none = self.loose_rules, genomes[:, : self.num_seats], np.full((len(genomes), 2), -1)
        _, made = Swaps(np.arange(len(genomes)), none[:, 0], none[:, 0], none[:, 0], none, none).make(
            genomes, rules
        )
        is_open = np.isfinite(rules.merit)[men].all(axis=1)
        is_open &= (genomes[:, self.num_seats :] <= rules.may_switch).all(axis=1)
        return made & is_open & (self.locked[men].sum(axis=1) == self.locked.sum())

    def grid(self, genomes: Genomes, leavers: Flags, arrivals: Numbers, with_flips: bool = False) -> SwapGrid:
        alone = np.flatnonzero(self.loose_rules.may_switch & with_flips)
        return SwapGrid(genomes, self.loose_rules, leavers, arrivals, self._ties, alone)

    def swaps(self, genomes: Genomes, leavers: Flags, arrivals: Numbers) -> Swaps:
        """Every swap of one of the ``leavers`` for one of the ``arrivals``, legal or not."""
        return self.grid(genomes, leavers, arrivals).every()

    def with_flips(self, genomes: Genomes, swaps: Swaps) -> Swaps:
        """Adds the flip of each switch by itself."""
        flips = self.grid(genomes, np.zeros_like(self.locked), swaps.arriving[:0], with_flips=True).every()
        return swaps.plus(flips)

    def made(
        self, genomes: Genomes, swaps: Swaps, most: int | None = None, rules: moves.MoveRules | None = None
    ) -> tuple[Genomes, Swaps]:
        """The genomes after the first swaps that keep the rules, by default all but money, and those swaps."""
        others, is_made = swaps.make(genomes, rules or self.loose_rules, most)
        return others, swaps.at(is_made)

    def _swapped(self, genomes: Genomes, leavers: Flags, arrivals: Numbers) -> tuple[Genomes, Swaps]:
        return self.made(genomes, self.swaps(genomes, leavers, arrivals), rules=self._undoing_rules)

    def undone(self, genomes: Genomes, signings: Flags) -> tuple[Genomes, Swaps]:
        """Each genome with one of these signings undone, in each way that keeps the rules, money apart."""
        held = self._held
        if len(held) > 2 * _MOST_RECALLED:
            is_off = (genomes[:, : self.num_seats, None] != held).all(axis=1).any(axis=0)
            held = held[
                self.loose_rules.is_stopgap[held] | (np.cumsum(is_off) <= _MOST_RECALLED) | (held == EMPTY)
            ]
        return self._swapped(genomes, signings, held)

    def with_locks_and_bans(self, genome: Genomes) -> Genomes:
        """A start for a search: held men take the seats of the banned, and the locked those of the least use."""
        merit, men = self.loose_rules.merit, np.arange(self.num_men)
        is_seated = np.isin(men, genome[: self.num_seats])
        for man in np.flatnonzero(np.where(is_seated, np.isinf(merit), self.locked)).tolist():
            others, swaps = (
                self.undone(genome[None], men == man)
                if is_seated[man]
                else self._swapped(genome[None], ~self.locked, np.array([man]))
            )
            if len(others):
                genome = others[np.argmax(merit[swaps.arriving] if is_seated[man] else -merit[swaps.leaving])]
        return genome

    def vet(self, genomes: Genomes) -> Vetting:
        """An optional signing misses the hurdle if undoing him costs less, against the best held man for his place.

        A roster also misses it by as much as the club would gain, beyond the hurdle, by taking back a regular.
        """
        books, hurdle = self.books, self.prepared.problem.hurdle
        others, swaps = self.undone(genomes, self.is_optional)
        if not (genomes[:, : self.num_seats, None] == self._regulars).any(axis=1).all():
            back, more = self._swapped(genomes, ~(self.locked | self.is_free), self._regulars)
            others, swaps = np.vstack([others, back]), swaps.plus(more)
        totals, parents = books.totals(genomes), swaps.parent
        after, future = totals[parents] + swaps.change(books.of_men, books.of_switches), books.future(totals)
        war, other_war = np.split(self.scorer.planned_war(np.vstack([genomes, others])), [len(genomes)])
        later = books.future(after) - future[parents]
        gains = other_war - war[parents] - self.hurdle_rate * later
        # Taking a man back must gain at the market's rate too, so that rule binds only where the odds are flat.
        regrets = gains - (self._market_rate - self.hurdle_rate) * later.clip(min=0) - hurdle
        short = np.where(self.is_optional[swaps.leaving], hurdle - 1e-4 + gains, regrets)

        is_candidate, without = (
            self.is_optional[swaps.leaving] & (swaps.leaving == self.candidate),
            np.full(len(genomes), -np.inf),
        )
        is_option = is_candidate & (books.excess(after) <= books.rounding)
        np.maximum.at(without, parents[is_option], gains[is_option])
        unspent, left, excess = books.unspent(totals)[parents], books.unspent(after), books.excess(after)
        is_under_floor = (excess > -left) & (
            excess > books.rounding + books.excess(totals)[parents].clip(min=0)
        )
        order = np.argsort(short, kind="stable")  # so that the worst is written last
        order = order[((short > 0) & ~is_candidate & ~is_under_floor)[order]]
        is_firm = (left >= unspent - books.rounding)[order]
        firm, dearer, open_ = (
            order[is_firm],
            order[~is_firm],
            order[is_firm | (left[order] >= -books.rounding)],
        )

        misses, firm_misses, least, mended = (
            *np.zeros((2, len(genomes))),
            np.full(len(genomes), np.inf),
            genomes.copy(),
        )
        misses[parents[open_]], mended[parents[open_]], firm_misses[parents[firm]] = (
            short[open_],
            others[open_],
            short[firm],
        )
        np.minimum.at(least, parents[dearer], (unspent - left)[dearer] - books.rounding)
        return Vetting(misses, mended, firm_misses, least, self.hurdle_rate * future - without)

    def fitness(self, genomes: Genomes, wanted: int = 1) -> Floats:
        """Genomes x (minus the shortfall, rank). The hurdle is costly, so only the ``wanted`` best must pass it."""
        scores = self.scorer(genomes)
        fitness = np.column_stack([np.minimum(scores.chance - self.least_chance, 0.0), scores.rank])
        if self.has_hurdle:
            order, misses = best_first(fitness), np.full(len(genomes), _UNVETTED)
            while len(order) and np.count_nonzero(misses == 0) < wanted:
                batch, order = np.split(order, [_VETTED_AT_ONCE])
                misses[batch] = self.vet(genomes[batch]).misses
            fitness[:, 0] -= misses + (misses > 0)  # any miss is worse than any want of chance
        return fitness

    def ranked(self, genomes: Genomes) -> tuple[Genomes, Floats]:
        fitness = self.fitness(genomes, wanted=len(genomes))
        order = best_first(fitness)
        return genomes[order], fitness[order]

    def _neighbours(self, genomes: Genomes) -> Genomes:
        """The legal genomes one swap away. Where seasons are simulated, only the likeliest."""
        grid, books = self.grid(genomes, ~self.locked, self.rules.by_merit, with_flips=True), self.books
        if not self.scorer.is_simulated:
            return grid.every().make(genomes, self.rules)[0]
        swaps, worth = grid.every(), np.pad(self.scorer.rough_worth(genomes)[0, 0], (0, 2))
        money = swaps.change(books.of_men, books.of_switches)
        hopes = worth[swaps.arriving] - worth[swaps.leaving] - self.hurdle_rate * money[:, books.later]
        if self.prepared.problem.objective == "cost":  # only a cheaper roster can help a good enough one
            hopes[books.before_tax(money) > 0] -= 1e3
        return swaps.at(np.argsort(-hopes, kind="stable")).make(genomes, self.rules, _MOST_SIMULATED)[0]

    def climb(self, genome: Genomes) -> Genomes:
        """Takes the best legal swap until none helps."""
        while not self.clock.has_run_out:
            options = np.vstack([genome, self._neighbours(genome[None])])
            fitness = self.fitness(options)
            fitness[0, 1] += 1e-11  # the noise of sums
            if not (best := best_first(fitness)[0]):
                break
            genome = options[best]
        return genome

    def distinct(self, genomes: Genomes) -> np.ndarray:
        """The row of the first genome with each set of signings and trades, in order."""
        decisions = genomes[:, : self.num_seats + self.loose_rules.num_trades].copy()
        seats = decisions[:, : self.num_seats]
        seats[~self.is_free[seats]] = EMPTY
        return np.sort(np.unique(identities(decisions, self.num_seats), return_index=True)[1])
