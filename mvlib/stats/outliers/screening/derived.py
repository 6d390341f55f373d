"""Columns that follow exactly from others, such as a logarithm beside its source, or a total beside its parts.

They tell nothing new. Worse, straightening bends their relation, and sound rows would be blamed for that.
"""

import numpy as np
import pandas as pd

from mvlib.stats._core import Rows
from mvlib.stats.outliers.relations import exact_relations
from mvlib.typing import Floats, Ints, Mask

NO_SOURCE = -1
FEWEST_ROWS = 20  # two short columns can rise together by chance
FEWEST_VALUES = 3
TRIAL_ROWS = 100
TRIAL_CORRELATION = 0.99  # the rank correlation, in the trial rows, from which a pair is checked in full


def curve_sources(x: Floats) -> Ints:
    """For each column, the earlier one of which it is a rising or falling function; or `NO_SOURCE`."""
    n, p = x.shape
    sources = np.full(p, NO_SOURCE)
    if n < FEWEST_ROWS:
        return sources
    ranks = pd.DataFrame(x[:: max(n // TRIAL_ROWS, 1)]).rank().to_numpy()
    middle = (np.count_nonzero(~np.isnan(ranks), axis=0) + 1) / 2
    ranks = np.nan_to_num(ranks - middle)
    ranks /= np.maximum(np.linalg.norm(ranks, axis=0), 1)
    alike = np.triu(np.abs(ranks.T @ ranks) > TRIAL_CORRELATION, 1)
    for column in np.flatnonzero(alike.any(axis=0)):
        source = alike[:, column].argmax()
        if sources[source] == NO_SOURCE and _is_function(x[:, source], x[:, column]):
            sources[column] = source
    return sources


def _is_function(source: Floats, column: Floats) -> bool:
    known = ~np.isnan(column)
    if np.isnan(source[known]).any() or known.sum() < FEWEST_ROWS:
        return False
    order = np.argsort(source[known])
    across = np.diff(source[known][order])
    up = np.diff(column[known][order])
    one_way = (up >= 0).all() or (up <= 0).all()
    return bool(one_way and not up[across == 0].any() and np.count_nonzero(up) >= FEWEST_VALUES - 1)


def sums_of_others(x: Floats, columns: Ints) -> Mask:
    """Which of these columns are exact linear combinations of earlier ones, and have no number that those lack."""
    derived = np.zeros(x.shape[1], bool)
    values = x[:, columns]
    relations = exact_relations(Rows(values))
    if relations is None:
        return derived
    factor = relations.factor
    blank = np.isnan(values)
    for j in np.delete(np.arange(len(columns)), factor.basis).tolist():
        parts = factor.sources(j)
        derived[columns[j]] = len(parts) > 0 and not blank[~blank[:, j]][:, parts].any()
    return derived
