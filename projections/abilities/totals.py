"""A coarse posterior of abilities from season totals, for when no game log is at hand."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

DEGREES_OF_FREEDOM = 7
# The scales of the half-normal priors on sigma_a and sigma_y, and of the normal prior on home advantage.
PRIOR_SIGMA_A, PRIOR_SIGMA_Y, PRIOR_HOME = 3.0, 6.0, 1.0

# The standard deviation of one game's run differential.
_GAME_SD = 4.3
# Wins per 162 games for a run a game, at 9.6 runs a win.
WINS_PER_RUN = 16.8

_SIGMA_A = np.linspace(0.005, 4, 800)[:, None]


def abilities_from_totals(
    run_differential: ArrayLike, num_games: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each club's posterior mean and standard deviation, in runs a game.

    The priors are those of the game-by-game model. A club's mean margin is taken as normal about its ability,
    whomever it played, and sigma_a is integrated out on a grid.
    """
    margin = np.asarray(run_differential) / np.asarray(num_games)
    noise = _GAME_SD**2 / np.asarray(num_games)
    variance = _SIGMA_A**2 + noise
    deviance = (margin**2 / variance + np.log(variance)).sum(axis=1) + (_SIGMA_A[:, 0] / PRIOR_SIGMA_A) ** 2
    weight = np.exp((deviance.min() - deviance) / 2)
    weight /= weight.sum()
    trust = _SIGMA_A**2 / variance
    mean = weight @ (trust * margin)
    return mean, np.sqrt(weight @ (trust * noise + (trust * margin - mean) ** 2))
