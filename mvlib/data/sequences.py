"""Patterns in a column's values that people make and measurements do not. Each function takes finite values."""

from itertools import pairwise

import numpy as np
from scipy.special import chdtr

from mvlib.data.roles import FIRST_ROWS, is_whole

FEWEST = 6  # values, in which a pattern is more than chance
REGULAR = 0.8  # the share of the steps that must follow a pattern
JITTER = 0.1  # of a clock's step
GLANCE = 40  # values, which show that nearly every measurement wanders
WANDERING = (0.3, 0.7)  # the share of its steps that go up
FEW_LEVELS = 8  # of a design, such as doses; more must be numbered one after another
TOO_EVEN = 0.005  # the probability of counts as even as these, if the levels were drawn at random
FLAG_SHARE = 0.8  # of the rows, which have a flag's usual value


def wanders(values: np.ndarray) -> bool:
    """Whether the first values are many, and go both up and down. For decimals, that rules out every pattern here."""
    head = values[:GLANCE].tolist()
    rises = sum(before < after for before, after in pairwise(head))
    return len(set(head)) > FEW_LEVELS and WANDERING[0] < rises / len(head) < WANDERING[1]


def steps_evenly(values: np.ndarray) -> bool:
    """Whether the values move by one step, as a counter or a clock does. It may start again, or skip a little.

    >>> steps_evenly(np.array([1, 2, 3, 4, 1, 2, 3, 4, 1, 2]))
    True
    """
    values = values[:FIRST_ROWS].astype(float)
    steps = np.diff(values)
    usual = np.sort(steps)[len(steps) // 2]
    is_usual = np.abs(steps - usual) < JITTER * abs(usual)
    start = values.min() if usual > 0 else values.max()
    starts_again = (values[1:] == start) & (steps != 0)
    return bool((is_usual | starts_again).mean() >= REGULAR)


def numbers_blocks(values: np.ndarray) -> bool:
    """Whether the values number blocks of rows, of any lengths, from 0 or 1 upwards.

    >>> numbers_blocks(np.array([1, 1, 1, 2, 2, 3, 3, 3]))
    True
    """
    if values[0] not in (0, 1) or values[-1] <= 1:  # a table may be sorted by a yes/no answer
        return False
    steps = np.diff(values.astype(float))
    return bool(((steps == 0) | (steps == 1)).all())


def is_balanced(values: np.ndarray) -> bool:
    """Whether a few levels repeat in blocks of one length, or in any order but far more evenly than by chance.

    >>> is_balanced(np.array([10, 10, 10, 30, 30, 30, 20, 20, 20]))
    True
    """
    if not _has_levels(values[:FIRST_ROWS]):
        return False
    lengths = np.diff(np.flatnonzero(values[1:] != values[:-1]), prepend=-1, append=len(values) - 1)
    if lengths.min() == lengths.max() > 1:
        return True
    counts = np.unique(values, return_counts=True)[1]
    # Pearson's χ² for equal counts. A quarter for each level allows for the counts being whole.
    statistic = (np.square(counts - counts.mean()) + 0.25).sum() / counts.mean()
    return bool(chdtr(len(counts) - 1, statistic) < TOO_EVEN)


def _has_levels(values: np.ndarray) -> bool:
    """Whether the values repeat, and are few or are numbered. A weight that repeats for each visit is neither."""
    levels = np.unique(values).astype(float)
    are_numbered = levels[-1] - levels[0] == len(levels) - 1
    return 2 * len(levels) <= len(values) and (are_numbered or len(levels) <= FEW_LEVELS)


def usual_flag(values: np.ndarray) -> int | None:
    """The digit that nearly all rows have, if the others have digits too."""
    if not len(values) or not is_whole(values) or values.min() < 0 or values.max() > 9:
        return None
    counts = np.bincount(values.astype(np.intp))
    return int(counts.argmax()) if counts.max() >= FLAG_SHARE * len(values) else None


def all_differ(values: np.ndarray) -> bool:
    head = values[:FIRST_ROWS]
    return len(head) >= FEWEST and len(np.unique(head)) == len(head)


def are_serial_numbers(values: np.ndarray, fewest_digits: int) -> bool:
    """Whether whole numbers are long, all of one length, and all different."""
    digits = len(str(int(values.min())))
    return digits >= fewest_digits and int(values.max()) < 10**digits and all_differ(values)


def never_turns(values: np.ndarray) -> bool:
    return bool((values[1:] >= values[:-1]).all() or (values[1:] <= values[:-1]).all())
