"""One press that takes a column out of the analysis, wherever a verdict on the user's file blames it."""

from collections.abc import Hashable, Iterable

from markupsafe import Markup

from covariance_explorer.lessons.outliers.verdicts import Verdicts
from covariance_explorer.live.markup import button
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.tab import View
from mvlib.plot.text import html, short

MOST_OFFERED = 4
NAME_LETTERS = 24


def offer(view: View, found: Verdicts, names: Iterable[Hashable], *, below: bool = False) -> None:
    """A row of buttons beside the headline or, if `below`, under the charts. No column is offered twice."""
    session = view.session
    data = session.data
    is_saved = session.baseline is not None and found.model is session.baseline[1]  # that file settles the columns
    if not session.private or is_saved or len(data.variables) < 2:
        return
    columns = dict(zip(data.names, data.variables, strict=True))  # a name may be that of a logarithm
    blamed = [columns[name] for name in dict.fromkeys(map(str, names)) if name in columns]
    offered = [column for column in blamed if column not in view.offered_columns][:MOST_OFFERED]
    if not offered:
        return
    view.offered_columns.update(offered)
    blocks = [html("<span>Not a measurement?</span>")]
    for column in offered:
        rest = tuple(name for name in data.variables if name != column)
        blocks.append(button(f"Leave out {short(column, NAME_LETTERS)}", {s.VARIABLES: rest}, style="link"))
    row = html('<div class="row small near">{}</div>', Markup().join(blocks))
    (view.below if below else view.side).append(row)
