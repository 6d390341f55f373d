"""Traces. Points, lines, bars and labels are all `scatter`, which a live view can repaint during a drag."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mvlib.plot import style
from mvlib.plot.chart import Chart, Spec
from mvlib.plot.text import plain, short
from mvlib.stats.ellipse import Ellipse
from mvlib.typing import Data, Floats


def dots(x: Data, y: Data, colour: str = style.DATA, size: float = 5, symbol: str = "circle", **extra: Any) -> Spec:
    marker: Spec = {"color": colour, "size": size, "symbol": symbol}
    if symbol.endswith(("open", "thin")):
        marker["line"] = {"color": colour, "width": 2}
    return _scatter(x, y, mode="markers", marker=marker, **extra)


def line(x: Data, y: Data, colour: str = style.FULL, width: float = 2, dash: str = "solid", fill: float = 0) -> Spec:
    """NaN breaks the line. `fill` is the opacity of the area it encloses."""
    trace = _scatter(x, y, mode="lines", line={"color": colour, "width": width, "dash": dash, "simplify": False})
    return trace | {"fill": "toself", "fillcolor": style.tint(colour, fill)} if fill else trace


def curve(points: Floats, colour: str = style.FULL, width: float = 2, dash: str = "solid", fill: float = 0) -> Spec:
    return line(points[:, 0], points[:, 1], colour, width, dash, fill)


def paths(
    x: Sequence[Data], y: Sequence[Data], colour: str, width: float = 1, dash: str = "solid", fill: float = 0
) -> Spec:
    """Many short lines in one trace: `x[k]` and `y[k]` hold the k-th corner of every line."""
    size = np.broadcast(*x, *y).size
    corners = np.full((2, size, len(x) + 1), np.nan)
    for k, corner in enumerate(zip(x, y, strict=True)):
        corners[0, :, k], corners[1, :, k] = corner
    return line(corners[0].ravel(), corners[1].ravel(), colour, width, dash, fill)


def boxes(
    x0: Data, x1: Data, y0: Data, y1: Data, colour: str, fill: float = 0.6, width: float = 0, dash: str = "solid"
) -> Spec:
    return paths([x0, x1, x1, x0, x0], [y0, y0, y1, y1, y0], colour, width, dash, fill)


def labels(x: Data, y: Data, texts: Sequence[object], colour: str = style.DATA, position: str = "top center") -> Spec:
    font = {"color": colour, "size": 13, "weight": 600}
    return _scatter(x, y, mode="text", text=[plain(text) for text in texts], textposition=position, textfont=font)


def label(x: float, y: float, text: object, colour: str = style.DATA, position: str = "top center") -> Spec:
    return labels([x], [y], [text], colour, position)


def contour(
    ellipse: Ellipse,
    text: str | None = None,
    colour: str = style.FULL,
    *,
    dash: str = "solid",
    width: float = 2,
    fill: float = 0,
    below: bool = False,
) -> list[Spec]:
    """An ellipse with its label above or below it. The label is its kind and coverage unless `text` is given."""
    points = ellipse.points(89)
    traces = [curve(points, colour, width, dash, fill)]
    if text := ellipse.label if text is None else text:
        reach = ellipse.radius_sq**0.5 * float(ellipse.factor.std[1])
        x, y = ellipse.center.tolist()
        # Over the ellipse's highest point, pulled towards the centre so that the words stay inside the chart.
        x += (-0.5 if below else 0.5) * (float(points[points[:, 1].argmax(), 0]) - x)
        traces.append(
            label(x, y - reach if below else y + reach, text, colour, "bottom center" if below else "top center")
        )
    return traces


def add_key(chart: Chart, colours: Mapping[str, str], *, room: float) -> None:
    """Labels in a line above the data, for marks that lie too close together to be labelled in place.

    The vertical axis grows by the share `room` to hold them.
    """
    left, right = chart.layout["xaxis"]["range"]
    bottom, top = chart.layout["yaxis"]["range"]
    chart.layout["yaxis"]["range"] = [bottom, top + room * (top - bottom)]
    for k, (text, colour) in enumerate(colours.items()):
        x = left + (k + 0.5) / len(colours) * (right - left)
        chart.add(label(x, top + room * (top - bottom) / 2, text, colour, "middle center"))


def group_key(column: object, shown: Sequence[object], letters: int) -> dict[str, str]:
    """For `add_key`: the symbol, name and colour of each group. The names share this many `letters`."""
    key = {}
    for k, name in enumerate(shown):
        colour, symbol = style.of_group(k)
        text = short(group_name(column, name), letters // len(shown))
        key[f"{style.GLYPHS[symbol]} {text}"] = colour
    return key


def group_name(column: object, label: object) -> str:
    """A group that is only a number also gets the name of its column, if that has one."""
    if isinstance(label, str) or column is None:
        return str(label)
    return f"{column} {label:g}" if isinstance(label, float) else f"{column} {label}"


def on(suffix: int | str, *traces: Spec) -> list[Spec]:
    """The traces, moved to another pair of axes."""
    return [trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in traces]


def _scatter(x: Data, y: Data, **extra: Any) -> Spec:
    return {
        "type": "scatter",
        "x": np.asarray(x, dtype=float),
        "y": np.asarray(y, dtype=float),
        "hoverinfo": "skip",
        **extra,
    }
