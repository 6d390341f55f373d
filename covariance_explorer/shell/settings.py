"""The settings that several pages share. A tab's own settings are in its file under `lessons`."""

from typing import Any

from covariance_explorer.live.settings import (
    Choice,
    Edits,
    Names,
    Number,
    Point,
    RowSet,
    Text,
    Toggle,
    Whole,
    geometric_stops,
)
from covariance_explorer.shell.dataset import NONE
from mvlib.data.examples import EXAMPLES
from mvlib.data.generate import MOST_VARIABLES
from mvlib.digits import percent
from mvlib.plot.text import fixed
from mvlib.plot.whitening import METHOD_NAMES

MORE_TOPICS = ("regression", "dependence")
PAGES = ("overview", "tour", "data", "correlations", "covariance", "distance", "whitening", "outliers", *MORE_TOPICS)
OPENS_ON = {"correlations": "health"}
"""The example that a page shows to a new visitor whose address has no settings."""


class Seed(Whole):
    """ "New sample" changes every setting of this kind."""


# The source, and the generator
_SOURCES = {"gen": "Generated Gaussian"} | {key: example.title for key, example in EXAMPLES.items()}
_STRUCTURES = {"equal": "All equal", "ar1": "Fading, AR(1)", "block": "Two blocks", "typed": "A typed matrix"}
_KINDS = {"scattered": "Scattered", "cluster": "Clustered", "against": "Against the correlation"}
SOURCE = Choice("data", "Data", "gen", _SOURCES, reruns=True)
SEED = Seed("seed", "Seed", 1, 0, 999_999, reruns=True)
N = Whole("n", "Rows n", 500, 10, 100_000, stops=geometric_stops(10, 100_000, whole=True))
P = Whole("p", "Variables", 2, 2, MOST_VARIABLES, reruns=True)
RHO = Number("rho", "Correlation ρ", 0.7, -0.99, 0.99, 0.01, show=fixed)
STD_X = Number("sx", "Spread σ₁", 1.5, 0.1, 4, 0.05, show=fixed)
STD_Y = Number("sy", "Spread σ₂", 1.0, 0.1, 4, 0.05, show=fixed)
MEAN_X = Number("mx", "Mean μ₁", 3.0, -10, 10, 0.1)
MEAN_Y = Number("my", "Mean μ₂", 2.0, -10, 10, 0.1)
STRUCTURE = Choice("corr", "Correlations", "equal", _STRUCTURES, reruns=True)
MATRIX = Text("cov", "Covariance or correlation matrix", "1 0.7 0.2\n0.7 1 -0.3\n0.2 -0.3 1", reruns=True)
HEAVY = Toggle("heavy", "Heavy tails (t₅)", False, reruns=True)
SHARE = Whole("out", "Planted outliers (%)", 0, 0, 40, reruns=True)
KIND = Choice("kind", "Kind of outlier", "scattered", _KINDS, reruns=True)
GENERATOR = (SEED, N, P, RHO, STD_X, STD_Y, MEAN_X, MEAN_Y, STRUCTURE, MATRIX, HEAVY, SHARE, KIND)


def variables(session: Any) -> list[str]:
    return session.data.names


def row_numbers(session: Any) -> range:
    """The table's rows, and any points that were added to it."""
    return range(1, max([session.data.n, *session[EDITS]]) + 1)


def _numeric(session: Any) -> list[str]:
    return session.data.table.numeric


def _positive(session: Any) -> list[str]:
    return [name for name in _numeric(session) if session.data.table.analysed[name].min() > 0]


def any_column(session: Any) -> list[str]:
    return [NONE, *session.data.table.data]


def _categories(session: Any) -> list[str]:
    return [NONE, *session.data.table.categories]


# Columns
VARIABLES = Names("vars", "Variables", (), scope="data", reset_by=(P, STRUCTURE), among=_numeric, reruns=True)
LOG = Names("log", "Take the logarithm of", (), scope="data", reset_by=(P, STRUCTURE), among=_positive, reruns=True)
LABEL = Text("label", "Label column", "", scope="data", among=any_column, reruns=True)
GROUP = Text("group", "Group column", "", scope="data", among=_categories, reruns=True)
COMPONENTS = {"(pc1)": "PC1", "(pc2)": "PC2"}
X = Text("x", "Across", "", scope="data", among=lambda session: [*variables(session), *COMPONENTS])
Y = Text("y", "Up", "", scope="data", among=X.among)
AXES = (X, Y, VARIABLES, LOG)

# Marks on the data
PROBE = Point("probe", "Probe", None, scope="data", reset_by=AXES)
EDITS = Edits("edit", "Edited points", {}, scope="data", reset_by=(*AXES, SEED))
SELECTED = RowSet("sel", "Selected rows", (), scope="data", reset_by=(SEED,), among=row_numbers)

# The baseline
_JUDGED = {"rest": "The rest of this table", "file": "A second file", "saved": "Against a saved baseline"}
JUDGED = Choice("new", "Judge", "rest", _JUDGED, reruns=True)
FIRST = Whole("k0", "Baseline from row", 1, 1, 5_000_000, scope="data", among=row_numbers)
LAST = Whole("k", "Baseline up to row", 0, 0, 5_000_000, scope="data", among=row_numbers)
"""0 means the table's last row."""

# Pages
TAB = Text("tab", "Tab", "", scope="page", reruns=True)
ALPHA = Number("alpha", "Level α", 0.01, 0.0001, 0.2, stops=geometric_stops(0.0001, 0.2), show=percent)
LEVEL = Number("level", "Coverage", 0.95, 0.5, 0.99, 0.01, show=percent)
METHOD = Choice("method", "Whitening", "zca", METHOD_NAMES)
PAGE = Whole("from", "Page of a long list", 0, 0, 10**6, scope="page")
