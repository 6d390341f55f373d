"""A limit fitted to a table's own distances: D² follows a scaled F(k, ν), where a small ν means heavy tails."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from mvlib.stats.outliers.limits import Null
from mvlib.typing import Floats, Ints

LEVELS = np.array([0.7, 0.8, 0.85, 0.9, 0.92])  # the quantiles whose ratios to the median give ν
CANDIDATES = np.geomspace(1000, 2.5, 25)  # for ν
FIRST_GUESS = 10  # of ν
PRIOR_ROWS = 10  # few rows say little about a tail, so 1/ν is pulled towards its Gaussian value by this many rows
LEAST_GAUSSIAN = 10  # that value is n − p, or this if it is more

# Distances beyond a clear jump are outliers, and not a heavy tail.
JUMP = 1.6
JUMP_BY_CHANCE = 4  # over the number of rows beyond it
JUMP_BETWEEN = (0.6, 0.96)  # quantiles
JUMP_WIDTH = 0.01  # the share of the rows that may lie within it

TINY = 1e-300
_TAILS = special.expit(np.linspace(7, -19, 80))  # the p-values at which two tails are matched: 0.999 down to 1e-8


@dataclass(frozen=True)
class FittedTail(Null):
    """F(p, ν), scaled to have the median of χ²ₚ, to which it tends as ν grows. `p` need not be whole."""

    p: float
    nu: float
    name = "fitted F"

    def limit(self, alpha: Any) -> Any:
        return self._scale * _f_limit(self.p, self.nu, alpha)

    def p_value(self, t2: Any) -> Any:
        return special.fdtrc(self.p, self.nu, t2 / self._scale)

    def from_f(self, f: Floats, p: float, nu: float) -> Floats:
        """The T² that is as rare under this tail as `f` is under F(p, ν)."""
        if (p, nu) == (self.p, self.nu):
            return self._scale * f
        source = np.maximum(_f_limit(p, nu, _TAILS), TINY)
        log_ratios = np.interp(np.log(np.maximum(f, TINY)), np.log(source), np.log(self._quantiles / source))
        return f * np.exp(log_ratios)

    def from_other(self, t2: Floats, other: FittedTail) -> Floats:
        """The T² that is as rare under this tail as `t2` is under the `other`."""
        return self.from_f(t2 / other._scale, other.p, other.nu)

    @cached_property
    def _scale(self) -> float:
        return special.chdtri(self.p, 0.5) / _f_limit(self.p, self.nu, 0.5)

    @cached_property
    def _quantiles(self) -> Floats:
        return self.limit(_TAILS)


def common_scale(f: Floats, observed: Ints, columns: int, own: FittedTail, target: FittedTail) -> Floats:
    """T² under `target`, for rows whose `f` follows `own` with only `observed` of its `columns`."""
    t2 = np.zeros(len(f))
    for count in np.flatnonzero(np.bincount(observed)[1:]) + 1:
        mine = observed == count
        t2[mine] = target.from_f(f[mine], own.p * (count / columns), own.nu)
    return t2


def fit_tail(d2: Floats, observed: Ints, columns: int, p: float) -> tuple[FittedTail, float]:
    """The tail with `p` degrees of freedom, and the factor by which D² per observed cell exceeds its F."""
    n = len(d2)
    per_cell = d2 / observed
    theory = np.log(_f_limit(p, CANDIDATES[:, None], 1 - np.r_[0.5, LEVELS]))
    theory_ratios = (theory[:, 1:] - theory[:, :1]).mean(axis=1)
    trust = n / (n + PRIOR_ROWS)
    tail = FittedTail(p, FIRST_GUESS)
    scale = float(np.median(per_cell))
    for _ in range(2 if observed.min() < columns else 1):  # rows with blanks compare only once the tail is known
        f = common_scale(per_cell / scale, observed, columns, tail, tail) / tail._scale
        seen = np.log(np.quantile(_below_any_jump(np.sort(f)), [0.5, *LEVELS], method="median_unbiased"))
        inverse_nu = np.interp(np.mean(seen[1:] - seen[0]), theory_ratios, 1 / CANDIDATES)
        nu = 1 / (trust * inverse_nu + (1 - trust) / max(n - p, LEAST_GAUSSIAN))
        tail = FittedTail(p, float(nu))
        scale *= float(np.exp(seen[0]) / _f_limit(p, nu, 0.5))
    return tail, scale


def _below_any_jump(ordered: Floats) -> Floats:
    n = len(ordered)
    width = max(int(JUMP_WIDTH * n), 1)
    first, last = JUMP_BETWEEN
    at = np.arange(int(first * n), int(last * n) - width)
    clearness = ordered[at + width] / ordered[at] / (JUMP * (1 + JUMP_BY_CHANCE / (n - at)))
    if clearness.max(initial=0) <= 1:
        return ordered
    return ordered[: at[clearness.argmax()] + 1]


def _f_limit(p: float, nu: Any, alpha: Any) -> Any:
    return nu / p * special.betainccinv(p / 2, nu / 2, alpha) / special.betaincinv(nu / 2, p / 2, alpha)
