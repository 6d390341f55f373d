"""Numbers and names as text. Whatever a user wrote is escaped here, once for each destination."""

import math
from html import escape
from unicodedata import east_asian_width

from markupsafe import Markup

from mvlib.digits import number

# Plotly reads HTML tags, %{templates} and $LaTeX$ in its text, and decodes entities after all three.
_PLOTLY = str.maketrans({letter: f"&#{ord(letter)};" for letter in "&<>%$"})


def plain(text: object, most: int = 60) -> str:
    """Text that Plotly shows letter for letter."""
    return short(text, most).translate(_PLOTLY)


def short(text: object, most: int) -> str:
    """At most `most` letters wide. Long names often differ only near the end, so a name loses its middle.

    >>> short("Systolic blood pressure before (mmHg)", 24)
    'Systolic … before (mmHg)'
    """
    words = str(text)
    if width(words) <= most:
        return words
    ending = 0.6 if most <= 60 else 0  # anything longer is a sentence
    for kept in range(most - 1, 0, -1):
        tail = round(ending * kept)
        if width(cut := f"{words[: kept - tail]}…{words[len(words) - tail :]}") <= most:
            return cut
    return "…"


def width(text: str) -> int:
    """In Latin letters: a Japanese one takes the room of two."""
    return len(text) if text.isascii() else sum(1 + (east_asian_width(letter) in "WF") for letter in text)


def fixed(value: float, places: int = 2) -> str:
    """For quantities without units, where a tiny value does mean zero."""
    if not math.isfinite(value):
        return number(value)
    text = f"{value:z,.{places}f}" if abs(value) < 1e7 else f"{value:.2e}".replace("e+0", "e").replace("e+", "e")
    return text.replace("-", "−")


def beside(value: float, spread: float) -> str:
    """`value` to as many places as its uncertainty `spread` warrants.

    >>> beside(171.26, 4.2), beside(1000000120.34, 0.5)
    ('171.3', '1,000,000,120.34')
    """
    if not (value and spread > 0 and math.isfinite(value + spread)):
        return number(value)
    return number(value, min(max(math.floor(math.log10(abs(value))) - math.floor(math.log10(spread)) + 2, 1), 15))


def shows(shown: int, total: int, things: str) -> str:
    """A sentence to add to a note, if a chart leaves some of `things` out."""
    return f" Shows {shown:,} of {total:,} {things}." if shown < total else ""


def html(template: str, *values: object) -> Markup:
    """Trusted markup with each {} filled by an escaped value."""
    return Markup(template.format(*map(escaped, values)))


def escaped(value: object) -> str:
    return value if isinstance(value, Markup) else escape(str(value))
