"""What calamine does not tell: how far a workbook's cells reach before they are built, and what is hidden.

calamine allocates a sheet's whole rectangle at once, and ends the process if it cannot.
"""

import html
import io
import posixpath
import re
import struct
import zipfile
from collections.abc import Iterator
from contextlib import nullcontext
from xml.etree import ElementTree

from mvlib.data import limits
from mvlib.data.read.source import REMEDY
from mvlib.errors import DataError

Cell = tuple[int, int]

_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^>]*?\s)?r=["']([A-Za-z]+)(\d+)["'][^>]*(?<!/)>""")
_XLSX_SHARED = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)""")
_XLSX_HIDDEN = re.compile(rb"""<(?:\w+:)?row r="(\d+)"[^>]*\shidden="(?:1|true)""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^>]*|/|)>")
_ODS_REPEAT = re.compile(rb"""-repeated\s*=\s*["'](\d+)""")


def check_archive(data: bytes) -> None:
    """The checks that must come before a workbook is opened, which for ODS loads every sheet."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
        members = archive.namelist()
        if "content.xml" in members:
            _check_ods(archive)
        elif not any(member.startswith("xl/") for member in members):
            raise DataError(f"The file is a document or another archive, not a workbook. {REMEDY}")


def check_sheet(data: bytes, sheet: str) -> None:
    """The check that must come before an Excel sheet is loaded. An old .xls sheet is too small to need it."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" in archive.namelist():
            _check_xlsx(archive, _sheet_path(archive, sheet))
        for member in archive.infolist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.bin", member.filename):
                _check_xlsb(archive, member)


def hidden_and_merged(data: bytes, sheet: str) -> tuple[list[int], list[tuple[Cell, Cell]] | None]:
    """The rows that an .xlsx or .ods sheet hides, from 1, and the first and last of each merged range in ODS."""
    with zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else nullcontext() as archive:
        members = archive.namelist() if archive else []
        if archive and "xl/workbook.xml" in members:
            blocks = _blocks(archive, _sheet_path(archive, sheet))
            return [int(row) for block in blocks if b"hidden" in block for row in _XLSX_HIDDEN.findall(block)], None
        if not archive or "content.xml" not in members:
            return [], None
        hidden, merged, inside = [], [], False
        for tag, attributes, _, (row, column), _ in _ods_tags(archive):
            if tag == b"table":
                inside = f'name="{sheet}"' in html.unescape(attributes.decode())
            elif inside and tag == b"table-row" and re.search(b'visibility="(collapse|filter)', attributes):
                hidden.append(row)
            elif inside and (span := re.search(rb'rows-spanned="(\d+)', attributes)):
                merged.append(((row - 1, column - 1), (row - 2 + int(span[1]), column - 1)))
        return hidden, merged


def _sheet_path(archive: zipfile.ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")
    key = next(v for sheet in sheets if sheet.get("name") == name for k, v in sheet.items() if k.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return posixpath.normpath(posixpath.join("/xl", target.removeprefix("xl/"))).lstrip("/")


def _blocks(archive: zipfile.ZipFile, member: str) -> Iterator[bytes]:
    """A member's XML in pieces that do not cut a tag."""
    rest = b""
    with archive.open(member) as file:
        while block := file.read(2**20):
            whole, bracket, tail = (rest + block).rpartition(b"<")
            # A tail longer than any tag is text, and can be cut anywhere.
            whole, rest = (whole, bracket + tail) if len(tail) < 2**20 else (rest + block, b"")
            yield whole


def _check_xlsx(archive: zipfile.ZipFile, member: str) -> None:
    rows = columns = count = 0
    for block in _blocks(archive, member):
        if found := _XLSX_CELL.findall(block):
            letters, numbers = zip(*found, strict=True)
            rows = max(rows, *map(int, set(numbers)))
            columns = max(columns, *map(_column_number, set(letters)))
            count += len(found)
    limits.check_extent(rows, columns, cells=count)
    # A long text is stored once however often it is used, but loaded once for each use.
    lengths = _shared_lengths(archive)
    if max(lengths) * count > limits.MAX_UNPACKED_BYTES:
        uses = (int(key) for block in _blocks(archive, member) for key in _XLSX_SHARED.findall(block))
        limits.check_unpacked_size(sum(lengths[key] for key in uses))


def _shared_lengths(archive: zipfile.ZipFile) -> list[int]:
    lengths = [0]
    for member in filter(lambda name: name.lower() == "xl/sharedstrings.xml", archive.namelist()):
        for block in _blocks(archive, member):
            rest, *texts = re.split(rb"<(?:\w+:)?si\b", block)
            lengths[-1] += len(rest)
            lengths += map(len, texts)
    return lengths[1:] or [0]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _check_xlsb(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
    with archive.open(member) as file:
        # The record that declares the first and last row and column.
        if found := re.search(rb"\x94\x01\x10(.{16})", file.read(1024), re.DOTALL):
            _, last_row, _, last_column = struct.unpack("<4I", found[1])
            limits.check_extent(last_row + 1, last_column + 1, cells=member.file_size // 10)


def _ods_tags(archive: zipfile.ZipFile) -> Iterator[tuple[bytes, bytes, int, Cell, int]]:
    """Each table, row and cell: its attributes, its size in bytes, its last row and column, and its copies."""
    row = column = row_copies = 0
    for block in _blocks(archive, "content.xml"):
        start, *parts = _ODS_TAG.split(block)
        yield b"", b"", len(start), (row, column), 0  # the rest of the last cell
        for tag, attributes, content in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            repeat = int(found[1]) if b"-repeated" in attributes and (found := _ODS_REPEAT.search(attributes)) else 1
            if tag == b"table":
                row = 0
            elif tag == b"table-row":
                row, column, row_copies = row + repeat, 0, repeat
            else:
                column += repeat
            yield tag, attributes, len(attributes) + len(content), (row, column), row_copies * repeat


def _check_ods(archive: zipfile.ZipFile) -> None:
    rows = columns = count = earlier = size = last = 0
    for tag, attributes, length, (row, column), copies in _ods_tags(archive):
        if tag == b"table":
            earlier, rows, columns = earlier + rows * columns, 0, 0
        # Empty cells repeat to the edge of nearly every sheet, and cost nothing.
        last = last if not tag else copies * (tag.endswith(b"cell") and b"value" in attributes)
        count, size = count + last, size + last * length
        if last and (row > rows or column > columns):
            rows, columns = row, max(columns, column)
            limits.check_extent(rows, columns, cells=count)
        limits.check_unpacked_size(max(size, 8 * (earlier + rows * columns)))
