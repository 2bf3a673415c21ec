"""The planned WAR of many similar rosters, and the mean and variance of their simulated seasons.

A *unit* is a set of roles that share no player's time with any other, such as the hitters' or the pitchers'. A
roster's figures are the sums of its units', and a search meets the same unit in many rosters. So each is worked out
once, by the simulator's own kernels, and remembered.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.jit import in_threads
from engine.simulation import kernels
from engine.simulation.pool import EMPTY, Floats, Pool, Seats
from engine.simulation.seasons import stratified_draws

_ROSTERS_PER_JOB = 64
_MOST_REMEMBERED = 500_000


@lru_cache(maxsize=16)
def random_keys(size: int) -> NDArray[np.int64]:
    """A set is known by the sum of its members' keys. The last key, which ``EMPTY`` picks, is 0."""
    return np.append(np.random.default_rng(size).integers(-(2**63), 2**63, size - 1), 0)


class _Memory:
    """Rows of figures by key."""

    def __init__(self, width: int, work_out: Callable[[Seats], Floats]) -> None:
        self._work_out, self._figures = work_out, np.empty((1024, width))
        self._rows: dict[int, int] = {}

    def recall(self, keys: NDArray[np.int64], rosters: Seats) -> Floats:
        if len(self._rows) > _MOST_REMEMBERED:
            self._rows.clear()
        rows, listed = self._rows, keys.tolist()
        if new := {key: number for number, key in enumerate(listed) if key not in rows}:
            first, end = len(rows), len(rows) + len(new)
            if end > len(self._figures):
                self._figures = np.resize(self._figures, (2 * end, self._figures.shape[1]))
            self._figures[first:end] = self._work_out(rosters[list(new.values())])
            rows.update(zip(new, range(first, end), strict=True))
        return self._figures[[rows[key] for key in listed]]


class _Unit:
    def __init__(self, pool: Pool, roles: list[int], draws: Callable[[], kernels.Draws]) -> None:
        self.roles, self._seat_slot, self._draws, whole = roles, pool.seat_slot, draws, pool.workloads
        rate = np.ascontiguousarray(whole.rate[:, roles])
        plays = np.append(rate.any(axis=1), False)
        self._workloads = whole._replace(
            of_pick=np.where(plays[whole.of_pick], whole.of_pick, np.int32(EMPTY)),
            rate=rate,
            top_rate=rate.max(axis=1),
            supply=whole.supply[roles],
            call_ups=whole.call_ups[plays[whole.call_ups]],
        )
        # An open or empty seat picks a row of zeros.
        self._keys = np.pad(random_keys(len(plays))[self._workloads.of_pick].sum(axis=2), ((0, 1), (0, 0)))
        self.planned, self.played = _Memory(1, self._plan), _Memory(2, self._play)
        self.prices = _Memory(len(roles), self._price)

    def keys(self, rosters: Seats) -> NDArray[np.int64]:
        return self._keys.take(rosters * self._keys.shape[1] + self._seat_slot).sum(axis=1)

    def _plan(self, rosters: Seats) -> Floats:
        kernels.plan_each(rosters, self._seat_slot, self._workloads, war := np.empty(len(rosters)))
        return war[:, None]

    def _play(self, rosters: Seats) -> Floats:
        draws = self._draws()

        def play(first: int) -> Floats:
            some = rosters[first : first + _ROSTERS_PER_JOB]
            war = np.empty((len(some), draws.shape[2]), dtype=np.float32)
            kernels.play_each(some, self._seat_slot, self._workloads, draws, war)
            mean = war.mean(axis=1, dtype=float)
            war -= mean[:, None].astype(np.float32)
            return np.column_stack([mean, np.square(war, out=war).mean(axis=1)])

        return np.vstack(in_threads(play, range(0, len(rosters), _ROSTERS_PER_JOB)))

    def _price(self, rosters: Seats) -> Floats:
        return np.array([kernels.role_prices(seats, self._seat_slot, self._workloads) for seats in rosters])


def _units(rate: Floats) -> list[list[int]]:
    is_linked = (rate.T > 0) @ (rate > 0)
    for _ in range(len(is_linked).bit_length()):
        is_linked = is_linked @ is_linked
    return [np.flatnonzero(row).tolist() for row in np.unique(is_linked, axis=0) if row.any()]


class Moments:
    """For the rosters of one pool under ``depth``, all played on the same draws."""

    def __init__(self, pool: Pool, seed: int) -> None:
        self._pool, self._seed = pool, seed
        self._units = [_Unit(pool, roles, lambda: self.draws) for roles in _units(pool.workloads.rate)]

    @cached_property
    def draws(self) -> kernels.Draws:
        return stratified_draws(self._pool, self._seed)

    @property
    def units(self) -> list[list[int]]:
        return [unit.roles for unit in self._units]

    def planned(self, rosters: Seats) -> Floats:
        parts = (unit.planned.recall(unit.keys(rosters), rosters)[:, 0] for unit in self._units)
        return sum(parts, np.zeros(len(rosters)))

    def played(self, rosters: Seats) -> tuple[Floats, Floats]:
        """The mean and the variance of each roster's WAR."""
        parts = (unit.played.recall(unit.keys(rosters), rosters) for unit in self._units)
        mean, variance = sum(parts, np.zeros((len(rosters), 2))).T
        return mean, variance

    def replayed(self, rosters: Seats, times: int) -> tuple[Floats, Floats]:
        """Repeats x rosters: the means and the variances, each time with the men's draws paired anew."""
        pool, draws, rng = self._pool, self.draws.copy(), np.random.default_rng(self._seed)
        rosters, sides = np.ascontiguousarray(rosters), np.isin(pool.owner, rosters).nonzero()[0]
        war = np.empty((times, len(rosters), draws.shape[2]), dtype=np.float32)
        for seasons in war:
            draws[sides] = rng.permuted(draws[sides], axis=2)
            kernels.play_each(rosters, pool.seat_slot, pool.workloads, draws, seasons)
        return war.mean(axis=2, dtype=float), war.var(axis=2, dtype=float)

    def prices(self, rosters: Seats) -> Floats:
        """Rosters x roles: the planned WAR that a newcomer displaces with each unit of time that he takes."""
        prices = np.zeros((len(rosters), len(self._pool.workloads.supply)))
        for unit in self._units:
            prices[:, unit.roles] = unit.prices.recall(unit.keys(rosters), rosters)
        return prices
