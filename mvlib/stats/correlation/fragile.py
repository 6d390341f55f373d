"""Correlations that rest on a few far rows.

Only a row that is extreme in one of two columns can move their correlation much. So each column's extremes are set
aside, and ranked by their distance from the fit of the rest. They are then left out in that order, and a step counts
only if the row left out last lies far from all that remain. A smooth tail has no such step.
"""

import math
from typing import NamedTuple

import numpy as np

from mvlib.stats._core import Rows
from mvlib.stats.correlation.pairwise import ROUNDING, Moments, centre, moments
from mvlib.typing import Floats, Ints, Mask

LEAST_MOVE = 0.2
LEAST_SIZE = 0.3  # of the correlation with or without the rows: a move within ±0.3 changes no conclusion
MOST_OF_MOVE = 0.85  # the rows that are named make this share of the largest possible move
FAR = 1e-6  # the chance that an ordinary row lies so far from the fit
FEWEST_IN_FIT = 5
HANDFUL = 3  # rows, which are few in any table
MOST_LEFT_OUT = 0.1  # of a pair's rows

# How many extremes a column has: 20 or a hundredth of the rows, whichever is more, but no large share of its values.
FEW = 20
FEW_SHARE = 0.01
MOST_SHARE = 0.15


class Fragile(NamedTuple):
    r_without: float
    """NaN if a column is constant without the rows."""
    positions: Ints
    """Of the rows, the farthest first."""


class _Extremes(NamedTuple):
    positions: Ints
    """A line for each column. A column with fewer extremes than the others has its line filled up with −1."""
    mask: Mask
    varied: Mask
    """For each column, whether most of its values are not one and the same."""


def find_fragile(rows: Rows, r: Floats) -> dict[tuple[int, int], Fragile]:
    """By the positions of the two columns, the lower first."""
    values = rows.array()
    extremes = _extremes(values, centre(rows))
    core = moments(rows, hidden=extremes.mask)
    found: dict[tuple[int, int], Fragile] = {}
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        for i in range(len(r) - 1):
            later = np.arange(i + 1, len(r))
            others = later[(core.count[i, later] >= FEWEST_IN_FIT) & ~np.isnan(r[i, later])]
            found |= _fragile_with(i, others, values, extremes, core, r)
    return found


def _extremes(values: Floats, middle: Floats) -> _Extremes:
    n, p = values.shape
    most = max(FEW, math.ceil(FEW_SHARE * n))
    positions = np.full((p, min(most, math.ceil(MOST_SHARE * n))), -1)
    mask = np.zeros((n, p), bool, order="F")
    varied = np.zeros(p, bool)
    for j in range(p):
        distance = np.abs(values[:, j] - middle[j])
        at_middle = np.count_nonzero(distance == 0)
        distance[~np.isfinite(distance)] = 0
        varied[j] = np.count_nonzero(distance) > at_middle
        # Values at the middle are not counted, so that the rare answers of a yes/no column are not all extremes.
        count = min(most, math.ceil(MOST_SHARE * np.count_nonzero(distance)))
        farthest = np.argpartition(-distance, count)[:count]
        positions[j, :count] = farthest
        mask[farthest, j] = True
    return _Extremes(positions, mask, varied)


