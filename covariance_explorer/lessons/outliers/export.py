"""The verdicts as a spreadsheet, a report and a script."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from covariance_explorer.lessons.correlations import findings
from covariance_explorer.lessons.outliers import headline, over_time, verdicts
from covariance_explorer.lessons.outliers.row_list import group_names
from covariance_explorer.lessons.outliers.snippet import snippet
from covariance_explorer.lessons.outliers.verdicts import Verdicts, judge
from covariance_explorer.live.markup import table
from covariance_explorer.shell.tab import Download, Tab, View
from mvlib import plot
from mvlib.data.export import csv_parts, joined, with_verdicts
from mvlib.digits import percent
from mvlib.notes import listing
from mvlib.plot.text import html, shows
from mvlib.stats import largest
from mvlib.stats.outliers import describe
from mvlib.stats.outliers.result import is_flagged

MOST_REPORTED = 1000


def scene(view: View) -> None:
    verdicts.controls(view)
    found = judge(view)
    view.layout(across=1, tall=0.42)
    view.chart(_charts(view, found)[found.chosen.scores.method])
    headline.show(view, found)
    view.below.append(
        html('<p><b>Methods, to copy</b></p><p class="methods" tabindex="0">{}</p>', _methods(view, found))
    )
    view.below.append(
        html(
            '<p><b>The same result in Python</b></p><pre tabindex="0">{}</pre>',
            snippet(view, found, _leaves_one_out(view, found)),
        )
    )


def _leaves_one_out(view: View, found: Verdicts) -> bool:
    """A screen's distances leave each row out already."""
    return found.assumes_gaussian and not found.against and view[verdicts.LEAVE_ONE_OUT]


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


def verdict_table(view: View) -> Iterator[bytes]:
    found = judge(view)
    results = {
        "robust " if name == "robust" and found.compared else "": verdicts.as_shown(one, _leaves_one_out(view, found))
        for name, one in found.results.items()
    }

    def marked(cells: pd.DataFrame) -> pd.DataFrame:
        frame = with_verdicts(cells, results)
        if found.own is None:
            return frame
        inside = frame.index.to_series().between(found.own.start + 1, found.own.stop)
        return joined(frame, inside.map({True: "yes", False: "no"}).to_frame("in the baseline"))

    return csv_parts(map(marked, found.data.table.cells_in_parts()), found.data.table)


def report(view: View) -> str:
    found = judge(view)
    data, chosen = found.data, found.chosen
    parts: list[plot.Chart | str] = [*_findings(found), "Flagged means worth a look, not wrong."]
    parts += _charts(view, found).values()
    if found.against:
        parts.insert(0, f"The baseline is {found.against}.")
    if shift := over_time.shift_sentence(data):
        parts.insert(0, shift)
    if found.compared:
        parts.append(plot.distance_distance(*found.results.values(), cloud=found.cloud(view)))
    parts.append(verdicts.cell_map(data, chosen.scores, ()))
    settings = {
        "Variables": ", ".join(data.names),
        "False discovery rate" if chosen.fdr else "α per row": percent(chosen.alpha),
        "Baseline": found.against or "the whole table",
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
        *([over_time.listed(data, over_time.find(found, 50), selectable=False)] if over_time.has_runs(found) else []),
        *_flagged_rows(view, found),
        html("<h2>Methods</h2>"),
        _methods(view, found),
        html("<h2>Settings</h2>"),
        table(["Setting", "Value"], settings.items()),
    ]
    parts += [html("<h2>What was left out</h2>"), *(dict.fromkeys(notes) or ["Nothing."])]
    if data is view.data:  # and not a second file
        parts += findings.for_report(view)
    return plot.report(
        f"Outliers in {data.title}",
        [
            *parts,
            html("<h2>The same result in Python</h2><pre>{}</pre>", snippet(view, found, _leaves_one_out(view, found))),
        ],
    )


def _findings(found: Verdicts) -> list[str]:
    """The verdict, with the same counts as on screen."""
    if found.against:
        scores = found.new.scores
        return [headline.against_baseline(found), *scores.findings(), *headline.within_baseline(found), scores.how()]
    chosen = found.chosen
    if not found.assumes_gaussian:
        return [chosen.summary()]
    counts = [f"{result.scores.title}: {result.sentence()}." for result in found.results.values()]
    obstacle = [f"No robust verdict. {found.obstacle}"] if found.obstacle else []
    return [*counts, *obstacle, *describe.failed_checks(chosen.scores, chosen.alpha)]


def _flagged_rows(view: View, found: Verdicts) -> list[str]:
    flagged = np.flatnonzero(np.any([is_flagged(result) for result in found.results.values()], axis=0))
    if len(flagged) == 0:
        return ["No row is flagged."]
    at = flagged[largest(found.highest[flagged], MOST_REPORTED)]
    header, columns = ["Row"], [found.data.name_rows(at)]
    if any(groups := group_names(found.data, found.chosen.scores, at)):
        header, columns = [*header, "Group"], [*columns, groups]
    for result in found.results.values():
        header += [result.scores.title, "limit", "p-value"]
        columns += verdicts.table_columns(result, at, _leaves_one_out(view, found))
    cut = shows(len(at), len(flagged), "rows; the CSV has them all")
    lines = zip(*columns, verdicts.causes(found.chosen.scores, at), strict=True)
    return [f"× marks a value above its limit.{cut}", table([*header, "Main cause"], lines)]


_TABLE = Download("Your table with verdicts (CSV)", "outliers.csv", verdict_table, judge)
TAB = Tab(
    "export", "Take it away", scene, downloads=(_TABLE, Download("Report (HTML)", "outliers.html", report, judge))
)
