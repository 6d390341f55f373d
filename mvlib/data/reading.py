"""How a file was read, and where its tables lie."""

from dataclasses import dataclass, field
from typing import NamedTuple

from mvlib.notes import counted

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars", " ": "spaces"}


class Place(NamedTuple):
    """One of a file's tables. `read_table` reads it when given its `sheet` and `table`."""

    sheet: str | None
    table: int
    first_line: int
    last_line: int
    rows: int
    columns: int
    """Its columns of numbers."""

    def __str__(self) -> str:
        sheet = "" if self.sheet is None else f"sheet '{self.sheet}', "
        return f"{sheet}lines {self.first_line} to {self.last_line} ({counted(self.rows, 'row')})"


class Line(NamedTuple):
    """A line of a file, and its `part` in the table: "names", "row" or nothing."""

    number: int
    part: str
    cells: list[str]


@dataclass(frozen=True)
class Reading:
    """The options of `read_table` as they were given or found. `header` is 0 if there was no line of names."""

    format: str
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    table: int | None = None
    first_line: int | None = None
    last_line: int | None = None
    tables: tuple[Place, ...] = ()
    excerpt: tuple[Line, ...] = field(default=(), repr=False)
    """The top and bottom of the file, and the lines around the table's two ends."""

    def __str__(self) -> str:
        parts = [self.format + (f" in {self.encoding}" if self.encoding else "")]
        if self.sheet is not None:
            parts.append(f"sheet '{self.sheet}'")
        if self.separator:
            parts.append(f"separated by {SEPARATORS.get(self.separator, repr(self.separator))}")
        if self.decimal:
            parts.append("decimal comma" if self.decimal == "," else "decimal point")
        if self.header is not None:
            parts.append(f"names on line {self.header}" if self.header else "no header")
        if self.first_line:
            parts.append(f"rows on lines {self.first_line} to {self.last_line}")
        return f"Read as {', '.join(parts)}."
