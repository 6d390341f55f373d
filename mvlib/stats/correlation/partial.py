"""Partial correlations, the direct links among them, and how well the other columns predict each."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy

from mvlib.notes import Note
from mvlib.stats._core import Rows, frozen
from mvlib.stats._core.factor import normalised
from mvlib.stats.correlation import inference, words
from mvlib.stats.correlation.blocks import Arrangement
from mvlib.stats.correlation.joint import Joint, informative_rows, shrunk, symmetric_inverse
from mvlib.stats.correlation.pairs import PairMatrix
from mvlib.stats.correlation.pairwise import FEWEST_ROWS
from mvlib.stats.correlation.plain import Correlations
from mvlib.typing import Floats, Ints, Mask

EXACT = 1e-6  # a combination of z-scores with less variance is an exact relation, to within rounding
LEAST_WEIGHT = 1e-2  # of a column that takes part in such a relation
LATER_FIRST = 1e-3  # of two copies, the later is set aside
TOTAL_FIRST = 100  # times the preference for setting aside any other column
MOST_PREDICTORS = 3


@dataclass(frozen=True, eq=False, repr=False)
class PartialCorrelations(PairMatrix):
    """Each pair's correlation with all the other columns held fixed. Its map has the order of the `plain` one."""

    rows: Rows
    plain: Correlations
    joint: Joint

    @cached_property
    def r(self) -> Floats:
        partial = self._in_place(2 * np.eye(len(self._kept)) - normalised(self._precision))
        partial[self.counts < FEWEST_ROWS] = np.nan
        return frozen(partial)

    @property
    def counts(self) -> Ints:
        return self.plain.counts

    @property
    def arrangement(self) -> Arrangement:
        return self.plain.arrangement

    @property
    def tested(self) -> bool:
        """With about two rows a column or fewer, the correlations are shrunk, and have no tests or intervals."""
        return not self.joint.few_rows

    @cached_property
    def direct(self) -> Mask:
        """Which partial correlations are surely not zero.

        Each gets a t-test, on the rows that inform it less the columns held fixed. Those that survive a false discovery
        rate of 5% are the direct links.
        """
        return self._discoveries()

    @cached_property
    def testable(self) -> Mask:
        """Which pairs have a partial correlation, and enough rows to test it."""
        return frozen(~np.isnan(self.r) & (self._freedom > 1) & ~np.eye(len(self.r), dtype=bool))

    def faded(self, share: float) -> Floats:
        """The matrix, this share of the way from the plain correlations to the partial ones."""
        return self.plain.r if share == 0 else (1 - share) * self.plain.r + share * self.r

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        found = [*self.rows.caveats, *self.joint.notes]
        for j, sources in self._sources.items():
            found.append(Note(words.set_aside(self.names[j], sources), "collinear", columns=[self.names[j]]))
        if not self.tested:
            found.append(Note(words.shrunk(self.joint.shrinkage)))
        return tuple(found)

    def sentence(self) -> str:
        if not self.tested:
            return words.untested(self.joint.n, len(self.joint.used), blanks=self.joint.has_blanks)
        if not self.testable.any():
            return "No pair is left whose direct link could be tested"
        correlated = self.plain.correlated & self.testable
        counts = words.linked(_pairs_in(correlated), _pairs_in(correlated & self.direct))
        if not self.direct.any():
            return counts
        first, second = self.ranking
        k = self.direct[first, second].argmax()
        i, j = first[k], second[k]
        return f"{counts}. {words.strongest_link(self.names[i], self.names[j], self.r[i, j])}"

    @property
    def revealed(self) -> int:
        """How many direct links join columns that do not correlate."""
        return _pairs_in(self.direct & ~self.plain.correlated)

    def summary(self) -> str:
        return f"{self.sentence()}. {words.revealed(self.revealed)}" if self.revealed else f"{self.sentence()}."

    def interval(self, i: Any, j: Any) -> tuple[Floats, Floats]:
        return inference.interval(self.r[i, j], self._freedom[i, j])

    def links(self) -> pd.DataFrame:
        """The rows of `pairs()` that are direct links: those that survive a false discovery rate of 5%.

        >>> chain = mv.Recipe(p=4, structure="ar1").to_frame()
        >>> sorted(mv.correlations(chain, method="partial").links()[["a", "b"]].sum(axis=1))
        ['x1x2', 'x2x3', 'x3x4']
        """
        return self.pairs()[self.direct[self.ranking]].reset_index(drop=True)

    def explained(self) -> pd.DataFrame:
        """A DataFrame of each column's `r_squared` on all the others, with its main `predictors`; the highest first.

        >>> mv.correlations(mv.example("iris"), method="partial").explained()["r_squared"].round(2).to_dict()
        {'petal_length': 0.97, 'petal_width': 0.94, 'sepal_length': 0.86, 'sepal_width': 0.52}
        """
        r_squared = np.maximum(1 - 1 / self._precision.diagonal(), 0)
        found: dict[Hashable, tuple[float, list[Hashable]]] = {}
        for j, sources in self._sources.items():
            found[self.names[j]] = 1.0, sources
        for j, share in zip(self._fitted, r_squared, strict=True):
            found[self.names[j]] = share, self._predictors(j)
        table = pd.DataFrame(list(found.values()), pd.Index(found, tupleize_cols=False), ["r_squared", "predictors"])
        return table.sort_values("r_squared", ascending=False, kind="stable")

    def standardised(self, rows: Rows) -> Floats:
        """The z-scores of some rows, with blanks filled in. Columns that take no part are NaN."""
        z = np.full(rows.shape, np.nan)
        for place, part in self.joint.standardised(rows):
            z[place, self.joint.used] = part
        return z

    def held_fixed(self, i: int, j: int, share: float) -> tuple[Floats, float]:
        """Two columns, less a share of what the others predict: their weights on z-scores, and their correlation.

        The weights give a variance of 1. At a share of 1 the correlation is the partial one.
        """
        pair = np.searchsorted(self._fitted, [i, j])
        residuals = self._precision[:, pair] @ np.linalg.inv(self._precision[np.ix_(pair, pair)])
        blend = share * residuals
        blend[pair] = np.eye(2)
        cov = blend.T @ self._corr @ blend
        std = np.sqrt(cov.diagonal())
        weights = np.zeros((len(self.r), 2))
        weights[self._fitted] = blend / std
        return weights, float(np.clip(cov[0, 1] / std.prod(), -1, 1))

    def _predictors(self, j: int) -> list[Hashable]:
        strength = np.nan_to_num(np.abs(self.r[j]))
        strength[j] = 0
        if self.tested:
            strength[~self.direct[j]] = 0
        strongest = np.argsort(-strength, kind="stable")[:MOST_PREDICTORS]
        return [self.names[k] for k in strongest if strength[k] > 0]

    @cached_property
    def _kept(self) -> Ints:
        """Places in the joint fit."""
        return _independent(self.joint.corr) if self.tested else np.arange(len(self.joint.used))

    @property
    def _fitted(self) -> Ints:
        """The positions of the columns that have partial correlations."""
        return self.joint.used[self._kept]

    @cached_property
    def _corr(self) -> Floats:
        return shrunk(self.joint.corr[np.ix_(self._kept, self._kept)], self.joint.shrinkage)

    @cached_property
    def _precision(self) -> Floats:
        return symmetric_inverse(self._corr)

    @cached_property
    def _sources(self) -> dict[int, list[Hashable]]:
        """For each column that follows exactly from others, those others."""
        found = {}
        for place in np.setdiff1d(np.arange(len(self.joint.used)), self._kept):
            weights = self._precision @ self.joint.corr[self._kept, place]
            found[int(self.joint.used[place])] = [self.names[j] for j in self._fitted[np.abs(weights) > LEAST_WEIGHT]]
        return found

    @cached_property
    def _freedom(self) -> Floats:
        """The rows that inform each pair, less the mean and the slopes on the other columns."""
        if not self.tested:
            return np.full(self.r.shape, np.nan)
        rows = self.counts.astype(float)
        if self.joint.has_blanks:
            rows = self._in_place(informative_rows(self.rows, self._fitted, self._precision))
        return rows - (len(self._kept) - 1)

    def _in_place(self, square: Floats) -> Floats:
        """A matrix of the fitted columns, within one of all the columns."""
        p = self.rows.shape[1]
        result = np.full((p, p), np.nan)
        result[np.ix_(self._fitted, self._fitted)] = square
        return result

    def _p_values(self, i: Ints, j: Ints) -> Floats:
        return inference.p_values(self.r[i, j], self._freedom[i, j])

    def _doubts(self, i: Ints, j: Ints) -> dict[str, Any]:
        return {"r_without": np.nan, "rows": [[] for _ in i]}


def _pairs_in(square: Mask) -> int:
    return int(np.triu(square, 1).sum())


def _independent(corr: Floats) -> Ints:
    """The columns that are left when one is set aside from each exact relation.

    A relation is a set of weights under which the z-scores add up to zero, and pivoted QR picks a heavy column from
    each. In total − a − b = 0 one weight has a sign of its own, and that column is preferred; of two copies, the later.
    """
    values, vectors = np.linalg.eigh(corr)
    relations = vectors[:, values < EXACT].T
    if len(relations) == 0:
        return np.arange(len(corr))

    def pivots(preference: Floats) -> Ints:
        return scipy.linalg.qr(relations * preference, mode="r", pivoting=True)[1].astype(np.intp)

    preference = 1 + LATER_FIRST * np.linspace(0, 1, len(corr))
    separate = np.linalg.solve(relations[:, pivots(preference)[: len(relations)]], relations)
    for weights in separate:
        positive, negative = weights > LEAST_WEIGHT, weights < -LEAST_WEIGHT
        fewer, more = sorted([positive, negative], key=np.count_nonzero)
        if fewer.sum() == 1 and more.sum() > 1:
            preference[fewer] = TOTAL_FIRST
    return np.sort(pivots(preference)[len(relations) :])
