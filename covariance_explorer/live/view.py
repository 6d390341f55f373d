"""What a scene draws on: controls, charts and sentences."""

import io
import re
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from markupsafe import Markup
from PIL import Image

from covariance_explorer.live.settings import Choice, Names, Number, Setting, Text, Toggle
from mvlib.errors import DataError
from mvlib.plot.chart import Chart, Spec
from mvlib.plot.text import escaped, html
from mvlib.typing import Floats


class BaseView:
    """One frame. Each control method shows the control and returns its value. `more` puts it behind "More".

    A view reads settings, and cannot change them.
    """

    def __init__(self, read: Callable[[Setting[Any]], Any]) -> None:
        self._read = read
        self.used: set[Setting[Any]] = set()
        self.controls: list[Spec] = []
        self.values: dict[str, Any] = {}
        self.panels: list[Spec] = []
        self.side: list[Markup] = []
        self.small_print: list[Markup] = []
        self.below: list[Markup] = []
        self.grid: Spec = {"across": 2, "tall": 1.0, "least": 235, "small": False, "story": False}
        self._led = Markup()
        self.revision = ""
        """When this changes, the charts drop their zoom and refit their axes."""

    def __getitem__[T](self, setting: Setting[T]) -> T:
        self.used.add(setting)
        return self._read(setting)

    def slider(
        self,
        setting: Number,
        *,
        more: bool = False,
        play: float = 0,
        low: float | None = None,
        high: float | None = None,
        value: float | None = None,
    ) -> float:
        """`play` adds a button that runs through the range in that many seconds."""
        low, high = setting.low if low is None else low, setting.high if high is None else high
        value = min(max(self[setting] if value is None else value, low), high)
        track = {"min": low, "max": high, "step": setting.step, "stops": setting.stops}
        self._add(setting, "slider", more, [value, setting.show(value)], play=play, **track)
        return value

    def choice(self, setting: Choice, *, more: bool = False, buttons: bool = False) -> Any:
        self._add(
            setting, "buttons" if buttons else "select", more, self[setting], options=list(setting.options.items())
        )
        return self[setting]

    def pick(
        self,
        setting: Text,
        options: Sequence[str] | Mapping[str, str],
        default: str | None = None,
        *,
        more: bool = False,
    ) -> str:
        """One of `options`, which depend on the data. With only one option, no control is shown."""
        labelled = dict(options) if isinstance(options, Mapping) else {name: name for name in options}
        value = self[setting] if self[setting] in labelled else default or next(iter(labelled))
        if len(labelled) > 1:
            self._add(setting, "select", more, value, options=list(labelled.items()))
        return value

    def menu[T](self, setting: Setting[T], label: str, options: Mapping[T, str], value: T) -> None:
        """A list that sets any setting to one of some values."""
        texts = [(setting.text(option), text) for option, text in options.items()]
        self._add(setting, "select", False, setting.text(value), options=texts, label=label)

    def pick_many(self, setting: Names, options: Sequence[str], default: Sequence[str]) -> list[str]:
        value = [name for name in options if name in self[setting]] or list(default)
        self._add(setting, "checks", False, value, options=[(name, name) for name in options])
        return value

    def search(self, setting: Text) -> str:
        self._add(setting, "search", False, self[setting])
        return self[setting]

    def toggle(self, setting: Toggle, *, more: bool = False) -> bool:
        self._add(setting, "toggle", more, self[setting])
        return self[setting]

    def layout(
        self, *, across: int, tall: float = 1.0, least: int = 235, small: bool = False, story: bool = False
    ) -> None:
        """Charts go `across` to a row, and together take `tall` times the room left on the screen, unless `small`.

        Each is at `least` this many pixels high. A `story` gives its words more room.
        """
        self.grid = {"across": across, "tall": tall, "least": least, "small": small, "story": story}

    def chart(
        self, chart: Chart, *handles: Spec, click: str | None = None, wide: int = 1, high: int = 1, dense: bool = False
    ) -> None:
        """`click` names the event that a click on a cell sends. A `dense` chart scrolls on a phone.

        `wide` and `high` count cells of the grid.
        """
        self.panels.append(
            {"chart": chart, "handles": handles, "click": click, "wide": wide, "high": high, "dense": dense}
        )

    def map(self, chart: Chart, cell: tuple[int, int] | None, *, follows: bool = True) -> None:
        """A triangle of cells, with the one at `cell` ringed.

        A click sends the event "pin". If the view `follows` the pointer, the map also sends "point" with the cell under
        it, or with nothing once it has left; and has no hover text.
        """
        cells, *others = chart.traces
        if follows:
            chart = replace(chart, traces=[cells | {"hoverinfo": "skip", "hovertemplate": None}, *others])
        self.panels.append({"chart": chart, "handles": (), "map": {"cell": cell, "follows": follows}})

    def aside(self, chart: Chart) -> None:
        """A chart in the side column, which stays in view while the page scrolls."""
        self.panels.append({"chart": chart, "handles": (), "aside": True})

    def picture(self, pixels: Floats, title: str, note: str, *, wide: int = 1) -> None:
        """An image, from brightnesses between 0 and 1. A small one is drawn with sharp pixels."""
        image, stream = Image.fromarray((255.5 * pixels.clip(0, 1)).astype("uint8")), io.BytesIO()
        kind = "png" if pixels.size < 10_000 else "jpeg"
        image.save(stream, kind, quality=65)
        address = f"data:image/{kind};base64,{b64encode(stream.getvalue()).decode()}"
        self.panels.append({"title": title, "note": note, "picture": address, "wide": wide})

    @contextmanager
    def attempt(self, title: str) -> Iterator[None]:
        """A DataError inside takes the place of one chart, and the others still draw."""
        try:
            yield
        except DataError as error:
            self.panels.append({"title": title, "problem": str(error)})

    def lead(self, template: str, *values: object) -> None:
        """The sentence that answers the page's question. An earlier one moves down to second place."""
        if self._led:
            self.side[0] = html('<p class="near">{}</p>', self._led)
        self._led = html(template, *values)
        self.side.insert(0, html('<p class="lead" role="status">{}</p>', self._led))

    def say(self, template: str, *values: object, tone: str = "") -> None:
        """A sentence beside the charts. Those in the tone "small" are folded into one line."""
        (self.small_print if tone == "small" else self.side).append(html(f'<p class="{tone}">{template}</p>', *values))

    def tell(self, template: str, *values: object) -> None:
        """A paragraph to be read before the chart."""
        self.say(template, *values, tone="story")

    def formula(self, name: str, *lines: Markup, key: str = "") -> None:
        """The formula behind the picture, under its textbook `name`. `key` explains its symbols."""
        rows = Markup().join(html('<div class="formula">{}</div>', line) for line in lines)
        key = re.sub(r"\^(−?[^\W_]+)", r"<sup>\1</sup>", escaped(key))
        self.side.append(html('<section class="named"><h2>{}</h2>{}</section>', name, rows))
        if key:  # a block of its own, which a drag then need not send again
            self.side.append(html('<p class="named key">{}</p>', Markup(key)))

    def invite(self, template: str, *values: object) -> None:
        """The one thing to try. It is shown under the answer."""
        self.say(f"<b>Try:</b> {template}", *values, tone="try")

    def show(self, *blocks: Markup, near: bool = False) -> None:
        """`near` keeps them beside the lead sentence on a phone, as the tone "near" does for a sentence."""
        self.side.append(html('<div class="row{}">{}</div>', " near" if near else "", Markup().join(blocks)))

    def _add(self, setting: Setting[Any], kind: str, more: bool, value: Any, **spec: Any) -> None:
        self.used.add(setting)
        self.values[setting.key] = value
        self.controls.append({"key": setting.key, "label": setting.label, "kind": kind, "more": more, **spec})


def handle(key: Setting[Any] | str, at: Sequence[float], label: str, colour: str, *, only_x: bool = False) -> Spec:
    """A point that can be dragged. It sets a Point setting, or sends its place to the handler of the event it names."""
    name = key if isinstance(key, str) else key.key
    return {"key": name, "x": float(at[0]), "y": float(at[1]), "label": label, "colour": colour, "onlyX": only_x}
