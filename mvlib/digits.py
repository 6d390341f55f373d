"""Numbers as a person would write them."""

import math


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
