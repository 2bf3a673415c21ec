"""The ledger file: one JSON event a line, only ever appended to."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self

from filelock import FileLock
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from engine.model.errors import InputError
from engine.model.money.finances import MAX_PAYROLL
from engine.model.notes import Note
from engine.model.player import MAX_CONTRACT_SEASONS, MAX_SALARY
from engine.model.problem import MAX_PLAYERS_IN_TRADE
from projections.files.text import decode

FORMAT = 1
MAX_BYTES = 50_000_000
SUFFIX = ".ledger.jsonl"

Kind = Literal["sign", "lose", "release", "trade", "price", "injure", "budget", "undo"]

# Closes a line that a killed writer left unfinished, which keeps its bytes and marks it as no event.
_CUT_SHORT = " # cut short"
# How a file in UTF-16 starts, with a byte-order mark or without.
_UTF_16 = {b"\xff\xfe": "utf-16-le", b"{\0": "utf-16-le", b"\xfe\xff": "utf-16-be", b"\0{": "utf-16-be"}
_NEEDS = {
    "sign": ("player", "salary"),
    "lose": ("player",),
    "release": ("player",),
    "trade": ("send", "receive"),
    "price": ("player", "salary"),
    "injure": ("player", "missed"),
    "budget": ("budget",),
    "undo": (),
}


class Mention(BaseModel):
    """A player in a trade, as an event about one player gives him."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    player: str
    name: str | None = None
    positions: str | None = None
    war: float | None = None
    namesakes: int | None = Field(default=None, ge=0)

    def line(self) -> str:
        return self.model_dump_json(exclude_none=True)


