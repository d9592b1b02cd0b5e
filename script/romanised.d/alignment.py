"""Find which characters of a word each Latin letter of its romanisation stands for."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

LONGEST_OUTPUT = 3
ROUNDS = 8
# Without this push towards one character a letter, long rare outputs explain everything.
LENGTH_PRIOR = np.array([0.5, 1.0, 0.2, 0.02])


def align(pairs: list[tuple[str, str]]) -> list[list[str]]:
    """For each pair, one output for each Latin letter, by expectation maximisation; empty if there is none."""
    links: dict[tuple[str, str], int] = {("", ""): 0}  # 0 is the link that runs past the word's end
    shapes: dict[tuple[int, int], list[int]] = defaultdict(list)
    for index, (latin, native) in enumerate(pairs):
        shapes[len(latin), len(native)].append(index)
    lattices = [np.array([_lattice(*pairs[index], links) for index in group]) for group in shapes.values()]
    letter_of = np.array([ord(letter or "\0") for letter, _ in links])
    prior = LENGTH_PRIOR[[len(output) for _, output in links]]
    prior[0] = 0
    weights = prior
    for _ in range(ROUNDS):
        counts = sum(_expected_counts(lattice, weights) for lattice in lattices) + 1e-9
        weights = prior * counts / np.bincount(letter_of, counts)[letter_of]
    aligned: list[list[str]] = [[] for _ in pairs]
    for group, lattice in zip(shapes.values(), lattices, strict=True):
        chances = weights[lattice]
        for index, own, rest in zip(group, chances, _backward(chances, np.maximum), strict=True):
            if rest[0, 0] > 0:
                aligned[index] = _best_path(pairs[index][1], own, rest)
    return aligned


def _lattice(latin: str, native: str, links: dict[tuple[str, str], int]) -> list[list[list[int]]]:
    """Link numbers by letter, by where the output starts, and by its length."""
    return [
        [
            [
                links.setdefault((letter, native[start:end]), len(links)) if end <= len(native) else 0
                for end in range(start, start + LONGEST_OUTPUT + 1)
            ]
            for start in range(len(native) + 1)
        ]
        for letter in latin
    ]


def _backward(chances: NDArray, combine: np.ufunc) -> NDArray:
    words, letters, places, sizes = chances.shape
    rest = np.zeros((words, letters + 1, places + sizes))
    rest[:, letters, places - 1] = 1
    for letter in reversed(range(letters)):
        ways = [
            chances[:, letter, :, size] * rest[:, letter + 1, size : size + places] for size in range(sizes)
        ]
        rest[:, letter, :places] = combine.reduce(ways)
    return rest


def _expected_counts(lattice: NDArray, weights: NDArray) -> NDArray:
    chances = weights[lattice]
    _, letters, places, sizes = chances.shape
    rest = _backward(chances, np.add)
    reached, shares = np.zeros_like(rest), np.zeros_like(chances)
    reached[:, 0, 0] = 1 / np.maximum(rest[:, 0, 0], 1e-200)
    for letter in range(letters):
        for size in range(sizes):
            step = reached[:, letter, :places] * chances[:, letter, :, size]
            reached[:, letter + 1, size : size + places] += step
            shares[:, letter, :, size] = step * rest[:, letter + 1, size : size + places]
    return np.bincount(lattice.ravel(), shares.ravel(), len(weights))


def _best_path(native: str, chances: NDArray, rest: NDArray) -> list[str]:
    outputs, place = [], 0
    for letter, own in enumerate(chances):
        size = int(np.argmax(own[place] * rest[letter + 1, place : place + LONGEST_OUTPUT + 1]))
        outputs.append(native[place : place + size])
        place += size
    return outputs
