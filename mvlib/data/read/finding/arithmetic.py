"""Whether a row's numbers are a total or another statistic of some other rows.

`values` are the row's numbers. `body` holds those of the other rows, by column and then by row.
"""

import numpy as np
from scipy.special import bdtrc

from mvlib.typing import Floats

MOST_DECIMALS = 12
FLOAT_ERROR = 1e-9  # relative
SPREAD = 2.5  # standard deviations: the width over which a normal density of the same peak would be even
TELLING = 0.4  # a column counts only if it agrees by chance less often than this
ENOUGH_SUMS = 2  # columns that add up, since the others may be rates
TOTAL_ERROR = 0.02  # relative: a published total may differ from its rounded or withheld parts by this much
MOST_LEVELS = 3  # of parts under a total, such as regions, provinces and towns


def chance_of_agreement(values: Floats, body: Floats, *, any_statistic: bool) -> float:
    """How likely an ordinary row is to match the sum or the mean of `body` this well. It is 1 if too few columns do.

    `any_statistic` adds the count, the median, the standard deviation, the variance, the least and the greatest.
    """
    values, body = _comparable(values, body)
    if not len(values):
        return 1.0
    rounding = _rounding(values)
    mean = np.nanmean(body, axis=1)
    sd = np.nanstd(body, axis=1, ddof=1)
    width = np.maximum(SPREAD * sd, np.abs(values - mean))

    # The parts of a sum are rounded too. This allows for three standard deviations of their errors.
    error = np.abs(values - np.nansum(body, axis=1))
    allowed = np.clip(error, rounding, rounding * np.sqrt(3 * body.shape[1]))
    chances = [_chance(values, error, allowed, width, enough=ENOUGH_SUMS)]
    statistics = [mean]
    if any_statistic:
        statistics.append(np.isfinite(body).sum(axis=1))
        statistics += [np.nanmedian(body, axis=1), sd, sd**2, np.nanmin(body, axis=1), np.nanmax(body, axis=1)]
    for statistic in statistics:
        chances.append(_chance(values, np.abs(values - statistic), rounding, width, enough=len(values)))
    return min(chances)


def could_be_total(values: Floats, body: Floats) -> bool:
    """Whether a row that is called a total could be a rough one: of more rows than these, or of rates too."""
    values, body = _comparable(values, body)
    sums = np.nansum(body, axis=1)
    multiples = np.arange(1, MOST_LEVELS + 1)[:, None] * values
    adds_up = np.isclose(multiples, sums, rtol=TOTAL_ERROR, atol=0).any(axis=0)
    has_further_parts = ~(body < 0).any(axis=1) & (values > sums)
    if 2 * np.count_nonzero(adds_up | has_further_parts) > len(values):
        return True
    # The total of a rate is a weighted mean.
    is_central = np.abs(values - np.nanmean(body, axis=1)) <= np.nanstd(body, axis=1)
    return bool(adds_up.any() and (adds_up | is_central).all())


def _comparable(values: Floats, body: Floats) -> tuple[Floats, Floats]:
    """The columns in which the row has a number, and the body has two or more."""
    body = np.where(np.isfinite(body), body, np.nan)
    columns = np.isfinite(values) & (np.isfinite(body).sum(axis=1) > 1)
    return values[columns], body[columns]


def _rounding(values: Floats) -> Floats:
    """Half of the last digit that each value has."""
    decimals = np.full(len(values), MOST_DECIMALS)
    for count in reversed(range(MOST_DECIMALS)):
        decimals[values.round(count) == values] = count
    return 0.5 / 10.0**decimals + FLOAT_ERROR * np.abs(values)


def _chance(values: Floats, error: Floats, allowed: Floats, width: Floats, *, enough: int) -> float:
    """`width` is the range over which an ordinary row's values might lie. Most columns must agree, or `enough`."""
    chances = 2 * allowed / width
    is_telling = (chances < TELLING) & (values != 0)
    telling = int(is_telling.sum())
    agreeing = chances[is_telling & (error <= allowed)]
    if len(agreeing) < max(min(telling // 2 + 1, enough), 1):
        return 1.0
    typical_chance = np.exp(np.log(agreeing).mean())
    return float(bdtrc(len(agreeing) - 1, telling, typical_chance))
