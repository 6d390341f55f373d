"""Long tables, which hold the values of several variables in one column, and name them in another."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from mvlib.data import limits, roles

_SAMPLE = 100_000


class Long(NamedTuple):
    """The column of `names`, that of `values`, and the `keys` that tell which values belong in one row."""

    names: str
    values: str
    keys: list[str]

    def spread(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A row for each key and a column for each name, both in order of first appearance."""
        rows = frame.groupby(self.keys, sort=False).ngroup().to_numpy()
        places, names = pd.factorize(frame[self.names])
        limits.check_extent(rows.max() + 1, len(names), cells=len(frame))
        wide = frame[self.values].set_axis(pd.MultiIndex.from_arrays([rows, places])).unstack()
        keys = frame[self.keys].drop_duplicates().reset_index(drop=True)
        return pd.concat([keys, wide.set_axis(names, axis=1)], axis=1)


def long_form(data: pd.DataFrame, variables: Sequence[str]) -> Long | None:
    """How a table is long, if it is: its one measured column is named by a text column, once for each key."""
    if not 1 <= len(variables) <= 4 or data.shape[1] > 30:
        return None
    head = data.iloc[:_SAMPLE]
    levels = head.nunique()
    # Years, months and the like are keys, even if they are selected.
    measured = [name for name in variables if not roles.is_whole(head[name].to_numpy()) or 2 * levels[name] > len(head)]
    if len(measured) > 1:
        return None
    values = (measured or variables)[-1]
    repeated = [name for name in data if name != values and 2 * levels[name] <= len(head) and not data[name].hasnans]
    ranks, found = head[values].rank(), []
    for names in (name for name in repeated if head[name].dtype == "str" and 2 <= levels[name] <= limits.MAX_VARIABLES):
        # A column that follows from the name, such as its unit, is no key.
        keys = [name for name in repeated if head.groupby(names)[name].nunique().max() > 1]
        rows = len(head[keys].drop_duplicates()) if keys else 0
        if (
            rows > 2
            and 2 * len(head) > max(3 * rows, rows * levels[names])
            and not data.duplicated([*keys, names]).any()
        ):
            found.append((ranks.groupby(head[names]).transform("mean").var(), Long(names, values, keys)))
    # Different variables differ more in size than different places or people do.
    return max(found)[1] if found else None
