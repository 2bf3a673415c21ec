"""Hockey's accuracy: expected goals, the shooter multiplier, clubs' points, and every club's plan.

``python -m benchmarks.accuracy.hockey FILE.png`` draws the calibration plot of docs/methods/hockey.md.
"""

from collections import Counter
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import typer

from benchmarks.harness import Row, shared
from benchmarks.support.hockey_clubs import (
    TUNING_SEASONS,
    as_it_opened,
    forecast_and_real,
    sources,
    standings,
)
from engine.league import simulate_league
from engine.model.legality import violations
from engine.model.money.exits import is_a_move
from engine.simulation.allocation import DepthChart
from engine.sports.hockey import GAMES, STANDINGS, divisions, finances, games_played
from projections.hockey.forecast import forecast_group, war_as_played
from projections.hockey.offseason import _from_shots, load_winter
from projections.hockey.people import read_people
from projections.hockey.prices import corrected_by_price
from projections.hockey.season_totals import read_skaters
from projections.hockey.seasons import season_label
from projections.hockey.xg.for_forecasts import with_our_chances
from projections.hockey.xg.multipliers import constants, regressed, regressions
from projections.hockey.xg.next_season import _LEAST_SHOTS, goal_forecasts, score_forecasts
from projections.hockey.xg.reliability import PAPER_DEFENCEMEN, PAPER_FORWARDS
from projections.hockey.xg.shooter_study import XgStudy, study_shots
from scenarios.analysis.plan import best_plan
from scenarios.analysis.plan.sheets import cap_sheet
from scenarios.build.stages import build_problem
from scenarios.schema.scenario import Scenario
from scenarios.sports.hockey.league import league_to_rate, with_rosters
from solvers import SolveParams

_AUC_TARGETS = {2020: 0.790, 2023: 0.772}
_TEST_SEASON = 2023


@cache
def _study(season: int) -> XgStudy:
    return study_shots(shared("data/hockey/nhl_shots.parquet"), season)


def _rmse(errors: pd.Series) -> float:
    return float(np.sqrt((errors**2).mean()))


def _model_rows(season: int) -> list[Row]:
    study, name = _study(season), season_label(season)
    standard, shooter = study.standard, study.shooter
    totals = {"goals": study.num_goals, "expected": standard.expected_goals}
    return [
        Row(f"standard xG, {name}", ours=standard.auc, unit="AUC", target=f">= {_AUC_TARGETS[season]:.3f}",
            details=totals),
        Row(f"shooter xG, {name}", "standard xG", shooter.auc, standard.auc, "AUC"),
        Row(f"shooter xG's loss, {name}", "standard xG", shooter.log_loss, standard.log_loss, "log loss",
            "no worse", details={"exponent": study.exponent}),
    ]  # fmt: skip


def _multiplier_rows() -> list[Row]:
    study = _study(_TEST_SEASON)
    papers = {
        "forwards": (study.forwards, PAPER_FORWARDS),
        "defencemen": (study.defencemen, PAPER_DEFENCEMEN),
    }
    rows = [
        Row(f"regression of {who}", "the paper", ours.measured, paper, "shots", details=asdict(ours))
        for who, (ours, paper) in papers.items()
    ]
    shots = study.shots
    forecasts = {
        season: goal_forecasts(shots, season, regressions(shots[shots.season < season]))
        for season in shots.season.unique()[1:]
    }
    test = forecasts.pop(_TEST_SEASON)
    for name, cases in (
        ("tuning seasons", pd.concat(forecasts.values())),
        (season_label(_TEST_SEASON), test),
    ):
        ours, *others = score_forecasts(cases)
        rows += [
            Row(
                f"goals from shots, {name}",
                other.method,
                ours.rmse,
                other.rmse,
                "RMSE",
                details=asdict(other),
            )
            for other in others
        ]
    return rows


