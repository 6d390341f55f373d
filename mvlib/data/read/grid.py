"""A file, or one sheet of it, as a grid of cells."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from mvlib.data.read import cells
from mvlib.typing import Floats, Ints


class Block(NamedTuple):
    """Consecutive rows: their cells, and each row's line number and count of cells."""

    pieces: list[pa.Array | None]
    """An array for each column, or one for all of them, column after column."""
    lines: Ints
    lengths: Ints

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]] | pa.ListArray, lines: Ints, width: int) -> "Block":
        lists = pa.array(rows, pa.list_(pa.string()))
        starts, lengths = lists.offsets.to_numpy()[:-1], lists.value_lengths().to_numpy()
        places = np.arange(width, dtype=np.int32)[:, None]
        return cls(
            [lists.values.take(pa.array((starts + places).ravel(), mask=(places >= lengths).ravel()))], lines, lengths
        )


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
        self.width, self.mark, starts = width, mark, np.cumsum([0, *heights])
        self.kinds, self.values = np.zeros((width, starts[-1]), np.uint8), np.empty((width, starts[-1]))

        def classify(k: int) -> Block:
            block = read(k)
            rows = slice(starts[k], starts[k] + len(block.lines))
            for j, piece in enumerate(block.pieces):
                kinds, values = (part.reshape(-1, len(block.lines)) for part in cells.classify(piece, mark))
                columns = slice(j, j + len(kinds))
                self.kinds[columns, rows], self.values[columns, rows] = kinds, values
                if lean and 0 < k < len(heights) - 1 and _are_decimals(kinds, values):
                    block.pieces[j] = None
            self.values[columns.stop :, rows] = np.nan
            return block

        with ThreadPoolExecutor(2) as pool:
            self._blocks = list((pool.map if len(heights) > 1 and width < 100 else map)(classify, range(len(heights))))
        self._starts = np.cumsum([0, *(len(block.lines) for block in self._blocks)])
        _, lines, lengths = zip(*self._blocks, strict=True)
        self.lines, self.lengths = np.concatenate(lines), np.concatenate(lengths)
        if len(self.lines) < starts[-1]:  # some cells span several lines
            used = np.concatenate([start + np.arange(len(part)) for start, part in zip(starts, lines, strict=False)])
            self.kinds, self.values = self.kinds[:, used], self.values[:, used]

    def row(self, at: int, most: int = 10**6) -> list[str]:
        """One row's cells, without padding."""
        k = int(np.searchsorted(self._starts, at, "right")) - 1
        block = self._blocks[k]
        if len(block.pieces) == 1 and (flat := block.pieces[0]) is not None:
            texts = flat[int(at - self._starts[k]) :: len(block.lines)].to_pylist()
        else:
            texts = [self._cells(k, column, np.array([at]))[0].as_py() for column in range(min(self.width, most))]
        return [(text or "").strip(cells.PADDING) for text in texts[:most]]

    def column(self, at: int, rows: Ints) -> pd.Series:
        """A column's cells in these rows, which are in order, as they are written."""
        bounds = np.searchsorted(rows, self._starts)
        parts = [self._cells(k, at, rows[bounds[k] : bounds[k + 1]]) for k in np.flatnonzero(np.diff(bounds)).tolist()]
        return pd.Series(pd.array(pa.chunked_array(parts, pa.large_string()), "str"), copy=False)

    def _cells(self, k: int, column: int, rows: Ints) -> pa.Array:
        pieces, height = self._blocks[k].pieces, len(self._blocks[k].lines)
        if column >= self.width:
            return pa.nulls(len(rows), pa.large_string())
        flat = len(pieces) == 1
        piece, start = (pieces[0], column * height) if flat else ([*pieces, None][min(column, len(pieces))], 0)
        if piece is None:
            piece = pa.array(self.values[column, rows], from_pandas=True)
        else:
            piece = piece[start : start + height] if len(rows) == height else piece.take(start + rows - self._starts[k])
        return piece.cast(pa.large_string())


def _are_decimals(kinds: np.ndarray, values: Floats) -> bool:
    """Whether the values say all that the text does: it has no words, and no whole numbers, which may be codes."""
    is_decimal = (np.rint(values[:, :9]) != values[:, :9]).any(axis=1)
    return bool(is_decimal.all() and not ((kinds > cells.BLANK) & (kinds < cells.PLAIN)).any())


def as_slice(rows: Ints) -> Ints | slice:
    """Rows in order, as a slice if they are consecutive, since that copies nothing."""
    return slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else rows


def sample(rows: Ints, most: int = 500) -> Ints:
    return rows[:: len(rows) // most + 1]
