"""Array kernels, the factor of Σ and input checks. All tuning for speed lives here."""

from mvlib.stats._core.inputs import group_codes, points, row_weights, side_by_side
from mvlib.stats._core.order import largest
from mvlib.stats._core.result import Result, frozen, matrix, vector
from mvlib.stats._core.rows import Rows, finite, floats, stacked, unwrap

__all__ = [
    "Result",
    "Rows",
    "finite",
    "floats",
    "frozen",
    "group_codes",
    "largest",
    "matrix",
    "points",
    "row_weights",
    "side_by_side",
    "stacked",
    "unwrap",
    "vector",
]
