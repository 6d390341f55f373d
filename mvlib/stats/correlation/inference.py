"""Intervals and tests for correlations. `freedom` is the number of rows, less the means and slopes that were fitted."""

import numpy as np
from scipy import special

from mvlib.stats.outliers.limits import BenjaminiHochberg
from mvlib.typing import Floats, Mask

COVERAGE = 0.95
FALSE_DISCOVERY_RATE = 0.05
RANK_INFLATION = 1.06  # of the variance of Fisher's z, for Spearman's correlation (Fieller, Hartley & Pearson 1957)
ALMOST_ONE = 1 - 1e-15  # its artanh is finite


def fisher_z(r: Floats) -> Floats:
    return np.arctanh(np.clip(r, -ALMOST_ONE, ALMOST_ONE))


def interval(r: Floats, freedom: Floats, inflation: float = 1) -> tuple[Floats, Floats]:
    """Fisher's interval, or NaN with too few rows."""
    information = np.where(freedom > 2, freedom - 2, np.nan)
    reach = special.ndtri((1 + COVERAGE) / 2) * np.sqrt(inflation / information)
    z = fisher_z(r)
    return np.tanh(z - reach), np.tanh(z + reach)


def p_values(r: Floats, freedom: Floats) -> Floats:
    """Of the two-sided t-test that the correlation is zero."""
    left = np.where(freedom > 1, freedom - 1, np.nan)
    return special.betainc(left / 2, 0.5, (1 - r) * (1 + r))


def discoveries(p: Floats) -> Mask:
    """Which of these tests survive the false discovery rate. NaN is no test."""
    return p <= BenjaminiHochberg(p).level(FALSE_DISCOVERY_RATE)
