"""A problem's money, limits and ties as linear forms over its items."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from engine.model.money.exits import is_a_move
from engine.model.money.finances import (
    Fate,
    guarantee_taken_on,
    if_let_go,
    on_payroll,
    season_cost,
    taxed_later,
)
from engine.model.notes import dollars
from engine.model.player import Player
from engine.model.problem import Problem
from engine.model.rules import is_veteran
from engine.model.solution import Roster
from engine.simulation.pool import Floats
from solvers.forms.choices import Amount, Choices
from solvers.forms.groups import count_limits
from solvers.forms.limit import Limit
from solvers.forms.linear import Linear
from solvers.forms.taxes import TaxBills

# Ties go to the cheapest roster, then to the one with the fewest changes, by nudges too small to matter
# otherwise: in WAR, for the dearest player's salary and for one changed player.
PRICE_NUDGE = 5e-6
_CHANGE_NUDGE = 2e-10


class LinearForms:
    """The linear parts of one problem.

    Parameters
    ----------
    candidate
        The id of a player who is locked only to find his price, so that he must still clear the hurdle.
    costs
        Lines whose largest the objective ``cost`` minimises, in place of new money.
    """

    def __init__(
        self, problem: Problem, candidate: str | None = None, costs: tuple[Linear, ...] = ()
    ) -> None:
        self.problem, self.choices = problem, (choices := Choices(problem))
        self.num_items, self.index, self.zero = choices.num_items, choices.index, choices.zero
        self.of_players, self._status = choices.of_players, choices.status
        # They may be of the same problem with another tax, which differs only in its derived items.
        self._costs = tuple(self.of_players(c.items[: choices.num_chosen]).plus(c.constant) for c in costs)
        self.lower, self.upper = np.zeros(self.num_items), np.ones(self.num_items)
        self.upper[choices.layout.num_binaries :] = math.inf
        self.upper[self._pointless_cuts()] = 0
        self.open_upper = self.upper.copy()  # before any ban
        self.lower[[self.index[id_] for id_ in problem.locks]] = 1
        for id_ in problem.bans:
            self.upper[choices.banned_items(id_)] = 0

        self.war = Linear(self.zero.items, war=1.0)
        self.trades = choices.of_trades([1.0] * len(problem.trades))
        self.decisions = self.of_players(self._status == "free") + self.trades
        self.optional_signings = self.of_players(self._status == "free")
        self.optional_signings.items[[self.index[id_] for id_ in problem.locks - {candidate}]] = 0
        self.hurdles = problem.hurdle * self.optional_signings
        self.money_unit = max(*(player.salary for player in problem.players), 1.0)

    def _pointless_cuts(self) -> list[int]:
        """Letting a man go before arbitration saves nothing, unless a list, a limit or a later tax counts him."""
        problem, finances = self.problem, self.problem.finances
        is_limited = finances.cap is not None or finances.payroll_limits or problem.rules.reserve_list
        if is_limited or self._costs or (finances.tax and finances.tax.later):
            return []
        cuts = ((problem.by_id[id_], item) for id_, item in self.choices.cuts.items())
        return [item for p, item in cuts if p.kind == "pre-arbitration" and finances.future_net_cost(p) <= 0]

    def picked(self, roster: Roster) -> Floats:
        return self.completed(self.choices.chosen(roster))

    def completed(self, picked: Floats) -> Floats:
        """The items, with the tax bills that follow from the chosen ones."""
        if bills := self.bills:
            picked = picked.copy()
            picked[bills.items] = bills.amounts(np.array([[one.at(picked)] for one in bills.payrolls]))[:, 0]
        return picked

    def allows(self, picked: Floats, cuts: Sequence[Linear] = ()) -> bool:
        """Whether the items keep the locks, the bans, every row and these cuts."""
        within = (self.lower <= picked).all() and (picked <= self.upper).all()
        rows = (*self.rows, *cuts)
        return bool(within) and all(row.at(picked) <= 1e-9 * np.abs(row.items).max() for row in rows)

    def _amounts(self, amount: Amount) -> Floats:
        return np.array([amount(player, "kept") for player in self.problem.players], dtype=float)

    def _held(self, amount: Amount) -> float:
        """The sum that the club starts with."""
        men = (*self.problem.players, *self.problem.released)
        return sum(amount(player, "kept") for player in men if player.status == "own")

    def _by_earlier_cuts(self, amount: Amount) -> float:
        """What those who are released already have added to that."""
        return sum(
            amount(player, if_let_go(player)) - (amount(player, "kept") if player.status == "own" else 0.0)
            for player in self.problem.released
        )

    def _added(self, amount: Amount) -> Linear:
        """What a plan adds to the club's sum of an amount."""
        moves = self.choices.by_arrivals(self._amounts(amount)) + self.choices.by_cuts(amount)
        return moves.plus(self._by_earlier_cuts(amount))

    def _committed(self, amount: Amount) -> Linear:
        """The sum of an amount over everyone whom the club pays."""
        if self.problem.rules.sunk_salaries:
            called_up = self.of_players(self._amounts(amount) * (self._status == "replacement"))
            return (self._added(amount) + called_up).plus(self._held(amount))

        def beyond_seats(player: Player, fate: Fate) -> float:
            if fate == "arbitrated":
                return amount(player, fate) - amount(player, "kept")
            return amount(player, fate) if fate == "declined" else 0.0

        cuts = self.choices.by_cuts(beyond_seats).plus(self._by_earlier_cuts(beyond_seats))
        return self.of_players(self._amounts(amount)) + cuts + self.choices.by_exits(amount)

    @cached_property
    def variance(self) -> Linear:
        """It leaves out those who may be reserves, since the club has them whether they are active or not."""
        reserves = self.choices.reserves
        return self.of_players(self._amounts(lambda p, _: 0.0 if p.id in reserves else p.variance))

    @cached_property
    def future_cost(self) -> Linear:
        """The dollars that the score weighs: the future net cost that a plan adds, and a share of new money."""
        problem, finances = self.problem, self.problem.finances
        given_up = self.choices.of_trades([trade.future_cost for trade in problem.trades])
        cost = (self._committed(finances.future_net_cost) + given_up).plus(
            -self._held(finances.future_net_cost)
        )
        if problem.savings_weight:
            cost += problem.savings_weight * self.spends[0]
        if (bills := self.bills) and (tax := finances.tax):
            before = tax.bills([self._taxed_before(ahead) for ahead in range(len(bills.payrolls))])
            cost += problem.savings_weight * bills.bill(0)
            for ahead in range(1, len(before)):
                cost += (1 + finances.discount_rate) ** -ahead * bills.bill(ahead).plus(-before[ahead])
        return cost

    @cached_property
    def future_cost_of_cuts(self) -> Linear:
        """The part of ``future_cost`` that comes of declining and releasing, before tax."""
        savings = self.problem.savings_weight * self.choices.by_cuts(self._spent)
        return self.choices.by_cuts(self.problem.finances.future_net_cost) + savings

    @cached_property
    def has_future(self) -> bool:
        return bool(self.future_cost.items.any() or self.future_cost.constant)

    @cached_property
    def _cash(self) -> Linear:
        return self.choices.of_trades([trade.cash for trade in self.problem.trades])

    def _spent(self, player: Player, fate: Fate) -> float:
        return season_cost(player, fate, player.pay, self.problem.remaining)

    def _payroll(self, ahead: int) -> Linear:
        payroll = self._committed(partial(on_payroll, ahead=ahead))
        return payroll + self._cash if self.problem.rules.exits and not ahead else payroll

    def _taxed_before(self, ahead: int) -> float:
        assert self.problem.finances.tax
        return self._held(lambda player, _: player.taxed(ahead)) + self.problem.finances.tax.other(ahead)

    @cached_property
    def _taxed_payroll(self) -> Linear:
        added = self._added(lambda p, fate: season_cost(p, fate, p.taxed(0), self.problem.remaining))
        return (added + self._cash).plus(self._taxed_before(0))

    @cached_property
    def bills(self) -> TaxBills | None:
        tax = self.problem.finances.tax
        if not (tax and self.choices.layout.num_amounts):
            return None
        later = (
            self._added(partial(taxed_later, ahead=ahead)).plus(self._taxed_before(ahead))
            for ahead in range(1, 1 + len(tax.later))
        )
        return TaxBills(self.choices, tax, (self._taxed_payroll, *later), self.money_unit, self._most)

    def _most(self, form: Linear) -> float:
        """A limit on the form for any legal roster. Any price put on the budget gives one."""
        chosen, num_players = slice(self.choices.num_chosen), len(self.index)
        spend, budget, size = self.spends[0], self.problem.budget, self.problem.rules.sizes[1]
        limits = []
        for price in (0.0, *np.geomspace(0.25, 4, 9)) if budget < math.inf else (0.0,):
            values = form.items[chosen] - price * spend.items[chosen]
            gains = (self.upper[chosen] - self.lower[chosen]) * values.clip(min=0)
            arrivals = np.sort(gains[:num_players][self._status == "free"])
            room = price * (budget - spend.constant) if price else 0.0
            limits.append(self.lower[chosen] @ values + gains.sum() - arrivals[:-size].sum() + room)
        return form.constant + float(min(limits))

    @cached_property
    def spends(self) -> tuple[Linear, ...]:
        """New money is the largest of these: the tax is convex, so each of its tiers is one line."""
        spend = self._added(self._spent) + self._cash
        tax = self.problem.finances.tax
        if tax is None or tax.treatment == "line":
            return (spend,)
        spend = spend.plus(-tax.bill(self._taxed_before(0)))
        starts = [(tax.threshold + over, rate) for over, rate in tax.tiers]
        tiers = [
            rate * self._taxed_payroll.plus(-start) + spend.plus(tax.bill(start)) for start, rate in starts
        ]
        return (spend, *tiers)

    @cached_property
    def costs(self) -> tuple[Linear, ...]:
        """What "cheapest" minimises: new money, or the payroll where a club can shed salary."""
        is_sunk = self.problem.rules.sunk_salaries
        return self._costs or (self.spends if is_sunk else (self._payroll(0),))

    @cached_property
    def prefer_cheaper(self) -> Linear:
        cost = self.costs[0]
        if self.problem.exits and self.problem.objective != "cost":
            # No contract is moved only to save cap room that nobody uses.
            cost += self.choices.by_exits(lambda p, way: 2 * p.salary if is_a_move(way) else 0.0)
        return (-PRICE_NUDGE / self.money_unit) * cost

    def prefer_fewer_changes(self, previous: Roster | None) -> Linear:
        """Favours the last plan's players, then held ones, then better ones. A tie lets nobody go."""
        liking = (self._status == "own") + np.tanh(self._amounts(lambda player, _: player.war)) / 2
        if previous:
            ids = previous.ids | {player.id for player in previous.reserves}
            liking[[self.index[id_] for id_ in ids if id_ in self.index]] += 3
        switches = np.full(self.choices.num_chosen - len(liking), -5.0)
        return _CHANGE_NUDGE * self.of_players(np.append(liking, switches))

    @cached_property
    def limits(self) -> tuple[Limit, ...]:
        traded = self.choices.by_exits(lambda _, way: way.kind == "traded")
        return (*self._money_limits(), *count_limits(self.choices, self.decisions + traded))

    def _money_limits(self) -> Iterator[Limit]:
        problem, finances = self.problem, self.problem.finances

        def with_money(**changes: Any) -> Problem:
            return problem.replace(finances=replace(finances, **changes))

        def gross(limit: float) -> str:
            dead = finances.dead_money
            return dollars(limit + dead) + (f", with {dollars(dead)} of dead money counted" if dead else "")

        if (budget := problem.budget) < math.inf:
            yield Limit(
                "budget",
                f"the budget is {dollars(budget)}",
                "the budget needs {} more",
                tuple(spend.plus(-budget) for spend in self.spends),
                lambda by: problem.replace(budget=budget + by),
            )
        if (cap := finances.cap) is not None:
            yield Limit(
                "cap",
                f"the cap is {gross(cap)}",
                "the cap needs {} more",
                (self._payroll(0).plus(-cap),),
                lambda by: with_money(cap=cap + by if by < math.inf else None),
            )
        if (floor := finances.floor) is not None:
            yield Limit(
                "floor",
                f"the floor is {gross(floor)}",
                "lower the floor by {}",
                ((-self._payroll(0)).plus(floor),),
                lambda by: with_money(floor=max(floor - by, 0.0)),
            )
        if (tax := finances.tax) and tax.treatment == "line":
            yield Limit(
                "tax_line",
                f"the payroll must stay under the tax threshold of {dollars(tax.threshold)}",
                "cross the threshold by {}",
                (self._taxed_payroll.plus(-tax.threshold),),
                lambda by: with_money(
                    tax=replace(tax, threshold=tax.threshold + by) if by < math.inf else None
                ),
            )
        if (most := finances.max_guarantee) is not None:
            yield Limit(
                "max_guarantee",
                f"new guarantees are limited to {dollars(most)}",
                "max_guarantee needs {} more",
                (self._added(lambda player, _: guarantee_taken_on(player)).plus(-most),),
                lambda by: with_money(max_guarantee=most + by if by < math.inf else None),
            )
        for ahead, limit in enumerate(limits := finances.payroll_limits):

            def eased(by: float, ahead: int = ahead) -> Problem:
                return with_money(payroll_limits=(*limits[:ahead], limits[ahead] + by, *limits[ahead + 1 :]))

            if limit < math.inf:
                season = problem.season + ahead + 1 if problem.season else f"season {ahead + 2}"
                words = f"the payroll limit for {season} is {dollars(limit)}"
                excess = self._payroll(ahead + 1).plus(-limit)
                yield Limit(
                    f"payroll_limit_{ahead + 2}", words, f"{season} needs {{}} more", (excess,), eased
                )

    @cached_property
    def club_rows(self) -> tuple[Linear, ...]:
        """The rules on who is the club's, which no remedy can change."""
        return (*self.choices.rows(self.open_upper == 0), *self._forced_releases())

    def _forced_releases(self) -> Iterator[Linear]:
        """Nobody is released while the list has room. That takes a rule only where a release would be of use."""
        problem, tax = self.problem, self.problem.finances.tax
        num_taxed = 1 + len(tax.later) if tax and self.bills and self.bills.rows else 0
        capped = [group for group in problem.groups if group.at_most is not None]
        for player in self.choices.may_leave if problem.rules.reserve_list else ():
            may_refuse = is_veteran(player) and player.id not in problem.bans
            saves = any(player.taxed(ahead) for ahead in range(player.years, num_taxed))
            if (saves or any(player in group for group in capped)) and not (
                may_refuse or player.is_undecided
            ):
                is_kept = (-self.choices.is_let_go[player.id]).plus(1)
                yield self.choices.room_on_list - float(problem.rules.reserve_list or 0) * is_kept

    @cached_property
    def rows(self) -> tuple[Linear, ...]:
        """Every linear rule, each at most 0 for a legal roster."""
        return (*(excess for limit in self.limits for excess in limit.excesses), *self.club_rows)

    def differing(self, roster: Roster, distance: int) -> Linear:
        """The row that asks for at least ``distance`` signings or trades to be added or dropped."""
        taken = self.decisions.items * self.picked(roster)
        return Linear(2 * taken - self.decisions.items, constant=distance - float(taken.sum()))
