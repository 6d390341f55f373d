"""A figure as plain Plotly dicts. Building a validated `go.Figure` costs more than all the statistics behind it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import unescape
from typing import Any, Self

import numpy as np

from mvlib.plot import style
from mvlib.plot.text import plain, width
from mvlib.typing import Data

type Spec = dict[str, Any]
type Span = tuple[float, float]

CONFIG = {"displaylogo": False, "showSendToCloud": False}  # that button would upload the chart


@dataclass(eq=False)
class Chart:
    """Shows itself in a notebook; `figure()` gives a Plotly figure to restyle or save."""

    title: str
    note: str
    """What the marks mean. With the title, it is the chart's text alternative."""
    traces: list[Spec]
    layout: Spec
    hold: bool = True
    """Whether a live view keeps the first axis ranges while controls move, or follows the data."""
    height: int | None = None
    """The pixels that its plot needs in a notebook or a report, if the usual height is too little."""

    def add(self, *traces: Spec) -> Self:
        self.traces.extend(traces)
        return self

    def figure(self) -> Any:
        """The chart as a `plotly.graph_objects.Figure`."""
        import plotly.graph_objects as go  # slow to import, and only notebooks and reports need it

        title = {"text": plain(self.title, 120), "subtitle": {"text": plain(self.note, 200)}, "x": 0.02}
        margin = self.layout["margin"] | {"t": self.layout["margin"]["t"] + 75}
        height = self.height and self.height + margin["t"] + margin["b"]
        layout = {"title": title, "margin": margin, "height": height, "template": "none"}
        return go.Figure(self.traces, self.layout | layout)

    def show(self) -> None:
        self.figure().show(config=CONFIG)

    def _ipython_display_(self) -> None:
        self.show()

    def __repr__(self) -> str:
        return f"Chart: {self.title}. {self.note}"


def plane(title: str, note: str, x: Spec, y: Spec, *, equal: bool = False, hold: bool = True) -> Chart:
    """An empty chart on two axes. Margins are fixed, so that the plot stays put while its contents move."""
    if "tickvals" not in x and _label_width(x) > 70:
        x = x | {"nticks": 3, "tickangle": 0}
    if equal:
        y = y | {"scaleanchor": "x", "scaleratio": 1}
    margin = {
        "l": _label_width(y) + (30 if y["title"]["text"] else 10),
        "r": 10,
        "t": 6,
        "b": 42 if x["title"]["text"] else 24,
    }
    return Chart(title, note, [], base_layout(xaxis=x, yaxis=y, margin=margin), hold)


def base_layout(**layout: Any) -> Spec:
    return {"showlegend": False, "hovermode": "closest", "margin": {"l": 4, "r": 4, "t": 6, "b": 4}, **layout}


def axis(title: object, span: Span, **extra: Any) -> Spec:
    return {
        "title": {"text": plain(title, 44), "standoff": 6, "font": {"size": 14}},
        "range": [float(span[0]), float(span[1])],
        "gridcolor": style.GRID,
        "zeroline": False,
        "exponentformat": "none" if _in_full(span) else "e",
        "hoverformat": ".6~g",
        **extra,
    }


def named_axis(
    names: Sequence[object], *, downward: bool = False, title: str = "", most: int = 26, **extra: Any
) -> Spec:
    """An axis with one name at each of 0, 1, 2, …"""
    ends = (-0.5, len(names) - 0.5)
    ticks = {"tickvals": list(range(len(names))), "ticktext": [plain(name, most) for name in names]}
    return axis(
        title,
        ends[::-1] if downward else ends,
        showgrid=False,
        fixedrange=True,
        ticks="",
        ticklabeloverflow="allow",
        **ticks,
        **extra,
    )


def span(*values: Data, pad: float = 0.05) -> Span:
    """A range that holds all of `values`, with some room."""
    every = np.concatenate([np.ravel(part) for part in values])
    every = every[np.isfinite(every)]
    low, high = (float(every.min()), float(every.max())) if len(every) else (0.0, 1.0)
    room = pad * (high - low) if high > low else 0.05 * abs(high) or 1
    return low - room, high + room


def widen(chart: Chart, x: Data, y: Data, *, pad: float = 0.05) -> None:
    """Make the axes hold these points too."""
    for name, values in (("xaxis", x), ("yaxis", y)):
        chart.layout[name]["range"] = list(span(chart.layout[name]["range"], span(values, pad=pad), pad=0))


def _in_full(span: Span) -> bool:
    """Whether ticks are shorter without an exponent. Under a large offset they always are."""
    size = max(abs(span[0]), abs(span[1]))
    return 1e-3 < size < 1e7 or max(1e4 * abs(span[1] - span[0]), 1) < size < 1e15


def _label_width(y: Spec) -> int:
    """Room for the longest tick label, in pixels."""
    if "ticktext" in y:
        return 7 * max(width(unescape(name)) for name in y["ticktext"])
    low, high = y["range"]
    size, step = max(abs(low), abs(high)) or 1, abs(high - low) / 8 or 1
    whole, decimals = math.floor(math.log10(size)) + 1, -math.floor(math.log10(step))
    in_full = max(whole, 1) + (decimals + 0.5 if decimals > 0 else 0)
    letters = in_full if y["exponentformat"] == "none" else whole + decimals + 5
    return round(7 * (max(letters, 2.7) + 1))
