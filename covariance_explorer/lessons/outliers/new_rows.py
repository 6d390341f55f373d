"""Rows judged against a frozen baseline."""

from dataclasses import replace
from functools import partial

import numpy as np

import mvlib as mv
from covariance_explorer.lessons.outliers import verdicts
from covariance_explorer.live.markup import button, table
from covariance_explorer.live.settings import Choice, Whole
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.session import Baseline
from covariance_explorer.shell.tab import Download, Tab, View
from covariance_explorer.shell.uploads import Upload
from mvlib import plot
from mvlib.data.export import with_verdicts
from mvlib.data.transform import with_logs
from mvlib.notes import listing
from mvlib.plot.cloud import Cloud
from mvlib.plot.text import fixed, short
from mvlib.stats import Rows
from mvlib.typing import Ints

_MODES = {"rest": "The rest of this table", "file": "A second file", "saved": "Against a saved baseline"}
MODE = Choice("new", "Judge", "rest", _MODES, reruns=True)
FIRST = Whole("k", "Baseline: first k rows", 0, 0, 5_000_000, scope="data", among=s.row_numbers)


def scene(view: View) -> None:
    mode, alpha, data = view[MODE], view.slider(s.ALPHA), view.data
    if mode == "rest":
        fewest = len(data.names) + 2
        view.slider(FIRST, low=fewest, high=max(data.n - 1, fewest), value=_first(view))
    model, own = baseline(view)
    view.layout(across=2, tall=0.8)
    if mode == "file" and view.session.second is None and own:
        view.chart(_chart(own.at(alpha), data, f"Baseline: {model.n:,} rows"))
        view.lead("The baseline is frozen. Drop in a second file to judge its rows.")
        return
    new, source = judged(view)
    new = new.at(alpha)
    top = max(new.limit, np.nanmax(new.t2, initial=0), np.nanmax(own.t2) if own else 0)
    if own:
        view.chart(_chart(own.at(alpha), data, f"Baseline: {model.n:,} rows", top))
    view.chart(_chart(new, source, "The remaining rows" if mode == "rest" else f"New rows: {source.title}", top))

    view.lead("New rows: {}.", new.sentence())
    if isinstance(model, mv.Gaussian):
        view.say(
            "This is classical T². New rows took no part in the fit, so their limit is the higher F limit, {}. "
            "They never change the baseline's verdicts.",
            fixed(new.limit, 3),
        )
    at = new.scores.worst[:6]
    t2 = verdicts.table_columns(new, at)[0]
    causes = new.take(at).to_frame()["main cause"].astype("str").fillna("")
    cells = zip(_names(new, source, at), t2, (short(cause, 18) for cause in causes), strict=True)
    view.side.append(table(["Worst rows", "T²", "main cause"], cells))
    view.say("The baseline has {} rows of {}.", f"{model.n:,}" if model.n else "no", listing(model.names), tone="small")
    for note in new.notes[:4]:
        view.say("{}", note, tone="warn small")
    if source is not view.data:
        for note in [*source.table.notes_on_codes(source.variables), *source.table.notes_on([])][:4]:
            view.say("{}: {}", source.title, note, tone="small")
    if view[s.SOURCE] != "drift" and not view.session.private:
        view.show(button("Open a process that drifts", {s.SOURCE: "drift", MODE: "rest"}))


def baseline(view: View) -> tuple[Baseline, mv.Outliers | None]:
    """The frozen fit and, unless it was loaded from a file, its verdicts on its own rows."""
    if view[MODE] != "saved":
        own = _own_verdicts(view.data, _first(view) or view.data.n, verdicts.rows_left_out(view))
        return own.model, own
    if view.session.baseline is None:
        raise mv.DataError("No baseline is loaded yet. Drop in a file made by “Save this baseline”.")
    return view.session.baseline[1], None


def judged(view: View) -> tuple[mv.Outliers, Dataset]:
    """The new rows' verdicts, and the table they come from."""
    model, second = baseline(View(view.session))[0], None if view[MODE] == "rest" else view.session.second
    if view[MODE] == "file" and second is None:
        raise mv.DataError("There are no new rows yet; drop in a second file.")
    return _judged(view.data, model, second, _first(view))


@memo
def _own_verdicts(data: Dataset, count: int, left_out: tuple[int, ...]) -> mv.Outliers:
    inside = np.arange(data.n) < count
    inside[data.positions(left_out)] = False
    return data.classical if inside.all() else mv.outliers(data.rows.take(inside))


@memo
def _judged(data: Dataset, model: Baseline, second: Upload | None, first: int) -> tuple[mv.Outliers, Dataset]:
    table = second and second.table
    source = Dataset(second.name, table) if second and table else data
    if first >= source.n:
        raise mv.DataError("The baseline takes every row, so none is left to judge. Use a second file.")
    try:
        if model.columns in (None, tuple(source.names)):
            rows = source.rows
        else:
            rows = replace(Rows.of(with_logs(source.table.analysed, model.names), model.columns), labelled=False)
        rows = rows.take(slice(first, None))
        if isinstance(model, mv.Gaussian):
            return mv.outliers(rows, reference=model), source
        return mv.screen(rows, reference=model), source
    except mv.DataError as error:
        raise mv.DataError(f"{source.title}: {error}") from None


def _first(view: View) -> int:
    """How many of this table's rows make the baseline, when the rest are judged; otherwise 0."""
    if view[MODE] != "rest":
        return 0
    return int(max(min(view[FIRST] or view.data.n // 2, view.data.n - 1), len(view.data.names) + 2))


def _names(result: mv.Outliers, source: Dataset, at: Ints) -> list[str]:
    return source.name_rows(result.scores.rows.labels[at].to_numpy() - 1)


def _chart(result: mv.Outliers, source: Dataset, title: str, top: float = 0) -> plot.Chart:
    numbers, t2 = result.scores.rows.labels.to_numpy(), result.t2
    cloud = Cloud.drawn(t2[:, None], ["T²"], t2, numbers, partial(_names, result, source) if source.label else None)
    dates = None if source.dates is None else source.dates.iloc[numbers - 1]
    return replace(plot.t2_chart(result, cloud=replace(cloud, width=result.model.p), dates=dates, top=top), title=title)


def _verdict_file(view: View) -> bytes:
    new, source = judged(view)
    return mv.to_csv(with_verdicts(source.table.cells().loc[new.scores.rows.labels], {"": new.at(view[s.ALPHA])}))


_SAVE = Download("Save this baseline", "baseline.json", lambda view: mv.save_baseline(baseline(view)[0]), baseline)
_VERDICTS = Download("New rows with verdicts (CSV)", "new-rows.csv", _verdict_file, judged)
TAB = Tab("new", "New rows", scene, downloads=(_SAVE, _VERDICTS))
