"""The null distributions of Hotelling's T², which give its limits and p-values."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import special

from mvlib.errors import DataError
from mvlib.notes import too_few_rows
from mvlib.stats._core.validation import check_probability
from mvlib.typing import Floats


class Null(ABC):
    """The distribution of an ordinary row's T². Its methods take a number or an array."""

    name: ClassVar[str]

    @abstractmethod
    def limit(self, alpha: Any) -> Any:
        """The T² that an ordinary row exceeds with probability `alpha`."""

    @abstractmethod
    def p_value(self, t2: Any) -> Any:
        """The probability that an ordinary row exceeds `t2`."""

    def leave_one_out(self, t2: Floats) -> tuple[Floats, Null]:
        """Each row's T² under a fit without that row, and its distribution."""
        return t2, self


@dataclass(frozen=True)
class ChiSquared(Null):
    """χ²ₚ: the mean and covariance are known."""

    p: float
    name = "χ²"

    def limit(self, alpha: Any) -> Any:
        return special.chdtri(self.p, alpha)

    def p_value(self, t2: Any) -> Any:
        return special.chdtrc(self.p, t2)


@dataclass(frozen=True)
class Beta(Null):
    """(n − 1)²/n · Beta(p/2, (n − p − 1)/2): the row is one of the n that were fitted."""

    p: int
    n: int
    name = "Beta"

    @property
    def maximum(self) -> float:
        return (self.n - 1) ** 2 / self.n

    def limit(self, alpha: Any) -> Any:
        return self.maximum * (1 - special.betaincinv((self.n - self.p - 1) / 2, self.p / 2, alpha))

    def p_value(self, t2: Any) -> Any:
        return special.betainc((self.n - self.p - 1) / 2, self.p / 2, np.maximum(1 - t2 / self.maximum, 0))

    def leave_one_out(self, t2: Floats) -> tuple[Floats, Null]:
        n = float(self.n)
        with np.errstate(divide="ignore"):
            return n * (n - 2) / (n - 1) * t2 / np.maximum(self.maximum - t2, 0), F(self.p, self.n - 1)


@dataclass(frozen=True)
class F(Null):
    """p(n + 1)(n − 1)/(n(n − p)) · F(p, n − p): the row took no part in the fit of n others."""

    p: int
    n: int
    name = "F"

    def limit(self, alpha: Any) -> Any:
        return (self.n - 1 / self.n) * (1 / special.betaincinv((self.n - self.p) / 2, self.p / 2, alpha) - 1)

    def p_value(self, t2: Any) -> Any:
        return special.betainc((self.n - self.p) / 2, self.p / 2, 1 / (1 + t2 / (self.n - 1 / self.n)))


@dataclass(frozen=True)
class TrimmedF(F):
    """F with a heavier tail, for a row that a robust fit dropped: a p-value q below 1% becomes 1% · (q/1%)^power."""

    power: float
    KNEE = 0.01

    def limit(self, alpha: Any) -> Any:
        return super().limit(np.minimum(alpha, self.KNEE * (alpha / self.KNEE) ** (1 / self.power)))

    def p_value(self, t2: Any) -> Any:
        q = super().p_value(t2)
        return np.maximum(q, self.KNEE * (q / self.KNEE) ** self.power)


def null_distribution(p: int, n: int | None, *, new: bool) -> Null:
    """χ² without `n`; otherwise F for a `new` row, and Beta for a fitted one."""
    if p < 1:
        raise DataError(f"`p` is {p}; T² needs at least one column.")
    if n is None:
        return ChiSquared(p)
    if n < (p + 1 if new else p + 2):
        raise DataError(too_few_rows(p, n))
    return F(p, n) if new else Beta(p, n)


def t2_limit(p: int, *, n: int | None = None, alpha: float = 0.01, new: bool = False) -> float:
    """The T² that an ordinary row exceeds with probability `alpha`.

    Parameters:
        p: The number of columns.
        n: The number of rows fitted. Without it, the mean and covariance count as known.
        alpha: The false-alarm probability.
        new: Whether the row took no part in the fit.
    Returns:
        The upper quantile of χ² for known parameters, of Beta for a fitted row, or of F for a new one.
    References:
        Tracy, Young & Mason (1992), Multivariate control charts for individual observations.

    >>> round(t2_limit(4), 3), round(t2_limit(4, n=30), 3), round(t2_limit(4, n=30, new=True), 3)
    (13.277, 11.231, 19.086)
    """
    check_probability(alpha, "alpha")
    return float(null_distribution(p, n, new=new).limit(alpha))


class BenjaminiHochberg:
    """The level at which to make each test, so that the false discovery rate is held (Benjamini & Hochberg 1995)."""

    def __init__(self, p_values: Floats) -> None:
        # Not by `scipy.stats`, whose import would delay a server's first upload by almost half a second.
        ordered = np.sort(p_values[~np.isnan(p_values)])
        scaled = ordered * (len(ordered) / np.arange(1, len(ordered) + 1))
        self._adjusted = np.minimum.accumulate(scaled[::-1])[::-1]

    def level(self, rate: float) -> float:
        discoveries = int(np.searchsorted(self._adjusted, rate, side="right"))
        return rate * max(discoveries, 1) / max(len(self._adjusted), 1)
