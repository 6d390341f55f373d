"""Type aliases."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.intp]
type Mask = NDArray[np.bool_]
type Names = tuple[Hashable, ...]
type Data = Any  # a Table, a DataFrame, or anything NumPy reads as a table
type Labelled = Any  # a Series or DataFrame if the input was one, otherwise an array
