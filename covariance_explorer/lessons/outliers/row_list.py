"""The list of rows under the charts: one page of it, sorted or searched, with any selected rows first."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd
from markupsafe import Markup

from covariance_explorer.lessons import common
from covariance_explorer.lessons.outliers import not_measured, verdicts
from covariance_explorer.lessons.outliers.verdicts import Verdicts
from covariance_explorer.live.markup import Words, button, table
from covariance_explorer.live.settings import Choice, Text
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import View
from mvlib.notes import counted
from mvlib.plot.text import html, short
from mvlib.stats import largest
from mvlib.stats.outliers.causes import main_causes
from mvlib.stats.outliers.result import is_flagged
from mvlib.stats.outliers.scores import Scores
from mvlib.typing import Ints

PER_PAGE = 8
_ORDERS = {sign + key: key for key in ("row", "t2", "p", "rt2", "rp") for sign in ("", "-")}
ORDER = Choice(
    "sort",
    "Sort by",
    "-rt2",
    _ORDERS,
    default_for=lambda session: "-t2" if session[verdicts.METHOD] == "classical" else "-rt2",
)
FIND = Text("find", "Find a row", "", scope="data")


def show(view: View, found: Verdicts, leave_one_out: bool) -> None:
    data, order, wanted = found.data, view[ORDER], view.search(FIND).strip()
    results = dict(zip(("", "r"), found.results.values(), strict=False))  # by the prefix of their sort keys
    if "r" not in results:
        order = order.replace("rt2", "t2").replace("rp", "p")
    matches = _matches(data, wanted) if wanted else None
    total = data.n if matches is None else len(matches)
    page, pages = common.paging(view, total, PER_PAGE)
    scores = results["r" if order.endswith(("rt2", "rp")) else ""].scores
    ranked = _ranked(data, scores, matches, order, 400 * (page * PER_PAGE // 400 + 1))
    at, chosen = ranked[PER_PAGE * page : PER_PAGE * (page + 1)], data.positions(() if wanted else view[s.SELECTED])
    chosen = chosen[largest(found.highest[chosen], PER_PAGE)]
    at = np.concatenate([chosen[~np.isin(chosen, at)], at])

    def head(text: str, key: str) -> Markup:
        first = key if key in ("row", "p", "rp") else f"-{key}"
        arrow, following = {key: (" ▲", f"-{key}"), f"-{key}": (" ▼", key)}.get(order, ("", first))
        return button(text + arrow, {ORDER: following, s.PAGE: 0}, style="link")

    names = [
        html("{} (left out of the fit)", name) if left_out else name
        for name, left_out in zip(common.row_buttons(view, at, data), scores.left_out[at], strict=True)
    ]
    columns: list[tuple[object, Sequence[object]]] = [(head("Row", "row"), names)]
    groups, causes, blamed = _groups_and_causes(data, found.chosen.scores, tuple(at.tolist()))
    if any(groups):
        columns.append((short(data.group, 20) if data.group and not data.recipe else "Group", groups))
    for prefix, result in results.items():
        t2, limits, p_values = verdicts.table_columns(result, at, leave_one_out)
        columns.append((head(result.scores.title, f"{prefix}t2"), t2))
        if result is found.chosen:
            columns += [("limit", limits)] if found.assumes_gaussian else []
            columns.append((head("p-value", f"{prefix}p"), p_values))
    flagged = np.any([is_flagged(result)[at] for result in results.values()], axis=0)
    columns.append((Words("Main cause"), np.where(flagged, causes, "").tolist()))
    header, cells = zip(*columns, strict=True)
    view.below.append(table(header, zip(*cells, strict=True), marked=common.marked(view, at)))
    caption = f"{counted(total, 'row')} found for “{short(wanted, 30)}”. " if wanted else ""
    caption += f"Page {page + 1} of {pages:,}." + (" T² leaves each row out of its own fit." if leave_one_out else "")
    turns = Markup().join(common.pager(page, pages, "link"))
    view.below.append(html('<div class="row small"><span>{}</span>{}</div>', caption, turns))
    not_measured.offer(view, found, compress(blamed, flagged), below=True)


@memo
def _groups_and_causes(data: Dataset, scores: Scores, positions: tuple[int, ...]) -> tuple[list[str], ...]:
    """For each of these rows: its group, its cause in words, and the column of that cause."""
    at = np.array(positions, np.intp)
    return group_names(data, scores, at), verdicts.causes(scores, at), list(main_causes(scores.take(at))["column"])


def group_names(data: Dataset, scores: Scores, at: Ints) -> list[str]:
    """Each row's group, and whether the screen set it apart."""
    own = (
        [""] * len(at)
        if data.recipe or not data.group
        else data.table.analysed[data.group].iloc[at].astype("str").fillna("")
    )
    return [
        f"{short(name, 24)} {'▲ separate' if apart else ''}".strip()
        for name, apart in zip(own, scores.apart[at], strict=True)
    ]


@memo
def _matches(data: Dataset, wanted: str) -> Ints:
    """The rows whose name or date holds the text, and the row of that number."""
    found = np.zeros(data.n, bool)
    for texts in _names_and_dates(data):
        found |= texts.str.contains(wanted, case=False, regex=False, na=False).to_numpy(bool)
    if (digits := wanted.lower().removeprefix("row").strip()).isdecimal() and len(digits) < 9 and int(digits):
        found[data.positions([int(digits)])] = True
    return np.flatnonzero(found)


@memo
def _names_and_dates(data: Dataset) -> list[pd.Series]:
    columns = [data.name_column if data.label else None, data.dates]
    return [column.astype("str") for column in columns if column is not None]


@memo
def _ranked(data: Dataset, scores: Scores, among: Ints | None, order: str, count: int) -> Ints:
    if order.endswith("row"):
        values = np.arange(data.n, dtype=float)
    else:
        values = scores.p_values if order.endswith("p") else scores.t2
    values = values if order.startswith("-") else -values
    return largest(values, count) if among is None else among[largest(values[among], count)]
