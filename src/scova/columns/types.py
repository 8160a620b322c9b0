"""What do we call the arrays that pass between layers?"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Ints = NDArray[np.integer[Any]]
Keys = NDArray[np.uint64]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
