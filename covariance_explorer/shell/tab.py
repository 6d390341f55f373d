"""A tab: a scene that draws, handlers that change settings, and files to download."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from covariance_explorer.live.view import BaseView
from covariance_explorer.shell.dataset import Dataset
from covariance_explorer.shell.session import Session


class View(BaseView):
    """A view of one session's data."""

    def __init__(self, session: Session) -> None:
        super().__init__(session.__getitem__)
        self.session = session
        self.columns: tuple[int, ...] | None = None
        """The columns in which this view needs a number, for the note on rows left out. None means all."""
        self.side_by_side = False
        """Whether its charts only make sense together."""
        self.shows_picture = False
        """Whether it shows the user's own picture, which a link leaves out."""
        self.offered_columns: set[str] = set()
        """The columns that it has offered to leave out."""

    @cached_property
    def data(self) -> Dataset:
        return self.session.data


class Download(NamedTuple):
    label: str
    file_name: str
    make: Callable[[View], bytes | str | Iterator[bytes]]
    needs: Callable[[View], object]
    """If this raises a DataError, the button is disabled and shows the message."""


@dataclass(frozen=True, eq=False)
class Tab[R]:
    key: str
    """Its name in a link. A page's first tab is left out of links."""
    title: str
    scene: Callable[[View], R]
    """Draws the tab, and returns the numbers that predictions read."""
    handlers: Mapping[str, Callable[[Session, str], None]] = field(default_factory=dict)
    """By the name of an event from a button, a handle or a chart. Each takes the event's text."""
    downloads: Sequence[Download] = ()
