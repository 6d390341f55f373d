"""Whitening the patches of a photograph, as machine learning does."""

from functools import cache

import numpy as np

from covariance_explorer.live.markup import maths
from covariance_explorer.live.settings import Number, geometric_stops
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.predictions import QUESTION
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.data.pictures import CREDIT, example_picture
from mvlib.digits import number
from mvlib.plot.cloud import Cloud
from mvlib.plot.patches import around_grey, filters, floored_spectrum, mosaic
from mvlib.plot.text import fixed
from mvlib.stats.patches import Patches
from mvlib.typing import Floats

SIDE = 12
_STOPS = [round(stop / 100, 8) for stop in geometric_stops(1e-4, 100)]
EPS = Number("eps", "Floor ε", 0.01, 1e-6, 1, stops=_STOPS, show=lambda eps: f"{eps:.7f}".rstrip("0").rstrip("."))


def scene(view: View) -> float:
    """Returns the correlation of neighbouring pixels after whitening."""
    eps, session = view.slider(EPS), view.session
    view.shows_picture = own = session.picture is not None and not session[QUESTION]
    patches = _own(session, session.picture[1]) if session.picture and own else _example()
    model, middle = patches.model, patches.middle
    zca, pca = (model.whitening(method, eps=eps) for method in ("zca", "pca"))
    white = patches.whitened(zca.matrix)

    view.layout(across=3, tall=1.3, least=260)
    both = np.hstack([patches.picture, np.ones((len(white), 6)), around_grey(white, 2 * white.std())])
    view.picture(
        both, "The photograph, and whitened by ZCA", "Each pixel is whitened with the patch around it.", wide=2
    )
    view.chart(floored_spectrum(patches.variances, eps))
    grid = np.arange(SIDE**2).reshape(SIDE, SIDE)[1::2, 1::2].ravel()
    view.picture(
        mosaic(filters(zca.matrix[grid], 5), 6), "ZCA filters: rows of W", "Each is one pixel, less its surround."
    )
    view.picture(mosaic(filters(pca.matrix[:36]), 6), "PCA filters: rows of W", "Each is a wave over the whole patch.")
    some = patches.rows[np.argsort(-patches.rows[:60].std(axis=1))[:4]]
    tiles = np.vstack([filters(z) for z in (some - some.mean(axis=1)[:, None], zca.whiten(some), pca.whiten(some))])
    view.picture(mosaic(tiles, 4), "Four patches", "As given; after ZCA, which keeps their look; after PCA.")
    cloud = Cloud.drawn(patches.rows[:500, middle : middle + 2], ["a pixel", "its neighbour"], None, np.arange(1, 501))
    pair = model.marginal([middle, middle + 1])
    view.chart(plot.pair(cloud, pair, "Two pixels side by side", "Brightness, from 0 to 1.", equal=True), wide=2)
    row = np.asarray(model.cov)[middle].reshape(SIDE, SIDE)
    note = f"From {number(row.min(), 2)} (black) to {number(row.max(), 2)} (white)."
    view.picture((row - row.min()) / (np.ptp(row) or 1), "One pixel's covariance with its patch", note)

    cov = zca.matrix[middle : middle + 2] @ model.cov @ zca.matrix[middle : middle + 2].T
    after = float(cov[0, 1] / (np.sqrt(cov[0, 0] * cov[1, 1]) or 1))
    view.lead("Neighbouring pixels correlate {} before whitening, and {} after.", fixed(pair.corr[0, 1]), fixed(after))
    view.invite("lower ε. The edges sharpen, and then noise takes over.")
    view.formula(
        "ZCA whitening with a floor",
        maths('W = U (Λ + <span class="probe">ε</span>I)^−½ U^T'),
        key=f"Each {SIDE} × {SIDE} patch is a row of {SIDE**2} numbers. U holds the eigenvectors of their covariance, "
        "and Λ the variances along them. PCA leaves out the first U, which turns back to pixels.",
    )
    gain = np.sqrt((patches.variances[0] + eps) / (patches.variances[-1] + eps))
    view.say("The finest detail is amplified <b>{}</b> times as much as the coarsest.", number(gain, 2))
    if not own:
        view.say("The photograph is {}.", CREDIT, tone="small")
    return after


@cache
def _example() -> Patches:
    return Patches(example_picture(), SIDE)


@memo
def _own(session: Session, picture: Floats) -> Patches:
    return Patches(picture, SIDE)


TAB = Tab("images", "Images", scene)
