"""Solves every variation of a scenario."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack, get_args

from engine.model.errors import InfeasibleError, InputError
from engine.model.money.accounts import accounts
from engine.model.notes import Note, Severity, as_notes
from engine.model.problem import Problem
from engine.progress import listening, report
from engine.simulation.evaluation import NUM_SEASONS
from scenarios.batch.runner import Failure, Runner, failure, fingerprint
from scenarios.batch.sweep.findings import Sweep, SweepPlan, SweepRun
from scenarios.batch.sweep.regret import MAX_PAIRS, SolvedVariation, regrets, seated
from scenarios.batch.sweep.solving import BestRoster, solve_and_simulate
from scenarios.batch.sweep.variations import Variation, expand
from scenarios.market.situation import Source
from scenarios.schema.keywords import ScenarioKeys
from scenarios.schema.scenario import Scenario, load_scenario
from scenarios.schema.sweep import MAX_RUNS, Changes

_MOST_NOTES = 20


def sweep(
    source: Source | Sequence[Source] = None,
    grid: Mapping[str, Any] | None = None,
    variations: Iterable[Changes] | str | Path = (),
    *,
    regret: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    **keys: Unpack[ScenarioKeys],
) -> Sweep:
    """The best plan under each variation of a scenario, with its ledger applied, and each plan's regret.

    Parameters
    ----------
    source
        A scenario file, a ``Scenario`` or a ``Problem``; or a list of them, each of which is varied.
    grid
        The values to try for each key, as ``{"budget": ["$20M", "$40M"], "injury.Jon Lester": [0, 0.5]}``.
    variations
        Changes to try, as ``[{"name": "dear", "price_factor": 1.25}]``, or a TOML file of them. Each is
        tried at every point of the grid.
    regret
        Whether to score each plan under every other variation.
    jobs, scheduler
        How many processes, by default one for each core; or the address of a Dask scheduler.
    keys
        Scenario keys that replace the source's in every variation.
    """
    sources = [source] if isinstance(source, str) or not isinstance(source, Sequence) else source
    given: dict[str, Any] = {key: value for key, value in keys.items() if value is not None}
    solving: dict[str, Any] = {key: given.pop(key) for key in ("solver", "seed") if key in given}
    every = expand(_bases(sources or [None], given, solving), grid or {}, variations)
    every = [replace(variation, is_budget_given="budget" in given) for variation in every]

    with Runner(jobs, scheduler) as runner:
        counts = Counter[Note]()
        loaded = list(_load(every, solving, counts))
        sound = [one for one in loaded if not isinstance(one, Failure)]
        work = (partial(solve_and_simulate, *one, NUM_SEASONS) for one in sound)
        results, num_kept = iter(runner.map("Solving each variation", work, len(sound))), runner.num_kept
        plans: dict[object, SweepPlan] = {}
        runs, solved = [], []
        for variation, one in zip(every, loaded, strict=True):
            if isinstance(one, Failure):
                runs.append(SweepRun(variation.name, variation.labels, "failed", error=one.error))
                continue
            (problem, _, seed), found = one, next(results)
            runs.append(run := _run(variation, problem, found, plans))
            if run.plan and isinstance(found, BestRoster):
                solved.append(SolvedVariation(variation.name, problem, seed, found, run.plan))
        if all(run.status == "failed" for run in runs):
            raise InputError(f"Every variation failed. {runs[0].variation}: {runs[0].error}")

        notes = _merged(counts, len(sound))
        if regret and len(plans) * len(solved) > MAX_PAIRS:
            regret = False
            text = f"{len(plans):,} plans under {len(solved):,} variations are more than {MAX_PAIRS:,} pairs."
            notes.append(Note(f"Regret is left out: {text}", "no-regret", "warning"))
        if regret and any(one.best.future_weight for one in solved):
            text = "Regret includes what each variation charges for the later seasons of contracts."
            notes.append(Note(text, "regret-future", "notice"))
        cells = regrets(runner, solved, list(plans.values())) if regret else ()
    problem, _, seed = sound[0]
    team, season = (
        getattr(problem, name) if len({getattr(one, name) for one, *_ in sound}) == 1 else None
        for name in ("team", "season")
    )
    unit, sport = problem.rules.standings.unit, problem.rules.sport
    return Sweep(tuple(runs), cells, team, season, unit, seed, tuple(notes), num_kept, sport)


def _merged(counts: Counter[Note], num_variations: int) -> list[Note]:
    """The notes that hold for every variation, then the gravest few of the others, and any credit."""
    notes = [note for note, count in counts.items() if count == num_variations]
    some = [
        note.reworded(f"In {count:,} of {num_variations:,} variations: {note}")
        for note, count in counts.items()
        if count < num_variations
    ]
    some.sort(key=lambda note: (not note.kind.startswith("credit-"), get_args(Severity).index(note.severity)))
    if rest := some[_MOST_NOTES:]:
        some[_MOST_NOTES:] = [
            Note(f"{len(rest):,} more such notes are left out.", "more-notes", rest[0].severity)
        ]
    return notes + some


def _bases(
    sources: Sequence[Source], keys: dict[str, Any], solving: dict[str, Any]
) -> dict[str, Scenario | Problem]:
    if len(sources) > MAX_RUNS:
        raise InputError(f"That is {len(sources):,} scenarios, and a sweep takes {MAX_RUNS:,}. Give fewer.")
    bases: dict[str, Scenario | Problem] = {}
    for number, source in enumerate(sources, start=1):
        base = load_scenario(source) if isinstance(source, str | Path) else source or Scenario()
        name = base.path.stem if isinstance(base, Scenario) and base.path else f"scenario {number}"
        changes = keys if isinstance(base, Problem) else keys | solving
        bases[f"{name} ({number})" if name in bases else name] = base.replace(**changes)
    return bases


def _load(
    variations: list[Variation], solving: dict[str, Any], counts: Counter[Note]
) -> Iterator[tuple[Problem, str, int] | Failure]:
    """Each one's problem, solver and seed. Counts their notes, and holds the parts that they share once."""
    shared: dict[object, Any] = {}
    openings: dict[object, Any] = {}
    for done, variation in enumerate(variations):
        report("Loading each variation", done, len(variations))
        try:
            with listening(None):
                problem, situation = variation.open(openings)
        except Exception as error:
            yield failure(error)
            continue
        counts.update(as_notes(problem.notes))
        players = tuple(shared.setdefault(player, player) for player in problem.players)
        lean = problem.replace(
            players=shared.setdefault(players, players),
            rules=shared.setdefault(problem.rules, problem.rules),
            league=shared.setdefault(fingerprint(problem.league), problem.league),
            notes=(),
        )
        given = {} if situation.scenario else solving
        yield lean, given.get("solver", situation.params.solver), given.get("seed", situation.params.seed)


