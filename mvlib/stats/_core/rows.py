"""The one representation of data: rows of floats, read block by block, with their labels."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import as_strided
from pandas.api.types import is_list_like

from mvlib import notes
from mvlib.errors import DataError
from mvlib.notes import listing
from mvlib.typing import Data, Floats, Ints, Labelled, Mask, Names

BLOCK_CELLS = 20_000  # a block stays in one core's cache, and no copy of the whole table is made
WIDE = 32  # columns
RUN = 250  # rows subtracted as one vector, which beats a short loop a row; a power of two would collide in the cache


def stacked(columns: Sequence[Floats]) -> Floats:
    """Columns as one array. Long ones that lie evenly spaced in one block of memory are viewed, and not copied."""
    first = columns[0]
    if len(first) > BLOCK_CELLS and first.base is not None and first.dtype == float:
        steps = set(np.diff([column.ctypes.data for column in columns]).tolist()) or {0}
        if len(steps) == 1 and all(one.base is first.base and one.strides == (8,) for one in columns):
            return as_strided(first, (len(first), len(columns)), (8, steps.pop()), writeable=False)
    return np.array(columns).T


@dataclass(frozen=True, eq=False)
class Rows:
    """A numeric table. Its names go into messages, and also onto results if it is `labelled`."""

    source: Any
    columns: Names | None = None
    index: pd.Index | None = None
    labelled: bool = False
    caveats: Sequence[notes.Note] = ()
    """What the `Table` that these rows come from has left out."""

    @classmethod
    def of(cls, data: Data, columns: Names | None = None) -> Rows:
        """Check `data`, taking `columns` by name if both sides have names. A vector is one column."""
        if isinstance(data, Rows):
            return data
        if is_table(data):
            return replace(cls.of(unwrap(data, columns), columns), caveats=data.caveats)
        if isinstance(data, pd.Series):
            data = data.to_frame()
        if not isinstance(data, pd.DataFrame):
            values = floats(data, "data")
            if values.ndim not in (1, 2) or 0 in values.shape[1:]:
                raise DataError(f"The data have shape {values.shape}; give a table of rows and columns.")
            return cls(values[:, None] if values.ndim == 1 else values)
        if columns is not None and tuple(data.columns) != columns:
            if absent := [name for name in columns if name not in data.columns]:
                raise DataError(f"The new data have no column named {listing(absent)}; add or rename to match the fit.")
            data = data[list(columns)]
        _check_frame(data)
        source = data if data.size > 8 * BLOCK_CELLS else _to_floats(data)
        return cls(source, tuple(data.columns), data.index, labelled=True)

    @property
    def shape(self) -> tuple[int, int]:
        return self.source.shape

    @property
    def names(self) -> Names:
        """The column names, or their positions."""
        return self.columns or tuple(range(self.shape[1]))

    @property
    def labels(self) -> pd.Index:
        """The row index, or the rows' positions."""
        return pd.RangeIndex(self.shape[0]) if self.index is None else self.index

    def array(self) -> Floats:
        return self.source if isinstance(self.source, np.ndarray) else _to_floats(self.source)

    def column(self, position: int) -> Floats:
        if isinstance(self.source, np.ndarray):
            return self.source[:, position]
        return _to_floats(self.source.iloc[:, position])

    def take(self, positions: Ints | Mask | slice) -> Rows:
        source = self.source[positions] if isinstance(self.source, np.ndarray) else self.source.iloc[positions]
        return Rows(source, self.columns, None if self.index is None else self.index[positions], self.labelled)

    def select(self, positions: Sequence[int]) -> Rows:
        """Some of the columns."""
        columns = self.columns and tuple(self.columns[j] for j in positions)
        values = self.array()
        return Rows(stacked([values[:, j] for j in positions]), columns, self.index, self.labelled)

    def holding(self, source: Floats) -> Rows:
        """These names and labels, on other numbers."""
        return Rows(source, self.columns, self.index, self.labelled)

    def for_one_pass(self) -> Rows:
        """A wide DataFrame as an array, since fetching its columns one by one would take as long as the arithmetic."""
        return self.holding(self.array()) if self.shape[1] >= WIDE else self

    def detached(self, original: Data) -> Rows:
        """These rows, safe from later edits of the `original` data, for a result to keep."""
        if original is self:
            return self
        if isinstance(self.source, np.ndarray):
            return replace(self, source=self.source.copy(order="K"))
        return replace(self, source=self.source.copy(deep=False))  # pandas copies on write

    def positions(self, labels: Iterable[Hashable]) -> Ints:
        """The positions of the rows that have these labels."""
        if not (wanted := list(labels) if is_list_like(labels) else [labels]):
            return np.zeros(0, dtype=np.intp)
        at, unknown = self.labels.get_indexer_non_unique(wanted)
        if len(unknown):
            raise DataError(f"There is no row {listing(wanted[k] for k in unknown)}; use labels from the data's index.")
        return at

    def row_mask(self, labels: Iterable[Hashable]) -> Mask:
        mask = np.zeros(self.shape[0], dtype=bool)
        mask[self.positions(labels)] = True
        return mask

    def column_mask(self, names: Iterable[Hashable]) -> Mask:
        wanted = list(names) if is_list_like(names) else [names]
        if unknown := [name for name in wanted if name not in self.names]:
            raise DataError(f"There is no column {listing(unknown)}; choose from {listing(self.names)}.")
        return np.array([name in wanted for name in self.names])

    def needs_no_centring(self, origin: Floats, spread: Floats) -> bool:
        """Whether one matrix product of the rows as they are is quicker than blocks, and loses hardly a digit."""
        wide = isinstance(self.source, np.ndarray) and self.shape[1] >= WIDE
        return wide and bool((np.abs(origin) <= 3 * spread).all())

    def offsets(self, origin: Floats) -> Iterator[tuple[slice, Floats]]:
        """Each block's place, and its rows minus `origin`, transposed. The block's memory is reused."""
        n, p = self.shape
        size = max(BLOCK_CELLS // p // RUN * RUN, 4 * RUN)
        if isinstance(self.source, np.ndarray) and self.source.flags.c_contiguous:
            buffer, origins = np.empty((min(size, n), p)), np.tile(origin, RUN if n >= RUN else 0)
            for start in range(0, n, size):
                part = self.source[start : start + size]
                block, even = buffer[: len(part)], len(part) // RUN * RUN
                if even:
                    np.subtract(part[:even].reshape(-1, RUN * p), origins, out=block[:even].reshape(-1, RUN * p))
                np.subtract(part[even:], origin, out=block[even:])
                yield slice(start, start + size), block.T
            return
        is_array = isinstance(self.source, np.ndarray)
        columns = [] if is_array else [_to_floats(column) for _, column in self.source.items()]
        span = size * max(1, 8 * BLOCK_CELLS // (size * p))  # several blocks at a time, to make fewer calls a column
        buffer = np.empty((p, min(span, n)))
        for start in range(0, n, span):
            blocks = buffer[:, : min(span, n - start)]
            if is_array:
                np.subtract(self.source[start : start + span].T, origin[:, None], out=blocks)
            for j, column in enumerate(columns):
                np.subtract(column[start : start + span], origin[j], out=blocks[j])
            for first in range(0, blocks.shape[1], size):
                yield slice(start + first, start + first + size), blocks[:, first : first + size]

    def complete(self) -> Mask:
        """Which rows have a finite number in every column."""
        mask = np.empty(self.shape[0], dtype=bool)
        for place, block in self.offsets(np.zeros(self.shape[1])):
            mask[place] = np.isfinite(block).all(axis=0)
        return mask

    def note_left_out(self, used: Mask | None) -> tuple[notes.Note, ...]:
        return () if used is None else notes.incomplete_rows(self.labels[~used], len(used))

    def series(self, values: Any, name: str, *, copy: bool = False) -> Labelled:
        """One value a row, as a Series if these rows are labelled."""
        return pd.Series(values, index=self.index, name=name, copy=copy) if self.labelled else values

    def frame(self, values: Floats, columns: Sequence[Hashable]) -> Labelled:
        return pd.DataFrame(values, self.index, list(columns), copy=False) if self.labelled else values


def unwrap(data: Data, columns: Names | None = None) -> Data:
    """A `Table` as a DataFrame: its selected variables, or every column if some are wanted by name."""
    if not is_table(data):
        return data
    if columns:
        return data.analysed
    if not data.numeric:
        raise DataError("The table has no column of numbers. If it should, check its separator and decimal mark.")
    if not data.variables:
        raise DataError(
            f"None of the table's columns of numbers ({listing(data.numeric)}) looks like a measurement. "
            'Read it again, and give those that are the role "variable".'
        )
    return data.analysed[data.variables]


def missing_codes(data: Data) -> dict[Hashable, list[float]]:
    """By column, the numbers that a `Table` takes as missing."""
    return dict(data.codes) if is_table(data) else {}


def is_table(data: Data) -> bool:
    return hasattr(type(data), "notes_on")  # Table belongs to a higher layer, so it cannot be imported here


def finite(values: Floats) -> Floats:
    """With infinite cells as missing."""
    return np.where(np.isinf(values), np.nan, values)


def floats(values: Any, name: str) -> Floats:
    """`values` as an array of floats. Masked cells are missing."""
    try:
        if isinstance(values, np.ma.MaskedArray):
            values = np.ma.filled(values.astype(float), np.nan)
        return np.asarray(values, dtype=float)
    except TypeError, ValueError:
        raise DataError(f"`{name}` must hold only numbers, the same count in each row.") from None


def _to_floats(data: pd.DataFrame | pd.Series) -> Floats:
    return data.to_numpy(dtype=float)


def _check_frame(frame: pd.DataFrame) -> None:
    if frame.shape[1] == 0:
        raise DataError("No column was given; choose at least one numeric column.")
    if not frame.columns.is_unique:
        twins = frame.columns[frame.columns.duplicated()].unique()
        raise DataError(f"More than one column is named {listing(twins)}; give each column its own name.")
    if text := [name for name, dtype in zip(frame.columns, frame.dtypes, strict=True) if dtype.kind not in "fiub"]:
        raise DataError(f"Not numeric: {listing(text)}. Pass only numeric columns.")
