"""Where every player is on one day. Our problem, our rivals and the market are all views of this."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from engine.model.player import Player, Status

# The places that are no club. A man at large will play for some other club, and we don't know which.
MARKET, AT_LARGE, OUT = "the market", "the league at large", "out of the game"
UNNAMED = "Our club"

Fact = Literal["club", "forecast", "contract", "service"]
FACTS: tuple[Fact, ...] = ("club", "forecast", "contract", "service")


@dataclass(frozen=True, slots=True)
class OtherPay:
    """What a club's payroll and its taxed payroll count this season beside its players, and who says so.

    ``later`` has the same two amounts for each season after this one, without benefits.
    """

    cash: float
    taxed: float
    source: str
    later: tuple[tuple[float, float], ...] = ()

    def owed(self, ahead: int) -> tuple[float, float]:
        return self.later[ahead - 1] if ahead <= len(self.later) else (0.0, 0.0)


@dataclass(frozen=True)
class Valuation:
    """How far the user's own figures, in place of the built-in forecasts, value the clubs.

    Parameters
    ----------
    shares
        By club, the share of its strength that they value.
    present
        By club, the share for which they also say who its players are now.
    difference
        The WAR that they add to a club's season, when the same men play the same time.
    weight
        From 0 to 1, how far they are to be taken for a published system's.
    is_blended
        Whether the built-in forecasts still have a part in them.
    """

    shares: Mapping[str, float] = field(default_factory=dict)
    present: Mapping[str, float] = field(default_factory=dict)
    difference: float = 0.0
    weight: float = 0.0
    is_blended: bool = False


@dataclass(frozen=True)
class LeagueState:
    """Every known player, each in exactly one place.

    A player's ``status`` says what he was to us before any event: ours, free, or else another club's. So a
    man whom we have signed has our club as his place, and is still ``free``: his salary is new money.

    Parameters
    ----------
    team
        Our club.
    places
        By id: a club, ``MARKET``, ``AT_LARGE`` or ``OUT``.
    targets
        Ids of other clubs' players whom a listed trade could bring.
    sources
        For each fact, and by id, where it came from.
    other_pay
        By club, where a payroll file gives it.
    farms
        By id, the club that holds each prospect. His place is ``OUT``, as he is on no club's list.
    """

    team: str = UNNAMED
    players: Mapping[str, Player] = field(default_factory=dict)
    places: Mapping[str, str] = field(default_factory=dict)
    targets: frozenset[str] = frozenset()
    sources: Mapping[Fact, Mapping[str, str]] = field(default_factory=dict)
    valuation: Valuation = field(default_factory=Valuation)
    other_pay: Mapping[str, OtherPay] = field(default_factory=dict)
    farms: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.players.keys() != self.places.keys():
            raise ValueError(
                f"Every player needs one place: {sorted(self.players.keys() ^ self.places.keys())}"
            )

    @cached_property
    def candidates(self) -> dict[str, Player]:
        """Those who could be on our roster: ours, the market, replacements and our trade targets."""
        return {id_: p for id_, p in self.players.items() if p.status != "trade" or id_ in self.targets}

    def at(self, *places: str) -> tuple[Player, ...]:
        return tuple(self.players[id_] for id_, place in self.places.items() if place in places)

    def is_with_a_club(self, id_: str) -> bool:
        return self.places[id_] not in (MARKET, AT_LARGE, OUT)

    def holder(self, id_: str) -> str | None:
        """The club that has him, on its list or on its farm."""
        return self.places[id_] if self.is_with_a_club(id_) else self.farms.get(id_)

    def whereabouts(self, player: Player) -> str:
        """Why he is no candidate, in words."""
        if club := self.holder(player.id):
            return f"{player.name} is held by {club}"
        return f"{player.name} is not on the market"

    def source(self, id_: str, fact: Fact) -> str | None:
        return self.sources.get(fact, {}).get(id_)

    def citing(self, source: str, ids: Iterable[str], *facts: Fact) -> "LeagueState":
        """Says where these facts about these players came from."""
        cited = dict.fromkeys(ids, source)
        return replace(
            self, sources={**self.sources, **{f: {**self.sources.get(f, {}), **cited} for f in facts}}
        )

    def with_players(self, players: Iterable[Player]) -> "LeagueState":
        """These take the place of those with their ids. A man who was not known is out of the game."""
        changed = {player.id: player for player in players}
        return replace(
            self, players={**self.players, **changed}, places=dict.fromkeys(changed, OUT) | {**self.places}
        )

    def without(self, ids: Iterable[str]) -> "LeagueState":
        gone = frozenset(ids)
        players = {id_: player for id_, player in self.players.items() if id_ not in gone}
        return replace(self, players=players, places={id_: self.places[id_] for id_ in players})

    def moved(self, places: Mapping[str, str], source: str) -> "LeagueState":
        """After an event: these players are in these places, and their statuses stay. Prospects go up."""
        farms = {id_: club for id_, club in self.farms.items() if id_ not in places}
        return replace(self, places={**self.places, **places}, farms=farms).citing(source, places, "club")

    def traded(self, clubs: Mapping[str, str], source: str) -> "LeagueState":
        """These players go to these clubs, and prospects to their farms."""
        farms = {id_: club for id_, club in clubs.items() if id_ in self.farms}
        state = self.moved({id_: club for id_, club in clubs.items() if id_ not in farms}, source)
        return replace(state, farms={**self.farms, **farms}).citing(source, farms, "club")

    def placed(self, places: Mapping[str, str], source: str) -> "LeagueState":
        """Before any event: these players are in these places, with the statuses that go with them."""
        statuses: dict[str, Status] = {self.team: "own", MARKET: "free"}
        pairs = ((self.players[id_], statuses.get(place, "trade")) for id_, place in places.items())
        changed = [replace(player, status=status) for player, status in pairs if player.status != status]
        return self.with_players(changed).moved(places, source)

    def with_candidates(self, players: Iterable[Player], source: str) -> "LeagueState":
        """These players join our problem, in the places that their statuses say."""
        players = tuple(players)
        state, places = self.with_players(players), {}
        for player in players:
            place = {"own": self.team, "free": MARKET, "replacement": OUT}.get(player.status)
            if place is None and state.places[player.id] in (self.team, MARKET, OUT):
                place = AT_LARGE
            if place and place != self.places.get(player.id):
                places[player.id] = place
        targets = self.targets.union(player.id for player in players if player.status == "trade")
        return replace(state.moved(places, source), targets=targets)
