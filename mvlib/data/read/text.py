"""Delimited text to a grid: its separator, its decimal mark, and its lines split into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow

from mvlib.data import limits
from mvlib.data.read import cells, spaces
from mvlib.data.read.grid import Block, Grid
from mvlib.errors import DataError
from mvlib.typing import Ints

BLOCK_BYTES = 2**20
SMALL_BYTES = 20 * 2**20

# The default refuses a cell of over 128 KB.
csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_FILE_BYTES))


def with_newlines(data: bytes) -> bytes:
    """UTF-8 text whose lines all end in a line feed."""
    if b"\0" in data[:1000].rstrip(b"\0"):
        raise DataError("The file holds binary data, or text in an encoding that you need to choose. Save it as CSV.")
    if re.search(rb"\r[^\n]", data[:BLOCK_BYTES] if b"\r" in data[:BLOCK_BYTES] else b""):
        data = re.sub(rb"\r*\n|\r", b"\n", data)
    return data


def pieces(data: bytes, separator: str) -> Iterator[Grid]:
    """A grid for each part of the text, with every cell as it is written."""
    whole = len(data) < SMALL_BYTES
    blocks, heights = _cut(data, 32 * len(data) if whole else 2 * BLOCK_BYTES, quoted=separator != " " and b'"' in data)
    for block, start in zip(blocks, np.cumsum([0, *heights]), strict=False):
        grid = text_grid(bytes(block), separator, ".", lean=False)
        grid.lines = grid.lines + start
        yield grid


def text_grid(data: bytes, separator: str | None, decimal: str | None, *, lean: bool = True) -> Grid:
    """`data` is UTF-8. It is split a block at a time, so that the text of all its cells is never held at once."""
    lines = _sample(data)
    separator = separator or find_separator(lines)
    split = spaces.splitter(lines) if separator == " " else partial(_cells, separator=separator)
    rows = list(map(split, lines))
    mark, widths = decimal or _mark(rows, separator), sorted(len(row) for row in rows if any(row)) or [1]
    limits.check_shape(columns=max(len(row) - row[::-1].count("") for row in rows))
    quoted = separator != " " and b'"' in data
    blocks, heights = _cut(data, BLOCK_BYTES * 2 if widths[-1] < 100 else BLOCK_BYTES // 4, quoted=quoted)
    starts = np.cumsum([1, *heights])
    usual = widths[-len(widths) // 10] + 1  # the spare column catches lines with too many cells
    room = min(max(limits.MAX_SPARSE_CELLS // starts[-1], usual + 10), limits.MAX_COLUMNS + 1)
    width = min(max(widths[-1], usual), room)
    limits.check_extent(starts[-1] - 100, min(width, limits.MAX_COLUMNS), cells=len(data))  # less titles and footnotes

    def read(k: int) -> Block:
        numbers = np.arange(starts[k], starts[k + 1], dtype=np.int32)
        if separator == " ":
            return Block.of([split(line.decode()) for line in io.BytesIO(blocks[k])], numbers, width)
        if len(numbers) > 2000 and (even := _even(blocks[k], separator, numbers, width, mark if lean else None)):
            return even
        if b'"' in (text := bytes(blocks[k])):
            return _quoted(text, separator, starts[k], width)
        split_lines = pa.array(text.replace(b"\r", b"").split(b"\n")[: len(numbers)], pa.string())
        return Block.of(pc.split_pattern(split_lines, separator), numbers, width)

    try:
        grid = Grid(read, heights, width, mark, lean)
    except DataError:  # a stray quotation mark may have hidden that a block ended inside a cell
        if len(data) >= SMALL_BYTES:
            raise
        blocks, starts, heights = [memoryview(data)], starts[[0, -1]], [sum(heights)]
        grid = Grid(read, heights, width, mark)
    if width < (width := min(int(grid.lengths.max()), room)):  # the sample missed some longer lines
        grid = Grid(read, heights, width, mark, lean)
    grid.separator = separator
    return grid


def find_separator(lines: list[str]) -> str:
    """The separator that puts the most digits into numbers, on lines with the same count of cells.

    >>> find_separator(["1,5;2,5", "3,5;4"]), find_separator(["1,5 2,5", "3,5 4,5"])
    (';', ' ')
    """
    if declared := re.fullmatch(r'"?sep=([!#-~\t])"?\s*', lines[0]):
        return declared[1]
    lines = [line[:400] for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith("# ")] or lines or [""]
    lines = lines[:: len(lines) // 100 + 1]
    # Lines such as 0,435 under a single name are each one number.
    if len(lines) > 1 and all(re.fullmatch(rf"{cells.plain_number(',')}|\W*|NA", line.strip()) for line in lines[1:]):
        one_name = ", " in lines[0] or cells.is_number(lines[0])
        if "," not in lines[0] or (one_name and re.search(r"(?m)^-?0,\d{3}|^-0,|,0\d", "\n".join(lines))):
            return ";"
    scores = {mark: _score(lines, mark) for mark in "\t;|," if any(mark in line for line in lines)}
    best = max(scores, key=scores.__getitem__, default=",")
    (_, count, digits), (_, spaced_count, spaced) = scores.get(best, (0, 0, 0)), _score(lines, " ")
    # Labels hold spaces too, so spaces separate only if they explain nearly every digit, or nothing else does.
    if spaced > 1.2 * digits and (2 * count < spaced_count or spaced > 0.8 * sum(map(_digits, lines[1:]))):
        return " "
    return " " if not count and spaced_count == len(lines) > 1 else best


def _score(lines: list[str], separator: str) -> tuple[int, int, int]:
    """The digits that end up in numbers on the lines with one count of cells; those lines; and the digits on all."""
    digits: Counter[int] = Counter()
    counts: Counter[int] = Counter()
    for line in lines:
        row = line.split() if separator == " " else _cells(line, separator)
        if len(row) > 1:
            width = min(len(row), 20)
            # Spaces between thousands go with decimal commas, so between commas "5 120" is two numbers.
            whole = (cell for cell in row if not (separator == "," and re.search(r"\d \d", cell)))
            digits[width] += sum(_digits(cell) for cell in whole if cells.is_number(cell))
            counts[width] += 1
    return max(((digits[width], counts[width], digits.total()) for width in counts), default=(0, 0, 0))


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))


def _sample(data: bytes) -> list[str]:
    """Every line of a short file. Of a long one, the first lines and others from all over it."""
    if len(data) < BLOCK_BYTES // 16:
        return data.decode().split("\n")
    count = int(np.clip(BLOCK_BYTES // 4 // (len(data[-9999:].rstrip().rpartition(b"\n")[2]) + 1), 10, 90))
    starts = (data.find(b"\n", at) + 1 for at in range(0, len(data), len(data) // count))
    spread = [data[start : data.find(b"\n", start)][:BLOCK_BYTES] for start in dict.fromkeys(starts)]
    return [line.decode(errors="ignore") for line in data[: BLOCK_BYTES // 16].split(b"\n")[:-1][:200] + spread]


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.replace("\r", "")], delimiter=separator, skipinitialspace=True), [])


def _mark(rows: list[list[str]], separator: str) -> str | None:
    """The decimal mark, if the sample leaves no doubt."""
    point, comma = (re.compile(cells.number(mark)).fullmatch for mark in ".,")
    marked = [cell.strip() for row in rows[-100:] for cell in row[:30] if "." in cell or "," in cell]
    marks = {"." if point(cell) else "," for cell in marked if bool(point(cell)) != bool(comma(cell))}
    if separator in ", " and not any("," in cell and comma(cell) for cell in marked):
        return "."
    return marks.pop() if len(marks) == 1 else None


def _cut(data: bytes, size: int, *, quoted: bool) -> tuple[list[memoryview], list[int]]:
    """Blocks that end at a line break outside quotation marks, and their heights. The ragged first is small."""
    codes, blocks, heights, start = np.frombuffer(data, np.uint8), [], [], 0
    while start < len(data):
        stop = data.find(b"\n", start + (size if start else size // 32)) + 1 or len(data)
        opened = quoted and np.count_nonzero(codes[start:stop] == ord('"')) % 2
        while opened and stop < len(data) and (quote := data.find(b'"', stop)) >= 0:
            opened, stop = (opened + data.count(b'"', stop, end := data.find(b"\n", quote) + 1 or len(data))) % 2, end
        blocks.append(memoryview(data)[start:stop])
        heights.append(int(np.count_nonzero(codes[start : stop - 1] == ord("\n"))) + 1)
        start = stop
    return blocks, heights


def _even(data: memoryview, separator: str, lines: Ints, width: int, mark: str | None) -> Block | None:
    """A block split the quickest way, if all its lines are alike. With a `mark`, decimals are converted at once."""
    first = bytes(data[:10_000]).partition(b"\n")[0].decode(errors="ignore")
    row = _cells(first, separator)
    if not 1 < len(row) <= width or f'{separator} "' in first:  # Arrow takes no quotation after a space
        return None
    text = dict.fromkeys(map(str, range(len(row))), "string")
    decimals = {str(at): "double" for at, cell in enumerate(row) if mark and re.fullmatch(rf" *-?\d*[{mark}]\d+", cell)}
    for types in [text | decimals, text][not decimals :]:
        with suppress(pa.ArrowInvalid):
            table = arrow.read_csv(
                pa.py_buffer(data),
                arrow.ReadOptions(column_names=list(text), block_size=len(data), use_threads=False),
                arrow.ParseOptions(delimiter=separator, ignore_empty_lines=False),
                arrow.ConvertOptions(
                    check_utf8=False,
                    column_types=types,
                    null_values=[""],
                    strings_can_be_null=True,
                    decimal_point=mark or ".",
                ),
            )
            pieces = table.combine_chunks().to_batches()[0].columns
            return Block(pieces, lines, np.full(len(lines), len(row), np.int16)) if len(table) == len(lines) else None
    return None


def _quoted(data: bytes, separator: str, first: int, width: int) -> Block:
    # Unless a quotation is still open, the line that is added at the end becomes an empty row.
    reader = csv.reader(
        chain((line.decode().replace("\r", "") for line in io.BytesIO(data)), "\n"),
        delimiter=separator,
        skipinitialspace=True,
    )
    rows, ends = zip(*((row, reader.line_num) for row in reader), strict=True)
    lines = first + np.array([0, *ends[:-1]])
    if rows[-1]:
        raise DataError(f"A quotation mark on line {lines[-1]} is never closed. Remove it, or add the closing one.")
    return Block.of(rows[:-1], lines[:-1], width)
