"""The verdicts that every tab of the Outliers page starts from, and their settings."""

from dataclasses import dataclass

import numpy as np

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.live.markup import button
from covariance_explorer.live.settings import Choice, Names, RowSet, Toggle
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import View
from mvlib import plot
from mvlib.notes import counted, numbered
from mvlib.plot.cloud import Cloud
from mvlib.plot.text import as_written, fixed, p_value, predicted_range, short
from mvlib.stats.outliers import describe
from mvlib.stats.outliers.result import is_flagged, main_causes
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

    @property
    def highest(self) -> Floats:
        """The highest of each row's T²."""
        return _highest(self.data, *(result.scores for result in self.results.values()))

    @property
    def screened(self) -> bool:
        return "screened" in self.results

    @property
    def in_excess(self) -> bool:
        """Whether any of the results flags far more rows than its α."""
        return any(describe.excess(result.scores, result.alpha) for result in self.results.values())

    def count(self, method: str) -> int:
        return int(np.count_nonzero(is_flagged(self.results[method])))

    def cloud(self, view: View) -> Cloud:
        return self.data.cloud(view[s.SELECTED], self.highest)


def judge(view: View) -> Verdicts:
    """The screen alone, or both textbook verdicts. The fits are memoised, so moving α never refits."""
    data, method, left_out = view.data, view[METHOD], rows_left_out(view)
    group, obstacle = data.group if view[WITHIN] else None, None
    if method == "screened":
        view.columns = ()
        fits = {method: _screened(data, group, left_out, tuple(name for name in data.names if name in view[AS_IS]))}
    else:
        try:
            fits = {"classical": _classical(data, group, left_out)}
        except mv.DataError:
            if data.variables:  # a table with too few complete rows for T² can still be screened
                offer_screen(view)
            raise
        try:
            fits["robust"] = _robust(data, group, left_out, float(view[SUPPORT]))
        except mv.DataError as error:
            obstacle = error
    results = {name: fit.at(view[s.ALPHA], fdr=view[FDR]) for name, fit in fits.items()}
    return Verdicts(data, results, results.get(method) or results["classical"], obstacle, group, left_out)


@memo
def _screened(data: Dataset, group: str | None, left_out: tuple[int, ...], as_is: tuple[str, ...]) -> mv.Outliers:
    return mv.screen(data.rows, groups=group and data.table.analysed[group], leave_out=left_out, as_is=as_is)


@memo
def _classical(data: Dataset, group: str | None, left_out: tuple[int, ...]) -> mv.Outliers:
    if not (group or left_out):
        return data.classical
    return mv.outliers(data.rows, groups=group and data.table.analysed[group], leave_out=left_out)


@memo
def _robust(data: Dataset, group: str | None, left_out: tuple[int, ...], support: float) -> mv.Outliers:
    groups = group and data.table.analysed[group]
    return mv.outliers(data.rows, robust=True, support=support, groups=groups, leave_out=left_out)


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


def controls(view: View, *, methods: bool = True) -> None:
    """The choices that change a verdict."""
    method = view.choice(METHOD, buttons=True) if methods else view[METHOD]
    view.slider(s.ALPHA)
    if method != "screened":
        view.choice(SUPPORT, more=True)
    view.toggle(FDR, more=True)
    if view.data.group:
        view.toggle(WITHIN, more=True)


def as_shown(result: mv.Outliers, leave_one_out: bool) -> mv.Outliers:
    return mv.Outliers(result.scores.leave_one_out(), result.alpha, result.fdr) if leave_one_out else result


def causes(scores: Scores, at: Ints) -> list[str]:
    """For each of the rows `at`, the cell that is most to blame, in its own units."""
    part = scores.take(at)
    others = "its other columns predict" if part.rows.shape[1] > 1 else "most rows have"

    def words(is_far: bool, column: str, value: float, low: float, high: float) -> str:
        if low <= value <= high and is_far:
            return (
                f"{short(column, 40)} is {as_written(value)}, which fits its other columns; they are unusual together"
            )
        return f"{short(column, 40)} is {as_written(value)}; {others} {predicted_range(low, high)}"

    found, far = main_causes(part).itertuples(index=False), scores.nulls[0].limit(0.05)
    return ["" if np.isnan(t2) else words(t2 > far, *cause) for t2, cause in zip(part.t2, found, strict=True)]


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
        list(map(common.t2_cell, shown.t2, is_flagged(part))),
        list(map(fixed, shown.limits)),
        list(map(p_value, part.p_values)),
    ]
