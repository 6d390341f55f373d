"""Rows in time order: lasting shifts, and runs of flagged rows as periods."""

from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from covariance_explorer.lessons.outliers.verdicts import Verdicts
from covariance_explorer.live.markup import Changes, Words, button, table
from covariance_explorer.live.settings import RowSet
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import View
from mvlib.digits import number
from mvlib.notes import counted, listing
from mvlib.plot.text import html, short
from mvlib.stats import largest
from mvlib.stats.outliers import periods
from mvlib.stats.outliers.result import is_flagged
from mvlib.stats.time_order import newest_first
from mvlib.typing import Floats, Ints

MOST_LISTED = 6
SHORTEST = 3


class Periods(NamedTuple):
    runs: list[Ints]
    """The longest runs, in order of time."""
    blame: Floats
    """For each of them, each column's share."""
    others: int
    """The number of flagged rows outside them."""

    @property
    def columns(self) -> Ints:
        """The positions of the columns most to blame, the worst first."""
        shares = np.array(list(map(len, self.runs))) @ self.blame
        order = np.argsort(-shares, kind="stable")
        return order[shares[order] >= shares.max() / 6]


def shift_sentence(data: Dataset) -> str:
    if data.shifts.empty:
        return ""
    (column, row, size), others = data.shifts.iloc[0], data.shifts["column"].iloc[1:]
    amount = f" by {number(size, 1)} standard deviations" if size < 1e4 else ""
    date = f" ({text})" if (text := _date(data, row - 1)) else ""
    also = f" So {'does' if len(others) == 1 else 'do'} {listing((short(name, 30) for name in others), most=2)}."
    return f"{short(column, 40)} shifts{amount} at row {row:,}{date}.{also if len(others) else ''}"


def shift_is_flagged(found: Verdicts) -> bool:
    """Whether most rows on one side of the largest shift are flagged."""
    flagged = is_flagged(found.chosen)
    at = int(found.data.shifts["row"].iloc[0]) - 1
    return any(2 * side.sum() > len(side) for side in (flagged[:at], flagged[at:]))


def offer_baseline(view: View, data: Dataset) -> None:
    """The rows that are earlier in time than the first shift."""
    if newest_first(data.table):
        first, last = int(data.shifts["row"].max()) + 1, data.n
    else:
        first, last = 1, int(data.shifts["row"].min()) - 1
    changes: Changes = {s.JUDGED: "rest", s.FIRST: first, s.LAST: last if last < data.n else 0}
    changes = {**changes, s.TAB: "new"} if view.session.page == "outliers" else changes
    view.show(button(f"Use rows {first:,} to {last:,} as the baseline", changes, style="main"), near=True)


def _date(data: Dataset, at: int) -> str:
    return "" if data.dates is None or data.dates.hasnans else str(data.dates.iloc[at]).removesuffix(" 00:00:00")[:16]


def find(found: Verdicts, most: int = MOST_LISTED) -> Periods:
    flagged, dates = is_flagged(found.chosen), found.data.dates
    if dates is None or dates.is_monotonic_increasing:
        runs = periods.runs(flagged)
    else:
        order = np.argsort(dates.to_numpy(), kind="stable")
        runs = [order[run] for run in periods.runs(flagged[order])]
    runs = [run for run in runs if len(run) >= SHORTEST] or runs
    runs = [runs[k] for k in np.sort(largest(np.array(list(map(len, runs)), float), most))] if runs else []
    return Periods(runs, periods.blame(found.chosen.scores, runs), int(flagged.sum()) - sum(map(len, runs)))


def has_runs(found: Verdicts) -> bool:
    """Whether enough flagged rows follow one another to speak of periods."""
    if not found.data.in_time_order:
        return False
    at = np.flatnonzero(is_flagged(found.chosen))
    return bool((at[SHORTEST - 1 :] - at[: max(len(at) - SHORTEST + 1, 0)] <= SHORTEST).any())


def listed(data: Dataset, found: Periods, *, selectable: bool = True) -> Markup:
    lines = []
    for run, shares in zip(found.runs, found.blame, strict=True):
        order = np.argsort(-shares, kind="stable")[:3]
        causes = listing(short(data.names[j], 30) for j in order if shares[j] >= min(shares[order[0]], 1) / 3)
        period = " to ".join(dict.fromkeys(_date(data, at) or f"row {at + 1:,}" for at in run[[0, -1]]))
        choice = button(period, "period", f"{run[0]},{run[-1]}", style="link") if selectable else period
        lines.append((choice, f"{len(run):,}", causes))
    result = table(["Period", "flagged", Words("Main cause")], lines)
    more = f"{counted(found.others, 'more flagged row')} {'lies' if found.others == 1 else 'lie'} in shorter periods."
    return result + html('<p class="small">{}</p>', more) if found.others else result


def select_period(session: Session, text: str) -> None:
    first, last = sorted(map(int, text.split(",")))
    session[s.SELECTED] = tuple(range(max(first, 0) + 1, last + 2)[:: (last - first) // RowSet.MOST + 1])
