"""What the Correlations page found, for an upload's first screen, the report and the script."""

from contextlib import suppress

import mvlib as mv
from covariance_explorer.lessons.correlations import groups, results
from covariance_explorer.lessons.outliers import verdicts
from covariance_explorer.live.markup import Words, button, table
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import View
from mvlib import plot
from mvlib.notes import listing
from mvlib.plot.text import html, short
from mvlib.stats.correlation import words
from mvlib.stats.correlation.words import coefficient

EVENT = "correlations"
MOST_REPORTED = 10  # pairs of each kind
LONGEST_INVITATION = 160  # letters


def lead_there(view: View) -> None:
    """One sentence, and the way to the page. A tab that shows it handles `EVENT` with `open_page`."""
    with suppress(mv.DataError):
        result = results.plain(view)
        finding = result.doubt(*next(iter(result.fragile))) if result.fragile else f"{result.sentence()}."
        way = button("See all correlations", EVENT, style="link")
        view.say("{} {}", short(finding, LONGEST_INVITATION), way, tone="near")


def open_page(session: Session, text: str) -> None:
    session.go("correlations")


def for_report(view: View) -> list[plot.Chart | str]:
    """Each question with its answer, or the reason why it has none."""
    if len(view.data.names) < 2:
        return []
    sections = {"Which columns move together?": _together, "Which links are direct?": _direct}
    sections["How many dimensions are there?"] = _dimensions
    if _group(view):
        sections["Do groups differ?"] = _groups
    parts: list[plot.Chart | str] = []
    for question, section in sections.items():
        parts.append(html("<h2>{}</h2>", question))
        try:
            parts += section(view)
        except mv.LimitError:  # there may be room next time
            raise
        except mv.DataError as error:
            parts.append(str(error))
    return parts


def _together(view: View) -> list[plot.Chart | str]:
    result = results.plain(view)
    chart = results.correlation_map(view.data, result, None)
    parts: list[plot.Chart | str] = [f"{result.sentence()}.", *result.notes, chart]
    if result.blocks:
        blocks = [(k, listing(members, most=len(members))) for k, members in enumerate(result.leaders, 1)]
        parts.append(table(["Block", Words("Columns")], blocks))
    if result.fragile:
        parts.append(words.resting(len(result.fragile)))
        parts += [result.doubt(*pair) for pair in list(result.fragile)[:MOST_REPORTED]]
    if result.changed:
        parts.append(result.count_changed())
        parts += [result.change(*pair) for pair in list(result.changed)[:MOST_REPORTED]]
    return parts


def _direct(view: View) -> list[plot.Chart | str]:
    result = results.partial(view)
    parts: list[plot.Chart | str] = [result.summary(), *result.notes]
    links = result.links().head(MOST_REPORTED)
    if len(links):
        lines = [(f"{link.a} and {link.b}", coefficient(link.r)) for link in links.itertuples()]
        parts.append(table(["The strongest direct links", "partial r"], lines))
    return parts


def _dimensions(view: View) -> list[plot.Chart | str]:
    result = results.components(view)
    return [result.summary(), plot.scree(result)]


def _groups(view: View) -> list[plot.Chart | str]:
    result, group = results.plain(view), view.data.likely_group or ""
    found = groups.differences(view.data, result)
    parts: list[plot.Chart | str] = [f"{groups.sentence(group, result, found)}."]
    if len(found):
        parts.append(groups.listed(found.head(MOST_REPORTED), group, lambda a, b: f"{a} and {b}"))
    return parts


def _group(view: View) -> str | None:
    return None if results.group_labels(view.data, results.rows(view)) is None else view.data.likely_group


def script(view: View) -> list[str]:
    """Lines that follow one which reads `table`."""
    data = view.data
    if len(data.variables) < 2:
        return []
    columns = "table.variables" if data.variables == data.table.variables else repr(data.variables)
    frame = f"table.analysed[{columns}]"
    if data.logged:
        frame = f"mv.log_columns({frame}, {data.logged!r})"
    if left_out := (data.positions(view[verdicts.LEFT_OUT]) + 1).tolist():
        frame += f".drop({left_out})"
    group = _group(view)
    grouped = "" if group is None else f", groups=table.analysed[{group!r}]"
    return [
        f"columns = {frame}",
        f"correlations = mv.correlations(columns{grouped})",
        "print(correlations)",
        'print(mv.correlations(columns, method="partial"))',
        "print(mv.pca(columns))",
        *([] if group is None else ["print(correlations.differences())"]),
    ]
