"""The mathematics. Every function takes a Table, a DataFrame or an array."""

from mvlib.stats._core import Rows, finite, largest, stacked

__all__ = ["Rows", "finite", "largest", "stacked"]
