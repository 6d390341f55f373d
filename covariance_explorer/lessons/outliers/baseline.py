"""Which rows make the baseline, and the scores of the rows that are judged against it."""

from dataclasses import replace
from typing import Any

import numpy as np

import mvlib as mv
from covariance_explorer.live.markup import Changes
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset, NewRows
from covariance_explorer.shell.memo import memo
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import View
from covariance_explorer.shell.uploads import Upload
from mvlib.stats.outliers.scores import Scores

WHOLE: Changes = {s.FIRST: 1, s.LAST: 0}
FEWEST = 5


def chosen_rows(view: View) -> range | None:
    """The positions of the baseline's rows, or None for the whole table."""
    n = view.data.n
    stop = int(np.clip(view[s.LAST] or n, min(FEWEST, n), n))
    start = int(np.clip(view[s.FIRST] - 1, 0, max(stop - FEWEST, 0)))
    return None if (start, stop) == (0, n) else range(start, stop)


def described(rows: range) -> str:
    return f"rows {rows.start + 1:,} to {rows.stop:,}"


@memo
def frozen(data: Dataset, own: Scores, upload: Upload | None) -> mv.Baseline:
    """The fit behind the scores of the baseline's `own` rows, and how its file, if any, was read."""
    codes = {} if data.recipe else {name: found for name, found in data.table.codes.items() if name in data.variables}
    return mv.Baseline.of(mv.Outliers(own, 0.01), codes=codes, reading=reading_of(upload))


def reading_of(upload: Upload | None) -> dict[str, Any]:
    reading = upload and upload.table and upload.table.reading
    decimal = {"decimal": reading.decimal} if reading and reading.decimal else {}
    return decimal | (upload.lasting_options if upload else {})


@memo
def of_own_table(data: Dataset, baseline: mv.Baseline, own: Scores, rows: range) -> Scores:
    groups = None if baseline.group is None else data.table.analysed[baseline.group]
    return baseline.measure(data.rows, groups, (np.arange(rows.start, rows.stop), own))


@memo
def of_new_table(session: Session, title: str, table: mv.Table, baseline: mv.Baseline) -> tuple[Dataset, Scores]:
    try:
        data = NewRows(title, table, baseline)
        scores = baseline.measure(data.rows, data.table.analysed[data.group] if data.group else None)
    except mv.DataError as error:
        raise mv.DataError(f"{title}: {error}") from None
    if not scores.judged:
        raise mv.DataError(f"No row of {title} can be judged. {' '.join(scores.notes)}")
    return data, replace(scores, notes=(*data.cell_notes, *scores.notes))
