"""A limit on any legal roster's score, for an answer that is not proven.

A chance rises with a roster's mean WAR, and seasons average no more than the plan, so linear relaxations give a limit
that is quick but loose. A close one comes from seasons that are managed with hindsight, and takes many exact solves.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from engine.simulation.pool import Floats
from solvers.hindsight import Hindsight
from solvers.prepared import PreparedProblem
from solvers.scoring import Genomes
from solvers.search.local import Search
from solvers.search.monte_carlo import known_rosters

_SHARES_OF_RATE = (1.0, 0.0, 0.5, 2.0)
_ROUNDS = (12, 0, 1, 1)  # for each of those: the line that touches the plan matters most
_NUM_MET = 8


def score_bound(prepared: PreparedProblem, genome: Genomes, is_close: bool = False) -> float:
    """``genome`` is a good roster, near which the limit is closest. Only a simulated chance has a close one."""
    problem, forms = prepared.problem, prepared.forms
    if problem.objective == "wins":
        return problem.remaining * prepared.upper_bound(prepared.net_war())
    if problem.objective == "cost":
        goals = (
            (-1 / forms.money_unit) * (cost + prepared.future_weight * forms.future_cost)
            for cost in forms.costs
        )
        return forms.money_unit * min(map(prepared.upper_bound, goals))
    return _most_for_a_chance(prepared, genome, is_close and prepared.scorer.is_simulated)


def _most_for_a_chance(prepared: PreparedProblem, genome: Genomes, is_close: bool) -> float:
    """Draws lines above every roster's strength against its future cost, and finds the best score beneath them.

    Strength is the mean WAR plus ``taste`` times the variance, which makes it the score's tangent at the plan.
    """
    scorer, forms, unit = prepared.scorer, prepared.forms, prepared.forms.money_unit
    assert scorer.event
    field = scorer.on_field(genome[None])
    slope, taste = scorer.tangent(scorer.event, field.mean[0], field.variance[0])
    caution = 0.0
    if scorer.is_simulated:  # a man's variance is at most what it would be with a job to himself
        variance, least = forms.of_players(scorer.pool.variance), 0.0
        taste, caution = max(taste, 0.0), max(-taste, 0.0) * is_close
    else:
        variance, least = forms.variance, max(-prepared.upper_bound(-forms.variance), 0.0)
    variances = np.linspace(least, max(prepared.upper_bound(variance), least), 65)[:, None]

    rates, least_future = [0.0], forms.future_cost.constant
    if prepared.weighs_future:
        rates = [share * prepared.future_weight / max(slope, 1e-4) for share in _SHARES_OF_RATE]
        least_future = -unit * prepared.upper_bound((-1 / unit) * forms.future_cost)
    rest = scorer.credit(scorer.event) - scorer.charged_hurdles + taste * variance
    if is_close:
        hindsight = Hindsight(prepared, caution)
        for known in _unlike(prepared, genome):
            hindsight.meet(known)
        levels = [
            hindsight.most(rest - rate * forms.future_cost, rounds)
            for rate, rounds in zip(rates, _ROUNDS, strict=False)
        ]
    else:
        levels = [prepared.upper_bound(forms.war + rest - rate * forms.future_cost) for rate in rates]
    lines = list(zip(levels, rates, strict=True))
    futures = _future_costs(lines, least_future)
    strengths = np.min([level + rate * futures for level, rate in lines], axis=0)
    means = strengths - (taste - caution) * variances
    if scorer.is_simulated:
        means = np.minimum(means, _most_war(prepared, variances))
    chances = scorer.chance(scorer.event, means, variances)
    return float((chances - prepared.future_weight * futures).max())


def _unlike(prepared: PreparedProblem, genome: Genomes) -> Genomes:
    """The roster, and a few other good ones that the search has met, each with signings of its own."""
    search = Search(prepared)
    pool = known_rosters(search)
    genomes = np.vstack(
        [genome, pool.rows["genome"][np.argsort(-pool.ranks(slice(None), pool.rows["totals"]))]]
    )
    genomes = genomes[search.books.excess(search.books.totals(genomes)) <= search.books.rounding]
    return genomes[search.distinct(genomes)[:_NUM_MET]]


def _most_war(prepared: PreparedProblem, variances: Floats) -> Floats:
    """The highest mean that can come with so little variance: that of the steadiest men anywhere, all playing."""
    scorer = prepared.scorer
    assert scorer.event
    draws, workloads = scorer.common.moments.draws, scorer.pool.workloads
    times, rates = draws[:, 0].mean(axis=1), np.zeros(len(draws))
    np.maximum.at(rates, workloads.side, workloads.top_rate)
    noise = np.square(draws[:, 1]).mean(axis=1)
    order = np.argsort(noise / rates.clip(min=1e-12))
    spreads, wars = (np.append(0.0, np.cumsum((times * amounts)[order])) for amounts in (noise, rates))
    credits = np.sort(scorer.credit(scorer.event).items.clip(min=0))[-len(scorer.pool.seat_slot) :]
    return np.interp(variances, spreads, wars) + credits.sum()


def _future_costs(lines: Sequence[tuple[float, float]], least: float) -> Floats:
    """Every corner of the lines, and points between. Beyond the last corner, more cost buys nothing."""
    crossings = ((other[0] - one[0]) / (one[1] - other[1]) for one, other in combinations(lines, 2))
    corners = np.unique([least, *(max(cost, least) for cost in crossings)])
    return np.interp(np.linspace(0, len(corners) - 1, 16 * len(corners) - 15), range(len(corners)), corners)
