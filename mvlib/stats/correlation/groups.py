"""Correlations within groups: pooled, and compared between the groups.

A few far rows can make or break any of these findings, so each must also hold for the ranks.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import special

from mvlib.errors import DataError
from mvlib.stats._core import Rows, group_codes
from mvlib.stats.correlation import inference
from mvlib.stats.correlation.pairwise import Moments, moments, pooled
from mvlib.stats.correlation.ranks import rank_moments, ranked
from mvlib.typing import Data, Floats, Ints, Mask

BLANK = "(blank)"
MOST_GROUPS = 100
FEWEST_COMPARED = 8  # rows of a group, for its own correlation to be compared
LEAST_GAP = 0.1  # between two groups' correlations
CONFIRMED_SHARE = 0.4  # of a gap or a change, that the ranks must show too
LEAST_CHANGE = 0.3  # from the correlation of all rows to that within groups
LEAST_REVERSED = 0.1  # the size of both, if they have opposite signs
STANDARD_ERRORS = 3  # by which a change must exceed what random groups would give
MOST_RANKED = 50_000  # rows; a sample of this size confirms any finding that is large enough to report


@dataclass(frozen=True, eq=False)
class Split:
    """Correlations over all rows and by group. Arrays have a place for each pair, and some a line for each group."""

    overall: Floats
    overall_freedom: Floats
    within: Moments
    r: Floats
    weights: NDArray[np.int32]
    """The inverse variance of each group's Fisher z, or 0 if it is not compared."""

    @classmethod
    def of(cls, rows: Rows, whole: Moments, codes: Ints, groups: int, measure: Callable[[Rows], Moments]) -> Split:
        """`whole` is the `measure` of all the rows."""
        pairs = np.triu_indices(rows.shape[1], 1)
        within = Moments(*np.zeros((5, *whole.count.shape)))
        r = np.empty((groups, len(pairs[0])))
        weights = np.empty(r.shape, np.int32)
        for code in range(groups):
            own = measure(rows.take(np.flatnonzero(codes == code)))
            r[code], count = own.r[pairs], own.count[pairs]
            weights[code] = np.where((count >= FEWEST_COMPARED) & ~np.isnan(r[code]), count - 3, 0)
            within = pooled(within, own)
        return cls(whole.r[pairs], whole.freedom[pairs], within, r, weights)

    @cached_property
    def r_within(self) -> Floats:
        return self._of_pairs(self.within.r)

    @cached_property
    def shift(self) -> Floats:
        """From all rows to within groups, or 0 if random groups could have made it."""
        shift = np.nan_to_num(self.r_within - self.overall)
        freedom = np.maximum(self._of_pairs(self.within.freedom), 1)
        chance = np.sqrt(1 / freedom - 1 / np.maximum(self.overall_freedom, 1))
        return np.where(np.abs(shift) > STANDARD_ERRORS * chance, shift, 0)

    @cached_property
    def reverses(self) -> Mask:
        """Whether pooling the groups changes the sign: Simpson's paradox."""
        opposite = self.overall * self.r_within < 0
        large = np.minimum(np.abs(self.overall), np.abs(self.r_within)) >= LEAST_REVERSED
        overall = inference.discoveries(inference.p_values(self.overall, self.overall_freedom))
        within = inference.discoveries(inference.p_values(self.r_within, self._of_pairs(self.within.freedom)))
        return opposite & large & overall & within

    def departures(self) -> Floats:
        """How many standard errors each group's Fisher z is from their weighted mean."""
        return self._from_mean(inference.fisher_z(self.r)) * np.sqrt(self.weights)

    @cached_property
    def spread(self) -> Floats:
        """The weighted standard deviation of the groups' correlations."""
        squares = (self.weights * self._from_mean(self.r) ** 2).sum(axis=0)
        return np.sqrt(squares / np.maximum(self.weights.sum(axis=0), 1))

    def p_values(self, inflation: float) -> Floats:
        """Of the χ² test that all groups have one correlation. NaN unless there are two to compare."""
        compared = np.count_nonzero(self.weights, axis=0)
        freedom = np.where(compared > 1, compared - 1, np.nan)
        return special.chdtrc(freedom, (self.departures() ** 2).sum(axis=0) / inflation)

    def _from_mean(self, values: Floats) -> Floats:
        known = np.nan_to_num(values)
        return known - (self.weights * known).sum(axis=0) / np.maximum(self.weights.sum(axis=0), 1)

    def _of_pairs(self, square: Floats) -> Floats:
        return square[np.triu_indices(len(square), 1)]


