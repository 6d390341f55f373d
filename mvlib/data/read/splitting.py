"""Cutting delimited text into blocks of lines, and splitting those into cells."""

import csv
import io
import re
import threading
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow

from mvlib.data import limits
from mvlib.data.read.grid import Block
from mvlib.errors import DataError
from mvlib.typing import Ints

# Titles and names make the first block uneven, and so slow to split. It is this many times smaller than the others.
_FIRST_BLOCK_DIVISOR = 64
# Arrow gives an array for each column, and handling those only pays from this many lines.
_FEWEST_LINES_FOR_ARROW = 2000
_LONGEST_FIRST_LINE = 10_000

_CSV_LIMIT_LOCK = threading.Lock()


class Stretch(NamedTuple):
    """Some whole lines of a text."""

    data: memoryview
    first_line: int
    height: int

    def lines(self) -> Ints:
        return np.arange(self.first_line, self.first_line + self.height, dtype=np.int32)


def whole(data: bytes) -> list[Stretch]:
    """The text in one stretch."""
    return [Stretch(memoryview(data), 1, _height(memoryview(data)))]


def cut(data: bytes, size: int, separator: str) -> list[Stretch]:
    """The text in stretches of about `size` bytes, which end at a line break outside quotation marks."""
    may_span_lines = separator != " " and b'"' in data
    stretches: list[Stretch] = []
    start = 0
    line = 1
    wanted = size // _FIRST_BLOCK_DIVISOR
    while start < len(data):
        stop = _end_of_line(data, start + wanted)
        if may_span_lines:
            stop = _end_of_quotation(data, start, stop)
        part = memoryview(data)[start:stop]
        stretches.append(Stretch(part, line, _height(part)))
        start = stop
        line += stretches[-1].height
        wanted = size
    return stretches


def _end_of_line(data: bytes, at: int) -> int:
    line_break = data.find(b"\n", at)
    return len(data) if line_break < 0 else line_break + 1


def _end_of_quotation(data: bytes, start: int, stop: int) -> int:
    """The first end of a line, from `stop` on, with an even count of quotation marks since `start`."""
    marks = _count(memoryview(data)[start:stop], '"')
    while marks % 2:
        next_mark = data.find(b'"', stop)
        if next_mark < 0:
            break
        stop = _end_of_line(data, next_mark)
        marks += data.count(b'"', next_mark, stop)
    return stop


def _height(data: memoryview) -> int:
    """The count of lines, of which the last need not end in a line break."""
    return _count(data[:-1], "\n") + 1


def _count(data: memoryview, character: str) -> int:
    # Several times quicker than bytes.count.
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))


def split_line(line: str, separator: str) -> list[str]:
    rows, _ = _csv_rows([line], separator)
    return rows[0]


def split_stretch(stretch: Stretch, separator: str, width: int, mark: str | None) -> Block:
    """The cells of some lines. Given a decimal `mark`, columns of decimals may come as numbers and not as text."""
    if stretch.height > _FEWEST_LINES_FOR_ARROW:
        block = _split_even(stretch, separator, width, mark)
        if block is not None:
            return block
    data = bytes(stretch.data)
    if b'"' in data:
        return _split_quoted(data, separator, stretch.first_line, width)
    lines = data.replace(b"\r", b"").split(b"\n")[: stretch.height]
    return Block.of(pc.split_pattern(pa.array(lines, pa.string()), separator), stretch.lines(), width)


def _split_even(stretch: Stretch, separator: str, width: int, mark: str | None) -> Block | None:
    """The quickest way, which works only if each line is a row and all have the same count of cells."""
    first_line = bytes(stretch.data[:_LONGEST_FIRST_LINE]).partition(b"\n")[0].decode(errors="ignore")
    row = split_line(first_line, separator)
    if not 1 < len(row) <= width:
        return None
    if f'{separator} "' in first_line:  # Arrow takes no quotation after a space
        return None
    as_text = {str(at): "string" for at in range(len(row))}
    table = None
    if mark:
        is_decimal = re.compile(rf" *-?\d*[{mark}]\d+").fullmatch
        as_numbers = {str(at): "double" for at, cell in enumerate(row) if is_decimal(cell)}
        table = _arrow_table(stretch.data, separator, as_text | as_numbers, mark)
    if table is None:
        table = _arrow_table(stretch.data, separator, as_text, ".")
    if table is None or len(table) != stretch.height:
        return None
    pieces = table.combine_chunks().to_batches()[0].columns
    return Block(pieces, stretch.lines(), np.full(stretch.height, len(row), np.int16))


def _arrow_table(data: memoryview, separator: str, types: Mapping[str, str], mark: str) -> pa.Table | None:
    try:
        return arrow.read_csv(
            pa.py_buffer(data),
            arrow.ReadOptions(column_names=list(types), block_size=len(data), use_threads=False),
            arrow.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow.ConvertOptions(
                check_utf8=False, column_types=types, null_values=[""], strings_can_be_null=True, decimal_point=mark
            ),
        )
    except pa.ArrowInvalid:
        return None


def _split_quoted(data: bytes, separator: str, first_line: int, width: int) -> Block:
    lines = [line.decode() for line in io.BytesIO(data)]
    # An empty line is added. It becomes an empty row, unless a quotation is still open and takes it in.
    rows, starts = _csv_rows([*lines, "\n"], separator)
    numbers = first_line + np.array(starts)
    if rows[-1]:
        raise DataError(f"A quotation mark on line {numbers[-1]} is never closed. Remove it, or add the closing one.")
    return Block.of(rows[:-1], numbers[:-1], width)


def _csv_rows(lines: Sequence[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """The rows, and the position of the line on which each starts."""
    try:
        return _parse_csv(lines, separator)
    except csv.Error:
        # A cell is over the module's limit of 128 KB. That limit belongs to the whole process, so it is put back.
        with _CSV_LIMIT_LOCK:
            usual = csv.field_size_limit(limits.MAX_FILE_BYTES)
            try:
                return _parse_csv(lines, separator)
            finally:
                csv.field_size_limit(usual)


def _parse_csv(lines: Sequence[str], separator: str) -> tuple[list[list[str]], list[int]]:
    reader = csv.reader((line.replace("\r", "") for line in lines), delimiter=separator, skipinitialspace=True)
    rows = []
    starts = []
    lines_read = 0
    for row in reader:
        rows.append(row)
        starts.append(lines_read)
        lines_read = reader.line_num
    return rows, starts
