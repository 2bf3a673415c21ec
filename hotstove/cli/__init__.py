"""The command line: gathers the commands, and turns users' faults into messages and exit statuses."""

import io
import sys

import typer

from engine.model.errors import InfeasibleError, InputError
from hotstove.cli import data, serve
from hotstove.cli.batch import backtest, sweep
from hotstove.cli.planning import league, market, new, optimize, plans, trades, value
from hotstove.cli.startup import on_a_deep_stack, tune_process
from hotstove.cli.studies import abilities, contracts, evaluate, odds, project, xg
from hotstove.cli.terminal import show_error, show_json

app = typer.Typer(
    help="Whom to sign to reach the playoffs, how sure that is, and what each player is worth to this club.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    optimize,
    league,
    market,
    serve,
    value,
    trades,
    plans,
    new,
    sweep,
    backtest,
    odds,
    project,
    contracts,
    abilities,
    evaluate,
    xg,
    data,
):
    app.add_typer(command.app)


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    tune_process()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # names have accents, whatever the locale
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        on_a_deep_stack(lambda: app(arguments, prog_name="hotstove"))
    except (InputError, OSError) as error:
        show_error(error)
        sys.exit(2)
    except InfeasibleError as error:
        show_error(error)
        if "--json" in arguments:
            show_json({"status": "infeasible", "conflict": error.conflict, "remedies": error.remedies})
        sys.exit(3)
