"""Gross values: those beyond a gap that anyone would see in the sorted column. Finding them needs no model.

Straightening and a fitted tail learn from the rows that they judge, so a few gross values would teach them that such
values are normal. They are therefore found first, and are blanks to every fit.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mvlib.stats._core import Rows
from mvlib.typing import Floats, Mask

FEWEST_VALUES = 5  # a shorter column shows no gap
FEW = 3  # this many values may always be gross,
LEAST_SOUND = 2 / 3  # if they leave this share of the column
MOST_SHARE = 0.1  # more than this share is gross only as a repeated code, or in another unit
SAME_VALUE = 1e-12  # the relative difference within which two numbers are one, as are 0.1 + 0.2 and 0.3

# Gaps arise by chance among few values, and in some one of many columns. So each least gap below has a part that is
# divided by the number of values, and multiplied by the table's `width`: its columns over this many, or at least 1.
FEW_COLUMNS = 10

# A code: 0 among values that lie well away from it, or a number such as 999 in many rows.
VARIED = 8  # different values that the rest of the column must have, or it may itself be a code
MOST_ZEROS = 0.2  # in more of the rows than this, 0 mostly means "none"
ZERO_GAP = 2  # interquartile ranges
ZERO_GAP_BY_CHANCE = 10
CODE_RATIO = 4  # of distances, as below

# A gap in distance. A gross value is some ratio further from the opposite quartile than the next value.
LEAST_RATIO = 2.5
RATIO_BY_CHANCE = 30
MOST_RATIO = 20  # this is enough however heavy the tail
MOST_BY_LEAN = 10  # quartiles lean by chance too, and that must not hide a lost decimal point
CONSTANT_RATIO = 8  # beside a constant. It is under 10, to catch a lost decimal point, and over any code for "yes"
MOST_AMONG_ZEROS = 100  # zeros give no scale. A "yes", a count or a percentage is no larger than this

# A gap in size. A gross value is some factor larger or smaller than the next value.
LEAST_FACTOR = 12  # more than the ten between doses or dilutions
FACTOR_BY_CHANCE = 250
DOSE_FACTOR = 500  # two doses are seldom this far apart
# A column that spans orders of magnitude has wide gaps of its own. So the factor must pass these powers of two others.
STRETCH_POWER = 1.25  # from the median to the next value
QUARTILE_POWER = 2  # between the quartiles of the sound values

SPREAD_VALUES = 10_000  # a longer column is thinned to find its spread
FARTHEST = 1e6  # spreads; larger distances would swamp everything else once squared


class Fence(NamedTuple):
    """One column's entry in each array of `Fences`."""

    low: float
    high: float
    least_size: float
    lowest: float
    median: float
    highest: float
    spread: float


@dataclass(frozen=True, eq=False)
class Fences:
    """Where the gross values of each column begin, and the range of its sound ones."""

    low: Floats
    high: Floats
    least_size: Floats
    """A value other than 0 is also gross if it is smaller in size than this."""
    lowest: Floats
    median: Floats
    highest: Floats
    spread: Floats
    """The standard deviation of the sound values. A constant has its own size, or 1."""

    @classmethod
    def of(cls, columns: list[Fence]) -> Fences:
        return cls(*np.array(columns, dtype=float).T)

    def select(self, columns: list[int]) -> Fences:
        return Fences(*(values[columns] for values in vars(self).values()))

    def outside(self, x: Floats) -> Mask:
        """Which cells are gross."""
        too_small = (np.abs(x) < self.least_size) & (x != 0)
        return (x < self.low) | (x > self.high) | too_small

    @property
    def safe_range(self) -> tuple[Floats, Floats]:
        """For each column, a range in which no value is gross. It is quicker to test than the fences."""
        has_least = self.least_size > 0
        low = np.where(has_least & (self.median > 0), np.maximum(self.low, self.least_size), self.low)
        high = np.where(has_least & (self.median < 0), np.minimum(self.high, -self.least_size), self.high)
        return low, high

    def sound(self, x: Floats) -> Floats:
        """The rows with their gross cells blank."""
        return np.where(self.outside(x), np.nan, x)

    def z(self, x: Floats) -> Floats:
        """Each cell's distance from its column's median, in spreads."""
        with np.errstate(over="ignore"):
            return np.clip((x - self.median) / self.spread, -FARTHEST, FARTHEST)


