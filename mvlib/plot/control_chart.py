"""T² by row or by date, with its limit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mvlib.digits import number
from mvlib.errors import DataError
from mvlib.plot import marks, style
from mvlib.plot.chart import Chart, Spec, axis, plane, span
from mvlib.plot.cloud import Cloud
from mvlib.plot.distance import probe as add_probe
from mvlib.plot.text import fixed
from mvlib.stats.outliers.result import Outliers, is_flagged
from mvlib.typing import Data, Floats

LINES = {"classical": (style.FULL, "solid"), "robust": (style.ROBUST, "dashdot"), "screened": (style.ROBUST, "solid")}
LOGARITHMIC_FROM = 8  # times the limit at 1%
ROOM_FOR_GROSS = 10  # gross rows are drawn at most this many times as high as the highest of the others


def t2_chart(
    result: Outliers,
    *,
    cloud: Cloud | None = None,
    dates: Data = None,
    leave_one_out: bool = False,
    probe: float | None = None,
) -> Chart:
    """A control chart of T².

    Parameters:
        result: A verdict on rows.
        cloud: The rows to draw, if they were sampled already.
        dates: One a row, to use in place of row numbers.
        leave_one_out: Whether to show each T² under the fit of the other rows.
        probe: A T² to mark, for comparison.
    Returns:
        A `Chart` with the limits, and a cross on each flagged row. Its axis is logarithmic if the values need it.

    >>> chart = t2_chart(mv.outliers(mv.example("iris")))
    """
    if len(result.scores.t2) == 0:
        raise DataError("There are no rows to draw; judge at least one.")
    cloud = cloud_of(result, cloud)
    drawn = result.scores.take(cloud.at)
    drawn = drawn.leave_one_out() if leave_one_out else drawn
    limits = np.array([null.limit(result.row_alpha) for null in drawn.nulls])
    # These choices ignore α, so that the axis does not change in the middle of a drag.
    usual_limit = drawn.nulls[0].limit(0.01)
    highest_sound = span(drawn.t2[~drawn.gross], [usual_limit], pad=0)[1]
    highest = min(span(drawn.t2, pad=0)[1], ROOM_FOR_GROSS * highest_sound)
    logarithmic = highest > LOGARITHMIC_FROM * usual_limit
    y_axis = (
        _log_axis(drawn.t2, max(highest, limits.max()))
        if logarithmic
        else axis("T²", (0, 1.06 * max(highest, 1.25 * limits.max())))
    )

    def height(t2: Data) -> Data:
        low, high = y_axis["range"]
        return np.clip(np.log10(np.maximum(t2, 1e-9)) if logarithmic else t2, low, 0.02 * low + 0.98 * high)

    (x, x_axis), y = along(cloud, dates), height(drawn.t2)
    start, end = x_axis["range"]
    x_axis["range"] = ends = [start, end + 0.25 * (end - start)]  # room for the limit's label, clear of the rows
    scope = {1: "the one variable", 2: "both variables"}.get(cloud.width, f"all {cloud.width} variables")
    note = f"Hotelling's T² over {scope}; × is flagged."
    if not drawn.assumes_gaussian:
        note = f"The score is a robust T² over {scope}; × is flagged."
        y_axis["title"]["text"] = drawn.noun
    note += " A row at the top edge is off the scale." if (drawn.t2 > highest).any() else ""
    colour, dash = LINES[drawn.method]
    if len(limits) > 1 and len(drawn.models) > 1:
        own = np.where(np.isnan(y), np.nan, height(limits)[drawn.null_index])
        label = marks.label(ends[1], height(limits.max()), "limits", colour, "top left")
        lines = [marks.dots(x, own, colour, 6, "line-ew-open"), label]
    else:
        lines = _limit_lines(limits, height(limits), ends, colour, dash)
        note += " Fitted rows have the Beta limit, the others F." if len(limits) > 1 else ""
    points = (replace(cloud, hover_values=drawn.t2) if logarithmic or np.isinf(drawn.t2).any() else cloud).scatter(x, y)
    y_axis["title"]["text"] += ", log scale" if logarithmic else ""
    name = f"Leave-one-out {drawn.noun}" if leave_one_out else drawn.noun[0].upper() + drawn.noun[1:]
    title = f"{name} by {'date' if x_axis.get('ticktext') else 'row'}"
    chart = plane(title, cloud.note(note, pair=False), x_axis, y_axis, hold=False).add(points[0], *lines, *points[1:])
    if probe is not None:
        level = min(height(probe), y_axis["range"][0] * 0.03 + y_axis["range"][1] * 0.97)
        off_chart = f"↑ {fixed(probe, 1)}  " if level < height(probe) else ""
        chart.add(marks.line(ends, [level] * 2, style.PROBE, 1, "dot"))
        add_probe(chart.add(marks.label(end, level, off_chart, style.PROBE, "bottom left")), end, level)
    return chart


def cloud_of(result: Outliers, cloud: Cloud | None) -> Cloud:
    """The rows to draw, with the flagged ones and any separate group marked."""
    cloud = (cloud or Cloud.of(result.scores.rows, scores=result.scores.t2)).marked(is_flagged(result))
    if not result.scores.has_separate_group:
        return cloud
    return replace(cloud, apart=result.scores.apart[cloud.at])


def _log_axis(t2: Floats, highest: float) -> Spec:
    """Its values are logarithms, so that a live view paints it as it does any other axis."""
    low, high = np.log10(max(np.nanquantile(np.minimum(t2, highest), 0.02), 0.1)) - 0.3, np.log10(highest) + 0.15
    powers = range(int(np.floor(low)), int(high) + 1, 1 + int(high - low) // 7)
    ticks = [step * 10.0**power for power in powers for step in ((1, 3) if high - low < 3.5 else (1,))]
    ticks = [tick for tick in ticks if low <= np.log10(tick) <= high]
    texts = [f"{tick:,g}" if tick < 1e6 else f"{tick:.0e}".replace("e+0", "e").replace("e+", "e") for tick in ticks]
    return axis("T²", (low, high), tickvals=np.log10(ticks).tolist(), ticktext=texts)


def along(cloud: Cloud, dates: Data) -> tuple[Floats, Spec]:
    """Where each row goes along the chart: in days from the first row's date, unless some lack one or all share one."""
    if dates is not None:
        when = pd.DatetimeIndex(pd.Series(dates).iloc[cloud.at])
        if not (when.hasnans or pd.isna(first := pd.Series(dates).iloc[0])) and when.max() > when.min():
            length = when.max() - when.min()
            days = ((when - first) / pd.Timedelta(days=1)).to_numpy()
            ticks = pd.date_range(when.min() + length / 8, when.min() + 7 * length / 8, periods=3)
            ticks = ticks.round("D") if length.days >= 4 else ticks
            texts = list(ticks.strftime("%Y-%m-%d" if length.days >= 4 else "%m-%d %H:%M"))
            return days, axis(
                "date",
                span(days, pad=0.03),
                tickvals=((ticks - first) / pd.Timedelta(days=1)).tolist(),
                ticktext=texts,
            )
    room = 0.03 * (cloud.ids[-1] - cloud.ids[0]) or 1
    return cloud.ids, axis("row", (cloud.ids[0] - room, cloud.ids[-1] + room), **({"dtick": 1} if room < 0.2 else {}))


def _limit_lines(limits: Floats, heights: Floats, ends: Sequence[float], colour: str, dash: str) -> list[Spec]:
    """The one limit; or that of the fitted rows, thin, and those of the others."""
    last = int(limits.argmax())
    lines = [marks.line(ends, [y] * 2, colour, 2 if k or len(limits) == 1 else 1, dash) for k, y in enumerate(heights)]
    if len(limits) == 1:
        return [*lines, marks.label(ends[1], heights[0], f"limit {number(limits[0], 4)}", colour, "top left")]
    return [
        *lines,
        marks.label(ends[1], heights[0], f"Beta {fixed(limits[0])}", colour, "bottom left"),
        marks.label(ends[1], heights[last], f"F {fixed(limits[last])}", colour, "top left"),
    ]
