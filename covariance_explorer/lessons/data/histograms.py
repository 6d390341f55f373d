"""A first look at each variable."""

import numpy as np
import pandas as pd

from covariance_explorer.lessons import common
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import Download, Tab, View
from mvlib import DataError, plot, to_csv
from mvlib.digits import number
from mvlib.notes import counted
from mvlib.plot.text import beside, html

PER_PAGE = 12


def scene(view: View) -> None:
    data = view.session.data  # not view.data: the notes have their own place on this page
    page, pages = common.paging(view, data.rows.shape[1], PER_PAGE)
    first = page * PER_PAGE
    view.layout(across=4, small=True)
    view.revision = f"{first} {data.names}"
    for chart in _histograms(data, first):
        view.chart(chart)
    if pages > 1:
        shown = html("<span>Variables {} to {}</span>", first + 1, min(first + PER_PAGE, len(data.names)))
        view.show(shown, *common.pager(page, pages))
    complete = f"{np.count_nonzero(data.rows.complete()):,}"
    view.lead(
        "{} of {} are complete in the {} in use.",
        complete,
        counted(data.n, "row"),
        counted(len(data.names), "variable"),
    )
    if data.gappy.any():
        view.say("A view leaves a row out only for a blank in a column that it uses. Screening judges it by the rest.")


@memo
def _histograms(data: Dataset, first: int) -> list[plot.Chart]:
    charts = []
    for name, column in zip(data.names[first : first + PER_PAGE], data.values.T[first:], strict=False):
        charts.append(chart := plot.histogram(column := column[~np.isnan(column)], name))
        if len(column) > 1:
            spread = float(column.std(ddof=1))
            chart.note = f"mean {beside(column.mean(), spread)}, sd {number(spread)}"
    return charts


@memo
def bad_cells(data: Dataset) -> pd.DataFrame:
    return data.table.bad_cells(data.variables)


def _some_bad_cells(view: View) -> pd.DataFrame:
    if not (view.data.gappy.any() and len(cells := bad_cells(view.data))):
        raise DataError("Every cell in use holds a number.")
    return cells


_CELLS = Download(
    "Cells without a number (CSV)", "left-out.csv", lambda view: to_csv(_some_bad_cells(view)), _some_bad_cells
)
TAB = Tab("data", "Data", scene, downloads=(_CELLS,))
