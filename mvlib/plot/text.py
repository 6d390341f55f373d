"""Numbers and names as text. Whatever a user wrote is escaped here, once for each destination."""

import math
from html import escape
from unicodedata import east_asian_width

from markupsafe import Markup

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


def number(value: float, digits: int = 3) -> str:
    """`digits` significant figures. A tiny number is never shown as 0.

    >>> number(-1234.5), number(0.04567), number(1.2e-8), number(2)
    ('−1,234', '0.0457', '1.20e−8', '2.00')
    """
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞" if value > 0 else "−∞"
    if value == 0:
        return "0"
    mantissa, _, exponent = f"{value:.{digits - 1}e}".partition("e")
    power = int(exponent)
    text = f"{value:,.{max(digits - 1 - power, 0)}f}" if -4 < power < max(10, digits) else f"{mantissa}e{power}"
    return text.replace("-", "−")


def fixed(value: float, places: int = 2) -> str:
    """For quantities without units, where a tiny value does mean zero."""
    return f"{value:z,.{places}f}".replace("-", "−") if abs(value) < 1e7 else number(value)


def beside(value: float, spread: float) -> str:
    """`value` to as many places as its uncertainty `spread` warrants.

    >>> beside(171.26, 4.2), beside(1000000120.34, 0.5)
    ('171.3', '1,000,000,120.34')
    """
    if not (value and spread > 0 and math.isfinite(value + spread)):
        return number(value)
    return number(value, min(max(math.floor(math.log10(abs(value))) - math.floor(math.log10(spread)) + 2, 1), 15))


def as_written(value: float) -> str:
    """A cell of the user's table, without trailing zeros or the noise of binary fractions.

    >>> as_written(8733.0), as_written(-0.1 - 0.2), as_written(1000000120.34)
    ('8,733', '−0.3', '1,000,000,120.34')
    """
    text = f"{value:,.12g}"
    return (text if len(text.lstrip("-0.,")) <= 8 or abs(value) >= 1e5 else f"{value:,.5g}").replace("-", "−")


def predicted_range(low: float, high: float) -> str:
    """A range, to as many places as its width warrants.

    >>> predicted_range(850.27, 875.4), predicted_range(0, 0)
    ('850 to 875', '0')
    """
    if not high > low:
        return as_written(low) if math.isfinite(low) else "nothing"
    places = max(1 - math.floor(math.log10(high - low)), 0)
    ends = (number(end, max(2, math.floor(math.log10(abs(end) or 1)) + 1 + places)) for end in (low, high))
    return " to ".join(ends)


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def p_value(p: float) -> str:
    return "< 1e−15" if p < 1e-15 else number(p, 2)


def shows(shown: int, total: int, things: str) -> str:
    """A sentence to add to a note, if a chart leaves some of `things` out."""
    return f" Shows {shown:,} of {total:,} {things}." if shown < total else ""


def html(template: str, *values: object) -> Markup:
    """Trusted markup with each {} filled by an escaped value."""
    return Markup(template.format(*map(escaped, values)))


def escaped(value: object) -> str:
    return value if isinstance(value, Markup) else escape(str(value))
