"""Errors planted in a real table."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mvlib.typing import Floats, Ints

MEASURED = 20  # a column with this many different values counts as a measurement
ROWS_AN_ERROR = 100
SHORT_TABLE = 20
IN_OTHER_UNIT = 3
PLAIN_GAP = 30
STRONG = 0.9
OUTER = 0.3  # a flipped cell's rank lies this far from the middle
TRIES = 50
FACTORS = (10, 0.1, 0, 2.54, 1 / 2.2)  # a decimal point either way, a lost reading, inches and pounds


class Planted(NamedTuple):
    data: pd.DataFrame
    rows: Ints
    columns: Ints


def other_unit(data: pd.DataFrame, rng: np.random.Generator) -> Planted:
    """In a table cut to 20 rows, three cells times 1,000, if that makes them 30 times the largest of their column."""
    values = data.to_numpy()[rng.choice(len(data), SHORT_TABLE, replace=False)]
    column = rng.choice(_measured(data))
    rows = rng.choice(SHORT_TABLE, IN_OTHER_UNIT, replace=False)
    largest = np.fmax.reduce(np.abs(values[:, column]))
    rows = rows[1000 * np.abs(values[rows, column]) > PLAIN_GAP * largest]
    values[rows, column] *= 1000
    return Planted(pd.DataFrame(values), rows, np.full(len(rows), column))


def flips(data: pd.DataFrame, rng: np.random.Generator) -> Planted:
    """In 1% of the rows, one cell moved to the other tail of a column that has a rank correlation above 0.9."""
    corr = data.iloc[:, _measured(data)].corr("spearman").abs()
    strongest = corr.mask(np.eye(len(corr), dtype=bool)).max().fillna(0)
    column = data[strongest.idxmax()]
    rank = column.rank(pct=True).to_numpy()
    count = max(len(data) // ROWS_AN_ERROR, 1) if strongest.max() > STRONG else 0
    rows = rng.permutation(np.flatnonzero(np.abs(rank - 0.5) > OUTER))[:count]
    spoiled = data.copy()
    spoiled.loc[data.index[rows], column.name] = column.quantile(1 - rank[rows]).to_numpy()
    return Planted(spoiled, rows, np.full(len(rows), data.columns.get_loc(column.name)))


def everyday(data: pd.DataFrame, rng: np.random.Generator) -> Planted:
    """In 1% of the rows and at least two, one cell mistyped by more than its column's interquartile range."""
    values = data.to_numpy(copy=True)
    spreads = (data.quantile(0.75) - data.quantile(0.25)).to_numpy()
    measured = _measured(data)
    count = max(len(data) // ROWS_AN_ERROR, 2)
    wrong: dict[int, int] = {}
    for _ in range(TRIES * count):
        row = int(rng.integers(len(data)))
        column = int(rng.choice(measured))
        typed = _mistyped(values[:, column], row, rng)
        if row not in wrong and abs(typed - values[row, column]) > spreads[column] > 0:
            values[row, column] = typed
            wrong[row] = column
        if len(wrong) == count:
            break
    return Planted(pd.DataFrame(values), np.array(list(wrong), np.intp), np.array(list(wrong.values()), np.intp))


def _mistyped(column: Floats, row: int, rng: np.random.Generator) -> float:
    """The cell times one of the factors, or the value of another row."""
    return rng.choice([*(column[row] * np.array(FACTORS)), rng.choice(column)])


def _measured(data: pd.DataFrame) -> Ints:
    return np.flatnonzero(data.nunique() >= MEASURED)
