"""A verdict's model, frozen so that later rows are judged as its own were."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from mvlib import notes
from mvlib.errors import DataError
from mvlib.notes import Note, listing
from mvlib.stats._core import Result, Rows, points
from mvlib.stats.covariance.mcd.estimator import RobustGaussian
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.outliers.result import DEFAULT_ALPHA, Judge, Outliers
from mvlib.stats.outliers.scores import Method, Scores
from mvlib.stats.outliers.screening.model import ScreenModel
from mvlib.stats.outliers.screening.scores import ScreenScores
from mvlib.stats.outliers.textbook import ClassicalScores, RobustScores
from mvlib.typing import Data, Ints, Names

KINDS: dict[str, type[Scores]] = {kind.method: kind for kind in (ClassicalScores, RobustScores, ScreenScores)}


@dataclass(frozen=True, eq=False, repr=False)
class Baseline(Result, Judge):
    """A classical, robust or screened fit, pooled or by group, with its level. Make one with `Baseline.of`."""

    method: Method
    models: Mapping[Hashable, Any]
    """The fit of each group; without groups, one under the key None."""
    group: Hashable = None
    """The name of the column of groups."""
    alpha: float = DEFAULT_ALPHA
    fdr: bool = False
    codes: Mapping[Hashable, Sequence[float]] = field(default_factory=dict)
    """By column, the numbers that stand for missing."""
    reading: Mapping[str, Any] = field(default_factory=dict)
    """The options of `read_table` with which its file was read."""

    @classmethod
    def of(cls, source: Any, **fields: Any) -> Baseline:
        """The baseline of a verdict, or of a single model.

        >>> iris = mv.example("iris").data
        >>> old, new = iris[::2], iris[1::2]
        >>> baseline = Baseline.of(mv.outliers(old.iloc[:, :4], groups=old["species"]))
        >>> baseline.group, int(baseline.judge(new).flags.sum())
        ('species', 3)
        """
        if isinstance(source, Baseline):
            return replace(source, **fields)
        if not isinstance(source, Outliers):
            return cls(_kind_of(source).method, {None: getattr(source, "for_new_rows", source)}, **fields)
        scores = source.scores
        if scores.group_column is None and set(scores.models) != {None}:
            raise DataError("New rows need the name of their column of groups. Give `groups` as a named Series.")
        models = {group: getattr(model, "for_new_rows", model) for group, model in scores.models.items()}
        codes = {name: found for name, found in scores.codes.items() if name in scores.rows.names}
        return replace(cls(scores.method, models, scores.group_column, source.alpha, source.fdr, codes), **fields)

    @property
    def model(self) -> Any:
        if len(self.models) > 1:
            raise DataError("Each group has its own fit; take one from .models.")
        return self._first

    @property
    def columns(self) -> Names | None:
        return self._first.columns

    @property
    def n(self) -> int:
        """The number of rows fitted."""
        if None in self.models:  # that fit has the rows of every group
            return self.models[None].n or 0
        return sum(model.n for model in self.models.values())

    @property
    def _first(self) -> Any:
        return next(iter(self.models.values()))

    def judge(self, data: Data, *, alpha: float | None = None, fdr: bool | None = None) -> Outliers:
        """Judge new rows. A row with blanks is judged by its other cells.

        Parameters:
            data: A table. Columns are matched by name, and the logarithm of x is taken where the baseline has log(x).
            alpha, fdr: By default, those of the baseline.
        Returns:
            An `Outliers` result. A row that breaks a constant or an exact relation of the baseline has infinite T².
        """
        frame: Any = getattr(data, "analysed", data)
        rows, found = self.rows_of(frame)
        if self.group is not None and self.group not in getattr(frame, "columns", ()):
            raise DataError(
                f"The new data have no column named {self.group}, by which the baseline is grouped. Add it."
            )
        scores = self.measure(rows.detached(data), None if self.group is None else frame[self.group])
        # Which columns the table would choose does not matter here.
        caveats = [note for note in getattr(data, "caveats", ()) if note.kind in ("choice", "bad cells")]
        scores = replace(scores, notes=(*caveats, *found, *scores.notes))
        return Outliers(scores, self.alpha if alpha is None else alpha, self.fdr if fdr is None else fdr)

    def measure(self, rows: Rows, groups: pd.Series | None, own: tuple[Ints, Scores] | None = None) -> Scores:
        """`own` has the positions and scores of the rows that the baseline was made from, which keep their verdict."""
        places, found = self._members(rows, groups)
        scores = KINDS[self.method].of_new_rows(self.models, rows, places)
        found += [*scores.notes, *self._empty_columns(rows)]
        scores = replace(scores, notes=tuple(found), group_column=self.group, against_baseline=True, codes=self.codes)
        return scores.with_own(*own) if own else scores

    def rows_of(self, frame: Data) -> tuple[Rows, list[Note]]:
        """The baseline's columns of a table, and notes on cells that had to become blank."""
        found: list[Note] = []
        if self.columns and isinstance(frame, pd.DataFrame):
            frame = frame.copy(deep=False)
            for name in frame.columns:
                if frame[name].dtype.kind not in "fiub" and frame[name].isna().all():
                    frame[name] = np.nan
                if name in self.codes:
                    frame[name] = frame[name].mask(frame[name].isin(self.codes[name]))
                if (
                    (logged := f"log({name})") in self.columns
                    and logged not in frame
                    and frame[name].dtype.kind in "fiu"
                ):
                    found += [notes.no_logarithm(name, bad)] if len(bad := frame.index[frame[name] <= 0]) else []
                    frame[logged] = np.log(frame[name].where(frame[name] > 0))
        return points(frame, self.columns, self._first.p)[0], found

    def _members(self, rows: Rows, groups: pd.Series | None) -> tuple[dict[Hashable, Ints], list[Note]]:
        """The positions of the rows that each model judges."""
        if groups is None:
            return {None: np.arange(rows.shape[0])}, []
        codes, labels = pd.factorize(groups)
        keys = {_key(group): k for k, group in enumerate(self.models)}
        pooled = keys.get(_key(None), -1)
        fit = np.array([*(keys.get(_key(label), pooled) for label in labels), pooled])[codes]
        unknown = [label for label in labels if _key(label) not in keys]
        found = [notes.group_not_in_baseline(rows.labels[fit < 0], unknown)] if (fit < 0).any() else []
        return {group: np.flatnonzero(fit == k) for k, group in enumerate(self.models)}, found

    @staticmethod
    def _empty_columns(rows: Rows) -> tuple[Note, ...]:
        blank_at_first = np.flatnonzero(~np.isfinite(rows.take(slice(1)).array()).any(axis=0)).tolist()
        empty = [rows.names[j] for j in blank_at_first if not np.isfinite(rows.column(j)).any()]
        return (notes.empty_in_new_rows(empty),) if empty else ()

    def _summary(self) -> tuple[str, pd.DataFrame]:
        within = "" if self.group is None else f", within {self.group}"
        text = f"{self.method.title()} baseline of {self.n:,} rows of {listing(self._first.names)}{within}"
        return f"{text}, at α = {100 * self.alpha:.3g}%.", pd.DataFrame()


def _kind_of(model: Gaussian | ScreenModel) -> type[Scores]:
    if isinstance(model, ScreenModel):
        return ScreenScores
    return RobustScores if isinstance(model, RobustGaussian) else ClassicalScores


def _key(group: Hashable) -> tuple[bool, str]:
    """A group is the same whether a file has it as 2, 2.0 or "2"."""
    return group is None, str(group).removesuffix(".0")
