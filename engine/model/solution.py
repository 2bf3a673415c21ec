"""A solver's answer."""

from dataclasses import dataclass
from typing import Literal

from engine.model.contract import ExitKind
from engine.model.notes import Note
from engine.model.player import Player


@dataclass(frozen=True, slots=True)
class Pick:
    """A player, and the name of the slot that he fills."""

    player: Player
    slot: str


@dataclass(frozen=True, slots=True)
class Roster:
    """Who fills each slot of the active roster, and the plan's other decisions.

    Parameters
    ----------
    trades
        The names of those that are made.
    reserves
        The club's other men, where the rules have a reserve list.
    declined
        Ids of those whose options are declined, or who are not tendered.
    released
        Ids of those who make room. They are still paid.
    arbitrated
        Ids of the declined men who stay, at their arbitration salaries.
    idle
        Ids of the reserves who are banned, and do not play.
    exits
        The id of each held man who is off the roster, and how, where the rules put a price on that. One who is
        not listed goes by the first way that is open to him.
    """

    picks: tuple[Pick, ...]
    trades: tuple[str, ...] = ()
    reserves: tuple[Player, ...] = ()
    declined: tuple[str, ...] = ()
    released: tuple[str, ...] = ()
    arbitrated: tuple[str, ...] = ()
    idle: tuple[str, ...] = ()
    exits: tuple[tuple[str, ExitKind], ...] = ()

    @property
    def players(self) -> tuple[Player, ...]:
        return tuple(pick.player for pick in self.picks)

    @property
    def ids(self) -> frozenset[str]:
        return frozenset(pick.player.id for pick in self.picks)

    @property
    def playing_reserves(self) -> tuple[Player, ...]:
        return tuple(player for player in self.reserves if player.id not in self.idle)

    @property
    def let_go(self) -> tuple[str, ...]:
        """Ids of those who leave for nothing in return."""
        return tuple(id_ for id_ in self.declined + self.released if id_ not in self.arbitrated)

    @property
    def signings(self) -> tuple[Player, ...]:
        return tuple(player for player in self.players if player.status == "free")


@dataclass(frozen=True, slots=True)
class Solution:
    """A legal roster, and what is known about it.

    Parameters
    ----------
    status
        ``optimal`` only with a proof about the problem's own objective.
    score
        What was maximised: the objective, less the optional signings' hurdles and the weighted future net cost.
    bound, confidence
        A limit on any roster's score, and the chance that it holds, which is 1: every bound is a relaxation.
    war_gap
        For a solve that was stopped early: the most planned WAR by which any legal roster exceeds this one.
    future_weight
        The weight that was put on future net cost, if the problem has any.
    gain_per_win, typical_gain_per_win
        What one more WAR adds to the objective, for this plan and for a typical club. None under ``cost``.
    """

    roster: Roster
    status: Literal["optimal", "best-found"]
    solver: str
    score: float
    bound: float | None = None
    future_weight: float | None = None
    notes: tuple[Note, ...] = ()
    war_gap: float | None = None
    gain_per_win: float | None = None
    typical_gain_per_win: float | None = None
    confidence: float = 1.0
