"""Pieces that several scenes share."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from markupsafe import Markup

import mvlib as mv
from covariance_explorer.live.markup import button, toned
from covariance_explorer.live.settings import XY, Number, parse_point
from covariance_explorer.live.view import handle
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import View
from mvlib import plot
from mvlib.plot import style
from mvlib.plot.chart import Spec
from mvlib.plot.cloud import Cloud
from mvlib.plot.text import fixed, html, short
from mvlib.stats import Rows, summaries
from mvlib.typing import Floats, Ints


@dataclass(frozen=True, eq=False)
class Pair:
    """The two columns on the axes."""

    data: Dataset
    at: tuple[int, ...]
    """Their positions among the variables. A principal component has none."""
    rows: Rows
    model: mv.Gaussian
    drawn: Cloud
    """The rows to draw, in all the variables."""

    @property
    def cloud(self) -> Cloud:
        return self.project(self.drawn)

    def project(self, cloud: Cloud) -> Cloud:
        """A cloud of all the variables, on these two axes."""
        if len(self.at) == 2:
            return cloud.pick(self.at)
        return replace(
            cloud, names=[str(name) for name in self.rows.names], columns=list(self.values[cloud.at].T), width=2
        )

    @property
    def values(self) -> Floats:
        return self.rows.source

    @property
    def equal(self) -> bool | None:
        """Generated columns share a unit. For others, the chart decides from their spreads."""
        return True if len(self.at) == 2 and self.data.recipe and self.data.recipe.structure != "typed" else None


def generator(view: View, *main: Number, more: Sequence[Number] = (s.RHO, s.STD_X, s.STD_Y, s.N)) -> None:
    """The generator's sliders, if it is on show: `main` in view, and the rest of `more` behind "More"."""
    if view[s.SOURCE] != "gen":
        return
    for setting in dict.fromkeys([*main, *more]):
        if view[s.STRUCTURE] != "typed" or setting not in (s.RHO, s.STD_X, s.STD_Y):
            low = view.session.recipe().least_rho if setting is s.RHO else None
            if view.slider(setting, more=setting not in main, low=low) == low != s.RHO.low:
                view.say("So many variables cannot all be more opposed than this, so ρ stops here.", tone="warn")


def pair(view: View, *, more: bool = False, components: bool = True) -> Pair:
    """Offer the choice of axes, among the columns and perhaps the first principal `components`."""
    data = view.data
    if data.rows.shape[1] < 2:
        raise mv.DataError("A covariance needs two numeric columns. Choose more on the Data page.")
    options = {name: name for name in data.names} | (s.COMPONENTS if components and len(data.names) > 2 else {})
    x, y = data.names[:2]
    if len(options) > 2 or data.recipe is None:
        preferred = _preferred_axes(data, view.session.real_data)
        x = view.pick(s.X, options, preferred[0], more=more)
        partners = [*s.COMPONENTS] if x in s.COMPONENTS else preferred
        others = {key: label for key, label in options.items() if key != x}
        y = view.pick(s.Y, others, next(name for name in partners if name != x), more=more)
    view.revision += f"{x} {y}"
    at, rows, model = _two_columns(data, x, y)
    view.columns = at
    if model.rank < 2:
        cause = " ".join(model.notes)
        raise mv.DataError(
            f"{options[x]} and {options[y]} lie on a line, so they have no ellipse. {cause} Choose another column."
        )
    if len(at) < 2 and data.gappy.any():
        view.say("In a principal component, a blank counts as what the rest of its row predicts.", tone="small")
    return Pair(data, at, rows, model, data.cloud(view[s.SELECTED]))


@memo
def _preferred_axes(data: Dataset, real_data: bool) -> list[str]:
    """A real table opens on its most related columns, and other data on the first two that are not redundant."""
    if real_data:
        return [data.names[j] for j in summaries.most_related_pair(data.rows)]
    with suppress(mv.DataError):
        return [data.names[j] for j in data.model.factor.basis] + data.names
    return data.names


