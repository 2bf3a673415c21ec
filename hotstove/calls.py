"""The other public questions. Each opens its source, applies the ledger, and hands the problem to an analysis."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TypeVar, Unpack

from engine.model.errors import InputError
from hotstove.market import Market
from scenarios.analysis import alternatives, pareto, robustness
from scenarios.analysis.alternatives import Alternatives
from scenarios.analysis.league import LeagueTable
from scenarios.analysis.robustness import PickRates
from scenarios.analysis.values import MAX_VALUED, Values, Years, terms_asked
from scenarios.market.events import in_dollars
from scenarios.market.live import league_table
from scenarios.market.replay import Replay, replay_winter
from scenarios.market.situation import Source, open_situation
from scenarios.schema.keywords import ScenarioKeys

MAX_PLANS = 500
MAX_DRAWS = 10_000

Item = TypeVar("Item")


def league(source: Source = None, *, club: str | None = None, **keys: Unpack[ScenarioKeys]) -> LeagueTable:
    """Every club's players, contracts and odds, and the free agents, with the ledger applied. Or one ``club``'s."""
    return league_table(open_situation(source, keys, is_to_show=True), club)


def replay(
    source: Source = None,
    *,
    signings: str | Path | None = None,
    follow_plan: bool = False,
    **keys: Unpack[ScenarioKeys],
) -> Replay:
    """Plays the winter's signings in order, from where the ledger stands. Nothing is recorded.

    We sign those whom our club really signed or, with ``follow_plan``, those who are in the plan on their day.
    """
    return replay_winter(open_situation(source, keys), Path(signings) if signings else None, follow_plan)


def value(  # type: ignore[misc]
    source: Source = None, players: Iterable[str] = (), years: Years = None, **keys: Unpack[ScenarioKeys]
) -> Values:
    """What these players are worth to us: anyone in the league, by id or name. Default: everyone still on the market.

    ``years``, such as ``range(1, 8)`` or "1-7", also prices level contracts of those lengths, and extensions.
    """
    queries, terms = _limited(players, MAX_VALUED, "players"), terms_asked(years)
    return Market(source, **keys).value(queries, terms)


def best_plans(
    source: Source = None, count: int = 5, distance: int = 1, **keys: Unpack[ScenarioKeys]
) -> Alternatives:
    """The ``count`` best plans. Any two differ in ``distance`` signings or more; a swap is two."""
    if not (1 <= count <= MAX_PLANS and distance >= 1):
        raise InputError(f"Ask for 1 to {MAX_PLANS} plans, that differ by 1 player or more.")
    situation = open_situation(source, keys)
    return alternatives.best_plans(situation.problem, situation.params, count, distance)


def budget_frontier(
    source: Source = None, budgets: Iterable[float | str] = (), **keys: Unpack[ScenarioKeys]
) -> Alternatives:
    """The best plan at each budget. Default: nine budgets, from nothing to twice the scenario's."""
    amounts = [in_dollars(budget) for budget in _limited(budgets, MAX_PLANS, "budgets")]
    situation = open_situation(source, keys)
    return alternatives.budget_frontier(situation.problem, situation.params, amounts)


def risk_frontier(source: Source = None, **keys: Unpack[ScenarioKeys]) -> Alternatives:
    """Plans from the safest to the boldest, each with the most WAR for its risk."""
    situation = open_situation(source, keys)
    return alternatives.risk_frontier(situation.problem, situation.params)


def pareto_frontier(source: Source = None, count: int = 12, **keys: Unpack[ScenarioKeys]) -> Alternatives:
    """Up to ``count`` plans within the budget, none of them beaten at once on the objective, spend and future cost."""
    if not 1 <= count <= MAX_PLANS:
        raise InputError(f"Ask for 1 to {MAX_PLANS} plans.")
    situation = open_situation(source, keys)
    return pareto.pareto_frontier(situation.problem, situation.params, count)


def pick_rates(
    source: Source = None,
    draws: int = 100,
    forecast_error: float | None = None,
    price_error: float | None = None,
    **keys: Unpack[ScenarioKeys],
) -> PickRates:
    """Solves again with every forecast and every open price redrawn.

    Parameters
    ----------
    forecast_error
        The spread of a forecast's mean, as a share of ``war_sd``. The rest of ``war_sd`` is the season's luck.
        By default each player has his own, from how far forecasts like his have moved in a year.
    price_error
        The spread of a price, as a share of it. By default each player has that of the contract model's range.
    """
    if not (1 <= draws <= MAX_DRAWS and 0 <= (forecast_error or 0) <= 1 and 0 <= (price_error or 0) <= 1):
        raise InputError(f"Give 1 to {MAX_DRAWS:,} draws, and errors from 0 to 1.")
    situation = open_situation(source, keys)
    return robustness.pick_rates(situation.problem, situation.params, draws, forecast_error, price_error)


def _limited(items: Iterable[Item], most: int, what: str) -> list[Item]:
    kept = list(islice([items] if isinstance(items, str) else items, most + 1))
    if len(kept) > most:
        raise InputError(f"Ask for at most {most:,} {what}.")
    return kept  # type: ignore[return-value]
