"""Rows in time order: whether they follow one another, and whether a column's level shifts."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mvlib.stats._core import Rows, finite, is_table
from mvlib.stats.gross import Fences, fit_fence, fit_fences
from mvlib.typing import Data, Floats, Ints

LEAST_SHIFT = 4  # standard deviations. A steady trend gives √12 = 3.46
CANDIDATE = 0.8  # a step between segments is looked at row by row from this share of the least shift
FEWEST_ROWS = 20
FEWEST_AT_A_LEVEL = 5  # rows, and at least one in `ROWS_A_LEVEL`
ROWS_A_LEVEL = 20
FENCE_ROWS = 2000  # a long table's fences come from about this many evenly spaced rows
MOST_OF_STEP = 0.5
LEAST_UNSORTED = 0.1  # a step is due to sorting if the sorting columns leave less of its variance than this
SORT_STRIDE = 17  # a long table's order is checked at every so many rows
_SEGMENTS = 2000

MOST_ROWS = 5000  # that are looked at, to see whether rows follow one another
PLAIN_PERSISTENCE = 0.5
PERSISTENCE_BY_CHANCE = 4.5  # over √n


def persistence(x: Floats) -> Floats:
    """Each column's lag-one autocorrelation, beyond what sorting the table by one of its columns would cause."""
    ranks = pd.DataFrame(x).rank().to_numpy() if len(x) > 2 else np.zeros(x.shape)
    ranks = np.nan_to_num(ranks - (np.count_nonzero(~np.isnan(x), axis=0) + 1) / 2)
    keys = _monotone(x) & (ranks != 0).any(axis=0)
    if keys.any():
        key = np.vander(ranks[:, keys.argmax()] / len(x), 4)
        ranks = np.where(keys, 0, ranks - key @ np.linalg.lstsq(key, ranks)[0])
    return np.einsum("ij,ij->j", ranks[1:], ranks[:-1]) / np.maximum(np.einsum("ij,ij->j", ranks, ranks), 1e-9)


def follow_one_another(rows: Rows) -> bool:
    """Whether neighbouring rows plainly resemble each other, as those of a process do."""
    x = finite(rows.take(slice(MOST_ROWS)).array())
    return bool(persistence(x).max() > max(PLAIN_PERSISTENCE, PERSISTENCE_BY_CHANCE / np.sqrt(len(x))))


def _monotone(x: np.ndarray) -> Any:
    """Which columns never fall, or never rise, going down their rows."""
    return ~(x < np.fmax.accumulate(x)).any(axis=0) | ~(x > np.fmin.accumulate(x)).any(axis=0)


def level_shifts(data: Data) -> pd.DataFrame:
    """Find the columns whose level takes a lasting step.

    For each column it takes the split, at least 5% from either end, that explains most variance. The size is the
    difference of the two means over their pooled standard deviation. A step is reported from a size of 4, if it is
    abrupt, and is not there only because the table is sorted by one of its columns.

    Parameters:
        data: A table of numbers, with its rows in time order. A `Table` whose dates fall is read from its last row.
            Missing cells and gross values are skipped.
    Returns:
        A DataFrame of `column`, the label of the first `row` at the new level, and the `size`; largest first.
    References:
        Hinkley (1970), Inference about the change-point in a sequence of random variables.

    >>> x = np.random.default_rng(0).normal(size=(200, 2))
    >>> x[120:, 1] += 6
    >>> level_shifts(x).round()
       column  row  size
    0       1  120   6.0
    """
    rows = Rows.of(data)
    if newest_first(data):
        rows = replace(rows, index=rows.labels).take(slice(None, None, -1))
    found = sorted(_shifts(data, rows), key=lambda shift: -shift[2]) if rows.shape[0] >= FEWEST_ROWS else []
    return pd.DataFrame(found, columns=["column", "row", "size"])


