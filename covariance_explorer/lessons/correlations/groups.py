"""Whether groups differ: the pairs whose correlation is not the same in each, or reverses when they are pooled."""

import math
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.lessons.correlations import pointing, results
from covariance_explorer.live.markup import Words, button, table
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import NONE, Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import Tab, View
from mvlib.plot.marks import group_name
from mvlib.plot.one_pair import by_group
from mvlib.plot.text import short, shows
from mvlib.stats.correlation import words
from mvlib.stats.correlation.groups import FEWEST_COMPARED, LEAST_GAP
from mvlib.stats.correlation.words import coefficient

MOST_DRAWN = 4  # groups; of more, the two that differ most surely are drawn
PER_PAGE = 12
NAME_LETTERS = 28


def scene(view: View) -> None:
    results.begin(view)
    data = view.data
    group, labels = data.likely_group, results.group_labels(data, results.rows(view))
    if not data.recipe:
        view.pick(s.GROUP, [NONE, *data.table.categories], group or NONE)
    if group is None or labels is None:
        view.show(button("Open the penguins", {s.SOURCE: "penguins"}, style="link"))
        with view.attempt("No groups"):
            raise mv.DataError(
                "There are no groups to compare. Choose a column with 2 to 30 categories, if there is one."
            )
        return
    result = results.plain(view)
    found = differences(data, result)
    i, j = pointing.picked(view, result, _first_pair(data, result, found))
    view.revision = f"{group} {i} {j}"

    results.lead(view, sentence(group, result, found))
    if found["reverses"].any() and found["differs"].any():
        view.say("{}", words.also_differ(int(found["differs"].sum())), tone="near")
    results.qualify(view, (min(i, j), max(i, j)))
    view.below += _ranked_list(data, found, *common.paging(view, len(found), PER_PAGE))
    view.layout(across=1, tall=0.72 if len(found) else 1, least=340)
    _show_pair(view, result, found, group, i, j)
    if len(found) > 1:
        view.invite("press another pair in the list under the chart.")
    view.say(
        "A difference counts if it is at least {}, survives a false discovery rate of 5%, and holds for the ranks too. "
        "Groups of fewer than {} rows are not compared.",
        LEAST_GAP,
        FEWEST_COMPARED,
        tone="small",
    )
    results.show_notes(view, result.notes)
    common.selection(view)


@memo
def differences(data: Dataset, result: mv.Correlations) -> pd.DataFrame:
    return result.differences()


def sentence(group: str, result: mv.Correlations, found: pd.DataFrame) -> str:
    assert result.grouping is not None
    if found.empty and np.isnan(result.grouping.p_values).all():
        return words.not_compared(short(group, 40), FEWEST_COMPARED)
    differ, reverse, change = (int(found[kind].sum()) for kind in ("differs", "reverses", "changes"))
    return words.compared(short(group, 40), differ, reverse, change, math.comb(len(result.names), 2))


def _first_pair(data: Dataset, result: mv.Correlations, found: pd.DataFrame) -> tuple[int, int]:
    if len(found):
        return data.names.index(found["a"].iloc[0]), data.names.index(found["b"].iloc[0])
    assert result.grouping is not None
    first, second = np.triu_indices(len(result.names), 1)
    closest_call = np.nan_to_num(result.grouping.p_values, nan=2).argmin()
    return int(first[closest_call]), int(second[closest_call])


def _show_pair(view: View, result: mv.Correlations, found: pd.DataFrame, group: str, i: int, j: int) -> None:
    labels, fits, pooled = _fits(view.data, result, i, j)
    drawn = _drawn(result, fits, i, j)
    chart = by_group(result, i, j, results.cloud(view, result.rows), labels, drawn)
    chart.note += shows(len(drawn), len(fits), "groups")
    view.chart(chart)

    a, b = (short(result.names[k], 40) for k in (i, j))
    view.say("{}", words.overall_and_within(a, b, result.r[i, j], _correlation(pooled)), tone="near")
    two_names = {result.names[i], result.names[j]}
    entry = next(found[found["a"].isin(two_names) & found["b"].isin(two_names)].itertuples(), None)
    if entry:
        view.say("{}", _finding(entry, group), tone="near")
    own = [_correlation(fit) for fit in drawn.values()]
    if not (entry and entry.differs) and max(own, default=0) - min(own, default=0) >= LEAST_GAP:
        view.say("The groups' own correlations may differ only by chance, or through a few rows.")
    lines = [
        (short(group_name(group, name), 30), f"{fit.n:,}", coefficient(_correlation(fit))) for name, fit in fits.items()
    ]
    view.side.append(table(["Group", "rows", "r"], lines))


@memo
def _fits(
    data: Dataset, result: mv.Correlations, i: int, j: int
) -> tuple[Any, dict[Hashable, mv.Gaussian], mv.Gaussian]:
    """Each row's group, each group's fit with the largest first, and the pooled fit."""
    labels = results.group_labels(data, result.rows)
    fits, pooled = mv.fit_groups(result.rows.select([i, j]), labels)
    return labels, dict(sorted(fits.items(), key=lambda item: -(item[1].n or 0))), pooled


def _correlation(fit: mv.Gaussian) -> float:
    return float(fit.corr[0, 1]) if np.all(fit.std) else math.nan


def _drawn(result: mv.Correlations, fits: dict[Hashable, mv.Gaussian], i: int, j: int) -> dict[Hashable, mv.Gaussian]:
    if len(fits) <= MOST_DRAWN or result.grouping is None:
        return fits
    ends = result.grouping.ends_of(min(i, j), max(i, j))
    chosen = {name: fit for name, fit in fits.items() if name in ends}
    return chosen if len(chosen) == 2 else dict(list(fits.items())[:MOST_DRAWN])


@memo
def _ranked_list(data: Dataset, found: pd.DataFrame, page: int, pages: int) -> list[Markup]:
    if found.empty:
        return []
    part = found.iloc[page * PER_PAGE : (page + 1) * PER_PAGE]
    return [listed(part, data.likely_group or "", pointing.pair_button), common.page_turner(page, pages)]


def listed(found: pd.DataFrame, group: str, name_pair: Callable[[str, str], str]) -> Markup:
    lines = [
        [name_pair(pair.a, pair.b), coefficient(pair.r), coefficient(pair.r_within), _finding(pair, group)]
        for pair in found.itertuples()
    ]
    return table(["Pairs", "all rows", "within groups", Words("")], lines)


def _finding(pair: Any, group: str) -> str:
    sentences = []
    if pair.reverses:
        sentences.append("Pooling the groups changes its sign.")
    elif pair.changes:
        sentences.append("Pooling the groups changes it.")
    if pair.differs:
        low, high = (short(group_name(group, label), NAME_LETTERS) for label in (pair.lowest, pair.highest))
        sentences.append(f"r is {coefficient(pair.r_lowest)} in {low}, and {coefficient(pair.r_highest)} in {high}.")
    return " ".join(sentences)


TAB = Tab("groups", "Groups", scene)
