"""Which man an event means, after the user has edited the table or the scenario."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple

from rapidfuzz import fuzz

from engine.model.errors import InputError, UnknownPlayerError
from engine.model.player import Player
from engine.model.problem import Problem
from projections.files.names import find_player, loose_keys, name_key
from scenarios.market.ledger import Event, Mention

Named = Event | Mention

_NEAR = 80  # of 100: names this alike may be two spellings of one


class Match(NamedTuple):
    """The man, if he is still known. ``rests_on`` is the one thing that speaks for him, if there is no more."""

    player: Player | None
    rests_on: Literal["id", "name"] | None = None


class Directory:
    """The problem's players and, loaded only when one of them is asked for, the rest of the sport."""

    def __init__(self, problem: Problem, everyone: Callable[[], Mapping[str, Player]] = dict) -> None:
        self.listed, self._everyone = problem.by_id, cache(everyone)
        self.match = cache(self._match)

    @cached_property
    def _by_name(self) -> dict[str, list[Player]]:
        groups = defaultdict(list)
        for player in self.listed.values():
            groups[_key(player.name)].append(player)
        return groups

    def named(self, name: str) -> list[Player]:
        return self._by_name.get(_key(name), [])

    def find(self, query: str) -> Player:
        """The man whom the user means now. Those in the problem come first."""
        try:
            return find_player(query, self.listed.values())
        except UnknownPlayerError:
            player = find_player(query, {**self._everyone(), **self.listed}.values())
        if rows := [row.id for row in self.named(player.name) if row.id not in self._everyone()]:
            raise InputError(
                f"The scenario has {player.name} under the id {rows[0]}. Use that id or, if this is a namesake, "
                "give him a row of his own."
            )
        return player

    def marks(self, player: Player) -> dict[str, Any]:
        """The fields by which an event will know him again."""
        marks = Event(event="lose", player=player.id, name=player.name, **_traits(player))
        others = [p for p in self.named(player.name) if p.id != player.id and _is_alike(marks, p)]
        return {"player": player.id, "name": player.name, **_traits(player), "namesakes": len(others) or None}

    def _match(self, event: Named) -> Match:
        """Raises ``InputError`` if it cannot be decided."""
        holder = self.listed.get(event.player or "")
        if not event.name:
            return Match(holder or self._everyone().get(event.player or ""), "id")
        named = self.named(event.name)
        if len(exact := [player for player in named if _is_exact(event, player)]) == 1:
            return Match(exact[0])
        if holder is None and (outsider := self._outsider(event, named)):
            return Match(outsider)

        alike = [player for player in named if _is_alike(event, player)]
        if len(alike) > (event.namesakes or 0):  # else one of them has left, and it may be he
            if len(alike) == 1:
                return Match(alike[0], None if alike[0] is holder or event.positions else "name")
            if holder in (exact or alike):
                return Match(holder, "id")
        if named:
            raise self.doubt(event, named)
        return self._respelt(event, event.name, holder)

    def _outsider(self, event: Named, named: list[Player]) -> Player | None:
        """He is outside the problem only if those in it who have his name are known to be other men."""
        everyone = self._everyone()
        player = everyone.get(event.player or "")
        is_he = player and _is_near(player.name, event.name or "") and all(p.id in everyone for p in named)
        return player if is_he else None

    def _respelt(self, event: Named, name: str, holder: Player | None) -> Match:
        """Nobody has his name. It may have been corrected, and an id that was made from it has then changed too."""
        near = [p for p in self.listed.values() if _is_near(p.name, name) and _is_alike(event, p)]
        if holder in near and holder and _is_form_of(holder.name, name):
            return Match(holder)
        if len(exact := [player for player in near if _is_exact(event, player)]) == 1:
            return Match(exact[0])
        twins = [player for player in self.listed.values() if _is_exact(event, player)]
        if suspects := [*filter(None, [holder]), *near, *twins]:
            raise self.doubt(event, suspects)
        return Match(None)

    def doubt(self, event: Named, suspects: Iterable[Player]) -> InputError:
        lines = [
            f"  for {player.name} (id {player.id}): {event.model_copy(update=self.marks(player)).line()}"
            for player in list(dict.fromkeys(suspects))[:3]
        ]
        what = "it" if isinstance(event, Event) else "his part of it"
        cause = (
            f"The players' ids or names have changed, and it is not clear who {event.name or 'the player'} "
            f"(id {event.player}) is now. Restore the table. Or delete the line, or replace {what} with:"
        )
        return InputError("\n".join([cause, *lines]))


def _traits(player: Player) -> dict[str, Any]:
    return {"positions": "/".join(player.positions), "war": round(float(player.total_war), 2)}


def _is_exact(event: Named, player: Player) -> bool:
    return {"positions": event.positions, "war": event.war} == _traits(player)


def _is_alike(event: Named, player: Player) -> bool:
    if event.positions is None:
        return True
    return event.war == _traits(player)["war"] or bool({*event.positions.split("/")} & {*player.positions})


def _key(name: str) -> str:
    from ftfy import fix_encoding  # slow to load, and only a ledger needs it

    # An editor that misreads the ledger saves "Peña" as "PeÃ±a".
    return name_key(fix_encoding(name)) or name


def _is_form_of(one: str, other: str) -> bool:
    return bool(loose_keys(one) & loose_keys(other))


def _is_near(one: str, other: str) -> bool:
    """A number in a name is no spelling: "Catcher 1" is not "Catcher 2"."""
    if re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return False
    return fuzz.ratio(_key(one), _key(other)) >= _NEAR or _is_form_of(one, other)
