"""The Pyomo model of what every question about a pool shares: slots and playing time.

    pick[id]            1 if the player has a seat
    switch[n]           1 if the plan makes another choice, such as a trade
    amount[n]           a sum of money that follows from those
    use[id, slot]       1 if he is used as in that slot, where slots with different limits are open to him
    fill[n, slot]       how many of the nth group fill the slot; a group shares its open slots, so this is an assignment
    filled[slot]        how many are in the slot
    size                how many are on the active roster
    time[id, n, role]   the share of the time of his nth workload that is planned in the role
    call_up[role]       the same for typical call-ups

Money, objectives and cuts change from solve to solve. ``Program`` adds them as arrays, and ``whole_model`` as rows.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pyomo.core import Any as AnyIndex
from pyomo.core import Binary, ConcreteModel, Constraint, NonNegativeReals, Var
from pyomo.core.expr import LinearExpression, MonomialTermExpression

from engine.simulation.pool import EMPTY, Pool
from solvers.forms.choices import Layout


@dataclass
class Formulation:
    """The model, and what is needed to read a roster and its WAR from its variables."""

    model: Any
    war: list[tuple[Any, float]] = field(default_factory=list)
    groups: dict[tuple[int, ...], list[tuple[int, Any]]] = field(default_factory=lambda: defaultdict(list))
    demand: dict[int, list[tuple[Any, float]]] = field(default_factory=lambda: defaultdict(list))  # by role

    @property
    def items(self) -> list[Any]:
        """The variables of a linear form's items, in order."""
        return [*self.model.pick.values(), *self.model.switch.values(), *self.model.amount.values()]


def weighted_sum(terms: Iterable[tuple[Any, float]]) -> Any:
    return LinearExpression([MonomialTermExpression((factor, variable)) for variable, factor in terms])


def formulate(pool: Pool, layout: Layout) -> Formulation:
    model, roles = ConcreteModel(name="hotstove"), pool.rules.roles
    model.pick = Var(list(pool.index), domain=Binary)
    model.switch = Var(range(layout.num_binaries - len(pool.players)), domain=Binary)
    model.amount = Var(range(layout.num_amounts), domain=NonNegativeReals)
    model.use = Var(AnyIndex, dense=False, domain=Binary)
    model.time, model.call_up = (Var(AnyIndex, dense=False, bounds=(0, 1)) for _ in range(2))
    model.one_use, model.own_time, model.supply = (Constraint(AnyIndex) for _ in range(3))
    formulation, names = Formulation(model), _slot_names(pool)

    demand = formulation.demand
    for player, ((id_, pick), uses) in enumerate(zip(model.pick.items(), _uses(pool), strict=True)):
        chosen = [pick] if len(uses) == 1 else [model.use[id_, names[slots[0]]] for slots in uses.values()]
        if len(uses) != 1:
            model.one_use[id_] = weighted_sum([(pick, -1), *((use, 1) for use in chosen)]) == 0
        # Workloads that differ only in their length share their time variables.
        alike: dict[object, list[tuple[Any, int]]] = defaultdict(list)
        for use, (workloads, slots) in zip(chosen, uses.items(), strict=True):
            formulation.groups[tuple(slots)].append((player, use))
            for workload in workloads:
                alike[pool.workloads.side[workload], pool.workloads.rate[workload].tobytes()].append(
                    (use, workload)
                )
        for number, variants in enumerate(alike.values(), 1):
            _plan_time(formulation, pool, (id_, number), variants)
        if pool.model == "additive":
            formulation.war.append((pick, float(pool.war[player])))
    for offer in pool.call_ups:
        demand[roles.index(offer)].append((share := model.call_up[offer.name], offer.call_up_time))
        formulation.war.append((share, offer.call_up_rate * offer.call_up_time))
    for role, terms in demand.items():
        model.supply[roles[role].name] = weighted_sum(terms) <= float(pool.workloads.supply[role])
    _fill_slots(formulation, pool)
    return formulation


def _slot_names(pool: Pool) -> list[str]:
    return [*(slot.name for slot in pool.rules.slots), "(reserves)"]


def _uses(pool: Pool) -> list[dict[tuple[int, ...], list[int]]]:
    """For each player, his open slots by the workloads that he would have in them."""
    uses: list[dict[tuple[int, ...], list[int]]] = [defaultdict(list) for _ in pool.players]
    players, slots = np.nonzero(pool.eligible)
    workloads = (
        pool.workloads.of_pick[players, slots].tolist() if pool.model == "depth" else [[]] * len(players)
    )
    for player, slot, both in zip(players.tolist(), slots.tolist(), workloads, strict=True):
        uses[player][tuple(workload for workload in both if workload != EMPTY)].append(slot)
    return uses


def _plan_time(
    formulation: Formulation, pool: Pool, key: tuple[str, int], workloads: list[tuple[Any, int]]
) -> None:
    model, times = (
        formulation.model,
        [(use, float(pool.workloads.time[workload])) for use, workload in workloads],
    )
    time = max(length for _, length in times)
    shares = []
    for role, rate in enumerate(pool.workloads.rate[workloads[0][1]].tolist()):
        if rate > 0:
            share = model.time[*key, pool.rules.roles[role].name]
            shares.append((share, 1.0))
            formulation.demand[role].append((share, time))
            formulation.war.append((share, rate * time))
    if shares:
        model.own_time[key] = weighted_sum([*shares, *((use, -length / time) for use, length in times)]) <= 0


def _fill_slots(formulation: Formulation, pool: Pool) -> None:
    model, names = formulation.model, _slot_names(pool)
    ranges = {slot.name: (slot.required, slot.count) for slot in pool.rules.slots}
    model.filled, model.size = Var(list(ranges), bounds=ranges), Var(bounds=pool.rules.sizes)
    shared = {slots: tuple(names[slot] for slot in slots) for slots in formulation.groups if len(slots) != 1}
    model.fill = Var(
        [(number, name) for number, key in enumerate(shared.values()) for name in key], bounds=(0, None)
    )
    unused = iter(model.fill.values())
    model.assignment, model.slot = Constraint(AnyIndex), Constraint(AnyIndex)
    filling = [[(filled, -1.0)] for filled in model.filled.values()]
    if pool.reserves:
        model.reserves = Var(bounds=(0, pool.num_reserve_seats))
        filling.append([(model.reserves, -1.0)])
    for open_slots, members in formulation.groups.items():
        supply = [(use, 1.0) for _, use in members]
        if len(open_slots) == 1:
            filling[open_slots[0]] += supply
            continue
        fills = [next(unused) for _ in open_slots]
        model.assignment[shared[open_slots]] = weighted_sum([*supply, *((fill, -1) for fill in fills)]) == 0
        for slot, fill in zip(open_slots, fills, strict=True):
            filling[slot].append((fill, 1.0))
    for name, terms in zip(names, filling, strict=False):
        model.slot[name] = weighted_sum(terms) == 0
    model.roster_size = Constraint(expr=sum(model.filled.values()) == model.size)
