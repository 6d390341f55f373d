"""How many dimensions there are: the scree plot, the biplot and the loadings."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from markupsafe import Markup

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.lessons.correlations import results
from covariance_explorer.lessons.outliers import verdicts
from covariance_explorer.live.markup import table
from covariance_explorer.live.settings import Whole
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import Download, Tab, View
from mvlib import plot
from mvlib.data.export import csv_parts, joined
from mvlib.plot import style
from mvlib.plot.cloud import Cloud
from mvlib.plot.text import fixed, html, short
from mvlib.stats import Rows
from mvlib.stats.outliers.result import is_flagged

MOST_COMPONENTS = 8  # that are offered and listed
ACROSS = Whole("pcx", "Across", 1, 1, MOST_COMPONENTS, scope="data")
UP = Whole("pcy", "Up", 2, 1, MOST_COMPONENTS, scope="data")
PER_PAGE = 40
FULL_TINT = 0.6  # the opacity of a loading of 1


def scene(view: View) -> mv.PrincipalComponents:
    results.begin(view)
    result = results.components(view)
    at = _chosen(view, result)
    common.generator(view)
    rows = result.joint.rows
    view.layout(across=1, least=400)
    view.chart(
        plot.biplot(result, components=at, groups=results.group_labels(view.data, rows), cloud=_cloud(view, rows))
    )
    view.aside(plot.scree(result))

    results.lead(view, result.sentence())
    results.qualify(view)
    for k in at:
        view.say("{}", short(result.describe(k), results.LONGEST_SENTENCE), tone="pair")
    view.say("A loading is a column's correlation with a component.", tone="small")
    results.show_notes(view, result.notes)
    view.say(
        "A dimension counts if it holds more variance than in 95% of tables with each column shuffled.", tone="small"
    )
    if result.joint.has_blanks:
        view.say("In a row's scores, a blank counts as what the rest of that row predicts.", tone="small")
    common.selection(view)
    view.below += _loadings(view.data, result, *common.paging(view, len(result.names), PER_PAGE))
    return result


def _offered(result: mv.PrincipalComponents) -> int:
    """Those above noise, and at least two."""
    return min(max(result.count, 2), MOST_COMPONENTS)


def _chosen(view: View, result: mv.PrincipalComponents) -> tuple[int, int]:
    count = _offered(result)
    if count == 2:
        return 0, 1
    options: dict[float, str] = dict(enumerate(result.components[:count], 1))
    across = int(view[ACROSS]) if view[ACROSS] in options else 1
    view.menu(ACROSS, ACROSS.label, options, across)
    del options[across]
    up = int(view[UP] if view[UP] in options else next(iter(options)))
    view.menu(UP, UP.label, options, up)
    return across - 1, up - 1


def _cloud(view: View, rows: Rows) -> Cloud:
    """With the rows that the Outliers page flags, if it has a verdict."""
    unseen = View(view.session)  # which takes what that page says about its verdict
    try:
        verdict = verdicts.whole_table(unseen).chosen
    except mv.DataError:
        return results.cloud(view, rows)
    view.used |= unseen.used
    return results.cloud(view, rows, verdict.scores.t2).marked(is_flagged(verdict)[rows.labels - 1])


@memo
def _loadings(data: Dataset, result: mv.PrincipalComponents, page: int, pages: int) -> list[Markup]:
    """Each column stands with the component that it follows most."""
    count = _offered(result)
    loadings = np.asarray(result.loadings)[:, :count]
    order = np.lexsort([-np.abs(loadings).max(axis=1), np.abs(loadings).argmax(axis=1)])
    lines = [
        [short(result.names[j], 40), *map(_tinted, loadings[j].tolist())]
        for j in order[page * PER_PAGE : (page + 1) * PER_PAGE]
    ]
    header = ["Loadings", *result.components[:count]]
    return [table(header, lines), common.page_turner(page, pages)]


def _tinted(loading: float) -> Markup:
    colour = style.tint(style.POSITIVE if loading > 0 else style.NEGATIVE, round(FULL_TINT * abs(loading), 2))
    return html('<span class="tinted" style="background: {}">{}</span>', colour, fixed(loading))


def _scores_file(view: View) -> Iterator[bytes]:
    """Rows that are left out of the fit get scores too."""
    result, data = results.components(view), view.data
    count = max(result.count, 2)

    def with_scores(cells: pd.DataFrame) -> pd.DataFrame:
        scores = result.project(data.rows.take(cells.index.to_numpy() - 1), count)
        return joined(cells, pd.DataFrame(scores, cells.index, result.components[:count]))

    return csv_parts(map(with_scores, data.table.cells_in_parts()), data.table)


def _loadings_file(view: View) -> bytes:
    result = results.components(view)
    loadings = pd.DataFrame(result.loadings, columns=result.components)
    return mv.to_csv(joined(pd.DataFrame({"column": result.names}), loadings), like=view.data.table)


TAB = Tab(
    "dimensions",
    "Dimensions",
    scene,
    downloads=(
        Download("Your table with scores (CSV)", "scores.csv", _scores_file, results.components),
        Download("Loadings (CSV)", "loadings.csv", _loadings_file, results.components),
    ),
)
