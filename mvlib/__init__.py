"""Covariance, distances, whitening and outliers. The examples in docstrings assume `import mvlib as mv`."""

from mvlib import plot
from mvlib.data.baseline_file import load_baseline, save_baseline
from mvlib.data.examples import example
from mvlib.data.export import to_csv
from mvlib.data.generate import Recipe
from mvlib.data.read import read_table
from mvlib.data.table import Table
from mvlib.data.transform import log_columns
from mvlib.errors import AmbiguousError, DataError, ExactFitError, LimitError
from mvlib.notes import Note
from mvlib.stats.cca import Canonical, cca, discriminant
from mvlib.stats.correlation.methods import correlations
from mvlib.stats.correlation.partial import PartialCorrelations
from mvlib.stats.correlation.pca import PrincipalComponents, pca
from mvlib.stats.correlation.plain import Correlations
from mvlib.stats.correspondence import Correspondence, CrossCoefficients, correspondence, cross_coefficients
from mvlib.stats.covariance.empirical import fit, fit_groups
from mvlib.stats.covariance.mcd.estimator import RobustGaussian, fit_mcd
from mvlib.stats.covariance.shrinkage import ShrunkGaussian, fit_shrunk
from mvlib.stats.ellipse import Ellipse
from mvlib.stats.gaussian import Gaussian
from mvlib.stats.normality import Mardia, mardia
from mvlib.stats.outliers.baseline import Baseline
from mvlib.stats.outliers.hotelling import outliers
from mvlib.stats.outliers.limits import t2_limit
from mvlib.stats.outliers.result import Outliers
from mvlib.stats.outliers.screening.model import ScreenModel
from mvlib.stats.outliers.screening.screen import screen
from mvlib.stats.recoding import Recoding, recode
from mvlib.stats.regression import Regression, ols
from mvlib.stats.simulation import Refits, Simulation, refit, simulate
from mvlib.stats.time_order import level_shifts
from mvlib.stats.whitening import Whitening
from mvlib.version import __version__

__all__ = [
    "AmbiguousError",
    "Baseline",
    "Canonical",
    "Correlations",
    "Correspondence",
    "CrossCoefficients",
    "DataError",
    "Ellipse",
    "ExactFitError",
    "Gaussian",
    "LimitError",
    "Mardia",
    "Note",
    "Outliers",
    "PartialCorrelations",
    "PrincipalComponents",
    "Recipe",
    "Recoding",
    "Refits",
    "Regression",
    "RobustGaussian",
    "ScreenModel",
    "ShrunkGaussian",
    "Simulation",
    "Table",
    "Whitening",
    "__version__",
    "cca",
    "correlations",
    "correspondence",
    "cross_coefficients",
    "discriminant",
    "example",
    "fit",
    "fit_groups",
    "fit_mcd",
    "fit_shrunk",
    "level_shifts",
    "load_baseline",
    "log_columns",
    "mardia",
    "ols",
    "outliers",
    "pca",
    "plot",
    "read_table",
    "recode",
    "refit",
    "save_baseline",
    "screen",
    "simulate",
    "t2_limit",
    "to_csv",
]
