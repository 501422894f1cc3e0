"""The array type that every part of the index passes around."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
"""One vector, or one a row. Always of unit length, so a dot product is a cosine."""


def unit(vector: NDArray[np.floating]) -> Vectors:
    return (vector / max(float(np.linalg.norm(vector)), 1e-12)).astype(np.float32)
