"""The pair in focus on a map: the one under the pointer, or else the one that was picked."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from covariance_explorer.live.markup import button
from covariance_explorer.live.settings import Whole, parse_point
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.session import Session
from covariance_explorer.shell.tab import View
from mvlib.plot.correlations import shown_columns
from mvlib.plot.text import short
from mvlib.plot.triangle import least_height
from mvlib.stats.correlation import words
from mvlib.stats.correlation.pairs import PairMatrix
from mvlib.typing import Ints
from mvlib.width import MAX_VARIABLES

BLOCK = Whole("block", "Show", 0, 0, MAX_VARIABLES, scope="data", reset_by=(s.VARIABLES, s.LOG))
"""Counted from 1. 0 means every column."""

MOST_AT_A_GLANCE = 40  # columns; with more, a list offers each block alone
CAPTION_PIXELS = 45
LEAST_PIXELS = 400
NAME_LETTERS = 24


class Focus(NamedTuple):
    across: int
    up: int
    cell: tuple[int, int] | None
    """Its column and row on the map, if it is there."""

    @property
    def pair(self) -> tuple[int, int]:
        return min(self.across, self.up), max(self.across, self.up)


def chosen_block(view: View, result: PairMatrix) -> int | None:
    """Offer the blocks of a large map, and make room for the columns on show."""
    block = _block(view.session, result)
    if result.blocks and (len(result.names) > MOST_AT_A_GLANCE or block is not None):
        options: dict[float, str] = {0: "All columns"}
        for k, members in enumerate(result.leaders, 1):
            options[k] = short(words.members(members), 60)
        view.menu(BLOCK, BLOCK.label, options, 0 if block is None else block + 1)
    height = least_height(len(shown_columns(result, block))) + CAPTION_PIXELS
    view.layout(across=1, least=max(height, LEAST_PIXELS))
    return block


def _block(session: Session, result: PairMatrix) -> int | None:
    number = int(session[BLOCK])
    return number - 1 if 1 <= number <= len(result.arrangement.blocks) else None


def picked(view: View, result: PairMatrix, default: tuple[int, int]) -> tuple[int, int]:
    """The pair on the axes of every page. Until one is picked, it is the `default`."""
    names = view.data.names
    i = names.index(view.pick(s.X, names, names[default[0]], more=True))
    strength = np.nan_to_num(np.abs(result.r[i]), nan=-1)
    strength[i] = -2
    partner = default[1] if i == default[0] else int(strength.argmax())
    others = [name for name in names if name != names[i]]
    return i, names.index(view.pick(s.Y, others, names[partner], more=True))


def focus(view: View, result: PairMatrix, columns: Ints, default: tuple[int, int]) -> Focus:
    """`columns` are those of the map."""
    i, j = picked(view, result, default)
    pointed = view.session.pointed
    if pointed and pointed[1] < len(columns):
        return Focus(int(columns[pointed[0]]), int(columns[pointed[1]]), pointed)
    places = np.flatnonzero(np.isin(columns, (i, j))).tolist()
    return Focus(i, j, (places[0], places[1]) if len(places) == 2 else None)


def pair_button(a: str, b: str) -> Markup:
    return button(f"{short(a, NAME_LETTERS)} and {short(b, NAME_LETTERS)}", {s.X: a, s.Y: b}, style="link")


def handlers(result_of: Callable[[View], PairMatrix]) -> Mapping[str, Callable[[Session, str], None]]:
    """For a tab whose map shows that result."""

    def point(session: Session, text: str) -> None:
        session.pointed = cell_of(text) if text else None

    def pin(session: Session, text: str) -> None:
        result = result_of(View(session))
        columns = shown_columns(result, _block(session, result))
        session[s.X], session[s.Y] = (session.data.names[columns[place]] for place in cell_of(text))

    return {"point": point, "pin": pin}


def cell_of(text: str) -> tuple[int, int]:
    """A column and a row. Raises ValueError unless they are below the diagonal."""
    column, row = map(int, parse_point(text))
    if not 0 <= column < row:
        raise ValueError(text)
    return column, row
