"""Service time, arbitration salaries, the drift of forecasts, surplus and call-ups, against what really happened."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Row, shared
from benchmarks.refit_control import arbitration, call_ups, drift
from benchmarks.refit_control.spotrac import contracts, decimal_years
from engine.model.money.surplus import CARRY, later_surplus
from engine.sports.baseball import PITCHERS, minimum_salary
from projections.baseball.forecast import History
from projections.baseball.offseason.built_in import load_winter
from projections.baseball.offseason.control import drift as shipped
from projections.baseball.offseason.control.arbitration import role, salaries_this_winter
from projections.baseball.offseason.control.numbers import fitted
from projections.baseball.offseason.control.service import control_kinds, service_years
from projections.baseball.offseason.free_agency import win_price
from projections.baseball.offseason.free_agency.wins import DISCOUNT_RATE
from projections.baseball.offseason.later_seasons import LaterSeasons
from projections.baseball.sources.payrolls import opening_payrolls
from scenarios.sports.baseball.control import Control

_FROM_FILES = "2026, with 2025 from files of WAR"


def _history(season: int) -> History:
    files: tuple[Path, ...] = ()
    if season == 2026:
        files = tuple(
            shared(f"data/baseball/war/bref_war_daily_{side}_2018_2026.csv.gz") for side in ("bat", "pitch")
        )
    return History(season, files)


def _cots() -> pd.Series:
    """Cot's lists veterans, as Spotrac does not, but by name. Names that two players share are left out."""
    rows = pd.read_csv(shared("data/baseball/contracts/cots_salaries_2020_2024.csv.gz"))
    played = History(2025).seasons.query("season >= 2015").drop_duplicates("id")
    ids = played.drop_duplicates("name", keep=False).set_index("name").id
    rows = rows.assign(
        id=(rows.first_name + " " + rows.last_name).map(ids),
        season=rows.year,
        service=decimal_years(rows["service time"]),
    )
    return rows.dropna(subset=["id", "service"]).groupby(["id", "season"]).service.max()


def service_row(period: str, known: pd.Series, seasons: Iterable[int]) -> Row:
    parts = []
    for season in seasons:
        history = _history(season)
        columns = {
            "real": known.xs(season, level="season"),
            "model": service_years(history),
            "since_debut": season - history.seasons.groupby("id").season.min(),
        }
        men = pd.DataFrame(columns).dropna()
        kinds = men[["real", "model"]].map(lambda years, now=season: control_kinds(years, now)[:1])
        parts.append(men.assign(class_right=kinds.real == kinds.model))
    men = pd.concat(parts)
    errors, middle = (men.model - men.real).abs(), men.real.between(2, 7)
    details = {
        "players": len(men),
        "bias": float((men.model - men.real).mean()),
        "class_right": float(men.class_right.mean()),
        "error_2_to_7_years": float(errors[middle].mean()),
        "class_right_2_to_7_years": float(men.class_right[middle].mean()),
    }
    ours, theirs = float(errors.mean()), float((men.since_debut - men.real).abs().mean())
    work = f"Service time, mean error, {period}"
    return Row(work, "seasons since the debut", ours, theirs, "years", "0.30", details=details)


def arbitration_row(period: str, seasons: Iterable[int]) -> Row:
    parts = []
    for season in seasons:
        history, deals = _history(season), arbitration.deals(season).dropna(subset="last_salary")
        service = deals.service.to_dict()
        inputs = {
            "model": (service, deals.last_salary.to_dict()),
            "chained": (service, {}),
            "unaided": (service_years(history).filter(deals.index).to_dict(), {}),
        }
        estimates = {name: salaries_this_winter(history, season, *given) for name, given in inputs.items()}
        parts.append(deals.join(pd.DataFrame(estimates)))
    deals = pd.concat(parts)
    errors = deals[["last_salary", *inputs]].sub(deals.salary, axis=0).abs().mean() / 1e6
    details = {
        "deals": len(deals),
        "mean_salary": float(deals.salary.mean() / 1e6),
        "estimated_over_paid": float(deals.model.sum() / deals.salary.sum()),
        "without_last_salary": float(errors.chained),
        "with_service_estimated_too": float(errors.unaided),
        "then_found_eligible": float(deals.unaided.notna().mean()),
    }
    work = f"Arbitration salary, mean error, {period}"
    return Row(
        work, "no raise", float(errors.model), float(errors.last_salary), "$M", "0.50", details=details
    )


def _early_row(seasons: range) -> Row:
    """Before Spotrac's first year, only Lahman's salaries can tell whether the pay level carries back."""
    ratios = []
    for season in seasons:
        history, last = History(season), opening_payrolls(season - 1).salary.to_dict()
        estimates = salaries_this_winter(history, season, service_years(history).to_dict(), last)
        ratios.append((pd.Series(estimates) / opening_payrolls(season).salary).dropna())
    work = f"Arbitration salary, median of estimated over paid, {seasons[0]}-{seasons[-1]}"
    return Row(work, ours=float(pd.concat(ratios).median()), unit="ratio")


