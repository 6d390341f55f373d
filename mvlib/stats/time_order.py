"""Rows in time order: whether they follow one another, and whether a column's level shifts."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mvlib.stats._core import Rows, finite
from mvlib.typing import Data, Floats, Ints

LEAST_SHIFT = 4  # standard deviations. A steady trend gives √12 = 3.46
_SEGMENTS = 2000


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
    x = finite(rows.take(slice(0, 5000)).array())
    return bool(persistence(x).max() > max(0.5, 4.5 / np.sqrt(len(x))))


def _monotone(x: np.ndarray) -> Any:
    """Which columns never fall, or never rise, going down their rows."""
    return ~(x < np.fmax.accumulate(x)).any(axis=0) | ~(x > np.fmin.accumulate(x)).any(axis=0)


def level_shifts(data: Data) -> pd.DataFrame:
    """Find the columns whose level takes a lasting step.

    For each column it takes the split, at least 5% from either end, that explains most variance. The size is the
    difference of the two means over their pooled standard deviation. A step is reported from a size of 4, if it is
    abrupt, and is not there only because the table is sorted by one of its columns.

    Parameters:
        data: A table of numbers, with its rows in time order. Missing cells are skipped.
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
    n, found = rows.shape[0], []
    if n >= 20:
        sums = _running_sums(rows)
        fewest = max(5, n // 20)
        cuts, sizes = _best_splits(sums, sums.total, (sums.ends >= fewest) & (sums.ends <= n - fewest))
        order = _sorted_by(data, rows, sums) if (sizes > 0.8 * LEAST_SHIFT).any() else None
        for j in np.flatnonzero(sizes > 0.8 * LEAST_SHIFT).tolist():
            at, size = _refined(rows, sums, j, cuts[j]) if len(sums.ends) < n else (sums.ends[cuts[j]], sizes[j])
            if size >= LEAST_SHIFT and _is_step(sums, j, cuts[j], order):
                found.append((rows.names[j], rows.labels[at], float(size)))
    return pd.DataFrame(sorted(found, key=lambda shift: -shift[2]), columns=["column", "row", "size"])


class _Sums(NamedTuple):
    """Up to the end of each segment of rows: each column's count and sum, about `origin`."""

    ends: Ints
    counts: Floats
    sums: Floats
    origin: Floats
    total: Floats
    """The count, sum and sum of squares of all rows."""

    def means(self) -> Floats:
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.diff(self.sums, axis=0, prepend=0) / np.diff(self.counts, axis=0, prepend=0)


def _running_sums(rows: Rows, origin: Floats | None = None) -> _Sums:
    """One pass over the table. In a short one, each row is a segment."""
    n, p = rows.shape
    if origin is None:
        origin = np.nan_to_num(
            pd.DataFrame(finite(rows.take(slice(0, None, n // 200 + 1)).array())).median().to_numpy()
        )
    length, squares, parts = 1 if n <= 5 * _SEGMENTS else n // _SEGMENTS, np.zeros(p), []
    for place, block in rows.offsets(origin):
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
    ends, counts, sums = (np.concatenate(part) for part in zip(*parts, strict=True))
    counts, sums = counts.cumsum(axis=0), sums.cumsum(axis=0)
    return _Sums(ends, counts, sums, origin, np.array([counts[-1], sums[-1], squares]))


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


def _refined(rows: Rows, sums: _Sums, j: int, cut: int) -> tuple[int, float]:
    """The best split of one column, row by row in the segments on either side of `cut`."""
    start, stop = sums.ends[cut - 1], sums.ends[min(cut + 1, len(sums.ends) - 1)]
    near = _running_sums(rows.take(slice(start, stop)).select([j]), sums.origin[[j]])
    near = near._replace(counts=near.counts + sums.counts[cut - 1, j], sums=near.sums + sums.sums[cut - 1, j])
    (best,), (size,) = _best_splits(near, sums.total[:, [j]], np.ones(len(near.ends), bool))
    return start + near.ends[best], size


def _sorted_by(data: Data, rows: Rows, sums: _Sums) -> Floats | None:
    """The columns that the table is sorted by, one value a segment; or None if a rising date gives its order."""
    frame: Any = getattr(data, "analysed", None)
    if frame is not None and data.date and frame[data.date].is_monotonic_increasing:
        return None
    means = sums.means().astype(np.float32)  # differences of running sums are not exact
    keys = [
        means[:, j]
        for j in np.flatnonzero(_monotone(means)).tolist()
        if len(means) == rows.shape[0] or _monotone(finite(rows.take(slice(0, None, 17)).select([j]).array()))[0]
    ]
    for name in [] if frame is None else data.categories:
        if (np.diff(codes := pd.factorize(frame[name])[0]) >= 0).all():
            keys += [codes[sums.ends - 1] == code for code in range(codes.max())]
    return np.nan_to_num(np.column_stack(keys)) if keys else None


def _is_step(sums: _Sums, j: int, cut: int, order: Floats | None) -> bool:
    """Whether most of the change comes within 5% of the rows on either side, and is not due to sorting."""
    level, after = sums.means()[:, j], np.arange(len(sums.ends)) > cut
    known, reach = np.isfinite(level), max(len(level) // 20, 5)
    step = level[known & after].mean() - level[known & ~after].mean()
    before, behind = level[known & ~after][-reach:], level[known & after][:reach]
    if (behind.mean() - before.mean()) / step < 0.5:
        return False
    if order is None:
        return True
    # What the sorting columns cannot explain of the level must still hold most of the step.
    design = np.column_stack([np.ones(len(level)), (order - order.mean(axis=0)) / (order.std(axis=0) + 1e-300)])[known]
    rest, stair = (y - design @ np.linalg.lstsq(design, y)[0] for y in (level[known], after[known].astype(float)))
    return bool(stair.var() > 0.1 * after[known].var() and stair @ rest / (stair @ stair) / step > 0.5)
