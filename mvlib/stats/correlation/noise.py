"""The eigenvalues that unrelated columns would give: the noise line of Horn's parallel analysis."""

import numpy as np

from mvlib import progress
from mvlib.stats.correlation.joint import Joint
from mvlib.typing import Floats, Mask

QUANTILE = 0.95
MOST_SHUFFLES = 200
FEWEST_SHUFFLES = 20  # for a large table, whose noise hardly varies
SHUFFLED_CELLS = 10_000_000  # over all shuffles
MOST_ROWS = 5000
FEWEST_SHARED = 30  # rows; with fewer, a pair's fit follows the other columns more than its own rows


def noise_line(joint: Joint) -> Floats:
    """Shuffling a column keeps its values and its number of blanks, and breaks its links to the others."""
    rng = np.random.default_rng(0)
    rows = joint.rows
    if rows.shape[0] > MOST_ROWS:
        rows = rows.take(np.sort(rng.choice(rows.shape[0], MOST_ROWS, replace=False)))
    values = rows.array()[:, joint.used]
    values = values[np.isfinite(values).any(axis=1)]
    known = np.isfinite(values)
    columns = _unit_columns(np.where(known, values - joint.mean, 0), known)
    scale = np.sqrt(_variance_ratio(known, joint))

    shuffles = int(np.clip(SHUFFLED_CELLS / columns.size, FEWEST_SHUFFLES, MOST_SHUFFLES))
    eigenvalues = np.empty((shuffles, len(columns)))
    for k in range(shuffles):
        progress.report(f"Measuring noise: shuffle {k + 1} of {shuffles}")
        rng.permuted(columns, axis=1, out=columns)
        corr = columns @ columns.T * scale
        np.fill_diagonal(corr, 1)
        eigenvalues[k] = np.linalg.eigvalsh(corr)[::-1]
    return np.maximum(np.quantile(eigenvalues, QUANTILE, axis=0), 0)


def _unit_columns(offsets: Floats, known: Mask) -> Floats:
    """A line for each column, centred and of length 1, with 0 for a blank. Their products are correlations."""
    means = offsets.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    centred = np.where(known, offsets - means, 0)
    lengths = np.linalg.norm(centred, axis=0)
    return np.ascontiguousarray((centred / np.where(lengths > 0, lengths, 1)).T)


def _variance_ratio(known: Mask, joint: Joint) -> Floats:
    """How much more a chance correlation varies in the joint fit than in a shuffle, where its variance is 1/n.

    In the fit, it is one over the rows that the pair shares in the whole table. A pair that shares none has no noise.
    """
    n, p = known.shape
    shared = known.T.astype(float) @ known * joint.n / n
    ratio = np.where(shared > 0, n / np.maximum(shared, min(FEWEST_SHARED, shared.max() / 2)), 0)
    if joint.few_rows:
        return ratio
    # EM predicts each blank from the other columns, and so repeats some of their noise. The factor is a rule of thumb,
    # under which tables of unrelated columns with up to 30% blanks get a dimension about as seldom as complete ones.
    blank = 1 - known.mean()
    return ratio * (1 + 2 * blank * p / max(joint.n * (1 - blank) - p, p))
