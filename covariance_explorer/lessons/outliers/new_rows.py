"""Rows judged against a baseline: part of the table on show, the whole of it, or one that was saved."""

from dataclasses import replace

import numpy as np

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.lessons.outliers import baseline, export, headline, not_measured, over_time, row_list, verdicts
from covariance_explorer.lessons.outliers.verdicts import Verdicts, judge
from covariance_explorer.live.markup import button
from covariance_explorer.live.settings import parse_point
from covariance_explorer.live.view import handle
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Download, Tab, View
from mvlib import plot
from mvlib.notes import listing
from mvlib.plot import marks, style
from mvlib.plot.chart import Spec
from mvlib.plot.control_chart import cloud_of
from mvlib.plot.traces import trace

TRACES = 2


def scene(view: View) -> None:
    verdicts.controls(view)
    mode = view[s.JUDGED]
    if mode != "saved":
        rows = baseline.chosen_rows(view) or range(view.data.n)
        view.slider(s.LAST, low=min(baseline.FEWEST, view.data.n), high=view.data.n, value=rows.stop)
    found = _judged(view)
    data = found.data
    cloud = cloud_of(found.chosen, found.cloud(view))
    chart = plot.t2_chart(found.chosen, cloud=cloud, dates=data.dates)
    ends = _mark_baseline(chart, data, found.own or range(data.n)) if data is view.data else []
    view.chart(chart, *ends, high=2)
    view.revision = f"{data.title} {mode}"

    periods = over_time.find(found) if data.in_time_order else None
    columns = periods.columns[:TRACES].tolist() if periods and periods.runs else []
    view.layout(across=1, tall=1 if columns else 0.6, least=120)
    for column in columns:
        view.chart(trace(found.chosen.scores, column, cloud, data.dates, chart))
    for panel in view.panels:
        panel["chart"].layout["margin"]["l"] = chart.layout["margin"]["l"]

    headline.show(view, found)
    headline.formula(view, found)
    if periods and over_time.has_runs(found):
        view.side.append(over_time.listed(data, periods))
        not_measured.offer(view, found, [data.names[j] for j in periods.columns])
    else:
        row_list.show(view, found, False)
    common.selection(view)
    if found.model:
        view.say("The baseline has {} rows of {}.", f"{found.model.n:,}", listing(data.names, most=6), tone="small")
    if mode == "file" and data is view.data:
        view.invite("drop in a second file above, to judge its rows against this baseline.")
    elif ends:
        view.invite("drag the rings on the chart to choose the baseline. The other rows are then judged as new.")
    if view[s.SOURCE] != "drift" and not view.session.private:
        view.show(button("Open a process that drifts", {s.SOURCE: "drift", s.JUDGED: "rest", s.LAST: 100}))


def _judged(view: View) -> Verdicts:
    session = view.session
    if view[s.JUDGED] == "saved" and session.baseline is None:
        raise mv.DataError("No baseline is loaded yet. Drop in a file made by “Save this baseline”.")
    found = judge(view)
    if view[s.JUDGED] == "saved" and session.baseline and found.model is not session.baseline[1]:
        if session.private:  # this raises an error that names the columns which the table lacks
            baseline.of_new_table(session, view.data.title, view.data.table, session.baseline[1])
        raise mv.DataError(f"{session.baseline[1]} Now drop in the file of new rows to judge.")
    return found


def _places(data: Dataset) -> np.ndarray | None:
    """Where each row lies along the chart; or None if the rows are not in the order of their dates."""
    dates = data.dates
    if dates is None or dates.hasnans or dates.min() == dates.max():
        return np.arange(1, data.n + 1)
    in_order = dates.is_monotonic_increasing or dates.is_monotonic_decreasing
    return (dates - dates.iloc[0]).to_numpy() / np.timedelta64(1, "D") if in_order else None


def _mark_baseline(chart: plot.Chart, data: Dataset, rows: range) -> list[Spec]:
    """Shade the baseline's rows, and give the handles of its two ends."""
    if (places := _places(data)) is None:
        return []
    first, last, (low, high) = places[rows.start], places[rows.stop - 1], chart.layout["yaxis"]["range"]
    chart.traces.insert(0, marks.boxes(first, last, low, high, style.FULL, 0.1))
    chart.add(marks.label((first + last) / 2, high, "baseline", style.FULL, "bottom center"))
    level = 0.25 * low + 0.75 * high
    return [
        handle("baseline start", (first, level), "Start of the baseline", style.FULL, only_x=True),
        handle("baseline end", (last, level), "End of the baseline", style.FULL, only_x=True),
    ]


def _nearest(session: Session, text: str, *, last: bool) -> int:
    """The number of the row at a dragged place. Of several at one date, the first or the `last`."""
    if (places := _places(session.data)) is None:
        raise ValueError(text)
    distances = np.abs(places - parse_point(text)[0])
    return len(places) - int(distances[::-1].argmin()) if last else int(distances.argmin()) + 1


def _move_start(session: Session, text: str) -> None:
    session[s.FIRST] = max(
        min(_nearest(session, text, last=False), (session[s.LAST] or session.data.n) - baseline.FEWEST), 1
    )


def _move_end(session: Session, text: str) -> None:
    row = max(_nearest(session, text, last=True), session[s.FIRST] + baseline.FEWEST)
    session[s.LAST] = row if row < session.data.n else 0


def _to_save(view: View) -> mv.Baseline:
    session = view.session
    if view[s.JUDGED] == "saved" and session.baseline is None:
        raise mv.DataError("No baseline is loaded.")
    model = session.baseline[1] if view[s.JUDGED] == "saved" and session.baseline else verdicts.frozen(view)[0]
    return replace(model, alpha=float(view[s.ALPHA]), fdr=view[verdicts.FDR])


def _new_rows(view: View) -> Verdicts:
    if not (found := _judged(view)).against:
        raise mv.DataError("There are no new rows yet; drop in a second file, or choose part of this table.")
    return found


_SAVE = Download("Save this baseline", "baseline.json", lambda view: mv.save_baseline(_to_save(view)), _to_save)
_VERDICTS = Download("New rows with verdicts (CSV)", "new-rows.csv", export.verdict_table, _new_rows)
_EVENTS = {"baseline start": _move_start, "baseline end": _move_end, "period": over_time.select_period}
TAB = Tab("new", "New rows", scene, _EVENTS, (_SAVE, _VERDICTS))
