"""The types of the arrays that pass between packages."""

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
Vectors = NDArray[np.float32]
Values = NDArray[np.float64]
Flags = NDArray[np.bool_]
