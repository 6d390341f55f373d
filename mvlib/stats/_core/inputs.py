"""Arguments that go with a table: new points, groups, weights and a second table."""

from collections.abc import Hashable, Iterable, Mapping

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from mvlib.errors import DataError
from mvlib.notes import counted
from mvlib.stats._core.rows import Rows, floats, unwrap
from mvlib.typing import Data, Floats, Ints, Names


def points(x: Data, columns: Names | None, p: int) -> tuple[Rows, bool]:
    """`x` as rows for a model of `p` columns, and whether it was a single point."""
    x = pd.Series(x) if isinstance(x, Mapping) else unwrap(x, columns)
    if isinstance(x, pd.Series):
        single = p > 1 or (columns is not None and columns[0] in x.index and x.name != columns[0])
        x = x.to_frame().T.infer_objects() if single else x
    elif isinstance(x, pd.DataFrame | Rows):
        single = False
    else:
        x = floats(x, "x")
        single = x.ndim == 0 or (x.ndim == 1 and p > 1)
        x = x.reshape(1, -1) if single else x
    rows = Rows.of(x, columns)
    if rows.shape[1] != p:
        raise DataError(f"The new data have {counted(rows.shape[1], 'column')} and the model has {p}; give the same.")
    return rows, single


def group_codes(groups: Data, rows: Rows) -> tuple[Ints, list[Hashable]]:
    """Each row's group as a number (−1 if it has none), and the groups' labels."""
    groups = _aligned(groups, rows, "groups")
    if np.ndim(groups) != 1 or len(groups) != rows.shape[0]:
        raise DataError(f"`groups` must hold one label for each of the {rows.shape[0]:,} rows, such as frame['group'].")
    codes, labels = pd.factorize(pd.Series(groups))
    return codes, list(labels)


def names_any(labels: Iterable[Hashable]) -> bool:
    """Whether an argument such as `leave_out` names anything. It may be one label alone."""
    return not is_list_like(labels) or len(list(labels)) > 0


def row_weights(weights: Data, rows: Rows) -> Floats:
    """One weight a row, scaled so that the largest is 1."""
    values = floats(_aligned(weights, rows, "weights"), "weights")
    if values.shape != rows.shape[:1]:
        raise DataError(f"There are {values.size:,} weights for {rows.shape[0]:,} rows; give one a row.")
    if (negative := values < 0).any():
        raise DataError(f"The weight of row {rows.labels[negative][0]} is negative; weights must be zero or more.")
    if (largest := values.max(where=np.isfinite(values), initial=0)) == 0:
        raise DataError("All weights are zero or missing; give some rows a positive weight.")
    return values / largest


def side_by_side(x: Data, y: Data) -> tuple[Rows, Rows, Rows]:
    """Copies of two tables of the same rows, and both as one. Labelled rows are matched by label."""
    left, right = Rows.of(x), Rows.of(y)
    if left.shape[0] != right.shape[0]:
        raise DataError(f"x has {left.shape[0]:,} rows and y has {right.shape[0]:,}; give both the same rows.")
    if left.index is not None and right.index is not None and not left.index.equals(right.index):
        if not (right.index.is_unique and left.index.isin(right.index).all()):
            raise DataError("x and y have different row labels; align them, or pass y.to_numpy() to go by position.")
        right = right.take(right.index.get_indexer(left.index))
    both = np.empty((left.shape[0], left.shape[1] + right.shape[1]), order="F")
    both[:, : left.shape[1]], both[:, left.shape[1] :] = left.array(), right.array()
    joined = Rows(both, None, right.index if left.index is None else left.index, left.labelled or right.labelled)
    return left.holding(both[:, : left.shape[1]]), right.holding(both[:, left.shape[1] :]), joined


def _aligned(values: Data, rows: Rows, name: str) -> Data:
    """A Series in the order of `rows`. Groups may lack some of the rows; weights may not."""
    if not isinstance(values, pd.Series) or rows.index is None or values.index.equals(rows.index):
        return values
    if not values.index.is_unique or (name == "weights" and not rows.index.isin(values.index).all()):
        raise DataError(f"`{name}` and the data have different row labels; align them, or pass {name}.to_numpy().")
    return values.reindex(rows.index)
