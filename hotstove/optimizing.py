"""The first question, whom to sign. It stands apart from ``calls``, so that it loads none of the other analyses."""

import hashlib
from typing import Any, Unpack

from engine.keeping import keeping
from engine.model.problem import Problem
from projections.cache import code_version, load, store
from scenarios.analysis.plan import Plan, best_plan
from scenarios.market.situation import Source, open_situation
from scenarios.schema.keywords import ScenarioKeys

_NUM_PLACES = 256


def _recent(name: str, key: object, compute: Any) -> Any:
    """``cached``, but in a fixed number of places, since each edit of a scenario can make another league."""
    digest = hashlib.sha256(repr((key, code_version(compute.func.__module__))).encode()).digest()
    entry = f"{name}-{int.from_bytes(digest) % _NUM_PLACES}"
    match load(entry):
        case (found, result) if found == digest:
            return result
    store(entry, (digest, result := compute()))
    return result


def load_problem(source: Source = None, **keys: Unpack[ScenarioKeys]) -> Problem:
    """The problem of a scenario, given as a file, an object or keys, with its ledger applied."""
    return open_situation(source, keys).problem


def optimize(
    source: Source = None,
    *,
    time_limit: float | None = None,
    bound: bool = False,
    **keys: Unpack[ScenarioKeys],
) -> Plan:
    """The best plan for a scenario, with its ledger applied.

    Parameters
    ----------
    source
        A scenario file, a ``Scenario`` or a ``Problem``. May be left out if ``keys`` say enough.
    time_limit
        Seconds of solving after which the best roster so far is returned. Ctrl-C does the same.
    bound
        Whether to spend a few more seconds on a close limit to the score, where the objective is a simulated chance.
    keys
        Scenario keys, such as ``team``, ``season``, ``budget``, ``solver`` and ``seed``. They replace the source's.
    """
    situation = open_situation(source, keys)
    with keeping(_recent):  # the league's curves serve the next question about this club too
        plan = best_plan(situation.problem, situation.params, time_limit, bound)
    if not plan.problem.trades:
        return plan
    from scenarios.market.live import with_verdicts

    return with_verdicts(plan, situation, is_quick=time_limit is not None)
