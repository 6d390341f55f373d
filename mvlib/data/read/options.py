"""Checks on what the caller of `read_table` asked for."""

from collections.abc import Mapping
from dataclasses import dataclass

from mvlib.data.roles import ROLES
from mvlib.data.spread import Long
from mvlib.errors import DataError
from mvlib.notes import listing

NOT_SEPARATORS = '"\r\n\0'


@dataclass(frozen=True)
class Lines:
    """Where the caller says that the table is. None leaves it to be found, and a `header` of 0 means no names."""

    table: int | None
    header: int | None
    first_line: int | None
    last_line: int | None

    def __post_init__(self) -> None:
        for option, value in vars(self).items():
            least = 0 if option == "header" else 1
            if value is not None and (type(value) is not int or value < least):
                raise DataError(f"`{option}` must be a whole number from 1, not {value!r}.")
        below_names = self.header + 1 if self.header else None
        order = [line for line in (below_names, self.first_line, self.last_line) if line]
        if order != sorted(order):
            raise DataError("The names must lie above the first row, and that above the last. Choose other lines.")

    @property
    def choose_a_table(self) -> bool:
        return any([self.table, self.header, self.first_line])


def check_format(separator: str | None, decimal: str | None) -> None:
    if decimal not in (None, ".", ","):
        raise DataError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in NOT_SEPARATORS):
        raise DataError(f"The separator must be one character, such as ',', ';' or a tab, not {separator!r}.")


def check_roles(roles: Mapping[str, str]) -> None:
    for role in roles.values():
        if role not in ROLES:
            raise DataError(f"{role!r} is not a role. Choose among {listing(ROLES)}.")


def check_spread(spread: object) -> None:
    if isinstance(spread, Mapping) and not set(spread).issubset(Long._fields):
        raise DataError(f"`spread` takes only {listing(Long._fields)}, not {listing(spread)}.")
