"""The arrays that a search works on."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]
Rows = NDArray[np.intp]
"""Row numbers in a `SearchSnapshot`. Row 0 stands for no drawer."""
Scores = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
_Entry = TypeVar("_Entry", bound=np.generic)


def parse_keys(concatenated: str | None) -> Keys:
    """The keys in a `group_concat` result, which is many times faster than fetching rows."""
    return np.fromstring(concatenated or "", dtype=np.int64, sep=",")


def highest(rows: Rows, values: NDArray[np.number], count: int) -> Rows:
    """The rows with the highest values, in no order."""
    return rows if len(rows) <= count else rows[np.argpartition(values, -count)[-count:]]


def grown(column: NDArray[_Entry], size: int) -> NDArray[_Entry]:
    """A copy of a column, padded with zeros to `size`."""
    return np.concatenate([column, np.zeros(max(size - len(column), 0), column.dtype)])
