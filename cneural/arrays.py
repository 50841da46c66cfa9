"""Names for the kinds of array that the code passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]  # float32, except where a gradient is being checked
Pixels = NDArray[np.uint8]  # grey levels from 0 to 255
Indices = NDArray[np.intp]  # class labels, or positions in another array
