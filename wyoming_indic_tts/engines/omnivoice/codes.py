"""The grid of audio codes: one row a codebook, one column for every 40 ms."""

import numpy as np
from numpy.typing import NDArray

CODEBOOKS = 8
MASK = 1024  # marks a slot that is yet to be filled; every real code is lower
FRAME_SAMPLES = 960

Codes = NDArray[np.int64]
Floats = NDArray[np.float32]
