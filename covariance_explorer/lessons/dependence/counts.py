"""The two-way table to analyse: counted from two columns, given as the data on show, or the bundled one."""

import numpy as np
import pandas as pd

import mvlib as mv
from covariance_explorer.live.settings import Text
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import View
from mvlib.data.examples import EXAMPLES
from mvlib.data.table import unique_names
from mvlib.notes import counted, listing

TABLE = Text("table", "Table", "", scope="data", among=lambda session: ("columns", "counts", "anes"))
ROWS_OF = Text("rows", "Rows ω", "", scope="data", among=s.any_column)
COLUMNS_OF = Text("cols", "Columns θ", "", scope="data", among=s.any_column)
MOST_LEVELS = 60


def chosen(view: View) -> pd.DataFrame:
    table = view.session.data.table
    words = [name for name in table.data if name not in table.numeric and name != table.date]
    columns = list(dict.fromkeys([*table.categories, *words]))
    ways = {"columns": "Two categorical columns"} if len(columns) > 1 else {}
    if view[s.SOURCE] != "gen" and len(table.numeric) > 1:
        ways["counts"] = "The data on show are counts"
    ways["anes"] = f"Example: {EXAMPLES['anes'].title}"
    whole = (
        len(table.data) <= 1000
        and len(words) == 1
        and words[0] == table.label
        and (table.data[table.numeric].fillna(0) % 1 == 0).all(axis=None)
    )
    if whole and "counts" in ways:
        default = "counts"
    else:
        default = "columns" if len(table.categories) > 1 or (len(words) > 1 and not table.variables) else "anes"
    way = view.pick(TABLE, ways, default)
    if way == "anes":
        view.say("{}. Licence: {}.", EXAMPLES["anes"].credit, EXAMPLES["anes"].licence, tone="small")
        return _as_counts(mv.example("anes"), []).rename_axis(columns="ideology")
    if way == "counts":
        counts = _as_counts(table, view.data.variables if view[s.VARIABLES] else [])
        if unused := [name for name in table.numeric if name not in counts]:
            view.say("Not counted: {}. Choose the variables on the Data page.", listing(unused), tone="warn small")
        return counts
    a = view.pick(ROWS_OF, columns)
    b = view.pick(COLUMNS_OF, [name for name in columns if name != a])
    counts = _count_pairs(view.session.data, a, b)
    if lacking := len(table.data) - int(counts.to_numpy().sum()):
        view.say("{} left out for lack of {} or {}.", counted(lacking, "row"), a, b, tone="warn small")
    return counts


def _as_counts(table: mv.Table, chosen: list[str]) -> pd.DataFrame:
    label = table.label or next((name for name in table.data if name not in table.numeric), None)
    columns = chosen or [name for name in table.numeric if name != label and name not in table.margins]
    _check_levels(len(table.data), "The table's first side")
    _check_levels(len(columns), "The table's second side")
    names = (
        [f"row {k}" for k in table.data.index] if label is None else table.data[label].astype("str").fillna("").tolist()
    )
    return (
        table.data[columns]
        .set_axis(pd.Index(unique_names(names)[0], name=label or "row"))
        .rename_axis(columns="column")
    )


@memo
def _count_pairs(data: Dataset, first: str, second: str) -> pd.DataFrame:
    """The two-way table of two categorical columns, over the rows that have both."""
    a, b = data.table.analysed[first], data.table.analysed[second]
    (i, rows), (j, columns) = (pd.factorize(column, sort=True) for column in (a, b))
    for column, levels in ((a, rows), (b, columns)):
        _check_levels(len(levels), str(column.name))
    both = (i >= 0) & (j >= 0)
    counts = np.bincount(i[both] * len(columns) + j[both], minlength=len(rows) * len(columns))
    return pd.DataFrame(counts.reshape(len(rows), len(columns)), rows.rename(a.name), columns.rename(b.name))


def _check_levels(count: int, name: str) -> None:
    if count > MOST_LEVELS:
        raise mv.DataError(
            f"{name} has {count:,} categories, and at most {MOST_LEVELS} can be shown. "
            "Merge the rare ones, or choose another column."
        )
