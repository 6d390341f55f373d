"""Long tables, which hold the values of several variables in one column, and name them in another."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from mvlib.data import limits
from mvlib.errors import DataError
from mvlib.notes import Note, counted, listing, numbered
from mvlib.typing import Ints

MOST_VARIABLES = 4  # numeric columns of a long table: its values, and keys that are numbers
MOST_COLUMNS = 30
SAMPLE_ROWS = 100_000
FEWEST_ROWS = 3  # after spreading
FEW_REPEATS = 0.1  # the share of the rows that may repeat a measurement
DENSE = 0.5  # the share of the spread table's cells that have a value
FEWEST_VALUES = 1.5  # in a row of the spread table, on average
MOST_NAMES = 0.75  # the share of the names that have one value of a column, if that column only describes them
MOST_REPEATS_NAMED = 3


class Long(NamedTuple):
    """The column of `names`, that of `values`, and the `keys` that tell which values belong in one row."""

    names: str
    values: str
    keys: list[str]


class Spreading:
    """The row and the column that each row of a long table goes to. Both are in order of first appearance."""

    def __init__(self, data: pd.DataFrame, long: Long) -> None:
        _check(data, long)
        data = data.rename_axis(None)  # a column may be called "row" too
        self._data = data
        self._long = long
        self._rows = _numbered(data, long.keys)
        self._columns, self.names = pd.factorize(_full_names(data, long, self._rows))
        limits.check_extent(int(self._rows.max()) + 1, len(self.names), cells=len(data))
        self.first_rows = np.unique(self._rows, return_index=True)[1]
        """The position of each new row's first part."""
        others = data.columns.difference([long.names, long.values], sort=False)
        self.kept = [name for name in others if data[name].groupby(self._rows).nunique(dropna=False).max() == 1]
        """The keys, and the other columns that have one value in each new row."""
        self._cells = self._rows * len(self.names) + self._columns
        self._is_repeated = pd.Series(self._cells).duplicated(keep=False).to_numpy()

    def values(self) -> pd.DataFrame:
        """A column for each name. A measurement that is repeated gives its mean."""
        return self._unstacked(self._data[self._long.values].groupby(self._cells).mean())

    def as_written(self, cells: pd.Series) -> pd.DataFrame:
        """The same for the values' `cells` as the file has them."""
        written = cells.astype("str").groupby(self._cells).first()
        repeats = self._data.loc[self._is_repeated, self._long.values]
        means = repeats.groupby(self._cells[self._is_repeated]).mean().dropna()
        written.update(means.map("{:.12g}".format))
        return self._unstacked(written)

    def _unstacked(self, by_cell: pd.Series) -> pd.DataFrame:
        places = pd.MultiIndex.from_arrays(np.divmod(by_cell.index.to_numpy(), len(self.names)))
        return by_cell.set_axis(places).unstack()

    def notes(self) -> list[Note]:
        names, values, keys = self._long
        found = [Note(f"{values} was spread into a column for each {names}, with a row for each {listing(keys)}.")]
        unused = [name for name in self._data if name not in (names, values, *self.kept)]
        if unused:
            found.append(Note(f"Spreading left out what varies within a row: {listing(unused)}.", columns=unused))
        if self._is_repeated.any():
            found.append(self._repeats())
        return found

    def _repeats(self) -> Note:
        cells = pd.unique(self._cells[self._is_repeated])
        examples = "; ".join(self._repeat(cell) for cell in cells[:MOST_REPEATS_NAMED])
        if len(cells) == 1:
            return Note(f"One measurement is repeated, and its mean is used: {examples}.", "choice")
        text = f"{counted(len(cells), 'measurement')} are repeated, and their means are used."
        return Note(text, "choice", detail=examples + "; …" if len(cells) > MOST_REPEATS_NAMED else examples)

    def _repeat(self, cell: int) -> str:
        rows = self._data[self._cells == cell]
        key = " ".join(map(str, rows[self._long.keys].astype("str").iloc[0]))
        values = listing(rows[self._long.values].map("{:.12g}".format), most=MOST_REPEATS_NAMED)
        return f"{self.names[cell % len(self.names)]} of {key} ({values}, in {numbered('row', rows.index)})"


