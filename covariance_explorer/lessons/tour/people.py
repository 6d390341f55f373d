"""The cloud that carries on from step to step, and the person who is dragged about in it."""

from dataclasses import replace
from functools import cache

import numpy as np

import mvlib as mv
from covariance_explorer.live.settings import XY, Point
from covariance_explorer.live.view import handle
from covariance_explorer.shell.tab import View
from mvlib import plot
from mvlib.plot import marks, style
from mvlib.plot.chart import axis, plane
from mvlib.plot.cloud import Cloud
from mvlib.typing import Floats

SOURCE, COLUMNS, NAMES = "nhanes", ("height_cm", "weight_kg"), ("height (cm)", "weight (kg)")
HEIGHTS, WEIGHTS = (128.0, 205.0), (0.0, 195.0)
PERSON = Point("person", "The purple person", None, scope="page")


@cache
def values() -> Floats:
    return mv.example(SOURCE).data[list(COLUMNS)].to_numpy()


@cache
def classical() -> mv.Outliers:
    return mv.outliers(values())


@cache
def screened() -> mv.Outliers:
    return mv.screen(values())


def model() -> mv.Gaussian:
    return classical().model


def cloud(rows: Floats | None = None) -> Cloud:
    rows = values() if rows is None else rows
    return Cloud.drawn(rows, NAMES, None, np.arange(1, len(rows) + 1))


def person(view: View) -> XY:
    """At first short and heavy, though neither to an unusual degree."""
    return view[PERSON] or (149.0, 121.0)


def offset(view: View) -> Floats:
    return np.array(person(view)) - model().mean


def scatter(shown: Cloud | None = None) -> plot.Chart:
    return plane("", "", axis(NAMES[0], HEIGHTS), axis(NAMES[1], WEIGHTS)).add(*(shown or cloud()).scatter())


def mean() -> list[dict[str, object]]:
    x, y = model().mean
    return [marks.dots([x], [y], style.FULL, 9), marks.label(x, y, " mean", style.FULL, "bottom right")]


def show(view: View, chart: plot.Chart, title: str, note: str, *, drag: bool = False) -> None:
    """Every step has the same axes, so that the cloud stays where it is."""
    chart = replace(chart, title=title, note=note, layout=scatter().layout, hold=True)
    view.chart(chart, *([handle(PERSON, person(view), PERSON.label, style.PROBE)] if drag else []))