def _run(
    variation: Variation,
    problem: Problem,
    found: BestRoster | InfeasibleError | Failure,
    plans: dict[object, SweepPlan],
) -> SweepRun:
    """Adds its plan to ``plans``, if it is new."""
    run = partial(
        SweepRun,
        variation.name,
        variation.labels,
        objective=problem.objective,
        budget=problem.budget if problem.budget < math.inf else None,
    )
    if isinstance(found, Failure):
        return run("failed", error=found.error)
    if isinstance(found, InfeasibleError):
        remedies = f" To mend it: {'; or '.join(found.remedies)}." if found.remedies else ""
        return run("infeasible", error=f"These cannot all hold: {'; '.join(found.conflict)}.{remedies}")
    roster = seated(problem, found, found.trades)
    signings = sorted(roster.signings, key=lambda player: (-player.salary, player.id))
    ids, names = tuple(player.id for player in signings), tuple(player.name for player in signings)
    plan = plans.setdefault(
        (frozenset(ids), frozenset(found.trades)), SweepPlan(len(plans) + 1, ids, names, found.trades)
    )
    books = accounts(problem, roster)
    return run(
        "optimal" if found.is_proven else "best-found",
        plan=plan,
        spend=books.spend,
        outlook=found.outlook,
        future_net_cost=books.future_net_cost,
    )
