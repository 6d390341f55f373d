"""Logarithms of columns. The name log(x) records the transform, so a saved baseline can ask for it again."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from mvlib.errors import DataError
from mvlib.notes import listing
from mvlib.stats._core import unwrap
from mvlib.typing import Data


def log_name(column: Hashable) -> str:
    return f"log({column})"


def unlogged_name(name: str) -> str:
    """The inverse of `log_name`. Any other name stays as it is."""
    return name[4:-1] if name.startswith("log(") else name


def log_columns(frame: Data, columns: Iterable[Hashable]) -> pd.DataFrame:
    """Replace columns by their natural logarithms.

    Parameters:
        frame: A DataFrame or a Table.
        columns: The names of positive columns.
    Returns:
        A DataFrame in which each of those columns has become log(name).

    >>> log_columns(pd.DataFrame({"mass": [1.0]}), ["mass"]).to_dict("list")
    {'log(mass)': [0.0]}
    """
    frame = pd.DataFrame(unwrap(frame))
    result, columns = frame.copy(deep=False), list(columns)
    for name in columns:
        if name not in frame or frame[name].dtype.kind not in "fiu":
            raise DataError(f"There is no numeric column {name} to take the log of; check its name.")
        if log_name(name) in frame:
            raise DataError(f"There is already a column {log_name(name)}; use that one, or rename it.")
        values = frame[name].where(np.isfinite(frame[name]))
        if len(bad := frame.index[values <= 0]):
            raise DataError(
                f"{name} is zero or negative in row {listing(bad[:100], most=5)}, so it has no log; use it as it is."
            )
        result[name] = np.log(values)
    return result.rename(columns={name: log_name(name) for name in columns})
