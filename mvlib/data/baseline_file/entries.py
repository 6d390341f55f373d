"""The entries of a JSON object, each checked as it is taken."""

from typing import Any

import numpy as np

from mvlib.errors import DataError
from mvlib.typing import Floats, Ints

LARGEST = 1e150  # its square is still a float
LARGEST_POSITIVE = 1e100
MOST_ROWS = 10**15
FEWEST_ROWS = 2


def damaged(cause: str) -> DataError:
    return DataError(f"The baseline file is damaged: {cause}. Save it again from the original table.")


def as_json(values: Any) -> Any:
    """A number or an array as JSON values, with null for one that is not finite."""
    numbers = np.asarray(values)
    return np.ma.masked_invalid(numbers).tolist()


class Entries:
    def __init__(self, content: dict[str, Any]) -> None:
        self.content = content

    def __getitem__(self, key: str) -> Any:
        if key not in self.content:
            raise damaged(f"“{key}” is missing")
        return self.content[key]

    def has(self, key: str) -> bool:
        return self.content.get(key) is not None

    def of_type(self, key: str, kind: Any) -> Any:
        self.require(isinstance(self[key], kind), key)
        return self[key]

    def part(self, key: str) -> Entries:
        return Entries(self.of_type(key, dict))

    def parts(self, key: str) -> list[Entries]:
        parts = self.of_type(key, list)
        self.require(all(isinstance(part, dict) for part in parts), key)
        return [Entries(part) for part in parts]

    def numbers(self, key: str, *shape: int | None, null: float | None = None, largest: float = LARGEST) -> Floats:
        """An array of this shape, in which None stands for any length. If `null` is given, a null stands for that."""
        try:
            values = np.array(self[key], dtype=float)
        except DataError:
            raise
        except TypeError, ValueError, OverflowError:
            values = np.empty(0)
        fits = values.ndim == len(shape) and all(
            want in (None, got) for want, got in zip(shape, values.shape, strict=True)
        )
        valid = (np.abs(values) < largest) | (np.isnan(values) & (null is not None))
        if not (fits and values.size and valid.all()):
            raise damaged(f"“{key}” is not a full set of numbers")
        return values if null is None else np.where(np.isnan(values), null, values)

    def positive(self, key: str) -> float:
        value = float(self.numbers(key))
        self.require(0 < value < LARGEST_POSITIVE, key)
        return value

    def positives(self, key: str, count: int) -> Floats:
        values = self.numbers(key, count)
        self.require(bool((values > 0).all()), key)
        return values

    def row_count(self, key: str) -> int:
        count = self[key]
        if not (isinstance(count, int) and FEWEST_ROWS <= count < MOST_ROWS):
            raise damaged("its row count is not valid")
        return count

    def positions(self, key: str, p: int) -> Ints:
        """Some of p columns, in order."""
        values = self.numbers(key, None)
        self.require(bool(np.isin(values, range(p)).all() and (np.diff(values) > 0).all()), key)
        return values.astype(np.intp)

    def precision(self, key: str, p: int) -> Floats:
        """A positive definite matrix."""
        matrix = self.numbers(key, p, p)
        try:
            np.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:
            raise damaged(f"“{key}” is not valid") from None
        return matrix

    @staticmethod
    def require(holds: bool, key: str) -> None:
        if not holds:
            raise damaged(f"“{key}” is not valid")
