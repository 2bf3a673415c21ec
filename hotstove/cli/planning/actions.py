"""The market's actions, as typed on the command line or at its prompt."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import typer

from engine.model.errors import Faults, InfeasibleError, InputError, did_you_mean
from hotstove.cli.plan_view import show_plan, show_update
from hotstove.cli.terminal import note, progress, say, show_error, show_json, show_notes, show_table
from hotstove.wording import chance, chance_labels, names
from scenarios.market.ledger import Ledger, ledger_path
from scenarios.market.live import LiveMarket, Log
from scenarios.market.replay import replay_winter
from scenarios.market.situation import Situation, open_situation
from scenarios.market.strays import other_ledgers
from scenarios.schema.scenario import load_scenario

MAX_PIPED_LINES = 1_000

_USAGE = {
    "sign": "sign PLAYER [--salary AMOUNT] [--years N]",
    "lose": "lose PLAYER [--to CLUB]",
    "release": "release PLAYER",
    "trade": "trade --send PLAYER... --receive PLAYER... [--with CLUB] [--cash AMOUNT] [--future-cost AMOUNT]",
    "price": "price PLAYER AMOUNT",
    "injure": "injure PLAYER SHARE (of the season missed: 0.5 or 50%)",
    "budget": "budget AMOUNT",
    "undo": "undo",
    "log": "log",
    "plan": "plan",
    "help": "help",
}
_OPTIONS = {
    "sign": {"salary": "amount", "years": "years"},
    "lose": {"to": "to"},
    "trade": {"with": "partner", "cash": "cash", "future-cost": "future_cost"},
}
_QUESTIONS = ("log", "plan", "help")
_QUIT = (["quit"], ["exit"])
_HELP = f"Actions: {'; '.join(_USAGE.values())}."


def _parse(words: list[str]) -> tuple[Any, dict[str, Any]]:
    """The action, and its player and amount where it has them."""
    action, *rest = words
    if action not in _USAGE:
        raise InputError(f"{action!r} is not an action.{did_you_mean(action, _USAGE)} {_HELP}")
    # A name and a club may have several words, so each runs up to the next option.
    name, *given = f" {' '.join(rest)}".split(" --")
    pairs = [
        (option, value.strip())
        for option, _, value in (part.replace("=", " ", 1).partition(" ") for part in given)
    ]
    sides = {
        side: [value for option, value in pairs if option == side]
        for side in ("send", "receive")
        if action == "trade"
    }
    options = {option: value for option, value in pairs if option not in sides}
    takes = _OPTIONS.get(action, {})
    is_sound = options.keys() <= takes.keys() and all(value for _, value in pairs)
    match action if is_sound else None, name.split():
        case "sign" | "lose" | "release", [_, *_]:
            return action, {
                "player": name.strip(),
                **{takes[option]: value for option, value in options.items()},
            }
        case "trade", [] if any(sides.values()):
            return action, sides | {takes[option]: value for option, value in options.items()}
        case "price" | "injure", [_, *_, amount]:
            return action, {"player": name.rpartition(" ")[0].strip(), "amount": amount}
        case "budget", [amount]:
            return action, {"amount": amount}
        case "undo" | "log" | "plan" | "help", []:
            return action, {}
    raise InputError(f"Write: {_USAGE[action]}.")


def _words(line: str) -> list[str]:
    return [word.strip("\"'") for word in line.removeprefix("\ufeff").split()]


class Actions:
    """Carries out actions on one scenario's market."""

    def __init__(self, path: Path, keys: dict[str, Any], as_json: bool, verbose: bool) -> None:
        self.path, self.scenario, self.keys = path, load_scenario(path), keys
        self.as_json, self.verbose = as_json, verbose
        self._noted: set[str] = set()

    @cached_property
    def situation(self) -> Situation:
        with progress():
            return open_situation(self.scenario, self.keys)

    @cached_property
    def market(self) -> LiveMarket:
        return LiveMarket(self.situation)

    @contextmanager
    def owning_up(self) -> Iterator[None]:
        """Status 2 says that nothing has changed, so a fault after an event was recorded gets another."""
        try:
            yield
        except (InputError, OSError) as error:
            if "situation" not in vars(self) or not self.situation.ledger.has_appended:
                raise
            show_error(error)
            note("The ledger was changed before that. `log` shows what it holds.", "bold")
            raise typer.Exit(1) from None

    def act(self, words: list[str]) -> None:
        action, details = _parse(words)
        if action == "help":
            return note(f"{_HELP} Leave with quit.", "")
        if action == "log":
            return self._show_log()
        market = self.market
        with progress():
            record = market.trade if action == "trade" else partial(market.record, action)
            update = None if action == "plan" else record(**details)
            plan = update.plan if update else replace(market.plan, verdicts=market.verdicts)
        show_notes((line for line in plan.notes if line not in self._noted), self.verbose)
        self._noted.update(plan.notes)
        if self.as_json:
            show_json((update or plan).to_dict())
        elif update:
            show_update(update)
        else:
            show_plan(plan)

    def _show_log(self) -> None:
        """It needs no problem, so that a ledger which no longer fits can still be read."""
        log = Log(Ledger(ledger_path(self.path)))
        if not log.ledger.events and other_ledgers(self.path):
            log.ledger.notes += self.situation.strays
        show_notes(log.ledger.notes, self.verbose)
        if self.as_json:
            show_json(log.to_dict())
        elif events := log.records():
            rows = (
                [row["number"], row["at"], row["words"], "undone" if row["undone"] else ""] for row in events
            )
            show_table("Ledger", [">#", "when", "event", ""], rows)
        else:
            say("No event is recorded.")

    def prompt(self) -> None:
        """Reads actions until ``quit``. The solver stays alive between them."""
        _ = self.market
        is_typed = sys.stdin.isatty()
        for words in self._typed() if is_typed else self._piped():
            try:
                self.act(words)
            except (InputError, InfeasibleError) as error:
                if isinstance(error, InputError) and not is_typed:
                    raise
                show_error(error)

    def _typed(self) -> Iterator[list[str]]:
        with suppress(ImportError):  # gives line editing where the platform has it
            import readline  # noqa: F401
        words = ["plan"]
        with suppress(EOFError, KeyboardInterrupt):
            while words not in _QUIT:
                if words:
                    yield words
                words = _words(input("\nmarket (help, quit)> "))

    def _piped(self) -> list[list[str]]:
        """All of a script or none: after a refused line, its ``undo`` would cancel the wrong event."""
        lines = list(
            islice(takewhile(lambda words: words not in _QUIT, map(_words, sys.stdin)), MAX_PIPED_LINES + 1)
        )
        if len(lines) > MAX_PIPED_LINES:
            raise InputError(f"Pipe at most {MAX_PIPED_LINES:,} lines at a time. Nothing was recorded.")
        rehearsal, faults = self.situation.rehearsal(), Faults()
        for number, words in enumerate(lines, start=1):
            try:
                action, details = _parse(words or ["help"])
                if action == "trade":
                    rehearsal.record_trade(**details)
                elif action not in _QUESTIONS:
                    rehearsal.record(action, **details)
            except InputError as error:
                faults.add(f"Piped line {number}: {error}")
        if faults.messages:
            faults.add("None of the actions was carried out. Mend those lines, and pipe them all again.")
        faults.check()
        return [["plan"], *filter(None, lines)]

    def replay(self, signings: Path | None, follow_plan: bool) -> None:
        situation = self.situation
        with progress():
            winter = replay_winter(situation, signings, follow_plan)
        show_notes((*winter.plan.notes, *winter.notes), self.verbose)
        if self.as_json:
            return show_json(winter.to_dict())
        say(f"On the first day: {winter.opening.recommendation}")
        labels = chance_labels(winter.plan.problem, winter.plan.evaluation)
        rows = [
            [
                day,
                update.event,
                names(update.added),
                names(update.dropped),
                f"{update.plan.expected_wins:.1f}",
            ]
            + [chance(getattr(update.plan, field)) for field in labels]
            for day, update in winter.steps
            if update.added or update.dropped or update.kind == "sign"
        ]
        title = f"The days that mattered, of {len(winter.steps)} signings and {winter.num_solves} solves"
        columns = ["date", "event", "in", "out", ">wins", *(f">{label}" for label in labels.values())]
        show_table(title, columns, rows)
        say()
        show_plan(winter.plan, with_chart=False)
