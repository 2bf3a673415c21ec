from dataclasses import replace

import numpy as np
import pytest

from engine.league import simulate_league, strength_curves, typical_league


def nearly_over(lead):
    """One game is left in each pairing, and we have won this share of the others."""
    league = typical_league(2015)

    def played(matchup):
        done = matchup.to_play - (matchup.to_play > 4)
        share = lead if matchup.home == league.club else 1 - lead if matchup.away == league.club else 0.5
        won = round(done * share)
        return matchup._replace(to_play=matchup.to_play - done, home_wins=won, away_wins=done - won)

    return replace(league, schedule=tuple(map(played, league.schedule)))


LEAGUES = [typical_league(2005), typical_league(2020), typical_league(2024), *map(nearly_over, (0, 0.53, 1))]


@pytest.mark.parametrize("league", LEAGUES)
def test_curves_give_the_full_leagues_odds(league):
    curves = strength_curves(league)
    target = round(0.54 * league.format.num_games)
    for mean in (12, 28, 40, 60):
        war = mean + 3 * (np.random.default_rng(0).gamma(4, size=2000) - 4)
        ours = simulate_league(league, war, num_seasons=60_000, seed=1).ours
        scaled = war.mean() + league.spread_scale * (war - war.mean())
        for curve, truth, tolerance in (
            (curves.playoffs, ours.playoff_odds, 0.01),
            (curves.title, ours.title_odds, 0.01),
            (curves.at_least(target), ours.at_least(target), 0.01),
            (curves.wins, ours.expected_wins, 0.15),
        ):
            assert np.interp(scaled, curves.war, curve).mean() == pytest.approx(truth, abs=tolerance)


@pytest.mark.parametrize("league", LEAGUES)
def test_even_a_hopeless_or_certain_club_prefers_more_wins(league):
    curves = strength_curves(league)
    assert (np.diff(curves.wins) > 0).all()
    for chance in (curves.playoffs, curves.title, *map(curves.at_least, (0, 40, 90, 140, 162))):
        assert (np.diff(chance) > 0).all()
        assert 0 <= chance[0] < chance[-1] <= 1
