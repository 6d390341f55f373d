"""A file that a user gave, and the outcome of reading it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from covariance_explorer.shell.admission import within_budget as within_budget
from mvlib.data.read import read_table
from mvlib.data.table import Table
from mvlib.errors import AmbiguousError, DataError, LimitError
from mvlib.notes import counted, listing

PASTED = "Pasted cells"
NO_NUMBERS = (
    "It has no column of numbers. If it should, check its separator and decimal mark. Otherwise its categories can "
    "still be compared under Dependence, Cross coefficients."
)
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
    def read(cls, name: str, content: bytes, options: Mapping[str, Any] | None = None) -> Upload:
        options = {key: value for key, value in (options or {}).items() if value is not None}
        try:
            with within_budget(len(content)):
                table = read_table(content, **{key: options[key] for key in options if key != "text_only"})
        except DataError as error:
            content = b"" if isinstance(error, LimitError) else content  # no option would make it fit
            return cls(
                name, content, options, None, str(error), error.choices if isinstance(error, AmbiguousError) else {}
            )
        if not (table.numeric or options.get("text_only")):
            return cls(name, content, options, None, NO_NUMBERS, {"Open it anyway": {"text_only": True}})
        return cls(name, content, options, table)

    @classmethod
    def like(cls, name: str, content: bytes, options: Mapping[str, Any], columns: Collection[str]) -> Upload:
        """A file that should have these numeric `columns`, read with those of another's `options` that still apply."""

        def likeness(upload: Upload) -> tuple[int, float]:
            if upload.table is None:
                return -1, 0
            shared = [name for name in upload.table.numeric if name in columns]
            return len(shared), float(upload.table.data[shared].iloc[:1000].notna().to_numpy().mean()) if shared else 0

        best = cls.read(name, content, options)
        if best.table is None:  # try them one by one
            best = cls.read(name, content, {key: options[key] for key in options if key not in OPTIONS})
            for key in filter(options.__contains__, OPTIONS):
                best = max(cls.read(name, content, {**best.options, key: options[key]}), best, key=likeness)
        # A wrong decimal mark loses cells, and any other wrong option loses columns.
        for key in ("encoding", "separator", "header", "sheet", "decimal"):
            if key in best.options and likeness(best) < (len(columns), key == "decimal"):
                without = cls.read(name, content, {**best.options, key: None})
                parts = 1 + (key == "decimal")
                best = without if likeness(without)[:parts] > likeness(best)[:parts] else best
        return best

    @cached_property
    def bytes_held(self) -> int:
        return len(self.content) + (int(self.table.data.memory_usage().sum()) if self.table else 0)

    @property
    def lasting_options(self) -> dict[str, Any]:
        """The options that should suit a later file of the same kind, whatever its length."""
        options = {key: value for key, value in self.options.items() if key not in ("first_line", "last_line")}
        reading = self.table and self.table.reading
        return options | ({"sheet": reading.sheet} if reading and len(reading.sheets) > 1 else {})

    def corrected(self, content: bytes) -> Upload:
        """A new version of this file. Its first and last line are kept only if the file has as many lines as before."""
        columns = self.table.numeric if self.table else []
        new = Upload.like(self.name, content, self.lasting_options, columns)
        if not self.is_like(new):
            return Upload.read(self.name, content) if new.options else new
        bounds = {key: self.options[key] for key in ("first_line", "last_line") if key in self.options}
        if new._lines != self._lines:
            bounds.pop("last_line", None)
        bounded = Upload.read(self.name, content, {**new.options, **bounds}) if bounds else new
        return bounded if self.is_like(bounded) else new

    @property
    def _lines(self) -> int:
        reading = self.table and self.table.reading
        return reading.excerpt[-1].number if reading and reading.excerpt else 0

    def is_like(self, other: Upload) -> bool:
        """Whether the other table has at least half of this one's numeric columns."""
        if self.table is None or other.table is None:
            return False
        return 2 * len(set(self.table.numeric) & set(other.table.data)) >= max(len(self.table.numeric), 1)


def same_stretch(old: Table, new: Table, first: int, last: int) -> tuple[int, int] | None:
    """Where rows `first` to `last` of a table are in its corrected version, by their dates or their labels."""
    dated = old.date is not None and old.date == new.date
    key = old.date if dated else old.label
    if key is None or key not in new.data:
        return (first, last) if len(old.data) == len(new.data) else None
    if old.data[key].equals(new.data[key]):
        return first, last
    keys = old.data.loc[first:last, key]
    comparable = dated and keys.dtype == new.data[key].dtype
    inside = new.data[key].between(keys.min(), keys.max()) if comparable else new.data[key].isin(keys)
    rows = new.data.index[inside]
    is_one_stretch = len(rows) > 0 and rows[-1] - rows[0] + 1 == len(rows)
    return (int(rows[0]), int(rows[-1])) if is_one_stretch else None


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
        shared = [name for name in new.data if name in old.data]
        before, after = old.data[shared], new.data[shared]
        rows, places = np.nonzero(((before != after) & ~(before.isna() & after.isna())).to_numpy())
        cells = [f"{shared[j]} in row {i + 1} is now {after.iat[i, j]}" for i, j in zip(rows[:2], places, strict=False)]
        found += (
            [f"{counted(len(rows), 'cell')} changed ({'; '.join(cells)}{'; …' * (len(rows) > 2)})"] if cells else []
        )
    return listing(found) or "nothing changed"
