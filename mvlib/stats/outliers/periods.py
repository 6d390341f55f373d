"""Runs of flagged rows, and the columns to blame for them."""

from collections.abc import Sequence

import numpy as np

from mvlib.stats.outliers.scores import Scores
from mvlib.typing import Floats, Ints, Mask

ROWS_A_RUN = 8


def runs(flagged: Mask) -> list[Ints]:
    """The positions of each run's flagged rows. A run goes on over 3 ordinary rows, or 1% of the table up to 20."""
    at = np.flatnonzero(flagged)
    return np.split(at, np.flatnonzero(np.diff(at) > 1 + np.clip(len(flagged) // 100, 3, 20)) + 1) if len(at) else []


def blame(scores: Scores, runs: Sequence[Ints]) -> Floats:
    """For each run, each column's mean share of T² over a few of its rows."""
    if not runs:
        return np.zeros((0, scores.rows.shape[1]))
    picked = [run[len(run) // (2 * ROWS_A_RUN) :: -(-len(run) // ROWS_A_RUN)] for run in runs]
    parts = scores.take(np.concatenate(picked)).contributions()
    shares = np.nan_to_num(parts, posinf=0)
    shares = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-300) + np.isinf(parts)
    sizes = np.array(list(map(len, picked)))
    return np.add.reduceat(shares, np.cumsum(sizes) - sizes) / sizes[:, None]