def _roster_goal_rows() -> list[Row]:
    """The roster's own forecast of goals for each attempt, on MoneyPuck's summaries, which go a season further."""
    files, shots = sources(), _study(_TEST_SEASON).shots
    fresh = shared("data/this-winter/hockey/moneypuck_skaters_2024_25.csv.gz")
    skaters, born, rows = read_skaters([*files.skaters, fresh]), read_people(files.biographies).born, []
    for season in (_TEST_SEASON, _TEST_SEASON + 1):
        shooting = _from_shots(files.shots, season)[1]
        assert shooting
        ours = with_our_chances(skaters, shooting)
        rates = pd.concat(forecast_group(ours, season, born, group, shooting.finishing) for group in "FD")
        past = skaters[skaters.season.between(season - 3, season - 1)]
        past = past.groupby("id").agg({"group": "last", "shots": "sum", "goals": "sum", "xg": "sum"})
        totals = past.groupby("group")[["goals", "shots"]].transform("sum")
        usual = totals.goals / totals.shots
        constant = constants(past.group == "D", regressions(shots[shots.season < season].assign(xg=1.0)))
        methods = pd.DataFrame({
            "multiplier": rates.goals_per_attempt.groupby("id").last(),
            "plain_xg": past.xg / past.shots,
            "shooting_percentage": usual * regressed(past.goals / past.shots / usual, past.shots, constant),
        })[past.shots >= _LEAST_SHOTS]  # fmt: skip
        real = skaters[skaters.season == season].set_index("id")
        goals = methods.mul(real.shots, axis=0).dropna()
        scored = real.goals[goals.index]
        best, *others = score_forecasts((goals * scored.sum() / goals.sum()).assign(goals=scored))
        rows += [
            Row(f"a roster's goals, {season_label(season)}", other.method, best.rmse, other.rmse, "RMSE",
                "lower", details=asdict(other))
            for other in others
        ]  # fmt: skip
    return rows


def _club_rows() -> list[Row]:
    """Each club with the players that opened its season, in the simulated league."""
    state, abilities = as_it_opened(_TEST_SEASON)
    league = league_to_rate(_TEST_SEASON, None, abilities)
    assert league
    odds = simulate_league(with_rosters(league, "depth", state)).clubs
    clubs, real = pd.DataFrame(map(asdict, odds)).set_index("team"), standings().points
    points, last = real.loc[_TEST_SEASON], real.loc[_TEST_SEASON - 1]
    errors, naive = clubs.expected_wins - points, last.mean() + 0.6 * (last - last.mean()) - points
    draws = np.random.default_rng(0).integers(len(points), size=(2000, len(points)))
    leads = [_rmse(naive.iloc[draw]) - _rmse(errors.iloc[draw]) for draw in draws]
    checks = {
        "bias": errors.mean(),
        "inside_80": points.between(clubs.wins_p10, clubs.wins_p90).mean(),
        "lead_low": np.quantile(leads, 0.05),
        "lead_high": np.quantile(leads, 0.95),
    }
    return [
        Row("clubs' points, tuning seasons", ours=_rmse(forecast_and_real(TUNING_SEASONS).error), unit="RMSE"),
        Row(f"clubs' points, {season_label(_TEST_SEASON)}", "last season's, regressed 40%", _rmse(errors),
            _rmse(naive), "RMSE", "lower", details=checks),
    ]  # fmt: skip


def _price_row() -> Row:
    """With one cap file, the estimates can be checked against the other two."""
    known, sparse = (
        load_winter(files, _TEST_SEASON).players for files in (sources(), sources(("puckpedia",)))
    )
    checked = sparse.is_estimate & ~known.is_estimate & known.club.notna()
    errors = (sparse.cap_hit - known.cap_hit)[checked] / 1e6
    details = {"players": len(errors), "bias": errors.mean(), "median": errors.abs().median()}
    return Row("estimated cap hits", ours=errors.abs().mean(), unit="$M off", details=details)


