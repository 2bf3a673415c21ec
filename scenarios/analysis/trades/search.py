"""The trades that we gain from and the other club accepts, ranked by what they add to our best plan."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from engine.model.errors import InputError
from engine.model.notes import Note, as_notes, notes_json
from engine.model.player import Player
from engine.progress import report
from scenarios.analysis.plan import Plan, outlook
from scenarios.analysis.trades.booking import Proposal, check_partner, find
from scenarios.analysis.trades.deal import A_MODEL, CASH_STEP, Deal
from scenarios.analysis.trades.desk import TradeDesk
from scenarios.analysis.trades.judging import judge
from scenarios.analysis.trades.planning import Planner, desk_notes
from scenarios.analysis.trades.screen import Offers, Packages, Purse, usual_cash
from scenarios.analysis.trades.stance import Stance, stance_of
from scenarios.build.choices import where_he_is
from scenarios.tabular import Tabular

MAX_IDEAS = 50

# From how many of a club's men the packages of one, two and three are drawn: against every club, against
# one, and against one player.
_WIDE, _NARROW, _WHOLE = (80, 24, 15), (80, 40, 22), (80, 60, 40)
_SPARE = 2  # ideas that are planned in full beyond those asked for, since the plan may rank them otherwise
# A problem with so few players solves at once, so this many variants of the ideas are planned in full too.
_SMALL, _VARIANTS = 20, 200
_STARS = 0.1  # of the league's players
_UNPROVEN_WAR = 0.25
_LOOKED_AT = 32


@dataclass(frozen=True, repr=False)
class Trades(Tabular):
    """The ideas, the best first, beside our best ``plan`` without them. ``stance`` is None before the season."""

    plan: Plan
    deals: tuple[Deal, ...]
    stance: Stance | None
    event: str | None
    notes: tuple[Note, ...]

    def records(self) -> list[dict[str, Any]]:
        return [row for deal in self.deals for row in deal.records()]

    def to_dict(self) -> dict[str, Any]:
        return {
            "trades": [deal.record() for deal in self.deals],
            "stance": self.stance and self.stance.to_dict(),
            "odds": self.event,
            "no_trade": {"signings": [p.id for p in self.plan.signings], **outlook(self.plan.evaluation)},
            "caveat": A_MODEL,
            **notes_json(self.notes),
        }

    def __repr__(self) -> str:
        return f"Trades({[deal.name for deal in self.deals]!r})"


@dataclass(frozen=True)
class Request:
    """What the user has asked for: a man to get, a man to sell, one club, and how many ideas."""

    target: Player | None
    sell: Player | None
    partner: str | None
    count: int

    @classmethod
    def of(
        cls,
        desk: TradeDesk,
        target: Player | str | None,
        sell: Player | str | None,
        partner: str | None,
        count: int,
    ) -> "Request":
        state, problem = desk.state, desk.problem
        if not 1 <= count <= MAX_IDEAS:
            raise InputError(f"Ask for 1 to {MAX_IDEAS} trades.")
        if not desk.partners:
            raise InputError(
                "No other club's players are known. Give a team and a season, or say who holds each man of the "
                "players table in a column held_by."
            )
        if partner := partner and desk.club_named(partner):
            check_partner(state, partner)
        wanted = None if target is None else find(state, target, partner)
        offered = None if sell is None else find(state, sell, desk.team)
        if wanted:
            holder = state.holder(wanted.id)
            if holder in (None, desk.team) or partner not in (None, holder):
                whose = f" from {partner}" if partner else ""
                raise InputError(f"We cannot trade for {wanted.name}{whose}. {where_he_is(state, wanted)}")
            if wanted.status == "free":
                raise InputError(f"{wanted.name} has just signed with {holder}, and cannot be traded yet.")
            if wanted.id in problem.bans | desk.opening.unwanted:
                raise InputError(f"{wanted.name} is banned, or has gone by the ledger. Lift the ban first.")
            partner = holder
        if offered and state.holder(offered.id) != desk.team:
            raise InputError(f"We cannot sell {offered.name}. {where_he_is(state, offered)}")
        if offered and offered.id in problem.locks:
            raise InputError(f"{offered.name} is locked, or newly signed. Take him out of lock to sell him.")
        for player in (player for player in (wanted, offered) if player and player.has_no_trade):
            raise InputError(
                f"{player.name} has a no-trade clause, or has just signed. If he would agree to go, "
                f'write no_trade = false in an [override."{player.name}"] table.'
            )
        return cls(wanted, offered, partner, count)

    @property
    def names_a_player(self) -> bool:
        return bool(self.target or self.sell)


class _Variety:
    """Keeps the ideas apart: a man is brought by one of them at most, and none leans on one man or club too often."""

    def __init__(self, request: Request, desk: TradeDesk, chosen: Iterable[Deal] = ()) -> None:
        self.request, self.desk = request, desk
        self.not_to_get: set[str] = set()
        self.not_to_send: set[str] = set()
        self._sent: Counter[str] = Counter()
        self._clubs: Counter[str | None] = Counter()
        self._most = max(request.count // 4, 2)
        for deal in chosen:
            self.add(deal)

    def add(self, deal: Deal) -> None:
        request = self.request
        self.not_to_get |= {player.id for player in deal.receive if player != request.target}
        self._sent.update(player.id for player in deal.send if player != request.sell)
        self.not_to_send |= {id_ for id_, times in self._sent.items() if times > self._most}
        if request.target and not request.sell:
            self.not_to_send.add(max(deal.send, key=lambda player: self.desk.package_of(player).surplus).id)
        self._clubs[deal.partner] += 1

    def is_open(self, club: str | None) -> bool:
        return (
            self._clubs[club] < self._most or self.request.partner is not None or len(self.desk.partners) < 5
        )

    def allows(self, deal: Deal) -> bool:
        ids = {player.id for player in (*deal.send, *deal.receive)}
        return self.is_open(deal.partner) and ids.isdisjoint(self.not_to_get | self.not_to_send)


def _movable(desk: TradeDesk, club: str) -> list[Player]:
    barred = desk.problem.locks if club == desk.team else desk.problem.bans | desk.opening.unwanted

    def is_movable(player: Player) -> bool:
        if player.id in desk.state.farms:
            return True
        # A veteran whom his club's payroll page lacks has signed since, on terms that are not known.
        is_unlisted = (
            club in desk.state.other_pay and player.kind == "guaranteed" and "salary" in player.estimates
        )
        # His surplus is an average over young men whom any club's scouts can tell apart.
        is_unproven = (
            desk.is_played
            and player.total_war < _UNPROVEN_WAR
            and player.kind == "pre-arbitration"
            and desk.state.source(player.id, "contract") != "prospects"
            and desk.package_of(player).surplus > desk.problem.finances.dollars_per_win / 2
        )
        if is_unproven:
            return False
        would_be_declined = desk.package_of(player).pay < desk.problem.remaining * player.pay - 1
        is_new = desk.problem.rules.exits and player.is_settled and player.kind == "guaranteed"
        return not (
            player.has_no_trade or player.is_on_injury_relief or is_new or is_unlisted or would_be_declined
        )

    return [player for player in desk.holdings[club] if player.id not in barred and is_movable(player)]


def _screen(planner: Planner, request: Request) -> list[Offers]:
    desk, purse, found = planner.desk, Purse(planner), []
    depths = _WHOLE if request.names_a_player else _NARROW if request.partner else _WIDE
    # A club can sell its second star elsewhere, and does. Only a named player may take two to get.
    wars = sorted((player.total_war for men in desk.holdings.values() for player in men), reverse=True)
    star = math.inf if request.names_a_player else wars[int(_STARS * len(wars))]
    sends = Packages.of(desk, [request.sell] if request.sell else _movable(desk, desk.team), depths, star)
    clubs = [request.partner] if request.partner else desk.partners
    for done, club in enumerate(clubs):
        report("Looking at each club's packages", done, len(clubs))
        receives = Packages.of(
            desk, [request.target] if request.target else _movable(desk, club), depths, star
        )
        found.append(Offers(purse, club, sends, receives, request.names_a_player, request.target is not None))
    return found


def _leaders(all_offers: list[Offers], variety: _Variety) -> Iterator[tuple[Offers, int]]:
    """The most promising trade that the variety still allows, again and again. Each is given once."""
    while True:
        merits = {}
        for offers in (one for one in all_offers if len(one.merit) and variety.is_open(one.club)):
            is_stale = offers.sends.holding(variety.not_to_send)[offers.send]
            is_stale |= offers.receives.holding(variety.not_to_get)[offers.receive]
            merits[offers] = np.where(is_stale, -np.inf, offers.merit)
        tops = {offers: merit.max() for offers, merit in merits.items()}
        while tops and tops[offers := max(tops, key=tops.__getitem__)] > -np.inf:
            merit = merits[offers]
            if offers.is_sure(row := int(merit.argmax())):
                break
            rows = np.argpartition(-merit, min(_LOOKED_AT, len(merit) - 1))[: _LOOKED_AT + 1]
            rows = np.union1d(rows[merit[rows] > -np.inf], [row])
            offers.look_closer(rows)
            merit[rows] = offers.merit[rows]
            tops[offers] = merit.max()
        else:
            return
        offers.merit[row] = -np.inf
        yield offers, row


def _confirmed(planner: Planner, proposal: Proposal, request: Request) -> Deal | None:
    """The deal at the least cash that the other club takes, if it stands up to a fresh evaluation and a solve."""
    desk = planner.desk
    league = desk.league_after(proposal.moves(desk.team))
    deal = judge(desk, proposal, league)
    if desk.offseason.finances.cap is None:
        floor, worthwhile = -deal.theirs.party.gives.most_cash, desk.problem.rules.minimum_salary
        deal = deal.with_cash(
            deal.least_cash(
                lambda one: (
                    one.cash >= floor and one.is_priced_right and one.their_gain_before_relief >= worthwhile
                )
            )
        )
    is_good = deal.our_gain >= CASH_STEP and abs(deal.cash) <= usual_cash(desk)
    if not (deal.accepts and (is_good or request.names_a_player)):
        return None
    deal = planner.around(deal, league)
    return deal if deal.plan and (deal.plan.gain >= CASH_STEP or request.names_a_player) else None


def find_trades(planner: Planner, request: Request) -> Trades:
    desk, count = planner.desk, request.count
    all_offers, variety = _screen(planner, request), _Variety(request, desk)
    deals: list[Deal] = []
    for offers, row in islice(_leaders(all_offers, variety), 2 * count + 4):
        report("Planning again around the leaders", len(deals), count + _SPARE)
        if not (deal := _confirmed(planner, offers.proposal(row), request)):
            offers.give_up(row)
            continue
        deals.append(deal)
        variety.add(deal)
        if len(deals) == count + _SPARE:
            break
    if desk.problem.league is None and len(desk.problem.players) <= _SMALL:
        for offers, row in islice(_leaders(all_offers, _Variety(request, desk)), _VARIANTS):
            deals += filter(None, [_confirmed(planner, offers.proposal(row), request)])

    best: list[Deal] = []
    for deal in sorted(deals, key=lambda deal: -(deal.plan.gain if deal.plan else 0.0)):
        if len(best) < count and _Variety(request, desk, best).allows(deal):
            best.append(deal)
    notes = [*planner.plan.notes, *desk_notes(desk, (deal.partner for deal in best))]
    if not desk.problem.budget:
        text = "The budget is $0, so no trade may add to this season's pay. Give a budget if there is one."
        notes.append(Note(text, "budget", "warning"))
    return Trades(planner.plan, tuple(best), stance_of(desk), desk.event, as_notes(notes))
