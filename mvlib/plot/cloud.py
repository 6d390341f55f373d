"""The rows that a chart draws. Statistics use every row; a chart of many draws a sample and the most extreme."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mvlib.plot import marks, style
from mvlib.plot.chart import Chart, Span, Spec, axis, plane
from mvlib.plot.text import plain
from mvlib.stats._core import Rows, largest, unwrap
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.summaries import extremeness
from mvlib.typing import Data, Floats, Ints, Mask, Names

SAMPLE, EXTREME = 1700, 300


@dataclass(frozen=True, eq=False)
class Cloud:
    names: Sequence[str]
    columns: Sequence[Floats]
    at: Ints
    """The positions of the drawn rows among all `total` rows."""
    ids: Floats
    """Their row numbers, by which a selection names them."""
    labels: NDArray[Any] | None
    total: int
    width: int
    """How many variables the analysis has, of which the chart may show two."""
    flagged: Mask | None = None
    selected: Mask | None = None
    apart: Mask | None = None
    """The rows of a separate group."""
    hover_values: Floats | None = None
    """What hovering shows in place of the coordinates."""

    @classmethod
    def of(cls, data: Data, columns: Names | None = None, scores: Floats | None = None) -> Cloud:
        """From a table. Without `scores`, the extreme rows are those far from the middle of some column."""
        if isinstance(data, Cloud):
            return data
        rows = Rows.of(data, columns)
        values, index = rows.array(), rows.labels
        if scores is None and len(values) > SAMPLE + EXTREME:
            scores = extremeness(rows)
        cloud = cls.drawn(
            values, [str(name) for name in rows.names], scores, np.arange(len(values)), lambda at: index[at]
        )
        given = unwrap(data)
        return replace(cloud, width=given.shape[1]) if isinstance(given, pd.DataFrame) else cloud

    @classmethod
    def drawn(
        cls,
        values: Floats,
        names: Sequence[str],
        scores: Floats | None,
        ids: Ints,
        name_rows: Callable[[Ints], Sequence[object]] | None = None,
        also: Ints | None = None,
    ) -> Cloud:
        """Every row, or a seeded sample with the rows of highest `scores` and those in `also`."""
        n = len(values)
        if n <= SAMPLE + EXTREME:
            at, columns = np.arange(n), list(values.T)
        else:
            extreme = [] if scores is None else [largest(scores, EXTREME)]
            at = np.unique(np.concatenate([_sample(n), *extreme, *([] if also is None else [also])]))
            columns = list(values[at].T)
        labels = None if name_rows is None else np.array([plain(name, 40) for name in name_rows(at)], dtype=object)
        return cls(names, columns, at, ids[at].astype(float), labels, n, len(names))

    @property
    def values(self) -> Floats:
        return np.array(self.columns).T

    def pick(self, columns: Sequence[int]) -> Cloud:
        return replace(self, names=[self.names[j] for j in columns], columns=[self.columns[j] for j in columns])

    def only(self, shown: Mask) -> Cloud:
        per_row: dict[str, Any] = {
            name: part[shown] for name, part in vars(self).items() if isinstance(part, np.ndarray)
        }
        return replace(self, columns=[column[shown] for column in self.columns], **per_row)

    def marked(self, flagged: Mask | None = None, selected: Collection[int] = ()) -> Cloud:
        """With `flagged` rows (a mask over all rows) crossed, and `selected` ones (by number) ringed."""
        chosen = np.isin(self.ids, list(selected)) if selected else self.selected
        return replace(self, flagged=None if flagged is None else flagged[self.at], selected=chosen)

    def points(
        self, x: Floats, y: Floats, only: Mask | None = None, colour: str = style.DATA, symbol: str = "circle"
    ) -> Spec:
        """The rows as dots at (x, y), each named on hover."""
        at = slice(None) if only is None else only
        size = 7 if len(self.ids) <= 100 else 5 if len(self.ids) <= 1000 else 4
        x, y, ids = (x, y, self.ids) if only is None else (x[at], y[at], self.ids[at])  # shared arrays are sent once
        trace = marks.dots(x, y, style.tint(colour, 0.85 if size == 7 else 0.6), size, symbol, customdata=ids)
        labels = self.labels if only is None or self.labels is None else self.labels[at]
        name, place = "row %{customdata:d}" if labels is None else "%{hovertext}", "%{x}, %{y}"
        if self.hover_values is not None:
            trace["text"], place = self.hover_values[at].round(2).astype(object), "%{text}"
            trace["text"][~np.isfinite(self.hover_values[at])] = ""
        return trace | {"hoverinfo": "all", "hovertext": labels, "hovertemplate": f"{name}<br>{place}<extra></extra>"}

    def points_by_group(self, x: Floats, y: Floats, member_of: pd.Series, shown: Sequence[Hashable]) -> list[Spec]:
        """`points`, with a colour and a symbol for each of the groups `shown`. `member_of` has each drawn row's."""
        traces = [self.points(x, y, ~member_of.isin(shown).to_numpy())]
        for k, name in enumerate(shown):
            traces.append(self.points(x, y, member_of.isin([name]).to_numpy(), *style.of_group(k)))
        return traces

    def highlights(self, x: Floats, y: Floats) -> list[Spec]:
        """Crosses on the flagged rows and rings round the selected ones."""
        layers = (
            (self.flagged, style.FLAGGED, 8 if self.total < 5000 else 5, "x-thin"),
            (self.selected, style.SELECTED, 13, "circle-open"),
        )
        return [
            marks.dots(x[mask], y[mask], colour, size, symbol, name="selected" if mask is self.selected else "flagged")
            for mask, colour, size, symbol in layers
            if mask is not None
        ]

    def scatter(self, x: Floats | None = None, y: Floats | None = None) -> list[Spec]:
        """`points` and `highlights`, by default at the first two columns."""
        x, y = self.columns[0] if x is None else x, self.columns[1] if y is None else y
        if self.apart is None:
            return [self.points(x, y), *self.highlights(x, y)]
        separate = self.points(x, y, self.apart, style.APART, "triangle-up")
        return [self.points(x, y, ~self.apart), separate, *self.highlights(x, y)]

    def note(self, text: str, *, pair: bool = True) -> str:
        """`text`, then what the chart leaves out."""
        if self.apart is not None:
            text += " ▲ marks the separate group."
        if pair and self.width > 2:
            inside = "; a flagged row may lie inside" if self.flagged is not None else ""
            text += f" Shows 2 of {self.width} variables{inside}."
        if len(self.at) < self.total:
            text += f" Draws {len(self.at):,} of {self.total:,} rows: a sample and the most extreme."
        return text.strip()

    def reach(self, j: int, centre: float, radius: float) -> Span:
        """A range for column `j` that holds its rows, and `radius` either side of `centre`."""
        column = self.columns[j]
        low, high = min(centre - radius, np.fmin.reduce(column)), max(centre + radius, np.fmax.reduce(column))
        if not np.isfinite(high - low):
            low, high = centre - radius, centre + radius
        room = 0.04 * (high - low) or 1
        return float(low - room), float(high + room)

    def plane(self, model: Gaussian, title: str, note: str, *, radius: float = 3.2, equal: bool | None = None) -> Chart:
        """An empty chart framed on the two columns, with equal scales if their spreads are alike."""
        mean, std = np.asarray(model.mean), model.factor.std
        x, y = (axis(self.names[j], self.reach(j, mean[j], radius * std[j])) for j in (0, 1))
        return plane(title, self.note(note), x, y, equal=alike(model) if equal is None else equal)


def alike(model: Gaussian) -> bool:
    """Whether the columns could share a unit, so that equal scales leave both visible."""
    return bool(model.factor.std.max() < 3 * model.factor.std.min())


@lru_cache(maxsize=32)
def _sample(n: int) -> Ints:
    """Each row has a fixed random number, so the sample changes little as n does."""
    return np.flatnonzero(np.random.RandomState(0).random_sample(n) < SAMPLE / n)
