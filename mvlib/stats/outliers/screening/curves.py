"""Columns that were computed from one other, such as a logarithm beside its source.

Such a column tells nothing new. Worse, no ellipse follows its curve, so sound rows at the ends would be blamed. It
stays out of the fit, and is only checked against its formula.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mvlib.stats._core import finite
from mvlib.stats.gross import FARTHEST, SAME_VALUE
from mvlib.typing import Floats

FORMULAS: dict[str, Callable[[Floats], Floats]] = {
    "log": np.log,
    "log1p": np.log1p,
    "square": np.square,
    "sqrt": np.sqrt,
    "reciprocal": np.reciprocal,
}
FEWEST_ROWS = 20
FEWEST_VALUES = 5  # some curve passes through any few points
TRIAL_ROWS = 200
TRIAL_CORRELATION = 0.9  # the rank correlation, in the trial rows, from which a pair is tried
MOST_PAIRS = 40  # the most correlated ones

OBEYING = 0.9  # a formula holds if this share of the rows miss it by no more than rounding would,
ROUNDING = 0.02  # which is this share of the column's interquartile range,
BETTER_THAN_LINE = 4  # and if they miss a straight line by this many times as much
BROKEN = 10  # a row breaks it by missing this many times as much as they do,
LEAST_BREAK = 0.05  # and by at least this share of the interquartile range


@dataclass(frozen=True)
class Curve:
    """column = intercept + slope · formula(source), to within `tolerance`."""

    column: int
    source: int
    formula: str
    intercept: float
    slope: float
    tolerance: float

    def expected(self, x: Floats) -> Floats:
        return self.intercept + self.slope * _applied(self.formula, x[:, self.source])

    def excess(self, x: Floats) -> Floats:
        """For a row that breaks the formula, the square of its miss in tolerances; 0 for any other."""
        miss = np.abs(x[:, self.column] - self.expected(x)) / self.tolerance
        return np.where(miss > 1, np.minimum(miss, FARTHEST) ** 2, 0)


def find_curves(x: Floats) -> tuple[Curve, ...]:
    if len(x) < FEWEST_ROWS:
        return ()
    trial = x[:: len(x) // TRIAL_ROWS + 1]
    curves: dict[int, Curve] = {}
    for first, second in _alike_pairs(trial):
        for source, column in ((first, second), (second, first)):
            is_taken = column in curves or source in curves or any(one.source == column for one in curves.values())
            if not is_taken and _curve(trial, source, column) and (curve := _curve(x, source, column)):
                curves[column] = curve
    return tuple(curves[column] for column in sorted(curves))


def _alike_pairs(x: Floats) -> list[list[int]]:
    ranks = pd.DataFrame(x).rank().to_numpy()
    middle = (np.count_nonzero(~np.isnan(ranks), axis=0) + 1) / 2
    ranks = np.nan_to_num(ranks - middle)
    ranks /= np.maximum(np.linalg.norm(ranks, axis=0), 1)
    correlations = np.triu(np.abs(ranks.T @ ranks), 1)
    pairs = np.argwhere(correlations > TRIAL_CORRELATION)
    order = np.argsort(-correlations[pairs[:, 0], pairs[:, 1]], kind="stable")
    return pairs[order[:MOST_PAIRS]].tolist()


def _curve(x: Floats, source: int, column: int) -> Curve | None:
    pair = x[:, [source, column]]
    pair = pair[~np.isnan(pair).any(axis=1)]
    across, up = pair[np.argsort(pair[:, 0])].T
    if len(pair) < FEWEST_ROWS or np.count_nonzero(np.diff(across)) + 1 < FEWEST_VALUES:
        return None
    quarter = len(up) // 4
    spread = abs(up[-1 - quarter] - up[quarter])
    series = np.array([across, *(_applied(formula, across) for formula in FORMULAS)])
    intercepts, slopes, misses = _lines(series, up)
    best = int(misses[1:].argmin()) + 1
    is_curved = misses[0] > BETTER_THAN_LINE * misses[best] + SAME_VALUE * spread
    if not (is_curved and misses[best] < ROUNDING * spread):
        return None
    tolerance = max(BROKEN * misses[best], LEAST_BREAK * spread)
    formula = list(FORMULAS)[best - 1]
    return Curve(column, source, formula, float(intercepts[best]), float(slopes[best]), float(tolerance))


def _lines(series: Floats, up: Floats) -> tuple[Floats, Floats, Floats]:
    """For each series, the line by medians that gives `up`, and the miss that most rows stay within."""
    half = len(up) // 2
    with np.errstate(all="ignore"):
        slopes = _quantile((up[-half:] - up[:half]) / (series[:, -half:] - series[:, :half]), 0.5)
        rest = up - slopes[:, None] * series
        intercepts = _quantile(rest, 0.5)
        misses = _quantile(np.abs(rest - intercepts[:, None]), OBEYING)
    return intercepts, slopes, np.nan_to_num(misses, nan=np.inf)


def _quantile(values: Floats, share: float) -> Floats:
    """Of each row. NaN counts as the highest."""
    return np.sort(values)[:, int(share * values.shape[1])]


def _applied(formula: str, values: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return finite(FORMULAS[formula](values))
