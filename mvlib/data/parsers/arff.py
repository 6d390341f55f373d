"""Weka's ARFF files: a list of attributes, and then rows of CSV."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from mvlib.data import limits
from mvlib.data.isolation.messages import Message
from mvlib.data.parsers.tables import table_message
from mvlib.errors import DataError

BATCH_CELLS = 100_000  # as Python strings, cells take ten times the room that they do in Arrow
MISSING = ("?", "")
NUMERIC = ("numeric", "real", "integer")

_DATA_LINE = re.compile(rb"(?im)^[ \t]*@data\b.*")
_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s{]+)[ \t]*(\w*)(.*)""")
_ROW = re.compile(rb"(?m)^[ \t]*[^%\s].*")
_OPENING_QUOTE = re.compile(rb"""(?m)(?:^|[,\t])[ ]*(['"])""")
_JAVA_DATE_PARTS = {"yyyy": "%Y", "yy": "%y", "MM": "%m", "dd": "%d", "HH": "%H", "mm": "%M", "ss": "%S", "'": ""}


class Attribute(NamedTuple):
    name: str
    kind: str
    """In lower case. A nominal attribute has none."""
    date_format: str


def read(data: bytes) -> Message:
    """`data` is UTF-8."""
    data_line = _DATA_LINE.search(data)
    if data_line is None:
        raise DataError("The ARFF file has no @data line. Add one above the rows, or save the table as CSV.")
    attributes = _attributes(data[: data_line.start()].decode())
    start = data_line.end()
    limits.check_table(sum(1 for _ in _ROW.finditer(data, start)), len(attributes))

    rows = _rows(data, start, len(attributes))
    batches: list[list[pa.Array]] = [[] for _ in attributes]
    while batch := list(islice(rows, BATCH_CELLS // len(attributes))):
        for column, cells in zip(batches, zip(*batch, strict=True), strict=True):
            column.append(_text(cells))
    columns = [
        _converted(pa.chunked_array(column, pa.string()), attribute)
        for column, attribute in zip(batches, attributes, strict=True)
    ]
    return table_message([attribute.name for attribute in attributes], columns)


def _attributes(header: str) -> list[Attribute]:
    found = [
        Attribute(_unquoted(name), kind.lower(), _unquoted(rest.strip()))
        for name, kind, rest in _ATTRIBUTE.findall(header)
    ]
    if not found:
        raise DataError("The ARFF file has no @attribute lines. Add one for each column, or save the table as CSV.")
    if any(attribute.kind == "relational" for attribute in found):
        raise DataError("The ARFF file has a relational attribute, which is a table in each cell. Save a flat table.")
    return found


def _unquoted(text: str) -> str:
    if text.startswith(("'", '"')):
        return re.sub(r"\\(.)", r"\1", text[1:-1])
    return text


def _rows(data: bytes, start: int, width: int) -> Iterator[list[str]]:
    """The cells of each line from the byte `start` on, less blank lines and comments."""
    quote = "'"
    opening = _OPENING_QUOTE.search(b"\n".join(row[0] for row in _ROW.finditer(data, start) if b'"' in row[0]))
    if opening:
        quote = opening[1].decode()
    separator = "," if data.find(b",", start) >= 0 else " "

    file = io.BytesIO(data)
    file.seek(start)
    first_line = data.count(b"\n", 0, start) + 1
    lines = (_without_comment(line.decode()) for line in file)
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, escapechar="\\", skipinitialspace=True)
    for count, cells in enumerate(reader):
        if reader.line_num > count + 1:
            raise DataError(f"A quotation mark on line {first_line + count:,} is never closed. Remove it, or close it.")
        if not cells:
            continue
        if cells[0].startswith("{"):
            raise DataError("The ARFF file is sparse. Save it in the dense form, or as CSV.")
        if cells[width:] == [""]:  # the line ends with a comma
            cells.pop()
        if len(cells) != width:
            raise _wrong_width(first_line + reader.line_num - 1, len(cells), width)
        yield cells


def _without_comment(line: str) -> str:
    line = line.replace("\t", " ").strip()
    return "" if line.startswith("%") else line


def _wrong_width(line: int, count: int, width: int) -> DataError:
    if count > width:
        return DataError(
            f"Line {line:,} has too many cells: {count:,}, where the ARFF file declares {width:,}. "
            "Write decimals with a point, and put text that has a comma in quotes."
        )
    return DataError(
        f"Line {line:,} has too few cells: {count:,}, where the ARFF file declares {width:,}. "
        "Write ? for each missing value."
    )


def _text(cells: tuple[str, ...]) -> pa.Array:
    text = pc.ascii_trim_whitespace(pa.array(cells, pa.string()))
    return pc.if_else(pc.is_in(text, pa.array(MISSING)), None, text)


def _converted(text: pa.ChunkedArray, attribute: Attribute) -> pa.ChunkedArray:
    """A column that does not keep to its type stays text, in which the reader then names the bad cells."""
    with suppress(pa.ArrowInvalid):
        if attribute.kind in NUMERIC:
            return text.cast(pa.float64())
        if attribute.kind == "date":
            pattern = re.sub("|".join(_JAVA_DATE_PARTS), lambda part: _JAVA_DATE_PARTS[part[0]], attribute.date_format)
            return pc.strptime(text, pattern or "%Y-%m-%dT%H:%M:%S", "s")
    return text
