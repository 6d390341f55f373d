"""What calamine does not tell, from a workbook's XML: hidden rows, and merged cells in ODS."""

import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat

_XLSX_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row r="(\d+)"[^>]*\shidden="(?:1|true)""")
_ODS_HIDES_OR_MERGES = re.compile(rb"table:visibility=|table:number-rows-spanned=")


class Merge(NamedTuple):
    """The first column of a merged range. All count from 0."""

    column: int
    first_row: int
    last_row: int


@dataclass
class OdsLayout:
    hidden: list[int] = field(default_factory=list)
    """Row numbers, from 1."""
    merges: list[Merge] = field(default_factory=list)


def xlsx_members(archive: zipfile.ZipFile) -> dict[str, str]:
    """By the name of each sheet, the member of the archive that holds it."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.attrib["Target"] for link in links}
    members = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        link_id = next(value for key, value in sheet.items() if key.endswith("}id"))
        target = targets.get(link_id, "").removeprefix("xl/")
        members[sheet.attrib["name"]] = posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
    return members


def xlsx_hidden_rows(sheet: bytes) -> list[int]:
    """Row numbers, from 1."""
    return [int(row) for row in _XLSX_HIDDEN_ROW.findall(sheet)]


def ods_layouts(content: bytes) -> dict[str, OdsLayout]:
    """By the name of each sheet. It is empty if no sheet hides or merges anything, which is much quicker to see."""
    walker = _OdsWalker()
    if _ODS_HIDES_OR_MERGES.search(content):
        parser = expat.ParserCreate()
        parser.StartElementHandler = walker.visit
        parser.Parse(content, True)
    return walker.layouts


class _OdsWalker:
    """ODS gives no cell its address, so rows and columns must be counted."""

    def __init__(self) -> None:
        self.layouts: dict[str, OdsLayout] = {}
        self._layout = OdsLayout()
        self._rows = 0
        self._columns = 0

    def visit(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._layout = self.layouts.setdefault(attributes.get("table:name", ""), OdsLayout())
            self._rows = 0
        elif tag == "table:table-row":
            self._rows += int(attributes.get("table:number-rows-repeated", 1))
            self._columns = 0
            if attributes.get("table:visibility") in ("collapse", "filter"):
                self._layout.hidden.append(self._rows)
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            if "table:number-rows-spanned" in attributes:
                row = self._rows - 1
                height = int(attributes["table:number-rows-spanned"])
                self._layout.merges.append(Merge(self._columns, row, row + height - 1))
            self._columns += int(attributes.get("table:number-columns-repeated", 1))
