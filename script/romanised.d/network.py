"""Train the network that `text/romanised/model.py` runs."""

import numpy as np
from numpy.typing import NDArray

from wyoming_indic_tts.text.romanised.model import OUTPUTS_BEFORE, WINDOW

EMBEDDING, FIRST_LAYER, SECOND_LAYER = 20, 384, 192
EPOCHS, BATCH = 14, 512
LEARNING_RATE, WEIGHT_DECAY, DROPOUT = 4e-3, 0.05, 0.15

Weights = dict[str, NDArray[np.float32]]


def train(windows: NDArray, histories: NDArray, targets: NDArray, counts: NDArray, outputs: int) -> Weights:
    """AdamW on the cross-entropy of each letter's output, weighted by `counts`."""
    chance = np.random.default_rng(0)
    weights = _initial(chance, outputs)
    means = {name: np.zeros_like(array) for name, array in weights.items()}
    squares = {name: np.zeros_like(array) for name, array in weights.items()}
    batches = len(targets) // BATCH
    for epoch in range(EPOCHS):
        order = chance.permutation(len(targets))[: batches * BATCH].reshape(batches, BATCH)
        for step, rows in enumerate(order, epoch * batches + 1):
            rate = LEARNING_RATE * min(step / 300, 1 - step / (EPOCHS * batches))
            batch = windows[rows], histories[rows], targets[rows], counts[rows]
            for name, gradient in _gradients(weights, *batch, chance).items():
                means[name] += 0.1 * (gradient - means[name])
                squares[name] += 0.01 * (gradient * gradient + 1e-16 - squares[name])
                weights[name] -= rate * (means[name] / np.sqrt(squares[name]) + WEIGHT_DECAY * weights[name])
        print(f"Epoch {epoch + 1} of {EPOCHS}", flush=True)
    return weights


def _initial(chance: np.random.Generator, outputs: int) -> Weights:
    def normal(rows: int, columns: int, spread: float) -> NDArray[np.float32]:
        return spread * chance.standard_normal((rows, columns), np.float32)

    return {
        "letters": normal(27, EMBEDDING, 0.5),
        "written": normal(outputs + 1, EMBEDDING, 0.2),  # the last row is for the start of the word
        "from_letters": normal(WINDOW * EMBEDDING, FIRST_LAYER, 0.06),
        "from_written": normal(OUTPUTS_BEFORE * EMBEDDING, FIRST_LAYER, 0.06),
        "hidden": normal(FIRST_LAYER, SECOND_LAYER, 0.06),
        "choice": normal(SECOND_LAYER, outputs, 0.06),
        "bias_1": np.zeros(FIRST_LAYER, np.float32),
        "bias_2": np.zeros(SECOND_LAYER, np.float32),
        "bias_3": np.zeros(outputs, np.float32),
    }


def _gradients(
    weights: Weights,
    windows: NDArray,
    histories: NDArray,
    targets: NDArray,
    counts: NDArray,
    chance: np.random.Generator,
) -> Weights:
    def gate(values: NDArray) -> NDArray:
        """ReLU and dropout, as one factor."""
        return ((values > 0) & (chance.random(values.shape, np.float32) > DROPOUT)) * np.float32(
            1 / (1 - DROPOUT)
        )

    letters = weights["letters"][windows].reshape(BATCH, -1)
    written = weights["written"][histories].reshape(BATCH, -1)
    first = letters @ weights["from_letters"] + written @ weights["from_written"] + weights["bias_1"]
    first *= (first_gate := gate(first))
    second = first @ weights["hidden"] + weights["bias_2"]
    second *= (second_gate := gate(second))
    logits = second @ weights["choice"] + weights["bias_3"]
    # The floor keeps out denormal numbers, which are many times slower.
    error = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -25))
    error /= error.sum(axis=1, keepdims=True)
    error[np.arange(BATCH), targets] -= 1
    error *= (counts / counts.sum())[:, None]
    second_error = error @ weights["choice"].T * second_gate
    first_error = second_error @ weights["hidden"].T * first_gate
    return {
        "letters": _by_row(windows, first_error @ weights["from_letters"].T, len(weights["letters"])),
        "written": _by_row(histories, first_error @ weights["from_written"].T, len(weights["written"])),
        "from_letters": letters.T @ first_error,
        "from_written": written.T @ first_error,
        "hidden": first.T @ second_error,
        "choice": second.T @ error,
        "bias_1": first_error.sum(axis=0),
        "bias_2": second_error.sum(axis=0),
        "bias_3": error.sum(axis=0),
    }


def _by_row(rows: NDArray, errors: NDArray, count: int) -> NDArray[np.float32]:
    cells = rows.reshape(-1, 1) * EMBEDDING + np.arange(EMBEDDING)
    return np.bincount(cells.ravel(), errors.ravel(), count * EMBEDDING).reshape(count, -1).astype(np.float32)
