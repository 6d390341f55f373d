"""The verdicts as a spreadsheet, a report and a script."""

from typing import Any

import numpy as np

import mvlib as mv
from covariance_explorer.lessons.outliers import headline, verdicts
from covariance_explorer.lessons.outliers.row_list import group_names
from covariance_explorer.lessons.outliers.verdicts import Verdicts, judge
from covariance_explorer.live.markup import table
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.tab import Download, Tab, View
from covariance_explorer.shell.uploads import OWN_OPTIONS, PASTED
from mvlib import plot
from mvlib.data.export import with_verdicts
from mvlib.notes import listing
from mvlib.plot.text import html, percent, shows
from mvlib.stats import largest
from mvlib.stats.outliers import describe
from mvlib.stats.outliers.result import is_flagged

MOST_REPORTED = 1000
PASTED_FILE = "cells.tsv"


def scene(view: View) -> None:
    verdicts.controls(view)
    found = judge(view)
    view.layout(across=1, tall=0.42)
    view.chart(_charts(view, found)[found.chosen.scores.method])
    headline.show(view, found)
    view.below.append(
        html('<p><b>Methods, to copy</b></p><p class="methods" tabindex="0">{}</p>', _methods(view, found))
    )
    view.below.append(html('<p><b>The same result in Python</b></p><pre tabindex="0">{}</pre>', snippet(view, found)))


def _leaves_one_out(view: View, found: Verdicts) -> bool:
    """A screen's distances leave each row out already."""
    return not found.screened and view[verdicts.LEAVE_ONE_OUT]


def _charts(view: View, found: Verdicts) -> dict[str, plot.Chart]:
    options: dict[str, Any] = {
        "cloud": found.cloud(view),
        "dates": found.data.dates,
        "leave_one_out": _leaves_one_out(view, found),
    }
    return {name: plot.t2_chart(result, **options) for name, result in found.results.items()}


def _methods(view: View, found: Verdicts) -> str:
    """The library's paragraph, and what the app did to the data beforehand."""
    text = found.chosen.methods()
    if found.data.logged:
        text = f"We took the natural logarithm of {listing(found.data.logged, most=30)}. {text}"
    table = found.data.table
    text = " ".join([*table.notes_on_codes([name for name in found.data.variables if name in table.codes]), text])
    return text + (" T² is reported with each row left out of its own fit." if _leaves_one_out(view, found) else "")


def verdict_table(view: View) -> bytes:
    found = judge(view)
    results = {
        "robust " if name == "robust" else "": verdicts.as_shown(one, _leaves_one_out(view, found))
        for name, one in found.results.items()
    }
    return mv.to_csv(with_verdicts(view.data.table.cells(), results))


def report(view: View) -> str:
    found = judge(view)
    data, chosen = found.data, found.chosen
    parts: list[plot.Chart | str] = [f"{name.title()}: {result.sentence()}." for name, result in found.results.items()]
    if found.screened:
        chance = describe.by_chance(chosen.scores, chosen.alpha, chosen.fdr)
        parts = [f"{chosen.sentence()}. {chance} {describe.how_screened(chosen.scores)}"]
    elif found.obstacle:
        parts.append(f"No robust verdict. {found.obstacle}")
    parts += [*describe.failed_checks(chosen.scores, chosen.alpha), "Flagged means worth a look, not wrong."]
    parts += _charts(view, found).values()
    if "robust" in found.results:
        parts.append(plot.distance_distance(*found.results.values(), cloud=found.cloud(view)))
    parts.append(verdicts.cell_map(data, chosen.scores, ()))
    settings = {
        "Variables": ", ".join(data.names),
        "False discovery rate" if chosen.fdr else "α per row": percent(chosen.alpha),
        "Judged within": found.group or "the whole table",
        "Left out of the fit by choice": listing(found.left_out, most=MOST_REPORTED) or "no rows",
    } | ({"File": str(data.table.reading)} if data.table.reading else {})
    notes: list[str] = [
        *data.notes(view.columns, True),
        *(note for one in found.results.values() for note in one.scores.notes),
    ]
    if unused := [name for name in data.table.data if name not in data.variables]:
        notes.append(f"Columns not analysed: {listing(unused, most=100)}.")
    parts += [
        html("<h2>Flagged rows</h2>"),
        *_flagged_rows(view, found),
        html("<h2>Methods</h2>"),
        _methods(view, found),
        html("<h2>Settings</h2>"),
        table(["Setting", "Value"], settings.items()),
    ]
    parts += [html("<h2>What was left out</h2>"), *(dict.fromkeys(notes) or ["Nothing."])]
    return plot.report(
        f"Outliers in {data.title}",
        [*parts, html("<h2>The same result in Python</h2><pre>{}</pre>", snippet(view, found))],
    )


