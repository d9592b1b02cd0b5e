"""Choosing the next id, with upstream's settings."""

import numpy as np

from .backend import Floats

TEMPERATURE = 0.9
TOP_K = 50
TOP_P = 0.9


def sample(logits: Floats, random: np.random.Generator) -> int:
    """Draw a place in `logits` from the best TOP_K, cut after the one that takes their sum past TOP_P."""
    best = np.argpartition(logits, -TOP_K)[-TOP_K:]
    best = best[np.argsort(-logits[best], kind="stable")]
    sums = np.cumsum(np.exp((logits[best] - logits[best[0]]) / TEMPERATURE))
    last = np.searchsorted(sums, TOP_P * sums[-1])
    return int(best[np.searchsorted(sums, random.random() * sums[last])])
