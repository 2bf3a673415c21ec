"""Any club's planned WAR in a few microseconds, with its men seated by assignment and not by the solver."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from engine.assignment import linear_sum_assignment
from engine.model.player import Player
from engine.model.rules import Model, Rules, is_veteran
from engine.simulation import kernels
from engine.simulation.pool import EMPTY, Pool

_CLOSED = 1e6


class DepthCharts:
    """``war`` takes the ids of the men whom a club would hold."""

    def __init__(self, players: Sequence[Player], rules: Rules, model: Model) -> None:
        has_reserves = rules.reserve_list and model == "depth"
        reserves = [player.id for player in players if has_reserves and not is_veteran(player)]
        pool = self._pool = Pool(players, rules, model, reserves)
        spare = min(pool.num_reserve_seats, (rules.reserve_list or 0) - rules.sizes[1]) if reserves else 0
        self._seat_slot = pool.seat_slot[: pool.num_active_seats + spare].copy()
        worth = np.where(pool.eligible, pool.worth.clip(min=0), 0.0)[:, self._seat_slot]
        # Where the slots have more places than a roster may fill, stand-ins close the optional ones.
        num_closed = pool.num_active_seats - rules.sizes[1]
        closing = np.tile(_CLOSED * pool.seat_optional[: len(self._seat_slot)], (num_closed, 1))
        self._worth, self._closing = (
            np.vstack([worth, closing]),
            list(range(len(worth), len(worth) + num_closed)),
        )
        self.war = cache(self._war)

    def _war(self, ids: frozenset[str]) -> float:
        pool = self._pool
        men = np.array(sorted(map(pool.index.__getitem__, ids)) + self._closing, dtype=np.intp)
        rows, seats = linear_sum_assignment(self._worth[men], maximize=True)
        worth = self._worth[men[rows], seats]
        is_seated = (worth > 0) & (worth < _CLOSED)
        if pool.model == "additive":
            return float(worth[is_seated].sum())
        roster, war = np.full((1, len(self._seat_slot)), EMPTY, dtype=np.int32), np.empty(1)
        roster[0, seats[is_seated]] = men[rows[is_seated]]
        kernels.plan_each(roster, self._seat_slot, pool.workloads, war)
        return float(war[0])

    def change(self, held: frozenset[str], moving: Iterable[str]) -> float:
        """What a club's WAR gains when these leave it or join it. A prospect changes nothing this season."""
        return self._war(held.symmetric_difference(self._pool.index.keys() & moving)) - self.war(held)
