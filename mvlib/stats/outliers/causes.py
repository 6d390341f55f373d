"""The cell that is most to blame in each row, as numbers and in words."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mvlib.digits import as_written, predicted_range
from mvlib.stats.outliers.scores import Scores

UNUSUAL = 0.05  # the level from which a row needs a reason even if no one cell is to blame


def main_causes(scores: Scores) -> pd.DataFrame:
    """For each row, the cell that contributes most to its T², and what the rest of the row predicts for it."""
    cells = scores.cells()
    columns = np.nan_to_num(scores.contributions(), nan=-1).argmax(axis=1)
    at = np.arange(len(columns)), columns
    table = {
        "column": [scores.rows.names[j] for j in columns],
        "value": scores.rows.array()[at],
        "low": cells.low[at],
        "high": cells.high[at],
    }
    return pd.DataFrame(table, scores.rows.labels)


def reasons(scores: Scores, names: Sequence[object] | None = None) -> list[str]:
    """Each row's main cause in words, or nothing if it has no verdict. `names` stand in for those of the columns."""
    lowest, highest = scores.gross_ranges()
    unusual = scores.t2 > scores.nulls[0].limit(UNUSUAL)
    found = []
    for i, (column, value, low, high) in enumerate(main_causes(scores).itertuples(index=False)):
        j = scores.rows.names.index(column)
        name = shown_name(scores, j) if names is None else names[j]
        if np.isnan(scores.t2[i]):
            found.append("")
        elif np.isfinite(scores.t2[i]) and not np.isnan(lowest[i, j]):
            found.append(f"{name} is {as_written(value)}; {others(lowest[i, j], highest[i, j], scores)}")
        elif low == high != value:
            found.append(f"{name} is {as_written(value)}; by every row of the fit it should be {as_written(low)}")
        elif low <= value <= high and unusual[i]:
            found.append(f"{name} is {as_written(value)}, but no one cell is to blame: the row is unusual as a whole")
        elif scores.rows.shape[1] == 1:
            found.append(f"{name} is {as_written(value)}; most rows have {predicted_range(low, high)}")
        else:
            found.append(f"{name} is {as_written(value)}; its other columns predict {predicted_range(low, high)}")
    return found


def others(lowest: float, highest: float, scores: Scores) -> str:
    """A clause on the sound values of a column."""
    low, high = as_written(lowest), as_written(highest)
    if scores.against_baseline:
        return f"in the baseline it is always {low}" if low == high else f"the baseline runs from {low} to {high}"
    return f"the others are all {low}" if low == high else f"the others run from {low} to {high}"


def shown_name(scores: Scores, column: int) -> str:
    name = scores.rows.names[column]
    return name if isinstance(name, str) else f"column {name}"
