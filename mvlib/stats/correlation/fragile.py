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

LEAST_MOVE = 0.2  # in r or in r², so that 0.84 and 0.99 differ too
LEAST_SIZE = 0.3  # of the correlation with or without the rows: a move within ±0.3 changes no conclusion
MOST_OF_MOVE = 0.85  # the rows that are named make this share of the largest possible move
FAR = 1e-6  # the chance that an ordinary row lies so far from the fit
FAR_IF_FEW = 0.1  # over n³, if that is more: a fit of a few rows is so unsure that no row would be far from it
FEWEST_IN_FIT = 5
HANDFUL = 3  # rows, which are few in any table
MOST_LEFT_OUT = 0.1  # of a pair's rows

# A column's extremes are its 20 farthest values, or all that are remote if those are more; but no large share of it.
FEW = 20
REMOTE = 7  # times the median distance from the middle, which is 4.7 standard deviations of Gaussian values
MOST_SHARE = 0.15
ROWS_FOR_MEDIAN = 5000

# To save time in a large table, a pair is passed over if leaving out all its extremes hardly moves it.
LARGE_TABLE = 5_000_000  # pairs times extremes
HARDLY = 0.05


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


class _Suspects(NamedTuple):
    """A line for each pair, and a place for each row that is extreme in one of its columns."""

    positions: Ints
    x: Floats
    """From the mean of the pair's other rows, or 0 where no row is `present`."""
    y: Floats
    present: Mask

    def at(self, places: tuple[Ints, Ints]) -> _Suspects:
        return _Suspects(self.positions[places], self.x[places], self.y[places], self.present[places])


def find_fragile(rows: Rows, r: Floats) -> dict[tuple[int, int], Fragile]:
    """By the positions of the two columns, the lower first."""
    values = rows.array()
    extremes = _extremes(values, centre(rows))
    core = moments(rows, hidden=extremes.mask)
    tried = np.triu((core.count >= FEWEST_IN_FIT) & ~np.isnan(r), 1)
    if tried.sum() * extremes.positions.shape[1] > LARGE_TABLE:
        tried &= np.abs(np.nan_to_num(core.r) - r) >= HARDLY

    found = {}
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        for i in np.flatnonzero(tried.any(axis=1)).tolist():
            others = np.flatnonzero(tried[i])
            others, suspects = _farthest_first(_suspects(i, others, values, extremes, core), core, i, others)
            rest = _Fit.of(core, i, others).with_later(suspects.x, suspects.y, suspects.present)
            counts = _how_many(suspects, rest, r[i, others, None], extremes.varied[i] & extremes.varied[others, None])
            without = rest.r()
            for k in np.flatnonzero(counts):
                positions = suspects.positions[k, : counts[k]].copy()
                found[i, int(others[k])] = Fragile(float(without[k, counts[k] - 1]), positions)
    return found


def _extremes(values: Floats, middle: Floats) -> _Extremes:
    n, p = values.shape
    mask = np.zeros((n, p), bool, order="F")
    varied = np.zeros(p, bool)
    for j in range(p):
        distance = np.abs(values[:, j] - middle[j])
        at_middle = np.count_nonzero(distance == 0)
        distance[~np.isfinite(distance)] = 0
        # Values at the middle are not counted, so that the rare answers of a yes/no column are not all extremes.
        apart = distance[distance > 0]
        if len(apart) == 0:
            continue
        varied[j] = len(apart) > at_middle
        typical = np.median(apart[:: 1 + len(apart) // ROWS_FOR_MEDIAN])
        remote = np.count_nonzero(apart > REMOTE * typical)
        count = min(max(FEW, remote), math.ceil(MOST_SHARE * len(apart)))
        mask[np.argpartition(distance, n - count)[n - count :], j] = True
    counts = mask.sum(axis=0)
    positions = np.full((p, counts.max()), -1)
    for j, count in enumerate(counts):
        positions[j, :count] = np.flatnonzero(mask[:, j])
    return _Extremes(positions, mask, varied)


def _suspects(i: int, others: Ints, values: Floats, extremes: _Extremes, core: Moments) -> _Suspects:
    """For the pairs of column `i` with each of the `others`."""
    mine = extremes.positions[i][extremes.positions[i] >= 0]
    theirs = extremes.positions[others]
    theirs = theirs[:, (theirs >= 0).any(axis=0)]
    theirs = np.where(extremes.mask[theirs, i], -1, theirs)  # a row that is extreme in both counts once
    at = np.hstack([np.broadcast_to(mine, (len(others), len(mine))), theirs])
    x = values[at, i] - core.mean[i, others, None]
    y = values[at, others[:, None]] - core.mean[others, i, None]
    present = (at >= 0) & np.isfinite(x + y)
    return _Suspects(at, np.where(present, x, 0), np.where(present, y, 0), present)


def _farthest_first(suspects: _Suspects, core: Moments, i: int, others: Ints) -> tuple[Ints, _Suspects]:
    """Those of the `others` whose pair has a far row, and their suspects in order."""
    fit = _Fit.of(core, i, others)
    distance = fit.distances(suspects.x, suspects.y)
    kept = np.flatnonzero((distance > fit.limit()).any(axis=1))
    order = np.argsort(-distance[kept], axis=1, kind="stable")
    return others[kept], suspects.at((kept[:, None], order))


def _how_many(suspects: _Suspects, rest: _Fit, whole: Floats, varied: Mask) -> Ints:
    """On how many of its first suspects each pair rests, or 0. `rest` is the fit without those up to each place."""
    without = rest.r()
    left_out = np.arange(1, without.shape[1] + 1)
    far = suspects.present & (rest.distances(suspects.x, suspects.y) > rest.limit())
    matters = np.fmax(np.abs(without), np.abs(whole)) >= LEAST_SIZE
    # In a yes/no column every rare answer is far from the rest, and leaving them all out would prove nothing.
    few = (left_out <= HANDFUL) | (varied & (left_out <= MOST_LEFT_OUT * (rest.n + left_out)))
    known = np.nan_to_num(without)
    move = np.maximum(np.abs(known - whole), np.abs(known**2 - whole**2))
    move = np.where(far & matters & few, move, 0)
    enough = move >= np.maximum(MOST_OF_MOVE * move.max(axis=1, keepdims=True), LEAST_MOVE)
    return np.where(enough.any(axis=1), enough.argmax(axis=1) + 1, 0)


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
        chance = np.maximum(FAR, FAR_IF_FEW / n**3)
        return (n**2 - 1) / n * (chance ** (-2 / (n - 2)) - 1)
