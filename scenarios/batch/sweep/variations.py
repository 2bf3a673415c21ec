"""From a grid and a list of changes to the variations of a scenario, and from each to its problem."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from typing import Any

from engine.model.adjustments import repriced
from engine.model.errors import Faults, InputError
from engine.model.notes import dollars
from engine.model.problem import Problem
from projections.files import parse_money
from scenarios.build.stages import Opening, build_opening, with_budget
from scenarios.keys import Keys
from scenarios.market.situation import Situation, open_situation
from scenarios.schema.keyfiles import in_file, located, read_keys
from scenarios.schema.scenario import Scenario
from scenarios.schema.sweep import MAX_RUNS, Changes, SweepKeys, dotted, key_path

_MOST_OPENINGS = 16
_MONEY = (
    "budget",
    "cap",
    "floor",
    "salary",
    "threshold",
    "other_payroll",
    "minimum_salary",
    "dollars_per_win",
)


@dataclass(frozen=True)
class Variation:
    """``changes`` are by dotted key. ``folders`` has where the paths of those from a file start."""

    name: str
    labels: dict[str, float | str]
    base: Scenario | Problem
    changes: Changes
    folders: Mapping[str, Path]
    is_budget_given: bool = False  # for the whole sweep

    def open(self, openings: dict[object, Opening]) -> tuple[Problem, Situation]:
        """Its problem after the ledger's events, but with a budget or prices that it varies.

        Variations that differ only in their budget share one of the ``openings``.
        """
        if isinstance(self.base, Problem):
            situation = open_situation(self.base.replace(**self.changes), {})
            return situation.problem, situation
        scenario = self._scenario(self.base)
        if "budget" in self.changes and scenario.budget is not None:
            others = id(self.base), repr({**self.changes, "budget": None}), repr(self.folders)
            if known := openings.pop(others, None):
                openings[others] = known
                opening = with_budget(known, scenario, scenario.budget)
            else:
                openings[others] = opening = build_opening(scenario)
            if len(openings) > _MOST_OPENINGS:
                del openings[next(iter(openings))]
            situation = Situation(opening, scenario.params, scenario, is_budget_given=True)
        else:
            situation = open_situation(scenario, {}, self.is_budget_given or "budget" in self.changes)
        problem, quoted = situation.problem, situation.state.quoted
        if quoted and (factor := scenario.price_factor / self.base.price_factor) != 1:
            players = [repriced(one, factor) if one.id in quoted else one for one in problem.players]
            problem = problem.replace(players=players)
        return problem, situation

    def _scenario(self, base: Scenario) -> Scenario:
        keys: dict[str, Any] = {}
        for key, value in self.changes.items():
            top, *inner = key_path(key)
            if inner:
                value = _with(keys.get(top) or base.given().get(top), inner, value)
            keys[top] = value
        scenario = base.replace(**keys)
        files = {
            key: located(getattr(scenario, key), self.folders[key]) for key in keys if key in self.folders
        }
        return scenario.replace(**files) if files else scenario


def _with(table: Any, path: Sequence[str], value: Any) -> Any:
    first, *rest = path
    if isinstance(table, list | tuple) and first.isdecimal() and rest:  # as in groups.2.at_most
        if not 1 <= (number := int(first)) <= len(table):
            raise InputError(f"Cannot vary table {number} of a list that has {len(table)}. Count from 1.")
        return (*table[: number - 1], _with(table[number - 1], rest, value), *table[number:])
    table = table.model_dump(exclude_unset=True) if isinstance(table, Keys) else table
    inner = {str(key): entry for key, entry in table.items()} if isinstance(table, Mapping) else {}
    inner[first] = _with(inner.get(first), rest, value) if rest else value
    return {key: entry for key, entry in inner.items() if entry is not None}


def _label(key: str, value: Any) -> float | str:
    """A number wherever the value is one, so that the table can be sorted and plotted."""
    if isinstance(value, Sequence) and not isinstance(value, str):
        return "; ".join(map(str, value)) or "none"
    if value is None or isinstance(value, bool):
        return str(value).lower()
    text = str(value).strip()
    try:
        if key.rpartition(".")[2] in _MONEY:
            return parse_money(text)
        number = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        return text
    return number if math.isfinite(number) else text


def _words(key: str, label: float | str) -> str:
    if isinstance(label, str):
        return f"{key}={label}"
    return f"{key}={dollars(label) if key.rpartition('.')[2] in _MONEY else f'{label:.10g}'}"


def _values(given: Any) -> list[Any]:
    is_one = isinstance(given, str | Mapping) or not isinstance(given, Iterable)
    values = [given] if is_one else list(islice(given, MAX_RUNS + 1))
    return [value.tolist() if hasattr(value, "tolist") else value for value in values]


def expand(
    bases: Mapping[str, Scenario | Problem], grid: Changes, listed: Iterable[Changes] | str | Path
) -> list[Variation]:
    """Each base, with each listed variation, at each point of the grid. A file may add to the grid."""
    path = Path(listed) if isinstance(listed, str | Path) else None
    file = read_keys(SweepKeys, path) if path else SweepKeys()
    items = list(file.variations if isinstance(listed, str | Path) else islice(listed, MAX_RUNS + 1))
    of_problem = isinstance(next(iter(bases.values())), Problem)
    faults = Faults()

    def checked(changes: Changes, path: Path | None) -> dict[str, Any]:
        with faults.gathering(), in_file(path):
            return dotted(changes, of_problem)
        return {}

    from_file, given = checked(file.grid, path), checked(grid, None)
    axes = {key: _values(values) for key, values in (from_file | given).items()}
    titled = [
        (str(item.get("name") or ""), checked({key: item[key] for key in item if key != "name"}, path))
        for item in items
    ]
    varied = {key for _, own in titled for key in own}
    for key, values in axes.items():
        if not values:
            faults.add(f"{key} has no values to try. Give at least one.")
        if key in from_file and key in given:
            faults.add(f"{key} is varied twice. List all its values in one place.")
        if key in varied:
            faults.add(f"{key} is in both the grid and a listed variation. Keep it in one.")
    if (count := len(bases) * (len(items) or 1) * math.prod(map(len, axes.values()))) > MAX_RUNS:
        faults.add(f"That is {count:,} runs or more, and a sweep takes {MAX_RUNS:,}. Try fewer values.")
    faults.check()
    if not (axes or items or len(bases) > 1):
        raise InputError("Nothing varies. Give a grid, as --vary budget=20M,40M, or a list of variations.")

    folders = dict.fromkeys((*from_file, *varied), path.absolute().parent) if path else {}
    variations, seen = [], Counter[str]()
    for source, (title, own), *point in product(bases, titled or [("", {})], *axes.values()):
        changes = own | dict(zip(axes, point, strict=True))
        labels = {key: _label(key, value) for key, value in changes.items()}
        parts = [title, *(_words(key, labels[key]) for key in (axes if title else changes))]
        if len(bases) > 1:
            labels, parts = {"scenario": source, **labels}, [source, *parts]
        name = ", ".join(filter(None, parts)) or "as it stands"
        seen[name] += 1
        name = f"{name} ({seen[name]})" if seen[name] > 1 else name
        variations.append(Variation(name, labels, bases[source], changes, folders))
    return variations


def parse_axis(text: str) -> tuple[str, list[str | float | None]]:
    """Reads ``budget=20M,30M`` or ``budget=20M:60M:10M``. The value ``none`` restores a key's default."""
    key, _, given = (part.strip() for part in text.partition("="))
    words = [word.strip() for word in given.split(",")]
    if not (key and all(words)):
        raise InputError(f"Cannot read --vary {text!r}. Write KEY=VALUE,VALUE, as budget=20M,40M.")
    if any(len(word) == 3 and word.isdecimal() and word[0] == "0" for word in words):
        raise InputError(f"--vary {text!r}: commas part the values. Write amounts as 45M or 45000000.")
    values: list[str | float | None] = []
    for word in words:
        ends = [_label(key, end) for end in word.split(":")]
        if len(ends) == 1 or isinstance(ends[0], str):
            values.append(None if word.casefold() == "none" else word)
            continue
        numbers = [end for end in ends if isinstance(end, float)]
        first, last, step = numbers if len(numbers) == len(ends) == 3 else (0, 0, 0)
        if not (step > 0 and 0 <= (last - first) / step < MAX_RUNS - len(values)):
            raise InputError(
                f"--vary {text!r}: write a rising range of up to {MAX_RUNS:,} values as FIRST:LAST:STEP."
            )
        values += [round(first + step * count, 9) for count in range(int((last - first) / step + 1e-9) + 1)]
    return key, values
