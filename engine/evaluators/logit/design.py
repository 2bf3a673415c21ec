"""A logistic model's data: the counts, and the columns that each term brings."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

INTERCEPT = "(Intercept)"


@dataclass(frozen=True)
class Term:
    """A predictor or an interaction of several, and the names of its columns."""

    variables: tuple[str, ...]
    columns: tuple[str, ...]

    @property
    def name(self) -> str:
        return ":".join(self.variables)

    def is_within(self, other: "Term") -> bool:
        return set(self.variables) < set(other.variables)


@dataclass(frozen=True, eq=False)
class Design:
    """``values`` has the terms' columns in order. The intercept is implied, and comes first in a fit."""

    terms: tuple[Term, ...]
    values: np.ndarray
    successes: np.ndarray
    trials: np.ndarray

    @property
    def names(self) -> tuple[str, ...]:
        return (INTERCEPT, *(column for term in self.terms for column in term.columns))

    @cached_property
    def _standard(self) -> tuple[np.ndarray, np.ndarray]:
        # A wild value would drag a mean away from the other rows, and leave them no digits.
        probe = np.sort(self.values[:: len(self.values) // 64 + 1], axis=0)
        centre = probe[len(probe) // 2]
        x = np.ones((len(self.values), len(centre) + 1), order="F")
        np.subtract(self.values, centre, out=x[:, 1:])
        scale = np.sqrt(np.einsum("ij,ij->j", x, x) / len(x))
        scale[scale == 0] = 1.0
        x *= 1 / scale
        to_units = np.diag(1 / scale)
        to_units[0, 1:] = -centre / scale[1:]
        return x, to_units

    @property
    def standardised(self) -> np.ndarray:
        """The intercept, then the columns centred and scaled."""
        return self._standard[0]

    @property
    def to_units(self) -> np.ndarray:
        """The matrix that turns slopes on the standardised columns into coefficients."""
        return self._standard[1]

    @property
    def droppable(self) -> tuple[Term, ...]:
        """The terms that no interaction holds."""
        return tuple(term for term in self.terms if not any(map(term.is_within, self.terms)))

    def columns_of(self, terms: Collection[Term]) -> np.ndarray:
        """Where the intercept and these terms stand in a fit."""
        return np.flatnonzero([True, *(term in terms for term in self.terms for _ in term.columns)])

    def terms_at(self, columns: Collection[int]) -> tuple[Term, ...]:
        owners = [None, *(term for term in self.terms for _ in term.columns)]
        return tuple(dict.fromkeys(term for column in columns if (term := owners[column])))

    def keeping(self, terms: Collection[Term]) -> "Design":
        kept = tuple(term for term in self.terms if term in terms)
        return replace(self, terms=kept, values=self.values[:, self.columns_of(kept)[1:] - 1])

    def without(self, *terms: Term) -> "Design":
        return self.keeping([term for term in self.terms if term not in terms])

    def at_rows(self, rows: np.ndarray) -> "Design":
        return Design(self.terms, self.values[rows], self.successes[rows], self.trials[rows])
