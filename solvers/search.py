"""What the two searching solvers share: climbing by swaps, and confirming finalists on fresh draws."""

import math
from collections.abc import Callable

import numpy as np

from engine.evaluation import evaluate
from engine.pool import EMPTY, Floats
from engine.progress import report
from engine.simulation import simulate_roster
from solvers import moves
from solvers.scoring import Genomes
from solvers.task import Found, Task, fresh_seed
from solvers.terms import Linear

_NUM_FINALISTS = 3
_CLOSE = 0.003  # the curves' error in a difference of odds
_CONFIRMING_SEASONS = 65_536
_PAIRED_SEASONS = 16_384
_MANY_ERRORS = 0.2  # WAR: a signing that clears such a hurdle gains about ten standard errors
_ROUNDS = 4
# Simulation reorders rosters by less than this much planned WAR, so worse swaps are not simulated.
_REACH = 0.75
_MOST_SIMULATED = 192
_BROOD = 768
_NUM_PARENTS = 12


def _board(task: Task) -> moves.Board:
    pool, terms, (fewest, most) = task.workspace.pool, task.terms, task.problem.rules.sizes
    num_players = len(pool.players)
    size = Linear((np.arange(terms.num_items) < num_players).astype(float))
    rows = (*task.rows, size.plus(-most), (-1.0 * size).plus(fewest))
    scales = np.array([np.abs(row.items).max() or 1.0 for row in rows])
    loads = np.array([row.items for row in rows]).T / scales
    open_slots = pool.eligible & (terms.upper[:num_players, None] > 0)
    merit = np.append(np.where(open_slots, pool.worth, -np.inf).max(axis=1), 0.0)
    by_merit = np.argsort(-merit, kind="stable")[: np.isfinite(merit).sum()]
    return moves.Board(
        np.ascontiguousarray(np.vstack([open_slots[:, pool.seat_slot], pool.seat_optional])),
        np.ascontiguousarray(np.vstack([pool.worth[:, pool.seat_slot], np.zeros(len(pool.seat_slot))])),
        merit,
        np.where(by_merit == num_players, EMPTY, by_merit),
        np.append(terms.lower[:num_players] > 0, False),
        np.ascontiguousarray(np.vstack([loads[:num_players], np.zeros(len(rows))])),
        np.array(loads[num_players:], order="C"),
        terms.upper[num_players:] > 0,
        -np.array([row.constant for row in rows]) / scales,
    )


def identities(genomes: Genomes, num_seats: int) -> np.ndarray:
    """One comparable value for each genome, the same however its players are seated."""
    keys = np.hstack([np.sort(genomes[:, :num_seats], axis=1), genomes[:, num_seats:]])
    return keys.view(f"V{keys.itemsize * keys.shape[1]}").ravel()


