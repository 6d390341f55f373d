"""Array kernels, the factor of Σ and input checks. All tuning for speed lives here."""

from mvlib.stats._core.inputs import group_codes, names_any, points, row_weights, side_by_side
from mvlib.stats._core.order import largest
from mvlib.stats._core.result import Result, frozen, matrix, vector
from mvlib.stats._core.rows import Rows, finite, floats, is_table, missing_codes, stacked, unwrap

__all__ = [
    "Result",
    "Rows",
    "finite",
    "floats",
    "frozen",
    "group_codes",
    "is_table",
    "largest",
    "matrix",
    "missing_codes",
    "names_any",
    "points",
    "row_weights",
    "side_by_side",
    "stacked",
    "unwrap",
    "vector",
]