def newest_first(data: Data) -> bool:
    """Whether the data are a `Table` with falling dates."""
    if not (is_table(data) and data.date):
        return False
    dates = data.analysed[data.date]
    return bool(dates.is_monotonic_decreasing and not dates.is_monotonic_increasing)


def _shifts(data: Data, rows: Rows) -> Iterator[tuple[Hashable, Hashable, float]]:
    n = rows.shape[0]
    fewest = max(FEWEST_AT_A_LEVEL, n // ROWS_A_LEVEL)
    fences = _lasting_fences(rows, fewest)
    sums = _running_sums(rows, fences)
    cuts, sizes = _best_splits(sums, sums.total, (sums.ends >= fewest) & (sums.ends <= n - fewest))
    candidates = np.flatnonzero(sizes > CANDIDATE * LEAST_SHIFT).tolist()
    order = _sorted_by(data, rows, sums) if candidates else None
    for j in candidates:
        at, size = sums.ends[cuts[j]], sizes[j]
        if len(sums.ends) < n:
            at, size = _refined(rows, fences, sums, j, cuts[j])
        if size >= LEAST_SHIFT and _is_step(sums, j, cuts[j], order):
            yield rows.names[j], rows.labels[at], float(size)


def _lasting_fences(rows: Rows, fewest: int) -> Fences:
    """Fences that let a new level through: one that holds for the first or the last `fewest` rows is not gross."""
    fences = fit_fences(_thinned(rows))
    low, high, least_size = fences.low.copy(), fences.high.copy(), fences.least_size.copy()
    for end in (slice(fewest), slice(-fewest, None)):
        x = _thinned(rows.take(end)).array()
        for j in np.flatnonzero(2 * fences.outside(x).sum(axis=0) > np.isfinite(x).sum(axis=0)):
            own = fit_fence(x[:, j], rows.shape[1])
            low[j] = min(low[j], own.low)
            high[j] = max(high[j], own.high)
            least_size[j] = min(least_size[j], own.least_size)
    return replace(fences, low=low, high=high, least_size=least_size)


def _thinned(rows: Rows) -> Rows:
    return Rows(rows.take(slice(0, None, rows.shape[0] // FENCE_ROWS + 1)).array())


class _Sums(NamedTuple):
    """Up to the end of each segment of rows: each column's count and sum, about its median."""

    ends: Ints
    counts: Floats
    sums: Floats
    total: Floats
    """The count, sum and sum of squares of all rows."""

    def means(self) -> Floats:
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.diff(self.sums, axis=0, prepend=0) / np.diff(self.counts, axis=0, prepend=0)


def _running_sums(rows: Rows, fences: Fences) -> _Sums:
    """One pass over the table, without its gross values. In a short one, each row is a segment."""
    n, p = rows.shape
    origin = np.nan_to_num(fences.median)
    low, high = (end[:, None] - origin[:, None] for end in fences.safe_range)
    length = 1 if n <= 5 * _SEGMENTS else n // _SEGMENTS
    squares = np.zeros(p)
    parts = []
    for place, block in rows.offsets(origin):
        unsafe = (block < low) | (block > high)
        if unsafe.any():
            block[fences.outside(block.T + origin).T] = np.nan
        starts = np.arange(0, block.shape[1], length)
        sums, ends = np.add.reduceat(block, starts, axis=1), np.append(starts[1:], block.shape[1])
        counts = np.broadcast_to(ends - starts, sums.shape)
        if not np.isfinite(sums).all():
            known = np.isfinite(block)
            block = np.where(known, block, 0)
            sums, counts = (np.add.reduceat(part, starts, axis=1, dtype=float) for part in (block, known))
        with np.errstate(over="ignore"):
            squares += np.einsum("ij,ij->i", block, block)
        parts.append((place.start + ends, counts.T, sums.T))
    all_ends, all_counts, all_sums = (np.concatenate(part) for part in zip(*parts, strict=True))
    counts_so_far = all_counts.cumsum(axis=0)
    sums_so_far = all_sums.cumsum(axis=0)
    return _Sums(all_ends, counts_so_far, sums_so_far, np.array([counts_so_far[-1], sums_so_far[-1], squares]))


def _best_splits(part: _Sums, total: Floats, allowed: np.ndarray) -> tuple[Ints, Floats]:
    """For each column, the segment after which a split explains most variance, and the size of that step."""
    (n, whole, squares), before, sums = total, part.counts, part.sums
    with np.errstate(all="ignore"):
        steps = (whole - sums) / (n - before) - sums / before
        explained = np.where(
            allowed[:, None] & (before >= 3) & (n - before >= 3), steps**2 * before * (n - before) / n, 0
        )
        best = np.nan_to_num(explained).argmax(axis=0), np.arange(len(n))
        within = np.maximum(squares - whole**2 / n - explained[best], 1e-15 * squares) / (n - 2)
        return best[0], np.where(explained[best] > 0, np.abs(steps[best]) / np.sqrt(within), 0)


def _refined(rows: Rows, fences: Fences, sums: _Sums, j: int, cut: int) -> tuple[int, float]:
    """The best split of one column, row by row in the segments on either side of `cut`."""
    start, stop = sums.ends[cut - 1], sums.ends[min(cut + 1, len(sums.ends) - 1)]
    near = _running_sums(rows.take(slice(start, stop)).select([j]), fences.select([j]))
    near = near._replace(counts=near.counts + sums.counts[cut - 1, j], sums=near.sums + sums.sums[cut - 1, j])
    (best,), (size,) = _best_splits(near, sums.total[:, [j]], np.ones(len(near.ends), bool))
    return start + near.ends[best], size


def _sorted_by(data: Data, rows: Rows, sums: _Sums) -> Floats | None:
    """The columns that the table is sorted by, one value a segment; or None if a date gives its order."""
    frame: Any = getattr(data, "analysed", None)
    if newest_first(data) or (frame is not None and data.date and frame[data.date].is_monotonic_increasing):
        return None
    with np.errstate(over="ignore"):
        means = sums.means().astype(np.float32)  # differences of running sums are not exact
    keys = [
        means[:, j]
        for j in np.flatnonzero(_monotone(means)).tolist()
        if len(means) == rows.shape[0]
        or _monotone(finite(rows.take(slice(0, None, SORT_STRIDE)).select([j]).array()))[0]
    ]
    for name in [] if frame is None else data.categories:
        if (np.diff(codes := pd.factorize(frame[name])[0]) >= 0).all():
            keys += [codes[sums.ends - 1] == code for code in range(codes.max())]
    keys = [key for key in map(np.nan_to_num, keys) if key.min() < key.max()]  # a constant sorts nothing
    return np.column_stack(keys).astype(float) if keys else None


def _is_step(sums: _Sums, j: int, cut: int, order: Floats | None) -> bool:
    """Whether most of the change comes within 5% of the rows on either side, and is not due to sorting."""
    level, after = sums.means()[:, j], np.arange(len(sums.ends)) > cut
    known, reach = np.isfinite(level), max(len(level) // ROWS_A_LEVEL, FEWEST_AT_A_LEVEL)
    step = level[known & after].mean() - level[known & ~after].mean()
    before, behind = level[known & ~after][-reach:], level[known & after][:reach]
    if (behind.mean() - before.mean()) / step < MOST_OF_STEP:
        return False
    if order is None:
        return True
    # What the sorting columns cannot explain of the level must still hold most of the step.
    design = np.column_stack([np.ones(len(level)), (order - order.mean(axis=0)) / order.std(axis=0)])[known]
    rest, stair = (y - design @ np.linalg.lstsq(design, y)[0] for y in (level[known], after[known].astype(float)))
    return bool(
        stair.var() > LEAST_UNSORTED * after[known].var() and stair @ rest / (stair @ stair) / step > MOST_OF_STEP
    )
