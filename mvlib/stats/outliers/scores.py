"""The part of a verdict that does not depend on α: each row's T², model and null distribution.

Each kind of fit has a subclass, which scores new rows, gives their cells and describes itself.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import numpy as np

from mvlib.notes import Note
from mvlib.stats._core import Rows, frozen, largest
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.outliers.cells import Cells
from mvlib.stats.outliers.limits import BenjaminiHochberg, Null
from mvlib.typing import Floats, Ints, Mask

Method = Literal["classical", "robust", "screened"]
MOST_WORST = 30


@dataclass(frozen=True, eq=False, kw_only=True)
class Scores(ABC):
    method: ClassVar[Method]
    """Its name in links and in saved baselines."""
    title: ClassVar[str]
    """The heading over its scores."""
    noun: ClassVar[str]
    """What a score is called within a sentence."""
    definition: ClassVar[str]
    """A sentence on how its score relates to Hotelling's T², if it is not just that."""
    assumes_gaussian: ClassVar[bool]
    far_too_many: ClassVar[float]
    """The multiple of α from which the share of flagged rows casts doubt on the fit."""
    per_row: ClassVar[tuple[str, ...]] = ("t2", "fit_index", "null_index", "fitted", "left_out")

    rows: Rows
    t2: Floats
    """NaN where a row has no verdict, and infinite where it breaks an exact relation of its fit."""
    models: dict[Hashable, Any]
    """The fit of each group; without groups, one fit under the key None."""
    fit_index: Ints
    """Which of `models` judged each row."""
    nulls: tuple[Null, ...]
    null_index: Ints
    fitted: Mask
    """The rows that took part in the fit that judged them."""
    left_out: Mask
    """The rows that the caller kept out of the fit."""
    notes: tuple[Note, ...] = ()
    group_column: Hashable = None
    against_baseline: bool = False
    codes: Mapping[Hashable, Sequence[float]] = field(default_factory=dict)
    """By column, the numbers that were taken as missing. A baseline keeps them."""

    def __post_init__(self) -> None:
        frozen(self.t2)

    @classmethod
    @abstractmethod
    def of_new_rows(cls, models: Mapping[Hashable, Any], rows: Rows, places: Mapping[Hashable, Ints]) -> Self:
        """The scores of rows that took no part in the fit. `places` has the positions that each model judges."""

    @abstractmethod
    def with_own(self, at: Ints, own: Self) -> Self:
        """These scores of new rows, but with the baseline's `own` at the positions of its rows."""

    @abstractmethod
    def cells(self) -> Cells: ...

    @abstractmethod
    def contributions(self) -> Floats:
        """Each cell's share of its row's T²."""

    @abstractmethod
    def band(self, column: int, reach: float) -> tuple[float, float]:
        """The values of a column within `reach` standard deviations of any of the fit's centres."""

    @abstractmethod
    def space_of(self, row: int, values: Floats) -> tuple[Gaussian, Floats]:
        """The Gaussian by which the row at this position was measured, and rows of `values` in its coordinates."""

    @abstractmethod
    def headline(self, flagged: int, alpha: float, fdr: bool) -> str:
        """The verdict in words, without the last full stop."""

    @abstractmethod
    def summary(self, flagged: int, alpha: float, fdr: bool) -> list[str]:
        """The sentences of a printed verdict."""

    @abstractmethod
    def how(self) -> str:
        """One sentence on what the fit did for these rows."""

    @abstractmethod
    def method_sentences(self) -> list[str]:
        """Its part of a methods paragraph."""

    def doubts(self) -> list[str]:
        """A sentence on each of its assumptions that the rows plainly break."""
        return []

    def findings(self) -> list[str]:
        """A sentence on each thing that the fit found beyond its flags, and that the headline leaves out."""
        return []

    def columns_named(self) -> list[Hashable]:
        """The columns that the headline and the findings name."""
        return []

    def note_without_verdict(self) -> tuple[Note, ...]:
        """The rows that the fit could not use, unless `notes` names them."""
        return ()

    def gross_ranges(self) -> tuple[Floats, Floats]:
        """For each gross cell, the lowest and the highest sound value of its column; NaN for any other cell."""
        return np.full(self.rows.shape, np.nan), np.full(self.rows.shape, np.nan)

    @cached_property
    def gross(self) -> Mask:
        """The rows that have a gross value. Only a screen looks for them."""
        return frozen(np.zeros(len(self.t2), bool))

    @cached_property
    def apart(self) -> Mask:
        """The rows of separate groups. Only a screen looks for them."""
        return frozen(np.zeros(len(self.t2), bool))

    @cached_property
    def has_separate_group(self) -> bool:
        return bool(self.apart.any())

    def peers(self, row: int, among: Ints) -> Mask:
        """Which of the rows `among` were judged by the same fit as the one at this position."""
        return (self.fit_index[among] == self.fit_index[row]) & ~np.isnan(self.t2[among])

    def group_of(self, row: int) -> Hashable:
        """The group within which the row at this position was judged, or None."""
        return list(self.models)[self.fit_index[row]]

    @cached_property
    def judged(self) -> int:
        """The number of rows that have a verdict."""
        return int(np.count_nonzero(~np.isnan(self.t2)))

    @cached_property
    def complete(self) -> Mask:
        return self.rows.complete()

    @property
    def judged_with_blanks(self) -> int:
        return int(np.count_nonzero(~self.complete & ~np.isnan(self.t2)))

    @cached_property
    def worst(self) -> Ints:
        """The positions of the rows of highest T², highest first."""
        at = largest(self.t2, MOST_WORST)
        return frozen(at[~np.isnan(self.t2[at])])

    @cached_property
    def p_values(self) -> Floats:
        result = np.empty(len(self.t2))
        for null, mine in self._by_null():
            result[mine] = null.p_value(self.t2[mine])
        return frozen(result)

    @cached_property
    def false_discoveries(self) -> BenjaminiHochberg:
        return BenjaminiHochberg(self.p_values)

    def limits(self, alpha: float) -> Floats:
        """Each row's limit, or just one if all rows share it."""
        limits = np.array([null.limit(alpha) for null in self.nulls])
        return limits if len(limits) == 1 else limits[self.null_index]

    def by_fit(self) -> Iterator[tuple[Any, Mask]]:
        """Each model, with the rows that it judged."""
        for k, model in enumerate(self.models.values()):
            mine = (self.fit_index == k) & ~np.isnan(self.t2)
            if mine.any():
                yield model, mine

    def take(self, at: Ints) -> Self:
        per_row: dict[str, Any] = {name: getattr(self, name)[at] for name in self.per_row}
        return replace(self, rows=replace(self.rows.take(at), index=self.rows.labels[at]), **per_row)

    def leave_one_out(self) -> Self:
        """The same p-values, with each fitted row's T² taken under the fit of all the others."""
        t2 = np.empty(len(self.t2))
        nulls = []
        for null, mine in self._by_null():
            t2[mine], without = null.leave_one_out(self.t2[mine])
            nulls.append(without)
        return replace(self, t2=t2, nulls=tuple(nulls))

    def _overlaid(self, at: Ints, own: Self) -> Self:
        """With the values of `own` for the rows at these positions."""
        per_row: dict[str, Any] = {name: np.array(getattr(self, name)) for name in self.per_row}
        for name, values in per_row.items():
            values[at] = getattr(own, name)
        return replace(self, **per_row)

    def _by_null(self) -> Iterator[tuple[Null, Mask | slice]]:
        for k, null in enumerate(self.nulls):
            yield null, slice(None) if len(self.nulls) == 1 else self.null_index == k
