"""Results kept between frames."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

import numpy as np
import pandas as pd

from covariance_explorer.shell.budget import turn
from mvlib import DataError, LimitError, progress


def memo[F: Callable[..., Any]](function: F, keep: int = 1) -> F:
    """Reuse the result, or the DataError, of the last `keep` calls with the same arguments.

    Results are stored on the first argument, so they stay in its session and are freed with it. That argument's
    `size` decides whether the call waits its turn. Arrays and DataFrames are compared by identity.
    """

    @wraps(function)
    def memoised(owner: Any, *arguments: Any) -> Any:
        calls = vars(owner).setdefault("_memo", {}).setdefault(function, [])
        call = next((call for call in calls if _same(call[0], arguments)), None)
        if call is None:
            del calls[: max(len(calls) + 1 - keep, 0)]
            with turn(owner.size):
                progress.report("Working through every row")
                try:
                    call = arguments, function(owner, *arguments)
                except LimitError:  # there may be room next time
                    raise
                except DataError as error:
                    call = arguments, error
            calls.append(call)
        if isinstance(call[1], DataError):
            raise call[1].with_traceback(None)
        return call[1]

    return cast(F, memoised)


def forget(owner: object) -> None:
    vars(owner).pop("_memo", None)


def _same(first: tuple[Any, ...], second: tuple[Any, ...]) -> bool:
    return len(first) == len(second) and all(
        a is b or (type(a) is type(b) and not isinstance(a, np.ndarray | pd.DataFrame) and a == b)
        for a, b in zip(first, second, strict=True)
    )
