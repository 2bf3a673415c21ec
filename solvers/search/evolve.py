"""A genetic search with DEAP. Every individual is a legal roster, and the leaders also climb by swaps."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from deap import algorithms, base, tools

from engine.assignment import linear_sum_assignment
from engine.progress import report
from engine.simulation.pool import EMPTY
from solvers.prepared import PreparedProblem, SolverResult, fresh_seed
from solvers.scoring import Genomes
from solvers.search import moves
from solvers.search.confirmation import conclude
from solvers.search.local import Search, identities
from solvers.search.pool import COLD, RosterPool

_POPULATION = 48
_OFFSPRING = 192
_CROSSOVER = 0.35
_PATIENCE = 20
_MAX_GENERATIONS = 400
_MUST = 1e6  # outweighs any worth and any price
_PRICES_OF_MONEY = (0.0, *np.geomspace(1, 40, 24), 1e4)  # WAR for the dearest salary

_GLOBAL_RANDOM = threading.Lock()


class _Fitness(base.Fitness):
    weights = (1.0, 1.0)


class Individual:
    __slots__ = ("fitness", "genome")

    def __init__(self, genome: Genomes, fitness: Any = None) -> None:
        self.genome, self.fitness = genome, fitness


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """DEAP draws from the global generator, which is the caller's to keep."""
    with _GLOBAL_RANDOM:
        state = random.getstate()
        random.seed(seed)
        try:
            yield
        finally:
            random.setstate(state)


def founders(search: Search) -> list[Genomes]:
    """The seats filled for worth less price, at dearer and dearer money. Failing those, any legal roster."""
    prepared, rules = search.prepared, search.rules
    forms, pool, problem = search.forms, search.scorer.pool, prepared.problem
    num_players, num_seats = len(pool.players), rules.fits.shape[1]
    prices = forms.costs[0].items[:num_players, None] / forms.money_unit
    kept = -forms.future_cost_of_cuts.items[:num_players] / problem.finances.dollars_per_win
    appeal = (_MUST * rules.locked[:num_players] + kept)[:, None] + rules.worth[:num_players]
    worth = np.where(rules.fits[:num_players], appeal, -np.inf)

    # The seats that no player fills: vacancies on the active roster, then open places among the reserves.
    fewest, most = problem.rules.sizes
    blanks = np.repeat([EMPTY, pool.open_place], [pool.num_active_seats - fewest, pool.num_reserve_seats])
    vacancies = np.where(rules.fits[blanks], 0, -np.inf)
    vacancies[: pool.num_active_seats - most] += _MUST
    vacancies[pool.num_active_seats - fewest + (problem.rules.reserve_list or most) - most :] += _MUST
    found = []
    for war_per_unit in _PRICES_OF_MONEY:
        try:
            rows, seats = linear_sum_assignment(
                np.vstack([worth - war_per_unit * prices, vacancies]), maximize=True
            )
        except ValueError:  # the seats cannot all be filled
            return []
        genome = np.zeros(num_seats + len(rules.may_switch), dtype=np.int32)
        genome[seats] = np.append(np.arange(num_players), blanks)[rows]
        if len(seats) == num_seats and problem.at_stake:
            moves.repair(genome, EMPTY, rules, search.state)
        if len(seats) == num_seats and prepared.allows(genome):
            found.append(genome)
    point = None if found else prepared.any_legal()
    return [prepared.genome(point)] if point else found


class Breeder:
    """Makes legal children with DEAP's variation, and remembers which rosters it has met."""

    def __init__(self, search: Search) -> None:
        self._search, self._seen = search, set[bytes]()
        self._toolbox = base.Toolbox()
        self._toolbox.register("mutate", lambda one: (self._child(one, one),))
        self._toolbox.register("mate", lambda one, other: (self._child(one, other), other))
        self._toolbox.register("clone", lambda one: one)  # the operators make new individuals

    def _child(self, one: Individual, other: Individual) -> Individual:
        search = self._search
        return Individual(moves.vary(one.genome, other.genome, search.rules, search.state), _Fitness())

    def offspring(self, parents: list[Individual]) -> list[Genomes]:
        crossover = _CROSSOVER if len(parents) > 1 else 0.0
        children = algorithms.varOr(parents, self._toolbox, _OFFSPRING, crossover, 1 - crossover)
        return [child.genome for child in children]

    def unmet(self, genomes: Genomes) -> Genomes:
        """Those not met before: without this, clones of the leader take over."""
        rows = {key: row for row, key in enumerate(identities(genomes, self._search.num_seats).tolist())}
        new = [row for key, row in rows.items() if key not in self._seen]
        self._seen.update(rows)
        return genomes[new]


def _evolve(search: Search) -> Genomes | None:
    prepared, breeder = search.prepared, Breeder(search)
    if not (first := founders(search)):
        return None

    def scored(genomes: Genomes) -> list[Individual]:
        genomes = breeder.unmet(genomes)
        fitness = search.fitness(genomes, _POPULATION // 2).tolist()
        return [Individual(genome, _Fitness(values)) for genome, values in zip(genomes, fitness, strict=True)]

    first.insert(0, search.climb(search.ranked(np.array(first))[0][0]))
    population, stale, leader = scored(np.array(first)), 0, None
    with seeded(fresh_seed(prepared.seed, 5)):
        for generation in range(_MAX_GENERATIONS):
            # One survivor for each set of signings, or variants of the leader's bench crowd out the rest.
            ranking = tools.selBest(population, len(population), fit_attr="fitness.wvalues")
            survivors = search.distinct(np.array([one.genome for one in ranking]))[:_POPULATION]
            population = [ranking[row] for row in survivors]
            stale = stale + 1 if population[0] is leader else 0
            leader = population[0]
            if stale >= _PATIENCE or prepared.clock.has_run_out:
                break
            report(f"Evolving rosters, generation {generation + 1}")
            genomes = breeder.offspring(population)
            if stale >= 2:  # a rival may trail only for want of the right bench
                genomes.append(search.climb(population[min(stale - 2, len(population) - 1)].genome))
            if stale == _PATIENCE // 4:  # variation seldom gives up several signings and tenders for one star
                pool = RosterPool(search, np.array([one.genome for one in population]))
                if (best := pool.improve(COLD)) is not None:
                    genomes.append(pool.rows["genome"][best])
            population += scored(np.array(genomes))
    return np.array([one.genome for one in population])


def solve_by_evolution(prepared: PreparedProblem) -> SolverResult | None:
    search = Search(prepared)
    return conclude("evolve", search, lambda: _evolve(search))
