"""An estimate has a covariance too: one regression, refitted on fresh noise."""

from typing import Any, NamedTuple

import numpy as np

import mvlib as mv
from covariance_explorer.live.markup import Changes, button, maths, matrix, table
from covariance_explorer.live.settings import Number, Toggle, Whole, geometric_stops
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.tab import Tab, View
from mvlib import plot
from mvlib.digits import percent
from mvlib.plot.text import fixed
from mvlib.stats.simulation import MOST_FITS

ROWS = Whole("m", "Rows n", 10, 5, 200, stops=geometric_stops(5, 200, whole=True))
NOISE = Number("sigma", "Noise σ", 1.0, 0.1, 2, 0.05, show=fixed)
X_MEAN = Number("xbar", "Mean of x", 1.0, -3, 4, 0.05, show=fixed)
TWO = Toggle("two", "Two predictors", False)
X_CORR = Number("r", "Predictors' correlation", 0.7, -0.95, 0.95, 0.01, show=fixed)
FITS = Whole("fits", "Refits", MOST_FITS, 1, MOST_FITS, stops=geometric_stops(1, MOST_FITS, whole=True))
SEED = s.Seed("draw", "Seed of the noise", 1, 0, 999_999)


class Spread(NamedTuple):
    correlation: float
    """Of the two coefficients."""
    chi_squared_coverage: float
    f_coverage: float


def scene(view: View) -> Spread:
    two = view[TWO]
    corr = view.slider(X_CORR) if two else None
    x_mean, sigma, n = view.slider(X_MEAN, more=two), view.slider(NOISE), int(view.slider(ROWS))
    view.toggle(TWO, more=True)
    count, level = int(view.slider(FITS, more=True, play=8)), view.slider(s.LEVEL, more=True)
    seed = int(view[SEED])
    refits = mv.refit(n=n, sigma=sigma, x_mean=x_mean, corr=corr, fits=count, seed=seed, level=level)
    view.revision = str(two)
    view.chart(plot.refit_data(refits))
    view.chart(plot.refit_estimates(refits, level=level))

    r = float(refits.theory.corr[0, 1])
    view.lead(
        "From sample to sample, the {} have correlation {}.", "two slopes" if two else "intercept and slope", fixed(r)
    )
    again: dict[Any, float] = {SEED: (seed + 1) % (SEED.high + 1)}
    once: Changes = {FITS: count + 1} if count < MOST_FITS else again | {FITS: 1}
    view.show(
        button("Redraw once", once, style="main"),
        button("1,000 times", again | {FITS: MOST_FITS}, style="main"),
        button("Use one predictor" if two else "Use two predictors", {TWO: not two}, style="link"),
    )
    simulated = mv.fit(refits.estimates).cov if count > 2 else np.full((2, 2), np.nan)
    view.formula(
        "The covariance of least-squares estimates",
        matrix(maths("σ^2 (X^T X)^−1"), refits.theory.cov, tone="full"),
        matrix("simulated", simulated),
        key="σ is the spread of the noise, and X holds the predictors and a column of ones.",
    )
    shares = {name: float(running[-1]) for name, running in refits.coverage.items()}
    view.side.append(
        table(
            [f"{percent(level)} region", "held the truth", ""],
            [(name, f"{round(share * count):,} of {count:,}", percent(share)) for name, share in shares.items()],
        )
    )
    view.say(
        "Each fit estimates σ. The χ² ellipse takes that for exact, and a box has two chances to miss.", tone="small"
    )
    view.invite(
        "{}",
        "raise the predictors' correlation: the ellipse of the slopes stretches the other way."
        if two
        else "slide the mean of x through zero, and watch the ellipse tip over.",
    )
    return Spread(r, shares["χ² ellipse"], shares["F ellipse"])


TAB = Tab("lab", "Laboratory", scene)
