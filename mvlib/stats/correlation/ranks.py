"""Spearman's correlations: Pearson's, of the ranks among the rows that a pair shares.

Each column is ranked once. That is exact for a pair whose columns have the same blanks, and other pairs are ranked
again. In a large table, a pair is spared that if the rows that it loses are spread evenly over both its columns.
"""

from dataclasses import replace

import numpy as np

from mvlib.stats._core import Rows, finite
from mvlib.stats.correlation.pairwise import Moments, moments
from mvlib.typing import Floats, Ints, Mask

SMALL_TABLE = 1_500_000  # rows times the pairs to rank again
EVEN = 0.02  # the most by which the lost rows may shift or stretch a column's ranks, as a share of their spread
CELLS_AT_ONCE = 200_000


def ranked(rows: Rows) -> Rows:
    """Each column as its ranks, scaled to lie between 0 and 1. Ties share their mean rank, and blanks stay."""
    ranks = np.full(rows.shape, np.nan, order="F")
    for j in range(rows.shape[1]):
        column = rows.column(j)
        known = np.isfinite(column)
        _, level, ties = np.unique(column[known], return_inverse=True, return_counts=True)
        shares = (ties.cumsum() - ties / 2) / len(level)
        ranks[known, j] = shares[level]
    return rows.holding(ranks)


def rank_moments(ranks: Rows) -> Moments:
    """The moments of `ranked` rows, with products that give Spearman's correlations."""
    found = moments(ranks)
    again = np.triu(_to_rank_again(found, ranks.shape[0]), 1)
    if not again.any():
        return found
    orders = _Orders(ranks.array(), again.any(axis=0) | again.any(axis=1))
    products = found.products.copy()
    size = 1 + CELLS_AT_ONCE // ranks.shape[0]
    for i in np.flatnonzero(again.any(axis=1)).tolist():
        partners = np.flatnonzero(again[i])
        for j in np.split(partners, range(size, len(partners), size)):
            scale = np.sqrt(found.squares[i, j] * found.squares[j, i])
            products[i, j] = products[j, i] = orders.spearman(i, j) * scale
    return replace(found, products=products)


def _to_rank_again(found: Moments, n: int) -> Mask:
    loses_rows = (found.count < found.count.diagonal()[:, None]) & ~np.isnan(found.r)
    loses_rows |= loses_rows.T
    if n * loses_rows.sum() / 2 <= SMALL_TABLE:
        return loses_rows
    spread = np.sqrt(found.squares / np.maximum(found.count, 1))
    whole = spread.diagonal()[:, None]
    shift = np.abs(found.mean - found.mean.diagonal()[:, None])
    uneven = np.maximum(shift, np.abs(spread - whole)) > EVEN * whole
    return loses_rows & (uneven | uneven.T)


class _Orders:
    """The sorted order of some columns, from which their ranks among any rows follow by counting."""

    def __init__(self, values: Floats, wanted: Mask) -> None:
        columns = finite(values.T[wanted])
        self._line = wanted.cumsum() - 1
        self._known = ~np.isnan(columns)
        self._order = np.argsort(columns, axis=1)
        self._below = np.empty(columns.shape, np.int32)  # how many values are less than each row's,
        self._up_to = np.empty(columns.shape, np.int32)  # and how many are no greater
        for k, (column, order) in enumerate(zip(columns, self._order, strict=True)):
            ordered = column[order]
            self._below[k, order] = np.searchsorted(ordered, ordered, side="left")
            self._up_to[k, order] = np.searchsorted(ordered, ordered, side="right")

    def spearman(self, i: int, others: Ints) -> Floats:
        theirs = self._line[others]
        mine = self._line[[i]]
        shared = self._known[mine] & self._known[theirs]
        x, y = self._centred_ranks(mine, shared), self._centred_ranks(theirs, shared)
        return np.vecdot(x, y) / np.sqrt(np.vecdot(x, x) * np.vecdot(y, y))

    def _centred_ranks(self, lines: Ints, shared: Mask) -> Floats:
        """Twice the distance of each rank from the mean rank, or 0 for a row that is not shared."""
        counted = np.zeros((len(shared), shared.shape[1] + 1))
        np.cumsum(np.take_along_axis(shared, self._order[lines], axis=1), axis=1, out=counted[:, 1:])
        below = np.take_along_axis(counted, self._below[lines], axis=1)
        up_to = np.take_along_axis(counted, self._up_to[lines], axis=1)
        return (below + up_to - counted[:, -1:]) * shared
