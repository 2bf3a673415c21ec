from pathlib import Path
from typing import Annotated

import typer

from engine.model.errors import InputError
from hotstove.cli import options
from hotstove.cli.terminal import (
    JsonOption,
    VerboseOption,
)

app = typer.Typer()


@app.command()
def market(
    scenario: Annotated[Path, typer.Argument(metavar="SCENARIO.toml", help="Its ledger is kept beside it.")],
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[ACTION]...", help="Default: a prompt.")
    ] = None,
    salary: Annotated[
        str | None, typer.Option(help="With sign: what we pay. Default: his listed price.")
    ] = None,
    years: Annotated[
        str | None, typer.Option(metavar="N", help="With sign: the term. Default: as listed.")
    ] = None,
    to: Annotated[str | None, typer.Option(metavar="CLUB", help="With lose: the club that got him.")] = None,
    send: Annotated[
        list[str] | None, typer.Option(metavar="PLAYER", help="With trade: a man we sent. Repeat it.")
    ] = None,
    receive: Annotated[
        list[str] | None, typer.Option(metavar="PLAYER", help="With trade: a man we got. Repeat it.")
    ] = None,
    partner: Annotated[
        str | None, typer.Option("--with", metavar="CLUB", help="With trade: the other club.")
    ] = None,
    cash: Annotated[
        str | None, typer.Option(help="With trade: what we pay, or are paid if it is negative.")
    ] = None,
    future_cost: Annotated[
        str | None,
        typer.Option(help="With trade: whatever else we give up. Default: as the scenario lists it."),
    ] = None,
    signings: Annotated[
        Path | None, typer.Option(help="With replay: a table of signings with dates.")
    ] = None,
    follow_plan: Annotated[
        bool,
        typer.Option("--follow-plan", help="With replay: sign whom the plan wants, not whom the club did."),
    ] = False,
    transactions: options.Transactions = None,
    solver: options.Solver = None,
    seed: options.ScenarioSeed = None,
    as_json: JsonOption = False,
    verbose: VerboseOption = False,
) -> None:
    """Record what happened in the market, and get the new plan.

    Actions: sign PLAYER, lose PLAYER, release PLAYER, trade --send A --receive B,
    price PLAYER AMOUNT, injure PLAYER SHARE, budget AMOUNT, undo, log, plan, replay.
    """
    from hotstove.cli.planning.actions import Actions

    words = words or []
    if words and str(scenario) == "replay":  # `market replay SCENARIO.toml` reads as well
        scenario, words = Path(words[0]), ["replay", *words[1:]]
    keys = {"transactions": transactions, "solver": solver, "seed": seed}
    actions = Actions(scenario, keys, as_json, verbose)
    given = [("--salary", salary), ("--years", years), ("--to", to), ("--with", partner)]
    given += [("--cash", cash), ("--future-cost", future_cost)]
    given += [*(("--send", name) for name in send or ()), *(("--receive", name) for name in receive or ())]
    terms = [word for option, value in given if value is not None for word in (option, value)]
    if words == ["replay"]:
        actions.replay(signings, follow_plan)
    elif signings or follow_plan:
        raise InputError("--signings and --follow-plan go with the action replay.")
    elif words:
        with actions.owning_up():
            actions.act([*words, *terms])
    elif as_json or terms:
        raise InputError(
            "--json and an event's options go with one action, such as plan or sign. The prompt takes none."
        )
    else:
        with actions.owning_up():
            actions.prompt()
