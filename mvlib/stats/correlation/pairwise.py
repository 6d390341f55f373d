"""The moments of every pair of columns, each from all the rows that have both values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mvlib import notes
from mvlib.errors import DataError
from mvlib.stats._core import Rows, finite
from mvlib.typing import Floats, Mask

FEWEST_ROWS = 3  # two points always lie on a line
ROWS_FOR_CENTRE = 101
ROUNDING = 1e-12  # a smaller share of a sum of squares is what rounding leaves of a constant


@dataclass(frozen=True, eq=False)
class Moments:
    """Square matrices, in which entry (i, j) comes from the rows that have both column i and column j."""

    count: Floats
    freedom: Floats
    """The count, less one for each mean that was subtracted."""
    mean: Floats
    """Of column i."""
    squares: Floats
    """Of column i, about that mean."""
    products: Floats

    @cached_property
    def r(self) -> Floats:
        """NaN for a pair with too few rows, or in whose rows a column is constant."""
        spread = np.sqrt(self.squares)
        scale = spread * spread.T
        defined = (scale > 0) & (self.freedom >= FEWEST_ROWS - 1)
        r = np.divide(self.products, scale, out=np.full(scale.shape, np.nan), where=defined)
        np.fill_diagonal(r, np.where(defined.diagonal(), 1, np.nan))
        return r.clip(-1, 1, out=r)


def moments(rows: Rows, hidden: Mask | None = None) -> Moments:
    """By matrix products of the table and its mask of known cells. `hidden` cells count as blanks."""
    p = rows.shape[1]
    origin = centre(rows)
    count, sums, squares, products = np.zeros((4, p, p))
    with np.errstate(over="ignore", invalid="ignore"):
        for place, block in rows.offsets(origin):
            known = np.isfinite(block)
            if hidden is not None:
                known &= ~hidden[place].T
            if known.all():
                count += block.shape[1]
                sums += block.sum(axis=1)[:, None]
                squares += np.einsum("ij,ij->i", block, block)[:, None]
            else:
                np.copyto(block, 0, where=~known)
                mask = known.astype(float)
                count += mask @ mask.T
                sums += block @ mask.T
                squares += np.square(block) @ mask.T
            products += block @ block.T
    if not np.isfinite(squares).all():
        raise DataError(notes.TOO_LARGE)
    shift = sums / np.maximum(count, 1)
    centred = squares - sums * shift
    centred[centred <= ROUNDING * squares] = 0
    products -= sums * shift.T
    return Moments(count, np.maximum(count - 1, 0), origin[:, None] + shift, centred, (products + products.T) / 2)


def pooled(one: Moments, other: Moments) -> Moments:
    """The moments within two groups, about each group's own mean. Their `mean` is that of all the rows."""
    count = one.count + other.count
    mean = (one.count * one.mean + other.count * other.mean) / np.maximum(count, 1)
    return Moments(count, one.freedom + other.freedom, mean, one.squares + other.squares, one.products + other.products)


def centre(rows: Rows) -> Floats:
    """A value near the middle of each column, which a gross value cannot move. It is exact for a constant column."""
    step = 1 + rows.shape[0] // ROWS_FOR_CENTRE
    middle = _middle(rows.take(slice(None, None, step)).array())
    for j in np.flatnonzero(np.isnan(middle)).tolist():
        middle[j] = _middle(rows.column(j)[:, None])[0]
    return np.nan_to_num(middle)


def _middle(values: Floats) -> Floats:
    """Each column's upper median, or NaN if it has no number."""
    if len(values) == 0:
        return np.full(values.shape[1], np.nan)
    ordered = np.sort(finite(values), axis=0)
    counts = np.isfinite(ordered).sum(axis=0)
    return ordered[counts // 2, np.arange(values.shape[1])]
