"""A file that a user gave, and the outcome of reading it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from covariance_explorer.shell.memo import turn
from mvlib.data.read import read_table
from mvlib.data.table import Table
from mvlib.errors import AmbiguousError, DataError
from mvlib.notes import counted, listing

PASTED = "Pasted cells"
NO_NUMBERS = "It has no column of numbers. Its categories can still be compared under Dependence, Cross coefficients."
OPTIONS = {
    "sheet": "sheet",
    "table": "table",
    "header": "line of names",
    "first_line": "first row",
    "last_line": "last row",
    "encoding": "encoding",
    "separator": "separator",
    "decimal": "decimal mark",
    "day_first": "order of day and month",
    "roles": "roles",
    "missing_codes": "missing codes",
    "spread": "spreading",
}
"""What each option is called on screen."""
OWN_OPTIONS = ("spread", "text_only")
"""The options that `read_table` does not take."""


@dataclass(frozen=True, eq=False)
class Upload:
    """Read once. The bytes stay so that it can be read again with other `options`."""

    name: str
    content: bytes
    options: Mapping[str, Any]
    table: Table | None
    problem: str = ""
    choices: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """If it was not read: each way in which it could be, and the options for that."""

    @classmethod
    def read(cls, name: str, content: bytes, options: Mapping[str, Any] | None = None) -> "Upload":
        options = {key: value for key, value in (options or {}).items() if value is not None}
        packed = content[:2] in (b"PK", b"PA", b"\x1f\x8b")  # these grow when opened
        try:
            with turn(len(content) * (20 if packed else 2)):
                table = read_table(content, **{key: options[key] for key in options if key not in OWN_OPTIONS})
                table = table.spread() if options.get("spread") else table
        except DataError as error:
            return cls(
                name, content, options, None, str(error), error.choices if isinstance(error, AmbiguousError) else {}
            )
        if not (table.numeric or options.get("text_only")):
            return cls(name, content, options, None, NO_NUMBERS, {"Open it anyway": {"text_only": True}})
        return cls(name, content, options, table)

    def follower(self, name: str, content: bytes, **more: Any) -> "Upload":
        """Another file of the same kind, read with those of this one's options that still apply."""
        options = {**self.options, **more}
        if self.table and (reading := self.table.reading) and len(reading.sheets) > 1:
            options["sheet"] = reading.sheet
        best = Upload.read(name, content, options)
        if best.table is None:  # try them one by one
            best = Upload.read(name, content, more)
            for key in filter(options.__contains__, OPTIONS):
                best = max(Upload.read(name, content, {**best.options, key: options[key]}), best, key=self._likeness)
        for key in ("encoding", "separator", "decimal", "header", "sheet"):
            if key in best.options and self._likeness(best) < (len(self.table.numeric) if self.table else 0, 1):
                best = max(best, Upload.read(name, content, {**best.options, key: None}), key=self._likeness)
        # Where the file has grown or shrunk, the same line is no longer the same row.
        if best.table and self._lines != best._lines and {"first_line", "last_line"} & set(best.options):
            moved = (
                self.table
                and self.table.reading
                and best.table.reading
                and self.table.reading.header != best.table.reading.header
            )
            best = Upload.read(
                name, content, {**best.options, "last_line": None} | ({"first_line": None} if moved else {})
            )
        return best

    @property
    def _lines(self) -> int:
        return (
            self.table.reading.excerpt[-1].number
            if self.table and self.table.reading and self.table.reading.excerpt
            else 0
        )

    def _likeness(self, other: "Upload") -> tuple[int, float]:
        """How many numeric columns of this table the other has too, and the share of their cells that are numbers."""
        if not (self.table and other.table):
            return -1, 0
        shared = [name for name in other.table.numeric if name in self.table.data]
        return len(shared), float(other.table.analysed[shared].iloc[:1000].notna().to_numpy().mean()) if shared else 0

    def is_like(self, other: "Upload") -> bool:
        return self.table is not None and 2 * self._likeness(other)[0] >= max(len(self.table.numeric), 1)


def changes(old: Table, new: Table) -> str:
    """How a corrected table differs from the one that it replaces."""
    found = (
        [f"it has {counted(len(new.data), 'row')} instead of {len(old.data):,}"]
        if len(old.data) != len(new.data)
        else []
    )
    for words, one, other in (("gains", new, old), ("loses", old, new)):
        if columns := [name for name in one.data if name not in other.data]:
            found.append(f"it {words} {listing(columns, most=5)}")
    if len(old.data) == len(new.data):
        pairs = [(old.data[name], new.data[name]) for name in new.data if name in old.data]
        count = sum(int(((a != b) & ~(a.isna() & b.isna())).sum()) for a, b in pairs)
        found += [f"{counted(count, 'cell')} changed"] if count else []
    return listing(found) or "nothing changed"