def fit_fences(rows: Rows, among: Mask | None = None) -> Fences:
    """The fences of every column, from all rows or from those `among`."""
    columns = (rows.column(j) for j in range(rows.shape[1]))
    return Fences.of([fit_fence(column if among is None else column[among], rows.shape[1]) for column in columns])


@np.errstate(over="ignore", invalid="ignore", divide="ignore")  # a fence beyond the largest float is no fence
def fit_fence(column: Floats, columns: int) -> Fence:
    """The fence of one column, in a table of this many `columns`."""
    values = np.sort(column)
    values = values[values.searchsorted(-np.inf, "right") : values.searchsorted(np.inf)]
    if len(values) == 0:
        return Fence(-np.inf, np.inf, 0, np.nan, np.nan, np.nan, 1)

    low, high, least_size = -np.inf, np.inf, 0.0
    width = max(columns / FEW_COLUMNS, 1)
    mirrored = -values[::-1]  # its upper fence is the lower one of `values`
    for upper_fence in (_code_fence, _distance_fence, _size_fence):
        if len(values) >= FEWEST_VALUES:
            low = max(low, -upper_fence(mirrored, width))
            high = min(high, upper_fence(values, width))
            values = _between(values, low, high)
            mirrored = _between(mirrored, -high, -low)
    if len(values) >= FEWEST_VALUES:
        least_size = _least_size(values if values[len(values) // 2] >= 0 else mirrored, width)
    if len(_between(values, -least_size, least_size)):
        values = values[(np.abs(values) >= least_size) | (values == 0)]
    return Fence(low, high, least_size, values[0], values[len(values) // 2], values[-1], _spread(values))


def _spread(values: Floats) -> float:
    size = max(abs(values[0]), abs(values[-1])) or 1
    spread = np.std(values[:: len(values) // SPREAD_VALUES + 1] / size)
    return size * spread if spread > SAME_VALUE else size


def _between(values: Floats, low: float, high: float) -> Floats:
    return values[values.searchsorted(low) : values.searchsorted(high, "right")]


def _code_fence(values: Floats, width: float) -> float:
    """The upper fence of sorted values against a code: 0 above negative values, or their repeated highest one."""
    n = len(values)
    negative = values[: values.searchsorted(0)]
    if n - len(negative) <= MOST_ZEROS * n and _is_varied(negative):
        quarter = len(negative) // 4
        least_gap = (ZERO_GAP + ZERO_GAP_BY_CHANCE * width / n) * (negative[-1 - quarter] - negative[quarter])
        if -negative[-1] > least_gap:
            return SAME_VALUE * negative[-1]

    rest = values[: values.searchsorted(values[-1])]
    if MOST_SHARE * n < n - len(rest) < n / 2 and _is_varied(rest):
        origin = rest[len(rest) // 4]
        fence = origin + (CODE_RATIO + RATIO_BY_CHANCE * width / n) * (rest[-1] - origin)
        if values[-1] > fence:
            return fence
    return np.inf


def _is_varied(values: Floats) -> bool:
    """Whether sorted values have many levels, and no one level holds the middle half of them."""
    quarter = len(values) // 4
    levels = np.count_nonzero(np.diff(values[:: len(values) // SPREAD_VALUES + 1])) + 1
    return bool(levels >= VARIED and values[quarter] < values[-1 - quarter])


def _distance_fence(values: Floats, width: float) -> float:
    """The upper fence of sorted values, by their distances above the lower quartile.

    With that quartile at 60 kg and the heaviest sound weight at 100, a ratio of 3 puts the fence at 180.
    """
    n = len(values)
    origin = values[n // 4]
    above = values[values.searchsorted(origin + SAME_VALUE * abs(origin), "right") :]
    most = min(max(FEW, int(MOST_SHARE * n)), n - math.ceil(LEAST_SOUND * n))

    # Could every value above the quartile be gross? Among zeros, more than a few are purchases or rainy days.
    beside_constant = _beside_constant(origin, values[0], width)
    most_beside = min(most, FEW) if values[0] == origin == 0 else most
    if len(above) == 0 or (len(above) <= most_beside and above[0] > beside_constant):
        return beside_constant

    # The smallest distances differ by any ratio, so a few of them must stay sound.
    candidates = min(most, max(FEW, len(above) - FEW))
    largest = above[::-1][: candidates + 1]
    distances = largest - origin
    step = above[0] - origin  # added to each distance, so that rounding makes no gap
    ratios = _gap_ratios(distances, values[[n // 2, -1 - n // 4]] - origin, step, len(above), width)
    fences = origin + ratios * (distances + step)  # entry k applies if the k largest values are gross
    before_gap = np.flatnonzero(largest[:-1] > fences[1:])
    return float(fences[before_gap[-1] + 1] if len(before_gap) else fences[0])


def _gap_ratios(distances: Floats, quartiles: Floats, step: float, count: int, width: float) -> Floats:
    """The ratio that makes a gap after each of the largest `distances`, of `count` positive ones.

    It is the ratio that the tail itself spans from the upper quartile, so a heavy tail needs a wider gap than a light
    one. A short column shows little of its tail, and there the lean of its `quartiles` stands in for that. They are
    the distances of the median and the upper quartile.
    """
    median, upper = quartiles
    by_tail = distances / upper if upper >= step else np.full(len(distances), MOST_RATIO)
    lean = max((upper - median + step) / (median + step), 1)
    by_lean = min(LEAST_RATIO + RATIO_BY_CHANCE * lean**2 / count, MOST_BY_LEAN)
    by_chance = LEAST_RATIO + RATIO_BY_CHANCE * width / count
    by_shape = np.minimum(np.maximum(by_tail, by_lean), MOST_RATIO)
    return np.maximum(by_shape, by_chance)


def _beside_constant(constant: float, lowest: float, width: float) -> float:
    """The upper fence when no sound value lies above `constant`. Only size can tell an error from a rare "yes"."""
    if constant < -CONSTANT_RATIO and lowest == constant:
        return constant / CONSTANT_RATIO
    size = max(abs(constant), constant - lowest)
    return constant + CONSTANT_RATIO * size if size else MOST_AMONG_ZEROS * width


def _size_fence(values: Floats, width: float) -> float:
    """The upper fence of sorted values by the sizes of the positive ones, unless the negative ones are as large."""
    sizes = values[values.searchsorted(0, "right") :]
    if len(sizes) < FEWEST_VALUES:
        return np.inf
    fence = _fence_of_sizes(sizes, width)
    return fence if fence > -LEAST_FACTOR * values[0] else np.inf


def _least_size(values: Floats, width: float) -> float:
    """The fence against tiny values. It needs sorted positive values, with so few others that those are slips."""
    sizes = values[values.searchsorted(0, "right") :]
    slips = len(values) - len(sizes)
    if len(sizes) < FEWEST_VALUES or slips > FEW:
        return 0
    least = 1 / _fence_of_sizes(1 / sizes[::-1], width)
    # Beside a true 0, one tiny value is nothing odd.
    return least if slips == 0 or sizes.searchsorted(least) > FEW else 0


def _fence_of_sizes(sizes: Floats, width: float) -> float:
    """The upper fence of sorted positive values, by the factor between neighbours. Up to half may lie beyond it."""
    n = len(sizes)
    middle = (n - 1) // 2
    least_factor = LEAST_FACTOR + FACTOR_BY_CHANCE * width / n

    def fence_after(sound: Floats) -> float:
        quarter = len(sound) // 4
        stretch = sound[-1] / sizes[middle]
        quartiles = sound[-1 - quarter] / sound[quarter]
        return sound[-1] * max(least_factor, stretch**STRETCH_POWER, quartiles**QUARTILE_POWER)

    for last in middle + np.flatnonzero(sizes[middle + 1 :] > least_factor * sizes[middle:-1]):
        sound, beyond = sizes[: last + 1], sizes[last + 1 :]
        are_few = len(beyond) <= max(FEW, MOST_SHARE * n)
        if beyond[0] > fence_after(sound) and (are_few or _in_another_unit(sound, beyond)):
            return fence_after(sound)
    return fence_after(sizes)


def _in_another_unit(sound: Floats, beyond: Floats) -> bool:
    """Whether the gap is wider than all the sound values span, and is not just that between two codes or doses."""
    gap = beyond[0] / sound[-1]
    both_vary = sound[0] < sound[-1] and beyond[0] < beyond[-1]
    return gap > sound[-1] / sound[0] and (both_vary or gap > DOSE_FACTOR)
