"""The data on show: a table or a generated sample, and the user's choice of its columns."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

import mvlib as mv
from covariance_explorer.shell.budget import turn
from covariance_explorer.shell.memo import memo
from mvlib.data.generate import variable_names
from mvlib.data.limits import check_variables
from mvlib.data.transform import log_name, unlogged_name
from mvlib.notes import listing
from mvlib.plot.cloud import Cloud
from mvlib.stats import Rows, finite, stacked
from mvlib.stats.time_order import follow_one_another
from mvlib.typing import Floats, Ints, Mask

NONE = "(none)"
MOST_LIKELY_LEVELS = 3


class Dataset:
    """Every row of the chosen variables. Row number k is at position k − 1, and a missing cell is NaN."""

    def __init__(
        self,
        title: str,
        source: mv.Table | mv.Recipe,
        variables: Sequence[str] = (),
        log: Sequence[str] = (),
        label: str = "",
        group: str = "",
    ) -> None:
        self.title, self._source, self._label, self._group = title, source, label, group
        if isinstance(source, mv.Recipe):
            self.recipe: mv.Recipe | None = source
            with turn(8 * source.n * source.p):
                self._sample = source.draw()[0]
            self.n, numeric = source.n, variable_names(self._sample.shape[1])
            default = numeric
        else:
            self.recipe, self.n, numeric, default = None, len(source.data), source.numeric, source.variables
        chosen = [name for name in numeric if name in variables] or default
        self.variables = [name for name in chosen if name != label]
        self.logged = [name for name in self.variables if name in log]
        self.names = [log_name(name) if name in log else name for name in self.variables]
        self.size = 8 * self.n * len(self.names)

    @cached_property
    def table(self) -> mv.Table:
        """A drag makes dozens of samples a second, so a sample's table is built only when it is needed."""
        return (
            self._source
            if isinstance(self._source, mv.Table)
            else mv.Table.from_frame(self._source.to_frame(), missing_codes=[])
        )

    @cached_property
    def label(self) -> str | None:
        if self._label == NONE or (self.recipe and not self._label):
            return None
        return self._label if self._label in self.table.data else self.table.label

    @cached_property
    def group(self) -> str | None:
        if self._group == NONE or (self.recipe and not self.recipe.outlier_share):
            return None
        if self._group in self.table.categories:
            return self._group
        return next((name for name in self.table.categories if name not in self.table.numeric), None)

    @cached_property
    def likely_group(self) -> str | None:
        """The group column; or, unless the user chose none, a column of numbers that has only two or three values."""
        if self.group or self.recipe or self._group == NONE:
            return self.group
        levels = {name: self.table.analysed[name].nunique() for name in self.table.categories}
        return min(
            (name for name in levels if levels[name] <= MOST_LIKELY_LEVELS), key=levels.__getitem__, default=None
        )

    @cached_property
    def shifts(self) -> pd.DataFrame:
        """Lasting steps in the variables. Generated rows have none."""
        return mv.level_shifts(np.zeros((1, 1)) if self.recipe else replace(self.table, variables=self.variables))

    @cached_property
    def in_time_order(self) -> bool:
        return not self.recipe and (self.dates is not None or len(self.shifts) > 0 or follow_one_another(self.rows))

    @property
    def dates(self) -> pd.Series | None:
        return None if self.recipe or not self.table.date else self.table.analysed[self.table.date]

    @cached_property
    def name_column(self) -> pd.Series | None:
        return self.table.analysed[self.label] if self.label else None if self._label == NONE else self.dates

    @property
    @memo
    def rows(self) -> Rows:
        """With names for messages, but not labelled: arrays are much quicker to make than pandas objects."""
        if not self.variables:
            raise mv.DataError(
                "This table has no numeric column. If it should, change how it is read on the Data page. "
                "Columns of text can be compared under Dependence, Cross coefficients."
            )
        check_variables(len(self.variables))
        if self.recipe and not self.logged and len(self.names) == self._sample.shape[1]:
            values = self._sample
        else:
            frame = mv.log_columns(self.table.analysed[self.variables], self.logged)
            values = stacked([column.to_numpy(float) for _, column in frame.items()])
            values = finite(values) if np.isinf(values).any() else values
        return Rows(values, tuple(self.names), pd.RangeIndex(1, self.n + 1))

    @property
    def values(self) -> Floats:
        return self.rows.source

    @cached_property
    def gappy(self) -> Mask:
        """Which columns have missing cells."""
        return np.zeros(len(self.names), bool) if self.recipe else np.isnan(self.values.sum(axis=0))

    @property
    @memo
    def classical(self) -> mv.Outliers:
        return mv.outliers(self.rows)

    @property
    @memo
    def model(self) -> mv.Gaussian:
        try:
            return self.classical.model
        except mv.DataError:  # too few rows for T² may still be enough for a covariance
            return mv.fit(self.rows)

    def _model_of(self, columns: tuple[int, ...]) -> mv.Gaussian:
        """The fit of some columns, on every row that is complete in them."""
        if self.gappy.any():
            return mv.fit(self.rows.select(columns))
        return self.model if columns == tuple(range(len(self.names))) else self.model.marginal(columns)

    model_of = memo(_model_of, keep=4)

    @cached_property
    def t2(self) -> Floats | None:
        try:
            return self.classical.t2
        except mv.LimitError:  # there may be room next time
            raise
        except mv.DataError:
            return None

    @property
    def worst(self) -> Ints:
        """The positions of the rows of highest T²."""
        return np.zeros(0, np.intp) if self.t2 is None else self.classical.scores.worst

    def cloud(self, selected: tuple[int, ...] = (), scores: Floats | None = None) -> Cloud:
        """The rows to draw: a sample, those with the highest `scores` (by default T²), and the `selected` ones."""
        return self._cloud(selected, self.t2 if scores is None else scores)

    def _sampled(self, selected: tuple[int, ...], scores: Floats | None) -> Cloud:
        also, namer = self.positions(selected)[:1000], self.name_rows if self.label else None
        cloud = Cloud.drawn(self.values, self.names, scores, np.arange(1, self.n + 1), namer, also)
        return cloud.marked(selected=selected)

    _cloud = memo(_sampled, keep=2)  # one view can draw both the classical cloud and a verdict's

    def positions(self, rows: Collection[int]) -> Ints:
        """The positions of those row numbers that exist."""
        return np.array([row - 1 for row in rows if row <= self.n], dtype=np.intp)

    def name_rows(self, at: Ints) -> list[str]:
        """Each row's label or else its date, with its number."""
        labels = [""] * len(at) if self.name_column is None else self.name_column.iloc[at].astype("str").fillna("")
        return [f"{label} (row {k + 1})" if label else f"row {k + 1}" for label, k in zip(labels, at, strict=True)]

    @memo
    def notes(self, columns: tuple[int, ...] | None, on_table: bool) -> list[mv.Note]:
        """What a view leaves out, if it needs a number in each of `columns` (None for all of them)."""
        found: list[mv.Note] = []
        with suppress(mv.DataError):
            found += (self.model if columns is None else self.model_of(columns)).notes if columns != () else ()
        if columns and len(columns) < len(self.names):  # the row may still have a verdict, or be in other charts
            names = listing(self.names[j] for j in columns)
            found = [mv.Note(f"For {names}: {note}") if note.kind == "incomplete rows" else note for note in found]
        if columns is None and on_table:
            with suppress(mv.DataError):  # the view says why it has no rows
                found = [*self._columns_with_most_blanks(), *found]
        if on_table:
            found += [note for note in self.table.notes_on(self.variables) if note.kind != "incomplete rows"]
        return list(dict.fromkeys(found))

    def _columns_with_most_blanks(self) -> list[mv.Note]:
        """A note on them, if they cost most of the rows."""
        if not self.gappy.any() or 2 * np.count_nonzero(self.rows.complete()) >= self.n:
            return []
        blanks = np.isnan(self.values).sum(axis=0)
        names = listing(self.names[j] for j in np.argsort(-blanks, kind="stable") if 2 * blanks[j] >= blanks.max())
        return [mv.Note(f"This view needs complete rows, and most blanks are in {names}. Leave those out to use more.")]


