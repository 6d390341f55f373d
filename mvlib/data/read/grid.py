"""A file, or one sheet of it, as a grid of cells."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from mvlib.data.read import cells
from mvlib.typing import Floats, Ints

# The blocks of a grid this wide are split by Python and not by Arrow, so a second thread gains nothing.
WIDE = 100
_THREADS = 2
# A column of measurements shows a fraction within this many cells.
_FIRST_CELLS = 9


class Block(NamedTuple):
    """Consecutive rows: their cells, and each row's line number and count of cells."""

    pieces: list[pa.Array | None]
    """An array for each column, or one for all of them, column after column. None stands for text not kept."""
    lines: Ints
    lengths: Ints

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]] | pa.ListArray, lines: Ints, width: int) -> Block:
        """Rows of any length, cut or filled up to `width` cells."""
        lists = pa.array(rows, pa.list_(pa.string()))
        starts = lists.offsets.to_numpy()[:-1]
        lengths = lists.value_lengths().to_numpy()
        columns = np.arange(width, dtype=np.int32)[:, None]
        places = pa.array((starts + columns).ravel(), mask=(columns >= lengths).ravel())
        return cls([lists.values.take(places)], lines, lengths)

    def text(self, column: int) -> pa.Array | None:
        """One column's cells, if the block has their text."""
        height = len(self.lines)
        first = self.pieces[0]
        if len(self.pieces) == 1 and first is not None:
            part = first[column * height : (column + 1) * height]
            return part if len(part) else None
        return self.pieces[column] if column < len(self.pieces) else None


class Grid:
    """`kinds` and `values` are indexed by column and then by row, from 0. `lines` has each row's line number.

    `read(k)` gives block k, of at most `heights[k]` rows. `mark` is the decimal mark, if the file plainly shows it.
    A `lean` grid does not keep the text of plain decimals, which takes more room than their values.
    """

    separator: str | None = None
    hidden: Sequence[int] = ()

    def __init__(
        self, read: Callable[[int], Block], heights: Sequence[int], width: int, mark: str | None, lean: bool = False
    ) -> None:
        self.width = width
        self.mark = mark
        self.kinds = np.zeros((width, sum(heights)), np.uint8)
        self.values = np.empty((width, sum(heights)))
        self._starts = np.cumsum([0, *heights])

        load = partial(self._load, read, lean)
        if len(heights) == 1 or width >= WIDE:
            self._blocks = list(map(load, range(len(heights))))
        else:
            with ThreadPoolExecutor(_THREADS) as pool:
                self._blocks = list(pool.map(load, range(len(heights))))
        self.lines = np.concatenate([block.lines for block in self._blocks])
        self.lengths = np.concatenate([block.lengths for block in self._blocks])
        if len(self.lines) < sum(heights):
            self._close_gaps()

    def _load(self, read: Callable[[int], Block], lean: bool, k: int) -> Block:
        """Read block `k`, and enter its kinds and values."""
        block = read(k)
        height = len(block.lines)
        rows = slice(self._starts[k], self._starts[k] + height)
        # Names and totals lie in the first block and the last, and are quoted as they are written.
        is_inner = 0 < k < len(self._starts) - 2
        done = 0
        for at, piece in enumerate(block.pieces):
            kinds, values = cells.classify(piece, self.mark)
            kinds = kinds.reshape(-1, height)
            values = values.reshape(-1, height)
            self.kinds[done : done + len(kinds), rows] = kinds
            self.values[done : done + len(kinds), rows] = values
            done += len(kinds)
            if lean and is_inner and _are_decimals(kinds, values):
                block.pieces[at] = None
        self.values[done:, rows] = np.nan
        return block

    def _close_gaps(self) -> None:
        """Where cells span several lines, a block has fewer rows than were set aside for it."""
        heights = [len(block.lines) for block in self._blocks]
        used = np.concatenate([self._starts[k] + np.arange(height) for k, height in enumerate(heights)])
        self.kinds = self.kinds[:, used]
        self.values = self.values[:, used]
        self._starts = np.cumsum([0, *heights])

    def row(self, at: int, most: int | None = None) -> list[str]:
        """One row's cells, or the first `most` of them, without padding."""
        k = int(np.searchsorted(self._starts, at, "right")) - 1
        block = self._blocks[k]
        first = block.pieces[0]
        if len(block.pieces) == 1 and first is not None:
            texts = first[int(at - self._starts[k]) :: len(block.lines)].to_pylist()[:most]
        else:
            texts = [self._cells(k, column, np.array([at]))[0].as_py() for column in range(self.width)[:most]]
        return ["" if text is None else text.strip(cells.PADDING) for text in texts]

    def column(self, at: int, rows: Ints) -> pd.Series:
        """A column's cells in these rows, which are in order, as they are written."""
        rows_by_block = np.split(rows, np.searchsorted(rows, self._starts[1:-1]))
        parts = [self._cells(k, at, its_rows) for k, its_rows in enumerate(rows_by_block) if len(its_rows)]
        return pd.Series(pd.array(pa.chunked_array(parts, pa.large_string()), "str"), copy=False)

    def _cells(self, k: int, column: int, rows: Ints) -> pa.Array:
        """A column's cells in these rows, which all lie in block `k`."""
        if column >= self.width:
            return pa.nulls(len(rows), pa.large_string())
        text = self._blocks[k].text(column)
        if text is None:
            text = pa.array(self.values[column, rows], from_pandas=True)
        elif len(rows) < len(text):
            text = text.take(rows - self._starts[k])
        return text.cast(pa.large_string())


def _are_decimals(kinds: np.ndarray, values: Floats) -> bool:
    """Whether the values say all that the text does: it has no words, and no whole numbers, which may be codes."""
    first = values[:, :_FIRST_CELLS]
    has_fractions = (np.rint(first) != first).any(axis=1).all()
    return bool(has_fractions and not np.any((kinds > cells.BLANK) & (kinds < cells.PLAIN)))


def as_slice(rows: Ints) -> Ints | slice:
    """Rows in order, as a slice if they are consecutive, since that copies nothing."""
    if rows[-1] - rows[0] < len(rows):
        return slice(rows[0], rows[-1] + 1)
    return rows


def sample(rows: Ints, most: int = 500) -> Ints:
    """At most `most` of the rows, evenly spread."""
    step = len(rows) // most + 1
    return rows[::step]