def _check(data: pd.DataFrame, long: Long) -> None:
    columns = [long.names, long.values, *long.keys]
    absent = [name for name in columns if name not in data]
    if absent:
        raise DataError(f"There is no column {listing(absent)}. Choose among {listing(data)}.")
    if data.empty:
        raise DataError("The table has no rows to spread.")
    if not long.keys or len(set(columns)) < len(columns):
        raise DataError("Spreading needs different columns for the names, the values and at least one key.")
    if data[long.values].dtype.kind not in "iuf":
        raise DataError(f"{long.values} holds no numbers. Choose another column for the values.")


def _numbered(data: pd.DataFrame, columns: Sequence[str]) -> Ints:
    """A number for each combination of the values in these columns. A row without any has its own."""
    numbers = data.groupby(list(columns), sort=False, dropna=False).ngroup().to_numpy(copy=True)
    is_blank = data[list(columns)].isna().all(axis=1).to_numpy()
    numbers[is_blank] = len(data) + np.arange(is_blank.sum())
    return pd.factorize(numbers)[0]


def _full_names(data: pd.DataFrame, long: Long, rows: Ints) -> pd.Series:
    """A name that repeats within rows, such as "other", is told apart by the column that it is listed under."""
    names = data[long.names].astype("str").fillna("")
    places = pd.DataFrame({"row": rows, "name": names.to_numpy()})
    is_repeated = names.isin(places.loc[places.duplicated(), "name"])
    if not is_repeated.any():
        return names
    for heading in data.columns.difference([long.names, long.values, *long.keys], sort=False):
        headings = data[heading].astype("str").fillna("")
        if _describes_names(data, long.names, heading) and not places.assign(under=headings.array).duplicated().any():
            return names.mask(is_repeated, names + " (" + headings + ")")
    return names


def _describes_names(data: pd.DataFrame, names: str, column: str) -> bool:
    """Whether a column mostly follows from the name, as its unit does."""
    return bool((data.groupby(names)[column].nunique() <= 1).mean() >= MOST_NAMES)


def long_form(data: pd.DataFrame, variables: Sequence[str]) -> Long | None:
    """How a table is long, if it is: its one measured column is named by a text column, once for each key."""
    if len(variables) > MOST_VARIABLES or data.shape[1] > MOST_COLUMNS:  # to save time
        return None
    head = data.iloc[:SAMPLE_ROWS].rename_axis(None)
    levels = head.nunique()
    repeating = sorted((name for name in head if 2 * levels[name] <= len(head)), key=levels.get)
    texts = [name for name in repeating if head[name].dtype == "str" and levels[name] <= limits.MAX_VARIABLES]
    forms = []
    for values, names in product(variables, texts):
        others = set(variables) - {values}  # which can only be keys
        if others.issubset(repeating):
            form = Long(names, values, _keys(head, names, [name for name in repeating if name != values]))
            if others.issubset(form.keys) and _fills_a_table(head, form):
                forms.append(form)
    return max(forms, key=partial(_difference_in_size, head), default=None)


def _difference_in_size(data: pd.DataFrame, long: Long) -> float:
    """Different variables differ more in size than different places or people do."""
    return data[long.values].rank().groupby(data[long.names]).transform("mean").var()


def _keys(data: pd.DataFrame, names: str, candidates: list[str]) -> list[str]:
    """Those `candidates`, which have the fewest levels first, that are needed to tell the values of a name apart."""
    keys = [name for name in candidates if not _describes_names(data, names, name)]
    repeats = data.duplicated([names, *keys]).sum()
    for key in list(keys):
        without = [name for name in keys if name != key]
        if data.duplicated([names, *without]).sum() - repeats <= FEW_REPEATS * len(data):
            keys = without
    return [name for name in data if name in keys]


def _fills_a_table(data: pd.DataFrame, long: Long) -> bool:
    if not long.keys:
        return False
    rows = _numbered(data, long.keys)
    names = _full_names(data, long, rows)
    values = len(set(zip(rows.tolist(), names.tolist(), strict=True)))
    height = int(rows.max()) + 1
    has_few_repeats = values >= (1 - FEW_REPEATS) * len(data)
    is_dense = values > height * max(DENSE * names.nunique(), FEWEST_VALUES)
    return height >= FEWEST_ROWS and has_few_repeats and is_dense