@memo
def _two_columns(data: Dataset, *axes: str) -> tuple[tuple[int, ...], Rows, mv.Gaussian]:
    """The positions of those axes that are columns, the two columns of numbers, and their fit."""
    at = tuple(data.names.index(name) for name in axes if name in data.names)
    if len(at) == 2:
        return at, data.rows if at == (0, 1) and len(data.names) == 2 else data.rows.select(at), data.model_of(at)
    scores, shares = _components(data)
    columns = {name: (name, data.values[:, data.names.index(name)]) for name in axes if name in data.names}
    columns |= {
        key: (f"PC{k + 1}: {shares[k]:.0%} of the variance", scores[:, k]) for k, key in enumerate(s.COMPONENTS)
    }
    names, values = zip(*(columns[name] for name in axes), strict=True)
    rows = Rows(np.column_stack(values), names, data.rows.index)
    return at, rows, mv.fit(rows)


@memo
def _components(data: Dataset) -> tuple[Floats, Floats]:
    """The scores of the first two, and each one's share of the variance."""
    result = mv.pca(data.rows)
    return result.project(data.rows, len(s.COMPONENTS)), result.share


@memo
def group_fits(data: Dataset, rows: Rows | Floats) -> tuple[dict[Hashable, mv.Gaussian], mv.Gaussian]:
    return mv.fit_groups(rows, data.table.analysed[data.group])


def probe(view: View, model: mv.Gaussian) -> tuple[XY, Spec]:
    """Where the probe is, and its handle."""
    (x, y), (sx, sy) = model.mean, model.std
    at = view[s.PROBE] or (x - 1.2 * sx, y + 0.8 * sy)
    return at, handle(s.PROBE, at, "Probe", style.PROBE)


def focus(view: View, two: Pair) -> Ints:
    """The position of the row to talk about: the first selected one that is on the chart, or else the most extreme."""
    at = np.concatenate([view.data.positions(view[s.SELECTED]), view.data.worst, two.cloud.at])
    return at[np.isfinite(two.values[at]).all(axis=1)][:1]


def clicked_pair(text: str, names: Sequence[str]) -> tuple[str, str]:
    """The column and row of a clicked cell in a square heat map. Raises ValueError for one on the diagonal."""
    column, row = (names[int(k)] for k in parse_point(text))
    if column == row:
        raise ValueError(text)
    return column, row


def outline_column(chart: plot.Chart, colour: str, x: int) -> None:
    """Draw a box round one column of a heat map."""
    height = {"y0": 0, "y1": 1, "yref": "paper"}
    chart.layout["shapes"] = [{"type": "rect", "x0": x - 0.5, "x1": x + 0.5, "line": {"color": colour}} | height]


def paging(view: View, count: int, per_page: int) -> tuple[int, int]:
    """The page on show, from 0, and the number of pages, for a list of `count` items."""
    pages = max(-(-count // per_page), 1)
    return min(int(view[s.PAGE]), pages - 1), pages


def pager(page: int, pages: int, style: str = "") -> list[Markup]:
    turns = (("Previous", page - 1), ("Next", page + 1))
    return [button(text, {s.PAGE: to}, style=style) for text, to in turns if 0 <= to < pages]


def page_turner(page: int, pages: int) -> Markup:
    """To stand under a long list."""
    if pages == 1:
        return Markup()
    place = html("<span>Page {} of {}</span>", f"{page + 1:,}", f"{pages:,}")
    return html('<div class="row">{}{}</div>', place, Markup().join(pager(page, pages)))


def row_buttons(view: View, at: Ints, data: Dataset | None = None) -> list[Markup]:
    """The rows' names. Pressing one selects it, or clears the selection if it was the only one."""
    data, selected = data or view.data, view[s.SELECTED]
    return [
        button(short(name, 50), {s.SELECTED: () if selected == (row,) else (row,)}, style="link")
        for name, row in zip(data.name_rows(at), (at + 1).tolist(), strict=True)
    ]


def marked(view: View, at: Ints) -> list[int]:
    """Which of the rows `at` are selected, for a table to highlight."""
    selected = set(view[s.SELECTED])
    return [k for k, row in enumerate((at + 1).tolist()) if row in selected]


def selection(view: View) -> None:
    if count := len(view.data.positions(view[s.SELECTED]) if view[s.SELECTED] else ()):
        view.show(
            html('<span class="selected">○ {} selected</span>', f"{count:,}"),
            button("Clear", {s.SELECTED: ()}, style="link"),
        )


def t2_cell(t2: float, flagged: bool) -> str:
    return toned("flagged", f"×\N{NO-BREAK SPACE}{fixed(t2)}") if flagged else fixed(t2)
