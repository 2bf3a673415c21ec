"""The faults that a user can mend. Anything else that is raised is a bug."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names where it is and the remedy."""


class InfeasibleError(Exception):
    """No roster is legal. Holds a smallest set of conflicting rules, and changes that each mend it."""

    def __init__(self, conflict: tuple[str, ...], remedies: tuple[str, ...] = ()) -> None:
        super().__init__(conflict, remedies)
        self.conflict = conflict
        self.remedies = remedies

    def __str__(self) -> str:
        lines = ["No roster is legal. These rules cannot all hold:", *(f"  - {r}" for r in self.conflict)]
        if self.remedies:
            lines += ["To mend it:", *(f"  - {remedy}" for remedy in self.remedies)]
        return "\n".join(lines)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the nearest known word, with a leading space; empty if none is near."""
    spellings = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold(), spellings, n=1)
    return f" Did you mean {spellings[nearest[0]]!r}?" if nearest else ""
