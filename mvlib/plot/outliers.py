"""Which rows are unusual, how sure that is, and why."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from mvlib.digits import percent
from mvlib.errors import DataError
from mvlib.plot import marks, style
from mvlib.plot.bars import bars
from mvlib.plot.chart import Chart, axis, plane, span
from mvlib.plot.cloud import Cloud
from mvlib.plot.control_chart import LINES, cloud_of
from mvlib.plot.text import fixed, shows
from mvlib.stats.ellipse import unit_circle
from mvlib.stats.normality import Bulk, qq_envelope
from mvlib.stats.outliers.contributions import most_extreme_projection
from mvlib.stats.outliers.result import Outliers, is_flagged
from mvlib.stats.simulation import Simulation

MOST_CELLS = 6000
_BROKEN = "Row {} breaks a constant or an exact relation of the fit, so it is infinitely far. The cell map shows where."


def distance_distance(classical: Outliers, robust: Outliers, *, cloud: Cloud | None = None) -> Chart:
    """Each row's robust distance against its classical one (Rousseeuw & Van Driessen 1999).

    Parameters:
        classical, robust: Two verdicts on the same rows.
        cloud: The rows to draw, if they were sampled already.
    Returns:
        A `Chart` with the masked rows at the top left.

    >>> data = mv.Recipe().to_frame()
    >>> chart = distance_distance(mv.outliers(data), mv.outliers(data, robust=True))
    """
    cloud = cloud_of(robust, cloud).marked(is_flagged(classical) | is_flagged(robust))
    x, y = (np.sqrt(result.scores.t2[cloud.at]) for result in (classical, robust))
    across, up = np.sqrt(classical.limit), np.sqrt(robust.limit)
    right, top = span(x, 1.25 * across)[1], span(y, 1.25 * up)[1]
    crowded = across < right / 2  # the labels then go to the right, clear of the rows and of each other
    note = cloud.note("D is the square root of T². Top left: masked rows.", pair=False)
    return plane(
        "Robust against classical distance", note, axis("classical D", (0, right)), axis("robust D", (0, top))
    ).add(
        marks.line([0, right], [0, right], style.DATA, 1, "dot"),
        *cloud.scatter(x, y),
        marks.line([across] * 2, [0, 100 * top]),
        marks.line([0, 100 * right], [up] * 2, style.ROBUST, dash="dashdot"),
        marks.label(across, 0, " classical limit ", style.FULL, "top right" if crowded else "top left"),
        marks.label(right if crowded else 0, up, " robust limit", style.ROBUST, "top left" if crowded else "top right"),
    )


def qq(result: Outliers | Bulk) -> Chart:
    """Sorted T² against the quantiles of its null distribution.

    Parameters:
        result: A verdict, or its bulk. Where rows follow several distributions, those of the first are drawn.
    Returns:
        A `Chart` with a pointwise 95% envelope.

    >>> chart = qq(mv.outliers(mv.example("iris")))
    """
    if isinstance(result, Bulk):
        t2, null = result.t2, result.null
    else:
        t2, null = result.scores.t2[result.scores.null_index == 0], result.scores.nulls[0]
    t2 = np.sort(t2[~np.isnan(t2)])
    if (n := len(t2)) == 0:
        raise DataError("No row has a verdict, so there is no Q–Q plot; give complete rows.")
    ranks = np.unique(np.concatenate([np.linspace(1, n, min(n, 200)).round(), n + 1 - np.geomspace(1, n, 100).round()]))
    middle, low, high = qq_envelope(ranks, n, null)
    seen = t2[ranks.astype(int) - 1]
    note = "Rows that fit the model stay near the line, mostly inside the 95% band." + shows(len(ranks), n, "ranks")
    return plane(
        "Q–Q plot of T²",
        note,
        axis("T² expected", span([0], middle)),
        axis("T² observed", span([0], seen, high)),
        hold=False,
    ).add(
        marks.line(np.concatenate([middle, middle[::-1]]), np.concatenate([low, high[::-1]]), width=0, fill=0.15),
        marks.line(middle[[0, -1]], middle[[0, -1]], width=1.5),
        marks.dots(middle, seen),
    )


def false_alarms(simulation: Simulation, alpha: float) -> Chart:
    """How often each limit is exceeded by Gaussian rows.

    Parameters:
        simulation, alpha: The result of `simulate`, and the nominal rate.
    Returns:
        A `Chart` with a bar for each limit, on fitted and on new rows.

    >>> chart = false_alarms(mv.simulate(20, 5, 100), 0.05)
    """
    rates = {
        (limit, rows): pair[k]
        for k, rows in enumerate(("fitted", "new"))
        for limit, pair in simulation.rates(alpha).items()
    }
    colours = [style.FULL if case in (("Beta", "fitted"), ("F", "new")) else style.DATA for case in rates]
    note = f"Simulated at n = {simulation.n:,}, p = {simulation.p}. Blue: the right limit for those rows."
    names, values = [f"{limit}, {rows} rows" for limit, rows in rates], [100 * rate for rate in rates.values()]
    texts = [percent(rate) for rate in rates.values()]
    chart = bars(
        values,
        names,
        texts,
        colours,
        title="Real false-alarm rates",
        note=note,
        measure="% flagged (dotted: α)",
        top=1.3 * max(*values, 100 * alpha),
    )
    chart.traces.insert(-1, marks.line([100 * alpha] * 2, [-0.5, 5.5], style.FLAGGED, 1.5, "dot"))  # under the labels
    return chart


def contributions(result: Outliers, row: Hashable) -> Chart:
    """What each variable adds to one row's T².

    Parameters:
        result, row: A verdict, and the row's label.
    Returns:
        A `Chart` of the ten largest contributions.

    >>> chart = contributions(mv.outliers(mv.example("iris")), 132)
    """
    shares = result.explain(row)["contribution"].sort_values(ascending=False)
    if np.isinf(shares).any():
        raise DataError(_BROKEN.format(row))
    shown = shares.head(10)
    total = f"the {result.scores.noun}"
    note = (
        f"The bars add up to {total}, {fixed(shares.sum())}."
        if len(shown) == len(shares)
        else f"The largest 10 of {len(shares)}."
    )
    colours = [style.FLAGGED] + [style.DATA] * (len(shown) - 1)
    return bars(
        shown.tolist(),
        list(shown.index),
        [fixed(share, 1) for share in shown],
        colours,
        title="Contributions by variable",
        note=note,
        measure=f"share of {total}",
    )


def standout(result: Outliers, row: Hashable, *, cloud: Cloud | None = None) -> Chart:
    """The projection in which one row is most extreme.

    Parameters:
        result, row: A verdict, and the row's label.
        cloud: The rows to draw, if they were sampled already.
    Returns:
        A `Chart` in which the row's distance from the centre is its whole D.

    >>> chart = standout(mv.outliers(mv.example("iris")), 132)
    """
    at, cloud = result.scores.rows.positions([row])[:1], cloud_of(result, cloud)
    if not (one := result.take(at)).scores.judged:
        raise DataError(f"Row {row} has no verdict, so there is nothing to show; choose another row.")
    if np.isinf(one.scores.t2[0]):
        raise DataError(_BROKEN.format(row))
    model, values = one.scores.space_of(0, np.vstack([one.scores.rows.array(), cloud.values]))
    peers = result.scores.peers(at[0], cloud.at)
    x, y = np.where(peers, most_extreme_projection(model, values[0]) @ (values[1:] - np.asarray(model.mean)).T, np.nan)
    distance, radius = np.sqrt(one.scores.t2[0]), np.sqrt(np.asarray(one.limits)[0])
    x[cloud.at == at[0]] = distance  # a screen measures the row against the fit without it
    note = replace(cloud, apart=None).note("A blend of the variables, in standard deviations.", pair=False)
    axes = (
        axis("towards this row", span(x, [-1.1 * radius, 1.2 * distance])),
        axis("across", span(y, [-1.2 * radius, 1.2 * radius])),
    )
    colour = LINES[result.scores.method][0]
    return plane("Where it stands out most", note, *axes, equal=True, hold=False).add(
        *cloud.scatter(x, y),
        marks.curve(radius * unit_circle(65), colour),
        marks.label(0, radius, "limit", colour),
        marks.dots([distance], [0], style.SELECTED, 13, "circle-open"),
        marks.label(distance, 0.12 * radius, f"D = {fixed(distance)}", style.SELECTED),
    )
