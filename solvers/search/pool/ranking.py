"""Rosters that are scored on common draws, and how they rank.

A roster's *merit* is its score as WAR, and its *promise* is that less a price on the money by which it exceeds the
tightest limit. No legal roster has more merit than promise.
"""

import math

import numpy as np

from engine.simulation.moments import random_keys
from engine.simulation.pool import EMPTY, Floats
from solvers.scoring import Genomes
from solvers.search.local import Search
from solvers.search.moves import Flags
from solvers.search.swaps import Numbers

MARGIN = 0.1  # WAR: by about this much worths fail to add up
PULL = 0.3  # toward the limit, as a share of the price of money
_MISS_PENALTY = 4.0
_PRICES = np.append(0.0, np.geomspace(0.02, 50, 80))  # of money, as multiples of the market's


class RankedRosters:
    """``rows`` has a record for each roster. A roster keeps every rule, except perhaps those on money and chance."""

    def __init__(self, search: Search, genomes: Genomes) -> None:
        self.search, self._seen = search, set[int]()
        num_genes, num_men = genomes.shape[1], search.num_men
        keys = random_keys(num_men + num_genes - search.num_seats)
        self._switch_keys, self._keys = keys[:-num_men], keys[-num_men:].copy()
        self._keys[search.loose_rules.is_stopgap] = self._keys[-2] + 1
        self._keys[len(search.forms.index) :] = 0
        fields = ("mean", "variance", "field_rank", "chance", "miss", "least_unspent", "candidate_adds")
        self.rows = np.empty(
            0,
            [
                ("genome", np.int32, num_genes),
                ("totals", float, search.books.of_men.shape[1]),
                *((name, float) for name in fields),
                ("key", np.int64),
                ("signings", np.int64),
                ("is_vetted", bool),
                ("is_expanded", bool),
            ],
        )
        self._taste, self._rate, self._rebate, self._slope = 0.0, 0.0, 0.0, 1.0
        self.add(genomes)

    def add(self, genomes: Genomes, is_reseated: bool = False) -> None:
        """Scores those that have a new set of men, or that may have seated a known set better."""
        search = self.search
        men, switches = np.hsplit(genomes, [search.num_seats])
        keys = self._keys[men].sum(axis=1) + switches @ self._switch_keys
        new = list(range(len(keys))) if is_reseated else self._unseen(keys)
        self._seen.update(keys[new].tolist())
        rows = np.zeros(len(new), self.rows.dtype)
        rows["genome"], rows["key"], rows["totals"] = (
            genomes[new],
            keys[new],
            search.books.totals(genomes[new]),
        )
        rows["signings"] = (self._keys * search.is_free)[men[new]].sum(axis=1)
        rows["mean"], rows["variance"], _, rows["field_rank"], rows["chance"] = search.scorer.on_field(
            genomes[new]
        )
        rows["is_vetted"], rows["least_unspent"], rows["candidate_adds"] = (
            not search.has_hurdle,
            np.inf,
            np.inf,
        )
        whole = f"V{rows.itemsize}"  # copying field by field is ten times slower
        self.rows = np.concatenate([self.rows.view(whole), rows.view(whole)]).view(rows.dtype)

    def _unseen(self, keys: Numbers) -> list[int]:
        firsts = dict(zip(reversed(keys.tolist()), range(len(keys) - 1, -1, -1), strict=True))
        return sorted(number for key, number in firsts.items() if key not in self._seen)

    def reprice(self, money: Floats) -> None:
        """Changes the books' row for the man who is being priced, whom every roster has."""
        man = self.search.candidate
        self.rows["totals"] += money - self.search.books.of_men[man]
        self.search = self.search.pricing(man, money)

    def vet(self, numbers: Numbers) -> None:
        """Checks the hurdle, which is costly. The roster that mends a miss joins the pool."""
        rows = self.rows
        if len(numbers := numbers[~rows["is_vetted"][numbers]]):
            misses, mended, *figures = self.search.vet(rows["genome"][numbers])
            rows["miss"][numbers], rows["least_unspent"][numbers], rows["candidate_adds"][numbers] = figures
            rows["is_vetted"][numbers] = True
            if misses.any():
                mended = mended[misses > 0]
                self.add(mended[self.search.keeps_rules(mended)])

    def _misses(self, numbers: Numbers | slice, totals: Floats) -> Floats:
        """By how much each of these rosters is known to miss the hurdle, if these are its totals."""
        search, misses = self.search, self.rows["miss"][numbers]
        if search.candidate == EMPTY or not search.has_hurdle:
            return misses
        adds = self.rows["candidate_adds"][numbers] - search.hurdle_rate * search.books.future(totals)
        return np.maximum(misses, search.prepared.problem.hurdle - 1e-4 - adds)

    def ranks(self, numbers: Numbers | slice, totals: Floats) -> Floats:
        """Their scores with ties broken, or minus infinity where one is known to miss the hurdle or the chance."""
        ranks = self.rows["field_rank"][numbers] - self.search.scorer.charges(totals)[1]
        has_chance = self.rows["chance"][numbers] >= self.search.least_chance - 1e-7
        return np.where(has_chance & (self._misses(numbers, totals) <= 0), ranks, -np.inf)

    def fits(self, numbers: Numbers | slice, totals: Floats, room: float = 0.0) -> Flags:
        """Whether they keep the money rules, and leave too little to do without a signing of little use."""
        books = self.search.books
        is_legal = books.excess(totals) <= room + books.rounding
        return is_legal & (books.unspent(totals) + room < self.rows["least_unspent"][numbers])

    def best(self, room: float = 0.0, least: float = -math.inf) -> int | None:
        """The number of the best roster that is legal with this many dollars more, if it ranks above ``least``."""
        while True:
            rows = self.rows
            ranks = self.ranks(slice(None), rows["totals"])
            ranks[~self.fits(slice(None), rows["totals"], room)] = -np.inf
            if not len(rows) or ranks[first := int(ranks.argmax())] <= least:
                return None
            if rows["is_vetted"][first]:
                return first
            leaders = np.argsort(-ranks, kind="stable")[:8]
            self.vet(leaders[ranks[leaders] > -np.inf])

    def aim(self, mean: float, variance: float) -> None:
        """Makes merit the tangent of the score at a roster of this strength."""
        search, scorer = self.search, self.search.scorer
        problem, event = scorer.problem, scorer.event or scorer.constraint
        self._slope, self._taste = scorer.tangent(event, mean, variance) if event else (1.0, 0.0)
        if scorer.event:
            self._rate, self._rebate = search.rates(self._slope)
        elif problem.objective == "wins":
            self._rate = scorer.weight / problem.remaining

    def merits(self, rows: np.ndarray) -> Floats:
        scorer, books, totals = self.search.scorer, self.search.books, rows["totals"]
        if scorer.event is None:
            return (rows["field_rank"] - scorer.charges(totals)[1]) * self._war_per_point
        hurdles = scorer.total(scorer.charged_hurdles, rows["genome"])
        tax = books.future(totals) - totals[:, books.later]
        return self._merits(rows["mean"] - hurdles, rows["variance"], totals) - self._rate * tax

    def _merits(self, mean: Floats, variance: Floats, totals: Floats) -> Floats:
        """The part that is a sum over the men."""
        books = self.search.books
        money = self._rate * totals[:, books.later] - self._rebate * books.future_of_cuts(totals)
        return mean + self._taste * variance - money

    @property
    def _war_per_point(self) -> float:
        """Where the objective is not a chance."""
        problem = self.search.scorer.problem
        return (
            1 / problem.remaining / (problem.finances.dollars_per_win if problem.objective == "cost" else 1.0)
        )

    @property
    def _dollars_per_war(self) -> float:
        problem = self.search.scorer.problem
        return problem.finances.dollars_per_win * problem.remaining

    def _wants(self, rows: np.ndarray) -> Floats:
        """The WAR that each roster lacks for the least chance."""
        if self.search.scorer.constraint is None:
            return np.full(len(rows), -np.inf)
        return (self.search.least_chance - rows["chance"]) / max(self._slope, 1e-4)

    def _excess(self, totals: Floats, wants: Floats, room: float) -> Floats:
        """A want of chance counts as the money that would buy it."""
        books = self.search.books
        if not books.rows and self.search.scorer.constraint:
            return self._dollars_per_war * wants
        return np.maximum(books.excess(totals) - room, self._dollars_per_war * wants)

    def _price_of_money(self, merits: Floats, excess: Floats) -> float:
        """In WAR for a dollar: the one at which the most that any roster promises is least."""
        if not self.rows["is_expanded"].any() and excess.max() <= 0:
            return 1 / self._dollars_per_war
        order = np.argsort(excess)
        front = order[merits[order] >= np.maximum.accumulate(merits[order])]
        prices = _PRICES / self._dollars_per_war
        return float(prices[(merits[front] - prices[:, None] * excess[front]).max(axis=1).argmin()])

    def promises(self, room: float = 0.0) -> tuple[Floats, Floats, float]:
        """Each roster's promise and excess, and the price of money."""
        rows = self.rows
        merits = self.merits(rows) - _MISS_PENALTY * self._misses(slice(None), rows["totals"]).clip(min=0)
        excess = self._excess(rows["totals"], self._wants(rows), room)
        price = self._price_of_money(merits, excess)
        return merits - price * excess, excess, price

    def leaders(self, level: float, room: float = 0.0) -> Numbers:
        """The numbers of the rosters that promise about ``level`` or more, the best and the nearest to the limit first.

        Of those that make the same signings for the same money, only the best counts.
        """
        promises, excess, price = self.promises(room)
        hopeful = np.flatnonzero(promises >= level - MARGIN)
        hopeful = hopeful[np.argsort((PULL * price * np.abs(excess) - promises)[hopeful], kind="stable")]
        rows, books = self.rows, self.search.books
        kinds = rows["signings"][hopeful] + (
            books.before_tax(rows["totals"])[hopeful] / books.rounding / 1e3
        ).round().astype(np.int64)
        return hopeful[np.sort(np.unique(kinds, return_index=True)[1])]
