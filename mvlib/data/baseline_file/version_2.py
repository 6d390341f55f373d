"""The migration of a version 2 file to version 3.

Version 2 looked for gross values only in sparse columns, by a z-score on the log scale. That rule becomes a pair of
fences in the same place. Its other columns get none, since the file does not hold their range.
"""

from typing import Any

import numpy as np

from mvlib.data.baseline_file.entries import Entries, as_json
from mvlib.data.baseline_file.schema import Json
from mvlib.stats.gross import SAME_VALUE

GROSS_Z = 3
USUAL_Z = 2
MOST_LOG_SPREAD = 200


def migrate(saved: Entries) -> Entries:
    if "method" not in saved.content:
        return Entries(_model(saved))
    codes = saved.part("codes")
    listed = [{"column": _column(key, saved["columns"]), "values": codes[key]} for key in codes.content]
    return Entries(saved.content | {"codes": listed, "models": [_model(model) for model in saved.parts("models")]})


def _column(key: str, columns: Any) -> Any:
    """JSON made text of a name that was a whole number."""
    if columns is None:
        return int(key) if key.isdecimal() else key
    return next((name for name in columns if str(name) == key), key) if isinstance(columns, list) else key


def _model(saved: Entries) -> Json:
    if "clusters" not in saved.content:
        return saved.content
    clusters = [_cluster(cluster) for cluster in saved.parts("clusters")]
    saved.require(len(clusters) > 0, "clusters")
    p = len(clusters[0]["fences"]["median"])
    return saved.content | {"n": saved["n"] or clusters[0].get("n"), "clusters": clusters, "p": p, "curves": []}


def _cluster(saved: Entries) -> Json:
    shape = saved.part("straightening")
    median = shape.numbers("median", None)
    p = len(median)
    scale, floor, ceiling = (shape.numbers(key, p, null=np.nan) for key in ("scale", "floor", "ceiling"))
    log_spread = shape.numbers("log_spread", p, largest=MOST_LOG_SPREAD)
    sparse = log_spread > 0

    with np.errstate(over="ignore"):
        reach = np.where(sparse, np.fmax(scale * np.exp(GROSS_Z * log_spread), SAME_VALUE * np.abs(median)), np.inf)
        usual = scale * np.where(sparse, np.exp(USUAL_Z * log_spread), USUAL_Z)
    fences = {
        "low": as_json(median - reach),
        "high": as_json(median + reach),
        "least_size": [0] * p,
        "lowest": as_json(np.fmax(median - usual, floor)),
        "median": as_json(median),
        "highest": as_json(np.fmin(median + usual, ceiling)),
        "spread": as_json(np.where(scale > 0, scale, 1)),
    }
    return saved.content | {"fences": fences, "straightening": shape.content | {"sparse": sparse.tolist()}}
