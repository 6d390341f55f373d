"""A frame as named parts, and only the changed parts as a message. `assets/channel.js` reads what this writes.

A message is a 4-byte length, a JSON header that lists each part's name and size, then the parts. A part is JSON,
or an array that JSON parts point to as {"$": name}. An array's first letter gives its type: `f` for float64, `j` for a
JSON list, and `q` for two float64s (offset and step) followed by uint16s, of which 65535 stands for NaN. A matrix
only sets colours, so it is always a `q`, row after row, and what points to it also gives its number of "columns".
"""

import json
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np

from covariance_explorer.live.view import BaseView
from mvlib.typing import Floats

_HOVER = {"customdata", "hovertext", "hovertemplate", "hoverinfo", "text"}


class Frame:
    """During a drag nobody hovers and nobody zooms in, so `rough` parts drop the hover text and most digits."""

    def __init__(self) -> None:
        self._parts: dict[str, bytes] = {}
        self._arrays: dict[tuple[int, bool], tuple[str, Any]] = {}
        self._rough = False
        self._encode = json.JSONEncoder(
            default=self._point_to, separators=(",", ":"), ensure_ascii=False, check_circular=False, allow_nan=False
        ).encode

    def add(self, name: str, content: Any) -> None:
        self._parts[name] = self._encode(content).encode(errors="replace")

    def add_traces(self, name: str, traces: list[dict[str, Any]], *, rough: bool) -> None:
        if rough:
            traces = [
                {k: v for k, v in trace.items() if k not in _HOVER} if "customdata" in trace else trace
                for trace in traces
            ]
        self._rough = rough
        self.add(name, traces)

    def parts(self) -> dict[str, bytes]:
        rough = {name: array for name, array in self._arrays.values() if name[0] == "q"}
        self._parts.update(zip(rough, _quantised([array.ravel() for array in rough.values()]), strict=True))
        for name, array in self._arrays.values():
            if name[0] == "f":
                self._parts[name] = np.asarray(array, dtype="<f8").tobytes()
            elif name[0] == "j":
                self.add(name, array.tolist())
        return self._parts

    def _point_to(self, array: Any) -> Any:
        if array.ndim == 0:
            return array.item()
        key = id(array), self._rough  # an array that several traces share is sent once
        if key not in self._arrays:
            kind = "j" if array.dtype == object else "q" if self._rough or array.ndim == 2 else "f"
            self._arrays[key] = f"{kind}{len(self._arrays)}", array
        pointer = {"$": self._arrays[key][0]}
        return pointer | {"columns": array.shape[1]} if array.ndim == 2 else pointer


def frame(view: BaseView, others: Mapping[str, Any], *, moving: bool) -> dict[str, bytes]:
    """The parts of a view, and `others`."""
    result = Frame()
    for k, panel in enumerate(view.panels):
        if (chart := panel.get("chart")) is None:
            result.add(f"panel{k}", panel)
            continue
        is_map = "map" in panel
        paintable = is_map or all(trace["type"] == "scatter" for trace in chart.traces)
        about = {"chart": True, "title": chart.title, "note": chart.note, "hold": chart.hold, "paintable": paintable}
        result.add(f"panel{k}", panel | about)
        # Ranges change in every frame, and the rest of a layout hardly ever.
        axes = {name: dict(chart.layout[name]) for name in ("xaxis", "yaxis") if name in chart.layout}
        result.add(f"ranges{k}", {name: axis.pop("range") for name, axis in axes.items()})
        result.add(f"layout{k}", chart.layout | axes)
        # A map stays the same while it is pointed at, and so need not be sent or drawn again.
        result.add_traces(f"traces{k}", chart.traces, rough=moving and paintable and not is_map)
    for name, blocks in (("side", view.side), ("below", view.below)):
        for k, block in enumerate(blocks):
            result.add(f"{name}{k}", block)
    result.add("sidenotes", "".join(view.small_print))
    counts = {"panels": len(view.panels), "side": len(view.side), "below": len(view.below)}
    page = counts | view.grid | {"revision": view.revision}
    for name, content in {"controls": view.controls, "values": view.values, "page": page, **others}.items():
        result.add(name, content)
    return result.parts()


def message(
    header: Mapping[str, Any], parts: Mapping[str, bytes], known: Mapping[str, int]
) -> tuple[bytes, dict[str, int]]:
    """The parts whose hashes the browser does not know, and the hashes of all of them."""
    hashes = {name: hash(part) for name, part in parts.items()}
    changed = {name: part for name, part in parts.items() if known.get(name) != hashes[name]}
    head = json.dumps(
        {**header, "sizes": {name: len(part) for name, part in changed.items()}}, separators=(",", ":")
    ).encode()
    return b"".join([struct.pack("<I", len(head)), head, *changed.values()]), hashes


def _quantised(arrays: list[Floats]) -> list[bytes]:
    """All at once: a NumPy call for each of many small arrays would cost more than the rest of the frame."""
    if not arrays:
        return []
    sizes = np.array([len(array) for array in arrays] + [1])
    values, ends = np.concatenate([*arrays, [np.nan]]), np.cumsum(sizes)
    values[np.isinf(values)] = np.nan
    low, high = (np.where(sizes > 0, extreme.reduceat(values, ends - sizes), 0) for extreme in (np.fmin, np.fmax))
    step = np.maximum((high - low) / 65534, 1e-300)
    codes = np.fmin((values - np.repeat(low, sizes)) / np.repeat(step, sizes) + 0.5, 65535).astype("<u2").tobytes()
    heads = np.column_stack([low, step]).astype("<f8").tobytes()
    stops = (2 * ends).tolist()
    return [
        heads[16 * k : 16 * k + 16] + codes[stop - 2 * len(array) : stop]
        for k, (array, stop) in enumerate(zip(arrays, stops, strict=False))
    ]
