"""`screen` and its peers, behind one interface.

robpy holds scikit-learn below the version that the other benchmarks use, so it is not among the requirements. To
include its DDC: pip install --no-deps robpy && pip install matplotlib seaborn tqdm
"""

import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.covariance import EllipticEnvelope
from sklearn.ensemble import IsolationForest

import mvlib as mv
from mvlib.typing import Floats, Ints

FAR_OUT = 3  # Tukey's outer fence, in interquartile ranges beyond a quartile
DDC_FEWEST_VALUES = 4


class Found(NamedTuple):
    """One value a row."""

    flags: Floats
    """1 or 0, or NaN for no verdict."""
    scores: Floats
    blamed: Ints | None
    """The column to blame, if the method names one."""


Detector = Callable[[pd.DataFrame], Found]


def ours(judge: Callable[[pd.DataFrame], mv.Outliers], data: pd.DataFrame) -> Found:
    result = judge(data)
    blamed = np.nan_to_num(np.asarray(result.contributions())).argmax(axis=1)
    return Found(result.flags.to_numpy(float, na_value=np.nan), np.asarray(result.t2), blamed)


def fence(data: pd.DataFrame) -> Found:
    """Each column alone. One whose quartiles coincide is measured by its standard deviation."""
    lower, upper = data.quantile(0.25), data.quantile(0.75)
    spread = (upper - lower).where(upper > lower, data.std())
    beyond = np.nan_to_num((np.maximum(data - upper, lower - data) / spread).to_numpy(), nan=-1)
    return Found(1.0 * (beyond.max(axis=1) > FAR_OUT), beyond.max(axis=1), beyond.argmax(axis=1))


def ddc(data: pd.DataFrame) -> Found:
    """On the columns that it accepts. A row counts as flagged if it is, or if any of its cells is."""
    from robpy.outliers import DDC

    has_spread = (data - data.median()).abs().median() > 0
    columns = np.flatnonzero((data.nunique() >= DDC_FEWEST_VALUES) & has_spread)
    fit = DDC().fit(data.iloc[:, columns])
    sizes = np.nan_to_num(np.abs(fit.standardized_residuals_))
    flags = fit.cellwise_outliers_.any(axis=1) | fit.row_outliers_
    return Found(1.0 * flags, sizes.max(axis=1), columns[sizes.argmax(axis=1)])


def from_sklearn(estimator: type, data: pd.DataFrame) -> Found:
    """On the complete rows."""
    complete = np.isfinite(data).all(axis=1).to_numpy()
    rows = data[complete].to_numpy()
    decisions = np.full(len(data), np.nan)
    decisions[complete] = estimator(random_state=0).fit(rows).decision_function(rows)
    return Found(np.where(complete, decisions < 0, np.nan), -decisions, None)


def attempt(detector: Detector, data: pd.DataFrame) -> Found | None:
    """None if the table is refused."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return detector(data)
        except ValueError:
            return None


DETECTORS: dict[str, Detector] = {
    "`screen`": partial(ours, mv.screen),
    "`outliers`": partial(ours, mv.outliers),
    "`outliers(robust=True)`": partial(ours, partial(mv.outliers, robust=True)),
    "A fence on each column": fence,
    **({"robpy's DDC": ddc} if find_spec("robpy") else {}),
    "IsolationForest": partial(from_sklearn, IsolationForest),
    "EllipticEnvelope": partial(from_sklearn, EllipticEnvelope),
}
