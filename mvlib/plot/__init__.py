"""Figures of results. None of them estimates anything."""

from mvlib.plot.bars import histogram
from mvlib.plot.cell_map import cell_map
from mvlib.plot.chart import Chart
from mvlib.plot.components import biplot, scree
from mvlib.plot.control_chart import t2_chart
from mvlib.plot.correlations import correlation_map
from mvlib.plot.covariance import conditional, density, ellipses, outline, rectangles
from mvlib.plot.dependence import best_scores, binned, correspondence_map, eigenvalues, kernel, pair, strengths
from mvlib.plot.distance import contours, probe, three_steps, verdicts
from mvlib.plot.heat import heat_map
from mvlib.plot.many import ellipsoid, group_ellipses, scatter_matrix
from mvlib.plot.one_pair import correlation_pair
from mvlib.plot.outliers import (
    contributions,
    distance_distance,
    false_alarms,
    qq,
    standout,
)
from mvlib.plot.regression import joint_region, leverage, refit_data, refit_estimates
from mvlib.plot.report import report
from mvlib.plot.whitening import spectrum, whitened, whitening_methods, whitening_steps

__all__ = [
    "Chart",
    "best_scores",
    "binned",
    "biplot",
    "cell_map",
    "conditional",
    "contours",
    "contributions",
    "correlation_map",
    "correlation_pair",
    "correspondence_map",
    "density",
    "distance_distance",
    "eigenvalues",
    "ellipses",
    "ellipsoid",
    "false_alarms",
    "group_ellipses",
    "heat_map",
    "histogram",
    "joint_region",
    "kernel",
    "leverage",
    "outline",
    "pair",
    "probe",
    "qq",
    "rectangles",
    "refit_data",
    "refit_estimates",
    "report",
    "scatter_matrix",
    "scree",
    "spectrum",
    "standout",
    "strengths",
    "t2_chart",
    "three_steps",
    "verdicts",
    "whitened",
    "whitening_methods",
    "whitening_steps",
]
