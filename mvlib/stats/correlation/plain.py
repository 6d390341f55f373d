"""Pearson's and Spearman's correlations, with their blocks and what could mislead in them."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mvlib import notes
from mvlib.errors import DataError
from mvlib.notes import Note
from mvlib.stats._core import Rows, frozen
from mvlib.stats.correlation import inference, words
from mvlib.stats.correlation.blocks import Arrangement, arrange
from mvlib.stats.correlation.fragile import Fragile, find_fragile
from mvlib.stats.correlation.groups import Grouping
from mvlib.stats.correlation.pairs import PairMatrix
from mvlib.stats.correlation.pairwise import FEWEST_ROWS, Moments, moments
from mvlib.stats.gaussian import Gaussian
from mvlib.typing import Floats, Ints, Mask


@dataclass(frozen=True, eq=False, repr=False)
class Correlations(PairMatrix):
    """Each pair's correlation, from every row that has both values."""

    rows: Rows
    ranks: Rows | None
    """For Spearman's correlations, the rows as ranks."""
    moments: Moments
    grouping: Grouping | None

    @property
    def r(self) -> Floats:
        return frozen(self.moments.r)

    @cached_property
    def counts(self) -> Ints:
        return frozen(self.moments.count.astype(np.intp))

    @cached_property
    def arrangement(self) -> Arrangement:
        return arrange(self.r, self.moments.freedom)

    @cached_property
    def correlated(self) -> Mask:
        """Which correlations are surely not zero, at a false discovery rate of 5%."""
        return self._discoveries()

    @cached_property
    def fragile(self) -> dict[tuple[int, int], Fragile]:
        """By the positions of two columns, the correlations that rest on a few rows, the most changed first."""
        found = {} if self.ranks else find_fragile(self.rows, self.r)
        return dict(sorted(found.items(), key=lambda item: -abs(np.nan_to_num(item[1].r_without) - self.r[item[0]])))

    @cached_property
    def changed(self) -> dict[tuple[int, int], float]:
        """The same for correlations that change within groups, with the value there. No `fragile` pair is in it."""
        if self.grouping is None:
            return {}
        first, second = np.triu_indices(len(self.r), 1)
        split = self.grouping.split
        at = np.flatnonzero(self.grouping.changes)
        at = at[np.argsort(-np.abs(split.r_within - split.overall)[at], kind="stable")]
        found = {(int(first[k]), int(second[k])): float(split.r_within[k]) for k in at}
        return {pair: r for pair, r in found.items() if pair not in self.fragile}

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        counts = self.counts.diagonal()
        undefined = np.isnan(self.r.diagonal())
        found = list(self.rows.caveats)
        if constant := self._named(undefined & (counts >= FEWEST_ROWS)):
            found.append(notes.constant(constant))
        if empty := self._named(counts < FEWEST_ROWS):
            found.append(notes.almost_empty(empty))
        used = self.counts[~np.isnan(self.r)]
        if used.min() < self.rows.shape[0]:
            found.append(Note(words.rows_used(int(used.min()), int(used.max()), self.rows.shape[0])))
        return tuple(found)

    def interval(self, i: Any, j: Any) -> tuple[Floats, Floats]:
        inflation = inference.RANK_INFLATION if self.ranks else 1
        return inference.interval(self.r[i, j], self.moments.freedom[i, j], inflation)

    def sentence(self) -> str:
        if self.fragile and not self.blocks:  # the far rows may hide whatever there is
            return self.doubt(*next(iter(self.fragile))).removesuffix(".")
        i, j = (int(column[0]) for column in self.ranking)
        strongest = self.names[i], self.names[j], self.r[i, j]
        return words.together(self.leaders, len(self.names), *strongest, sure=bool(self.correlated.any()))

    def summary(self) -> str:
        sentences = [f"{self.sentence()}."]
        if self.fragile:
            sentences += [words.resting(len(self.fragile)), self.doubt(*next(iter(self.fragile)))]
        if self.changed:
            sentences += [self.count_changed(), self.change(*next(iter(self.changed)))]
        return " ".join(dict.fromkeys(sentences))

    def count_changed(self) -> str:
        """The sentence on how many pairs are `changed`."""
        return words.changing(len(self.changed), self.grouping.name if self.grouping else None)

    def doubt(self, i: int, j: int) -> str:
        """The sentence for a `fragile` pair."""
        fragile = self.fragile[i, j]
        rows = self.rows.labels[np.sort(fragile.positions)]
        return words.without_rows(self.names[i], self.names[j], self.r[i, j], fragile.r_without, rows)

    def change(self, i: int, j: int) -> str:
        """The sentence for a `changed` pair."""
        return words.within_groups(self.names[i], self.names[j], self.r[i, j], self.changed[i, j])

    def model(self, i: int, j: int) -> Gaussian | None:
        """The fit of the columns at two positions, on the rows that have both. None if they have no correlation."""
        return _fit_of_pair(self.moments, i, j)

    def model_without(self, i: int, j: int) -> Gaussian | None:
        """The same for a `fragile` pair, without its rows."""
        values = np.column_stack([self.rows.column(i), self.rows.column(j)])
        values[self.fragile[min(i, j), max(i, j)].positions] = np.nan
        return _fit_of_pair(moments(Rows(values)), 0, 1)

    def model_within(self, i: int, j: int) -> Gaussian | None:
        """The same, pooled within the groups."""
        return None if self.grouping is None else _fit_of_pair(self.grouping.split.within, i, j)

    def differences(self) -> pd.DataFrame:
        """A DataFrame of the pairs that the `groups` matter to: reversals first, and then the largest differences.

        Each pair has its `r` over all rows and `r_within` groups; the group that is most surely `lowest` with its
        `r_lowest`, and the same for the `highest`; and the `p_value` of their all being equal. It is listed if its
        correlation `differs` between groups, `changes` when they are pooled, or even `reverses` its sign.

        >>> penguins = mv.example("penguins")
        >>> found = mv.correlations(penguins, groups=penguins.data["species"]).differences()
        >>> found.loc[0, ["a", "b"]].tolist(), found["reverses"].tolist()[:3]
        (['bill_depth_mm', 'body_mass_g'], [True, True, True])
        """
        if self.grouping is None:
            raise DataError("There are no groups to compare; give `groups`, with one label a row.")
        grouping, split = self.grouping, self.grouping.split
        first, second = np.triu_indices(len(self.r), 1)
        changes = np.array([pair in self.changed for pair in zip(first.tolist(), second.tolist(), strict=True)])
        reverses = changes & grouping.reverses
        only_differs = grouping.differs & ~reverses
        size = np.where(only_differs, split.spread, np.abs(split.r_within - split.overall))
        at = np.flatnonzero(grouping.differs | changes)
        at = at[np.lexsort([-size[at], ~only_differs[at], ~reverses[at]])]
        i, j = first[at], second[at]
        names = pd.Index(self.names, tupleize_cols=False)
        labels = pd.Index(grouping.labels, tupleize_cols=False)
        table = {"a": names[i], "b": names[j], "r": self.r[i, j], "r_within": split.r_within[at]}
        for name, end in zip(("lowest", "highest"), grouping.ends, strict=True):
            table |= {name: labels[end[at]], f"r_{name}": split.r[end[at], at]}
        kinds = {"differs": grouping.differs[at], "changes": changes[at], "reverses": reverses[at]}
        return pd.DataFrame(table | {"p_value": grouping.p_values[at]} | kinds)

    def _p_values(self, i: Ints, j: Ints) -> Floats:
        return inference.p_values(self.r[i, j], self.moments.freedom[i, j])

    def _doubts(self, i: Ints, j: Ints) -> dict[str, Any]:
        found = [self.fragile.get(pair) for pair in zip(i.tolist(), j.tolist(), strict=True)]
        labels = self.rows.labels
        doubts: dict[str, Any] = {
            "r_without": [one.r_without if one else np.nan for one in found],
            "rows": [labels[np.sort(one.positions)].tolist() if one else [] for one in found],
        }
        if self.grouping:
            doubts["r_within"] = self.grouping.split.within.r[i, j]
        return doubts

    def _named(self, mask: Mask) -> list[Hashable]:
        return [self.names[j] for j in np.flatnonzero(mask)]


def _fit_of_pair(found: Moments, i: int, j: int) -> Gaussian | None:
    if np.isnan(found.r[i, j]):
        return None
    pair = [i, j], [j, i]
    std = np.sqrt(found.squares[pair] / found.freedom[i, j])
    return Gaussian.from_corr(found.r[i, j], std=std, mean=found.mean[pair])
