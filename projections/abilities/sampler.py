"""A Gibbs sampler for the hierarchical Student-t model of run differentials.

Each game's t error is a normal with a gamma-distributed weight. Given the weights, abilities and home advantage
are jointly normal and are drawn at once. sigma_a is drawn twice, with abilities centred and then standardised
(Yu and Meng's interweaving), so that it mixes whether the games say much or little.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy import uint64
from numpy.typing import NDArray
from scipy import special

from engine.jit import in_threads, kernel
from projections.abilities.totals import DEGREES_OF_FREEDOM, PRIOR_HOME, PRIOR_SIGMA_A, PRIOR_SIGMA_Y

Array = NDArray[Any]

NUM_CHAINS = 4
WARMUP = 200

_LEVEL_BITS = 12
# Games that the model fits exactly would drive sigma_y to zero.
_LEAST_SCALE = 1e-3

_inner = kernel(no_cpython_wrapper=True, no_cfunc_wrapper=True, fastmath={"reassoc", "contract"})


@cache
def _gamma_levels() -> Array:
    """The means of equally likely slices of the weights' gamma distribution: a draw is one look-up."""
    shape, count = (DEGREES_OF_FREEDOM + 1) / 2, 2**_LEVEL_BITS
    edges = special.gammaincinv(shape, np.linspace(0, 1, count + 1))
    return count * shape * np.diff(special.gammainc(shape + 1, edges))


@_inner
def _weigh(clubs: Array, margin: Array, state: Array, key: Any, levels: Array, sums: Array) -> float:
    """Draws the weights. Sums them, and the weighted margins, by pairing. Returns the weighted squares."""
    num_clubs = len(sums)
    for one in range(num_clubs):
        for other in range(num_clubs):
            sums[one, other, 0] = sums[one, other, 1] = 0
    advantage, variance, squares = state[num_clubs], state[num_clubs + 2] ** 2, 0.0
    for game in range(len(margin)):
        home, away = clubs[game, 0], clubs[game, 1]
        key = key * uint64(6364136223846793005) + uint64(1442695040888963407)
        square = (margin[game] - advantage - state[home] + state[away]) ** 2
        weight = (
            2 * variance * levels[key >> uint64(64 - _LEVEL_BITS)] / (DEGREES_OF_FREEDOM * variance + square)
        )
        sums[home, away, 0] += weight
        sums[home, away, 1] += weight * margin[game]
        squares += weight * square
    return squares


@_inner
def _scale(old: float, squares: float, gamma: float, prior: float, uniform: float) -> float:
    """Proposes a scale from its inverse-gamma likelihood, and corrects for the half-normal prior."""
    new = max(np.sqrt(squares / (2 * gamma)), _LEAST_SCALE)
    return new if uniform * old < new * np.exp((old**2 - new**2) / (2 * prior**2)) else old


@_inner
def _draw_normal(precision: Array, shift: Array, normals: Array, size: int, out: Array) -> None:
    """Draws from the normal with this precision and precision times mean. Overwrites both."""
    for row in range(size):
        for column in range(row + 1):
            rest = precision[row, column]
            for inner in range(column):
                rest -= precision[row, inner] * precision[column, inner]
            precision[row, column] = 1 / np.sqrt(rest) if column == row else rest * precision[column, column]
        for inner in range(row):
            shift[row] -= precision[row, inner] * shift[inner]
        shift[row] *= precision[row, row]
    for row in range(size - 1, -1, -1):
        out[row] = (shift[row] + normals[row]) * precision[row, row]
        for inner in range(row):
            shift[inner] -= precision[row, inner] * out[row]


