"""The projector view: one or two charts, a bar in place of the page around them, and a QR code of the link."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import segno
from markupsafe import Markup

from covariance_explorer.live.markup import button
from covariance_explorer.live.settings import Toggle, Whole
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.network import addresses
from covariance_explorer.shell.tab import Tab, View
from mvlib.plot.text import html, short

PRESENT = Toggle("present", "Present", False)
CHART = Whole("chart", "Chart", 1, 1, 20, scope="page", reset_by=(s.TAB,))
LOCAL_ONLY = "Only this computer can open this link. For a class, start the app with streamlit run app.py."


def arrange(view: View) -> None:
    """Of more than two charts one is shown, and a list offers the others, unless they are there to be compared."""
    if len(view.panels) > 2 and not view.side_by_side:
        titles: dict[float, str] = {
            k: short(p["chart"].title if "chart" in p else p["title"], 40) for k, p in enumerate(view.panels, 1)
        }
        view.menu(CHART, CHART.label, titles, chosen := min(int(view[CHART]), len(titles)))
        view.panels = [view.panels[chosen - 1]]
    view.panels = [panel | {"wide": 1, "high": 1} for panel in view.panels]
    view.grid |= {"across": 2, "small": False}


def bar(question: str, tabs: Sequence[Tab[Any]], current: Tab[Any]) -> Markup:
    """The page's question and tabs."""
    buttons = [button(tab.title, {s.TAB: "" if tab is tabs[0] else tab.key}, pressed=tab is current) for tab in tabs]
    return html("<h1>{}</h1>{}", question, Markup().join(buttons if len(tabs) > 1 else ()))


def qr_code(address: str, query: str, caveat: str) -> Markup:
    """For the page at `address`. If that names this computer, the class gets its address on the network."""
    parts, warning = urlsplit(address), ""
    if parts.hostname in ("localhost", "127.0.0.1", "::1"):
        found = addresses()
        parts, warning = (parts._replace(netloc=urlsplit(found[0]).netloc), "") if found else (parts, LOCAL_ONLY)
    link = parts._replace(query="&".join(pair for pair in query.split("&") if pair != f"{PRESENT.key}=1")).geturl()
    try:
        code = Markup(segno.make_qr(link, error="l").svg_inline(omitsize=True, light="white", title="QR code"))
    except segno.DataOverflowError:
        code, warning = Markup(), "This link is too long for a QR code. Clear the selection or the edits."
    close = button("Close", "qr", "", keys="Escape")
    return html("{}<p>{}</p><p>{} {}</p>{}", code, short(link, 90), warning, caveat, close)