def _fragile_with(
    i: int, others: Ints, values: Floats, extremes: _Extremes, core: Moments, r: Floats
) -> dict[tuple[int, int], Fragile]:
    """The pairs of column `i` with each of the `others`. Arrays have a line for each pair, and a place for each row."""
    theirs = extremes.positions[others]
    theirs = np.where(extremes.mask[theirs, i], -1, theirs)  # a row that is extreme in both counts once
    at = np.hstack([np.broadcast_to(extremes.positions[i], theirs.shape), theirs])
    x = values[at, i] - core.mean[i, others, None]
    y = values[at, others[:, None]] - core.mean[others, i, None]
    present = (at >= 0) & np.isfinite(x + y)
    x, y = np.where(present, x, 0), np.where(present, y, 0)

    fit = _Fit.of(core, i, others)
    distance = fit.distances(x, y)
    suspect = (distance > fit.limit()).any(axis=1)
    others = others[suspect]
    order = np.argsort(-distance[suspect], axis=1, kind="stable")
    sorted_suspects = np.flatnonzero(suspect)[:, None], order
    at, x, y, present = at[sorted_suspects], x[sorted_suspects], y[sorted_suspects], present[sorted_suspects]

    rest = _Fit.of(core, i, others).with_later(x, y, present)
    without, whole = rest.r(), r[i, others, None]
    far = present & (rest.distances(x, y) > rest.limit())
    matters = np.fmax(np.abs(without), np.abs(whole)) >= LEAST_SIZE
    left_out = np.arange(1, at.shape[1] + 1)
    # In a yes/no column every rare answer is far from the rest, and leaving them all out would prove nothing.
    varied = extremes.varied[i] & extremes.varied[others, None]
    few = (left_out <= HANDFUL) | (varied & (left_out <= MOST_LEFT_OUT * (rest.n + left_out)))
    move = np.where(far & matters & few, np.abs(np.nan_to_num(without) - whole), 0)
    enough = move >= np.maximum(MOST_OF_MOVE * move.max(axis=1, keepdims=True), LEAST_MOVE)
    last = enough.argmax(axis=1)
    return {
        (i, int(others[k])): Fragile(float(without[k, last[k]]), at[k, : last[k] + 1].copy())
        for k in np.flatnonzero(enough.any(axis=1))
    }


class _Fit(NamedTuple):
    """The moments of many pairs of columns at once."""

    n: Floats
    mean_x: Floats
    mean_y: Floats
    squares_x: Floats
    squares_y: Floats
    products: Floats

    @classmethod
    def of(cls, core: Moments, i: int, others: Ints) -> _Fit:
        """About its own means."""
        pair, mirrored = (i, others, None), (others, i, None)
        zero = np.zeros((len(others), 1))
        return cls(core.count[pair], zero, zero, core.squares[pair], core.squares[mirrored], core.products[pair])

    def with_later(self, x: Floats, y: Floats, present: Mask) -> _Fit:
        """At each place, this fit with the rows of all later places added.

        Subtracting a gross value from the whole instead would leave no digits.
        """

        def later(terms: Floats | Mask) -> Floats:
            sums = np.zeros(terms.shape)
            sums[:, :-1] = terms[:, :0:-1].cumsum(axis=1)[:, ::-1]
            return sums

        count = self.n + later(present)
        mean_x, mean_y = later(x) / count, later(y) / count
        squares_x = self.squares_x + later(x * x) - count * mean_x**2
        squares_y = self.squares_y + later(y * y) - count * mean_y**2
        products = self.products + later(x * y) - count * mean_x * mean_y
        return _Fit(count, mean_x, mean_y, squares_x, squares_y, products)

    def r(self) -> Floats:
        scale = np.sqrt(self.squares_x) * np.sqrt(self.squares_y)
        return np.where(scale > 0, self.products / scale, np.nan).clip(-1, 1)

    def distances(self, x: Floats, y: Floats) -> Floats:
        """Squared Mahalanobis distances. To leave a constant, or an exact line, is to be very far."""
        u = np.where(x == self.mean_x, 0, (x - self.mean_x) / np.sqrt(self.squares_x))
        v = np.where(y == self.mean_y, 0, (y - self.mean_y) / np.sqrt(self.squares_y))
        r = np.nan_to_num(self.r())
        distance = (self.n - 1) * (u**2 + (v - r * u) ** 2 / np.maximum(1 - r**2, ROUNDING))
        return np.where(np.isnan(distance), np.inf, distance)

    def limit(self) -> Floats:
        """The F limit on T² for a new row, which has a closed form in two columns."""
        n = self.n
        return (n**2 - 1) / n * (FAR ** (-2 / (n - 2)) - 1)
