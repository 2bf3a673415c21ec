"""Lists of seasons as they are typed on the command line."""

import re

from engine.errors import InputError

_FIRST, _LAST = 1871, 2100
_PART = re.compile(r"\s*([0-9]{4})\s*(?:[-\N{EN DASH}]\s*([0-9]{4}|[0-9]{2})\s*)?")


def parse_seasons(text: str) -> tuple[int, ...]:
    """The seasons of "2017-2019,2021" or "2017-19", in order and once each."""
    seasons: set[int] = set()
    for part in text.split(","):
        if not (match := _PART.fullmatch(part)):
            raise InputError(f"{part.strip()[:40]!r} is not a season. Write seasons as in 2017-2019,2021.")
        first, last = int(match[1]), int(match[2] or match[1])
        if match[2] and len(match[2]) == 2:
            last += first - first % 100
        if last < first:
            raise InputError(f"The seasons {part.strip()} run backwards. Write both in full, earlier first.")
        if first < _FIRST or last > _LAST:
            raise InputError(f"{part.strip()} is out of range. Give seasons from {_FIRST} to {_LAST}.")
        seasons.update(range(first, last + 1))
    return tuple(sorted(seasons))
