"""One column of a table, before it is converted."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from mvlib.data.read import cells
from mvlib.data.read.grid import Grid, sample
from mvlib.typing import Floats, Ints, Mask

_MOST_GROUPS = 10
_ROWS_FOR_EACH_GROUP = 3


class Change(NamedTuple):
    """What was done to a column's cells. Columns with the same change share one note."""

    sentence: str
    """With `{columns}` for their names, and perhaps `{value}`."""
    value: str = ""


class Converted(NamedTuple):
    """A number for each row, which is NaN where the cell holds none, and what was done to get them."""

    values: Floats
    changes: list[Change]


@dataclass(frozen=True, eq=False)
class Column:
    """`kinds` and `values` have an entry for each of the grid's `rows`. `role` is the one that the user gave."""

    name: str
    role: str | None
    grid: Grid
    position: int
    rows: Ints
    kinds: np.ndarray
    values: Floats

    def written(self, where: Mask | Ints | slice = slice(None)) -> pd.Series:
        """Its cells, or some of them, as they are written."""
        return self.grid.column(self.position, self.rows[where])

    def tidied(self, where: Mask | Ints) -> pd.Series:
        """Some of its cells, without padding and with ASCII digits and signs."""
        written = pa.chunked_array(self.written(where)).combine_chunks()
        return pd.Series(cells.tidy(written), dtype="str")

    def sampled(self, *kinds: int) -> pd.Series:
        """The cells of these kinds in a sample of its rows, tidied."""
        return self.tidied(self.sample[np.isin(self.kinds[self.sample], kinds)])

    @cached_property
    def sample(self) -> Ints:
        """The positions of some of its rows."""
        return sample(np.arange(len(self.rows)))

    @cached_property
    def is_plain(self) -> bool:
        """Whether every cell is a number as it stands."""
        return bool(self.kinds.min() == cells.PLAIN)

    def has(self, kind: int) -> bool:
        return kind in self.kinds.tobytes()  # much quicker than comparing the array

    def count(self, least: int) -> int:
        """How many cells are of this kind or a later one."""
        return int(np.count_nonzero(self.kinds >= least))


def are_groups(values: pd.Series | Floats) -> bool:
    """Whether a few values repeat, as time slots or the distances of races do."""
    return len(pd.unique(values)) <= min(_MOST_GROUPS, len(values) / _ROWS_FOR_EACH_GROUP)
