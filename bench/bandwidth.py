"""How fast this machine reads memory, which bounds how fast a token can be."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

BYTES = 600_000_000  # about as much as the int8 weights, and far more than any cache
PASSES = 5


def gigabytes_a_second(threads: int) -> float:
    parts = np.array_split(np.ones(BYTES // 4, np.uint32), threads)
    seconds = []
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(PASSES):
            start = time.perf_counter()
            list(pool.map(np.max, parts))
            seconds.append(time.perf_counter() - start)
    return BYTES / 1e9 / min(seconds)
