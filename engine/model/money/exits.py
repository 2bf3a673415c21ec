"""The ways to take a held contract off the roster under a hard cap, and what each leaves on the books."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from engine.model.contract import Exit
from engine.model.money.surplus import later_surplus, worth_keeping
from engine.model.money.win_price import WinPrice
from engine.model.player import DEFAULT_AGE, Player
from engine.model.rules import ExitRules, Rules

# A club that takes a contract on wants to gain by it: this share of the money that is left.
TAKERS_MARGIN = 0.1
_CORE_WAR = 2.0


def buyout_charges(
    cap_hits: Sequence[float], base_salaries: Sequence[float], share: float
) -> tuple[float, ...]:
    """By season. ``share`` of the base salary is paid over twice the term, and the cap hit falls by what is saved."""
    payment = share * sum(base_salaries) / (2 * len(cap_hits))
    during = (hit - salary + payment for hit, salary in zip(cap_hits, base_salaries, strict=True))
    return (*during, *[payment] * len(cap_hits))


def still_paid(player: Player, price: WinPrice, discount_rate: float) -> Exit:
    """For a man who does not play, and whose contract cannot be moved."""
    later = map(player.committed, range(1, player.years + (player.committed(player.years) > 0)))
    return Exit("benched", (player.salary, *later), -later_surplus(player, price, discount_rate))


@lru_cache(maxsize=4096)
def exits_of(player: Player, rules: ExitRules, price: WinPrice, discount_rate: float) -> tuple[Exit, ...]:
    """The ways that are open for him, the mildest first. With none, he must be on the roster."""
    kept = still_paid(player, price, discount_rate)
    if player.is_on_injury_relief:
        return (Exit("injured", (0.0, *kept.charges[1:]), kept.future_cost),)
    worth, margin = worth_keeping(player, price, discount_rate), TAKERS_MARGIN * player.guarantee
    # A last resort is weighed as if the contract were still owed. Moving a good or new one, or a core player, is that.
    is_wanted = worth > margin or player.is_settled or player.total_war >= _CORE_WAR
    reluctance = player.guarantee if is_wanted else 0.0
    exits = []
    if not player.has_no_movement:
        charges = (max(player.salary - rules.buried_relief, 0.0), *kept.charges[1:])
        # On waivers another club would claim a good contract, and leave us a bad one.
        later = kept.future_cost if _age(player) < rules.waiver_age else max(kept.future_cost, 0.0)
        if not charges[0]:
            return (Exit("buried", charges, later),)
        exits.append(Exit("buried", charges, later + reluctance + min(charges[0], rules.hurdle)))
    # No club signs or trades for a man and moves him on in the same off-season.
    if player.status != "own" or player.is_settled:
        return tuple(exits)
    if {"salary", "years"}.isdisjoint(player.estimates):
        charges = _bought_out(player, rules)
        later = sum(charge / (1 + discount_rate) ** ahead for ahead, charge in enumerate(charges) if ahead)
        # Clubs pay a man off only if that costs less than keeping him loses. Putting the payments off is no reason.
        if sum(charges) > -worth_keeping(player, price, 0.0):
            later += player.guarantee
        if charges[0] < player.salary or not exits:
            exits.append(Exit("bought-out", charges, later + rules.hurdle))
    if not (player.has_no_movement or player.has_no_trade):
        # This season's surplus earns no credit, or a club with no hope would sell all its best players.
        later = margin - min(worth, -kept.future_cost)
        exits.append(Exit("traded", (0.0,), later + reluctance + rules.hurdle, worth - margin))
    return tuple(exits)


def _age(player: Player) -> float:
    return player.age or DEFAULT_AGE


def _bought_out(player: Player, rules: ExitRules) -> tuple[float, ...]:
    hits = [year.salary for year in player.seasons[: player.years]]
    base = [*player.base_salaries, *hits[len(player.base_salaries) :]][: len(hits)]
    is_young = _age(player) < rules.young_age
    return buyout_charges(hits, base, rules.young_buyout_share if is_young else rules.buyout_share)


def is_a_move(way: Exit) -> bool:
    """False for injury relief, and for sending down a man whom the cap then does not count."""
    return way.kind in ("traded", "bought-out") or way.charges[0] > 0


def usual_relief(players: Iterable[Player], rules: Rules) -> float:
    """What the cap does not count of these men's pay, if the club buries the worst that it has no room for."""
    if rules.exits is None:
        return 0.0
    players = sorted(players, key=lambda player: (not player.has_no_movement, -player.total_war))
    spare = [player for player in players if not player.is_on_injury_relief][rules.sizes[1] :]
    injured = sum(player.salary for player in players if player.is_on_injury_relief)
    return injured + sum(min(player.salary, rules.exits.buried_relief) for player in spare)
