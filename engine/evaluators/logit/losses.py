"""What one row adds to a fit, as a function of its linear predictor ``eta``.

With s the binomial standard deviation, r the Pearson residual and psi Huber's function, a row's score is
s (psi(r) - E psi(r)). That is minus half the slope of the row's deviance. A perfect fit has deviance zero.
"""

import math
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import betainc, expit, gammaln, xlogy

# The variance stays a normal float, so that nothing divides by zero.
_MAX_ETA = 600.0
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(128)


class Expectations(NamedTuple):
    """Under the model: the score's slope, and the mean and the mean square of s psi(r)."""

    slope: np.ndarray
    mean: np.ndarray
    square: np.ndarray


class Loss(Protocol):
    def score(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's score, and minus its derivative."""

    def expectations(self, eta: np.ndarray) -> Expectations: ...

    def deviance(self, eta: np.ndarray) -> np.ndarray: ...


def choose_loss(successes: np.ndarray, trials: np.ndarray, tcc: float) -> Loss:
    if tcc == math.inf:
        return Likelihood(successes, trials)
    return HuberBernoulli(successes, tcc) if (trials == 1).all() else HuberBinomial(successes, trials, tcc)


def chances(eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The chances of success and of failure, each to full precision."""
    odds = np.exp(np.clip(eta, -_MAX_ETA, _MAX_ETA))
    failure = 1 / (1 + odds)
    return odds * failure, failure


class Likelihood:
    """The classical fit: psi(r) = r."""

    def __init__(self, successes: np.ndarray, trials: np.ndarray) -> None:
        self.successes, self.failures, self.trials = successes, trials - successes, trials

    def score(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        p, q = chances(eta)
        return self.successes * q - self.failures * p, self.trials * p * q

    def expectations(self, eta: np.ndarray) -> Expectations:
        variance = self.score(eta)[1]
        return Expectations(variance, np.zeros_like(eta), variance)

    def _log_kernel(self, eta: np.ndarray) -> np.ndarray:
        return self.successes * eta - self.trials * (np.maximum(eta, 0) + np.log1p(np.exp(-np.abs(eta))))

    @cached_property
    def _saturated(self) -> np.ndarray:
        return xlogy(self.successes, self.successes / self.trials) + xlogy(
            self.failures, self.failures / self.trials
        )

    def deviance(self, eta: np.ndarray) -> np.ndarray:
        return 2 * (self._saturated - self._log_kernel(eta))

    def log_likelihood(self, eta: np.ndarray) -> float:
        ways = gammaln(self.trials + 1) - gammaln(self.successes + 1) - gammaln(self.failures + 1)
        return float((ways + self._log_kernel(eta)).sum())


class HuberBernoulli:
    """One trial a row, all in closed form. p is the chance of what happened, and q = 1 - p."""

    def __init__(self, successes: np.ndarray, tcc: float) -> None:
        self.sign, self.tcc = 2 * successes - 1, tcc

    def score(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        p, q = chances(self.sign * eta)
        variance = p * q
        bound = self.tcc * np.sqrt(variance)
        weight = np.minimum(bound, q) + np.minimum(bound, p)
        bound_slope = bound * (q - p) / 2
        slope = np.where(bound < q, bound_slope, -variance) + np.where(bound < p, bound_slope, variance)
        return self.sign * q * weight, variance * weight - q * slope

    def expectations(self, eta: np.ndarray) -> Expectations:
        p, q = chances(eta)
        bound = self.tcc * np.sqrt(p * q)
        up, down = np.minimum(bound, q), np.minimum(bound, p)
        return Expectations(p * q * (up + down), p * up - q * down, p * up**2 + q * down**2)

    def deviance(self, eta: np.ndarray) -> np.ndarray:
        # Twice the integral from p to 1 of min(c z, z^2) + min(c z, 1), where z^2 = (1 - t) / t.
        def clipped(t: np.ndarray | float) -> np.ndarray:
            return self.tcc * (np.sqrt(t * (1 - t)) + np.arcsin(np.sqrt(t)))

        p = expit(self.sign * eta)
        low = 1 / (1 + self.tcc**2)
        past_low, past_high = np.maximum(p, low), np.maximum(p, 1 - low)
        first = clipped(low) - clipped(np.minimum(p, low)) + past_low - 1 - np.log(past_low)
        second = past_high - p + clipped(1.0) - clipped(past_high)
        return 2 * (first + second)


class _Tails(NamedTuple):
    sd: np.ndarray
    below: np.ndarray
    above: np.ndarray
    expectations: Expectations


class HuberBinomial:
    """Grouped counts. The rarer outcome is the one counted, which keeps the tails accurate."""

    def __init__(self, successes: np.ndarray, trials: np.ndarray, tcc: float) -> None:
        self.successes, self.trials, self.tcc = successes, trials, tcc

    def _tails(self, p: np.ndarray) -> _Tails:
        n, c = self.trials, self.tcc
        variance = n * p * (1 - p)
        sd = np.sqrt(variance)

        def beyond(edge: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            """E[(Y - np)^j; Y > edge] for j = 0, 1 and 2."""
            inside = (edge >= 0) & (edge < n)
            k = np.where(inside, np.floor(edge), 0)
            chance = np.where(inside, betainc(k + 1, n - k, p), edge < 0)
            ways = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k)
            first = inside * np.exp(ways + (k + 1) * np.log(p) + (n - k) * np.log1p(-p))
            return chance, first, variance * chance + first * (k + 1 - (n + 1) * p)

        low, high = beyond(n * p - c * sd), beyond(n * p + c * sd)
        below, above, square_inside = 1 - low[0], high[0], low[2] - high[2]
        slope = c * sd * (low[1] + high[1]) + square_inside
        mean = c * sd * (above - below) + low[1] - high[1]
        square = c**2 * variance * (above + below) + square_inside
        return _Tails(sd, below, above, Expectations(slope, mean, square))

    def score(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        p, q = chances(-np.abs(eta))
        sd, below, above, expected = self._tails(p)
        residual = np.where(eta > 0, self.trials - self.successes, self.successes) - self.trials * p
        bound = self.tcc * sd
        bound_slope = bound * (q - p) / 2
        own = np.where(np.abs(residual) > bound, -np.sign(residual) * bound_slope, sd**2)
        correction = expected.slope - sd**2 * (1 - above - below) + bound_slope * (above - below)
        return np.where(eta > 0, -1, 1) * (np.clip(residual, -bound, bound) - expected.mean), own + correction

    def expectations(self, eta: np.ndarray) -> Expectations:
        expected = self._tails(chances(-np.abs(eta))[0]).expectations
        return expected._replace(mean=np.where(eta > 0, -1, 1) * expected.mean)

    def deviance(self, eta: np.ndarray) -> np.ndarray:
        n, c, y = self.trials, self.tcc, self.successes
        p, observed = expit(eta), y / n
        # psi(r) = r while the chance lies in Wilson's interval, and there the integral is the likelihood's.
        reach = c * np.sqrt(y * (1 - observed) + c**2 / 4)
        edge = np.clip(p, (y + c**2 / 2 - reach) / (n + c**2), (y + c**2 / 2 + reach) / (n + c**2))
        edge = np.clip(edge, 1e-300, 1 - 1e-16)
        inside = xlogy(y, observed / edge) + xlogy(n - y, (1 - observed) / (1 - edge))
        start, bend, end = (2 * np.arcsin(np.sqrt(t)) for t in (p, edge, observed))
        # On this angular scale the consistency correction is sqrt(n) E psi(r), which is bounded.
        correction = np.zeros_like(p)
        for node, weight in zip(_NODES, _NODE_WEIGHTS, strict=True):
            t = np.sin((start + (end - start) * (node + 1) / 2) / 2) ** 2
            tails = self._tails(np.maximum(np.minimum(t, 1 - t), 1e-300))
            correction += weight / 2 * np.where(t > 0.5, -1, 1) * tails.expectations.mean / tails.sd
        return 2 * (inside + np.sqrt(n) * (c * np.abs(bend - start) - correction * (end - start)))
