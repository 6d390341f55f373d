"""A table as it was read."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from typing import Self

import numpy as np
import pandas as pd

from mvlib import notes
from mvlib.data import measurements, roles
from mvlib.data.codes import Codes, given_codes, likely_codes
from mvlib.data.limits import MAX_VARIABLES
from mvlib.data.measurements import Reason
from mvlib.data.reading import Reading
from mvlib.data.spread import Long, Spreading, long_form
from mvlib.errors import DataError
from mvlib.notes import Note, counted, listing
from mvlib.printing import printable

MOST_NOTES_ON_CELLS = 10
PART_CELLS = 500_000


@dataclass(frozen=True)
class Origin:
    """What reading found that the values no longer show, and what the user asked for.

    Each Series holds some of a column's cells, by row.
    """

    notes: Sequence[Note] = ()
    strays: Mapping[str, pd.Series] = field(default_factory=dict)
    markers: Mapping[str, pd.Series] = field(default_factory=dict)
    written: Callable[[], Iterator[pd.DataFrame]] | None = None
    roles: Mapping[str, str] = field(default_factory=dict)
    codes: Codes | None = None
    labelled_codes: Codes = ()
    """The missing codes that the file's own labels show. They apply unless the user gives `codes`."""
    beside: Sequence[str] = ()
    """The columns of a shorter table that stands beside this one."""

    def given(self, role: str) -> list[str]:
        """The columns that the user gave this role."""
        return [name for name, its in self.roles.items() if its == role]

    def without_role(self, columns: Sequence[str]) -> list[str]:
        return [name for name in columns if name not in self.roles]


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Every data row and column, with rows numbered from 1, and notes on whatever was left out.

    Wherever a function takes data, a Table stands for its selected `variables`.

    >>> table = Table.from_frame(pd.DataFrame({"id": [7, 8, 9], "x": [1.5, 2.5, 2.0], "y": [3, 1, 4]}))
    >>> table.variables, table.label
    (['x', 'y'], 'id')
    """

    data: pd.DataFrame
    variables: list[str]
    numeric: list[str]
    label: str | None
    date: str | None
    categories: list[str]
    missing_codes: dict[str, float]
    codes: dict[str, list[float]]
    """The missing codes that are analysed as missing."""
    margins: list[str]
    """The columns that hold the totals of a two-way table."""
    reading: Reading | None
    _origin: Origin
    _reasons: Mapping[str, Reason]

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, *, missing_codes: Codes | None = None) -> Self:
        """Give the columns of `frame` their roles, and number its rows from 1. Codes are as for `read_table`."""
        names, renamed = unique_names([str(name) for name in frame.columns])
        columns = {name: _plain(column) for name, (_, column) in zip(names, frame.items(), strict=True)}
        return cls.of(columns, None, Origin(list(map(Note, renamed)), codes=missing_codes))

    @classmethod
    def of(cls, columns: Mapping[str, pd.Series | np.ndarray], reading: Reading | None, origin: Origin) -> Self:
        absent = [name for name in origin.roles if name not in columns]
        if absent:
            raise DataError(f"There is no column {listing(absent)}. Choose among {listing(columns)}.")
        arrays = {name: getattr(column, "array", column) for name, column in columns.items()}
        rows = pd.RangeIndex(1, len(next(iter(arrays.values()), ())) + 1, name="row")
        numbers = {name: np.asarray(values) for name, values in arrays.items() if values.dtype.kind in "iuf"}
        data = pd.DataFrame(arrays | numbers, index=rows, copy=False)

        finite = {name: roles.finite(values) for name, values in numbers.items()}
        likely, codes = likely_codes(finite)
        if origin.codes is None:
            codes |= given_codes(finite, origin.labelled_codes)
        else:
            codes = given_codes(finite, origin.codes)
        finite |= {name: finite[name][~np.isin(finite[name], found)] for name, found in codes.items()}

        margins = roles.margins(numbers)
        known = dict.fromkeys(margins, measurements.MARGIN) | dict.fromkeys(origin.beside, measurements.BESIDE)
        reasons = measurements.unselected(finite, len(rows), known) | dict.fromkeys(origin.roles, measurements.CHOSEN)
        reasons = {name: reason for name, reason in reasons.items() if origin.roles.get(name) != "variable"}

        dates = [name for name, values in arrays.items() if values.dtype.kind == "M"]
        texts = [name for name in arrays if name not in numbers and name not in dates]
        ids = [name for name, reason in reasons.items() if reason is measurements.IDENTIFIER]
        whole = [name for name, values in numbers.items() if roles.is_whole(values)]
        groups = [name for name in texts + whole if origin.roles.get(name, "variable") == "variable"]
        labels = [data[name] for name in origin.without_role(texts + ids)]
        return cls(
            data=data,
            variables=[name for name in numbers if name not in reasons][:MAX_VARIABLES],
            numeric=list(numbers),
            label=next(iter(origin.given("label")), None) or roles.label(labels),
            date=next(iter(origin.given("date") + origin.without_role(dates)), None),
            categories=origin.given("group") + [name for name in groups if roles.is_category(data[name])],
            missing_codes=likely | {name: found[0] for name, found in codes.items()},
            codes=codes,
            margins=margins,
            reading=reading,
            _origin=origin,
            _reasons=reasons,
        )

    @cached_property
    def analysed(self) -> pd.DataFrame:
        """`data`, with `codes` as missing. Every analysis of a Table works on this."""
        data = self.data.copy(deep=False) if self.codes else self.data
        for name, codes in self.codes.items():
            data[name] = data[name].mask(data[name].isin(codes))
        return data

    @cached_property
    def notes(self) -> list[Note]:
        """What was skipped, renamed or left out. Those of the kind "choice" could have gone another way."""
        return self.notes_on(self.variables) + self._offer_to_spread()

    def _offer_to_spread(self) -> list[Note]:
        return [notes.long_table(self.long.values, self.long.names)] if self.long else []

    @property
    def doubts(self) -> list[Note]:
        """The notes on whatever the reader could have decided another way."""
        return [note for note in self._origin.notes if note.kind == "choice"]

    @cached_property
    def caveats(self) -> list[Note]:
        """The notes on whatever was left out and could change a verdict. A verdict on the table repeats them."""
        numeric = [note for note in self.notes_on_columns(self.variables) if self._could_be_variables(note.columns)]
        return [
            *self.doubts,
            *numeric,
            *self.notes_on_strays(self.variables),
            *self.notes_on_codes(self.variables),
            *self._offer_to_spread(),
        ]

    def _could_be_variables(self, columns: Sequence[Hashable]) -> bool:
        name = str(columns[0])
        return name in self.numeric and self._reasons.get(name) not in (measurements.CONSTANT, measurements.CHOSEN)

    def notes_on(self, variables: Sequence[str]) -> list[Note]:
        """`notes`, for an analysis of these columns."""
        incomplete = np.zeros(len(self.data), bool)
        infinite = []
        for name in variables:
            values = self.analysed[name].to_numpy()
            incomplete |= ~np.isfinite(values)
            if np.isinf(values).any():
                infinite.append(notes.infinite(name, self.data.index[np.isinf(values)]))
        return [
            *self._origin.notes,
            *self.notes_on_columns(variables),
            *self.notes_on_strays(list(self._origin.strays)),
            *notes.at_most(MOST_NOTES_ON_CELLS, infinite, "There are {} more columns with infinite cells."),
            *notes.rows_with_blanks(self.data.index[incomplete], len(incomplete)),
            *self.notes_on_codes(variables),
        ]

    def notes_on_columns(self, variables: Sequence[str]) -> list[Note]:
        """Why the columns that start unselected, and are not among `variables`, do so."""
        in_use = {*variables, *self.variables}
        columns: dict[Reason, list[str]] = {}
        for name, dtype in self.data.dtypes.items():
            if name not in in_use:
                columns.setdefault(self._reason(name, dtype.kind), []).append(name)
        return [notes.unselected(names, reason) for reason, names in columns.items()]

    def _reason(self, name: str, kind: str) -> Reason:
        if name in self._reasons:
            return self._reasons[name]
        if kind in "iuf":
            return measurements.TOO_MANY
        return measurements.DATES if kind == "M" else measurements.TEXT

    def notes_on_strays(self, variables: Sequence[str]) -> list[Note]:
        """The cells in these columns that hold something other than a number."""
        strays = self._origin.strays
        found = [
            notes.stray_text(name, strays[name].index, strays[name].iloc[0]) for name in variables if name in strays
        ]
        return notes.at_most(MOST_NOTES_ON_CELLS, found, "There are {} more columns with stray cells.")

    def notes_on_codes(self, variables: Sequence[str]) -> list[Note]:
        """The missing codes in these columns, and whether they are analysed as missing."""
        columns: dict[tuple[float, bool], list[str]] = {}
        for name in filter(self.missing_codes.__contains__, variables):
            for code in self.codes.get(name, [self.missing_codes[name]]):
                columns.setdefault((code, name in self.codes), []).append(name)
        return [
            notes.missing_code(code, names, int((self.data[names] == code).to_numpy().sum()), treated=treated)
            for (code, treated), names in columns.items()
        ]

    def bad_cells(self, columns: Iterable[str]) -> pd.DataFrame:
        """The missing, infinite and stray cells of `columns`, in order of row."""
        origin = self._origin
        parts = [pd.DataFrame({"row": np.empty(0, int), "column": "", "problem": "", "text": ""})]
        for name in columns:
            column = self.analysed[name]
            bad = column[~np.isfinite(column) if column.dtype.kind == "f" else column.isna()]
            if bad.empty:
                continue
            part = pd.DataFrame({"row": bad.index, "column": name, "problem": "missing", "text": ""}, index=bad.index)
            for problem, cells in [
                ("infinite", bad.dropna()),
                ("missing", origin.markers.get(name)),
                ("missing", self.data.loc[bad.index, name].dropna().loc[np.isfinite] if name in self.codes else None),
                ("not a number", origin.strays.get(name)),
            ]:
                if cells is not None and len(cells):
                    part.loc[cells.index, "problem"] = problem
                    part.loc[cells.index, "text"] = cells.astype("str").str.removesuffix(".0")
            parts.append(part)
        return pd.concat(parts, ignore_index=True).sort_values("row", kind="stable", ignore_index=True)

    def with_codes(self, codes: Mapping[Hashable, Sequence[float]]) -> Self:
        """The table with these missing codes too, by column, wherever it holds them."""
        numbers = {name: self.data[name].to_numpy() for name in self.numeric if name in codes}
        added = given_codes(numbers, {name: codes[name] for name in numbers})
        merged = {name: list(dict.fromkeys([*self.codes.get(name, ()), *found])) for name, found in added.items()}
        first = {name: found[0] for name, found in merged.items()}
        return replace(self, codes=self.codes | merged, missing_codes=self.missing_codes | first)

    @cached_property
    def long(self) -> Long | None:
        """Its columns of names, values and keys, if the table is long."""
        return long_form(self.analysed, self.variables)

    def spread(self, names: str | None = None, values: str | None = None, keys: Sequence[str] | None = None) -> Self:
        """A long table with a column for each name. A measurement that is repeated gives its mean, with a note.

        Parameters:
            names: The column that says which variable each value is of. Whatever is not given is taken from `long`.
            values: The column of numbers.
            keys: The columns that tell which values belong in one row.

        >>> long = pd.DataFrame({"day": [1, 1, 2, 2, 3, 3], "gas": ["no2", "o3"] * 3, "ppb": [3.5, 6, 2, 7, 4, 5]})
        >>> Table.from_frame(long).spread().data.loc[1].to_dict()
        {'day': 1.0, 'no2': 3.5, 'o3': 6.0}
        """
        long = self._long_form(names, values, [keys] if isinstance(keys, str) else keys)
        spreading = Spreading(self.analysed, long)
        columns, renamed = unique_names([*spreading.kept, *spreading.names])

        def wide(source: pd.DataFrame, spread_values: pd.DataFrame) -> pd.DataFrame:
            kept = source[spreading.kept].iloc[spreading.first_rows].reset_index(drop=True)
            return pd.concat([kept, spread_values], axis=1).set_axis(columns, axis=1)

        def written() -> Iterator[pd.DataFrame]:
            cells = self.cells()
            return in_parts(wide(cells, spreading.as_written(cells[long.values])))

        # A key that is a number names the rows, and measures nothing.
        role = "label" if len(long.keys) == 1 else "ignored"
        given = {name: role for name in long.keys if name in self.numeric}
        lost = [*self.notes_on_strays([long.values]), *self.notes_on_codes([long.values])]
        lines = [*self._origin.notes, *(Note(f"Before spreading: {note}", "choice") for note in lost)]
        origin = Origin([*lines, *spreading.notes(), *map(Note, renamed)], written=written, roles=given, codes=[])
        return self.of(dict(wide(self.analysed, spreading.values()).items()), self.reading, origin)

    def _long_form(self, names: str | None, values: str | None, keys: Sequence[str] | None) -> Long:
        if names is not None and values is not None and keys is not None:
            return Long(names, values, list(keys))
        if self.long is None:
            raise DataError("The table does not seem to be long. Choose its columns of names, values and keys.")
        return Long(names or self.long.names, values or self.long.values, list(keys or self.long.keys))

    def cells(self) -> pd.DataFrame:
        """Each cell exactly as the file has it, with any unit, flag or time zone. This is what a download holds."""
        return self.data if self.data.empty else pd.concat(self.cells_in_parts())

    def cells_in_parts(self) -> Iterator[pd.DataFrame]:
        """`cells`, some rows at a time, since all of a large table's would not fit in memory."""
        done = 0
        for part in self._origin.written() if self._origin.written else in_parts(self.as_written()):
            if len(part):
                yield part.set_axis(self.data.index[done : done + len(part)])
                done += len(part)

    def as_written(self) -> pd.DataFrame:
        """The data with stray text, and markers among text, put back."""
        data = self.data.copy(deep=False)
        for name, cells in self._origin.markers.items():
            if data[name].dtype == "str":
                data[name] = data[name].fillna(cells)
        for name, cells in self._origin.strays.items():
            column = data[name].astype(object)
            column.loc[cells.index] = cells.to_numpy()
            data[name] = column
        return data

    def _summary(self) -> list[str]:
        size = f"{counted(len(self.data), 'row')} and {counted(self.data.shape[1], 'column')}"
        first = f"Table of {size}. Variables: {listing(self.variables) or 'none'}."
        return [first, *([str(self.reading)] if self.reading else []), *self.notes]

    def __repr__(self) -> str:
        return "\n".join([*self._summary(), self.data.head().to_string(max_cols=12)])

    def __str__(self) -> str:
        return printable(repr(self))

    def _repr_html_(self) -> str:
        return f"<p>{'<br>'.join(map(escape, self._summary()))}</p>{self.data.head().to_html(max_cols=20)}"


