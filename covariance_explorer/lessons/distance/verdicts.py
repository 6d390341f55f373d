"""Each row's verdict by the diagonal rule, and by the full Σ⁻¹."""

import numpy as np

import mvlib as mv
from covariance_explorer.lessons import common
from covariance_explorer.live.markup import maths, table
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.digits import percent
from mvlib.stats import largest
from mvlib.stats.outliers.diagonal import diagonal_false_alarms
from mvlib.stats.outliers.result import is_flagged
from mvlib.typing import Floats


def scene(view: View) -> float:
    """Returns the diagonal rule's real false-alarm rate."""
    common.generator(view, s.RHO, more=(s.N,))
    alpha, data = view.slider(s.ALPHA), view.data
    result, model, naive = data.classical.at(alpha), data.model, data.model.diagonal()
    diagonal, either = _diagonal_distances(data)
    limits = result.limit, mv.t2_limit(naive.rank, alpha=alpha)
    view.layout(across=1)
    view.chart(plot.verdicts(data.cloud(view[s.SELECTED], either), result.t2, diagonal, limits))

    full, alone = is_flagged(result), diagonal > limits[1]
    both, by_full, by_diagonal = (int(np.count_nonzero(mask)) for mask in (full & alone, full, alone))
    counts = {
        "both": both,
        "full only": by_full - both,
        "diagonal only": by_diagonal - both,
        "neither": result.scores.judged - by_full - by_diagonal + both,
    }
    varying = np.ix_(naive.factor.basis, naive.factor.basis)
    rate = diagonal_false_alarms(model.corr[varying], alpha)
    view.lead(
        'At these correlations the <span class="diagonal">diagonal rule</span> fires on {} of ordinary rows, '
        "where α promises {}.",
        percent(rate),
        percent(alpha),
    )
    view.side.append(
        table(
            [f"Flagged over {model.p} variables by", "rows"], [(name, f"{count:,}") for name, count in counts.items()]
        )
    )
    kinds = np.flatnonzero(full & ~alone), np.flatnonzero(alone & ~full)
    at = np.concatenate([data.positions(view[s.SELECTED])[:3], *(rows[largest(either[rows], 3)] for rows in kinds)])
    at = at[np.sort(np.unique(at, return_index=True)[1])]
    if len(at):
        names = (("neither", "diagonal only"), ("full only", "both"))
        cells = [
            (name, names[int(full[k])][int(alone[k])]) for name, k in zip(common.row_buttons(view, at), at, strict=True)
        ]
        view.side.append(table(["Row", "flagged by"], cells, marked=common.marked(view, at)))
    view.invite(
        "{}",
        "raise ρ, or add variables in the sidebar, and watch the two rules disagree."
        if data.recipe
        else "click a point to see its verdict.",
    )
    view.formula(
        "Two squared distances",
        maths('<span class="diagonal">D^2 = ∑ z_j^2</span>'),
        maths('<span class="full">D^2 = d^T Σ^−1 d</span>'),
        key="The diagonal rule adds up the squared z-scores. The Mahalanobis distance weighs the differences d from "
        "the mean by the inverse covariance matrix. α is the share of ordinary rows that a limit should flag.",
    )
    return rate


@memo
def _diagonal_distances(data: Dataset) -> tuple[Floats, Floats]:
    """Each row's D² by the diagonal, and the larger of that and its T²."""
    diagonal = data.model.diagonal().squared_distance(data.rows)
    return diagonal, np.maximum(diagonal, data.classical.t2)


TAB = Tab("verdicts", "A verdict for each row", scene)
