"""The rows that a screen is fitted to. Their choice ignores units, and the order of rows and columns."""

from collections.abc import Callable

import numpy as np

from mvlib import notes
from mvlib.errors import DataError
from mvlib.stats._core import Rows, finite
from mvlib.typing import Floats, Ints, Mask

MOST_ROWS = 5000  # or 20 a column, if that is more


def fit_sample(rows: Rows, usable: Mask) -> tuple[Floats, Ints, Ints]:
    """The sample; its rows' positions; and for every row its place in the sample (or an identical row's), or −1."""
    key = _sort_key(rows)
    order = np.flatnonzero(usable & ~np.isnan(key))
    order = order[np.argsort(key[order])]
    starts = np.flatnonzero(np.diff(key[order], prepend=-1))
    if len(starts) < 50:
        _require_distinct_rows(finite(rows.take(order[:: 1 + len(order) // 100_000]).array()))
    # A row that is repeated very often would shrink the fit onto itself, so it counts for a sixth at most.
    repeats = np.diff(starts, append=len(order))
    if len(starts) > 2 and repeats.max() > (most := max((len(order) - repeats.max()) // 5, 3)):
        order = order[np.arange(len(order)) - np.repeat(starts, repeats) < most]
    if len(order) > (count := max(MOST_ROWS, 20 * rows.shape[1])):
        order = order[(2 * np.arange(count) + 1) * len(order) // (2 * count)]
    place = np.searchsorted(key[order], key).clip(max=len(order) - 1)
    place[(key[order][place] != key) | ~usable] = -1
    place[order] = np.arange(len(order))
    return finite(rows.take(order).array()), order, place


def _require_distinct_rows(x: Floats) -> None:
    """A few rows, each repeated, would pass as a table without outliers. Yes/no columns have few rows by nature."""
    distinct = np.unique(np.nan_to_num(x), axis=0)
    needed = min(x.shape[1] + 2, 5 if len(distinct) == len(x) else 8)
    is_yes_no = len(x) >= 20 and max(len(np.unique(column[~np.isnan(column)])) for column in x.T) == 2
    if len(distinct) < needed and not is_yes_no:
        raise DataError(notes.too_few_distinct_rows(len(distinct), needed))


def _sort_key(rows: Rows) -> Floats:
    """A measure of each row's size, or NaN if it has no number. Few rows tie on it unless they are identical."""
    n, p = rows.shape
    mean = _column_means(rows, np.zeros(p), lambda block: block)
    spread = _column_means(rows, mean, np.abs)
    if not max(np.abs(mean).max(), spread.max()) < 1e150:
        raise DataError(notes.TOO_LARGE)
    weights = np.divide(1, spread, out=np.zeros(p), where=spread > 1e-14 * np.abs(mean))[:, None]
    key = np.empty(n)
    for place, block in rows.offsets(mean):
        known = np.isfinite(block)
        z = np.ascontiguousarray(np.where(known, block, 0)) * weights
        sizes = np.abs(z) + 0.3 * z + 1 / (1.7 + z * z)  # lopsided and curved, so that a grid's rows differ too
        key[place] = np.where(known.any(axis=0), sizes.sum(axis=0), np.nan)
    return key


def _column_means(rows: Rows, origin: Floats, function: Callable[[Floats], Floats]) -> Floats:
    counts, sums = np.zeros((2, rows.shape[1]))
    with np.errstate(over="ignore", invalid="ignore"):
        for _, block in rows.offsets(origin):
            known = np.isfinite(block)
            counts += np.count_nonzero(known, axis=1)
            sums += function(np.where(known, block, 0)).sum(axis=1)
    return sums / np.maximum(counts, 1)
