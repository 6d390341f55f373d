"""One column over time, under a control chart, with the range that its baseline had."""

from dataclasses import replace

from mvlib.plot import marks, style
from mvlib.plot.chart import Chart, axis, plane, span
from mvlib.plot.cloud import Cloud
from mvlib.plot.control_chart import along
from mvlib.stats.outliers.scores import Scores
from mvlib.typing import Data

REACH = 3  # standard deviations


def trace(scores: Scores, column: int, cloud: Cloud, dates: Data, above: Chart) -> Chart:
    """The column at this position, on the same horizontal axis as the chart `above`."""
    x = along(cloud, dates)[0]
    y = cloud.columns[column]
    low, high = scores.band(column, REACH)
    x_axis, name = above.layout["xaxis"], cloud.names[column]
    chart = plane(name, "", x_axis | {"title": {"text": ""}}, axis("", span(y, [low, high], pad=0.08)), hold=False)
    left = max(chart.layout["margin"]["l"], above.layout["margin"]["l"])
    chart.layout["margin"]["l"] = above.layout["margin"]["l"] = left
    start, end = x_axis["range"]
    outside = replace(cloud, flagged=None if cloud.flagged is None else cloud.flagged & ((y < low) | (y > high)))
    return chart.add(
        marks.boxes(start, end, low, high, style.FULL, 0.12, 1),
        *outside.scatter(x, y),
        marks.label(end, high, f"baseline ± {REACH} sd", style.FULL, "bottom left" if high > y.mean() else "top left"),
    )
