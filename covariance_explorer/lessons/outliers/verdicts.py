"""The verdicts that every tab of the Outliers page starts from, and their settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.lessons.outliers import baseline
from covariance_explorer.live.markup import button
from covariance_explorer.live.settings import Choice, Names, RowSet, Toggle
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import View
from mvlib import plot
from mvlib.data.transform import unlogged_name
from mvlib.digits import p_value
from mvlib.notes import counted, numbered
from mvlib.plot.cloud import Cloud
from mvlib.plot.text import fixed, short
from mvlib.stats.outliers import describe
from mvlib.stats.outliers.baseline import KINDS
from mvlib.stats.outliers.causes import reasons
from mvlib.stats.outliers.result import is_flagged
from mvlib.stats.outliers.scores import Scores
from mvlib.typing import Floats, Ints

METHOD = Choice(
    "by",
    "Method",
    "robust",
    {"screened": "Screened", "robust": "Robust", "classical": "Classical"},
    scope="data",
    default_for=lambda session: "screened" if session.real_data else "robust",
)
AS_IS = Names("asis", "Columns not to straighten", (), scope="data", among=s.variables)
_SUPPORTS = {"0.5": "0.5: up to half may be bad", "0.75": "0.75: up to a quarter", "0.9": "0.9: up to a tenth"}
SUPPORT = Choice("support", "Robust support", "0.75", _SUPPORTS)
FDR = Toggle("fdr", "α is a false discovery rate", False)
LEAVE_ONE_OUT = Toggle("loo", "Leave-one-out distances", False)
WITHIN = Toggle("within", "Judge rows within their group", False, scope="data")
LEFT_OUT = RowSet("leave", "Rows left out of the fit", (), scope="data", reset_by=(s.SEED,), among=s.row_numbers)


@dataclass(frozen=True, eq=False)
class Verdicts:
    data: Dataset
    results: dict[str, mv.Outliers]
    """By method."""
    chosen: mv.Outliers
    """The one to chart and explain."""
    obstacle: mv.DataError | None
    """Why there is no robust verdict."""
    group: str | None
    left_out: tuple[int, ...]
    against: str = ""
    """What the baseline is called, if there is one."""
    model: mv.Baseline | None = None
    own: range | None = None
    """The positions of the baseline's rows, if they are part of `data`."""
    fitted: Scores | None = None
    """The scores of the baseline's own rows, unless it was saved."""

    @cached_property
    def new(self) -> mv.Outliers:
        """The verdict that the headline gives: under a baseline, that of the other rows alone."""
        if self.own is None:
            return self.chosen
        return self.chosen.take(np.r_[: self.own.start, self.own.stop : self.data.n])

    @property
    def compared(self) -> bool:
        """Whether there are both a classical and a robust verdict."""
        return len(self.results) == 2

    @property
    def highest(self) -> Floats:
        """The highest of each row's T²."""
        return _highest(self.data, *(result.scores for result in self.results.values()))

    @property
    def assumes_gaussian(self) -> bool:
        return self.chosen.scores.assumes_gaussian

    @property
    def in_excess(self) -> bool:
        """Whether any of the results flags far more rows than its α."""
        return not self.against and any(
            describe.excess(result.scores, result.alpha) for result in self.results.values()
        )

    def count(self, method: str) -> int:
        return int(np.count_nonzero(is_flagged(self.results[method])))

    def cloud(self, view: View) -> Cloud:
        return self.data.cloud(view[s.SELECTED], self.highest)


