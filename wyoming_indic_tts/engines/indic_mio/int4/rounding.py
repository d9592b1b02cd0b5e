"""Rounding a matrix to four bits so that its outputs, not its weights, stay close to the original's.

This is GPTQ (Frantar et al., 2022) in its nearest-plane form, which needs one Cholesky factor and no
inverse: input channels are rounded in turn, and those still to come make up for the error so far.
"""

import numpy as np
from numpy.typing import NDArray

from ..backend import Floats
from ..quantise import Bytes, Quantised, pack

# ONNX Runtime has a one-row kernel for this size alone on x86, so larger blocks are no faster.
BLOCK = 32
HIGHEST = 15
# Added to the covariance's diagonal, relative to its mean: a few thousand tokens only estimate it.
DAMPING = 0.3
# The shares of a block's range that are tried. Clipping an extreme gives the rest a finer grid.
RANGES = (1.0, 0.95, 0.9, 0.85, 0.8)
# Channels between two updates by matrix product, and rows that are searched at once to stay in cache.
PANEL = 64
SEARCH_ROWS = 32


def round_compensated(weights: Floats, inputs: Floats, shortfall: Floats | None = None) -> Quantised:
    """Round `weights` [outputs, channels] for `inputs` [tokens, channels].

    `shortfall` [tokens, outputs] is what the outputs should gain to undo the errors of earlier matrices.
    """
    covariance = inputs.T @ inputs
    energy = covariance.diagonal().copy()
    # The busiest channels go first, while most others are still free to make up for them.
    order = np.argsort(-energy, kind="stable")
    covariance[np.diag_indices_from(covariance)] += DAMPING * _typical(energy)
    factor = _upper_factor(covariance, order)
    scales, zero_points = _fit_grids(weights, covariance.diagonal())
    del covariance

    columns = weights.T[order]
    owed = np.zeros_like(columns)
    if shortfall is not None:
        owed = _solve_upper(factor, (inputs.T @ shortfall)[order])
    levels = np.empty(columns.shape, np.uint8)
    levels[order] = _nearest_plane(
        columns, owed, factor, scales.T.copy(), zero_points.T.copy(), order // BLOCK
    )
    packed = pack(levels.T.reshape(*scales.shape, BLOCK), 4)
    return Quantised(4, BLOCK, np.ascontiguousarray(packed), scales, zero_points.astype(np.uint8))


def weights_of(matrix: Quantised) -> Floats:
    """The weights that a result of `round_compensated` stands for."""
    assert matrix.zero_points is not None
    blocks = np.empty((*matrix.scales.shape, BLOCK), np.float32)
    blocks[..., ::2], blocks[..., 1::2] = matrix.packed & HIGHEST, matrix.packed >> 4
    blocks -= matrix.zero_points[..., None]
    blocks *= matrix.scales[..., None]
    return blocks.reshape(len(blocks), -1)


def _typical(energy: Floats) -> float:
    """The mean, less the few channels whose huge activations would otherwise set the damping for all."""
    return float(np.minimum(energy, np.quantile(energy, 0.99)).mean()) or 1.0


def _upper_factor(covariance: Floats, order: NDArray[np.intp]) -> Floats:
    """The upper triangle R for which R @ R.T is the covariance in this order."""
    backwards = order[::-1]
    lower = np.linalg.cholesky(covariance[backwards][:, backwards])
    return np.ascontiguousarray(lower[::-1, ::-1], np.float32)


def _solve_upper(factor: Floats, right: Floats) -> Floats:
    """Back substitution, in place. NumPy has only a general solver, which would factor the matrix again."""
    for start in reversed(range(0, len(factor), 4 * PANEL)):
        rows, later = slice(start, start + 4 * PANEL), slice(start + 4 * PANEL, None)
        right[rows] = np.linalg.inv(factor[rows, rows]) @ (right[rows] - factor[rows, later] @ right[later])
    return right


def _fit_grids(weights: Floats, importance: Floats) -> tuple[Floats, Floats]:
    """For each block, the scale and zero point that lose least where the inputs are largest."""
    importance = np.sqrt(importance / importance.mean()).reshape(-1, BLOCK).T[:, None, :]
    fitted = [
        _fit_rows(weights[start : start + SEARCH_ROWS], importance)
        for start in range(0, len(weights), SEARCH_ROWS)
    ]
    scales, zero_points = np.concatenate(fitted, axis=1)
    return scales, zero_points


def _fit_rows(rows: Floats, importance: Floats) -> Floats:
    # With the place in the block as the first axis, every operation runs along long rows.
    blocks = rows.reshape(len(rows), -1, BLOCK).transpose(2, 0, 1).copy()
    low, high = np.minimum(blocks.min(axis=0), 0), np.maximum(blocks.max(axis=0), 0)
    full = np.maximum((high - low) / HIGHEST, 1e-12)
    best, least = np.zeros((2, *full.shape), np.float32), np.full_like(full, np.inf)
    for share in RANGES:
        scale = full * share
        zero = np.clip(np.rint(HIGHEST / 2 - (high + low) / 2 / scale), 0, HIGHEST)
        exact = blocks / scale
        exact -= np.minimum(np.maximum(np.rint(exact), -zero), HIGHEST - zero)
        exact *= exact
        exact *= importance
        loss = exact.sum(axis=0) * share**2
        best = np.where(loss < least, (scale, zero), best)
        least = np.minimum(loss, least)
    return best


def _nearest_plane(
    columns: Floats, owed: Floats, factor: Floats, scales: Floats, zeros: Floats, block_of: NDArray[np.intp]
) -> Bytes:
    """The levels of `columns` [channels, outputs], each of which is replaced by its rounding error."""
    levels = np.empty(columns.shape, np.uint8)
    for start in range(0, len(columns), PANEL):
        panel = slice(start, start + PANEL)
        diagonal = factor.diagonal()[panel, None]
        aims = columns[panel] + (owed[panel] + factor[:start, panel].T @ columns[:start]) / diagonal
        feedback = np.ascontiguousarray(factor[panel, panel].T / diagonal)
        errors = columns[panel]
        for i, block in enumerate(block_of[panel]):
            aim = aims[i] + feedback[i, :i] @ errors[:i]
            level = np.rint(aim / scales[block]) + zeros[block]
            levels[start + i] = np.minimum(np.maximum(level, 0, out=level), HIGHEST, out=level)
            errors[i] -= (level - zeros[block]) * scales[block]
    return levels
