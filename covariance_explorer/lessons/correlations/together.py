"""Which columns move together: the map, and the rows behind each cell."""

import math

import pandas as pd
from markupsafe import Markup

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.lessons.correlations import pointing, results
from covariance_explorer.live.markup import Words, table, toned
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import Download, Tab, View
from mvlib import plot
from mvlib.data.export import joined
from mvlib.notes import listing
from mvlib.plot.correlations import shown_columns
from mvlib.plot.text import html, short
from mvlib.stats.correlation import words
from mvlib.stats.correlation.pairs import PairMatrix
from mvlib.stats.correlation.words import coefficient

PER_PAGE = 12


def scene(view: View) -> mv.Correlations:
    view.choice(results.MEASURE, buttons=True)
    common.generator(view)
    results.begin(view)
    result = _result(view)
    block = pointing.chosen_block(view, result)
    chart = results.correlation_map(view.data, result, block)
    focus = pointing.focus(view, result, shown_columns(result, block), _first_pair(result))
    across, up = result.names[focus.across], result.names[focus.up]
    view.map(chart, focus.cell)
    cloud = results.cloud(view, result.ranks or result.rows)
    view.aside(plot.correlation_pair(result, across, up, cloud=cloud))

    results.lead(view, result.sentence())
    _count_doubts(view, result)
    view.say("{}", readout(result, *focus.pair), tone="pair")
    if focus.pair in result.fragile:
        view.say("{} {}", _doubt(result, *focus.pair), results.offer_leaving_out(view, result, focus.pair), tone="pair")
    elif focus.pair in result.changed:
        view.say("{}", _doubt(result, *focus.pair), tone="pair")
    view.invite("point at a cell to see its rows. Click or tap to keep it.")
    results.show_notes(view, result.notes)
    common.selection(view)
    view.below += _ranked_list(view.data, result, *common.paging(view, len(result.ranking[0]), PER_PAGE))
    return result


def _result(view: View) -> mv.Correlations:
    return results.plain(view, ranks=view[results.MEASURE] == "ranks")


def _first_pair(result: mv.Correlations) -> tuple[int, int]:
    """The one that could mislead most, or else the strongest."""
    first, second = result.ranking
    return next(iter(result.fragile or result.changed), (int(first[0]), int(second[0])))


def _count_doubts(view: View, result: mv.Correlations) -> None:
    lines = []
    if result.fragile:
        worst = short(result.doubt(*next(iter(result.fragile))), results.LONGEST_SENTENCE) if result.blocks else ""
        lines.append(html("{} {} {}", toned("flagged", "×"), words.resting(len(result.fragile)), worst))
    if result.changed:
        lines.append(html("{} {}", toned("apart", "▲"), short(result.count_changed(), results.LONGEST_SENTENCE)))
    if lines:
        view.say("{}", Markup("<br>").join(lines), tone="near")


def readout(result: PairMatrix, i: int, j: int) -> Markup:
    r, n = result.r[i, j], f"{result.counts[i, j]:,}"
    if math.isnan(r):
        return html("This pair has no correlation: it needs three rows in which both columns vary, and shares {}.", n)
    if math.isnan(result.interval(i, j)[0]):
        return html("<b>r = {}</b>, from {} rows.", coefficient(r), n)
    return html("<b>r = {}</b>, with a 95% interval of {}, from {} rows.", coefficient(r), interval(result, i, j), n)


def interval(result: PairMatrix, i: int, j: int) -> str:
    low, high = map(float, result.interval(i, j))
    return "–" if math.isnan(low) else f"{coefficient(low)} to {coefficient(high)}"


@memo
def _ranked_list(data: Dataset, result: mv.Correlations, page: int, pages: int) -> list[Markup]:
    part = slice(page * PER_PAGE, (page + 1) * PER_PAGE)
    header = ["Pairs, strongest first", "r", "95% interval", "rows"]
    has_doubts = bool(result.fragile or result.changed)
    lines = []
    for i, j in zip(*(column[part].tolist() for column in result.ranking), strict=True):
        line = [pointing.pair_button(data.names[i], data.names[j]), coefficient(result.r[i, j])]
        line += [interval(result, i, j), f"{result.counts[i, j]:,}"]
        lines.append([*line, _doubt(result, i, j)] if has_doubts else line)
    listed = table([*header, Words("")] if has_doubts else header, lines)
    return [listed, common.page_turner(page, pages)]


def _doubt(result: mv.Correlations, i: int, j: int) -> str:
    if (i, j) in result.changed:
        return html("{} Within groups, r is {}.", toned("apart", "▲"), coefficient(result.changed[i, j]))
    if (i, j) not in result.fragile:
        return ""
    r_without, at = result.fragile[i, j]
    return html("{} {}", toned("flagged", "×"), words.without_briefly(r_without, result.rows.labels[at].sort_values()))


def _matrix_file(view: View) -> bytes:
    """In the order of the map."""
    result = _result(view)
    order = result.order
    square = pd.DataFrame(result.r, result.names, result.names).loc[order, order].reset_index(drop=True)
    return mv.to_csv(joined(pd.DataFrame({"column": order}), square), like=view.data.table)


def _pairs_file(view: View) -> bytes:
    pairs = _result(view).pairs()
    pairs["rows"] = [listing(rows, most=len(rows)) for rows in pairs["rows"]]
    return mv.to_csv(pairs, like=view.data.table)


TAB = Tab(
    "together",
    "Blocks",
    scene,
    pointing.handlers(_result),
    (
        Download("Matrix (CSV)", "correlations.csv", _matrix_file, _result),
        Download("Pairs (CSV)", "pairs.csv", _pairs_file, _result),
    ),
)
