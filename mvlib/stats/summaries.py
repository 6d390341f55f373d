"""Quick summaries of any table, blanks and all, for choosing what to show. Long tables are thinned first."""

import numpy as np
import pandas as pd

from mvlib.stats._core import Rows, finite
from mvlib.typing import Floats, Ints, Mask

MOST_ROWS = 5000


def most_related_pair(rows: Rows) -> tuple[int, int]:
    """The two columns with the strongest rank correlation. Near copies, and columns with few values, count for less."""
    ranks = _thinned(rows, 1000).rank()
    variety = np.minimum(ranks.nunique().to_numpy() / min(20, len(ranks) / 2), 1) * ranks.notna().mean().to_numpy()
    z = _z_scores(ranks)
    corr = np.abs(z.T @ z) / np.maximum((known := ranks.notna().to_numpy(float)).T @ known, 1)
    merit = np.triu((np.where(corr > 0.98, 0.3, corr) + 0.01) * np.outer(variety, variety), 1) - np.tri(len(corr))
    first, second = divmod(int(merit.argmax()), len(merit))
    return first, second


def extremeness(rows: Rows) -> Floats:
    """How many standard deviations each row lies from the mean, in the column where it lies farthest."""
    sample = _thinned(rows, MOST_ROWS)
    std = sample.std().to_numpy()
    weights = 1 / np.where(std > 0, std, np.inf)
    result = np.empty(rows.shape[0])
    for place, block in rows.offsets(sample.mean().to_numpy()):
        result[place] = np.fmax.reduce(np.abs(finite(block)) * weights[:, None], axis=0)
    return result


def variance_explained(rows: Rows, groups: pd.Series) -> float:
    """The share of the ranks' variance that lies between groups, averaged over columns and adjusted for chance."""
    ranks = _thinned(rows, MOST_ROWS).rank()
    within = ranks.groupby(groups.to_numpy()[ranks.index])
    residual = (ranks - within.transform("mean")).pow(2).sum() / np.maximum(within.count().sum() - within.ngroups, 1)
    return float(np.nan_to_num((1 - residual / ranks.var()).mean()))


def contrast(rows: Rows, chosen: Ints, among: Mask | None = None) -> pd.DataFrame:
    """By column: the `median` of the chosen rows, that of the `others`, and the `shift` in the others' spreads.

    The others are the rest of `among`, or of all rows. The largest shift comes first.
    """
    rest = np.ones(rows.shape[0], bool) if among is None else among.copy()
    rest[chosen] = False
    mine, others = _thinned(rows.take(chosen), MOST_ROWS), _thinned(rows, MOST_ROWS, rest)
    table = pd.DataFrame({"median": mine.median(), "others": others.median()})
    spread = (others.quantile(0.75) - others.quantile(0.25)) / 1.349
    spread = spread.where(spread > 0, pd.concat([mine, others]).std())
    table["shift"] = ((table["median"] - table["others"]) / spread).fillna(0)
    return table.set_axis(list(rows.names)).sort_values("shift", key=abs, ascending=False, kind="stable")


def _thinned(rows: Rows, most: int, among: Mask | None = None) -> pd.DataFrame:
    """At most `most` rows, indexed by position. They are drawn at random, since a table's order may have a pattern."""
    at = np.arange(rows.shape[0]) if among is None else np.flatnonzero(among)
    if len(at) > most:
        at = np.sort(np.random.default_rng(0).choice(at, most, replace=False))
    return pd.DataFrame(finite(rows.take(at).array()), at)


def _z_scores(frame: pd.DataFrame) -> Floats:
    return ((frame - frame.mean()) / frame.std(ddof=0)).fillna(0).replace([np.inf, -np.inf], 0).to_numpy()