class Event(BaseModel):
    """One line.

    Parameters
    ----------
    player, name, positions, war
        His id, and how he was listed that day, by which he is found again if the id changes.
    years, to
        The term of a signing, and the club that got a man whom we lost, or that we traded with.
    cash, cash_later
        All that we pay in a trade, and the part of it that is salary kept in later seasons.
    future_cost
        The present value of whatever else we give up in a trade.
    namesakes
        How many others had his name, and a position or the WAR in common with him.
    club, scenario
        The club and season, and a digest of the scenario file, by which a renamed file is known.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    format: Literal[1] = 1
    at: str = Field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    event: Kind
    player: str | None = None
    name: str | None = None
    salary: float | None = Field(default=None, ge=0)
    years: int | None = Field(default=None, ge=1, le=MAX_CONTRACT_SEASONS)
    to: str | None = None
    send: tuple[Mention, ...] | None = Field(default=None, max_length=MAX_PLAYERS_IN_TRADE)
    receive: tuple[Mention, ...] | None = Field(default=None, max_length=MAX_PLAYERS_IN_TRADE)
    cash: float | None = Field(default=None, ge=-MAX_SALARY, le=MAX_SALARY)
    cash_later: float | None = Field(default=None, ge=-MAX_SALARY, le=MAX_SALARY)
    future_cost: float | None = Field(default=None, ge=-MAX_PAYROLL, le=MAX_PAYROLL)
    budget: float | None = Field(default=None, ge=0)
    missed: float | None = Field(default=None, ge=0, le=1)
    positions: str | None = None
    war: float | None = None
    namesakes: int | None = Field(default=None, ge=0)
    club: str | None = None
    scenario: str | None = None

    @model_validator(mode="after")
    def _check_fields(self) -> Self:
        for field in _NEEDS[self.event]:
            if getattr(self, field) is None:
                raise ValueError(f"the event {self.event} needs {field}")
        return self

    @property
    def mentions(self) -> "tuple[Event | Mention, ...]":
        """What names each of its players."""
        if self.event == "trade":
            return (*(self.send or ()), *(self.receive or ()))
        return () if self.event == "budget" else (self,)

    def line(self, ascii_only: bool = False) -> str:
        return json.dumps(self.model_dump(exclude_none=True), ensure_ascii=ascii_only, separators=(",", ":"))


def ledger_path(scenario: Path) -> Path:
    return scenario.with_suffix(SUFFIX)


class Ledger:
    """The events of one winter. With no ``path`` they are kept in memory only."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self.events: list[Event] = []
        self.notes: list[Note] = []
        self.has_appended = False
        self._line_numbers: list[int] = []
        self._read = b""
        self.refresh()

    def refresh(self) -> bool:
        """Reads what other commands have recorded since. Says whether there was anything."""
        if self.path is None:
            return False
        if self.events and not self.path.exists():
            raise InputError(f"{self.path} is gone. Put it back, or open the scenario again.")
        content = b""
        if self.path.exists():
            _check_size(self.path, self.path.stat().st_size)
            content = self.path.read_bytes()
        if content == self._read:
            return False
        events, self.notes = _parse(content, self.path)
        self.events, self._line_numbers = list(events.values()), list(events)
        self._read = content
        return True

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Holds other writers off, so that an event is judged against all that came before it. It may be nested."""
        if self.path is None:
            yield
        else:
            with FileLock(self.path.with_name(f".{self.path.name}.lock"), is_singleton=True):
                yield

    @contextmanager
    def blaming(self, number: int) -> Iterator[None]:
        """Says in an ``InputError`` where this event stands in the file, if it is there yet."""
        try:
            yield
        except InputError as error:
            if number > len(self._line_numbers):
                raise
            raise InputError(f"{self.path}, line {self._line_numbers[number - 1]}: {error}") from None

    def append(self, event: Event) -> None:
        """Returns once the event is on disk. Call it inside ``locked``, after ``refresh``."""
        if self.path:
            addition = _addition(self._read, event)
            _check_size(self.path, len(self._read) + len(addition))
            _write(self.path, addition)
            self._read += addition
            self._line_numbers.append(len(_lines(self._read)) - 1)
        self.events.append(event)
        self.has_appended = True

    def standing(self) -> dict[int, Event]:
        """The events that no undo has cancelled, by their number from 1."""
        standing: dict[int, Event] = {}
        for number, event in enumerate(self.events, start=1):
            if event.event != "undo":
                standing[number] = event
            elif standing:
                standing.popitem()
        return standing


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} cannot be over {MAX_BYTES // 10**6} MB, the limit for a ledger.")


def _lines(content: bytes) -> list[bytes]:
    """The last is empty if the file ends with a newline."""
    if encoding := _UTF_16.get(content[:2]):
        content = content.decode(encoding, errors="replace").encode()
    return [line.removeprefix(b"\xef\xbb\xbf").strip() for line in (content + b" ").splitlines()]


def _is_unfinished(last_line: bytes) -> bool:
    """A line that reached its closing brace was written whole, and any fault in it was made later."""
    text = last_line.decode(errors="replace").strip("\0\N{REPLACEMENT CHARACTER}")
    return bool(last_line) and text[:1] in ("{", "") and "}" not in text


def _addition(content: bytes, event: Event) -> bytes:
    """The bytes that add the event, in the encoding in which an editor left the file."""
    last = _lines(content)[-1]
    start = f"{_CUT_SHORT}\n" if _is_unfinished(last) else "\n" if last else ""
    if encoding := _UTF_16.get(content[:2]):
        return bytes(len(content) % 2) + f"{start}{event.line()}\n".encode(encoding)
    is_utf_8 = content.decode(errors="ignore").encode() == content
    return f"{start}{event.line(ascii_only=not is_utf_8)}\n".encode()


def _write(path: Path, addition: bytes) -> None:
    size = path.stat().st_size if path.exists() else None
    try:
        with path.open("ab") as file:
            file.write(addition)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        if size is None:
            path.unlink(missing_ok=True)
        elif path.stat().st_size > size:
            os.truncate(path, size)
        raise InputError(f"{path} cannot be written: {error.strerror}. Nothing was recorded.") from None


def _parse(content: bytes, path: Path) -> tuple[dict[int, Event], list[Note]]:
    """The events by line. Each line is decoded alone, so that one cut inside a character spoils no other."""
    events, notes, lines = {}, [], _lines(content)
    for number, line in enumerate(lines, start=1):
        if line.endswith(b"}" + _CUT_SHORT.encode()):
            raise InputError(
                f"{path}, line {number}: this event is whole, but is marked as cut short. Delete the mark to "
                "restore it, or the line to drop it."
            )
        if not line or line.endswith(_CUT_SHORT.strip().encode()):
            continue
        if number == len(lines) and _is_unfinished(line):
            text = f"{path.name}, line {number}, was cut short in writing. It is not an event."
            notes.append(Note(text, "ledger-cut-short", "warning"))
            continue
        try:
            events[number] = Event.model_validate_json(line if line.isascii() else decode(line, path))
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        except ValidationError as error:
            faults = error.errors()
            if any(fault["loc"] == ("format",) for fault in faults):
                remedy = f"it is not in format {FORMAT}. If a newer hotstove wrote it, upgrade."
            else:
                field = "".join(f"{part}: " for part in faults[0]["loc"])
                remedy = f"{field}{faults[0]['msg']}. Mend the line, or delete it."
            raise InputError(f"{path}, line {number}: {remedy}") from None
    return events, notes
