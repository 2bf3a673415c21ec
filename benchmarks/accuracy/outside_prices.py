"""Prices from published projections: the contract model on their scale, and the men whom they list with no team."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.accuracy.outside import projections, saved
from benchmarks.accuracy.prices import COTS
from benchmarks.harness import Row, shared
from engine.league.state import MARKET
from engine.sports.baseball import minimum_salary
from projections.baseball.forecast import season_war
from projections.baseball.forecast.players import side_name
from projections.baseball.offseason import free_agency as market
from projections.baseball.offseason.tracking import tracked_winter
from scenarios.sports.baseball.joining import Joiner
from scenarios.sports.baseball.joining.projected import BEST_PLAYERS_WAR, best_players_war
from scenarios.sports.baseball.own_keys import BaseballKeys
from scenarios.sports.baseball.whole_league import joined

_SEASONS = (2017, 2018, 2019, 2021, 2022, 2023)
_SYSTEMS = ("steamer", "depthcharts", "zips")


def _joined(season: int, system: str, folder: Path) -> Joiner:
    keys = BaseballKeys(projections=(saved(projections(season, system), folder, f"{system}_{season}"),))
    return joined(tracked_winter(season, keys.sources), keys)


def _signed(joiner: Joiner, deals: market.Deals) -> pd.DataFrame:
    """Each real deal, beside the estimates with and without the scale."""
    men = [m for m in deals.free_agents[joiner.winter.season].values() if m.deal and m.id in joiner.projected]
    players = [joiner.state.players[man.id] for man in men if man.id not in joiner.passed_over]
    paid, model = {man.id: man.deal.aav for man in men if man.deal}, joiner.winter.contracts
    return pd.DataFrame(
        {
            "paid": [paid[player.id] for player in players],
            "scaled": [terms.aav for terms in model.all_terms(players)],
            "unscaled": [
                terms.aav for terms in model.all_terms([replace(p, war_scale=None) for p in players])
            ],
        }
    )


def _prices(work: str, signed: pd.DataFrame, scales: list[float]) -> Row:
    scaled, unscaled = ((signed[name] - signed.paid).abs().mean() / 1e6 for name in ("scaled", "unscaled"))
    details = {
        "deals": len(signed),
        "estimated_over_paid": signed.scaled.sum() / signed.paid.sum(),
        "unscaled_over_paid": signed.unscaled.sum() / signed.paid.sum(),
        "least_scale": min(scales),
        "most_scale": max(scales),
    }
    return Row(f"Annual value, mean error, {work}", "no scale", scaled, unscaled, "$M", details=details)


def _left_over(joiner: Joiner, deals: market.Deals) -> pd.DataFrame:
    """A man with no deal on record is taken to have had the minimum."""
    season = joiner.winter.season
    paid = {man.id: man.deal.aav for man in deals.free_agents[season].values() if man.deal}
    delivered = season_war(season).groupby("id").war.sum()
    rows = []
    for player in joiner.state.at(MARKET):
        if player.id in joiner.passed_over:
            whole = replace(player, war=player.war + player.setback)
            rows.append(
                {
                    "paid": paid.get(player.id, minimum_salary(season)),
                    "estimate": player.salary,
                    "usual_estimate": joiner.winter.contracts.terms(whole).aav,
                    "delivered": delivered.get(player.id, 0.0),
                    "forecast": player.priced_war,
                    "usual_forecast": whole.priced_war,
                }
            )
    return pd.DataFrame(rows)


def _leftovers(men: pd.DataFrame) -> list[Row]:
    total, details = men.sum(), {"men": len(men)}
    pay = total.estimate / total.paid, total.usual_estimate / total.paid
    play = total.forecast / total.delivered, total.usual_forecast / total.delivered
    return [
        Row("Men with no team: estimated over paid", "no discount", *pay, "", details=details),
        Row("Men with no team: forecast over delivered", "no discount", *play, ""),
    ]


def _best_players(side: str, joiners: list[Joiner]) -> Row:
    sides = ([one for player in joiner.winter.players.values() for one in player.sides] for joiner in joiners)
    ours = fmean(
        best_players_war(one.war for one in own if side_name(one.positions) == side) for own in sides
    )
    return Row(f"Our best players, 2017-23, {side}", "BEST_PLAYERS_WAR", ours, BEST_PLAYERS_WAR[side], "WAR")


def run() -> list[Row]:
    deals = market.read_deals([shared(COTS)], [*_SEASONS, 2026])
    with TemporaryDirectory() as name:
        files = (*product(_SEASONS, _SYSTEMS), (2026, "steamer"))
        joiners = {(season, system): _joined(season, system, Path(name)) for season, system in files}
    groups = {f"2017-23, {system}": [joiners[season, system] for season in _SEASONS] for system in _SYSTEMS}
    steamer = groups["2017-23, steamer"]
    return [
        *(_best_players(side, steamer) for side in BEST_PLAYERS_WAR),
        *(
            _prices(
                work,
                pd.concat(_signed(joiner, deals) for joiner in group),
                [max(p.war_scale or 0 for p in joiner.state.players.values()) for joiner in group],
            )
            for work, group in (groups | {"2026, steamer, stale record": [joiners[2026, "steamer"]]}).items()
        ),
        *_leftovers(pd.concat(_left_over(joiner, deals) for joiner in steamer)),
    ]
