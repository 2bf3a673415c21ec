"""Rank-normalised split R-hat and bulk effective sample size (Vehtari and others, 2021).

Each function takes one parameter's draws as chains x draws.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]


def _normal_scores(draws: Floats) -> Floats:
    """The chains split in halves, with each draw replaced by the normal quantile of its rank."""
    halves = draws[:, : draws.shape[1] // 2 * 2].reshape(2 * len(draws), -1)
    _, which, counts = np.unique(halves, return_inverse=True, return_counts=True)
    ranks = (counts.cumsum() - (counts - 1) / 2)[which].reshape(halves.shape)
    return special.ndtri((ranks - 3 / 8) / (halves.size + 1 / 4))


def _variances(scores: Floats) -> tuple[float, float]:
    """The variance within chains, and over all of them."""
    within = max(float(scores.var(axis=1, ddof=1).mean()), 1e-12)
    return within, within * (1 - 1 / scores.shape[1]) + float(scores.mean(axis=1).var(ddof=1))


def rhat(draws: Floats) -> float:
    """Near 1 when the chains agree in both location and spread."""
    views = (draws, np.abs(draws - np.median(draws)))
    return max((total / within) ** 0.5 for within, total in map(_variances, map(_normal_scores, views)))


def effective_sample_size(draws: Floats) -> float:
    scores = _normal_scores(draws)
    length = scores.shape[1]
    within, total = _variances(scores)
    power = np.abs(np.fft.rfft(scores - scores.mean(axis=1, keepdims=True), 2 * length)) ** 2
    correlation = 1 - (within - np.fft.irfft(power.mean(axis=0))[: length // 2 * 2] / length) / total
    correlation[0] = 1
    # Geyer's rule: sums of neighbouring lags count while they are positive, and never rise.
    pairs = np.minimum.accumulate(correlation.reshape(-1, 2).sum(axis=1))
    return float(scores.size / max(2 * pairs[pairs > 0].sum() - 1, 1 / np.log10(scores.size)))