def judge(view: View, *, own_table: bool = False) -> Verdicts:
    """The verdicts on show, which follow any baseline. A view of the `own_table` ignores other files."""
    session = view.session
    mode = "rest" if own_table else view[s.JUDGED]
    if mode == "saved" and session.baseline and (other := _to_judge(session, session.baseline[1])):
        return _other_table(view, *other, *session.baseline)
    rows = baseline.chosen_rows(view)
    if mode == "file" and session.second and session.second.table:
        model, own = frozen(view)
        name = f"{baseline.described(rows)} of {view.data.title}" if rows else view.data.title
        return replace(_other_table(view, session.second.name, session.second.table, name, model), fitted=own)
    if rows is None:
        return whole_table(view)
    with _way_back(view):
        model, own = frozen(view)
    scores = baseline.of_own_table(view.data, model, own, rows)
    found = _against(view, view.data, scores, baseline.described(rows), model)
    return replace(found, own=rows, fitted=own, left_out=tuple(row for row in view[LEFT_OUT] if row - 1 in rows))


def whole_table(view: View) -> Verdicts:
    """The screen alone, or both textbook verdicts. The fits are memoised, so moving α never refits."""
    method, obstacle, (group, left_out) = view[METHOD], None, _choices(view)
    if not KINDS[method].assumes_gaussian:
        fits = {method: _fit(view, method, group, left_out, None)}
    else:
        try:
            fits = {"classical": _fit(view, "classical", group, left_out, None)}
        except mv.DataError:
            if view.data.variables:  # a table with too few complete rows for T² can still be screened
                offer_screen(view)
            raise
        try:
            fits["robust"] = _fit(view, "robust", group, left_out, None)
        except mv.DataError as error:
            obstacle = error
    results = {name: fit.at(view[s.ALPHA], fdr=view[FDR]) for name, fit in fits.items()}
    return Verdicts(view.data, results, results.get(method) or results["classical"], obstacle, group, left_out)


def frozen(view: View) -> tuple[mv.Baseline, Scores]:
    """The model on screen as a baseline, and the scores of its own rows."""
    own = _fit(view, view[METHOD], *_choices(view), baseline.chosen_rows(view)).scores
    return baseline.frozen(view.data, own, view.session.upload if view.session.private else None), own


def _to_judge(session: Session, saved: mv.Baseline) -> tuple[str, mv.Table] | None:
    """For a saved baseline: the second file; or else the table on show, if that has its columns."""
    if session.second and session.second.table:
        return session.second.name, session.second.table
    data = session.data
    needed = {unlogged_name(str(name)) for name in saved.columns or ()}
    has_columns = needed <= {*map(unlogged_name, data.table.data)} if needed else session.private
    return (data.title, data.table) if has_columns else None


def _other_table(view: View, title: str, table: mv.Table, name: str, model: mv.Baseline) -> Verdicts:
    """The table called `title`, against the baseline called `name`."""
    try:
        data, scores = baseline.of_new_table(view.session, title, table, model)
    except mv.DataError:
        view.show(button(f"Stop judging {short(title, 30)}", {s.JUDGED: "rest"}, style="main"), near=True)
        raise
    return _against(view, data, scores, name, model)


def _against(view: View, data: Dataset, scores: Scores, name: str, model: mv.Baseline) -> Verdicts:
    view.columns = ()
    result = mv.Outliers(scores, view[s.ALPHA], view[FDR])
    return Verdicts(data, {scores.method: result}, result, None, data.group if model.group else None, (), name, model)


@contextmanager
def _way_back(view: View) -> Iterator[None]:
    try:
        yield
    except mv.DataError as error:
        view.show(button("Use the whole table as the baseline", baseline.WHOLE, style="main"), near=True)
        raise mv.DataError(f"The baseline's rows cannot be fitted. {error}") from None


def _choices(view: View) -> tuple[str | None, tuple[int, ...]]:
    return view.data.group if view[WITHIN] else None, rows_left_out(view)


def _fit(view: View, method: str, group: str | None, left_out: tuple[int, ...], rows: range | None) -> mv.Outliers:
    data = view.data
    if method == "screened":
        view.columns = ()
        return _screened(data, group, left_out, rows, tuple(name for name in data.names if name in view[AS_IS]))
    if method == "robust":
        return _robust(data, group, left_out, rows, float(view[SUPPORT]))
    return _classical(data, group, left_out, rows) if group or left_out or rows else data.classical