class Search:
    """Ranks genomes first by how far they fall short of ``least_chance``, then by score."""

    def __init__(self, task: Task) -> None:
        self.task, self.scorer, self.board = task, task.scorer, _board(task)
        self.least_chance = task.problem.min_probability or 0.0
        self.state = np.array([fresh_seed(task.seed, 4)], dtype=np.uint64)
        pool = task.workspace.pool
        self._num_seats = len(pool.seat_slot)
        shape = (self._num_seats * (len(pool.players) + 1), self._num_seats + len(task.problem.trades))
        self._scratch = np.empty(shape, dtype=np.int32)

    def fitness(self, genomes: Genomes) -> Floats:
        """Genomes x (minus the shortfall, rank)."""
        scores = self.scorer(genomes)
        return np.column_stack([np.minimum(scores.chance - self.least_chance, 0.0), scores.rank])

    def ranked(self, genomes: Genomes) -> tuple[Genomes, Floats]:
        fitness = self.fitness(genomes)
        order = np.lexsort((-fitness[:, 1], -fitness[:, 0]))
        return genomes[order], fitness[order]

    def _neighbours(self, genome: Genomes) -> Genomes:
        return self._scratch[: moves.neighbours(genome, self.board, self._scratch)]

    def _best_of(self, known: Genomes, options: Genomes) -> tuple[Genomes, bool]:
        """Ranks options with the known genomes, best first. Says whether one beats the first of those."""
        scorer, terms = self.scorer, self.task.terms
        options = np.vstack([known, options])
        _, firsts = np.unique(identities(options, self._num_seats), return_index=True)
        options = options[np.sort(firsts)]
        if scorer.is_simulated:
            war = scorer.planned_war(options) - scorer.total(terms.hurdles, options)
            war -= scorer.total(terms.future, options) / self.task.problem.finances.dollars_per_win
            if self.task.problem.objective == "cost":  # only a cheaper roster can help a good enough one
                war -= 1e3 * (scorer.total(terms.thrift, options) < scorer.total(terms.thrift, options[:1]))
            kept = np.argsort(-war[1:], kind="stable")[:_MOST_SIMULATED] + 1
            options = options[[0, *kept[war[kept] > war[0] - _REACH]]]
        fitness = self.fitness(options)
        fitness[0, 1] += 1e-7 if scorer.is_simulated else 1e-11  # the noise of float32 sums, or float64 ones
        order = np.lexsort((-fitness[:, 1], -fitness[:, 0]))
        return options[order], bool(order[0])

    def climb(self, genome: Genomes) -> Genomes:
        """Takes the best swap until none helps."""
        improved = True
        while improved and not self.task.clock.has_run_out:
            (genome, *_), improved = self._best_of(genome[None], self._neighbours(genome))
        return genome

    def shake(self, leaders: Genomes, patience: int) -> Genomes:
        """Tries larger moves on the leaders, such as a trade or one star for two regulars, while they help."""
        children, stale = np.empty((_BROOD, leaders.shape[1]), dtype=np.int32), 0
        while stale < patience and not self.task.clock.has_run_out:
            moves.brood(leaders, self.board, self.state, children)
            options, improved = self._best_of(leaders, children)
            leaders, stale = options[:_NUM_PARENTS], 0 if improved else stale + 1
            if improved:
                leaders = np.vstack([self.climb(leaders[0]), leaders])
        return leaders

    def conclude(self, find: Callable[[], Genomes | None]) -> Found | None:
        """The best of the genomes that ``find`` gives, once it has stood up on draws that it was not chosen on."""
        for _ in range(_ROUNDS):
            if (genomes := find()) is None:
                return None
            genomes, fitness = self.ranked(genomes)
            if not (self.scorer.is_simulated or self.task.problem.league) or not self.task.is_thorough:
                return Found(genomes[0]) if fitness[0, 0] == 0 else None
            winner, shortfall = self._confirm(self._finalists(genomes, fitness))
            if shortfall <= 0:
                return Found(winner)
            if fitness[0, 0] < 0:
                break
            # The search's draws flattered the winner, so the next search must clear a higher bar.
            self.least_chance = float(self.scorer(winner[None]).chance[0]) + shortfall + 1e-3
        return None

    def _finalists(self, genomes: Genomes, fitness: Floats) -> list[Genomes]:
        """The leaders that differ in whom they sign, and that the full league might put first."""
        by_decisions: dict[object, Genomes] = {}
        is_close = (fitness[:, 1] > fitness[0, 1] - _CLOSE) | (self.scorer.event is None)
        for genome in genomes[is_close & (fitness[:, 0] >= fitness[0, 0])]:
            roster = self.task.roster(genome)
            by_decisions.setdefault((frozenset(roster.signings), roster.trades), genome)
            if len(by_decisions) == _NUM_FINALISTS:
                break
        return [self._without_idle_signings(genome) for genome in by_decisions.values()]

    def _confirm(self, finalists: list[Genomes]) -> tuple[Genomes, float]:
        """The winner in the full league, where a signing also weakens a rival, and its shortfall of chance."""
        task, scorer = self.task, self.scorer
        if not scorer.constraint and (
            len(finalists) == 1 or not task.problem.league or task.clock.has_run_out
        ):
            return finalists[0], 0.0
        report("Confirming the finalists on fresh draws")
        genomes = np.array(finalists)
        rank, shortfall = scorer(genomes).rank, np.zeros(len(genomes))
        for row, genome in enumerate(genomes):
            seed = fresh_seed(task.seed, 2)
            outlook = evaluate(task.problem, task.roster(genome), num_seasons=_CONFIRMING_SEASONS, seed=seed)
            if scorer.event:
                one = genome[None]
                (searched,) = scorer.chances(one, scorer.planned_war(one), [(scorer.event, np.zeros(1))])
                confirmed = outlook.chance_of(scorer.event)
                # Counts of a rare or near-certain event are too coarse to overrule the smooth curve.
                if min(searched[0], 1 - searched[0]) > 0.02:
                    rank[row] += confirmed.value - searched[0]
            if scorer.constraint and task.problem.min_probability:
                confirmed = outlook.chance_of(scorer.constraint)
                # The margin keeps the reported figure, which has draws of its own, above the minimum.
                shortfall[row] = max(
                    task.problem.min_probability + 2.5 * confirmed.error - confirmed.value, 0
                )
        winner = np.lexsort((-rank, shortfall))[0]
        return genomes[winner], float(shortfall[winner])

    def _without_idle_signings(self, genome: Genomes) -> Genomes:
        """Drops each optional signing whose paired gain is within one standard error of zero."""
        task, scorer = self.task, self.scorer
        if not (scorer.is_simulated and scorer.event) or task.problem.hurdle >= _MANY_ERRORS:
            return genome
        curve, signed = task.workspace.seasons.curve(task.terms, scorer.event), task.terms.signings

        def seasons(genome: Genomes) -> Floats:
            roster, rules, seed = task.roster(genome), task.problem.rules, fresh_seed(task.seed, 3)
            war = simulate_roster(roster, rules, "depth", num_seasons=_PAIRED_SEASONS, seed=seed)
            return curve.by_season(war) - task.weight * scorer.total(task.terms.future, genome[None])[0]

        with_all, options = seasons(genome), self._neighbours(genome)
        options = options[scorer.total(signed, options) < scorer.total(signed, genome[None])[0]]
        for player in task.roster(genome).signings:
            without = options[(options[:, : self._num_seats] != task.terms.index[player.id]).all(axis=1)]
            if len(without):
                without, fitness = self.ranked(without)
                gain = with_all - seasons(without[0])
                if fitness[0, 0] == 0 and gain.mean() <= gain.std() / math.sqrt(len(gain)):
                    return self._without_idle_signings(without[0])
        return genome
