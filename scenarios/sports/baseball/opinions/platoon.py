"""The nine whom a manager would start against each hand, and whether either nine is a weakness."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from engine.assignment import linear_sum_assignment
from engine.evaluators.base_out import runs_per_game
from engine.model.notes import Note
from engine.model.player import Player, Side
from engine.model.problem import Problem
from engine.model.rules import Role, Rules
from engine.model.solution import Roster
from engine.sports.baseball import PITCHERS
from projections.baseball.outcomes import OutcomeForecast
from projections.baseball.platoons import against_each_hand, batting_sides, woba
from projections.baseball.sources.splits import HANDS

# Measured on 2011-2016 by ``python -m benchmarks platoons``: the mean and the spread of real clubs' runs a
# game against left-handers less against right-handers.
TYPICAL_GAP, GAP_SPREAD = 0.12, 0.30

_RARE = 0.05
_WOBA_PER_WIN = 12.0  # about 1.2 to a run, and 10 runs to a win
_REGULAR_TIME = 450
# In wOBA. A manager does not bench a regular for less.
_WORTH_A_PLATOON = 0.015


@dataclass(frozen=True)
class Starter:
    """``woba`` is his against this hand. ``id`` is None where nobody on the roster can play there."""

    role: str
    id: str | None
    name: str
    bats: str | None
    woba: float


@dataclass(frozen=True)
class HandLineup:
    starters: tuple[Starter, ...]
    runs_per_game: float


@dataclass(frozen=True)
class PlatoonOpinion:
    """The line-ups against left-handers and against right-handers.

    Parameters
    ----------
    gap, typical_gap
        Runs a game against left-handers less against right-handers, for this club and for the average one.
    percentile
        The share of real clubs whose gap is lower.
    weak_against
        ``L`` or ``R``, if under one club in twenty falls as far short against that hand. ``flags`` then says so.
    """

    left: HandLineup
    right: HandLineup
    gap: float
    typical_gap: float
    percentile: float
    weak_against: str | None
    flags: tuple[Note, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _Batter:
    player: Player
    side: Side
    bats: str | None
    overall: np.ndarray
    mixes: dict[str, np.ndarray]


def judge_platoons(
    problem: Problem, roster: Roster, records: Mapping[str, Player], outcomes: OutcomeForecast
) -> PlatoonOpinion:
    splits, batters, unsplit = {split.id: split for split in problem.splits}, [], set()
    for player in sorted(roster.players, key=lambda player: player.id):
        for side in (side for side in player.sides if side.positions[0] not in PITCHERS):
            id_ = records.get(player.id, player).id
            mix, bats = outcomes.of(id_), batting_sides().get(id_)
            batters.append(_Batter(player, side, bats, mix, against_each_hand(mix, bats, splits.get(id_))))
            if id_ not in splits and player.status != "replacement":
                unsplit.add(player.id)
    left, right = _starters(problem.rules, batters, outcomes)
    gap = left.runs_per_game - right.runs_per_game
    percentile = float(ndtr((gap - TYPICAL_GAP) / GAP_SPREAD))
    weak = "L" if percentile < _RARE else "R" if percentile > 1 - _RARE else None
    flags = (_weakness(weak, left, right, batters),) if weak else ()
    names = dict.fromkeys(man.name for man in (*left.starters, *right.starters) if man.id in unsplit)
    text = (
        f"With no splits of their own, given those usual for their side, if it is known: {', '.join(names)}."
    )
    return PlatoonOpinion(left, right, gap, TYPICAL_GAP, percentile, weak, flags, (text,) if names else ())


def _worth(batter: _Batter, role: Role, rules: Rules, replacement: np.ndarray) -> float:
    """His WAR per plate appearance there, against all pitchers."""
    side, time = batter.side, rules.playing_time(batter.side)
    if role not in rules.open_roles(side) or side.playing_time == 0:
        return -np.inf
    if role.position == "DH":  # his WAR has fielding in it, which is of no use here
        rate = (woba(batter.overall) - woba(replacement)) / _WOBA_PER_WIN
    else:
        drop = rules.position(side.positions[0]).scale - rules.position(role.position).scale
        rate = side.war / time - max(drop, 0.0)
    # A good rate in little time does not make a regular. In a tie, a man stays at home.
    return min(rate, rate * time / _REGULAR_TIME) + 1e-9 * (role.position == side.positions[0])


def _starters(rules: Rules, batters: list[_Batter], outcomes: OutcomeForecast) -> Iterator[HandLineup]:
    """Against each hand, the most WAR that can be fielded, with each man at one position that he can play."""
    roles = [role for role in rules.roles if role.position not in PITCHERS and role.name != "PH"]
    pitcher = [outcomes.pitcher for role in rules.roles if role.name == "PH"]
    worths = np.array([[_worth(man, role, rules, outcomes.replacement) for man in batters] for role in roles])

    def best(extra: list[float]) -> list[_Batter | None]:
        """``extra`` is in wOBA. A place goes empty only if nobody can fill it."""
        table = np.hstack([worths + np.divide(extra, _WOBA_PER_WIN), -np.ones((len(roles), len(roles)))])
        return [batters[at] if at < len(batters) else None for at in linear_sum_assignment(table, True)[1]]

    regulars = best([0.0] * len(batters))
    for hand in HANDS:
        gains = [woba(man.mixes[hand]) - woba(man.overall) for man in batters]
        nine = best(
            [
                gain + (_WORTH_A_PLATOON if man in regulars else 0)
                for man, gain in zip(batters, gains, strict=True)
            ]
        )
        mixes = [man.mixes[hand] if man else outcomes.replacement for man in nine]
        starters = (
            Starter(role.name, man.player.id, man.player.name, man.bats, woba(mix))
            if man
            else Starter(role.name, None, "Replacement level", None, woba(mix))
            for role, man, mix in zip(roles, nine, mixes, strict=True)
        )
        yield HandLineup(
            tuple(starters), runs_per_game(np.array(sorted(mixes, key=woba, reverse=True) + pitcher))
        )


def _weakness(hand: str, left: HandLineup, right: HandLineup, batters: list[_Batter]) -> Note:
    weak, strong, other = (left, right, "R") if hand == "L" else (right, left, "L")
    typical = TYPICAL_GAP if hand == "L" else -TYPICAL_GAP
    starting = {starter.id for starter in weak.starters}
    losses = {
        b.player: woba(b.mixes[other]) - woba(b.mixes[hand]) for b in batters if b.player.id in starting
    }
    exposed = sorted((man for man in losses if losses[man] > 0), key=lambda man: -losses[man])[:3]
    text = (
        f"The line-up is weak against {HANDS[hand]}. Its best nine score {weak.runs_per_game:.2f} runs a game "
        f"against them, and {strong.runs_per_game:.2f} against {HANDS[other]}. That is "
        f"{weak.runs_per_game - strong.runs_per_game:+.2f}, where a typical club has {typical:+.2f}."
    )
    if exposed:
        text += f" The starters who lose most are {', '.join(man.name for man in exposed)}."
    return Note(text, "weak-against-a-hand", "warning", [man.id for man in exposed])
