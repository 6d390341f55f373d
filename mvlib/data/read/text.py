"""Delimited text to a grid. It is split a block at a time, so that the text of all its cells is never held at once."""

import io
import re
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from mvlib.data import limits
from mvlib.data.read import spaces, splitting
from mvlib.data.read.grid import WIDE, Block, Grid
from mvlib.data.read.separators import find_decimal_mark, find_separator
from mvlib.data.read.splitting import Stretch
from mvlib.errors import DataError

BLOCK_BYTES = 4 * 2**20
# Wide lines and those with spaces are split by Python, which keeps other threads waiting. Their blocks are smaller.
_SLOW_BLOCK_DIVISOR = 16
# A text below this size can be held as one block.
_SMALL_BYTES = 20 * 2**20
# Binary data shows a zero byte within this many.
_SIGNATURE_BYTES = 1000
# The first line ends within this many.
_LINE_END_BYTES = 2**20

# The sample of a long text: lines from its start, and lines from all over it.
_HEAD_BYTES = 2**16
_HEAD_LINES = 200
_SPREAD_BYTES = 2**18
_FEWEST_SPREAD_LINES = 10
_MOST_SPREAD_LINES = 90

# Nine lines in ten are no longer than a table's usual width.
_USUAL_QUANTILE = 0.9
# However many lines there are, the grid may be this much wider than usual.
_MOST_SPARE_COLUMNS = 10
# Titles and footnotes, which do not count against the limit on rows.
_LINES_AROUND_TABLE = 100


def with_newlines(data: bytes) -> bytes:
    """UTF-8 text whose lines all end in a line feed."""
    if b"\0" in data[:_SIGNATURE_BYTES].rstrip(b"\0"):
        raise DataError("The file holds binary data, or text in an encoding that you need to choose. Save it as CSV.")
    if re.search(rb"\r[^\n]", data[:_LINE_END_BYTES]):
        return re.sub(rb"\r*\n|\r", b"\n", data)
    return data


def pieces(data: bytes, separator: str) -> Iterator[Grid]:
    """A grid for each part of the text, with every cell as it is written."""
    is_small = len(data) < _SMALL_BYTES
    stretches = splitting.whole(data) if is_small else splitting.cut(data, BLOCK_BYTES, separator)
    for stretch in stretches:
        grid = text_grid(bytes(stretch.data), separator, ".", lean=False)
        grid.lines = grid.lines + (stretch.first_line - 1)
        yield grid


def text_grid(data: bytes, separator: str | None, decimal: str | None, *, lean: bool = True) -> Grid:
    """The grid of UTF-8 text. The separator and the decimal mark are found if they are not given."""
    lines = _sample(data)
    separator = separator or find_separator(lines)
    split = spaces.splitter(lines) if separator == " " else partial(splitting.split_line, separator=separator)
    rows = [split(line) for line in lines]
    limits.check_shape(columns=max(len(row) - row.count("") for row in rows))
    mark = decimal or find_decimal_mark(rows, separator)

    lengths = [len(row) for row in rows if any(row)] or [1]
    is_slow = max(lengths) >= WIDE or separator == " "
    block_bytes = BLOCK_BYTES // _SLOW_BLOCK_DIVISOR if is_slow else BLOCK_BYTES
    stretches = splitting.cut(data, block_bytes, separator)
    height = sum(stretch.height for stretch in stretches)
    width, room = _width_and_room(lengths, height)
    limits.check_extent(height - _LINES_AROUND_TABLE, min(width, limits.MAX_COLUMNS), cells=len(data))

    build = partial(_grid, separator=separator, split=split, mark=mark, lean=lean)
    try:
        grid = build(stretches, width)
    except DataError:
        # A stray quotation mark, as in 5" nail, may have hidden that a block ended inside a cell.
        if len(data) >= _SMALL_BYTES:
            raise
        stretches = splitting.whole(data)
        grid = build(stretches, width)
    needed = min(int(grid.lengths.max()), room)
    if needed > width:  # the sample missed some longer lines
        grid = build(stretches, needed)
    return grid


def _grid(
    stretches: list[Stretch],
    width: int,
    *,
    separator: str,
    split: Callable[[str], list[str]],
    mark: str | None,
    lean: bool,
) -> Grid:
    def read(k: int) -> Block:
        stretch = stretches[k]
        if separator == " ":
            rows = [split(line.decode()) for line in io.BytesIO(stretch.data)]
            return Block.of(rows, stretch.lines(), width)
        return splitting.split_stretch(stretch, separator, width, mark if lean else None)

    grid = Grid(read, [stretch.height for stretch in stretches], width, mark, lean)
    grid.separator = separator
    return grid


def _width_and_room(lengths: list[int], height: int) -> tuple[int, int]:
    """The width of a grid for lines with these counts of cells, and the most that a few long lines may make it."""
    usual = int(np.quantile(lengths, _USUAL_QUANTILE, method="inverted_cdf"))
    with_spare = usual + 1  # the spare column catches lines with too many cells
    room = max(limits.MAX_SPARSE_CELLS // height, with_spare + _MOST_SPARE_COLUMNS)
    room = min(room, limits.MAX_COLUMNS + 1)
    width = max(*lengths, with_spare)
    return min(width, room), room


def _sample(data: bytes) -> list[str]:
    """Every line of a short text. Of a long one, the first lines and others from all over it."""
    if len(data) < _HEAD_BYTES:
        return data.decode().split("\n")
    *head, _cut_short = data[:_HEAD_BYTES].split(b"\n")
    last_line = data[-_HEAD_BYTES:].rstrip().rpartition(b"\n")[2]
    count = int(np.clip(_SPREAD_BYTES // (len(last_line) + 1), _FEWEST_SPREAD_LINES, _MOST_SPREAD_LINES))
    starts = dict.fromkeys(data.find(b"\n", at) + 1 for at in range(0, len(data), len(data) // count))
    spread = [data[start : data.find(b"\n", start)][:BLOCK_BYTES] for start in starts]
    return [line.decode(errors="ignore") for line in head[:_HEAD_LINES] + spread]