class NewRows(Dataset):
    """A second table, in the columns of a baseline."""

    def __init__(self, title: str, table: mv.Table, baseline: mv.Baseline) -> None:
        table = _with_empty_as_numbers(table.with_codes(baseline.codes))
        super().__init__(title, table, group=NONE if baseline.group is None else str(baseline.group))
        if baseline.group is not None and baseline.group not in table.data:
            raise mv.DataError(f"There is no column named {baseline.group}, by which the baseline is grouped. Add it.")
        rows, self.cell_notes = baseline.rows_of(table.analysed if baseline.columns else table)
        self.names, self.group = (
            [str(name) for name in rows.names],
            None if baseline.group is None else str(baseline.group),
        )
        self.variables = [name if name in table.data else unlogged_name(name) for name in self.names]
        self.logged = [name for name in self.variables if name not in self.names]
        self._rows = Rows(finite(rows.array()), tuple(self.names), pd.RangeIndex(1, self.n + 1))

    @property
    def rows(self) -> Rows:
        return self._rows


def _with_empty_as_numbers(table: mv.Table) -> mv.Table:
    """A column without any cell is read as text, but here it may stand for a variable of the baseline."""
    empty = [name for name in table.data if name not in table.numeric and table.data[name].isna().all()]
    return replace(table, data=table.data.assign(**dict.fromkeys(empty, np.nan))) if empty else table
