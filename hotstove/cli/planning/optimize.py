from pathlib import Path
from typing import Annotated, Any

import typer

import hotstove
from hotstove.cli import options
from hotstove.cli.terminal import (
    JsonOption,
    VerboseOption,
    note,
    progress,
    save_report,
    show_json,
    show_notes,
)

app = typer.Typer()


@app.command()
def optimize(
    scenario: options.Scenario = None,
    team: options.Team = None,
    season: options.Season = None,
    solver: options.Solver = None,
    budget: Annotated[str | None, typer.Option(help="New money this season, such as 45M.")] = None,
    objective: Annotated[str | None, typer.Option(help="playoffs, title, wins, win-target or cost.")] = None,
    report: options.Report = None,
    write_model: Annotated[
        Path | None,
        typer.Option(metavar="FILE.lp|FILE.mps", help="Also write the model, for another solver."),
    ] = None,
    transactions: options.Transactions = None,
    games: options.Games = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="Plan on this day, as 2015-07-31.")
    ] = None,
    time_limit: Annotated[
        float | None, typer.Option(min=0, help="Seconds of solving, after which the best so far is given.")
    ] = None,
    bound: Annotated[
        bool, typer.Option("--bound", help="Take a few seconds more to find a close bound on the score.")
    ] = False,
    seed: options.ScenarioSeed = None,
    as_json: JsonOption = False,
    verbose: VerboseOption = False,
) -> None:
    """Find whom to sign. Ctrl-C while it solves gives the best roster so far."""
    if report:
        from hotstove.report import check_report_path

        check_report_path(report)
    keys: dict[str, Any] = {
        "team": team,
        "season": season,
        "solver": solver,
        "budget": budget,
        "objective": objective,
        "transactions": transactions,
        "games": games,
        "as_of": as_of,
        "seed": seed,
    }
    if write_model:  # first, since the model of an infeasible problem is of use too
        with progress():
            holds = hotstove.write_model(scenario, write_model, **keys)
        note(f"Wrote {write_model}. {holds}")
    with progress():
        from hotstove.cli.plan_view import show_plan

        plan = hotstove.optimize(scenario, time_limit=time_limit, bound=bound, **keys)
    show_notes(plan.notes, verbose)
    if as_json:
        show_json(plan.to_dict())
    else:
        note("")
        show_plan(plan)
    save_report(plan, report)
