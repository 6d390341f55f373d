"""A file as it is, and the means to correct how it is read."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from covariance_explorer.shell import excerpt, state
from covariance_explorer.shell.uploads import OPTIONS, Upload
from covariance_explorer.shell.widgets import literal
from mvlib.data.reading import SEPARATORS, Reading

_ENCODINGS = "utf-8 utf-16 cp1252 latin-1 cp932 cp1250 cp1251 cp1253 cp1254 gb18030 big5 cp949 mac-roman"
_LINES = {"header": "Names on line (0: none)", "first_line": "First row on line", "last_line": "Last row on line"}
_MENUS: dict[str, dict[Any, str]] = {
    "encoding": {name: name for name in _ENCODINGS.split()},
    "separator": SEPARATORS,
    "decimal": {".": "point: 1.5", ",": "comma: 1,5"},
    "day_first": {True: "day first: 31/12", False: "month first: 12/31"},
}


def draw(
    upload: Upload, last_read: Upload | None, read: Callable[[str, bytes, Mapping[str, Any]], None], key: str
) -> None:
    """`upload` is the latest attempt. If it failed, the file is drawn and changed as it was `last_read`, if it was."""

    shown = last_read if upload.table is None and last_read and last_read.content is upload.content else upload

    def change(**options: Any) -> None:
        read(shown.name, shown.content, {**shown.options, **options})

    def bound(option: str, automatic: Any) -> dict[str, Any]:
        state.set_widget(name := f"{key}-{option}", shown.options.get(option, automatic))
        return {
            "key": name,
            "on_change": lambda: change(**{option: None if state.widget(name) == "" else state.widget(name)}),
        }

    if found := shown.table and shown.table.reading:
        st.markdown(literal(f"{upload.name}: {found}"))
        if not found.excerpt:
            return
        st.html(excerpt.drawn(found.excerpt))
    elif b"\0" not in (start := upload.content[:1500]) and start.strip():
        st.code("\n".join(start.decode(errors="replace").splitlines()[:8]), language=None, line_numbers=True)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if found and (len(found.tables) > 1 or len(found.sheets) > 1):
            _table_menu(found, change, f"{key}-table")
        for option, label in _LINES.items():
            arguments = bound(option, getattr(found, option, None))
            st.number_input(
                label, int(option != "header"), None, None, 1, placeholder="automatic", width=190, **arguments
            )
        with st.popover("Format"):
            for option, labels in _MENUS.items():
                if option in ("decimal", "day_first") or not (found and found.sheets):
                    menu = {"": "automatic"} | labels
                    menu.setdefault(given := shown.options.get(option, ""), str(given))
                    st.selectbox(
                        OPTIONS[option].capitalize(), list(menu), format_func=menu.__getitem__, **bound(option, "")
                    )
        if shown.options.keys() & OPTIONS:
            st.button(
                "Back to automatic",
                key=f"{key}-reset",
                on_click=partial(change, **dict.fromkeys(OPTIONS)),
                type="tertiary",
            )


def _table_menu(found: Reading, change: Callable[..., None], key: str) -> None:
    labels = {(place.sheet, place.table): str(place) for place in found.tables}
    labels |= {
        (sheet, 0): f"sheet '{sheet}'" for sheet in found.sheets if all(sheet != one.sheet for one in found.tables)
    }
    places = list(labels)

    def changed() -> None:
        sheet, number = places[state.widget(key)]
        change(sheet=sheet, table=number or None, **dict.fromkeys([*_LINES, "roles", "missing_codes", "spread"]))

    state.set_widget(key, places.index((found.sheet, found.table or 0)))
    st.selectbox(
        "Table", range(len(places)), format_func=lambda k: labels[places[k]], key=key, on_change=changed, width=360
    )
