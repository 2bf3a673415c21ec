"""The board: what each player is worth to this club."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from engine.model.errors import InputError
from engine.model.notes import notes_json
from engine.model.player import MAX_CONTRACT_SEASONS, Player
from engine.model.problem import Problem
from engine.model.solution import Pick, Roster
from engine.progress import report
from engine.simulation.allocation import DepthChart
from engine.simulation.evaluation import Evaluation, evaluate
from scenarios.analysis.extensions import extension_price, level_terms, market_surplus
from scenarios.analysis.plan import Plan, make_plan, outlook
from scenarios.analysis.plan.newcomers import Arrival, arrivals
from scenarios.analysis.trades.worth import TradeWorth
from scenarios.sports import sport_of
from scenarios.tabular import Tabular
from solvers import Session, SolveParams
from solvers.analysis.ties import Gap, gaps
from solvers.analysis.walk_away import Reservation, reservations

MAX_VALUED = 2_000

Years = int | str | Iterable[int] | None


@dataclass(frozen=True, slots=True)
class TermPrice:
    """The most to pay a year on a level contract of this length. None if no price is low enough."""

    years: int
    walk_away_aav: float | None


@dataclass(frozen=True, slots=True)
class Appraisal:
    """What the market makes of a player.

    Parameters
    ----------
    surplus
        His contract's, at the market's price of a win. A free agent's contract is the one that he asks for.
    market_aav, market_years
        The terms that the market usually gives a free agent with his forecast.
    by_years
        The most to pay for each term that was asked about. For one of our own, that is an extension.
    """

    player: Player
    surplus: float
    market_aav: float
    market_years: int
    by_years: tuple[TermPrice, ...]

    def record(self) -> dict[str, Any]:
        player, by_years = (
            self.player,
            [{"years": t.years, "walk_away_aav": t.walk_away_aav} for t in self.by_years],
        )
        return {
            "id": player.id,
            "name": player.name,
            "positions": "/".join(name for side in player.sides for name in side.positions),
            "war": player.total_war,
            "salary": player.salary,
            "years": player.years,
            "surplus": self.surplus,
            "market_aav": self.market_aav,
            "market_years": self.market_years,
            "market_value": self.market_aav,
            **({"by_years": by_years} if by_years else {}),
        }


@dataclass(frozen=True, slots=True)
class Value(Appraisal):
    """A free agent's worth to this club.

    Parameters
    ----------
    walk_away_price
        The highest first-year salary at which the best plan with him beats the best without him, if any.
    is_budget_bound
        Whether money alone sets that price: no legal roster can pay him more.
    gain, war_added
        What he adds to the objective, and to planned WAR, in the best roster that has him.
    arrival
        His role and time there, and whose time it was.
    fallback, fallback_gap
        The best plan without him, or None if no roster is then legal, and how far it trails the plan.
    instead, also_dropped
        Whom that plan signs in his place, and who else leaves the plan with him.
    """

    is_in_plan: bool
    walk_away_price: float | None
    is_budget_bound: bool
    is_exact: bool
    gain: float | None
    war_added: float | None
    arrival: Arrival | None
    fallback: Evaluation | None
    fallback_gap: Gap | None
    instead: tuple[Player, ...]
    also_dropped: tuple[Player, ...]

    @property
    def market_value(self) -> float:
        return self.market_aav

    def record(self) -> dict[str, Any]:
        arrival = self.arrival
        return {
            **Appraisal.record(self),
            "walk_away_price": self.walk_away_price,
            "set_by_budget": self.is_budget_bound,
            "exact": self.is_exact,
            "in_plan": self.is_in_plan,
            "gain": self.gain,
            "war_added": self.war_added,
            "role": arrival.role if arrival and arrival.time else None,
            "displaces": list(arrival.displaces) if arrival else [],
            "instead": [player.name for player in self.instead],
        }


@dataclass(frozen=True, slots=True)
class HeldValue(Appraisal):
    """A player whom a club holds, with his ``worth`` in a trade."""

    worth: TradeWorth

    def record(self) -> dict[str, Any]:
        return Appraisal.record(self) | self.worth.record()


@dataclass(frozen=True)
class Values(Tabular):
    """The plan, the ``values`` of free agents against it, and the players whom a club ``held``."""

    plan: Plan
    values: tuple[Value, ...]
    held: tuple[HeldValue, ...] = ()

    def ranked(self) -> "Values":
        """Those in the plan first, then by walk-away price."""
        order = sorted(self.values, key=lambda one: (not one.is_in_plan, -(one.walk_away_price or 0)))
        return replace(self, values=tuple(order))

    def records(self) -> list[dict[str, Any]]:
        return [one.record() for one in (*self.values, *self.held)]

    def to_dict(self) -> dict[str, Any]:
        score, players = self.plan.solution.score, self.records()

        def summary(plan: Evaluation) -> dict[str, Any]:
            return {"signings": [player.id for player in plan.roster.signings], **outlook(plan)}

        for row, value in zip(players, self.values, strict=False):
            row["fallback"] = None
            if value.fallback and (gap := value.fallback_gap):
                standing = {
                    "score": score - gap.size,
                    "score_error": gap.error,
                    "tie": gap.is_tie and value.is_in_plan,
                }
                row["fallback"] = summary(value.fallback) | standing
        plan = {"objective": self.plan.problem.objective, "score": score, **summary(self.plan.evaluation)}
        return {"players": players, "plan": plan, **notes_json(self.plan.notes)}


def terms_asked(years: Years) -> tuple[int, ...]:
    """From 3, ``range(1, 8)``, "1-7" or "1,3,5"."""
    try:
        if isinstance(years, str):
            spans = ([int(end) for end in part.split("-", 1)] for part in years.split(","))
            years = [term for span in spans for term in range(span[0], min(span[-1], 100) + 1) or [0]]
        terms = [] if years is None else [years] if isinstance(years, int) else list(islice(years, 100))
        if all(term in range(1, MAX_CONTRACT_SEASONS + 1) for term in terms):
            return tuple(sorted(set(map(int, terms))))
    except (TypeError, ValueError):
        pass
    raise InputError(f"years must be from 1 to {MAX_CONTRACT_SEASONS}. Write them as 3, 1-7 or 1,3,5.")


def value_players(
    session: Session,
    problem: Problem,
    players: Iterable[Player] | None = None,
    years: Years = None,
    worths: Iterable[TradeWorth] = (),
) -> Values:
    """The worth of these free agents. Default: every one who is neither banned nor locked.

    If pricing finds a better roster than the session's plan, that becomes its plan. ``worths`` are of held players
    to list as well.
    """
    terms, settled = terms_asked(years), problem.bans | problem.locks
    if players is None:
        players = (
            player for player in problem.players if player.status == "free" and player.id not in settled
        )
    free = [problem.by_id[id_] for id_ in dict.fromkeys(player.id for player in players)]
    if len(free) > MAX_VALUED:
        raise InputError(f"Ask for at most {MAX_VALUED:,} players, by naming them.")
    for player in (player for player in free if player.status != "free"):
        raise InputError(f"{player.name} is not on the market: his status is {player.status}.")
    worths, limits = tuple(worths), partial(sport_of(problem.rules).contract_limits, problem.season)
    if terms and terms[0] > (longest := limits(any(worth.is_ours for worth in worths))[1]):
        raise InputError(f"The league allows such a contract at most {longest} seasons. Ask for fewer years.")
    free_terms = [term for term in terms if term <= limits(False)[1]]
    # The other solvers' plans are no yardstick for a price.
    if session.params.solver not in ("auto", "chance"):
        session = Session(SolveParams("auto", session.params.seed))
    found = reservations(session, problem, free, [level_terms(problem, term) for term in free_terms])
    plan = make_plan(session, problem, session.solve(problem))
    values = _values(session, plan, [(player, found[player.id]) for player in free], free_terms)
    return Values(plan, values, tuple(_held(problem, worth, terms) for worth in worths))


def _held(problem: Problem, worth: TradeWorth, terms: Sequence[int]) -> HeldValue:
    player, terms = worth.player, terms if worth.is_ours and not worth.is_prospect else ()
    most, longest = sport_of(problem.rules).contract_limits(problem.season, True)
    prices = ((term, extension_price(problem, player, term)) for term in terms if term <= longest)
    by_years = tuple(TermPrice(term, price and min(price, most)) for term, price in prices)
    return HeldValue(
        player, worth.surplus, *sport_of(problem.rules).market_terms(problem, [player])[0], by_years, worth
    )


def _values(
    session: Session, plan: Plan, priced: Sequence[tuple[Player, Reservation]], terms: Sequence[int]
) -> tuple[Value, ...]:
    problem, signed, values = plan.problem, plan.solution.roster.signings, []
    fallbacks = {id(found.fallback): found.fallback for _, found in priced if found.fallback}
    behind = dict(
        zip(fallbacks, gaps(session, problem, plan.solution, list(fallbacks.values())), strict=True)
    )
    by_roster: dict[Roster, Evaluation] = {plan.solution.roster: plan.evaluation}
    outlooks = {}
    for done, (key, solution) in enumerate(fallbacks.items()):
        report("Simulating each fallback", done, len(fallbacks))
        roster = solution.roster
        outlooks[key] = by_roster[roster] = by_roster.get(roster) or evaluate(problem, roster, seed=plan.seed)

    markets = sport_of(problem.rules).market_terms(problem, [player for player, _ in priced])
    most = sport_of(problem.rules).contract_limits(problem.season, False)[0]
    for (player, found), market in zip(priced, markets, strict=True):
        price, *other_prices = (one and min(one, most) for one in (found.price, *found.other_prices))
        fallback, arrival, war_added = outlooks.get(id(found.fallback)), None, None
        if found.charts:
            (arrival,) = arrivals(problem, [Pick(player, player.positions[0])], *_differences(*found.charts))
            war_added = problem.remaining * (found.charts[1].war - found.charts[0].war)
        others = fallback.roster.signings if fallback else ()
        values.append(
            Value(
                player,
                market_surplus(problem, player),
                *market,
                tuple(map(TermPrice, terms, other_prices)),
                player in signed,
                price,
                found.is_budget_bound and price == found.price,
                found.is_exact,
                found.gain,
                war_added,
                arrival,
                fallback,
                behind.get(id(found.fallback)),
                tuple(other for other in others if other not in signed),
                tuple(other for other in signed if fallback and other not in (player, *others)),
            )
        )
    return tuple(values)


def _differences(before: DepthChart, after: DepthChart) -> tuple[DepthChart, DepthChart]:
    """Each without the shares that both have."""
    one, other = (
        {(s.role, s.player and s.player.id, s.is_call_up, round(s.time)): s for s in chart.shares}
        for chart in (before, after)
    )
    return tuple(
        DepthChart(tuple(s for key, s in a.items() if key not in b)) for a, b in ((one, other), (other, one))
    )  # type: ignore[return-value]