def in_parts(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    size = PART_CELLS // frame.shape[1] + 1
    return (frame.iloc[at : at + size] for at in range(0, len(frame), size))


def unique_names(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """Distinct, non-empty column names, and a note if any had to change.

    >>> unique_names(["a", "a", ""])[0]
    ['a', 'a (2)', 'Column 3']
    """
    taken, seen = set(names), set()
    result, changes = [], []
    for position, name in enumerate(names, 1):
        new = name
        if not name or name in seen:
            new = stem = name or f"Column {position}"
            copy = 1
            while new in taken:
                copy += 1
                new = f"{stem} ({copy})"
            changes.append(f"column {position} ({f'another {name}' if name else 'no name'}) to '{new}'")
        taken.add(new)
        seen.add(new)
        result.append(new)
    return result, [f"Renamed {listing(changes)}."] if changes else []


def _plain(column: pd.Series) -> pd.Series:
    """The column with NumPy numbers in place of nullable or boxed ones."""
    if column.dtype == np.float16:  # pandas cannot group by these
        return column.astype(float)
    if column.dtype == object:
        column = column.infer_objects()
    if column.dtype.kind in "iuf" and not isinstance(column.dtype, np.dtype):
        if not column.hasnans:
            return pd.Series(column.to_numpy(), index=column.index)
        too_long = column.dtype.kind != "f" and (column.abs() > roles.LARGEST_EXACT).any()
        return column.astype("str" if too_long else float)
    return column.astype("str") if column.dtype == object else column
