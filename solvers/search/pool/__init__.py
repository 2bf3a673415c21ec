"""A pool of good rosters that grows by swaps from its most promising members, and by pairing their halves.

Where players' worths add up, any roster that beats the best one known is reached through rosters that all promise
more than that one's merit, though some of them cost too much. Worths nearly add up, so the search allows a margin.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from engine.simulation.pool import EMPTY, Floats
from solvers.scoring import Genomes
from solvers.search.moves import Flags
from solvers.search.pool.halves import Halves, halves_of, joined, reseated
from solvers.search.pool.ranking import MARGIN, PULL, RankedRosters
from solvers.search.swaps import Numbers, SwapGrid

_WORTH_A_ROUND = 0.02  # WAR
_ROUGH_MARGIN = 0.1  # WAR: more margin, for a roster that has not been simulated
_SHARE_OF_PRICES = 0.8  # injuries make time cheaper than it is in the plan
_OPTIMISM = 0.15  # WAR: by about this much the guess at a signing errs upward
_MOST_HALVED, _MOST_HALVES, _MOST_CROSSED = 2048, 48, 12
_DOMINANCE = 10.0
_NEARLY = 0.01  # WAR: merit is only the tangent of the score
_MOST_ARRIVALS = 400


@dataclass(frozen=True)
class Effort:
    """A round expands ``width`` rosters into ``brood`` new ones. ``patience`` rounds with no gain end a search."""

    width: int
    brood: int
    patience: int


COLD, WARM, QUICK = Effort(40, 768, 2), Effort(12, 192, 2), Effort(6, 96, 1)


class RosterPool(RankedRosters):
    """Ranked rosters that breed."""

    def grow(
        self,
        level: float,
        effort: Effort,
        room: float = 0.0,
        first: int | None = None,
        side: int | None = None,
    ) -> bool:
        """One round, in search of a legal roster with more merit than ``level``. Says whether there was any hope.

        It expands the ``first`` in any case, and may keep to newcomers on one ``side``.
        """
        while True:
            parents = self.leaders(level, room)
            parents = parents[~self.rows["is_expanded"][parents]]
            if self.rows["is_vetted"][parents[: effort.width]].all():
                break
            self.vet(parents[: 2 * effort.width])
        parents = parents[: effort.width]
        if first is not None and not self.rows["is_expanded"][first]:
            parents = np.union1d(parents, [first])
            if (genome := reseated(self.search, self.rows["genome"][first])) is not None:
                self.add(genome[None], is_reseated=True)
        if not len(parents):
            return False
        price = self.promises(room)[2]
        self.rows["is_expanded"][parents] = True
        self.add(self._children(self.rows[parents], level, price, room, effort.brood, side))
        return True

    def improve(self, effort: Effort, room: float = 0.0) -> int | None:
        """Grows the pool until the best roster stops changing, and gives its number."""
        self.rows["is_expanded"], stale, best = False, 0.0, self.best(room)
        while stale < effort.patience and len(self.rows):
            if self.search.clock.has_run_out and best is not None:
                break
            near = self.rows[[int(self.rows["field_rank"].argmax()) if best is None else best]]
            self.aim(near["mean"][0], near["variance"][0])
            least_excess = max(self.promises(room)[1].min(), 0.0) if best is None else 0.0
            if not self.grow(-math.inf if best is None else self.merits(near)[0], effort, room, best):
                break
            if best is not None and self.search.scorer.is_hurdle_a_rule:
                self.cross(self.merits(near)[0], [self.halves(0), self.halves(1)], room)
            best, last = self.best(room), best
            is_nearer = (
                best is None
                and max(self.promises(room)[1].min(), 0.0) < least_excess - self.search.books.rounding
            )
            if best != last or is_nearer:
                stale = 0.0
            else:
                stale += 1 if best is None or effort.patience == 1 else self._staleness(best, room)
        return best

    def _staleness(self, best: int, room: float) -> float:
        """What a round with no gain counts for: half while a roster that promises more is still to be expanded."""
        level = self.merits(self.rows[[best]])[0]
        leaders = self.leaders(level, room)
        hope = (
            self.promises(room)[0][leaders[~self.rows["is_expanded"][leaders]]].max(initial=-np.inf) - level
        )
        return 0.5 if hope > _WORTH_A_ROUND else 1.0 if hope >= 0 else math.inf

    def halves(self, side: int, are_vetted: bool = True, most: int = _MOST_HALVES) -> Halves:
        """The halves with about the most merit for their money, from rosters not known to miss the hurdle."""
        promises, _, price = self.promises()
        order = np.argsort(-promises, kind="stable")[:_MOST_HALVED]
        halves = halves_of(self.search, self.rows["genome"][order], side, (self._keys, self._switch_keys))
        merits, costs = (
            self._merits(halves.mean, halves.variance, halves.totals),
            halves.totals[:, self.search.books.limits.stop],
        )
        by_cost = np.argsort(costs, kind="stable")
        behind = np.empty(len(costs))
        behind[by_cost] = np.maximum.accumulate(merits[by_cost]) - merits[by_cost]
        kept = np.argsort(_DOMINANCE * behind + price * costs - merits, kind="stable")[:most]
        halves = halves._replace(sources=order[halves.sources]).at(kept[behind[kept] <= MARGIN])
        if are_vetted:
            self.vet(halves.sources)
        return halves.at(self.rows["miss"][halves.sources] == 0)

    def cross(
        self, level: float, both: Sequence[Halves], room: float = 0.0, slope: Floats | None = None
    ) -> None:
        """Adds the best legal pairs of halves that have more merit than ``level``.

        With a ``slope``, the best are those that stay so the longest while the totals move along it.
        """
        search, books, (one, other) = self.search, self.search.books, both
        nobody = np.where(np.arange(one.genomes.shape[1]) < search.num_seats, EMPTY, 0).astype(np.int32)[None]
        base = books.totals(nobody)
        merits = [self._merits(half.mean, half.variance, half.totals) for half in both]
        leads = np.add.outer(*merits) + self._merits(*search.scorer.moments(nobody), base) - level
        limits = one.totals[:, None, books.limits] + other.totals[:, books.limits] + base[0, books.limits]
        slack = room - limits.max(axis=2, initial=-np.inf)
        first, second = np.nonzero((leads > -_NEARLY) & (slack >= -books.rounding))
        appeal = leads[first, second]
        if slope is not None:
            appeal = np.minimum(
                appeal / max(self._rate * slope[books.later], 1e-3 / self._dollars_per_war),
                slack[first, second] / max(slope[books.limits].max(initial=0.0), 1e-3),
            )
        order = np.argsort(-appeal, kind="stable")[: 32 * _MOST_CROSSED]
        first, second = first[order], second[order]
        keys = (one.keys[first] + other.keys[second]).tolist()
        is_new = np.array([key not in self._seen for key in keys], dtype=bool)
        # A pair that holds one man too many for the reserve list can still release one.
        over = (one.loads[first] + other.loads[second] - search.loose_rules.room[:-2]).clip(min=0).sum(axis=1)
        is_new &= over <= bool(search.scorer.pool.reserves) + 1e-9
        if len(pairs := np.flatnonzero(is_new)[:_MOST_CROSSED]):
            genomes = joined(search, one.genomes[first[pairs]], other.genomes[second[pairs]])
            is_kept = search.keeps_rules(genomes)
            self.add(np.vstack([genomes[is_kept], self._with_a_release(genomes[~is_kept])]))
            self._seen.update(keys[pair] for pair in pairs.tolist())

    def _with_a_release(self, genomes: Genomes) -> Genomes:
        """Each with one of the least valuable spare men let go, where that makes it keep the rules."""
        search, rules = self.search, self.search.loose_rules
        if not (len(genomes) and search.scorer.pool.reserves):
            return genomes[:0]
        swaps = search.swaps(genomes, search.is_spare & ~search.locked, np.array([rules.open_place]))
        values = rules.merit - self._rate * search.books.of_men[: search.num_men, search.books.later]
        swaps = swaps.at(np.argsort(values[swaps.leaving], kind="stable"))
        return swaps.at(swaps.flips.max(axis=1) < 0).make(genomes, rules, spare=search.is_spare)[0]

    def with_man(
        self, hosts: np.ndarray, worths: tuple[Floats, Floats], man: int, may_leave: Flags | bool = True
    ) -> Genomes:
        """These rosters with him put in, each in the likeliest way, and the first few in a second."""
        search = self.search
        grid = search.grid(hosts["genome"], ~search.locked & may_leave, np.array([man]))
        hopes, excess = self._hopes(grid, hosts, worths, 0.0)
        regrets = np.where(grid.is_open, excess / self._dollars_per_war - hopes, np.inf).reshape(
            len(hosts), -1
        )
        cells = (
            regrets.argsort(axis=1, kind="stable") + regrets.shape[1] * np.arange(len(hosts))[:, None]
        ).T.ravel()
        swaps = grid.at(cells[grid.is_open.ravel()[cells]])
        return swaps.make(hosts["genome"], search.loose_rules, len(hosts) + 8)[0]

    def worths(self, genomes: Genomes) -> tuple[Floats, Floats]:
        """Genomes x men: hopeful guesses at the WAR that each adds by arriving, and takes by leaving."""
        search, rules = self.search, self.search.loose_rules
        adds, takes = np.zeros((2, len(genomes), search.num_men))
        both = search.scorer.rough_worth(genomes, (_SHARE_OF_PRICES, 1.0))
        adds[:, : both.shape[2]], takes[:, : both.shape[2]] = both
        # A man in a limited seat takes less with him, and can do more once a signing has gone.
        rows, men = np.arange(len(genomes))[:, None], genomes[:, : search.num_seats]
        unused = (rules.merit[men] - rules.worth[men, np.arange(search.num_seats)]).clip(min=0)
        takes[rows, men] -= unused
        return adds, takes - search.is_free * unused.max(axis=1, keepdims=True)

    def _hopes(
        self, grid: SwapGrid, parents: np.ndarray, worths: tuple[Floats, Floats], room: float
    ) -> tuple[Floats, Floats]:
        """A guess at the merit after each swap, and the excess."""
        search, scorer, books = self.search, self.search.scorer, self.search.books
        (adds, takes), weights, of_men = (
            worths,
            np.zeros(books.of_men.shape[1]),
            books.of_men[: search.num_men],
        )
        weights[books.later : books.later + 2] = -self._rate, self._rebate
        if is_cost := scorer.problem.objective == "cost":
            weights[[books.limits.stop, books.later]] = -self._war_per_point * np.array([1, scorer.weight])
        extra = scorer.credit(scorer.event) + (self._taste if scorer.event else 0.0) * search.forms.variance
        sure = search.by_man(extra - scorer.charged_hurdles) + of_men @ weights
        arriving, leaving = (sure, sure) if is_cost else (sure + adds, sure + takes)
        hopes = grid.totals(self.merits(parents), arriving, books.of_switches @ weights, leaving)

        limits = [
            grid.totals(parents["totals"][:, limit] - room, of_men[:, limit], books.of_switches[:, limit])
            for limit in range(len(books.rows))
        ]
        if scorer.constraint:
            wants = grid.totals(self._wants(parents), -adds, np.zeros(len(books.of_switches)), -takes)
            limits.append(self._dollars_per_war * wants)
        return hopes, reduce(np.maximum, limits) if limits else np.zeros(hopes.shape)

    def _children(
        self, parents: np.ndarray, level: float, price: float, room: float, most: int, side: int | None
    ) -> Genomes:
        search, genomes = self.search, parents["genome"]
        worths = self.worths(genomes)
        arrivals = self._arrivals(worths[0][0], price)
        arrivals = arrivals if side is None else arrivals[search.sides[arrivals] != 1 - side]
        grid = search.grid(genomes, ~search.locked, arrivals, with_flips=True)
        hopes, excess = self._hopes(grid, parents, worths, room)
        cells = np.flatnonzero(grid.is_open & (hopes - price * excess >= level - MARGIN - _ROUGH_MARGIN))
        hopes, excess = hopes.ravel()[cells], excess.ravel()[cells]
        # A roster that may be the new best goes before one that only leads somewhere.
        urgency = (hopes - level).clip(0, 1) * (excess <= search.books.rounding)
        # The guess at a tender, which may be just what makes a roster fit, is not so hopeful as that at a signing.
        urgency += (
            _OPTIMISM * grid.is_among(~search.is_free, ~search.is_spare).ravel()[cells % grid.is_open[0].size]
        )
        cells = cells[np.argsort(price * (excess + PULL * np.abs(excess)) - hopes - urgency)]
        children = genomes[:0]
        for first in range(0, len(cells), 8 * most):
            swaps = grid.at(cells[first : first + 8 * most])
            keys = parents["key"][swaps.parent] + swaps.change(self._keys, self._switch_keys)
            swaps = swaps.at(np.array([key not in self._seen for key in keys.tolist()]))
            more, _ = swaps.make(genomes, search.loose_rules, most - len(children), search.is_spare)
            if 2 * len(children := np.vstack([children, more])) > most:
                break
        return children

    def _arrivals(self, adds: Floats, price: float) -> Numbers:
        """Those worth trying. A signing who cannot clear the hurdle is not, unless the club has had to take one."""
        search, books, men = self.search, self.search.books, self.search.loose_rules.by_merit
        later = search.hurdle_rate * books.of_men[: search.num_men, books.later]
        is_weak = search.is_too_weak(search.loose_rules.merit - later) & ~search.locked
        if not is_weak[self.rows["genome"][0, : search.num_seats]].any():
            men = men[~is_weak[men]]
        if len(men) <= _MOST_ARRIVALS:
            return men
        appeal = (adds - later)[men] - price * books.of_men[men, books.limits.stop]
        return men[(appeal >= np.sort(appeal)[-_MOST_ARRIVALS]) | ~search.is_free[men]]