def _arguments(data: Dataset, group: str | None, left_out: tuple[int, ...], rows: range | None) -> dict[str, Any]:
    part = slice(rows.start, rows.stop) if rows else slice(None)
    return {
        "data": data.rows.take(part) if rows else data.rows,
        "groups": group and data.table.analysed[group].iloc[part],
        "leave_out": [row for row in left_out if rows is None or row - 1 in rows],
    }


@memo
def _screened(
    data: Dataset, group: str | None, left_out: tuple[int, ...], rows: range | None, as_is: tuple[str, ...]
) -> mv.Outliers:
    return mv.screen(**_arguments(data, group, left_out, rows), as_is=as_is)


@memo
def _classical(data: Dataset, group: str | None, left_out: tuple[int, ...], rows: range | None) -> mv.Outliers:
    return mv.outliers(**_arguments(data, group, left_out, rows))


@memo
def _robust(
    data: Dataset, group: str | None, left_out: tuple[int, ...], rows: range | None, support: float
) -> mv.Outliers:
    return mv.outliers(**_arguments(data, group, left_out, rows), robust=True, support=support)


@memo
def _highest(data: Dataset, *scores: Scores) -> Floats:
    return scores[0].t2 if len(scores) == 1 else np.fmax(*(one.t2 for one in scores))


def rows_left_out(view: View) -> tuple[int, ...]:
    """They are named before any fit, so that they can be put back even if too few rows remain."""
    rows = tuple((view.data.positions(view[LEFT_OUT]) + 1).tolist())
    if rows:
        view.say("Left out of the fit: {}.", numbered("row", rows), tone="warn small")
        view.show(button(f"Put back {counted(len(rows), 'row')}", {LEFT_OUT: ()}, style="main"))
    return rows


def offer_screen(view: View) -> None:
    view.show(button("Screen this table", {METHOD: "screened"}, style="main"), near=True)


def controls(view: View, *, methods: bool = True, own_table: bool = False) -> None:
    """The choices that change a verdict."""
    if not own_table and view.session[s.JUDGED] == "saved" and view.session.baseline:  # the file has settled the rest
        view.slider(s.ALPHA)
        view.toggle(FDR, more=True)
        return
    method = view.choice(METHOD, buttons=True) if methods else view[METHOD]
    view.slider(s.ALPHA)
    if KINDS[method].assumes_gaussian:
        view.choice(SUPPORT, more=True)
    view.toggle(FDR, more=True)
    if view.data.group:
        view.toggle(WITHIN, more=True)


def as_shown(result: mv.Outliers, leave_one_out: bool) -> mv.Outliers:
    return replace(result, scores=result.scores.leave_one_out()) if leave_one_out else result


def causes(scores: Scores, at: Ints) -> list[str]:
    """For each of the rows `at`, the cell that is most to blame, in its own units."""
    return reasons(scores.take(at), [short(name, 40) for name in scores.rows.names])


@memo
def cell_map(data: Dataset, scores: Scores, rows: tuple[int, ...]) -> plot.Chart:
    """Of the given row numbers, or else of the worst rows. It ignores α, so a drag leaves it alone."""
    return plot.cell_map(
        mv.Outliers(scores, 0.01), positions=data.positions(rows) if rows else None, name_rows=data.name_rows
    )


def table_columns(result: mv.Outliers, at: Ints, leave_one_out: bool = False) -> list[list[str]]:
    """For the rows `at`: T², with a cross if flagged, the limit and the p-value."""
    part = result.take(at)
    shown = as_shown(part, leave_one_out)
    return [
        list(map(common.t2_cell, shown.t2, is_flagged(part), strict=True)),
        list(map(fixed, shown.limits)),
        list(map(p_value, part.p_values)),
    ]
