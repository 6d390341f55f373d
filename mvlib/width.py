"""How many columns may be analysed at once. The reader and the mathematics share this limit."""

from mvlib.errors import LimitError

MAX_VARIABLES = 500  # a fit's time grows with the cube of the count


def check_variables(count: int) -> None:
    if count > MAX_VARIABLES:
        raise LimitError(
            f"{count:,} columns are selected, and at most {MAX_VARIABLES} can be analysed at once. Choose fewer."
        )
