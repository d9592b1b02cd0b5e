"""Sequences that a model generates itself, several at a time."""

from collections.abc import Sequence

import numpy as np

from ...lm_session import OnnxLanguageModel
from ...sampling import sample
from ..material import Ids, Material

# Sequences that share each reading of the weights. More would be little faster, and each needs its cache.
BATCH = 8


def generate_together(
    model: OnnxLanguageModel, prompts: Sequence[Ids], material: Material
) -> list[list[int]]:
    """Each of at most BATCH prompts with its take, the stop id left out."""
    random = np.random.default_rng([token for prompt in prompts for token in prompt])
    sequences = [list(prompt) for prompt in prompts]
    is_stop = np.isin(material.head_rows, material.stop_ids)
    unfinished = set(range(len(prompts)))
    # All rows are at the same position: a longer prompt is still being read while a shorter one speaks.
    start, end = 0, min(map(len, prompts))
    model.rewind()
    while unfinished:
        idle = [0] * (end - start)
        rows = [sequences[row][start:end] if row in unfinished else idle for row in range(BATCH)]
        logits = model.extend(rows)[:, 0]
        for row in sorted(unfinished):
            if len(sequences[row]) > end:
                continue
            taken = end - len(prompts[row])
            place = sample(logits[row] if taken else np.where(is_stop, -np.inf, logits[row]), random)
            if is_stop[place] or taken == material.longest_take:
                unfinished.remove(row)
            else:
                sequences[row].append(int(material.head_rows[place]))
        start, end = end, end + 1
    return sequences