def _chain_rows() -> Iterator[Row]:
    terms = fitted("later_arbitration")
    chains = pd.DataFrame(
        [
            (chain.winters_ahead, *chain.expected(terms[role(chain.position)]), chain.surprise, chain.salary)
            for chain in arbitration.chains(range(2021, 2024), 2024)
        ],
        columns=["ahead", "expected", "slope", "surprise", "salary"],
    )
    for ahead, alike in chains.groupby("ahead"):
        rise, miss = alike.slope * alike.surprise, alike.salary - alike.expected
        details = {
            "deals": len(alike),
            "mean_salary": float(alike.salary.mean() / 1e6),
            "estimated_over_paid": float((alike.expected + rise).sum() / alike.salary.sum()),
            "real_slope_over_ours": float(np.polyfit(rise, miss, 1)[0]),
        }
        ours, theirs = float((miss - rise).abs().mean() / 1e6), float(miss.abs().mean() / 1e6)
        work = f"Later salary with its rise, mean error, {ahead} winters ahead, 2022-24, untouched"
        yield Row(work, "without the rise", ours, theirs, "$M", details=details)


def _drift_rows(period: str, winters: range) -> Iterator[Row]:
    rows = drift.revisions(winters).sort_values("ahead", kind="stable")
    news = pd.Series(list(map(shipped.drift, rows.war, rows.age, rows.side)), rows.index)
    fading = CARRY ** (2 * rows.ahead)
    rows["variance"] = fading * (news**2 / fading).groupby([rows.winter, rows.id, rows.side]).cumsum()
    for ahead, alike in rows[rows.war >= 0.5].groupby("ahead"):
        ours, theirs = float(alike.variance.mean() ** 0.5), float((alike.moved**2).mean() ** 0.5)
        details = {"forecasts": len(alike), "mean_move": float(alike.moved.mean())}
        work = f"Drift of forecasts over 0.5 WAR, sd, {ahead} winters ahead, {period}"
        yield Row(work, "the real moves", ours, theirs, "WAR", details=details)


def _call_up_row() -> Row:
    rows, clubs = call_ups.call_ups(), 30 * len(call_ups.FITTED)
    groups = rows.groupby(rows.position.where(rows.position.isin(PITCHERS), "hitters"))
    totals = groups[["war", "playing_time"]].sum().stack() / clubs
    details = {f"{group}_{name}": value for (group, name), value in totals.items()}
    return Row(
        "Call-ups of a typical club, 2007-16", ours=rows.war.sum() / clubs, unit="WAR", details=details
    )


def _surplus_rows() -> Iterator[Row]:
    """Young men's later surplus, beside what each later winter's forecast was worth over his real salary."""
    winters, men = {season: load_winter(season) for season in range(2007, 2017)}, []
    for season in range(2007, 2012):
        winter, price = winters[season], win_price(season)
        control = Control(season, LaterSeasons(winter.history, season), winter.career_war)
        young = (winter.players[id_] for id_ in winter.held_by)
        for player in (control(one) for one in young if one.kind == "pre-arbitration"):
            player, found = replace(player, future=player.future[:5]), 0.0
            for ahead in range(1, len(player.future) + 1):
                if then := winters[season + ahead].players.get(player.id):
                    value = float(price.value(then.total_war, ahead, then.positions[0], is_controlled=True))
                    is_held = player.id in winters[season + ahead].held_by
                    pay = then.salary if is_held else minimum_salary(season + ahead)
                    found += max(value - pay, 0) / (1 + DISCOUNT_RATE) ** ahead
            men.append((player.total_war, later_surplus(player, price, DISCOUNT_RATE), found))
    frame = pd.DataFrame(men, columns=["war", "expected", "found"])
    for tier, rows in frame.groupby(pd.cut(frame.war, [-np.inf, 0.1, 0.5, 1, 2, np.inf])):
        work = f"Later surplus before arbitration, 2007-11, forecast of {tier}"
        means = rows.expected.mean() / 1e6, rows.found.mean() / 1e6
        yield Row(work, "what followed", *means, "$M", details={"players": len(rows)})


def run() -> list[Row]:
    spotrac = contracts().service
    return [
        service_row("Spotrac 2011-19", spotrac, range(2011, 2020)),
        service_row("Spotrac 2020-25, untouched", spotrac, range(2020, 2026)),
        service_row("Cot's 2020-24, untouched", _cots(), range(2020, 2025)),
        service_row(f"Spotrac {_FROM_FILES}", spotrac, [2026]),
        arbitration_row("2012-19", range(2012, 2020)),
        arbitration_row("2021, after the short season", [2021]),
        arbitration_row("2022-24, not fitted on", range(2022, 2025)),
        arbitration_row(_FROM_FILES, [2026]),
        _early_row(range(1996, 2003)),
        _early_row(range(2003, 2011)),
        *_chain_rows(),
        *_drift_rows("2011-16", drift.FITTED),
        *_drift_rows("2021-24, untouched", range(2021, 2025)),
        *_surplus_rows(),
        _call_up_row(),
    ]
