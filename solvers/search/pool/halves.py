"""New rosters from the halves of known ones, such as one roster's attack and another's defence.

The halves share no playing time, so their figures add up. A few dozen of each stand for thousands of rosters, of
which only the best need be seated and scored.
"""

from typing import NamedTuple

import numpy as np

from engine.assignment import linear_sum_assignment
from engine.simulation.pool import EMPTY, Floats
from solvers.scoring import Genomes
from solvers.search.local import WORTH_A_MOVE, Search
from solvers.search.swaps import Numbers

_MUST = 1e6  # outweighs any worth


class Halves(NamedTuple):
    """Halves on one side. ``sources`` are the numbers of the rosters that they come from."""

    sources: Numbers
    genomes: Genomes
    keys: Numbers
    mean: Floats
    variance: Floats
    totals: Floats
    loads: Floats

    def at(self, numbers: np.ndarray) -> "Halves":
        return Halves(*(field[numbers] for field in self))


def halves_of(search: Search, genomes: Genomes, side: int, keys: tuple[Numbers, Numbers]) -> Halves:
    """The distinct ones. Their figures are what they add to a roster of nobody."""
    rules, scorer, num_seats = search.loose_rules, search.scorer, search.num_seats
    men = np.where(search.sides[genomes[:, :num_seats]] == side, genomes[:, :num_seats], np.int32(EMPTY))
    switches = genomes[:, num_seats:] * (search.sides_of_switches == side)
    sums, sources = np.unique(keys[0][men].sum(axis=1) + switches @ keys[1], return_index=True)
    nobody = np.where(np.arange(genomes.shape[1]) < num_seats, EMPTY, 0)
    halves = np.vstack([np.hstack([men, switches])[sources], nobody]).astype(np.int32)
    mean, variance = scorer.moments(halves)
    mean = mean + scorer.total(scorer.credit(scorer.event), halves)
    # The last two rows are on the size of the roster, which stopgaps make up.
    loads = (
        rules.loads[halves[:, :num_seats], :-2].sum(axis=1)
        + halves[:, num_seats:] @ rules.switch_loads[:, :-2]
    )
    figures = (one[:-1] - one[-1] for one in (mean, variance, search.books.totals(halves), loads))
    return Halves(sources, halves[:-1], sums, *figures)


def joined(search: Search, ones: Genomes, others: Genomes, insistence: float = 1.0) -> Genomes:
    """Each pair of halves as one roster, with stopgaps where it needs them, if it can be seated.

    ``insistence`` is how much more it matters that the ``others`` keep their seats.
    """
    rules, pool, num_seats = search.loose_rules, search.scorer.pool, search.num_seats
    fewest, most = pool.rules.sizes
    stopgaps = np.flatnonzero(rules.is_stopgap[: len(pool.players)])
    num_vacant = pool.num_active_seats - most
    fillers = np.concatenate(
        [
            np.full(pool.num_active_seats - fewest, EMPTY),
            np.full(pool.num_reserve_seats, pool.open_place),
            stopgaps,
        ]
    )
    appeal = np.where(
        np.arange(len(fillers)) < num_vacant, _MUST, np.where(np.isin(fillers, stopgaps), -1e-6, 0.0)
    )
    worth, found = np.where(rules.fits, rules.worth, -np.inf), []
    for one, other in zip(ones, others, strict=True):
        men = np.append(one[:num_seats], other[:num_seats])
        real, were_in = men[men != EMPTY], np.flatnonzero(men != EMPTY) % num_seats
        # Each would rather keep the worth that he had, since that is what his half's figures rest on.
        weights = np.where(np.flatnonzero(men != EMPTY) < num_seats, 1.0, insistence)[:, None]
        stays = _MUST - weights * np.abs(worth[real] - worth[real, were_in][:, None])
        men = np.append(real, fillers)
        try:
            rows, seats = linear_sum_assignment(
                np.vstack([stays, worth[fillers] + appeal[:, None]]), maximize=True
            )
        except ValueError:  # the seats cannot all be filled
            continue
        if len(seats) == num_seats and np.count_nonzero(rows < len(real)) == len(real):
            found.append(np.append(men[rows[np.argsort(seats)]], one[num_seats:] + other[num_seats:]))
    return np.array(found, dtype=np.int32).reshape(-1, ones.shape[1])


def reseated(search: Search, genome: Genomes) -> Genomes | None:
    """The roster with one man in another slot, if that does clearly better. Claims cannot see a role fill up."""
    scorer, rules, men = search.scorer, search.loose_rules, genome[: search.num_seats]
    if not scorer.is_simulated:
        return None
    pool, workloads, is_real = scorer.pool, scorer.pool.workloads, search.sides[men] >= 0
    prices = scorer.common.moments.prices(men[None])[0]
    edges = np.append(workloads.time * (workloads.rate - prices).max(axis=1, initial=0.0), 0.0)
    used = (edges[workloads.of_pick[men * is_real]].sum(axis=2) * is_real[:, None])[:, pool.seat_slot]
    gains = np.where(rules.fits[men], used - used.diagonal()[:, None], -np.inf)
    # A seat with a better claim is wanted by others too, so for that he must gain more than its man would lose.
    is_humbler = rules.worth[men] < rules.worth[men].diagonal()[:, None]
    seats, targets = np.nonzero(
        np.where(is_humbler, gains, np.minimum(gains, gains + gains.T)) > WORTH_A_MOVE
    )
    firsts = np.unique(seats * len(men) + rules.seat_kind[targets], return_index=True)[1]
    if not len(rows := np.arange(len(firsts))):
        return None
    rest, alone = np.tile(genome, (len(rows), 1)), np.zeros((len(rows), len(genome)), dtype=np.int32)
    rest[:, : len(men)], alone[:, : len(men)] = np.where(is_real, men, EMPTY), EMPTY
    rest[rows, seats[firsts]], alone[rows, targets[firsts]] = EMPTY, men[seats[firsts]]
    options = np.vstack([genome, joined(search, rest, alone, insistence=1e3)])
    options = options[search.keeps_rules(options) | (np.arange(len(options)) == 0)]
    means = scorer.moments(options)[0]
    return options[means.argmax()] if means.max() > means[0] + WORTH_A_MOVE else None