def snippet(view: View, found: Verdicts) -> str:
    data = found.data
    lines = ["import mvlib as mv", "", *_reading_code(view)]
    frame = "analysed" if data.table.codes else "data"
    columns = "table" if data.variables == data.table.variables else f"table.{frame}[{data.variables!r}]"
    if data.logged:
        lines.append(f"data = mv.log_columns({columns}, {data.logged!r})")
    options = ["data" if data.logged else columns, f"alpha={found.chosen.alpha:g}"]
    if found.chosen.fdr:
        options.append("fdr=True")
    if found.group:
        options.append(f"groups=table.{frame}[{found.group!r}]")
    if found.left_out:
        options.append(f"leave_out={list(found.left_out)}")
    if found.screened:
        as_is = [name for name in data.names if name in view[verdicts.AS_IS]]
        lines.append(f"screened = mv.screen({', '.join(options)}" + (f", as_is={as_is!r})" if as_is else ")"))
    else:
        lines.append(f"classical = mv.outliers({', '.join(options)})")
    if "robust" in found.results:
        lines.append(f"robust = mv.outliers({', '.join(options)}, robust=True, support={view[verdicts.SUPPORT]})")
    shown = "print({0}, {0}.leave_one_out, sep='\\n')" if _leaves_one_out(view, found) else "print({0})"
    return "\n".join([*lines, *map(shown.format, found.results)])


def _reading_code(view: View) -> list[str]:
    upload = view.session.upload
    if view.data.recipe:
        return [f"table = mv.Table.from_frame(mv.{view.data.recipe!r}.to_frame())"]
    if not (view.session.private and upload):
        return [f"table = mv.example({view[s.SOURCE]!r})"]
    arguments = [
        repr(PASTED_FILE if upload.name == PASTED else upload.name),
        *(f"{k}={v!r}" for k, v in upload.options.items() if k not in OWN_OPTIONS),
    ]
    line = f"table = mv.read_table({', '.join(arguments)})" + (".spread()" if upload.options.get("spread") else "")
    return [f"# First save the pasted cells as {PASTED_FILE}.", line] if upload.name == PASTED else [line]


def _flagged_rows(view: View, found: Verdicts) -> list[str]:
    flagged = np.flatnonzero(np.any([is_flagged(result) for result in found.results.values()], axis=0))
    if len(flagged) == 0:
        return ["No row is flagged."]
    at = flagged[largest(found.highest[flagged], MOST_REPORTED)]
    header, columns = ["Row"], [found.data.name_rows(at)]
    if any(groups := group_names(found.data, found.chosen.scores, at)):
        header, columns = [*header, "Group"], [*columns, groups]
    for name, result in found.results.items():
        header += ["Score" if found.screened else f"{name.title()} T²", "limit", "p-value"]
        columns += verdicts.table_columns(result, at, _leaves_one_out(view, found))
    cut = shows(len(at), len(flagged), "rows; the CSV has them all")
    lines = zip(*columns, verdicts.causes(found.chosen.scores, at), strict=True)
    return [f"× marks a value above its limit.{cut}", table([*header, "Main cause"], lines)]


_TABLE = Download("Your table with verdicts (CSV)", "outliers.csv", verdict_table, judge)
TAB = Tab(
    "export", "Take it away", scene, downloads=(_TABLE, Download("Report (HTML)", "outliers.html", report, judge))
)
