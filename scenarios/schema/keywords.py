"""A scenario's keys as keywords, so that editors complete them in the public calls."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, TypedDict

_Amount = float | str | None  # as 45e6 or "$45M", and as 0.8 or "80%"
_File = str | Path | None
_Files = _File | Sequence[str | Path]
_Names = str | Sequence[str] | None
_Table = Mapping[Any, Any] | None


class ScenarioKeys(TypedDict, total=False):
    """``docs/scenarios.md`` says what each means. One that is None is left as the source has it."""

    format: int | None
    team: str | None
    season: int | None
    league: str | None
    as_of: date | str | None

    players: _File
    roster: _Files
    market: _File
    projections: _Files
    projections_season: int | None
    blend: bool | None
    forecast: str | None
    war: _Files
    war_column: str | None
    transactions: _File
    games: _File
    splits: _Files
    spellings: _Table
    replacements: bool | None

    skaters: _Files
    goalies: _Files
    shots: _Files
    biographies: _Files
    cap_hits: _Files
    contracts: _Table
    dead_money: _Amount

    rules: str | None
    slots: _Table | Sequence[_Table]
    model: str | None
    minimum_salary: _Amount
    season_games: int | None
    assumptions: _Names

    objective: str | None
    win_target: float | None
    min_probability: _Amount
    signing_hurdle: float | None

    budget: _Amount
    price_factor: float | None
    cap: _Amount
    floor: _Amount
    tax: str | _Table
    payroll_limits: _Table
    horizon: int | None
    discount_rate: _Amount
    dollars_per_win: _Amount
    future_weight: float | None
    savings_weight: _Amount
    max_guarantee: _Amount
    qualifying_offer_cost: _Amount

    lock: _Names
    ban: _Names
    max_moves: int | None
    groups: _Table | Sequence[_Table]
    override: _Table
    add: _Table
    prospects: _Table
    trades: _Table | Sequence[_Table]

    solver: str | None
    seed: int | None
