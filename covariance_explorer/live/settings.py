"""Kinds of setting. Links and the browser both send values as text, so one `parse` checks both."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal
from urllib.parse import quote, unquote

XY = tuple[float, float]

SETTINGS: dict[str, Setting[Any]] = {}
"""Every setting that has been imported, by its key. Released links omit defaults, so neither may change."""


@dataclass(frozen=True, eq=False)
class Setting[T]:
    key: str
    """Its name in a share link."""
    label: str
    default: T
    _: KW_ONLY
    scope: Literal["app", "data", "page"] = "app"
    """Whether there is one value, one for each data source, or one for each page."""
    reset_by: Sequence[Setting[Any]] = ()
    """A change in any of these puts this setting back to its default."""
    among: Callable[[Any], Container[Any]] | None = None
    """From the session, the values that a link may give. For settings that name a column or a row."""
    default_for: Callable[[Any], T] | None = None
    """From the session, the default, if it depends on the data."""
    reruns: bool = False
    """Whether Streamlit shows it too, so that a change in a live view must rerun the page."""

    def __post_init__(self) -> None:
        if SETTINGS.setdefault(self.key, self) is not self:
            raise ValueError(f"Two settings have the link key {self.key!r}.")

    def parse(self, text: str) -> T:
        """Raises ValueError for text that is malformed or out of range."""
        raise NotImplementedError

    def text(self, value: T) -> str:
        return str(value)


@dataclass(frozen=True, eq=False)
class Number(Setting[float]):
    low: float
    high: float
    step: float = 1
    stops: Sequence[float] = ()
    """Where a slider halts, if not at even steps."""
    show: Callable[[float], str] = "{:g}".format

    def parse(self, text: str) -> float:
        if not self.low <= (value := float(text)) <= self.high:
            raise ValueError(text)
        return value

    def text(self, value: float) -> str:
        return f"{value:.10g}"

    def clamp(self, value: float) -> float:
        return round(min(max(float(value), self.low), self.high), 4)


@dataclass(frozen=True, eq=False)
class Whole(Number):
    show: Callable[[float], str] = "{:,.0f}".format

    def parse(self, text: str) -> float:
        return int(super().parse(str(int(text))))


@dataclass(frozen=True, eq=False)
class Choice(Setting[str]):
    options: Mapping[Any, str] = field(default_factory=dict)

    def parse(self, text: str) -> str:
        if text not in self.options:
            raise ValueError(text)
        return text


class Toggle(Setting[bool]):
    def parse(self, text: str) -> bool:
        return bool(("0", "1").index(text))

    def text(self, value: bool) -> str:
        return str(int(value))


class Text(Setting[str]):
    """Also a name among options that depend on the data. The empty default leaves the choice to the page."""

    def parse(self, text: str) -> str:
        if len(text) > 6000:
            raise ValueError(text)
        return text


class Names(Setting[tuple[str, ...]]):
    def parse(self, text: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(unquote(name) for name in _split(text, ",", 2000)))

    def text(self, value: tuple[str, ...]) -> str:
        return ",".join(quote(name, safe="()") for name in value)


class Point(Setting[XY | None]):
    def parse(self, text: str) -> XY:
        return parse_point(text)

    def text(self, value: XY | None) -> str:
        return "" if value is None else ",".join(f"{part:.15g}" for part in value)


class RowSet(Setting[tuple[int, ...]]):
    MOST = 20_000

    def parse(self, text: str) -> tuple[int, ...]:
        rows = sorted({int(row) for row in _split(text, ",", self.MOST)})
        if not 1 <= rows[0] <= rows[-1] <= 10**7:
            raise ValueError(text)
        return tuple(rows)

    def text(self, value: tuple[int, ...]) -> str:
        return ",".join(map(str, value))


class Edits(Setting[Mapping[int, XY | None]]):
    """Rows moved to a point, or deleted (None), as `17:1.5,2;18:`."""

    MOST = 2500

    def parse(self, text: str) -> Mapping[int, XY | None]:
        pairs = (edit.split(":") for edit in _split(text, ";", self.MOST))
        edits = {int(row): parse_point(point) if point else None for row, point in pairs}
        if not 1 <= min(edits) <= max(edits) <= 10**7:
            raise ValueError(text)
        return edits

    def text(self, value: Mapping[int, XY | None]) -> str:
        return ";".join(f"{row}:{'' if at is None else f'{at[0]:.15g},{at[1]:.15g}'}" for row, at in value.items())


def geometric_stops(low: float, high: float, *, whole: bool = False) -> list[float]:
    """Round numbers for a slider with a logarithmic scale."""
    steps = (1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.7, 2, 2.2, 2.5, 2.7, 3, 3.5, 4, 4.5, 5, 5.5, 6, 7, 8, 9)
    stops = (round(step * 10.0**power, 6) for power in range(-4, 6) for step in steps)
    return sorted({round(stop) if whole else stop for stop in stops if low <= stop <= high})


def parse_point(text: str) -> XY:
    x, y = map(float, text.split(","))
    if not (abs(x) < 1e50 and abs(y) < 1e50):
        raise ValueError(text)
    return x, y


def _split(text: str, separator: str, most: int) -> list[str]:
    if text.count(separator) >= most:
        raise ValueError(text)
    return text.split(separator)