def _surprises(season: int) -> pd.Series:
    """By id, the WAR a minute that each skater gave beyond his forecast. No goalie's 2023-24 is in the data."""
    players = load_winter(sources(), season).players.query("group != 'G'")
    real = read_skaters(sources().skaters).query(f"season == {season}").set_index("id").assign(saved=0.0)
    war = war_as_played(real, real.group.map(players.groupby("group").replacement.first()))
    gave = war.reindex(players.index, fill_value=0.0) * GAMES / games_played(season)
    # What his pay says cannot be seen in his own shots, so that part is taken as it was forecast.
    delivered = corrected_by_price(players.assign(war=gave, is_on_market=False), season).war
    return ((delivered - players.war) / players.minutes).rename(str)


def _bargain_row() -> Row:
    """Plans all take the same few bargains, so those forecasts above all must come true."""
    seasons = []
    for season in (*TUNING_SEASONS, _TEST_SEASON):
        market = load_winter(sources(), season).players.query(
            "is_on_market and not is_late and not is_estimate"
        )
        market = market.rename(str).assign(surprise=_surprises(season)).dropna(subset="surprise")
        surplus = finances(season).price.value(market.war) - market.cap_hit
        seasons.append(market.loc[surplus.nlargest(10).index])
    best = pd.concat(seasons)
    errors = best.surprise * best.minutes
    return Row("each market's ten best bargains", "what they gave", best.war.mean(), (best.war + errors).mean(),
               "WAR", details={"se": errors.sem()})  # fmt: skip


def _plan_rows() -> list[Row]:
    """Every club's plan: the points that it adds, by the forecasts and by what its men went on to do."""
    rows, surprises = [], _surprises(_TEST_SEASON)

    def surprise(chart: DepthChart) -> float:
        war = sum(share.time * surprises.get(share.player.id, 0.0) for share in chart.shares if share.player)
        return STANDINGS.per_war * war

    for team in sorted(divisions(_TEST_SEASON)):
        problem = build_problem(Scenario(rules="nhl", team=team, season=_TEST_SEASON, **asdict(sources())))
        plan = best_plan(problem, SolveParams())
        sheet, before = plan.cap_sheet, cap_sheet(problem, plan.baseline.roster, plan.baseline.accounts)
        assert sheet and before
        added = plan.expected_wins - plan.baseline.expected_wins
        details = {
            "delivered": added + surprise(plan.evaluation.chart) - surprise(plan.baseline.chart),
            "room_before_millions": before.room / 1e6,
            "room_millions": sheet.room / 1e6,
            "signings": len(plan.signings),
            **Counter(str(way.kind) for _, way in plan.exits if is_a_move(way)),
        }
        rows.append(
            Row(f"{team}'s plan", ours=added, unit="points added",
                target="legal", agree=not violations(problem, plan.solution.roster), details=details)
        )  # fmt: skip
    return rows


def run() -> list[Row]:
    models = [row for season in _AUC_TARGETS for row in _model_rows(season)]
    rosters = [*_roster_goal_rows(), *_club_rows(), _price_row(), _bargain_row(), *_plan_rows()]
    return [*models, *_multiplier_rows(), *rosters]


def plot(path: Path) -> None:
    """Draws the share of attempts that scored against their mean xG."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4), layout="constrained")
    ticks = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
    labels = [f"{100 * tick:g}%" for tick in ticks]
    for axes, season in zip(figure.subplots(1, 2, sharey=True), _AUC_TARGETS, strict=True):
        axes.loglog((0.004, 0.8), (0.004, 0.8), color="0.7", linewidth=1)
        for name, score, marker in (
            ("standard", _study(season).standard, "o"),
            ("shooter", _study(season).shooter, "x"),
        ):
            shots, predicted, observed = np.array(
                [(b.shots, b.predicted, b.observed) for b in score.calibration]
            ).T
            margin = 1.96 * np.sqrt(observed * (1 - observed) / shots)
            axes.errorbar(predicted, observed, margin, fmt=marker, markersize=4, linewidth=1, label=name)
        axes.set(title=season_label(season), xlabel="Mean xG", ylabel="Share that scored, with 95% interval")
        axes.set_xticks(ticks, labels)
        axes.set_yticks(ticks, labels)
        axes.minorticks_off()
        axes.label_outer()
        axes.legend(frameon=False)
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    typer.run(plot)