@dataclass(frozen=True, eq=False)
class Grouping:
    """Arrays have a place for each pair of columns, in the order of `numpy.triu_indices`."""

    rows: Rows
    whole: Moments
    codes: Ints
    labels: list[Hashable]
    name: Hashable
    """That of the column of labels, or None."""
    ranks: bool
    """Whether the correlations are Spearman's."""

    @classmethod
    def of(cls, rows: Rows, whole: Moments, groups: Data, *, ranks: bool) -> Grouping:
        """Rows without a label form a group too, so that the groups together are the whole table."""
        codes, labels = group_codes(groups, rows)
        if (codes < 0).any():
            codes = np.where(codes < 0, len(labels), codes)
            labels = [*labels, BLANK]
        if not 2 <= len(labels) <= MOST_GROUPS:
            count = len(labels)
            raise DataError(f"The number of groups is {count:,}; choose a column with 2 to {MOST_GROUPS} values.")
        return cls(rows, whole, codes, labels, getattr(groups, "name", None), ranks)

    @cached_property
    def split(self) -> Split:
        measure = (lambda part: rank_moments(ranked(part))) if self.ranks else moments
        return Split.of(self.rows, self.whole, self.codes, len(self.labels), measure)

    @cached_property
    def changes(self) -> Mask:
        """Whether the correlation within groups is plainly not that of all the rows."""
        shift = self.split.shift
        large = np.abs(shift) >= LEAST_CHANGE
        if not (large.any() or self.reverses.any()):  # which spares ranking the table
            return large
        confirmed = self._of_ranks.shift * np.sign(shift) >= CONFIRMED_SHARE * np.abs(shift)
        return (large & confirmed) | self.reverses

    @cached_property
    def reverses(self) -> Mask:
        found = self.split.reverses
        if not found.any():
            return found
        same_overall = self._of_ranks.overall * self.split.overall > 0
        same_within = self._of_ranks.r_within * self.split.r_within > 0
        return found & same_overall & same_within

    @cached_property
    def p_values(self) -> Floats:
        of_ranks = self._of_ranks.p_values(inference.RANK_INFLATION)
        return of_ranks if self.ranks else np.maximum(self.split.p_values(1), of_ranks)

    @cached_property
    def ends(self) -> tuple[Ints, Ints]:
        """The groups that are most surely below the others, and most surely above."""
        departures = self.split.departures()
        return departures.argmin(axis=0), departures.argmax(axis=0)

    def ends_of(self, i: int, j: int) -> list[Hashable]:
        """The labels of those two groups, for the columns at positions i < j."""
        first, second = np.triu_indices(self.rows.shape[1], 1)
        place = np.flatnonzero((first == i) & (second == j))[0]
        return [self.labels[end[place]] for end in self.ends]

    @cached_property
    def differs(self) -> Mask:
        """Whether the groups' own correlations differ, surely and by enough to matter."""
        gap = self._gap(self.split)
        confirmed = self._gap(self._of_ranks) >= CONFIRMED_SHARE * gap
        return inference.discoveries(self.p_values) & (gap >= LEAST_GAP) & confirmed

    def _gap(self, split: Split) -> Floats:
        lowest, highest = self.ends
        pairs = np.arange(len(lowest))
        return split.r[highest, pairs] - split.r[lowest, pairs]

    @cached_property
    def _of_ranks(self) -> Split:
        if self.ranks:
            return self.split
        n = len(self.codes)
        some = np.sort(np.random.default_rng(0).choice(n, min(n, MOST_RANKED), replace=False))
        sample = self.rows.take(some)
        return Split.of(sample, _ranked_once(sample), self.codes[some], len(self.labels), _ranked_once)


def _ranked_once(rows: Rows) -> Moments:
    return moments(ranked(rows))
