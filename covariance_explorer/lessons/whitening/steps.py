"""From a tilted cloud to a round one, step by step."""

import math
from typing import NamedTuple

import numpy as np

from covariance_explorer.lessons import common, formulas
from covariance_explorer.lessons.whitening import chosen
from covariance_explorer.live.markup import matrix
from covariance_explorer.live.settings import Number
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.digits import number
from mvlib.plot import geometry
from mvlib.plot.text import fixed
from mvlib.plot.whitening import STEPS
from mvlib.typing import Floats

STEP = Number("t", "Step", 0.0, 0, 4, 0.01, show=lambda t: STEPS[math.ceil(t)])
STORY = (
    "The cloud as given. Whitening makes its covariance the identity.",
    "Centre: move the mean to the origin.",
    "Rotate onto the principal axes. That removes the correlation, but the variances still differ.",
    "Scale each axis to variance 1. That makes the cloud white.",
)
LAST_TURN = {
    "zca": "Rotate back, so that each z stays as close to its own column as it can.",
    "cholesky": "Rotate until z₁ depends on the first column alone.",
}


class Progress(NamedTuple):
    cov: Floats
    """Of the cloud at this step."""
    squared_radius: float
    """Of the ringed row at this step."""
    t2: float


def scene(view: View) -> Progress:
    t = view.slider(STEP, play=8, high=3 if view[s.METHOD].startswith("pca") else 4)  # PCA has no last turn
    method = view.choice(s.METHOD)
    common.generator(view, s.RHO)
    two = common.pair(view, more=True)
    data, stage = two.data, geometry.whitening_stage(two.model, method, t)
    at = common.focus(view, two)
    row = two.values[at[0]]
    view.layout(across=1, tall=0.92)
    view.chart(plot.whitening_steps(two.cloud, two.model, method, t, track=row))

    step = int(np.ceil(t))
    story = STORY[step] if step < 4 else LAST_TURN[method.removesuffix("-cor")]
    view.lead(
        "{}",
        "Centre, and divide each column by its standard deviation." if step == 1 and method.endswith("cor") else story,
    )
    name, lines, key = formulas.whitening_step(two.model, method, step)
    view.formula(name, *lines, key=key)
    view.show(matrix("covariance now", stage.cov, tone="full"))
    arm, t2 = stage.apply(row) - stage.centre, two.model.squared_distance(row)
    view.say(
        '<span class="selected">○ {}</span> is at squared radius <b>{}</b>. '
        "It ends at its squared Mahalanobis distance, <b>{}</b>.",
        data.name_rows(at)[0],
        number(float(arm @ arm), 4),
        number(t2, 4),
    )
    if (p := len(data.names)) > 2:
        whole = "" if data.t2 is None else f" Over all {p}, the row's Hotelling T² is {fixed(data.t2[at[0]])}."
        view.say(
            "This whitens {} and {} on their own, so that distance is for those two columns.{}",
            *two.cloud.names,
            whole,
            tone="small",
        )
    view.invite("press Play, or scrub. Click a point to follow it.")
    return Progress(stage.cov, float(arm @ arm), t2)


TAB = Tab("steps", "Step by step", scene, downloads=chosen.DOWNLOADS)