@kernel(no_cfunc_wrapper=True)
def _run_chain(
    clubs: Array,
    margin: Array,
    levels: Array,
    noise: tuple,
    has_home: bool,
    learns_spread: bool,
    draws: Array,
) -> None:
    """Fills ``draws`` from its first row. A row is the abilities, home advantage, sigma_a and sigma_y."""
    keys, normals, gammas, uniforms = noise
    num_clubs = draws.shape[1] - 3
    sums = np.empty((num_clubs, num_clubs, 2))
    precision, shift = np.empty((num_clubs + 1, num_clubs + 1)), np.empty(num_clubs + 1)
    for step in range(1, len(draws)):
        old, new = draws[step - 1], draws[step]
        squares = _weigh(clubs, margin, old, keys[step], levels, sums)
        sigma_a = old[num_clubs + 1]
        sigma_y = _scale(old[num_clubs + 2], squares, gammas[step, 0], PRIOR_SIGMA_Y, uniforms[step, 0])

        unit = 1 / sigma_y**2
        precision[num_clubs, num_clubs], shift[num_clubs] = 1 / PRIOR_HOME**2, 0.0
        for one in range(num_clubs):
            hosted = visited = at_home = on_road = 0.0
            for other in range(num_clubs):
                hosted += sums[one, other, 0]
                visited += sums[other, one, 0]
                at_home += sums[one, other, 1]
                on_road += sums[other, one, 1]
                precision[one, other] = -unit * (sums[one, other, 0] + sums[other, one, 0])
            precision[one, one] = unit * (hosted + visited) + 1 / sigma_a**2
            precision[num_clubs, one] = unit * (hosted - visited)
            precision[num_clubs, num_clubs] += unit * hosted
            shift[one] = unit * (at_home - on_road)
            shift[num_clubs] += unit * at_home
        _draw_normal(precision, shift, normals[step], num_clubs + has_home, new)

        if learns_spread:
            squares = curvature = pull = 0.0
            for one in range(num_clubs):
                squares += new[one] ** 2
                for other in range(num_clubs):
                    gap = new[one] - new[other]
                    curvature += unit * sums[one, other, 0] * gap**2
                    pull += unit * (sums[one, other, 1] - sums[one, other, 0] * new[num_clubs]) * gap
            sigma_a = _scale(sigma_a, squares, gammas[step, 1], PRIOR_SIGMA_A, uniforms[step, 1])
            # With the standardised abilities held, a common stretch of them and sigma_a is normal.
            curvature += (sigma_a / PRIOR_SIGMA_A) ** 2
            stretch = pull / curvature + normals[step, num_clubs + 1] / np.sqrt(curvature)
            sigma_a *= abs(stretch)
            for one in range(num_clubs):
                new[one] *= stretch
        new[num_clubs + 1], new[num_clubs + 2] = sigma_a, sigma_y


def sample(
    clubs: Array, margin: Array, *, has_home: bool, sigma_a: float | None, num_draws: int, seed: int
) -> Array:
    """Chains x draws x (abilities, home advantage, sigma_a, sigma_y).

    ``clubs`` holds each game's home and away club, numbered from 0. ``sigma_a`` is fixed if it is given.
    """
    num_clubs, steps = int(clubs.max()) + 1, WARMUP + num_draws
    games = np.array(clubs, dtype=np.uint32, order="C"), np.array(margin, dtype=np.float64), _gamma_levels()

    def run(rng: np.random.Generator) -> Array:
        draws = np.zeros((steps, num_clubs + 3))
        # Chains start far apart, so that R-hat can tell if they have not met.
        draws[0, :num_clubs] = rng.normal(0, 2, num_clubs)
        draws[0, -2:] = sigma_a or rng.uniform(0.1, PRIOR_SIGMA_A), rng.uniform(1, 2 * PRIOR_SIGMA_Y)
        noise = (
            rng.integers(2**64, size=steps, dtype=np.uint64),
            rng.standard_normal((steps, num_clubs + 2)),
            rng.standard_gamma([len(margin) / 2, num_clubs / 2], (steps, 2)),
            rng.random((steps, 2)),
        )
        _run_chain(*games, noise, bool(has_home), sigma_a is None, draws)
        return draws[WARMUP:]

    return np.array(in_threads(run, np.random.default_rng(seed).spawn(NUM_CHAINS)))
