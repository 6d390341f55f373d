"""The search for a cluster of rows, up to half of them, that lies beyond a clear gap in the measurements."""

import numpy as np

from mvlib.stats.outliers.screening.tail import TINY
from mvlib.typing import Floats, Ints, Mask

FEWEST_ROWS = 4
LEAST_SHARE = 0.03  # fewer rows cannot draw the fit towards themselves, so they stand out without being sought
FEWEST_VALUES = 15  # a column with fewer different values may be a code or a rating, whose gaps mean nothing

PLAIN_TO_SEE = 2.5  # the least distance between the two medians in some one column, in the larger spread
APART = 2.8  # the least distance between them along the direction of the split, in sums of the two spreads
GAP = 1.35  # the least empty stretch between the two sides, in the larger spread
GAP_BY_CHANCE = 13  # over the size of the group, since a small one arises more easily by chance
STRAYS = 50  # one row in this many of each side may lie within the gap
QUARTILES_APART = 1.349  # standard deviations

STARTS = 3  # the columns from whose splits the search starts
REFINEMENTS = 2
ROWS_A_DIMENSION = 6  # with more dimensions than this allows, chance alone would separate some rows
RIDGE = 0.01  # a near-exact relation between columns would open gaps that nobody can see


def measurements(x: Floats) -> Mask:
    """The columns that can show a group."""
    changes = np.diff(np.sort(x.T)) > 0
    return np.count_nonzero(changes, axis=1) + 1 >= FEWEST_VALUES


def distant_cluster(u: Floats) -> Mask | None:
    """The smaller side of the clearest split of complete rows, if any split is clear.

    The search starts from the columns that split best, and from the direction of greatest skewness, in which a small
    cluster lies (Peña & Prieto 2001). Each start is refined by Fisher's discriminant of its split.
    """
    n, p = u.shape
    fewest = max(FEWEST_ROWS, int(LEAST_SHARE * n))
    if p == 0 or n < ROWS_A_DIMENSION * FEWEST_ROWS:
        return None
    u = (u - u.mean(axis=0)) / np.maximum(u.std(axis=0), TINY)
    variances, axes = np.linalg.eigh(u.T @ u / n)
    kept = slice(-(n // ROWS_A_DIMENSION), None)
    white = u @ (axes[:, kept] / np.sqrt(variances[kept] + RIDGE))

    errors = _best_cut(np.sort(u.T), fewest)[1]
    starts = [u[:, column] for column in np.argsort(errors, kind="stable")[:STARTS]]
    starts.append(white @ (np.einsum("ij,ij->i", white, white) @ white))
    splits = []
    for start in starts:
        splits.append(_split(start, fewest))
        for _ in range(REFINEMENTS):
            # In k dimensions, some direction sets any k rows apart.
            splits.append(_split(white @ (splits[-1][0] @ white), max(fewest, white.shape[1] + 1)))
    high, clearness = max(splits, key=lambda split: split[1])
    if clearness <= 1 or not _plain_to_see(u[high], u[~high]):
        return None
    if 2 * high.sum() == n:  # of two equal halves, the one with the higher values is called separate
        return high if u[high].sum() > 0 else ~high
    return high if 2 * high.sum() < n else ~high


def _best_cut(ordered: Floats, fewest: int) -> tuple[Ints, Floats]:
    """For each sorted, centred series: the count below the cut of least error, and that error.

    The error is that of two normal distributions with one variance (Kittler & Illingworth 1986).
    """
    n = ordered.shape[-1]
    counts = np.arange(fewest, n - fewest + 1)
    shares = counts / n
    total = np.maximum(np.square(ordered).sum(axis=-1, keepdims=True), TINY)
    explained = ordered.cumsum(axis=-1)[..., counts - 1] ** 2 / (counts * (1 - shares)) / total
    entropy = -shares * np.log(shares) - (1 - shares) * np.log(1 - shares)
    error = np.log(np.maximum(1 - explained, TINY)) / 2 + entropy
    return counts[error.argmin(axis=-1)], error.min(axis=-1)


def _split(scores: Floats, fewest: int) -> tuple[Mask, float]:
    """The rows above the best cut of centred scores, and its clearness. Above 1 is clear."""
    n = len(scores)
    ordered = np.sort(scores)
    rough = int(_best_cut(ordered, fewest)[0])
    # The cut goes in the widest gap between the middles of the two sides.
    counts = np.arange(max(rough // 2, fewest), min((rough + n) // 2, n - fewest) + 1)
    count = counts[(ordered[counts] - ordered[counts - 1]).argmax()]
    low, high = ordered[:count], ordered[count:]
    low_median, low_spread = _median_and_spread(low)
    high_median, high_spread = _median_and_spread(high)
    if max(low_spread, high_spread) == 0:
        return scores > ordered[rough - 1], 0

    apart = (high_median - low_median) / (low_spread + high_spread)
    gap = (high[len(high) // STRAYS] - low[-1 - len(low) // STRAYS]) / max(low_spread, high_spread)
    clearness = min(apart / APART, gap / (GAP + GAP_BY_CHANCE / min(len(low), len(high))))
    return scores > ordered[(count if clearness > 1 else rough) - 1], float(clearness)


def _plain_to_see(one: Floats, other: Floats) -> bool:
    one_median, one_spread = _median_and_spread(np.sort(one, axis=0))
    other_median, other_spread = _median_and_spread(np.sort(other, axis=0))
    spread = np.maximum(one_spread, other_spread)
    return bool((np.abs(one_median - other_median) > PLAIN_TO_SEE * spread)[spread > 0].any())


def _median_and_spread(ordered: Floats) -> tuple[Floats, Floats]:
    quarter = len(ordered) // 4
    median = (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2
    return median, (ordered[-1 - quarter] - ordered[quarter]) / QUARTILES_APART
