"""Why one row, or a selection of rows, is unusual."""

import numpy as np
import pandas as pd

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.lessons.outliers import not_measured, verdicts
from covariance_explorer.lessons.outliers.verdicts import Verdicts, judge
from covariance_explorer.live.markup import maths, table
from covariance_explorer.live.settings import parse_point
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.digits import as_written, predicted_range
from mvlib.notes import listing
from mvlib.plot import style
from mvlib.plot.bars import bars
from mvlib.plot.cell_map import MOST_ROWS
from mvlib.plot.text import fixed, short
from mvlib.stats import largest
from mvlib.stats.outliers.causes import main_causes
from mvlib.stats.outliers.result import is_flagged
from mvlib.stats.summaries import contrast
from mvlib.typing import Ints


def scene(view: View) -> None:
    verdicts.controls(view)
    found = judge(view)
    data, t2, worst, at = found.data, found.chosen.t2, found.chosen.scores.worst, _explained(view, found)
    rows = tuple((at + 1).tolist())
    listed = worst if len(at) > 1 else np.concatenate([at[~np.isin(at, worst)], worst])
    choices: dict[tuple[int, ...], str] = {rows: f"The {len(at):,} selected rows"}
    choices |= {
        (int(k) + 1,): f"{short(name, 30)}: {fixed(t2[k], 1)}"
        for k, name in zip(listed, data.name_rows(listed), strict=True)
    }
    view.menu(s.SELECTED, "Row to explain", choices, rows)
    if np.isnan(t2[at]).all():
        raise mv.DataError(f"There is no verdict to explain for {listing(data.name_rows(at[:3]))}. Choose another row.")
    view.revision = str(hash(rows))
    view.layout(across=2, tall=1.1)
    if len(at) > 1:
        _several(view, found, rows)
    else:
        _one(view, found, at)
    view.chart(verdicts.cell_map(data, found.chosen.scores, _mapped(found, at)), wide=2, click="cell")


def _explained(view: View, found: Verdicts) -> Ints:
    """The positions of the selected rows, or else of the worst one."""
    picked = found.data.positions(view[s.SELECTED])
    if len(at := picked if len(picked) else found.chosen.scores.worst[:1]) == 0:
        raise mv.DataError("No row has a verdict, so there is nothing to explain. Choose other columns.")
    return at


def _mapped(found: Verdicts, at: Ints) -> tuple[int, ...]:
    """The row numbers in the cell map: the worst of several, or else the one row among the table's worst."""
    t2, worst = found.chosen.scores.t2, found.chosen.scores.worst[:MOST_ROWS]
    if len(at) > 1:
        at = at[~np.isnan(t2[at])]
        shown = at[largest(t2[at], MOST_ROWS)]
    else:
        shown = worst if at[0] in worst else np.concatenate([at, worst[:-1]])
    return tuple((shown + 1).tolist())


def _pick_row(session: Session, cell: str) -> None:
    found = judge(view := View(session))
    session[s.SELECTED] = (_mapped(found, _explained(view, found))[int(parse_point(cell)[1])],)


def _one(view: View, found: Verdicts, at: Ints) -> None:
    data, result, row = found.data, found.chosen, int(at[0]) + 1
    one, cloud = result.take(at), found.cloud(view)
    with view.attempt("Contributions by variable"):
        view.chart(plot.contributions(result, row))
    with view.attempt("Where it stands out most"):
        view.chart(plot.standout(result, row, cloud=cloud))

    name, group = data.name_rows(at)[0], one.scores.group_of(0)
    view.lead("In {}, {}.", name, verdicts.causes(result.scores, at)[0])
    view.say(
        '<span class="selected">○ This row</span> is {}{}: its {} is {}, and the limit {}.{}',
        "flagged" if is_flagged(one)[0] else "not flagged",
        "" if group is None else f" within {group}",
        result.scores.noun,
        fixed(one.t2[0]),
        fixed(one.limits[0]),
        " It belongs to a separate group, and is judged within that." if one.apart[0] else "",
        tone="near",
    )
    not_measured.offer(view, found, main_causes(one.scores)["column"])
    if found.against:
        view.say("It is judged against {}.", found.against, tone="near")
    cells, values = one.scores.cells(), data.values[at[0]]
    order = largest(np.nan_to_num(one.contributions()[0]), 6)
    lines = [
        (
            short(data.names[j], 24),
            "missing" if np.isnan(values[j]) else as_written(values[j]),
            predicted_range(cells.low[0, j], cells.high[0, j]),
        )
        for j in order
    ]
    view.side.append(table(["Variable", "is", "given the rest"], lines))
    view.formula(
        "A cell's residual, given the rest of its row",
        maths("e_j = (Σ^−1 d)_j / √(Σ^−1)_jj"),
        key="d is the row minus the mean, Σ the covariance matrix, and j the cell's column. Beyond ±2 is unusual.",
    )
    view.say("A range is the prediction ± 2 standard deviations.", tone="small")
    view.invite("click another point to explain that row. Shift-click or lasso several to explain them as a whole.")


def _several(view: View, found: Verdicts, rows: tuple[int, ...]) -> None:
    data, result, at = found.data, found.chosen, found.data.positions(rows)
    columns = _contrast(data, rows, found.group)
    view.chart(_shifts(columns["shift"].head(10)))
    view.chart(plot.t2_chart(result, cloud=found.cloud(view), dates=data.dates))
    first = columns.iloc[0]
    view.lead(
        "The {} selected rows differ most in {}: their median is {}, against {} in the other rows{}.",
        f"{len(at):,}",
        columns.index[0],
        as_written(first["median"]),
        as_written(first["others"]),
        f" of the same {found.group}" if found.group else "",
    )
    not_measured.offer(view, found, columns.index[:1])
    view.say("Flagged among them: {}.", f"{np.count_nonzero(is_flagged(result)[at]):,}", tone="near")
    lines = [
        (short(name, 24), as_written(part["median"]), as_written(part["others"]))
        for name, part in columns.head(6).iterrows()
    ]
    view.side.append(table(["Median of", "selected", "others"], lines))
    common.selection(view)


def _shifts(shifts: pd.Series) -> plot.Chart:
    texts = [f"{fixed(abs(shift), 1)} {'higher' if shift > 0 else 'lower'}" for shift in shifts]
    colours = [style.POSITIVE if shift > 0 else style.NEGATIVE for shift in shifts]
    return bars(
        shifts.abs().tolist(),
        list(shifts.index),
        texts,
        colours,
        title="How the selection differs",
        note="Its median in each variable, against that of the other rows.",
        measure="standard deviations",
        top=1.5 * shifts.abs().max(),
    )


@memo
def _contrast(data: Dataset, rows: tuple[int, ...], group: str | None) -> pd.DataFrame:
    """Against all other rows or, with a `group` column, those of the same groups."""
    at, peers = data.positions(rows), np.ones(data.n, bool)
    if group:
        peers = data.table.analysed[group].isin(data.table.analysed[group].iloc[at]).to_numpy()
    if peers.sum() < len(at) + 3 or (columns := contrast(data.rows, at, peers).dropna()).empty:
        whole = "in these groups " if group else ""
        raise mv.DataError(f"Nearly every row {whole}is selected, so there are none to compare with. Select fewer.")
    return columns


TAB = Tab("why", "Why", scene, {"cell": _pick_row})
