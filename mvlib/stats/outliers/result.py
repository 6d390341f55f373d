"""A verdict on every row, at one level α."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mvlib.digits import number, p_value
from mvlib.errors import DataError
from mvlib.notes import Note, in_group
from mvlib.stats._core import Result, frozen, largest
from mvlib.stats._core.validation import check_probability
from mvlib.stats.outliers import describe, periods
from mvlib.stats.outliers.causes import main_causes, reasons
from mvlib.stats.outliers.cells import RANGE
from mvlib.stats.outliers.limits import Null
from mvlib.stats.outliers.scores import Scores
from mvlib.typing import Data, Floats, Ints, Labelled, Mask

DEFAULT_ALPHA = 0.01
MOST_PRINTED = 20  # rows


@dataclass(frozen=True, eq=False, repr=False)
class Outliers(Result):
    """T² and a verdict for every row. Where a row has no verdict, its numbers are NaN and its flag is NA."""

    scores: Scores
    alpha: float
    fdr: bool = False
    _row_alpha: float | None = None
    """For some of a table's rows, the level that the whole table's false discovery rate set."""

    def __post_init__(self) -> None:
        check_probability(self.alpha, "alpha")

    def at(self, alpha: float, *, fdr: bool | None = None) -> Outliers:
        """The same fit, judged at another level.

        Parameters:
            alpha: The new level.
            fdr: Whether it is a false discovery rate. By default, it is one if the present level is.
        Returns:
            A new result, without refitting.

        >>> mv.outliers(mv.example("iris")).at(0.05).sentence()
        '9 of 150 rows flagged at α = 5%; about 8 expected by chance'
        """
        return Outliers(self.scores, alpha, self.fdr if fdr is None else fdr)

    def take(self, positions: Ints) -> Outliers:
        """The verdicts of some rows, by their positions."""
        return Outliers(self.scores.take(positions), self.alpha, self.fdr, self.row_alpha)

    @property
    def models(self) -> dict[Hashable, Any]:
        """The fit of each group."""
        return dict(self.scores.models)

    @property
    def model(self) -> Any:
        if len(self.scores.models) > 1:
            raise DataError("Each group has its own fit; take one from .models.")
        return next(iter(self.scores.models.values()))

    @cached_property
    def row_alpha(self) -> float:
        """The level at which each row is tested: `alpha`, or the one that holds the false discovery rate."""
        if not self.fdr:
            return self.alpha
        return self._row_alpha or self.scores.false_discoveries.level(self.alpha)

    @cached_property
    def null(self) -> Null:
        """The distribution of an ordinary row's T². Where rows follow several, it is the one with the highest limit."""
        return max(self.scores.nulls, key=lambda null: null.limit(self.row_alpha))

    @property
    def limit(self) -> float:
        """The limit on T² under `null`. `limits` gives each row's own."""
        return float(self.null.limit(self.row_alpha))

    @property
    def t2(self) -> Labelled:
        return self._per_row(self.scores.t2, "T²")

    @property
    def limits(self) -> Labelled:
        return self._per_row(np.where(np.isnan(self.scores.t2), np.nan, self.scores.limits(self.row_alpha)), "limit")

    @property
    def p_values(self) -> Labelled:
        return self._per_row(self.scores.p_values, "p-value")

    @property
    def flags(self) -> Labelled:
        """Whether each row exceeds its limit. It is pandas' boolean array, or a Series of one, so it can hold NA."""
        return self.scores.rows.series(
            pd.arrays.BooleanArray(self._exceeds.copy(), np.isnan(self.scores.t2)), "flagged"
        )

    @property
    def apart(self) -> Labelled:
        """Whether each row belongs to a separate group. Only `screen` looks for one."""
        return self._per_row(self.scores.apart, "apart")

    @property
    def leave_one_out(self) -> Labelled:
        """The T² of each row under the fit of all the others. It changes no verdict."""
        return self._per_row(self.scores.leave_one_out().t2, "leave-one-out T²")

    @property
    def notes(self) -> tuple[Note, ...]:
        fits = [(group, note) for group, model in self.models.items() for note in model.notes]
        on_fits = (in_group(group, note) for group, note in fits if note.kind != "incomplete rows")
        scores = self.scores
        return tuple(dict.fromkeys([*scores.rows.caveats, *scores.note_without_verdict(), *scores.notes, *on_fits]))

    def sentence(self) -> str:
        """The verdict in words, without the last full stop."""
        return self.scores.headline(self._count, self.alpha, self.fdr)

    def summary(self) -> str:
        """The verdict with all that qualifies it, as it is printed."""
        return " ".join(self.scores.summary(self._count, self.alpha, self.fdr))

    def contributions(self) -> Labelled:
        """Each column's share of each row's T², as a table like the data.

        References:
            Garthwaite & Koch (2016), Evaluating the contributions of individual variables to a quadratic form.

        >>> mv.outliers(mv.example("iris")).contributions().loc[132].round(1).tolist()
        [5.2, 4.1, 3.4, 0.4]
        """
        return self.scores.rows.frame(self.scores.contributions(), self.scores.rows.names)

    def explain(self, row: Hashable) -> pd.DataFrame:
        """One row's values, beside those that its other sound cells predict.

        Parameters:
            row: Its label, or its position if the data were an array.
        Returns:
            For each column: its `value`, the `expected` value with its `sd`, and its `contribution` to T².
        References:
            Mason, Tracy & Young (1995), Decomposition of T² for multivariate control chart interpretation.

        >>> mv.outliers(mv.example("iris")).explain(132).loc["sepal_width"].round(1).tolist()
        [3.8, 3.2, 0.3, 4.1]
        """
        one = self.take(self.scores.rows.positions([row])[:1])
        if not one.scores.judged:
            raise DataError(f"Row {row} has no verdict, so there is nothing to explain; choose another row.")
        cells = one.scores.cells()
        table = {
            "value": one.scores.rows.array()[0],
            "expected": cells.expected[0],
            "sd": (cells.high[0] - cells.low[0]) / (2 * RANGE),
            "contribution": one.scores.contributions()[0],
        }
        return pd.DataFrame(table, index=list(self.scores.rows.names)).dropna(subset="sd")

    def cells(self) -> Labelled:
        """Each cell's residual given the rest of its row, in conditional standard deviations; NaN where it is missing.

        It is predicted from the row's sound cells only, so that one wrong cell does not make the others look wrong.

        >>> data = mv.example("iris").data.iloc[:, :4]
        >>> data.loc[7, "sepal_width"] *= 10
        >>> (mv.screen(data).cells().loc[7].abs() > 4).tolist()
        [False, True, False, False]
        """
        return self.scores.rows.frame(self.scores.cells().residual, self.scores.rows.names)

    def causes(self) -> pd.DataFrame:
        """A DataFrame of each flagged row's main `column`, its `value`, and the range that the other columns predict.

        The range, `low` to `high`, is ± 2 standard deviations.
        """
        return main_causes(self.scores.take(np.flatnonzero(self._exceeds)))

    def reasons(self) -> pd.Series:
        """A Series of each flagged row's main cause, in words.

        >>> data = mv.example("iris").data.iloc[:50, :4]
        >>> data.loc[7, "sepal_width"] *= 1000
        >>> mv.screen(data).reasons()[7]
        'sepal_width is 3,400; the others run from 2.3 to 4.4'
        """
        flagged = self.scores.take(np.flatnonzero(self._exceeds))
        return pd.Series(reasons(flagged), flagged.rows.labels, dtype="str", name="reason")

    def periods(self) -> pd.DataFrame:
        """For rows in time order, a DataFrame of the runs of flagged rows. A gap of a few rows does not end a run.

        Each has the labels of its `start` and `end`, its count of `flagged` rows, and the column that is most to
        blame, as its `cause`.

        >>> days = mv.example("drift").data.drop(columns="date")
        >>> mv.outliers(days.loc[101:], reference=mv.fit(days.loc[:100])).periods()
           start  end  flagged          cause
        0    153  200       40  temperature_c
        """
        runs, labels = periods.runs(self._exceeds), self.scores.rows.labels
        causes = [self.scores.rows.names[shares.argmax()] for shares in periods.blame(self.scores, runs)]
        ends = [[labels[run[k]] for run in runs] for k in (0, -1)]
        return pd.DataFrame({"start": ends[0], "end": ends[1], "flagged": list(map(len, runs)), "cause": causes})

    def methods(self) -> str:
        """A paragraph for a paper: the estimator, transforms, limit, missing cells, failed checks and sources."""
        return describe.methods(self.scores, self.alpha, self.fdr)

    def to_frame(self) -> pd.DataFrame:
        """A DataFrame of every row's T², limit, p-value and flag, and the main cause of each flagged row."""
        rows, flagged = self.scores.rows, np.flatnonzero(self._exceeds)
        cause = np.full(rows.shape[0], -1)
        cause[flagged] = self.take(flagged).scores.contributions().argmax(axis=1)
        table = {"T²": self.t2, "limit": self.limits, "p-value": self.p_values, "flagged": self.flags}
        return pd.DataFrame(table | {"main cause": pd.Categorical.from_codes(cause, list(rows.names))}, rows.labels)

    @cached_property
    def _exceeds(self) -> Mask:
        return frozen(self.scores.t2 > self.scores.limits(self.row_alpha))

    def _per_row(self, values: Floats | Mask, name: str) -> Labelled:
        return self.scores.rows.series(values, name, copy=True)

    @property
    def _count(self) -> int:
        return int(np.count_nonzero(self._exceeds))

    def _summary(self) -> tuple[str, pd.DataFrame]:
        flagged = np.flatnonzero(self._exceeds)
        worst = self.scores.take(flagged[largest(self.scores.t2[flagged], MOST_PRINTED)])
        table = {
            self.scores.noun: list(map(number, worst.t2)),
            "p-value": list(map(p_value, worst.p_values)),
            "main cause": reasons(worst),
        }
        sentences = [self.summary(), *self.notes]
        if len(flagged) > MOST_PRINTED:
            sentences.append(f"The {MOST_PRINTED} worst rows follow; .to_frame() has them all.")
        return " ".join(sentences), pd.DataFrame(table, worst.rows.labels)


class Judge(ABC):
    """Something fitted earlier that can judge new rows by itself."""

    @abstractmethod
    def judge(self, data: Data, *, alpha: float | None = None, fdr: bool | None = None) -> Outliers: ...


def is_flagged(result: Outliers) -> Mask:
    """`result.flags` as a plain mask, for charts: False where a row has no verdict."""
    return result._exceeds


def checked_level(alpha: float | None, fdr: bool | None) -> tuple[float, bool]:
    """The level that a caller asked for, checked before any work is done."""
    alpha = DEFAULT_ALPHA if alpha is None else alpha
    check_probability(alpha, "alpha")
    return alpha, bool(fdr)
