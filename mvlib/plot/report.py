"""One HTML file that opens offline."""

from collections.abc import Sequence

from markupsafe import Markup

from mvlib.plot.chart import CONFIG, Chart
from mvlib.plot.text import html

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; border-bottom: 1px solid #ddd; text-align: right }
th:first-child, .words { text-align: left }
figure { margin: 1rem 0 }
.scroll, pre { overflow-x: auto }
"""


def report(title: str, parts: Sequence[Chart | str]) -> str:
    """A page of charts and text.

    Parameters:
        title: The heading.
        parts: Charts, and strings that become paragraphs. `markupsafe.Markup` is inserted as it is.
    Returns:
        HTML with plotly.js inside it, so that it opens offline.

    >>> "<p>a &lt; b</p>" in report("Notes", ["a < b"])
    True
    """
    body, first = [], True
    for part in parts:
        if isinstance(part, Chart):
            chart = part.figure().to_html(config=CONFIG, include_plotlyjs=first, full_html=False, default_height=440)
            body.append(html('<figure aria-label="{}. {}">{}</figure>', part.title, part.note, Markup(chart)))
            first = False
        else:
            body.append(part if isinstance(part, Markup) else html("<p>{}</p>", part))
    return str(
        html(
            '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
            "<title>{}</title><style>{}</style><h1>{}</h1>{}</html>",
            title,
            Markup(STYLE),
            title,
            Markup("\n").join(body),
        )
    )
