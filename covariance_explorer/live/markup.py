"""Small pieces of HTML for a live view. Every value is escaped."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from markupsafe import Markup

from covariance_explorer.live.settings import Setting
from mvlib.digits import number
from mvlib.plot.text import escaped, html
from mvlib.typing import Data

Changes = Mapping[Setting[Any], Any]


class Words(str):
    """The heading of a table's column that holds sentences, not numbers."""


def button(
    label: object,
    action: Changes | str,
    text: object = 1,
    *,
    style: str = "",
    pressed: bool | None = None,
    keys: str = "",
) -> Markup:
    """A button that changes some settings, in order; or that sends `text` to the handler of the event it names.

    `keys` names the keys that press it too.
    """
    pairs = (
        [(action, str(text))] if isinstance(action, str) else [(s.key, s.text(value)) for s, value in action.items()]
    )
    state = Markup() if pressed is None else html(' aria-pressed="{}"', str(pressed).lower())
    state += html(' aria-keyshortcuts="{}"', keys) if keys else ""
    return html('<button class="{}" data-set="{}"{}>{}</button>', style, json.dumps(pairs), state, label)


def toned(tone: str, text: object) -> Markup:
    return html('<span class="{}">{}</span>', tone, text)


def fraction(top: object, bottom: object) -> Markup:
    return html('<span class="fraction"><span>{}</span><span>{}</span></span>', top, bottom)


def maths(template: str, *values: object) -> Markup:
    """Typeset a formula: single letters in italic, and what follows ^ or _ raised or lowered.

    >>> str(maths("D^2 = {}", 4))
    '<var>D</var><sup>2</sup> = 4'
    """
    return html(_typeset(template), *values)


@cache
def _typeset(template: str) -> str:
    def marked(match: re.Match[str]) -> str:
        tag = {"^": "sup", "_": "sub"}.get(match[1])
        return f"<{tag}>{match[2]}</{tag}>" if tag else f"<var>{match[3]}</var>" if match[3] else match[0]

    return re.sub(r"<[^>]*>|([_^])(\{\}|−?[^\W_]+)|(?<![A-Za-z])([A-Za-z]\u0304?)(?![A-Za-z])", marked, template)


def matrix(name: str, values: Data, *, tone: str = "") -> Markup:
    """A small matrix in brackets, after `name =` if it has a name."""
    cells = np.asarray(values).tolist()
    if np.shape(cells) == (2, 2):  # rounding, where the true value is zero
        (a, b), (c, d) = cells
        b, c = (0 if value**2 < 1e-18 * abs(a * d) else value for value in (b, c))
        cells = [[a, b], [c, d]]
    rows = "".join(f"<span>{number(value)}</span>" for row in cells for value in row)
    grid = html('<span class="cells" style="--columns: {}">{}</span>', len(cells[0]), Markup(rows))
    return html('<span class="matrix {}">{}{}</span>', tone, html("<span>{} =</span>", name) if name else "", grid)


def table(header: Sequence[object], rows: Iterable[Sequence[object]], *, marked: Iterable[int] = ()) -> Markup:
    """A table whose first column names the rows. `marked` rows are highlighted."""
    chosen = set(marked)
    kinds = [" class=words" if isinstance(name, Words) else "" for name in header]
    head = "".join(f'<th scope="col"{kind}>{escaped(name)}' for name, kind in zip(header, kinds, strict=True))
    starts = ['<th scope="row">', *(f"<td{kind}>" for kind in kinds[1:])]
    body = "".join(
        f"<tr{' class=marked' if k in chosen else ''}>"
        + "".join(f"{a}{escaped(b)}" for a, b in zip(starts, row, strict=True))
        for k, row in enumerate(rows)
    )
    kind = "numbers wordy" if any(kinds) else "numbers"
    return Markup(f'<div class="scroll"><table class="{kind}"><thead><tr>{head}<tbody>{body}</table></div>')
