"""What plain and partial correlations share: a matrix, and its pairs with their intervals."""

from abc import abstractmethod
from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mvlib.notes import Note
from mvlib.stats._core import Result, Rows, frozen, matrix
from mvlib.stats.correlation import inference
from mvlib.stats.correlation.blocks import Arrangement
from mvlib.typing import Floats, Ints, Labelled, Names

MOST_PRINTED = 10  # pairs


class PairMatrix(Result):
    """A correlation for each pair of columns."""

    rows: Rows

    @property
    @abstractmethod
    def r(self) -> Floats:
        """`matrix` as an array."""

    @property
    @abstractmethod
    def counts(self) -> Ints:
        """`n` as an array."""

    @property
    @abstractmethod
    def arrangement(self) -> Arrangement:
        """`order` and `blocks`, by position."""

    @property
    @abstractmethod
    def notes(self) -> tuple[Note, ...]: ...

    @abstractmethod
    def sentence(self) -> str:
        """The main finding in words, without the last full stop."""

    @abstractmethod
    def summary(self) -> str:
        """The finding with all that qualifies it, as it is printed."""

    @abstractmethod
    def interval(self, i: Any, j: Any) -> tuple[Floats, Floats]:
        """The 95% interval of the columns at these positions, which may be arrays."""

    @abstractmethod
    def _p_values(self, i: Ints, j: Ints) -> Floats: ...

    @abstractmethod
    def _doubts(self, i: Ints, j: Ints) -> dict[str, Any]:
        """The columns of `pairs` that follow the p-value."""

    @property
    def names(self) -> Names:
        return self.rows.names

    @property
    def matrix(self) -> Labelled:
        """By column, in the table's order. It is NaN where a correlation is not defined."""
        return self._square(self.r)

    @property
    def n(self) -> Labelled:
        """How many rows have both values of each pair."""
        return self._square(self.counts)

    @property
    def order(self) -> list[Hashable]:
        """The columns in the order of the map."""
        return [self.names[j] for j in self.arrangement.order]

    @property
    def blocks(self) -> list[list[Hashable]]:
        """Lists of the columns that move together, in the order of the map. A column may be in none."""
        order = self.order
        return [[order[k] for k in places] for places in self.arrangement.blocks]

    @cached_property
    def leaders(self) -> list[list[Hashable]]:
        """The `blocks`, each with its most typical columns first: those most correlated with the rest of it."""
        found = []
        for places in self.arrangement.blocks:
            columns = np.sort(self.arrangement.order[places])
            strength = np.nansum(np.abs(self.r[np.ix_(columns, columns)]), axis=1)
            found.append([self.names[j] for j in columns[np.argsort(-strength, kind="stable")]])
        return found

    @cached_property
    def ranking(self) -> tuple[Ints, Ints]:
        """The positions of each pair's two columns, strongest first. Pairs without a correlation come last."""
        first, second = np.triu_indices(len(self.r), 1)
        order = np.argsort(-np.abs(self.r[first, second]), kind="stable")
        return frozen((first[order], second[order]))

    def pairs(self) -> pd.DataFrame:
        """A DataFrame of every pair, strongest first.

        It has the columns `a` and `b`; their `r` and `n`; the 95% interval, `low` to `high`; and the `p_value`.
        If r rests on a few rows, `rows` lists them and `r_without` is the correlation of the others.

        >>> mv.correlations(mv.example("iris")).pairs().loc[0, ["a", "b"]].tolist()
        ['petal_length', 'petal_width']
        """
        i, j = self.ranking
        low, high = self.interval(i, j)
        names = pd.Index(self.names, tupleize_cols=False)
        table = {"a": names[i], "b": names[j], "r": self.r[i, j], "n": self.counts[i, j], "low": low, "high": high}
        return pd.DataFrame(table | {"p_value": self._p_values(i, j)} | self._doubts(i, j))

    def _discoveries(self) -> Any:
        """A square mask of the pairs that survive the false discovery rate."""
        i, j = self.ranking
        found = np.zeros(self.r.shape, bool)
        found[i, j] = found[j, i] = inference.discoveries(self._p_values(i, j))
        return frozen(found)

    def _square(self, values: Any) -> Labelled:
        names = self.rows.columns if self.rows.labelled else None
        return matrix(values, names, names)

    def _summary(self) -> tuple[str, pd.DataFrame]:
        table = self.pairs().head(MOST_PRINTED)[["a", "b", "r", "n", "low", "high"]]
        return " ".join([self.summary(), *self.notes]), table.round(2)
