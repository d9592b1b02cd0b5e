"""Rounding a matrix to four bits so that its outputs, not its weights, stay close to the original's.

This is GPTQ (Frantar et al., 2022) in its nearest-plane form, which needs one Cholesky factor and no
inverse: input channels are rounded in turn, and those still to come make up for the error so far.
Blocks have no zero points, which would slow a token by a tenth. In their place the scales have a sign, and
are fitted once more at the end.
"""

import numpy as np
from numpy.typing import NDArray

from ...backend import Floats
from ..quantise import SMALLEST_BLOCK, Int4Matrix, pack

LOWEST, HIGHEST = -8, 7
# Added to the covariance's diagonal, relative to its mean: a few thousand tokens only estimate it.
DAMPING = 0.6
# The levels at which a block's largest weight is tried. Clipping it gives the rest a finer grid.
EXTREMES = tuple(-7 - quarter / 4 for quarter in range(10))
# Channels between two updates by matrix product, and rows that are searched at once to stay in cache.
PANEL = 64
SEARCH_ROWS = 32


def round_compensated(
    weights: Floats, inputs: Floats, shortfall: Floats | None = None, block: int = SMALLEST_BLOCK
) -> Int4Matrix:
    """Round `weights` [outputs, channels] for `inputs` [tokens, channels].

    `shortfall` [tokens, outputs] is what the outputs should gain to undo the errors of earlier matrices.
    """
    covariance = inputs.T @ inputs
    energy = covariance.diagonal().copy()
    # The busiest channels go first, while most others are still free to make up for them.
    order = np.argsort(-energy, kind="stable")
    covariance[np.diag_indices_from(covariance)] += DAMPING * _typical(energy)
    factor = _upper_factor(covariance, order)
    scales = _search_scales(weights, covariance.diagonal(), block)

    wanted = np.zeros_like(weights.T) if shortfall is None else inputs.T @ shortfall
    owed = wanted if shortfall is None else _solve_upper(factor, wanted[order])
    levels = np.empty(weights.shape, np.float32)
    levels.T[order] = _nearest_plane(weights.T[order], owed, factor, scales.T.copy(), order // block)
    wanted += covariance @ (weights - levels * scales.repeat(block, axis=1)).T
    scales += _scale_corrections(levels, covariance, wanted.T, block)
    codes = (levels - LOWEST).astype(np.uint8).reshape(*scales.shape, block)
    return Int4Matrix(block, np.ascontiguousarray(pack(codes)), scales)


def weights_of(matrix: Int4Matrix) -> Floats:
    """The weights that a result of `round_compensated` stands for."""
    blocks = np.empty((*matrix.scales.shape, matrix.block), np.float32)
    blocks[..., ::2], blocks[..., 1::2] = matrix.packed & 0xF, matrix.packed >> 4
    blocks += LOWEST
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


def _search_scales(weights: Floats, importance: Floats, block: int) -> Floats:
    """For each block, the scale that loses least where the inputs are largest."""
    importance = np.sqrt(importance / importance.mean()).reshape(-1, block).T[:, None, :]
    starts = range(0, len(weights), SEARCH_ROWS)
    return np.concatenate([_search_rows(weights[at : at + SEARCH_ROWS], importance) for at in starts])


def _search_rows(rows: Floats, importance: Floats) -> Floats:
    # With the place in the block as the first axis, every operation runs along long rows.
    blocks = rows.reshape(len(rows), -1, len(importance)).transpose(2, 0, 1).copy()
    low, high = blocks.min(axis=0), blocks.max(axis=0)
    # The scale's sign puts the largest weight on the side that has one level more.
    largest = np.where(high > -low, np.maximum(high, 1e-12), np.minimum(low, -1e-12))
    best, least = np.zeros_like(largest), np.full_like(largest, np.inf)
    for extreme in EXTREMES:
        scale = largest / extreme
        exact = blocks / scale
        exact -= np.clip(np.rint(exact), LOWEST, HIGHEST)
        exact *= exact
        exact *= importance
        loss = exact.sum(axis=0) / extreme**2
        best = np.where(loss < least, scale, best)
        least = np.minimum(loss, least)
    return np.asarray(best, np.float32)


def _nearest_plane(
    columns: Floats, owed: Floats, factor: Floats, scales: Floats, block_of: NDArray[np.intp]
) -> Floats:
    """The levels of `columns` [channels, outputs], each of which is replaced by its rounding error."""
    levels = np.empty_like(columns)
    for start in range(0, len(columns), PANEL):
        panel = slice(start, start + PANEL)
        diagonal = factor.diagonal()[panel, None]
        aims = columns[panel] + (owed[panel] + factor[:start, panel].T @ columns[:start]) / diagonal
        feedback = np.ascontiguousarray(factor[panel, panel].T / diagonal)
        errors = columns[panel]
        for i, block in enumerate(block_of[panel]):
            aim = aims[i] + feedback[i, :i] @ errors[:i]
            level = np.rint(aim / scales[block])
            levels[start + i] = np.minimum(np.maximum(level, LOWEST, out=level), HIGHEST, out=level)
            errors[i] -= level * scales[block]
    return levels


def _scale_corrections(levels: Floats, covariance: Floats, wanted: Floats, size: int) -> Floats:
    """With the levels fixed, the best scales of a row are a small least-squares problem.

    `wanted` [outputs, channels] is the product of the outputs' remaining error with each input.
    """
    blocks = levels.reshape(len(levels), -1, size)
    count = blocks.shape[1]
    normal = np.empty((len(levels), count, count), np.float32)
    for block, rows in enumerate(np.split(covariance, count)):
        normal[:, block] = np.einsum("obi,obi->ob", (blocks[:, block] @ rows).reshape(blocks.shape), blocks)
    # A block whose levels are all zero would make it singular.
    normal += np.eye(count, dtype=np.float32) * (1e-6 * covariance.diagonal().min())
    right = (wanted * levels).reshape(blocks.shape).sum(axis=-1, keepdims=True)
    return np.asarray(np.linalg.solve(normal, right)[..., 0], np.float32)
