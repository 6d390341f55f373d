"""One correlation matrix for the whole table, by EM if it has blanks (Dempster, Laird & Rubin 1977).

Correlations that come from different rows need not be possible together. An inverse or an eigenvector needs them to be.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mvlib import notes, progress
from mvlib.errors import DataError
from mvlib.notes import Note, listing
from mvlib.stats._core import Rows, missing
from mvlib.stats._core.factor import normalised
from mvlib.stats._core.moments import EPSILON, mean_and_scatter
from mvlib.stats.correlation.pairwise import FEWEST_ROWS, moments
from mvlib.stats.covariance.shrinkage import fit_shrunk
from mvlib.typing import Floats, Ints

ROWS_A_COLUMN = 2  # with fewer, the matrix is shrunk before it is inverted
INFORMATIVE_ROWS_A_COLUMN = 1.7  # the same, once blanks are allowed for
LEAST_SHRINKAGE = 0.01
SPARE_VALUES = 5  # more than there are columns; the others would predict a column with fewer by chance
RIDGE = 1e-9  # gives an exact sum an inverse

TOLERANCE = 1e-4  # EM stops when no correlation moves by more,
PRECISION_TOLERANCE = 1e-2  # and no column's residual variance by a larger share
MOST_STEPS = 200
FEWEST_STEPS = 5
MOST_WORK = 2e11  # multiplications, over all steps
CELLS_AT_ONCE = 500_000
MOST_WEIGHED_ROWS = 20_000
ALMOST_ALL = 1 - 1e-9  # a share whose complement has a logarithm


@dataclass(frozen=True, eq=False)
class Joint:
    """Arrays have a place for each of the `used` columns."""

    rows: Rows
    used: Ints
    mean: Floats
    std: Floats
    corr: Floats
    n: int
    """The rows that have a number in any of them."""
    has_blanks: bool
    few_rows: bool
    notes: tuple[Note, ...]

    @cached_property
    def shrinkage(self) -> float:
        """The share of the way to zero by which correlations are pulled, if rows are few."""
        return _shrinkage(self._offsets(self.rows)) if self.few_rows else 0.0

    @cached_property
    def precision(self) -> Floats:
        return _inverse(self.corr, self.shrinkage)

    def standardised(self, rows: Rows) -> Iterator[tuple[slice, Floats]]:
        """The place and z-scores of some rows at a time. A blank gets the value that the rest of its row predicts.

        A row without any number stays blank.
        """
        for place in _places(rows):
            z = self._offsets(rows.take(place))
            gaps = ~np.isfinite(z)
            if gaps.any():
                empty = gaps.all(axis=1)
                z[gaps] = 0
                missing.fill_and_measure(z, list(missing.batches(gaps & ~empty[:, None])), self.precision)
                z[empty] = np.nan
            yield place, z

    def _offsets(self, rows: Rows) -> Floats:
        return (rows.array()[:, self.used] - self.mean) / self.std


def fit_joint(rows: Rows) -> Joint:
    """Columns that are constant or almost empty are left out, with a note."""
    n, p = rows.shape
    if n < FEWEST_ROWS:
        raise DataError(f"A correlation needs at least {FEWEST_ROWS} rows; there are {n}. Add rows.")
    found = mean_and_scatter(rows.for_one_pass(), None)
    if found is None:
        return _fit_incomplete(rows)
    mean, scatter = found
    spread = np.sqrt(np.maximum(scatter.diagonal(), 0))
    std = spread / np.sqrt(n - 1)
    used, left_out, few_rows = _usable(rows, np.full(p, n), np.where(std > 2 * EPSILON * np.abs(mean), std, 0))
    corr = normalised(scatter if len(used) == p else scatter[np.ix_(used, used)])
    return Joint(rows, used, mean[used], std[used], corr, n, False, few_rows, left_out)


def _usable(rows: Rows, counts: Floats, std: Floats) -> tuple[Ints, tuple[Note, ...], bool]:
    """The columns to use, notes on the others, and whether the rows are too few for an inverse."""
    constant = (std == 0) & (counts >= FEWEST_ROWS)
    usable = (std > 0) & (counts >= FEWEST_ROWS)
    if usable.sum() < 2:
        raise DataError("Fewer than two columns have three numbers that vary. Choose more columns, or add rows.")
    few_rows = bool(np.median(counts[usable]) < ROWS_A_COLUMN * usable.sum())
    if not few_rows:
        usable &= counts >= min(usable.sum() + SPARE_VALUES, np.median(counts[usable]))
    found = []
    if constant.any():
        found.append(notes.constant([rows.names[j] for j in np.flatnonzero(constant)]))
    if sparse := [rows.names[j] for j in np.flatnonzero(~usable & ~constant)]:
        text = f"These columns have too few numbers to be fitted together with the others: {listing(sparse)}."
        found.append(Note(text, columns=sparse))
    return np.flatnonzero(usable), tuple(found), few_rows


def _fit_incomplete(rows: Rows) -> Joint:
    each = moments(rows)
    std = np.sqrt(each.squares.diagonal() / np.maximum(each.freedom.diagonal(), 1))
    used, found, few_rows = _usable(rows, each.count.diagonal(), std)
    mean, std = each.mean.diagonal()[used], std[used]
    z = (rows.array()[:, used] - mean) / std
    empty = ~np.isfinite(z).any(axis=1)
    z = z[~empty]
    if empty.any():
        text = (
            f"{empty.sum():,} of {len(empty):,} rows have no number, and take no part: {listing(rows.labels[empty])}."
        )
        found += (Note(text, "incomplete rows", rows=rows.labels[empty]),)

    if not few_rows:
        location, cov, settled = _expectation_maximisation(z, 0)
        # With few complete rows, EM can fill in the blanks so as to make unrelated columns fit each other exactly.
        informative = informative_rows(Rows(z), np.arange(len(used)), _inverse(cov, 0))
        few_rows = bool(np.median(informative.diagonal()) < INFORMATIVE_ROWS_A_COLUMN * len(used))
    if few_rows:
        location, cov, settled = _expectation_maximisation(z, _shrinkage(z))
    if not settled:
        found += (Note("So many cells are blank that the fit had not settled. Leave out the emptiest columns."),)
    n = len(z)
    spread = np.sqrt(cov.diagonal() * n / (n - 1))
    has_blanks = not np.isfinite(z).all()
    return Joint(rows, used, mean + std * location, std * spread, normalised(cov), n, has_blanks, few_rows, found)


def _expectation_maximisation(z: Floats, shrinkage: float) -> tuple[Floats, Floats, bool]:
    """The mean and covariance of greatest likelihood, and whether they had stopped moving."""
    n, p = z.shape
    parts = []
    for place in _places(Rows(z)):
        gaps = ~np.isfinite(z[place])
        parts.append((z[place], gaps, list(missing.batches(gaps))))
    work = n * p**2 + sum((gaps.sum(axis=1, dtype=float) ** 3).sum() for _, gaps, _ in parts)
    steps = int(np.clip(MOST_WORK / work, FEWEST_STEPS, MOST_STEPS))

    location, cov, precision = np.zeros(p), np.eye(p), np.eye(p)
    for step in range(steps):
        progress.report(f"Fitting the rows with blanks: step {step + 1}")
        sums, scatter = np.zeros(p), np.zeros((p, p))
        for values, gaps, batches in parts:
            offsets = np.where(gaps, 0, values - location)
            missing.fill_and_measure(offsets, batches, precision, scatter)
            sums += offsets.sum(axis=0)
            scatter += offsets.T @ offsets
        shift = sums / n
        old_cov, old_precision = cov, precision
        location = location + shift
        cov = (scatter + scatter.T) / (2 * n) - np.outer(shift, shift)
        precision = _inverse(cov, shrinkage)
        moved = np.abs(cov - old_cov).max()
        sharpened = np.abs(precision.diagonal() / old_precision.diagonal() - 1).max()
        if moved < TOLERANCE and sharpened < PRECISION_TOLERANCE:
            break
    return location, cov, bool(moved < 10 * TOLERANCE)


def informative_rows(rows: Rows, columns: Ints, precision: Floats) -> Floats:
    """How many complete rows would say as much about each partial correlation of the `columns`.

    Where two columns have partial correlation ρ, a blank in one costs the other ρ² of that row's information.
    """
    some = rows.take(slice(None, None, 1 + rows.shape[0] // MOST_WEIGHED_ROWS))
    gaps = ~np.isfinite(some.array()[:, columns])
    lost = np.minimum(normalised(precision) ** 2, ALMOST_ALL)
    information = np.exp(gaps @ np.log1p(-lost))
    return information.T @ information * rows.shape[0] / some.shape[0]


def _places(rows: Rows) -> list[slice]:
    n, p = rows.shape
    size = CELLS_AT_ONCE // p
    return [slice(start, start + size) for start in range(0, n, size)]


def _shrinkage(z: Floats) -> float:
    """Ledoit and Wolf's, with blanks at the mean."""
    known = np.isfinite(z)
    filled = np.where(known, z, 0)[known.any(axis=1)]
    return max(fit_shrunk(filled).shrinkage, LEAST_SHRINKAGE)


def _inverse(cov: Floats, shrinkage: float) -> Floats:
    return symmetric_inverse(shrunk(cov, shrinkage + RIDGE))


def shrunk(cov: Floats, share: float) -> Floats:
    return (1 - share) * cov + share * np.diag(cov.diagonal())


def symmetric_inverse(square: Floats) -> Floats:
    inverse = np.linalg.inv(square)
    return (inverse + inverse.T) / 2
